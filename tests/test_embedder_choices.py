"""Embedders other than the default: from a folder, from the hub, and behind an endpoint."""

import hashlib
import json
import shutil
from importlib.util import find_spec

import numpy as np
import pytest
from daemons import result, start
from endpoints import serving
from helpers import cli, texts, write

from engrain import Config, Engine, EngrainError
from engrain.inference import local, minilm
from engrain.inference.onnx_model import OnnxModel
from engrain.inference.prompts import Prompts
from engrain.inference.recipe import Module, Recipe, read_recipe
from engrain.inference.torch_model import TorchModel, chosen_device

KEY = "sk-0123456789"
FACTS = ["The user keeps bees", "Rent is due monthly", "My car needs fixing", "Lunch is at noon"]
ASKED = {"honey": FACTS[0], "paying the landlord": FACTS[1], "a broken automobile": FACTS[2]}

needs_torch = pytest.mark.skipif(
    not find_spec("sentence_transformers"), reason="needs the gpu extra"
)


def described(folder, **files):
    names = {
        "pooling": "1_Pooling/config.json",
        "bert": "sentence_bert_config.json",
        "own": "config_sentence_transformers.json",
    }
    return write(folder, {names.get(k, f"{k}.json"): json.dumps(v) for k, v in files.items()})


def model_in(folder, **files):
    """The default's weights, as if they were another model's."""
    folder.mkdir(parents=True)
    (folder / "tokenizer.json").symlink_to(minilm.download() / "tokenizer.json")
    (folder / "model.onnx").symlink_to(minilm.download() / minilm.WEIGHTS)
    return described(folder, **files)


def check_ranking(config):
    """The right fact comes first, and a question about none of them finds few."""
    with Engine(config=config) as engine:
        for fact in FACTS:
            engine.ingest_fact(fact)
        assert {question: engine.retrieve(question)[0].text for question in ASKED} == ASKED
        assert len(engine.retrieve("quantum chromodynamics")) <= 1
        assert engine.build_context("honey").embedder == config.embedder.name


def vectors_of(asked):
    """MiniLM's, with so much in common that no cosine is under 0.7, like e5's."""
    own = minilm.MINILM.embed(asked.body["input"])
    rows = np.c_[own / np.linalg.norm(own, axis=1, keepdims=True), np.full(len(own), 2)].tolist()
    return 200, {"data": [{"index": n, "embedding": row} for n, row in enumerate(rows)][::-1]}


def remote(monkeypatch, server, model="tiny"):
    monkeypatch.setenv("ENGRAIN_EMBEDDER_URL", server.url)
    monkeypatch.setenv("ENGRAIN_EMBEDDER_KEY", KEY)
    return Config(embedder=f"openai:{model}")


def test_the_default_keeps_its_name():
    assert Config().embedder is Config(embedder="Xenova/all-MiniLM-L6-v2").embedder
    assert Config().embedder.name == "Xenova/all-MiniLM-L6-v2:int8"


def test_a_folders_model_ranks_and_is_named_for_its_contents(tmp_path, monkeypatch):
    folder = model_in(tmp_path / "mini")
    monkeypatch.chdir(tmp_path)
    name = Config(embedder="./mini").embedder.name
    check_ranking(Config(embedder=folder))
    assert name == Config(embedder=folder).embedder.name and name.startswith("mini:onnx@")
    moved = shutil.copytree(folder, tmp_path / "moved" / "mini", symlinks=True)
    assert Config(embedder=moved).embedder.name == name
    described(moved, pooling={"pooling_mode": "cls"})
    assert Config(embedder=moved).embedder.name != name


