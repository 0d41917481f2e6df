"""Where each host keeps its servers and hooks, and which of its events Engrain uses."""

from __future__ import annotations

from typing import NamedTuple


class Event(NamedTuple):
    name: str  # as `engrain hook` takes it
    key: str  # as the host's settings spell it
    timeout: int  # in seconds


# Neither has a matcher, so SessionStart also fires after compaction.
_START = Event("SessionStart", "SessionStart", 5)
_PROMPT = Event("UserPromptSubmit", "UserPromptSubmit", 5)
# The first import of a long session takes longer than any prompt should wait.
_CAPTURE = (Event("Stop", "Stop", 30), Event("SessionEnd", "SessionEnd", 30))


class Host(NamedTuple):
    title: str
    server_file: str | None
    """In the project; None for Codex's config.toml, which serves all projects."""
    hooks_file: str
    context_events: tuple[Event, ...]
    capture_events: tuple[Event, ...] = ()
    flat_hooks: bool = False
    """Whether an event lists handlers, in a file with a version, rather than groups of them."""
    about_hooks: str = ""
    names_its_project: bool = False
    """Whether it tells a server which folder it is working in."""


HOSTS = {
    "claude-code": Host(
        "Claude Code",
        ".mcp.json",
        ".claude/settings.json",
        (_START, _PROMPT),
        _CAPTURE,
        names_its_project=True,
    ),
    "codex": Host(
        "Codex",
        None,
        ".codex/hooks.json",
        (_START, _PROMPT),
        about_hooks="Codex runs the hooks only once you have trusted them there.",
    ),
    "cursor": Host(
        "Cursor",
        ".cursor/mcp.json",
        ".cursor/hooks.json",
        (_START._replace(key="sessionStart"),),
        flat_hooks=True,
        about_hooks="In Cursor only sessionStart can add context, so there is no hook for prompts.",
    ),
}
