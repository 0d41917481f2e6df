"""Which files are read, what an update redoes, and what the cache survives."""

import os
import random
import shutil
import subprocess

import networkx
import pytest
from helpers import SHOP, commit_all, git, graph_of, project, write

from engrain import Config, Engine, EngrainError
from engrain.code import indexer, worker, workers


def paths(graph):
    return [node["id"] for node in graph["nodes"] if node["type"] == "file"]


def skipped(root):
    with project(root) as engine:
        return {problem.path: problem.reason for problem in engine.update().code.skipped}


def test_networkx_loads_the_graph(tmp_path):
    graph = networkx.node_link_graph(graph_of(tmp_path, SHOP), edges="links")
    assert graph.nodes["shop/tax.py::vat"] == {
        "label": "vat",
        "type": "function",
        "source_file": "shop/tax.py",
        "source_location": {"start_line": 4, "end_line": 5},
    }
    assert graph["shop/cart.py::Cart.total"]["shop/tax.py::vat"][0] == {
        "relation": "calls",
        "lines": [12],
        "confidence": "EXTRACTED",
    }
    assert graph["shop/cart.py"]["shop/tax.py"][0]["relation"] == "imports"
    assert graph["shop/cart.py::Cart"]["shop/cart.py::Cart.total"][0]["relation"] == "contains"


@pytest.mark.parametrize("in_git", [True, False])
def test_files_are_found_as_git_would(tmp_path, in_git):
    kept = ["a.py", "gen/keep.py", "sub/build/b.py", "with space/é.py"]
    ignored = ["build/c.py", "gen/drop.py", "sub/d_pb.py", ".venv/lib/e.py", "node_modules/f.py"]
    write(tmp_path, dict.fromkeys(kept + ignored, "x = 1"))
    write(tmp_path, {".gitignore": "/build/\r\n*_pb.py\r\n", "gen/.gitignore": "*\n!keep.py"})
    write(tmp_path, {".venv/pyvenv.cfg": ""})
    if in_git:
        git(tmp_path, "init")
    assert paths(graph_of(tmp_path)) == kept
    assert skipped(tmp_path) == dict.fromkeys([".venv", "node_modules"], "installed packages")


def test_a_root_is_never_widened_and_an_ignored_one_is_outside_git(tmp_path):
    commit_all(write(tmp_path, {**SHOP, ".gitignore": "vendor/"}))
    assert paths(graph_of(tmp_path / "shop")) == ["__init__.py", "cart.py", "mail.py", "tax.py"]
    assert paths(graph_of(tmp_path / "vendor" / "lib", {"v.py": ""})) == ["v.py"]
    status = subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path)
    assert status == b""


def test_a_nested_worktree_belongs_to_itself(tmp_path):
    git(commit_all(write(tmp_path, SHOP)), "worktree", "add", "nested")
    assert "only_here.py" in paths(graph_of(tmp_path / "nested", {"only_here.py": ""}))
    assert skipped(tmp_path) == {"nested": "a repository of its own"}
    assert len(paths(graph_of(tmp_path))) == len(SHOP)


def test_what_cannot_be_indexed_is_listed(tmp_path):
    root = write(tmp_path / "root", {"ok.py": "x = 1", "big.py": "#" * 2_000_001})
    write(root, {"blob.py": bytes(range(256)), "deep.py": "lambda: " * 200 + "1"})
    write(tmp_path, {"secret.py": "password = 1"})
    (root / "out.py").symlink_to(tmp_path / "secret.py")
    (root / "loop").symlink_to(root)
    os.mkfifo(root / "pipe.py")
    (root / os.fsdecode(b"caf\xe9.py")).touch()
    assert paths(graph_of(root)) == ["ok.py"]
    assert skipped(root) == {
        "big.py": "larger than 2,000,000 bytes (max_file_bytes in engrain.toml)",
        "blob.py": "binary",
        "caf\\udce9.py": "its name is not UTF-8",
        "deep.py": "nested more than 100 scopes deep",
        "loop": "a symbolic link",
        "out.py": "a symbolic link",
        "pipe.py": "not a plain file",
    }


def test_a_file_that_stalls_the_parser_costs_only_itself(tmp_path, monkeypatch):
    write(tmp_path, {"slow.py": "f(x)\n" * 390_000, "tidy.py": "x = 1"})
    monkeypatch.setattr(workers, "SECONDS_PER_FILE", 0.5)
    assert skipped(tmp_path) == {"slow.py": "parsing took over 0.5 s"}
    assert paths(graph_of(tmp_path)) == ["tidy.py"]


