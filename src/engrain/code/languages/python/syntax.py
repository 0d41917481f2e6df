"""Reading Python's syntax trees."""

from __future__ import annotations

import re
from collections.abc import Iterator
from importlib import resources

import tree_sitter_python
from tree_sitter import Language, Node

from engrain.code.languages.language import Import
from engrain.code.routes import CALL, INSTANCE, MAX_STEPS, MODULE, SUPER, THIS, Route

_CODING = re.compile(rb"(?:[^\n]*\n)??[ \t\f]*#[^\n]*?coding[:=][ \t]*([-\w.]+)")
_DOTTED = re.compile(r"[^\W\d]\w*(?:\.\w+)*")
_WRAPPED = re.compile(r"([\w.]+)\[(.*)\]", re.DOTALL)
_MAX_ANNOTATION = 500

_TRANSPARENT_TYPES = {"Optional", "Union", "ClassVar", "Final", "InitVar"}
# The grammar reads `[*f()]` as a call of `*f`.
_TRANSPARENT_NODES = {"await", "parenthesized_expression", "list_splat"}
_CLASS_METHODS = {"__new__", "__init_subclass__", "__class_getitem__"}


class PythonSyntax:
    comment = "#"

    def __init__(self) -> None:
        self.grammar = Language(tree_sitter_python.language())
        self.query = resources.files(__package__).joinpath("query.scm").read_text("utf-8")

    def declared_encoding(self, source: bytes) -> str | None:
        found = _CODING.match(source)
        return found[1].decode() if found else None

    def value(self, node: Node) -> Route | None:
        steps: list[str] = []
        inner: Node | None = node
        while inner is not None and len(steps) < MAX_STEPS:
            kind = inner.type
            if kind == "identifier":
                return (_text(inner), *reversed(steps))
            if kind == "attribute":
                steps.append(_text(inner.child_by_field_name("attribute")))
                inner = inner.child_by_field_name("object")
            elif kind == "call":
                call, inner = inner, inner.child_by_field_name("function")
                if inner and inner.type == "identifier" and inner.text == b"super":
                    return (*self._above(call), *reversed(steps))
                steps.append(CALL)
            elif kind == "assignment":
                inner = inner.child_by_field_name("right")
            elif kind in _TRANSPARENT_NODES and inner.named_child_count == 1:
                inner = inner.named_child(0)
            else:
                return None if kind == "none" else ()
        return ()

    def instance_of(self, annotation: Node) -> Route:
        # Read as text, since a quoted annotation has no tree and means the same as a bare one.
        text = _text(annotation)
        return _instance_of(re.sub(r"[\s\"']", "", text)) if len(text) <= _MAX_ANNOTATION else ()

    def imports(self, statement: Node) -> Iterator[Import]:
        source = statement.child_by_field_name("module_name")
        module = MODULE + (_dotted(source) if source else "__future__")
        if any(child.type == "wildcard_import" for child in statement.named_children):
            yield Import((module,))
        for entry in statement.children_by_field_name("name"):
            alias = entry.child_by_field_name("alias")
            name = _dotted(entry.child_by_field_name("name") if alias else entry)
            if statement.type != "import_statement":
                yield Import((module, name), _text(alias) or name)
            elif alias:
                yield Import((MODULE + name,), _text(alias))
            else:
                package = name.partition(".")[0]
                yield Import((MODULE + name,), package, (MODULE + package,))

    def extent(self, definition: Node) -> Node:
        parent = definition.parent
        return parent if parent and parent.type == "decorated_definition" else definition

    def receiver(self, method: Node) -> tuple[str, Route] | None:
        parameters = method.child_by_field_name("parameters")
        listed = parameters.named_children if parameters else []
        first = next((parameter for parameter in listed if not parameter.is_extra), None)
        if first is not None and first.type == "typed_parameter":
            first = first.named_child(0)
        decorators = self._decorators(method)
        if first is None or first.type != "identifier" or "staticmethod" in decorators:
            return None
        name = _text(method.child_by_field_name("name"))
        of_class = "classmethod" in decorators or name in _CLASS_METHODS
        return _text(first), (THIS,) if of_class else (THIS, INSTANCE)

    def is_property(self, method: Node) -> bool:
        return any(
            name.endswith("property") or name in ("setter", "getter", "deleter")
            for name in self._decorators(method)
        )

    def exports(self, listing: Node) -> list[str] | None:
        entries = [child for child in listing.named_children if not child.is_extra]
        if listing.type not in ("list", "tuple") or any(e.type != "string" for e in entries):
            return None
        return [_text(entry).strip("\"'") for entry in entries]

    def _above(self, call: Node) -> Route:
        """`super()` looks above the enclosing class, and `super(C, self)` above C."""
        arguments = call.child_by_field_name("arguments")
        first = arguments.named_child(0) if arguments and arguments.named_child_count else None
        named = _text(first) if first and first.type == "identifier" else THIS
        return THIS if named == "__class__" else named, SUPER

    def _decorators(self, definition: Node) -> list[str]:
        extent = self.extent(definition)
        if extent is definition:
            return []
        found = (_DOTTED.search(_text(c)) for c in extent.named_children if c.type == "decorator")
        return [name[0].rpartition(".")[2] for name in found if name]


def _instance_of(annotation: str) -> Route:
    options = [option for option in _split(annotation, "|,") if option != "None"]
    if len(options) != 1:
        return ()
    wrapped = _WRAPPED.fullmatch(options[0])
    name, inside = wrapped.groups() if wrapped else (options[0], "")
    last = name.rpartition(".")[2]
    if last in _TRANSPARENT_TYPES and inside:
        return _instance_of(inside)
    if last == "Annotated" and inside:
        return _instance_of(next(_split(inside, ","), ""))
    if last in ("type", "Type") and inside:
        return _instance_of(inside)[:-1]
    if last == "Self":
        return THIS, INSTANCE
    if last in ("Final", "ClassVar", "TypeAlias") or not _DOTTED.fullmatch(name):
        return ()
    return *name.split("."), INSTANCE


def _split(annotation: str, separators: str) -> Iterator[str]:
    """The parts between separators that lie outside all brackets."""
    depth = start = 0
    for index, letter in enumerate(annotation + separators[0]):
        depth += (letter in "[(") - (letter in "])")
        if letter in separators and not depth:
            if index > start:
                yield annotation[start:index]
            start = index + 1


def _text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _dotted(node: Node | None) -> str:
    return "".join(_text(node).replace("\\", "").split())
