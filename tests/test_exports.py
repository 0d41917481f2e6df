import json
import re

import networkx
import pytest
from helpers import SHOP, cli, project, write

from engrain import EngrainError
from engrain.export.formats import FORMATS

HOSTILE = (
    "</script> \"double\" 'single' `tick` ``` ../up [[link]] \\u0027 ]]> &amp;\nnext; \x1b[31m"
)
ODD_FILE = "odd/a\"b'c`d<script>\n#e [[f]] ..py"


@pytest.fixture
def engine(tmp_path):
    with project(tmp_path / "shop", SHOP) as engine:
        yield engine


@pytest.fixture
def hostile(tmp_path):
    files = {
        ODD_FILE: "def first():\n    second()\n\ndef second():\n    pass\n",
        "tick.kt": 'fun `say "end" ] --> x`() { other() }\nfun other() {}\n',
        "Case.py": "x = 1\n",
        "case.py": "y = 1\n",
        ".hidden/con.py": "z = 1\n",
    }
    with project(tmp_path / "odd", files) as engine:
        engine.ingest_fact(HOSTILE, key="../key", about=[f"{ODD_FILE}::first"])
        yield engine


def exported(engine, tmp_path, format, **options):
    engine.export(format, path := tmp_path / f"out.{format}", **options)
    return contents_of(path) if path.is_dir() else path.read_text("utf-8")


def contents_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in files}


def loaded(engine, tmp_path, format, **options):
    text = exported(engine, tmp_path, format, **options)
    if format == "json":
        return networkx.node_link_graph(json.loads(text), edges="links")
    return networkx.parse_graphml(text, force_multigraph=True)


def relations(graph):
    return sorted(graph.edges(data="relation"))


def test_networkx_loads_the_same_graph_from_json_and_graphml(engine, tmp_path):
    as_json, as_xml = (loaded(engine, tmp_path, own) for own in ("json", "graphml"))
    assert list(as_json) == list(as_xml)
    assert relations(as_json) == relations(as_xml)
    assert ("shop/cart.py::Cart.total", "shop/tax.py::vat", "calls") in relations(as_xml)
    assert as_xml.nodes["shop/tax.py::vat"]["start_line"] == 4


def test_only_current_memories_that_the_reader_may_see_are_exported(engine, tmp_path):
    engine.ingest_fact("The rate was a sixth", key="rate")
    rate = engine.ingest_fact("The rate is a fifth", key="rate", about=["vat"]).id
    price = engine.ingest_fact("Ten costs twelve", depends_on=[rate]).id
    engine.ingest_fact("Salaries rise", audience=["board"])
    engine.ingest_fact("A draft", scope="draft")
    turns = [engine.ingest_turn(text, speaker="Ana").id for text in ("Hello", "Goodbye")]
    graph = loaded(engine.acting_as(), tmp_path, "json", memories=True)
    assert [node for node, text in graph.nodes(data="text") if text] == [rate, price, *turns]
    assert {(rate, "shop/tax.py::vat", "about"), (price, rate, "depends_on")} < {*relations(graph)}
    assert (*turns, "temporal_next") in relations(graph)


@pytest.mark.parametrize("format", FORMATS)
def test_memories_are_included_only_on_request(engine, tmp_path, format):
    engine.ingest_fact("Zanzibar pays no tax", about=["vat"])
    assert "Zanzibar" not in str(exported(engine, tmp_path, format))
    if FORMATS[format].takes_memories:
        assert "Zanzibar" in str(exported(engine, tmp_path, format, memories=True))
    else:
        with pytest.raises(EngrainError, match="no place for memories"):
            exported(engine, tmp_path, format, memories=True)


def test_the_settings_list_exports_that_are_the_same_in_every_process(tmp_path):
    files = {**SHOP, "engrain.toml": f"exports = {list(FORMATS)}"}
    for seed in "12":
        root = write(tmp_path / f"copy{seed}", files)
        done = cli(
            "index", "--root", root, "--out", f"out{seed}", cwd=tmp_path, PYTHONHASHSEED=seed
        )
        assert not done.returncode, done.stderr
    first = contents_of(tmp_path / "out1")
    assert first == contents_of(tmp_path / "out2")
    assert {path.split("/")[0] for path in first} == {own.file for own in FORMATS.values()}
    assert all((root / ".engrain" / path).read_text("utf-8") == first[path] for path in first)


def test_a_listed_export_follows_the_code_and_the_settings(tmp_path):
    def after(files):
        with project(tmp_path, files) as engine:
            engine.update()
        return (tmp_path / ".engrain" / "graph.graphml").read_text("utf-8")

    listed = {"engrain.toml": 'exports = ["graphml"]'}
    assert "::one" in after({"a.py": "one = 1", **listed})
    assert "::two" in after({"a.py": "two = 1"})
    after({"a.py": "three = 1", "engrain.toml": ""})
    assert "::three" in after(listed)


