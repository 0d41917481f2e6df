"""Working out every edit that an installation or a removal needs, before any is made."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.base.files import path_of
from engrain.code.checkout import default_root
from engrain.interfaces.hosts import commands, entries, files, json_text, toml_text
from engrain.interfaces.hosts.files import Edit, SettingsFile
from engrain.interfaces.hosts.table import Event, Host
from engrain.service.operation import Workplace


class Plan(NamedTuple):
    edits: list[Edit]
    notes: list[str]


def installation(host: Host, place: Workplace, events: tuple[Event, ...]) -> Plan:
    plan, root = Plan([], []), _root(host, place, needed=bool(events))
    options: dict[str, str | None] = {"--root": str(root)} if host.server_file else {}
    if root and host.names_its_project and _is_found_unaided(root):
        options["--root"] = None  # so that a worktree or a copy gets its own code
    file, key = _server_file(host, root)
    with _editing(file, plan) as settings:
        arguments = entries.set_server(settings, key, options | _memory_options(place))
    # The hooks must use the server's memory, even if only an earlier install named it.
    memory = {f: v for f in ("--store", "--namespace") if (v := commands.value_of(arguments, f))}
    if root and (hooks := _hooks_file(host, root, needed=bool(events))):
        if host.server_file and _is_found_unaided(root):
            options["--root"] = None
        with _editing(hooks, plan) as settings:
            entries.set_hooks(settings, host, events, options | memory)
            _note_wrapped(settings, host, plan)
        plan.notes.extend(filter(None, [host.about_hooks]))
    if any(edit.file.root for edit in plan.edits):
        plan.notes.append(
            "The project's files hold this machine's absolute paths. Keep them out of version "
            "control, or have each person run this command."
        )
    if not host.server_file:
        shared = f", each with the same {' and '.join(memory)}" if memory else ""
        plan.notes.append(f"The server is registered for all your {host.title} projects{shared}.")
    if any(edit.action != "keep" for edit in plan.edits):
        plan.notes.append(f"{host.title} takes up changes in its next session.")
    return plan


def removal(host: Host, place: Workplace) -> Plan:
    plan, root = Plan([], []), _root(host, place, needed=False)
    file, key = _server_file(host, root)
    with _editing(file, plan) as settings:
        entries.drop_server(settings, key)
    if not host.server_file and plan.edits[0].action != "keep":
        plan.notes.append(f"The server serves all your {host.title} projects, so all lose it.")
    if root and (hooks := _hooks_file(host, root, needed=False)):
        with _editing(hooks, plan) as settings:
            entries.drop_hooks(settings, host)
            _note_wrapped(settings, host, plan)
    if not (edits := [edit for edit in plan.edits if edit.action != "keep"]):
        looked = " or ".join(str(edit.file.path) for edit in plan.edits)
        plan.notes.append(f"There is nothing to remove from {looked}.")
    return Plan(edits, plan.notes)


@contextmanager
def _editing(file: SettingsFile, plan: Plan) -> Iterator[entries.Settings]:
    """Add to the plan whatever the block does to the file's settings."""
    is_toml = file.path.suffix == ".toml"
    with files.naming(file.path):
        file.require_trusted()
        before = (toml_text.parse if is_toml else json_text.parse)(file.text)
        yield (settings := deepcopy(before))
        if settings == before:
            plan.edits.append(Edit(file, file.text))
            return
        text = (toml_text.rewritten if is_toml else json_text.rewritten)(file.text, settings)
        is_spent = text.strip() in ("", "{}") and not file.is_link  # or the link would dangle
        plan.edits.append(Edit(file, None if is_spent else text))


def _root(host: Host, place: Workplace, *, needed: bool) -> Path | None:
    """None if there is no project here, and a user-wide server can do without."""
    try:
        return place.checkout().root
    except EngrainError:
        if needed or host.server_file or place.root is not None:
            raise
        return None


def _is_found_unaided(root: Path) -> bool:
    """Whether a hook that starts here settles on it, rather than on a checkout around it."""
    with suppress(EngrainError):
        return default_root(root) == root
    return False


def _memory_options(place: Workplace) -> dict[str, str]:
    options = {}
    if place.store is not None:
        if place.store == ":memory:":
            raise EngrainError("The server and the hooks need a store in a file. Name one.")
        if re.search(r"://[^/@]*:.*@|://.*password=", place.store):
            raise EngrainError(
                "The settings would hold that password. Put it in ~/.pgpass instead."
            )
        is_url = "://" in place.store
        options["--store"] = place.store if is_url else str(path_of("store", place.store))
    if place.namespace != Workplace.namespace:
        options["--namespace"] = checks.name("namespace", place.namespace)
    return options


def _server_file(host: Host, root: Path | None) -> tuple[SettingsFile, str]:
    """With the key under which it lists servers."""
    if host.server_file and root:
        return files.read(root / host.server_file, root), "mcpServers"
    home = path_of("CODEX_HOME", os.environ.get("CODEX_HOME") or "~/.codex")
    return files.read(home / "config.toml", None), toml_text.SERVERS


def _hooks_file(host: Host, root: Path, *, needed: bool) -> SettingsFile | None:
    """None if it has no part in this, and so must not stand in the way."""
    try:
        file = files.read(root / host.hooks_file, root)
    except EngrainError:
        if needed:
            raise
        return None
    return file if needed or commands.calls_hook(file.text.replace("\\", ""), r"\w+") else None


def _note_wrapped(settings: entries.Settings, host: Host, plan: Plan) -> None:
    for line in entries.wrapped_hooks(settings, host):
        plan.notes.append(f"This hook is a command of your own, so it is left as it is: {line}")
