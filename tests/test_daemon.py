"""The daemon's life, and the command line as its client."""

import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from daemons import command, found, is_listening, result, stalled_git, start, status, until
from helpers import cli, git, graph_of, project, python, write

import engrain
from engrain import EngrainError
from engrain.base.frames import framed
from engrain.interfaces.daemon import address, client, control


def test_it_starts_once_privately_and_stops(shop):
    pid = start(shop)
    again = json.loads(cli("daemon", "start", "--json", cwd=shop / "shop").stdout)
    assert (again["state"], again["pid"]) == ("running", pid)
    path = Path(again["socket"])
    assert [stat.S_IMODE(own.stat().st_mode) for own in (path, path.parent)] == [0o600, 0o700]
    assert cli("daemon", "stop", cwd=shop).stdout == f"Stopped process {pid}.\n"
    assert not path.exists() and (shop / ".engrain" / "graph.json").exists()
    assert cli("daemon", "stop", cwd=shop).stdout == "No daemon is running.\n"
    assert json.loads(cli("status", "--json", cwd=shop).stdout)["daemon"] is None


def test_commands_answer_the_same_with_and_without_it(shop):
    cli("remember", "VAT is rounded once", "--at", "2025-01-01", cwd=shop)
    cli(
        "remember",
        "Elsewhere",
        "--store",
        "../../other.db",
        "--at",
        "2025-01-01",
        cwd=shop / "shop",
    )
    write(shop, {"shop/tax.py": "def vat(amount):\n    return amount / 5"})
    commands = [
        ("context", "how is vat rounded?", "--json"),
        ("context", "--focus", "./cart.py", "--budget", "30"),
        ("recall", "elsewhere", "--store", "../../other.db"),
        ("recall", "vat", "--namespace", "empty"),
        ("impact", "--diff", "HEAD"),
        ("query", "vat", "--content-root", "0" * 12),
        ("path", "vat", "--nonsense"),
        ("export", "log", "log.jsonl"),
    ]

    def answers():
        done = [cli(*own, cwd=shop / "shop") for own in commands]
        return [(own.returncode, own.stdout, own.stderr) for own in done]

    alone = answers()
    (shop / "shop" / "log.jsonl").unlink()
    pid = start(shop)
    assert answers() == alone and (shop / "shop" / "log.jsonl").exists()
    assert json.loads(cli("status", "--json", cwd=shop / "shop").stdout)["daemon"]["pid"] == pid


def test_it_leaves_other_roots_alone(shop):
    git(write(shop / "scratch", {"own.py": "def own(): ..."}), "init")
    start(shop)
    assert "own.py" in cli("query", "own", cwd=shop / "scratch").stdout
    assert "- tax.py:4" in cli("query", "vat", "--root", "shop", cwd=shop).stdout


def test_without_watching_the_graph_changes_only_on_update(shop):
    start(shop)
    before = status(shop)["content_root"]
    write(shop, {"shop/tax.py": "\n\n\n\n\ndef vat(amount): ...\ndef duty(): ..."})
    answer = result(shop, "explain", "vat", "--content-root", before[:12])
    assert answer["source"].endswith("amount * RATE") and answer["symbol"]["start_line"] == 4
    assert not found(shop, "duty")
    assert "tax.py changed after it was indexed" in cli("explain", "vat", cwd=shop).stderr
    assert result(shop, "update")["changes"]["parsed"] == 1 and found(shop, "duty")
    assert b"duty" in (shop / ".engrain" / "graph.json").read_bytes()
    refusal = command(shop, "explain", "vat", "--content-root", before)
    assert refusal["status"] == 2 and status(shop)["content_root"][:12] in refusal["error"]


def test_while_building_it_says_so_and_serves_memories(shop, tmp_path):
    graph_of(shop)  # a cache that has not been checked is not shown either
    assert cli("daemon", "start", cwd=shop, **stalled_git(tmp_path)).returncode == 0
    assert command(shop, "remember", "VAT is rounded once")["graph_state"] == "building"
    context = result(shop, "context", "vat")
    assert (context["graph_state"], context["content_root"]) == ("building", None)
    assert context["progress"]["stage"] and [item["id"] for item in context["items"]] == ["m1"]
    asked = cli("query", "vat", "--json", cwd=shop)
    assert asked.returncode == 3 and json.loads(asked.stdout)["graph_state"] == "building"
    assert "still building" in asked.stderr and "building" in cli("status", cwd=shop).stdout
    (tmp_path / "go").touch()
    until(lambda: status(shop)["graph_state"] == "ready")
    assert found(shop, "vat")


def test_readers_do_not_wait_for_an_update_nor_does_its_client_matter(shop, tmp_path):
    (tmp_path / "go").touch()
    pid = start(shop, **stalled_git(tmp_path))
    (tmp_path / "go").unlink()
    write(shop, {"new.py": "def duty(): ..."})
    with pytest.raises(client.NoAnswerError, match="hung"):
        client.ask(
            [str(shop)], client.request("command", str(shop), arguments=["update"]), seconds=0.2
        )
    assert found(shop, "vat") and not found(shop, "duty")
    (tmp_path / "go").touch()
    until(lambda: found(shop, "duty"))
    assert status(shop)["daemon"]["pid"] == pid


