"""Engrain: the memory of an AI agent. What is not named here is private, and may change."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from engrain.base.version import VERSION as __version__

if _TYPE_CHECKING:
    from engrain.async_engine import AsyncEngine
    from engrain.base.anchors import Tie
    from engrain.base.errors import EngrainError
    from engrain.code.results import Update
    from engrain.config import Config
    from engrain.context.fingerprints import Diff, Fingerprint, diff, fingerprint_context
    from engrain.context.results import Context, Item
    from engrain.engine import Engine
    from engrain.enrichment.results import Enriched, Plan
    from engrain.inference.embedder import Embedder
    from engrain.inference.language_model import LanguageModel
    from engrain.memory.results import (
        Compacted,
        Distilled,
        Flushed,
        Forgotten,
        Hit,
        Imported,
        Memory,
        Page,
        Retracted,
        Skill,
        Written,
    )
    from engrain.questions.results import CallPath, Explanation, Impact, Matches
    from engrain.status import Status

__all__ = [
    "AsyncEngine",
    "CallPath",
    "Compacted",
    "Config",
    "Context",
    "Diff",
    "Distilled",
    "Embedder",
    "Engine",
    "EngrainError",
    "Enriched",
    "Explanation",
    "Fingerprint",
    "Flushed",
    "Forgotten",
    "Hit",
    "Impact",
    "Imported",
    "Item",
    "LanguageModel",
    "Matches",
    "Memory",
    "Page",
    "Plan",
    "Retracted",
    "Skill",
    "Status",
    "Tie",
    "Update",
    "Written",
    "__version__",
    "diff",
    "fingerprint_context",
]

# Imported on first use: the CLI and the parser processes must not pay for NumPy to start.
_HOMES = {
    "async_engine": ("AsyncEngine",),
    "base.anchors": ("Tie",),
    "base.errors": ("EngrainError",),
    "code.results": ("Update",),
    "config": ("Config",),
    "context.fingerprints": ("Diff", "Fingerprint", "diff", "fingerprint_context"),
    "context.results": ("Context", "Item"),
    "engine": ("Engine",),
    "enrichment.results": ("Enriched", "Plan"),
    "inference.embedder": ("Embedder",),
    "inference.language_model": ("LanguageModel",),
    "memory.results": (
        "Compacted",
        "Distilled",
        "Flushed",
        "Forgotten",
        "Hit",
        "Imported",
        "Memory",
        "Page",
        "Retracted",
        "Skill",
        "Written",
    ),
    "questions.results": ("CallPath", "Explanation", "Impact", "Matches"),
    "status": ("Status",),
}

if not _TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(_import_module(f"engrain.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'engrain' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
