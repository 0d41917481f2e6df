"""The recall benchmark, run on a small history."""

import importlib
import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import SHOP, git, write

from engrain.base.progress import unreported
from engrain.code.checkout import Checkout

START = {f"app/{path}": text for path, text in SHOP.items()} | {
    "app/tests/test_tax.py": "def test_vat():\n    assert True\n",
    "app/web.ts": "// Greets.\nexport function greet(name: string) {\n  const inner = () => name\n  return inner()\n}\n",
    "tool.py": "def deploy():\n    return 1\n",
}
# A message, and in each file what it replaces with what. With no text to replace, it is moved.
COMMITS = [
    ("Round the vat amount (#12)\n\nCents matter. Fixes #3\nSigned-off-by: A <a@b>\n\nMore.", {"app/shop/tax.py": ("amount * RATE", "round(amount * RATE, 2)")}),
    ("Explain how the total works", {"app/shop/cart.py": ("# Rounding", "\n        # All rounding")}),
    ("Move the mail module", {"app/shop/mail.py": (None, "app/shop/post.py")}),
    ("Say that the receipt was mailed, and greet loudly", {"app/shop/post.py": ("sent to", "mailed to"), "app/web.ts": ("=> name", "=> name + '!'")}),
    ("Fix a typo in the receipt", {"app/shop/post.py": ("mailed to", "Mailed to")}),
    ("Check the vat properly", {"app/tests/test_tax.py": ("True", "1")}),
    ("Deploy twice as much", {"tool.py": ("1", "2")}),
    ("Add a way to refund", {"app/shop/tax.py": ("RATE = 0.2", "RATE = 0.2\ndef refund():\n    return 0")}),
    ("Refund a little more", {"app/shop/tax.py": ("return 0", "return 1")}),
]  # fmt: skip


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("history") / "repo", START)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(root.parent))
        git(root, "init")
        git(root, "add", ".")
        for message, edits in [("Start", {}), *COMMITS]:
            for path, (old, new) in edits.items():
                if old is None:
                    git(root, "mv", path, new)
                else:
                    (root / path).write_text((root / path).read_text().replace(old, new))
            git(root, "commit", "-am", message)
    return root


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    return importlib.import_module


@pytest.fixture
def run(load, capsys):
    def run(*arguments):
        load("recall").main([str(argument) for argument in arguments])
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]

    return run


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_a_folder_is_mined_and_scored_and_only_read(run, repository, tmp_path):
    root, saved = shutil.copytree(repository, tmp_path / "repo"), tmp_path / "tasks.jsonl"
    for setting in ("core.fsmonitor", "diff.external", "diff.x.textconv", "filter.x.smudge"):
        git(root, "config", setting, f"touch {root}/ran")
    write(root, {".git/info/attributes": "* diff=x filter=x", "app/shop/tax.py": "unsaved = 1"})
    before = contents(root)

    lines = run(root / "app", "--base", "HEAD~9", "--budgets", 2000, "--save", saved)

    assert contents(root) == before
    assert lines[0].startswith("app: 2 tasks from 8 commits after")
    assert set(lines[1:6]) == {
        "1 changed only comments or layout",
        "2 changed no existing function",
        "1 formatting, typos, lint, docs or tests",
        "1 edited no source file outside tests",
        "1 changed mostly functions that the base lacks",
    }
    assert "| app | 2 | 100.0 ± 0.0 |" in lines
    rows = map(json.loads, saved.read_text().splitlines())
    assert [(row["query"], [tuple(own.values()) for own in row["gold"]]) for row in rows] == [
        ("Round the vat amount\n\nCents matter.", [("shop/tax.py", "vat", 4, 5)]),
        (COMMITS[3][0], [("shop/mail.py", "send_receipt", 1, 3), ("web.ts", "greet", 2, 5)]),
    ]
    # They find their base again, wherever the checkout has got to.
    assert "| app | 1 | 100.0 ± ? |" in run(
        root / "app", "--tasks", saved, "--budgets", 2000, "--anchored"
    )


def tasks_file(path, *queries, start=4):
    gold = [{"path": "shop/tax.py", "name": "vat", "start": start, "end": start + 1}]
    path.write_text(
        "".join(json.dumps({"id": q, "query": q, "gold": gold}) + "\n" for q in queries)
    )
    return path


def test_plain_folders_are_pooled_and_methods_compared(run, tmp_path):
    root = write(tmp_path / "shop", SHOP)
    files = tasks_file(tmp_path / "a", "vat", "zebra"), tasks_file(tmp_path / "b", "rounding")
    lines = run(root, root, "--tasks", *files, "--budgets", 2000, "--compare")
    assert lines[2:5] == [
        "| shop | 2 | 50.0 ± 50.0 |",
        "| shop | 1 | 100.0 ± ? |",
        "| All | 3 | 66.7 ± 33.3 |",
    ]
    # Only an edge leads from the comment on rounding to `vat`.
    assert lines[12].startswith("| words alone, depth 0 | 2,000 | 33.3 ± 33.3 | -33.3 ± 33.3 |")
    assert not (root / ".engrain").exists()


