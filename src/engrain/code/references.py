"""From a file's uses of names to the references that the linker makes edges of."""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict
from functools import lru_cache
from itertools import accumulate, takewhile

from engrain.code import routes
from engrain.code.extraction import Reference, Traits
from engrain.code.outline import Outline
from engrain.code.routes import BUILTIN, DEFINITION, Route
from engrain.code.scopes import Names
from engrain.code.shapes import Shapes
from engrain.graph.relations import Relation

_Key = tuple[int, int, Route, str, Route]
_NOT_OVERRIDING = Traits.CONSTRUCTOR | Traits.STATIC


def references(outline: Outline, names: Names, shapes: Shapes, source: bytes) -> list[Reference]:
    starts = list(accumulate((len(line) + 1 for line in source.split(b"\n")), initial=0))
    lines: dict[_Key, list[int]] = defaultdict(list)
    calls, mentions, inherits = Relation.CALLS, Relation.REFERENCES, Relation.INHERITS
    for symbol, relation, route, scope, byte, at, fallback in outline.uses:
        resolved = names.resolve(route, scope, byte)
        fallback = fallback and names.resolve(fallback, scope, byte)
        if relation is None:
            if len(route) > 1 or (resolved and routes.is_name(resolved[-1])):
                name = _called(route)[0] or routes.UNKNOWN
                lines[symbol, mentions, resolved, name, fallback].append(bisect(starts, at))
            continue
        is_builtin = resolved and resolved[0] == BUILTIN
        if relation is calls:
            name, after_owner = _called(route)
            if not (is_builtin and len(resolved) == len(route) == 2) or fallback:
                known = () if is_builtin and len(resolved) == 1 else resolved
                lines[symbol, relation, known, name, fallback].append(bisect(starts, at))
            # `Model.objects.get()` mentions Model, whatever it calls.
            relation, resolved = mentions, resolved[:-after_owner] if after_owner else ()
        if not resolved or is_builtin or (relation is mentions and resolved[-1][0] in "({?"):
            continue
        heir = outline.found.symbols[symbol].name if relation is inherits else ""
        lines[symbol, relation, resolved, heir, ()].append(bisect(starts, at))
    _add_heritage(outline, shapes, lines)
    return [Reference._make((*key, found)) for key, found in lines.items()]


@lru_cache(50_000)
def _called(route: Route) -> tuple[str, int]:
    """A call's name, and how many steps follow the names before it, if there are any."""
    is_named = routes.is_name(route[-1]) and route[-1][:1] not in "<=?!"
    name = "." * (len(route) > 1) + routes.bare(route[-1]) if is_named else ""
    owner = sum(1 for _ in takewhile(routes.is_name, route[:-1]))
    return name, len(route) - owner if owner else 0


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
