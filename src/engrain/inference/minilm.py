"""The default embedder: all-MiniLM-L6-v2 in int8 on ONNX Runtime, loaded on first need."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future

import numpy as np

from engrain.base.arrays import Floats
from engrain.base.errors import logger
from engrain.inference.embedder import RETRY_SECONDS

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # pinned, as stored vectors must stay valid
FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
MAX_TOKENS = 256  # what the model was trained to read
MAX_CHARACTERS = 16 * MAX_TOKENS  # spares the tokenizer text that would be cut anyway
HUB_PATIENCE_SECONDS = 5


class ModelUnavailableError(Exception):
    def __init__(self, cause: str, *, reported: bool) -> None:
        super().__init__(
            f"{REPOSITORY} could not be loaded ({cause}). It is downloaded once from "
            "huggingface.co; set ENGRAIN_EMBEDDER=none to do without it."
        )
        self.reported = reported


class MiniLM:
    name = f"{REPOSITORY}:int8"

    def __init__(self) -> None:
        self._loading = threading.Lock()
        self._model: _Model | None = None
        self._failure: str | None = None
        self._retry_at = 0.0

    def __repr__(self) -> str:
        return "MiniLM()"

    def embed(self, texts: Sequence[str]) -> Floats:
        model = self._model or self._load()
        # One at a time: with int8 weights, a vector depends on what else is in its batch.
        return np.stack([model.vector(text) for text in texts])

    def _load(self) -> _Model:
        with self._loading:
            reported = self._failure is not None
            if self._model is None and time.monotonic() >= self._retry_at:
                try:
                    self._model = _Model(*_files())
                except Exception as error:
                    self._failure = str(error).strip().split("\n")[0][:200] or type(error).__name__
                    self._retry_at = time.monotonic() + RETRY_SECONDS
            if self._model is None:
                raise ModelUnavailableError(str(self._failure), reported=reported)
            return self._model


class _Model:
    def __init__(self, tokenizer_file: str, weights_file: str) -> None:
        import onnxruntime
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_file(tokenizer_file)
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # one short text gains little from more, and they spin
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            weights_file, options, providers=["CPUExecutionProvider"]
        )

    def vector(self, text: str) -> Floats:
        ids = np.array([self._tokenizer.encode(text[:MAX_CHARACTERS]).ids], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        return np.asarray(self._session.run(None, inputs)[0][0].mean(axis=0))


def _files() -> list[str]:
    """The model's files, from the hub's cache with no network if they are there."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = [try_to_load_from_cache(REPOSITORY, file, revision=REVISION) for file in FILES]
    if all(isinstance(path, str) for path in cached):
        return list(map(str, cached))
    _probe_hub()
    logger.warning("Downloading the embedding model %s (23 MB), this once.", REPOSITORY)
    return [hf_hub_download(REPOSITORY, file, revision=REVISION) for file in FILES]


def _probe_hub() -> None:
    """Fail soon if the hub is out of reach: a download retries, and a name lookup can hang."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    answer: Future[object] = Future()

    def ask() -> None:
        try:
            url = hf_hub_url(REPOSITORY, FILES[0], revision=REVISION)
            answer.set_result(get_hf_file_metadata(url, timeout=2 * HUB_PATIENCE_SECONDS))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        answer.result(HUB_PATIENCE_SECONDS)
    except TimeoutError:
        raise TimeoutError(f"no answer in {HUB_PATIENCE_SECONDS} seconds") from None


MINILM = MiniLM()
"""Shared by every engine in the process."""
