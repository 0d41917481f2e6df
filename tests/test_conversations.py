"""Turns: their neighbours, who spoke and when, dead values, and summaries."""

import pytest
from helpers import texts

from engrain import EngrainError


def talk(engine, script, **options):
    """Each line is a turn, as "Speaker: text"."""
    lines = [line.strip().split(": ", 1) for line in script.strip().splitlines()]
    return [engine.ingest_turn(text, speaker=speaker, **options).id for speaker, text in lines]


def test_turns_never_merge(engine):
    assert talk(engine, "Ana: Yes\nAna: Yes") == ["m1", "m2"]


@pytest.mark.parametrize("removal", ["hidden", "retract", "forget"])
def test_a_neighbour_is_found_past_a_turn_that_is_not_there(engine, removal):
    talk(engine, "Ana: Which city is the offsite in?")
    (aside,) = talk(engine, "Ben: Wait", audience=["hr"] if removal == "hidden" else [])
    talk(engine, "Ben: Lisbon")
    if removal != "hidden":
        getattr(engine, removal)(aside)
    assert texts(engine.retrieve("offsite")) == ["Which city is the offsite in?", "Lisbon"]


@pytest.mark.parametrize(
    ("question", "speaker"),
    [
        ("What did Ana adopt?", "Ana Ruiz"),
        ("what did ana adopt", "Ana Ruiz"),
        ("Will's adopted pet", "Will"),
        ("What will Ana Ruiz adopt?", "Ana Ruiz"),
    ],
)
def test_a_named_speaker_is_a_cue(engine, question, speaker):
    talk(engine, "Ana Ruiz: Will, I adopted a kitten", session="one")
    talk(engine, "Will: Ana, I adopted a puppy", session="two")
    first, second = engine.retrieve(question)
    assert first.speaker == speaker
    assert f"said by {speaker}" in first.why
    assert first.score > 1.5 * second.score


@pytest.mark.parametrize(
    ("time", "dish"),
    [
        ("on 2023-03-10", "ramen"),
        ("on 10 March 2023", "ramen"),
        ("on March 10th", "ramen"),
        ("in March", "ramen"),
        ("on 8 March", "ramen"),  # told of two days later
        ("in 2022", "tacos"),
        ("last year", "tacos"),
        ("last month", "curry"),
        ("yesterday", "curry"),
    ],
)
def test_a_named_time_is_a_cue(engine, time, dish):
    dishes = {"tacos": "2022-08-01", "ramen": "2023-03-10", "curry": "2023-05-31"}
    for cooked, day in (dishes | {"pasta": "2021-01-01"}).items():
        talk(engine, f"Ana: I cooked {cooked}", session=day, at=day)
    first = engine.retrieve(f"What was cooked {time}?", now="2023-06-01")[0]
    assert first.text == f"I cooked {dish}"
    assert "the time named" in first.why


@pytest.mark.parametrize("time", ["on 31 February 2023", "in 2023-13", "last year", "yesterday"])
@pytest.mark.parametrize("now", ["0001-01-01", "9999-12-31"])
def test_a_time_that_cannot_be_does_no_harm(engine, time, now):
    talk(engine, "Ana: I cooked ramen", at="0001-01-01")
    assert texts(engine.retrieve(f"cooked {time}", now=now)) == ["I cooked ramen"]


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("The launch budget is $40,000.", "The launch budget is [superseded]."),
        ("We set $40,000 as the launch budget.", "We set [superseded] as the launch budget."),
        ("The launch budget is $55,000.", "The launch budget is $55,000."),
        ("The launch was fun.", "The launch was fun."),
    ],
)
def test_a_turn_does_not_bring_back_a_dead_value(engine, said, shown):
    (turn,) = talk(engine, f"Ana: {said}")
    engine.ingest_fact("The launch budget is $40,000", key="budget")
    assert said in texts(engine.retrieve("launch"))
    engine.ingest_fact("The launch budget is $55,000", key="budget")
    assert shown in texts(engine.retrieve("launch"))
    assert "40,000" not in engine.build_context("launch budget", session="default").text
    assert engine.get(turn).text == said


def test_a_value_is_masked_only_while_it_is_dead(engine):
    talk(engine, "Ana: The office is in Lyon")
    engine.retract(engine.ingest_fact("The office is in Lyon").id)
    assert "Lyon" not in engine.build_context("office").text
    engine.ingest_fact("The office is in Lyon")
    assert texts(engine.retrieve("office")) == ["The office is in Lyon"] * 2


def test_a_return_to_the_old_value_is_not_masked(engine):
    engine.ingest_fact("The office is in Lyon", key="office")
    talk(engine, "Ana: The office is in Ghent now")
    engine.ingest_fact("The office is in Ghent", key="office")
    talk(engine, "Ana: Change of plan, the office is in Lyon")
    assert "the office is in Lyon" in engine.build_context("office").text


