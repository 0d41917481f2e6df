"""`engrain fingerprint --queries`, and `engrain diff` of what it saves."""

import json
import shlex
from pathlib import Path

import pytest
from helpers import SHOP, write

from engrain.interfaces.cli import main

QUERIES = "# What customers ask\n[tax]\nvat\n\n[office]\nlunch\nparking\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The command, in a small project: its exit status, its output and its remarks."""
    monkeypatch.chdir(write(tmp_path, {**SHOP, "queries.txt": QUERIES}))
    monkeypatch.setenv("ENGRAIN_EMBEDDER", "none")

    def run(command):
        return main(shlex.split(command)), *capsys.readouterr()

    for fact in ("'Lunch is at noon' --key lunch", "'Parking is free'", "'Parking is behind us'"):
        run(f"remember {fact} --at 2020-03-01")
    run("fingerprint --queries queries.txt --out before.json")
    return run


def compared(run, options=""):
    assert run(f"fingerprint --queries queries.txt --out after.json {options}")[0] == 0
    return run("diff before.json after.json")[:2]


def test_a_run_holds_the_fingerprint_of_each_querys_context(run):
    saved = json.loads(Path("before.json").read_text())
    asked = [(answer["track"], answer["query"]) for answer in saved["queries"]]
    assert asked == [("tax", "vat"), ("office", "lunch"), ("office", "parking")]
    context = json.loads(run("context vat --json")[1])
    assert saved["queries"][0]["fingerprint"] == context["fingerprint"]
    assert run("fingerprint --queries queries.txt")[1] == (
        f"{saved['sha256']}  whole run\n{saved['tracks']['tax']}  tax (1 query)\n"
        f"{saved['tracks']['office']}  office (2 queries)\n"
    )


NOISE = "identical, so any change in its score is noise"


def test_a_change_that_touches_no_query(run):
    run("remember 'The sky is blue'")
    assert compared(run) == (0, f"tax (1 query): {NOISE}\noffice (2 queries): {NOISE}\n")


def test_a_change_is_traced_to_its_track_query_layer_and_items(run):
    run("remember 'Lunch is at one' --key lunch")
    assert compared(run) == (
        1,
        f"tax (1 query): {NOISE}\noffice (2 queries): 1 not identical\n"
        "  lunch\n    changed: Facts (items came: m4; went: m1)\n",
    )
    found = json.loads(run("diff before.json after.json --json")[1])
    assert [query["identical"] for query in found["queries"]] == [True, False, True]
    assert compared(run, "--at 3")[0] == 0


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("remember 'Vat is due'", "added: Facts (items came: m4)"),
        ("retract m1", "removed: Facts (items went: m1)"),
        ("confirm m1", "changed: Facts (items edited: m1)"),
    ],
)
def test_what_became_of_layers_and_items(run, command, said):
    run(command)
    status, printed = compared(run)
    assert (status, f"    {said}\n" in printed) == (1, True)


def test_an_edit_to_code_names_the_symbol(run):
    write(Path(), {"shop/tax.py": SHOP["shop/tax.py"].replace("amount * RATE", "RATE * amount")})
    assert "changed: Code (items edited: shop/tax.py::vat)" in compared(run)[1]


def test_items_that_only_moved(run):
    for name, query in (("a", "parking free"), ("b", "parking behind")):
        Path(f"{name}.json").write_text(run(f"context '{query}' --json")[1])
    status, printed, _ = run("diff a.json b.json")
    assert status == 1
    assert printed in [f"reordered only: items within Facts (items moved: m{n})\n" for n in (2, 3)]


def test_a_query_that_one_run_lacks(run):
    Path("queries.txt").write_text(QUERIES.replace("lunch", "dinner"))
    status, printed = compared(run)
    assert status == 1
    assert printed.endswith("  dinner\n    only after\n  lunch\n    only before\n")


def test_a_query_is_paired_however_its_accents_and_spaces_were_saved(run):
    write(Path(), {"a.txt": "caf\u00e9 lunch", "queries.txt": "cafe\u0301\u00a0lunch"})
    run("fingerprint --queries a.txt --out before.json")
    assert compared(run)[0] == 0


