"""How well each of a set of titled texts answers a question."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from engrain.base.arrays import Floats
from engrain.search.lexical import LexicalIndex

TITLE = 0.6
"""What a match in the titles counts for, beside one in the text."""

FULL, MANY = 2.0, 500
"""Among so many texts, a full match scores this many times a text that has each telling term once.
Among fewer, less will do, as a match is less likely to be chance."""

FAINT, NEAR_THE_BEST = 0.25, 0.6
"""A text is worth showing if it scores the first, and the second times the best."""


def least_offered(best: float) -> float:
    return max(FAINT, NEAR_THE_BEST * best)


def prose_scores(
    terms: Mapping[int, float],
    texts: LexicalIndex,
    titles: LexicalIndex,
    around: Floats | float = 0,
) -> Floats:
    """About 1 for a text that is on the whole of the question. `around` is added, as a title is."""
    in_texts = texts.search(terms)
    scores = in_texts.scores + TITLE * (titles.search(terms).scores + around)
    # Much of one term must not make up for the lack of the others.
    held, total = np.zeros(len(texts)), 0.0
    for weight, (holders, _), (named, _) in zip(
        terms.values(), texts.postings(terms), titles.postings(terms), strict=False
    ):
        worth = weight * np.log1p(len(texts) / (len(holders) + 1))
        held[np.concatenate([holders, named])] += worth
        total += worth
    full = FULL * min(np.log(len(texts) + 2) / np.log(MANY), 1)
    found: Floats = scores / (full * in_texts.ideal or 1) * np.sqrt(held / (total or 1))
    return found
