"""`engrain hook EVENT`, which a host runs and waits for: it is quick, and never fails."""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from contextlib import suppress

from engrain.interfaces.daemon import address
from engrain.interfaces.daemon.client import Message, NoAnswerError, ask, request

DEADLINE_SECONDS = 0.8
IN_PROCESS_SECONDS = 4.0  # with no daemon, the engine has to be loaded each time
KEPT_SECONDS = 14 * 86_400

_OPENED = "opened"  # stands among the ids once the opening has been given
_EVENTS = {
    "sessionstart": "SessionStart",
    "userpromptsubmit": "UserPromptSubmit",
    "stop": "Stop",
    "sessionend": "SessionEnd",
}


def run(arguments: list[str]) -> int:
    """The work is done on a thread, so that nothing it waits for can hold the host up."""
    worker = threading.Thread(target=_quietly, args=[arguments], daemon=True)
    worker.start()
    worker.join(DEADLINE_SECONDS if address.has_sockets() else IN_PROCESS_SECONDS)
    if worker.is_alive():
        os._exit(0)
    return 0


def _quietly(arguments: list[str]) -> None:
    try:
        _run(arguments)
    except Exception as error:
        with suppress(Exception):
            print(f"engrain: the hook did nothing: {error}", file=sys.stderr)


def _run(arguments: list[str]) -> None:
    spelling = "".join(filter(str.isalpha, "".join(arguments[:1]))).lower()
    if (event := _EVENTS.get(spelling)) is None:
        raise ValueError(f"name one of the events {', '.join(_EVENTS.values())}.")
    told = json.loads((b"" if sys.stdin.isatty() else sys.stdin.buffer.read()).strip() or b"{}")
    root, store, namespace = (address.option(arguments, n) for n in ("root", "store", "namespace"))
    folders = [
        os.environ.get("CLAUDE_PROJECT_DIR"),
        told.get("cwd"),
        *told.get("workspace_roots", ()),
    ]
    folder = os.path.abspath(next(filter(None, folders), "."))
    root, store = (
        os.path.abspath(os.path.expanduser(own)) if own and "://" not in own else own
        for own in (root, store)
    )
    session = str(told.get("session_id") or told.get("conversation_id") or "default")
    roots = address.possible_roots(root, folder)

    # What the session has been told: ids only, so that forgetting need not reach this file.
    record = address.private_path(
        repr((roots[-1], store, namespace, session)), ".given", create=True
    )
    if event == "SessionStart" and told.get("source") != "resume":
        _start_afresh(record)
    given = _read(record)
    if event in ("Stop", "SessionEnd"):
        moment = {"transcript": told.get("transcript_path")}
    else:
        moment = {"opens": _OPENED not in given, "prompt": told.get("prompt") or "", "given": given}
    message = request(
        "hook",
        folder,
        root=root,
        store=store,
        namespace=namespace or "default",
        replace=True,
        values={"session": session, **moment},
    )
    reply = _answered(roots, message) if address.has_sockets() else _answered_here(message)
    if reply["status"]:
        raise ValueError(reply["error"])
    if reply["output"]:
        is_cursor = "workspace_roots" in told
        added = {"hookEventName": event, "additionalContext": reply["output"]}
        output = (
            {"additional_context": reply["output"]} if is_cursor else {"hookSpecificOutput": added}
        )
        print(json.dumps(output), flush=True)
    if "opens" in moment:
        with open(record, "a") as file:
            file.write("".join(f"{id}\n" for id in (_OPENED, *reply["ids"]) if id not in given))


def _answered(roots: list[str], message: Message) -> Message:
    with suppress(NoAnswerError):
        return ask(roots, message)
    from engrain.interfaces.daemon.control import spawn

    while True:  # until the deadline, since an older daemon may still be making way
        with spawn(message["root"], message["folder"], watch=True) as outcome:
            if failure := outcome.read():
                raise ValueError(failure.decode(errors="replace"))
        with suppress(NoAnswerError):
            return ask(roots, message)


def _answered_here(message: Message) -> Message:
    from pathlib import Path

    import msgspec

    from engrain.code.checkout import default_root
    from engrain.interfaces.daemon.desk import Desk, Request

    desk = Desk(os.path.realpath(message["root"] or default_root(Path(message["folder"]))))
    try:
        return desk.answer(msgspec.convert(message, Request), lambda event: None)
    finally:
        desk.resident.close()


def _read(record: str) -> list[str]:
    with suppress(FileNotFoundError), open(record) as file:
        return file.read().split()
    return []


def _start_afresh(record: str) -> None:
    """After a compaction the agent has lost what it was told. Old sessions' records go too."""
    for entry in os.scandir(os.path.dirname(record)):
        with suppress(FileNotFoundError):
            is_old = (
                entry.name.endswith(".given") and entry.stat().st_mtime < time.time() - KEPT_SECONDS
            )
            if is_old or entry.path == record:
                os.unlink(entry.path)
