"""Getting a model's files from the Hugging Face hub, and afterwards from its cache alone."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import huggingface_hub
import msgspec
from huggingface_hub import constants

from engrain.base.errors import logger
from engrain.base.files import write_atomically
from engrain.inference.deadline import within

PATIENCE_SECONDS = 5
"""A download retries for minutes, so the hub must first answer a small request this soon."""


class Listing(msgspec.Struct, frozen=True):
    revision: str
    files: tuple[str, ...]


def listing(repository: str) -> Listing:
    """What the repository held when it was first used, so that stored vectors stay valid."""
    if kept := kept_listing(repository):
        return kept
    try:
        model = within(PATIENCE_SECONDS, lambda: huggingface_hub.model_info(repository))
    except Exception:
        if cached := cached_listing(repository):  # another program has downloaded it
            return cached
        raise
    found = Listing(str(model.sha), tuple(file.rfilename for file in model.siblings or ()))
    with suppress(OSError):  # a cache may be read-only
        path = _listing_path(repository)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, [msgspec.json.encode(found)])
    return found


def kept_listing(repository: str) -> Listing | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_listing_path(repository).read_bytes(), type=Listing)
    return None


def cached_listing(repository: str) -> Listing | None:
    config = huggingface_hub.try_to_load_from_cache(repository, "config.json")
    if not isinstance(config, str):
        return None
    return Listing(Path(config).parent.name, files_in(Path(config).parent))


def files_in(folder: Path) -> tuple[str, ...]:
    """As deep as a model's parts lie."""
    paths = (path for pattern in ("*", "*/*") for path in folder.glob(pattern) if path.is_file())
    return tuple(sorted(path.relative_to(folder).as_posix() for path in paths))


def fetch(repository: str, revision: str, files: Sequence[str], title: str) -> Path:
    """The folder that holds these files."""
    paths = [
        huggingface_hub.try_to_load_from_cache(repository, file, revision=revision)
        for file in files
    ]
    if not all(isinstance(path, str) for path in paths):
        url = huggingface_hub.hf_hub_url(repository, files[0], revision=revision)
        ask = huggingface_hub.get_hf_file_metadata
        within(PATIENCE_SECONDS, lambda: ask(url, timeout=2 * PATIENCE_SECONDS))
        logger.warning("Downloading the embedding model %s, this once.", title)
        paths = [
            huggingface_hub.hf_hub_download(repository, file, revision=revision) for file in files
        ]
    return Path(str(paths[0])).parents[files[0].count("/")]


def _listing_path(repository: str) -> Path:
    return Path(constants.HF_ASSETS_CACHE, "engrain", f"{repository.replace('/', '--')}.json")
