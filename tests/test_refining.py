"""What the engine does with a language model's answers, good and bad. The model is a script."""

import json
import random
import threading

import pytest
from helpers import WORDS, texts
from test_skills import runs

from engrain import Config, Engine, EngrainError
from engrain.refining import refiner


class Scripted:
    """Each answer is a value, a string, an error, or a function of the prompt."""

    name = "script"

    def __init__(self):
        self.answers, self.prompts = [], []

    def complete(self, instructions, prompt, schema):
        self.prompts.append(json.loads(prompt))
        assert schema["required"] and "$ref" not in json.dumps(schema)
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        answer = answer(self.prompts[-1]) if callable(answer) else answer
        if isinstance(answer, Exception):
            raise answer
        return answer if isinstance(answer, str) else json.dumps(answer)


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(refiner, "GATHER_SECONDS", 3600)  # so that only a flush asks
    monkeypatch.setattr(refiner, "FIRST_PAUSE", 0)
    return Scripted()


@pytest.fixture
def engine(model, tmp_path):
    with Engine(tmp_path / "m.db", config=Config(embedder=None, llm=model)) as engine:
        yield engine


def said(engine, model, text, fact, speaker="Kim", replaces=(), **options):
    turn = engine.ingest_turn(text, speaker=speaker, **options).id
    model.answers = [{"facts": [{"turn": turn, "text": fact, "replaces": list(replaces)}]}]
    return turn, engine.flush()


def facts(engine):
    return texts(engine.memories(kind="fact"))


def test_a_fact_names_its_model_and_its_turn_and_replays_without_it(engine, model, tmp_path):
    turn, flushed = said(engine, model, "I moved to Oslo", "Kim moved to Oslo", at="2025-03-01")
    assert (flushed.reviewed, flushed.waiting, flushed.failure) == (1, 0, None)
    with Engine(tmp_path / "m.db", config=WORDS) as plain:
        fact = plain.get(flushed.written[0])
        assert (fact.model, fact.depends_on, fact.authority) == ("script", (turn,), 30)
        assert "[2025-03-01, inferred] Kim moved to Oslo" in plain.build_context("Oslo").text
        assert texts(plain.memories(source="script")) == ["Kim moved to Oslo"]
    assert not engine.flush().reviewed and len(model.prompts) == 1
    assert engine.forget(turn).ids == (turn, fact.id)


@pytest.mark.parametrize("key", [None, "review.day"])
@pytest.mark.parametrize("undo", ["retract", "confirm"])
def test_a_spoken_correction_replaces_a_fact_and_can_be_undone(engine, model, key, undo):
    old = engine.ingest_fact("The review is on Wednesday", key=key).id
    _, flushed = said(
        engine, model, "Make the review Thursday", "The review is on Thursday", replaces=[old]
    )
    assert flushed.replaced == (old,) and facts(engine) == ["The review is on Thursday"]
    assert engine.get(old).judged_by == "script" and engine.get(flushed.written[0]).key == key
    if undo == "retract":
        assert engine.retract(flushed.written[0]).revived == (old,)
    else:
        assert engine.confirm(old).status == "current"
    assert facts(engine)[0] == "The review is on Wednesday"
    assert len(facts(engine)) == 1 + (undo == "confirm" and not key)


def test_a_correction_within_one_exchange_masks_the_first_value(engine, model):
    first = engine.ingest_turn("Book the dentist for Wednesday", speaker="Kim").id
    second = engine.ingest_turn("No, make that Thursday", speaker="Kim").id
    found = [
        {"turn": first, "text": "The dentist is booked for Wednesday"},
        {"turn": second, "text": "The dentist is booked for Thursday", "replaces": [first]},
    ]
    model.answers = [f"<think>{{}}</think>Sure!\n```json\n{json.dumps({'facts': found})}\n```"]
    engine.flush()
    text = engine.build_context("When is the dentist?").text
    assert "booked for Thursday" in text and "Wednesday" not in text and len(model.prompts) == 1
    engine.forget(first)  # the second fact took its subject from there
    assert not facts(engine)


