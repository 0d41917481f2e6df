"""The choices that hold for the life of an engine."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum

from engrain.base.errors import EngrainError
from engrain.base.progress import Progress, unreported
from engrain.inference import choices
from engrain.inference.embedder import Embedder
from engrain.inference.language_model import LanguageModel


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode()) // 4)


class _Default(Enum):
    FROM_ENVIRONMENT = "from the environment"


@dataclass(frozen=True, kw_only=True, init=False)
class Config:
    """A model may be given by name, as in its variable. The attribute is then its object."""

    embedder: Embedder | None
    """Finds memories by meaning: ENGRAIN_EMBEDDER, or else MiniLM. None uses words alone."""

    llm: LanguageModel | None
    """Refines what is written, in the background: ENGRAIN_LLM, or else None."""

    device: str
    """Where a named embedder runs: ENGRAIN_DEVICE, or else "auto" for CUDA, Metal or the CPU."""

    count_tokens: Callable[[str], int]
    """What a budget is counted in. By default a token is four bytes of UTF-8, rounded up."""

    progress: Progress
    """Called during long work with the name of a stage, the units done and the units in all."""

    auto_update: bool
    """Whether a project's code graph is brought up to date the first time that it is needed."""

    redact: bool
    """Whether well-known secrets and card numbers are taken out of a memory before it is stored."""

    layer_cache: bool
    """Whether parts of earlier contexts are reused. It changes the time, and never the result."""

    def __init__(
        self,
        *,
        embedder: Embedder | str | os.PathLike[str] | _Default | None = _Default.FROM_ENVIRONMENT,
        llm: LanguageModel | str | _Default | None = _Default.FROM_ENVIRONMENT,
        device: str | None = None,
        count_tokens: Callable[[str], int] = estimate_tokens,
        progress: Progress = unreported,
        auto_update: bool = True,
        redact: bool = True,
        layer_cache: bool = True,
    ) -> None:
        device = choices.device_named(device, os.environ)
        if isinstance(embedder, _Default | str | os.PathLike):
            chosen = None if isinstance(embedder, _Default) else embedder
            embedder = choices.embedder_named(chosen, device, os.environ)
        elif embedder is not None and not _has(embedder, "embed"):
            raise EngrainError(
                "embedder must be a model's name, None, or have a `name` and an `embed(texts)`."
            )
        if isinstance(llm, _Default | str):
            llm = choices.language_model_named(llm if isinstance(llm, str) else None, os.environ)
        elif llm is not None and not _has(llm, "complete"):
            raise EngrainError(
                "llm must be a model's name, None, or have a `name` and a "
                "`complete(instructions, prompt, schema)`."
            )
        for name, function in (("count_tokens", count_tokens), ("progress", progress)):
            if not callable(function):
                raise EngrainError(f"{name} must be a function. Leave it out for the default.")
        vars(self).update(
            embedder=embedder,
            llm=llm,
            device=device,
            count_tokens=count_tokens,
            progress=progress,
            auto_update=auto_update,
            redact=redact,
            layer_cache=layer_cache,
        )


def configured(environment: Mapping[str, str], progress: Progress = unreported) -> Config:
    """What `Config()` would be in another process, which has this environment."""
    device = choices.device_named(None, environment)
    return Config(
        embedder=choices.embedder_named(None, device, environment),
        llm=choices.language_model_named(None, environment),
        device=device,
        progress=progress,
    )


def _has(model: object, method: str) -> bool:
    # A name that is a property is left unread, as it may cost a look at the model's files.
    is_named = hasattr(type(model), "name") or hasattr(model, "name")
    return is_named and callable(getattr(model, method, None))
