"""What holds for every language alike."""

import cProfile
import json
import os
import re
from typing import NamedTuple

import pytest
from helpers import graph_of, project
from test_incremental import CASES, extract_in_process

from engrain.code import classes, indexer
from engrain.code.languages import LANGUAGES, language_of
from engrain.code.linker import Linker
from engrain.code.worker import extractor
from engrain.code.workers import Workers


class Sample(NamedTuple):
    """A name that ends in N is numbered, and one that ends in M has the number before."""

    suffix: str
    plain: str  # `start` calls `café`
    root: str  # the class C0, with the method `run`
    heir: str
    user: str  # it uses `run` of an object of the class CN
    alias: str = ""
    opening: str = ""


SCRIPT = Sample(
    ".js",
    "function café() {}\nfunction start() {\n  café();\n}",
    "class C0 { run() {} }",
    "class CN extends CM { run() {} }",
    "function use() { new CN().run(); }",
    "const CN = CM;",
)
TYPED = SCRIPT._replace(user="function use(c: CN) { c.run(); }", alias="type CN = CM;")
JAVA = Sample(
    ".java",
    "class A {\n  void café() {}\n  void start() {\n    café();\n  }\n}",
    "class C0 { void run() {} }",
    "class CN extends CM { void run() {} }",
    "class U { void use(CN c) { c.run(); } }",
)
C_PLAIN = "void café(void) {}\nvoid start(void) {\n  café();\n}"
SAMPLES = {
    "C": Sample(
        ".c",
        C_PLAIN,
        "typedef struct S { int run; } C0;",
        "",
        "int use(CN *c) { return c->run; }",
        "typedef CM CN;",
    ),
    "C#": JAVA._replace(
        suffix=".cs",
        root="class C0 { public virtual void run() {} }",
        heir="class CN : CM { public override void run() {} }",
        alias="using CN = CM;",
    ),
    "C++": Sample(
        ".cpp",
        C_PLAIN,
        "struct C0 { virtual void run() {} };",
        "struct CN : CM { void run() override {} };",
        "void use(CN *c) { c->run(); }",
        "using CN = CM;",
    ),
    "Go": Sample(
        ".go",
        "func café() {}\nfunc start() {\n\tcafé()\n}",
        "type C0 struct{}\nfunc (c C0) run() {}",
        "type CN struct{ CM }\nfunc (c CN) run() {}",
        "func use(c CN) { c.run() }",
        "type CN = CM",
        "package p\n",
    ),
    "Groovy": JAVA._replace(suffix=".groovy"),
    "Java": JAVA,
    "JavaScript": SCRIPT,
    "Kotlin": Sample(
        ".kt",
        "fun café() {}\nfun start() {\n  café()\n}",
        "open class C0 {\n  open fun run() {}\n}",
        "open class CN : CM() {\n  override fun run() {}\n}",
        "fun use(c: CN) { c.run() }",
        "typealias CN = CM",
    ),
    "PHP": Sample(
        ".php",
        "function café() {}\nfunction start() {\n  café();\n}",
        "class C0 { function run() {} }",
        "class CN extends CM { function run() {} }",
        "function f(CN $c) { $c->run(); }",
        opening="<?php\n",
    ),
    "Python": Sample(
        ".py",
        "def café(): ...\ndef start():\n    café()",
        "class C0:\n    def run(self): ...",
        "class CN(CM):\n    def run(self): ...",
        "def use(): CN().run()",
        "CN = CM",
    ),
    "Ruby": Sample(
        ".rb",
        "def café; end\ndef start\n  café()\nend",
        "class C0\n  def run; end\nend",
        "class CN < CM\n  def run; end\nend",
        "def use\n  CN.new.run\nend",
        "CN = CM",
    ),
    "Rust": Sample(
        ".rs",
        "fn café() {}\nfn start() {\n    café();\n}",
        "trait C0 { fn run(&self) {} }",
        "trait CN: CM { fn run(&self) {} }",
        "fn f(c: &dyn CN) { c.run(); }",
        "use self::CM as CN;",
    ),
    "Scala": Sample(
        ".scala",
        "object A {\n  def café(): Unit = {}\n  def start(): Unit = {\n    café()\n  }\n}",
        "class C0 { def run(): Unit = {} }",
        "class CN extends CM { override def run(): Unit = {} }",
        "object U { def use(c: CN): Unit = c.run() }",
        "type CN = CM",
    ),
    "TSX": TYPED._replace(suffix=".tsx"),
    "TypeScript": TYPED._replace(suffix=".ts"),
}

