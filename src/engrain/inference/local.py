"""An embedder that runs in this process, from a model on the hub or in a folder."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from engrain.base.arrays import Floats
from engrain.base.errors import EngrainError
from engrain.inference.centring import Centred, stamp
from engrain.inference.loading import Loader
from engrain.inference.prompts import usual_prompts
from engrain.inference.recipe import read_recipe

_ONNX_FILES = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")
_SETTINGS = (".json", ".txt", ".model")
_OTHER_FORMATS = ("onnx/", "openvino/", "coreml/", ".")
_GPU_EXTRA = "Install Engrain with its gpu extra"

_HUB_ADVICE = "Check the name (a folder starts with ./ or /), and that huggingface.co is in reach."
_FOLDER_ADVICE = "Check that the folder holds the whole of an embedding model."


class Plan(NamedTuple):
    onnx: str | None  # the weights, unless sentence-transformers is to run it
    files: tuple[str, ...]


class Loaded(NamedTuple):
    name: str
    device: str
    centred: Centred


class LocalEmbedder:
    def __init__(self, source: str | Path, device: str) -> None:
        """A string names a repository on the hub."""
        self._source, self._device = source, device
        self._label = source if isinstance(source, str) else source.name
        advice = _HUB_ADVICE if isinstance(source, str) else _FOLDER_ADVICE
        self._loader = Loader(self._label, self._load, advice)

    def __repr__(self) -> str:
        return f"LocalEmbedder({self._label!r})"

    @property
    def name(self) -> str:
        """Found with neither the network nor the model. It has no stamp until there are files."""
        if self._loader.model:
            return self._loader.model.name
        from engrain.inference import hub

        with suppress(EngrainError, OSError):
            if isinstance(self._source, Path):
                return self._named(plan(hub.files_in(self._source), self._device), "")
            if listing := hub.kept_listing(self._source) or hub.cached_listing(self._source):
                return self._named(plan(listing.files, self._device), listing.revision)
        return self._label

    @property
    def device(self) -> str:
        return self._loader.loaded().device

    def embed(self, texts: Sequence[str]) -> Floats:
        return self._loader.loaded().centred.embed(texts, are_questions=False)

    def embed_questions(self, texts: Sequence[str]) -> Floats:
        return self._loader.loaded().centred.embed(texts, are_questions=True)

    def _load(self) -> Loaded:
        from engrain.inference import hub
        from engrain.inference.onnx_model import OnnxModel
        from engrain.inference.torch_model import TorchModel

        if isinstance(self._source, Path):
            folder, revision = self._source, ""
            chosen = plan(hub.files_in(folder), self._device)
        else:
            listing = hub.listing(self._source)
            chosen, revision = plan(listing.files, self._device), listing.revision
            folder = hub.fetch(self._source, revision, chosen.files, self._label)
        name, recipe = self._named(chosen, revision), read_recipe(folder, self._label)
        model = (
            OnnxModel(folder, chosen.onnx, recipe)
            if chosen.onnx
            else TorchModel(folder, recipe, self._device)
        )
        return Loaded(name, model.device, Centred(model.vectors, recipe.prompts))

    def _named(self, chosen: Plan, revision: str) -> str:
        contents = revision or [_digest(Path(self._source, file)) for file in chosen.files]
        mark = stamp(chosen.files, contents, tuple(usual_prompts(self._label)))
        return f"{self._label}:{'onnx' if chosen.onnx else 'torch'}@{mark}"


def plan(files: Sequence[str], device: str) -> Plan:
    """Which runtime takes a model with these files, and which of them it reads."""
    own = sorted(file for file in files if not file.startswith(_OTHER_FORMATS))
    settings = [file for file in own if file.endswith(_SETTINGS)]
    tensors = [file for file in own if file.endswith(".safetensors")]
    graphs = sorted(file for file in files if file.endswith(".onnx"))
    onnx = next((file for file in (*_ONNX_FILES, *graphs) if file in graphs), None)
    fits_onnx = onnx and "tokenizer.json" in files and device in ("auto", "cpu")
    fits_torch = tensors and find_spec("sentence_transformers")
    has_more_layers = any("/" in file for file in tensors)  # which an ONNX file often leaves out
    if fits_torch and (device != "cpu" or has_more_layers or not fits_onnx):
        return Plan(None, (*settings, *tensors))
    if onnx and fits_onnx:  # large weights lie beside the graph, under a longer name
        return Plan(onnx, (*settings, *sorted(file for file in files if file.startswith(onnx))))
    if tensors:
        need = "it has no ONNX file" if device in ("auto", "cpu") else f"it is to run on {device}"
        raise EngrainError(f"{need}, so it needs sentence-transformers. {_GPU_EXTRA}.")
    if onnx and "tokenizer.json" in files:
        raise EngrainError(
            "an ONNX model runs on the CPU. Set ENGRAIN_DEVICE=auto, or use the original model."
        )
    raise EngrainError(
        "it has neither safetensors weights nor an ONNX file with a tokenizer.json, and pickled "
        "weights are never loaded. Choose a model that has one of those."
    )


def _digest(file: Path) -> str:
    status = file.stat()
    return _digest_of_version(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(256)
def _digest_of_version(file: Path, *version: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
