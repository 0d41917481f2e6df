import json
import shutil

import pytest
from helpers import SHOP, WORDS, cli, project, write

from engrain import Config, Engine, EngrainError

FILES = {**SHOP, "docs/design.md": "# Design\n\nWe round once.\n", "tests/test_x.py": "x = 1\n"}
UNITS = ["docs/design.md", "shop/cart.py", "shop/mail.py", "shop/tax.py"]
PENNIES = {
    "concepts": [{"name": "Late rounding", "description": "Avoids drifting pennies."}],
    "relations": [{"source": "Cart.total", "relation": "implements", "target": "late rounding"}],
}


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "shop", FILES)


@pytest.fixture
def engine(root):
    with project(root) as engine:
        yield engine


def planned(engine, **options):
    chunks = engine.plan_enrichment(**options).chunks
    return {unit.path: unit.standing for chunk in chunks for unit in chunk}


def fragment(engine, **more):
    """For the whole plan. `more` has further fields, by a file's stem."""
    units = [unit for chunk in engine.plan_enrichment().chunks for unit in chunk]
    return {
        "units": [
            {"path": own.path, "content": own.content, "summary": f"Concerns {stem}."}
            | more.get(stem, {})
            for own in units
            for stem in [own.path.rpartition("/")[2].partition(".")[0]]
        ]
    }


@pytest.fixture
def enriched(engine):
    engine.ingest_enrichment(fragment(engine, design=PENNIES, mail={"cites": ["shop/tax.py"]}))
    return engine


def edit(root, path, old, new):
    (root / path).write_text((root / path).read_text().replace(old, new))


def test_the_plan_has_documents_and_modules_in_chunks(engine):
    assert planned(engine) == dict.fromkeys(UNITS, "missing")
    assert list(planned(engine, path="shop/t*")) == ["shop/tax.py"]
    plan = engine.plan_enrichment(budget=40, limit=2)
    assert ([len(chunk) for chunk in plan.chunks], plan.omitted) == ([1, 1], 1)


def test_unchanged_content_is_not_planned_again(enriched, root):
    assert not planned(enriched)
    (root / "docs/design.md").rename(root / "DESIGN.md")
    (root / "shop/cart.py").rename(root / "shop/basket.py")
    (root / "shop/tax.py").rename(root / "shop/duty.py")
    write(
        root,
        {
            "shop/mail.py": (root / "shop/mail.py")
            .read_text()
            .replace("\n", "\r\n")
            .encode("utf-16")
        },
    )
    shutil.copy(root / "DESIGN.md", root / "copy.md")
    assert not planned(enriched)
    enriched.close()
    (root / ".engrain/cache.db").unlink()
    with project(root) as again:
        assert not planned(again)
        assert again.status().enrichment.valid == 5


@pytest.mark.parametrize(
    ("path", "old", "new", "stale"),
    [
        ("docs/design.md", "once", "twice", ["docs/design.md"]),
        ("shop/cart.py", "= []", "= list()", ["shop/cart.py"]),
        ("shop/cart.py", "), 2)", "), 3)", ["docs/design.md", "shop/cart.py"]),
        ("shop/cart.py", "def total", "def sum", ["docs/design.md", "shop/cart.py"]),
        ("shop/tax.py", "0.2", "0.3", ["shop/mail.py", "shop/tax.py"]),
    ],
)
def test_an_edit_makes_only_what_it_touches_stale(enriched, root, path, old, new, stale):
    edit(root, path, old, new)
    assert planned(enriched) == dict.fromkeys(stale, "stale")
    assert (enriched.status().enrichment.stale, enriched.status().enrichment.failed) == (
        len(stale),
        0,
    )
    edit(root, path, new, old)
    assert not planned(enriched)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"summary": " "}, "summary"),
        ({"summary": "x" * 2001}, "length <= 2000"),
        ({"sumary": "x"}, "unknown field"),
        ({"cites": ["no_such_name"]}, "No symbol or file"),
        ({"relations": [{"source": "vat", "relation": "likes", "target": "RATE"}]}, "likes"),
        ({"relations": [{"source": "vat", "relation": "uses", "target": "Idea"}]}, "concepts"),
        ({"concepts": PENNIES["concepts"] * 2}, "same name"),
    ],
)
def test_a_bad_fragment_is_rejected_whole(engine, fault, message):
    for _ in range(2):
        with pytest.raises(EngrainError, match=f"(?s)rejected whole.*shop/tax.py: .*{message}"):
            engine.ingest_enrichment(fragment(engine, tax=fault))
    assert planned(engine) == dict.fromkeys(UNITS, "missing") | {"shop/tax.py": "failed"}
    assert engine.frontier == 1
    assert len(engine.ingest_enrichment(fragment(engine)).written) == 4
    assert not planned(engine)


