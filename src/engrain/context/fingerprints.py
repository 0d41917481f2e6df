"""Fingerprints of any text, whole and by `## ` layer, and what differs between two of them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from hashlib import sha256
from itertools import groupby
from typing import Annotated, Any, Protocol, TypeVar, runtime_checkable

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from engrain.base.errors import EngrainError
from engrain.base.text import decode, one_line, sniff
from engrain.base.version import VERSION

FORMAT = 1
PREAMBLE = "(preamble)"
"""The name of whatever comes before the first heading."""

_HEADING = re.compile(r"(?:\A|(?<=[\r\n]))## ([^\r\n]*)")
_SAVED = re.compile(r'\s*\{(?:(?=.*"sha256"\s*:)(?=.*"layers"\s*:)|\s*"sha256"\s*:)', re.DOTALL)
_ITEM_DIGITS = 16
_NAMED = 8

Saved = TypeVar("Saved")
Digest = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]


@runtime_checkable
class _HasText(Protocol):
    @property
    def text(self) -> str: ...


class Fingerprint(Struct, frozen=True, kw_only=True, eq=False):
    """Two are equal if their texts are."""

    sha256: Digest
    layers: dict[str, Digest]
    """By heading, in order: the hash of a layer from its `##` to the end of its last line."""
    order: tuple[str, ...]
    """The headings again, as some tools sort the keys of a JSON object."""
    items: dict[str, tuple[str, ...]]
    """Short hashes of each layer's items, in order, its heading first."""
    ids: dict[str, tuple[str, ...]] | None = None
    """For one of Engrain's own contexts, the ids of each layer's items."""
    version: str = VERSION
    format: int = FORMAT

    def __str__(self) -> str:
        return self.sha256

    def __post_init__(self) -> None:
        if not self.layers.keys() == set(self.order) == self.items.keys():
            raise ValueError("its layers, order and items disagree")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fingerprint) and self.sha256 == other.sha256

    def __hash__(self) -> int:
        return hash(self.sha256)

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self)).decode() + "\n"

    @classmethod
    def from_json(cls, saved: str | bytes) -> Fingerprint:
        """Read what `to_json` wrote, or a whole context saved as JSON."""
        return load_saved(saved, cls)


class Diff(Struct, frozen=True, kw_only=True):
    identical: bool
    changed: list[str]
    added: list[str]
    removed: list[str]
    reordered: bool
    """True if the two hold the same layers and items, and differ only in their sequence."""
    came: list[str] = []
    """This and the next three hold ids, and are empty unless both sides are Engrain's contexts."""
    went: list[str] = []
    moved: list[str] = []
    edited: list[str] = []

    def summary(self) -> str:
        if self.identical:
            return "identical"
        said = _listed(changed=self.changed, added=self.added, removed=self.removed)
        if self.reordered:
            where = f"items within {_named(self.changed)}" if self.changed else "the layers"
            said = f"reordered only: {where}"
        items = _listed(came=self.came, went=self.went, moved=self.moved, edited=self.edited)
        said = f"{said} (items {items})" if items else said
        return said or "the layers are identical; only the bytes around them differ"


def load_saved(saved: str | bytes, kind: type[Saved]) -> Saved:
    try:
        text = decode(saved) if isinstance(saved, bytes) else saved.removeprefix("\ufeff")
        found = msgspec.json.decode(text)
        if isinstance(found, dict):
            found = found.get("fingerprint", found)
        if isinstance(found, dict) and found.get("format", FORMAT) != FORMAT:
            raise ValueError(f"its format is not {FORMAT}, so a newer Engrain may have made it")
        return msgspec.convert(found, kind)
    except (ValueError, TypeError, RecursionError) as error:
        raise EngrainError(
            f"Not a saved fingerprint: {one_line(str(error))}. "
            "Make one with `engrain fingerprint FILE --json`."
        ) from None


def is_saved(text: str) -> bool:
    """Whether a text is meant as a saved fingerprint, run or context, be it whole or not."""
    return _SAVED.match(text) is not None


def fingerprint_with_ids(text: str, items: Iterable[tuple[str, str]]) -> Fingerprint:
    """`items` are the layer and the id of each item of the text."""
    layers = groupby(items, key=lambda item: item[0])
    ids = {layer: tuple(identifier for _, identifier in own) for layer, own in layers}
    return replace(fingerprint_context(text), ids=ids)


