"""Which code a context shows, in what form, and its account of that."""

import random

import pytest
from helpers import SHOP, cli, project, write

from engrain import EngrainError

FILLER = {
    f"lib/part{n}.py": "".join(
        f"def job{n}_{k}(item):\n    return item.run({k})\n" for k in range(9)
    )
    for n in range(30)
}
LONG = "def settle(order):\n" + "    step()\n" * 150 + "    refund(order)\n" + "    step()\n" * 150
MORE = {
    "shop/orders.py": LONG,
    "shop/utils.py": "def tidy(text):\n    return text.strip()\n",
    "shop/auth/session.py": "def begin(user):\n    return user.token\n",
    "shop/jobs/session.py": "def begin(user):\n    return user.queue\n",
    "tests/test_tax.py": "from shop.tax import vat\ndef test_vat():\n    assert vat(5) == vat(5)\n",
    "web/pay.ts": "/**\n" + " * How a card is charged.\n" * 40 + " */\n"
    "export function charge(sum: number): void;\n"
    "export function charge(sum: any) {\n  const retry = () => {\n    backoff(sum);\n  };\n"
    + "  send(sum);\n" * 30
    + "}\n",
    "src/com/acme/Till.java": "package com.acme;\nclass Till {\n  int ring(int coins) {\n"
    "    return coins;\n  }\n  int ring(String voucher) {\n    return 0;\n  }\n}\n",
    "src/com/other/Till.java": "package com.other;\nclass Till {\n  int ring() {\n    return 1; }}",
    "cmd/main.go": "package main\n\nfunc main() {\n\tpanic(1)\n}\n",
}


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    with project(tmp_path_factory.mktemp("ranked"), {**SHOP, **FILLER, **MORE}) as engine:
        yield engine


@pytest.fixture
def store(stocked, request):
    return stocked.namespace(request.node.name)


def names(context):
    return [item.id.rpartition("::")[2] for item in context.items]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("vat", "shop/tax.py::vat"),
        ("test the vat", "tests/test_tax.py::test_vat"),
        ("auth: begin a session", "shop/auth/session.py::begin"),
        ("Raise `RATE` for the amount", "shop/tax.py::RATE"),
        ("Email the customer\n\nIt should also tell the vat.", "shop/mail.py::send_receipt"),
    ],
)
def test_the_best_match_comes_last(store, query, best):
    assert store.build_context(query).items[-1].id == best


@pytest.mark.parametrize(
    ("trace", "best"),
    [
        (
            "Traceback (most recent call last):\n"
            '  File "/srv/app/shop/cart.py", line 12, in total\n'
            '  File "C:\\app\\shop\\tax.py", line 5, in vat\n'
            '  File "/env/site-packages/other/utils.py", line 2, in tidy\n'
            "TypeError: no",
            "shop/tax.py::vat",
        ),
        ('File "/env/site-packages/shop/cart.py", line 99, in total', "shop/cart.py::Cart.total"),
        ("Error\n  at x (file:///a/web/pay.ts:50:3)\n  at shop/tax.py:5", "web/pay.ts::charge"),
        ("\tat com.other.Till.ring(Till.java:4)", "src/com/other/Till.java::Till.ring"),
        ("panic: 1\n\t/home/ci/cmd/main.go:4 +0x1d", "cmd/main.go::main"),
        ("shop/mail.py:3:5: E501", "shop/mail.py::send_receipt"),
    ],
)
def test_the_innermost_frame_in_the_project_is_the_best(store, trace, best):
    context = store.build_context(trace)
    assert context.items[-1].id == best
    assert context.items[-1].why.startswith("the question points to")
    assert not any("points" in item.why for item in context.items if "utils" in item.id)


@pytest.mark.parametrize(
    ("request_", "line"),
    [
        ({"query": "refund"}, 152),
        ({"query": 'File "shop/orders.py", line 250, in settle'}, 250),
        ({"query": "refund", "focus": "settle"}, 152),
        ({"focus": "shop/orders.py:250"}, 250),
    ],
)
def test_of_a_long_function_the_relevant_part_is_shown(store, request_, line):
    context = store.build_context(**request_, budget=200)
    item = context.items[-1]
    assert (item.form, 1 < item.start_line < line < item.end_line) == ("part", True)
    assert f":{item.start_line}-{item.end_line} settle (part of 1-302)\n" in context.text
    assert store.build_context(**request_).items[-1].form == "whole"


def test_a_neighbour_that_does_not_fit_is_shown_as_its_signature(tmp_path):
    callers = "".join(f"@route\ndef use{n}(\n  a,\n):\n" + "    core()\n" * 99 for n in range(3))
    with project(tmp_path, {"a.py": f"def core(): ...\n{callers}"}) as engine:
        context = engine.build_context(focus="core", budget=150)
    assert "- a.py:3-5 use0 (signature of 2-104)\n| def use0(\n|   a,\n| ):\n" in context.text


def test_a_long_comment_gives_way_before_the_code_does(store):
    assert "How a card" in store.build_context("charge").text
    for request in ({}, {"focus": "charge"}):
        item = store.build_context("charge", **request, budget=250).items[-1]
        assert (item.start_line, item.end_line, item.form) == (44, 78, "whole")


