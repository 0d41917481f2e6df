"""Reading JavaScript's syntax trees."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import ClassVar

import tree_sitter_javascript
from tree_sitter import Language, Node

from engrain.code import routes
from engrain.code.extraction import Traits
from engrain.code.languages.syntax import Import, Syntax, children, part, text
from engrain.code.routes import DEFAULT, INDEX, MODULE, THIS, WHOLE, Route, then

_FUNCTION_EXPRESSIONS = {"function_expression", "generator_function"}
_FUNCTION_DECLARATIONS = {"function_declaration", "generator_function_declaration"}
_DECLARATIONS = {"lexical_declaration", "variable_declaration"}
_NAMING = {
    "variable_declarator",
    "pair",
    "field_definition",
    "public_field_definition",
    "type_annotation",
}
_COMPONENT_WRAPPERS = {"memo", "forwardRef"}
_OWN_EXPORTS = ("exports", "module.exports")
_OWN_EXPORT_SIZES = set(map(len, _OWN_EXPORTS))


class JavaScriptSyntax(Syntax):
    queries: ClassVar[Sequence[str]] = ("shared.scm", "javascript.scm", "jsx.scm")
    names = {"identifier", "type_identifier", "shorthand_property_identifier"}
    these = {"this", "this_type"}
    nulls = {"null", "undefined"}
    literals = {"string", "template_string", "number", "regex", "true", "false", "predefined_type"}
    shapes = {
        *("object", "class", "arrow_function", *_FUNCTION_EXPRESSIONS),
        *("object_type", "intersection_type", "function_type", "constructor_type"),
    }
    members = {
        "member_expression": ("object", "property"),
        "nested_identifier": ("object", "property"),
        "nested_type_identifier": ("module", "name"),
    }
    calls = {"call_expression": "function"}
    creations = {"new_expression": "constructor"}
    wrappers = {
        "parenthesized_expression": -1,
        "sequence_expression": -1,
        "assignment_expression": "right",
        **dict.fromkeys(("non_null_expression", "satisfies_expression", "type_annotation"), 0),
        **dict.fromkeys(("parenthesized_type", "readonly_type", "instantiation_expression"), 0),
    }
    steps = {"await_expression": (0, routes.UNBOX), "subscript_expression": ("object", INDEX)}

    def __init__(self, grammar: object = None) -> None:
        super().__init__(Language(grammar or tree_sitter_javascript.language()))

    def name(self, node: Node) -> str:
        if node.type == "this":
            return THIS
        written = text(node)
        return _unquoted(written) if node.type == "string" else "".join(written.split())[:200]

    def keys(self, name: str, role: str, node: Node) -> Sequence[str]:
        """A function that is a value binds no name, unless a variable or a member is set to it."""
        if node.type in self.shapes and role != "bind" and (around := node.parent):
            if around.type == "assignment_expression":
                target = part(around, "left")
                is_member = target is not None and target.type == "member_expression"
                return (name,) * (is_member and _export_name(text(target)) is None)
            if around.type not in _NAMING:
                return ()
        return (name,) if name and routes.is_name(name) else ()

    def traits(self, definition: Node, name: str) -> Traits:
        if name == "constructor":
            return Traits.CONSTRUCTOR
        if definition.type in (
            "method_definition",
            "method_signature",
            "abstract_method_signature",
        ):
            words = {child.type for child in definition.children}
            if words & {"get", "set"}:
                return Traits.PROPERTY
            if "static" in words or name.startswith("#"):
                return Traits.STATIC
        return Traits.NONE

    def extent(self, definition: Node) -> Node:
        around = definition.parent
        return around if around and around.type == "export_statement" else definition

    def implicit(self, function: Node, in_class: bool) -> Iterator[tuple[str, Route]]:
        kind, own_name = function.type, text(part(function, "name"))
        if kind in _FUNCTION_EXPRESSIONS and own_name:
            yield own_name, self.at(function)
        if in_class or kind not in (
            *_FUNCTION_EXPRESSIONS,
            *_FUNCTION_DECLARATIONS,
            "method_definition",
        ):
            return
        around = function.parent
        around = around.parent if around and around.type == "pair" else around
        if around and around.type == "object":
            yield THIS, self.at(around)
        else:  # only a constructor function knows what its `this` is
            yield THIS, self.at(function) if own_name[:1].isupper() else ()

    def pattern(self, node: Node) -> Iterator[tuple[str, Route | None]]:
        waiting: list[tuple[Node | None, Route | None]] = [(node, ())]
        while waiting:
            inner, steps = waiting.pop()
            if inner is None:
                continue
            if inner.type == "object_pattern":
                waiting += [(entry, steps) for entry in reversed(children(inner))]
            elif inner.type == "array_pattern":
                waiting += [(entry, _after(steps, INDEX)) for entry in reversed(children(inner))]
            elif inner.type == "pair_pattern":
                key = part(inner, "key")
                named = (
                    _after(steps, text(key)) if key and key.type == "property_identifier" else None
                )
                waiting.append((part(inner, "value"), named))
            elif inner.type in ("assignment_pattern", "object_assignment_pattern"):
                waiting.append((part(inner, "left"), steps))
            elif inner.type == "rest_pattern":
                waiting.append((part(inner, 0), steps if inner == node else None))
            elif inner.type == "shorthand_property_identifier_pattern":
                yield text(inner), _after(steps, text(inner))
            else:
                yield self.name(inner), steps

    def read(self, node: Node) -> Route | None:
        kind = node.type
        if kind == "call_expression" and (module := _loaded(node)):
            is_promise = text(part(node, "function")) == "import"
            return (module, routes.BOX) if is_promise else (module,)
        if node.end_byte - node.start_byte in _OWN_EXPORT_SIZES and text(node) in _OWN_EXPORTS:
            return (MODULE,)
        if kind == "binary_expression":  # `a || b` and `a ?? b` mostly give two of a kind
            if text(part(node, "operator")) not in ("||", "??"):
                return ()
            return self._either(part(node, "left"), part(node, "right"))
        if kind == "ternary_expression":
            return self._either(part(node, "consequence"), part(node, "alternative"))
        if kind == "array":
            first = part(node, 0)
            if first and first.type == "spread_element" and node.named_child_count == 1:
                return then(self.value(part(first, 0)), routes.ITEM, routes.SEQUENCE)
            return (routes.BUILTIN,)
        return super().read(node)

    def _either(self, first: Node | None, second: Node | None) -> Route | None:
        one, other = self.value(first), self.value(second)
        if one is None or other is None or one == other:
            return other if one is None else one
        made = other[-1:] == (routes.INSTANCE,) and one[-1:] != (routes.INSTANCE,)
        chosen = other if made or not one else one
        return chosen and (*chosen, routes.GUESS)

    def callee(self, call: Node) -> Route:
        if call.type == "call_expression" and _loaded(call):
            return ()
        route = super().callee(call)
        if route == (THIS, routes.SUPER):
            return *route, routes.CONSTRUCTOR
        return tuple(routes.INSTANCE if step == "prototype" else step for step in route)

    def fallback(self, call: Node) -> Route:
        """`f.call(x)` runs f, unless f has a method of that name."""
        route = self.callee(call) if call.type == "call_expression" else ()
        return route[:-1] if len(route) > 1 and route[-1] in ("call", "apply") else ()

    def imports(self, statement: Node) -> Iterator[Import]:
        if statement.type == "call_expression":
            yield Import((_loaded(statement) or MODULE,), "")
            return
        clause = part(statement, 0)
        source = part(statement, "source") or (clause and part(clause, "source"))
        if source is None or clause is None:
            return
        module = MODULE + _unquoted(text(source))
        if statement.type == "export_statement":
            listed = [Import(route, "") for _, route in self.exports(statement)]
            yield from listed if clause != source else [Import((module,))]
        elif clause.type == "import_require_clause":
            yield Import((module,), text(part(clause, 0)))
        else:
            yield Import((module,), "")
        for entry in children(clause) if clause.type == "import_clause" else ():
            if entry.type == "identifier":
                yield Import((module, DEFAULT), text(entry))
            elif entry.type == "namespace_import":
                yield Import((module,), text(part(entry, 0)))
            else:
                yield from (Import((module, name), alias) for name, alias in _specifiers(entry))

    def exports(self, statement: Node) -> list[tuple[str, Route]]:
        if statement.type == "assignment_expression":
            name = _export_name(text(part(statement, "left")))
            return [(name, self.value(part(statement, "right")) or ())] if name else []
        words, source = {child.type for child in statement.children}, part(statement, "source")
        start = (MODULE + _unquoted(text(source)),) if source else ()
        declaration = part(statement, "declaration")
        if declaration and declaration.type == "ambient_declaration":
            declaration = part(declaration, 0)
        if declaration and declaration.type in _DECLARATIONS:
            patterns = (part(declarator, "name") for declarator in children(declaration))
            return [(name, (name,)) for p in patterns if p for name, _ in self.pattern(p)]
        if declaration:
            name = text(part(declaration, "name"))
            return [(DEFAULT if "default" in words else name, (name,))]
        given = part(statement, -1 if not source else 0)
        if given is None or given == source:
            return []
        if given.type == "export_clause":
            return [(alias, (*start, name)) for name, alias in _specifiers(given)]
        if given.type == "namespace_export":
            return [(_unquoted(text(part(given, 0))), start)]
        return [(DEFAULT if "default" in words else WHOLE, self._unwrapped(given))]

    def _unwrapped(self, exported: Node) -> Route:
        """To render `memo(C)` is to render C, and as a default export it has no other symbol."""
        inner: Node | None = exported
        while inner and inner.type == "call_expression":
            if text(part(inner, "function")).removeprefix("React.") not in _COMPONENT_WRAPPERS:
                return self.value(exported) or ()
            inner = next(iter(children(part(inner, "arguments"))), None)
        route = self.value(inner) or ()
        return route if inner == exported else then(route, routes.GUESS)


def _after(steps: Route | None, step: str) -> Route | None:
    return None if steps is None else (*steps, step)


def _unquoted(string: str) -> str:
    return string.strip("\"'`")


def _loaded(call: Node) -> str | None:
    """The module that a call of `require` or `import` names."""
    function = part(call, "function")
    if function is None or function.child_count > 1 or text(function) not in ("require", "import"):
        return None
    given = children(part(call, "arguments"))
    return MODULE + _unquoted(text(given[0])) if given and given[0].type == "string" else None


def _export_name(target: str) -> str | None:
    if target == "module.exports":
        return WHOLE
    owner, _, name = target.rpartition(".")
    return name if owner in _OWN_EXPORTS else None


def _specifiers(listing: Node) -> Iterator[tuple[str, str]]:
    for entry in children(listing):
        if name := _unquoted(text(part(entry, "name"))):
            yield name, _unquoted(text(part(entry, "alias"))) or name
