"""Skills as SKILL.md files: what is exported, what comes back, and what is refused."""

import os
import random
import re

import pytest
from msgspec.structs import replace
from skills_ref import validate

from engrain import EngrainError
from engrain.base.procedures import MAX_STEPS, Pitfall, Procedure
from engrain.transfer.skill_files import read_skill_files, write_skill_files

REFUND = Procedure(
    name="Refund an order",
    description="Pays an order back. Use it when a customer returns goods.",
    steps=("Find the order.", "Pay it back:\n```python\nrefund(order)\n```"),
    triggers=("money back",),
    tools=("get_order",),
    parameters=("order_id",),
    pitfalls=(Pitfall(error="Order is locked", fix="Unlock it first."),),
    signature="get_order refund",
)
ABOUT = ("shop/orders.py::refund",)
PIECES = [
    *("---", "\n---\n", "...", "\n## Steps\n", "# ", "\n1. ", "- ", "```", "\n```py\n", "~~~", "> " * 30),
    *("\nFix: ", '"', "'", "\\", ": ", " #", "*a", "&a", "{", "[", "../", "/", "null", "con", "x" * 600),
    *("\n", "\n\n", "\r\n", "\r", " ", "    ", "\t", "\0", "\x1b", "\x85", "\u2028", "\ufeff", "\uffff", "\ud800"),
    *("word", "Word", "café", "退款", "возврат", "استرداد", "🙂", "\xa0"),
]  # fmt: skip


def export(folder, *procedures):
    return write_skill_files([(own, ABOUT, 3, 1) for own in procedures], folder)


def saved(folder, text, name="notes/SKILL.md"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_an_export_reads_as_plain_markdown(tmp_path):
    (path,) = export(tmp_path, REFUND)
    assert path == tmp_path / "refund-an-order" / "SKILL.md"
    assert "engrain-exact" not in path.read_text()
    assert path.read_text().endswith(
        "---\n\n# Refund an order\n\n## When to use\n\n- money back\n\n## Tools\n\n- get_order\n\n"
        "## Parameters\n\n- order_id\n\n## Steps\n\n1. Find the order.\n\n2. Pay it back:\n"
        "   ```python\n   refund(order)\n   ```\n\n## Pitfalls\n\n- Order is locked\n\n  Fix: Unlock it first.\n"
    )
    for given in (path, path.parent, tmp_path):
        (skill,) = read_skill_files(given)
        assert (skill.procedure, skill.about, skill.source) == (
            REFUND,
            ABOUT,
            "refund-an-order/SKILL.md",
        )
        assert skill.notes == ("Its counts of successes and failures were not imported.",)


@pytest.mark.parametrize("seed", range(3))
def test_any_text_is_valid_and_comes_back(tmp_path, seed):
    chance = random.Random(seed)

    def text():
        return "".join(chance.choices(PIECES, k=chance.randrange(6)))

    def texts():
        return tuple(text() for _ in range(chance.randrange(4)))

    skills = [
        (
            Procedure(
                name=text(), description=text(), signature=text(),
                steps=texts(), triggers=texts(), tools=texts(), parameters=texts(),
                pitfalls=tuple(Pitfall(error=own, fix=text()) for own in texts()),
            ),
            texts(), 0, 0,
        )
        for _ in range(15)
    ]  # fmt: skip
    paths = write_skill_files(skills, tmp_path / "out")
    first = [path.read_bytes() for path in paths]
    for path, (procedure, about, *_) in zip(paths, skills, strict=True):
        assert path.parent.parent == tmp_path / "out" and validate(path.parent) == []
        (back,) = read_skill_files(path)
        assert (back.procedure, back.about) == (procedure, about)
    assert [path.read_bytes() for path in write_skill_files(skills, tmp_path / "out")] == first


def test_every_name_gets_a_folder_of_its_own(tmp_path):
    names = ["Café", "cafe", "cafe", "cafe", "退款", "发货", "../..", "CON", "a" * 70, "a" * 71]
    paths = export(tmp_path, *(replace(REFUND, name=name) for name in names))
    folders = [path.parent.name for path in paths]
    assert len(set(folders)) == len(names) and folders[0] == "cafe" and "con" not in folders
    assert all(re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", own) and len(own) <= 64 for own in folders)
    assert sorted(own.procedure.name for own in read_skill_files(tmp_path)) == sorted(names)


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("1. Find the order.", "1. Ask.\n1. Find it.", {"steps": ("Ask.", "Find it.", REFUND.steps[1])}),
        ("1. Find the order.", "1. Run:\n```\n## Tools\n```", {"steps": ("Run:\n\n```\n## Tools\n```", REFUND.steps[1])}),
        ("it first.\n", "it first.\n\n## Notes\n\n- Be kind.\n", {"steps": (*REFUND.steps, "## Notes\n\n- Be kind.")}),
        ("- money back", "* a return", {"triggers": ("a return",)}),
        ("## Tools\n\n- get_order\n", "", {"tools": ()}),
        ("Fix: Unlock it first.", "Fix: Wait.", {"pitfalls": (Pitfall(error="Order is locked", fix="Wait."),)}),
        ("# Refund an order", "# Repay", {"name": "Repay"}),
        ('\nname: "refund-an-order"', "\nname: repay", {"name": "repay"}),
        ("Pays an order back. Use it when a customer returns goods.", "Repays.", {"description": "Repays."}),
    ],
)  # fmt: skip
def test_an_edit_wins_and_is_not_overwritten_until_it_is_imported(tmp_path, old, new, changes):
    (path,) = export(tmp_path, REFUND)
    edit(path, old, new)
    (skill,) = read_skill_files(path)
    assert skill.procedure == replace(REFUND, **changes)
    with pytest.raises(EngrainError, match="has been edited"):
        export(tmp_path, REFUND)
    assert read_skill_files(export(tmp_path, skill.procedure)[0])[0].procedure == skill.procedure


