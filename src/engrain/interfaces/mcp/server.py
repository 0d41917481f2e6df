"""The tools on the official SDK's low-level server, which leaves arguments exactly as they came."""

from __future__ import annotations

import os
from collections.abc import Collection
from typing import Any

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from engrain.base.version import VERSION
from engrain.interfaces.mcp import protocol_stream, tools
from engrain.interfaces.mcp.backend import Backend

_STATE = ("graph_state", "progress", "content_root")


def described(
    name: str, description: str | None = None, without: Collection[str] = ()
) -> types.Tool:
    schema = tools.schema(name)
    schema["properties"] = {k: v for k, v in schema["properties"].items() if k not in without}
    return types.Tool(
        name=name,
        description=description or tools.DESCRIPTIONS[name],
        input_schema=schema,
        annotations=types.ToolAnnotations(read_only_hint=True)
        if name in tools.READ_ONLY
        else types.ToolAnnotations(destructive_hint=name == "retract"),
    )


def result_of(reply: dict[str, Any]) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=reply.get("error") or reply["output"])],
        is_error=bool(reply["status"]),
        _meta={key: reply.get(key) for key in _STATE},
    )


def serve(backend: Backend) -> None:
    listed = list(map(described, tools.listed(watching=backend.watch)))

    async def list_tools(context: Any, parameters: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: Any, called: types.CallToolRequestParams) -> types.CallToolResult:
        reply = await anyio.to_thread.run_sync(
            backend.call, called.name, called.arguments or {}, abandon_on_cancel=True
        )
        return result_of(reply)

    server = Server(
        "engrain",
        version=VERSION,
        instructions=tools.INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def run() -> None:
        output = anyio.wrap_file(os.fdopen(protocol_stream(), "w", encoding="utf-8", newline="\n"))
        async with stdio_server(stdout=output) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)
