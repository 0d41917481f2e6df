"""Reading one language's trees: what its query captures, and tables for its expressions.

The first capture of each row names the match, and those in brackets are optional. Where two
patterns capture one node as a definition or as a binding, the earlier pattern wins.

| Captures | Meaning |
| --- | --- |
| `class`, `interface`, `function`, `module` or `alias`; `name` | A symbol, with a scope |
| [`body`] | Names before it are read in the scope outside, but for type parameters |
| [`type`, `value`] | What a function returns, or what an alias stands for |
| [`extent`] | The symbol's whole text, if it is more than the node |
| [`owner`] | The type that it is a member of, though it is defined outside that type |
| [`hoisted`] | It has `outer_keys`, as it also does with an `owner` |
| `lambda` or `object`; [`body`, `type`, `value`] | A function or a class that is no symbol |
| `extension`; `owner`; [`body`] | A block that adds members or bases to a type |
| `namespace`; `name`; [`body`] | A package; with no body, to the end of the enclosing scope |
| `scope` | A block |
| `bind`; [`type`; `value`, `guess` or `each`] | A name or a pattern is bound; `each` is iterated |
| [`variable`] | The statement: outside functions and classes, it makes a symbol |
| [`parameter`] | It is the function's next parameter; with no type, its type is `expected` |
| [`hoisted`] | It is bound in the enclosing function, not the block |
| `generic`; [`type`] | A type parameter, and its bound |
| [`extent`] | The definition that it belongs to, if it is written before that |
| `assign`; [`value`] | A name is set in the nearest scope that has it, or else bound here |
| `field`; [`receiver`, `type`, `value`] | A member is set on an object, by default on `this` |
| `return` | An expression that the function returns |
| `outer` | A name that belongs to an enclosing scope |
| `import`, `export` | A statement for the method of that name |
| `base` | A type that the enclosing class inherits from or implements |
| [`mixin`] | Its members come before those of the bases that are named earlier |
| [`header`] | It is read in the scope outside the class, wherever the `body` starts |
| `call`; [`name`] | A node for `callee`, and the node whose line is the call's |
| `read`; [`name`] | As `call` if it names a method, which needs no parentheses; else a mention |
| `reference` | A type or a value that is mentioned; of those that start alike, the longest |
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib import resources
from typing import ClassVar, NamedTuple

from tree_sitter import Language as Grammar
from tree_sitter import Node

from engrain.code import routes
from engrain.code.extraction import Traits
from engrain.code.routes import Route, then

Part = str | int
"""A child of a node: a field's name, or a position among the named children, from either end."""

Table = Mapping[str, Part]


class Import(NamedTuple):
    route: Route  # what is imported
    name: str | None = None  # the name that it binds; None for a wildcard, and "" for none
    bound: Route = ()  # what that name then means, if not `route`
    everywhere: bool = False  # a wildcard that other files of the project have too


