"""The operation that builds a context."""

from __future__ import annotations

from typing import Annotated, Literal

from msgspec.structs import asdict

from engrain.base.text import counted
from engrain.code.results import SHORT_ROOT
from engrain.context.results import Context
from engrain.service.operation import Operation, Workplace, about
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
    budget: Budget = 4000
    gather: Gather = "adaptive"
    packing: Packing = "knapsack"
    depth: Depth = None
    session: Annotated[str | None, about("a conversation whose latest turns are kept")] = None
    scopes: Scopes = ()
    roles: Roles = ()
    now: Now = None
    content_root: Pin = None

    def run(self, place: Workplace) -> Context:
        return place.project_if_any().build_context(**asdict(self))

    def show(self, result: Context) -> str:
        return result.text

    def remark(self, result: Context) -> str:
        said = (
            f"{counted(len(result.items), 'item')} in {result.tokens:,} of {result.budget:,} "
            f"tokens; {counted(result.omitted, 'candidate')} left out; "
            f"fingerprint {result.fingerprint.sha256[:12]}"
        )
        said = (
            said if result.items else "No memory matches" if result.progress else "Nothing matches"
        )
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
