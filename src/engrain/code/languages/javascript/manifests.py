"""What package.json, tsconfig.json and the workspace files say of where modules are."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from posixpath import basename, dirname, join, normpath
from typing import Any, NamedTuple

import msgspec

_MAX_EXTENDS = 20
_YAML_ENTRY = re.compile(r"""^\s*-\s*["']?([^"'#\s]+)""", re.MULTILINE)


class Aliases(NamedTuple):
    """A tsconfig.json's options, with its folders given from the root."""

    base_url: str | None = None
    paths: dict[str, Any] | None = None
    paths_folder: str = ""


class Manifests:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._texts = texts
        self._parsed: dict[str, dict[str, Any]] = {}

    def json(self, path: str) -> dict[str, Any]:
        """Empty if the file is missing or broken. It may have comments and trailing commas."""
        if path not in self._parsed:
            found = decoded(self._texts[path]) if path in self._texts else None
            self._parsed[path] = found if isinstance(found, dict) else {}
        return self._parsed[path]

    @cached_property
    def configs(self) -> dict[str, list[str]]:
        """By folder, its tsconfig and jsconfig files, the plainly named first."""
        found: dict[str, list[str]] = {}
        for path in sorted(self._texts, key=lambda path: (len(path), path)):
            if basename(path).startswith(("tsconfig", "jsconfig")):
                found.setdefault(dirname(path), []).append(path)
        return found

    @cached_property
    def workspaces(self) -> dict[str, list[str]]:
        """By package name, the folders that are linked under it rather than downloaded."""
        packages = [dirname(path) for path in self._texts if basename(path) == "package.json"]
        patterns = [
            _glob(under(dirname(path), pattern))
            for path in self._texts
            for pattern in self._members(path)
            if isinstance(pattern, str)
        ]
        found: dict[str, list[str]] = {}
        for folder in packages:
            name = self.json(join(folder, "package.json")).get("name")
            if isinstance(name, str) and any(pattern.fullmatch(folder) for pattern in patterns):
                found.setdefault(name, []).append(folder)
        return found

    def _members(self, path: str) -> list[Any]:
        name = basename(path)
        if name == "pnpm-workspace.yaml":
            return _YAML_ENTRY.findall(self._texts[path])
        if name not in ("package.json", "lerna.json"):
            return []
        manifest = self.json(path)
        listed = manifest.get("workspaces", manifest)
        listed = listed.get("packages") if isinstance(listed, dict) else listed
        linked = (
            version.partition(":")[2]
            for section in ("dependencies", "devDependencies")
            for version in mapping(manifest.get(section)).values()
            if isinstance(version, str) and version.startswith(("file:", "link:"))
        )
        return [*(listed if isinstance(listed, list) else ()), *linked]

    def bases(self, config: str) -> Iterator[list[str]]:
        """For each file that a tsconfig extends, the paths at which it may be."""
        given = self.json(config).get("extends")
        for name in given if isinstance(given, list) else [given]:
            if isinstance(name, str) and name.startswith("."):
                stems = [under(dirname(config), name)]
            elif isinstance(name, str):
                package, inside = split_package(name)
                stems = [under(folder, inside) for folder in self.workspaces.get(package, ())]
            else:
                continue
            yield [p for stem in stems for p in (stem, f"{stem}.json", join(stem, "tsconfig.json"))]

    def aliases(self, config: str) -> Aliases:
        found, waiting = Aliases(), [config]
        for _ in range(_MAX_EXTENDS):  # the file itself wins, and then its later bases
            if not waiting:
                break
            path = waiting.pop()
            options = mapping(self.json(path).get("compilerOptions"))
            if found.base_url is None and isinstance(options.get("baseUrl"), str):
                found = found._replace(base_url=under(dirname(path), options["baseUrl"]))
            if found.paths is None and isinstance(options.get("paths"), dict):
                found = found._replace(paths=options["paths"], paths_folder=dirname(path))
            waiting += [p for own in self.bases(path) for p in own if p in self._texts]
        return found


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def under(folder: str, path: str) -> str:
    found = normpath(join(folder, path))
    return "" if found == "." else found


def split_package(module: str) -> tuple[str, str]:
    parts = module.split("/")
    size = 2 if module.startswith("@") else 1
    return "/".join(parts[:size]), "/".join(parts[size:])


def _glob(pattern: str) -> re.Pattern[str]:
    parts = re.split(r"(\*+)", pattern, maxsplit=4)
    return re.compile(
        "".join(".*" if p == "**" else "[^/]*" if p == "*" else re.escape(p) for p in parts)
    )


@lru_cache(4096)
def decoded(text: str) -> object:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        import json5

        try:
            return json5.loads(text)
        except (ValueError, RecursionError):
            return None
