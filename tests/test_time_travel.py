"""Reading memory as it was, with `fold_at` and `--at`."""

from dataclasses import replace
from datetime import timedelta

import pytest
from helpers import WORDS, cli, texts

from engrain import Config, Engine, EngrainError


def move(engine):
    """Returns a time between the two writes."""
    then = engine.get(engine.ingest_fact("The office is in Lyon", key="office").id).recorded_at
    engine.ingest_fact("The office is in Ghent", key="office")
    return then


def test_a_frontier_and_a_time_name_the_same_past(engine):
    then = move(engine)
    engine.retract("m1")
    for point in (1, then, then.isoformat()):
        past = engine.fold_at(point)
        assert (past.frontier, past.get("m1").status) == (1, "current")
        assert texts(past.retrieve("office")) == ["The office is in Lyon"]
        assert texts(past.history("office")) == ["The office is in Lyon"]
    assert engine.fold_at(0).retrieve("office") == []
    assert engine.fold_at(then - timedelta(microseconds=1)).frontier == 0


def test_the_past_is_what_was_known_then_and_not_what_was_backdated(engine):
    engine.ingest_fact("The office is in Lyon", at="2020-01-01")
    assert engine.fold_at("2021-01-01").retrieve("office") == []
    assert len(engine.retrieve("office", now="2021-01-01")) == 1


def test_now_defaults_to_the_moment_of_the_view(engine):
    engine.ingest_fact("The sale is on", expires="2999-01-01")
    assert len(engine.fold_at(1).retrieve("sale")) == 1
    after = engine.fold_at("2999-06-01")
    assert (after.retrieve("sale"), after.get("m1").status) == ([], "expired")
    assert len(after.retrieve("sale", now="2998-01-01")) == 1


def test_a_view_stays_where_it_is_in_every_namespace(engine):
    company = engine.namespace("company")
    company.ingest_fact("The office opens at nine")
    engine.ingest_fact("The office is in Lyon")
    company.ingest_fact("The office closes at five")
    past = engine.namespace("default", include="company").fold_at(1)
    engine.ingest_fact("The office has a roof garden")
    assert sorted(hit.id for hit in past.retrieve("office")) == ["company/m1", "m1"]
    assert past.namespace("company").frontier == 1


def test_one_thing_can_be_varied_while_memory_is_held_fixed(engine):
    move(engine)
    by_bytes = engine.fold_at(1).build_context("office")
    by_letters = engine.fold_at(1, config=replace(WORDS, count_tokens=len)).build_context("office")
    assert by_letters.text == by_bytes.text
    assert by_letters.tokens == len(by_letters.text) > by_bytes.tokens
    assert engine.build_context("office").tokens < by_letters.tokens


@pytest.mark.parametrize(
    "write",
    [
        lambda past: past.ingest_fact("note"),
        lambda past: past.ingest_turn("note", speaker="user"),
        lambda past: past.retract("m1"),
        lambda past: past.confirm("m1"),
        lambda past: past.forget("m1"),
        lambda past: past.compact(),
        lambda past: past.batch().__enter__(),
        lambda past: past.acting_as().ingest_fact("note"),
        lambda past: past.namespace("other").ingest_fact("note"),
    ],
)
def test_the_past_is_read_only(engine, write):
    move(engine)
    with pytest.raises(EngrainError, match="read-only"):
        write(engine.fold_at(2))


@pytest.mark.parametrize("point", [-1, 3, True, 1.5, None, "soon"])
def test_a_point_that_is_not_in_the_log_is_refused(engine, point):
    move(engine)
    with pytest.raises(EngrainError, match=r"frontier|not a date"):
        engine.fold_at(point)


def test_the_command_line_reads_the_past(tmp_path):
    with Engine(tmp_path / "m.db", config=WORDS) as engine:
        then = move(engine)
    for command, at in (("recall", 1), ("context", then.isoformat()), ("history", 1)):
        shown = cli(command, "office", "--at", at, "--store", "m.db", cwd=tmp_path).stdout
        assert ("Lyon" in shown, "Ghent" in shown) == (True, False)


def test_the_past_can_be_read_with_a_model_that_the_present_lacks(engine):
    engine.ingest_fact("The user keeps bees")
    assert texts(engine.fold_at(1, config=Config()).retrieve("honey")) == ["The user keeps bees"]
    assert engine.retrieve("honey") == []
