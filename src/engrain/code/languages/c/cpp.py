"""Reading what C++ adds to C: namespaces, classes, templates and overloads."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

import tree_sitter_cpp
from tree_sitter import Language, Node

from engrain.code import routes
from engrain.code.extraction import Traits
from engrain.code.languages.c import declarators
from engrain.code.languages.c.declarators import ancestors, layers, signature
from engrain.code.languages.c.syntax import ANY_ARITY, TYPE, VARIABLE, VARIADIC, CSyntax, key
from engrain.code.languages.syntax import Import, children, part, text
from engrain.code.routes import BOX, BUILTIN, MAPPING, SEQUENCE, Route, tagged, then

_QUALIFIED = "qualified_identifier"
_TEMPLATES = ("template_type", "template_function", "template_method")
_NAMES = (_QUALIFIED, "identifier", "field_identifier", "type_identifier", *_TEMPLATES)
_TEMPLATE_PARAMETERS = "type_parameter_declaration"
_OPERATORS = {"operator()": (routes.INVOKE,), "operator[]": (routes.SUBSCRIPT,)}
_MAKERS = ("make_unique", "make_shared", "make_optional", "allocate_shared")
_CASTS = ("static_cast", "dynamic_cast", "const_cast", "reinterpret_cast")
_POINTER_CASTS = ("static_pointer_cast", "dynamic_pointer_cast", "const_pointer_cast")
_SEQUENCES = """array deque forward_list initializer_list list multiset priority_queue queue set
    span stack unordered_set vector"""
_MAPPINGS = "map multimap pair unordered_map unordered_multimap"
_BOXES = "atomic auto_ptr future optional reference_wrapper shared_ptr unique_ptr weak_ptr"


class CppSyntax(CSyntax):
    queries = ("cpp.scm", "shared.scm")

    shapes = {"lambda_expression"}
    creations = {"new_expression": "type"}
    containers = {
        **dict.fromkeys(_SEQUENCES.split(), SEQUENCE),
        **dict.fromkeys(_MAPPINGS.split(), MAPPING),
        **dict.fromkeys(_BOXES.split(), BOX),
    }

    def __init__(self) -> None:
        super().__init__(Language(tree_sitter_cpp.language()))

    def imports(self, statement: Node) -> Iterator[Import]:
        last = part(statement, -1)
        if statement.type == "preproc_include":
            yield from super().imports(statement)
        elif last is None or (statement.parent or last).type == "field_declaration_list":
            return  # a base's member, which is found there in any case
        elif statement.type == "namespace_alias_definition":
            names = text(last).replace("::", " ").split()
            if names:
                yield Import(tuple(names), text(part(statement, "name")))
        elif any(word.type == "namespace" for word in statement.children):
            yield Import(_path(last, ("",)))
        else:
            name, used = self.name(last), _path(last, (TYPE, ANY_ARITY, VARIABLE))
            yield Import(used, name, _path(last, ("",)))
            for tag in (TYPE, ANY_ARITY):  # for the files that include this one
                yield Import(used, tagged(name, tag), _path(last, (tag,)))

    def package(self, name: Node, enclosing: str) -> str:
        is_inline = name.parent is not None and name.parent.children[0].type == "inline"
        return enclosing if is_inline else super().package(name, enclosing)

    # Definitions.

    def name(self, node: Node) -> str:
        if node.type == "type_identifier" and _TEMPLATE_PARAMETERS in (node.parent or node).type:
            return tagged(text(node), TYPE)
        last = _parts(layers(node)[-1])[-1]
        if last.type == "operator_cast":
            return f"operator {_word(part(last, 'type'))}"
        if last.type == "operator_name":
            symbol = "".join(text(last).removeprefix("operator").split())
            return "operator" + " " * symbol[:1].isalpha() + symbol
        if last.type == "template_type":  # a specialisation is a class of its own
            return "".join(text(last).split()).replace(".", "")
        return _word(last) if last.type in _TEMPLATES else super().name(last)

    def keys(self, name: str, role: str, node: Node) -> Sequence[str]:
        if role == "function" and _is_constructor(node, name):
            return ()
        return (*super().keys(name, role, node), *_OPERATORS.get(name, ()))

    def traits(self, definition: Node, name: str) -> Traits:
        if _is_constructor(definition, name):
            return Traits.CONSTRUCTOR
        is_operator = name in ("operator=", "operator new", "operator delete")
        never_overrides = is_operator or (definition.parent or definition).type.startswith("templ")
        own = super().traits(definition, name)
        return own | Traits.STATIC if never_overrides and "function" in definition.type else own

    def result_type(self, function: Node) -> Node | None:
        declarator = part(function, "declarator")
        own = declarator if function.type == "lambda_expression" else signature(declarator)
        trailing = [child for child in children(own) if child.type == "trailing_return_type"]
        return part(trailing[0], 0) if trailing else super().result_type(function)

    # Expressions.

    def read(self, node: Node) -> Route | None:
        kind = node.type
        if kind == "call_expression":
            return self._result(node)
        if kind == "dependent_type":
            return self.value(part(node, 0))
        if kind not in _NAMES or kind == "identifier":
            return super().read(node)
        parent = node.parent or node
        if parent.type in _TEMPLATES:
            node, parent = parent, parent.parent or parent
        if parent.type in (_QUALIFIED, "dependent_name") or _TEMPLATE_PARAMETERS in parent.type:
            return ()  # only part of a name, or a new one
        if kind == _QUALIFIED and _is_defined(node, parent):
            return _path(node, (TYPE,))[:-1]  # what it is a member of
        if kind == "type_identifier" and node.type == kind:
            return super().read(node)
        is_type = _parts(node)[-1].type in ("type_identifier", "template_type")
        return _path(node, (TYPE,) if is_type else (VARIABLE, ANY_ARITY, TYPE))

    def read_type(self, node: Node) -> Route:
        named, last = self.value(node), _parts(node)[-1]
        if not named or (node != last and text(last).endswith("iterator")):
            return ()  # what it is set to will say more
        name = _word(last)
        container = self.containers.get(name) if last.type == "template_type" else None
        if container is None or (len(named) > 1 and named[0] != BUILTIN):
            return *named, routes.INSTANCE
        content = self.instance_of(_argument(last, container == MAPPING))
        return then(content, container + tagged(name, TYPE) * (len(named) == 1))

    def callee(self, call: Node) -> Route:
        if call.type == "field_initializer":  # of a base, as a field's name is no type's
            return _path(part(call, 0) or call, (TYPE,))
        if call.type == "parameter_declaration":
            return self._misread(call)
        if call.type != "call_expression":
            return self._made(call)
        function = part(call, "function")
        last = _parts(function)[-1] if function else call
        if last.type == "template_function" and _word(last) in (*_MAKERS, *_CASTS):
            made = _argument(last, 0) if _word(last) in _MAKERS else None
            return self._class(made and part(made, "type"))
        return self.named(function, (_count(call), VARIADIC, VARIABLE, TYPE))

    def fallback(self, call: Node) -> Route:
        """Default arguments are given with the prototype, so the definition may take more."""
        is_call = call.type == "call_expression"
        return self.named(part(call, "function"), (ANY_ARITY, VARIABLE)) if is_call else ()

    def named(self, node: Node | None, tags: Collection[str]) -> Route:
        if node and node.type in _NAMES:
            return _path(node, tags)
        if node and node.type == "field_expression" and (field := part(node, "field")):
            if field.type == _QUALIFIED:  # as in `this->Base::f()`
                return _path(field, tags)
            own = (tag for tag in tags if tag != TYPE)
            return then(self.receiver(node), key(_word(field), *own))
        return super().named(node, tags)

    def _made(self, node: Node) -> Route:
        """The class of `new A`, `A{1}`, or the declarator of `A a(1)`."""
        if node.type in ("new_expression", "compound_literal_expression"):
            return self._class(part(node, "type"))
        inner = part(node, "declarator")
        if node.parent is None or inner is None or inner.type != "identifier":
            return ()
        if node.type == declarators.FUNCTION and not declarators.is_object(node):
            return ()
        return self._class(part(node.parent, "type"))

    def _misread(self, parameter: Node) -> Route:
        """In `A a(f(x));` the grammar takes the call for a parameter of a function type."""
        around = next((a for a in ancestors(parameter) if a.type == declarators.FUNCTION), None)
        named, given = part(parameter, "type"), part(parameter, "declarator")
        if not (around and named and given and declarators.is_object(around)):
            return ()
        count = str(len(children(part(given, "parameters"))))
        return self.named(named, (count, VARIADIC, VARIABLE, TYPE))

    def _class(self, named: Node | None) -> Route:
        return _path(named, (TYPE,)) if named and named.type in _NAMES else ()

    def _result(self, call: Node) -> Route | None:
        function = part(call, "function")
        last = _parts(function)[-1] if function else call
        name = _word(last) if last.type in _NAMES else ""
        if last.type == "template_function" and name in (*_MAKERS, *_CASTS, *_POINTER_CASTS):
            made = self.instance_of(_argument(last, 0))
            return made if name in _CASTS else then(made, BOX)
        called = self.named(function, (_count(call), VARIADIC, ANY_ARITY, VARIABLE, TYPE))
        if called[:1] == (BUILTIN,) and name in ("move", "forward") and _count(call) == "1":
            return self.value(part(part(call, "arguments") or call, 0))
        return then(called, routes.CALL)


def _parts(name: Node) -> list[Node]:
    """Those of `a::b::c`, which the grammar nests to the right."""
    found: list[Node] = []
    while name.type == _QUALIFIED and (rest := part(name, "name")):
        found += filter(None, [part(name, "scope")])
        name = rest
    return [*found, name]


def _word(name: Node | None) -> str:
    """A name without its template arguments."""
    while name and name.named_child_count and name.type in (*_TEMPLATES, "dependent_name"):
        name = part(name, 0)
    return "".join(text(name).split())


def _path(name: Node, tags: Collection[str]) -> Route:
    *scopes, last = (_word(own) if own.type != "decltype" else "" for own in _parts(name))
    if not last or "" in scopes:
        return routes.UNKNOWN, key(last or routes.UNKNOWN, *tags)
    own = key(last, *tags)
    if [*scopes, last][0] == "std":  # a project may add to it, but only to specialise it
        return (BUILTIN, own) if scopes else (BUILTIN,)
    root = [routes.PACKAGE] * (name.type == _QUALIFIED and part(name, "scope") is None)
    return *root, *(key(scope, TYPE, "") for scope in scopes), own


def _argument(template: Node, position: int) -> Node | None:
    return part(part(template, "arguments") or template, position)


def _count(call: Node) -> str:
    return str(len(children(part(call, "arguments"))))


def _is_defined(name: Node, parent: Node) -> bool:
    if parent.type in ("class_specifier", "struct_specifier"):
        return part(parent, "body") is not None
    return parent.type in (declarators.FUNCTION, "function_definition") and (
        part(parent, "declarator") == name
    )


def _is_constructor(function: Node, name: str) -> bool:
    if function.type != "function_definition" or part(function, "type"):
        return False
    own = _parts(layers(part(function, "declarator") or function)[-1])
    if len(own) > 1:
        return _word(own[-2]) == name
    record = next((a for a in ancestors(function) if a.type.endswith("_specifier")), None)
    return record is not None and _word(_parts(part(record, "name") or record)[-1]) == name
