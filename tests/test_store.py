"""The SQLite store: where it is, and its care with files that are not its own."""

import shutil
from contextlib import closing

import apsw
import pytest
from helpers import SHOP, WORDS, commit_all, git, project, python, texts, write

from engrain import Engine, EngrainError


@pytest.fixture
def store(tmp_path):
    return tmp_path / "memory.db"


def test_reading_creates_no_store(store):
    with Engine(store, config=WORDS) as engine:
        assert engine.retrieve("anything") == []
        assert engine.status().memory.facts == 0
    assert list(store.parent.iterdir()) == []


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