RE_EXPORTS = {  # the path of a module, the first module, each further one, and a user
    "CommonJS": ("mN.js", "exports.run = () => {}", "module.exports = require('./mM')", "require('./mN').run()"),
    "C includes": ("mN.h", "void run() {}", '#include "mM.h"', '#include "mN.h"\nvoid f() { run(); }'),
    "Python names": ("mN.py", "def run(): ...", "from mM import run", "from mN import run\nrun()"),
    "Python wildcards": ("mN.py", "def run(): ...", "from mM import *", "from mN import *\nrun()"),
    "Rust names": ("src/mN.rs", "pub fn run() {}", "pub use crate::mM::run;", "fn f() { crate::mN::run() }"),
    "Rust wildcards": ("src/mN.rs", "pub fn run() {}", "pub use crate::mM::*;", "fn f() { crate::mN::run() }"),
    "Rust inline modules": ("src/mN.rs", "pub mod a { pub fn run() {} }", "pub mod a { pub use crate::mM::a::*; }", "fn f() { crate::mN::a::run() }"),
    "Rust nested wildcards": ("src/mN.rs", "pub mod a { pub fn run() {} pub use super::a; }", "pub use crate::mM::a::*;", "fn f() { crate::mN::run() }"),
    "TypeScript names": ("mN.ts", "export function run() {}", "export { run } from './mM'", "import { run } from './mN'; run()"),
    "TypeScript wildcards": ("mN.ts", "export function run() {}", "export * from './mM'", "import { run } from './mN'; run()"),
}  # fmt: skip
TESTS = {  # `adds` and `sums` are tests, and `helper` is not
    "A.java": """
        class A {
            @Test(timeout = 1) void adds() { helper(); }
            @org.junit.jupiter.params.ParameterizedTest void sums() { helper(); }
            @NotATest int helper() { return target(); }
            int target() {}
        }
    """,
    "A.groovy": """
        class A {
            @Test void adds() { helper() }
            @Test(timeout = 1) void sums() { helper() }
            int helper() { target() }
            int target() {}
        }
    """,
    "A.kt": """
        class A {
            @Test fun adds() { helper() }
            @Test(timeout = 1) fun sums() { helper() }
            fun helper() = target()
            fun target() = 1
        }
    """,
    "A.php": r"""
        <?php
        class A {
            #[Test] function adds() { $this->helper(); }
            #[Group('a'), \PHPUnit\Framework\Attributes\Test] function sums() { $this->helper(); }
            #[Group('Test')] function helper() { $this->target(); }
            function target() {}
        }
    """,
    **{
        f"{marker}.cs": f"""
            class A {{
                [{marker}] public void adds() {{ helper(); }}
                [Slow] [Trait("a"), Runner.{marker}Attribute()] void sums() {{ helper(); }}
                [Trait("{marker}")] int helper() => target();
                int target() => 1;
            }}
        """
        for marker in ("Test", "Fact", "Theory", "TestMethod")
    },
}
LONG = 1050  # past the limit on recursion


@pytest.fixture
def in_process(monkeypatch):
    monkeypatch.setattr(Workers, "extract", extract_in_process)


def plain_files(stem="a"):
    return {f"{stem}{s.suffix}": f"{s.opening}{s.plain}\n" for s in SAMPLES.values()}


def all_cases():
    return {p: text for cases in CASES.values() for case in cases for p, text in case.items()}


def numbered(template, own, before=0):
    return re.sub(r"(?<=[Cm])[NM]\b", lambda m: str(own if m[0] == "N" else before), template)


def chain(sample, link, length, *, cycle=False):
    """The user comes first, so that it meets the whole chain at once."""
    first = numbered(link, 0, length) if cycle else sample.root
    links = (numbered(link, n + 1, n) for n in range(length))
    text = "\n".join([numbered(sample.user, length), first, *links, ""])
    return {f"lib{sample.suffix}": sample.opening + text}


def re_exports(style, length, *, cycle=False):
    path, first, link, user = RE_EXPORTS[style]
    files = {numbered(path, n + 1): numbered(link, n + 1, n) for n in range(length)}
    files[numbered(path, 0)] = numbered(link, 0, length) if cycle else first
    if path.endswith(".rs"):
        files["src/lib.rs"] = "".join(f"mod m{n};\n" for n in range(length + 2))
    return files | {numbered(path, length + 1): numbered(user, length)}


def link(files, paths=None):
    found = {p: extractor(language_of(p).name).extract(t.encode()) for p, t in files.items()}
    assert not any(extraction.error_line for extraction in found.values())
    linker = Linker(found, {})
    return [linker.link(path) for path in paths or files]


def work_for(files):
    """The number of calls that are made, which unlike time is the same for every run."""
    with cProfile.Profile() as profile:
        link(files)
    return sum(entry.callcount for entry in profile.getstats())


def test_every_language_has_a_sample():
    assert {name: language_of(s.suffix) for name, s in SAMPLES.items()} == LANGUAGES


def test_workers_link_as_this_process_does(tmp_path, monkeypatch):
    files = all_cases() | plain_files()
    with monkeypatch.context() as patch:
        patch.setattr(Workers, "extract", extract_in_process)
        expected = graph_of(tmp_path / "here", files)
    monkeypatch.setattr(indexer, "LINKED_IN_PROCESS", 0)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    monkeypatch.delattr(Linker, "link")  # so that nothing falls back to this process
    assert json.dumps(graph_of(tmp_path / "workers", files)) == json.dumps(expected)


