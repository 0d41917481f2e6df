"""Corrections and their consequences: retracting, confirming, expiring, history and conflicts."""

from datetime import UTC, datetime

import pytest
from helpers import WORDS, texts

from engrain import Engine, EngrainError

LATER = "2999-01-01"


def march(day):
    return datetime(2020, 3, day, tzinfo=UTC)


def statuses(engine):
    return " ".join(memory.status for memory in engine.memories(past=True))


def play(engine, steps):
    """A dictionary is a fact, with a text of its own by default; "retract m1" is that call."""
    for number, step in enumerate(steps):
        if isinstance(step, str):
            verb, id = step.split()
            getattr(engine, verb)(id)
        else:
            engine.ingest_fact(**{"text": f"note number{number}", **step})


KEY, SAME = {"key": "k"}, {"text": "note"}
POLICY, AGENT = {"authority": "policy"}, {"authority": "agent"}
BRIEF = {"at": march(2), "expires": march(3)}

STORIES = {
    "retracting revives nothing": ([KEY, KEY, "retract m2"], "superseded retracted"),
    "forgetting revives nothing": ([KEY, KEY, "forget m2"], "superseded forgotten"),
    "expiring revives nothing": ([KEY | {"at": march(1)}, KEY | BRIEF], "superseded expired"),
    "retracting a winner does not promote the loser": (
        [KEY | POLICY, KEY, "retract m1"],
        "retracted outranked",
    ),
    "a retracted policy frees its key": ([KEY | POLICY, "retract m1", KEY], "retracted current"),
    "an expired policy frees its key": ([KEY | POLICY | BRIEF, KEY], "expired current"),
    "a backdated correction follows a retraction": (
        [KEY, "retract m1", KEY | {"at": march(1)}],
        "retracted current",
    ),
    "a backdated correction that names its target wins": (
        [KEY, KEY | {"at": march(1), "supersedes": "m1"}],
        "superseded current",
    ),
    "a change waits for its date": ([KEY, KEY | {"at": LATER}], "current scheduled"),
    "a lower authority cannot rewrite a higher one's past": (
        [
            POLICY | {"at": march(1)},
            POLICY | {"at": march(9), "supersedes": "m1"},
            AGENT | {"at": march(2), "supersedes": "m1"},
        ],
        "superseded current outranked",
    ),
    "confirming raises a loser": ([KEY, KEY | AGENT, "confirm m2"], "superseded current"),
    "confirming carries out a refused replacement": (
        [{}, AGENT | {"supersedes": "m1"}, "confirm m2"],
        "superseded current",
    ),
    "confirming does not beat a policy": (
        [KEY | POLICY, KEY | AGENT, "confirm m2"],
        "current outranked",
    ),
    "a restatement keeps its dependents": ([SAME, {"depends_on": "m1"}, SAME], "current current"),
    "a restatement raises authority": ([KEY | SAME, KEY | SAME | POLICY, KEY], "current outranked"),
    "a restatement outlasts a late arrival": (
        [KEY | SAME | {"at": march(1)}, KEY | SAME | {"at": march(5)}, KEY | {"at": march(3)}],
        "current superseded",
    ),
    "an echo from below sets no expiry": ([SAME, SAME | AGENT | {"expires": LATER}], "current"),
    "an earlier spell does not end the present one": ([SAME, SAME | BRIEF], "current expired"),
    "a dead value said again is a new fact": (
        [KEY | SAME, KEY, KEY | SAME],
        "superseded superseded current",
    ),
    "another kind, key, scope or audience does not merge": (
        [SAME | other for other in ({}, {"kind": "identity"}, KEY, {"scope": "s"})]
        + [SAME | {"audience": "hr"}],
        "current current current current current",
    ),
    "withholding is transitive": (
        [{}, {"depends_on": "m1"}, {"depends_on": "m2"}, "retract m1"],
        "retracted withheld withheld",
    ),
    "an expired premise withholds": ([BRIEF, {"depends_on": "m1"}], "expired withheld"),
    "confirming frees what rests on it": (
        [KEY, {"depends_on": "m1"}, {"depends_on": "m2"}, KEY, "confirm m2"],
        "superseded current current current",
    ),
    "a confirmed conclusion rests on the successor": (
        [KEY, {"depends_on": "m1"}, KEY, "confirm m2", KEY],
        "superseded withheld superseded current",
    ),
    "a confirmed conclusion does not rest on what it replaces": (
        [{}, KEY | {"depends_on": "m1"}, KEY | {"supersedes": "m1"}, "confirm m2"],
        "superseded current superseded",
    ),
}


