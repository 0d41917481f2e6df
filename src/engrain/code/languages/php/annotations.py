"""Reading types from their text, as declarations and docblocks spell them alike."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from engrain.code.languages.php.names import CLASS, Namespace
from engrain.code.languages.syntax import children, part, text
from engrain.code.routes import BUILTIN, GUESS, INSTANCE, SEQUENCE, THIS, Route, then

_TAG = re.compile(r"@(?:phpstan-|psalm-)?(var|param|return)[ \t]+([^\n@]+)")
_VARIABLE = re.compile(r"\s*&?(?:\.\.\.)?(\$\w+)")
_NAMED = re.compile(r"([\w\\-]+|\$this)(?:<(.*)>)?")
_TEMPLATE = re.compile(
    rb"@(?:phpstan-|psalm-)?(?:template[\w-]*|type|import-type)[ \t]+(\w+)(?![\w<\\])"
)
_NOTHING = {"null", "false", "void", "never"}
_VAGUE = {"mixed", "object", "callable", "closure", "parent"}
_SCALARS = {"bool", "boolean", "double", "float", "int", "integer", "resource", "string", "true"}
_ARRAYS = {"array", "iterable", "list", "non-empty-array", "non-empty-list"}
_ITERATORS = {"ArrayIterator", "Generator", "Iterator", "IteratorAggregate", "Traversable"}
_MAX_LENGTH = 300  # of a type, which bounds its nesting too


def templates(source: bytes) -> set[str]:
    """The names that a file's docblocks declare as type parameters or aliases."""
    return {name.decode() for name in _TEMPLATE.findall(source)}


def tags(comment: Node | None, wanted: str) -> Iterator[tuple[str, str]]:
    """The type, and the variable if one is named, of each such tag in a docblock."""
    if comment is None or comment.type != "comment":
        return
    for tag, rest in _TAG.findall(text(comment).removesuffix("*/")):
        if tag == wanted:
            written, *_ = _split(rest, " \t")
            variable = _VARIABLE.match(rest, len(written))
            yield written, variable[1] if variable else ""


def documented(node: Node | None, tag: str, variable: str = "") -> str:
    """The type that the docblock above a node gives. Only a parameter's must have its name."""
    found = tags(node.prev_sibling if node else None, tag)
    return next((t for t, named in found if named == variable or not (named or tag == "param")), "")


def typed(written: str, namespace: Namespace) -> Route:
    """The route of a value of this type. Of several classes, the first is a guess."""
    if len(written) > _MAX_LENGTH:
        return ()
    options = (one.strip().lstrip("?") for one in _split(written, "|&"))
    found = [_single(one, namespace) for one in options if one.lower() not in _NOTHING]
    known = [route for route in dict.fromkeys(found) if route != (BUILTIN,)]
    if len(known) > 1:
        return known[0] and (*known[0], GUESS)
    return known[0] if known else (BUILTIN,)


def _single(written: str, namespace: Namespace) -> Route:
    if written.endswith("[]"):
        return then(typed(written[:-2], namespace), SEQUENCE)
    if written.startswith("(") and written.endswith(")"):
        return typed(written[1:-1], namespace)
    if not (match := _NAMED.fullmatch(written)):
        return ()
    name, given, plain = match[1], _split(match[2] or "", ","), match[1].lower()
    if match[2] and (plain in _ARRAYS or name.lstrip("\\") in _ITERATORS):
        return then(typed(given[:2][-1], namespace), SEQUENCE)  # the key's type may come first
    if plain in _SCALARS or plain in _ARRAYS:
        return (BUILTIN,)
    if plain in _VAGUE or "-" in name or name in namespace.templates:
        return ()
    return then((THIS,) if name == "$this" else namespace.route(CLASS, name), INSTANCE)


def _split(written: str, separators: str) -> list[str]:
    """At those that are outside brackets."""
    pieces, depth, start = [], 0, 0
    for position, character in enumerate(written):
        depth += (character in "<({") - (character in ">)}")
        if not depth and character in separators:
            pieces.append(written[start:position])
            start = position + 1
    return [*pieces, written[start:]]


def is_test(method: Node) -> bool:
    return any(
        text(part(attribute, 0)).rpartition("\\")[2] == "Test"
        for group in children(part(method, "attributes"))
        for attribute in children(group)
    )
