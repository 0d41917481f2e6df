"""The two promises: a release's programs keep working, and what it stored opens whole."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from helpers import WORDS, write
from releases.making import FILES, held, interface
from servers import sql

from engrain import Engine
from engrain.project import open_store
from engrain.service.tokens import grant_of

RELEASES = sorted(own.parent for own in Path(__file__).parent.glob("releases/*/interface.txt"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda own: own.name)


def is_within(old, new):
    """A later version may add fields."""
    if isinstance(old, dict):
        return all(is_within(own, new[key]) for key, own in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


@each_release
def test_the_interface_has_only_grown(release):
    old, new = set((release / "interface.txt").read_text().splitlines()), set(interface())
    assert [line for line in old - new if not line.endswith(" required")] == []
    demands = [line for line in new - old if line.endswith(" required")]
    owners = {line: line.partition("(")[0].removesuffix(" required") for line in demands}
    assert [line for line, owner in owners.items() if {owner, _parent(owner)} & old] == []


def _parent(name):
    """Of an argument of a command, a tool or a route."""
    return None if name.startswith("python") else name.rpartition(" ")[0].removesuffix(" argument")


@each_release
@pytest.mark.parametrize("form", ["sqlite", "postgres", "export"])
def test_what_it_stored_opens_whole(release, form, tmp_path, request):
    recorded, store = json.loads((release / "held.json").read_text()), tmp_path / "memory.db"
    if form == "sqlite":
        shutil.copy(release / "memory.sqlite", store)
    elif form == "postgres":
        store = request.getfixturevalue("postgres").new_store()
        sql(store, (release / "postgres.sql").read_text("utf-8"))
    with Engine.for_project(write(tmp_path / "shop", FILES), store=store, config=WORDS) as engine:
        if form == "export":
            engine.import_file(release / "store.jsonl")
        assert is_within(recorded["held"], held(engine))
        assert engine.ingest_fact("Duty is a third", key="duty", authority="policy").replaced
    if token := recorded["tokens"].get(form):
        with closing(open_store(store)) as log:
            assert grant_of(log, token).prefixes == ("a",)