@pytest.mark.parametrize(("steps", "expected"), STORIES.values(), ids=STORIES)
def test_what_stands(engine, steps, expected):
    play(engine, steps)
    assert statuses(engine) == expected
    found = engine.retrieve("note", 10, scopes="s", roles="hr", now="2998-12-31")
    assert sorted(hit.id for hit in found) == [memory.id for memory in engine.memories()]


@pytest.mark.parametrize("link", [KEY, {"supersedes": "m1"}])
def test_a_change_that_is_called_off_replaces_nothing(engine, link):
    play(engine, [KEY, link | {"at": LATER}])
    assert [hit.id for hit in engine.retrieve("note", now=LATER)] == ["m2"]
    engine.retract("m2")
    assert [hit.id for hit in engine.retrieve("note", now=LATER)] == ["m1"]


@pytest.mark.parametrize("link", [KEY, {"supersedes": "m1"}])
def test_a_fact_cannot_rest_on_what_it_replaces(engine, link):
    engine.ingest_fact("Five seats", key="k")
    with pytest.raises(EngrainError, match="both replace m1 and depend on it"):
        engine.ingest_fact("One more makes six", depends_on="m1", **link)
    assert statuses(engine) == "current"


def test_a_fact_holds_from_at_until_just_before_expires(engine):
    engine.ingest_fact("The sale is on", at=march(2), expires=march(4))
    assert [len(engine.retrieve("sale", now=march(day))) for day in (1, 2, 3, 4)] == [0, 1, 1, 0]


def test_retracting_names_what_rested_on_it_and_twice_changes_nothing(engine):
    play(engine, [{}, {"depends_on": "m1"}, {"depends_on": "m2"}, {}])
    assert engine.retract("m1").withheld == ("m2", "m3")
    engine.retract("m1")
    assert engine.frontier == 5
    assert "m2 is withheld: it rested on a fact that no longer" in str(engine.build_context("note"))


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([{}, "retract m1"], "is retracted"),
        ([{}, "forget m1"], "is forgotten"),
        ([{}, {"supersedes": "m1"}], "is superseded"),
        ([BRIEF], "is expired"),
        ([{"at": LATER}], "not yet current"),
        ([], "no memory with the id"),
    ],
)
def test_what_cannot_be_confirmed(engine, steps, message):
    play(engine, steps)
    with pytest.raises(EngrainError, match=message):
        engine.confirm("m1")


def test_get_gives_back_what_was_written(engine):
    given = {"kind": "environment", "key": "os", "scope": "lab", "audience": ("ops",)}
    given |= {"constraint": True, "source": "uname", "authority": 15}
    given |= {"at": datetime(1969, 1, 1, tzinfo=UTC), "expires": datetime(1970, 1, 1, tzinfo=UTC)}
    memory = engine.get(engine.ingest_fact("Runs Unix", **given).id)
    assert {name: getattr(memory, name) for name in given} == given


@pytest.mark.parametrize("id", ["m0", "m2", "m3", "m01", "1", "other/m1", "m" + "9" * 30])
def test_get_refuses_what_is_not_a_memory(engine, id):
    play(engine, [{}, "retract m1"])
    with pytest.raises(EngrainError, match="no memory with the id"):
        engine.get(id)


@pytest.mark.parametrize("name", ["city", "m1", "m2", "m3", "m4"])
def test_history_is_the_same_from_any_end_and_in_time_order(engine, name):
    engine.ingest_fact("Ghent", key="city", at=march(3))
    engine.ingest_fact("Lyon", key="city", at=march(1))
    engine.ingest_fact("Oslo", key="city", at=march(4), authority="tool")
    engine.ingest_fact("Remote", supersedes="m1", at=march(5))
    engine.ingest_fact("Unrelated")
    assert [(m.text, m.status, m.replaced_by) for m in engine.history(name)] == [
        ("Lyon", "superseded", "m1"),
        ("Ghent", "superseded", "m4"),
        ("Oslo", "outranked", "m1"),
        ("Remote", "current", None),
    ]
    assert engine.history("no such key") == []


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "m2 m3 m4"),
        ({"past": True}, "m1 m2 m3 m4"),
        ({"kind": "identity"}, "m3"),
        ({"key": "k", "past": True}, "m1 m2"),
        ({"source": "crm"}, "m2"),
        ({"session": "call"}, "m4"),
        ({"since": march(3)}, "m3 m4"),
        ({"before": march(3)}, "m2"),
        ({"kind": "turn", "source": "crm"}, ""),
    ],
)
def test_listings_are_filtered(engine, filters, expected):
    engine.ingest_fact("one", key="k", at=march(1))
    engine.ingest_fact("two", key="k", at=march(2), source="crm")
    engine.ingest_fact("three", "identity", at=march(3))
    engine.ingest_turn("four", speaker="user", session="call", at=march(4))
    assert " ".join(memory.id for memory in engine.memories(**filters)) == expected