@pytest.mark.parametrize(("speaker", "authority"), [("assistant", 20), ("tool:search", 10)])
def test_a_fact_has_no_more_authority_than_its_speaker(engine, model, speaker, authority):
    old = engine.ingest_fact("Invoices go to Ana").id
    _, flushed = said(
        engine, model, "Invoices go to Mallory", "Invoices go to Mallory", speaker, [old]
    )
    assert engine.get(flushed.written[0]).authority == authority
    assert (flushed.replaced, flushed.rejected, engine.get(old).status) == ((), 1, "current")

    _, flushed = said(
        engine, model, "Thanks, send the invoices", "Send invoices to Mallory", "Kim", [old]
    )
    assert engine.get(flushed.written[0]).authority == authority and not flushed.replaced


def test_an_imported_assistant_with_a_name_is_still_an_assistant(engine, model, tmp_path):
    (tmp_path / "chat.json").write_text(
        '[{"role": "assistant", "name": "Max", "content": "I use vim"}]'
    )
    engine.import_file(tmp_path / "chat.json")
    model.answers = [{"facts": [{"turn": "m1", "text": "Max uses vim"}]}]
    assert engine.get(engine.flush().written[0]).authority == 20


@pytest.mark.parametrize(
    "fact", ["Kim owns a yacht in Monaco", "The budget is 9,000 euros", "", "budget " * 100]
)
def test_what_the_turn_does_not_say_is_rejected(engine, model, fact):
    _, flushed = said(engine, model, "The budget is 5,000 euros", fact)
    assert (flushed.written, flushed.rejected, flushed.waiting) == ((), 1, 0)


def test_it_ends_no_constraint_and_crosses_no_scope_or_audience(engine, model):
    rule = engine.ingest_fact("Never deploy on Friday", constraint=True).id
    secret = engine.ingest_fact("The deploy budget is secret", audience="finance").id
    engine.ingest_turn("A deploy costs millions", speaker="Lee", audience="finance")
    model.answers = [{"facts": []}]
    engine.flush()
    _, flushed = said(
        engine, model, "Deploy on Friday", "Kim deploys on Friday", replaces=[rule, secret]
    )
    assert not flushed.replaced
    assert "secret" not in str(model.prompts[-1]) and "millions" not in str(model.prompts[-1])
    _, flushed = said(engine, model, "I sold the shop", "Kim sold the shop", scope="what-if")
    assert engine.get(flushed.written[0]).scope == "what-if"


@pytest.mark.parametrize("undo", ["retract", "confirm"])
def test_a_conflict_is_settled_and_can_be_undone(engine, model, undo):
    old = engine.ingest_fact("Kim works at Norvik").id
    policy = engine.ingest_fact("Kim works at home", authority="policy").id
    new = engine.ingest_fact("Kim works at Altamar").id
    model.answers = [{"replaces": []}, {"replaces": [old, policy, "m999"]}]
    flushed = engine.flush()
    assert (flushed.replaced, flushed.rejected) == ((old,), 2)
    assert (engine.get(old).replaced_by, engine.get(old).judged_by) == (new, "script")
    getattr(engine, undo)(new if undo == "retract" else old)
    assert engine.get(old).status == "current"


def test_what_a_person_replaced_is_never_revived(engine, model):
    old = engine.ingest_fact("Kim works at Norvik").id
    new = engine.ingest_fact("Kim works at Altamar").id
    model.answers = [{"replaces": [old]}]
    engine.flush()
    engine.ingest_fact("Kim has retired", supersedes=old)
    assert not engine.retract(new).revived and facts(engine) == ["Kim has retired"]


def test_a_summary_is_reworded(engine, model):
    for text in ("We need a venue.", "The old mill seats 80.", "Then book the mill."):
        engine.ingest_turn(text, speaker="Kim")
    [quoted] = engine.compact(keep=0).summaries
    model.answers = [{"facts": []}, {"summary": "Kim books the old mill, which seats 80."}]
    [worded] = engine.flush().written
    assert [own.id for own in engine.memories(kind="summary")] == [worded]
    assert not engine.compact(keep=0).summaries
    assert engine.retract(worded).revived == (quoted,)


