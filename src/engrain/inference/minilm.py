"""The default embedder: all-MiniLM-L6-v2 in int8 on ONNX Runtime, loaded on first need."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from engrain.base.arrays import Floats
from engrain.inference.loading import Loader

if TYPE_CHECKING:
    from engrain.inference.onnx_model import OnnxModel

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # pinned, as stored vectors must stay valid
WEIGHTS = "onnx/model_quantized.onnx"
FILES = ("tokenizer.json", WEIGHTS)
MAX_TOKENS = 256  # what the model was trained to read

_ADVICE = "It is downloaded once from huggingface.co; set ENGRAIN_EMBEDDER=none to do without it."


class MiniLM:
    name = f"{REPOSITORY}:int8"

    def __init__(self) -> None:
        self._loader = Loader(REPOSITORY, _load, _ADVICE)

    def __repr__(self) -> str:
        return "MiniLM()"

    def embed(self, texts: Sequence[str]) -> Floats:
        return self._loader.loaded().vectors(texts, "")


def _load() -> OnnxModel:
    from engrain.inference.onnx_model import OnnxModel
    from engrain.inference.recipe import Recipe

    return OnnxModel(download(), WEIGHTS, Recipe(max_tokens=MAX_TOKENS))


def download() -> Path:
    """The model's folder, from the hub's cache with no network if it is there."""
    from engrain.inference import hub

    return hub.fetch(REPOSITORY, REVISION, FILES, f"{REPOSITORY} (23 MB)")


MINILM = MiniLM()
"""Shared by every engine in the process."""
