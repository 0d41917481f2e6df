"""The methods that move memory and the graph in and out of files, which few processes need."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.base.files import write_output
from engrain.engine.reads import Reads
from engrain.export.files import export_graph
from engrain.export.formats import FORMATS
from engrain.memory.results import (
    Distilled,
    Imported,
)


class Transfers(Reads):
    def import_file(
        self,
        path: str | os.PathLike[str],
        *,
        session: str | None = None,
        date_order: str | None = None,
    ) -> Imported:
        """Add an exported log, facts as JSON or CSV, chats or skills: all of it, or none."""
        from engrain.transfer import importing, skill_folders, stores

        progress = self._config.progress
        if skill_folders.holds_skills(path):
            return skill_folders.import_skills(self._writing, self._vantage, self._codebase, path)
        if stores.holds_a_store(path):
            return stores.import_store(lambda name: self.namespace(name)._writing(), path, progress)
        return importing.import_file(self._writing, path, session, date_order, progress)

    def distill(
        self,
        path_or_runs: str | os.PathLike[str] | Iterable[Mapping[str, Any]],
        *,
        scope: str = "global",
        audience: Iterable[str] = (),
    ) -> Distilled:
        """Learn skills from an agent's runs. A run that was distilled before adds nothing."""
        from engrain.transfer import learning

        self._vantage.access.require_writable()
        return learning.distill(self._writing, path_or_runs, scope, audience, self._config.progress)

    def export(
        self,
        format: str,
        path: str | os.PathLike[str],
        *,
        memories: bool = False,
        symbol: str | None = None,
        depth: int | None = None,
    ) -> None:
        """Write the graph in one of its formats, the "log", the whole "store", or "skills".

        `symbol` and `depth` say where a "mermaid" call flow starts, and how far it goes.
        """
        from engrain.transfer import logs, skill_folders, stores

        vantage, format = (
            self._vantage,
            checks.choice("format", format, [*FORMATS, "log", "store", "skills"]),
        )
        if format != "mermaid" and (symbol, depth) != (None, None):
            raise EngrainError("Only a mermaid export has a symbol and a depth. Leave them out.")
        if format == "skills":
            return skill_folders.export_skills(vantage, self._codebase, path)
        if format in FORMATS:
            code, pages = self._project("A graph export"), self.memories if memories else None
            return export_graph(code, vantage, format, path, pages, symbol, depth)
        vantage.access.require_owner("export the log")
        journal = vantage.own.journal
        if format == "store":
            chunks = stores.lines(journal.shared)
        else:
            chunks = logs.lines(journal.namespace, journal.records())
        return write_output(path, chunks, spare=journal.shared.location)