@pytest.mark.parametrize(
    ("language", "kind"),
    [(name, k) for name, s in SAMPLES.items() for k in ("heir", "alias") if getattr(s, k)],
)
def test_a_chain_or_a_cycle_of_types_costs_linear_work(monkeypatch, language, kind):
    sample = SAMPLES[language]
    template = getattr(sample, kind)
    for length in (0, 1, 2, 60):
        link(chain(sample, template, length, cycle=True))
    if language in ("Python", "Go", "Java", "C++"):  # one for each way of finding a name
        link(chain(sample, template, LONG))
    monkeypatch.setattr(classes, "MAX_ANCESTORS", 5)  # for a short chain to be well past it
    short, long = (work_for(chain(sample, template, length)) for length in (50, 150))
    assert long < 3.3 * short


@pytest.mark.parametrize("style", RE_EXPORTS)
def test_a_chain_or_a_cycle_of_modules_costs_linear_work(style):
    for length, cycle in [(LONG, False), (120, True), (2, True), (1, True), (0, True)]:
        files = re_exports(style, length, cycle=cycle)
        link(files, list(files)[-1:])
    assert not link(re_exports(style, 3))[-1].loose()
    short, long = (work_for(re_exports(style, length)) for length in (100, 200))
    assert long < 2.4 * short


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\r\n"), ("utf-8-sig", "\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")],
)
def test_source_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    files = {path: text.decode() for path, text in all_cases().items() if text.isascii()}
    files |= {path: text.replace("café", "cœur") for path, text in plain_files().items()}
    saved = {path: text.replace("\n", newline).encode(encoding) for path, text in files.items()}
    clean = graph_of(tmp_path / "clean", {path: text.encode() for path, text in files.items()})
    found = graph_of(tmp_path / "saved", saved)
    assert (found["nodes"], found["links"]) == (clean["nodes"], clean["links"])


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_name_need_not_be_ascii(tmp_path, sample):
    graph = graph_of(tmp_path, {f"a{sample.suffix}": f"{sample.opening}{sample.plain}\n"})
    [call] = [edge for edge in graph["links"] if edge["relation"] == "calls"]
    assert call["source"].endswith("start") and call["target"].endswith("café")


def test_a_file_need_not_end_with_a_line_break():
    files = all_cases() | {"a.c": b"#define A 1", "a.h": b'#include "b.h"', "a.go": b"type A int"}
    for path, text in files.items():
        if language := language_of(path):
            bare, ended = (
                extractor(language.name).extract(text.rstrip() + e) for e in (b"", b"\n")
            )
            assert (bare.error_line, bare.symbols()) == (ended.error_line, ended.symbols()), path


@pytest.mark.usefixtures("in_process")
def test_status_accounts_for_what_is_not_indexed(tmp_path):
    minified = {path: text.replace("\n", " ") * 200 for path, text in plain_files("min").items()}
    unread = dict.fromkeys(["a.swift", "b/b.swift", "plot.R", "App.vue", "README.md"], "x")
    with project(tmp_path, plain_files() | minified | unread) as engine:
        engine.update()
    with project(tmp_path) as engine:
        status = engine.status().code
    assert status.languages == dict.fromkeys(LANGUAGES, 1)
    assert status.other_languages == {"Swift": 2, "R": 1, "Vue": 1}
    assert {problem.path: problem.reason for problem in status.skipped} == dict.fromkeys(
        minified, "minified: mostly lines of over 5,000 characters"
    )


@pytest.mark.usefixtures("in_process")
def test_no_edge_joins_two_families(tmp_path):
    files = all_cases()
    for sample in SAMPLES.values():  # the same names in each
        files[f"user{sample.suffix}"] = f"{sample.opening}{numbered(sample.user, 0)}\n"
        files[f"root{sample.suffix}"] = f"{sample.opening}{sample.root}\n"
    files["imports.ts"] = "import './root.py'; import { C0 } from './root.java'; new C0();"
    files["includes.c"] = '#include "root.go"\n#include "root.rs"\n'
    files["requires.rb"] = "require_relative 'root.php'"
    graph = graph_of(tmp_path, files)
    kin = {node["id"]: language_of(node["source_file"]).kin for node in graph["nodes"]}
    assert not [edge for edge in graph["links"] if kin[edge["source"]] != kin[edge["target"]]]


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize("path", TESTS)
@pytest.mark.parametrize("folder", ["src", "tests"])
def test_impact_names_the_methods_that_are_marked_as_tests(tmp_path, folder, path):
    with project(tmp_path, {f"{folder}/{path}": TESTS[path]}) as engine:
        tests = engine.impact("A.target").tests
    assert sorted(row.id.partition("::")[2] for row in tests) == ["A.adds", "A.sums"]
