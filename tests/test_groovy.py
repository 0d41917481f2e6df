"""Groovy's symbols and edges. `linking` describes the notation."""

import random

import pytest
from linking import check_edges, files_of, symbols_of

from engrain.code.extractor import Extractor
from engrain.code.languages import LANGUAGES

CASES = {
    "packages and scripts": """
        --- a/Util.groovy
        package a
        class Util { static help(x) {} }
        --- b/Util.groovy
        package b
        class Util { static help(x) {} }
        --- c/Old.java
        package c;
        class Old {}
        --- c/Main.groovy
        package c
        import b.*
        import a.Util as Tool  // -> <a/Util.groovy::Util
        import static a.Util.help as assist
        Tool.help 1  // -> a/Util.groovy::Util.help
        Util.help(1)  // -> b/Util.groovy::Util.help
        assist 1  // -> a/Util.groovy::Util.help
        new Old()
        --- build.gradle
        def version(name) { name }
        dependencies {
            compile version('a'), transitive: false  // -> version
        }
        --- sub/build.gradle
        version 'b'
    """,
    "classes": """
        --- A.groovy
        interface Saves { void save() }
        trait Logs { def log(String... parts) {} }
        abstract class Base implements Saves {  // -> +Saves
            Saves peer
            Base(x) {}
            def add(a, b = fallback()) {}  // -> Base.fallback
            def fallback() {}
            Base getParent() { null }
        }
        class Child extends Base  // -> Base
                implements Logs {  // -> +Logs
            Child() { super(1) }  // -> Base.Base
            void save() {  // -> ^Saves.save
                peer?.save()  // -> Saves.save
                add 1  // -> Base.add
                add(1, a: 2, b: 3)  // -> Base.add
                log 'a', "b"  // -> Logs.log
                parent.fallback()  // -> Base.fallback
                new Saves() {  // -> Saves
                    void save() {}  // -> ^Saves.save
                }
                println this.&getParent  // -> &Base.getParent
            }
        }
        enum Mode {
            FAST { def go() {} },  // -> Mode, ^Mode.go
            SLOW
            def go() {}
        }
    """,
    "types and closures": """
        --- A.groovy
        class Job { def run() {}; def with(a) {} }
        class A {
            def own = new Job()  // -> Job
            def check() {}
            def m(List<Job> jobs, Map<String, Job> more, any) {
                own.run()  // -> Job.run
                own.with { }  // -> Job.with
                for (job in jobs) job.run()  // -> Job.run
                jobs.findAll { true }
                    .each { it.run() }  // -> Job.run
                jobs*.run()  // -> Job.run
                any.each { Job job, n -> job.run() }  // -> Job.run
                more['a'].run()  // -> Job.run
                def cast = any as Job
                cast.run()  // -> Job.run
                any.run()
                def check = { -> }
                check()
            }
        }
    """,
    "strings and labels": '''
        --- A.groovy
        class ASpec extends Specification {
            def helper() {}
            def "uses a helper"() {
                given: "helper()"
                def text = """{ helper()
                    ${helper()} """  // -> ASpec.helper
                def pattern = ~/helper()'{/
                when:
                switch (text) {
                    case ~/a/: helper(); break  // -> ASpec.helper
                    default: [a: helper()]  // -> ASpec.helper
                }
                then:
                1 * other.helper(_) >> { helper() }  // -> ASpec.helper
                where:
                a | b
                4 / 2 | helper() / 2  // -> ASpec.helper
            }
        }
    ''',
}


@pytest.mark.parametrize("case", CASES)
def test_edges(tmp_path, case):
    check_edges(tmp_path, CASES[case])


def test_symbols(tmp_path):
    case = """
        --- A.groovy
        package a
        @Deprecated
        class A {
            A() {}
            def "reads a.b, twice"() {
            }
            interface I { int n() }
        }
        def top(x) {}
    """
    assert symbols_of(tmp_path, case) == [
        "A class 2-8",
        "A.A method 4-4",
        "A.reads a b, twice method 5-6",
        "A.I class 7-7",
        "A.I.n method 7-7",
        "top function 9-9",
    ]


def test_only_broken_files_are_reported_and_none_raises():
    extractor, chance = Extractor(LANGUAGES["Groovy"]), random.Random(0)
    assert extractor.extract(b"def a() {}\ndef b() { c( }\ndef d() {}\n").error_line == 2
    assert extractor.extract(b"a(\n" * 5000).error_line
    for case in CASES.values():
        for source in files_of(case).values():
            assert not extractor.extract(source).error_line
            for _ in range(30):
                start, end = sorted(chance.choices(range(len(source)), k=2))
                extractor.extract(source[:start] + source[end:])
