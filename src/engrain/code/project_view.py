"""What linking one file reads of the project, recorded so that it is known when that changes."""

from __future__ import annotations

import pkgutil
from collections import defaultdict
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from functools import cache

from msgspec import Struct
from msgspec.msgpack import encode

from engrain.code.extraction import Extraction, Interface, Shape
from engrain.code.languages import LANGUAGES, language_of
from engrain.code.languages.language import Language, Resolver
from engrain.code.marks import ALL_MEMBERS, first_namespace, marks_of
from engrain.code.registry import Holder, Registry
from engrain.code.routes import Route
from engrain.code.testfiles import is_test
from engrain.search.terms import hashed


class Basis(Struct, array_like=True, frozen=True):
    """What a file's linking asked of the project's layout."""

    modules: list[tuple[str, str, str | None]]  # an importer, what it imports, and the answer
    names: list[tuple[str, str, int]]  # a space, a key, and a hash of the holders
    packages: dict[str, bool]


def resolver_of(language: Language) -> type[Resolver]:
    found: type[Resolver] = pkgutil.resolve_name(f"engrain.code.languages.{language.resolver}")
    return found


def manifests_of(language: Language, manifests: Mapping[str, str]) -> dict[str, str]:
    """Those that its patterns name, and those that they include."""
    own = {
        path: text
        for path, text in manifests.items()
        if any(fnmatchcase(path.rpartition("/")[2], pattern) for pattern in language.manifests)
    }
    while own and (
        more := manifests.keys() & {*resolver_of(language).also_reads(own)} - own.keys()
    ):
        own |= {path: manifests[path] for path in sorted(more)}
    return own


class Project:
    """The layout of one family of languages. It holds while paths and declarations do."""

    def __init__(
        self, kin: str, files: Mapping[str, Extraction], manifests: Mapping[str, str]
    ) -> None:
        language = next(language for language in LANGUAGES.values() if language.kin == kin)
        self.files = {
            path: extraction
            for path, extraction in files.items()
            if (own := language_of(path)) and own.kin == kin
        }
        self.is_test = cache(is_test)
        resolver = cache(
            lambda: resolver_of(language)(self.files, manifests_of(language, manifests))
        )
        self.resolve = cache(lambda importer, module: resolver().resolve(importer, module))
        self.registry = cache(
            lambda: Registry(language, ((path, e.declared) for path, e in self.files.items()))
        )
        self.holders_hash = cache(lambda *name: hashed(encode(self.registry().holders(*name))))

    def still_gives(self, basis: Basis) -> bool:
        """Whether the layout answers as it did."""
        return (
            all(self.resolve(importer, name) == found for importer, name, found in basis.modules)
            and all(self.holders_hash(space, key) == found for space, key, found in basis.names)
            and all(self.registry().has_package(p) == found for p, found in basis.packages.items())
        )


class ProjectView:
    def __init__(self, project: Project, interface: Callable[[str], Interface], path: str) -> None:
        self._interface = interface
        self._project, self.is_test = project, project.is_test
        self._sees_tests = project.is_test(path)
        self._read: dict[str, set[str]] = defaultdict(set)
        self._shapes: dict[tuple[str, str], Shape] = {}
        self._modules: dict[tuple[str, str], str | None] = {}
        self._names: dict[tuple[str, str], list[Holder]] = {}
        self._packages: dict[str, bool] = {}

    def shape(self, path: str, name: str) -> Shape:
        """Its members must be read through `member` or `members`, which record the key."""
        if (found := self._shapes.get((path, name))) is None:
            found = self._shapes[path, name] = self._reading(path, name).shapes[name]
        return found

    def has(self, path: str, shape: str) -> bool:
        return shape in self._reading(path, shape).shapes

    def member(self, path: str, shape: str, key: str) -> Route | None:
        members = self.shape(path, shape).members
        self._read[path].add(key)
        return members.get(key) if members else None

    def members(self, path: str, shape: str) -> dict[str, Route]:
        self._read[path].add(ALL_MEMBERS + shape)
        return self.shape(path, shape).members or {}

    def exports(self, path: str, key: str) -> dict[str, Route] | None:
        """To be asked for this key alone, and whether there are any."""
        self._read[path].add(key)
        return self._reading(path, "").exports

    def first_namespace(self, path: str) -> str:
        return first_namespace(self._reading(path, ""))

    def _reading(self, path: str, name: str) -> Interface:
        self._read[path].add(name)
        return self._interface(path)

    def module(self, importer: str, module: str) -> str | None:
        found = self._modules[importer, module] = self._project.resolve(importer, module)
        return found

    def holders(self, space: str, key: str) -> list[Holder]:
        """Library code does not see what tests declare."""
        if (space, key) not in self._names:
            self._names[space, key] = [
                holder
                for holder in self._project.registry().holders(space, key)
                if self._sees_tests or not self.is_test(holder[0])
            ]
        return self._names[space, key]

    def has_package(self, name: str) -> bool:
        found = self._packages[name] = self._project.registry().has_package(name)
        return bool(found)

    def marks(self) -> bytes:
        return marks_of(self._read)

    def basis(self) -> Basis:
        project = self._project
        return Basis(
            [(*question, answer) for question, answer in self._modules.items()],
            [(*name, project.holders_hash(*name)) for name in self._names],
            self._packages,
        )
