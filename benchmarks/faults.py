"""Kill, starve and damage a project's engine: python benchmarks/faults.py --rounds 200 --seed 1

After each fault a new engine, with no repair, must hold every acknowledged write, nothing of an
acknowledged `forget`, and the graph of a clean build. The seed fixes what is done and when, but
where a kill lands also depends on the machine.
"""

import argparse
import logging
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
import zlib
from collections import Counter
from contextlib import closing, suppress
from functools import lru_cache, partial
from itertools import count, product
from pathlib import Path

import apsw

from engrain import Config, Engine, EngrainError
from engrain.code import worker
from engrain.code.workers import Workers

MODULES, BATCH, NOBODY = 12, 3, 65534
LOG_FILES = {"memory.db", "memory.db-wal"}
KEPT_TABLES = {"events", "notes", "receipts"}  # the last two hold a server's tokens and replies
QUESTION = "Which note is about the total of the cart?"


def overwritten(start, end, data, pick):
    start, end = int(start * len(data)), int(end * len(data))
    return data[:start] + pick.randbytes(end - start) + data[end:]


DAMAGES = {
    "emptied": lambda data, pick: b"",
    "cut in half": lambda data, pick: data[: len(data) // 2],
    "garbage": partial(overwritten, 0, 1),
    "garbage inside": partial(overwritten, 0.25, 0.75),
}


class HashedWords:
    name = "hashed words"

    def embed(self, texts):
        hashes = ([zlib.crc32(word.encode()) % 16 for word in text.split()] for text in texts)
        return [[0.1 + own.count(axis) for axis in range(16)] for own in hashes]


CONFIG = Config(embedder=HashedWords(), llm=None)


def extract_here(workers, tasks, how_many):
    """In place of worker processes, whose start would be where nearly every kill landed."""
    return ((key, worker.extract(task)) for key, task in tasks)


def edit(root, pick):
    own, other = (pick.randrange(MODULES) for _ in range(2))
    name, callee = (f"total_{pick.randrange(3)}" for _ in range(2))
    path = root / "shop" / f"m{own}{pick.choice(['.py', '.py', '.md'])}"
    if pick.random() < 0.15:
        path.unlink(missing_ok=True)
    elif path.suffix == ".md":
        path.write_text(f"# The cart {pick.random()}\n\nIts total comes from `{callee}`.\n")
    else:
        body = f"def {name}(cart):\n    return m{other}.{callee}(cart) + {pick.random()}\n"
        path.write_text(f"from shop import m{other}\n\n\n{body}")


def write(trial, pick, say):
    with trial.engine() as engine:
        for _ in range(3):
            time.sleep(pick.uniform(0, 0.02))
            mark = f"w{pick.getrandbits(48):012x}"
            text = f"A note on the cart, {mark}" + " and so on" * pick.choice([0, 0, 600])
            if pick.random() < 0.2:
                with engine.batch():
                    made = [
                        engine.ingest_turn(text, speaker="batch", session=mark)
                        for _ in range(BATCH)
                    ]
                for turn in made:
                    say("batched", turn.id, mark)
            else:
                key = pick.choice([None, "a", "b"])
                say("wrote", engine.ingest_fact(text, key=key).id, mark)


def forget(trial, pick, say):
    with trial.engine() as engine:
        mark = f"w{pick.getrandbits(48):012x}"
        victims = [(engine.ingest_fact(f"A secret, {mark}").id, mark)]
        if trial.said["wrote"] and pick.random() < 0.3:
            victims.append(pick.choice(list(trial.said["wrote"].items())))
        for id, mark in victims:
            say("doomed", id, mark)
            engine.forget(id)
            say("forgot", id, mark)


def index(trial, pick, say):
    for _ in range(pick.randint(1, 3)):
        with suppress(OSError):  # the disk is full or read-only for the editor too
            edit(trial.root, pick)
    with trial.engine() as engine:
        engine.update(rescan=pick.random() < 0.2)
        engine.build_context(f"{QUESTION} {pick.random()}")
    say("indexed", pick.random(), "-")


def abandon(trial, pick, say):
    """End as a killed process does, with every file that an open engine has."""
    engine = trial.engine()
    engine.build_context(QUESTION, now="2100-01-01")
    os._exit(0)


def exports(root):
    return [(root / ".engrain" / name).read_bytes() for name in ("graph.json", "graph.graphml")]


@lru_cache(1)
def clean_build(root, sources):
    with tempfile.TemporaryDirectory() as scratch:
        skip = shutil.ignore_patterns(".git", ".engrain")
        clean = shutil.copytree(root, Path(scratch, root.name), ignore=skip)
        with Engine.for_project(clean, config=CONFIG) as engine:
            engine.update()
        return exports(clean)


class Trial:
    def __init__(self, folder, seed):
        self.pick, self.root = random.Random(seed), folder / "project"
        self.store = self.root / ".git" / "engrain" / "memory.db"
        kinds = "wrote", "batched", "doomed", "forgot", "indexed", "refused"
        self.said = {kind: {} for kind in kinds}
        (self.root / "shop").mkdir(parents=True)
        (self.root / "engrain.toml").write_text('exports = ["graphml"]\n')
        self.git("init")
        for _ in range(2 * MODULES):
            edit(self.root, self.pick)

    def engine(self):
        return Engine.for_project(self.root, config=CONFIG)

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.root, check=True, capture_output=True)
        return done.stdout

    def start(self, work, times=None, hamper=None):
        """Fork a process that repeats the work. Only if it is hampered may it be refused."""
        pick, (reading, writing) = random.Random(self.pick.random()), os.pipe()
        if pid := os.fork():
            os.close(writing)
            return pid, os.fdopen(reading)

        def say(*words):
            os.write(writing, f"{' '.join(map(str, words))}\n".encode())

        try:
            if hamper:
                hamper()
            for _ in range(times) if times else count():
                try:
                    work(self, pick, say)
                except EngrainError as error:
                    if not hamper:
                        raise
                    say("refused", pick.random(), str(error).replace(str(self.root), "."))
            os._exit(0)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def hear(self, line):
        kind, id, mark = line.rstrip("\n").split(" ", 2)
        assert self.said[kind].setdefault(id, mark) == mark, f"{id} was given out twice"

    def finish(self, pid, lines, expected=0):
        with lines:
            for line in lines:
                self.hear(line)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status == expected, f"a process ended with status {status}"

    def check_memory(self, engine):
        page = engine.memories(past=True, limit=10_000)
        held = list(page)
        while page.next:
            held += (page := engine.memories(past=True, limit=10_000, after=page.next))
        texts, said = {memory.id: memory.text or "" for memory in held}, self.said
        for id, mark in (said["wrote"] | said["batched"]).items():
            assert id in said["doomed"] or mark in texts.get(id, ""), f"{id} was lost"
        for id in said["forgot"]:
            assert not texts.get(id), f"{id} came back"
        batches = Counter(memory.session for memory in held if memory.speaker == "batch")
        assert set(batches.values()) <= {BATCH}, "half a batch was kept"

    def check(self):
        """Returns a context, which only a write or an edit should change."""
        with self.engine() as engine:
            self.check_memory(engine)
            context = engine.build_context(QUESTION, now="2100-01-01").text
        data = b"".join(path.read_bytes() for path in self.files())
        marks = set(re.findall(rb"w[0-9a-f]{12}", data))
        assert not marks & {*map(str.encode, self.said["forgot"].values())}, "bytes were left"
        if self.store.exists():
            with closing(apsw.Connection(str(self.store))) as connection:
                assert connection.pragma("integrity_check") == "ok"
        assert b".engrain" not in self.git("status", "--porcelain"), "git sees .engrain/"
        sources = tuple((path, path.read_bytes()) for path in sorted(self.root.glob("shop/*")))
        assert exports(self.root) == clean_build(self.root, sources), "not a clean build's exports"
        return context

    def files(self):
        folders = self.root / ".engrain", self.store.parent
        return sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())


