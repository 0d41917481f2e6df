"""Reading Kotlin's syntax trees.

A function's keys are tagged with each number of arguments that it accepts, which keeps it apart
from a property of its name. An extension has them twice over: on its receiver's type, where they
come after the type's own members, and where it is declared, for a receiver of unknown type.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import tree_sitter_kotlin
from tree_sitter import Language, Node

from engrain.code import routes
from engrain.code.extraction import Traits
from engrain.code.languages.kotlin import CALLBACKS, standard
from engrain.code.languages.kotlin.repairs import repaired
from engrain.code.languages.syntax import Import, Syntax, children, part, text
from engrain.code.routes import INSTANCE, PARAMETER, THIS, Route, either, tagged, then

_VARIADIC, _ANY = "*", "?"
_ON_TYPE, _IN_SCOPE = ".", "+"  # before the tags of an extension
_TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type")
_CLASSES = ("class_declaration", "object_declaration", "companion_object")


class KotlinSyntax(Syntax):
    shapes = {"lambda_literal", "anonymous_function", "function_declaration"}
    supers = {"super_expression"}
    casts = {"as_expression": "right"}
    wrappers = {
        "parenthesized_expression": 0,
        "parenthesized_type": -1,
        "nullable_type": -1,
        "type_projection": -1,
        "annotated_expression": -1,
        "value_argument": -1,
        "unary_expression": "argument",  # `a!!`; and the grammar reads `!a.f()` as `(!a).f()`
    }
    steps = {"index_expression": (0, routes.INDEX)}

    def __init__(self) -> None:
        super().__init__(Language(tree_sitter_kotlin.language()))

    def prepared(self, source: bytes) -> bytes:
        return repaired(source)

    def imports(self, statement: Node) -> Iterator[Import]:
        path, *alias = children(statement)
        *outer, last = routes.PACKAGE, *map(self.name, children(path))
        if _child(statement, "*"):
            yield Import((*outer, last))
        elif outer and last:
            name = self.name(alias[0]) if alias else last
            yield Import((*outer, either(last, tagged(last, _ANY))), name, (*outer, last))

    # Definitions.

    def name(self, node: Node) -> str:
        name = text(node) or routes.UNKNOWN  # a broken parse can lose a name
        if node.type == "object":
            return "Companion"
        return name.strip("`") if name[:1] == "`" and name[1:2].isalnum() else name

    def keys(self, name: str, role: str, node: Node) -> Sequence[str]:
        if role == "field" and node.parent:
            node = node.parent
        if node.type == "secondary_constructor":
            return ()
        is_extension = role != "bind" and _receiver(node) is not None
        if is_extension and (role == "field" or not _is_public_and_top_level(node)):
            return ()
        if node.type != "function_declaration":
            return (name,)
        keys = _keys(name, node, _ON_TYPE * is_extension)
        return [*keys, routes.INVOKE] if name == "invoke" else keys

    def outer_keys(self, name: str, definition: Node) -> Sequence[str]:
        if definition.type != "function_declaration":
            return (tagged(name, _ANY),)
        return _keys(name, definition, _IN_SCOPE)

    def traits(self, definition: Node, name: str) -> Traits:
        words, kind = _modifiers(definition), definition.type
        traits = Traits.PRIVATE if "private" in words else Traits.NONE
        if kind == "secondary_constructor":
            return Traits.CONSTRUCTOR
        if kind == "property_declaration" and (_receiver(definition) or _getter(definition)):
            traits |= Traits.PROPERTY
        if _receiver(definition) and "override" not in words:
            traits |= Traits.STATIC
        if "@Test" in words:
            traits |= Traits.TEST
        return traits

    def result_type(self, function: Node) -> Node | None:
        if function.type == "property_declaration":
            return _child(_child(function, "variable_declaration"), *_TYPES)
        if function.type == "function_type":
            return part(function, -1)
        taken = _child(function, "function_value_parameters")
        after = taken and taken.next_named_sibling
        return after if after and after.type in _TYPES else None

    def implicit(self, function: Node, in_class: bool) -> Iterator[tuple[str, Route]]:
        if function.type == "lambda_literal" and not _child(function, "lambda_parameters"):
            expected = self.expected(function)
            yield "it", expected and (*expected, f"{PARAMETER}0")

    def pattern(self, node: Node) -> Iterator[tuple[str, Route]]:
        named: Node | None = node
        if node.type == "type_test":  # of the subject
            subject = _child(node.parent and node.parent.parent, "when_subject")
            declared = _child(subject, "variable_declaration") or subject
            named = declared and part(declared, 0)
        elif node.parent and node.parent.type == "if_expression":
            condition = part(node.parent, "condition")
            named = condition and part(condition, "left")
        if named and named.type == "identifier":
            yield self.name(named), ()

    # Expressions.

    def read(self, node: Node) -> Route | None:
        match node.type:
            case "identifier" if node.text == b"null":
                return None
            case "navigation_expression" | "callable_reference":
                return self._member(node)
            case "call_expression":
                return self._result(node)
            case "infix_expression":
                return then(self.callee(node), routes.CALL)
            case "user_type":
                return tuple(self.name(c) for c in children(node) if c.type == "identifier")
            case "function_type":  # as the receiver of an extension
                return ("Function",)
            case "this_expression":
                return self._this(node)
            case "super_expression" if base := _child(node, "user_type"):
                return self.instance_of(base)
            case "binary_expression" if _child(node, "?:"):
                return self.value(part(node, "left"))
            case "string_literal" | "multiline_string_literal" | "number_literal":
                return routes.PACKAGE, "kotlin", "Any", INSTANCE  # a builtin has no extensions
            case "property_declaration":
                return self._initial(node)
            case "object_literal":
                return then(self.at(node), INSTANCE)
            case "companion_object":  # as the receiver of its own members
                return self.at(node.parent.parent) if node.parent and node.parent.parent else ()
            case "enum_entry":
                owner = node.parent and node.parent.parent
                return then(self.at(owner), INSTANCE) if owner else ()
        return super().read(node)

    def read_type(self, node: Node) -> Route:
        if node.type == "parameter":
            before, route = node.prev_named_sibling, self.instance_of(part(node, -1))
            return then(route, routes.SEQUENCE) if _is_vararg(before) else route
        if node.type == "function_type":
            if (first := part(node, 0)) and first.type in _TYPES:  # see `fallback`
                return then(self.instance_of(first), routes.BOX)
            return then(self.at(node), INSTANCE)
        named = self.value(node)
        if not named or node.type != "user_type":
            return ()
        return self._container(named, _child(node, "type_arguments")) or (*named, INSTANCE)

    def callee(self, call: Node) -> Route:
        if call.type == "constructor_delegation_call":
            return (THIS,)
        receiver, name, count = self._parts(call)
        if not name:
            return self.value(part(call, 0)) or ()
        keys = [*_sought(name, count), *_sought(name, count, _ON_TYPE), name]
        if receiver:
            return then(self.value(receiver), either(*keys))
        if name not in standard.MEMBERS:  # on a `this` of unknown type
            keys += _sought(name, count, _IN_SCOPE)
        return (either(*keys),)

    def fallback(self, call: Node) -> Route:
        receiver, name, count = self._parts(call)
        if receiver:
            return () if name in standard.MEMBERS else (either(*_sought(name, count, _IN_SCOPE)),)
        # The type of a lambda with a receiver, `Job.() -> Unit`, is read as a box of that receiver.
        around = call.parent if name else None
        while around and around.type != "function_declaration" and not self._may_rebind(around):
            around = around.parent
        expected = around and around.type == "lambda_literal" and self.expected(around)
        if not expected:
            return ()
        keys = either(*_sought(name, count), *_sought(name, count, _ON_TYPE))
        return *expected, routes.ITEM, keys

    def _may_rebind(self, node: Node) -> bool:
        taker = _taker(node) if node.type == "lambda_literal" else None
        return taker is not None and self._parts(taker[0])[1] not in standard.KEEP_THIS

    def expected(self, function: Node) -> Route:
        if not (taker := _taker(function)):
            return ()
        call, position = taker
        receiver, name, count = self._parts(call)
        if receiver and name in standard.PASS_RECEIVER:
            return then(self.value(receiver), routes.BOX, "let", f"{PARAMETER}0")
        position = 0 if name in CALLBACKS and count == 1 else position
        return then(self.callee(call), f"{PARAMETER}{position}")

    def _parts(self, call: Node) -> tuple[Node | None, str, int]:
        """A call's receiver, the name that it calls and how many arguments it gives."""
        called = part(call, 0)
        if call.type == "infix_expression":
            name = part(call, 1)
            return called, self.name(name) if name else "", 1
        if call.type != "call_expression":
            return None, "", 0
        after = call.next_named_sibling
        has_lambda = _child(call, "annotated_lambda") or (
            after and after.type == "annotated_lambda"
        )
        count = len(children(_child(call, "value_arguments"))) + bool(has_lambda)
        while called and called.type == "unary_expression":
            called = part(called, "argument")
        receiver = None
        if called and called.type == "navigation_expression":
            receiver, called = part(called, 0), part(called, -1)
        return receiver, self.name(called) if called and called.type == "identifier" else "", count

    def _result(self, call: Node) -> Route | None:
        inner = part(call, 0)
        if inner and inner.type == "call_expression" and not _child(call, "value_arguments"):
            call = inner  # `f(a) { }` is one call
        receiver, name, _ = self._parts(call)
        if receiver and name in standard.RETURN_RECEIVER:
            return self.value(receiver)
        if not receiver and name in standard.CONTAINERS:
            if made := self._container((name,), _child(call, "type_arguments")):
                return made
            given = children(_child(call, "value_arguments"))
            if len(given) == 1 and name.endswith("Of"):
                return then(self.value(given[0]), standard.CONTAINERS[name])
        return then(self.callee(call), routes.CALL)

    def _container(self, named: Route, arguments: Node | None) -> Route:
        container, given = standard.CONTAINERS.get(named[-1]), children(arguments)
        if not container or not given:
            return ()
        content = self.instance_of(given[-1 if container == routes.MAPPING else 0])
        return then(content, container + named[-1] * (len(named) == 1))

    def _member(self, node: Node) -> Route:
        *owner, last = children(node) or [node]
        name = self.name(last)
        if last.type != "identifier" or not name:
            return ()
        if _child(node, "::"):
            name = either(tagged(name, _ANY), name)
        return then(self.value(owner[0]), name) if owner else (name,)

    def _this(self, node: Node) -> Route:
        if not (label := text(part(node, 0))):
            return THIS, INSTANCE
        around = node.parent
        while around and not (
            around.type in (*_CLASSES, "function_declaration")
            and text(part(around, "name")) == label
        ):
            around = around.parent
        if around and around.type in _CLASSES:
            return then(self.at(around), INSTANCE)
        return self.instance_of(around and _receiver(around))

    def _initial(self, declaration: Node) -> Route | None:
        if equals := _child(declaration, "="):
            return self.value(equals.next_named_sibling)
        delegate = _child(_child(declaration, "property_delegate"), "call_expression")
        if delegate and text(part(delegate, 0)) == "lazy":
            body = children(_child(_child(delegate, "annotated_lambda"), "lambda_literal"))
            return self.value(body[0]) if len(body) == 1 else ()
        return ()


