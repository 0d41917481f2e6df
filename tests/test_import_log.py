"""The whole log out as JSON Lines, and in again."""

import json

import pytest
from helpers import WORDS, texts

from engrain import Engine, EngrainError


@pytest.fixture
def other():
    with Engine(config=WORDS) as engine:
        yield engine


@pytest.fixture
def log(engine, tmp_path):
    """A log with an event of every kind."""
    old = engine.ingest_fact("Vat is 19%", key="vat", at="2020-01-01", source="the law")
    engine.ingest_fact("A book costs 11.90", depends_on=old.id)
    engine.ingest_fact("Vat is 20%", key="vat", at="2020-02-01")
    engine.ingest_fact("Vat is 20%", key="vat", authority="policy")
    engine.ingest_fact("Vat is 5%", key="vat", scope="draft", audience="finance")
    engine.ingest_fact("Café «Zoë»\n  is\u2028open", "environment", expires="2999-01-01")
    engine.retract(engine.ingest_fact("Never charge vat", constraint=True).id)
    engine.forget(engine.ingest_fact("The safe opens with swordfish").id)
    for n in range(12):
        engine.ingest_turn(f"The vat on order {n} was paid late.", speaker="Noor", session="a")
    assert engine.compact(keep=1).summaries
    engine.export("log", tmp_path / "log.jsonl")
    return tmp_path / "log.jsonl"


def exported(engine, path):
    engine.export("log", path)
    return path


def test_the_log_round_trips_and_a_second_import_adds_nothing(engine, other, log, tmp_path):
    first, second = other.import_file(log), other.import_file(log)
    assert (first.format, first.added, first.known) == ("log", engine.frontier, 0)
    assert (second.added, second.known) == (0, engine.frontier)
    assert exported(other, tmp_path / "again.jsonl").read_bytes() == log.read_bytes()
    assert b"swordfish" not in log.read_bytes()
    for frontier in range(1, engine.frontier + 1):
        ours, theirs = (
            own.fold_at(frontier).build_context("vat book", scopes="draft", roles="finance")
            for own in (engine, other)
        )
        assert ours.text == theirs.text


def test_links_and_keys_survive_a_merge_into_other_memories(other, log):
    other.ingest_fact("Lunch is at noon")
    other.ingest_fact("Vat is 16%", key="vat", at="2019-01-01")
    other.import_file(log)
    assert texts(other.history("vat")) == ["Vat is 16%", "Vat is 19%", "Vat is 20%"]
    assert [hit.text for hit in other.retrieve("vat") if hit.key] == ["Vat is 20%"]
    assert (other.get("m4").status, other.get("m4").depends_on) == ("withheld", ("m3",))
    assert other.get("m1").status == "current"


def test_a_later_export_adds_only_what_is_new(engine, other, log):
    other.ingest_fact("Lunch is at noon")
    other.import_file(log)
    engine.ingest_fact("Vat is 21%", key="vat", authority="policy")
    assert other.import_file(exported(engine, log)).added == 1
    assert [hit.text for hit in other.retrieve("vat") if hit.key] == ["Vat is 21%"]


def test_an_older_export_does_not_bring_back_what_was_forgotten(engine, other, log, tmp_path):
    engine.forget(session="a")
    assert engine.import_file(log).added == 0
    other.import_file(exported(engine, tmp_path / "later.jsonl"))
    assert other.import_file(log).added == 0
    for own in (engine, other):
        assert b"paid late" not in exported(own, tmp_path / "now.jsonl").read_bytes()


def test_forgetting_travels_with_the_log(engine, other, log):
    other.import_file(log)
    engine.forget("m3")
    other.import_file(exported(engine, log))
    assert (other.get("m3").status, other.get("m3").text) == ("forgotten", "")


