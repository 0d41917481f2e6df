"""Python's annotations, read as text: a quoted one has no tree, and means what a bare one does."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from engrain.code.routes import INSTANCE, MAPPING, SEQUENCE, THIS, Route, then

_MAX_LENGTH = 500
_DOTTED = re.compile(r"[^\W\d]\w*(?:\.\w+)*")
_WRAPPED = re.compile(r"([\w.]+)\[(.*)\]", re.DOTALL)

_TRANSPARENT = {"Optional", "Union", "ClassVar", "Final", "InitVar"}
_VAGUE = {"Any", "object", "Callable", "Final", "ClassVar", "TypeAlias"}
_SEQUENCES = {
    *("list", "List", "set", "Set", "frozenset", "FrozenSet", "deque", "Deque"),
    *("Sequence", "MutableSequence", "Collection", "AbstractSet", "Iterable", "Iterator"),
    *("Generator", "AsyncIterable", "AsyncIterator", "AsyncGenerator"),
}
_MAPPINGS = {
    *("dict", "Dict", "defaultdict", "DefaultDict", "OrderedDict", "Mapping", "MutableMapping")
}


def instance_of(annotation: str) -> Route:
    return _read(re.sub(r"[\s\"']", "", annotation)) if len(annotation) <= _MAX_LENGTH else ()


@lru_cache(4096)
def _read(annotation: str) -> Route:
    options = [option for option in _split(annotation, "|,") if option != "None"]
    if len(options) != 1:
        return ()
    wrapped = _WRAPPED.fullmatch(options[0])
    name, inside = wrapped.groups() if wrapped else (options[0], "")
    last = name.rpartition(".")[2]
    if given := list(_split(inside, ",")):
        if last in _TRANSPARENT:
            return _read(inside)
        if last == "Annotated":
            return _read(given[0])
        if last in ("type", "Type"):
            return found[:-1] if (found := _read(inside))[-1:] == (INSTANCE,) else ()
        if last in _SEQUENCES or (last in ("tuple", "Tuple") and given[-1] == "..."):
            return then(_read(given[0]), SEQUENCE + last * (last == name))
        if last in _MAPPINGS:
            return then(_read(given[-1]), MAPPING + last * (last == name))
    if last == "Self":
        return THIS, INSTANCE
    return () if last in _VAGUE or not _DOTTED.fullmatch(name) else (*name.split("."), INSTANCE)


def _split(annotation: str, separators: str) -> Iterator[str]:
    """The parts between separators that lie outside all brackets."""
    depth = start = 0
    for index, letter in enumerate(annotation + separators[0]):
        depth += (letter in "[(") - (letter in "])")
        if letter in separators and not depth:
            if index > start:
                yield annotation[start:index]
            start = index + 1
