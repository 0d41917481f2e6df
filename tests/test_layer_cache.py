"""The layer cache changes how long a context takes, and nothing else."""

import random
from contextlib import suppress

import pytest
from helpers import SHOP, WORDS, cli, project, write

from engrain import Config, Engine, EngrainError
from engrain.context import cache
from engrain.interfaces.cli import main

UNCACHED = Config(embedder=None, layer_cache=False)
TERMS = ["vat", "total", "receipt", "customer"]


def lookups(engine):
    status = engine.status().layer_cache
    return status.hits, status.misses


def change(pick, engine, root):
    a, b = pick.choices(TERMS, k=2)
    some = f"m{pick.randint(1, engine.frontier + 1)}"
    fact = {
        "key": pick.choice([None, a]),
        "scope": pick.choice(["global", "global", "draft"]),
        "audience": pick.choice([(), (), "ops"]),
        "at": pick.choice(["2020-01-01", "2022-01-01"]),
    }
    source = f"from shop.tax import vat\ndef {a}_{b}():\n    return {pick.choice(TERMS)}(1)"
    changes = [
        *[lambda: engine.ingest_fact(f"The {a} needs a {b}", **fact)] * 3,
        lambda: engine.ingest_fact(f"So {b} follows", depends_on=some, **fact),
        lambda: engine.ingest_turn(f"Is the {a} a {b}?", speaker="Noor", at=fact["at"]),
        lambda: engine.retract(some),
        lambda: engine.forget(some),
        *[lambda: write(root, {f"{a}.py": source})] * 2,
        lambda: (root / f"{a}.py").rename(root / f"{b}.py"),
        lambda: (root / f"{a}.py").unlink(),
    ]
    with suppress(EngrainError, FileNotFoundError):  # it may name what is not there
        pick.choice(changes)()


CHOICES = {
    "query": ["vat", "customer total", "total customer", "Noor receipt", None],
    "focus": [None, "Cart", "shop/tax.py"],
    "budget": [80, 4000],
    "gather": ["adaptive", "fixed"],
    "depth": [None, 0, 1, 3],
    "scopes": [(), "draft"],
    "roles": [(), "ops"],
    "now": ["2021-01-01", "2999-01-01"],
}


@pytest.mark.parametrize("seed", range(2))
def test_cached_equals_uncached(tmp_path, seed):
    pick = random.Random(seed)
    request = {name: options[0] for name, options in CHOICES.items()}
    for _ in range(3):
        with project(tmp_path, SHOP) as cached, project(tmp_path, config=UNCACHED) as plain:
            for _ in range(10):
                change(pick, cached, tmp_path)
                cached.update()
                plain.update()
                # One argument changes at a time, so that one that is missing from a key shows.
                for name in pick.sample(sorted(CHOICES), 5):
                    assert cached.build_context(**request) == plain.build_context(**request)
                    request[name] = pick.choice(CHOICES[name])
                past = pick.randint(0, cached.frontier)
                ours, theirs = (e.fold_at(past).build_context(**request) for e in (cached, plain))
                assert ours == theirs
            assert min(lookups(cached)) > 10


def test_a_batch_that_was_undone_leaves_nothing_to_reuse(engine, tmp_path):
    # An imported row has the same UUID each time, so both logs end alike.
    write(tmp_path, {"facts.csv": "text\nParking is free\n"})
    with pytest.raises(KeyError), engine.batch():
        engine.ingest_fact("Lunch is at noon")
        engine.import_file(tmp_path / "facts.csv")
        assert engine.build_context("lunch").items
        raise KeyError
    engine.ingest_fact("The sky is blue")
    engine.import_file(tmp_path / "facts.csv")
    assert engine.build_context("lunch").text == ""


def test_code_is_not_ranked_again_after_an_unrelated_fact(tmp_path, capsys, monkeypatch):
    # Each context makes two lookups: one for code and one for memory.
    with project(tmp_path, SHOP) as engine:
        first = engine.build_context("vat")
        assert lookups(engine) == (0, 2)
        engine.ingest_fact("Lunch is at noon")
        assert engine.build_context("vat").text == first.text
        assert lookups(engine) == (1, 3)
        engine.ingest_fact("Parking is free")
    assert cli("context", "vat", cwd=tmp_path).stdout == first.text
    monkeypatch.setenv("ENGRAIN_EMBEDDER", "none")
    main(["status", "--root", str(tmp_path)])
    assert "33% of 6 lookups hit" in capsys.readouterr().out
    with project(tmp_path, {"eu.py": "def vat_abroad(): ..."}) as engine:
        assert "vat_abroad" in engine.build_context("vat").text
        assert lookups(engine) == (2, 6)


def test_it_can_be_turned_off(tmp_path):
    with project(tmp_path, SHOP, UNCACHED) as engine:
        engine.build_context("vat")
        assert engine.status().layer_cache.hit_rate is None
    assert not (tmp_path / ".engrain/layers.db").exists()


def test_it_is_bounded_and_the_oldest_go_first(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 3000)
    with project(tmp_path, SHOP) as engine:
        for n in range(40):
            engine.build_context(f"vat {n}")
            assert 0 < engine.status().layer_cache.stored_bytes <= 3000
        engine.build_context("vat 0")
        assert lookups(engine)[0] == 0
    with project(tmp_path) as engine:
        engine.build_context("vat 1")
        assert lookups(engine)[0] == 0
        engine.build_context("vat 39")
        assert lookups(engine)[0] == 1


DAMAGE = {
    "emptied": lambda data: b"",
    "replaced": lambda data: b"not a database" * 99,
    "cut short": lambda data: data[: len(data) // 2],
    "zeroed after its first page": lambda data: data[:4096].ljust(len(data), b"\0"),
    "an output altered": lambda data: data[:8180] + b"\xff" * 4 + data[8184:],
    "a column renamed": lambda data: data.replace(b"packed BLOB", b"pecked BLOB"),
    "its schema not text": lambda data: data.replace(b"CREATE TABLE", b"CREATE \xff\xfeBLE"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_made_again(tmp_path, damage):
    with project(tmp_path, SHOP) as engine:
        expected = engine.build_context("vat")
    file = tmp_path / ".engrain/layers.db"
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    for hits in (0, 1):
        with Engine.for_project(tmp_path, config=WORDS) as engine:
            assert engine.build_context("vat") == expected
            assert lookups(engine)[0] == hits


def test_a_file_that_cannot_be_made_is_done_without(tmp_path):
    (tmp_path / ".engrain/layers.db").mkdir(parents=True)
    with project(tmp_path, SHOP) as engine:
        assert engine.build_context("vat") == engine.build_context("vat")
        assert lookups(engine) == (2, 2)