def test_a_syntax_error_is_reported_and_what_parses_is_kept(tmp_path):
    files = {"a.py": "def first(): ...\n\nx = 1 +* 2\n\ndef last(): ...", "b.py": "x = 1\n1y\n"}
    with project(tmp_path, files) as engine:
        assert [(problem.path, problem.reason) for problem in engine.update().code.partial] == [
            ("a.py", "syntax error at line 3, so symbols after it may be missing"),
            ("b.py", "syntax error at line 2, so symbols after it may be missing"),
        ]
        assert "def first" in engine.build_context(focus="first").text


SOURCE = "# coding: {}\n\ndef café():\n    return 'crème'\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
def test_source_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    data = SOURCE.format(encoding).replace("\n", newline).encode(encoding)
    with project(tmp_path, {"a.py": data}) as engine:
        text = engine.build_context(focus="café", depth=0).text
    assert text == "## Code\n- a.py:3-4 café\n| def café():\n|     return 'crème'\n"


def test_a_declared_encoding_is_honoured(tmp_path):
    with project(tmp_path, {"a.py": "# coding: koi8-r\nимя = 1".encode("koi8-r")}) as engine:
        assert "имя = 1" in engine.build_context("имя").text


def test_settings_narrow_the_index(tmp_path):
    settings = '\ufeffinclude = ["shop/"]\r\nexclude = ["mail.py"]\r\n'
    graph = graph_of(tmp_path, {**SHOP, "setup.py": "", "engrain.toml": settings})
    assert paths(graph) == ["shop/__init__.py", "shop/cart.py", "shop/tax.py"]


@pytest.mark.parametrize("settings", ['store = "/tmp/x.db"', "include = 3", "include = ["])
def test_bad_settings_are_explained(tmp_path, settings):
    with pytest.raises(EngrainError, match=r"engrain\.toml cannot be read"):
        graph_of(tmp_path, {"engrain.toml": settings})


def test_a_missing_root_is_named(tmp_path):
    with pytest.raises(EngrainError, match="nowhere does not exist"):
        Engine.for_project(tmp_path / "nowhere")


def test_an_update_redoes_only_what_a_change_can_affect(tmp_path, monkeypatch):
    monkeypatch.setattr(indexer, "SETTLED_NANOSECONDS", 0)  # so that stamps are trusted at once

    def work(files):
        with project(tmp_path, files) as engine:  # a new engine each time: the cache has to do it
            changes = engine.update().changes
        return changes.parsed, changes.relinked

    assert work(SHOP) == (4, 4)
    assert work({}) == (0, 0)
    assert work({"shop/tax.py": SHOP["shop/tax.py"].replace("amount * RATE", "amount * 2")}) == (
        1,
        1,
    )
    assert work({"shop/tax.py": "def sales_tax(): ..."}) == (1, 2)
    assert work({"shop/tax.py": SHOP["shop/tax.py"]}) == (0, 2)
    (tmp_path / "shop/mail.py").rename(tmp_path / "shop/post.py")
    assert work({}) == (0, 1)


def test_source_is_shown_as_it_was_indexed_until_the_next_update(tmp_path):
    with project(tmp_path, SHOP) as engine:
        before = engine.build_context(focus="vat")
        write(tmp_path, {"shop/tax.py": "\n\n\n# moved\ndef vat(amount): return 0"})
        assert engine.build_context(focus="vat") == before
        engine.update()
        assert engine.build_context(focus="vat").content_root != before.content_root


