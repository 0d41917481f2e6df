"""What a name means in PHP, which follows from the namespace and the `use` lines above it alone.

Classes, functions, constants and properties have names apart, so each has a tag. That also keeps
the class `A\\B` apart from the namespace `A\\B`. A method's key is its name, and a variable's has
its `$`.
"""

from __future__ import annotations

from collections.abc import Collection

from engrain.code import routes
from engrain.code.routes import Route, tagged

CLASS, FUNCTION, CONSTANT = "class", "function", "const"  # the last two as `use` spells them
PROPERTY, CLASS_CONSTANT = "property", "case"


class Namespace:
    def __init__(self, name: str = "", templates: Collection[str] = ()) -> None:
        self.parts, self.templates = _parts(name), templates
        self._used: dict[tuple[str, str], list[str]] = {}

    def use(self, kind: str, name: str, alias: str) -> Route:
        if whole := _parts(name):
            self._used[kind, (alias or whole[-1]).lower()] = whole
        return _absolute(kind, whole)

    def route(self, kind: str, name: str) -> Route:
        parts = _parts(name)
        if not parts or name.startswith("\\"):
            return _absolute(kind, parts)
        first, rest = parts[0].lower(), parts[1:]
        if kind == CLASS and not rest and first in ("self", "static"):
            return (routes.THIS,)
        if used := self._used.get((CLASS if rest else kind, first)):
            return _absolute(kind, used + rest)
        if kind != CLASS and not rest:  # only these fall back to the global namespace
            return (tagged(parts[0], kind),)
        return _absolute(kind, self.parts + (rest if first == "namespace" else parts))


def _parts(name: str) -> list[str]:
    return name.replace("\\", " ").split()


def _absolute(kind: str, parts: list[str]) -> Route:
    return (routes.PACKAGE, *parts[:-1], tagged(parts[-1], kind)) if parts else ()
