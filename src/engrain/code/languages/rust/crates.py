"""Finding a Rust module's file, and a crate's root, from Cargo's manifests and conventions."""

from __future__ import annotations

import re
import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from posixpath import basename, dirname, join, normpath
from typing import Any

from engrain.code.languages.language import Resolver, upwards
from engrain.code.routes import FREE, SUBMODULE, TAG

MODULE_TAG = "mod"
FILE = "@"
"""Before the value of a `#[path]` attribute."""

Table = dict[str, Any]

_TARGETS = {"bin": "src/bin", "test": "tests", "example": "examples", "bench": "benches"}
_FOUND_BY_CARGO = re.compile(rf"({'|'.join(_TARGETS.values())})/[^/]+(?:/main)?\.rs")
_DEPENDENCIES = ("dependencies", "dev-dependencies", "build-dependencies")


class RustResolver(Resolver):
    def __init__(self, paths: Collection[str], manifests: Mapping[str, str]) -> None:
        self._paths, self._crates = paths, cache(self._crates_of)
        self._manifests = {dirname(path): _parsed(text) for path, text in manifests.items()}
        named = {path for folder in self._manifests for path in self._named_roots(folder)}
        self._roots: dict[str, list[str]] = defaultdict(list)  # by folder
        for path in sorted(paths):
            if path in named or self._is_root_by_place(path):
                self._roots[dirname(path)].append(path)

    def resolve(self, importer: str, module: str) -> str | None:
        mark, name = module[:1], module[1:]
        if mark == SUBMODULE:
            name, _, tag = name.partition(TAG)
            return self._child(importer, name) if tag == MODULE_TAG else None
        if mark == FILE:
            return self._first([_under(dirname(importer), name)])
        if mark == FREE:
            return self._outer(importer, name)
        if module == "crate":
            return self._root(importer)
        found: str | None = importer
        for _ in range(module.count("super")):
            found = found and self._parent(found)
        return found

    # Modules.

    def _is_root(self, path: str) -> bool:
        return path in self._roots.get(dirname(path), ())

    def _child(self, path: str, name: str) -> str | None:
        beside, below = join(dirname(path), name), join(path.removesuffix(".rs"), name)
        stems = [beside, below] if self._is_root(path) or basename(path) == "mod.rs" else [below]
        return self._first(stem + end for stem in stems for end in (".rs", "/mod.rs"))

    def _parent(self, path: str) -> str | None:
        if self._is_root(path):
            return None
        folder = dirname(dirname(path) if basename(path) in ("mod.rs", "") else path)
        found = self._first([f"{folder}.rs", join(folder, "mod.rs")]) or self._root_in(folder)
        return found or f"{folder}/"  # an inline module, of which only the files can be found

    def _root(self, path: str) -> str | None:
        if self._is_root(path):
            return path
        for folder in upwards(dirname(path)):
            if folder in self._roots or folder in self._manifests:
                return self._root_in(folder)
        return None

    def _root_in(self, folder: str) -> str | None:
        """The crate that a folder's modules belong to. A library outranks a program beside it."""
        roots = [path for path in self._roots.get(folder, ()) if path != join(folder, "build.rs")]
        if len(roots) == 1:
            return roots[0]
        return self._first(join(folder, name) for name in ("lib.rs", "main.rs"))

    def _first(self, paths: Iterable[str]) -> str | None:
        return next((path for path in paths if path in self._paths), None)

    # Crates.

    def _package(self, path: str) -> str | None:
        return next((up for up in upwards(dirname(path)) if up in self._manifests), None)

    def _named_roots(self, folder: str) -> Iterator[str]:
        yield self._library(folder)
        for kind in _TARGETS:
            targets = self._manifests[folder].get(kind)
            for target in map(_table, targets if isinstance(targets, list) else ()):
                usual = f"{_TARGETS[kind]}/{target.get('name')}.rs"
                yield _under(folder, target.get("path", usual))

    def _is_root_by_place(self, path: str) -> bool:
        if (folder := self._package(path)) is None:
            return basename(path) in ("lib.rs", "main.rs")
        inside = path.removeprefix(join(folder, ""))
        if found := _FOUND_BY_CARGO.fullmatch(inside):
            switch = "auto" + found[1].replace("src/bin", "bins")
            return _table(self._manifests[folder], "package").get(switch) is not False
        return inside in ("src/main.rs", "build.rs")

    def _library(self, folder: str) -> str:
        return _under(folder, _table(self._manifests.get(folder), "lib").get("path", "src/lib.rs"))

    def _outer(self, importer: str, name: str) -> str | None:
        """A crate; or in the 2015 edition, whose imports start at the root, a module there."""
        if (folder := self._package(importer)) is None:
            return None
        if name in self._crates(folder):
            return self._first([self._library(self._crates(folder)[name])])
        is_old = _table(self._manifests[folder], "package").get("edition", "2015") == "2015"
        root = self._root(importer) if is_old else None
        return root and self._child(root, name)

    def _crates_of(self, folder: str) -> dict[str, str]:
        """The folders of the project's libraries that a package can name, its own included."""
        manifest, found = self._manifests[folder], {self._crate_name(folder): folder}
        platforms = _table(manifest, "target").values()
        for table in (
            _table(own, kind) for own in (manifest, *platforms) for kind in _DEPENDENCIES
        ):
            for key, given in table.items():
                if (place := self._dependency(folder, key, _table(given))) is not None:
                    is_renamed = key != _table(self._manifests.get(place), "package").get("name")
                    found[key.replace("-", "_") if is_renamed else self._crate_name(place)] = place
        return found

    def _dependency(self, folder: str, key: str, given: Table) -> str | None:
        """One that comes from a registry is outside the project, whatever its name."""
        options = [(folder, given)]
        for above in upwards(folder):
            manifest = self._manifests.get(above)
            if given.get("workspace"):
                options.append((above, _table(manifest, "workspace", "dependencies", key)))
            options.append((above, _table(manifest, "patch", "crates-io", key)))
        return next((_under(start, own["path"]) for start, own in options if "path" in own), None)

    def _crate_name(self, folder: str) -> str:
        library, package = (_table(self._manifests.get(folder), key) for key in ("lib", "package"))
        return str(library.get("name") or package.get("name", "")).replace("-", "_")


def _parsed(text: str) -> Table:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def _table(value: object, *keys: str) -> Table:
    for key in keys:
        value = _table(value).get(key)
    return value if isinstance(value, dict) else {}


def _under(folder: str, path: object) -> str:
    whole = normpath(join(folder, str(path)))
    return "" if whole == "." else whole
