"""Asking git about a checkout without letting the checkout's settings run anything."""

from __future__ import annotations

import os
import shutil
import subprocess
from pathlib import Path

from engrain.base.errors import EngrainError
from engrain.base.text import one_line

_SAFE = ("core.fsmonitor=false", "safe.bareRepository=explicit")
# A partial clone fetches what it lacks, by a command that its settings may name. Only the
# environment outranks their `protocol.NAME.allow`.
_SETTLED = {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "none"}
# Set when we run inside a git hook, where they would point us at another repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_PATIENCE_SECONDS = 120


class NoRepositoryError(EngrainError):
    pass


def git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    """Git's output. Exit status 1, by which some commands answer "no", is not a failure."""
    program = shutil.which("git")
    if program is None or not Path(program).is_absolute():  # a relative one may be the checkout's
        raise EngrainError(f"{folder} is in a git checkout, and git is not installed. Install git.")
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    try:
        done = subprocess.run(
            [program, *(part for setting in _SAFE for part in ("-c", setting)), *arguments],
            cwd=folder,
            env=environment | _SETTLED,
            input=given,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise EngrainError(f"git could not be run in {folder}: {error}.") from error
    if done.returncode in (0, 1):
        return done.stdout
    said = one_line(" ".join(done.stderr.decode(errors="replace").split()))
    failure = NoRepositoryError if "not a git repository" in said else EngrainError
    raise failure(f"git failed in {folder}: {said}")


def listed(folder: Path, *arguments: str) -> list[str]:
    """The paths that `git ls-files` prints, relative to the folder."""
    return os.fsdecode(git(folder, "ls-files", "-z", *arguments)).split("\0")[:-1]
