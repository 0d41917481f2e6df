"""Finding the file that a Python import names, from the project's layout alone."""

from __future__ import annotations

import sys
from collections.abc import Collection, Mapping
from functools import cache
from posixpath import dirname, join

from engrain.code.languages.language import Resolver, upwards
from engrain.code.routes import SUBMODULE
from engrain.code.testfiles import is_test

_FORMS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_SOURCE_FOLDERS = ("", "src", "lib")


class PythonResolver(Resolver):
    def __init__(self, paths: Collection[str], manifests: Mapping[str, str]) -> None:
        self._paths = set(paths)
        self._folders, level = set[str](), set(paths)
        while level := {path.rpartition("/")[0] for path in level} - self._folders:
            self._folders |= level
        self._packages = {path.rpartition("/")[0] for path in paths if _is_package_file(path)}
        projects = {"", *map(dirname, manifests)}
        roots = {join(folder, name).rstrip("/") for folder in projects for name in _SOURCE_FOLDERS}
        self._project_roots = sorted(filter(self._can_be_root, roots & self._folders))
        self._absolute = cache(self._search)

    def resolve(self, importer: str, module: str) -> str | None:
        folder = importer.rpartition("/")[0]
        if module.startswith(SUBMODULE):
            is_package = importer.endswith("/") or _is_package_file(importer)
            return self._at(join(folder, module[1:])) if is_package else None
        name = module.lstrip(".")
        if name == module:
            return self._absolute(folder, module, is_test(importer))
        for _ in range(len(module) - len(name) - 1):
            if not folder:
                return None
            folder = dirname(folder)
        return self._at(join(folder, *name.split("."))) if name else self._package(folder)

    def _search(self, folder: str, module: str, from_test: bool) -> str | None:
        """Look where Python would: beside the importer, then in what would be installed."""
        path = module.replace(".", "/")
        top = path.partition("/")[0]
        standard = top in sys.stdlib_module_names
        nearby = [root for root in upwards(folder) if self._can_be_root(root)]
        if standard:  # only a script's own neighbour hides the standard library
            nearby = [folder] if folder in nearby and folder not in self._packages else []
        for root in nearby:
            if self._file(join(root, top)):
                return self._at(join(root, path))
        if standard:
            return None
        roots = [root for root in self._project_roots if from_test or not is_test(f"{root}/_.py")]
        holders = [root for root in roots if self._file(join(root, top))]
        # A folder with no __init__.py is a package only where nothing else has the name.
        holders = holders or [root for root in {*nearby, *roots} if self._at(join(root, path))]
        closeness = {root: len({*upwards(root)} & {*upwards(folder)}) for root in holders}
        closest = [root for root in holders if closeness[root] == max(closeness.values())]
        return self._at(join(closest[0], path)) if len(closest) == 1 else None

    def _can_be_root(self, folder: str) -> bool:
        return not any(above in self._packages for above in upwards(folder) if above)

    def _file(self, stem: str) -> str | None:
        return next((stem + form for form in _FORMS if stem + form in self._paths), None)

    def _at(self, stem: str) -> str | None:
        return self._file(stem) or (f"{stem}/" if stem in self._folders else None)

    def _package(self, folder: str) -> str:
        return self._file(join(folder, "__init__")) or f"{folder}/"


def _is_package_file(path: str) -> bool:
    return path.rpartition("/")[2] in ("__init__.py", "__init__.pyi")
