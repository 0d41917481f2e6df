"""Registering the server and the hooks with each host, in settings that hold other things."""

import codecs
import json
import os
import shlex
import subprocess
import sys
import tomllib

import pytest
from helpers import commit_all, write
from hypothesis import given
from hypothesis import strategies as st

from engrain import EngrainError
from engrain.interfaces.hosts import json_text
from engrain.interfaces.hosts.operation import Install
from engrain.service.operation import Workplace

HOSTS = ("claude-code", "codex", "cursor")
SETTINGS = ".claude/settings.json"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.delenv("CODEX_HOME", raising=False)
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def config(scratch_home):
    (scratch_home / ".codex").mkdir()
    return scratch_home / ".codex" / "config.toml"


@pytest.fixture
def move(tmp_path, monkeypatch):
    """Put the program in a folder. It prints its arguments."""

    def move(folder):
        script = (
            write(tmp_path / folder, {"engrain": '#!/bin/sh\nprintf "%s\\n" "$@"\n'}) / "engrain"
        )
        script.chmod(0o755)
        monkeypatch.setattr(sys, "executable", str(script.with_name("python")))
        return str(script)

    return move


def install(root, host="claude-code", store=None, namespace="default", **flags):
    operation = Install(host=host, **flags)
    place = Workplace(root=root and str(root), store=store, namespace=namespace)
    return operation.show(operation.run(place))


def load(path):
    return json.loads(path.read_bytes())


def server(root):
    return load(root / ".mcp.json")["mcpServers"]["engrain"]


def hooks(root):
    events = load(root / SETTINGS)["hooks"].items()
    return {
        key: [h["command"] for group in groups for h in group["hooks"]] for key, groups in events
    }


def tree(*folders):
    paths = (path for folder in folders for path in folder.rglob("*"))
    return {path: path.is_file() and path.read_bytes() for path in paths}


def test_what_each_host_gets(root, config, move):
    program = move("bin")
    said = {host: install(root, host, hooks=True) for host in HOSTS}
    entry = {"command": program, "args": ["mcp", "--root", str(root)]}
    grouped = {
        event: [
            {"hooks": [{"type": "command", "command": f"{program} hook {event}", "timeout": 5}]}
        ]
        for event in ("SessionStart", "UserPromptSubmit")
    }
    assert server(root) == entry | {"args": ["mcp"]}  # it is told which worktree it is in
    assert load(root / ".cursor/mcp.json") == {"mcpServers": {"engrain": entry}}
    assert load(root / SETTINGS) == load(root / ".codex/hooks.json") == {"hooks": grouped}
    assert load(root / ".cursor/hooks.json") == {
        "version": 1,
        "hooks": {"sessionStart": [{"command": f"{program} hook SessionStart", "timeout": 5}]},
    }
    assert config.read_text() == f'[mcp_servers.engrain]\ncommand = "{program}"\nargs = ["mcp"]\n'
    assert "trusted" in said["codex"] and "only sessionStart" in said["cursor"]
    assert all("absolute paths" in text for text in said.values())


def test_capture(root):
    install(root, capture=True)
    assert list(hooks(root)) == ["SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"]
    for host in HOSTS[1:]:
        with pytest.raises(EngrainError, match="Use --hooks alone"):
            install(root, host, capture=True)
    with pytest.raises(EngrainError, match="all the hooks"):
        install(root, capture=True, remove=True)


@pytest.mark.parametrize("host", HOSTS)
def test_dry_run_twice_and_removal(root, config, host):
    empty = tree(root, config.parent)
    said = install(root, host, hooks=True, dry_run=True)
    assert "Would create" in said and "--- /dev/null" in said and "hook SessionStart" in said
    assert tree(root, config.parent) == empty
    install(root, host, hooks=True)
    installed = tree(root, config.parent)
    assert install(root, host, hooks=True).count("Already set up") == 2
    install(root, host)
    assert "Would delete" in install(root, host, remove=True, dry_run=True)
    assert tree(root, config.parent) == installed
    install(root, host, remove=True)
    assert tree(root, config.parent) == empty
    assert "nothing to remove" in install(root, host, remove=True)


def test_the_program_runs_with_no_path(root, monkeypatch):
    install(root)
    assert subprocess.run([server(root)["command"], "--version"], env={}).returncode == 0
    monkeypatch.setattr(sys, "executable", "/opt/none/python3")
    install(root, hooks=True)
    assert server(root)["args"] == ["-P", "-m", "engrain", "mcp"]
    assert hooks(root)["SessionStart"] == ["/opt/none/python3 -P -m engrain hook SessionStart"]
    install(root, remove=True)
    assert not tree(root)