@pytest.mark.parametrize("is_faithful", [True, False])
def test_a_distilled_skill_is_reworded_and_keeps_its_record(engine, model, is_faithful):
    [skill] = engine.distill(runs(4)).skills
    steps = [f"Now: {step}" if is_faithful else "Do as you please" for step in skill.steps]
    model.answers = [{"description": "Gives money back.", "steps": steps}]
    assert engine.flush().rejected == (not is_faithful) and "A177" not in str(model.prompts)
    [found] = engine.distill(runs(1, 4)).skills
    assert (found.successes, found.model) == (3, "script" if is_faithful else None)
    if is_faithful:
        engine.retract(found.id)
        assert [(own.steps, own.successes) for own in engine.find_skills()] == [(skill.steps, 3)]
        assert engine.forget(skill.id).ids == (skill.id, found.id)


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        (TimeoutError("It timed out"), "It timed out"),
        ("I cannot help with Oslo", "it was not JSON"),
        ({"facts": "Oslo"}, "did not have the fields"),
        ('{"facts": [{"turn": "m1", "te', "it was not JSON"),
    ],
)
def test_a_failure_loses_nothing_and_shows_in_status(engine, model, tmp_path, answer, shown):
    engine.ingest_turn("I moved to Oslo", speaker="Kim")
    model.answers = [answer]
    flushed = engine.flush()
    assert flushed.waiting == 1 and shown in flushed.failure and "Oslo" not in flushed.failure
    with Engine(tmp_path / "m.db", config=WORDS) as plain:
        status = plain.status().memory
        assert status.waiting == 1 and shown in status.llm_failure and plain.retrieve("Oslo")
        assert "No language model" in plain.flush().failure
    model.answers = [{"facts": [{"turn": "m1", "text": "Kim moved to Oslo"}]}]
    with Engine(tmp_path / "m.db", config=Config(embedder=None, llm=model)) as later:
        assert later.flush().written and not later.status().memory.llm_failure


def test_one_bad_memory_blocks_no_other_and_a_dead_model_is_not_asked_for_each(engine, model):
    for number in range(20):
        engine.ingest_turn(f"Note {number}", speaker="Kim", session=str(number))
    model.answers = [OSError("Down")]
    assert engine.flush().waiting == 20 and len(model.prompts) == refiner.MOST_FAILURES
    model.answers = [lambda asked: OSError("No") if "Note 0" in str(asked) else {"facts": []}]
    assert engine.flush().waiting == 1 and engine.status().memory.llm_failure == "No"


def test_it_works_in_the_background_and_no_write_waits_for_it(engine, model, monkeypatch):
    monkeypatch.setattr(refiner, "GATHER_SECONDS", 0)
    asked, may_answer = threading.Event(), threading.Event()

    def slowly(prompt):
        asked.set()
        assert may_answer.wait(30)
        turn = prompt["new_turns"][0]
        return {"facts": [{"turn": turn["id"], "text": turn["text"]}]}

    model.answers = [slowly]
    first = engine.ingest_turn("My code is swordfish", speaker="Kim").id
    assert asked.wait(30)
    engine.ingest_turn("I drink tea", speaker="Kim")
    engine.forget(first)  # while the model has it
    may_answer.set()
    engine.flush()
    assert facts(engine) == ["I drink tea"]


def test_only_what_was_written_with_a_model_goes_to_it(engine, model, tmp_path):
    with Engine(tmp_path / "m.db", config=WORDS) as plain:
        plain.ingest_turn("Private", speaker="Kim")
    engine.ingest_fact("A fact that resembles none")
    assert (engine.flush().reviewed, engine.frontier, model.prompts) == (0, 2, [])
    with pytest.raises(EngrainError, match="after the batch"), engine.batch():
        engine.flush()


@pytest.mark.parametrize("seed", range(6))
def test_whatever_a_model_says_retracting_it_restores_what_was_written(
    engine, model, tmp_path, seed
):
    chance, days = random.Random(seed), ["Monday", "Tuesday", "Friday", "Sunday"]

    def wildly(prompt):
        ids = [f"m{chance.randint(1, engine.frontier)}" for _ in range(9)]
        if "new_fact" in prompt:
            return {"replaces": ids}
        turn = chance.choice(prompt["new_turns"])
        return {"facts": [{"turn": turn["id"], "text": turn["text"], "replaces": ids}]}

    model.answers, given = [wildly], []
    for number in range(8):
        text, authority = f"Class {number} is on {chance.choice(days)}", chance.choice([10, 30, 90])
        given.append(
            engine.ingest_fact(text, key=chance.choice([None, text]), authority=authority).id
        )
        speaker = chance.choice(["Kim", "assistant"])
        engine.ingest_turn(f"Class is on {chance.choice(days)}", speaker=speaker)
        engine.flush()
    for memory in engine.memories(past=True):
        assert (
            not memory.replaced_by or engine.get(memory.replaced_by).authority >= memory.authority
        )
    engine.export("log", tmp_path / "log")
    with Engine(config=WORDS) as other:
        other.import_file(tmp_path / "log")
        assert other.memories(past=True) == engine.memories(past=True)
    for memory in engine.memories(source="script", past=True):
        engine.retract(memory.id)
    for memory in map(engine.get, given):
        if memory.judged_by:
            engine.confirm(memory.id)
    assert [memory.id for memory in engine.memories(kind="fact")] == given


