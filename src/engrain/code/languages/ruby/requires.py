"""Finding the file that a `require` loads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from posixpath import dirname, join, normpath

from engrain.code.languages.language import Resolver, upwards
from engrain.code.testfiles import is_test


class Requires(Resolver):
    """The load path is taken to be each `lib` folder, and for a test its `test` or `spec` too."""

    def __init__(self, paths: Collection[str], manifests: Mapping[str, str]) -> None:
        self._paths = paths
        self._in_libraries: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            _, is_inside, name = f"/{path}".partition("/lib/")
            if is_inside and not is_test(path):
                self._in_libraries[name].append(path)

    def resolve(self, importer: str, module: str) -> str | None:
        name = f"{module.removesuffix('.rb')}.rb"
        if name.startswith("."):
            path = normpath(join(dirname(importer), name))
            return path if path in self._paths else None
        for folder in upwards(dirname(importer)):
            is_suite = folder.rpartition("/")[2] in ("test", "spec")
            path = join(folder, name) if is_suite else join(folder, "lib", name)
            if path in self._paths:
                return path
        others = self._in_libraries.get(name, [])
        return others[0] if len(others) == 1 else None
