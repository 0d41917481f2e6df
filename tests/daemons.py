"""Driving a real daemon, and making sure that none outlives its test."""

import json
import os
import shutil
import time

from helpers import cli

from engrain.interfaces.daemon import client


def until(condition, seconds=60):
    """The condition's first true value. The limit only keeps a failure from hanging the suite."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def command(root, *arguments, **fields):
    """What the thin client would get, without the cost of a process."""
    message = client.request("command", str(root), arguments=list(map(str, arguments)))
    return client.ask([str(root)], message | fields)


def result(root, *arguments):
    reply = command(root, *arguments, "--json")
    assert reply["status"] == 0, reply
    return json.loads(reply["output"])


def status(root):
    return result(root, "status")


def found(root, name):
    return [row["id"] for row in result(root, "query", name)["symbols"] if row["id"].endswith(name)]


def start(root, *options, **environment):
    """The daemon's process id, once its graph is ready and any watches are in place."""
    done = cli("daemon", "start", "--json", *options, cwd=root, **environment)
    assert done.returncode == 0, done.stderr
    until(lambda: status(root)["graph_state"] == "ready")
    until(lambda: (own := status(root)["daemon"])["watching"] != "events" or own["watches"])
    return json.loads(done.stdout)["pid"]


def is_listening(root):
    try:
        client.connect([str(root)]).close()
    except client.NoAnswerError:
        return False
    return True


def stalled_git(folder):
    """An environment whose git lists no files until `folder / "go"` exists."""
    script = folder / "git"
    script.write_text(
        f'#!/bin/sh\ncase "$*" in *--cached*) while [ -d "{folder}" ] && [ ! -e "{folder}/go" ];'
        f' do sleep 0.05; done;; esac\nexec "{shutil.which("git")}" "$@"\n'
    )
    script.chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
