"""A PostgreSQL of our own, from its installed programs, and `engrain serve` as a process."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from contextlib import closing
from pathlib import Path

import psycopg

from engrain.project import open_store
from engrain.service import tokens


def postgres_programs():
    """The folder of initdb and pg_ctl, which Debian keeps off the path."""
    found = [
        *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))[::-1],
        shutil.which("initdb"),
    ]
    return next((Path(own).resolve().parent for own in found if own), None)


class Postgres:
    """On loopback. It refuses to run as root, so root runs it as nobody."""

    def __init__(self):
        self._programs, self.folder = postgres_programs(), Path(tempfile.mkdtemp(dir="/tmp"))
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"postgresql://owner@127.0.0.1:{self.port}/postgres"
        self._run("initdb", "--no-sync", "--auth=trust", "-U", "owner", "-E", "UTF8", "--locale=C")
        self.start()

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder}"
        self._run("pg_ctl", "start", "-w", "-o", options, "-l", self.folder / "log")

    def stop(self):
        """As a crash would, with no checkpoint."""
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def new_store(self):
        schema = f"s{uuid.uuid4().hex}"
        sql(self.url, f"CREATE SCHEMA {schema}")
        return f"{self.url}?options=-csearch_path%3D{schema}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, check=True, cwd="/", user=self._user, stdout=subprocess.DEVNULL)


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def new_token(store, *namespaces, roles=(), authority="user", writes=True):
    with closing(open_store(store)) as log:
        return tokens.create(log, "", namespaces, roles, authority, writes=writes)[0]


class Server:
    def __init__(self, store, folder, *options, port=0):
        self.store, self.log = store, Path(folder, f"{uuid.uuid4().hex}.log")
        command = [sys.executable, "-P", "-m", "engrain", "serve", "--port", str(port), *options]
        settings = {"ENGRAIN_EMBEDDER": "none", "ENGRAIN_STORE": str(store), "HOME": str(folder)}
        kept = {name: value for name, value in os.environ.items() if "ENGRAIN_" not in name}
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                command, env=kept | settings, cwd=folder, stdout=subprocess.PIPE, stderr=log
            )
        with self.process.stdout:
            self.url = self.process.stdout.readline().decode().strip()
        assert self.url, self.log.read_text()

    def close(self):
        self.process.terminate()
        return self.process.wait()