def kill_round(trial, seconds):
    """Each process is killed at a moment of its own, so the others work on beside its remains."""
    started = [trial.start(work) for work in (write, write, forget, index, index)]
    try:
        for pid, _ in trial.pick.sample(started, len(started)):
            time.sleep(trial.pick.uniform(0, 2 * seconds / len(started)))
            os.kill(pid, signal.SIGKILL)
    finally:
        for pid, _ in started:
            os.kill(pid, signal.SIGKILL)
    for pid, lines in started:
        trial.finish(pid, lines, -signal.SIGKILL)
    trial.check()


def hampered(trial, hamper, times):
    """Returns the refusals, counted."""
    trial.said["refused"].clear()
    for work in (write, forget, index):
        trial.finish(*trial.start(work, times, hamper))
    return Counter(trial.said["refused"].values())


def limit_files(size):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def full_disk(trial, rooms, times, *, really):
    refusals, filler = Counter(), trial.root.with_name("filler")
    for room in rooms:
        if really:
            filler.write_bytes(bytes(max(0, shutil.disk_usage(trial.root).free - room)))
        refusals += hampered(trial, partial(limit_files, 2**40 if really else room), times)
        filler.unlink(missing_ok=True)
        trial.check()
    return refusals


def become_nobody():
    if os.geteuid() == 0:  # for whom nothing is read-only
        os.setuid(NOBODY)


