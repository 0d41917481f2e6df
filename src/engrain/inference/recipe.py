"""Reading how a model is meant to be run from the settings files beside its weights."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple

from engrain.base.errors import EngrainError
from engrain.inference.prompts import Prompts, usual_prompts

USUAL_MAX_TOKENS = 512
_CHARACTERS_A_TOKEN = 16  # at most; it spares the tokenizer text that would be cut anyway
_UNLIMITED = 1_000_000  # a tokenizer with no limit gives a huge one

_OLDER_POOLING = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


class Module(NamedTuple):
    type: str
    path: str

    @property
    def kind(self) -> str:
        return self.type.rpartition(".")[2]


class Recipe(NamedTuple):
    max_tokens: int
    pooling: tuple[str, ...] = ("mean",)  # several are joined end to end
    pools_prompt: bool = True
    lowercases: bool = False
    prompts: Prompts = Prompts()
    modules: tuple[Module, ...] = ()

    def cut(self, text: str) -> str:
        return text[: _CHARACTERS_A_TOKEN * self.max_tokens]


def read_recipe(folder: Path, label: str) -> Recipe:
    listed = settings(folder / "modules.json", list)
    modules = tuple(Module(str(entry["type"]), str(entry["path"])) for entry in listed)
    pooler = next((module.path for module in modules if module.kind == "Pooling"), "1_Pooling")
    pooling = settings(folder / pooler / "config.json")
    modes = pooling.get("pooling_mode") or [m for k, m in _OLDER_POOLING.items() if pooling.get(k)]
    model, own = settings(folder / "config.json"), settings(folder / "sentence_bert_config.json")
    limits = (
        settings(folder / "tokenizer_config.json").get("model_max_length"),
        model.get("max_position_embeddings"),
    )
    limit = min((n for n in limits if n and 0 < n < _UNLIMITED), default=USUAL_MAX_TOKENS)
    return Recipe(
        max_tokens=int(own.get("max_seq_length") or limit),
        pooling=(modes,) if isinstance(modes, str) else tuple(modes or ["mean"]),
        pools_prompt=bool(pooling.get("include_prompt", True)),
        lowercases=bool(own.get("do_lower_case")),
        prompts=_prompts(folder) or usual_prompts(f"{label} {model.get('_name_or_path')}"),
        modules=modules,
    )


def settings(file: Path, shape: type = dict) -> Any:
    """Empty if the file is absent."""
    try:
        found = json.loads(file.read_bytes())
    except FileNotFoundError:
        return shape()
    except ValueError:
        found = None
    if not isinstance(found, shape):
        raise EngrainError(f"its {file.name} is damaged. Download the model again.")
    return found


def _prompts(folder: Path) -> Prompts | None:
    config = settings(folder / "config_sentence_transformers.json")
    given, default = config.get("prompts") or {}, config.get("default_prompt_name")

    def first(*names: str) -> str:
        return str(next(filter(None, map(given.get, (*names, default))), ""))

    prompts = Prompts(first("query"), first("document", "passage", "corpus"))
    return prompts if any(prompts) else None