def test_an_exact_copy_counts_only_while_the_body_agrees(tmp_path):
    odd = replace(REFUND, steps=(" Find it.\r\n",), tools=("get_order ",), description="")
    (path,) = export(tmp_path, odd)
    assert "Refund an order. Use it for: money back" in path.read_text()
    edit(path, "1. Find it.", "1. Seek it.")
    assert read_skill_files(path)[0].procedure == replace(odd, steps=("Seek it.",))


@pytest.mark.parametrize(
    ("body", "steps"),
    [
        ("Just do it.", ["Just do it."]),
        ("1.\xa0Pasted\n2.\xa0text", ["Pasted", "text"]),
        ("# Take notes\n## Steps\n1. One\n   more\n2) Two", ["One\nmore", "Two"]),
        ("# Title\n\n## A\n1. One\n2. See 1\n\n## B\n| a |\n", ["# Title\n\n## A\n1. One\n2. See 1", "## B\n| a |"]),
        ("````md\n```\n# no heading\n````\n# B\n---\n<!-- c -->", ["````md\n```\n# no heading\n````", "# B\n---\n<!-- c -->"]),
        ("    code()\n\n## Tools\n- saw", ["    code()", "## Tools\n- saw"]),
    ],
)  # fmt: skip
def test_free_markdown_is_kept(tmp_path, body, steps):
    path = saved(tmp_path, f"---\nname: take-notes\ndescription: >\n  Takes\n  notes.\n---\n{body}")
    expected = Procedure(name="take-notes", description="Takes notes.", steps=tuple(steps))
    assert read_skill_files(path)[0].procedure == expected


def test_sections_past_the_limit_join_the_last_step(tmp_path):
    body = "\n\n".join(f"## Part {n}\ntext" for n in range(MAX_STEPS + 5))
    procedure = read_skill_files(saved(tmp_path, body))[0].procedure
    assert (procedure.name, len(procedure.steps)) == ("notes", MAX_STEPS)
    assert "\n\n".join(procedure.steps) == body


