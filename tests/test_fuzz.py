"""Each reader takes mangled input or refuses it with an EngrainError, and the store still answers.

For a longer run: FUZZ_TIMES=100 FUZZ_SEED=7 pytest tests/test_fuzz.py
"""

import json
import os
import random
import socket
import traceback
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

import pytest
import test_traces
from daemons import start, status
from helpers import SHOP, WORDS, project, write
from linking import files_of
from mangling import mangled
from test_documents import DESIGN
from test_import_transcripts import ASK, REPLY, SUMMARY

from engrain import Engine, EngrainError
from engrain.base.frames import framed, read_frame
from engrain.code import languages, worker
from engrain.code.workers import Workers
from engrain.interfaces.cli.arguments import parse
from engrain.interfaces.cli.running import outcome_of
from engrain.interfaces.daemon import client

TIMES, SEED = int(os.environ.get("FUZZ_TIMES", 1)), os.environ.get("FUZZ_SEED", "0")
FOLDERS = {own.name for own in iter_modules(languages.__path__) if own.ispkg}
SLOW_TO_LOAD = {"c", "csharp", "kotlin", "php", "ruby", "scala"}  # left to the longer run
RUNS = Path(__file__).parents[1] / "examples" / "runs.jsonl"
FACTS = [
    {"id": "a", "text": "A seat is 40", "key": "seat", "at": "2025-02-25", "audience": ["staff"]},
    {"text": "Ten are 400", "depends_on": ["a"], "authority": 20, "expires": 1900000000},
    {"text": "A seat is 50", "supersedes": "a", "constraint": True, "kind": "fact", "scope": "x"},
]
CSV = 'ID;Text;Date;Depends on;Authority;Constraint\na;A seat is 40;25/02/2025;;user;x\nb;"Ten; 400";45000;a;20;no\n'
MANUAL = "Tax\n===\n\n.. py:function:: vat(amount)\n\nSee :func:`shop.tax.vat`::\n\n    vat(1)\n\nRate\n----\n``RATE``\n"


def fuzz(samples, cases, read):
    """Fails with one input for each place that raised anything but an EngrainError."""
    samples = [own if isinstance(own, bytes) else own.encode() for own in samples]
    pick, faults = random.Random(SEED), {}
    for sample in samples:
        read(sample)
    for _ in range(cases * TIMES):
        data = mangled(pick.choice(samples), pick)
        try:
            read(data)
        except EngrainError as error:
            assert str(error).strip()
        except Exception as error:
            place = "".join(traceback.format_tb(error.__traceback__)[-3:])
            faults.setdefault(place, f"{place}{error!r:.300}\nfrom {data!r:.600}")
    assert not faults, "\n\n".join(faults.values())


@pytest.fixture(autouse=True)
def extract_here(monkeypatch):
    """A worker would turn an extractor's exception into a skipped file."""

    def extract(self, tasks, count):
        return ((key, worker.extract(task)) for key, task in tasks)

    monkeypatch.setattr(Workers, "extract", extract)


@pytest.fixture
def saved(tmp_path):
    def saved(data, name="input"):
        return write(tmp_path, {name: data}) / name

    return saved


def check_store(engine, folder):
    """Every way of reading works, and so does a new fold of the log."""
    try:
        engine.build_context("seat vat release ticket", roles=["staff"], session="s")
        engine.find_skills()
        engine.status()
        for memory in engine.memories(past=True):
            engine.history(memory.id)
        with Engine(config=WORDS) as again:
            engine.export("log", folder / "again.jsonl")
            assert again.import_file(folder / "again.jsonl").added == engine.frontier
        engine.ingest_fact("A seat is 60", key="seat")
        engine.forget(everything=True)
    except EngrainError as error:
        raise AssertionError(f"the store no longer answers: {error}") from error


def fragment(engine):
    unit = next(u for chunk in engine.plan_enrichment().chunks for u in chunk if "cart" in u.path)
    entry = {
        "path": unit.path,
        "content": unit.content,
        "summary": "Adds up an order with vat.",
        "concepts": [{"name": "Late rounding", "description": "Keeps pennies."}],
        "relations": [{"source": "total", "relation": "implements", "target": "Late rounding"}],
        "cites": ["shop/tax.py::vat"],
    }
    return {"units": [entry]}


