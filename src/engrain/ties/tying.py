"""What a write is tied to. The code is read first, so that the log is not held while indexing."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from engrain.base import checks
from engrain.base.anchors import MAX_ANCHORS, MAX_TIES, About, Anchor, Anchors, Tie
from engrain.base.errors import EngrainError
from engrain.code.codebase import Codebase, Snapshot
from engrain.code.results import BuildingError
from engrain.memory.events import Fact
from engrain.memory.vantage import Vantage
from engrain.ties.mentions import MOST_MENTIONS, named_by
from engrain.ties.reading import ties_in


class Tying:
    """The writer's `Tying`, for one snapshot, or for none if there is no code to be had."""

    def __init__(
        self, code: Snapshot | None, asked: Sequence[str] = (), mentions: Sequence[str] = ()
    ) -> None:
        self.code, self.warnings = code, list[str]()
        self._is_asked = bool(asked)
        self._named: dict[int, Anchor] = {}
        if code:
            self._named = {node: code.locator.anchor(node) for node in map(code.lookup.one, asked)}
            nodes = dict.fromkeys(named_by(code, mention) for mention in mentions)
            for node in [node for node in nodes if node is not None][:MOST_MENTIONS]:
                if node not in self._named:
                    self._named[node] = replace(code.locator.anchor(node), from_text=True)

    def for_new(self, replaced: About) -> About:
        """A replacement is about what it replaces was said to be, unless it is told otherwise."""
        about: dict[int, Anchors] = {node: (anchor,) for node, anchor in self._named.items()}
        inherited = () if self._is_asked else [tie for tie in replaced if not tie[0].from_text]
        if self.code is None:
            return tuple(dict.fromkeys(inherited))[:MAX_TIES]
        unread = []
        for tie in inherited:
            if (place := self.code.locator.place(tie)) and not place.is_guess:
                about[place.node] = (self.code.locator.anchor(place.node),)
            elif self.code.locator.is_unread(tie):
                unread.append(tie)
            elif not tie[0].may_be_gone:
                self.warnings.append(
                    f"The fact that it replaces was about {tie[0].symbol}, which is gone, so this "
                    "one is not."
                )
        return (*about.values(), *unread)[:MAX_TIES]

    def for_restated(self, old: About) -> About:
        """It holds for the code that it names as that is now. Its other ties are left alone."""
        named, about = dict(self._named), []
        for tie in old:
            place = self.code.locator.place(tie) if self.code and named else None
            anchor = named.pop(place.node, None) if place else None
            about.append(_renewed(tie, anchor) if anchor else tie)
        return (*about, *((anchor,) for anchor in named.values()))[:MAX_TIES]

    def for_confirmed(self, old: About) -> About:
        if self.code is None:
            self.warnings += ["There is no code to check here, so any mark stays."] * bool(old)
            return old
        locator, about = self.code.locator, list[Anchors]()
        if self._is_asked:
            kept = (tie for tie in old if (at := locator.place(tie)) and at.node in self._named)
            return self.for_restated(tuple(kept))
        for tie in old:
            if place := locator.place(tie):
                about.append(_renewed(tie, replace(locator.anchor(place.node), from_text=True)))
                if place.is_guess:
                    self.warnings.append(f"The guess for {place.anchor.symbol} is now settled.")
                continue
            if locator.is_unread(tie):
                about.append(tie)
                self.warnings.append(f"{tie[0].symbol} was not checked: its file cannot be read.")
                continue
            about.append((replace(tie[0], may_be_gone=True), *tie[1:]))
            if not tie[0].may_be_gone:
                self.warnings.append(
                    f"{tie[0].symbol} is gone, and is no longer marked. The tie holds wherever it "
                    "still exists."
                )
        return tuple(about)

    def ties(self, about: About) -> tuple[Tie, ...]:
        return ties_in(self.code, about)