def test_hooks_survive_the_shell(root, move, monkeypatch):
    move("""it's a "$HOME" `é` #1""")
    monkeypatch.chdir(root)
    install(root, store="my $store.db", namespace="-a b")
    install(root, hooks=True)  # the hooks follow the server
    install(root, hooks=True)
    [line] = hooks(root)["SessionStart"]
    words = subprocess.check_output(["/bin/sh", "-c", line], text=True).splitlines()
    assert words == ["hook", "SessionStart", "--store", f"{root}/my $store.db", "--namespace=-a b"]
    assert server(root)["args"][1:] == words[2:]


def test_hooks_name_a_root_that_they_would_not_find(root):
    inner = write(commit_all(root), {"web/a.py": ""}) / "web"
    install(inner, hooks=True)
    assert shlex.split(hooks(inner)["SessionStart"][0])[-2:] == ["--root", str(inner)]


def test_a_move_updates_our_entries_and_keeps_the_users_additions(root, move):
    old = move("old")
    install(root, hooks=True, namespace="one")
    entry = server(root) | {"env": {"A": "1"}}
    entry["args"] += ["--authority", "user"]
    (root / ".mcp.json").write_text(json.dumps({"mcpServers": {"engrain": entry}}))
    text = (root / SETTINGS).read_text().replace(f"{old} hook Se", f"A=1 {old} hook Se")
    (root / SETTINGS).write_text(text.replace("Start --", 'Start --store \\"$HOME/m.db\\" --'))
    new, root = move("new"), root.rename(root.with_name("moved"))
    install(root, namespace="two")
    arguments = ["mcp", "--namespace", "two", "--authority", "user"]
    assert server(root) == {"command": new, "args": arguments, "env": {"A": "1"}}
    assert hooks(root) == {
        "SessionStart": [f'A=1 {new} hook SessionStart --store "$HOME/m.db" --namespace two'],
        "UserPromptSubmit": [f"{new} hook UserPromptSubmit --namespace two"],
    }


def test_other_hooks_stay(root):
    theirs = [
        "not-engrain hook SessionStart",
        "uv run engrain hook Stop",
        "engrain hook Stop; ls",
        "'",
    ]
    handlers = [{"command": line} for line in [*theirs, "engrain hook Stop"]]
    write(root, {SETTINGS: json.dumps({"hooks": {"Stop": [{"hooks": handlers}], "Other": []}})})
    assert "left as it is: uv run" in install(root, remove=True)
    assert hooks(root) == {"Stop": theirs, "Other": []}
    install(root, capture=True)
    assert hooks(root)["Stop"] == theirs


LAYOUTS = [
    '{\n\t"z": ["é", "\\u00e9", 1.50e3],\n\n\t"mcpServers": {\n\t\t"a": {"args": [ ]}\n\t}\n}',
    '{\n    "hooks" : {\n        "SessionStart": [\n            {"matcher": "x", "hooks": []}\n        ]\n    }\n}\n\n',
    '{"mcpServers":{"a":{}},"hooks":{"SessionStart":[{"hooks":[{"command":"ls"}]}]}}',
]


@pytest.mark.parametrize("text", LAYOUTS)
@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [
        (b"", "utf-8", "\n"),
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
    ],
)
def test_a_file_keeps_its_form(root, text, mark, encoding, newline):
    data = mark + text.replace("\n", newline).encode(encoding)
    before = tree(write(root, {".mcp.json": data, SETTINGS: data}))
    (root / ".mcp.json").chmod(0o640)
    install(root, hooks=True)
    assert server(root) and "hook SessionStart" in hooks(root)["SessionStart"][-1]
    written = (root / SETTINGS).read_bytes().decode(encoding)
    assert written.count("\n") == written.count(newline)
    install(root, remove=True)
    assert tree(root) == before and (root / ".mcp.json").stat().st_mode & 0o777 == 0o640


