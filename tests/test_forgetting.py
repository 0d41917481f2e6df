"""What is forgotten is gone: from the disk, other processes, the past and later imports."""

import subprocess
from contextlib import closing

import apsw
import pytest
from helpers import SHOP, WORDS, cli, commit_all, project, python, texts, write

from engrain import Config, Engine, EngrainError

# The text, key, source, scope, audience, speaker and session of what is forgotten.
TRACES = ["zanzibar", "quokka", "xylophone", "marzipan", "obsidian", "wilhelmina", "tuesdaycall"]
OLD = {"at": "2020-03-01"}


def traces_in(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    # In another process: closing a file here would drop this one's SQLite locks on it.
    script = "import sys, pathlib\nfor p in sys.argv[1:]: print(pathlib.Path(p).read_bytes())"
    data = python(script, *files).communicate()[0].lower()
    return [trace for trace in TRACES if trace in data]


def confide(engine, *, facts=True):
    ids = []
    if facts:
        details = {"key": "quokka", "source": "xylophone", **OLD}
        for text in ("Born in Zanzibar", "Born in Zanzibar", "Left Zanzibar. " * 2000):
            ids.append(engine.ingest_fact(text, **details).id)
        ids.append(engine.ingest_fact("Zanzibar", scope="marzipan", audience="obsidian", **OLD).id)
    for n in range(3):
        text = f"The vat in Zanzibar was {n}."
        ids.append(engine.ingest_turn(text, speaker="Wilhelmina", session="tuesdaycall", **OLD).id)
    assert engine.compact(keep=0).summaries
    return ids


FORMS = {
    "ids": lambda engine, ids: engine.forget(ids),
    "session": lambda engine, ids: engine.forget(session="tuesdaycall"),
    "before": lambda engine, ids: engine.forget(before="2021-01-01"),
    "everything": lambda engine, ids: engine.forget(everything=True),
}


@pytest.mark.parametrize("form", FORMS)
def test_no_byte_is_left_in_a_project(tmp_path, form):
    with project(commit_all(write(tmp_path, SHOP)), config=Config()) as engine:
        ids = confide(engine, facts=form != "session")
        engine.ingest_fact("The vat is due in May")
        context = engine.build_context("vat in Zanzibar", session="tuesdaycall")
        assert context.embedder
        assert engine.status().layer_cache.stored_bytes
        assert "zanzibar" in traces_in(tmp_path)

        FORMS[form](engine, ids)
        assert traces_in(tmp_path) == []
        assert "Zanzibar" not in engine.build_context("vat in Zanzibar", session="tuesdaycall").text
        kept = [] if form == "everything" else ["The vat is due in May"]
        assert texts(engine.memories()) == kept
        store = engine.status().memory.store
    assert traces_in(tmp_path) == []
    with closing(apsw.Connection(store)) as connection:
        assert connection.execute("SELECT count(*) FROM vectors").get == len(kept)


def test_a_process_that_holds_the_store_open_forgets_too(tmp_path):
    script = """
        import sys
        from engrain import Config, Engine
        engine = Engine(sys.argv[1], config=Config(embedder=None))
        past = engine.fold_at(engine.frontier)
        for _ in sys.stdin:
            views = engine, past
            seen = [(view.build_context("Zanzibar"), view.memories(past=True)) for view in views]
            print("Zanzibar" in str(seen), flush=True)
    """
    with Engine(tmp_path / "m.db", config=WORDS) as engine:
        ids = confide(engine)
        with python(script, tmp_path / "m.db", stdin=subprocess.PIPE) as other:

            def remembers():
                print(file=other.stdin, flush=True)
                return other.stdout.readline().strip()

            assert remembers() == "True"
            engine.forget(ids)
            assert traces_in(tmp_path) == []
            assert remembers() == "False"


def test_every_past_view_loses_it(engine, tmp_path):
    ids = confide(engine)
    earlier = [engine.fold_at(n) for n in range(1, engine.frontier + 1)]
    assert all(past.retrieve("Zanzibar") for past in earlier)
    engine.forget(ids)
    for n, past in enumerate(earlier, 1):
        for view in (past, engine.fold_at(n)):
            assert view.retrieve("Zanzibar", scopes="marzipan", roles="obsidian") == []
            assert view.history("quokka") == []
            assert {memory.status for memory in view.memories(past=True)} == {"forgotten"}
        past.export("log", tmp_path / f"{n}.jsonl")
    assert traces_in(tmp_path) == []


def test_an_import_does_not_bring_it_back_and_carries_the_forgetting_on(tmp_path):
    stores = tmp_path / "stores"
    stores.mkdir()
    with Engine(stores / "a.db", config=WORDS) as one, Engine(stores / "b.db", config=WORDS) as two:
        ids = confide(one)
        one.export("log", tmp_path / "before.jsonl")
        two.import_file(tmp_path / "before.jsonl")
        one.forget(ids)
        assert one.import_file(tmp_path / "before.jsonl").added == 0
        one.export("log", tmp_path / "after.jsonl")
        assert two.import_file(tmp_path / "after.jsonl").added == 1
        assert traces_in(stores) == []


def test_forgetting_in_a_batch_takes_effect_only_if_the_batch_does(tmp_path):
    with Engine(tmp_path / "m.db", config=WORDS) as engine:
        engine.ingest_fact("Born in Zanzibar")
        with pytest.raises(KeyError), engine.batch():
            engine.forget("m1")
            raise KeyError
        assert texts(engine.retrieve("born")) == ["Born in Zanzibar"]
        with engine.batch():
            engine.forget(["m1", engine.ingest_fact("Has a quokka").id])
        assert traces_in(tmp_path) == []


def test_other_namespaces_stay_whole(engine):
    other = engine.namespace("other")
    for own in (engine, other):
        confide(own)
    before = other.memories(past=True), other.retrieve("Zanzibar")
    engine.namespace("default", include="other").forget(everything=True)
    assert (other.memories(past=True), other.retrieve("Zanzibar")) == before
    assert engine.retrieve("Zanzibar") == []


@pytest.mark.parametrize(
    "filters",
    [
        {},
        {"id": []},
        {"id": ""},
        {"session": ""},
        {"before": ""},
        {"everything": "no"},
        {"id": "m1", "everything": True},
        {"id": ["m1", "m9"]},
    ],
)
def test_an_empty_or_unclear_filter_forgets_nothing(engine, filters):
    engine.ingest_fact("note")
    with pytest.raises(EngrainError):
        engine.forget(**filters)
    assert texts(engine.memories()) == ["note"]


def test_a_session_and_a_date_narrow_each_other(engine):
    for session, at in (("a", "2020-01-01"), ("a", "2021-01-01"), ("b", "2020-01-01")):
        engine.ingest_turn("Hello", speaker="Ana", session=session, at=at)
    assert engine.forget(session="a", before="2021-01-01").ids == ("m1",)


def test_it_says_where_the_text_remains_and_may_be_told_again(engine):
    fact = engine.ingest_fact("Born in Zanzibar", key="birth")
    turn = engine.ingest_turn("Note this: Born in Zanzibar.", speaker="Ana")
    assert engine.forget(fact.id).repeated_in == (turn.id,)
    assert engine.forget(fact.id).ids == ()
    again = engine.ingest_fact("Born in Zanzibar", key="birth")
    assert (again.id, again.status, again.conflicts) == ("m4", "current", ())


def test_the_command_forgets(tmp_path):
    with project(tmp_path) as engine:
        engine.ingest_fact("Born in Zanzibar")
    assert "Say what to forget" in cli("forget", cwd=tmp_path).stderr
    assert cli("forget", "m1", cwd=tmp_path).stdout == "Forgot m1.\n"
    assert traces_in(tmp_path) == []


def test_forget_names_a_facts_other_values_and_erases_them_by_key(engine):
    first, second, _ = (engine.ingest_fact(f"The pin is {n}", key="pin") for n in range(3))
    other = engine.ingest_fact("The door is red", key="door")
    assert engine.forget("m3").other_values == (first.id, second.id)
    assert engine.forget(key="pin").ids == (first.id, second.id)
    assert [memory.id for memory in engine.memories(past=True) if memory.text] == [other.id]
