"""Dropping the parentheses that say nothing, by how tightly the operators around them bind."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from engrain.code.anchors.dialects import (
    ASSIGNMENT,
    ATOM,
    COMMA,
    JAVASCRIPT,
    POSTFIX,
    PREFIX,
    RUST,
    UNKNOWN,
    Dialect,
)
from engrain.code.anchors.tokens import STRING, is_word

BREAK = ""
"""Stands where something ends that binds nothing across it, and is left out of the result."""

_ASSOCIATIVE = ("&&", "||", "??", "and", "or")
_SEPARATORS = (BREAK, ";", ",", ":")


class Group(NamedTuple):
    opener: str
    items: list[Item]


Item = str | Group


def ungrouped(items: Sequence[Item], dialect: Dialect) -> list[Item]:
    """The items, with the contents of each needless pair of parentheses in its place."""
    kept: list[Item] = []
    for place, item in enumerate(items):
        is_grouping = isinstance(item, Group) and item.opener == "(" and not calls(kept, dialect)
        following = items[place + 1] if place + 1 < len(items) else BREAK
        if is_grouping and isinstance(item, Group) and _is_needless(kept, item, following, dialect):
            kept += item.items
        else:
            kept.append(item)
    return kept


def calls(before: Sequence[Item], dialect: Dialect) -> bool:
    """Whether a parenthesis after these items would hold arguments."""
    if dialect is RUST and before and before[-1] in (">", ">>", "!"):
        return before[-1] != "!" or _is_operand(before, len(before) - 2, dialect)
    if before and isinstance(last := before[-1], Group):
        return last.opener != "{"
    return _is_operand(before, len(before) - 1, dialect) or before[-1:] == ["?."]


def _is_operand(items: Sequence[Item], place: int, dialect: Dialect) -> bool:
    if place < 0 or not (item := items[place]):
        return False
    if isinstance(item, Group) or item[0] == STRING:
        return True
    is_reserved = item in dialect.binding or item in dialect.keywords
    return is_word(item) and (not is_reserved or (place > 0 and items[place - 1] == "."))


def _is_needless(before: list[Item], group: Group, following: Item, dialect: Dialect) -> bool:
    inner = _loosest(group.items, dialect)
    if inner <= COMMA:
        return False
    left, right = _on_the_left(before, dialect), _on_the_right(following, dialect)
    leans_right = left == ASSIGNMENT or (bool(before) and before[-1] in (*_ASSOCIATIVE, "**"))
    leans_left = right != ASSIGNMENT and following != "**" and not _chains(following, dialect)
    return (inner > left or (inner == left and leans_right)) and (
        inner > right or (inner == right and leans_left)
    )


def _chains(item: Item, dialect: Dialect) -> bool:
    """In Python `(a < b) == c` is not `a < b == c`."""
    return "not" in dialect.binding and item in ("<", ">", "<=", ">=", "==", "!=", "in", "is")


def _loosest(items: list[Item], dialect: Dialect) -> int:
    if not items:
        return COMMA
    if dialect is JAVASCRIPT and items[0] == "<" and items[-1] == ">":  # JSX
        return ATOM
    return min(_binding(items, place, dialect) for place in range(len(items)))


def _binding(items: Sequence[Item], place: int, dialect: Dialect) -> int:
    item, follows_operand = items[place], _is_operand(items, place - 1, dialect)
    if isinstance(item, Group):
        return ATOM
    if _is_operand(items, place, dialect):  # two in a row are a cast, or a word that is an operator
        return UNKNOWN if follows_operand and item[0] != STRING else ATOM
    if item in (BREAK, ";"):
        return COMMA
    if not follows_operand and item in ("-", "+", "!", "~", "*", "&", "++", "--"):
        return PREFIX
    if item == "!" or item in ("++", "--"):
        return POSTFIX
    if item == "not" and (follows_operand or (place > 0 and items[place - 1] == "is")):
        return dialect.binding.get("is", UNKNOWN)
    return dialect.binding.get(item, UNKNOWN)


def _on_the_left(before: list[Item], dialect: Dialect) -> int:
    if not before or isinstance(before[-1], Group) or before[-1] in dialect.keywords:
        return 0
    return _binding(before, len(before) - 1, dialect)


def _on_the_right(item: Item, dialect: Dialect) -> int:
    if isinstance(item, Group):
        return 0 if item.opener == "{" else POSTFIX
    if item in _SEPARATORS or item[0] == STRING:
        return 0
    if is_word(item):  # unless it is an operator, it starts the next statement
        binding = dialect.binding.get("in" if item == "not" else item, 0)
        return 0 if binding >= PREFIX or item in ("else", "yield") else binding
    is_postfix = item in ("!", "++", "--") or (item == "?" and dialect is RUST)
    return POSTFIX if is_postfix else dialect.binding.get(item, UNKNOWN)