def test_a_fragment_for_an_older_text_is_rejected(engine, root):
    old = fragment(engine)
    edit(root, "shop/tax.py", "0.2", "0.3")
    with pytest.raises(EngrainError, match=r"shop/tax\.py: Its text has another hash"):
        engine.ingest_enrichment(old)
    assert engine.frontier == 0


@pytest.mark.parametrize("text", ["", "[]", "{", '{"units": []}', '{"units": [1]}', "[" * 10**5])
def test_what_is_no_fragment_gets_an_error(engine, tmp_path, text):
    with pytest.raises(EngrainError):
        engine.ingest_enrichment(write(tmp_path, {"f.json": text}) / "f.json")


def test_a_repeat_or_a_lesser_authority_changes_nothing(engine):
    first, other = fragment(engine), fragment(engine, tax={"summary": "Another."})
    engine.ingest_enrichment(first)
    assert engine.ingest_enrichment(first).known == 4
    assert engine.acting_as("agent").ingest_enrichment(other).known == 4
    with pytest.raises(EngrainError, match="more authority"):
        engine.acting_as("agent").forget("e1")
    assert list(engine.ingest_enrichment(other).written) == ["shop/tax.py"]


def test_valid_records_answer_and_stale_ones_do_not(enriched, root, tmp_path):
    def seen():
        enriched.update()
        enriched.export("json", tmp_path / "out.json", memories=True)
        texts = (
            enriched.build_context("what stops pennies from drifting?").text,
            enriched.explain("Cart.total").text,
            enriched.explain("design.md").text,
            (tmp_path / "out.json").read_text(),
        )
        return {"Avoids drifting pennies" in text for text in texts}

    assert seen() == {True}
    assert "def total" in enriched.build_context("drifting pennies").text
    links = json.loads((tmp_path / "out.json").read_text())["links"]
    assert ["shop/cart.py::Cart.total", "concept:late rounding", "implements"] in [
        list(link.values())[:3] for link in links
    ]
    assert not enriched.fold_at(0).build_context("drifting pennies").items
    edit(root, "shop/cart.py", "), 2)", "), 3)")
    assert seen() == {False}


def test_records_move_with_the_log_and_can_be_forgotten(enriched, root, tmp_path):
    enriched.export("log", tmp_path / "before.jsonl")
    assert enriched.forget("e1").ids == ("e1",)
    enriched.import_file(tmp_path / "before.jsonl")
    assert planned(enriched) == {"docs/design.md": "missing"}
    assert all(b"drifting" not in own.read_bytes() for own in (root / ".engrain").iterdir())
    enriched.export("log", tmp_path / "after.jsonl")
    with Engine.for_project(root, store=":memory:", config=WORDS) as other:
        other.ingest_fact("It shifts every position")
        other.import_file(tmp_path / "before.jsonl")
        assert not planned(other)
        other.import_file(tmp_path / "after.jsonl")
        assert list(planned(other)) == ["docs/design.md"]
        other.forget(everything=True)
        assert list(planned(other)) == UNITS


