"""A short run of `benchmarks/faults.py`, and what keeps `benchmarks/soak.py` level."""

import gc
import subprocess
import sys
import weakref
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

from engrain.interfaces.daemon.server import Server

SCRIPT = Path(__file__).parents[1] / "benchmarks" / "faults.py"


def test_kills_a_full_disk_a_read_only_folder_and_damage_lose_nothing():
    command = [sys.executable, SCRIPT, "--rounds", "3", "--seed", "1", "--short"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "Check the disk" in done.stdout and "Make the file and its folder" in done.stdout
    for name in (".gitignore", "cache.db", "layers.db", "graph.graphml", "table vectors"):
        assert name in done.stdout.partition("Damaged:")[2]


def test_a_daemon_frees_replaced_graphs_without_waiting_for_the_collector():
    server = SimpleNamespace(_serving=0, _tidied_after=0)
    server._code = SimpleNamespace(incremental_updates=1, rescans=0)
    graph = Counter()
    graph["cycle"], gone = graph, weakref.ref(graph)
    gc.collect(1)  # which makes it old
    del graph
    Server._tidy(server)
    assert gone() is None and server._tidied_after == 1
