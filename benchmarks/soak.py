"""Watch a daemon under edits and queries: python benchmarks/soak.py SOURCE_TREE --minutes 10

The tree, which must hold Python, is copied. Every edit brings new names and takes away as many old
ones, so the project stays the same size and any growth is the daemon's own. It needs Linux's /proc.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from timing import copy_of

from engrain.interfaces.daemon import client, control

SLOTS = 10
"""How many files of each kind the edits keep alive."""

DAEMON = """
import os, sys
from engrain.code import cache as code
from engrain.context import cache as layers
from engrain.interfaces.daemon.__main__ import main

root, size = sys.argv[1], int(sys.argv[2])
if size:
    code.SPARE_BYTES = layers.MAX_BYTES = size
outcome = os.dup(1)
os.dup2(2, 1)
main(root, root, "watch", "60", str(outcome))
"""

HEADING = (
    "| Minute | Edits | Queries | Daemon, MB | Workers, MB | Threads | Open files "
    "| `cache.db`, MB | `layers.db`, MB | `.engrain/`, MB |\n" + "| --- " * 10 + "|"
)


class Stream:
    def __init__(self, root, seed):
        self.root, self.pick = root, random.Random(seed)
        self.originals = {path: path.read_text() for path in sorted(root.rglob("*.py"))}
        source = "\n".join(self.originals.values())
        self.names = sorted(set(re.findall(r"^ *def (\w+)", source, re.MULTILINE)))
        self.words = sorted(set(re.findall(r"\b[a-z]{4,}\b", source)))
        self.edited = self.pick.sample(sorted(self.originals), min(SLOTS, len(self.originals)))
        self.added = {".py": [], ".md": []}
        self.latest = self.names[0]
        self.statuses = Counter()

    def prose(self, count):
        return " ".join(self.pick.choices(self.words, k=count))

    def edit(self):
        name = self.latest = f"{self.pick.choice(self.words)}_{self.pick.getrandbits(40):x}"
        callee = self.pick.choice(self.names)
        code = f'\n\ndef {name}(x):\n    """{self.prose(8)}"""\n    return x.{callee}()\n'
        suffix = self.pick.choice([None, None, ".py", ".md"])
        if suffix is None:
            path = self.pick.choice(self.edited)
            path.write_text(self.originals[path] + code)
            return
        path = self.pick.choice(self.edited).with_name(name + suffix)
        path.write_text(code if suffix == ".py" else f"# {name}\n\n`{callee}` {self.prose(60)}\n")
        self.added[suffix].append(path)
        if len(self.added[suffix]) > SLOTS:
            self.added[suffix].pop(0).unlink()

    def query(self):
        one, other = self.pick.sample(self.names, 2)
        self.ask(
            *self.pick.choice(
                [
                    ["context", self.prose(6)],
                    ["context", f"{self.latest} {self.prose(3)}", "--budget", "1500"],
                    ["context", "--focus", one],
                    ["query", self.prose(2)],
                    ["query", self.latest],
                    ["explain", one],
                    ["impact", one],
                    ["path", one, other],
                    ["recall", self.prose(4)],
                    ["status"],
                ]
            )
        )

    def ask(self, *arguments):
        root = str(self.root)
        reply = client.ask([root], client.request("command", root, arguments=list(arguments)))
        assert "internal error" not in reply["error"], reply
        self.statuses[reply["status"]] += 1
        return reply["output"]


def status_of(pid, field):
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def sample(pid, folder):
    workers = 0
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, TypeError):  # it has ended
            if status_of(path.name, "PPid") == pid:
                workers += status_of(path.name, "VmRSS")

    def megabytes(pattern):
        return f"{sum(path.stat().st_size for path in folder.glob(pattern)) / 1e6:.1f}"

    return [
        *(f"{kibibytes * 1024 / 1e6:.1f}" for kibibytes in (status_of(pid, "VmRSS"), workers)),
        status_of(pid, "Threads"),
        len(list(Path(f"/proc/{pid}/fd").iterdir())),
        *map(megabytes, ["cache.db*", "layers.db*", "[!.]*"]),
    ]


def soak(stream, pid, minutes, pause):
    print(HEADING)
    start, edits = time.monotonic(), 0
    for minute in range(1, minutes + 1):
        while time.monotonic() - start < 60 * minute:
            stream.edit()
            edits += 1
            for _ in range(2):
                time.sleep(pause / 2)
                stream.query()
        row = [minute, edits, 2 * edits, *sample(pid, stream.root / ".engrain")]
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    updates = json.loads(stream.ask("status", "--json"))["daemon"]["incremental_updates"]
    print(f"\n{updates} incremental updates. Replies by exit status: {dict(stream.statuses)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("--pause", type=float, default=0.5, help="seconds between edits")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--cache-bytes", type=int, default=0, help="shrink the caches, to see them fill"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, ENGRAIN_EMBEDDER="none")
        root = copy_of(options.tree, scratch, "project").resolve()
        stream = Stream(root, options.seed)
        command = [sys.executable, "-c", DAEMON, root, str(options.cache_bytes)]
        assert not subprocess.check_output(command, stderr=subprocess.DEVNULL)
        try:
            stream.ask("update")
            for _ in range(100):
                stream.ask("remember", stream.prose(12))
            pid = json.loads(stream.ask("status", "--json"))["daemon"]["pid"]
            soak(stream, pid, options.minutes, options.pause)
        finally:
            control.stop(str(root))


if __name__ == "__main__":
    main()
