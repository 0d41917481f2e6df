"""What a question about code says: how much each term counts, and which names it spells out."""

from __future__ import annotations

import re
from typing import NamedTuple

from engrain.search.terms import count_terms, key_terms

LATER_LINES = 0.5
"""What a term counts for if it is only below the first line, which is where a task is stated."""

REPEATS = 0.25  # a term counts for its number of uses, to this power
PART_OF_NAME = 0.8  # `get` and `user` beside `get_user`, which is a term as well

FRAMING = 0.5
"""What a word counts for if it says what to do rather than where, as in "fix the login bug"."""

_FRAMING = frozenset(
    key_terms("add allow avoid bug change ensure fix implement improve issue make refactor support")
)
_ASKS_FOR_TESTS = frozenset(key_terms("test"))
_QUESTION = re.compile(
    r"\s*(?:(?:why|how|what|which|should|explain|describe)\b|[^\n]*[?\uff1f\u061f]\s*$)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"`+([^`\n]+)`")
_DOTTED = re.compile(r"[\w$]+(?:(?:\.|::|#|->)[\w$]+)*\(?")
_CODE_SHAPED = re.compile(r"_|[a-z][A-Z]|[.:#>(]")
_NAME = re.compile(r"[\w$]+")
_MOST_NAMES = 100


class Wording(NamedTuple):
    words: dict[int, str]  # by term
    weights: dict[int, float]
    names: list[str]
    is_question: bool  # rather than a task

    @property
    def asks_for_tests(self) -> bool:
        return not _ASKS_FOR_TESTS.isdisjoint(self.words)


def read_wording(text: str) -> Wording:
    words, uses = key_terms(text), count_terms(text)
    opening = count_terms(text.strip().partition("\n")[0])
    weights = {}
    for term, word in words.items():
        own = list(count_terms(word))
        weights[term] = (
            max(uses[term], 1) ** REPEATS
            * (1 if term in opening else LATER_LINES)
            * (1 if term == own[-1] else PART_OF_NAME)
            * (FRAMING if term in _FRAMING and len(own) == 1 else 1)
        )
    spelled = _DOTTED.findall(text)
    if len(spelled) > 1:
        spelled = [*_QUOTED.findall(text), *filter(_CODE_SHAPED.search, spelled)]
    names = dict.fromkeys(_NAME.findall(" ".join(spelled)))
    return Wording(words, weights, list(names)[:_MOST_NAMES], bool(_QUESTION.match(text)))
