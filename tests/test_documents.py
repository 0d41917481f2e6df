import codecs
from textwrap import dedent

import pytest
from helpers import SHOP, cli, graph_of, project, write
from hypothesis import given, settings
from hypothesis import strategies as st

from engrain import EngrainError
from engrain.code.documents.markups import MARKUPS
from engrain.code.documents.reader import read_document

DESIGN = """\
---
title: Design
---
Notes for maintainers.

# Design

## Why rounding comes last

Rounding each price loses pennies, so `Cart.total` rounds once. See [the tax](../shop/tax.py).

```python
# not a heading
send_receipt("a")
```

## Receipts by post

Customers without an address get a letter, which the warehouse prints on Mondays.
"""
WITH_DESIGN = {**SHOP, "docs/design.md": DESIGN}


def sections(graph):
    nodes = (node for node in graph["nodes"] if node["type"] in ("document", "section"))
    return [(node["id"], *node["source_location"].values()) for node in nodes]


def mentioned(graph):
    return {link["target"] for link in graph["links"] if link["relation"] == "mentions"}


def prose(context):
    return [item for item in context.items if item.kind in ("document", "section")]


@pytest.mark.parametrize(
    "data",
    [
        DESIGN.encode(),
        codecs.BOM_UTF8 + DESIGN.replace("\n", "\r\n").encode(),
        DESIGN.encode("utf-16"),
    ],
)
def test_markdown_becomes_sections_linked_to_what_they_name(tmp_path, data):
    graph = graph_of(tmp_path, {**SHOP, "docs/design.md": data})
    assert sections(graph) == [
        ("docs/design.md", 1, 19),
        ("docs/design.md::Design", 6, 19),
        ("docs/design.md::Why rounding comes last", 8, 15),
        ("docs/design.md::Receipts by post", 17, 19),
    ]
    assert [
        (link["source"], link["target"], link["lines"], link["confidence"])
        for link in graph["links"]
        if link["relation"] == "mentions"
    ] == [
        ("docs/design.md::Why rounding comes last", "shop/tax.py", [10], "EXTRACTED"),
        ("docs/design.md::Why rounding comes last", "shop/cart.py::Cart.total", [10], "INFERRED"),
    ]


@pytest.mark.parametrize("name", ["guide.rst", "guide.txt", "README"])
def test_underlined_headings_nest_in_the_order_of_their_styles(tmp_path, name):
    text = """
        =====
        Guide
        =====

        .. _usage:

        Usage
        -----
        A sample::

            Not a heading
            -------------

        ----

        Usage
        -----
        Again.
    """
    assert sections(graph_of(tmp_path, {name: text}))[1:] == [
        (f"{name}::Guide", 1, 18),
        (f"{name}::Usage", 7, 14),
        (f"{name}::Usage (2)", 16, 18),
    ]


CODE = {
    "pkg/__init__.py": "",
    "pkg/base.py": "class Base:\n  def save(self): pass\n  def load(self): pass\n",
    "pkg/store.py": """
        from pkg.base import Base
        class OrderStore(Base):
            def load(self): pass
            def flush(self):
                def drain_all(): pass
        def open_store(): pass
    """,
    "tests/test_store.py": "def make_order(): pass\n",
}


