"""The operation that builds a context."""

from __future__ import annotations

from typing import Annotated, Literal

from msgspec.structs import asdict

from engrain.base.text import counted, one_line
from engrain.code.results import SHORT_ROOT
from engrain.context.results import Context
from engrain.service.operation import Operation, Workplace, about, as_lines
from engrain.service.question_operations import Pin
from engrain.service.read_operations import Now, Roles, Scopes

Budget = Annotated[int, about("the most tokens in a context", "N")]
Gather = Annotated[
    Literal["adaptive", "fixed"], about("adaptive passes hop 2 only from relevant nodes")
]
Packing = Annotated[Literal["knapsack", "greedy"], about("how items are chosen")]
Depth = Annotated[int | None, about("hops to gather: 3 if adaptive, 2 if fixed", "N")]


class BuildContext(Operation[Context], frozen=True, kw_only=True):
    """Pack the memories and source that matter to a task into a token budget."""

    name = "context"
    positional = ("query",)
    uses = ("include", "at", "no_update")

    query: Annotated[str | None, about("the task or the question")] = None
    focus: Annotated[
        tuple[str, ...], about("a symbol, a file or path:line to centre on", "SYMBOL")
    ] = ()
    path: Annotated[
        tuple[str, ...], about("keep the code to this folder, file or pattern", "PATH")
    ] = ()
    budget: Budget = 4000
    gather: Gather = "adaptive"
    packing: Packing = "knapsack"
    depth: Depth = None
    session: Annotated[str | None, about("a conversation whose latest turns are kept")] = None
    scopes: Scopes = ()
    roles: Roles = ()
    now: Now = None
    content_root: Pin = None
    explain: Annotated[bool, about("also say why each item is there, and what was left out")] = (
        False
    )

    def run(self, place: Workplace) -> Context:
        arguments = {name: value for name, value in asdict(self).items() if name != "explain"}
        return place.project_if_any().build_context(**arguments)

    def show(self, result: Context) -> str:
        return "\n".join(filter(None, [result.text, _account(result) if self.explain else ""]))

    def remark(self, result: Context) -> str:
        said = (
            f"{counted(len(result.items), 'item')} in {result.tokens:,} of {result.budget:,} "
            f"tokens; {counted(result.omitted, 'candidate')} left out; "
            f"fingerprint {result.fingerprint.sha256[:12]}"
        )
        if not result.items:
            said = "No memory matches" if result.progress else "Nothing matches"
            said += " well enough" if result.left_out else ""
        said += (
            f"; content_root {result.content_root[:SHORT_ROOT]}." if result.content_root else "."
        )
        if result.progress:
            said += f" The code graph is still building ({result.progress}), so no code is shown."
        if result.graph_state == "unindexed":
            said += " No code is indexed yet: run `engrain index`."
        if result.skipped_files:
            said += (
                f" The index skipped {counted(result.skipped_files, 'path')}: see `engrain status`."
            )
        return said


def _account(context: Context) -> str:
    lines = ["Shown, with the tokens that each takes:"] if context.items else []
    for item in context.items:
        form = "" if item.form == "whole" else f" ({item.form})"
        lines.append(one_line(f"{item.tokens:6}  {item.id}{form}: {item.why}"))
    if context.left_out:
        lines.append(f"The best of {counted(context.omitted, 'candidate')} left out:")
    for own in context.left_out:
        lines.append(one_line(f"{own.tokens:6}  {own.id}: {own.why}. Left out: {own.reason}"))
    return as_lines(lines)
