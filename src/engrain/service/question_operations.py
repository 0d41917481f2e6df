"""Operations that ask about the code."""

from __future__ import annotations

from typing import Annotated, Literal, TypeVar

from msgspec.structs import asdict

from engrain.code.results import SHORT_ROOT
from engrain.questions.results import Answer, CallPath, Explanation, Impact, Matches
from engrain.service.operation import Operation, Workplace, about

Budget = Annotated[int, about("the most tokens in the reply", "N")]
Symbol = Annotated[str, about("such as Class.method, pkg.mod.name, a file or path:line")]
Pin = Annotated[str | None, about("refuse if the code no longer has this hash", "HASH")]
Kind = Literal[
    "file", "module", "class", "function", "method", "type", "variable", "document", "section"
]

Result = TypeVar("Result", bound=Answer)


class _Question(Operation[Result], frozen=True, kw_only=True):
    uses = ("no_update",)

    def show(self, result: Result) -> str:
        return result.text

    def remark(self, result: Result) -> str:
        return (
            "No symbol matches. " * (not result.text)
            + f"[content_root {result.content_root[:SHORT_ROOT]}]"
        )


class Query(_Question[Matches], frozen=True, kw_only=True):
    """Find symbols by name or by words."""

    name = "query"
    positional = ("text",)

    text: Annotated[str, about("a name, part of one, or some words")]
    k: Annotated[int, about("how many symbols at most", "N")] = 20
    kind: Annotated[Kind | None, about("only this kind")] = None
    path: Annotated[str | None, about("only in this folder or file, or a pattern of them")] = None
    budget: Budget = 4000
    content_root: Pin = None

    def run(self, place: Workplace) -> Matches:
        return place.project().query(**asdict(self))


class Explain(_Question[Explanation], frozen=True, kw_only=True):
    """Show a symbol's source, its certain and possible callers, its callees and its relatives."""

    name = "explain"
    positional = ("symbol",)

    symbol: Symbol
    budget: Budget = 4000
    content_root: Pin = None

    def run(self, place: Workplace) -> Explanation:
        return place.project().explain(**asdict(self))


class ShowImpact(_Question[Impact], frozen=True, kw_only=True):
    """List what depends on a symbol or on a diff, by which route, and the tests to run."""

    name = "impact"
    positional = ("symbol",)

    symbol: Annotated[tuple[str, ...], about("the symbols or files that change")] = ()
    diff: Annotated[str | None, about("all that differs from this git ref", "REF")] = None
    depth: Annotated[int | None, about("follow at most this many steps", "N")] = None
    budget: Budget = 4000
    content_root: Pin = None

    def run(self, place: Workplace) -> Impact:
        return place.project().impact(**asdict(self))


class FindPath(_Question[CallPath], frozen=True, kw_only=True):
    """Show a chain of calls from one symbol to another, or where the chain breaks."""

    name = "path"
    positional = ("a", "b")

    a: Annotated[str, about("the symbol to start from")]
    b: Annotated[str, about("the symbol to reach")]
    budget: Budget = 4000
    content_root: Pin = None

    def run(self, place: Workplace) -> CallPath:
        return place.project().path(**asdict(self))
