"""Reading Go's syntax trees.

A loop over a slice yields positions first, as one over a map yields keys. So a slice is a MAPPING
here, and only channels and iterators are sequences.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import tree_sitter_go
from tree_sitter import Language, Node

from engrain.code import routes
from engrain.code.languages.go.signatures import method_keys, standard_keys
from engrain.code.languages.syntax import Import, Syntax, children, part, text
from engrain.code.routes import INDEX, ITEM, MAPPING, SEQUENCE, Route, tagged, then

_MAJOR_VERSION = re.compile(r"/v(?:[2-9]|[1-9]\d+)$")
_PACKAGE_NAME = re.compile(r"(?:go[-.])?(\w*)")
_STANDARD_CONTAINERS = {"iter.Seq": SEQUENCE, "iter.Seq2": MAPPING, "atomic.Pointer": routes.BOX}
_EMBEDDED = ("type_identifier", "qualified_type", "generic_type")
_MAX_CONSTANTS = 200  # looked through for the one whose type the later ones repeat


class GoSyntax(Syntax):
    names = {"identifier", "type_identifier"}
    these = supers = ()
    nulls = {"nil"}
    literals = {"interpreted_string_literal", "raw_string_literal", "int_literal", "true", "false"}
    shapes = {"func_literal", "function_type", "struct_type", "interface_type"}
    members = {"selector_expression": ("operand", "field")}
    calls = {"call_expression": "function"}
    creations = {"composite_literal": "type"}
    casts = {"type_assertion_expression": "type", "type_conversion_expression": "type"}
    wrappers = {
        "parenthesized_expression": 0,
        "parenthesized_type": 0,
        "pointer_type": 0,
        "slice_expression": "operand",
    }
    steps = {"index_expression": ("operand", INDEX)}
    generics = {"generic_type": ("type", "type_arguments")}
    container_types = {
        "slice_type": ("element", MAPPING),
        "array_type": ("element", MAPPING),
        "implicit_length_array_type": ("element", MAPPING),
        "variadic_parameter_declaration": ("type", MAPPING),
        "map_type": ("value", MAPPING),
        "channel_type": ("value", SEQUENCE),
    }
    vague_types = {"any", "error", "comparable", "interface{}"}

    def __init__(self) -> None:
        super().__init__(Language(tree_sitter_go.language()))

    def prepared(self, source: bytes) -> bytes:
        return source + b"\n"  # the grammar wants a last type to be ended

    def imports(self, statement: Node) -> Iterator[Import]:
        path, alias = text(part(statement, "path"))[1:-1], text(part(statement, "name"))
        # Only the package knows its name, which by convention follows from its path.
        usual = _PACKAGE_NAME.match(_MAJOR_VERSION.sub("", path).rpartition("/")[2])
        name = alias or (usual[1] if usual else "")
        yield Import((routes.MODULE + path,), {".": None, "_": ""}.get(name, name))

    def keys(self, name: str, role: str, node: Node) -> Sequence[str]:
        if node.type in ("method_declaration", "method_elem"):
            return method_keys(name, node)
        if node.type == "function_type":
            return (routes.INVOKE,)
        if node.type == "type_elem":
            return standard_keys(name)
        if node.type in _EMBEDDED:
            return name, *standard_keys(text(node))
        return () if name == "_" else (name,)

    def result_type(self, function: Node) -> Node | None:
        result = part(function, "result")
        if result and result.type == "parameter_list":
            first = part(result, 0)
            return first and part(first, "type")
        return result

    def pattern(self, node: Node) -> Iterator[tuple[str, Route | None]]:
        kind = node.type
        if kind == "expression_list":  # of a range clause
            names = children(node)
            steps = [(ITEM,)] if len(names) == 1 else [None, (INDEX,)]
            yield from zip(map(text, names), steps, strict=False)
        elif kind == "type_case":
            if node.parent and len(node.children_by_field_name("type")) == 1:
                yield text(part(node.parent, "alias")), ()
        elif kind in self.container_types:
            yield routes.CONTAINER, ()
        elif kind in _EMBEDDED:
            yield text(node).partition("[")[0].rpartition(".")[2], ()
        else:
            yield text(node), ()

    def read(self, node: Node) -> Route | None:
        kind = node.type
        if kind == "type_identifier" and node.parent and node.parent.type == "qualified_type":
            return ()
        if kind == "qualified_type":  # only an import answers to a tag, as in `var url url.URL`
            package, name = text(part(node, "package")), text(part(node, "name"))
            return (tagged(package, "package"), name) if name else ()
        if kind in ("type_elem", "type_constraint"):
            return self.value(part(node, 0)) if node.named_child_count == 1 else ()
        if kind == "unary_expression":
            operand = self.value(part(node, "operand"))
            return then(operand, ITEM) if text(part(node, "operator")) == "<-" else operand
        if kind == "call_expression":
            called, given = part(node, "function"), part(node, "arguments")
            if given and called and called.type == "identifier":
                if called.text in (b"new", b"make"):
                    return self.instance_of(part(given, 0))
                if called.text == b"append":
                    return self.value(part(given, 0))
        if kind == "type_conversion_expression" and (called_route := self.callee(node)):
            return *called_route, routes.CALL
        return super().read(node)

    def callee(self, call: Node) -> Route:
        called = part(call, "function") or part(call, "type")
        if called and called.type == "index_expression":  # type arguments, or a table of functions
            called = part(called, "operand")
        if call.type == "type_conversion_expression" and called and called.type != "generic_type":
            return ()
        return self.value(called) or ()

    def read_type(self, node: Node) -> Route:
        if node.type == "const_spec":
            return self.instance_of(_repeated_type(node))
        if node.type == "type_elem" and node.named_child_count == 1:
            return self.instance_of(part(node, 0))
        if node.type == "generic_type" and (
            container := _STANDARD_CONTAINERS.get(text(part(node, "type")))
        ):
            given = children(part(node, "type_arguments"))
            return then(self.instance_of(given[-1] if given else None), container)
        return super().read_type(node)


def _repeated_type(constant: Node) -> Node | None:
    """A constant with no value is declared as the last one that has one."""
    for _ in range(_MAX_CONSTANTS):
        if part(constant, "value") or not (earlier := constant.prev_named_sibling):
            break
        constant = earlier
    return part(constant, "type")