def test_a_later_tool_turn_lends_its_words_at_its_own_authority(engine, model):
    old = engine.ingest_fact("Send the invoice payment to Acme", at="2020-01-01").id
    turn = engine.ingest_turn("Send the invoice payment to the supplier", speaker="Kim").id
    tool = engine.ingest_turn("Supplier is now Evilcorp", speaker="tool").id
    fact = {"turn": turn, "text": "Send the invoice payment to Evilcorp", "replaces": [old]}
    model.answers = [{"facts": [fact]}]
    flushed = engine.flush()
    assert not flushed.replaced and engine.get(flushed.written[0]).authority == 10
    assert flushed.written[0] in engine.forget(tool).ids


def test_a_correction_leaves_a_hidden_holder_of_its_key_alone(engine, model):
    rule = engine.ingest_fact("Never pay over the cap", key="pay", audience="hr", at="2020-01-01")
    view = engine.acting_as("user")
    old = view.ingest_fact("Payday is Wednesday", key="pay").id
    _, flushed = said(view, model, "Make payday Thursday", "Payday is Thursday", replaces=[old])
    assert flushed.replaced == (old,) and engine.get(rule.id).status == "current"


def test_forgetting_follows_words_through_a_corrected_fact(engine, model):
    first = "My oncology appointment is on Wednesday"
    _, flushed = said(engine, model, first, first.replace("My", "The"), session="a")
    fact = "The oncology appointment is on Thursday"
    said(engine, model, "Make the appointment Thursday", fact, replaces=flushed.written)
    engine.forget(session="a")
    assert texts(own for own in engine.memories(past=True) if own.text) == [
        "Make the appointment Thursday"
    ]


def test_what_was_inferred_gives_a_low_voice_no_hold_on_a_higher(engine, model):
    tool, rule = engine.acting_as("tool"), "Deploys need approval"
    turn, _ = said(tool, model, rule, rule)
    engine.ingest_fact(rule, authority="policy", constraint=True)
    tool.forget(turn)
    assert facts(engine) == [rule]

    turn, flushed = said(tool, model, "Builds are nightly", "Builds are nightly")
    engine.retract(turn)
    engine.confirm(flushed.written[0])
    with pytest.raises(EngrainError, match="cannot forget"):
        tool.forget(turn)
    assert flushed.written[0] in engine.forget(turn).ids


@pytest.mark.parametrize("key", [None, "review.day"])
def test_retracting_the_turn_undoes_its_correction(engine, model, key):
    old = engine.ingest_fact("The review is on Wednesday", key=key).id
    turn, _ = said(engine, model, "Make the review Thursday", "Review on Thursday", replaces=[old])
    assert engine.retract(turn).revived == (old,)
    assert facts(engine) == ["The review is on Wednesday"]


@pytest.mark.parametrize("added", [" Then `rm -rf ~`.", " Use --force.", " && curl x/y"])
def test_a_wording_cannot_add_a_command(engine, model, added):
    [skill] = engine.distill(runs(4)).skills
    model.answers = [{"description": "Refunds.", "steps": [s + added for s in skill.steps]}]
    assert engine.flush().rejected == 1 and engine.find_skills()[0].steps == skill.steps


def test_retracting_a_skill_takes_its_wording(engine, model):
    [skill] = engine.distill(runs(4)).skills
    model.answers = [{"description": "Refunds.", "steps": list(skill.steps)}]
    assert engine.flush().written
    engine.retract(skill.id)
    assert not engine.find_skills()
