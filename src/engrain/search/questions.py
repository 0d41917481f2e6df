"""The vectors of a question and of its words, remembered for the next time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from engrain.base.arrays import Floats
from engrain.search.terms import key_terms

WORDS_WEIGHED = 24  # each new word of a question costs a run of the model
_REMEMBERED = 2048


class Asked(NamedTuple):
    vector: Floats
    words: dict[str, Floats]  # none if the question is long


class Questions:
    def __init__(self, embed: Callable[[Sequence[str]], Floats | None]) -> None:
        self._embed = embed
        self._known: dict[str, Floats] = {}

    def ask(self, question: str) -> Asked | None:
        words = list(dict.fromkeys(key_terms(question).values()))
        words = words if len(words) <= WORDS_WEIGHED else []
        known = self._known  # another thread may put a fresh one in its place
        if new := [text for text in dict.fromkeys([question, *words]) if text not in known]:
            if (vectors := self._embed(new)) is None:
                return None
            known.update(zip(new, vectors, strict=True))
            if len(known) > _REMEMBERED:
                self._known = {}
        return Asked(known[question], {word: known[word] for word in words})
