"""Memories about code: how they are tied, where they show, and what ends a mark."""

import json

import pytest
from helpers import SHOP, WORDS, cli, git, project, write

from engrain import Engine, EngrainError
from engrain.context.layers import without_contexts

VAT = "shop/tax.py::vat"
OLD = {"shop/tax.py": SHOP["shop/tax.py"]}
NEW = {"shop/tax.py": "RATE = 0.2\ndef vat(amount):\n    return round(amount * RATE)\n"}
GONE = {"shop/tax.py": "RATE = 0.2\n"}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Shared, so that its code cache spares each test the start of a parser."""
    return tmp_path_factory.mktemp("shop")


@pytest.fixture
def engine(root, tmp_path):
    write(root, SHOP | {"other.py": ""})
    with Engine.for_project(root, store=tmp_path / "memory.db", config=WORDS) as engine:
        yield engine


@pytest.fixture
def edit(engine, root):
    return lambda files: (write(root, files), engine.update())


def ties(memory):
    return [f"{tie.symbol} {tie.state}" for tie in memory.about]


def ids(memories):
    return [memory.id for memory in memories]


def test_only_an_unmistakable_identifier_ties_a_text(tmp_path):
    names = """
        class GitHub: ...
        class PostgreSQL: ...
        class PaymentError: ...
        def user():
            def inner_step(): ...
        def getUser(): ...
        def iPhone(): ...
        def send_receipt(): ...
        def only_once(): ...
    """
    cases = {
        "The user keeps PostgreSQL dumps on GitHub, from an iPhone": [],
        "send_receipt is in two files, inner_step is local, max_tries is nowhere": [],
        "See https://example.com/only_once and `names`, or names.py:999": [],
        "Call only_once, then getUser.": ["only_once", "getUser"],
        "`user` and `GitHub(token)` raise PaymentError": ["user", "GitHub", "PaymentError"],
        "vat() rounds, as does Cart.total (see shop/mail.py)": [
            "vat",
            "Cart.total",
            "shop/mail.py",
        ],
    }
    with project(tmp_path, SHOP | {"names.py": names}) as engine:
        tied = {text: engine.ingest_fact(text).about for text in cases}
    assert {text: [t.symbol.split("::")[-1] for t in own] for text, own in tied.items()} == cases


def test_a_bad_about_writes_nothing(engine, edit):
    edit({"other.py": "def vat(): ..."})
    for about, said in [
        ("vat", "ambiguous.*\n  other.py::vat"),
        ("send_reciept", "Near:\n  shop/mail.py::send_receipt"),
        ([3], "must be a string"),
        ([f"f{n}" for n in range(51)], "limit is 50"),
    ]:
        with pytest.raises(EngrainError, match=said):
            engine.ingest_fact("It rounds", about=about)
    with Engine(config=WORDS) as alone, pytest.raises(EngrainError, match="for_project"):
        alone.ingest_fact("It rounds", about="vat")
    assert engine.frontier == 0


def test_a_plain_fact_neither_needs_code_nor_waits_for_a_long_index(tmp_path):
    with project(tmp_path, {f"m{n}.py": f"def f_{n}(): ..." for n in range(201)}) as engine:
        assert not engine.ingest_fact("Deploy on Tuesdays", key="deploy").warnings
        assert "not tied" in engine.ingest_fact("f_1 is slow").warnings[0]
        write(tmp_path, {"engrain.toml": "broken ="})
        assert "engrain.toml" in engine.ingest_fact("f_2 is slow").warnings[0]
        assert len(engine.retrieve("slow")) == 2 and engine.status().graph_state == "unindexed"


def test_a_write_anchors_the_code_on_disk_and_not_the_last_snapshot(engine, root):
    engine.update()
    write(root, NEW)
    engine.ingest_fact("It rounds", about="vat")
    write(root, {"shop/mail.py": "def send_receipt(): ..."})
    engine.ingest_fact("send_receipt does nothing")
    assert engine.retrieve(stale=True) == [] and all(own.about for own in engine.memories())


def test_what_ends_a_mark(engine, edit):
    for key in "abcde":
        engine.ingest_fact(f"Fact {key}", key=key, about="vat")
    edit(NEW)
    assert ids(engine.retrieve(k=9, stale=True)) == ["m1", "m2", "m3", "m4", "m5"]
    assert ids(engine.retrieve("b", stale=True)) == ["m2"]
    assert ties(engine.confirm("m1")) == [f"{VAT} current"]
    assert ties(engine.ingest_fact("Fact b", key="b", about="vat")) == [f"{VAT} current"]
    assert ties(engine.ingest_fact("Another", key="c")) == [f"{VAT} current"]
    assert ties(engine.ingest_fact("Fact d", key="d")) == [f"{VAT} changed"]
    echo = engine.acting_as("agent").ingest_fact("Fact e", key="e", about="vat")
    assert ties(echo) == [f"{VAT} changed"] and "more authority" in echo.warnings[0]
    assert ids(engine.retrieve(stale=True)) == ["m4", "m5"]
    assert ties(engine.fold_at(5).get("m1")) == [f"{VAT} changed"]
    edit(OLD)  # only the replacement was never true of this
    assert [hit.text for hit in engine.retrieve(stale=True)] == ["Another"]


def test_restating_adds_ties_and_a_replacement_keeps_only_those_that_were_given(engine):
    engine.ingest_fact("send_receipt is slow", key="slow")
    assert len(engine.ingest_fact("send_receipt is slow", key="slow", about="vat").about) == 2
    assert ties(engine.ingest_fact("It is fast", supersedes="m1")) == [f"{VAT} current"]
    assert ties(engine.confirm("m3", about="Cart")) == ["shop/cart.py::Cart current"]


def test_a_symbol_that_is_gone(engine, edit):
    engine.ingest_fact("It takes cents", about="vat")
    engine.ingest_fact("It rounds", key="rounding", about="vat")
    edit(GONE)
    assert ties(engine.retrieve("cents")[0]) == [f"{VAT} gone"]
    for written in engine.confirm("m1"), engine.ingest_fact("Nothing rounds", key="rounding"):
        assert not written.about and "is gone" in written.warnings[0]
    assert engine.retrieve(stale=True) == []
    edit(OLD)
    assert ties(engine.get("m1")) == [f"{VAT} current"]


def test_explain_and_impact_show_what_the_reader_may_see_within_their_budgets(engine):
    engine.ingest_fact("The file is audited", about="shop/tax.py")
    engine.ingest_fact("It takes cents\n## Callers", about="vat")
    engine.ingest_fact("Totals are cached", about="Cart.total")
    engine.ingest_fact("Unrelated", about="send_receipt")
    engine.ingest_fact("Hidden", about="vat", audience="hr")
    engine.ingest_fact("Hidden", about="vat", scope="draft")
    engine.retract(engine.ingest_fact("Hidden", about="vat").id)
    agent = engine.acting_as("agent")
    explained, reached = agent.explain("vat"), agent.impact("vat")
    assert ids(explained.memories) == ["m2", "m1"] and "## Memories (2)" in explained.text
    assert f"m2, about {VAT}] It takes cents\n| ## Callers\n" in explained.text
    assert ids(reached.memories) == ["m2", "m1", "m3"] and "Hidden" not in reached.text
    assert ids(agent.explain("Cart").memories) == ["m3"]
    assert "m5" in ids(engine.acting_as("agent", ["hr"]).explain("vat").memories)
    assert ids(engine.namespace("new", ["default"]).explain("Cart").memories) == ["default/m3"]
    assert ids(engine.fold_at(1).explain("vat").memories) == ["m1"]
    tight = agent.impact("vat", budget=reached.tokens - 15)
    assert len(tight.memories) + tight.omitted["memories"] == 3


def test_a_tied_fact_in_a_context_is_known_for_an_item_of_one(engine):
    engine.ingest_fact("Salutations are short", about="send_receipt")
    text = engine.build_context("salutations").text
    assert "about shop/mail.py::send_receipt" in text and without_contexts(text) == ""


def test_forgetting_erases_every_anchor_and_an_import_brings_none_back(engine, edit, tmp_path):
    engine.ingest_fact("It takes cents", about="vat")
    engine.export("log", tmp_path / "early.jsonl")
    edit(NEW)
    engine.confirm("m1")
    engine.export("log", tmp_path / "late.jsonl")
    copy = engine.namespace("copy")
    copy.import_file(tmp_path / "early.jsonl")
    copy.forget("m1")
    copy.import_file(tmp_path / "late.jsonl")
    past = engine.fold_at(2)
    engine.forget("m1")
    assert past.get("m1").about == copy.get("m1").about == engine.explain("vat").memories == ()
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("memory.db*"))
    assert b"restatement" in stored and b"tax.py" not in stored


def test_a_log_carries_its_anchors_and_they_are_checked(engine, edit, tmp_path):
    engine.ingest_fact("It takes cents", about="vat")
    engine.export("log", log := tmp_path / "log.jsonl")
    header, line = log.read_text().splitlines()
    edit(NEW)

    def imported(namespace, **fields):
        event = json.loads(line)
        event["body"]["about"][0][0] |= fields
        log.write_text(f"{header}\n{json.dumps(event)}\n")
        engine.namespace(namespace).import_file(log)
        return ties(engine.namespace(namespace).get("m1"))

    assert imported("same") == [f"{VAT} changed"]
    assert imported("newer", version=99) == [f"{VAT} current"]
    assert imported("odd", symbol="::", kind="macro", clues="abcd") == [":: gone"]
    assert "ghp_" not in imported("secret", symbol="a.py::ghp_" + "a1B" * 12)[0]
    for fields in {"clues": "xyz"}, {"symbol": " "}, {"hash": 3}:
        with pytest.raises(EngrainError, match="line 2"):
            imported("bad", **fields)


def test_each_worktree_answers_from_its_own_code(shop, tmp_path):
    git(shop, "worktree", "add", other := tmp_path / "other")
    with project(shop) as here, project(other, NEW) as there:
        here.ingest_fact("In cents", about="vat")
        assert f"about {VAT} (written for older code)" in cli("recall", "--stale", cwd=other).stdout
        assert here.retrieve(stale=True) == []
        there.confirm("m1")
        assert ties(here.get("m1")) == ties(there.get("m1")) == [f"{VAT} current"]
        write(shop, GONE)
        assert f"{VAT} (gone from the code)] In cents" in here.impact(diff="HEAD").text
        with Engine(here.status().memory.store, config=WORDS) as alone:
            assert ties(alone.get("m1")) == [f"{VAT} unchecked"]
