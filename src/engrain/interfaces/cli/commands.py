"""The commands that manage processes and hosts, which only a command line offers."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from msgspec import Struct

from engrain.base import checks
from engrain.interfaces.doctor import Doctor
from engrain.interfaces.hosts.operation import Install
from engrain.service.operation import Operation, Workplace, about
from engrain.service.table import OPERATIONS
from engrain.service.token_operations import CreateToken, ListTokens, RevokeToken

MAX_IDLE_SECONDS = 10**9 - 1


class Managed(Struct, frozen=True, kw_only=True):
    state: Literal["started", "running", "stopped", "absent"]
    root: str
    pid: int | None
    socket: str | None = None
    watching: bool = False


class Daemon(Operation[Managed], frozen=True, kw_only=True):
    """Start or stop the process that keeps this checkout's graph and memories resident."""

    name = "daemon"
    positional = ("action",)
    is_local = True

    action: Annotated[Literal["start", "stop"], about("start or stop")]
    watch: Annotated[bool, about("fold edits into the graph as they happen")] = False
    idle: Annotated[
        int | None, about("exit after this long without a request (default: 1800)", "SECONDS")
    ] = None

    def run(self, place: Workplace) -> Managed:
        from engrain.interfaces.daemon import control

        root = str(place.checkout().root)
        if self.action == "stop":
            pid = control.stop(root)
            return Managed(state="stopped" if pid else "absent", root=root, pid=pid)
        if self.idle is not None:
            checks.number("idle", self.idle, 1, MAX_IDLE_SECONDS)
        greeting, is_new = control.ensure(root, place, watch=self.watch, idle=self.idle)
        return Managed(
            state="started" if is_new else "running",
            root=root,
            pid=greeting["pid"],
            socket=greeting["daemon"]["socket"],
            watching=greeting["daemon"]["watching"] != "off",
        )

    def show(self, result: Managed) -> str:
        if result.state in ("stopped", "absent"):
            return f"Stopped process {result.pid}.\n" if result.pid else "No daemon is running.\n"
        verb = "Started the daemon" if result.state == "started" else "The daemon is running"
        how = "It watches for edits" if result.watching else "Edits count after `engrain update`"
        return f"{verb} as process {result.pid}. {how}.\n"


class Mcp(Operation[None], frozen=True, kw_only=True):
    """Serve a coding agent over MCP, on standard input and output."""

    name = "mcp"
    is_local = True

    no_watch: Annotated[bool, about("change the code graph only when asked to update")] = False
    authority: Annotated[str, about("tool, agent, user, policy or a number", "WHO")] = "agent"
    roles: Annotated[tuple[str, ...], about("a role that the agent holds", "ROLE")] = ()

    def run(self, place: Workplace) -> None:
        from engrain.interfaces.mcp.backend import Backend

        place.acting = self.authority, self.roles
        with Backend(place, watch=not self.no_watch) as backend:
            from engrain.interfaces.mcp.server import serve  # slow, so the daemon starts meanwhile

            serve(backend)

    def show(self, result: None) -> str:
        return ""


class Hook(Operation[None], frozen=True, kw_only=True):
    """Answer an event of a coding agent, given as JSON on standard input. It always exits 0."""

    name = "hook"  # declared for its help: `main` runs it without loading the parser
    positional = ("event",)
    is_local = True

    event: Annotated[str, about("SessionStart, UserPromptSubmit, Stop or SessionEnd")]


class View(Operation[None], frozen=True, kw_only=True):
    """Open a local page with a map of the code, the memories, and contexts. Ctrl-C ends it."""

    name = "view"
    is_local = True

    port: Annotated[int | None, about("listen on this port (default: a free one)", "N")] = None
    no_open: Annotated[bool, about("print the address, and open no browser")] = False

    def run(self, place: Workplace) -> None:
        from engrain.interfaces.viewer.serving import serve

        serve(place, self.port, opens=not self.no_open)

    def show(self, result: None) -> str:
        return ""


class Serve(Operation[None], frozen=True, kw_only=True):
    """Serve the store's memory over REST and MCP, to the holders of tokens."""

    name = "serve"
    uses = ("no_redact",)
    is_local = True

    host: Annotated[str, about("the address to listen on", "ADDRESS")] = "127.0.0.1"
    port: Annotated[int, about("the port, or 0 for a free one", "N")] = 8420
    allow_host: Annotated[tuple[str, ...], about("a name that clients call it by", "NAME")] = ()
    cache: Annotated[int, about("megabytes for resident namespaces", "MB")] = 1000
    rate: Annotated[int, about("the most requests a second for each token", "N")] = 1000

    def run(self, place: Workplace) -> None:
        from engrain.interfaces.http.serving import serve

        cache, rate = (checks.number(n, getattr(self, n), 1, 10**9) for n in ("cache", "rate"))
        host = checks.name("host", self.host)
        serve(place, host, self.port, self.allow_host, cache * 10**6, rate)

    def show(self, result: None) -> str:
        return ""


_OWN: tuple[type[Operation[Any]], ...] = (
    *(View, Install, Mcp, Hook, Daemon, Doctor),
    *(Serve, CreateToken, ListTokens, RevokeToken),
)
COMMANDS = OPERATIONS | {command.name: command for command in _OWN}