def test_a_sentence_filed_under_a_scope_shows_only_there(engine):
    talk(engine, "Ana: Good morning. Suppose we double every price.")
    engine.ingest_fact("Suppose we double every price", scope="what-if")
    assert texts(engine.retrieve("morning")) == ["Good morning. [in another scope]."]
    assert "double" in engine.retrieve("morning", scopes="what-if")[0].text


TRIP = """
    Ana: I booked the ferry to Tallinn for 14 June.
    Ben: Nice.
    Ben: I rented a kayak in Bergen for 300 crowns.
    Ana: Sounds good.
    Ana: The hotel has a sauna on the roof.
    Ben: Okay.
"""


def test_a_summary_quotes_its_turns_and_they_stay_findable(engine):
    turns = talk(engine, TRIP)
    result = engine.compact(keep=0)
    summary = engine.get(*result.summaries)
    assert (result.turns, summary.kind, summary.depends_on) == (6, "summary", tuple(turns))
    assert "ferry to Tallinn" in summary.text
    assert all(line in TRIP for line in summary.text.splitlines())
    assert [engine.retrieve(turn.text)[0].id for turn in engine.memories(kind="turn")] == turns
    assert "Summary of earlier turns" in engine.build_context("lunch", session="default").text
    assert engine.compact(keep=0).summaries == ()


@pytest.mark.parametrize(
    ("question", "turn"),
    [
        ("ferry", "m1"),
        ("ferry kayak sauna", "m5"),
        ("What did Ben rent?", "m3"),
        ("What did Ana and Ben say of the sauna?", "m5"),
    ],
)
def test_a_summary_ranks_below_the_turn_that_it_repeats(engine, question, turn):
    talk(engine, TRIP)
    (summary,) = engine.compact(keep=0).summaries
    order = [hit.id for hit in engine.retrieve(question, 10)]
    assert order.index(turn) < order.index(summary)


def test_a_summary_does_not_escape_the_speaker_cue(engine):
    talk(engine, TRIP)
    (summary,) = engine.compact(keep=0).summaries
    (hers,) = talk(engine, "Ana: My old red kayak leaks at the stern", session="later")
    anyone, ana = (
        {hit.id: hit.score for hit in engine.retrieve(question, 10)}
        for question in ("The kayak", "Ana's kayak")
    )
    assert ana[hers] > ana["m3"] > ana[summary]
    assert ana[summary] < 0.75 * anyone[summary]  # it is Ben's kayak that the summary quotes


@pytest.mark.parametrize(
    ("options", "turns"),
    [
        ({}, 0),
        ({"keep": 2}, 8),
        ({"keep": 4}, 0),  # two turns are as short as their summary
        ({"keep": 0, "session": "old"}, 6),
        ({"keep": 0, "session": "unknown"}, 0),
        ({"before": "2021-01-01"}, 6),
    ],
)
def test_which_turns_are_compacted(engine, options, turns):
    talk(engine, TRIP, session="old", at="2020-01-01")
    talk(engine, TRIP, session="new")
    assert engine.compact(**options).turns == turns


@pytest.mark.parametrize(
    ("label", "reader"),
    [({"audience": "hr"}, {"roles": "hr"}), ({"scope": "draft"}, {"scopes": "draft"})],
)
def test_a_summary_is_seen_by_just_those_who_see_its_turns(engine, label, reader):
    for n, line in enumerate(TRIP.strip().splitlines()):
        talk(engine, line)
        talk(engine, f"Noor: Layoffs start in week {n}.", **label)
    public, private = engine.compact(keep=0).summaries
    for options, expected in (({}, [public]), (reader, [public, private])):
        context = engine.build_context("ferry layoffs", session="default", **options)
        assert [item.id for item in context.items if item.kind == "summary"] == expected
        assert ("Layoffs" in context.text) == bool(options)


@pytest.mark.parametrize(("verb", "status"), [("forget", "forgotten"), ("retract", "withheld")])
def test_a_summary_goes_with_a_source_and_is_made_anew_without_it(engine, verb, status):
    talk(engine, TRIP)
    (old,) = engine.compact(keep=0).summaries
    getattr(engine, verb)("m1")
    assert engine.get(old).status == status
    assert engine.compact(keep=0).turns == 5
    assert "Tallinn" not in engine.build_context("ferry Tallinn", session="default").text


def test_a_summary_does_not_bring_back_a_dead_value(engine):
    talk(engine, TRIP)
    (summary,) = engine.compact(keep=0).summaries
    engine.ingest_fact("The ferry to Tallinn is on 14 June", key="ferry")
    engine.ingest_fact("The ferry to Tallinn is on 21 June", key="ferry")
    shown = {hit.id: hit.text for hit in engine.retrieve("ferry", 10)}
    assert "Tallinn for [superseded] June" in shown[summary]


def test_a_turn_cannot_be_confirmed(engine):
    with pytest.raises(EngrainError, match="Only facts"):
        engine.confirm(*talk(engine, "Ana: Hello"))