@pytest.fixture
def rich(tmp_path):
    """An engine with code, whose log has every kind of event that needs no language model."""
    with project(tmp_path / "shop", SHOP) as engine:
        old = engine.ingest_fact("A seat is 40", key="seat", about=["vat"], audience=["staff"])
        engine.ingest_fact("Ten seats are 400", depends_on=[old.id], expires="2100-01-01")
        engine.confirm(engine.ingest_fact("A seat is 50", key="seat", supersedes=[old.id]).id)
        engine.retract(engine.ingest_fact("Draft", scope="task").id)
        engine.forget(engine.ingest_fact("Secret", key="secret").id)
        for text in ("Which seat is it?", "The seat by the door.", "Thanks."):
            engine.ingest_turn(text, speaker="user", session="s")
        engine.compact(keep=1)
        steps = ["Work out the vat", "```python\nvat(1)\n```"]
        engine.ingest_skill("Release", steps, triggers=["ship it"], tools=["git"], about=["vat"])
        engine.report_outcome("Release", True)
        engine.ingest_enrichment(fragment(engine))
        engine.namespace("other").ingest_fact("Elsewhere")
        yield engine


def importing(saved, name="input", method=Engine.import_file, root=None):
    def read(data):
        path = saved(data, name)
        options = {"store": ":memory:", "config": WORDS}
        with Engine.for_project(root, **options) if root else Engine(**options) as engine:
            method(engine, path)
            check_store(engine, path.parent)

    return read


def test_facts_chats_and_transcripts(saved):
    chat = {"id": "c", "created_at": 1700000000, "messages": list(test_traces.anthropic())}
    timed = [own | {"timestamp": "2025-03-01T09:00Z"} for own in test_traces.openai()]
    samples = [
        CSV,
        *map(json.dumps, (FACTS, chat, timed)),
        test_traces.lines([SUMMARY, ASK, REPLY]),
    ]
    fuzz(samples, 25, importing(saved))


@pytest.mark.parametrize("format", ["log", "store"])
def test_exported_logs_and_stores(rich, saved, tmp_path, format):
    rich.export(format, tmp_path / "export")
    fuzz([(tmp_path / "export").read_bytes()], 10, importing(saved, root=tmp_path / "shop"))


def test_skill_files(rich, saved, tmp_path):
    rich.export("skills", tmp_path / "skills")
    (ours,) = tmp_path.glob("skills/*/SKILL.md")
    theirs = "---\nname: ship\ndescription: >\n  Ships it.\nallowed-tools: [git]\nmetadata: {a: &x 1, c: 2025-01-01, d: !!int 3}\n---\n# Ship\n\n1. Tag\n2. Push\n"
    fuzz(
        [ours.read_bytes().replace(b"```python", b"```"), theirs],
        20,
        importing(saved, "a/SKILL.md"),
    )


def test_runs_to_distil(saved):
    samples = [text for text, _ in test_traces.FILES.values()]
    fuzz([*samples, RUNS.read_bytes()], 15, importing(saved, method=Engine.distill))


def test_fragments(tmp_path, saved):
    with project(tmp_path / "shop", SHOP) as engine:
        sample = json.dumps(fragment(engine))
    method = Engine.ingest_enrichment
    fuzz([sample], 10, importing(saved, method=method, root=tmp_path / "shop"))


def test_settings(tmp_path):
    def read(data):
        with project(tmp_path, {"engrain.toml": data}) as engine:
            engine.update()

    write(tmp_path, SHOP)
    sample = 'include = ["shop/", "**/[a-z]*.py"]\nexclude = [\'!m\\[\', "*_pb2.py"]\nmax_file_bytes = 5_000\nexports = ["json"] # all\n'
    fuzz([sample], 15, read)


def run(*arguments):
    command = parse([*map(str, arguments)])
    with closing(command.place):
        outcome = outcome_of(command)
    return (outcome.output + outcome.remark).encode()


