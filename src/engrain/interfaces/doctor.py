"""`engrain doctor`: every check, including that of the daemon."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from engrain.base.errors import EngrainError
from engrain.base.text import one_line
from engrain.service.operation import Operation, Workplace, as_lines

if TYPE_CHECKING:
    from engrain.service.checkup import Finding


class Doctor(Operation[list[Any]], frozen=True, kw_only=True):
    """Check the daemon, the store and the caches, and repair what can be rebuilt."""

    name = "doctor"
    is_local = True

    def run(self, place: Workplace) -> list[Finding]:
        from engrain.service import checkup

        place.checkout()
        findings: list[Finding] = []
        for subject, check in (
            ("Daemon", _check_daemon),
            ("Memory", checkup.check_store),
            ("Embedder", checkup.check_embedder),
            ("Code", checkup.check_code),
            ("Files", checkup.check_leftovers),
        ):
            try:
                findings += check(place)
            except (EngrainError, OSError) as error:
                if all(finding.detail != str(error) for finding in findings):
                    findings.append(checkup.Finding(subject, "failed", str(error)))
        return findings

    def show(self, result: list[Finding]) -> str:
        return as_lines([f"{f.subject:10}{f.state:10}{one_line(f.detail)}" for f in result])

    def is_negative(self, result: list[Finding]) -> bool:
        return any(finding.state == "failed" for finding in result)


def _check_daemon(place: Workplace) -> Iterator[Finding]:
    from engrain.interfaces.daemon import control
    from engrain.interfaces.daemon.client import NoAnswerError, ask, request
    from engrain.service.checkup import Finding

    root = str(place.checkout().root)
    try:
        greeting = ask([root], request("hello", root, root=root), seconds=control.HUNG_SECONDS)
    except NoAnswerError as error:
        if error.why not in ("hung", "older"):
            yield Finding("Daemon", "ok", "none is running")
        elif pid := control.stop(root, 0 if error.why == "hung" else control.HUNG_SECONDS):
            fault = "did not answer" if error.why == "hung" else "was of an older version"
            yield Finding("Daemon", "repaired", f"stopped process {pid}, which {fault}")
        return
    daemon = greeting.get("daemon")
    if not daemon or daemon["failure"]:
        yield Finding("Daemon", "failed", daemon["failure"] if daemon else greeting["error"])
    else:
        how = f"process {greeting['pid']}, version {greeting['version']}, {greeting['graph_state']}"
        yield Finding("Daemon", "ok", how)
