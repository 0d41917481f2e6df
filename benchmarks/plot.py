"""Draw the first table of docs/benchmarks.md: uv run --with matplotlib benchmarks/plot.py"""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parents[1] / "docs"
ROW = re.compile(r"^\| (.+?) \|.*\| ([\d.]+) \| ([\d.]+) \| ([\d.]+) \|$", re.MULTILINE)


def main():
    table = (DOCS / "benchmarks.md").read_text("utf-8").split("\n### ")[1]
    rows = [(name.replace("`", ""), *map(float, rest)) for name, *rest in ROW.findall(table)][::-1]
    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "engrain", "font.size": 9}
    figure, axes = plt.subplots(figsize=(8, 0.32 * len(rows) + 1), layout="constrained")
    shares = [ratio / limit for _, ratio, limit, _ in rows]
    places = range(len(rows))
    axes.barh(places, shares, 0.6, color=["#2a7f62" if own <= 1 else "#c2502e" for own in shares])
    axes.plot([goal / limit for *_, limit, goal in rows], places, "k|", markersize=13, label="goal")
    axes.axvline(1, color="black", linestyle="--", linewidth=1, label="limit")
    axes.set_yticks(places, [f"{name}: {ratio:g}" for name, ratio, *_ in rows])
    axes.set_xlabel("Each ratio as a share of its limit. Shorter is better")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    figure.savefig(DOCS / "benchmarks.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
