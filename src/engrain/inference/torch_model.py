"""Running an embedding model with sentence-transformers, in batches, on a GPU if there is one."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engrain.base.arrays import Floats
from engrain.base.errors import EngrainError
from engrain.inference.recipe import Recipe, settings

GPU_BATCH, CPU_BATCH = 64, 8
"""A batch is padded to its longest text, which costs a CPU more than the batch saves."""

_KNOWN_MODULES = {"Transformer", "Pooling", "Normalize", "Dense", "LayerNorm", "StaticEmbedding"}


class TorchModel:
    def __init__(self, folder: Path, recipe: Recipe, device: str) -> None:
        _refuse_code(folder, recipe)
        import torch
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

        self.device = chosen_device(
            device, torch.cuda.device_count(), has_metal=torch.backends.mps.is_available()
        )
        self._recipe, self._running = recipe, threading.Lock()
        had_bar = logging.is_progress_bar_enabled()
        logging.disable_progress_bar()
        try:
            self._model = SentenceTransformer(
                str(folder),
                device=self.device,
                trust_remote_code=False,
                local_files_only=True,
                # In full precision, devices agree closely enough to share stored vectors.
                model_kwargs={"use_safetensors": True, "dtype": torch.float32},
            )
        finally:
            if had_bar:
                logging.enable_progress_bar()

    def vectors(self, texts: Sequence[str], prompt: str) -> Floats:
        cut = [self._recipe.cut(text) for text in texts]
        size = CPU_BATCH if self.device == "cpu" else GPU_BATCH
        with self._running:  # its tokenizer cannot be shared between threads
            made = self._model.encode(cut, prompt=prompt, batch_size=size, show_progress_bar=False)
        return np.asarray(made, np.float32)


def chosen_device(wanted: str, cuda_devices: int, *, has_metal: bool) -> str:
    cuda = ["cuda", *(f"cuda:{n}" for n in range(cuda_devices))] if cuda_devices else []
    present = [*cuda, *["mps"] * has_metal, "cpu"]
    if wanted not in ("auto", *present):
        raise EngrainError(
            f"PyTorch finds no {wanted} device. Set ENGRAIN_DEVICE to auto or {', '.join(present)}."
        )
    return present[0] if wanted == "auto" else wanted


def _refuse_code(folder: Path, recipe: Recipe) -> None:
    """The libraries import what a model's settings name, and fall back on pickled weights."""
    for module in recipe.modules:
        if (
            not module.type.startswith("sentence_transformers.")
            or module.kind not in _KNOWN_MODULES
        ):
            raise EngrainError(
                f"it needs the code {module.type}, which is never run. Choose another."
            )
    for part in {folder, *(folder / module.path for module in recipe.modules)}:
        config = settings(part / "config.json")
        kernels = (str(value) for key, value in config.items() if key.endswith("_implementation"))
        activation = str(config.get("activation_function", ""))
        is_foreign = "." in activation and not activation.startswith("torch.nn.")
        if is_foreign or any("/" in kernel for kernel in kernels):
            raise EngrainError("its config.json names code, which is never run. Choose another.")
        if any(part.glob("pytorch_model*.bin")) and not any(part.glob("*.safetensors")):
            raise EngrainError("some of its weights are pickled. Convert them to safetensors.")