def test_a_record_that_was_replaced_does_not_come_back(engine, root):
    first, second = fragment(engine), fragment(engine, mail={"cites": ["vat"]})
    engine.ingest_enrichment(first)
    (latest,) = engine.ingest_enrichment(second).written.values()
    edit(root, "shop/tax.py", "* RATE", "/ RATE")
    assert planned(engine, path="shop/mail.py") == {"shop/mail.py": "stale"}
    assert engine.forget(latest).ids == ("e3", "e5")
    assert planned(engine, path="shop/mail.py") == {"shop/mail.py": "missing"}


def test_odd_but_honest_citations_are_valid(engine, root):
    heading = "At postgres://admin:hunter2secret@db/x"
    write(
        root,
        {"db.md": f"# {heading}", "kin.py": "from shop.cart import Cart\nclass Bag(Cart): ..."},
    )
    tax = {
        "cites": [f"db.md::{heading}", "Bag.total"],
        "concepts": [{"name": "VAT", "description": "A tax."}],
        "relations": [{"source": "vat", "relation": "implements", "target": "VAT"}],
    }
    engine.ingest_enrichment(fragment(engine, tax=tax))
    assert not planned(engine)
    assert "shop/tax.py::vat implements VAT" in engine.explain("vat").text


def test_secrets_are_not_stored(engine):
    token = "ghp_" + "a1B2" * 9
    result = engine.ingest_enrichment(fragment(engine, tax={"summary": f"Uses {token}."}))
    assert result.redacted == 1
    grows = {"name": " postgres://u:pw1234@h/d".rjust(100, "x"), "description": "Long."}
    unit = fragment(engine.namespace("other"), tax={"concepts": [grows]})
    with pytest.raises(EngrainError, match="once it is redacted"):
        engine.ingest_enrichment(unit)
    assert token not in engine.explain("shop/tax.py").text


class Model:
    name = "scripted"

    def __init__(self):
        self.asked, self.is_down = [], False

    def complete(self, instructions, prompt, schema):
        self.asked.append(path := json.loads(prompt)["path"])
        if self.is_down:
            raise OSError("It is down")
        is_wrong = path == "shop/mail.py" or (
            path == "shop/tax.py" and "rejected" not in instructions
        )
        return json.dumps({"summary": f"Concerns {path}.", "cites": ["nothing_here"] * is_wrong})


def test_a_run_asks_about_each_text_once(root):
    with project(root, config=Config(embedder=None, llm=(model := Model()))) as engine:
        model.is_down = True
        result = engine.run_enrichment()
        assert (len(result.failed), result.remaining, engine.frontier) == (3, 4, 0)
        model.is_down = False
        assert engine.run_enrichment(limit=1).remaining == 3
        assert [own.path for own in engine.run_enrichment().failed] == ["shop/mail.py"]
        assert planned(engine) == {"shop/mail.py": "failed"}
        assert "[summary of shop/tax.py, scripted]" in engine.explain("shop/tax.py").text
        model.asked.clear()
        engine.run_enrichment()
        assert not model.asked
        engine.run_enrichment(retry=True)
        assert set(model.asked) == {"shop/mail.py"}


def test_a_host_agent_follows_the_commands(root):
    def run(*arguments, **options):
        return cli(*arguments, "--root", root, cwd=root, **options)

    listed = [
        line.split() for line in run("enrich", "plan").stdout.splitlines() if line[:2] == "- "
    ]
    units = [
        {"path": path, "content": content, "summary": "A file."} for _, content, path in listed
    ]
    given = f"\ufeff```json\r\n{json.dumps({'units': units})}\r\n```\r\n"
    assert run("enrich", "ingest", "-", stdin=given).stdout == "Enriched 4 files.\n"
    assert run("enrich", "plan").stdout == ""
    assert "4 valid, 0 stale, 0 failed" in run("status").stdout
    assert "ENGRAIN_LLM" in run("enrich", "run").stderr
