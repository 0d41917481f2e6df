"""Time the command beside codegraph, in one run: python benchmarks/peer.py SOURCE_TREE CODEGRAPH

CODEGRAPH is the program from `npm install @colbymchenry/codegraph@1.6.1`. Each tool gets its own
copy of the tree and a scratch home. They take turns, so that a busy spell falls on both. The cold
index is compared in scale.py.
"""

import argparse
import json
import os
import random
import re
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from timing import HEADING, copy_of, report, seconds

from engrain.interfaces.daemon import client

SETTINGS = {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_NO_DAEMON": "1",  # it then serves and watches in the process that we start
    "CODEGRAPH_MCP_TOOLS": "search,callers,explore",
}
BATCH = 500


@dataclass
class Tool:
    program: Path
    root: Path

    @property
    def environment(self):
        return os.environ | SETTINGS | {"HOME": str(self.root.parent / "home")}

    def run(self, *arguments):
        return subprocess.run(
            [self.program, *arguments],
            cwd=self.root,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=True,
        ).stdout


class Mcp:
    """Just enough of a client to time a server, without the cost of the SDK's own."""

    def __init__(self, tool, *command):
        self._process = subprocess.Popen(
            [tool.program, *command],
            cwd=tool.root,
            env=tool.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._numbers = count(1)
        about = {"name": "benchmark", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
        self._send(method="notifications/initialized")

    def call(self, name, **arguments):
        result = self._ask("tools/call", name=name, arguments=arguments)
        assert not result.get("isError"), result
        return result["content"][0]["text"]

    def close(self):
        with self._process:
            self._process.terminate()

    def _send(self, **message):
        self._process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._process.stdin.flush()

    def _ask(self, method, **parameters):
        number = next(self._numbers)
        self._send(id=number, method=method, params=parameters)
        replies = map(json.loads, self._process.stdout)
        return next(reply for reply in replies if reply.get("id") == number)["result"]


def over_the_socket(root):
    """A function that calls a tool as the MCP server does, on a connection that it keeps."""
    line, request = (
        client.Line([str(root)]),
        partial(client.request, "tool", str(root), root=str(root)),
    )
    return lambda tool, **values: line.ask(request(tool=tool, values=values))["output"]


def in_turns(inputs, *sides):
    rounds = [[side(x) for side in sides] for x in inputs]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def timed(work):
    return lambda x: seconds(lambda: work(x))


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def sampled(root):
    """Python functions and classes outside the tests with unique names; then the most used
    file and symbol."""
    graph = json.loads((root / ".engrain" / "graph.json").read_bytes())
    names = Counter(node["label"].rpartition(".")[2] for node in graph["nodes"])
    names.update(part for node in graph["nodes"] for part in re.split("[/.]", node["source_file"]))
    symbols = [
        node
        for node in graph["nodes"]
        if node["type"] in ("function", "class")
        and names[node["label"]] == 1
        and node["source_file"].endswith(".py")
        and "test" not in node["source_file"]
    ]
    used = [link["target"] for link in graph["links"] if link["relation"] != "contains"]
    hubs = (
        Counter(own.partition("::")[0] for own in used),
        Counter(own for own in used if "::" in own),
    )
    sample = random.Random(0).sample(symbols, min(len(symbols), 100))
    return sample, *(own.most_common(1)[0][0] for own in hubs)


def task_about(symbol):
    words = re.findall("[A-Z]?[a-z]+", f"{symbol['label']} in {symbol['source_file'][:-3]}")
    return f"Handle an empty value when we {' '.join(words).lower()}"


def contexts(symbols, hub, ours, theirs):
    """No question is asked twice, so none is answered from the layer cache."""
    tasks, name = list(map(task_about, symbols)), hub.partition("::")[2]

    def compare(work, asked, **focus):
        mine, peers = in_turns(
            asked,
            timed(lambda task: ours("context", query=task, **focus)),
            timed(lambda task: theirs("codegraph_explore", query=f"{task} {name * len(focus)}")),
        )
        report(work, mine, "its MCP reply", peers)

    compare("A context, over the socket", tasks[:20])
    compare(f"The same, with {name} as the focus", tasks[20:40], focus=hub)
    for symbol in symbols[60:]:
        ours("remember", text=task_about(symbol), about=symbol["id"])
    ours("recall", query="load the model")
    time.sleep(10)
    compare("The same with no focus, 40 tied facts and the embedder", tasks[40:60])


def edit_shown(root, path, search, then=None):
    """From appending a function to a search that finds it, and to the end of any further work."""
    name = "added" + "".join(random.choices(string.ascii_lowercase, k=12))
    line, start = (root / path).read_bytes().count(b"\n") + 3, time.perf_counter()
    with (root / path).open("a") as file:
        file.write(f"\n\ndef {name}():\n    pass\n")
    until(lambda: f"{path}:{line}" in search(name))
    if then:
        then()
    took = time.perf_counter() - start
    time.sleep(3)  # for whatever it does in the background
    return took


def warm(ours, peer, our_mcp, their_mcp):
    symbols, hub, hub_symbol = sampled(ours.root)
    names, socket = [node["label"] for node in symbols], over_the_socket(ours.root)
    until(lambda: "graph_state: ready" in our_mcp.call("query", text="warm"))
    their_mcp.call("codegraph_search", query="warm")
    time.sleep(5)

    def search_ours(name):
        return socket("query", text=name, k=10)

    def search_theirs(name):
        return their_mcp.call("codegraph_search", query=name, limit=10)

    def callers_theirs(name):
        return their_mcp.call("codegraph_callers", symbol=name)

    for work, mine, theirs in (
        ("Search, over the socket", search_ours, search_theirs),
        (
            "Callers (`explain`), over the socket",
            lambda n: socket("explain", symbol=n),
            callers_theirs,
        ),
        ("Search, over MCP", lambda n: our_mcp.call("query", text=n, k=10), search_theirs),
        ("Callers, over MCP", lambda n: our_mcp.call("explain", symbol=n), callers_theirs),
    ):
        mine, theirs = in_turns(names, timed(mine), timed(theirs))
        report(work, mine, "its MCP reply", theirs)
    contexts(symbols, hub_symbol, socket, their_mcp.call)
    mine, theirs = in_turns(names[:15], *(timed(partial(t.run, "query")) for t in (ours, peer)))
    report("A query on the command line", mine, "`codegraph query`", theirs)
    for work, paths in (
        ("An edit becomes visible", [node["source_file"] for node in symbols[:9]]),
        ("The same, in the most used file", [hub] * 3),
    ):
        mine, theirs = in_turns(
            paths,
            lambda path: edit_shown(ours.root, path, search_ours),
            lambda path: edit_shown(peer.root, path, search_theirs),
        )
        report(work, mine, "the same over its MCP", theirs)


def batch(ours):
    def status():
        return json.loads(ours.run("status", "--json"))

    before = status()
    for path in sorted(ours.root.rglob("*.py"))[:BATCH]:
        with path.open("a") as file:
            file.write("\n# changed\n")
    until(lambda: status()["content_root"] != before["content_root"])
    time.sleep(5)
    after = status()["daemon"]
    counts = {
        name: after[name] - before["daemon"][name] for name in ("rescans", "incremental_updates")
    }
    print(f"\n{BATCH} files changed at once: {counts}")


def restart(ours):
    ours.run("daemon", "stop")
    start = time.perf_counter()
    ours.run("daemon", "start", "--watch")
    until(lambda: "graph_state: ready" in over_the_socket(ours.root)("query", text="main"))
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("codegraph", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    rounds = range(arguments.rounds)
    print(HEADING)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as ending:
        Path(scratch, "home").mkdir()
        program = Path(sys.executable).with_name("engrain")
        ours = Tool(program, copy_of(arguments.tree, scratch, "a").resolve())
        peer = Tool(arguments.codegraph.absolute(), copy_of(arguments.tree, scratch, "b"))
        cold = seconds(lambda: ours.run("index"))
        peer.run("init", ".")
        ending.callback(ours.run, "daemon", "stop")
        report(
            "A restart, until it answers",
            *in_turns(rounds, lambda _: restart(ours)),
            "our cold index",
            cold,
        )
        our_mcp = ending.enter_context(closing(Mcp(ours, "mcp")))
        warm(ours, peer, our_mcp, ending.enter_context(closing(Mcp(peer, "serve", "--mcp"))))
        batch(ours)


if __name__ == "__main__":
    main()
