"""The documents of one snapshot."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from engrain.base.arrays import Floats
from engrain.base.errors import EngrainError
from engrain.base.text import one_line
from engrain.code.cache import Index
from engrain.code.documents.linking import Link, Linking
from engrain.code.documents.markups import markup_of
from engrain.code.lookup import Lookup
from engrain.code.tree import Tree
from engrain.code.uses import Uses

HISTORY = 0.6
"""What a changelog or a test's document counts for: it says how things were, or might be."""

_HISTORY = re.compile(r"(?i)(?:^|/)(?:change(?:s|log)|history|news|release[-_ ]?(?:s|notes))\b")
_LISTED = 10
_AT_LINE = re.compile(r"(.+?):([0-9]{1,9})(?:-[0-9]+)?")


class Library(Tree):
    def __init__(
        self,
        index: Index,
        uses: Uses,
        lookup: Lookup,
        before: Library | None,
        edited: list[str] | None,
    ) -> None:
        super().__init__(index, before, edited, of_documents=True)
        self._lookup, self.links = lookup, Linking(self, uses, lookup.names)

    @cached_property
    def weights(self) -> Floats:
        is_history = self.files_where("history", _HISTORY.search)
        return np.where(is_history[self.file_of] | self.in_tests, HISTORY, 1)

    def under(self, node: int) -> range:
        """A section, and all that are within it."""
        end = node + 1
        while end < len(self) and self.parents[end] >= node:
            end += 1
        return range(node, end)

    def naming(self, nodes: Iterable[int]) -> list[Link]:
        """A link from each section that names any of these symbols, the fullest account first."""
        links = [link for node in nodes for link in self.links.to(node)]
        links.sort(key=lambda own: (-self.weights[own.section], -len(own.lines) - own.is_declared))
        first: dict[int, Link] = {}
        for link in links:
            first.setdefault(link.section, link)
        return list(first.values())

    def find(self, spelling: str) -> int | None:
        """A document or a section, or None if the spelling is not a document's."""
        path, _, title = spelling.strip().partition("::")
        if at_line := not title and _AT_LINE.fullmatch(path):
            path = at_line[1]
        if not markup_of(path):
            return None
        wanted = path if path in self.files else self._lookup.from_root(path)
        ends = [own for own in self.paths if own.endswith(f"/{wanted}")]
        if not (paths := [wanted] if wanted in self.files else ends):
            return None
        if len(paths) > 1:
            raise EngrainError(f"'{one_line(spelling)}' is ambiguous. Name one of:{_listed(paths)}")
        file = self.files[paths[0]]
        first, sections = int(self.first_nodes[file]), self.symbols_in(file)
        if at_line:
            line = int(at_line[2])
            return first + max(
                (n for n, s in enumerate(sections) if s.start_line <= line), default=0
            )
        for spelled in (str, str.casefold):
            for number, section in enumerate(sections):
                if spelled(section.name) == spelled(title):
                    return first + number
        titles = _listed([section.name for section in sections[1:]])
        raise EngrainError(
            f"{one_line(paths[0])} has no section '{one_line(title)}'. "
            f"Name the file alone{', or one of:' if titles else '.'}{titles}"
        )


def _listed(names: list[str]) -> str:
    more = [f"and {len(names) - _LISTED} more"] * (len(names) > _LISTED)
    return "".join(f"\n  {one_line(name)}" for name in (*names[:_LISTED], *more))
