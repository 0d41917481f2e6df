"""From a model's name, as a user writes it, to an object that the whole process shares."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from engrain.base.errors import EngrainError
from engrain.base.files import path_of
from engrain.inference.embedder import Embedder
from engrain.inference.language_model import LanguageModel
from engrain.inference.minilm import MINILM, REPOSITORY

if TYPE_CHECKING:
    from engrain.inference.endpoint import Endpoint

EMBEDDER, LLM, DEVICE = "ENGRAIN_EMBEDDER", "ENGRAIN_LLM", "ENGRAIN_DEVICE"
SHARED_MODELS = 8  # of each kind


def device_named(choice: str | None, environment: Mapping[str, str]) -> str:
    """With no choice, as with each function here, the environment makes it."""
    device = environment.get(DEVICE, "") if choice is None else choice
    if not re.fullmatch(r"|auto|cpu|mps|cuda(:\d+)?", name := str(device).strip().lower()):
        where = DEVICE if choice is None else "device"
        raise EngrainError(f"{where} is {device!r}. Set it to auto, cpu, cuda, cuda:N or mps.")
    return name or "auto"


def embedder_named(
    choice: str | os.PathLike[str] | None, device: str, environment: Mapping[str, str]
) -> Embedder | None:
    where = EMBEDDER if choice is None else "embedder"
    choice = environment.get(EMBEDDER, "") if choice is None else choice
    # Never by looking: a checkout could hold a folder with the name of a model on the hub.
    if not isinstance(choice, str) or Path(choice).is_absolute() or choice.startswith((".", "~")):
        folder = path_of(where, choice)
        if not os.path.isdir(folder):  # noqa: PTH112 - it raises nothing
            raise EngrainError(f"{where} is {folder}, which is not a folder. Name the model's.")
        return _local(folder, device)
    name = choice.strip()
    if name.lower() == "none":
        return None
    if name in ("", REPOSITORY):
        if device not in ("auto", "cpu"):
            raise EngrainError(
                f"The default embedder runs on the CPU, not on {device}. Leave the device at auto, "
                f"or set {where} to a model such as sentence-transformers/all-MiniLM-L6-v2."
            )
        return MINILM
    if name.startswith("openai:"):
        return _remote(_endpoint(EMBEDDER, name, environment))
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII):
        return _local(name, device)
    raise EngrainError(
        f"{where} names no model. Set it to OWNER/MODEL on Hugging Face, a folder that starts "
        "with ./ or /, openai:MODEL or none."
    )


def language_model_named(
    choice: str | None, environment: Mapping[str, str]
) -> LanguageModel | None:
    name = (environment.get(LLM, "") if choice is None else choice).strip()
    if name.lower() in ("", "none"):
        return None
    if not name.startswith(("openai:", "anthropic:")):  # not quoted, in case it is a key
        raise EngrainError(
            f"{LLM if choice is None else 'llm'} must be openai:MODEL, anthropic:MODEL or none. "
            f"For Ollama, llama.cpp or vLLM, use openai:MODEL and set {LLM}_URL."
        )
    return _chat(_endpoint(LLM, name, environment))


def _endpoint(variable: str, name: str, environment: Mapping[str, str]) -> Endpoint:
    from engrain.inference.endpoint import Endpoint

    vendor, _, model = name.partition(":")
    return Endpoint.read(variable, vendor, model.strip(), environment)


@lru_cache(SHARED_MODELS)
def _local(source: str | Path, device: str) -> Embedder:
    from engrain.inference.local import LocalEmbedder

    return LocalEmbedder(source, device)


@lru_cache(SHARED_MODELS)
def _remote(endpoint: Endpoint) -> Embedder:
    from engrain.inference.remote import RemoteEmbedder

    return RemoteEmbedder(endpoint)


@lru_cache(SHARED_MODELS)
def _chat(endpoint: Endpoint) -> LanguageModel:
    from engrain.inference.chat import AnthropicChat, OpenAIChat

    return OpenAIChat(endpoint) if endpoint.vendor == "openai" else AnthropicChat(endpoint)
