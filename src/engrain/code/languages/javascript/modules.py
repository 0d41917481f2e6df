"""Finding the file that a JavaScript or TypeScript import names, as a bundler would."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from posixpath import dirname, join
from typing import Any

from engrain.code.languages.javascript.manifests import (
    Manifests,
    decoded,
    mapping,
    split_package,
    under,
)
from engrain.code.languages.language import Resolver, upwards

_TYPED = (".ts", ".tsx", ".mts", ".cts")
_PLAIN = (".js", ".jsx", ".mjs", ".cjs")
_COMPILED = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_OUTPUT = re.compile(r"^(?:dist|build|lib|out|esm?|cjs|types)/(?:(?:esm?|cjs|types|src)/)?")
_ENTRY_FIELDS = ("source", "module", "main", "types")


class JavaScriptResolver(Resolver):
    def __init__(self, paths: Collection[str], manifests: Mapping[str, str]) -> None:
        self._paths, self._manifests = paths, Manifests(manifests)
        self._aliases = cache(self._manifests.aliases)
        self._bare = cache(self._search)

    @classmethod
    def also_reads(cls, manifests: Mapping[str, str]) -> Iterator[str]:
        read = Manifests(manifests)
        for path in manifests:
            if '"extends"' in manifests[path] and not path.endswith("package.json"):
                yield from (base for places in read.bases(path) for base in places)

    @classmethod
    def is_understood(cls, path: str, text: str) -> bool:
        return not (path.endswith(".json") and text.strip()) or decoded(text) is not None

    def resolve(self, importer: str, module: str) -> str | None:
        module, folder = module.partition("?")[0], dirname(importer)
        if not module:  # the file's own `exports`
            return importer
        if module.startswith("/"):
            return None
        if module in (".", "..") or module.startswith(("./", "../")):
            stem = under(folder, module)
            is_folder = module.endswith(("/", "."))
            return (None if is_folder else self._file(stem, importer)) or self._folder(stem)
        return self._bare(folder, module)

    def _search(self, folder: str, module: str) -> str | None:
        configs = self._manifests.configs
        for config in next((configs[above] for above in upwards(folder) if above in configs), ()):
            base_url, paths, paths_folder = self._aliases(config)
            start = paths_folder if base_url is None else base_url
            stems = [under(start, target) for target in _mapped(paths or {}, module)]
            stems += [] if base_url is None else [under(base_url, module)]
            if found := _first(self._file(stem) or self._folder(stem) for stem in stems):
                return found
        own = next((above for above in upwards(folder) if self._package(above)), None)
        package, inside = split_package(module)
        if own is not None and module.startswith("#"):
            return self._built(own, _mapped(mapping(self._package(own).get("imports")), module))
        if own is not None and self._package(own).get("name") == package:
            return self._entry(own, inside)
        folders = self._manifests.workspaces.get(package, ())
        return self._entry(folders[0], inside) if len(folders) == 1 else None

    def _package(self, folder: str) -> dict[str, Any]:
        return self._manifests.json(join(folder, "package.json"))

    def _entry(self, folder: str, inside: str) -> str | None:
        manifest = self._package(folder)
        exports = manifest.get("exports")
        if not any(key.startswith(".") for key in mapping(exports)):
            exports = {".": exports}
        targets = list(_mapped(mapping(exports), f"./{inside}".rstrip("/")))
        targets += [inside] if inside else list(_strings([manifest.get(f) for f in _ENTRY_FIELDS]))
        return self._built(folder, [*targets, *([] if inside else ["index"])])

    def _built(self, folder: str, targets: Iterable[str]) -> str | None:
        """A package names its compiled files, whose sources are mostly under src/."""
        named = [under("", target) for target in targets]
        sources = [_OUTPUT.sub("src/", name) for name in named]
        stems = [under(folder, name) for name in (*sources, *named, *(f"src/{n}" for n in named))]
        return _first(self._file(stem) or self._file(join(stem, "index")) for stem in stems)

    def _folder(self, stem: str) -> str | None:
        main = self._built(stem, _strings([self._package(stem).get("main")]))
        return main or self._file(join(stem, "index"))

    def _file(self, stem: str, importer: str = "") -> str | None:
        is_plain = importer.endswith(_PLAIN)
        if stem in self._paths and (is_plain or stem.endswith(_TYPED)) and ".d." not in stem:
            return stem
        suffixes = (*_PLAIN, *_TYPED) if is_plain else (*_TYPED, *_PLAIN)
        stems = dict.fromkeys([stem, _COMPILED.sub("", stem)])
        paths = (own + suffix for own in stems for suffix in (*suffixes, ".d.ts"))
        return next((path for path in paths if path in self._paths), None)


def _mapped(table: Mapping[str, Any], module: str) -> Iterator[str]:
    """The targets of the exact entry, or else of the pattern with the longest start."""
    if module in table:
        yield from _strings(table[module])
        return
    for pattern in sorted(table, key=lambda pattern: -pattern.find("*")):
        start, star, end = pattern.partition("*")
        if star and module.startswith(start) and module[len(start) :].endswith(end):
            middle = module[len(start) : len(module) - len(end)]
            yield from (target.replace("*", middle) for target in _strings(table[pattern]))
            return


def _strings(value: object) -> Iterator[str]:
    """Every string in a list or under any condition, in order."""
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, list | dict):
            waiting += reversed(value.values() if isinstance(value, dict) else value)


def _first(found: Iterable[str | None]) -> str | None:
    return next(filter(None, found), None)