def test_a_folder_of_skills_says_what_was_left_out(tmp_path):
    front = "name: no\nlicense: MIT\nallowed-tools: Bash(git add:*), Read\nmetadata:\n  by: me"
    saved(tmp_path, f"---\n{front}\n---\nGo.", "a/SKILL.md")
    for name in ("a/scripts/run.py", "a/examples/SKILL.md", "group/b/skill.md", ".git/c/SKILL.md"):
        saved(tmp_path, "Go.", name)
    first, second = read_skill_files(tmp_path)
    assert (first.source, second.source) == ("a/SKILL.md", "group/b/skill.md")
    assert (first.procedure.name, first.procedure.tools) == ("no", ("Bash(git add:*)", "Read"))
    assert first.notes == (
        "Front matter that was not imported: license, metadata.by.",
        "Files beside it that were not imported: examples/, scripts/.",
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_may_be_saved_in_any_way(tmp_path, encoding):
    procedure = replace(REFUND, triggers=("café",))
    (path,) = export(tmp_path, procedure)
    path.write_bytes(f"\n{path.read_text()}\n\n".replace("\n", "\r\n").encode(encoding))
    assert read_skill_files(path)[0].procedure == procedure


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("---\nname: a\nGo.", "never closes"),
        ("---\nname: a\ndescription: Use when: asked\n---\nGo.", "line 3, is not valid YAML.*in quotes"),
        ("---\n- a\n---\nGo.", "no keys"),
        ("---\nname: [a]\n---\nGo.", "name that is a list"),
        ("---\nname: a\n---\n\n", "no instructions"),
        ("---\na: &a [x, x]\nb: [*a, *a]\n---\nGo.", "alias"),
        ("---\na: " + "[" * 30 + "]" * 30 + "\n---\nGo.", "20 levels"),
        ("---\na: [" + "x," * 100_000 + "]\n---\nGo.", "5,000 values"),
        ("---\nmetadata:\n  engrain-format: 2\n---\nGo.", "Upgrade"),
        ("---\nmetadata:\n  engrain-format: 1\n  engrain-about: '[1]'\n---\nGo.", "damaged metadata.engrain-about"),
        ("x" * 2_000_001, "over the limit"),
        ("1. a\n" * 50_001, "50,000 lines"),
        (b"PK\3\4\0\0" + bytes(range(256)), "not text"),
    ],
    ids=lambda value: repr(value[:20]),
)  # fmt: skip
def test_a_bad_file_is_refused_by_name(tmp_path, text, message):
    saved(tmp_path, text)
    with pytest.raises(EngrainError, match=rf"notes.SKILL\.md.*{message}"):
        read_skill_files(tmp_path)


def test_only_a_skills_file_is_read(tmp_path):
    folder = tmp_path / "a"
    folder.mkdir()
    for path, message in ((folder, r"holds no SKILL\.md"), (tmp_path / "b", "cannot be read")):
        with pytest.raises(EngrainError, match=message):
            read_skill_files(path)
    (folder / "SKILL.md").symlink_to(saved(tmp_path, "private", "diary.txt"))
    with pytest.raises(EngrainError, match="is a link"):
        read_skill_files(folder)
    os.mkfifo(tmp_path / "SKILL.md")
    with pytest.raises(EngrainError, match="not a plain file"):
        read_skill_files(tmp_path)


@pytest.mark.parametrize(
    "obstacle", ["SKILL.md", "skill.md", "file", "linked folder", "linked file"]
)
def test_an_export_harms_nothing_that_is_there(tmp_path, obstacle):
    (elsewhere,) = export(tmp_path / "elsewhere", REFUND)
    place = tmp_path / "out" / "refund-an-order"
    place.parent.mkdir()
    if obstacle == "linked folder":
        place.symlink_to(elsewhere.parent)
    elif obstacle == "linked file":
        place.mkdir()
        (place / "SKILL.md").symlink_to(elsewhere)
    else:
        saved(place, "Mine.", "" if obstacle == "file" else obstacle)
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    with pytest.raises(EngrainError, match=r"refund-an-order.*nothing was exported"):
        export(place.parent, replace(REFUND, name="First"), replace(REFUND, steps=("New.",)))
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before
