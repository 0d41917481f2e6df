"""From an import path to a package, which is a folder, by the project's go.mod files."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from posixpath import dirname, join, normpath

from engrain.code.languages.language import Resolver, upwards
from engrain.code.routes import PACKAGE

_MODULE = re.compile(r"""^[ \t]*module[\s(]+["`]?([^\s"`]+)""", re.MULTILINE)
_LOCAL_REPLACEMENT = re.compile(
    r"""^[ \t]*(?:replace[ \t]+)?"?([^\s"]+)"?(?:[ \t]+v\S+)?[ \t]+=>[ \t]*"?(\.[^\s"]*)""",
    re.MULTILINE,
)


def package_name(path: str, declared: str) -> str:
    """A program or an external test may share a folder with a package, and is not part of it."""
    is_apart = declared == "main" or (declared.endswith("_test") and path.endswith("_test.go"))
    return _package_in(dirname(path)) + f"//{declared}" * is_apart


def _package_in(folder: str) -> str:
    return "/" + folder.replace(".", "\0")  # a dot would part it into nested packages


class GoResolver(Resolver):
    def __init__(self, paths: Collection[str], manifests: Mapping[str, str]) -> None:
        self._folders = {dirname(path) for path in paths}
        self._roots: dict[str, list[str]] = {}  # by module path
        self._seen_from: dict[str, dict[str, str]] = {}  # by a module's root: itself, and replaced
        for path, source in sorted(manifests.items()):
            root, text = dirname(path), re.sub(r"//.*", "", source)
            seen = {old: _joined(root, new) for old, new in _LOCAL_REPLACEMENT.findall(text)}
            if module := _MODULE.search(text):
                seen[module[1]] = root
                self._roots.setdefault(module[1], []).append(root)
            self._seen_from[root] = seen

    def resolve(self, importer: str, module: str) -> str | None:
        found = (f for f in self._candidates(dirname(importer), module) if f in self._folders)
        folder = next(found, None)
        return None if folder is None else PACKAGE + _package_in(folder)

    def _candidates(self, start: str, imported: str) -> Iterator[str]:
        if imported.startswith(("./", "../")):
            yield _joined(start, imported)
            return
        seen = next((self._seen_from[f] for f in upwards(start) if f in self._seen_from), None)
        module = imported.strip("/")
        while module:  # the longest module path first
            rest = imported[len(module) :].lstrip("/")
            if seen and module in seen:
                yield _joined(seen[module], rest)
            elif len(roots := self._roots.get(module, [])) == 1:
                yield _joined(roots[0], rest)
            module = module.rpartition("/")[0]
        if seen is None:  # a GOPATH
            yield from (f"{f}/{imported}" for f in upwards(start) if f"/{f}".endswith("/src"))


def _joined(folder: str, relative: str) -> str:
    whole = normpath(join(folder, relative))
    return "" if whole == "." else whole
