"""Time the code graph and the layer cache in one process: python benchmarks/speed.py TREE"""

import argparse
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import tree_sitter
import tree_sitter_python
from memories import questions_from, sentences
from timing import HEADING, copy_of, median, report, seconds

from engrain import Config, Engine

WORDS = Config(embedder=None)
UNCACHED = Config(embedder=None, layer_cache=False)
NEW_PROCESSES = 5


def code(root, queries):
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))
    files = sorted(root.rglob("*.py"))
    parse = seconds(lambda: all(parser.parse(path.read_bytes()) for path in files))

    def index():
        with Engine.for_project(root, config=WORDS) as engine:
            engine.update()

    cold = seconds(index)
    report("Cold index, with graph.json", cold, "tree-sitter's parse alone, one core", parse)
    report("Open, with nothing changed", seconds(index), "the cold index", cold)
    with Engine.for_project(root, config=WORDS) as engine:
        engine.build_context(queries[0])
        report("Context of 4,000 tokens", median(engine.build_context, queries), "the same", cold)
        with files[len(files) // 2].open("a") as file:
            file.write("\ndef added(): ...\n")
        report("Update after one edit", seconds(engine.update), "the same", cold)


def first_context(root, config, query):
    def work():
        with Engine.for_project(root, config=config) as engine:
            engine.build_context(query)

    return seconds(work)


def layer_cache(root, queries):
    """Each question is asked again after an unrelated write, with the cache and without in turn."""
    queries = list(dict.fromkeys(f"{query} again" for query in queries))  # none is cached yet
    with (
        Engine.for_project(root, config=WORDS) as cached,
        Engine.for_project(root, config=UNCACHED) as plain,
    ):
        misses, hits = [], []
        for query in queries:
            for pairs in (misses, hits):
                cached.ingest_fact(f"Unrelated{cached.frontier}")
                pairs.append([median(e.build_context, [query]) for e in (cached, plain)])
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        fresh = [
            [pool.submit(first_context, root, c, query).result() for c in (WORDS, UNCACHED)]
            for query in queries[:NEW_PROCESSES]
        ]
    for work, pairs in (
        ("Context, not yet in the layer cache", misses),
        ("Context again, after an unrelated write", hits),
        ("Open and the same context, in a new process", fresh),
    ):
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        report(work, ours, "the same with no layer cache", theirs)


def rows(tree, scratch):
    root, queries = copy_of(tree, scratch, "in-process"), questions_from(sentences(tree, 100))
    code(root, queries)
    layer_cache(root, queries)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    tree = parser.parse_args().tree
    print(HEADING)
    with tempfile.TemporaryDirectory() as scratch:
        rows(tree, scratch)


if __name__ == "__main__":
    main()
