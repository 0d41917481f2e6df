"""The names that a Rust pattern binds, and the keys of the fields that it takes apart."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from engrain.code import routes
from engrain.code.languages.rust.paths import FIELD_TAG, name_of, segments
from engrain.code.languages.syntax import children, part, text
from engrain.code.routes import Route, either, tagged

_BOXED = re.compile(r"(Option::)?Some|(Result::)?Ok|(Poll::)?Ready")  # as in query.scm
_TRANSPARENT = ("captured_pattern", "mut_pattern", "or_pattern", "ref_pattern", "reference_pattern")


def names_its_type(pattern: Node) -> bool:
    is_typed = pattern.type in ("struct_pattern", "tuple_struct_pattern")
    return is_typed and not _BOXED.fullmatch(text(part(pattern, "type")))


def field_key(field: Node) -> str:
    """A variant's fields are members of its enum, under the variant's name as their tag."""
    holder, name = field.parent, name_of(field)
    if holder is None or holder.type == "enum_variant":
        return name
    if holder.type == "field_declaration":
        holder = holder.parent or holder
    else:
        name = str((holder.children_by_field_name("type") or holder.named_children).index(field))
    owner = holder.parent
    is_variant = owner and owner.type == "enum_variant"
    return tagged(name, name_of(part(owner, "name")) if owner and is_variant else FIELD_TAG)


def bound_by(pattern: Node, start: Route = ()) -> Iterator[tuple[str, Route]]:
    """Each name and the steps to it. An inner pattern that names its type is bound by itself."""
    waiting = [(pattern, start)]
    while waiting:
        node, steps = waiting.pop()
        if node.type in ("identifier", "shorthand_field_identifier"):
            if not (name := name_of(node))[:1].isupper():  # or else a constant or a variant
                yield name, steps
        elif node is pattern or not names_its_type(node):
            waiting += [
                (inner, (*steps, *more)[: routes.MAX_STEPS]) for inner, more in _parts(node)
            ]


def _parts(node: Node) -> Iterator[tuple[Node, Route]]:
    if node.type in _TRANSPARENT or node.type == "match_pattern":
        given = children(node)[:1] if node.type == "match_pattern" else children(node)
        yield from ((inner, ()) for inner in given)
    elif node.type == "slice_pattern":
        for inner in children(node):
            yield inner, () if text(inner).endswith("..") else (routes.ITEM,)
    elif node.type == "struct_pattern":
        for field in children(node)[1:]:
            if name := part(field, "name"):
                yield part(field, "pattern") or name, (_key(node, name_of(name)),)
    elif node.type in ("tuple_pattern", "tuple_struct_pattern"):
        is_boxed = node.type == "tuple_struct_pattern" and not names_its_type(node)
        position, is_counted = 0, True
        for inner in node.children[node.type == "tuple_struct_pattern" :]:
            position += inner.type == ","
            is_counted &= inner.type != "remaining_field_pattern"
            key = _key(node, str(position) if is_counted else routes.UNKNOWN)
            if inner.is_named:
                yield inner, (routes.UNBOX if is_boxed else key,)


def _key(pattern: Node, field: str) -> str:
    own, variant = tagged(field, FIELD_TAG), part(pattern, "type")
    return either(tagged(field, segments(variant)[-1]), own) if variant else own
