"""How much likelier a symbol is for the words of a question, as the logarithm of a ratio.

A term may be found in the symbol's lines, in its name, or in what stands around it: its class,
its file and its folders. The places are summed before the logarithm is taken, so each further
term of the question adds more than another use of the same one.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engrain.base.arrays import Floats, Ints, Mask, best
from engrain.code.graph import CodeGraph
from engrain.search.lexical import TELLING_TERMS, LexicalIndex

# What one use of a term counts for in each place, where that place is of average length.
BODY = 1.0
NAME = 3.7
CLASS_NAME = 7.0
FILE_NAME = 10.0
FOLDER = 6.0
FILE = 0.04  # anywhere in it: a function is likelier if its neighbours match too

LENGTH_PENALTY = 0.8
COMMON = 0.07
"""One use of a term that this share of all symbols hold doubles a symbol's chance."""

NAMING = 0.25
"""A term counts for the share of its holders that are named by it, to this power. What things are
named after is the subject of the code; what is only in comments is mostly just English."""

LEAST_SYMBOLS = 400  # in a smaller project, a word is not common for being in a few
MOST_TERMS = 64  # of a question, the weightiest
LIKE_TERMS = 24  # of a symbol, by which others resemble it


class Weighed(NamedTuple):
    scores: Floats
    ideal: float
    """The score of a symbol that is named by the question's most telling terms."""
    holds: Mask
    """Whether a term is in the symbol or its path, and not just somewhere in its file."""


class Evidence:
    def __init__(self, code: CodeGraph) -> None:
        self._code, self._words = code, code.words
        named, lengths = self._words.names.lengths, self._words.bodies.lengths
        qualifiers = np.where(code.parents < 0, 0, named[code.parents])
        self._body = BODY * _per_length(lengths)
        self._name = NAME * _per_length(np.maximum(named - qualifiers, 0))
        self._class_name = CLASS_NAME * _per_length(qualifiers)
        self._file_name = FILE_NAME * _per_length(self._words.file_names.lengths)
        self._folder = FOLDER * _per_length(self._words.folders.lengths)
        self._file = FILE * _per_length(np.bincount(code.file_of, lengths, len(code.paths)))

    def of_words(self, terms: Mapping[int, float]) -> Weighed:
        code, words, size = self._code, self._words, len(self._code)
        terms = _weightiest(terms, words.bodies)
        own, of_files, ideals = np.zeros(size), np.zeros(len(code.paths)), []
        found, in_names = np.zeros(size), np.zeros(size + 1)  # the last stands for no parent
        in_path = np.zeros(len(code.paths), bool)
        indexes = words.bodies, words.names, words.file_names, words.folders
        for weight, *postings in zip(
            terms.values(), *(index.postings(terms) for index in indexes), strict=False
        ):
            (holders, uses), (named, times), (files, in_file_name), (within, in_folder) = postings
            around = np.bincount(code.file_of[holders], uses, len(code.paths)) * self._file
            around[files] += in_file_name * self._file_name[files]
            around[within] += in_folder * self._folder[within]
            in_path[files] = in_path[within] = True

            in_names[named] = times
            inherited = np.minimum(in_names[code.parents[named]], times)
            in_names[named] = 0
            found[named] = (times - inherited) * self._name[named]
            found[named] += inherited * self._class_name[named]
            nodes = np.concatenate([named, holders[found[holders] == 0]])
            found[holders] += uses * self._body[holders]

            rarity = COMMON * max(size, LEAST_SYMBOLS) / (max(len(holders), 1) + 0.5)
            naming = (np.count_nonzero(times > inherited) + 0.5) / (len(holders) + 5)
            weight *= min(naming, 1) ** NAMING
            of_files += weight * np.log1p(rarity * around)
            own[nodes] += weight * np.log1p(
                found[nodes] / (1 / rarity + around)[code.file_of[nodes]]
            )
            found[nodes] = 0
            ideals.append(weight * np.log1p(rarity * (BODY + NAME)))
        ideal = sum(sorted(ideals)[-TELLING_TERMS:])
        return Weighed(own + of_files[code.file_of], ideal, (own > 0) | in_path[code.file_of])

    def likeness(self, node: int) -> Floats:
        """From 0 to 1, how far each symbol is written in this one's most telling terms."""
        bodies = self._words.bodies
        terms, uses = self._code.terms_of(node)
        holders = bodies.frequencies(terms)
        weights = np.log1p(len(self._code) / holders.clip(1)) * uses / (uses + 1 / self._body[node])
        kept = best((weights * (holders > 1)).round(9), LIKE_TERMS)
        scores = bodies.search(
            dict(zip(terms[kept].tolist(), uses[kept] ** 0.25, strict=True))
        ).scores
        return np.minimum(scores / (scores[node] or 1), 1)


def _weightiest(terms: Mapping[int, float], bodies: LexicalIndex) -> Mapping[int, float]:
    if len(terms) <= MOST_TERMS:
        return terms
    keys = np.fromiter(terms, np.uint64)
    holders = bodies.frequencies(keys)
    worth = np.fromiter(terms.values(), float) * np.log1p(len(bodies) / holders.clip(1))
    kept = np.sort(best((worth * (holders > 0)).round(9), MOST_TERMS))
    return {term: terms[term] for term in keys[kept].tolist()}


def _per_length(lengths: Ints | Floats) -> Floats:
    mean = float(lengths.sum()) / max(len(lengths), 1) or 1
    return 1 / (1 - LENGTH_PENALTY + LENGTH_PENALTY / mean * lengths)
