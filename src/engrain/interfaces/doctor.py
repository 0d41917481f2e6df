"""`engrain doctor`: every check, including that of the daemon."""

from __future__ import annotations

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
        from engrain.interfaces.daemon import health
        from engrain.service import checkup

        root = str(place.checkout().root)
        cleared = health.clear_if_unfit(root)  # first, as a hung one may hold the store's lock
        findings: list[Finding] = []

        def check_daemon(place: Workplace) -> list[Finding]:
            return [cleared or health.bring_up_to_date(root, place.store, findings)]

        for subject, check in (
            ("Memory", checkup.check_store),
            ("Embedder", checkup.check_embedder),
            ("LLM", checkup.check_language_model),
            ("Code", checkup.check_code),
            ("Files", checkup.check_leftovers),
            ("Daemon", check_daemon),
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
