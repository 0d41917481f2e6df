"""Reading what TypeScript adds to JavaScript."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

import tree_sitter_typescript
from tree_sitter import Node

from engrain.code import routes
from engrain.code.languages.javascript.syntax import JavaScriptSyntax
from engrain.code.languages.syntax import children, part, text
from engrain.code.routes import BOX, MAPPING, SAME, SEQUENCE, Route, then

_FUNCTIONS = {"arrow_function", "function_expression", "function_declaration", "method_definition"}
_ANNOTATED = {"variable_declarator", "public_field_definition"}
_COMPUTED = {"ReturnType": routes.CALL, "InstanceType": routes.INSTANCE, "Awaited": routes.UNBOX}


class TypeScriptSyntax(JavaScriptSyntax):
    attributes = ("decorator",)
    queries: ClassVar[Sequence[str]] = ("shared.scm", "typescript.scm")
    generics = {"generic_type": ("name", "type_arguments")}
    container_types = {"array_type": (0, SEQUENCE)}
    containers = {
        **dict.fromkeys(("Array", "ReadonlyArray", "Set", "ReadonlySet", "ArrayLike"), SEQUENCE),
        **dict.fromkeys(("Iterable", "IterableIterator", "AsyncIterable", "Generator"), SEQUENCE),
        **dict.fromkeys(("Map", "ReadonlyMap", "WeakMap", "Record"), MAPPING),
        **dict.fromkeys(("Promise", "PromiseLike"), BOX),
        **dict.fromkeys(("Partial", "Required", "Readonly", "NonNullable", "Pick", "Omit"), SAME),
    }
    vague_types = {"any", "unknown", "object", "Object", "Function"}

    def __init__(self, grammar: object = None) -> None:
        super().__init__(grammar or tree_sitter_typescript.language_typescript())

    def result_type(self, function: Node) -> Node | None:
        return part(function, "return_type")

    def read(self, node: Node) -> Route | None:
        if node.type == "as_expression":
            given = children(node)  # `as const` has one
            return self.instance_of(given[1]) if len(given) > 1 else self.value(given[0])
        if node.type == "type_assertion":
            return self.instance_of(next(iter(children(part(node, 0))), None))
        if node.type == "new_expression" and (given := children(part(node, "type_arguments"))):
            name = text(part(node, "constructor"))
            if (container := self.containers.get(name)) and container != SAME:
                content = given[-1 if container == MAPPING else 0]
                return then(self.instance_of(content), container + name)
        return super().read(node)

    def read_type(self, node: Node) -> Route:
        if node.type == "union_type":  # `A | undefined` is an A
            options = [option for option in children(node) if not _is_absent(option)]
            return self.instance_of(options[0]) if len(options) == 1 else ()
        if node.type == "type_query":
            return self.value(part(node, 0)) or ()
        if node.type == "lookup_type":
            key = text(part(node, 1))
            step = key[1:-1] if key[1:-1].isidentifier() and key[0] in "'\"" else routes.INDEX
            return then(self.instance_of(part(node, 0)), step)
        if node.type == "generic_type" and (name := text(part(node, "name"))) in _COMPUTED:
            given = next(iter(children(part(node, "type_arguments"))), None)
            return then(self.instance_of(given), _COMPUTED[name])
        return super().read_type(node)

    def expected(self, function: Node) -> Route:
        steps: Route = ()
        for _ in range(routes.MAX_STEPS):
            around = function.parent
            if around is None:
                break
            if around.type in ("pair", "object"):  # a member of an object literal
                if around.type == "pair" or function.type == "method_definition":
                    steps = (text(part(around, "key") or part(function, "name")), *steps)
            elif around.type not in ("parenthesized_expression", "ternary_expression"):
                whole = self._taken_as(function, around)
                return (*whole, *steps) if whole and all(map(str.isidentifier, steps)) else ()
            function = around
        return ()

    def _taken_as(self, node: Node, around: Node) -> Route:
        if around.type in _ANNOTATED:
            return self.instance_of(part(around, "type"))
        if around.type in ("as_expression", "satisfies_expression"):
            return self.instance_of(part(around, 1))
        if around.type in ("return_statement", "arrow_function"):
            outer: Node | None = around
            while outer and outer.type not in _FUNCTIONS:
                outer = outer.parent
            return self.instance_of(outer and part(outer, "return_type"))
        return super().expected(node)


class TsxSyntax(TypeScriptSyntax):
    queries = (*TypeScriptSyntax.queries, "jsx.scm")

    def __init__(self) -> None:
        super().__init__(tree_sitter_typescript.language_tsx())


def _is_absent(option: Node) -> bool:
    if option.type == "union_type":  # a few words, such as `null | undefined`
        return option.end_byte - option.start_byte < 50 and all(map(_is_absent, children(option)))
    return text(option) in ("null", "undefined", "void", "false")
