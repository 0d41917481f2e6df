"""Reading C's syntax trees, and what C++'s have in common with them.

Keys are tagged, since a struct, a variable and a function may share a name. A function has a key
for each number of arguments that it takes, for the sake of C++'s overloads.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import ClassVar

import tree_sitter_c
from tree_sitter import Language, Node

from engrain.code import routes
from engrain.code.extraction import Traits
from engrain.code.languages.c import declarators, macros, standard
from engrain.code.languages.c.declarators import ancestors, has_word, layers, signature
from engrain.code.languages.syntax import Import, Syntax, part, text
from engrain.code.routes import Route, either, tagged, then

TYPE, VARIABLE, ANY_ARITY, VARIADIC = "t", "v", "?", "*"

_RECORDS = ("struct_specifier", "union_specifier", "enum_specifier", "class_specifier")
_TAKE_PARAMETERS = ("function_definition", "lambda_expression", "catch_clause")


def key(name: str, *tags: str) -> str:
    return either(*(tagged(name, tag) if tag else name for tag in tags))


class CSyntax(Syntax):
    queries: ClassVar[Sequence[str]] = ("shared.scm",)

    nulls = {"null"}
    literals = {"string_literal", "number_literal", "primitive_type", "sized_type_specifier"}
    calls = {"call_expression": "function"}
    casts = {"cast_expression": "type", "compound_literal_expression": "type"}
    wrappers = {
        "parenthesized_expression": 0,
        "assignment_expression": "left",
        "conditional_expression": "alternative",
        "type_descriptor": "type",
    }
    steps = {"subscript_expression": ("argument", routes.INDEX)}

    def __init__(self, grammar: Language | None = None) -> None:
        super().__init__(grammar or Language(tree_sitter_c.language()))
        self._rewriter = macros.Rewriter(self.grammar)

    def prepared(self, source: bytes) -> bytes:
        return self._rewriter.rewritten(source.decode()).encode() + b"\n"  # to end a directive

    def imports(self, statement: Node) -> Iterator[Import]:
        yield Import((routes.MODULE + text(part(statement, "path")),))

    # Definitions.

    def name(self, node: Node) -> str:
        return text(layers(node)[-1]).replace(macros.DOT, ".")

    def keys(self, name: str, role: str, node: Node) -> Sequence[str]:
        if role != "function":
            return (tagged(name, VARIABLE if role == "bind" else TYPE),)
        returned = text(part(node, "type"))
        if returned in (macros.GENERATED, macros.TEST):
            return ()
        counts, is_variadic = declarators.arities(node)
        tags = [*map(str, counts), *[VARIADIC] * (is_variadic or returned == macros.MACRO)]
        return [tagged(name, tag) for tag in (*tags, ANY_ARITY)]

    def traits(self, definition: Node, name: str) -> Traits:
        is_function = definition.type == "function_definition"
        returned = text(part(definition, "type")) if is_function else ""
        if returned == macros.TEST:
            return Traits.TEST | Traits.STATIC
        if returned == macros.MACRO or definition.type == "preproc_def":
            return Traits.PRIVATE
        if has_word(definition if is_function else definition.parent, "static"):
            return Traits.PRIVATE | Traits.STATIC
        spaces = [a for a in ancestors(definition) if a.type == "namespace_definition"]
        # A stand-in for a standard function may be linked in or not, so it serves its own file.
        is_stand_in = not spaces and name in standard.FUNCTIONS
        is_anonymous = any(part(space, "name") is None for space in spaces)
        return Traits.PRIVATE if is_stand_in or is_anonymous else Traits.NONE

    def extent(self, definition: Node) -> Node:
        parent = definition.parent
        if parent and parent.type == "type_definition" and definition.type not in _RECORDS:
            named = part(parent, "type")
            is_alone = len(parent.children_by_field_name("declarator")) == 1
            return parent if is_alone and named and not part(named, "body") else definition
        while parent and parent.type == "template_declaration":
            definition, parent = parent, parent.parent
        return definition

    def result_type(self, function: Node) -> Node | None:
        if function.type in (*_RECORDS, "type_definition"):
            return None
        if function.parent and function.parent.type == "type_definition":
            is_plain = all(layer.type != declarators.FUNCTION for layer in layers(function))
            return part(function.parent, "type") if is_plain else None
        return part(function, "type")

    def pattern(self, node: Node) -> Iterator[tuple[str, Route | None]]:
        parent, own = node.parent, layers(node)
        if parent is None or has_word(parent, "extern") or own[-1].type == "qualified_identifier":
            return
        if parent.type.endswith("parameter_declaration"):
            around = (a.type for a in ancestors(parent.parent or parent))
            if next((a for a in around if "_declarator" not in a), "") not in _TAKE_PARAMETERS:
                return  # of a prototype
        elif signature(node):
            if declarators.is_object(node):
                yield self.name(node), ()
            return
        kinds = [layer.type for layer in own]
        if kinds[-1] == "structured_binding_declarator":
            yield from ((text(name), None) for name in own[-1].named_children)
        elif kinds[-1].endswith("identifier"):
            arrays = (routes.SEQUENCE,) * kinds.count("array_declarator")
            yield self.name(node), None if declarators.FUNCTION in kinds else arrays

    # Expressions.

    def read(self, node: Node) -> Route | None:
        kind = node.type
        if kind == "identifier":
            return (key(text(node), VARIABLE, ANY_ARITY),)
        if kind == "type_identifier":
            return () if (name := text(node)) == macros.MACRO else (tagged(name, TYPE),)
        if kind in _RECORDS:
            name_node = part(node, "name")
            return self.value(name_node) if name_node else self.at(node)
        if kind == "field_expression":
            return self.named(node, (VARIABLE,))
        if kind == "pointer_expression":
            operand = self.value(part(node, "argument"))
            return then(operand, routes.UNBOX) if node.children[0].type == "*" else operand
        return super().read(node)

    def callee(self, call: Node) -> Route:
        return self.named(part(call, "function"), (ANY_ARITY, VARIABLE))

    def named(self, node: Node | None, tags: Collection[str]) -> Route:
        """An expression whose last name is sought under these tags."""
        while node and node.type in ("parenthesized_expression", "pointer_expression"):
            node = part(node, -1)
        if node and node.type == "identifier":
            return (key(text(node), *tags),)
        if node and node.type == "field_expression":
            return then(self.receiver(node), key(text(part(node, "field")), *tags))
        return self.value(node) or ()

    def receiver(self, access: Node) -> Route:
        owner = self.value(part(access, "argument"))
        return then(owner, routes.UNBOX) if text(part(access, "operator")) == "->" else then(owner)