TABLE = "track,query\ntax,vat\noffice,lunch\noffice,parking\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("queries-2.txt", QUERIES.replace("\n", " \r\n").encode("utf-16")),
        ("q.csv", TABLE.replace(",", ";").replace("query", "Question").encode("utf-8-sig")),
        ("q.csv", f"```csv\n{TABLE}```\n"),
        ("q.json", '{\n"office": ["parking", {"query": "lunch"}],\n"tax": ["vat"]\n}'),
        (
            "q.jsonl",
            '{"query": "vat", "track": "tax"}\n{"query": "lunch", "track": "office"}\n'
            '{"query": "parking", "track": "office"}\n',
        ),
    ],
)
def test_every_form_and_order_of_the_queries_gives_the_same_run(run, name, content):
    write(Path(), {name: content})
    run(f"fingerprint --queries {name} --out after.json")
    before, after = (json.loads(Path(f"{n}.json").read_text()) for n in ("before", "after"))
    assert (before["sha256"], before["tracks"]) == (after["sha256"], after["tracks"])
    assert run("diff before.json after.json")[0] == 0


def test_a_query_has_options_of_its_own_and_unused_columns_are_named(run):
    Path("q.csv").write_text("query,budget,focus,answer\nvat,60,send_receipt,20%\n")
    _, printed, remarks = run("fingerprint --queries q.csv --budget 900 --json")
    context = json.loads(run("context vat --budget 60 --focus send_receipt --json")[1])
    assert json.loads(printed)["queries"][0]["fingerprint"] == context["fingerprint"]
    assert "not used: answer" in remarks


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.txt", "[tax]\n", "holds no query"),
        ("q.csv", "query,track\n", "holds no query"),
        ("q.csv", "prompt,track\nvat,tax\n", "line 1: expected a header"),
        ("q.csv", "query,budget\nvat,90\nvat,1.200\n", "line 3: budget must be a whole number"),
        ("q.csv", "query,focus\nvat,\nvat,zzz\n", "line 3: No symbol"),
        ("q.json", '{"tax": [\n"vat",\n""\n]}', "line 3: it has no query"),
    ],
)
def test_a_bad_file_of_queries_is_explained(run, name, content, message):
    Path(name).write_text(content)
    status, printed, remarks = run(f"fingerprint --queries {name} --out after.json")
    assert (status, printed, Path("after.json").exists()) == (2, "", False)
    assert message in remarks


def test_a_run_that_was_saved_again_is_the_same_run(run):
    saved = json.loads(run("fingerprint --queries queries.txt --json")[1])
    Path("after.json").write_text(json.dumps(saved, sort_keys=True), "utf-16")
    assert run("diff before.json after.json")[0] == 0


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "after.json: Not a saved fingerprint"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer Engrain"),
        (lambda text: "", "before.json is a run of queries and after.json is not"),
    ],
)
def test_what_cannot_be_compared_is_trouble_and_not_a_difference(run, damage, message):
    Path("after.json").write_text(damage(Path("before.json").read_text()))
    for sides in ("before.json after.json", "after.json before.json"):
        status, printed, remarks = run(f"diff {sides}")
        assert (status, printed) == (2, "")
        assert message in remarks


def test_out_replaces_nothing_but_an_earlier_result(run):
    run("remember Kept --store notes")
    Path("context.json").write_text(run("context vat --json")[1])
    for name in (".engrain/memory.db", "notes", "queries.txt", "shop/tax.py", "context.json"):
        held = Path(name).read_bytes()
        for source in ("--queries queries.txt", "shop/cart.py"):
            status, _, remarks = run(f"fingerprint {source} --out {name}")
            assert (status, Path(name).read_bytes()) == (2, held)
            assert "would be lost" in remarks
    for options in ("--out shop", "--out -", "--store new --out new", "--store new --out new-wal"):
        assert run(f"fingerprint --queries queries.txt {options}")[0] == 2
    Path("empty").touch()
    for name in ("before.json", "empty", "runs/first.json"):
        assert run(f"fingerprint queries.txt --out {name}")[0] == 0
        assert run(f"diff {name} queries.txt")[:2] == (0, "identical\n")


def test_export_and_import_say_what_they_did(run):
    assert run("export log log.jsonl")[:2] == (0, "Wrote 3 events to log.jsonl.\n")
    assert run("import log.jsonl --store copy.db")[1] == "Imported 3 events.\n"
    assert run("import log.jsonl --store copy.db")[1] == "Imported 0 events; 3 already known.\n"
    assert compared(run, "--store copy.db")[0] == 0
