"""Reading what Scala's imports, definitions and patterns bind."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tree_sitter import Language, Node

from engrain.code import routes
from engrain.code.extraction import Traits
from engrain.code.languages.scala import keys
from engrain.code.languages.scala.keys import plain, spelled
from engrain.code.languages.syntax import Import, Syntax, children, part, text
from engrain.code.routes import INSTANCE, Route, either, tagged

METHODS = ("function_definition", "function_declaration")
_RENAMES = ("arrow_renamed_identifier", "as_renamed_identifier")
_COMPOUND_PATTERNS = {
    *("alternative_pattern", "identifiers", "infix_pattern", "named_pattern"),
    *("named_tuple_pattern", "repeat_pattern", "tuple_pattern", "xml_pattern"),
}


class Declarations(Syntax):
    def __init__(self, grammar: Language) -> None:
        super().__init__(grammar)
        self._bodies: dict[int, dict[str, list[Node]]] = {}

    def prepared(self, source: bytes) -> bytes:
        self._bodies = {}  # a new file
        return source

    def imports(self, statement: Node) -> Iterator[Import]:
        if statement.type == "self_type":
            for given in children(statement)[1:]:
                mixed = children(given) if given.type == "compound_type" else [given]
                yield from (Import(route) for route in map(self.value, mixed) if route)
            return
        path: Route = ()
        for child in [*statement.children, None]:
            if child is None or child.type == ",":
                if len(path) > 1:
                    yield _named(path, path[-1])
                path = ()
            elif child.type in ("identifier", "operator_identifier"):
                name = spelled(child)
                path += (routes.PACKAGE if name == "_root_" and not path else plain(name),)
            elif child.type in ("namespace_selectors", "namespace_wildcard", *_RENAMES):
                listed = children(child) if child.type == "namespace_selectors" else [child]
                yield from _selected(path, listed)
                path = ()

    def name(self, node: Node) -> str:
        return spelled(node)

    def keys(self, name: str, role: str, node: Node) -> Sequence[str]:
        if role == "function":
            return _method_keys(name, node)
        holder = node.parent if role == "field" else None
        if holder is None:
            return (plain(name),)
        if holder.type in METHODS:  # of an implicit class
            return (tagged(plain(name), keys.EXTENSION),)
        if holder.type == "class_parameter":
            owner = holder.parent and holder.parent.parent
            taken = keys.explicit_parameters(owner) if owner and _is_case(owner) else None
            if owner and taken and holder in taken:
                return plain(name), keys.component(text(part(owner, "name")), taken.index(holder))
            return (plain(name),)
        if _is_case(holder) or len(self._namesakes(holder, name)) < 2:
            return *(tagged(name, n) for n in keys.arities(holder)), keys.ITSELF
        return ()  # its companion says how it is made

    def traits(self, definition: Node, name: str) -> Traits:
        if definition.type not in METHODS:
            return Traits.NONE
        if name == "this":
            return Traits.CONSTRUCTOR
        # Overloads are one symbol, which is read like a field only if all of them are.
        overloads = (own for own in self._namesakes(definition, name) if own.type in METHODS)
        has_list = any(keys.explicit_parameters(own) is not None for own in overloads)
        traits = Traits.NONE if has_list else Traits.PROPERTY
        owner = _object_of(definition)
        return traits | Traits.STATIC if owner and not part(owner, "extend") else traits

    def result_type(self, function: Node) -> Node | None:
        has_result = function.type in METHODS or function.type == "function_type"
        return part(function, "return_type") if has_result else None

    def implicit(self, function: Node, in_class: bool) -> Iterator[tuple[str, Route]]:
        extension = function.parent if function.type in METHODS else None
        if extension and extension.type == "extension_definition":
            for listing in extension.children_by_field_name("parameters"):
                for given in children(listing):
                    yield plain(spelled(part(given, "name"))), self.instance_of(part(given, "type"))

    def pattern(self, node: Node) -> Iterator[tuple[str, Route | None]]:
        """A name holds an object, so that using it does not call what made the object again."""
        if node.type in ("identifier", "operator_identifier"):
            holder = node.parent
            if not (holder and holder.type == "case_clause") or _is_variable(node):
                yield spelled(node), (INSTANCE,)
        elif node.type == "typed_pattern":
            yield from ((name, ()) for name in _variables(part(node, "pattern")))
        elif node.type == "case_class_pattern":
            extractor = text(part(node, "type")).rpartition(".")[2]
            for position, inner in enumerate(children(node)[1:]):
                is_box = extractor in ("Some", "Success")
                step = routes.UNBOX if is_box else keys.component(extractor, position)
                steps = (step, INSTANCE) if inner.type == "identifier" else None
                yield from ((name, steps) for name in _variables(inner))
        else:
            yield from ((name, None) for name in _variables(node))

    def _namesakes(self, definition: Node, name: str) -> list[Node]:
        """The definitions of that name in the same body, itself among them."""
        body = definition.parent or definition
        if body.id not in self._bodies:
            named = self._bodies[body.id] = defaultdict(list)
            for child in body.named_children:
                named[spelled(part(child, "name"))].append(child)
        return self._bodies[body.id][name]


def _named(path: Route, name: str) -> Import:
    return Import((*path[:-1], either(path[-1], tagged(path[-1], keys.ANY))), name, path)


def _selected(path: Route, selectors: list[Node]) -> Iterator[Import]:
    for selector in selectors:
        if selector.type == "namespace_wildcard":
            if path and text(selector) != "given":
                yield Import(path)
        elif selector.type in _RENAMES:
            name, alias = (plain(spelled(part(selector, which))) for which in ("name", "alias"))
            if alias != "_":
                yield _named((*(path or [routes.PACKAGE]), name), alias)
        elif path and selector.type in ("identifier", "operator_identifier"):
            yield _named((*path, plain(spelled(selector))), plain(spelled(selector)))


def _method_keys(name: str, definition: Node) -> list[str]:
    if name == "this":
        return []
    found, holder = keys.of_method(name, definition), definition.parent
    if holder and holder.type == "extension_definition":
        return [tagged(plain(name), keys.EXTENSION), tagged(plain(name), keys.ANY)]
    if name == "apply" and (owner := _object_of(definition)):
        return [
            *found,
            *(tagged(spelled(part(owner, "name")), n) for n in keys.arities(definition)),
        ]
    return [*found, routes.INVOKE] if name == "apply" else found


def _object_of(member: Node) -> Node | None:
    owner = member.parent and member.parent.parent
    return owner if owner and owner.type == "object_definition" else None


def _is_case(definition: Node) -> bool:
    return definition.type == "full_enum_case" or any(w.type == "case" for w in definition.children)


def _is_variable(name: Node) -> bool:
    """In a pattern, any other name is a constant to compare with."""
    return text(name)[:1].islower() or text(name)[:1] == "_"


def _variables(pattern: Node | None) -> Iterator[str]:
    """Those that a pattern binds, but for the ones in parts that the query captures apart."""
    waiting = [pattern] if pattern else []
    while waiting:
        node = waiting.pop()
        if node.type == "identifier" and _is_variable(node):
            yield text(node)
        elif node.type == "capture_pattern":
            waiting += children(node)[1:]
        elif node.type in _COMPOUND_PATTERNS:
            waiting += [child for child in children(node) if child != part(node, "operator")]
