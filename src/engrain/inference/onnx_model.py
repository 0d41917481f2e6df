"""Running an embedding model on ONNX Runtime, on the CPU."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import tokenizers

from engrain.base.arrays import Floats
from engrain.base.errors import EngrainError
from engrain.inference.recipe import Recipe

_POOLING: dict[str, Callable[[Floats, Any], Any]] = {
    "cls": lambda tokens, places: tokens[0],
    "lasttoken": lambda tokens, places: tokens[-1],
    "max": lambda tokens, places: tokens.max(axis=0),
    "mean": lambda tokens, places: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens, places: tokens.sum(axis=0) / len(tokens) ** 0.5,
    "weightedmean": lambda tokens, places: np.average(tokens, axis=0, weights=places + 1),
}
_INPUTS: dict[str, Callable[[list[int]], Any]] = {
    "input_ids": lambda ids: ids,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.arange(len(ids)),
}
_TYPES: dict[str, Any] = {
    "tensor(int32)": np.int32,
    "tensor(float)": np.float32,
    "tensor(bool)": np.bool_,
}
_POOLED = "sentence_embedding"  # the output of a graph that holds all of the model's modules
_TOKENS = ("last_hidden_state", "token_embeddings")
_PLAIN_MODULES = {"Transformer", "Pooling", "Normalize"}
_OTHERWISE = "Use the original model, with the gpu extra."


class OnnxModel:
    device = "cpu"

    def __init__(self, folder: Path, weights: str, recipe: Recipe) -> None:
        self._recipe = recipe
        self._tokenizer = _tokenizer(folder / "tokenizer.json", recipe.max_tokens)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # one short text gains little from more, and they spin
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(folder / weights), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = {i.name: _TYPES.get(i.type, np.int64) for i in self._session.get_inputs()}
        outputs = [output.name for output in self._session.get_outputs()]
        self._output = next((name for name in (_POOLED, *_TOKENS) if name in outputs), outputs[0])
        lacking = set(self._inputs) - set(_INPUTS)
        if self._output != _POOLED:
            lacking |= {module.kind for module in recipe.modules} - _PLAIN_MODULES
            lacking |= set(recipe.pooling) - set(_POOLING)
        if lacking:
            raise EngrainError(f"its ONNX file needs {min(lacking)}, unknown here. {_OTHERWISE}")

    def vectors(self, texts: Sequence[str], prompt: str) -> Floats:
        # The prompt's closing token is not part of the longer text's start.
        skipped = len(self._ids(prompt)) - 1 if prompt and not self._recipe.pools_prompt else 0
        # One at a time: with int8 weights, a vector depends on what else is in its batch.
        return np.stack([self._vector(self._ids(prompt + text), skipped) for text in texts])

    def _ids(self, text: str) -> list[int]:
        text = self._recipe.cut(text)
        return list(self._tokenizer.encode(text.lower() if self._recipe.lowercases else text).ids)

    def _vector(self, ids: list[int], skipped: int) -> Floats:
        ids = ids or [0]  # an empty text, if the tokenizer adds no marks of its own
        inputs: dict[str, Any] = {
            name: np.array([_INPUTS[name](ids)], kind) for name, kind in self._inputs.items()
        }
        output = np.asarray(self._session.run([self._output], inputs)[0][0], np.float32)
        if output.ndim == 1:
            return output
        places = np.arange(min(skipped, len(ids) - 1), len(ids))
        tokens = output[places[0] :]
        return np.concatenate([_POOLING[mode](tokens, places) for mode in self._recipe.pooling])


def _tokenizer(file: Path, max_tokens: int) -> Any:
    """tokenizers 1.0 changed its interface, and the gpu extra needs an earlier one."""
    library: Any = tokenizers
    tokenizer = library.Tokenizer.from_file(str(file))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding, tokenizer.truncation = None, library.Truncation(max_tokens)
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return tokenizer
