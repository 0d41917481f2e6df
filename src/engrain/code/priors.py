"""How likely a task is to need each symbol, before a word of it is read."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from engrain.base.arrays import Floats, Mask, run_starts
from engrain.code.extraction import KINDS, Traits
from engrain.code.graph import CodeGraph

# The chance grows with each of these, to this power.
SIZE = 0.65
BRANCHES = 0.55
USING_FILES = 0.28  # the files that depend on its file
FILE_LENGTH = -0.25  # the more there is in a file, the less a match says of any one symbol

CONSTRUCTOR = 2.0  # whatever gains a field or a setting changes it

NOT_A_FUNCTION = 0.15
"""Classes' own lines, types and variables declare what functions do, in few and telling words."""

TEST = 0.05
"""Tests repeat the words of the code that they test, and would otherwise crowd it out."""

_FUNCTIONS = [KINDS.index("function"), KINDS.index("method")]


class Priors(NamedTuple):
    chances: Floats  # in no unit, and leaving aside the next two
    is_function: Mask
    is_test: Mask

    @classmethod
    def of(cls, code: CodeGraph) -> Priors:
        files, measures, links = len(code.paths), code.measures, code.links
        is_test = code.in_tests | (measures["traits"] & Traits.TEST > 0)
        is_test |= is_test[code.parents] & (code.parents >= 0)
        users, used = code.file_of[links.source], code.file_of[links.target]
        pairs = np.sort((used * files + users)[users != used])
        pairs = pairs[run_starts(pairs)]
        of_files = (1 + np.bincount(pairs // max(files, 1), minlength=files)) ** USING_FILES
        of_files *= (
            20 + np.bincount(code.file_of, code.words.bodies.lengths, files)
        ) ** FILE_LENGTH
        chances = code.tokens**SIZE * (1.0 + measures["branches"]) ** BRANCHES
        chances[measures["traits"] & Traits.CONSTRUCTOR > 0] *= CONSTRUCTOR
        return cls(chances * of_files[code.file_of], np.isin(code.kinds, _FUNCTIONS), is_test)
