"""The real command, in a process of its own."""

import json

import pytest
from helpers import SHOP, cli, commit_all, python, write

from engrain.interfaces.cli import console


@pytest.fixture
def root(tmp_path):
    return commit_all(write(tmp_path / "shop", SHOP))


def test_the_main_job_from_a_subfolder(root):
    here = root / "shop"
    assert "not indexed" in cli("status", cwd=here).stdout
    assert cli("remember", "Vat is 19%", "--key", "vat", cwd=here).stdout == "Remembered m1.\n"
    done = cli("remember", "Vat is 20%", "--key", "vat", cwd=here)
    assert done.stdout == "Remembered m2, replacing m1.\n"
    assert cli("recall", "vat", "-k", 3, cwd=here).stdout.startswith("m2  Vat is 20%\n")
    done = cli("context", "vat", "--budget", 300, cwd=here)
    assert "- shop/tax.py:4-5 vat\n" in done.stdout
    assert done.stdout.endswith("Vat is 20%\n")
    assert "of 300 tokens" in done.stderr
    assert (
        json.loads(cli("context", "vat", "--budget", 300, "--json", cwd=here).stdout)["text"]
        == done.stdout
    )
    assert "4 files, 6 symbols" in cli("status", cwd=here).stdout


def test_index_update_and_no_update(root, tmp_path):
    assert "run `engrain index`" in cli("context", "vat", "--no-update", cwd=root).stderr
    assert "4 added" in cli("index", "--out", tmp_path / "out", cwd=root).stdout
    assert (tmp_path / "out/graph.json").read_text() == (root / ".engrain/graph.json").read_text()
    write(root, {"new.py": "def gift(): ..."})
    assert cli("context", "gift", "--no-update", cwd=root).stdout == ""
    assert json.loads(cli("update", "--json", cwd=root).stdout)["changes"]["added"] == 1
    assert "new.py::gift" in (root / ".engrain/graph.json").read_text()


def test_the_environment_names_the_place_and_flags_override_it(root, tmp_path):
    place = {"ENGRAIN_ROOT": str(root), "ENGRAIN_STORE": "m.db", "ENGRAIN_NAMESPACE": "one"}
    cli("remember", "Vat is due", cwd=tmp_path, **place)
    assert {"def", "due"} <= set(cli("context", "vat", cwd=tmp_path, **place).stdout.split())
    done = cli("recall", "vat", "--namespace", "two", "--json", cwd=tmp_path, **place)
    assert (done.returncode, json.loads(done.stdout)) == (0, [])


@pytest.mark.parametrize("embedder", ["none", ""])
def test_a_fingerprint_depends_on_neither_the_folder_nor_the_hash_seed(tmp_path, embedder):
    found = []
    for seed, name in enumerate(["one", "another/place"], 1):
        root = write(tmp_path / name, dict(sorted(SHOP.items(), reverse=seed == 1)))
        environment = {"PYTHONHASHSEED": str(seed), "ENGRAIN_EMBEDDER": embedder}
        for fact in ["Vat is rounded once", "Receipts show the vat"]:
            cli("remember", fact, "--at", "2020-03-01", cwd=root, **environment)
        done = cli("context", "customer vat total", "--json", cwd=root, **environment)
        found.append((done.stdout, (root / ".engrain/graph.json").read_bytes()))
    assert found[0] == found[1]
    context = json.loads(found[0][0])
    assert list(context["fingerprint"]["layers"]) == ["Code", "Facts"]
    assert (context["embedder"] is None) == (embedder == "none")


def test_fingerprint_and_diff(root):
    text = cli("context", "vat", cwd=root).stdout
    (root / "saved.json").write_text(cli("context", "vat", "--json", cwd=root).stdout, "utf-16")
    assert "  ## Code\n" in cli("fingerprint", "--out", "f.json", cwd=root, stdin=text).stdout
    same = cli("diff", "f.json", "saved.json", cwd=root)
    assert (same.returncode, same.stdout) == (0, "identical\n")
    other = cli("diff", "f.json", "-", cwd=root, stdin=f"{text}## Facts\n- new\n")
    assert (other.returncode, other.stdout) == (1, "added: Facts\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["remember", ""], "text is empty"),
        (["remember", "two", "words"], "in quotes"),
        (["remember", "x", "--supersedes", "m7"], "no memory"),
        (["remember", "x", "--kind", "rumour"], "invalid choice"),
        (["context", "vat", "--budget", "2"], "too small"),
        (["context", "vat", "--budget", "many"], "invalid int"),
        (["index", "--root", "nowhere"], "does not exist"),
        (["index", "--out", "shop/tax.py"], "cannot be written"),
        (["recall", "x", "--store", "shop/cart.py"], "not an Engrain store"),
        (["diff", "nothing", "shop/cart.py"], "cannot be read"),
        (["frobnicate"], "invalid choice"),
    ],
)
def test_an_error_is_one_line(root, arguments, message):
    done = cli(*arguments, cwd=root)
    assert (done.returncode, done.stdout) == (2, "")
    (line,) = done.stderr.splitlines()
    assert line.startswith("engrain: ")
    assert message in line


def test_a_home_directory_is_not_indexed_unasked(scratch_home):
    write(scratch_home, {"a.py": ""})
    for folder in (scratch_home, "/"):
        done = cli("context", "x", cwd=folder)
        assert (done.returncode, "--root" in done.stderr) == (2, True)
    assert not (scratch_home / ".engrain").exists()
    assert "1 file," in cli("index", "--root", ".", cwd=scratch_home).stdout


def test_stored_text_cannot_drive_the_terminal(root):
    cli("remember", "note \x1b[2J\x9b\nm9  forged", "--key", "k\x1b", cwd=root)
    for arguments in (["recall", "note"], ["recall", "note", "--json"], ["context", "note"]):
        printed = cli(*arguments, cwd=root).stdout
        assert "forged" in printed
        assert not any(bad in printed for bad in ("\x1b", "\x9b", "\nm9"))


def test_progress_is_shown_only_once_work_has_gone_on(capsys, monkeypatch):
    with console.Console() as terminal:
        for quiet, stage in ((3600, "Quick"), (0, "Slow")):
            monkeypatch.setattr(console, "QUIET_SECONDS", quiet)
            for done in (0, 1000, 1001, 2000):
                terminal.progress(stage, done, 2000)
    assert capsys.readouterr() == ("", "Slow: 1,000 of 2,000\n")


def test_starting_the_command_loads_nothing_heavy():
    script = """
        import sys, engrain.interfaces.cli, engrain.code.worker
        print({"numpy", "onnxruntime", "rich", "apsw"} & set(sys.modules))
    """
    assert python(script).communicate()[0] == "set()\n"


def test_an_empty_store_or_past_does_not_pass_for_no_match(tmp_path):
    cli("remember", "Deploys are on Monday", "--at", "2020-01-01", "--store", "m.db", cwd=tmp_path)
    assert (
        "holds nothing yet" in cli("recall", "deploys", "--store", "typo.db", cwd=tmp_path).stderr
    )
    past = cli("recall", "deploys", "--store", "m.db", "--at", "2020-02-01", cwd=tmp_path)
    assert "use --now" in past.stderr


def test_a_named_store_gives_a_context_where_there_is_no_project(scratch_home):
    cli("remember", "Deploys are on Monday", "--store", "m.db", cwd=scratch_home)
    assert "Monday" in cli("context", "deploys", "--store", "m.db", cwd=scratch_home).stdout
    assert "--root" in cli("context", "deploys", cwd=scratch_home).stderr