def test_bad_input_gets_its_cause_and_a_fix(run, repository, tmp_path):
    plain, empty = write(tmp_path / "plain", SHOP), write(tmp_path / "empty", SHOP)
    git(empty, "init")
    git(tmp_path, "clone", "--depth=2", repository.as_uri(), "shallow")
    partial = shutil.copytree(empty, tmp_path / "partial")
    git(partial, "config", "remote.origin.promisor", "true")
    for arguments, expected in [
        ([tmp_path / "nowhere"], "does not exist"),
        ([plain], "not in a git checkout.*--tasks"),
        ([empty], "no commits yet"),
        ([partial], "partial clone.*without --filter"),
        ([tmp_path / "shallow"], "2 commits, too few.*--unshallow"),
        ([repository, "--base=--all"], "no commit '--all'"),
        ([repository, "--base", "HEAD"], "earlier --base"),
        ([repository, "--base", "HEAD~2"], "No commit makes a task"),
        ([plain, "--tasks", tmp_path / "nowhere"], "No such file"),
        ([plain, "--tasks", plain / "shop/tax.py"], "tax.py:1 is not a task"),
        (
            [plain, "--tasks", tasks_file(tmp_path / "moved", "vat", start=1)],
            "vat at shop/tax.py:1-2",
        ),
        (
            [plain, "--tasks", tasks_file(tmp_path / "lone", "vat"), "--anchored"],
            "Leave out --anchored",
        ),
    ]:
        with pytest.raises(SystemExit, match=expected):
            run(*arguments)


def test_the_default_base_is_at_most_half_way_back(load, repository, tmp_path):
    history = load("mining.history").History(Checkout(repository))
    mined = load("mining.miner").mine(history, None, tmp_path, unreported)
    assert mined.base == history.find("HEAD~5")
    assert [task.query for task in mined.tasks] == ["Deploy twice as much"]


def test_a_function_counts_only_if_most_of_it_is_there_as_written(load):
    gold, source = (
        load("mining.tasks").Gold("a.py", "f", 1, 5),
        ["def f():", *(f"  {c}()" for c in "abcd")],
    )
    for end, text, expected in [
        (4, "\n".join(source[:4]), True),
        (3, "\n".join(source), False),
        (5, "\n".join(source[:4]), False),
        (5, "\n".join(map(str.strip, source)), False),
    ]:
        context = SimpleNamespace(
            text=text, items=[SimpleNamespace(path="a.py", start_line=1, end_line=end)]
        )
        assert load("scoring").is_shown(gold, source, context) is expected


def test_only_a_change_to_code_counts(load):
    file = load("mining.functions").File
    for path, before, after, expected in [
        ("a.py", "def f():\n  'Old.'\n  g(1, 'a')", 'def f():\n  """New."""\n  g(\n    1,\n    "a",\n  )', []),
        ("a.py", "def f():\n  if x:\n    g()\n  h()", "def f():\n  if x:\n    g()\n    h()", [("f", 1, 4)]),
        ("a.py", "@cached\ndef f():\n  return 'a\\n'", "@cached\ndef f():\n  return 'b\\n'", [("f", 2, 3)]),
        ("a.py", "def f(): 1\ndef g(): 2", "def g(): 2", [("f", 1, 1)]),
        ("a.groovy", "def f() {\n  g('a')\n}", "def f() {\n  g('b')\n}", [("f", 1, 3)]),
        ("a.ts", "interface I {\n  f(): void\n}", "interface I {\n  f(): number\n}", []),
        ("a.ts", "function f(a: A): A\nfunction f(a) { return 1 }", "function f(a: A): A\nfunction f(a) { return 2 }", [("f", 2, 2)]),
    ]:  # fmt: skip
        changed = file(path, before.encode()).changed(file(path, after.encode()))
        assert [(own.name, own.start, own.end) for own in changed] == expected, after


def test_messages_become_queries_or_are_passed_over(load):
    messages = load("mining.messages")
    for message, expected in [
        ("Fixed #12 -- Made close() wait", "Made close() wait"),
        ("[KAFKA-123] Read UTF-16 keys (gh-7)\n\nSee https://example.com/7", "Read UTF-16 keys"),
        ("bug: release the lock early\n\nReviewed-by: B <b@c>", "bug: release the lock early"),
        ('Revert "Make close() wait"', "revert"),
        ("chore: release v1.2.0", "release or upgrade"),
        ("docs(api): describe the close method", "formatting, typos, lint, docs or tests"),
        ("wip (#4)", "message too short"),
    ]:
        assert (messages.chore_of(message) or messages.query_of(message)) == expected
