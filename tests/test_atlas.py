"""The map of the code, and the picture and the report that are made from it."""

import math
import os
from itertools import combinations
from xml.etree import ElementTree

import pytest
from helpers import cli, project
from markdown_it import MarkdownIt
from viewing import HOSTILE, HOSTILE_FILES, ODD_FILE

from engrain.export.atlas import layout

SVG = "{http://www.w3.org/2000/svg}"


def package(name, size):
    """Files that all use the package's hub, and each the one before it."""
    files = {f"app/{name}/hub.py": "def serve(): pass\n"}
    for number in range(size):
        before = f"from app.{name}.part{number - 1} import work{number - 1}\n" * bool(number)
        files[f"app/{name}/part{number}.py"] = (
            f"from app.{name}.hub import serve\n{before}def work{number}(): serve()\n"
        )
    return files


APP = {
    **package("billing", 6),
    **package("mail", 4),
    "app/billing/constants.py": "",
    "app/billing/receipts.py": "from app.billing.hub import serve\nimport app.mail.hub\n",
    "tests/test_sending.py": "from app.mail.part3 import work3\ndef test_it(): work3()\n",
}


def exported(tmp_path, files, format):
    with project(tmp_path / "project", files) as engine:
        engine.export(format, tmp_path / "out")
    return (tmp_path / "out").read_text("utf-8")


def test_the_report_names_communities_after_their_folders_and_sets_tests_apart(tmp_path):
    report = exported(tmp_path, APP, "report")
    assert "14 files with 12 symbols, and 1 file of tests." in report
    assert "| `billing` | 9 | 7 | 0 | `billing/hub.py`, `billing/part0.py` | `mail` |" in report
    assert "| `mail` | 5 | 5 | 1 | `mail/hub.py`, `mail/part0.py` |  |" in report
    assert "| `app/billing/hub.py` | `billing` | 7 |" in report
    assert "| `app/billing/hub.py::serve` | function | 7 |" in report


@pytest.mark.parametrize(
    ("files", "placed"),
    [
        ({"notes.csv": ""}, []),
        ({"a.py": ""}, ["a.py"]),
        ({"tests/test_a.py": ""}, ["tests/test_a.py"]),
        ({"a.py": "", "tests/test_a.py": ""}, ["a.py"]),
        (APP, sorted(path for path in APP if path.startswith("app"))),
    ],
)
def test_the_picture_has_a_dot_for_each_file(tmp_path, files, placed):
    picture = ElementTree.fromstring(exported(tmp_path, files, "svg"))
    assert sorted(own.text for own in picture.iterfind(f".//{SVG}circle/{SVG}title")) == placed


@pytest.mark.parametrize("radii", [[14, 14], [14] * 7, [2.6] * 300, [14, 9, 9, *[2.6] * 50]])
def test_nothing_is_drawn_on_top_of_anything_else(radii):
    dots, reach = layout.packed(radii)
    assert all(math.hypot(x, y) + radius < reach for x, y, radius in dots)
    for spots in (dots, layout.spread(radii[:40], ["name"] * len(radii[:40]), [])):
        assert all(math.dist(a[:2], b[:2]) > a.radius + b.radius for a, b in combinations(spots, 2))


def test_the_map_does_not_depend_on_the_hashes_of_strings(tmp_path):
    tied = {path: text for name in "abcdef" for path, text in package(name, 3).items()}
    here = exported(tmp_path, tied | APP, "html")
    other = {"PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"}
    cli("export", "html", tmp_path / "again", cwd=tmp_path / "project", **other)
    assert (tmp_path / "again").read_text("utf-8") == here


def test_hostile_names_stay_text_in_the_picture_and_the_report(tmp_path):
    with project(tmp_path / "odd", HOSTILE_FILES) as engine:
        engine.ingest_fact(HOSTILE, about=[ODD_FILE])
        for format in ("svg", "report"):
            engine.export(format, tmp_path / format, memories=True)
    path, fact = (text.replace("\n", "\\n") for text in (ODD_FILE, HOSTILE))

    picture = ElementTree.parse(tmp_path / "svg").getroot()
    tags = {own.tag.removeprefix(SVG) for own in picture.iter()}
    assert tags <= {"svg", "title", "style", "marker", "path", "rect", "g", "circle", "text"}
    assert path in [own.text for own in picture.iter(f"{SVG}title")]
    assert fact in " ".join(own.text for own in picture.iter(f"{SVG}text"))

    blocks = MarkdownIt().enable("table").parse((tmp_path / "report").read_text("utf-8"))
    spans = [span for block in blocks for span in block.children or ()]
    assert {span.type for span in spans} == {"text", "code_inline"}
    assert {path, fact} <= {span.content for span in spans}
