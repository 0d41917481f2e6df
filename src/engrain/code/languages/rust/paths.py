"""Rust's paths, and the `use`, `mod` and `extern crate` items that bind them.

One name may be a module, a macro, a field and a function at once, so all but the last are tagged.
Types share the functions' keys, as by convention they alone start with a capital.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from engrain.code import routes
from engrain.code.languages.rust.crates import FILE, MODULE_TAG
from engrain.code.languages.rust.macros import BANG
from engrain.code.languages.syntax import Import, children, part, text
from engrain.code.routes import FREE, MODULE, SUBMODULE, Route, either, tagged

MACRO_TAG, FIELD_TAG = "!", "field"
RELATIVE = ("crate", "self", "super")

_TAGS = {"mod_item": MODULE_TAG, "macro_definition": MACRO_TAG}
_PATH_ATTRIBUTE = re.compile(r'path\s*=\s*"([^"]*)"')


def name_of(node: Node | None) -> str:
    return text(node).removeprefix("r#")


def key_of(name: str) -> str:
    """The key of a name that ends a path."""
    return tagged(name[:-1], MACRO_TAG) if name.endswith(BANG) else name


def key_defined(item: Node, name: str) -> str:
    return tagged(name, _TAGS[item.type]) if item.type in _TAGS else name


def keys_defined(holder: Node) -> set[str]:
    named = ((item, part(item, "name")) for item in holder.named_children)
    return {key_defined(item, name_of(name)) for item, name in named if name}


def attributes(item: Node) -> Iterator[str]:
    """The text within each `#[...]` above an item."""
    above = item.prev_named_sibling
    while above and (above.is_extra or above.type == "attribute_item"):
        if not above.is_extra:
            yield text(part(above, 0))
        above = above.prev_named_sibling


def segments(path: Node | None) -> list[str]:
    """Its names, after an empty one if it starts with `::`."""
    found = []
    while path and path.type in ("scoped_identifier", "scoped_type_identifier"):
        found.append(name_of(part(path, "name")))
        path = part(path, "path")
    return [name_of(path), *reversed(found)]


def route_of(names: list[str], at: Node) -> Route:
    """The route of a path that leads to a module or a type."""
    keys = [name if name[:1].isupper() else tagged(name, MODULE_TAG) for name in names]
    if names[0] == "Self":
        return routes.THIS, *keys[1:]
    if names[0] == "":
        return (MODULE + FREE + names[1], *keys[2:]) if names[1:] else (MODULE + "crate",)
    if names[0] == "crate":
        return MODULE + "crate", *keys[1:]
    if names[0] not in RELATIVE:
        return tuple(keys)
    inline, ups = _inline_modules(at), names.count("super")
    rest = keys[ups + (names[0] == "self") :]
    if ups < len(inline):
        return f"{routes.NODE}{inline[ups].id}", *rest
    return MODULE + "self" + "::super" * (ups - len(inline)), *rest


def imports(item: Node, defined: Collection[str]) -> Iterator[Import]:
    """`defined` has the keys of the items beside it, which an import cannot be meant to hide."""
    name = name_of(part(item, "name"))
    if item.type == "mod_item":
        yield from _declared_module(item, name)
    elif item.type == "extern_crate_declaration":
        route = (MODULE + ("crate" if name == "self" else FREE + name),)
        yield Import(route, tagged(name_of(part(item, "alias")) or name, MODULE_TAG))
    else:
        for names, alias in _leaves(part(item, "argument")):
            yield from _used(item, names, alias, defined)


def _declared_module(item: Node, name: str) -> Iterator[Import]:
    given = list(attributes(item))
    folders = [name_of(part(module, "name")) for module in reversed(_inline_modules(item))]
    file = next(filter(None, map(_PATH_ATTRIBUTE.match, given)), None)
    child = SUBMODULE + "/".join([*folders, tagged(name, MODULE_TAG)])
    route = (MODULE + (FILE + "/".join([*folders, file[1]]) if file else child),)
    yield Import(route, tagged(name, MODULE_TAG))
    if "macro_use" in given:
        yield Import(route)


def _leaves(tree: Node | None) -> Iterator[tuple[list[str], str | None]]:
    """Each path in a `use` tree, and the name that it is given: None for a glob."""
    waiting: list[tuple[list[str], Node | None]] = [([], tree)]
    while waiting:
        start, node = waiting.pop()
        if node is None or len(start) > routes.MAX_STEPS:
            continue
        if node.type == "use_list":
            waiting += [(start, child) for child in reversed(children(node))]
        elif node.type == "scoped_use_list":
            waiting.append((start + segments(part(node, "path")), part(node, "list")))
        elif node.type == "use_wildcard":
            yield (start + segments(part(node, 0)) if children(node) else start or [""]), None
        else:
            names = start + segments(part(node, "path") if node.type == "use_as_clause" else node)
            named = names[-2] if start and names[-1] == "self" else names[-1]
            yield names, name_of(part(node, "alias")) or named


def _used(
    item: Node, names: list[str], alias: str | None, defined: Collection[str]
) -> Iterator[Import]:
    is_self = len(names) > 1 and names[-1] == "self"
    names = names[:-1] if is_self else names
    route, last = route_of(names, item), names[-1]
    is_module = is_self or alias is None or route[-1][0] in (MODULE, routes.NODE)
    if last[:1].isupper():
        yield Import(route, alias)
    elif alias is None:
        # Looking up a crate's name tries the globs, and one that is being followed is passed over.
        # So the import's own edge goes by another route than the glob does.
        is_named = route[-1].startswith(last + routes.TAG)
        yield Import((*route[:-1], either(route[-1], last)) if is_named else route, None, route)
    else:  # which of the three it is, only its own file knows
        ends = {tagged(alias, MODULE_TAG): route[-1]}
        if not is_module:
            ends |= {alias: last, tagged(alias, MACRO_TAG): tagged(last, MACRO_TAG)}
        named = (*route[:-1], either(*ends.values()))
        for key, end in ends.items():
            if key not in defined:  # `use log::log` does not hide the crate
                yield Import(
                    named, key, (MODULE + FREE + alias,) if key == route[0] else (*route[:-1], end)
                )


def _inline_modules(node: Node) -> list[Node]:
    """Those around a node, the innermost first."""
    found, around = [], node.parent
    while around:
        if around.type == "mod_item":
            found.append(around)
        around = around.parent
    return found
