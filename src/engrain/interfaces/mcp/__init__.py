"""The MCP server, over standard input and output."""

from __future__ import annotations

import os
from functools import cache


@cache
def protocol_stream() -> int:
    """Keep standard output for the protocol. Whatever a library prints goes to standard error."""
    kept = os.dup(1)
    os.dup2(2, 1)
    return kept
