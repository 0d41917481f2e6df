"""The page's own files, as the viewer serves them and as an export inlines them."""

from __future__ import annotations

import re
from importlib.resources import files

INDEX, LIBRARY = "index.html", "vendor/cytoscape.min.js"

_IMPORT = re.compile(r'^import [^;]* from "\./([\w.-]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def text_of(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def served_files() -> dict[str, str]:
    names = (own.name for own in files(__name__).iterdir())
    return {
        name: text_of(name)
        for name in (*names, LIBRARY)
        if name.endswith((".html", ".js", ".css", ".svg"))
    }


def bundled(entry: str) -> str:
    """A module after all that it imports. They share a scope, so top-level names must differ."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in modules:
            for imported in _IMPORT.findall(text := text_of(name)):
                add(imported)
            modules[name] = _EXPORT.sub("", _IMPORT.sub("", text))

    add(entry)
    return "".join(modules.values())
