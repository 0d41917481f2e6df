"""What is particular to PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from crowds import Client, Crowd
from daemons import until
from helpers import WORDS, texts
from servers import Server, new_token, sql

from engrain import Engine, EngrainError
from engrain.project import open_store


@pytest.fixture
def store(postgres):
    return postgres.new_store()


def test_every_table_is_keyed_by_namespace_first(store):
    open_store(store).close()
    keys = sql(store, "SELECT indexdef FROM pg_indexes WHERE schemaname = current_schema")
    tables = sql(store, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema")
    assert len(keys) == len(tables) == 5
    assert all("(namespace, " in key for (key,) in keys)


def test_a_batch_holds_up_only_its_own_namespace(store):
    with Engine(store, config=WORDS) as one, Engine(store, namespace="b", config=WORDS) as other:
        with one.batch():
            one.ingest_fact("Mine")
            assert other.ingest_fact("Yours").id == "m1"
            with pytest.raises(EngrainError, match="one namespace"):
                one.namespace("b").ingest_fact("Not in this one")
        assert (one.frontier, other.frontier) == (1, 1)


def test_an_engine_outlives_a_restart_and_a_batch_does_not(store, postgres):
    with Engine(store, config=WORDS) as engine:
        engine.ingest_fact("Kept before")
        with pytest.raises(EngrainError, match="could not be used"), engine.batch():
            engine.ingest_fact("Kept not")
            postgres.stop()
            postgres.start()
            engine.ingest_fact("Kept neither")
        assert engine.ingest_fact("Kept after").id == "m2"
        assert texts(engine.memories()) == ["Kept before", "Kept after"]


def test_an_engine_notices_a_restore_from_a_backup(store):
    with Engine(store, config=WORDS) as engine, Engine(store, config=WORDS) as other:
        for text in ("One", "Two"):
            engine.ingest_fact(text)
        sql(store, "DELETE FROM engrain_events WHERE position = 2")
        other.ingest_fact("Another")
        engine.ingest_fact("Three")
        assert texts(engine.memories()) == ["One", "Another", "Three"]


def test_commits_are_durable_whatever_the_default(postgres):
    with closing(open_store(f"{postgres.new_store()}%20-csynchronous_commit%3Doff")) as log:
        assert log._run("SHOW synchronous_commit") == [("off",)]
        with log.transaction("a"):
            assert log._run("SHOW synchronous_commit") == [("on",)]


def test_failures_name_their_cause_and_never_the_password(store, postgres):
    for url, message in (
        (postgres.url.replace("owner@", "nobody:s3cret@"), "does not exist"),
        (postgres.url.replace("owner@", "owner:s3cret@") + "?bad", "not a usable"),
        (postgres.url.replace("owner@", "owner:a@s3cret@"), "%40"),
    ):
        with pytest.raises(EngrainError, match=message) as raised:
            Engine(url)
        assert "s3cret" not in str(raised.value)
    with Engine(store, config=WORDS) as engine, pytest.raises(EngrainError, match="NUL"):
        engine.namespace("a\0b").ingest_fact("Lost")
    sql(store, "UPDATE engrain_notes SET value = '99'")
    with pytest.raises(EngrainError, match=r"format 99.*Upgrade"):
        Engine(store)


def test_two_servers_lose_and_double_nothing_when_one_is_killed_and_postgres_crashes(
    postgres, tmp_path
):
    with closing(Crowd(postgres, tmp_path, namespaces=40, cache=1)) as crowd:
        crowd.survive(writes=40)
        crowd.check()
        assert crowd.retries and len(crowd.acknowledged) >= 120


def test_a_locked_namespace_holds_up_no_other_lane(store, tmp_path):
    def write(name):
        with closing(Client([server.url] * 2, token)) as client:
            return client.post(0, "turn", name, speaker="a", text="b")

    with closing(Server(store, tmp_path)) as server, ThreadPoolExecutor(60) as threads:
        token = new_token(store, "*")
        with Engine(store, namespace="busy", config=WORDS) as engine, engine.batch():
            waiting = [threads.submit(write, "busy") for _ in range(59)]
            until(lambda: sql(store, "SELECT 1 FROM pg_locks WHERE NOT granted"))
            assert write("free")["id"] == "m1"
            assert not any(own.done() for own in waiting)
        assert len({own.result()["id"] for own in waiting}) == 59
