"""Reading Java's syntax trees.

A method's keys are tagged with its number of parameters, which keeps it apart from a field of its
name and from most of its overloads in other classes.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import tree_sitter_java
from tree_sitter import Language, Node

from engrain.code import routes
from engrain.code.extraction import Traits
from engrain.code.languages.syntax import Import, Syntax, children, part, text
from engrain.code.routes import BOX, MAPPING, SEQUENCE, THIS, Route, either, tagged, then

_VARIADIC, _ANY = "*", "?"
_CONSTRUCTORS = ("constructor_declaration", "compact_constructor_declaration")
_TESTS = ("Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate")
_SEQUENCES = """ArrayDeque ArrayList BlockingQueue Collection Deque HashSet Iterable Iterator
    LinkedHashSet LinkedList List Queue Set SortedSet Stack Stream TreeSet Vector"""
_MAPPINGS = "ConcurrentHashMap ConcurrentMap EnumMap HashMap LinkedHashMap Map SortedMap TreeMap"
_BOXES = "AtomicReference CompletableFuture Future Optional Supplier ThreadLocal WeakReference"


class JavaSyntax(Syntax):
    names = {"identifier", "type_identifier"}
    nulls = {"null_literal"}
    literals = {
        *(
            "string_literal",
            "class_literal",
            "decimal_integer_literal",
            "array_creation_expression",
        ),
        *("integral_type", "floating_point_type", "boolean_type", "void_type"),
    }
    shapes = {"lambda_expression"}
    members = {
        "field_access": ("object", "field"),
        "scoped_identifier": ("scope", "name"),
        "scoped_type_identifier": (0, -1),
    }
    calls = {"method_invocation": "name"}
    creations = {"object_creation_expression": "type"}
    casts = {"cast_expression": "type"}
    wrappers = {
        "parenthesized_expression": 0,
        "assignment_expression": "left",
        "annotated_type": -1,
        "wildcard": -1,
    }
    steps = {"array_access": ("array", routes.INDEX)}
    generics = {"generic_type": (0, -1)}
    container_types = {"array_type": ("element", SEQUENCE), "spread_parameter": (-2, SEQUENCE)}
    containers = {
        **dict.fromkeys(_SEQUENCES.split(), SEQUENCE),
        **dict.fromkeys(_MAPPINGS.split(), MAPPING),
        **dict.fromkeys(_BOXES.split(), BOX),
    }
    vague_types = {"var"}

    def __init__(self) -> None:
        super().__init__(Language(tree_sitter_java.language()))

    def imports(self, statement: Node) -> Iterator[Import]:
        given = children(statement)
        if given and (named := self.value(given[0])):
            yield Import((routes.PACKAGE, *named), None if len(given) > 1 else named[-1])

    def keys(self, name: str, role: str, node: Node) -> Sequence[str]:
        if role != "function":
            return (name,)
        if node.type in _CONSTRUCTORS:
            return ()
        taken = [
            p.type for p in children(part(node, "parameters")) if p.type != "receiver_parameter"
        ]
        arity = _VARIADIC if "spread_parameter" in taken else str(len(taken))
        return tagged(name, arity), tagged(name, _ANY)

    def traits(self, definition: Node, name: str) -> Traits:
        if definition.type in _CONSTRUCTORS:
            return Traits.CONSTRUCTOR
        first = definition.child(0) if definition.child_count else None
        words = first.children if first and first.type == "modifiers" else []
        is_static = any(word.type in ("static", "private") for word in words)
        is_test = definition.type == "method_declaration" and any(
            text(part(word, "name")).rpartition(".")[2] in _TESTS for word in words
        )
        traits = Traits.STATIC if is_static else Traits.NONE
        return traits | Traits.TEST if is_test else traits

    def read(self, node: Node) -> Route | None:
        kind = node.type
        if kind == "field_access" and text(part(node, "field")) == "this":
            return then(self.value(part(node, "object")), routes.INSTANCE)
        if kind == "method_reference":
            owner, last = self.value(part(node, 0)), node.children[-1]
            return owner if last.type == "new" else then(owner, tagged(text(last), _ANY))
        if kind == "catch_type":
            return self.value(part(node, 0)) if node.named_child_count == 1 else ()
        if kind == "enum_constant":
            return THIS, routes.INSTANCE
        if kind == "class_body":  # of an enum's constant, which extends the enum
            enum = node.parent and node.parent.parent and node.parent.parent.parent
            return self.at(enum) if enum else ()
        if kind == "ternary_expression":
            found = {self.value(part(node, which)) for which in ("consequence", "alternative")}
            return next(iter(found - {None})) if len(found - {None}) == 1 else ()
        return super().read(node)

    def expected(self, function: Node) -> Route:
        found = super().expected(function)
        is_pair = len(children(part(function, "parameters"))) > 1
        # A map's `forEach` passes the key first, whose type is not kept.
        return () if is_pair and found and routes.bare(found[-2]) == "forEach" else found

    def callee(self, call: Node) -> Route:
        if call.type == "explicit_constructor_invocation":
            return then(self.value(part(call, "constructor")), routes.CONSTRUCTOR)
        if call.type != "method_invocation":
            return super().callee(call)
        name, count = text(part(call, "name")), len(children(part(call, "arguments")))
        key, owner = either(tagged(name, str(count)), tagged(name, _VARIADIC)), part(call, "object")
        if owner is None:
            return (key,)
        return then(self.value(owner), key)
