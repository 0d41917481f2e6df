"""Every figure for speed and scale: python benchmarks/run.py DJANGO CODEGRAPH

It takes about half an hour on two cores. Each part also runs by itself, and `plot.py` draws them.
"""

import argparse
import subprocess
import sys
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree")
    parser.add_argument("codegraph")
    given = parser.parse_args()
    both = given.tree, given.codegraph
    parts = {"scale": both, "peer": both, "speed": both[:1], "memories": both[:1], "serving": ()}
    for part, arguments in parts.items():
        print(f"\n## {part}.py\n", flush=True)
        script = Path(__file__).with_name(f"{part}.py")
        subprocess.run([sys.executable, script, *arguments], check=True)


if __name__ == "__main__":
    main()
