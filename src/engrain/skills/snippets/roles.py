"""Telling a name that may stand for a variable from a member, a label or a key."""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from engrain.code.languages.syntax import text
from engrain.code.scopes import Scope

_SHORTHANDS = {
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
    "shorthand_field_identifier",
}
NAMES = {"identifier", "implicit_parameter", "variable_name", *_SHORTHANDS}

_BEFORE_A_MEMBER = (".", "?.", "&.", "::")
_LABELLED = {
    "argument",
    "attribute_argument",
    "element_value_pair",
    "keyword_argument",
    "keyword_pattern",
    "subpattern",
    "value_argument",
}
_LABELLED_BY_ASSIGNMENT = {"C#": "initializer_expression", "Scala": "arguments"}
_PUBLIC = {
    "anonymous_object_creation_expression",
    "global_declaration",
    "jsx_closing_element",
    "jsx_opening_element",
    "jsx_self_closing_element",
    "keyword_parameter",
    "property_promotion_parameter",
}
"""Where a variable's name is also a name of something else."""

_IN_STRINGS = re.compile(r"[${]\s*(\w+)|(\w+)\$")
_WORD = re.compile(r"\w+")


class Role(Enum):
    VALUE = auto()
    SHORTHAND = auto()  # both a key and its value, as in `{ total }`
    LABEL = auto()  # of an argument
    OTHER = auto()
    DOUBTFUL = auto()


class Leaf(NamedTuple):
    node: Node
    field: str
    parent: str
    grandparent: str
    scope: Scope
    is_broken: bool


def role_of(language: str, leaf: Leaf, before: str, after: str, declares: bool) -> Role:
    """`before` and `after` are the types of the leaves beside it."""
    if leaf.is_broken or leaf.parent in _PUBLIC or (declares and _is_public(leaf)):
        return Role.DOUBTFUL
    if leaf.node.type in _SHORTHANDS or leaf.parent == "shorthand_field_initializer":
        return Role.SHORTHAND
    if before == "::" or (before in _BEFORE_A_MEMBER and language != "PHP"):
        return Role.OTHER
    is_assigned = leaf.grandparent == _LABELLED_BY_ASSIGNMENT.get(language)
    if after in ("=", ":") and not declares and (leaf.parent in _LABELLED or is_assigned):
        return Role.LABEL
    is_key = leaf.grandparent == "keyed_element" or leaf.parent == "token_tree"
    if (
        (after in ("=", ":") and is_key)
        or (after == "=" and leaf.parent == "interpolation")  # f"{total=}" prints the name
        or (after in ("(", "{") and language in ("Kotlin", "Groovy") and not declares)
    ):
        return Role.DOUBTFUL
    is_method = leaf.field == "method" or (leaf.field, leaf.parent) == ("name", "method_invocation")
    is_path = language in ("Rust", "C++") and after in ("::", "!")
    return Role.OTHER if is_method or is_path else Role.VALUE


def interpolated(language: str, node: Node) -> list[str]:
    """The variables that a leaf may use, though the grammar does not show them."""
    if node.type == "preproc_arg" or node.is_error:
        return _WORD.findall(text(node))
    if node.type == "hash_key_symbol" and node.parent and node.parent.named_child_count == 1:
        return [text(node)]  # Ruby's `total:`
    if language in ("Rust", "Kotlin", "Groovy") and "string" in node.type:
        is_after_sign = text(node.prev_sibling).endswith("$")
        return [a or b for a, b in _IN_STRINGS.findall("$" * is_after_sign + text(node))]
    return []


def _is_public(leaf: Leaf) -> bool:
    """Whether it is exported, or is a parameter that declares a property."""
    declaration = leaf.node.parent
    statement = declaration and declaration.parent and declaration.parent.parent
    if declaration is None or statement is None:
        return False
    if leaf.parent == "variable_declarator":
        return statement.type == "export_statement"
    return any(own.type in ("accessibility_modifier", "readonly") for own in declaration.children)
