"""Tasks, each a query with the functions that answer it, and the files that hold them."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from engrain.base.errors import EngrainError
from engrain.base.text import decode, one_line


class Gold(Struct, frozen=True):
    """A function, with the path and the lines that it has in the base."""

    path: str
    name: str
    start: Annotated[int, Meta(ge=1)]
    end: int


class Task(Struct, frozen=True, omit_defaults=True):
    id: str
    query: str
    gold: Annotated[tuple[Gold, ...], Meta(min_length=1)]
    date: str = ""
    base: str = ""
    """The commit whose lines the gold has, if the task was mined here."""


def write_tasks(path: Path, tasks: Iterable[Task]) -> None:
    path.write_bytes(b"".join(msgspec.json.encode(task) + b"\n" for task in tasks))


def read_tasks(path: Path) -> list[Task]:
    tasks = []
    for number, line in enumerate(decode(path.read_bytes()).split("\n"), 1):
        try:
            tasks += [msgspec.json.decode(line, type=Task)] if line.strip() else []
        except msgspec.DecodeError as error:
            raise EngrainError(
                f"{path}:{number} is not a task: {one_line(str(error))}. Each line needs "
                '{"id", "query", "gold": [{"path", "name", "start", "end"}]}, as --save writes it.'
            ) from None
    if not tasks:
        raise EngrainError(f"{path} holds no tasks. Mine some with --save.")
    if len({task.base for task in tasks}) > 1:
        raise EngrainError(
            f"The tasks of {path} have different bases. Give each base its own file."
        )
    return tasks
