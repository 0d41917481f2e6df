"""The outcome of a run whose log states none."""

from __future__ import annotations

from engrain.skills.distilling.moves import Kind, moves_of
from engrain.skills.distilling.runs import Run


def verdict(run: Run) -> bool | None:
    """What the run's own tests, builds and linters say of the files that it left.

    A check made before the last edit says nothing of them. Nor do passed checks make a success
    of a run whose last change failed, or failed ones a failure of a run that only reported them.
    """
    checks: dict[str, bool | None] = {}
    stuck = changed = False
    for move in moves_of(run):
        if move.kind is Kind.EDIT and not move.failed:
            checks.clear()
        if move.kind is Kind.CHECK:
            checks.pop(move.action, None)  # so that the latest is last
            checks[move.action] = move.failed
        elif move.kind in (Kind.EDIT, Kind.CHANGE):
            stuck, changed = bool(move.failed), True
    if not checks or (last := next(reversed(checks.values()))) is None:
        return None
    if any(checks.values()):
        return False if last and changed else None
    return None if stuck else True
