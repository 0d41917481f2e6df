"""Time memory beside its floors: python benchmarks/memories.py TREE

Each memory is a pair of the tree's own sentences: docstrings, comments and prose.
"""

import argparse
import random
import re
import statistics
import tempfile
import uuid
import zlib
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path

import apsw
import numpy as np
from timing import HEADING, report, seconds

from engrain import Config, Engine
from engrain.base import moments
from engrain.memory import events, snapshots
from engrain.store.log import Record
from engrain.store.sqlite import SqliteLog

WORDS = Config(embedder=None)
SIZE, QUESTIONS, OPENINGS = 100_000, 100, 3
SENTENCE = re.compile(r"[A-Z][a-z]+(?:[\s,]+[\w'()-]+){5,40}\.")
WIDTH = 384


class FreeVectors:
    """MiniLM's width at no cost, so that the search is timed and not the model."""

    name = "random"

    def embed(self, texts):
        return [
            np.random.default_rng(zlib.crc32(text.encode())).normal(size=WIDTH) for text in texts
        ]


def sentences(tree, count):
    files = sorted(p for p in tree.rglob("*") if p.suffix in (".py", ".txt", ".rst", ".md"))
    found = (SENTENCE.findall(path.read_text(errors="replace")) for path in files)
    distinct = sorted({" ".join(sentence.split()) for each in found for sentence in each})
    pick = random.Random(0)
    return [f"{pick.choice(distinct)} {pick.choice(distinct)}" for _ in range(count)]


def questions_from(texts):
    return [" ".join(re.findall(r"\w+", text)[:5]) for text in texts[:QUESTIONS]]


def in_turn(inputs, *works):
    """The median of each, taken input by input so that a slow spell falls on all alike."""
    times = [[seconds(lambda own=own, work=work: work(own)) for work in works] for own in inputs]
    return map(statistics.median, zip(*times, strict=True))


def stored(path, texts):
    """Straight into the log, as only what follows is timed."""
    with closing(SqliteLog(path)) as log, log.transaction("default"):
        for position, text in enumerate(texts, 1):
            body = events.encode(events.Fact(text, now := moments.clock(), 30))
            log.append("default", Record(position, uuid.uuid4().bytes, now, body))
    engine = Engine(path, config=WORDS)
    engine.retrieve(texts[0])
    engine.ingest_fact("The first write of a process makes its indexes")
    return engine


def opening(store, query, has_snapshots):
    """In a new process: the seconds to the folded log, and to the answer."""
    if not has_snapshots:
        snapshots.load = lambda *arguments: None
        snapshots.is_due = lambda *arguments: False
    engine = Engine(store, config=WORDS)
    fold = seconds(lambda: engine.frontier)
    return fold, fold + seconds(lambda: engine.retrieve(query))


def rows(tree, scratch, *, million=True):
    texts = sentences(tree, 10 * SIZE + QUESTIONS)
    queries, news, store = questions_from(texts), texts[-QUESTIONS:], Path(scratch, "memory.db")
    peer = apsw.Connection(str(Path(scratch, "peer.db")))
    peer.pragma("journal_mode", "wal")
    peer.pragma("synchronous", "full")
    peer.execute("CREATE TABLE bare (text); CREATE VIRTUAL TABLE words USING fts5(text)")
    with peer:
        peer.executemany("INSERT INTO words VALUES (?)", ((text,) for text in texts[:SIZE]))

    def fts(query):
        match = " OR ".join(f'"{word}"' for word in query.split())
        peer.execute("SELECT text FROM words(?) ORDER BY rank LIMIT 5", (match,)).fetchall()

    def commit(text):
        peer.execute("INSERT INTO bare VALUES (?)", (text,))

    with stored(store, texts[:SIZE]) as engine:
        ours, theirs = in_turn(queries, engine.retrieve, fts)
        report("`retrieve` on 100,000 memories, by words", ours, "a ranked FTS5 query", theirs)
        with Engine(store, config=Config(embedder=FreeVectors())) as other:
            other.retrieve(texts[0])
            for query in queries:  # so that their embedding is not timed
                other._vantage.spaces.questions.ask(query)
            matrix = np.random.default_rng(0).random((SIZE, WIDTH), np.float32)
            ours, theirs = in_turn(queries, other.retrieve, lambda _: matrix @ matrix[0])
            report("`retrieve` with vectors", ours, "one matrix product", theirs)
        ours, theirs = in_turn(news, engine.ingest_fact, commit)
        report("A durable write", ours, "a bare SQLite commit", theirs)

        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            ways = [True, False] * OPENINGS
            times = np.array(
                [pool.submit(opening, store, queries[0], own).result() for own in ways]
            )
        (_, ours), (fold, whole) = np.median(times[::2], 0), np.median(times[1::2], 0)
        report("Open them and answer once", ours, "the same from the log's start", whole)
        report("The same", ours, "that fold alone, with no index or answer", fold)

        if million:
            with stored(Path(scratch, "large.db"), texts[: 10 * SIZE]) as large:
                ours, theirs = in_turn(queries, large.retrieve, engine.retrieve)
                report("`retrieve` on 1,000,000 memories, by words", ours, "on 100,000", theirs)
                others = [f"{text} {queries[0]}" for text in news]
                ours, theirs = in_turn(others, large.ingest_fact, engine.ingest_fact)
                report("A write at 1,000,000", ours, "at 100,000", theirs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--no-million", action="store_true", help="it takes minutes, and 3 GB")
    given = parser.parse_args()
    print(HEADING)
    with tempfile.TemporaryDirectory() as scratch:
        rows(given.tree, scratch, million=not given.no_million)


if __name__ == "__main__":
    main()