class Syntax:
    """The tables are by node type. A language overrides a method where they fall short."""

    queries: ClassVar[Sequence[str]] = ("query.scm",)
    comments: ClassVar[tuple[str, ...]] = ("//", "/*", " *")
    """How the lines start that belong to the definition below them."""
    attributes: ClassVar[Collection[str]] = ()
    """What is part of a definition, though the grammar has it as a sibling before it."""

    names: ClassVar[Collection[str]] = {"identifier"}  # of values and of types
    these: ClassVar[Collection[str]] = {"this"}
    supers: ClassVar[Collection[str]] = {"super"}
    nulls: ClassVar[Collection[str]] = ()
    literals: ClassVar[Collection[str]] = ()  # and the language's primitive types
    shapes: ClassVar[Collection[str]] = ()  # what the query captures as a lambda or an object
    members: ClassVar[Mapping[str, tuple[Part, Part]]] = {}  # the object, and the member's name
    calls: ClassVar[Table] = {}  # what is called
    creations: ClassVar[Table] = {}  # the type that is made
    casts: ClassVar[Table] = {}  # the type
    wrappers: ClassVar[Table] = {}  # the expression or type that it means the same as
    steps: ClassVar[Mapping[str, tuple[Part, str]]] = {}  # an operand, and a step such as INDEX
    arguments: ClassVar[Collection[str]] = {"arguments", "argument_list"}

    generics: ClassVar[Mapping[str, tuple[Part, Part]]] = {}  # the type, and its list of arguments
    container_types: ClassVar[Mapping[str, tuple[Part, str]]] = {}  # the content, and SEQUENCE...
    containers: ClassVar[Mapping[str, str]] = {}
    """By a generic type's name: SEQUENCE, BOX or SAME of its first argument, or else MAPPING."""
    vague_types: ClassVar[Collection[str]] = ()  # the names that say nothing of a value

    def __init__(self, grammar: Grammar) -> None:
        self.grammar, self._depth = grammar, 0
        folder = resources.files(type(self).__module__.rpartition(".")[0])
        self.query = "\n".join(folder.joinpath(name).read_text("utf-8") for name in self.queries)

    # The file.

    def declared_encoding(self, source: bytes) -> str | None:
        return None

    def prepared(self, source: bytes) -> bytes:
        """What is parsed. It may hide what the grammar cannot read, but must keep every line."""
        return source

    def imports(self, statement: Node) -> Iterable[Import]:
        return ()

    def exports(self, statement: Node) -> Iterable[tuple[str, Route]] | None:
        """Each name that is exported and what it means, or None if they are computed."""
        return ()

    def package(self, name: Node, enclosing: str) -> str:
        """A namespace's whole name, with dots."""
        own = text(name).replace("::", ".").replace("\\", ".")
        return ".".join(filter(None, [enclosing, "".join(own.split())]))

    # Definitions.

    def name(self, node: Node) -> str:
        return text(node)

    def keys(self, name: str, role: str, node: Node) -> Sequence[str]:
        """The keys that a node binds in its role. A method overrides by its first."""
        return (name,)

    def outer_keys(self, name: str, definition: Node) -> Sequence[str]:
        """The keys that a method also binds in the scope around its class or its extension."""
        return ()

    def traits(self, definition: Node, name: str) -> Traits:
        return Traits.NONE

    def extent(self, definition: Node) -> Node:
        """The definition with its decorators, where the query does not say."""
        return definition

    def result_type(self, function: Node) -> Node | None:
        """The type that a function or a lambda returns, where the query does not say."""
        return None

    def implicit(self, function: Node, in_class: bool) -> Iterable[tuple[str, Route]]:
        """Keys that a function or a lambda binds by itself, such as one for its object."""
        return ()

    def pattern(self, node: Node) -> Iterable[tuple[str, Route | None]]:
        """Each name in a pattern, and the steps to it from the whole value, or None if unknown."""
        return ((self.name(node), ()),)

    # Expressions.

    def value(self, node: Node | None) -> Route | None:
        """The route of an expression, or None for the null value, which says nothing of a type."""
        if node is None or self._depth > routes.MAX_STEPS:
            return ()
        self._depth += 1
        try:
            return self.read(node)
        finally:
            self._depth -= 1

    def read(self, node: Node) -> Route | None:
        """One level of `value`, which is what it calls for the parts."""
        kind = node.type
        if kind in self.names:
            return (own,) if (own := self.name(node)) else ()  # a broken parse can lose it
        if kind in self.members:
            owner, name = (part(node, which) for which in self.members[kind])
            return then(self.value(owner), self.name(name)) if name and name.text else ()
        if kind in self.calls:
            return then(self.callee(node), routes.CALL)
        if kind in self.these:
            return routes.THIS, routes.INSTANCE
        if kind in self.supers:
            return routes.THIS, routes.SUPER
        if kind in self.wrappers:
            return self.value(part(node, self.wrappers[kind]))
        if kind in self.generics:
            return self.value(part(node, self.generics[kind][0]))
        if kind in self.creations or kind in self.casts:
            return self.instance_of(part(node, self.creations.get(kind, self.casts.get(kind))))
        if kind in self.steps:
            inner, step = self.steps[kind]
            return then(self.value(part(node, inner)), step)
        if kind in self.shapes:
            return self.at(node)
        if kind in self.literals:
            return (routes.BUILTIN,)
        return None if kind in self.nulls else ()

    def callee(self, call: Node) -> Route:
        """What a call or a creation runs. Any other node is itself what is called."""
        which = self.calls.get(call.type, self.creations.get(call.type))
        return self.value(call if which is None else part(call, which)) or ()

    def fallback(self, call: Node) -> Route:
        """What a call is guessed to run if `callee` is not found, such as an extension method."""
        return ()

    def expected(self, function: Node) -> Route:
        """The type that a lambda is taken as, from which its parameters get theirs."""
        listing = function.parent
        call = listing.parent if listing and listing.type in self.arguments else None
        if listing is None or call is None:
            return ()
        return then(self.callee(call), f"{routes.PARAMETER}{children(listing).index(function)}")

    def instance_of(self, annotation: Node | None) -> Route:
        """The route of a value that has this type."""
        for _ in range(routes.MAX_STEPS):
            if annotation is None or annotation.type not in self.wrappers:
                break
            annotation = part(annotation, self.wrappers[annotation.type])
        if annotation is None or self._depth > routes.MAX_STEPS:
            return ()
        self._depth += 1
        try:
            return self.read_type(annotation)
        finally:
            self._depth -= 1

    def read_type(self, node: Node) -> Route:
        """One level of `instance_of`."""
        if node.type in self.container_types:
            which, step = self.container_types[node.type]
            return then(self.instance_of(part(node, which)), step)
        named = self.value(node)
        if not named or text(node) in self.vague_types:
            return ()
        if node.type in self.generics and (container := self.containers.get(named[-1])):
            given = children(part(node, self.generics[node.type][1]))
            content = given[-1 if container == routes.MAPPING else 0] if given else None
            return then(self.instance_of(content), container + named[-1] * (len(named) == 1))
        return *named, routes.INSTANCE

    def at(self, node: Node) -> Route:
        """The route of a node that the query captures as a symbol, a lambda or an object."""
        return (f"{routes.NODE}{node.id}",)


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def children(node: Node | None) -> list[Node]:
    """The named children, less comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def part(node: Node, which: Part | None) -> Node | None:
    if isinstance(which, str):
        return node.child_by_field_name(which)
    if which is None:
        return None
    found = children(node)
    return found[which] if -len(found) <= which < len(found) else None
