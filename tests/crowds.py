"""Many clients on two servers, and the checks that what they were told is true."""

import http.client
import json
import random
import time
import uuid
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from servers import Server, new_token, sql

CLIENTS = 32


class Client:
    """It tries the other server when one fails, with the same idempotency key."""

    def __init__(self, urls, token):
        self._lines = [http.client.HTTPConnection(url[7:], timeout=60) for url in urls]
        self._token, self.retries = token, 0

    def post(self, server, route, namespace, **body):
        headers = {"Idempotency-Key": uuid.uuid4().hex}
        target, deadline = f"/v1/{route}?namespace={namespace}", time.monotonic() + 120
        while (
            reply := self._sent(server, "POST", target, json.dumps(body).encode(), headers)
        ) is None:
            assert time.monotonic() < deadline, "neither server came back"
            server, self.retries = 1 - server, self.retries + 1
            time.sleep(0.05)
        return json.loads(reply)

    def metrics(self, server):
        lines = self._sent(server, "GET", "/metrics", None, {}).decode().splitlines()
        return {
            name: float(value) for name, value in (n.rsplit(" ", 1) for n in lines if n[0] != "#")
        }

    def close(self):
        for line in self._lines:
            line.close()

    def _sent(self, server, method, target, body, headers):
        line = self._lines[server]
        try:
            line.request(
                method, target, body, {"Authorization": f"Bearer {self._token}", **headers}
            )
            data = (reply := line.getresponse()).read()
        except (OSError, http.client.HTTPException):
            return line.close()
        assert reply.status in (200, 503), data
        return data if reply.status == 200 else None


class Crowd:
    def __init__(self, postgres, folder, namespaces, cache):
        self._postgres, self._folder, self.store = postgres, folder, postgres.new_store()
        self._options = "--cache", str(cache), "--rate", "1000000"
        with ThreadPoolExecutor(2) as threads:  # so both make the tables at once
            self.servers = list(threads.map(self._server, (0, 0)))
        self._token = new_token(self.store, "user-*")
        self.names = [f"user-{n}" for n in range(namespaces)]
        self.acknowledged, self.retries = [], 0

    def client(self):
        return closing(Client([own.url for own in self.servers], self._token))

    def each(self, step, is_done):
        """The seconds that each call of `step(client, chance)` took."""

        def work(seed):
            chance, times = random.Random(f"{seed} {len(self.acknowledged)}"), []
            with self.client() as client:
                while not is_done():
                    start = time.perf_counter()
                    step(client, chance)
                    times.append(time.perf_counter() - start)
                return times, client.retries

        with ThreadPoolExecutor(CLIENTS) as threads:
            results = list(threads.map(work, range(CLIENTS)))
        self.retries += sum(retries for _, retries in results)
        return [own for times, _ in results for own in times]

    def write(self, client, chance):
        """Turns never merge, so one that was doubled would show."""
        name, server = chance.choice(self.names), chance.randrange(2)
        text = f"The parcel for {name} has the number {uuid.uuid4().hex}"
        written = client.post(server, "turn", name, speaker="user", text=text)
        self.acknowledged.append((name, written["id"], text))
        return name, server, text

    def read(self, client, chance):
        client.post(chance.randrange(2), "context", chance.choice(self.names), query="my parcel")

    def write_and_read_across(self, client, chance):
        name, server, text = self.write(client, chance)
        found = [hit["text"] for hit in client.post(1 - server, "recall", name, query=text)]
        assert text in found and all(f" {name} " in own for own in found)

    def survive(self, writes):
        """A server is killed after so many writes, and PostgreSQL after as many again."""

        def more():
            goal = len(self.acknowledged) + writes
            while len(self.acknowledged) < goal and not crowd.done():
                time.sleep(0.01)

        is_over = False
        with ThreadPoolExecutor(1) as thread:
            crowd = thread.submit(self.each, self.write_and_read_across, lambda: is_over)
            try:
                more()
                self.servers[0].process.kill()
                self.servers[0].process.wait()
                self.servers[0] = self._server(int(self.servers[0].url.rpartition(":")[2]))
                more()
                self._postgres.stop()
                self._postgres.start()
                more()
            finally:
                is_over = True
            return crowd.result()

    def check(self):
        rows = sql(self.store, "SELECT namespace, position, body FROM engrain_events")
        stored = [(name, f"m{position}", json.loads(body)["text"]) for name, position, body in rows]
        assert Counter(stored) == Counter(self.acknowledged)
        positions = defaultdict(list)
        for name, position, _ in rows:
            positions[name].append(position)
        assert all(sorted(own) == list(range(1, len(own) + 1)) for own in positions.values())
        with self.client() as client:
            for name in self.names:
                one, other = (client.post(n, "context", name, query="parcel") for n in (0, 1))
                assert one["fingerprint"] == other["fingerprint"]
                assert one["frontier"] == len(positions[name])
            assert not client.retries
            for own in map(client.metrics, (0, 1)):
                assert own["engrain_cache_bytes"] <= own["engrain_cache_limit_bytes"]
                assert own["engrain_cache_evictions"]

    def close(self):
        for server in self.servers:
            server.close()

    def _server(self, port):
        return Server(self.store, self._folder, *self._options, port=port)
