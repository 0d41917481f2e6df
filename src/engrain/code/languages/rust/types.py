"""Reading Rust's paths and types: containers, smart pointers, and the bounds of generics."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from engrain.code import routes
from engrain.code.languages.rust import paths
from engrain.code.languages.syntax import Syntax, children, part, text
from engrain.code.routes import BOX, MAPPING, SAME, SEQUENCE, Route, then

_SEQUENCES = "BTreeSet BinaryHeap HashSet IndexSet LinkedList Vec VecDeque"
_BOXES = "Mutex Option Poll RefCell Result RwLock Weak"
_POINTERS = """Arc Box Cow ManuallyDrop MutexGuard Pin Rc Ref RefMut RwLockReadGuard
    RwLockWriteGuard"""
_YIELDING = {
    **dict.fromkeys(["DoubleEndedIterator", "ExactSizeIterator"], SEQUENCE),
    **dict.fromkeys(["IntoIterator", "Iterator"], SEQUENCE),
    "Future": SAME,  # `.await` is read as no step
}
_COMMON_BOUNDS = {
    *("Any", "Clone", "Copy", "Debug", "Default", "Display", "Eq", "Hash", "Ord", "PartialEq"),
    *("PartialOrd", "Send", "Sized", "Sync", "Unpin"),
}
_NO_TYPES = ("lifetime", "removed_trait_bound", "use_bounds")
_SCOPED = ("scoped_identifier", "scoped_type_identifier")


class RustTypes(Syntax):
    """The half of the syntax that expressions build on."""

    generics = {
        "generic_type": ("type", "type_arguments"),
        "generic_type_with_turbofish": ("type", "type_arguments"),
        "generic_function": ("function", "type_arguments"),
    }
    container_types = {"array_type": ("element", SEQUENCE)}
    containers = {
        **dict.fromkeys(_SEQUENCES.split(), SEQUENCE),
        **dict.fromkeys(["BTreeMap", "HashMap", "IndexMap"], MAPPING),
        **dict.fromkeys(_BOXES.split(), BOX),
        **dict.fromkeys(_POINTERS.split(), SAME),
    }
    vague_types = {"_"}

    def path(self, node: Node) -> Route:
        *start, last = paths.segments(node)
        if not last or not all(start[1:]):  # a broken parse can lose a name
            return ()
        if not start:
            return (routes.THIS if last == "Self" else paths.key_of(last),)
        first: Node | None = node
        while first and first.type in _SCOPED:
            first = part(first, "path")
        if first and first.type in ("generic_type", "bracketed_type"):
            return then(self.value(first), *start[1:], last)
        return *paths.route_of(start, node), paths.key_of(last)

    def read_type(self, node: Node) -> Route:
        if node.type in ("type_parameter", "where_predicate"):
            return self.instance_of(self.bound(text(part(node, 0)), node))
        if node.type in ("bounded_type", "trait_bounds"):
            return self.instance_of(next(_telling(node), None))
        if node.type != "generic_type":
            return super().read_type(node)
        given = [n for n in children(part(node, "type_arguments")) if n.type not in _NO_TYPES]
        named = part(node, "type")
        if given and given[0].type == "type_binding" and paths.segments(named)[-1] in _YIELDING:
            step = _YIELDING[paths.segments(named)[-1]]
            return then(self.instance_of(part(given[0], "type")), step)
        if given and (container := self.container(named)):
            position = container.startswith(MAPPING) and len(given) > 1
            return then(self.instance_of(given[position]), container)
        return then(self.value(named), routes.INSTANCE)

    def container(self, named: Node | None) -> str | None:
        """The step into a container of this name. An alias of Result is usually named for it."""
        *start, name = paths.segments(named)
        step = BOX if name.endswith("Result") else self.containers.get(name)
        if not start:
            return step and step + name
        return step if name == "Result" or start[0] not in paths.RELATIVE else None

    def bound(self, name: str, at: Node) -> Node | None:
        """The first trait that says something of a type parameter, in its list or a `where`."""
        around: Node | None = at
        while around:
            if around.type.endswith("_item"):
                clauses = (
                    n for n in around.children if n.type in ("type_parameters", "where_clause")
                )
                for own in (own for clause in clauses for own in children(clause)):
                    bounds = part(own, "bounds") if text(part(own, 0)) == name else None
                    if found := next(_telling(bounds), None):
                        return found
            around = around.parent
        return None


def _telling(bounds: Node | None) -> Iterator[Node]:
    waiting = children(bounds)[::-1]
    while waiting:
        node = waiting.pop()
        if node.type == "bounded_type":
            waiting += children(node)[::-1]
        elif (
            node.type not in _NO_TYPES
            and paths.segments(part(node, "trait") or node)[-1] not in _COMMON_BOUNDS
        ):
            yield node
