"""Checking a running daemon, for `doctor`."""

from __future__ import annotations

import json
import os
from typing import Any

from engrain.base.errors import EngrainError
from engrain.interfaces.daemon import control
from engrain.interfaces.daemon.client import NoAnswerError, ask, request
from engrain.service.checkup import Finding


def clear_if_unfit(root: str) -> Finding | None:
    try:
        ask([root], request("hello", root, root=root), seconds=control.HUNG_SECONDS)
    except NoAnswerError as error:
        if error.why == "hung":
            return _stopped(control.stop(root, patience=0), "did not answer")
        if error.why == "older":
            return _stopped(control.stop(root), "was of an older version")
    return None


def bring_up_to_date(root: str, store: str | None, found: list[Finding]) -> Finding:
    """`found` is what this process has seen for itself."""

    def result(name: str) -> Any:
        arguments = [name, "--json", f"--root={root}", *([f"--store={store}"] if store else [])]
        reply = ask([root], request("command", os.getcwd(), arguments=arguments))
        if reply["status"]:
            raise EngrainError(reply["error"])
        return json.loads(reply["output"])

    try:
        result("update")
        status = result("status")
    except NoAnswerError as error:
        return Finding("Daemon", "ok", "a newer one runs" if error.why == "newer" else "none runs")
    works_here = any(own.subject == "Embedder" and own.state == "ok" for own in found)
    if status["memory"]["embedder_failure"] and works_here:
        return _stopped(control.stop(root), "could not load the model")
    return Finding("Daemon", "ok", f"process {status['daemon']['pid']}")


def _stopped(pid: int | None, fault: str) -> Finding:
    return Finding("Daemon", "repaired", f"stopped process {pid}, which {fault}")
