"""Load two servers on one PostgreSQL, then break them: python benchmarks/serving.py

It starts its own PostgreSQL. Everything, the 32 clients too, runs on this machine.
"""

import argparse
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psycopg

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from crowds import CLIENTS, Crowd
from servers import Postgres, sql


def row(work, times, seconds):
    cuts = statistics.quantiles(times, n=100)
    print(
        f"| {work} | {len(times) / seconds:,.0f} | {1000 * cuts[49]:.0f} | {1000 * cuts[98]:.0f} |"
    )


def until(seconds):
    end = time.monotonic() + seconds
    return lambda: time.monotonic() > end


def bare_inserts(store, seconds):
    def work(client):
        times = []
        with psycopg.connect(store, autocommit=True) as connection:
            while not is_done():
                start = time.perf_counter()
                connection.execute(
                    "INSERT INTO bare VALUES (%s, %s, %s)", (client, len(times), "x" * 170)
                )
                times.append(time.perf_counter() - start)
        return times

    sql(
        store,
        "CREATE TABLE bare (client int, n bigint, body text, PRIMARY KEY (client, n))",
    )
    is_done = until(seconds)
    with ThreadPoolExecutor(CLIENTS) as threads:
        return [own for times in threads.map(work, range(CLIENTS)) for own in times]


def resident(crowd):
    with crowd.client() as client:
        sizes = [client.metrics(n)["process_resident_memory_bytes"] for n in (0, 1)]
    return " and ".join(f"{size / 1e6:.0f}" for size in sizes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=15, help="of each steady load")
    parser.add_argument("--namespaces", type=int, default=1000)
    parser.add_argument("--cache", type=int, default=30, help="each server's bound, in MB")
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Postgres()) as postgres,
        closing(Crowd(postgres, folder, given.namespaces, given.cache)) as crowd,
    ):
        seconds, idle = given.seconds, resident(crowd)
        print("| Work | A second | Median, ms | 99th percentile, ms |\n| --- | --- | --- | --- |")
        row("Bare inserts", bare_inserts(crowd.store, seconds), seconds)
        row("Writes", crowd.each(crowd.write, until(seconds)), seconds)
        row("Contexts", crowd.each(crowd.read, until(seconds)), seconds)
        start = time.monotonic()
        times = crowd.survive(writes=given.namespaces)
        row("A write and a read across, with faults", times, time.monotonic() - start)
        crowd.check()
        print(f"\n{len(crowd.acknowledged):,} writes, each stored once; {crowd.retries:,} retries.")
        print(f"Resident: {idle} MB idle, and {resident(crowd)} MB at the end.")


if __name__ == "__main__":
    main()
