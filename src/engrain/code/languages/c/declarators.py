"""Reading declarators, which wrap a name in the pointers, arrays and parameters of its type."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from engrain.code.languages.syntax import children, part, text

FUNCTION = "function_declarator"
_INNER = {"parenthesized_declarator": -1, "reference_declarator": -1, "variadic_declarator": 0}
_INNER |= {"attributed_declarator": 0}


def layers(declarator: Node | None) -> list[Node]:
    """From the outside in, ending with the name."""
    found = []
    while declarator is not None:
        found.append(declarator)
        if not declarator.type.endswith("_declarator"):
            break
        declarator = part(declarator, _INNER.get(declarator.type, "declarator"))
    return found


def signature(declarator: Node | None) -> Node | None:
    """The layer with the parameters, if it declares a function and not a pointer to one."""
    for layer in reversed(layers(declarator)[:-1]):
        if layer.type not in ("parenthesized_declarator", "attributed_declarator"):
            return layer if layer.type == FUNCTION else None
    return None


def arities(function: Node) -> tuple[range, bool]:
    """The numbers of arguments that a function takes, the most first, and whether it takes more."""
    own = signature(part(function, "declarator"))
    listing = part(own, "parameters") if own else None
    kinds = [taken.type for taken in children(listing) if text(taken) != "void"]
    most = sum(not kind.startswith("variadic") for kind in kinds)
    is_variadic = most < len(kinds) or text(listing).rstrip(") \n").endswith("...")
    return range(most, most - kinds.count("optional_parameter_declaration") - 1, -1), is_variadic


def is_object(declarator: Node) -> bool:
    """Whether `A a(x);`, which the grammar takes for a prototype, makes an object in a function."""
    declaration, given = declarator.parent, children(part(declarator, "parameters"))
    if not (given and declaration and declaration.parent) or declaration.type != "declaration":
        return False
    return declaration.parent.type in ("compound_statement", "case_statement") and not any(
        (kind := part(own, "type")) is None
        or kind.type in ("primitive_type", "sized_type_specifier", "struct_specifier")
        or text(part(own, "declarator"))[:1] not in "(["
        for own in given
    )


def has_word(declaration: Node | None, word: str) -> bool:
    if not (declaration and declaration.type.endswith(("declaration", "definition"))):
        return False  # the parent of a bare class is a whole file or namespace
    return any(
        c.type == "storage_class_specifier" and text(c) == word for c in children(declaration)
    )


def ancestors(node: Node) -> Iterator[Node]:
    parent = node.parent
    while parent is not None:
        yield parent
        parent = parent.parent
