"""Reading C#'s syntax trees."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import tree_sitter_c_sharp
from tree_sitter import Language, Node

from engrain.code import routes
from engrain.code.extraction import Traits
from engrain.code.languages.csharp import declarations
from engrain.code.languages.csharp.declarations import call_key, child, extension_key, type_key
from engrain.code.languages.csharp.directives import without_directives
from engrain.code.languages.syntax import Import, Syntax, children, part, text
from engrain.code.routes import BOX, INSTANCE, MAPPING, PACKAGE, SEQUENCE, THIS, Route, either, then

_SEQUENCES = """BlockingCollection Collection ConcurrentBag ConcurrentQueue ConcurrentStack HashSet
    IAsyncEnumerable ICollection IEnumerable IEnumerator IList ImmutableArray ImmutableHashSet
    ImmutableList IOrderedEnumerable IQueryable IReadOnlyCollection IReadOnlyList ISet List
    ObservableCollection Queue ReadOnlyCollection ReadOnlySpan SortedSet Span Stack"""
_MAPPINGS = """ConcurrentDictionary Dictionary IDictionary ImmutableDictionary IReadOnlyDictionary
    ReadOnlyDictionary SortedDictionary SortedList"""
_BOXES = "AsyncLocal Lazy Nullable Task ThreadLocal ValueTask"
_STANDARD_METHODS = """Add Append Clear CompareTo Contains ContainsKey CopyTo Dispose Equals
    GetHashCode GetType IndexOf Insert Invoke Remove Replace ToString TryGetValue"""
"""On a receiver of unknown type, these are far likelier its own methods than extensions."""

_HOLD_TYPES = ("base_list", "type_argument_list", "qualified_name", "using_directive")
_TYPE_FIELDS = {
    "method_declaration": "returns",
    "as_expression": "right",
    "is_expression": "right",
}
_BINDINGS = ("member_binding_expression", "element_binding_expression")
_LOOSER = (
    *("assignment_expression", "await_expression", "binary_expression", "cast_expression"),
    *("conditional_expression", "lambda_expression", "prefix_unary_expression"),
)


class CSharpSyntax(Syntax):
    nulls = {"null_literal"}
    literals = {
        *("string_literal", "verbatim_string_literal", "raw_string_literal", "integer_literal"),
        *("interpolated_string_expression", "real_literal", "boolean_literal", "character_literal"),
        *("predefined_type", "typeof_expression"),
    }
    shapes = {"lambda_expression", "anonymous_method_expression", "parameter_list"}
    creations = {"object_creation_expression": "type", "array_creation_expression": "type"}
    casts = {"cast_expression": "type", "as_expression": "right", "default_expression": "type"}
    supers = {"base"}
    wrappers = {
        "parenthesized_expression": 0,
        "postfix_unary_expression": 0,
        "with_expression": 0,
        "conditional_access_expression": -1,
        "assignment_expression": "left",
        "nullable_type": "type",
        "ref_type": "type",
        "scoped_type": "type",
    }
    steps = {
        "element_access_expression": ("expression", routes.INDEX),
        "await_expression": (0, routes.UNBOX),
    }
    container_types = {"array_type": ("type", SEQUENCE)}
    containers = {
        **dict.fromkeys((type_key(name, 1) for name in _SEQUENCES.split()), SEQUENCE),
        **dict.fromkeys((type_key(name, 2) for name in _MAPPINGS.split()), MAPPING),
        **dict.fromkeys((type_key(name, 1) for name in _BOXES.split()), BOX),
    }
    generics = {"generic_name": (0, -1)}
    vague_types = {"var"}

    def __init__(self) -> None:
        super().__init__(Language(tree_sitter_c_sharp.language()))
        self._standard_methods = set(_STANDARD_METHODS.split())

    def prepared(self, source: bytes) -> bytes:
        return without_directives(source)

    def imports(self, statement: Node) -> Iterator[Import]:
        alias, target = part(statement, "name"), part(statement, -1)
        route = self._type_name(target, is_qualifier=True)
        if not route:
            return
        if route[0] != PACKAGE and statement.parent and statement.parent.parent is None:
            route = (PACKAGE, *route)  # within a namespace it may be relative
        if alias is not None and alias != target:
            yield Import(route, self.name(alias))
        else:
            yield Import(route, everywhere=child(statement, "global") is not None)

    def name(self, node: Node) -> str:
        kind = node.type
        if kind == "generic_name":
            return text(part(node, 0)).lstrip("@")
        if kind == "type_parameter":
            return type_key(text(part(node, "name")))
        if kind == "operator":
            return "operator " + text(node.next_sibling).rpartition(".")[2]
        if kind == "this":
            return "this[]"
        return text(node).lstrip("@")

    def outer_keys(self, name: str, definition: Node) -> Sequence[str]:
        return declarations.extension_keys(name, definition)

    def keys(self, name: str, role: str, node: Node) -> Sequence[str]:
        return declarations.keys_of(name, role, node)

    def traits(self, definition: Node, name: str) -> Traits:
        return declarations.traits_of(definition, name)

    def implicit(self, function: Node, in_class: bool) -> Iterator[tuple[str, Route]]:
        if function.type in ("property_declaration", "indexer_declaration"):
            yield "value", self.instance_of(part(function, "type"))

    # Types.

    def _type_name(self, node: Node | None, is_qualifier: bool = False) -> Route:
        """A qualifier may be a namespace, whose key has no tag."""
        keys: list[str] = []
        while node is not None:
            last = part(node, "name") or node
            if last.type not in ("identifier", "generic_name"):
                return ()
            name, count = self.name(last), len(children(child(last, "type_argument_list")))
            key = type_key(name, count)
            keys.append(either(key, name) if (keys or is_qualifier) and not count else key)
            if text(part(node, "alias")) == "global":
                keys.append(PACKAGE)
            node = part(node, "qualifier") or part(node, "alias") if keys[-1] != PACKAGE else None
        return tuple(reversed(keys))

    def read_type(self, node: Node) -> Route:
        if node.type == "type_parameter":
            return self.instance_of(_bound(node))
        last = part(node, "name") if node.type == "qualified_name" else None
        if last and last.type == "generic_name" and text(node).startswith("System."):
            return self.read_type(last) if self._type_name(last)[0] in self.containers else ()
        return super().read_type(node)

    # Expressions.

    def read(self, node: Node) -> Route | None:
        kind = node.type
        if kind == "identifier":
            return self._identifier(node)
        if kind in ("generic_name", "qualified_name"):
            return self._type_name(node)
        if kind == "alias_qualified_name":
            return self._type_name(node, is_qualifier=True)
        if kind in ("member_access_expression", "member_binding_expression"):
            name, parent = part(node, "name"), node.parent
            if not name or not name.text or (parent and parent.type == "invocation_expression"):
                return ()  # `callee` reads what is called
            key = self._type_name(name) if name.type == "generic_name" else (self.name(name),)
            return then(self._receiver(node), *key)
        if kind == "element_binding_expression":
            return then(self._receiver(node), routes.INDEX)
        if kind == "invocation_expression":
            return self._result(node)
        if kind == "attribute" and (named := self._type_name(part(node, "name"))):
            return *named[:-1], either(type_key(f"{routes.bare(named[-1])}Attribute"), named[-1])
        if kind == "enum_member_declaration":
            return THIS, INSTANCE
        if kind == "declaration_expression":
            return self._passed_out(node)
        if kind == "binary_expression" and text(part(node, "operator")) == "??":
            return self.value(part(node, "left"))
        if kind == "conditional_expression":
            first = self.value(part(node, "consequence"))
            second = self.value(part(node, "alternative"))
            return first if second is None or first == second else second if first is None else ()
        return super().read(node)

    def _identifier(self, node: Node) -> Route:
        name, parent = self.name(node), node.parent
        if parent is None or not name:
            return ()
        if parent.type in _HOLD_TYPES or node == part(
            parent, _TYPE_FIELDS.get(parent.type, "type")
        ):
            return (type_key(name),)
        if parent.type == "assignment_expression" and node == part(parent, "left"):
            listing = parent.parent
            if listing and listing.type == "initializer_expression" and (made := listing.parent):
                is_made = made.type.endswith("object_creation_expression")
                return then(self.callee(made), INSTANCE, name) if is_made else ()
        return (name,)

    def _receiver(self, access: Node) -> Route | None:
        if access.type not in _BINDINGS:
            return self.value(part(access, "expression"))
        inner, outer = access, access.parent
        while outer and (outer.type != "conditional_access_expression" or part(outer, 0) == inner):
            inner, outer = outer, outer.parent
        subject = part(outer, "condition") if outer else None
        while subject and subject.type in _LOOSER:  # the grammar reads `a + b?.c` as `(a + b)?.c`
            subject = subject.children[-1]
        return self.value(subject)

    def _result(self, call: Node) -> Route:
        function = part(call, "function")
        name = function and part(function, "name")
        if name and name.type == "generic_name" and self.name(name) in ("Cast", "OfType"):
            content = children(child(name, "type_argument_list"))
            return then(self.instance_of(content[0] if content else None), SEQUENCE)
        return then(self.callee(call), routes.CALL)

    def _passed_out(self, declaration: Node) -> Route:
        """What `out var` declares."""
        call, position = _call_around(declaration)
        function = call and part(call, "function")
        if function and text(part(function, "name")) == "TryGetValue":
            return then(self._receiver(function), routes.INDEX)
        return then(self.callee(call), f"{routes.PARAMETER}{position}") if call else ()

    def expected(self, function: Node) -> Route:
        call, position = _call_around(function)
        return then(self.callee(call), f"{routes.PARAMETER}{position}") if call else ()

    def callee(self, call: Node) -> Route:
        if call.type == "constructor_initializer":
            return THIS, routes.SUPER if child(call, "base") else INSTANCE, routes.CONSTRUCTOR
        if call.type == "implicit_object_creation_expression":
            return self.value(_target_type(call)) or ()
        function = part(call, "function")
        if function is None:
            return super().callee(call)
        count = len(children(part(call, "arguments")))
        if function.type in ("identifier", "generic_name"):
            return () if text(function) == "nameof" else (call_key(self.name(function), count),)
        if function.type == "conditional_access_expression":
            function = function.children[-1]
        name = part(function, "name")
        if name is None or not name.text:
            return self.value(function) or ()
        return then(self._receiver(function), call_key(self.name(name), count))

    def fallback(self, call: Node) -> Route:
        function = part(call, "function")
        name = function and part(function, "name")
        if not function or not name or self.name(name) in self._standard_methods:
            return ()
        owner = part(function, "expression")
        if owner and owner.type in ("predefined_type", "base"):
            return ()
        return (extension_key(self.name(name), len(children(part(call, "arguments")))),)


def _call_around(node: Node) -> tuple[Node | None, int]:
    """The call that a node is a positional argument of, and its position."""
    argument = node.parent
    listing = argument.parent if argument and argument.type == "argument" else None
    if not argument or not listing or listing.type != "argument_list" or part(argument, "name"):
        return None, 0
    call = listing.parent
    is_call = call and call.type in ("invocation_expression", "object_creation_expression")
    return call if is_call else None, children(listing).index(argument)


def _bound(parameter: Node) -> Node | None:
    """The first type that a `where` clause asks of a type parameter."""
    owner, name = parameter.parent and parameter.parent.parent, text(part(parameter, "name"))
    for clause in children(owner):
        if clause.type == "type_parameter_constraints_clause" and text(part(clause, 0)) == name:
            return next(filter(None, (part(own, "type") for own in children(clause)[1:])), None)
    return None


def _target_type(creation: Node) -> Node | None:
    """The type that `new()` makes, where the declaration around it spells that out."""
    holder = creation.parent
    if holder and holder.type in ("variable_declarator", "arrow_expression_clause"):
        holder = holder.parent
    elif holder and holder.type == "return_statement":
        while holder and (holder.type.endswith("_statement") or holder.type == "block"):
            if holder.type == "local_function_statement":
                break
            holder = holder.parent
    return holder and (part(holder, "returns") or part(holder, "type"))
