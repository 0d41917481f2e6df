"""Following one file's references through the interfaces of the others, to make its edges.

A file's edges depend on nothing but the interfaces and lookups that are recorded with them. So they
stay valid until one of those changes, and never depend on the order of updates.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache

from msgspec import Struct
from msgspec.msgpack import Decoder, encode

from engrain.code.extraction import Extraction
from engrain.code.languages import language_of
from engrain.code.languages.language import Language
from engrain.code.project_view import Basis, Project, ProjectView
from engrain.code.targets import Targets, Use
from engrain.graph.relations import Confidence, Relation
from engrain.search.terms import hashed

_MENTION = Relation.REFERENCES.value
_STRONGER = (Relation.CALLS, Relation.INHERITS, Relation.IMPLEMENTS)

Loose = dict[str, list[tuple[int, list[int]]]]
"""Calls that have no edge, as symbols and lines, by name. A dot marks an unknown receiver."""


class Links(Struct, array_like=True, frozen=True, gc=False):
    """The edges out of one file's symbols, as parallel arrays."""

    sources: bytes  # int32: the symbol's number in its file
    targets: bytes  # uint64: see `symbol_key`
    relations: bytes
    confidences: bytes
    packed_lines: bytes
    loose_keys: bytes  # uint64: the hashes of the names in `loose`, without their dots
    packed_loose: bytes
    marks: bytes  # uint32: the parts of interfaces that they rest on
    packed_basis: bytes
    failed: bool = False

    def lines(self) -> list[list[int]]:
        return _lines(self.packed_lines)

    def loose(self) -> Loose:
        return _loose(self.packed_loose)


_lines = Decoder(list[list[int]]).decode
_loose = Decoder(Loose).decode
_basis = Decoder(Basis).decode
_FAILED = Links(b"", b"", b"", b"", encode([]), b"", encode({}), b"", b"", failed=True)
_key = lru_cache(50_000)(hashed)


def symbol_key(path: str, name: str) -> int:
    return _key(f"/{path}") ^ _key(name)


class Linker:
    def __init__(
        self,
        files: Mapping[str, Extraction],
        manifests: Mapping[str, str],
        projects: dict[str, Project] | None = None,
    ) -> None:
        """`projects` may be shared with another linker for the same layout, and is added to."""
        self._files, self._manifests, self._key = files, manifests, cache(symbol_key)
        self._projects = {} if projects is None else projects
        self._interface = cache(lambda path: files[path].interface())

    def fits_the_layout(self, path: str, links: Links) -> bool:
        project = self._project(_language(path).kin)
        return project.still_gives(_basis(links.packed_basis))

    def link(self, path: str) -> Links:
        try:
            return self._link(path)
        except (RecursionError, LookupError, AssertionError):  # one file must not cost the others
            return _FAILED

    def _project(self, kin: str) -> Project:
        if kin not in self._projects:
            self._projects[kin] = Project(kin, self._files, self._manifests)
        return self._projects[kin]

    def _link(self, path: str) -> Links:
        language = _language(path)
        view = ProjectView(self._project(language.kin), self._interface, path)
        targets, loose = Targets(view, path, language), defaultdict(list)
        found: dict[tuple[int, int, int], tuple[int, list[int]]] = {}

        known_uses: dict[Use, tuple[list[tuple[int, int, Confidence]], str]] = {}
        for symbol, relation, route, name, fallback, lines in self._files[path].references():
            if (keyed := known_uses.get(use := (relation, route, name, fallback))) is None:
                reached, unlinked = targets.of(use)
                edges = [(self._key(v.path, v.name), r, v.confidence) for r, v in reached]
                keyed = known_uses[use] = edges, unlinked
            edges, unlinked = keyed
            if unlinked:
                loose[unlinked].append((symbol, lines))
            for key, relation, confidence in edges:
                if known := found.get((symbol, key, relation)):
                    found[symbol, key, relation] = min(known[0], confidence), known[1] + lines
                else:
                    found[symbol, key, relation] = confidence, lines
        # A mention adds nothing to a stronger edge, nor to the symbol itself.
        of_path, names = _key(f"/{path}"), array("Q", self._files[path].keys)
        for symbol, key, relation in list(found):
            if relation in _STRONGER or key == of_path ^ names[symbol]:
                found.pop((symbol, key, _MENTION), None)
        return Links(
            sources=array("i", (edge[0] for edge in found)).tobytes(),
            targets=array("Q", (edge[1] for edge in found)).tobytes(),
            relations=bytes(edge[2] for edge in found),
            confidences=bytes(confidence for confidence, _ in found.values()),
            packed_lines=encode([sorted(set(at)) if at[1:] else at for _, at in found.values()]),
            loose_keys=array("Q", (_key(name.lstrip(".")) for name in loose)).tobytes(),
            packed_loose=encode(loose),
            marks=view.marks(),
            packed_basis=encode(view.basis()),
        )


def _language(path: str) -> Language:
    language = language_of(path)
    assert language
    return language
