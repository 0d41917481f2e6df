"""Reading Rust's syntax trees: its items and expressions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

import tree_sitter_rust
from tree_sitter import Language, Node

from engrain.code import routes
from engrain.code.extraction import Traits
from engrain.code.languages.rust import DEREF, paths, patterns
from engrain.code.languages.rust.macros import BANG, Macros
from engrain.code.languages.rust.types import RustTypes
from engrain.code.languages.syntax import Import, children, part, text
from engrain.code.routes import BOX, INSTANCE, SAME, SEQUENCE, THIS, UNBOX, Route, tagged, then

_TEST = re.compile(
    r"(?:\w+::)*(?:test|bench|rstest|test_case)\b|cfg\((?:all\((?:[^()]*, *)?)?test\b"
)
_DERIVED = {"Clone": "clone", "Debug": "fmt", "Hash": "hash", "Ord": "cmp", "PartialEq": "eq"}
_HOLDING = {
    "Some": BOX,
    "Ok": BOX,
    f"vec{BANG}": SEQUENCE,
    f"ready{BANG}": UNBOX,
    f"dbg{BANG}": SAME,
}
"""The step from the first argument of each of these to its result."""


class RustSyntax(RustTypes):
    attributes = ("attribute_item",)
    names = {"self"}
    these = supers = ()
    literals = {
        *("boolean_literal", "char_literal", "float_literal", "integer_literal"),
        *("primitive_type", "raw_string_literal", "string_literal", "unit_type"),
    }
    shapes = {"closure_expression", "function_type", "tuple_type"}
    creations = {"struct_expression": "name"}
    casts = {"type_cast_expression": "type"}
    wrappers = {
        **dict.fromkeys(["await_expression", "parenthesized_expression", "unary_expression"], 0),
        **dict.fromkeys(["bracketed_type", "unsafe_block"], 0),
        **dict.fromkeys(["abstract_type", "dynamic_type"], "trait"),
        **dict.fromkeys(["higher_ranked_trait_bound", "pointer_type", "reference_type"], "type"),
        "reference_expression": "value",
        "qualified_type": "alias",
        "if_expression": "consequence",
    }
    steps = {"try_expression": (0, UNBOX), "index_expression": (0, routes.INDEX)}

    def __init__(self) -> None:
        super().__init__(Language(tree_sitter_rust.language()))
        self._macros = Macros(self.grammar)
        self._defined: dict[int, set[str]] = {}  # in the file being read, by the node around them

    # The file.

    def prepared(self, source: bytes) -> bytes:
        self._defined.clear()
        return self._macros.opened(source)

    def imports(self, statement: Node) -> Iterable[Import]:
        return paths.imports(statement, self._beside(statement))

    def _beside(self, item: Node) -> set[str]:
        holder = item.parent or item
        if holder.id not in self._defined:
            self._defined[holder.id] = paths.keys_defined(holder)
        return self._defined[holder.id]

    # Definitions.

    def name(self, node: Node) -> str:
        return paths.name_of(node)

    def keys(self, name: str, role: str, node: Node) -> Sequence[str]:
        if role == "field" and node.parent and node.parent.type in ("enum_item", "struct_item"):
            derives = (own for own in paths.attributes(node.parent) if "derive" in own)
            return [
                _DERIVED[word] for word in re.findall(r"\w+", " ".join(derives)) if word in _DERIVED
            ]
        block = _block_of(node) if role == "alias" and name == "Target" else None
        if block and text(part(block, "trait")).endswith("Deref"):
            return name, DEREF
        return (patterns.field_key(node) if role == "field" else paths.key_defined(node, name),)

    def traits(self, definition: Node, name: str) -> Traits:
        found = Traits.TEST if any(map(_TEST.match, paths.attributes(definition))) else Traits.NONE
        block = _block_of(definition)
        if block and definition.type.startswith("function") and not part(block, "trait"):
            is_new = name == "new" and block.type == "impl_item"
            found |= Traits.CONSTRUCTOR if is_new else Traits.STATIC
        return found

    def result_type(self, function: Node) -> Node | None:
        return part(function, "return_type")

    def implicit(self, function: Node, in_class: bool) -> Iterator[tuple[str, Route]]:
        if in_class and (block := _block_of(function)):
            owner = part(block, "type")
            yield "self", self.instance_of(owner) if owner else (THIS, INSTANCE)

    def pattern(self, node: Node) -> Iterable[tuple[str, Route | None]]:
        kind = node.parent.type if node.parent else ""
        if kind in ("const_item", "static_item"):
            return [(self.name(node), ())]
        is_looped = kind == "for_expression" and not patterns.names_its_type(node)
        return patterns.bound_by(node, (routes.ITEM,) if is_looped else ())

    # Expressions.

    def read(self, node: Node) -> Route | None:
        kind = node.type
        if kind in ("identifier", "scoped_identifier"):
            return self.path(node)
        if kind in ("type_identifier", "scoped_type_identifier"):
            return self._type_name(node)
        if kind == "field_expression":
            field = tagged(paths.name_of(part(node, "field")), paths.FIELD_TAG)
            return then(self.value(part(node, "value")), field)
        if kind == "call_expression":
            return self._result(node)
        if kind == "let_declaration":
            given, declared = part(node, "value"), part(node, "type")
            is_partial = given and re.search(r"\b_\b", text(declared))
            return (not is_partial and self.instance_of(declared)) or self.value(given)
        if kind in ("struct_pattern", "tuple_struct_pattern"):
            return then(self.value(part(node, "type")), INSTANCE)
        if kind == "enum_variant":  # to name or call a variant is to use its enum
            return (THIS,)
        if kind == "index_expression" and (at := part(node, 1)) and at.type == "range_expression":
            return self.value(part(node, 0))
        if kind == "array_expression":
            return then(self.value(part(node, 0)), SEQUENCE)
        if kind == "block":  # a longer one may bind names that are not seen from outside it
            return self.value(part(node, 0)) if len(children(node)) == 1 else ()
        if kind == "match_expression":
            return self._matched(node)
        return super().read(node)

    def _type_name(self, node: Node) -> Route:
        block = node.parent
        if block and block.type == "impl_item" and node == part(block, "type"):
            # `impl<T: Read> ReadExt for T {}` gives the one trait all the methods of the other.
            if not children(part(block, "body")) and (bound := self.bound(text(node), block)):
                return self.value(bound) or ()
            # An extension is known by its last name, and `io::Error` is not the file's own `Error`.
            if part(node, "path") and text(part(node, "name")) in self._beside(block):
                return *self.path(node), INSTANCE
        return self.path(node)

    def _result(self, call: Node) -> Route | None:
        """What a call yields, where the function may be the standard library's or derived."""
        function, first = (
            part(call, "function"),
            next(iter(children(part(call, "arguments"))), None),
        )
        if function and function.type == "field_expression":
            name, receiver = text(part(function, "field")), part(function, "value")
            if name in ("clone", "to_owned") and first is None:
                return self.value(receiver)
            # Some locks return their guard in a Result, and some do not.
            if name in ("expect", "unwrap") and text(receiver).endswith(
                (".lock()", ".read()", ".write()")
            ):
                return then(self.value(receiver), UNBOX)
        elif function:
            name, owner = paths.segments(function)[-1], part(function, "path")
            if name in _HOLDING and first:
                return then(self.value(first), _HOLDING[name])
            if (
                owner
                and first
                and name in ("clone", "new", "pin")
                and (step := self.container(owner))
            ):
                return then(self.value(first), step)
            if owner and name == "default" and paths.segments(owner)[-1][:1].isupper():
                return then(self.value(owner), INSTANCE)
        return then(self.callee(call), routes.CALL)

    def _matched(self, match: Node) -> Route:
        """From an arm that passes on part of what was matched, as `Ok(x) => x` does."""
        for arm in children(part(match, "body")):
            pattern, result = part(arm, "pattern"), part(arm, "value")
            is_name = result and result.type == "identifier"
            bound = dict(patterns.bound_by(pattern)) if pattern and is_name else {}
            if is_name and (steps := bound.get(text(result))):
                return then(self.value(part(match, "value")), *steps)
        return ()

    def callee(self, call: Node) -> Route:
        if call.type == "macro_invocation":
            *start, name = self.value(part(call, "macro")) or ("",)
            return (*start, tagged(name, paths.MACRO_TAG)) if name else ()
        if call.type != "call_expression":
            return super().callee(call)
        function = _function_of(call)
        if function and function.type == "field_expression":
            name = paths.name_of(part(function, "field"))
            return then(self.value(part(function, "value")), name) if name else ()
        return self.value(function) or ()

    def fallback(self, call: Node) -> Route:
        if call.type == "macro_invocation" or text(_function_of(call)).endswith(BANG):
            named = self.callee(call)  # the crate's root lends its macros to every module
            return (routes.MODULE + "crate", *named) if len(named) == 1 else ()
        return ()


def _function_of(call: Node) -> Node | None:
    function = part(call, "function")
    is_generic = function and function.type == "generic_function"
    return part(function, "function") if function and is_generic else function


def _block_of(item: Node) -> Node | None:
    """The `impl` or the trait that an item is a member of."""
    block = item.parent.parent if item.parent else None
    return block if block and block.type in ("impl_item", "trait_item") else None
