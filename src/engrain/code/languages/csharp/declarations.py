"""The keys and traits of C#'s declarations.

A type is tagged with its number of type parameters, which keeps it apart from a property of its
name. A method is tagged with each number of arguments that it accepts.
"""

from __future__ import annotations

from functools import lru_cache

from tree_sitter import Node

from engrain.code import routes
from engrain.code.extraction import Traits
from engrain.code.languages.syntax import children, part, text
from engrain.code.routes import either, tagged

_MANY = "*"  # a `params` method, or a value that may be a delegate
_PROPERTIES = ("property_declaration", "event_declaration")
_METHODS = ("method_declaration", "local_function_statement")
_TESTS = ("Test", "TestCase", "TestCaseSource", "Fact", "Theory", "TestMethod", "DataTestMethod")


def type_key(name: str, parameters: int = 0) -> str:
    return tagged(name, f"<{parameters}")


def call_key(name: str, arguments: int) -> str:
    return either(tagged(name, str(arguments)), tagged(name, _MANY))


def extension_key(name: str, arguments: int) -> str:
    return either(tagged(name, f".{arguments}"), tagged(name, f".{_MANY}"))


def child(node: Node | None, kind: str) -> Node | None:
    return next((own for own in node.children if own.type == kind), None) if node else None


def extension_keys(name: str, method: Node) -> list[str]:
    """An extension method is seen throughout its namespace."""
    first = child(part(method, "parameters"), "parameter")
    is_extension = first is not None and "this" in _modifiers(first)
    return [tagged(name, f".{count}") for count in _counts(method, 1) if is_extension]


def keys_of(name: str, role: str, node: Node) -> list[str]:
    if role in ("class", "interface", "alias"):
        count = len(children(child(node, "type_parameter_list")))
        return [type_key(name, count), *[name] * (not count)]
    if node.type in _METHODS:
        return [*(tagged(name, count) for count in _counts(node, 0)), name]
    if node.type == "indexer_declaration":
        return [routes.SUBSCRIPT]
    if role == "function" and node.type not in _PROPERTIES:
        return []
    declared = part(node, "type")  # `Count()` is LINQ's, even where there is an `int Count`
    is_plain = role == "field" or (declared is not None and declared.type == "predefined_type")
    return [name] if is_plain else [name, tagged(name, _MANY)]


def traits_of(node: Node, name: str) -> Traits:
    if node.type == "constructor_declaration":
        return Traits.CONSTRUCTOR
    if node.type == "local_function_statement":
        return Traits.PRIVATE
    if node.type == "method_declaration":
        # Overloads are one symbol, which overrides if any of them does.
        overrides = _may_override(node) or (node.parent and name in _overriding(node.parent))
        traits = Traits.NONE if overrides else Traits.STATIC
        return traits | Traits.TEST if _is_test(node) else traits
    if node.type in _PROPERTIES:
        return Traits.PROPERTY if _may_override(node) else Traits.PROPERTY | Traits.STATIC
    if node.type == "indexer_declaration":
        return Traits.NONE if _may_override(node) else Traits.STATIC
    words = _modifiers(node)
    return Traits.PRIVATE if "file" in words else Traits.OPEN if "partial" in words else Traits.NONE


def _modifiers(node: Node) -> set[str]:
    return {text(word) for word in node.children if word.type == "modifier"}


def _is_test(method: Node) -> bool:
    return any(
        text(part(attribute, "name")).rpartition(".")[2].removesuffix("Attribute") in _TESTS
        for listing in method.children
        if listing.type == "attribute_list"
        for attribute in children(listing)
    )


def _counts(method: Node, skipped: int) -> list[str]:
    """The numbers of arguments that it accepts, the full one first."""
    listing = part(method, "parameters")
    taken = [own for own in children(listing) if own.type == "parameter"][skipped:]
    required = sum(child(own, "=") is None for own in taken)
    many = [str(len(taken) + 1), _MANY] if child(listing, "params") else []
    return [*many, *map(str, range(len(taken), required - 1, -1))]


def _may_override(member: Node) -> bool:
    words = _modifiers(member)
    if "override" in words or child(member, "explicit_interface_specifier"):
        return True
    return "public" in words and not words & {"static", "new"}  # it may implement an interface


@lru_cache(maxsize=4)
def _overriding(body: Node) -> frozenset[str]:
    methods = (own for own in body.named_children if own.type == "method_declaration")
    return frozenset(text(part(own, "name")) for own in methods if _may_override(own))
