import os
import tempfile
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# The model is downloaded once, into the real cache. Everything else gets a scratch home.
os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads spin in every process that starts

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    home = Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))
    prefixes = ("ENGRAIN_", "GIT_", "XDG_", "OPENAI_", "ANTHROPIC_")
    for name in [name for name in os.environ if name.startswith(prefixes)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    return home


@pytest.fixture
def engine():
    from helpers import WORDS

    from engrain import Engine

    with Engine(config=WORDS) as engine:
        yield engine


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """A small git checkout, whose daemon is stopped afterwards if one was started."""
    from helpers import SHOP, commit_all, write

    from engrain.interfaces.daemon import control

    monkeypatch.setenv("ENGRAIN_EMBEDDER", "none")
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    root = commit_all(write(tmp_path.resolve() / "shop", SHOP))
    yield root
    control.stop(str(root), patience=5)


@pytest.fixture(scope="session")
def postgres():
    from servers import Postgres, postgres_programs

    if not postgres_programs():
        assert not os.environ.get("REQUIRE_POSTGRES"), "PostgreSQL is required, and not installed"
        pytest.skip("PostgreSQL's initdb and pg_ctl are not installed")
    with closing(Postgres()) as postgres:
        yield postgres


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """On SQLite, and shared: a test keeps to namespaces of its own."""
    from servers import Server

    folder = tmp_path_factory.mktemp("server")
    with closing(Server(folder / "memory.db", folder, "--allow-host", "memory.test")) as server:
        yield server


@pytest.fixture
def name():
    return f"n{uuid.uuid4().hex}"


@pytest.fixture(scope="session")
def _idle_workers():
    yield (idle := [])
    for workers in idle:
        workers.close()


@pytest.fixture(autouse=True)
def warm_workers(request, monkeypatch, _idle_workers):
    """Real parser processes, kept between builds as a daemon keeps them."""
    from engrain.code.codebase import Codebase
    from engrain.code.workers import Workers

    @contextmanager
    def at_hand(codebase):
        try:
            workers = _idle_workers.pop()
        except IndexError:
            workers = Workers()
        try:
            yield workers
        finally:
            _idle_workers.append(workers)

    if request.path.name != "test_indexing.py" and "workers" not in request.node.name:
        monkeypatch.setattr(Codebase, "_at_hand", at_hand)
