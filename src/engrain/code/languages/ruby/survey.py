"""What only its place says of a Ruby node: what `self` is, and whether a bare name is a call."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from engrain.code.languages.syntax import part, text


class Self(Enum):
    MAIN = auto()  # outside any class
    CLASS = auto()
    INSTANCE = auto()
    EITHER = auto()  # in a block of a class's body, which a macro may run on an instance
    OTHER = auto()


class Place(NamedTuple):
    itself: Self = Self.MAIN
    defines: Self = Self.MAIN  # whose method a `def` makes here
    holder: Node | None = None  # the class or module
    method: Node | None = None


_MAKERS = ("Class", "Data", "Module", "Struct")
_GATES = {"class", "module", "singleton_class", "method", "singleton_method"}
_OPENS = {*_GATES, "block", "do_block", "lambda"}
_LISTS_OF_LOCALS = {
    *("method_parameters", "block_parameters", "lambda_parameters", "destructured_parameter"),
    *("left_assignment_list", "destructured_left_assignment", "rest_assignment"),
    *("exception_variable", "array_pattern", "find_pattern"),
}
_BINDING_FIELDS = {
    **dict.fromkeys(("assignment", "operator_assignment"), "left"),
    **dict.fromkeys(("for", "in_clause", "match_pattern", "test_pattern"), "pattern"),
    **dict.fromkeys(("optional_parameter", "keyword_parameter", "block_parameter"), "name"),
    **dict.fromkeys(("splat_parameter", "hash_splat_parameter", "as_pattern"), "name"),
    "keyword_pattern": "value",
}
_NAMING_FIELDS = {"call": "method", "method": "name", "singleton_method": "name"}
_ONLY_NAMES = ("alias", "undef", "setter")


class Survey:
    """One pass over a file, in the order that Ruby's parser meets its local variables."""

    def __init__(self, root: Node) -> None:
        self.places: dict[int, Place] = {}
        self.bare_calls: set[int] = set()
        self.locals: set[int] = set()
        self.functions: set[str] = set()  # the methods that are defined outside any class
        waiting: list[tuple[Node, Node, Place, set[str]]] = [(root, root, Place(), set())]
        while waiting:
            node, parent, place, known = waiting.pop()
            self.places[node.id], kind = place, node.type
            if kind == "identifier":
                self._classify(node, parent, known)
            elif kind == "hash_key_symbol" and not part(parent, "value"):
                self._classify(node, parent, known)  # `name:` is short for `name: name`
            elif node.named_child_count:
                if kind == "method" and place.defines is Self.MAIN:
                    self.functions.add(text(part(node, "name")))
                inner, seen, outside = place, known, None
                if kind in _OPENS:
                    inner = _within(node, parent, place)
                    seen = set() if kind in _GATES else set(known)
                    outside = (
                        part(node, "object") or part(node, "value") or part(node, "superclass")
                    )
                waiting += [
                    (own, node, place, known) if own == outside else (own, node, inner, seen)
                    for own in reversed(node.named_children)
                ]

    def _classify(self, node: Node, parent: Node, known: set[str]) -> None:
        around, name = parent.type, text(node)
        if around in _ONLY_NAMES or node == part(parent, _NAMING_FIELDS.get(around)):
            return
        is_key = around == "keyword_pattern"
        if (
            is_key
            or around in _LISTS_OF_LOCALS
            or node == part(parent, _BINDING_FIELDS.get(around))
        ):
            known.add(name)
        is_implicit = name == "it" or (name[:1] == "_" and name[1:].isdecimal())
        (self.locals if name in known or is_implicit else self.bare_calls).add(node.id)


def defined_on(method: Node, place: Place) -> Self:
    """Whose method a definition makes."""
    if method.type not in ("singleton_method", "singleton_class"):
        return place.defines
    target = part(method, "object") or part(method, "value")
    if place.holder is None:
        is_top = method.type == "singleton_method" and method.parent and not method.parent.parent
        return Self.CLASS if is_top and target and target.type == "constant" else Self.OTHER
    is_own = text(target) in ("self", text(part(place.holder, "name")))
    return Self.CLASS if is_own and place.itself is not Self.INSTANCE else Self.OTHER


def _within(node: Node, parent: Node, place: Place) -> Place:
    kind = node.type
    if kind in ("class", "module"):
        return Place(Self.CLASS, Self.INSTANCE, node)
    if kind == "singleton_class":
        return Place(Self.OTHER, defined_on(node, place), place.holder)
    if kind in ("method", "singleton_method"):
        return place._replace(itself=defined_on(node, place), method=node)
    called = text(part(parent, "method")) if kind != "lambda" else ""
    if called in ("new", "define") and text(part(parent, "receiver")) in _MAKERS:
        return Place(Self.CLASS, Self.INSTANCE, parent)
    if called == "define_method" and not part(parent, "receiver"):
        return place._replace(itself=place.defines)
    if called.endswith(("_eval", "_exec")) and text(part(parent, "receiver")) not in ("", "self"):
        return Place(Self.OTHER, Self.OTHER)
    is_macro = place.itself is Self.CLASS and place.method is None
    return place._replace(itself=Self.EITHER) if is_macro else place
