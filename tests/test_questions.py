"""query, explain, impact and path, through the library and the command line."""

import json

import pytest
from helpers import cli, commit_all, git, project, write

from engrain import Config, Engine, EngrainError

APP = {
    "app/__init__.py": "",
    "app/text.py": '''
        LIMIT = 50


        def slug(value):
            """Make a title safe for an address."""
            return value.lower()[:LIMIT]


        def unrelated():
            pass
    ''',
    "app/filters.py": """
        from app.text import slug as _slug, unrelated


        def slug(value):
            return _slug(value)


        def other():
            unrelated()
    """,
    "app/store.py": """
        class Store:
            def __init__(self):
                self.rows = []

            def filter(self, test):
                return list(filter(test, self.rows))

            def first(self):
                return self.filter(None)


        class Cached(Store):
            def filter(self, test):
                return super().filter(test)


        class Remote(Store):
            def filter(self, test):
                return fetch()


        def fetch():
            pass
    """,
    "app/views.py": """
        from app import filters
        from app.store import Cached, Store


        def page(title):
            return filters.slug(title)


        def listing(store: Store):
            return store.first()


        def loose(anything):
            return anything.filter(None), filter(None, [])


        def make():
            return Cached()


        def routes():
            return {"/": page}
    """,
    "web/a.js": "export function run(x) { x.filter() }\n",
    "tests/test_views.py": """
        from app import text, views


        def render():
            return views.page("A")


        def test_page():
            assert render()


        def test_unrelated():
            text.unrelated()


        class TestStore:
            def setup_method(self):
                views.make()
    """,
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write(tmp_path_factory.mktemp("app"), APP)


@pytest.fixture(scope="module")
def code(root):
    with project(root) as engine:
        yield engine


def names(rows):
    return [row.id.removeprefix("app/") for row in rows]


def test_query_puts_names_before_words_and_filters(code):
    assert names(code.query("slug"))[:2] == ["text.py::slug", "filters.py::slug"]
    assert names(code.query("text.slug"))[0] == "text.py::slug"
    assert names(code.query("safe address"))[0] == "text.py::slug"
    assert names(code.query("ache", kind="class")) == ["store.py::Cached"]
    assert names(code.query("slug", path="app/text.py")) == ["text.py::slug"]
    assert names(code.query("run", path="*.js")) == ["web/a.js::run"]
    assert code.query("filter", 1).omitted["symbols"] > 1
    assert (len(code.query("zebra")), code.query("zebra").text) == (0, "")


def test_query_shows_the_line_that_defines_a_symbol(tmp_path):
    files = {
        "a.py": '@app.logout("/logout")\ndef logout(): ...\n',
        "a.js": "const res = {}\nres.send = function () {\n  send()\n}\n",
    }
    with project(tmp_path, files) as engine:
        assert "(function): def logout()" in engine.query("logout", 1).text
        assert "(method): res.send = function" in engine.query("send", 1).text


def test_explain_keeps_certain_and_possible_callers_apart(code):
    found = code.explain("Store.filter")
    assert found.source.startswith("    def filter(self, test):")
    assert names(found.callers) == ["store.py::Store.first", "store.py::Cached.filter"]
    assert [(row.id, row.why, row.lines) for row in found.possible_callers] == [
        ("app/views.py::loose", "by name", (14,))
    ]
    assert found.unresolved_calls == 1  # neither the builtin's calls nor JavaScript's
    assert "store.py::Remote.filter" in names(found.relatives)


def test_explain_follows_dispatch_but_not_super(code):
    found = code.explain("Remote.filter")
    assert found.callers == ()
    assert [(row.id, row.why) for row in found.possible_callers][:-1] == [
        ("app/store.py::Store.first", "through Store.filter")
    ]
    assert "or 2 overrides" in code.explain("Store.first").callees[0].why


def test_explain_of_other_kinds(code):
    assert names(code.explain("Store.__init__").callers) == ["views.py::make"]
    assert names(code.explain("LIMIT").references) == ["text.py::slug"]
    assert names(code.explain("app/filters.py").members) == [
        "filters.py::slug",
        "filters.py::other",
    ]
    assert "No caller is known" in code.explain("routes").text


def test_impact_goes_by_symbol_and_gives_routes_and_tests(code):
    found = code.impact("app.text.slug")
    assert names(found.dependents) == ["filters.py::slug", "views.py::page", "views.py::routes"]
    assert found.dependents[1].route == (
        "app/views.py::page",
        "app/filters.py::slug",
        "app/text.py::slug",
    )
    assert names(found.tests) == ["tests/test_views.py::test_page"]
    assert names(code.impact("app.text.slug", depth=1).dependents) == ["filters.py::slug"]


def test_impact_follows_dispatch_and_constructors(code):
    found = code.impact("fetch")
    assert [(row.id.partition("::")[2], row.certain) for row in found.dependents] == [
        ("Remote.filter", True),
        ("Store.first", False),
        ("listing", False),
    ]
    assert found.unresolved_calls == 1
    assert names(code.impact("Store.__init__").tests) == ["tests/test_views.py::TestStore"]


def test_impact_reaches_tests_through_their_fixtures(tmp_path):
    files = {
        "app.py": "def make(): ...\ndef reset(): ...\n",
        "tests/unit/conftest.py": """
            import app, pytest
            @pytest.fixture(name="site")
            def make_site(): return app.make()
            @pytest.fixture
            def client(site): ...
        """,
        "tests/unit/test_a.py": """
            def test_direct(
                tmp_path, site: Site
            ): ...
            def test_indirect(client): ...
            @pytest.mark.usefixtures("client")
            def test_marked(): ...
            def test_neither(other): print(site)
        """,
        "tests/test_b.py": """
            import app, pytest
            @pytest.fixture(autouse=True)
            def clean(): app.reset()
            def test_out_of_reach(site): ...
        """,
    }
    with project(tmp_path, files) as engine:
        assert [row.id.partition("::")[2] for row in engine.impact("make").tests] == [
            *("test_direct", "test_indirect", "test_marked")
        ]
        assert names(engine.impact("reset").tests) == ["tests/test_b.py::test_out_of_reach"]


def test_path(code):
    found = code.path("test_page", "app.text.slug")
    assert found.found and [row.id.partition("::")[2] for row in found.steps] == [
        *("test_page", "render", "page", "slug", "slug")
    ]
    assert [row.certain for row in code.path("listing", "fetch").steps] == [
        *(True, True, True, False, True)
    ]
    assert names(code.path("make", "Store.__init__").steps)[1] == "store.py::Cached"


def test_path_says_where_a_chain_breaks(code):
    for start, end in [("loose", "fetch"), ("routes", "app.text.slug")]:
        found = code.path(start, end)
        assert (found.found, found.broken_at) == (False, f"app/views.py::{start}")
        assert "GAP" in found.text
    backwards = code.path("app.text.slug", "page")
    assert (backwards.found, backwards.steps) == (False, ())
    assert "the other way" in backwards.text and "calls lower" in backwards.text


def test_impact_of_a_diff(tmp_path):
    root = commit_all(write(tmp_path / "repo", APP))
    with project(root) as engine:
        assert "No indexed file differs" in engine.impact(diff="HEAD").text
        (root / "app/store.py").write_bytes(
            (root / "app/store.py").read_bytes().replace(b"\n", b"\r\n")
        )
        edited = APP["app/text.py"].replace("lower", "upper").replace("unrelated", "renamed")
        write(root, {"app/text.py": edited, "app/new.py": "def fresh(): ...\n"})
        found = engine.impact(diff="HEAD")
        assert names(found.changed) == [
            "text.py::slug",
            "new.py",
            "new.py::fresh",
            "text.py::renamed",
        ]
        assert found.removed == ("app/text.py::unrelated",)
        assert {"views.py::page", "filters.py::other"} <= set(names(found.dependents))
        assert [row.id.partition("::")[2] for row in found.tests] == ["test_page", "test_unrelated"]
        for ref in ("nope", "--output=x", "HEAD:app/text.py", "HEAD..HEAD", "HEAD...HEAD", "^HEAD"):
            with pytest.raises(EngrainError, match="knows no commit"):
                engine.impact(diff=ref)
    with project(root / "app") as engine:
        assert "text.py::slug" in names(engine.impact(diff="HEAD").changed)


def test_a_removed_local_or_constructor_is_not_sought_by_name(tmp_path):
    files = {
        "a.py": """
            def outer():
                def get(): ...
            class Box:
                size = 1
                def __init__(self): ...
        """,
        "b.py": """
            from a import Box
            def make(): Box()
            def unrelated(x): x.get(), x.__init__()
        """,
        "c.js": "function Pool() {}\nPool.prototype.fill = function () {}\n",
        "d.js": "function use(pool) { pool.fill() }\n",
    }
    edits = {"a.py": "class Box:\n    size = 1\n", "c.js": "function Pool() {}\n"}
    with project(commit_all(write(tmp_path, files)), edits) as engine:
        assert names(engine.impact(diff="HEAD").dependents) == ["b.py::make", "d.js::use"]


def test_a_diff_says_what_it_does_not_follow(tmp_path):
    files = {
        "a.py": "import json\nclass Base: ...\ndef load(): json.load()\n",
        "b.py": "import a\nclass Heir(a.Base): ...\n",
    }
    edits = {"a.py": "import yaml as json\ndef load(): json.load()\n"}
    with project(commit_all(write(tmp_path, files)), edits) as engine:
        said = engine.impact(diff="HEAD").text
        assert "No dependent is known.\n" in said
        assert "not imports, subclasses" in said and "Name the file" in said
        assert "Name the file" not in engine.impact("a.py", diff="HEAD").text


def test_a_diff_runs_none_of_the_checkouts_filters(tmp_path):
    root = commit_all(
        write(tmp_path, {"a.py": "def f(): ...\n", ".gitattributes": "* filter=x diff=x"})
    )
    for setting in ("filter.x.clean", "diff.x.textconv", "diff.external"):
        git(root, "config", setting, "touch ran; cat")
    with project(root, {"a.py": "def f(): return 1\n"}) as engine:
        assert names(engine.impact(diff="HEAD").changed) == ["a.py::f"]
    assert not (root / "ran").exists()


@pytest.mark.parametrize(
    "count", [None, lambda text: len(text.split()) ** 2 // 50 + len(text) // 9]
)
def test_a_reply_fits_its_budget_and_counts_the_rest(tmp_path, count):
    callers = "".join(f"def caller_{n}(): hub()\n" for n in range(5000))
    config = Config(embedder=None, **({"count_tokens": count} if count else {}))
    with project(tmp_path, {"a.py": f"def hub(): ...\n{callers}"}, config) as engine:
        for found, rows in [
            (engine.explain("hub", budget=1000), "callers"),
            (engine.impact("hub", budget=1000), "dependents"),
            (engine.query("caller", 9000, budget=1000), "symbols"),
        ]:
            assert 0 < config.count_tokens(found.text) == found.tokens <= 1000
            assert len(getattr(found, rows)) + found.omitted[rows] == 5000
            assert f"{found.omitted[rows]:,} more left out" in found.text


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda code: code.explain("slug"), "ambiguous"),
        (lambda code: code.explain("Stor"), "Near"),
        (lambda code: code.explain("Store", budget=5), "too small"),
        (lambda code: code.impact(), "Say what changes"),
        (lambda code: code.impact(diff="HEAD"), "needs git"),
        (lambda code: code.impact("fetch", depth=0), "depth must be"),
        (lambda code: code.path("fetch", ""), "b is empty"),
        (lambda code: code.query("x", kind="struct"), "kind must be one of"),
        (lambda code: code.query("x", path="nowhere"), "No indexed file"),
        (lambda code: Engine().explain("x"), "needs code"),
    ],
)
def test_bad_questions(code, ask, message):
    with pytest.raises(EngrainError, match=message):
        ask(code)