VALUES = st.recursive(
    st.none() | st.text("a,:]é\n", max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
)
OBJECTS = st.dictionaries(st.sampled_from("abc"), VALUES)


@given(OBJECTS, OBJECTS, st.sampled_from([None, 0, 4, "\t"]))
def test_any_change_to_json_reads_back_and_is_indented_alike(old, new, indent):
    text = json_text.rewritten(json.dumps(old, indent=indent, ensure_ascii=False), new)
    assert json.loads(text) == new
    if old and indent:
        assert text == json.dumps(json.loads(text), indent=indent, ensure_ascii=False)


def test_an_empty_file(root, config):
    write(root, {".mcp.json": b"", SETTINGS: b" \r\n"})
    config.touch()
    install(root, hooks=True)
    install(root, "codex")
    assert server(root) and hooks(root) and tomllib.loads(config.read_text())


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        (SETTINGS, '{"a": 1,}', "not valid JSON"),
        (SETTINGS, '{\n// mine\n"a": 1}', "comment on line 2"),
        (SETTINGS, '{"a": 1, "a": 2}', "'a' twice"),
        (SETTINGS, "[]", "one object"),
        (SETTINGS, "[" * 5000, "too deep"),
        (SETTINGS, '{"hooks": null}', "hooks must be an object"),
        (SETTINGS, '{"hooks": {"Stop": {}}}', "hooks.Stop must be a list"),
        (SETTINGS, '{"hooks": {"Stop": [{"hooks": [1]}]}}', "must be an object"),
        (f"{SETTINGS}/a", "", "not a plain file"),
        (".claude", "", "Not a directory"),
        (".mcp.json", '{"mcpServers": []}', "mcpServers must be an object"),
        (".mcp.json", '{"mcpServers": {"engrain": {"args": [1]}}}', "not all strings"),
        (".mcp.json", '{"mcpServers": {"engrain": {"url": "x"}}}', "remote server"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_stops_everything(root, name, text, problem):
    before = tree(write(root, {name: text}))
    with pytest.raises(EngrainError, match=rf"\.json .*{problem}.*Nothing was changed"):
        install(root, hooks=True)
    assert tree(root) == before


def test_a_bad_file_that_is_not_needed_stops_nothing(root):
    install(write(root, {SETTINGS: "// mine"}))
    assert server(root)


def test_a_failed_write_leaves_nothing(root, monkeypatch):
    def fill_up(descriptor, calls=iter([False, True])):  # noqa: B008
        if next(calls):
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(EngrainError, match=r"settings\.json .*No space"):
        install(root, hooks=True)
    assert not tree(root)


@pytest.mark.parametrize(
    ("link", "target"),
    [
        (".mcp.json", "../out/a.json"),
        (".mcp.json", "../out/new"),
        (".claude", "../out"),
        (".mcp.json", ".git/a"),
    ],
)
def test_a_planted_link_is_refused(root, tmp_path, link, target):
    write(tmp_path, {"out/a.json": "{}"})
    (root / link).symlink_to(target)
    before = tree(tmp_path)
    with pytest.raises(EngrainError, match="leads by a link"):
        install(root, hooks=True)
    assert tree(tmp_path) == before


def test_the_users_own_links_are_written_through(root, config, tmp_path):
    config.symlink_to(write(tmp_path, {"dotfiles/codex": ""}) / "dotfiles/codex")
    (root / ".mcp.json").symlink_to(write(root, {"servers.json": "{}"}) / "servers.json")
    for remove in (False, True):
        for host, link in (("codex", config), ("claude-code", root / ".mcp.json")):
            install(root, host, remove=remove)
            assert link.is_symlink() and ("engrain" in link.read_text()) != remove


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "# only a comment\n",
        'model = "é"  # why\nx = nan\n\n[mcp_servers.a]\ncommand   = "a"\n\n# about b\n[b]\nc = 1\n',
        '[mcp_servers.a]\ncommand = "a"\n[b]\n[mcp_servers.c]\ncommand = "c"\n',
        'mcp_servers.a.command = "a"\n',
        '[mcp_servers]\na = { command = "a" }\n',
        'mcp_servers = {a = { command = "a" }}\n',
    ],
)
def test_codex_keeps_comments_and_layout(root, config, move, text, newline):
    config.write_bytes(data := text.replace("\n", newline).encode())
    for folder in ("old", "new"):
        program = move(folder)
        install(root, "codex")
        servers = tomllib.loads(config.read_text())["mcp_servers"]
        assert servers["engrain"] == {"command": program, "args": ["mcp"]}
    install(root, "codex", remove=True)
    assert config.read_bytes() == data


def test_codex_entry_in_the_middle(root, config, move):
    above, below = "a = 1\n", "\n# about b\n[b]\n"
    ours = (
        '\n[mcp_servers.engrain]\ncommand = "x"  # mine\nargs = [\n  "mcp",\n  "--no-watch",\n]\n'
    )
    ours += '\n[mcp_servers.engrain.env]\nA = "1"\n'
    config.write_text(above + ours + below)
    program = move("bin")
    install(root, "codex")
    assert config.read_text() == above + ours.replace('"x"', f'"{program}"') + below
    install(root, "codex", remove=True)
    assert config.read_text() == above + below


@pytest.mark.parametrize("text", ["a = ", "mcp_servers = 1", "[[mcp_servers.engrain]]"])
def test_a_bad_codex_config(root, config, text):
    config.write_text(text)
    with pytest.raises(EngrainError, match=r"config\.toml .*Nothing was changed"):
        install(root, "codex", hooks=True)
    assert config.read_text() == text and not tree(root)


def test_codex_needs_a_project_only_for_hooks(scratch_home, monkeypatch):
    monkeypatch.chdir(scratch_home)
    monkeypatch.setenv("CODEX_HOME", str(scratch_home / "a" / "b"))
    assert "all your Codex projects" in install(None, "codex")
    assert (scratch_home / "a/b/config.toml").exists()
    with pytest.raises(EngrainError, match="home directory"):
        install(None, "codex", hooks=True)
