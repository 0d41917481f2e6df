"""The keys of methods, which carry their signatures so that interfaces are met by those."""

from __future__ import annotations

import re

from tree_sitter import Node

from engrain.code.languages.syntax import children, part, text
from engrain.code.routes import tagged

_IO = {
    "Read": "([]byte)(int;error)",
    "Write": "([]byte)(int;error)",
    "Seek": "(int64;int)(int64;error)",
    "Close": "()(error)",
}
_AT = "([]byte;int64)(int;error)"
_STANDARD = {
    "error": {"Error": "()(string)"},
    "fmt.Stringer": {"String": "()(string)"},
    "io.ReaderAt": {"ReadAt": _AT},
    "io.WriterAt": {"WriteAt": _AT},
}
_IO_INTERFACE = re.compile(r"io\.(?:Read|Write|Seek|Close)+e?r")
_SYNONYMS = {"interface{}": "any", "uint8": "byte", "int32": "rune", ",": ";"}
# A type is qualified in one package and not in another.
_SPELLING = re.compile(r"\w+\.(?=\w)|\s+|interface\{\}|\buint8\b|\bint32\b|,")
_MAX_DEPTH = 10  # of function types within each other


def method_keys(name: str, method: Node) -> tuple[str, str]:
    return tagged(name, _signature(method, 0)), name


def standard_keys(interface: str) -> list[str]:
    """Those of the methods of a standard interface that is often embedded."""
    methods = _STANDARD.get(interface, {})
    if _IO_INTERFACE.fullmatch(interface):
        methods = {name: signature for name, signature in _IO.items() if name in interface}
    return [key for name, signature in methods.items() for key in (tagged(name, signature), name)]


def _signature(function: Node, depth: int) -> str:
    sides = (_types(part(function, side), depth) for side in ("parameters", "result"))
    return "".join(f"({';'.join(types)})" for types in sides)


def _types(listing: Node | None, depth: int) -> list[str]:
    if listing and listing.type != "parameter_list":
        return [_spelled(listing, depth)]
    found = []
    for one in children(listing):
        dots = "..." * (one.type == "variadic_parameter_declaration")
        count = len(one.children_by_field_name("name")) or 1
        found += [dots + _spelled(part(one, "type"), depth)] * count
    return found


def _spelled(kind: Node | None, depth: int) -> str:
    if kind and kind.type == "function_type" and depth < _MAX_DEPTH:
        return "func" + _signature(kind, depth + 1)
    return _SPELLING.sub(lambda found: _SYNONYMS.get(found[0], ""), text(kind))
