"""Reading PHP's syntax trees, in source order, as a name depends on the lines above it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import tree_sitter_php
from tree_sitter import Language, Node

from engrain.code import routes
from engrain.code.extraction import Traits
from engrain.code.languages.php.annotations import documented, is_test, tags, templates, typed
from engrain.code.languages.php.guards import Guards
from engrain.code.languages.php.names import (
    CLASS,
    CLASS_CONSTANT,
    CONSTANT,
    FUNCTION,
    PROPERTY,
    Namespace,
)
from engrain.code.languages.syntax import Import, Syntax, children, part, text
from engrain.code.routes import BUILTIN, GUESS, INSTANCE, ITEM, SEQUENCE, THIS, Route, tagged, then

_NAMES = ("name", "qualified_name", "relative_name", "relative_scope")
_CLAUSES = ("base_clause", "class_interface_clause", "use_declaration")
_CLASS_PLACES = ("attribute", "named_type", *_CLAUSES)
_METHOD_CALLS = ("member_call_expression", "nullsafe_member_call_expression")
_PROPERTIES = ("member_access_expression", "nullsafe_member_access_expression")
_PARAMETERS = ("simple_parameter", "variadic_parameter", "property_promotion_parameter")
_FUNCTIONS = ("function_definition", "method_declaration", "anonymous_function", "arrow_function")
_CLASS_BODIES = ("declaration_list", "enum_declaration_list")
_REQUIRED = "required"  # a trait's abstract method, which gives way to an inherited one
_INCLUDED = re.compile(
    r"""\(?\s*(?:(?:__DIR__|dirname\(__FILE__\))\s*\.\s*['"]/|['"])([^'"$]+)['"]\s*\)?"""
)
_ARRAY_FUNCTIONS: dict[str, Route] = {  # the steps from the first argument to the result
    **dict.fromkeys(["array_pop", "array_shift", "current", "end", "reset"], (ITEM,)),
    **dict.fromkeys(["array_filter", "array_merge", "array_reverse", "array_slice"], ()),
    **dict.fromkeys(["array_unique", "array_values", "iterator_to_array"], ()),
}


class PhpSyntax(Syntax):
    comments = ("//", "/*", " *", "*", "#")
    names = these = supers = ()
    nulls = {"null"}
    literals = {"string", "encapsed_string", "heredoc", "integer", "float", "boolean"}
    shapes = {"anonymous_function", "arrow_function", "anonymous_class"}
    calls = dict.fromkeys([*_METHOD_CALLS, "scoped_call_expression"], "name")
    wrappers = {
        "parenthesized_expression": 0,
        "clone_expression": 0,
        "error_suppression_expression": 0,
        "argument": -1,
        "array_element_initializer": -1,
        "augmented_assignment_expression": "left",
    }
    steps = {"subscript_expression": (0, routes.INDEX)}

    def __init__(self) -> None:
        super().__init__(Language(tree_sitter_php.language_php()))
        self._namespace, self._guards = Namespace(), Guards(b"")

    def prepared(self, source: bytes) -> bytes:
        self._namespace, self._guards = Namespace("", templates(source)), Guards(source)
        return source

    def package(self, name: Node, enclosing: str) -> str:
        self._namespace = Namespace(text(name) if name.is_named else "", self._namespace.templates)
        return ".".join(self._namespace.parts)

    def imports(self, statement: Node) -> Iterator[Import]:
        if statement.type != "namespace_use_declaration":
            if path := _INCLUDED.fullmatch(text(part(statement, 0))):
                yield Import((routes.MODULE + path[1],), "")
            return
        group = part(statement, "body")
        prefix, kind = text(part(statement, 0)) if group else "", text(part(statement, "type"))
        for clause in children(group or statement):
            own = text(part(clause, "type")) or kind
            kind = kind if group else own  # in `use function a, b` the word is the first clause's
            name, alias = f"{prefix}\\{text(part(clause, 0))}", text(part(clause, "alias"))
            if route := self._namespace.use(own.lower() or CLASS, name, alias):
                yield Import(route, "")

    def keys(self, name: str, role: str, node: Node) -> Sequence[str]:
        if node.type == "method_declaration":
            if _is_private(node):
                return (name,)  # without the key by which others override
            plain = tagged(name, _REQUIRED) if _is_requirement(node) else name
            return tagged(name, "inherited"), plain, *[routes.INVOKE] * (name == "__invoke")
        if role in ("class", "interface", "function"):
            return (tagged(name, FUNCTION if role == "function" else CLASS),)
        place = node.parent.type if node.parent else ""
        if role == "field" or place == "property_element":
            return (tagged(name.lstrip("&$"), PROPERTY),)
        if place in ("const_element", "enum_case"):
            return (tagged(name, CLASS_CONSTANT if _is_member(node) else CONSTANT),)
        return (name,)

    def traits(self, definition: Node, name: str) -> Traits:
        if definition.type != "method_declaration":
            return Traits.NONE
        if name.lower() == "__construct":
            return Traits.CONSTRUCTOR
        # A static method does override, through `static::`.
        traits = Traits.STATIC if _is_private(definition) else Traits.NONE
        return traits | Traits.TEST if is_test(definition) else traits

    def result_type(self, function: Node) -> Node | None:
        return function if function.type in _FUNCTIONS and self.read_type(function) else None

    def pattern(self, node: Node) -> Iterator[tuple[str, Route | None]]:
        if node.type == "comment":
            yield next((name for _, name in tags(node, "var")), "").replace("$this", ""), ()
        elif node.type == "subscript_expression":  # `$list[] = ...`
            yield text(part(node, 0)), (SEQUENCE,)
        else:
            is_pair, waiting = node.type == "pair", [(node, True)]
            while waiting:
                one, is_whole = waiting.pop()
                if one.type in ("list_literal", "pair"):
                    inner = children(one)
                    waiting += [(c, is_pair and one == node and c == inner[-1]) for c in inner]
                elif one.type in ("variable_name", "by_ref") or one == node:
                    yield text(one).lstrip("& "), () if is_whole else None

    def read(self, node: Node) -> Route | None:
        kind = node.type
        if kind == "variable_name":
            return (THIS, INSTANCE) if node.text == b"$this" else (text(node),)
        if kind in _NAMES:
            return self._class(node) if _names_class(node) else self._named(CONSTANT, node)
        if kind in _PROPERTIES:
            return _member(self.value(part(node, "object")), part(node, "name"), PROPERTY)
        if kind == "scoped_property_access_expression":
            name = tagged(text(part(node, "name")).lstrip("$"), PROPERTY)
            return then(self._class(part(node, "scope")), name)
        if kind == "class_constant_access_expression":
            owner, member = self._class(part(node, 0)), part(node, -1)
            return owner if text(member) == "class" else _member(owner, member, CLASS_CONSTANT)
        if kind == "object_creation_expression":
            return then(self._class(part(node, 0)), INSTANCE)
        if kind == "function_call_expression":
            return self._result(node)
        if kind == "array_creation_expression":
            return self._array(node)
        if kind in ("binary_expression", "conditional_expression"):
            return self._choice(node)
        return self._bound_value(node)

    def _bound_value(self, node: Node) -> Route | None:
        """Of the nodes that the query gives as the value of a name."""
        kind = node.type
        if kind == "assignment_expression":
            written = documented(node.parent, "var", text(part(node, "left")))
            return typed(written, self._namespace) or self.value(part(node, "right"))
        if kind == "as" and (loop := node.parent):
            variable = text(node.next_named_sibling).rpartition(">")[2].strip("& ")
            written = documented(loop, "var", variable)
            return typed(written, self._namespace) or then(self.value(part(loop, 0)), ITEM)
        if kind == "comment":
            return typed(next((written for written, _ in tags(node, "var")), ""), self._namespace)
        if kind == "type_list":
            return typed(text(node), self._namespace)
        if kind == "property_element":
            default = part(node, "default_value")
            return self.value(default) if default else None
        if kind == "enum_case":
            return THIS, INSTANCE
        if kind in ("use_as_clause", "use_instead_of_clause") and (method := part(node, 0)):
            if method.type == "name":
                return _member((THIS, routes.SUPER), method)
            return _member(self._class(part(method, 0)), part(method, -1))
        return super().read(node)

    def callee(self, call: Node) -> Route:
        if call.type in _METHOD_CALLS:
            return _member(self.value(part(call, "object")), part(call, "name"))
        if call.type == "scoped_call_expression":
            return _member(self._class(part(call, "scope")), part(call, "name"))
        if call.type == "object_creation_expression":
            return self._class(part(call, 0))
        called = part(call, "function")
        if called and called.type in _NAMES:
            return self._named(FUNCTION, called)
        return self.value(called) or ()

    def fallback(self, call: Node) -> Route:
        receiver = part(call, "object")
        tested = receiver and self._guards.class_of(receiver)
        return _member(self._class(tested), part(call, "name")) if tested else ()

    def read_type(self, node: Node) -> Route:
        """Of a declaration. Its docblock may name the content of an array, or a narrower class."""
        if node.type in _FUNCTIONS:
            declared, written = part(node, "return_type"), documented(node, "return")
        elif node.type in _PARAMETERS:
            function, name = node.parent and node.parent.parent, text(part(node, "name"))
            declared, written = part(node, "type"), documented(function, "param", name)
        else:
            declared = node.parent and part(node.parent, "type")
            written = documented(node.parent, "var", text(part(node, "name")))
        route = typed(text(declared), self._namespace)
        narrower = typed(written, self._namespace)
        if narrower and (INSTANCE not in route or narrower[-1] == INSTANCE):
            route = narrower
        if node.type == "method_declaration" and not written and _inherits_type(node, declared):
            return then(_member((THIS, routes.SUPER), part(node, "name")), routes.CALL)
        return then(route, SEQUENCE) if node.type == "variadic_parameter" else route

    def _named(self, kind: str, name: Node) -> Route:
        return self._namespace.route(kind, text(name))

    def _class(self, node: Node | None) -> Route:
        if node is None or node.type not in _NAMES:
            return self.value(node) or ()
        if text(node).lower() != "parent":
            return self._named(CLASS, node)
        # Not SUPER, which would come to the class's own traits first.
        while node.parent and node.type not in _CLASS_BODIES:
            node = node.parent
        clause = next((c for c in children(node.parent) if c.type == "base_clause"), None)
        base = clause and part(clause, 0)
        return self._named(CLASS, base) if base else ()

    def _result(self, call: Node) -> Route:
        given = children(part(call, "arguments"))
        if given and text(given[0]) == "...":  # `f(...)` is the function itself
            return self.callee(call)
        steps = _ARRAY_FUNCTIONS.get(text(part(call, "function")).lstrip("\\"))
        if given and steps is not None:
            return then(self.value(given[0]), *steps)
        return then(self.callee(call), routes.CALL)

    def _array(self, node: Node) -> Route:
        """`[$this, 'name']` and `[A::class, 'name']` are methods."""
        if node.named_child_count == 2:
            owner, name = part(node, 0), text(part(node, 1))
            is_owner = text(owner) == "$this" or text(owner).endswith("::class")
            if is_owner and name[:1] == "'" and name[1:-1].isidentifier():
                return then(self.value(owner), name[1:-1])
        return (BUILTIN,)

    def _choice(self, node: Node) -> Route | None:
        if node.type == "binary_expression":
            return self.value(part(node, "left")) if text(part(node, "operator")) == "??" else ()
        if (body := part(node, "body")) is None:
            return self.value(part(node, "condition"))
        first, second = self.value(body), self.value(part(node, "alternative"))
        if first is None or second is None or first == second:
            return second if first is None else first
        known = next((route for route in (first, second) if route and route != (BUILTIN,)), ())
        return known and (*known, GUESS)


def _member(owner: Route | None, name: Node | None, tag: str = "") -> Route:
    """Unknown if its name is computed."""
    if name is None or name.type != "name" or not name.text:
        return ()
    key = text(name)
    if not tag and owner in ((THIS,), (THIS, INSTANCE)):
        return then(owner, routes.either(key, tagged(key, _REQUIRED)))
    return then(owner, tagged(key, tag) if tag else key)


def _names_class(name: Node) -> bool:
    if name.type == "relative_scope" or (place := name.parent) is None:
        return True
    return place.type in _CLASS_PLACES or text(part(place, "operator")) == "instanceof"


def _inherits_type(method: Node, declared: Node | None) -> bool:
    """Whether the docblock of the method that it overrides may say more of its result."""
    if declared:
        return text(declared).lstrip("?") in ("array", "iterable")
    above = method.prev_sibling
    return bool(above and above.type == "comment" and "@inheritdoc" in text(above).lower())


def _is_requirement(method: Node) -> bool:
    owner = part(method, "body") is None and method.parent and method.parent.parent
    return bool(owner and owner.type == "trait_declaration")


def _is_private(method: Node) -> bool:
    return any(c.type == "visibility_modifier" and c.text == b"private" for c in method.children)


def _is_member(constant: Node) -> bool:
    statement = constant.parent
    if statement and statement.type == "const_element":
        statement = statement.parent
    return bool(statement and statement.parent and statement.parent.type in _CLASS_BODIES)
