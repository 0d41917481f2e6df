"""Reading Ruby's syntax trees.

A method's key is tagged with what answers to it: an instance, the class itself, or, for one that is
defined outside any class, everything. A module's instance methods have a further key, under which
they answer on whatever the module extends, as with `extend self` and `module_function`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import tree_sitter_ruby
from tree_sitter import Language, Node

from engrain.code import routes
from engrain.code.extraction import Traits
from engrain.code.languages.ruby.survey import Place, Self, Survey, defined_on
from engrain.code.languages.syntax import Import, Syntax, children, part, text
from engrain.code.routes import CALL, GUESS, INSTANCE, SEQUENCE, THIS, Route, either, tagged, then

_OF_INSTANCE, _OF_CLASS, _BY_EXTENSION, _OF_ALL, _OUTSIDE_METHODS = "i", "c", "x", "a", "l"
_SUPERCLASS = "s"  # a constant that is no module, and so may be inherited from
_CORE_CLASSES = {
    *("Array", "BasicObject", "Class", "Comparable", "Date", "DateTime", "Dir", "Enumerable"),
    *("Exception", "FalseClass", "File", "Float", "Hash", "IO", "Integer", "Kernel", "Module"),
    *("NilClass", "Numeric", "Object", "Pathname", "Proc", "Range", "Regexp", "Set"),
    *("StandardError", "String", "Struct", "Symbol", "Thread", "Time", "TrueClass"),
}
_EVERY_CLASS_HAS = {"freeze", "hash", "inspect", "method", "name", "respond_to?", "send", "to_s"}
_KEEPS_RECEIVER = {"clone", "dup", "freeze", "itself", "tap"}
_VISITS_ITEMS = {
    *("all?", "any?", "collect", "count", "detect", "each", "each_with_index", "each_with_object"),
    *("filter", "filter_map", "find", "flat_map", "group_by", "map", "max_by", "min_by", "none?"),
    *("reject", "reverse_each", "select", "sort_by", "sum"),
}
_SEQUELS = ("rescue", "ensure")
_BODIES = ("body_statement", "block_body", "begin", "then", "else", "parenthesized_statements")


class RubySyntax(Syntax):
    comments = ("#",)
    names = {"constant"}
    nulls = {"nil"}
    literals = {
        *("string", "heredoc_beginning", "integer", "float", "true", "false", "regex", "range"),
        *("hash", "string_array", "symbol_array", "delimited_symbol"),
    }
    shapes = {"lambda"}
    wrappers = {
        "assignment": "right",
        "operator_assignment": "left",
        "if_modifier": "body",
        "unless_modifier": "body",
    }
    steps = {"element_reference": ("object", routes.INDEX)}

    def __init__(self) -> None:
        super().__init__(Language(tree_sitter_ruby.language()))
        self._surveyed: Survey | None = None

    def prepared(self, source: bytes) -> bytes:
        self._surveyed = None  # another file begins
        return source

    def _survey(self, node: Node) -> Survey:
        if self._surveyed is None:
            while parent := node.parent:
                node = parent
            self._surveyed = Survey(node)
        return self._surveyed

    def _place(self, node: Node) -> Place:
        return self._survey(node).places.get(node.id) or Place()

    def imports(self, statement: Node) -> Iterator[Import]:
        path = children(children(part(statement, "arguments"))[-1])
        if len(path) == 1 and path[0].type == "string_content":
            is_relative = text(part(statement, "method")) == "require_relative"
            # A path that starts with a dot is otherwise relative to the working directory.
            if is_relative or not text(path[0]).startswith("."):
                yield Import((routes.MODULE + "./" * is_relative + text(path[0]),), "")

    # Definitions.

    def name(self, node: Node) -> str:
        name = text(node)
        if node.type == "simple_symbol":
            return name[1:] + "=" * (_macro(node) == "attr_writer")
        if node.type == "instance_variable" and self._place(node).itself is Self.CLASS:
            return tagged(name, _OF_CLASS)
        if node.id in self._survey(node).locals and self._place(node).method is None:
            return tagged(name, _OUTSIDE_METHODS)  # a method does not see them
        return name

    def keys(self, name: str, role: str, node: Node) -> Sequence[str]:
        place = self._place(node)
        if role == "class":  # to reopen `String` is not to define it
            own = part(node, "name")
            is_top = own is not None and (own.type, place.holder) == ("constant", None)
            if name in _CORE_CLASSES and (is_top or text(own) == f"::{name}"):
                return ()
        if node.type in ("class", "constant") or (role, node.type) == ("class", "call"):
            return name, tagged(name, _SUPERCLASS)
        is_alias = node.type == "simple_symbol" or (node.parent and node.parent.type == "alias")
        if role != "function" and not is_alias:
            return (name,)
        side = defined_on(node, place)
        tags = {Self.MAIN: [_OF_ALL], Self.CLASS: [_OF_CLASS], Self.INSTANCE: [_OF_INSTANCE]}
        own_tags = tags.get(side, [])
        in_module = place.holder is not None and place.holder.type == "module"
        if side is Self.INSTANCE and in_module and name not in _EVERY_CLASS_HAS:
            own_tags.append(_BY_EXTENSION)
        names = [name, f"{name}="] if _macro(node) == "attr_accessor" else [name]
        return [tagged(own, tag) for own in names for tag in own_tags]

    def traits(self, definition: Node, name: str) -> Traits:
        if definition.type in ("class", "module"):
            return Traits.OPEN
        if definition.type == "call" and part(definition, "receiver"):  # as `Struct.new`
            return Traits.OPEN
        is_constructor = name == "initialize" and definition.type == "method"
        return Traits.CONSTRUCTOR if is_constructor else Traits.NONE

    # Expressions.

    def read(self, node: Node) -> Route | None:
        kind = node.type
        if kind == "call":
            return self._result(node)
        if kind == "identifier" and node.id in self._survey(node).locals:
            return (self.name(node),)
        if kind in ("identifier", "simple_symbol") and _is_aliased(node):
            return self._method(self.name(node), self._place(node).defines)
        if kind in ("identifier", "super"):
            return then(self.callee(node), CALL)
        if kind == "constant":
            parent = node.parent  # the last name of `A::B` or `a.B` means nothing alone
            if parent and node in (part(parent, "name"), part(parent, "method")):
                return ()
            if parent and parent.type == "superclass":
                return (tagged(text(node), _SUPERCLASS),)
        if kind == "scope_resolution":
            scope, name = part(node, "scope"), text(part(node, "name"))
            return then(self.value(scope) if scope else (routes.PACKAGE,), name) if name else ()
        if kind == "self":
            return _self(self._place(node).itself)
        if kind in ("instance_variable", "class_variable"):
            return then(_self(self._place(node).itself), self.name(node))
        if kind == "simple_symbol":
            return self._attribute(node) if _macro(node).startswith("attr") else (routes.BUILTIN,)
        if kind == "block_parameters":
            return self._yielded(node)
        return self._compound(node)

    def _compound(self, node: Node) -> Route | None:
        kind = node.type
        if kind in _BODIES:
            statements = [own for own in children(node) if own.type not in _SEQUELS]
            return self.value(statements[-1]) if statements else None
        if kind in ("argument_list", "exceptions"):  # of `return` and of `rescue`
            return self.value(part(node, 0)) if len(children(node)) == 1 else ()
        if kind in ("if", "unless", "elsif", "conditional"):
            return self._agreed([part(node, "consequence"), part(node, "alternative")])
        if kind == "array":
            content = self._agreed(children(node)[:10])
            return then(content, SEQUENCE) if content else (routes.BUILTIN,)
        if kind == "binary" and text(part(node, "operator")) == "||":
            default = self.value(part(node, "right"))
            return then(default, GUESS) if default else ()
        return None if kind == "return" else super().read(node)

    def _agreed(self, choices: Sequence[Node | None]) -> Route | None:
        found = {self.value(choice) for choice in choices if choice} - {None}
        return () if len(found) > 1 else next(iter(found), None)

    def _attribute(self, symbol: Node) -> Route:
        name = f"@{text(symbol)[1:]}"
        is_of_class = self._place(symbol).defines is Self.CLASS
        return THIS, tagged(name, _OF_CLASS) if is_of_class else name

    def _yielded(self, parameters: Node) -> Route:
        """What a block's first parameter holds."""
        call = parameters.parent and parameters.parent.parent
        receiver = call and part(call, "receiver")
        if not call or not receiver:
            return ()
        name = text(part(call, "method"))
        if name in ("tap", "then"):
            return self.value(receiver) or ()
        return then(self.value(receiver), routes.ITEM) if name in _VISITS_ITEMS else ()

    def _result(self, call: Node) -> Route | None:
        name, receiver, block = (part(call, field) for field in ("method", "receiver", "block"))
        called = text(name)
        if called == "raise" and not receiver:
            return None
        if called == "class" and text(receiver) == "self":
            return (THIS,) if self._place(call).itself is Self.INSTANCE else ()
        if called in _KEEPS_RECEIVER:
            return self.value(receiver) if receiver else _self(self._place(call).itself)
        if called in ("map", "collect") and block:
            return then(self.value(part(block, "body")), SEQUENCE)
        return then(self.callee(call), CALL)

    def callee(self, call: Node) -> Route:
        if call.type not in ("call", "super") and call.id not in self._survey(call).bare_calls:
            return ()
        place, parent = self._place(call), call.parent
        method = part(call, "method") if call.type == "call" else call
        if method is None or parent is None:
            return ()
        if method.type == "super":
            is_repeated = method == call and call == part(parent, "method")
            return () if is_repeated else _super(place)
        name, receiver = text(method), part(call, "receiver")
        if parent.type == "left_assignment_list" or (
            parent.type == "assignment" and call == part(parent, "left")
        ):
            name += "="
        if not name:
            return ()
        if receiver is None or receiver.type == "self":
            return self._method(name, place.itself)
        owner = self.value(receiver)
        side = _side(receiver)
        if name == "new" and owner and (side is not Self.INSTANCE or receiver.type == "identifier"):
            return owner
        return then(owner, _key(name, side))

    def _method(self, name: str, itself: Self) -> Route:
        """A method of `self`."""
        if itself is Self.MAIN:
            return (tagged(name, _OF_ALL),)
        if name == "new" and itself is Self.CLASS:
            return (THIS,)
        return then((THIS, GUESS) if itself is Self.EITHER else _self(itself), _key(name, itself))

    def fallback(self, call: Node) -> Route:
        """A function of the same file. Those of other files may never be loaded with this one."""
        name = text(part(call, "method") or call)
        is_function = name in self._survey(call).functions and not part(call, "receiver")
        return (tagged(name, _OF_ALL),) if is_function else ()