@pytest.mark.parametrize(
    ("label", "files", "expected"),
    [
        ("plain", {}, {}),
        ("e5-small-v2", {}, {"prompts": Prompts("query: ", "passage: ")}),
        ("e5-small-v2", {"own": {"prompts": {"query": "Q: "}}}, {"prompts": Prompts("Q: ", "")}),
        (
            "m",
            {"own": {"prompts": {"a": "A"}, "default_prompt_name": "a"}},
            {"prompts": ("A", "A")},
        ),
        ("m", {"pooling": {"pooling_mode_cls_token": True}}, {"pooling": ("cls",)}),
        ("m", {"pooling": {"include_prompt": False}}, {"pools_prompt": False}),
        ("m", {"bert": {"max_seq_length": 128}}, {"max_tokens": 128}),
        (
            "m",
            {
                "tokenizer_config": {"model_max_length": 1e30},
                "config": {"max_position_embeddings": 77},
            },
            {"max_tokens": 77},
        ),
    ],
)
def test_a_models_own_settings_are_read(label, files, expected, tmp_path):
    assert read_recipe(described(tmp_path, **files), label) == Recipe(512)._replace(**expected)


def test_onnx_follows_the_recipe():
    recipe = Recipe(6, pooling=("mean", "cls", "max"))
    model = OnnxModel(minilm.download(), minilm.WEIGHTS, recipe)
    mean, first, most = model.vectors(["keeps bees and sells honey"], "the user ").reshape(3, -1)
    assert np.array_equal(mean, minilm.MINILM.embed(["the user keeps bees"])[0])
    assert not np.allclose(first, mean) and (most >= np.maximum(first, mean)).all()
    with pytest.raises(EngrainError, match="needs Dense"):
        OnnxModel(minilm.download(), minilm.WEIGHTS, Recipe(6, modules=(Module("Dense", "2"),)))


BOTH = ["tokenizer.json", "onnx/model.onnx", "model.safetensors", "pytorch_model.bin", "own.py"]


@pytest.mark.parametrize(
    ("files", "device", "has_extra", "expected"),
    [
        (BOTH, "auto", False, ["tokenizer.json", "onnx/model.onnx"]),
        (BOTH, "cpu", True, ["tokenizer.json", "onnx/model.onnx"]),
        (BOTH, "auto", True, ["tokenizer.json", "model.safetensors"]),
        (BOTH, "cuda", False, "gpu extra"),
        (BOTH[2:], "auto", False, "no ONNX file.*gpu extra"),
        (BOTH[:2], "mps", True, "runs on the CPU"),
        (BOTH[3:], "auto", True, "pickled weights are never loaded"),
    ],
)
def test_the_runtime_suits_the_files_and_the_device(
    files, device, has_extra, expected, monkeypatch
):
    monkeypatch.setattr(local, "find_spec", lambda name: has_extra)
    if isinstance(expected, list):
        assert list(local.plan(files, device).files) == expected
    else:
        with pytest.raises(EngrainError, match=expected):
            local.plan(files, device)


def test_auto_prefers_cuda_then_metal():
    machines = [(2, True), (0, True), (0, False)]
    assert [chosen_device("auto", n, has_metal=m) for n, m in machines] == ["cuda", "mps", "cpu"]
    with pytest.raises(EngrainError, match="no cuda:1 device"):
        chosen_device("cuda:1", 1, has_metal=False)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"modules.json": '[{"type": "own.Transformer", "path": ""}]'}, "never run"),
        ({"config.json": '{"attn_implementation": "someone/kernel"}'}, "never run"),
        ({"pytorch_model.bin": ""}, "pickled"),
        ({"config.json": "{"}, "config.json is damaged"),
    ],
)
def test_a_model_cannot_bring_code(files, expected, tmp_path):
    with pytest.raises(EngrainError, match=expected):
        TorchModel(write(tmp_path, files), read_recipe(tmp_path, "m"), "cpu")


