"""Measure how the code index scales: python benchmarks/scale.py SOURCE_TREE [CODEGRAPH]

With CODEGRAPH (see peer.py), a cold index is first set beside its own. Then ten copies of the tree
are set beside one. Memory is read from /proc, so this needs Linux.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from peer import Tool, edit_shown, in_turns, over_the_socket, sampled, task_about
from timing import HEADING, copy_of, report, report_sizes, seconds

from engrain import Config, Engine
from engrain.code.documents.markups import MARKUPS, reader_of

ENGRAIN = Path(sys.executable).with_name("engrain")
EXPORT = "graph.json"
SAMPLE_SECONDS = 0.2
_PAGE, _TICKS = os.sysconf("SC_PAGE_SIZE"), os.sysconf("SC_CLK_TCK")


class Cost(NamedTuple):
    seconds: float
    memory: float
    disk: float


def resident(pid):
    """The bytes that a process and its descendants hold. A shared page counts for each."""
    with suppress(OSError):
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * _PAGE
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        return own + sum(resident(child) for path in lists for child in path.read_text().split())
    return 0


def wait_until_idle(pid):
    def ticks():
        return sum(
            map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13])
        )

    earlier = -_TICKS
    while (now := ticks()) - earlier > _TICKS / 20:
        earlier = now
        time.sleep(2)


def cold_index(tool, folder, *command):
    shutil.rmtree(tool.root / folder, ignore_errors=True)
    samples, ended = [0], threading.Event()

    def sample(pid):
        while not ended.wait(SAMPLE_SECONDS):
            samples.append(resident(pid))

    start = time.perf_counter()
    with subprocess.Popen(
        [tool.program, *command],
        cwd=tool.root,
        env=tool.environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    ) as process:
        threading.Thread(target=sample, args=[process.pid], daemon=True).start()
        complaint = process.communicate()[1]
    took = time.perf_counter() - start
    ended.set()
    assert not process.returncode, complaint
    files = (own for own in (tool.root / folder).rglob("*") if own.is_file() and own.name != EXPORT)
    return Cost(took, max(samples), sum(own.stat().st_size for own in files))


def typical(costs):
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def report_costs(work, ours, against, theirs):
    report(work, ours.seconds, against, theirs.seconds)
    report_sizes("Its peak memory, in all processes", ours.memory, "the same", theirs.memory)
    report_sizes("Its size on disk, without exports", ours.disk, "the same", theirs.disk)


def copies_of(tree, scratch, name, count):
    """Each copy's files end differently, since equal files would be read only once."""
    root, skip = (
        Path(scratch, name).resolve(),
        shutil.ignore_patterns(".engrain", ".codegraph", ".git"),
    )
    for number in range(count):
        copy = shutil.copytree(tree, root / f"copy{number}", symlinks=True, ignore=skip)
        for path in copy.rglob("*"):
            reader = reader_of(path.relative_to(root).as_posix())
            if reader and path.is_file() and not path.is_symlink():
                comment = "" if reader in MARKUPS else "#" if reader in ("Python", "Ruby") else "//"
                with path.open("a") as file:
                    file.write(f"\n{comment} {number}\n")
    time.sleep(2)  # files this fresh are always read again
    return root


def beside_codegraph(tree, codegraph, rounds=3):
    """Print the time, the memory and the disk of a cold index. The tools take turns."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "home").mkdir()
        ours = Tool(ENGRAIN, copy_of(tree, scratch, "a").resolve())
        peer = Tool(Path(codegraph).absolute(), copy_of(tree, scratch, "b"))
        costs = [
            (cold_index(ours, ".engrain", "index"), cold_index(peer, ".codegraph", "init", "."))
            for _ in range(rounds)
        ]
    mine, theirs = map(typical, zip(*costs, strict=True))
    report_costs("Cold index", mine, "`codegraph init`", theirs)


def many_against_one(tree, copies=10, rounds=3, edits=9):
    """Print what a cold index and an edit cost in many copies of a tree, beside one copy.

    The many are indexed once, between the rounds of the one.
    """
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "home").mkdir()
        one = Tool(ENGRAIN, copies_of(tree, scratch, "one", 1))
        many = Tool(ENGRAIN, copies_of(tree, scratch, "many", copies))
        small = [cold_index(one, ".engrain", "index") for _ in range(rounds // 2)]
        large = cold_index(many, ".engrain", "index")
        small += [cold_index(one, ".engrain", "index") for _ in range(rounds - len(small))]
        report_costs(f"Cold index of {copies} copies", large, "one copy", typical(small))
        symbols = sampled(one.root)[0][:edits]
        watched_edits(many, one, symbols)
        updates(many.root, one.root, symbols)


def watched_edits(many, one, symbols):
    """One daemon runs at a time, so that neither pays for the other's work in the background."""
    large, small = (_watched(tool, symbols) for tool in (many, one))
    report("An edit there becomes visible", large[0], "in one copy", small[0])
    report("The same, and then a context", large[1], "in one copy", small[1])


def _watched(tool, symbols):
    tool.run("daemon", "start", "--watch")
    try:
        ask = over_the_socket(tool.root)
        pid = json.loads(tool.run("status", "--json"))["daemon"]["pid"]
        wait_until_idle(pid)  # it loads the graph, places its watches, and derives its indexes
        assert "graph_state: ready" in ask("query", text="warm")

        def edit(symbol, then=None):
            path = symbol["source_file"]
            return edit_shown(tool.root, path, lambda name: ask("query", text=name, k=10), then)

        def with_context(symbol):
            return edit(symbol, lambda: ask("context", query=task_about(symbol)))

        return [statistics.median(map(work, symbols)) for work in (edit, with_context)]
    finally:
        tool.run("daemon", "stop")


def updates(many, one, symbols):
    """With no watcher, every folder has to be listed and every file's times read."""
    with ExitStack() as ending:

        def updater(root):
            config = Config(embedder=None)
            engine = ending.enter_context(Engine.for_project(root, store=":memory:", config=config))
            engine.update()

            def update(symbol):
                with (root / symbol["source_file"]).open("a") as file:
                    file.write("\n# changed\n")
                return seconds(engine.update)

            return update

        large, small = in_turns(symbols, updater(many), updater(one))
    report("`update` after an edit there, with no watcher", large, "in one copy", small)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("codegraph", type=Path, nargs="?")
    parser.add_argument("--rounds", type=int, default=3, help="cold indexes of one copy")
    parser.add_argument("--copies", type=int, default=10, help="0 leaves that part out")
    parser.add_argument("--edits", type=int, default=9)
    arguments = parser.parse_args()
    print(HEADING)
    if arguments.codegraph:
        beside_codegraph(arguments.tree, arguments.codegraph, arguments.rounds)
    if arguments.copies:
        many_against_one(arguments.tree, arguments.copies, arguments.rounds, arguments.edits)


if __name__ == "__main__":
    main()