def test_an_unknown_format_is_refused_with_the_known_ones(tmp_path, engine):
    with pytest.raises(EngrainError, match=r"must be one of json, .*graphml"):
        engine.export("dot", tmp_path / "out")
    with pytest.raises(EngrainError, match="Only a mermaid export"):
        engine.export("json", tmp_path / "out", symbol="vat")
    done = cli("index", "--root", ".", cwd=write(tmp_path, {"engrain.toml": 'exports = ["log"]'}))
    assert done.returncode
    assert "exports in engrain.toml must be one of" in done.stderr


@pytest.mark.parametrize("format", ["json", "graphml"])
def test_hostile_names_come_back_as_they_were(hostile, tmp_path, format):
    graph = loaded(hostile, tmp_path, format, memories=True)
    assert graph.nodes["m1"]["text"] == HOSTILE.replace(
        "\x1b", "\\x1b" if format != "json" else "\x1b"
    )
    assert ("m1", f"{ODD_FILE}::first", "about") in relations(graph)


def test_hostile_names_stay_in_cypher_strings(hostile, tmp_path):
    text, string = exported(hostile, tmp_path, "cypher", memories=True), r"'(?:[^'\\\n]|\\.)*'"
    assert {HOSTILE, ODD_FILE} < {
        own[1:-1].encode().decode("unicode_escape") for own in re.findall(string, text)
    }
    assert re.fullmatch(r"[\w\s{}()\[\]:;,.=+>-]*", rest := re.sub(string, "", text))
    assert "script" not in rest


@pytest.mark.parametrize("symbol", [ODD_FILE, "tick.kt"])
def test_hostile_names_stay_in_mermaid_labels(hostile, tmp_path, symbol):
    label = r'\["(?:[\w ./-]|#\d+;)*"\]'
    first, *lines, last = exported(hostile, tmp_path, "mermaid", symbol=symbol).splitlines()
    assert (first, last.split()[0]) == ("flowchart LR", "style")
    for line in lines:
        assert re.fullmatch(rf"subgraph f\d{label}|n\d{label}|end|n\d --> n\d", line.strip())


def test_every_link_in_a_vault_leads_to_a_note_inside_it(hostile, tmp_path):
    notes = exported(hostile, tmp_path, "obsidian", memories=True)
    assert len({name.casefold() for name in notes}) == 6
    assert all(re.fullmatch(r"\w+(?:/\w[\w .-]*)+\.md", name) for name in notes)
    prose = re.sub(r"(?s)````text\n.*?\n````\n", "", "".join(notes.values()))
    assert not re.search(r"(?<!\\)[<`]", prose)
    links = re.findall(r"\[\[([^#|]*)(?:#(\^s\d+))?\|", prose)
    assert len(links) == 4
    assert all(block in notes[f"{note}.md"] for note, block in links)


def test_a_vault_loses_its_outdated_notes_and_none_of_the_users(engine, tmp_path):
    fact = engine.ingest_fact("Zanzibar pays no tax").id
    exported(engine, tmp_path, "obsidian", memories=True)
    vault = write(tmp_path / "out.obsidian", {"files/mine.md": "My own note"})
    engine.forget(fact)
    notes = exported(engine, tmp_path, "obsidian", memories=True)
    assert "Zanzibar" not in str(notes)
    assert notes["files/mine.md"] == "My own note"
    write(vault, {"files/shop/tax.py.md": notes["files/shop/tax.py.md"] + "A remark"})
    with pytest.raises(EngrainError, match=r"tax\.py\.md has been edited"):
        exported(engine, tmp_path, "obsidian")
    assert contents_of(vault)["files/shop/tax.py.md"].endswith("A remark")


def test_a_vault_is_not_written_through_a_link(engine, tmp_path):
    for name in ("out.obsidian", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "out.obsidian" / "files").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(EngrainError, match="behind a link"):
        exported(engine, tmp_path, "obsidian")
    assert not contents_of(tmp_path / "elsewhere")


def test_a_call_flow_stops_at_its_depth_and_counts_the_rest(tmp_path):
    source = "def a():\n b()\n c()\ndef b():\n a()\n d()\ndef c(): pass\ndef d(): pass\n"
    with project(tmp_path / "flow", {"m.py": source}) as engine:
        text = exported(engine, tmp_path, "mermaid", symbol="a", depth=1)
        assert re.findall(r'n\d\["(\w)"', text) == ["a", "b", "c"]
        assert re.findall(r"n(\d) --> n(\d)", text) == [("0", "1"), ("0", "2"), ("1", "0")]
        assert "1 further call not shown" in text
        assert '"d"' in exported(engine, tmp_path, "mermaid")
