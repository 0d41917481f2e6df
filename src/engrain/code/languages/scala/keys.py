"""The keys under which Scala's definitions are bound, and by which its calls look for them.

A value, a type and a method that needs no arguments have their plain names. Any other method is
tagged with each number of arguments that its first list can take.
"""

from __future__ import annotations

from tree_sitter import Node

from engrain.code.languages.syntax import children, part, text
from engrain.code.routes import either, tagged

ANY, VARIADIC, EXTENSION = "?", "*", "extension"
ITSELF = "<itself>"
"""The member of a class that stands for the class, where naming it makes an object."""


def spelled(node: Node | None) -> str:
    """A name without its backquotes, if it can do without."""
    written = text(node)
    return written[1:-1] if written[:1] == "`" and written[1:-1].isidentifier() else written


def plain(name: str) -> str:
    """An operator must not be taken for one of the marks that routes start with."""
    return f"`{name}" if name[:1] in '#:!"=({' else name


def taking(name: str, count: int) -> str:
    return tagged(plain(name), str(count)) if count else plain(name)


def called(name: str, count: int) -> str:
    """The last choice is a value that is applied to the arguments."""
    return either(*dict.fromkeys([taking(name, count), tagged(plain(name), VARIADIC), plain(name)]))


def applied(name: str, count: int) -> str:
    """What `Name(...)` seeks in Name. Its own keys have its name, so that no heir finds them."""
    own = tagged(name, str(count)), tagged(name, VARIADIC)
    return either(*own, tagged("apply", VARIADIC), taking("apply", count), ITSELF)


def component(name: str, position: int) -> str:
    """The member of a case class that a pattern takes at a position."""
    return tagged(name, f"_{position}")


def explicit_parameters(definition: Node) -> list[Node] | None:
    """Those of the first list, or None if there is no list that a caller must write."""
    for child in definition.named_children:
        if child.type in ("parameters", "class_parameters"):
            is_implicit = any(word.type in ("implicit", "using") for word in child.children)
            if not is_implicit:
                return children(child)
    return None


def arities(definition: Node) -> list[str]:
    """The numbers of arguments that it takes, the greatest first."""
    taken = explicit_parameters(definition) or []
    last = part(taken[-1], "type") if taken else None
    if last and last.type == "repeated_parameter_type":
        return [VARIADIC]
    optional = sum(part(parameter, "default_value") is not None for parameter in taken)
    return [str(len(taken) - left_out) for left_out in range(optional + 1)]


def of_method(name: str, definition: Node) -> list[str]:
    key = plain(name)
    return [*(key if n == "0" else tagged(key, n) for n in arities(definition)), tagged(key, ANY)]
