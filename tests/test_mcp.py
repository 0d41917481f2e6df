"""The MCP server, through the SDK's own client."""

import json
import os
import signal
import subprocess
import sys

import anyio
import pytest
from daemons import is_listening, stalled_git, status, until
from helpers import cli, project, write
from mcp import Client, StdioServerParameters


def session(root, talk, *options, mode="auto", cwd=None, **environment):
    """Run `talk(call, client)`, where `call` gives a tool's text and fails on an error."""
    server = StdioServerParameters(
        command=sys.executable,
        args=["-P", "-m", "engrain", "mcp", *options],
        cwd=cwd or root,
        env=os.environ | environment,
    )

    async def run():
        async with Client(server, mode=mode) as client:

            async def call(tool, *, fails=False, **arguments):
                reply = await client.call_tool(tool, arguments)
                assert reply.is_error == fails, reply
                assert reply.structured_content is None
                return reply.content[0].text

            await talk(call, client)

    anyio.run(run)


async def ready(call):
    with anyio.fail_after(60):
        while "graph_state: ready" not in await call("query", text="vat"):
            await anyio.sleep(0.05)


@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_the_main_job_over_each_protocol(shop, mode, version):
    async def talk(call, client):
        assert client.protocol_version == version and "remember" in client.instructions
        tools = (await client.list_tools()).tools
        assert {"context", "remember", "recall"} <= {tool.name for tool in tools}
        assert len(tools) <= 10
        listing = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
        assert len(json.dumps(listing)) < 8000
        assert "Remembered m1" in await call("remember", text="VAT is 20%", key="vat")
        assert "replacing m1" in await call("remember", text="VAT is 25%", key="vat")
        steps = ["Change RATE", "Run the tests"]
        assert "m3" in await call("skills", action="add", name="New rate", steps=steps, task="")
        assert "worked once" in await call("skills", action="report", id="m3", outcome="success")
        assert "| 2. Run the tests" in await call("skills", action="find", task="set a new rate")
        await ready(call)
        text = await call("context", query="what is the vat?", focus="vat", budget="300")
        assert "def vat" in text and "agent] VAT is 25%" in text and "20%" not in text
        assert text.endswith("]") and status(shop)["content_root"][:12] in text.splitlines()[-1]
        assert "Cart.total" in await call("impact", symbol=["vat"], diff=None)
        assert "Retracted" in await call("retract", id="m2")
        assert "Nothing matches" in await call("recall", query="null")

    session(shop, talk, mode=mode)
    assert status(shop)["daemon"]["watching"] == "events"


def test_it_acts_as_an_agent_and_its_errors_say_what_to_do(shop):
    with project(shop) as engine:
        engine.ingest_fact("Deploy on Tuesdays", key="deploy")
        engine.ingest_fact("Salaries are in the vault", audience="hr")

    async def as_agent(call, client):
        assert "history only" in await call("remember", text="Deploy on Fridays", key="deploy")
        assert "vault" not in await call("recall", query="salaries")
        for tool, arguments, said in [
            ("retract", {"id": "m1"}, "Ask whoever"),
            ("retract", {"id": "m2"}, "no memory with"),
            ("recall", {"query": "salaries", "roles": ["hr"]}, "does not hold"),
            ("remember", {"text": "x", "authority": "policy"}, "Leave authority out"),
            ("remember", {"text": "x", "scoep": "task"}, "Did you mean scope?"),
            ("remember", {"text": "x", "kind": "rule"}, "one of: "),
            ("skills", {"task": "vat"}, "find, add, report"),
            ("skills", {"action": "add", "name": "Vat"}, "steps"),
            ("explain", {"symbol": "vat", "budget": 20}, "100"),
            ("query", {"query": "vat", "k": 0}, "[graph_state: "),
            ("remember", {}, "missing required field `text`"),
            ("forget", {"everything": True}, "no tool"),
        ]:
            assert said in await call(tool, fails=True, **arguments)

    async def with_more(call, client):
        assert "vault" in await call("recall", query="salaries")
        await call("retract", id="m1")

    session(shop, as_agent)
    session(shop, with_more, "--authority", "user", "--roles", "hr")
    with project(shop) as engine:
        assert engine.frontier == 4


def test_it_says_building_follows_edits_and_outlives_its_daemon(shop, tmp_path):
    async def talk(call, client):
        await call("remember", text="VAT is rounded once")
        text = await call("context", query="vat")
        assert "rounded once" in text and "graph_state: building (" in text
        assert "still building" in await call("explain", symbol="vat")
        assert "Nothing was written" in await call("remember", fails=True, text="x", about="vat")
        assert "not tied to the code" in await call("remember", text="`vat` takes cents")
        (tmp_path / "go").touch()
        await ready(call)
        pinned = (await client.call_tool("query", {"text": "vat"})).meta["content_root"]
        os.kill(pid := status(shop)["daemon"]["pid"], signal.SIGKILL)
        assert "rounded once" in await call("recall", query="vat")
        assert status(shop)["daemon"]["pid"] != pid
        write(shop, {"new.py": "def duty(): ..."})
        until(lambda: status(shop)["content_root"] not in (None, pinned))
        assert "moved on" in await call("query", fails=True, text="duty", content_root=pinned)

    session(shop, talk, cwd=tmp_path, CLAUDE_PROJECT_DIR=str(shop), **stalled_git(tmp_path))