@pytest.mark.parametrize(
    ("name", "text", "target"),
    [
        ("a.md", "Use `OrderStore`.", "pkg/store.py::OrderStore"),
        ("a.md", "An OrderStore holds them.", "pkg/store.py::OrderStore"),
        ("a.txt", "Call open_store first.", "pkg/store.py::open_store"),
        ("a.md", "Call `flush(now=True)`.", "pkg/store.py::OrderStore.flush"),
        ("a.md", "`OrderStore.save` is inherited.", "pkg/base.py::Base.save"),
        ("a.md", "`pkg.OrderStore` is exported.", "pkg/store.py::OrderStore"),
        ("a.md", "In `pkg.store`.", "pkg/store.py"),
        ("a.txt", "It is all in pkg/store.py.", "pkg/store.py"),
        ("a.md", "See `store.py`.", "pkg/store.py"),
        ("a.md", "See `pkg/base.py::Base.load`.", "pkg/base.py::Base.load"),
        ("d/a.md", "[this]: /pkg/base.py#L2", "pkg/base.py"),
        ("a.rst", "See :meth:`~pkg.base.Base.load`.", "pkg/base.py::Base.load"),
        ("a.rst", "See :meth:`loading <.Base.load>`.", "pkg/base.py::Base.load"),
        ("a.rst", ".. automethod:: OrderStore.load", "pkg/store.py::OrderStore.load"),
        ("a.md", "调用open_store函数", "pkg/store.py::open_store"),
        ("notice-board.mdx", "<Note>\n    Use `OrderStore`.\n</Note>", "pkg/store.py::OrderStore"),
        ("a.md", "Two have `load()`.", None),
        ("a.md", "You may flush it, or `flush` it.", None),
        ("a.md", "`drain_all` is local and `make_order` is a test's.", None),
        ("a.md", "`other.OrderStore` is a library's.", None),
        (
            "a.md",
            "See https://example.com/pkg/store.py and [it](https://example.com/store.py).",
            None,
        ),
        ("a.rst", "Like so::\n\n    open_store()", None),
        ("a.rst", ".. code-block:: python\n\n    open_store()", None),
    ],
)
def test_what_a_text_names(tmp_path, name, text, target):
    assert mentioned(graph_of(tmp_path, {**CODE, name: text})) == ({target} if target else set())


def test_a_directive_is_read_within_its_class(tmp_path):
    text = ".. class:: OrderStore\n\n   .. method:: load()\n"
    assert mentioned(graph_of(tmp_path, {**CODE, "a.rst": text})) == {
        "pkg/store.py::OrderStore",
        "pkg/store.py::OrderStore.load",
    }


def test_files_for_programs_are_not_documents(tmp_path):
    names = "requirements-dev.txt", "CMakeLists.txt", "LICENSE.md", "tests/case.rst", "notes.txt"
    files = dict.fromkeys(names, "Some words here.") | {"words.txt": "aardvark\n" * 99}
    with project(tmp_path, files) as engine:
        code = engine.update().code
    assert (code.documents, code.other_languages, code.skipped) == (1, {"Text data": 1}, ())


def test_an_export_inside_the_project_is_not_indexed(tmp_path):
    with project(tmp_path, WITH_DESIGN) as engine:
        before = engine.update().code.content_root
        engine.ingest_skill("Wave", ["Lift a hand"])
        for format in ("obsidian", "report", "mermaid", "skills", "json", "cypher", "log"):
            engine.export(format, tmp_path / f"{format}.md")
        with pytest.raises(EngrainError, match="project's own files"):
            engine.export("mermaid", tmp_path / "shop" / "tax.py")
        write(tmp_path, {"saved.txt": engine.build_context("vat").text, "next.txt": ""})
        assert engine.update().code.content_root == before


def test_a_question_of_design_gets_its_section_and_the_code_that_it_names(tmp_path):
    with project(tmp_path, WITH_DESIGN) as engine:
        context = engine.build_context("why would we lose pennies?")
        assert [item.id for item in context.items] == [
            "shop/cart.py::Cart.total",
            "docs/design.md::Why rounding comes last",
        ]
        assert "comes last names it" in context.items[0].why
        assert context.text.count("\n## ") == 0  # its heading opens no layer
        assert "Mondays" in engine.build_context("warehouse letter").text
        assert not prose(engine.build_context("why would we lose pennies?", path="shop"))


def test_documents_do_not_crowd_out_code(tmp_path):
    body = "".join(f"    total += refund_fee_{n}(order)\n" for n in range(12))
    files = {f"pay/refund_{n}.py": f"def refund_order_{n}(order):\n{body}" for n in range(40)}
    words = "A refund of an order has a fee, and the order keeps the refund. " * 6
    files |= {f"docs/refunds_{n}.md": f"# Refund of an order\n\n{words}{n}" for n in range(40)}
    files["docs/other.md"] = "".join(f"# Topic {n}\n\nSomething else.\n" for n in range(400))
    with project(tmp_path, files) as engine:
        for query in ("refund fee of an order", "why has the refund of an order a fee?"):
            context = engine.build_context(query, budget=2000)
            assert 0 < sum(item.tokens for item in prose(context)) < context.tokens / 2


