"""What a language gives the shared extractor and linker.

Its `query.scm` marks syntax with these captures. The first of each row names the match, and the
others are optional.

| Captures | Meaning |
| --- | --- |
| `class` or `function`, `name`, `body`, `type` | A definition with a scope, and its return type |
| `scope` | A scope with no name |
| `base` | A class that the enclosing class inherits from |
| `bind`, `type`, `value` or `guess`, `variable` | A name is bound; at the top level, a symbol |
| `field`, `receiver`, `type`, `value` | A member is set on an object |
| `hoisted`, with `bind` | The name is bound in the nearest scope that has a name |
| `exports` | An expression for `Syntax.exports` |
| `outer` | A name that belongs to an enclosing scope |
| `import` | A statement for `Syntax.imports` |
| `call` | The expression that is called |
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

from engrain.code.routes import Route

if TYPE_CHECKING:
    from tree_sitter import Language as Grammar
    from tree_sitter import Node


class Import(NamedTuple):
    route: Route  # what is imported
    name: str | None = None  # the name that it binds; None for a wildcard
    bound: Route = ()  # what that name then means, if not `route`


class Syntax(Protocol):
    """Reading one language's trees. An expression that cannot be followed is the empty route."""

    grammar: Grammar
    query: str
    comment: str  # how a comment line starts

    def declared_encoding(self, source: bytes) -> str | None: ...

    def value(self, node: Node) -> Route | None:
        """The route of an expression, or None for the null value, which says nothing of a type."""

    def instance_of(self, annotation: Node) -> Route: ...

    def imports(self, statement: Node) -> Iterable[Import]: ...

    def exports(self, listing: Node) -> list[str] | None:
        """The names that a wildcard import of the file takes, or None if they are computed."""

    def extent(self, definition: Node) -> Node:
        """The definition with its decorators."""

    def receiver(self, method: Node) -> tuple[str, Route] | None:
        """The name by which a method knows its object or its class, and what that name means."""

    def is_property(self, method: Node) -> bool: ...


class Resolver(Protocol):
    def resolve(self, importer: str, module: str) -> str | None:
        """The project's file for a module, or its folder and a slash if it has no file."""


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: tuple[str, ...]
    manifests: tuple[str, ...]
    syntax: Callable[[], Syntax]
    """Loads the grammar, which only the worker processes need."""
    resolver: Callable[[Collection[str], Collection[str]], Resolver]
    """Takes the paths of the language's source files, and of the manifests."""