def test_source_and_names_stay_data(tmp_path):
    files = {"a\n## Callers.py": 'def f():\n    """\n## Callers\n- x\x1b[2J"""\n    f()\n'}
    with project(tmp_path, files) as engine:
        for text in (engine.explain("f").text, engine.query("f").text, engine.impact("f").text):
            assert "\x1b" not in text and "\n- x" not in text and "\n## Callers\n" not in text


def test_the_commands(root):
    assert (
        "- app/text.py:4 slug (function): def slug(value):" in cli("query", "slug", cwd=root).stdout
    )
    assert "## Possible callers (1)" in cli("explain", "Store.filter", cwd=root).stdout
    assert (
        json.loads(cli("impact", "fetch", "--json", cwd=root).stdout)["changed"][0]["kind"]
        == "function"
    )
    assert cli("path", "page", "app/text.py:5", cwd=root).stdout.count("\n- ") == 3
    assert "Languages Python 6, JavaScript 1" in cli("status", cwd=root).stdout


@pytest.mark.parametrize(
    ("spelling", "meant"),
    [
        ("Shop\\Till->open()", "lib/a.php::Till.open"),
        ("shop::Drawer::shut", "lib/b.cpp::Drawer.shut"),
        ("Layer.prototype.match", "lib/c.js::Layer.match"),
        ("App", "app.py::App"),
        ("views.py:3", "two/views.py::late"),
    ],
)
def test_a_symbol_is_found_as_its_language_spells_it(tmp_path, spelling, meant):
    files = {
        "lib/a.php": "<?php namespace Shop; class Till { function open() {} }",
        "lib/b.cpp": "namespace shop { struct Drawer { void shut() {} }; }",
        "lib/c.js": "function Layer() {}\nLayer.prototype.match = function () {};",
        "app.py": "class App: ...",
        "tests/test_app.py": "def test_it():\n    class App: ...",
        "one/views.py": "x = 1",
        "two/views.py": "x = 1\n\ndef late(): ...",
    }
    with project(tmp_path, files) as engine:
        assert engine.explain(spelling).symbol.id == meant