def read_only(trial, times):
    paths = [trial.root, *trial.root.rglob("*")]
    modes = {path: path.stat().st_mode for path in paths}
    owner, before = os.geteuid(), [path.read_bytes() for path in trial.files()]
    for path in paths:
        os.chown(path, owner or NOBODY, -1)  # or git would not trust the folder
        path.chmod(modes[path] & ~0o222)
    try:
        refusals = hampered(trial, become_nobody, times)
    finally:
        for path in paths:
            os.chown(path, owner, -1)
            path.chmod(modes[path])
    assert before == [path.read_bytes() for path in trial.files()]
    trial.check()
    return refusals


def damage_file(trial, path, damage):
    trial.finish(*trial.start(abandon))
    if path.exists():
        path.write_bytes(damage(path.read_bytes(), trial.pick))


def damage_table(trial, table, damage):
    def spoilt(value):
        if isinstance(value, str):
            return damage(value.encode(), trial.pick).decode(errors="replace")
        return damage(value, trial.pick) if isinstance(value, bytes) else value

    with closing(apsw.Connection(str(trial.store))) as connection:
        connection.create_scalar_function("spoilt", spoilt)
        query = "SELECT name FROM pragma_table_info(?) WHERE NOT pk"
        for (column,) in connection.execute(query, (table,)).fetchall():
            connection.execute(f'UPDATE "{table}" SET "{column}" = spoilt("{column}")')


def damage_derived(trial, damages):
    """Returns the names of what was damaged, which is whatever is found and is not the log."""
    expected = trial.check()
    trial.finish(*trial.start(abandon))
    targets = {
        path.name: partial(damage_file, trial, path)
        for path in trial.files()
        if path.name not in LOG_FILES and path.suffix != ".tmp"
    }
    with closing(apsw.Connection(str(trial.store))) as connection:
        tables = connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")
        for table in sorted({name for (name,) in tables} - KEPT_TABLES):
            targets[f"table {table}"] = partial(damage_table, trial, table)
    failures = []
    for name, how in product(targets, damages):
        targets[name](DAMAGES[how])
        try:
            assert trial.check() == expected, "the context changed"
        except (AssertionError, EngrainError) as error:
            failures.append(f"{name}, {how}: {error}")
            shutil.rmtree(trial.root / ".engrain")
            trial.check()
    assert not failures, "\n".join(failures)
    return list(targets)


def report(fault, refusals):
    print(f"{fault}: {refusals.total()} refusals")
    for message, times in refusals.most_common():
        print(f"  {times} x {message}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--short", action="store_true", help="fewer kinds of each other fault")
    parser.add_argument(
        "--disk", help="a small, empty file system to work on and fill, in place of RLIMIT_FSIZE"
    )
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    logging.getLogger("engrain").setLevel(logging.ERROR)
    Workers.extract = extract_here
    times = 1 if options.short else 4
    rooms = [40_000] if options.short else [0, 4096, 20_000, 40_000, 100_000, 400_000, 2**21]
    with tempfile.TemporaryDirectory(dir=options.disk) as scratch:
        os.environ["HOME"] = scratch
        Path(scratch).chmod(0o755)
        trial = Trial(Path(scratch).resolve(), options.seed)
        trial.check()  # which also loads all that the forks will need
        seconds = 0.2
        for _ in range(options.rounds):
            updates = len(trial.said["indexed"])
            kill_round(trial, seconds)
            # So that on any machine half the rounds outlast an update, and kills land all over it.
            seconds *= 1.2 if updates == len(trial.said["indexed"]) else 1 / 1.2
            seconds = min(seconds, 1)
        sizes = {kind: len(own) for kind, own in trial.said.items()}
        print(
            f"{options.rounds} rounds of kills: {sizes['wrote'] + sizes['batched']} writes, "
            f"{sizes['forgot']} forgets and {sizes['indexed']} updates acknowledged, "
            f"{sizes['doomed'] - sizes['forgot']} forgets cut short"
        )
        for work in (write, forget):  # however early the kills came
            trial.finish(*trial.start(work, 1))
        report("A full disk", full_disk(trial, rooms, times, really=bool(options.disk)))
        report("A read-only folder", read_only(trial, times))
        damaged = damage_derived(trial, ["garbage inside"] if options.short else DAMAGES)
        print(f"Damaged: {', '.join(damaged)}\nNothing was lost.")


if __name__ == "__main__":
    main()
