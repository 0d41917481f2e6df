"""The protocol for language models."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class LanguageModel(Protocol):
    @property
    def name(self) -> str:
        """It is logged as the source of all that the model writes."""

    def complete(self, instructions: str, prompt: str, schema: Mapping[str, Any]) -> str:
        """An answer in JSON that should fit the JSON Schema. It is checked, so it need not.

        On a failure it raises, with a message for the user. It must end by itself in time.
        """
