"""The log: durable, shared between processes, and careful with files that are not its own."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
import pytest
from helpers import SHOP, WORDS, commit_all, git, project, python, texts, write

from engrain import Engine, EngrainError

WRITER = """
    import sys
    from engrain import Config, Engine
    engine = Engine(sys.argv[1], config=Config(embedder=None))
    for n in range(int(sys.argv[3])):
        text = sys.argv[2].format(n=n)
        sys.stdout.write(f"{engine.ingest_fact(text).id} {text}\\n")
        sys.stdout.flush()
"""


@pytest.fixture
def store(tmp_path):
    return tmp_path / "memory.db"


def test_what_was_written_is_there_after_reopening(store):
    with Engine(store, config=WORDS) as engine:
        old = engine.ingest_fact("The office is in Lyon", key="office")
        engine.ingest_fact("The office is in Ghent", key="office")
        engine.ingest_turn("Is the office open?", speaker="user")
        before = engine.build_context("office")
    with Engine(store, config=WORDS) as engine:
        assert (old.id, engine.frontier) == ("m1", 3)
        assert engine.build_context("office") == before


def test_reading_creates_no_store(store):
    with Engine(store, config=WORDS) as engine:
        assert engine.retrieve("anything") == []
        assert engine.status().memory.facts == 0
    assert list(store.parent.iterdir()) == []


def test_each_engine_sees_the_others_writes_on_its_next_call(store):
    with Engine(store, config=WORDS) as one, Engine(store, config=WORDS) as other:
        assert other.retrieve("lunch") == []
        noon = one.ingest_fact("Lunch is at noon")
        other.ingest_fact("Lunch is at one", supersedes=[noon.id])
        assert texts(one.retrieve("lunch")) == ["Lunch is at one"]


def test_namespaces_share_nothing(store):
    with Engine(store, namespace="a", config=WORDS) as a:
        a.ingest_fact("The code word is heron")
    with Engine(store, namespace="b", config=WORDS) as b:
        assert b.retrieve("heron") == []
        assert b.ingest_fact("Something else").id == "m1"


def test_processes_that_state_one_fact_at_once_get_one_id(store):
    writers = [python(WRITER, store, "uses pnpm", 1) for _ in range(8)]
    assert {writer.communicate()[0] for writer in writers} == {"m1 uses pnpm\n"}


def test_every_acknowledged_write_survives_a_killed_writer(store):
    writers = [python(WRITER, store, f"fact w{w} n{{n}}", 100 if w else 10**6) for w in range(4)]
    said = [writers[0].stdout.readline() for _ in range(30)]
    writers[0].kill()
    for writer in writers:
        with writer:
            said += writer.stdout.readlines()
    assert [writer.returncode for writer in writers[1:]] == [0, 0, 0]
    with Engine(store, config=WORDS) as engine:
        stored = {f"{hit.id} {hit.text}\n" for hit in engine.retrieve("fact", 10_000)}
    assert len(said) >= 330
    assert set(said) <= stored


def test_threads_share_an_engine(store):
    def work(n):
        written = engine.ingest_fact(f"item number{n}")
        return written.id == engine.retrieve(f"number{n}")[0].id

    with Engine(store, config=WORDS) as engine, ThreadPoolExecutor(8) as threads:
        assert all(threads.map(work, range(80)))
        assert engine.frontier == 80


def test_a_batch_is_invisible_until_it_ends(store):
    with Engine(store, config=WORDS) as engine, Engine(store, config=WORDS) as other:
        with engine.batch():
            first = engine.ingest_fact("Seats cost ten")
            engine.ingest_fact("Seats cost twelve", supersedes=first.id)
            assert texts(engine.retrieve("seats")) == ["Seats cost twelve"]
            assert other.frontier == 0
        assert texts(other.retrieve("seats")) == ["Seats cost twelve"]


def test_a_failed_batch_leaves_nothing(store):
    with Engine(store, config=WORDS) as engine:
        engine.ingest_fact("The plan is Bronze", key="plan")
        with pytest.raises(ZeroDivisionError), engine.batch():
            engine.ingest_fact("The plan is Gold", key="plan")
            engine.retrieve("plan")
            raise ZeroDivisionError
        assert engine.ingest_fact("Tea is at four").id == "m2"
        assert texts(engine.retrieve("plan gold")) == ["The plan is Bronze"]


def test_a_failure_that_is_caught_inside_a_batch_undoes_only_itself(engine):
    with engine.batch():
        engine.ingest_fact("kept one")
        with pytest.raises(EngrainError), engine.batch():
            engine.ingest_fact("kept not")
            engine.ingest_fact("")
        engine.ingest_fact("kept two")
    assert sorted(texts(engine.retrieve("kept"))) == ["kept one", "kept two"]


def sql(path, statement):
    with closing(apsw.Connection(str(path))) as connection:
        connection.execute(statement).fetchall()


def ours(path, statement):
    with Engine(path, config=WORDS) as engine:
        engine.ingest_fact("first")
        engine.ingest_fact("second")
    sql(path, statement)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("x"), "not an Engrain store"),
        (lambda path: path.write_text("notes\n" * 1000), "not an Engrain store"),
        (lambda path: sql(path, "CREATE TABLE events (x)"), "not an Engrain store"),
        (lambda path: ours(path, "PRAGMA user_version = 99"), "format 99.*Upgrade"),
        (lambda path: ours(path, "UPDATE events SET body = '{}'"), "Event 1 .* cannot be read"),
        (lambda path: ours(path, "DELETE FROM events WHERE position = 1"), "Event 1 .* missing"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_and_left_alone(store, make, message):
    make(store)
    before = store.read_bytes()
    with pytest.raises(EngrainError, match=message), Engine(store, config=WORDS) as engine:
        engine.ingest_fact("more")
    assert store.read_bytes() == before


def test_a_bad_place_for_a_store_is_named(tmp_path):
    with pytest.raises(EngrainError, match="nowhere does not exist"):
        Engine(tmp_path / "nowhere" / "memory.db")
    with pytest.raises(EngrainError, match="is a folder"):
        Engine(tmp_path)
    with pytest.raises(EngrainError, match=r"^A mysql:// store is not supported"):
        Engine("mysql://user:secret@localhost/db")


def test_a_disk_that_takes_no_more_loses_nothing(store):
    script = """
        import resource, signal, sys
        from engrain import Config, Engine, EngrainError
        engine = Engine(sys.argv[1], config=Config(embedder=None))
        engine.ingest_fact("small note")
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))
        try:
            engine.ingest_fact("large note " * 50_000)
        except EngrainError as error:
            print(error)
        print([hit.text for hit in engine.retrieve("note")])
    """
    error, found = python(script, store).communicate()[0].splitlines()
    assert "disk" in error
    assert found == "['small note']"


def test_a_read_only_store_is_named_and_left_alone(store):
    script = """
        import os, sys
        from engrain import Config, Engine, EngrainError
        config = Config(embedder=None)
        if os.geteuid() == 0:  # for whom nothing is read-only
            os.chroot(".")
            os.setuid(65534)
        try:
            Engine(sys.argv[1], config=config).ingest_fact("more")
        except EngrainError as error:
            print(error)
    """
    with Engine(store, config=WORDS) as engine:
        engine.ingest_fact("first")
    before = store.read_bytes()
    store.chmod(0o444)
    store.parent.chmod(0o555)
    error = python(script, store.name, cwd=store.parent).communicate()[0]
    store.parent.chmod(0o755)
    assert "Make the file and its folder" in error
    assert store.read_bytes() == before


def test_a_closed_engine_says_so(engine):
    engine.close()
    with pytest.raises(EngrainError, match="closed"):
        engine.retrieve("anything")


def remember(root, text):
    with project(root) as engine:
        engine.ingest_fact(text)


def recalled(root):
    with project(root) as engine:
        return sorted(texts(engine.retrieve("note")))


def test_worktrees_and_subfolders_share_a_memory_and_namesakes_do_not(tmp_path):
    first, second = (commit_all(write(tmp_path / side / "api", SHOP)) for side in "ab")
    git(first, "worktree", "add", tmp_path / "branch")
    for n, root in enumerate([first, first / "shop", tmp_path / "branch", second]):
        remember(root, f"note {n}")
    git(first, "clean", "-fdx")
    assert recalled(first) == ["note 0", "note 1", "note 2"]
    assert recalled(second) == ["note 3"]


def test_memory_is_found_after_git_init_and_then_survives_git_clean(tmp_path):
    remember(tmp_path, "note from before")
    with project(tmp_path) as running:
        git(tmp_path, "init")
        remember(tmp_path, "note from meanwhile")
        assert running.frontier == 2
    assert len(recalled(tmp_path)) == 2
    git(tmp_path, "clean", "-fdx")
    assert recalled(tmp_path) == ["note from before", "note from meanwhile"]


def test_a_clone_cannot_plant_memories(tmp_path):
    origin = write(tmp_path / "origin", SHOP)
    remember(origin, "note that was planted")
    git(tmp_path, "clone", commit_all(origin), "clone")
    shutil.rmtree(origin)
    assert (tmp_path / "clone" / ".engrain" / "memory.db").exists()
    assert recalled(tmp_path / "clone") == []