def test_nonsense_on_the_socket_costs_nothing(shop):
    pid = start(shop)
    for data in (
        b"\xff" * 9,
        framed(b"{"),
        framed(b"[" * 100_000),
        framed(b'{"kind": 1}'),
        b"\0\0",
    ):
        with client.connect([str(shop)]) as connection:
            connection.sendall(data)
    assert status(shop)["daemon"]["pid"] == pid


def test_a_restart_reads_only_what_changed_even_after_a_kill(shop):
    pid = start(shop)
    result(shop, "remember", "Acknowledged")
    result(shop, "update")
    os.kill(pid, signal.SIGKILL)
    until(lambda: not is_listening(shop))
    assert "Acknowledged" in cli("recall", "acknowledged", cwd=shop).stdout
    write(shop, {"shop/mail.py": "def duty(): ..."})
    assert start(shop) != pid and found(shop, "duty")
    until(lambda: "Parsed 1 of 4 files" in (shop / ".engrain" / "daemon.log").read_text())


def test_a_first_index_that_was_killed_is_not_taken_for_whole(shop):
    script = """
        import os
        from engrain import Config, Engine
        die = lambda stage, done, total: (stage, done) == ("Linking", 2) and os.kill(os.getpid(), 9)
        Engine.for_project(".", config=Config(progress=die)).update()
    """
    with python(script, cwd=shop) as killed:
        assert killed.wait() == -signal.SIGKILL
    assert json.loads(cli("status", "--json", cwd=shop).stdout)["graph_state"] == "unindexed"
    start(shop)
    assert status(shop)["code"]["files"] == 4 and result(shop, "explain", "vat")["callers"]


def test_the_client_loads_only_the_standard_library(shop):
    script = """
        import sys
        before = set(sys.modules)
        from engrain.interfaces.cli import main
        main(["query", "vat"])
        print({name.partition(".")[0] for name in sys.modules.keys() - before} - sys.stdlib_module_names)
    """
    start(shop)
    printed = python(script, cwd=shop).communicate()[0]
    assert "tax.py" in printed and printed.endswith("{'engrain'}\n")


def test_a_damaged_cache_is_rebuilt(shop):
    expected = graph_of(shop)
    for name in ("cache.db", "graph.json"):
        (shop / ".engrain" / name).write_bytes(b"rubbish" * 999)
    start(shop)
    assert found(shop, "vat")
    cli("daemon", "stop", cwd=shop)
    assert json.loads((shop / ".engrain" / "graph.json").read_text()) == expected


def test_bad_settings_are_reported_until_they_are_mended(shop):
    write(shop, {"engrain.toml": "exclude = 1"})
    cli("daemon", "start", "--watch", cwd=shop)
    assert "engrain.toml cannot be read" in command(shop, "query", "vat")["error"]
    write(shop, {"engrain.toml": ""})
    until(lambda: status(shop)["graph_state"] == "ready" and status(shop)["daemon"]["watches"])
    write(shop, {"engrain.toml": "exclude = 1"})
    until(lambda: status(shop)["daemon"]["failure"])
    asked = cli("query", "vat", cwd=shop)
    assert "tax.py" in asked.stdout and "may be out of date" in asked.stderr


def test_a_store_that_is_replaced_is_opened_again(shop):
    start(shop)
    result(shop, "remember", "Before")
    shutil.rmtree(shop / ".git" / "engrain")
    assert result(shop, "remember", "After")["id"] == "m1"
    with project(shop) as engine:
        assert engine.get("m1").text == "After"


def test_forgetting_reaches_it_and_leaves_no_bytes(shop):
    start(shop)
    result(shop, "remember", "The vault code is zanzibar")
    assert result(shop, "context", "vault")["items"]
    with project(shop) as engine:
        engine.forget("m1")
    assert result(shop, "recall", "vault") == []
    assert not [p for p in shop.rglob("*") if p.is_file() and b"zanzibar" in p.read_bytes()]


@pytest.mark.parametrize("change", ["idle", "deleted", "no longer git"])
def test_it_ends_by_itself(shop, change):
    cli("daemon", "start", "--watch", "--idle", 1 if change == "idle" else 600, cwd=shop)
    if change != "idle":
        until(lambda: status(shop)["daemon"]["watches"])
        (shop if change == "deleted" else shop / ".git").rename(shop.parent / "away")
    until(lambda: not is_listening(shop))
    until(lambda: not Path(address.private_path(str(shop), ".lock")).exists())
    assert shop.exists() == (change != "deleted")