def test_a_memory_follows_its_function_and_is_marked_only_when_the_logic_changes(shop):
    moved = "def vat(amount):\n    return amount * RATE\n"
    steps = [
        ({"shop/tax.py": "RATE = 0.2\n", "shop/levy.py": moved}, False),
        ({"shop/levy.py": "def vat(\n\tamount,\n):\n\t# Tax.\n\treturn (amount*RATE)\n"}, False),
        ({"shop/levy.py": moved.replace("*", "/")}, True),
        ({"shop/levy.py": moved}, False),
    ]

    async def check(call, is_marked):
        for text in [
            await call("recall", query="cents"),
            await call("explain", symbol="vat"),
            await call("impact", symbol="vat"),
            await call("context", focus="vat"),
            await call("context", query="how is the vat worked out"),
        ]:
            assert "Amounts are in cents" in text and "about shop/levy.py::vat" in text
            assert ("written for older code" in text) == is_marked
        assert ("in cents" in await call("recall", stale=True)) == is_marked
        assert "def vat(" in await call("context", query="cents")

    async def talk(call, client):
        await ready(call)
        said = await call("remember", text="Amounts are in cents", about=["vat"])
        assert "It is about shop/tax.py::vat." in said
        for files, is_marked in steps:
            write(shop, files)
            await call("update")
            await check(call, is_marked)
        write(shop, steps[2][0])  # the watcher is not waited for
        assert "Confirmed m1" in await call("confirm", id="m1")
        await check(call, False)
        write(shop, {"shop/duty.py": "def import_duty(amount): return amount * DUTY"})
        assert "shop/duty.py::import_duty" in await call("remember", text="import_duty is new")

    session(shop, talk)


def test_a_whole_reply_fits_its_budget_and_no_watch_waits_for_update(shop):
    callers = "".join(f"def caller{n}(): vat(1)\n" for n in range(5000))

    async def talk(call, client):
        await ready(call)
        assert len((await client.list_tools()).tools) <= 10
        write(shop, {"many.py": f"from shop.tax import vat\n{callers}"})
        assert "caller" not in await call("impact", symbol="vat")
        assert "1 added" in await call("update")
        for tool, arguments in [("explain", {"symbol": "vat"}), ("context", {"focus": "vat"})]:
            text = await call(tool, budget=1000, **arguments)
            assert len(text.encode()) <= 4000 and "left out" in text
        text = await call("context", focus="vat", explain=True, budget=200)
        assert len(text.encode()) <= 800 and "def vat" in text and "the tokens that each" in text

    session(shop, talk, "--no-watch")
    assert status(shop)["daemon"]["watching"] == "off"


def test_without_unix_sockets_it_serves_in_process(shop, tmp_path):
    write(tmp_path, {"site/sitecustomize.py": "import os\ndel os.fork"})

    async def talk(call, client):
        await call("remember", text="VAT is rounded once")
        await ready(call)
        write(shop, {"new.py": "def duty(): ..."})
        with anyio.fail_after(60):
            while "new.py" not in await call("query", text="duty"):
                await anyio.sleep(0.05)
        assert not is_listening(shop)

    session(shop, talk, PYTHONPATH=str(tmp_path / "site"))


def test_a_paraphrase_is_found_with_the_real_model(shop):
    async def talk(call, client):
        await call("remember", text="user prefers dark mode")
        with anyio.fail_after(120):
            while "words alone" in (text := await call("recall", query="Which colour theme?")):
                pass
        assert "dark mode" in text

    session(shop, talk, ENGRAIN_EMBEDDER="")


def test_standard_output_holds_only_the_protocol(shop, tmp_path):
    noisy = """
        import sys
        class Noisy:
            def find_spec(self, name, *rest):
                if name in ("msgspec", "anyio"):
                    print("hello from", name, flush=name == "anyio")
        sys.meta_path.insert(0, Noisy())
    """
    write(tmp_path, {"site/sitecustomize.py": noisy})
    about = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    }
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "engrain", "mcp"],
        cwd=shop,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        text=True,
        **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
    ) as server:
        asked = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": about}
        print(json.dumps(asked), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["id"] == 1
        until(lambda: is_listening(shop))
        rest, errors = server.communicate()
    assert (server.returncode, rest) == (0, "") and "hello from msgspec" in errors


@pytest.mark.parametrize("options", [["--authority", "boss"], ["--root", "nowhere"]])
def test_a_bad_option_is_refused_at_the_start(shop, options):
    done = cli("mcp", *options, cwd=shop)
    assert (done.returncode, done.stdout) == (2, "") and options[1] in done.stderr
