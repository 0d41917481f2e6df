"""Reading Groovy, once `statements` has written it as Java."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from engrain.code import routes
from engrain.code.extraction import Traits
from engrain.code.languages.groovy.expressions import ESCAPE, OPTIONAL
from engrain.code.languages.groovy.statements import ALIAS, as_java
from engrain.code.languages.java.syntax import JavaSyntax
from engrain.code.languages.syntax import Import, children, part, text
from engrain.code.routes import tagged

_ESCAPED = re.compile(rf"{re.escape(ESCAPE)}((?:[0-9a-f]{{2}})+)")


class GroovySyntax(JavaSyntax):
    queries = ("query.scm", "../java/query.scm")

    def prepared(self, source: bytes) -> bytes:
        return as_java(source.decode()).encode()

    def imports(self, statement: Node) -> Iterator[Import]:
        for found in super().imports(statement):
            is_alias = found.route[-2] == ALIAS
            yield found._replace(route=found.route[:-2]) if is_alias else found

    def name(self, node: Node) -> str:
        """A symbol's name is as it was written, but for dots, which would nest it."""
        name = text(node)
        is_defined = node.parent if (match := _ESCAPED.fullmatch(name)) else None
        if match and is_defined and is_defined.type == "method_declaration":
            return " ".join(_unescaped(match).replace(".", " ").split())
        return _plain(name)

    def keys(self, name: str, role: str, node: Node) -> Sequence[str]:
        if role == "field" and node.parent and node.parent.type == "method_declaration":
            return (name[3:] if name[3:5].isupper() else name[3].lower() + name[4:],)
        keys = super().keys(name, role, node)
        if role == "bind" and not _is_field(node):  # it may hold a closure, and hides any method
            return name, tagged(name, "*")
        if role != "function" or not keys:
            return keys
        taken = children(part(node, "parameters"))
        optional = sum(text(parameter).startswith(f"@{OPTIONAL}(") for parameter in taken)
        return *keys, *(tagged(name, str(len(taken) - n - 1)) for n in range(optional))

    def traits(self, definition: Node, name: str) -> Traits:
        traits = super().traits(definition, name)
        if definition.type != "method_declaration" or not definition.parent:
            return traits
        is_in_script = definition.parent.type == "program"  # whose methods are its own
        return traits | Traits.PRIVATE if is_in_script else traits

    def callee(self, call: Node) -> routes.Route:
        route = super().callee(call)
        return (*route[:-1], _ESCAPED.sub(lambda m: _plain(m[0]), route[-1])) if route else ()


def _unescaped(match: re.Match[str]) -> str:
    return bytes.fromhex(match[1]).decode(errors="replace")


def _plain(name: str) -> str:
    """Only an identifier is restored, as other characters have meanings in a route."""
    match = _ESCAPED.fullmatch(name)
    return _unescaped(match) if match and _unescaped(match).isidentifier() else name


def _is_field(name: Node) -> bool:
    declaration = name.parent and name.parent.parent
    return declaration is not None and declaration.type in (
        "field_declaration",
        "constant_declaration",
    )