def _self(itself: Self) -> Route:
    return (THIS,) if itself is Self.CLASS else (THIS, INSTANCE) if itself is Self.INSTANCE else ()


def _super(place: Place) -> Route:
    name = text(part(place.method, "name")) if place.method else ""
    return then(_self(place.itself), routes.SUPER, _key(name, place.itself)) if name else ()


def _side(receiver: Node) -> Self:
    """Whether a receiver is a class or an instance, by how it is written."""
    if receiver.type in ("constant", "scope_resolution"):
        return Self.EITHER if text(part(receiver, "name") or receiver).isupper() else Self.CLASS
    is_class = receiver.type == "call" and text(part(receiver, "method")) == "class"
    return Self.CLASS if is_class else Self.INSTANCE


def _key(name: str, side: Self) -> str:
    of_class = [tagged(name, _OF_CLASS), tagged(name, _BY_EXTENSION)] * (side is not Self.INSTANCE)
    return either(*of_class, *[tagged(name, _OF_INSTANCE)] * (side is not Self.CLASS))


def _macro(argument: Node) -> str:
    """The name of the method that a symbol is passed to."""
    listing = argument.parent if argument.type == "simple_symbol" else None
    call = listing.parent if listing and listing.type == "argument_list" else None
    return text(part(call, "method")) if call else ""


def _is_aliased(node: Node) -> bool:
    return _macro(node) == "alias_method" or (
        node.parent is not None and node.parent.type == "alias"
    )
