"""Loading a model on first need, once for all the engines that share it."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from engrain.base.errors import EngrainError
from engrain.inference.embedder import RETRY_SECONDS

Model = TypeVar("Model")


class ModelUnavailableError(EngrainError):
    reported = False


class Loader(Generic[Model]):
    def __init__(self, label: str, load: Callable[[], Model], advice: str) -> None:
        """`advice` follows any failure but an `EngrainError`, which gives its own."""
        self._label, self._load, self._advice = label, load, advice
        self._loading = threading.Lock()
        self.model: Model | None = None
        self._failure: str | None = None
        self._retry_at = 0.0

    def loaded(self) -> Model:
        with self._loading:
            reported = self._failure is not None
            if self.model is None and time.monotonic() >= self._retry_at:
                try:
                    self.model = self._load()
                except Exception as error:
                    self._failure = self._worded(error)
                    self._retry_at = time.monotonic() + RETRY_SECONDS
            if self.model is None:
                failure = ModelUnavailableError(self._failure)
                failure.reported = reported
                raise failure
            return self.model

    def _worded(self, error: Exception) -> str:
        if isinstance(error, EngrainError):
            return f"{self._label} cannot be used: {error}"
        cause = str(error).strip().split("\n")[0][:200] or type(error).__name__
        return f"{self._label} could not be loaded ({cause}). {self._advice}"
