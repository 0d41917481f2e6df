"""Time the command beside codegraph, in one run: python benchmarks/peer.py SOURCE_TREE CODEGRAPH

CODEGRAPH is the program from `npm install @colbymchenry/codegraph@1.6.1`. Each tool gets its own
copy of the tree and a scratch home. They take turns, so that a busy spell falls on both.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from timing import HEADING, copy_of, report, seconds

OFFLINE = {
    "DO_NOT_TRACK": "1",
    "CODEGRAPH_TELEMETRY": "0",
    "CODEGRAPH_NO_UPDATE_CHECK": "1",
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "ENGRAIN_EMBEDDER": "none",
}


@dataclass
class Tool:
    program: Path
    root: Path

    @property
    def environment(self):
        return os.environ | OFFLINE | {"HOME": str(self.root.parent / "home")}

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

    def cold_index(self, folder, *command):
        shutil.rmtree(self.root / folder, ignore_errors=True)
        return seconds(lambda: self.run(*command))


def in_turns(rounds, ours, theirs):
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*pairs, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("codegraph", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print(HEADING)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "home").mkdir()
        ours = Tool(
            Path(sys.executable).with_name("engrain"), copy_of(arguments.tree, scratch, "a")
        )
        peer = Tool(arguments.codegraph.absolute(), copy_of(arguments.tree, scratch, "b"))
        cold, theirs = in_turns(
            arguments.rounds,
            lambda: ours.cold_index(".engrain", "index"),
            lambda: peer.cold_index(".codegraph", "init", "."),
        )
        report("Cold index", cold, "`codegraph init`", theirs)


if __name__ == "__main__":
    main()