def test_racing_clients_leave_one_daemon_of_the_newest_version(shop, tmp_path):
    newer = shutil.copytree(Path(engrain.__file__).parent, tmp_path / "newer" / "engrain")
    (newer / "base" / "version.py").write_text('VERSION = "99.0.0"\n')
    old = start(shop)
    racers = [
        subprocess.Popen(
            [sys.executable, "-P", "-m", "engrain", "daemon", "start", "--json"],
            cwd=shop,
            env=os.environ | ({"PYTHONPATH": str(newer.parent)} if number >= 6 else {}),
            stdout=subprocess.PIPE,
        )
        for number in range(12)
    ]
    for racer in racers[::4]:
        racer.kill()
    printed = [racer.communicate()[0] for racer in racers]
    assert all(racer.returncode == 0 for number, racer in enumerate(racers) if number % 4)
    pids = {
        json.loads(text)["pid"] for number, text in enumerate(printed) if number % 4 and number >= 6
    }
    greeting = client.ask([str(shop)], client.request("hello", str(shop), root=str(shop)))
    assert pids == {greeting["pid"]} != {old} and greeting["version"] == "99.0.0"
    # An older command line does not take the newer daemon's word for its answer.
    assert json.loads(cli("status", "--json", cwd=shop).stdout)["version"] == engrain.__version__


def test_doctor_repairs_what_is_derived_and_ends_a_hung_daemon(shop):
    def findings():
        done = cli("doctor", "--json", cwd=shop)
        return done.returncode, {row["subject"]: row["state"] for row in json.loads(done.stdout)}

    cli("remember", "Kept", cwd=shop)
    graph, fine = graph_of(shop), dict.fromkeys(["Daemon", "Memory", "Embedder", "Code"], "ok")
    assert findings() == (0, fine)
    export = shop / ".engrain" / "graph.json"
    export.write_bytes(export.read_bytes().replace(b"vat", b"vet"))
    leftover = write(shop, {".engrain/.graph.json.ab.tmp": ""}) / ".engrain/.graph.json.ab.tmp"
    os.utime(leftover, (0, 0))
    assert findings() == (0, fine | {"Code": "repaired", "Files": "repaired"})
    assert json.loads(export.read_text()) == graph and not leftover.exists()

    pid = start(shop)
    write(shop, {"new.py": "def duty(): ..."})
    assert findings() == (0, fine) and found(shop, "duty")
    os.kill(pid, signal.SIGSTOP)
    (shop / ".engrain" / "cache.db").write_bytes(b"rubbish" * 999)
    assert findings() == (0, fine | {"Daemon": "repaired", "Code": "repaired"})
    assert not is_listening(shop)

    store = shop / ".git" / "engrain" / "memory.db"
    store.write_bytes(damaged := store.read_bytes()[:4096] + b"x" * 9000)
    code, states = findings()
    assert (code, states["Memory"]) == (1, "failed") and store.read_bytes() == damaged


def test_a_hung_daemon_is_passed_over_and_does_not_repeat_the_write(shop):
    pid = start(shop)
    os.kill(pid, signal.SIGSTOP)
    done = cli("remember", "Once", "--key", "k", cwd=shop)
    assert done.stdout == "Remembered m1.\n" and "engrain doctor" in done.stderr
    os.kill(pid, signal.SIGCONT)
    until(lambda: status(shop)["daemon"]["pid"] == pid)
    cli("daemon", "stop", cwd=shop)
    with project(shop) as engine:
        assert engine.frontier == 1


def test_each_caller_hears_that_the_model_is_missing(shop, tmp_path):
    cli("remember", "Releases are on Mondays", cwd=shop)
    start(shop, ENGRAIN_EMBEDDER="", HF_HOME=str(tmp_path / "empty"), HF_HUB_OFFLINE="1")
    for _ in range(2):
        done = cli("recall", "releases", cwd=shop, ENGRAIN_EMBEDDER="")
        assert "Mondays" in done.stdout and done.stderr.count("words alone") == 1


def test_it_recovers_from_git_clean_and_spares_a_newer_export(shop):
    start(shop)
    git(shop, "clean", "-fdx")
    write(shop, {"new.py": "def duty(): ..."})
    result(shop, "update")
    assert {"cache.db", "daemon.log", "graph.json"} <= {
        p.name for p in (shop / ".engrain").iterdir()
    }
    newer = graph_of(shop, {"newer.py": ""})
    cli("daemon", "stop", cwd=shop)
    assert json.loads((shop / ".engrain" / "graph.json").read_text()) == newer


def test_without_unix_sockets_it_says_so(shop, monkeypatch):
    with monkeypatch.context() as patched:
        patched.delattr(socket, "AF_UNIX")
        from engrain.interfaces.cli import main
        from engrain.service.operation import Workplace

        assert main(["query", "vat", "--root", str(shop)]) == 0
        with pytest.raises(EngrainError, match="no Unix sockets"):
            control.ensure(str(shop), Workplace(), watch=False)


def test_a_worktree_has_its_own_code_and_the_same_memory(shop):
    other = shop.parent / "other"
    git(shop, "worktree", "add", other)
    write(other, {"only.py": "def only_here(): ..."})
    start(shop)
    cli("remember", "Shared", cwd=other)
    assert "only.py" in cli("query", "only_here", cwd=other).stdout
    assert not found(shop, "only_here") and result(shop, "recall", "shared")
