"""Finding the file that an `#include` names, without knowing the compiler's search path."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from posixpath import basename, dirname, join, normpath

from engrain.code.languages.c import standard
from engrain.code.languages.language import Resolver, upwards
from engrain.code.testfiles import is_test


class IncludeResolver(Resolver):
    def __init__(self, paths: Collection[str], manifests: Mapping[str, str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[basename(path)].append(path)

    def resolve(self, importer: str, module: str) -> str | None:
        """`module` keeps its quotes or its angle brackets."""
        if not module.startswith(('"', "<")):
            return None
        name, sees_tests = normpath(module[1:-1].replace("\\", "/")), is_test(importer)
        namesakes = [
            path
            for path in self._by_name.get(basename(name), ())
            if path != importer and (sees_tests or not is_test(path))
        ]
        if module[0] == '"' and (beside := normpath(join(dirname(importer), name))) in namesakes:
            return beside
        if name in standard.HEADERS or name.startswith(standard.HEADER_FOLDERS):
            return None
        own = set(upwards(importer))
        nearness = {
            # Of two that are as near, a public header is the likelier to be on the search path.
            path: (len(own.intersection(upwards(path))), f"/{path}".endswith(f"/include/{name}"))
            for path in namesakes
            if f"/{path}".endswith(f"/{name}")
        }
        best = max(nearness.values(), default=None)
        nearest = [path for path, near in nearness.items() if near == best]
        return nearest[0] if len(nearest) == 1 else None
