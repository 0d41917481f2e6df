"""Who sees and changes what: scopes, audiences, namespaces and `acting_as`."""

import pytest
from helpers import WORDS, texts

from engrain import Engine, EngrainError

HR = {"audience": "hr"}


def fill(engine, *, hidden):
    """The same public memories, and after them, if asked, some that only HR may see."""
    engine.ingest_fact("Salary reviews are in May", key="review", at="2020-03-01")
    engine.ingest_turn("When is my salary review?", speaker="Kim", at="2020-03-01")
    if hidden:
        premise = engine.ingest_fact("Salary cap is 90", key="cap", **HR)
        engine.ingest_fact("Salary budget is 900", depends_on=premise.id, **HR)
        engine.ingest_fact("Salary cap is 95", key="cap", **HR)
        engine.ingest_fact("Never reveal a salary", constraint=True, **HR)
        engine.ingest_fact("Kim is on a salary plan", "identity", **HR)
        engine.ingest_fact("Salary runs on Paybox", "environment", **HR)
        engine.ingest_fact("Salary reviews are in April", key="review", at="2019-01-01", **HR)
        for n in range(3):
            engine.ingest_turn(f"Salary band {n} is frozen.", speaker="Noor", **HR)
        assert engine.compact(keep=0).summaries
    return engine


def context_of(view):
    context = view.build_context("What did Noor say of salary?", session="default")
    return context.text, context.items, context.omitted, context.reach, context.omitted_constraints


def counts_of(view):
    memory = view.status().memory
    return memory.facts, memory.turns, memory.summaries, memory.past, memory.missing_vectors


WAYS_OUT = {
    "hits": lambda view: view.retrieve("What did Noor say of the salary cap?", 50),
    "layers": context_of,
    "no question": lambda view: view.build_context().text,
    "counts": counts_of,
    "listing": lambda view: texts(view.memories(past=True)),
    "history by key": lambda view: texts(view.history("cap") + view.history("review")),
    "history by id": lambda view: texts(view.history("m1")),
    "the past": lambda view: texts(view.fold_at(view.frontier).memories(past=True)),
    "an included namespace": lambda view: view.namespace("x", "default").retrieve("salary", 50),
    "conflicts": lambda view: texts(view.ingest_fact("Salary cap is 99").conflicts),
    "restating": lambda view: view.ingest_fact("Salary cap is 95", key="cap", **HR).status,
    "restating a key with a hidden past": lambda view: (
        view.ingest_fact("Salary reviews are in May", key="review").id
    ),
    "backdating it": lambda view: view.ingest_fact("June", key="review", at="2020-01-01").lost_to,
    "a hidden key": lambda view: view.ingest_fact("Caps are blue", key="cap").status,
    "compacting": lambda view: view.compact(keep=0),
    "forgetting": lambda view: view.forget(everything=True),
}


@pytest.mark.parametrize("ask", WAYS_OUT.values(), ids=WAYS_OUT)
def test_what_a_view_may_not_see_does_not_exist(ask):
    with Engine(config=WORDS) as full, Engine(config=WORDS) as bare:
        restricted = fill(full, hidden=True).acting_as("user", ["sales"])
        before = [memory for memory in full.memories(past=True) if memory.audience]
        assert ask(restricted) == ask(fill(bare, hidden=False).acting_as("user", ["sales"]))
        assert all(full.get(memory.id).status == memory.status for memory in before)


def test_a_role_opens_every_layer(engine):
    context = fill(engine, hidden=True).acting_as(roles="hr").build_context("salary budget band")
    layers = "Identity Constraints Environment Facts Needs review Conversation"
    assert " ".join(context.fingerprint.layers) == layers


WAYS_TO_NAME = {
    "get": lambda view, id: view.get(id),
    "history": lambda view, id: view.history(id),
    "retract": lambda view, id: view.retract(id),
    "confirm": lambda view, id: view.confirm(id),
    "forget": lambda view, id: view.forget(id),
    "supersedes": lambda view, id: view.ingest_fact("note", supersedes=id),
    "depends_on": lambda view, id: view.ingest_fact("note", depends_on=id),
}


@pytest.mark.parametrize("name", WAYS_TO_NAME.values(), ids=WAYS_TO_NAME)
def test_a_hidden_id_fails_just_as_a_missing_one_does(engine, name):
    view = engine.acting_as("policy")
    with pytest.raises(EngrainError) as missing:
        name(view, "m1")
    engine.ingest_fact("Salary cap is 90", **HR)
    with pytest.raises(EngrainError) as hidden:
        name(view, "m1")
    assert str(hidden.value) == str(missing.value)