def tying_for_fact(
    vantage: Vantage,
    codebase: Codebase | None,
    mentions: Sequence[str],
    about: Iterable[str],
    key: str | None,
    scope: str,
    supersedes: Sequence[str],
) -> Tying:
    vantage.access.require_writable()
    inherits = codebase is not None and _may_inherit(vantage, key, scope, supersedes)
    return tying_for(codebase, mentions, about, inherits=inherits)


def tying_for(
    codebase: Codebase | None, mentions: Sequence[str], about: Iterable[str], *, inherits: bool
) -> Tying:
    if asked := _checked(about):
        return Tying(_required(codebase), asked, mentions)
    if codebase is None or not (mentions or inherits):
        return Tying(None)
    reason = "the code is not indexed yet, or has changed a lot"
    try:
        code = None if inherits else _unedited(codebase, mentions)
        if code := code or codebase.fresh_if_quick():
            return Tying(code, (), mentions)
    except (EngrainError, OSError) as error:  # the fact matters more than its ties
        reason = str(error).rstrip(".")
    tying = Tying(None)
    tying.warnings.append(
        f"It was not tied to the code as it is now: {reason}. Index it, then remember this again."
    )
    return tying


def tying_for_confirming(
    vantage: Vantage, codebase: Codebase | None, identifier: str, about: Iterable[str]
) -> Tying:
    vantage.access.require_writable()
    with vantage.own.journal.reading() as state:
        is_tied = vantage.access.position(state, identifier) in state.tied
    return tying_for_a_vouched(codebase, about, is_tied=is_tied)


def tying_for_a_vouched(codebase: Codebase | None, about: Iterable[str], *, is_tied: bool) -> Tying:
    asked = _checked(about)
    return Tying(_required(codebase) if asked or (is_tied and codebase) else None, asked)


def _renewed(tie: Anchors, anchor: Anchor) -> Anchors:
    """The earlier anchors stay, so that a branch on which the fact was right does not mark it."""
    anchor = replace(anchor, from_text=anchor.from_text and tie[0].from_text)
    anchor = replace(anchor, may_be_gone=tie[0].may_be_gone and anchor.symbol == tie[0].symbol)
    earlier = (own for own in tie if (own.symbol, own.hash) != (anchor.symbol, anchor.hash))
    return (anchor, *earlier)[:MAX_ANCHORS]


def _checked(about: Iterable[str]) -> tuple[str, ...]:
    asked = checks.names("about", about)
    if len(asked) > MAX_TIES:
        raise EngrainError(
            f"about has {len(asked):,} entries and the limit is {MAX_TIES}. "
            "Name their class or their file."
        )
    return asked


def _required(codebase: Codebase | None) -> Snapshot:
    if codebase is None:
        raise EngrainError("about needs code. Open the engine with Engine.for_project(root).")
    codebase.refresh()
    try:
        return codebase.view().required()
    except BuildingError as error:  # for a write this is a failure, and not an answer
        raise EngrainError(f"Nothing was written, as the code is needed. {error}") from None


def _unedited(codebase: Codebase, mentions: Sequence[str]) -> Snapshot | None:
    """The resident graph if it has all that is named as it is on disk, which saves a listing."""
    if code := codebase.current() if codebase.updated else None:
        nodes = (named_by(code, mention) for mention in mentions)
        if all(n is not None and codebase.is_as_indexed(code, code.graph.path(n)) for n in nodes):
            return code
    return None


def _may_inherit(vantage: Vantage, key: str | None, scope: str, named: Sequence[str]) -> bool:
    if key is None and not named:
        return False
    with vantage.records() as records:
        state, rows = records.state, [vantage.access.find(records.state, name) for name in named]
        if key is not None:
            slots = state.slots.get((checks.name("scope", scope), checks.name("key", key)), ())
            rows += [state.holder(slot, records.now) for slot in slots]
        facts = (state.entries[row or 0] for row in rows)
        return any(
            isinstance(fact, Fact) and vantage.access.knows(fact) and not tie[0].from_text
            for fact in facts
            for tie in getattr(fact, "about", ())
        )
