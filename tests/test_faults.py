"""A short run of `benchmarks/faults.py`, in a process of its own because it forks."""

import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "benchmarks" / "faults.py"


def test_kills_a_full_disk_a_read_only_folder_and_damage_lose_nothing():
    command = [sys.executable, SCRIPT, "--rounds", "3", "--seed", "1", "--short"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "Check the disk" in done.stdout and "Make the file and its folder" in done.stdout
    for name in (".gitignore", "cache.db", "layers.db", "graph.graphml", "table vectors"):
        assert name in done.stdout.partition("Damaged:")[2]