def test_a_model_on_the_hub_is_downloaded_once(tmp_path):
    folder, revision = model_in(tmp_path / "served"), "a" * 40

    def hub(asked):
        if asked.path.startswith("/api/models/acme/mini"):
            files = [{"rfilename": name} for name in ("model.onnx", "tokenizer.json", "own.py")]
            return 200, {"id": "acme/mini", "sha": revision, "siblings": files}
        data = (folder / asked.path.removeprefix(f"/acme/mini/resolve/{revision}/")).read_bytes()
        return 200, data, {"x-repo-commit": revision, "etag": hashlib.sha256(data).hexdigest()}

    with Engine(store := tmp_path / "m.db") as engine:
        engine.ingest_fact(FACTS[0])
    with serving(hub) as server:
        environment = {"HF_HOME": str(tmp_path / "cache"), "HF_ENDPOINT": server.url}
        environment["ENGRAIN_EMBEDDER"] = "acme/mini"
        first = cli("recall", "honey", "--store", store, cwd=tmp_path, **environment)
        assert FACTS[0] in first.stdout and "Downloading" in first.stderr
        server.asked.clear()
        second = cli("recall", "honey", "--store", store, cwd=tmp_path, **environment)
    assert (second.stdout, second.stderr, server.asked) == (first.stdout, "", [])


def test_an_endpoint_whose_cosines_are_all_high_does_not_make_everything_a_hit(monkeypatch):
    with serving(vectors_of) as server:
        config = remote(monkeypatch, server, "e5-small-v2")
        check_ranking(config)
    sent = [text for asked in server.asked for text in asked.body["input"]]
    assert {"query: honey", f"passage: {FACTS[0]}"} <= set(sent)
    assert KEY not in config.embedder.name + repr(config)
    monkeypatch.setenv("ENGRAIN_EMBEDDER_URL", f"{server.url}/other")
    assert Config(embedder="openai:e5-small-v2").embedder.name != config.embedder.name


def test_a_text_too_long_for_the_server_is_cut_and_a_failure_leaves_words(monkeypatch):
    def answer(asked):
        is_long = max(map(len, asked.body["input"])) > 200
        return (400, {"error": "input is too large"}) if is_long else vectors_of(asked)

    with serving(answer) as server, Engine(config=remote(monkeypatch, server)) as engine:
        engine.ingest_fact(long := "The user keeps bees. " * 30 + "Truly.")
        engine.ingest_fact(FACTS[1])
        assert engine.retrieve("honey")[0].text == long
        server.answer = lambda asked: (401, {"error": f"{KEY} is wrong"})
        assert texts(engine.retrieve("rent")) == [FACTS[1]]
        failure = engine.status().memory.embedder_failure
    assert failure == "openai:tiny was refused its key (HTTP 401). Check ENGRAIN_EMBEDDER_KEY"


def test_the_daemon_uses_each_callers_models_and_logs_no_key(shop, monkeypatch):
    start(shop)
    result(shop, "remember", FACTS[0])
    with serving(vectors_of) as server:
        monkeypatch.setenv("ENGRAIN_EMBEDDER", "openai:tiny")
        name = remote(monkeypatch, server).embedder.name
        context = result(shop, "context", "honey")
        assert FACTS[0] in context["text"] and context["embedder"] == name
        assert server.asked[0].headers["authorization"] == f"Bearer {KEY}"
        assert KEY not in json.dumps(result(shop, "status"))
    monkeypatch.setenv("ENGRAIN_EMBEDDER", "none")
    assert result(shop, "context", "honey")["embedder"] is None
    assert KEY not in (shop / ".engrain" / "daemon.log").read_text()


@needs_torch
@pytest.mark.parametrize("name", ["sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2"])
def test_sentence_transformers_ranks(name):
    config = Config(embedder=name)
    check_ranking(config)
    assert ":torch@" in config.embedder.name


@needs_torch
def test_a_multilingual_model_answers_across_languages():
    name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    asked = {
        "Wer hält Bienen?": FACTS[0],
        "¿Cuándo se paga el alquiler?": FACTS[1],
        "車の修理": FACTS[2],
    }
    with Engine(config=Config(embedder=name)) as engine:
        for fact in FACTS:
            engine.ingest_fact(fact)
        assert {question: engine.retrieve(question)[0].text for question in asked} == asked
