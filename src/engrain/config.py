"""The choices that hold for the life of an engine."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from engrain.base.errors import EngrainError
from engrain.base.progress import Progress, unreported
from engrain.inference.embedder import Embedder
from engrain.inference.language_model import LanguageModel
from engrain.inference.minilm import MINILM


def estimate_tokens(text: str) -> int:
    return -(-len(text.encode()) // 4)


def default_embedder(environment: Mapping[str, str] = os.environ) -> Embedder | None:
    choice = environment.get("ENGRAIN_EMBEDDER", "").strip()
    if choice.lower() == "none":
        return None
    if choice:
        raise EngrainError(
            f"ENGRAIN_EMBEDDER is {choice!r}. Set it to none for no model, or unset it for MiniLM."
        )
    return MINILM


@dataclass(frozen=True, kw_only=True)
class Config:
    embedder: Embedder | None = field(default_factory=default_embedder)
    """Finds memories by meaning. MiniLM unless ENGRAIN_EMBEDDER=none; None uses words alone."""

    llm: LanguageModel | None = None
    """Refines what is written, in the background."""

    count_tokens: Callable[[str], int] = estimate_tokens
    """What a budget is counted in. By default a token is four bytes of UTF-8, rounded up."""

    progress: Progress = unreported
    """Called during long work with the name of a stage, the units done and the units in all."""

    auto_update: bool = True
    """Whether a project's code graph is brought up to date the first time that it is needed."""

    redact: bool = True
    """Whether well-known secrets and card numbers are taken out of a memory before it is stored."""

    layer_cache: bool = True
    """Whether parts of earlier contexts are reused. It changes the time, and never the result."""

    def __post_init__(self) -> None:
        if self.embedder is not None and not isinstance(self.embedder, Embedder):
            raise EngrainError("embedder must be None, or have a `name` and an `embed(texts)`.")
        for name in ("count_tokens", "progress"):
            if not callable(getattr(self, name)):
                raise EngrainError(f"{name} must be a function. Leave it out for the default.")