def test_a_document_or_a_section_can_be_the_focus(tmp_path):
    with project(tmp_path, WITH_DESIGN) as engine:
        assert len(prose(engine.build_context(focus="design.md"))) == 4
        for focus in ("docs/design.md::receipts by post", "docs/design.md:18"):
            assert [item.start_line for item in engine.build_context(focus=focus).items] == [17]
        assert "rounds once" in engine.build_context(focus="Cart.total").text
        for budget in range(30, 130, 7):
            assert engine.build_context(focus="design.md", budget=budget).tokens <= budget
        with pytest.raises(EngrainError, match=r"(?s)no section 'Tax'.*Receipts by post"):
            engine.explain("design.md::Tax")


def test_questions_about_code_list_its_documents(tmp_path):
    section = "docs/design.md::Why rounding comes last"
    with project(tmp_path, WITH_DESIGN) as engine:
        for answer in (
            engine.explain("total"),
            engine.impact("Cart"),
            engine.query("lost pennies"),
        ):
            assert [row.id for row in answer.documents] == [section]
            assert "docs/design.md:" in answer.text
        assert not engine.explain("send_receipt").documents
        assert {row.id for row in engine.explain(section).named} == {
            "shop/tax.py",
            "shop/cart.py::Cart.total",
        }
    assert "1 document, 3 sections" in cli("status", "--root", ".", cwd=tmp_path).stdout


def test_links_follow_edits_as_a_clean_build_would(tmp_path):
    edits = [
        {"docs/more.md": "# More\n\nAsk `refund_all`."},
        {"shop/refunds.py": "def refund_all(): pass"},
        {"docs/design.md": DESIGN.replace("Cart.total", "vat")},
    ]
    files = dict(WITH_DESIGN)
    graph_of(tmp_path / "kept", files)
    for number, edit in enumerate(edits):
        files |= edit
        graph = graph_of(tmp_path / "kept", edit)
        assert graph == graph_of(tmp_path / f"clean{number}", files)
    assert "shop/refunds.py::refund_all" in mentioned(graph)


def test_an_edit_to_a_document_relinks_no_code(tmp_path):
    with project(tmp_path, WITH_DESIGN) as engine:
        engine.build_context("pennies")
        write(tmp_path, {"docs/a.md": "# Parrots\n\nThey fly.", "docs/design.md": "Gone."})
        assert engine.update().changes.relinked == 0
        assert [item.id for item in engine.build_context("parrots").items] == ["docs/a.md::Parrots"]


def test_a_long_text_is_found_by_its_parts(tmp_path):
    filler = dedent("""
        The committee met again and talked about the same things for a long time.
        Nothing was decided at that meeting, and the minutes say no more than this.
    """)
    text = filler * 200 + "\nThe lighthouse keeper resigned in protest.\n" + filler * 200
    with project(tmp_path, {"minutes.txt": text}) as engine:
        (item,) = (context := engine.build_context("lighthouse keeper", budget=300)).items
    assert (item.form, "lighthouse" in context.text) == ("part", True)


def test_a_paragraph_on_one_line_is_cut_around_the_match(tmp_path):
    text = (
        "---\ntitle: Seabirds\n---\n" + "Some rule holds. " * 900 + "The pelican rule forbids it."
    )
    with project(tmp_path, {"a.md": text}) as engine:
        assert "pelican rule forbids" in engine.build_context("pelican rule?", budget=200).text
        assert engine.query("seabirds").documents


def test_titles_lose_their_markup_and_nothing_else():
    text = (
        "# [`List<T>`](a.md) & 2 * 3 [x] <a id=b></a>\n<Tab>\n## **Bold**\n\na|b\n-|-\n1|2\n---\n"
    )
    names = [own.name for own in read_document("Markdown", text.encode()).symbols()]
    assert names == ["", "List<T> & 2 * 3 [x]", "Bold"]


_LINES = ["", "# A", "## A", "A", "===", "---", "```", "a::", "   b", ".. _x:", "`x_y`", "w " * 700]


@settings(max_examples=150)
@given(st.sampled_from(MARKUPS), st.lists(st.sampled_from(_LINES), max_size=25))
def test_sections_have_their_own_names_and_lines(markup, lines):
    symbols = read_document(markup, "\n".join([*lines, "."]).encode()).symbols()
    shown = [n for own in symbols for a, b in own.passages for n in range(a, b + 1)]
    assert shown == sorted(set(shown))
    assert len({own.name for own in symbols}) == len(symbols)
    assert all(1 <= own.start_line <= own.end_line <= len(lines) + 1 for own in symbols)
