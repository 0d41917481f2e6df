"""A hash of this program's own source, under which its derived files are kept."""

from __future__ import annotations

from functools import cache
from hashlib import sha256
from pathlib import Path


@cache
def source_hash(folders: tuple[str, ...]) -> bytes:
    """No one has to remember to raise a version: any change to these packages changes it."""
    digest = sha256()
    for folder in folders:
        for path in sorted((Path(__file__).parents[1] / folder).rglob("*")):
            if path.suffix in (".py", ".scm"):
                digest.update(path.read_bytes())
    return digest.digest()
