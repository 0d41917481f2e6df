"""The shape of one question to a language model, and of the checks that all its answers pass."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import ClassVar, Generic, TypeVar

from engrain.memory.events import Entry, Turn, in_role
from engrain.memory.writer import Writer

Answer = TypeVar("Answer")

_NUMBER = re.compile(r"\d+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")


@dataclass
class Yield:
    written: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    rejected: int = 0


class Job(Generic[Answer]):
    """It is made while the log is held, asked while it is not, and applied in a transaction."""

    instructions: ClassVar[str]
    answer: type[Answer]

    memories: tuple[int, ...]
    """Those that wait for it."""
    read: tuple[int, ...]
    """All that the prompt quotes. If one is withdrawn meanwhile, the answer is dropped."""
    prompt: object
    """None if there is nothing left to ask."""

    def apply(self, answer: Answer, writer: Writer, model: str, made: Yield) -> None:
        raise NotImplementedError


def voice(entry: Entry) -> int:
    """The authority of whoever said it, who may have less than whoever stored it."""
    return in_role(entry.speaker, entry.authority) if isinstance(entry, Turn) else entry.authority


def invents_a_number(text: str, sources: Iterable[str]) -> bool:
    return not _numbers(text) <= {number for source in sources for number in _numbers(source)}


def _numbers(text: str) -> set[str]:
    return {number.lstrip("0") for number in _NUMBER.findall(_THOUSANDS.sub("", text))} - {""}