def test_an_inner_function_stands_in_for_one_that_does_not_fit(store):
    assert names(store.build_context("retry backoff"))[-1] == "charge"
    assert names(store.build_context("retry backoff", budget=60))[-1] == "charge.retry"


@pytest.mark.parametrize("seed", range(3))
def test_each_item_shows_the_lines_that_it_claims_and_no_other_does(store, seed):
    draw = random.Random(seed)
    words = [
        "charge",
        "retry",
        "backoff",
        "ring",
        "coins",
        "Till",
        "refund",
        "settle",
        "total",
        "Cart",
        "vat",
        "card",
    ]
    files = {**FILLER, **MORE}
    for _ in range(25):
        focus = draw.sample(["charge", "charge.retry", "Cart", "web/pay.ts", "settle"], seed)
        query, budget = " ".join(draw.sample(words, 3)), draw.choice([60, 150, 400, 4000])
        context = store.build_context(query, focus=focus, budget=budget)
        lines = [(i.path, n) for i in context.items for n in range(i.start_line, i.end_line + 1)]
        assert len(set(lines)) == len(lines) == context.text.count("\n|") > 0
        for path, number in lines:
            assert path not in files or files[path].split("\n")[number - 1] in context.text


def test_the_budget_is_not_filled_with_noise(store):
    assert store.build_context("Which item did Noor want for lunch in Lisbon?").tokens < 100
    context = store.build_context("Is the dentist's refund due before Noor flies to Lisbon?")
    assert not context.items and "too weak" in context.left_out[0].reason
    assert "job" not in store.build_context("send the receipt for an item").text


def test_path_keeps_the_code_to_part_of_the_project(store):
    for path in ("shop/jobs", "./shop/jobs/", "*/jobs/*.py", ["shop/jobs/session.py", "cmd"]):
        context = store.build_context("begin a session with a token", path=path)
        assert {item.path for item in context.items} == {"shop/jobs/session.py"}
    trace = 'File "shop/orders.py", line 9, in settle\nKeyError: the token of a session'
    assert "begin" in names(store.build_context(trace, path="shop/auth"))
    assert names(store.build_context(focus="vat", path="tests")) == ["test_vat", "vat"]
    with pytest.raises(EngrainError, match="No indexed file is in or matches 'shpo'"):
        store.build_context("vat", path="shpo")


def test_code_brings_the_memories_about_it_and_they_bring_it(store):
    store.ingest_fact("Legal wants half-even", about="Cart.total")
    store.ingest_fact("Owned by Ana", about="shop/cart.py")
    store.ingest_fact("Hidden", about="Cart.total", audience="finance")
    store.retract(store.ingest_fact("Wrong", about="Cart.total").id)
    store.ingest_fact("Elsewhere", about="send_receipt")
    for request in ({"query": "rounding of prices"}, {"focus": "Cart.total", "budget": 200}):
        assert {"m1", "m2"} == {n for n in names(store.build_context(**request)) if n[0] == "m"}
    context = store.build_context("What does legal want?")
    assert context.items[0].why == "m1 is about it"
    assert names(context)[0] == "Cart.total"
    assert names(store.build_context("What does legal want?", path="web")) == ["m1"]
    assert "Cart.total" not in names(store.build_context("hidden or wrong"))


def test_a_memory_about_a_file_brings_only_a_little_of_it(store):
    store.ingest_fact("Ana owns this", about="lib/part3.py")
    reasons = [item.why for item in store.build_context("Who is Ana?").items if item.path]
    assert reasons == ["m1 is about its file"] * 3


def test_a_named_line_that_does_not_fit_is_reported(store, caplog):
    store.build_context(focus=["shop/orders.py:20", "shop/orders.py:250"], budget=200)
    assert "Line 20 of shop/orders.py is not shown" in caplog.text


def test_the_least_budget_that_an_error_names_is_enough(store):
    with pytest.raises(EngrainError, match="needs") as error:
        store.build_context(focus="settle", budget=10)
    least = int(str(error.value).split("needs ")[1].split(".")[0])
    assert least < 25 and names(store.build_context(focus="settle", budget=least)) == ["settle"]


def test_many_memories_about_a_symbol_leave_room_for_it(store):
    with store.batch():
        for n in range(60):
            store.ingest_fact(f"Remark number {n}", about="tidy")
    context = store.build_context("strip text", budget=300)
    assert "tidy" in names(context) and "m60" in names(context)
    assert context.omitted >= 60 - len(context.items)


def test_the_route_to_an_item_is_given_back_to_its_seed(tmp_path):
    with project(tmp_path, SHOP) as engine:
        whys = {item.id: item.why for item in engine.build_context(focus="RATE").items}
    assert whys["shop/cart.py::Cart.total"] == "calls vat, which uses RATE"


def test_explain_accounts_for_what_is_shown_and_left_out(tmp_path):
    done = cli("context", "vat", "--budget", 25, "--explain", cwd=write(tmp_path, SHOP))
    text, account = done.stdout.split("\n\n")
    assert text.startswith("## Code\n- shop/tax.py:4-5 vat\n")
    assert '  shop/tax.py::vat: named in the question; matches "vat"' in account
    assert 'Cart.total: matches "vat"; calls vat. Left out: longer than the 22 tokens' in account
