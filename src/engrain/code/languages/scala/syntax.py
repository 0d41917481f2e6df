"""Reading Scala's expressions and types."""

from __future__ import annotations

import tree_sitter_scala
from tree_sitter import Language, Node

from engrain.code import routes
from engrain.code.languages.scala import keys
from engrain.code.languages.scala.declarations import Declarations
from engrain.code.languages.scala.keys import plain, spelled
from engrain.code.languages.syntax import children, part, text
from engrain.code.routes import BOX, INSTANCE, MAPPING, SEQUENCE, THIS, Route, either, tagged, then

_SEQUENCES = """Array ArrayBuffer ArraySeq Buffer HashSet IndexedSeq Iterable Iterator LazyList
    LinkedHashSet List ListBuffer Queue Seq Set SortedSet Stack Stream Traversable Vector"""
_MAPPINGS = "HashMap LinkedHashMap ListMap Map SortedMap TreeMap TrieMap"
_NAMES = ("identifier", "operator_identifier")
_BLOCKS = ("block", "indented_block")
_SELECTIONS = {
    *("field_expression", "postfix_expression", "projected_type"),
    *("stable_identifier", "stable_type_identifier"),
}
_DEFINITIONS = {
    *("class_definition", "enum_definition", "full_enum_case", "function_definition"),
    *("object_definition", "trait_definition"),
}

_OF_VALUES = """arguments ascription_expression block compilation_unit do_while_expression
    finally_clause for_expression guard if_expression indented_block interpolation match_expression
    method_value parenthesized_expression prefix_expression return_expression template_body
    throw_expression try_expression tuple_expression vararg while_expression"""
# Where an expression stands for its value: by the parent's type, in these fields or else anywhere.
_READ_IN: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(_OF_VALUES.split(), ()),
    **dict.fromkeys(["field_expression", "val_definition", "var_definition"], ("value",)),
    **dict.fromkeys(["case_clause", "function_definition", "given_definition"], ("body",)),
    **dict.fromkeys(["class_parameter", "parameter"], ("default_value",)),
    "assignment_expression": ("right",),
    "infix_expression": ("left", "right"),
}


class ScalaSyntax(Declarations):
    names = ()
    nulls = {"null_literal", "throw_expression"}
    shapes = {"lambda_expression", "function_type", *_DEFINITIONS}
    casts = {"ascription_expression": -1}
    wrappers = {
        "annotated_type": 0,
        "applied_constructor_type": 0,
        "compound_type": 0,
        "lazy_parameter_type": "type",
        "parenthesized_expression": 0,
        "singleton_type": 0,
    }
    generics = {"generic_type": ("type", "type_arguments")}
    container_types = {"repeated_parameter_type": ("type", SEQUENCE)}
    containers = {
        **dict.fromkeys(_SEQUENCES.split(), SEQUENCE),
        **dict.fromkeys(_MAPPINGS.split(), MAPPING),
        **dict.fromkeys(["Future", "Option", "Try"], BOX),
    }

    def __init__(self) -> None:
        super().__init__(Language(tree_sitter_scala.language()))

    def read(self, node: Node) -> Route | None:
        kind = node.type
        if kind in _NAMES or kind == "type_identifier":
            return _named(spelled(node))
        if kind in _SELECTIONS:
            return self._selected(node)
        if kind in ("call_expression", "infix_expression"):
            return self._result(node)
        if kind == "generic_function":
            return self._specialised(node)
        if kind == "instance_expression":
            is_anonymous = any(child.type == "template_body" for child in node.children)
            return (*self.at(node), INSTANCE) if is_anonymous else self.instance_of(part(node, 0))
        if kind in _BLOCKS:  # with more statements, it has names that are not seen from outside
            return self.value(part(node, 0)) if len(children(node)) == 1 else None
        if kind == "if_expression":
            found = {self.value(part(node, which)) for which in ("consequence", "alternative")}
            return next(iter(found - {None})) if len(found - {None}) == 1 else ()
        if kind in ("self_type", "simple_enum_case"):
            return THIS, INSTANCE
        return self._placeholder(node) if kind == "wildcard" else super().read(node)

    def callee(self, call: Node) -> Route:
        if call.type == "instance_expression":
            made = part(call, 0)
            is_made = made and (len(children(call)) == 1 or part(call, "arguments"))
            return (self.value(made) if is_made else ()) or ()
        receiver, name, count = _parts(call)
        if not name or (count is None and not _is_read(call)):
            return ()
        if count is None:
            named = self.value(call) or ()
            if named and named[-1] == plain(name) and _is_argument(call):  # a method as a function
                return *named[:-1], either(named[-1], tagged(named[-1], keys.ANY))
            return named
        if name == "this":
            return (THIS,) if _is_delegation(call) else (THIS, INSTANCE, routes.INVOKE)
        start = then(self.value(receiver)) if receiver else ()
        if name[0].isupper() and call.type == "call_expression":
            return *start, name, keys.applied(name, count)
        return *start, keys.called(name, count)

    def fallback(self, call: Node) -> Route:
        receiver, name, count = _parts(call)
        if name[:1].isupper() and count is not None:  # a method that is named like an object
            return *(then(self.value(receiver)) if receiver else ()), keys.called(name, count)
        return (tagged(plain(name), keys.EXTENSION),) if receiver and name else ()

    def expected(self, function: Node) -> Route:
        holder, position = function.parent, 0
        if holder and holder.type in ("arguments", "parenthesized_expression", *_BLOCKS):
            position = children(holder).index(function) if holder.type == "arguments" else 0
            function, holder = holder, holder.parent
        if holder is None or function not in (part(holder, "arguments"), part(holder, "right")):
            return ()
        while (inner := part(holder, "function")) and inner.type == "call_expression":
            holder, position = inner, position + _count(part(inner, "arguments"))
        if holder.type not in ("call_expression", "infix_expression"):
            return ()
        return then(self.callee(holder), f"{routes.PARAMETER}{position}")

    def _selected(self, node: Node) -> Route:
        owner, name = part(node, 0), spelled(part(node, -1))
        if name in ("this", "super"):
            return then(self.value(owner), INSTANCE if name == "this" else routes.SUPER)
        return then(self.value(owner), plain(name))

    def _result(self, call: Node) -> Route | None:
        function = part(call, "function")
        if function and function.type in ("call_expression", "instance_expression"):
            return self.value(function)  # a further list of arguments
        if function and (made := self._container(function)):
            return made
        return then(self.callee(call), routes.CALL)

    def _specialised(self, node: Node) -> Route | None:
        function, given = part(node, "function"), children(part(node, "type_arguments"))
        if given and text(function) == "super":
            return self.instance_of(given[0])
        if given and function and _last_name(function) in ("asInstanceOf", "implicitly", "summon"):
            return self.instance_of(given[0])
        return self._container(node) or self.value(function)

    def _container(self, node: Node) -> Route:
        """What `Map[K, V]` or `List.empty[T]` makes."""
        named, given = part(node, "function"), children(part(node, "type_arguments"))
        if named and named.type == "field_expression" and _last_name(named) == "empty":
            named = part(named, "value")
        if not (given and named and (container := self.containers.get(_last_name(named)))):
            return ()
        own = _last_name(named) if named.type == "identifier" else ""
        return then(self.instance_of(given[-1]), container + own)

    def _placeholder(self, node: Node) -> Route:
        """The `_` that starts an argument is the first parameter of the function that it makes."""
        whole = node
        while (outer := whole.parent) and outer.start_byte == node.start_byte:
            if outer.type not in ("field_expression", "call_expression", "infix_expression"):
                break
            whole = outer
        expected = self.expected(whole) if whole != node else ()
        return expected and (*expected, f"{routes.PARAMETER}0")


