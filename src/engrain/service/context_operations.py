"""Operations that build contexts and compare them."""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import Annotated, Literal

from msgspec.structs import asdict

from engrain.base.errors import EngrainError
from engrain.base.files import path_of, write_atomically
from engrain.base.text import counted, decode, one_line
from engrain.context.fingerprints import Diff, Fingerprint, diff, fingerprint_context
from engrain.context.results import Context
from engrain.service.memory_operations import Now, Roles, Scopes
from engrain.service.operation import Operation, Workplace, about

MAX_FILE_BYTES = 100_000_000
_SAVED = re.compile(r'\s*\{(?=.*"sha256"\s*:)(?=.*"layers"\s*:)|\s*\{\s*"sha256"\s*:', re.DOTALL)


class BuildContext(Operation[Context], frozen=True, kw_only=True):
    """Pack the memories and source that matter to a task into a token budget."""

    name = "context"
    positional = ("query",)
    needs_code = True

    query: Annotated[str | None, about("the task or the question")] = None
    focus: Annotated[
        tuple[str, ...], about("a symbol, a file or path:line to centre on", "SYMBOL")
    ] = ()
    budget: Annotated[int, about("the most tokens to return", "N")] = 4000
    gather: Annotated[
        Literal["adaptive", "fixed"], about("adaptive passes hop 2 only from relevant nodes")
    ] = "adaptive"
    packing: Annotated[Literal["knapsack", "greedy"], about("how items are chosen")] = "knapsack"
    depth: Annotated[int | None, about("hops to gather: 3 if adaptive, 2 if fixed", "N")] = None
    session: Annotated[str | None, about("a conversation whose latest turns are kept")] = None
    scopes: Scopes = ()
    roles: Roles = ()
    now: Now = None

    def run(self, place: Workplace) -> Context:
        return place.project().build_context(**asdict(self))

    def show(self, result: Context) -> str:
        return result.text

    def remark(self, result: Context) -> str:
        unindexed = " No code is indexed yet: run `engrain index`."
        said = (
            f"{counted(len(result.items), 'item')} in {result.tokens:,} of {result.budget:,} "
            f"tokens; {counted(result.omitted, 'candidate')} left out; "
            f"fingerprint {result.fingerprint.sha256[:12]}."
        )
        said = said if result.items else "Nothing matches."
        return said + unindexed if result.graph_state == "unindexed" else said


class TakeFingerprint(Operation[Fingerprint], frozen=True, kw_only=True):
    """Hash a context, or any text, whole and by layer."""

    name = "fingerprint"
    positional = ("file",)

    file: Annotated[str, about("a text or a saved context; - is standard input")] = "-"
    out: Annotated[str | None, about("save the fingerprint here as JSON", "FILE")] = None

    def run(self, place: Workplace) -> Fingerprint:
        fingerprint = _fingerprint_of(self.file)
        if self.out is not None:
            try:
                write_atomically(path_of("out", self.out), [fingerprint.to_json().encode()])
            except OSError as error:
                raise EngrainError(
                    f"{self.out} cannot be written: {error.strerror}. Name another file."
                ) from None
        return fingerprint

    def show(self, result: Fingerprint) -> str:
        layers = [f"{result.layers[name]}  ## {one_line(name)}\n" for name in result.order]
        return f"{result.sha256}  whole text\n{''.join(layers)}"


class Compare(Operation[Diff], frozen=True, kw_only=True):
    """Name the layers that differ between two fingerprints or texts; exit 1 if any do."""

    name = "diff"
    positional = ("before", "after")

    before: Annotated[str, about("a saved fingerprint, a saved context or a text")]
    after: Annotated[str, about("the same; - is standard input")]

    def run(self, place: Workplace) -> Diff:
        if self.before == self.after == "-":
            raise EngrainError("Only one side can be standard input. Name a file for the other.")
        return diff(_fingerprint_of(self.before), _fingerprint_of(self.after))

    def show(self, result: Diff) -> str:
        return f"{result.summary()}\n"

    def is_negative(self, result: Diff) -> bool:
        return not result.identical


def _fingerprint_of(file: str) -> Fingerprint:
    try:
        if file != "-":
            with Path(file).open("rb") as stream:
                data = stream.read(MAX_FILE_BYTES + 1)
        elif sys.stdin is None or sys.stdin.isatty():
            raise EngrainError("There is no text to read. Name a file, or pipe one in.")
        else:
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise EngrainError(f"{file} cannot be read: {error.strerror}. Check the path.") from None
    if len(data) > MAX_FILE_BYTES:
        raise EngrainError(f"{file} is over the limit of {MAX_FILE_BYTES:,} bytes. Split it.")
    if not _SAVED.match(decode(data)):
        return fingerprint_context(data)
    try:
        return Fingerprint.from_json(data)
    except EngrainError as error:
        raise EngrainError(f"{file}: {error}") from None