@pytest.mark.parametrize("name", ["cache.db", "graph.json"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: b"garbage!" * (len(data) // 8),
    ],
)
def test_damaged_derived_files_are_rebuilt(tmp_path, name, damage):
    before, path = graph_of(tmp_path, SHOP), tmp_path / ".engrain" / name
    path.write_bytes(damage(path.read_bytes()))
    assert graph_of(tmp_path) == before
    with project(tmp_path) as engine:
        assert engine.update().changes.parsed == 0


def test_earlier_versions_of_a_file_are_kept_only_up_to_a_size(tmp_path, monkeypatch):
    monkeypatch.setattr("engrain.code.cache.SPARE_BYTES", 100_000)
    monkeypatch.setattr(
        "engrain.code.workers.Workers.extract",
        lambda self, tasks, count: ((key, worker.extract(task)) for key, task in tasks),
    )
    noise = "".join(f"_ = {random.Random(line).getrandbits(640)}\n" for line in range(300))
    with project(tmp_path) as engine:

        def parsed(version):
            write(tmp_path, {"big.py": f"VERSION = {version}\n{noise}"})
            return engine.update().changes.parsed

        assert [parsed(version) for version in (*range(6), 4, 0)] == [1] * 6 + [0, 1]


def test_a_flipped_byte_in_the_cache_is_noticed(tmp_path):
    before, path = graph_of(tmp_path, SHOP), tmp_path / ".engrain" / "cache.db"
    path.write_bytes(path.read_bytes().replace(b"Cart.total", b"Cart.tOtal"))
    with project(tmp_path) as engine:
        assert engine.update(rescan=True).changes.parsed == len(SHOP)
    assert graph_of(tmp_path) == before


def test_a_cache_that_came_with_the_folder_is_not_believed(tmp_path):
    graph_of(tmp_path / "made", SHOP)
    copy = shutil.copytree(tmp_path / "made", tmp_path / "unpacked")
    with project(copy, config=Config(embedder=None, auto_update=False)) as engine:
        assert engine.build_context("vat").graph_state == "unindexed"
        assert engine.update().changes.parsed == len(SHOP)


def test_a_planted_link_is_not_written_through(tmp_path):
    root, victim = write(tmp_path / "root", SHOP), tmp_path / "victim"
    victim.mkdir()
    (root / ".engrain").symlink_to(victim)
    with pytest.raises(EngrainError, match="cannot be trusted"):
        project(root)
    with project(commit_all(root)) as engine:
        assert engine.update().code.files == len(SHOP)
    assert list(victim.iterdir()) == []


def test_a_checkout_cannot_run_anything(tmp_path, monkeypatch):
    proof = tmp_path / "ran"
    root = commit_all(write(tmp_path / "root", {"msgspec.py": f"open({str(proof)!r}, 'w')"}))
    git(root, "config", "core.fsmonitor", f"touch {proof}")
    monkeypatch.chdir(root)
    monkeypatch.syspath_prepend(root)
    assert paths(graph_of(root)) == ["msgspec.py"]
    assert not proof.exists()


def test_a_partial_clone_cannot_run_anything_to_fetch_what_it_lacks(tmp_path):
    proof, root = tmp_path / "ran", commit_all(write(tmp_path / "root", {"a.py": "def f(): 1"}))
    blob = subprocess.check_output(["git", "rev-parse", "HEAD:a.py"], cwd=root, text=True).strip()
    (root / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    git(root, "remote", "add", "origin", str(tmp_path))
    git(root, "config", "remote.origin.promisor", "true")
    git(root, "config", "remote.origin.uploadpack", f"touch {proof}; false")
    git(root, "config", "protocol.file.allow", "always")
    with project(root, {"a.py": "def f(): 2"}) as engine, pytest.raises(EngrainError, match="git"):
        engine.impact(diff="HEAD")
    assert not proof.exists()


def test_a_new_function_relinks_only_the_files_that_sought_it(tmp_path):
    users = {f"user{n}.py": "import hub\nhub.old()" for n in range(5)}
    files = {"hub.py": "def old(): ...", "early.py": "import hub\nhub.new()", **users}
    with project(tmp_path, files) as engine:
        engine.update()
        write(tmp_path, {"hub.py": "def old(): ...\ndef new(): ..."})
        assert engine.update().changes.relinked == 2
        assert [row.id for row in engine.explain("new").callers] == ["early.py"]


def test_a_manifest_that_does_not_parse_is_listed(tmp_path):
    files = {"tsconfig.json": '{"compilerOptions": ', "package.json": "", "a.ts": "let a;"}
    with project(tmp_path, files) as engine:
        assert [problem.path for problem in engine.update().code.skipped] == ["tsconfig.json"]


def test_a_file_that_fails_to_link_costs_only_its_edges(tmp_path, monkeypatch):
    from engrain.code.linker import Linker

    link = Linker._link
    monkeypatch.setattr(Linker, "_link", lambda s, p: {}[p] if p == "shop/cart.py" else link(s, p))
    with project(tmp_path, SHOP) as engine:
        assert [problem.path for problem in engine.update().code.partial] == ["shop/cart.py"]
        monkeypatch.undo()
        write(tmp_path, {"other.py": "x = 1"})
        assert not engine.update().code.partial and engine.explain("vat").callers
