"""Asking memory and code one question, and assembling the answer."""

from __future__ import annotations

from engrain.base.errors import EngrainError
from engrain.code.codebase import Codebase
from engrain.code.search import CodeFindings
from engrain.context.assembly import Assembly
from engrain.context.request import Request
from engrain.context.results import Context
from engrain.memory.search import MemorySearch
from engrain.memory.view import Reader

# Seeds grow with the budget: about as many as it could hold of typical items.
TOKENS_PER_MEMORY = 25
TOKENS_PER_SYMBOL = 100


def build_context(
    request: Request,
    memories: MemorySearch,
    codebase: Codebase | None,
    reader: Reader,
    now: int | None,
) -> Context:
    snapshot, code = codebase.snapshot() if codebase else None, None
    if snapshot:
        focus = sorted({snapshot.lookup.one(spelling) for spelling in request.focus})
        seeds = request.budget // TOKENS_PER_SYMBOL
        code = CodeFindings(snapshot.graph, request.query, focus, seeds)
    elif request.focus:
        raise EngrainError("focus needs code, and none is indexed yet. Run `engrain index`.")
    with memories.find(request.query, reader, now, request.budget // TOKENS_PER_MEMORY) as memory:
        assembly = Assembly(request, memory, code)
        return assembly.context("unindexed" if codebase and not snapshot else "ready")
