"""Where a checkout's daemon listens, and which build of Engrain this is."""

from __future__ import annotations

import os
import socket
import stat
from _blake2 import blake2b  # hashlib would load OpenSSL, at a tenth of a client's time

from engrain.base import version


def has_sockets() -> bool:
    return hasattr(socket, "AF_UNIX") and hasattr(os, "fork")


def build() -> list[int]:
    """Orders installations: by version, and then by when they were installed."""
    numbers = [int(part) for part in version.VERSION.split(".") if part.isdecimal()]
    try:
        installed = os.stat(version.__file__).st_mtime_ns
    except OSError:
        installed = 0
    return [*[*numbers, 0, 0, 0][:3], installed]


def private_folder(*, create: bool = False) -> str:
    """This user's own. Hosts pass on different environments, so none is consulted."""
    if not hasattr(os, "getuid"):
        folder = os.path.join(os.path.expanduser("~"), ".engrain-sessions")
        os.makedirs(folder, exist_ok=True)
        return folder
    folder = f"/tmp/engrain-{os.getuid()}"
    if create:
        os.makedirs(folder, 0o700, exist_ok=True)
    status = os.lstat(folder)
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} is not a folder that is yours alone. Remove it")
    return folder


def private_path(key: str, suffix: str, *, create: bool = False) -> str:
    """A short path, as a socket's must be, for a key such as a checkout's real path."""
    name = blake2b(key.encode(errors="surrogatepass"), digest_size=12).hexdigest()
    return os.path.join(private_folder(create=create), name + suffix)


def possible_roots(root: str | None, folder: str) -> list[str]:
    """Without running git: the root if it is given, or else each folder that might be it."""
    if root is not None:
        return [os.path.realpath(os.path.join(folder, os.path.expanduser(root)))]
    found = [os.path.realpath(folder)]
    while not os.path.lexists(os.path.join(found[-1], ".git")):
        if (above := os.path.dirname(found[-1])) == found[-1]:
            break
        found.append(above)
    return found


def option(arguments: list[str], name: str) -> str | None:
    """The value of `--name` or else of its variable, found without loading the parser."""
    found, flag = os.environ.get(f"ENGRAIN_{name.upper()}") or None, f"--{name}"
    for argument, following in zip(arguments, [*arguments[1:], None], strict=False):
        if argument == "--":
            break
        if argument == flag:
            found = following
        elif argument.startswith(f"{flag}="):
            found = argument.partition("=")[2]
    return found
