"""An engine on a server answers as one on a file does."""

import asyncio
import json
from datetime import date
from pathlib import Path

import msgspec
import pytest
from daemons import until
from helpers import SHOP, WORDS, cli, write
from servers import new_token

from engrain import AsyncEngine, Config, Engine, EngrainError

RUNS = Path(__file__).parents[1] / "examples" / "runs.jsonl"


@pytest.fixture
def token(server, name):
    return new_token(server.store, f"{name}*", roles=["*"], authority="policy")


def plain(value):
    """Without the times at which it happened to be written."""
    if isinstance(value := msgspec.to_builtins(value), dict):
        return {key: plain(own) for key, own in value.items() if key not in ("at", "recorded_at")}
    return list(map(plain, value)) if isinstance(value, list | tuple) else value


def tried(call, *arguments, **options):
    try:
        return call(*arguments, **options)
    except EngrainError as error:
        return str(error)


def of_memory(engine, name, folder):
    engine.namespace(f"{name}-rules").ingest_fact("No refunds on seats", constraint=True)
    engine = engine.namespace(name, [f"{name}-rules"])
    yield engine.ingest_fact("The user is Kim", "identity", at=date(2025, 3, 1))
    yield (price := engine.ingest_fact("Seats cost ten", key="price"))
    yield engine.ingest_fact("Two seats cost twenty", depends_on=price.id)
    yield engine.ingest_fact("Seats cost twelve", key="price", authority="policy")
    yield engine.ingest_fact("Seats are free for staff", audience="hr")
    yield engine.ingest_fact("Seats may go", scope="draft")
    yield [engine.ingest_turn(f"About seat {n}.", speaker="Kim", session="s") for n in range(4)]
    yield engine.compact(keep=1)
    yield (skill := engine.ingest_skill("Book a seat", "1. Ask\n2. Pay", triggers="booking"))
    yield engine.report_outcome(skill.id, True)
    yield engine.distill(RUNS)
    yield engine.find_skills("book a seat"), engine.find_skills(k=2)
    yield engine.import_file(write(folder, {"a.csv": "text\nTrains have seats\n"}) / "a.csv")
    for options in ({}, {"roles": ["hr"]}, {"scopes": "draft"}, {"now": "2020-01-01"}):
        yield engine.retrieve("seats cost", 9, **options)
        yield engine.build_context("seats cost", session="s", **options)
    yield engine.acting_as("agent").ingest_fact("Seats cost one", key="price")
    yield tried(engine.acting_as("agent").retract, "m4"), tried(engine.get, "m999")
    yield tried(engine.ingest_fact, "Odd", at="01/02/2026"), tried(engine.forget)
    yield engine.history("price"), engine.get(f"{name}-rules/m1"), engine.memories(limit=3)
    yield engine.confirm("m3"), engine.retract("m3"), engine.forget("m1"), engine.flush()
    yield engine.memories(past=True, limit=7), engine.get("m1"), engine.status().memory.facts
    yield tried(engine.fold_at(1).fold_at, 3), tried(engine.fold_at, -1)
    past = engine.fold_at(2)
    yield past.retrieve("seats"), past.frontier, engine.frontier, engine.status().memory.turns
    engine.export("skills", folder / "skills")
    yield sorted(own.name for own in (folder / "skills").iterdir())
    yield engine.namespace(f"{name}-new").import_file(folder / "skills").added
    yield engine.forget(everything=True)


@pytest.mark.parametrize("config", [WORDS, Config(embedder=None, count_tokens=len)])
def test_the_memory_methods_give_the_same_results(server, name, token, tmp_path, config):
    with Engine(config=config) as here, Engine(server.url, token=token, config=config) as there:
        runs = of_memory(here, name, tmp_path / "a"), of_memory(there, name, tmp_path / "b")
        for expected, found in zip(*runs, strict=True):
            assert plain(found) == plain(expected)


def of_code(engine, root):
    def seen():
        engine.update()
        contexts = [engine.build_context(focus="vat"), engine.build_context("duty", budget=300)]
        return contexts, engine.explain("vat"), engine.impact("RATE"), engine.retrieve(stale=True)

    yield engine.ingest_fact("Duty is a fifth", key="duty", about="vat")
    yield engine.ingest_fact("`Cart.total` rounds duty", depends_on="m1")
    yield engine.ingest_fact("Duty is a quarter", key="duty")  # it inherits the tie
    yield engine.ingest_skill("Raise the duty", ["Edit RATE"], about=["RATE"])
    yield seen()
    write(root, {"shop/tax.py": "RATE = 0.2\ndef vat(amount):\n    return amount * RATE + 1\n"})
    yield seen()
    assert engine.get("m3").about[0].state == "changed"
    yield engine.retrieve("duty"), engine.history("duty"), engine.memories(), engine.find_skills()
    yield engine.confirm("m3"), engine.ingest_fact("Duty is a quarter", key="duty", about="RATE")
    yield seen(), tried(engine.ingest_fact, "Lost", about="nothing")
    engine.export("json", root.parent / "out.json", memories=True)
    yield json.loads((root.parent / "out.json").read_text())["links"]


def test_a_project_resolves_about_against_its_own_checkout(server, name, token, tmp_path):
    a, b = (write(tmp_path / own, SHOP) for own in "ab")
    there = Engine.for_project(b, store=server.url, namespace=name, token=token, config=WORDS)
    with Engine.for_project(a, config=WORDS) as here, there:
        for expected, found in zip(of_code(here, a), of_code(there, b), strict=True):
            assert plain(found) == plain(expected)
    assert not (b / ".engrain" / "memory.db").exists()


def test_the_commands_the_daemon_and_the_hooks_take_a_url(server, name, token, shop):
    def run(*arguments, **options):
        settings = {"ENGRAIN_STORE": server.url, "ENGRAIN_NAMESPACE": name, "ENGRAIN_TOKEN": token}
        return cli(*arguments, cwd=shop, **settings, **options).stdout

    assert "about shop/tax.py::vat" in run("remember", "Duty is a fifth", "--about", "vat")
    run("daemon", "start")
    assert "shop/tax.py::vat] Duty is a fifth" in run("context", "--focus", "vat")
    assert f"{server.url} (namespace {name})" in run("status")
    event = {"session_id": "s", "cwd": str(shop), "prompt": "Is the duty a fifth?"}
    said = until(lambda: run("hook", "UserPromptSubmit", stdin=json.dumps(event)), 20)
    assert "vat] Duty is a fifth" in said


def test_async(server, name, token):
    async def run():
        async with AsyncEngine(server.url, namespace=name, token=token) as engine:
            await asyncio.gather(*(engine.ingest_turn(f"{n}", speaker="a") for n in range(8)))
            return engine.frontier

    assert asyncio.run(run()) == 8


def test_what_cannot_work_says_why(server, name, token, tmp_path):
    with pytest.raises(EngrainError, match="ENGRAIN_TOKEN"):
        Engine(server.url)
    with Engine(server.url, namespace=name, token=token) as engine:
        for call, message in [
            (engine.batch, "no batches"),
            (lambda: engine.export("log", tmp_path / "log"), "does not give out its log"),
            (lambda: engine.namespace("default").retrieve("a"), "not for 'default'"),
            (lambda: engine.ingest_fact("a", about="f"), "needs code"),
            (lambda: engine.ingest_fact("\ud800"), "cannot be sent"),
        ]:
            with pytest.raises(EngrainError, match=message):
                call()
    with pytest.raises(EngrainError, match="closed"):
        engine.get("m1")
    with Engine(server.url, token="wrong") as engine, pytest.raises(EngrainError, match="revoked"):
        engine.get("m1")
