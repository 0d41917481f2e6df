"""Contexts that centre on symbols or files."""

import pytest
from helpers import SHOP, project

from engrain import EngrainError


def function(name, lines):
    return f"def {name}():\n" + "    step()\n" * lines


def test_several_foci_share_the_budget(tmp_path):
    files = {"a.py": function("one", 500), "b.py": function("two", 900), "c.py": function("wee", 2)}
    with project(tmp_path, files) as engine:
        context = engine.build_context(focus=["one", "two", "wee"], budget=400)
        assert engine.build_context(focus=["wee", "two", "one", "b.py:3"], budget=400) == context
    one, two, wee = sorted(context.items, key=lambda item: item.id)
    assert (wee.end_line, context.text.count("(part of ")) == (3, 2)
    assert abs(one.tokens - two.tokens) < 10
    assert 380 < context.tokens <= 400  # what the short one leaves goes to the others


def test_a_class_as_the_focus_shows_its_members(tmp_path):
    with project(tmp_path, SHOP) as engine:
        for query in (None, "email"):
            ids = {item.id for item in engine.build_context(query, focus="Cart", depth=0).items}
            assert ids >= {f"shop/cart.py::Cart{name}" for name in ("", ".__init__", ".total")}


def test_a_class_and_its_member_as_foci_show_each_line_once(tmp_path):
    with project(tmp_path, SHOP) as engine:
        text = engine.build_context(focus=["Cart", "Cart.total", "shop/cart.py"]).text
    assert text.count("def total") == text.count("class Cart") == 1


def test_the_member_that_is_asked_about_is_kept_when_not_all_fit(tmp_path):
    methods = "".join(f"    def step{n}(self):\n        return {n}\n" for n in range(300))
    source = f"class Big:\n{methods}    def refund(self):\n        return 0\n"
    with project(tmp_path, {"a.py": source}) as engine:
        context = engine.build_context("refund", focus="Big", budget=100)
    assert {"a.py::Big", "a.py::Big.refund"} <= {item.id for item in context.items}
    assert context.omitted > 0


def test_a_focus_that_does_not_fit_is_reported(tmp_path, caplog):
    with project(tmp_path, {"a.py": f"def wide(): return '{'x' * 400}'"}) as engine:
        engine.ingest_fact("Never push to main", constraint=True)
        assert [item.id for item in engine.build_context(focus="wide", budget=40).items] == ["m1"]
    assert "The focus a.py::wide did not fit in 40 tokens" in caplog.text


@pytest.mark.parametrize("focus", ["big.py", "./big.py", "big.py:2", "big.py::huge"])
def test_a_skipped_file_as_the_focus_says_why(tmp_path, focus):
    files = {**SHOP, "engrain.toml": "max_file_bytes = 999", "big.py": function("huge", 500)}
    with (
        project(tmp_path, files) as engine,
        pytest.raises(EngrainError, match=r"was skipped by the index: .*(bytes|large)"),
    ):
        engine.build_context(focus=focus)
