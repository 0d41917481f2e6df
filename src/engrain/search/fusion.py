"""Putting word matches and likeness of meaning on one scale, which memory and code share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engrain.base.arrays import SCORE_DIGITS, Floats, Ints
from engrain.search.lexical import Matches

UNRELATED = 0.12
"""The cosine below which two texts are taken to have nothing in common."""

MEANING_SHARE = 0.5
"""What meaning counts for beside words: paraphrases, traded against exact names and numbers."""

COMMON_GROUND = 0.5
"""How much of what all the documents share ("the user...") is taken out of a question's vector."""

_LEAST_WORD_WEIGHT = 0.05
_SAMPLE = 256  # documents that stand for all of them in the mean
_FEW = 20  # with so many documents, their mean is trusted by half


def fused(matches: Matches, cosines: Floats | None) -> Floats:
    """From 0 to 1. Coverage is squared: half of a question's words is far from half an answer."""
    top = float(matches.scores.max(initial=0))
    full = max(top, matches.ideal) or 1
    relevance: Floats = np.square(matches.scores)
    if cosines is None:  # with no other evidence, the best of a poor field is still worth showing
        relevance *= (top / full) ** 0.5 / (top**2 or 1)
    else:
        relevance *= (1 - MEANING_SHARE) / full**2
        meaning = cosines * (cosines >= UNRELATED)
        meaning *= MEANING_SHARE
        relevance += meaning
    return relevance.round(SCORE_DIGITS, out=relevance)


def term_weights(
    terms: Mapping[int, str], question: Floats, words: Mapping[str, Floats]
) -> dict[int, float]:
    """How much of the question's meaning each term carries.

    Rarity alone cannot tell that in "What theme does the user like?" a store that happens to say
    "like" once has not answered; the model can.
    """
    return {
        term: max(round(float(words[word] @ question), 2), _LEAST_WORD_WEIGHT) if words else 1
        for term, word in terms.items()
    }


class Ground(NamedTuple):
    """What some documents have in common."""

    mean: Floats
    share: float

    @classmethod
    def of(cls, matrix: Floats, rows: Ints) -> Ground:
        """There must be a row."""
        mean = matrix[rows[:: -(-len(rows) // _SAMPLE)]].mean(axis=0)
        return cls(mean, COMMON_GROUND * len(rows) / (len(rows) + _FEW))

    def apart(self, question: Floats) -> Floats:
        """What sets a question apart from them, as a unit vector."""
        mean = self.mean
        question = question - mean * float(self.share * (question @ mean) / (mean @ mean or 1))
        unit: Floats = question / (np.linalg.norm(question) or 1)
        return unit


def coverage(matches: Matches) -> Floats:
    return matches.scores / (max(float(matches.scores.max(initial=0)), matches.ideal) or 1)