def _child(node: Node | None, *kinds: str) -> Node | None:
    return next((child for child in node.children if child.type in kinds), None) if node else None


def _taker(function: Node) -> tuple[Node, int] | None:
    """The call that a lambda is an argument of, and its position there."""
    holder = function.parent
    call = holder and holder.parent
    if not holder or not call:
        return None
    if holder.type == "value_argument" and holder.named_child_count == 1:
        call, position = call.parent, children(call).index(holder)
    elif holder.type == "annotated_lambda":
        inner, position = part(call, 0), -1
        call = inner if inner and inner.type == "call_expression" else call
    else:
        return None
    return (call, position) if call and call.type == "call_expression" else None


def _modifiers(definition: Node) -> set[str]:
    words = children(_child(definition, "modifiers"))
    return {text(word).partition("(")[0].replace("[", "") for word in words}


def _getter(definition: Node) -> Node | None:
    return _child(_child(definition, "getter"), "function_body")


def _receiver(definition: Node) -> Node | None:
    """The type that a function or a property extends."""
    name = part(definition, "name") or _child(definition, "variable_declaration")
    before = name and name.prev_named_sibling
    return before if before and before.type in _TYPES else None


def _is_public_and_top_level(definition: Node) -> bool:
    is_top = definition.parent is not None and definition.parent.type == "source_file"
    return is_top and "private" not in _modifiers(definition)


def _is_vararg(node: Node | None) -> bool:
    return node is not None and node.type == "parameter_modifiers" and "vararg" in text(node)


def _keys(name: str, function: Node, mark: str) -> list[str]:
    listing = _child(function, "function_value_parameters")
    parts = listing.children if listing else []
    kinds = [child.type for child in parts]
    most = kinds.count("parameter")
    tags = [str(count) for count in range(most, most - kinds.count("=") - 1, -1)]
    if any(map(_is_vararg, parts)):
        tags = [_VARIADIC]
    return [*(tagged(name, mark + tag) for tag in tags), tagged(name, _ANY)]


def _sought(name: str, count: int, mark: str = "") -> tuple[str, str]:
    return tagged(name, f"{mark}{count}"), tagged(name, mark + _VARIADIC)
