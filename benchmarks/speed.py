"""Time the engine beside a floor or a peer, in one run: python benchmarks/speed.py SOURCE_TREE

The tree is copied and indexed. The memories are its sentences: docstrings, comments and prose.
"""

import argparse
import random
import re
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import apsw
import numpy as np
import tree_sitter
import tree_sitter_python
from timing import HEADING, copy_of, median, report, seconds

from engrain import Config, Engine

WORDS = Config(embedder=None)
UNCACHED = Config(embedder=None, layer_cache=False)
NEW_PROCESSES = 5
SENTENCE = re.compile(r"[A-Z][a-z]+(?:[\s,]+[\w'()-]+){5,40}\.")
WIDTH = 384


class FreeVectors:
    """MiniLM's width at no cost, so that the search is timed and not the model."""

    name = "random"

    def embed(self, texts):
        return [np.random.default_rng(hash(text) % 2**32).normal(size=WIDTH) for text in texts]


def sentences(tree, count):
    files = sorted(p for p in tree.rglob("*") if p.suffix in (".py", ".txt", ".rst", ".md"))
    found = (SENTENCE.findall(path.read_text(errors="replace")) for path in files)
    distinct = sorted({" ".join(sentence.split()) for each in found for sentence in each})
    pick = random.Random(0)
    return [f"{pick.choice(distinct)} {pick.choice(distinct)}" for _ in range(count)]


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


def memory(scratch, texts, queries):
    store, size = scratch / "memory.db", f"{len(texts):,}"
    with Engine(store, config=WORDS) as engine, engine.batch():
        for text in texts:
            engine.ingest_fact(text)

    peer = apsw.Connection(str(scratch / "peer.db"))
    peer.pragma("journal_mode", "wal")
    peer.pragma("synchronous", "full")
    peer.execute("CREATE TABLE bare (text); CREATE VIRTUAL TABLE words USING fts5(text)")
    with peer:
        peer.executemany("INSERT INTO words VALUES (?)", ((text,) for text in texts))

    def fts(query):
        match = " OR ".join(f'"{word}"' for word in query.split())
        peer.execute("SELECT text FROM words(?) ORDER BY rank LIMIT 5", (match,)).fetchall()

    with Engine(store, config=WORDS) as engine:
        opening = seconds(lambda: engine.retrieve(queries[0]))
        read = seconds(lambda: peer.execute("SELECT text FROM words").fetchall())
        report(f"Open {size} memories and answer", opening, "reading their texts", read)
        ours = median(engine.retrieve, queries)
        report("`retrieve`, words alone", ours, "a ranked FTS5 query", median(fts, queries))
        floor = median(lambda text: peer.execute("INSERT INTO bare VALUES (?)", (text,)), queries)
        report("A durable write", median(engine.ingest_fact, queries), "a bare commit", floor)

    with Engine(store, config=Config(embedder=FreeVectors())) as engine:
        engine.retrieve(queries[0])
        matrix = np.random.default_rng(0).random((len(texts), WIDTH), np.float32)
        floor = median(lambda _: matrix @ matrix[0], queries)
        ours = median(engine.retrieve, queries)
        report("`retrieve` with vectors", ours, "one matrix product", floor)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--memories", type=int, default=100_000)
    arguments = parser.parse_args()
    texts = sentences(arguments.tree, arguments.memories)
    queries = [" ".join(re.findall(r"\w+", text)[:5]) for text in texts[:100]]
    print(HEADING)
    with tempfile.TemporaryDirectory() as scratch:
        root = copy_of(arguments.tree, scratch, "tree")
        code(root, queries)
        layer_cache(root, queries)
        memory(Path(scratch), texts, queries)


if __name__ == "__main__":
    main()
