"""An engine that starts from snapshots is the same as one that folds the whole log."""

import random
from contextlib import suppress

import apsw
import numpy as np
import pytest
from helpers import WORDS

from engrain import Engine, EngrainError
from engrain.base.arrays import Column
from engrain.memory import snapshots
from engrain.memory.state import State

VOCABULARY = [
    "otter",
    "heron",
    "kestrel",
    "marten",
    "badger",
    "weasel",
    "plover",
    "curlew",
    "stoat",
    "vole",
]


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    monkeypatch.setattr(snapshots, "LEAST_EVENTS", 5)


def live_a_little(engine, chance, steps):
    for _ in range(steps):
        text, some = (
            " ".join(chance.sample(VOCABULARY, 3)),
            f"m{chance.randint(1, engine.frontier + 1)}",
        )
        when, scope = (
            f"202{chance.randrange(6)}-01-01",
            chance.choice(["global", "global", "draft"]),
        )
        actions = [
            (engine.ingest_fact, text, {"key": chance.choice("ab"), "at": when, "scope": scope}),
            (engine.ingest_fact, text, {"depends_on": some, "constraint": True}),
            (
                engine.ingest_fact,
                text,
                {"supersedes": some, "scope": scope, "expires": "2099-01-01"},
            ),
            (engine.ingest_fact, "otter heron", {"audience": ["hr"] * chance.randrange(2)}),
            (engine.ingest_turn, text, {"speaker": chance.choice("XY"), "at": when}),
            (engine.ingest_skill, "hunt", {"steps": [text]}),
            (engine.report_outcome, "hunt", {"success": True}),
            (chance.choice([engine.retract, engine.confirm, engine.confirm]), some, {}),
            (lambda keep: engine.compact(keep=keep), 1, {}),
        ]
        call, first, options = chance.choice(actions)
        with suppress(EngrainError):
            call(first, **options)


def plain(value):
    if isinstance(value, Column):
        return np.trim_zeros(value.values, "b").tolist()
    if isinstance(value, list):
        return list(map(plain, value))
    if type(value).__name__ in ("State", "Conversations", "Enrichments"):
        return {name: plain(own) for name, own in vars(value).items() if name != "_keyless"}
    return value


def all_about(engine):
    with engine._vantage.own.journal.reading() as state:
        held = plain(state)
    past = engine.fold_at(engine.frontier // 2).retrieve("otter vole", 9)
    with suppress(ZeroDivisionError), engine.batch():
        written = engine.ingest_fact("otter heron stoat marten")
        raise ZeroDivisionError
    return held, past, written, engine.build_context("heron", scopes="draft", session="default")


@pytest.mark.parametrize("seed", range(6))
def test_a_snapshot_changes_no_answer(tmp_path, request, monkeypatch, seed):
    store = tmp_path / "m.db" if seed else request.getfixturevalue("postgres").new_store()
    chance, applied, apply = random.Random(seed), [], State.apply
    for round in range(3):
        with Engine(store, config=WORDS) as engine:
            if round == 1:
                engine.forget(engine.memories(past=True).items[seed].id)
            live_a_little(engine, chance, 40)
            engine.retrieve("otter")
            live_a_little(engine, chance, 3)
    with Engine(store, config=WORDS) as engine, monkeypatch.context() as patch:
        patch.setattr(State, "apply", lambda *own: applied.append(own) or apply(*own))
        assert engine.frontier > 50 > len(applied)
        resumed = all_about(engine)
    monkeypatch.setattr(snapshots, "load", lambda *arguments: None)
    with Engine(store, config=WORDS) as engine:
        assert all_about(engine) == resumed


@pytest.mark.parametrize(
    "damage", ["x''", "substr(data, 1, 60)", "randomblob(500)", "cast(data || x'00' AS BLOB)"]
)
def test_a_damaged_snapshot_is_passed_over(tmp_path, damage):
    with Engine(store := tmp_path / "m.db", config=WORDS) as engine:
        live_a_little(engine, random.Random(0), 30)
        before = engine.retrieve("otter", 9)
    connection = apsw.Connection(str(store))
    connection.execute(f"UPDATE snapshots SET data = {damage}")
    assert connection.changes() == 3
    connection.close()
    with Engine(store, config=WORDS) as engine:
        assert engine.retrieve("otter", 9) == before


def test_nothing_forgotten_is_saved_again(tmp_path):
    with Engine(tmp_path / "m.db", config=WORDS) as engine:
        secret = engine.ingest_turn("Zanzibar", speaker="Quixote", session="Xanadu", scope="Oz-7")
        for forgets in (True, False):
            live_a_little(engine, random.Random(0), 30)
            engine.retrieve("otter")
            if forgets:
                engine.forget(secret.id)
    data = b"".join(own.read_bytes() for own in tmp_path.iterdir())
    assert not [word for word in (b"Zanzibar", b"Quixote", b"Xanadu", b"Oz-7") if word in data]
