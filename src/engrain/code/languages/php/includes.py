"""Finding the file that `include` or `require` names."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from posixpath import dirname, join, normpath

from engrain.code.languages.language import Resolver


class IncludeResolver(Resolver):
    def __init__(self, paths: Collection[str], manifests: Mapping[str, str]) -> None:
        self._paths = paths

    def resolve(self, importer: str, module: str) -> str | None:
        path = normpath(join(dirname(importer), module))
        return path if path in self._paths else None
