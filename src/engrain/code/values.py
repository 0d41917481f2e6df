"""What a route leads to."""

from __future__ import annotations

from typing import Final, NamedTuple

from engrain.graph.relations import Confidence


class Form:
    """Not an enum, whose members are slow to read and to hash."""

    UNKNOWN: Final = "unknown"
    OUTSIDE: Final = "outside"  # something that the project does not define
    PACKAGE: Final = "package"
    MODULE: Final = "module"  # a file, or a folder whose path ends in a slash
    SHAPE: Final = "shape"
    INSTANCE: Final = "instance"
    SUPER: Final = "super"


class Value(NamedTuple):
    form: str
    path: str = ""
    name: str = ""
    confidence: Confidence = Confidence.EXTRACTED
    containers: tuple[str, ...] = ()  # those that it is inside, the outermost last
    rivals: tuple[Value, ...] = ()  # other things that the last name may mean

    def doubted(self, confidence: Confidence = Confidence.INFERRED) -> Value:
        if confidence <= self.confidence or not self.path:  # only the project's own can be in doubt
            return self
        return Value(self.form, self.path, self.name, confidence, self.containers, self.rivals)

    def as_a(self, form: str) -> Value:
        return Value(form, self.path, self.name, self.confidence)


UNKNOWN = Value(Form.UNKNOWN)
OUTSIDE = Value(Form.OUTSIDE)
