"""Putting word matches and likeness of meaning on one scale, which memory and code share."""

from __future__ import annotations

import numpy as np

from engrain.base.arrays import Floats, rounded
from engrain.search.lexical import Matches

UNRELATED = 0.15
"""The cosine below which two texts are taken to have nothing in common."""

MEANING_SHARE = 0.6
"""What meaning counts for beside words: paraphrases, traded against exact names and numbers."""


def by_words(matches: Matches) -> Floats:
    """Relevance from 0 to 1: near 1 only if the best document answers most of the question."""
    top = matches.scores.max(initial=0)
    if top <= 0:
        return matches.scores
    # The root keeps a long question, which no document can cover, from flattening every score.
    return rounded(matches.scores * (min(top / matches.ideal, 1) ** 0.5 / top))


def fused(matches: Matches, cosines: Floats | None) -> Floats:
    if cosines is None:
        return by_words(matches)
    meaning = np.maximum(cosines - UNRELATED, 0) / (1 - UNRELATED)
    return rounded(MEANING_SHARE * meaning + (1 - MEANING_SHARE) * by_words(matches))