def test_a_summary_made_elsewhere_does_not_bring_back_a_forgotten_turn(engine, other, tmp_path):
    for n in range(12):
        engine.ingest_turn(f"Order {n} went to Lisbon.", speaker="Noor")
    other.import_file(exported(engine, tmp_path / "log"))
    other.forget(everything=True)
    assert engine.compact(keep=1).summaries
    other.import_file(exported(engine, tmp_path / "log"))
    assert b"Lisbon" not in exported(other, tmp_path / "log").read_bytes()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n\r\n").encode("utf-16"),
        lambda text: json.dumps([*map(json.loads, text.split("\n")[:-1])], indent=2).encode(),
    ],
    ids=["PowerShell", "jq --slurp"],
)
def test_a_log_that_was_saved_again(other, log, tmp_path, save):
    (tmp_path / "saved").write_bytes(save(log.read_text("utf-8")))
    other.import_file(tmp_path / "saved")
    assert exported(other, tmp_path / "saved").read_bytes() == log.read_bytes()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-20], "line 24: this is not valid JSON"),
        (lambda text: text[: text.rindex('{"position"')], "line 1: it promises 23 events and 22"),
        (lambda text: text.replace('"engrain_log":1', '"engrain_log":99'), "line 1: .* newer"),
        (lambda text: text.replace('"engrain_log":1', '"engrain_log":null'), "line 1: .* number"),
        (lambda text: text.replace('"retraction"', '"rumour"'), "line 9: Invalid value 'rumour'"),
        (lambda text: text.replace('"depends_on":[1]', '"depends_on":[7]'), "line 3: .*position 7"),
        (lambda text: text.replace('"authority":90', '"authority":-1'), "line 5: authority"),
    ],
)
def test_a_damaged_log_is_named_by_line_and_none_of_it_is_imported(other, log, damage, message):
    log.write_text(damage(log.read_text("utf-8")), "utf-8")
    with pytest.raises(EngrainError, match=f"{message}.* Nothing was imported"):
        other.import_file(log)
    assert other.frontier == 0


def test_only_the_owner_moves_a_log(engine, log):
    with pytest.raises(EngrainError, match="import a log"):
        engine.acting_as("policy").import_file(log)
    with pytest.raises(EngrainError, match="export the log"):
        engine.acting_as("policy").export("log", log)


@pytest.mark.parametrize("name", ["mine", "mine-wal", "mine-shm", "open", "open-wal", "closed"])
def test_a_store_of_any_name_is_neither_overwritten_nor_read_as_text(tmp_path, name):
    with Engine(tmp_path / "closed", config=WORDS) as closed:
        closed.ingest_fact("Kept")
    with (
        Engine(tmp_path / "mine", config=WORDS) as mine,
        Engine(tmp_path / "open", config=WORDS) as busy,
    ):
        mine.ingest_fact("Kept")
        busy.ingest_fact("Kept")
        with pytest.raises(EngrainError, match="would be lost"):
            mine.export("log", tmp_path / name)
        with pytest.raises(EngrainError, match="is a database"):
            mine.import_file(tmp_path / name)
    with Engine(tmp_path / name.partition("-")[0], config=WORDS) as reopened:
        assert texts(reopened.memories()) == ["Kept"]


def test_a_store_that_has_been_reformatted(engine, other, tmp_path):
    engine.namespace("b").ingest_fact("Vat is 19%")
    engine.export("store", path := tmp_path / "store.jsonl")
    rows = [dict(reversed(json.loads(line).items())) for line in path.read_text().splitlines()]
    path.write_text(json.dumps(rows))
    with pytest.raises(EngrainError, match="one record on each line"):
        other.import_file(path)
    path.write_text("\n".join(map(json.dumps, rows)))
    assert other.import_file(path).added == 1


def test_a_lone_surrogate_in_any_field_is_refused(engine, other, tmp_path):
    engine.ingest_fact("Vat is 19%")
    engine.export("log", path := tmp_path / "log.jsonl")
    header, line = map(json.loads, path.read_text().splitlines())
    cited = [{"path": "", "name": "", "content": "\ud800"}]
    line["body"] = {
        "event": "enrichment",
        "content": "a",
        "path": "a",
        "summary": "a",
        "cited": cited,
    }
    path.write_text(f"{json.dumps(header)}\n{json.dumps(line)}")
    with pytest.raises(EngrainError, match="line 2"):
        other.import_file(path)
