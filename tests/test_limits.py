"""Each limit that the docs state: at it the input is taken, and one past it is not."""

import pytest
from helpers import SHOP, project, write

from engrain import EngrainError
from engrain.code import worker
from engrain.code.tasks import Extract


def names(count):
    return [f"n{number}" for number in range(count)]


CALLS = {
    "key": (1000, lambda e, n: e.ingest_fact("x", key="k" * n)),
    "source": (1000, lambda e, n: e.ingest_fact("x", source="s" * n)),
    "scope": (1000, lambda e, n: e.ingest_fact("x", scope="s" * n)),
    "role": (1000, lambda e, n: e.ingest_fact("x", audience=["r" * n])),
    "speaker": (1000, lambda e, n: e.ingest_turn("x", speaker="s" * n)),
    "session": (1000, lambda e, n: e.ingest_turn("x", speaker="s", session="s" * n)),
    "namespace": (1000, lambda e, n: e.namespace("n" * n).ingest_fact("x")),
    "query": (100_000, lambda e, n: e.retrieve("q" * n)),
    "steps": (200, lambda e, n: e.ingest_skill("s", names(n))),
    "triggers": (200, lambda e, n: e.ingest_skill("s", "x", triggers=names(n))),
    "tools": (200, lambda e, n: e.ingest_skill("s", "x", tools=names(n))),
    "trigger": (10_000, lambda e, n: e.ingest_skill("s", "x", triggers=["t" * n])),
    "tool": (10_000, lambda e, n: e.ingest_skill("s", "x", tools=["t" * n])),
    "description": (10_000, lambda e, n: e.ingest_skill("s", "x", description="d" * n)),
    "authority": (1_000_000, lambda e, n: e.ingest_fact("x", authority=n)),
    "year": (9999, lambda e, n: e.get(e.ingest_fact("x", at=f"{n}-12-31T23:59:59Z").id)),
    "k": (10_000, lambda e, n: e.retrieve("x", n)),
    "page": (10_000, lambda e, n: e.memories(limit=n)),
    "budget": (10_000_000, lambda e, n: e.build_context("x", budget=n)),
    "depth": (8, lambda e, n: e.build_context("x", depth=n)),
    "keep": (1_000_000_000, lambda e, n: e.compact(keep=n)),
}


@pytest.mark.parametrize("name", CALLS)
def test_arguments(engine, name):
    limit, call = CALLS[name]
    engine.ingest_fact("x marks the spot")
    call(engine, limit)
    frontier = engine.frontier
    with pytest.raises(EngrainError):
        call(engine, limit + 1)
    assert engine.frontier == frontier


def test_files_to_import(engine, tmp_path):
    write(
        tmp_path, {f"{line}.csv": "Title\n" * (line - 1) + "text,key\nx,k\n" for line in (30, 31)}
    )
    assert engine.import_file(tmp_path / "30.csv").added == 1
    with pytest.raises(EngrainError, match="header"):
        engine.import_file(tmp_path / "31.csv")
    with (tmp_path / "sparse").open("wb") as file:
        file.truncate(1_000_000_001)
    with pytest.raises(EngrainError, match="1,000,000,000 bytes"):
        engine.import_file(tmp_path / "sparse")


def test_ties_and_fragments(tmp_path):
    def concept(name="c", description="d"):
        return {"name": name, "description": description}

    def relation(name):
        return {"source": "vat", "relation": "uses", "target": name}

    fields = [
        (2000, lambda n: {"summary": "s" * n}),
        (20, lambda n: {"concepts": list(map(concept, names(n)))}),
        (100, lambda n: {"concepts": [concept("c" * n)]}),
        (1000, lambda n: {"concepts": [concept(description="d" * n)]}),
        (50, lambda n: {"relations": list(map(relation, names(n)))}),
        (50, lambda n: {"cites": names(n)}),
    ]
    many = "".join(f"def {name}(): ...\n" for name in names(51))
    with project(tmp_path, {**SHOP, "many.py": many}) as engine:
        assert len(engine.get(engine.ingest_fact("x", about=names(50)).id).about) == 50
        with pytest.raises(EngrainError, match="50"):
            engine.ingest_fact("y", about=names(51))
        unit = engine.plan_enrichment().chunks[0][0]
        entry = {"path": unit.path, "content": unit.content, "summary": "s"}
        for limit, field in fields:
            assert engine.ingest_enrichment({"units": [entry | field(limit)]}).written
            with pytest.raises(EngrainError, match=f"<= {limit}"):
                engine.ingest_enrichment({"units": [entry | field(limit + 1)]})
        with pytest.raises(EngrainError, match="the limit is 5,000"):
            engine.ingest_enrichment({"units": [entry] * 5001})


@pytest.mark.parametrize(
    ("reader", "limit", "source"),
    [
        ("reStructuredText", 50_000, lambda n: "Words\n" + "\n" * (n - 1)),
        ("Python", 5000, lambda n: "#" * n + "\n"),
        (
            "Python",
            100,
            lambda n: "".join(" " * i + "def f():\n" for i in range(n)) + " " * n + "1",
        ),
    ],
)
def test_source_and_documents(reader, limit, source):
    at, past = (worker.extract(Extract(reader, source(n).encode())) for n in (limit, limit + 1))
    assert not isinstance(at, str)
    assert f"{limit:,}" in past


def test_an_import_that_runs_out_of_memory_says_so(engine, monkeypatch):
    monkeypatch.setattr("engrain.transfer.importing.read_bytes", lambda *_: bytes(2**60))
    with pytest.raises(EngrainError, match="too large for the memory"):
        engine.import_file("facts.json")
