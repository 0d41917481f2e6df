"""Reading Python's syntax trees."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import tree_sitter_python
from tree_sitter import Language, Node

from engrain.code import routes
from engrain.code.extraction import Traits
from engrain.code.languages.python.annotations import instance_of
from engrain.code.languages.syntax import Import, Syntax, children, part, text
from engrain.code.routes import BUILTIN, CALL, INSTANCE, MODULE, SEQUENCE, THIS, Route, then

_CODING = re.compile(rb"(?:[^\n]*\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
_DECORATOR = re.compile(r"@\s*(?:\w+\.)*(\w+)")

_NAMED, _SHORT = ("identifier", "attribute"), 80
_CLASS_METHODS = {"__new__", "__init_subclass__", "__class_getitem__"}
_BUILTIN_TYPES = {"bytes", "dict", "frozenset", "int", "list", "set", "str", "tuple"}
_KEEPS_ITEMS = {"list", "reversed", "set", "sorted", "tuple"}


class PythonSyntax(Syntax):
    comments = ("#",)
    nulls = {"none"}
    literals = {
        *("string", "concatenated_string", "integer", "float", "true", "false"),
        *("list", "tuple", "set", "dictionary"),
        *("list_comprehension", "set_comprehension", "dictionary_comprehension"),
    }
    calls = {"call": "function"}
    wrappers = {
        "assignment": "right",
        "await": 0,
        "parenthesized_expression": 0,
        "list_splat": 0,  # the grammar reads `[*f()]` as a call of `*f`
    }

    def __init__(self) -> None:
        super().__init__(Language(tree_sitter_python.language()))
        self._latest: tuple[Node | None, Node | None] = None, None

    def declared_encoding(self, source: bytes) -> str | None:
        found = _CODING.match(source)
        return found[1].decode() if found else None

    def value(self, node: Node | None) -> Route | None:
        # Most expressions are dotted names, whose text is quicker to read than their tree.
        if node is not None and node.type in _NAMED and node.end_byte - node.start_byte < _SHORT:
            return _dotted_name(node.text) or super().value(node)
        return super().value(node)

    def callee(self, call: Node) -> Route:
        return self.value(call.child(0) if call.type == "call" else call) or ()

    def read(self, node: Node) -> Route | None:
        kind = node.type
        if kind == "attribute":
            name = text(node.child_by_field_name("attribute"))
            return then(self.value(node.child_by_field_name("object")), name) if name else ()
        if kind == "call":
            return self._result(node, self.callee(node))
        if kind == "subscript":
            index = node.child_by_field_name("subscript")
            whole = self.value(node.child_by_field_name("value"))
            return whole if index and index.type == "slice" else then(whole, routes.INDEX)
        return super().read(node)

    def _result(self, call: Node, callee: Route) -> Route:
        name = callee[0] if len(callee) == 1 else ""
        if (
            name == "super"
        ):  # `super()` looks above the enclosing class, and `super(C, self)` above C
            first = _argument(call)
            named = text(first) if first and first.type == "identifier" else THIS
            return THIS if named == "__class__" else named, routes.SUPER
        if name in _KEEPS_ITEMS:
            return then(self.value(_argument(call)), routes.ITEM, SEQUENCE)
        if callee[-1:] == ("cast",) and callee[:-1] in ((), ("typing",), ("t",)):
            return self.instance_of(_argument(call))
        return (BUILTIN,) if name in _BUILTIN_TYPES else then(callee, CALL)

    def instance_of(self, annotation: Node | None) -> Route:
        return instance_of(text(annotation))

    def imports(self, statement: Node) -> Iterator[Import]:
        source = statement.child_by_field_name("module_name")
        module = MODULE + (_dotted(source) if source else "__future__")
        if any(child.type == "wildcard_import" for child in statement.named_children):
            yield Import((module,))
        for entry in statement.children_by_field_name("name"):
            alias = entry.child_by_field_name("alias")
            name = _dotted(entry.child_by_field_name("name") if alias else entry)
            if not name:
                continue
            if statement.type != "import_statement":
                yield Import((module, name), text(alias) or name)
            elif alias:
                yield Import((MODULE + name,), text(alias))
            else:
                package = name.partition(".")[0]
                yield Import((MODULE + name,), package, (MODULE + package,))

    def exports(self, statement: Node) -> Iterable[tuple[str, Route]] | None:
        entries = children(statement)
        if statement.type not in ("list", "tuple") or any(e.type != "string" for e in entries):
            return None
        return [(text(entry).strip("\"'"), ()) for entry in entries]

    def extent(self, definition: Node) -> Node:
        if definition != self._latest[0]:  # it is asked for several times, and `parent` is slow
            parent = definition.parent
            is_decorated = parent is not None and parent.type == "decorated_definition"
            self._latest = definition, parent if parent and is_decorated else definition
        return self._latest[1] or definition

    def keys(self, name: str, role: str, node: Node) -> Sequence[str]:
        return (name, routes.INVOKE) if name == "__call__" else (name,)

    def traits(self, definition: Node, name: str) -> Traits:
        if name in ("__init__", "__new__"):
            return Traits.CONSTRUCTOR
        for decorator in self._decorators(definition):
            if decorator.endswith("property") or decorator in ("setter", "getter", "deleter"):
                return Traits.PROPERTY
        return Traits.NONE

    def implicit(self, function: Node, in_class: bool) -> Iterator[tuple[str, Route]]:
        parameters = function.child_by_field_name("parameters") if in_class else None
        first = part(parameters, 0) if parameters else None
        if first is not None and first.type == "typed_parameter":
            first = first.named_child(0)
        if first is None or first.type != "identifier":
            return
        decorators, name = self._decorators(function), text(function.child_by_field_name("name"))
        of_class = "classmethod" in decorators or name in _CLASS_METHODS
        if "staticmethod" not in decorators:
            yield text(first), (THIS,) if of_class else (THIS, INSTANCE)

    def _decorators(self, definition: Node) -> list[str]:
        extent = self.extent(definition)
        if extent is definition:
            return []
        found = (_DECORATOR.match(text(c)) for c in extent.named_children if c.type == "decorator")
        return [name[1] for name in found if name]


@lru_cache(100_000)
def _dotted_name(written: bytes) -> Route:
    names = tuple(written.decode(errors="replace").split("."))
    return names if all(map(str.isidentifier, names)) else ()


def _argument(call: Node) -> Node | None:
    arguments = call.child_by_field_name("arguments")
    return part(arguments, 0) if arguments and arguments.type == "argument_list" else None


def _dotted(node: Node | None) -> str:
    return "".join(text(node).replace("\\", "").split())
