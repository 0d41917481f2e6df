"""Fingerprints of any text, whole and by `## ` layer, and what differs between two of them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from typing import Annotated, Protocol, runtime_checkable

import msgspec
from msgspec import Meta, Struct

from engrain.base.errors import EngrainError
from engrain.base.text import decode, one_line, sniff
from engrain.base.version import VERSION

FORMAT = 1
PREAMBLE = "(preamble)"
"""The name of whatever comes before the first heading."""

_HEADING = re.compile(r"(?:\A|(?<=[\r\n]))## ([^\r\n]*)")
_ITEM_DIGITS = 16

Digest = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]


@runtime_checkable
class _HasText(Protocol):
    @property
    def text(self) -> str: ...


class Fingerprint(Struct, frozen=True, kw_only=True):
    sha256: Digest
    layers: dict[str, Digest]
    """By heading, in order: the hash of a layer from its `##` to the end of its last line."""
    order: tuple[str, ...]
    """The headings again, as some tools sort the keys of a JSON object."""
    items: dict[str, tuple[str, ...]]
    """Short hashes of each layer's items, in order."""
    version: str = VERSION
    format: int = FORMAT

    def __str__(self) -> str:
        return self.sha256

    def __hash__(self) -> int:
        return hash(self.sha256)

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self)).decode() + "\n"

    @classmethod
    def from_json(cls, saved: str | bytes) -> Fingerprint:
        """Read what `to_json` wrote, or a whole context saved as JSON."""
        try:
            found = msgspec.json.decode(
                decode(saved) if isinstance(saved, bytes) else saved.removeprefix("\ufeff")
            )
            if isinstance(found, dict):
                found = found.get("fingerprint", found)
            if isinstance(found, dict) and found.get("format", FORMAT) != FORMAT:
                raise ValueError(f"its format is not {FORMAT}, so a newer Engrain may have made it")
            fingerprint = msgspec.convert(found, cls)
            if not fingerprint.layers.keys() == set(fingerprint.order) == fingerprint.items.keys():
                raise ValueError("its layers, order and items disagree")
        except (ValueError, TypeError, RecursionError) as error:
            raise EngrainError(
                f"Not a saved fingerprint: {one_line(str(error))}. "
                "Make one with `engrain fingerprint FILE --json`."
            ) from None
        return fingerprint


class Diff(Struct, frozen=True, kw_only=True):
    identical: bool
    changed: list[str]
    added: list[str]
    removed: list[str]
    reordered: bool
    """True if the two hold the same layers and items, and differ only in their sequence."""

    def summary(self) -> str:
        if self.identical:
            return "identical"
        if self.reordered:
            where = f"items within {_named(self.changed)}" if self.changed else "the layers"
            return f"reordered only: {where}"
        parts = {"changed": self.changed, "added": self.added, "removed": self.removed}
        said = "; ".join(f"{verb}: {_named(names)}" for verb, names in parts.items() if names)
        return said or "the layers are identical; only the bytes around them differ"


def fingerprint_context(context: str | bytes | _HasText) -> Fingerprint:
    """Hash a context or any text. A string is hashed as UTF-8, and bytes as they are."""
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
    old, new = (
        x if isinstance(x, Fingerprint) else fingerprint_context(x) for x in (before, after)
    )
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
    )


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


def _named(headings: list[str]) -> str:
    return ", ".join(map(one_line, headings))