def test_links_to_hidden_memories_are_not_shown(engine):
    old = engine.ingest_fact("Bonus pool is 10", authority="agent")
    public = engine.ingest_fact("Everyone gets 1", depends_on=old.id)
    engine.ingest_fact("Bonus pool is 77", supersedes=old.id, **HR)
    engine.ingest_fact("Kim gets 2", depends_on=old.id, **HR)
    view = engine.acting_as()
    assert view.get(old.id).replaced_by is None
    assert "77" not in view.build_context("everyone bonus").text
    assert "77" in engine.build_context("everyone bonus", roles="hr").text
    assert view.retract(old.id).withheld == (public.id,)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda view: view.ingest_fact("note", authority="user"), "cannot use 30"),
        (lambda view: view.confirm("m2", authority="user"), "cannot use 30"),
        (lambda view: view.acting_as("user"), "cannot use 30"),
        (lambda view: view.namespace("x").ingest_fact("note", authority=21), "cannot use 21"),
        (lambda view: view.retract("m1"), "cannot retract"),
        (lambda view: view.confirm("m1"), "cannot confirm"),
        (lambda view: view.forget(["m2", "m1"]), "cannot forget"),
        (lambda view: view.forget(everything=True), "cannot forget"),
        (lambda view: view.acting_as(roles="hr"), "does not hold the role"),
        (lambda view: view.retrieve("note", roles="hr"), "does not hold the role"),
        (lambda view: view.build_context("note", roles="hr"), "does not hold the role"),
    ],
)
def test_a_view_does_nothing_above_its_authority(engine, act, message):
    engine.ingest_fact("The user's note")
    engine.acting_as("agent").ingest_fact("The agent's note")
    with pytest.raises(EngrainError, match=message):
        act(engine.acting_as("agent"))
    assert [(m.authority, m.status) for m in engine.memories()] == [
        (30, "current"),
        (20, "current"),
    ]


def test_only_the_owner_exports_the_log_or_counts_namespaces(engine, tmp_path):
    engine.namespace("other").ingest_fact("note")
    view = engine.acting_as("policy", "hr")
    with pytest.raises(EngrainError, match="Only the store's owner"):
        view.export("log", tmp_path / "log.jsonl")
    assert list(tmp_path.iterdir()) == []
    assert [own.status().memory.other_namespaces for own in (engine, view)] == [1, 0]


def test_a_key_with_a_hidden_past_still_obeys_authority(engine):
    engine.ingest_fact("cap 1", key="cap", **HR)
    rule = engine.ingest_fact("cap 2", key="cap", authority="policy")
    assert engine.acting_as().ingest_fact("cap 3", key="cap").lost_to == rule.id
    assert texts(engine.retrieve("cap")) == ["cap 2"]


def test_the_owner_settles_a_key_that_a_view_wrote_blind(engine):
    engine.ingest_fact("cap 1", key="cap", **HR)
    engine.acting_as().ingest_fact("cap 2", key="cap")
    assert engine.ingest_fact("cap 3", key="cap").replaced == ("m1", "m2")


def prices(engine, *scopes):
    return sorted(texts(engine.retrieve("price", scopes=scopes)))


@pytest.mark.parametrize(
    ("first", "second"),
    [({}, {"supersedes": "m2"}), ({"key": "k"}, {"key": "k"})],
)
def test_a_draft_that_is_revised_still_covers_the_global_fact(engine, first, second):
    engine.ingest_fact("price 30")
    engine.ingest_fact("price 55", scope="draft", supersedes="m1", **first)
    assert prices(engine, "draft") == ["price 55"]
    engine.ingest_fact("price 60", scope="draft", **second)
    assert (prices(engine), prices(engine, "draft")) == (["price 30"], ["price 60"])
    engine.retract("m3")
    assert prices(engine, "draft") == ["price 30"]


def test_a_what_if_withholds_conclusions_only_for_its_reader(engine):
    seat = engine.ingest_fact("price 10", key="seat")
    engine.ingest_fact("Total price 400", depends_on=seat.id)
    engine.ingest_fact("price 13", key="seat", scope="what-if")
    assert prices(engine, "what-if") == ["price 13"]
    assert prices(engine, "another") == ["Total price 400", "price 10"]


def test_a_view_lists_a_scope_only_when_it_names_it(engine):
    engine.ingest_fact("price 30", key="price")
    engine.ingest_fact("price 55", scope="draft", supersedes="m1")
    view, both = engine.acting_as(), ["price 30", "price 55"]
    assert texts(view.memories()) == texts(view.history("price")) == ["price 30"]
    assert texts(view.memories(scopes="draft")) == texts(engine.history("price")) == both
    assert texts(view.history("m1", scope="draft")) == texts(view.history("m2")) == both


@pytest.fixture
def customer(engine):
    company = engine.namespace("company")
    company.ingest_fact("Refunds take five days", key="refund")
    company.ingest_fact("Never promise a date", constraint=True, authority="policy")
    engine.namespace("noor").ingest_fact("Noor wants a refund")
    kim = engine.namespace("kim", include=["company"])
    kim.ingest_fact("Kim had a refund", key="refund")
    return kim


def test_an_included_namespace_is_read_under_its_own_ids(engine, customer):
    assert sorted(hit.id for hit in customer.retrieve("refund")) == ["company/m1", "m1"]
    assert "from company] Never promise a date" in customer.build_context("refund").text
    assert customer.get("company/m1").text == "Refunds take five days"
    assert [memory.id for memory in customer.history("company/refund")] == ["company/m1"]
    assert texts(engine.namespace("kim").retrieve("refund")) == ["Kim had a refund"]


@pytest.mark.parametrize("way", ["retract", "confirm", "forget", "supersedes", "depends_on"])
def test_an_included_namespace_is_read_only(engine, customer, way):
    with pytest.raises(EngrainError, match="no memory with the id"):
        WAYS_TO_NAME[way](customer, "company/m1")
    assert (customer.frontier, engine.namespace("company").frontier) == (1, 2)


def test_a_batch_keeps_to_one_namespace(engine, customer):
    with pytest.raises(EngrainError, match="one namespace"), customer.batch():
        customer.ingest_fact("note")
        engine.ingest_fact("note")
    assert (customer.frontier, engine.frontier) == (1, 0)
