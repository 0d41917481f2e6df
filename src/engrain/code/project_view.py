"""What linking one file reads of the project, recorded so that it is known when that changes."""

from __future__ import annotations

import pkgutil
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cache

from msgspec import Struct
from msgspec.msgpack import encode

from engrain.code.extraction import Extraction, Interface, Shape
from engrain.code.languages import LANGUAGES, language_of
from engrain.code.languages.language import Language, Resolver
from engrain.code.registry import Holder, Registry
from engrain.code.testfiles import is_test
from engrain.search.terms import hashed


class Basis(Struct, array_like=True, frozen=True):
    interfaces: dict[str, int]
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
    """The files of one family of languages."""

    def __init__(
        self, kin: str, files: Mapping[str, Extraction], manifests: Mapping[str, str]
    ) -> None:
        language = next(language for language in LANGUAGES.values() if language.kin == kin)
        self.files = {
            path: extraction
            for path, extraction in files.items()
            if (own := language_of(path)) and own.kin == kin
        }
        self.interface = cache(lambda path: files[path].interface())
        self.is_test = cache(is_test)
        resolver = cache(
            lambda: resolver_of(language)(self.files, manifests_of(language, manifests))
        )
        self.resolve = cache(lambda importer, module: resolver().resolve(importer, module))
        self.registry = cache(
            lambda: Registry(language, ((path, e.declared) for path, e in self.files.items()))
        )
        self.holders_hash = cache(lambda *name: hashed(encode(self.registry().holders(*name))))

    def still_gives(self, basis: Basis, layout_changed: bool) -> bool:
        for path, interface_hash in basis.interfaces.items():
            if path not in self.files or self.files[path].interface_hash != interface_hash:
                return False
        return not layout_changed or (
            all(self.resolve(importer, name) == found for importer, name, found in basis.modules)
            and all(self.holders_hash(space, key) == found for space, key, found in basis.names)
            and all(self.registry().has_package(p) == found for p, found in basis.packages.items())
        )


class ProjectView:
    def __init__(self, project: Project, path: str) -> None:
        self._project, self.is_test = project, project.is_test
        self._sees_tests = project.is_test(path)
        self._interfaces: dict[str, Interface] = {}
        self._modules: dict[tuple[str, str], str | None] = {}
        self._names: dict[tuple[str, str], list[Holder]] = {}
        self._packages: dict[str, bool] = {}

    def interface(self, path: str) -> Interface:
        if path not in self._interfaces:
            self._interfaces[path] = self._project.interface(path)
        return self._interfaces[path]

    def shape(self, path: str, name: str) -> Shape:
        return (self._interfaces.get(path) or self.interface(path)).shapes[name]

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

    def basis(self) -> Basis:
        project = self._project
        return Basis(
            {path: project.files[path].interface_hash for path in self._interfaces},
            [(*question, answer) for question, answer in self._modules.items()],
            [(*name, project.holders_hash(*name)) for name in self._names],
            self._packages,
        )
