"""Engrain's entries in a host's settings, once those are plain values. All else is left alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeVar

from engrain.interfaces.hosts import commands
from engrain.interfaces.hosts.commands import HookCommand, Options
from engrain.interfaces.hosts.files import ContentError
from engrain.interfaces.hosts.table import Event, Host

NAME = "engrain"
Settings = dict[str, Any]
Container = TypeVar("Container", dict[str, Any], list[Any])


def set_server(settings: Settings, key: str, options: Options) -> list[str]:
    """Return the arguments that now follow `mcp`."""
    entry = _child(_child(settings, key, {}), NAME, {})
    if "url" in entry:
        raise ContentError(f"already has a remote server named {NAME}. Rename or remove that")
    command, *leading = commands.program()
    entry["command"] = command
    old = _child(entry, "args", [])
    if not all(isinstance(word, str) for word in old):
        raise ContentError(f"has args for {NAME} that are not all strings. Put each in quotes")
    own = commands.with_options(old[old.index("mcp") + 1 :] if "mcp" in old else [], options)
    entry["args"] = [*leading, "mcp", *own]
    return own


def drop_server(settings: Settings, key: str) -> None:
    servers = _checked(key, settings.get(key, {}), {})
    if NAME in servers and "url" not in _checked(NAME, servers[NAME], {}):
        del servers[NAME]
        if not servers:
            del settings[key]


def set_hooks(settings: Settings, host: Host, events: tuple[Event, ...], options: Options) -> None:
    """Bring the hooks that are there up to date, and add those of `events` that are not."""
    for _, handler in _handlers(settings, host):
        if command := commands.hook_command(handler.get("command")):
            handler["command"] = command.line(options)
    for event in events:
        held = (h.get("command") for key, h in _handlers(settings, host) if key == event.key)
        if any(commands.calls_hook(line, event.name) for line in held):
            continue
        entry: Settings = {"command": HookCommand(event.name).line(options)}
        entry["timeout"] = event.timeout
        if host.flat_hooks:
            settings.setdefault("version", 1)
        else:
            entry = {"hooks": [{"type": "command", **entry}]}
        _child(_child(settings, "hooks", {}), event.key, []).append(entry)


def drop_hooks(settings: Settings, host: Host) -> None:
    ours = [(key, handler) for key, handler in _handlers(settings, host) if _is_ours(handler)]
    for key, handler in ours:
        listed = settings["hooks"][key]
        if host.flat_hooks:
            listed.remove(handler)
        else:
            group = next(group for group in listed if handler in group.get("hooks", ()))
            group["hooks"].remove(handler)
            if not group["hooks"]:
                listed[:] = [other for other in listed if other is not group]
        if not listed:
            del settings["hooks"][key]
    if ours and not settings["hooks"]:
        del settings["hooks"]
        if host.flat_hooks and settings.keys() == {"version"}:
            settings.clear()


def wrapped_hooks(settings: Settings, host: Host) -> list[str]:
    """The commands of the user's own that call `engrain hook`."""
    others = (h.get("command") for _, h in _handlers(settings, host) if not _is_ours(h))
    return [str(line) for line in others if commands.calls_hook(line, r"\w+")]


def _is_ours(handler: Settings) -> bool:
    return commands.hook_command(handler.get("command")) is not None


def _handlers(settings: Settings, host: Host) -> Iterator[tuple[str, Settings]]:
    """Each with the key of its event."""
    for key, listed in _checked("hooks", settings.get("hooks", {}), {}).items():
        for entry in _checked(f"hooks.{key}", listed, []):
            entry = _checked(f"an entry of hooks.{key}", entry, {})
            inner = [entry] if host.flat_hooks else entry.get("hooks", [])
            for handler in _checked(f"the hooks in hooks.{key}", inner, []):
                yield key, _checked(f"a handler of hooks.{key}", handler, {})


def _child(parent: Settings, key: str, empty: Container) -> Container:
    return _checked(key, parent.setdefault(key, empty), empty)


def _checked(what: str, value: object, like: Container) -> Container:
    if not isinstance(value, type(like)):
        shape = "a list" if isinstance(like, list) else "an object"
        raise ContentError(f"has the wrong shape: {what} must be {shape}. Mend it")
    return value
