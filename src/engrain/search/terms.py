"""Splitting text in any script into terms, the same way for what is stored and what is asked.

A term is held as a 64-bit hash, so that separate processes agree on it without a vocabulary.
"""

from __future__ import annotations

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from hashlib import blake2b
from itertools import chain, filterfalse, pairwise
from typing import TYPE_CHECKING

import Stemmer

if TYPE_CHECKING:
    import regex

MAX_WORD = 100
"""A longer run of letters, such as a hash or base64, is matched whole."""

_LONGEST_KEPT, _MOST_KEPT = 60, 200_000

# Left out of a question that has other words. They are still indexed.
_FUNCTION_WORDS = """
    a about am an and any are as at be been being but by can could d did do does doing for from had
    has have having he her hers him his how i if in into is it its ll m me my of on or our re s she
    should so some such t than that the their them then there these they this those to us ve was we
    were what when where which while who whom whose why will with would you your
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())

_UNTELLING = FUNCTION_WORDS | {word.title() for word in FUNCTION_WORDS}  # us and Us, but not US

_SIGNS = r"(?:(?:\+\+|#)(?!\w))?"  # C, C++ and C# are three words
_ASCII_WORD = re.compile(r"\w+" + _SIGNS, re.ASCII)
_BLANKED = bytes(byte if _ASCII_WORD.match(chr(byte)) else ord(" ") for byte in range(256))
_SIGN = re.compile(r"#(?<=\w#)")
_ASCII_PART = re.compile(r"(?:[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+)[+#]*")

_UNSPACED = r"\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_RUN = rf"(?:[[{_UNSPACED}]&&[\p{{L}}\p{{N}}]--\p{{Latin}}]\p{{M}}*)+"
_WORD = rf"{_UNSPACED_RUN}|(?:[\w--[{_UNSPACED}]]\p{{M}}*)+{_SIGNS}|\p{{So}}"
_PART = r"(?:(?:\p{Lu}\p{M}*)+(?![\p{Ll}\p{M}])|\p{Lu}?[\p{L}\p{M}--\p{Lu}]+|\p{N}+|\p{So})[+#]*"
# Accents and vowel points that writers leave off. In other scripts a mark is part of the spelling.
_OPTIONAL_MARKS = r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}])\p{Mn}+|(?<=\u0435)\u0308"

_STEMMER_OF_SCRIPT = {
    "ARABIC": "arabic",
    "ARMENIAN": "armenian",
    "CYRILLIC": "russian",
    "DEVANAGARI": "hindi",
    "GREEK": "greek",
    "LATIN": "english",
    "TAMIL": "tamil",
}
_stemming = threading.Lock()  # a stemmer keeps state between calls


def hashed(text: str | bytes) -> int:
    data = text.encode() if isinstance(text, str) else text
    return int.from_bytes(blake2b(data, digest_size=8).digest(), "little")


def count_terms(text: str) -> Counter[int]:
    return Counter(chain.from_iterable(map(_terms, _words(text))))


def lines_holding(terms: Container[int], lines: Sequence[str]) -> dict[int, list[int]]:
    """For each of the terms that occurs, the indexes of its lines."""
    words = dict.fromkeys(_words("\n".join(lines)))
    held = {word: own for word in words if (own := [t for t in _terms(word) if t in terms])}
    found: dict[int, list[int]] = {}
    for number, line in enumerate(lines if held else ()):
        for term in {term for word in held.keys() & _words(line) for term in held[word]}:
            found.setdefault(term, []).append(number)
    return dict(sorted(found.items()))


def key_terms(text: str) -> dict[int, str]:
    """The terms that carry a text's meaning, in order, each with the word that it came from."""
    words = list(dict.fromkeys(_words(text)))
    telling = list(filter(_is_telling, words))
    found: dict[int, str] = {}
    for word in telling or words:
        for term in _terms(word):
            found.setdefault(term, word)
    return found


def key_terms_alone(text: str) -> Iterable[int]:
    """The same without their words, which is quicker."""
    words = _words(text)
    telling = list(filterfalse(_UNTELLING.__contains__, words))
    return dict.fromkeys(chain.from_iterable(map(_terms, telling or words)))


def located_words(text: str) -> Iterator[tuple[int, int, tuple[int, ...]]]:
    """Each word's start, end and terms. A function word has none; unspaced scripts go by letter."""
    for found in (_ASCII_WORD if text.isascii() else _pattern(_WORD)).finditer(text):
        word, start = found[0], found.start()
        unspaced = not word.isascii() and _pattern(_UNSPACED_RUN).match(word)
        for part in _pattern(r"\X").findall(word) if unspaced else [word]:
            terms = _terms(unicodedata.normalize("NFKC", part)) if _is_telling(part) else ()
            yield start, start + len(part), terms
            start += len(part)


def _is_telling(word: str) -> bool:
    return word not in _UNTELLING


def _words(text: str) -> list[str]:
    if text.isascii():
        if "++" in text or ("#" in text and _SIGN.search(text)):
            return _ASCII_WORD.findall(text)
        return text.encode().translate(_BLANKED).decode().split()  # the same, three times as fast
    words: list[str] = []
    for line in text.split("\n"):  # most lines of most such texts can still take the fast path
        if line.isascii():
            words += _ASCII_WORD.findall(line)
        else:
            words += _pattern(_WORD).findall(unicodedata.normalize("NFKC", line))
    return words


class _Known(dict[str, tuple[int, ...]]):
    """The terms of the latest words. Long ones seldom come again, and would take the most room."""

    def __missing__(self, word: str) -> tuple[int, ...]:
        terms = _split(word)
        if len(word) <= _LONGEST_KEPT:
            if len(self) >= _MOST_KEPT:
                self.clear()
            self[word] = terms
        return terms


_terms = _Known().__getitem__


def _split(word: str) -> tuple[int, ...]:
    if not word.isascii() and _pattern(_UNSPACED_RUN).match(word):
        return tuple(map(hashed, _grams(word)))
    if len(word) > MAX_WORD:
        return (hashed(word.casefold()),)
    parts = (_ASCII_PART if word.isascii() else _pattern(_PART)).findall(word)
    if len(parts) > 1:  # getUserName is found by its parts, and above all by get_user_name
        parts.append("".join(parts))
    return tuple(map(_term, parts))


@lru_cache(maxsize=100_000)
def _term(part: str) -> int:
    return hashed(_stem(part))


def _grams(run: str) -> Iterator[str]:
    """Letters and their pairs, for scripts that put no spaces between words."""
    letters = _pattern(r"\X").findall(run)
    yield from letters
    yield from map("".join, pairwise(letters))


def _stem(word: str) -> str:
    word = word.casefold()
    if not word.isascii():
        bare = _pattern(_OPTIONAL_MARKS).sub("", unicodedata.normalize("NFD", word))
        word = unicodedata.normalize("NFC", bare)
    language = _STEMMER_OF_SCRIPT.get(unicodedata.name(word[0], "").partition(" ")[0])
    if language is None:
        return word
    with _stemming:
        return str(_stemmer(language).stemWord(word))


@cache
def _stemmer(language: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(language, 0)


@cache
def _pattern(source: str) -> regex.Pattern[str]:
    import regex  # the standard module knows no scripts, and splits Hindi at each vowel sign

    return regex.compile(source, regex.VERSION1)
