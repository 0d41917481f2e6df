"""What a route leads to."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from engrain.graph.relations import Confidence


class Form(Enum):
    UNKNOWN = auto()
    OUTSIDE = auto()  # something that the project does not define
    PACKAGE = auto()
    MODULE = auto()  # a file, or a folder whose path ends in a slash
    SHAPE = auto()
    INSTANCE = auto()
    SUPER = auto()


class Value(NamedTuple):
    form: Form
    path: str = ""
    name: str = ""
    confidence: Confidence = Confidence.EXTRACTED
    containers: tuple[str, ...] = ()  # those that it is inside, the outermost last
    rivals: tuple[Value, ...] = ()  # other things that the last name may mean

    def doubted(self, confidence: Confidence = Confidence.INFERRED) -> Value:
        if confidence <= self.confidence or not self.path:  # only the project's own can be in doubt
            return self
        return self._replace(confidence=confidence)

    def as_a(self, form: Form) -> Value:
        return Value(form, self.path, self.name, self.confidence)


UNKNOWN = Value(Form.UNKNOWN)
OUTSIDE = Value(Form.OUTSIDE)