def fingerprint_context(context: str | bytes | _HasText) -> Fingerprint:
    """Hash a context or any text. A string is hashed as UTF-8, and bytes as they are."""
    if isinstance(own := getattr(context, "fingerprint", None), Fingerprint):
        return own
    if isinstance(context, _HasText):
        context = context.text
    if isinstance(context, str):
        context = context.encode(errors="surrogatepass")
    if not isinstance(context, bytes):
        raise EngrainError(f"Only text has a fingerprint, not {type(context).__name__}.")
    text, encoding = _losslessly(context)
    layers = dict(_layers(text))
    return Fingerprint(
        sha256=sha256(context).hexdigest(),
        layers={name: sha256(body.encode(encoding)).hexdigest() for name, body in layers.items()},
        order=tuple(layers),
        items={name: _item_hashes(body) for name, body in layers.items()},
    )


def diff(
    before: Fingerprint | str | bytes | _HasText, after: Fingerprint | str | bytes | _HasText
) -> Diff:
    """Which layers differ between two fingerprints, contexts or texts."""
    old, new = as_fingerprint(before), as_fingerprint(after)
    changed = [name for name in new.order if old.layers.get(name) not in (None, new.layers[name])]
    added = [name for name in new.order if name not in old.layers]
    removed = [name for name in old.order if name not in new.layers]
    only_shuffled = all(
        old.items[name] != new.items[name] and Counter(old.items[name]) == Counter(new.items[name])
        for name in changed
    )
    moved = bool(changed) or old.order != new.order
    return Diff(
        identical=old.sha256 == new.sha256,
        changed=changed,
        added=added,
        removed=removed,
        reordered=moved and only_shuffled and not added and not removed,
        **(_item_changes(old, new) if old.ids is not None and new.ids is not None else {}),
    )


def as_fingerprint(given: Fingerprint | str | bytes | _HasText) -> Fingerprint:
    text = decode(given) if isinstance(given, bytes) else given
    if isinstance(text, str) and is_saved(text):
        return Fingerprint.from_json(text)
    return given if isinstance(given, Fingerprint) else fingerprint_context(given)


def _item_changes(old: Fingerprint, new: Fingerprint) -> dict[str, Any]:
    before, after = _places(old), _places(new)
    kept = [identifier for identifier in after if identifier in before]
    order = [identifier for identifier in before if identifier in after]
    blocks = SequenceMatcher(None, order, kept, autojunk=False).get_matching_blocks()
    stayed = {name for start, _, size in blocks for name in order[start : start + size]}
    return {
        "came": [name for name in after if name not in before],
        "went": [name for name in before if name not in after],
        "moved": [name for name in kept if name not in stayed or before[name][0] != after[name][0]],
        "edited": [name for name in kept if before[name][1:] != after[name][1:]],
    }


def _places(fingerprint: Fingerprint) -> dict[str, list[str]]:
    """For each id in order: its layer, then the hashes of its items."""
    places: dict[str, list[str]] = {}
    for layer in fingerprint.order:
        ids = (fingerprint.ids or {}).get(layer, ())
        for identifier, item in zip(ids, fingerprint.items[layer][1:], strict=False):
            places.setdefault(identifier, [layer]).append(item)
    return places


def _losslessly(data: bytes) -> tuple[str, str]:
    """The text, and an encoding that turns any part of it back into the same bytes."""
    sniffed, mark = sniff(data)
    try:
        return data[mark:].decode(sniffed or "utf-8"), sniffed or "utf-8"
    except UnicodeDecodeError:
        return data[mark:].decode("latin-1"), "latin-1"


def _layers(text: str) -> Iterator[tuple[str, str]]:
    headings = list(_HEADING.finditer(text))
    bounds = [heading.start() for heading in headings] + [len(text)]
    used: Counter[str] = Counter()
    if text[: bounds[0]].strip():
        used[PREAMBLE] = 1
        yield PREAMBLE, text[: bounds[0]].rstrip("\r\n")
    for heading, end in zip(headings, bounds[1:], strict=True):
        name = title = heading[1].strip()
        while used[name]:  # a repeated heading is a layer of its own
            used[title] += 1
            name = f"{title} ({used[title]})"
        used[name] = 1
        # The line breaks that follow are left out: they depend on whether the layer comes last.
        yield name, text[heading.start() : end].rstrip("\r\n")


def _item_hashes(layer: str) -> tuple[str, ...]:
    """An item is a line, with the indented lines after it, or the `|` lines after a `- ` line."""
    items: list[list[str]] = []
    for line in re.split(r"\r\n?|\n", layer):
        if not line:
            continue
        if items and (line[0] in " \t" or (line[0] == "|" and items[-1][0].startswith("- "))):
            items[-1].append(line)
        else:
            items.append([line])
    return tuple(sha256("\n".join(item).encode()).hexdigest()[:_ITEM_DIGITS] for item in items)


def _listed(**lists: list[str]) -> str:
    return "; ".join(f"{verb}: {_named(names)}" for verb, names in lists.items() if names)


def _named(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return ", ".join(map(one_line, names[:_NAMED])) + more
