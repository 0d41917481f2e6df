"""Engrain's names for LangGraph's labels and keys, which may have any length and characters."""

from __future__ import annotations

from hashlib import sha256

Labels = tuple[str, ...]

_DIGEST = 32
_TAG, _TAGGED_LABELS = 6, 8
_LONGEST_NAME = 200
# A key is searched like a text. One run of consonants is a single word that no query has.
_CONSONANTS = str.maketrans("0123456789abcdef", "bcdfghjklmnpqrtv")


def key_prefix(labels: Labels) -> str:
    """The start of the key of every item under these labels, and by chance of a few others."""
    return "lg" + "".join(_digest(label)[:_TAG] for label in labels[:_TAGGED_LABELS])


def fact_key(labels: Labels, key: str) -> str:
    return key_prefix(labels) + _digest(*labels) + _digest(*labels, key)


def folder_of(key: str) -> str:
    """What the keys of two items have in common just if their labels are the same."""
    return key[:-_DIGEST]


def namespace_name(prefix: str, labels: Labels) -> str:
    """No label is empty or has a period, so no two tuples get one name, nor the catalog's."""
    name = ".".join(labels)
    is_plain = len(name) <= _LONGEST_NAME and name.isprintable() and name.strip()
    return prefix + (name if is_plain else f".{_digest(*labels)}")


def catalog_name(prefix: str) -> str:
    return f"{prefix}.catalog"


def _digest(*names: str) -> str:
    spelled = b"\xff".join(name.encode(errors="surrogatepass") for name in names)
    return sha256(spelled).hexdigest()[:_DIGEST].translate(_CONSONANTS)
