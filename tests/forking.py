"""Running the command line in a process of its own, forked from one that has done the imports."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(
    ["__main__", "engrain.engine", "engrain.interfaces.cli.running", "engrain.transfer.importing"]
)


def forked(arguments, cwd, environment, stdin):
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("in", "out", "error")]
        streams[0].write_text(stdin, "utf-8")
        process = _context.Process(target=_run, args=(arguments, cwd, environment, streams))
        process.start()
        process.join()
        printed = (own.read_text("utf-8") for own in streams[1:])
        return subprocess.CompletedProcess(arguments, process.exitcode, *printed)


def _run(arguments, cwd, environment, streams):
    from engrain.interfaces.cli import main

    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
    sys.stdin = os.fdopen(0, encoding="utf-8")
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    sys.exit(main(arguments))