def test_queries_and_saved_fingerprints(rich, saved, tmp_path, monkeypatch):
    monkeypatch.setenv("ENGRAIN_EMBEDDER", "none")
    monkeypatch.setenv("ENGRAIN_ROOT", str(tmp_path / "shop"))
    asked = {"query": "vat", "budget": 300, "focus": "vat", "scopes": ["task"], "session": "s"}
    lists = ["# all\n[tax]\nvat\n", json.dumps({"tax": [asked, "seat"]}), json.dumps([asked])]
    fuzz(lists, 8, lambda data: run("fingerprint", "--queries", saved(data)))
    table = "query,track,budget,roles\nvat,tax,300,staff\n"
    fuzz([table], 4, lambda data: run("fingerprint", "--queries", saved(data, "q.csv")))
    for sample in (
        run("fingerprint", "--queries", saved(lists[1]), "--json"),
        run("context", "vat seat", "--json"),
        run("fingerprint", saved(run("context", "vat seat")), "--json"),
    ):
        before = saved(sample, "before")

        def compare(data, before=before):
            run("diff", before, saved(data))
            run("fingerprint", saved(data))

        fuzz([sample], 10, compare)


def test_socket_frames(shop):
    pid, root, no_model = start(shop), str(shop), {"ENGRAIN_EMBEDDER": "none"}
    requests = [
        client.request("hello", root, root=root, namespace="default", authority="agent"),
        client.request("command", root, root=root, arguments=["query", "vat", "--budget", "300"]),
        client.request("tool", root, root=root, tool="explain", values={"symbol": "vat"}),
        client.request("tool", root, root=root, tool="remember", values={"text": "Hi", "key": "k"}),
        client.request(
            "hook", root, root=root, values={"session": "s", "prompt": "Hi", "given": []}
        ),
    ]

    def read(data):
        with suppress(ValueError, TypeError, RecursionError):  # no model may be named, or fetched
            data = json.dumps(json.loads(data) | {"environment": no_model}).encode()
        with client.connect([root], 60) as connection, connection.makefile("rb") as replies:
            connection.sendall(framed(data))
            connection.shutdown(socket.SHUT_WR)
            last = {}
            while frame := read_frame(replies):
                last = json.loads(frame)
        assert "status" in last or "declined" in last or not data, "no answer"
        log = shop / ".engrain" / "daemon.log"
        assert "internal error" not in last.get("error", ""), log.read_text()[-280:]

    read(json.dumps(requests[-1] | {"values": {"given": 1}}).encode())
    fuzz(map(json.dumps, requests), 50, read)
    assert status(shop)["daemon"]["pid"] == pid


def fuzz_project(root, files, cases):
    """One file after another is mangled, and the whole is linked and asked about."""
    pick = random.Random(f"{SEED} {root.name}")
    with project(root, files) as engine:
        for path in pick.choices(sorted(files), k=cases):
            write(root, {path: (data := mangled(files[path], pick))})
            try:
                reasons = [problem.reason for problem in engine.update().code.partial]
                assert not any("linker" in reason for reason in reasons)
                with suppress(EngrainError):  # it may have been skipped
                    engine.explain(path)
                engine.build_context(data[:200].decode(errors="replace") + "?")
            except Exception as error:
                error.add_note(f"{path} in {root} was {data!r}")
                raise


@pytest.mark.parametrize("folder", sorted(FOLDERS if TIMES > 1 else FOLDERS - SLOW_TO_LOAD))
def test_source(tmp_path, folder):
    cases = list(import_module(f"test_{folder}").CASES.values())
    for number, case in enumerate(random.Random(SEED).choices(cases, k=TIMES)):
        fuzz_project(tmp_path / str(number), files_of(case), 2 if TIMES == 1 else 20)


def test_documents(tmp_path):
    documents = {"docs/design.md": DESIGN, "docs/tax.rst": MANUAL, "NOTES": MANUAL + DESIGN}
    files = {path: text.encode() for path, text in documents.items()}
    fuzz_project(write(tmp_path, SHOP), files, 8 * TIMES)
