"""Record what this version promises: python tests/releases/making.py

Run it once for each release. The folders of earlier releases must never change.
"""

import inspect
import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import msgspec
from msgspec import inspect as types

sys.path.insert(0, str(Path(__file__).parents[1]))
from helpers import SHOP, WORDS, write
from servers import Postgres, new_token, postgres_programs

import engrain
from engrain import Engine
from engrain.interfaces.cli.arguments import build_parser
from engrain.interfaces.http import openapi
from engrain.interfaces.mcp import tools
from engrain.langgraph import EngrainStore

FILES = {**SHOP, "DESIGN.md": "# Rounding\n\n`Cart.total` rounds once.\n"}
NOW = "2030-01-01"


def interface():
    """A line for each promise. One that ends in `required` may go, and no other."""
    named = {name: getattr(engrain, name) for name in engrain.__all__}
    for name, value in (named | {"langgraph.EngrainStore": EngrainStore}).items():
        yield from _of_python(f"python {name}", value)
    yield from _of_command("command engrain", build_parser())
    for tool in tools.DESCRIPTIONS:
        yield from _of_schema(f"tool {tool}", tools.schema(tool), {}, is_input=True)
    document = openapi.document()
    for route, methods in document["paths"].items():
        ((method, own),) = methods.items()
        yield (name := f"route {method} {route}")
        yield from (f"{name} {each['in']} {each['name']}" for each in own.get("parameters", ()))
        for part, body in (("takes", own.get("requestBody")), ("gives", own["responses"]["200"])):
            if body and "content" in body:
                schema, known = (
                    body["content"]["application/json"]["schema"],
                    document["components"]["schemas"],
                )
                yield from _of_schema(f"{name} {part}", schema, known, is_input=part == "takes")


def _of_python(name, value):
    yield name
    if isinstance(value, type) and issubclass(value, msgspec.Struct):
        yield from _of_fields(name, types.type_info(value))
    elif inspect.isfunction(value) or (
        isinstance(value, type) and inspect.isfunction(value.__init__)
    ):
        for place, own in enumerate(inspect.signature(value).parameters.values()):
            if own.name != "self" and own.kind not in (own.VAR_POSITIONAL, own.VAR_KEYWORD):
                yield f"{name}({own.name})" + f" at {place}" * (own.kind != own.KEYWORD_ONLY)
                if own.default is own.empty:
                    yield f"{name}({own.name}) required"
                elif isinstance(own.default, str | int | tuple):
                    yield f"{name}({own.name}) = {own.default!r}"
    classes = (own for own in getattr(value, "__mro__", ()) if own.__module__.startswith("engrain"))
    for member in {member for own in classes for member in vars(own)}:
        if not member.startswith("_"):
            own = getattr(value, member)
            yield from _of_python(f"{name}.{member}", getattr(own, "__func__", own))


def _of_fields(name, kind):
    for inner in getattr(kind, "types", None) or filter(None, [getattr(kind, "item_type", None)]):
        yield from _of_fields(name, inner)
    if isinstance(kind, types.StructType):
        for field in kind.fields:
            yield f"{name}.{field.name}"
            inner = getattr(getattr(field.type, "item_type", field.type), "cls", type)
            if inner.__name__ not in engrain.__all__:
                yield from _of_fields(f"{name}.{field.name}", field.type)


def _of_command(name, parser):
    yield name
    for place, action in enumerate(own for own in parser._actions if not own.option_strings):
        if isinstance(action.choices, dict):
            for word, inner in action.choices.items():
                yield from _of_command(f"{name} {word}", inner)
        else:
            yield f"{name} argument {place}"
            yield from [f"{name} argument {place} required"] * action.required
    for action in parser._actions:
        if action.dest not in ("help", "root", "store", "namespace", "json") or name.endswith(
            "status"
        ):
            yield from (f"{name} {flag}" for flag in action.option_strings)
            if not isinstance(action.choices, dict):
                yield from (f"{name} {action.dest}={choice}" for choice in action.choices or ())


def _of_schema(name, schema, known, *, is_input):
    schema = schema.get("items", schema)
    schema = known.get(schema.get("$ref", "").rpartition("/")[2], schema)
    yield name
    for key in schema.get("properties", ()):
        yield f"{name} {key}"
        yield from [f"{name} {key} required"] * (is_input and key in schema.get("required", ()))


def fill(engine):
    """An event of each kind."""
    engine.ingest_fact("The user is Kim", "identity")
    rate = engine.ingest_fact("Duty is a fifth", key="duty", about="vat", source="the law").id
    engine.ingest_fact("Ten costs twelve", depends_on=rate, expires="2099-01-01")
    engine.confirm(engine.ingest_fact("Duty is a quarter", key="duty").id, authority="policy")
    engine.ingest_fact("Pay is private", audience="hr", scope="draft", constraint=True)
    for text in ("Where is my parcel?", "It left on Monday.", "Merci, café à 5 €."):
        engine.ingest_turn(text, speaker="Kim", session="s")
    engine.compact(keep=1)
    engine.retract(engine.ingest_fact("A mistake").id)
    engine.forget(engine.ingest_fact("A secret").id)
    skill = engine.ingest_skill("Raise the duty", ["```python\nvat(1)\n```"], triggers="new rate")
    engine.report_outcome(skill.id, True)
    ((unit,),) = engine.plan_enrichment(path="DESIGN.md").chunks
    entry = {"path": unit.path, "content": unit.content, "summary": "Why.", "cites": ["Cart.total"]}
    engine.ingest_enrichment({"units": [entry]})
    EngrainStore(engine.namespace("other")).put(("users", "kim"), "likes", {"tea": ["green", 1]})


def held(engine):
    """What no change of ranking or wording may alter."""
    engine.update()
    skill = engine.find_skills()[0]
    whole = {
        "frontier": engine.frontier,
        "memories": engine.memories(past=True).items,
        "skill": [skill.name, skill.steps, skill.triggers, skill.successes],
        "enriched": engine.status().enrichment.valid,
        "found": engine.retrieve("duty fifth quarter", 1, now=NOW)[0].text,
        "item": EngrainStore(engine.namespace("other")).get(("users", "kim"), "likes").value,
    }
    return json.loads(msgspec.json.encode(whole))


def main():
    (folder := Path(__file__).with_name(engrain.__version__)).mkdir()
    (folder / "interface.txt").write_text("".join(f"{line}\n" for line in sorted({*interface()})))
    with tempfile.TemporaryDirectory() as scratch, closing(Postgres()) as postgres:
        root, store = write(Path(scratch, "shop"), FILES), Path(scratch, "memory.db")
        with Engine.for_project(root, store=store, config=WORDS) as engine:
            fill(engine)
            engine.export("store", folder / "store.jsonl")
            answers = held(engine)
        with Engine(postgres.url, config=WORDS) as engine:
            engine.import_file(folder / "store.jsonl")
        tokens = {"sqlite": new_token(store, "a*"), "postgres": new_token(postgres.url, "a*")}
        (folder / "held.json").write_text(json.dumps({"held": answers, "tokens": tokens}, indent=1))
        shutil.copy(store, folder / "memory.sqlite")
        dump = [postgres_programs() / "pg_dump", "--inserts", "--no-owner", postgres.url]
        lines = subprocess.run(dump, check=True, capture_output=True, text=True).stdout.splitlines()
        kept = (own for own in lines if own and not own.startswith(("--", "\\", "SET", "SELECT")))
        (folder / "postgres.sql").write_text("\n".join(kept).replace(" public.", " ") + "\n")


if __name__ == "__main__":
    main()
