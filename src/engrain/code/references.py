"""From a file's uses of names to the references that the linker makes edges of."""

from __future__ import annotations

from collections import defaultdict
from itertools import takewhile

from engrain.code import routes
from engrain.code.extraction import Reference, Traits
from engrain.code.outline import Outline
from engrain.code.routes import BUILTIN, DEFINITION, Route
from engrain.code.scopes import Names
from engrain.code.shapes import Shapes
from engrain.graph.relations import Relation

_Key = tuple[int, int, Route, str, Route]
_NOT_OVERRIDING = Traits.CONSTRUCTOR | Traits.STATIC


def references(outline: Outline, names: Names, shapes: Shapes) -> list[Reference]:
    lines: dict[_Key, list[int]] = defaultdict(list)
    for symbol, relation, route, scope, byte, line, fallback in outline.uses:
        resolved = names.resolve(route, scope, byte)
        if relation is Relation.CALLS:
            name = _called(route)
            if not (name[:1] == "." and resolved[:1] == (BUILTIN,) and len(resolved) == 2):
                fallback = fallback and names.resolve(fallback, scope, byte)
                known = () if resolved == (BUILTIN,) else resolved
                lines[symbol, relation, known, name, fallback].append(line)
            # `Model.objects.get()` mentions Model, whatever it calls.
            named = tuple(takewhile(routes.is_name, route[:-1]))
            relation, resolved = Relation.REFERENCES, names.resolve(named, scope, byte)
        if not resolved or resolved[0] == BUILTIN:
            continue
        if relation is not Relation.REFERENCES or routes.is_name(resolved[-1]):
            heir = outline.found.symbols[symbol].name if relation is Relation.INHERITS else ""
            lines[symbol, relation, resolved, heir, ()].append(line)
    _add_heritage(outline, shapes, lines)
    return [Reference(*key, found) for key, found in lines.items()]


def _called(route: Route) -> str:
    if not routes.is_name(route[-1]) or route[-1][0] in "<=?!":
        return ""
    return "." * (len(route) > 1) + routes.bare(route[-1])


def _add_heritage(outline: Outline, shapes: Shapes, lines: dict[_Key, list[int]]) -> None:
    """Ask what each class implements and each method overrides, which other files may decide."""
    for name, members in shapes.bound.items():
        owner, itself = outline.found.by_name[name], (DEFINITION + name,)
        if owner.kind == "class" and owner.number > 0:
            lines[owner.number, Relation.IMPLEMENTS, itself, "", ()] = [owner.spans[0][0][0]]
        if not (owner.bases or owner.kind == "extension" or Traits.OPEN & owner.traits):
            continue
        first_keys = {bindings[0]: key for key, bindings in reversed(members.items())}
        for binding, key in reversed(first_keys.items()):
            method = shapes.defined_by(binding)
            if method and method.kind == "function" and not _NOT_OVERRIDING & method.traits:
                lines[method.number, Relation.OVERRIDES, itself, key, ()] = [method.spans[0][0][0]]