def _named(name: str) -> Route:
    if name in ("this", "super"):
        return THIS, INSTANCE if name == "this" else routes.SUPER
    return (routes.PACKAGE,) if name == "_root_" else (plain(name),)


def _last_name(node: Node) -> str:
    last = part(node, "field") if node.type == "field_expression" else node
    return spelled(last) if last and last.type in _NAMES else ""


def _count(arguments: Node | None) -> int:
    is_list = arguments and arguments.type in ("arguments", "tuple_expression", "unit")
    return len(children(arguments)) if is_list else 1


def _parts(call: Node) -> tuple[Node | None, str, int | None]:
    """The receiver, the method's name, and the number of arguments if there is a list of them."""
    if call.type == "infix_expression":
        name, left, right = spelled(part(call, "operator")), part(call, "left"), part(call, "right")
        if not name.endswith(":"):
            return left, name, _count(right)
        # The grammar groups `a :: b :: c` from the left, as if b were a receiver.
        outer = call.parent
        is_inner = outer and text(part(outer, "operator")).endswith(":")
        return part(outer, "right") if outer and is_inner else right, name, 1
    if call.type == "postfix_expression":
        return part(call, 0), spelled(part(call, -1)), None
    named: Node | None = call
    count = None
    if call.type == "call_expression":
        named, count = part(call, "function"), _count(part(call, "arguments"))
        if named and named.type == "generic_function":
            named = part(named, "function")
    if named is None:
        return None, "", None
    return part(named, "value"), _last_name(named), count


def _is_delegation(call: Node) -> bool:
    """Whether `this(...)` starts a constructor. Anywhere else, it applies the object."""
    holder = call.parent
    while holder and holder.type in ("call_expression", *_BLOCKS):
        holder = holder.parent
    return holder is not None and text(part(holder, "name")) == "this"


def _is_argument(node: Node) -> bool:
    holder = node.parent
    if holder and holder.type == "infix_expression":
        return node == part(holder, "right")
    return holder is not None and holder.type in ("arguments", "method_value")


def _is_read(node: Node) -> bool:
    holder = node.parent
    if holder and holder.type == "generic_function":
        node, holder = holder, holder.parent
    if holder is None:
        return False
    if holder.type in ("enumerator", "lambda_expression", "postfix_expression"):
        return (node == part(holder, 0)) == (holder.type == "postfix_expression")
    fields = _READ_IN.get(holder.type)
    return fields == () or any(node in holder.children_by_field_name(f) for f in fields or ())