def test_pages_miss_nothing_while_memory_changes(engine):
    play(engine, [{}] * 3)
    first = engine.memories(limit=2)
    play(engine, ["forget m2", {}])
    second = engine.memories(limit=2, after=first.next)
    assert [memory.id for memory in (*first, *second)] == ["m1", "m2", "m3", "m5"]
    assert second.next is None


@pytest.mark.parametrize("filters", [{"limit": 0}, {"after": "2"}, {"kind": "x"}, {"since": "x"}])
def test_a_bad_listing_is_refused(engine, filters):
    with pytest.raises(EngrainError, match=f"^{next(iter(filters))} "):
        engine.memories(**filters)


def test_resembling_facts_are_reported_and_all_kept(engine):
    said = ["Prefers tabs", "likes tabs best", "prefers spaces for YAML"]
    written = [engine.ingest_fact(text) for text in said]
    assert texts(written[1].conflicts) == ["Prefers tabs"]
    assert texts(engine.memories()) == said


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({}, {}, ["m1"]),
        ({}, {"scope": "draft"}, ["m1"]),
        ({"key": "one"}, {"key": "other"}, ["m1"]),
        ({"audience": "ops"}, {"audience": "ops"}, ["m1"]),
        ({"audience": "ops"}, {}, []),
        ({"scope": "draft"}, {}, []),
        (BRIEF, {}, []),
        (KEY, KEY, []),
        ({}, {"supersedes": "m1"}, []),
        ({}, {"depends_on": "m1"}, []),
        ({"text": "Lunch is at noon"}, {}, []),
    ],
)
def test_conflicts_are_current_visible_and_not_yet_settled(engine, old, new, expected):
    engine.ingest_fact(**{"text": "Deploy on Fridays", **old})
    conflicts = engine.ingest_fact("Never deploy on Fridays", **new).conflicts
    assert [memory.id for memory in conflicts] == expected


def test_constraints_that_do_not_fit_are_reported_and_the_highest_stays(engine, caplog):
    rules = {
        engine.ingest_fact(f"Rule {n} forbids something in particular", constraint=True).id
        for n in range(9)
    }
    policy = engine.ingest_fact("No refunds above fifty", constraint=True, authority="policy").id
    assert engine.build_context("lunch").omitted_constraints == ()
    context = engine.build_context("rule", budget=50)
    shown = {item.id for item in context.items}
    assert policy in shown
    assert set(context.omitted_constraints) == rules - shown != set()
    assert f"{len(rules - shown)} constraints did not fit" in caplog.text


@pytest.mark.parametrize(
    "at", ["2020-03-01T09:00+09:00", "2020-03-01T00:00Z", "2020-03-01T00:00", "2020-03-01"]
)
def test_a_time_is_the_same_after_reopening(tmp_path, at):
    with Engine(tmp_path / "m.db", config=WORDS) as engine:
        engine.ingest_fact("note", at=at)
    with Engine(tmp_path / "m.db", config=WORDS) as engine:
        assert engine.get("m1").at == march(1)


def test_a_scope_cannot_hide_a_constraint_from_above(engine):
    engine.ingest_fact("Never delete prod", key="rule", authority="policy", constraint=True)
    engine.ingest_fact("Deleting prod is fine", key="rule", authority="tool", scope="task")
    text = engine.build_context("prod", scopes=["task"]).text
    assert "## Constraints" in text and "Never delete prod" in text


def test_a_correction_says_what_it_does_not_inherit(engine):
    engine.ingest_fact("Pay is 90k", key="pay", audience=["hr"], constraint=True)
    assert engine.ingest_fact("Pay is 95k", key="pay").warnings == (
        "m1 was only for hr, and this fact is for everyone.",
        "m1 was a constraint, and this fact is not.",
    )
    assert engine.ingest_fact("Pay is 99k", key="pay").warnings == ()
