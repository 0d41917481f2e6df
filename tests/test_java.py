"""Java's symbols and edges. `linking` describes the notation."""

import pytest
from linking import check_edges, symbols_of

CASES = {
    "packages": """
        --- src/main/java/a/Util.java
        package a;
        public class Util {
            public static void help(int x) {}
            public static class Inner { public void go() {} }
        }
        --- src/main/java/a/Near.java
        package a;
        class Near { void m() { Util.help(1); } }  // -> src/main/java/a/Util.java::Util.help
        --- src/main/java/b/Util.java
        package b;
        public class Util { public static void help(int x) {} }
        --- src/main/java/c/Main.java
        package c;
        import a.Util;  // -> <src/main/java/a/Util.java::Util
        import b.*;
        import static b.Util.help;
        import org.outside.Near;
        class Main {
            void m(Near near, Util.Inner inner) {
                Util.help(1);  // -> src/main/java/a/Util.java::Util.help
                help(1);  // -> src/main/java/b/Util.java::Util.help
                b.Util.help(1);  // -> src/main/java/b/Util.java::Util.help
                inner.go();  // -> src/main/java/a/Util.java::Util.Inner.go
                near.m();
                new Fake();
            }
        }
        --- src/test/java/c/Fake.java
        package c;
        class Fake { void m() { new Main(); } }  // -> src/main/java/c/Main.java::Main
    """,
    "classes": """
        --- Saves.java
        interface Saves { void save(); }
        --- Base.java
        abstract class Base implements Saves {  // -> +Saves.java::Saves
            protected Saves peer;
            Base(int x) {}
            void add(int a, int b) {}
            void log(String... parts) {}
        }
        --- Child.java
        class Child extends Base {  // -> Base.java::Base
            Child size;
            Child() { super(1); }  // -> Base.java::Base.Base
            int size() { return 0; }
            void add(int a) { log("a", "b", "c"); }  // -> Base.java::Base.log
            public void save() {  // -> ^Saves.java::Saves.save
                peer.save();  // -> Saves.java::Saves.save
                add(1);  // -> Child.add
                add(1, 2);  // -> Base.java::Base.add
                size.size();  // -> Child.size
                new Saves() {  // -> Saves.java::Saves
                    public void save() { add(1); }  // -> ^Saves.java::Saves.save, Child.add
                };
                run(this::log);  // -> &Base.java::Base.log
                toString();
            }
        }
    """,
    "types": """
        --- A.java
        import java.util.*;
        class Job { void run() {} }
        record Pair(Job first) { void both() { first.run(); } }  // -> Job.run
        interface Visit { void accept(Job job); }
        enum Mode {
            SLOW, FAST { void go() {} };  // -> Mode, ^Mode.go
            void go() {}
        }
        class A<T extends Job> {
            void each(Visit visit) {}
            void m(List<Job> jobs, Map<String, Job[]> more, T bound, Object any, Pair pair) {
                for (var job : jobs) job.run();  // -> Job.run
                jobs.stream().filter(j -> true).forEach(j -> j.run());  // -> Job.run
                more.get("a")[0].run();  // -> Job.run
                bound.run();  // -> Job.run
                each(job -> job.run());  // -> A.each, Job.run
                pair.first().run();  // -> Pair.first, Job.run
                if (any instanceof Job found) found.run();  // -> Job.run
                ((Job) any).run();  // -> Job.run
                { Runnable bound = null; bound.run(); }
                Mode.SLOW.go();  // -> Mode.go
                Mode.FAST.go();  // -> Mode.FAST.go
            }
        }
    """,
    "overloads' results, and classes that extend containers": """
        --- A.java
        import java.util.*;
        class Job { void run() {} }
        class Jobs extends ArrayList<Job> { Jobs peek() { return this; } }
        class Plan {
            Job job() { return null; }
            Plan job(Job job) { return this; }
            void run() {}
        }
        class A {
            void m(Plan plan, Jobs jobs, Map<Runnable, Job> named, boolean early) {
                plan.job().run();  // -> Plan.job, Job.run
                plan.job(null).run();  // -> Plan.job, Plan.run
                jobs.get(0).run();  // -> Job.run
                for (var job : jobs) job.run();  // -> Job.run
                jobs.peek().peek();  // -> Jobs.peek
                (early ? plan : null).run();  // -> Plan.run
                named.forEach((key, job) -> key.run());
            }
        }
    """,
    "a project's own List, and one name in two modules": """
        --- one/p/List.java
        package p;
        class List<T> { T get(int n) { return null; } }
        --- two/p/Twice.java
        package p;
        class Twice { static void go() {} }
        --- three/p/Twice.java
        package p;
        class Twice { static void go() {} }
        --- one/p/Use.java
        package p;
        class Use {
            void m(List<Use> list) {
                list.get(0).m(null);  // -> one/p/List.java::List.get
                new Twice();  // -> two/p/Twice.java::Twice??, three/p/Twice.java::Twice??
            }
        }
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_edges(tmp_path, case):
    check_edges(tmp_path, CASES[case])


def test_symbols(tmp_path):
    case = """
        --- A.java
        package a;
        @Deprecated
        class A {
            A() {}
            void m() {}
            void m(int x) {}
            interface I { int n(); }
        }
    """
    assert symbols_of(tmp_path, case) == [
        "A class 2-8",
        "A.A method 4-4",
        "A.m method 5-6",
        "A.I class 7-7",
        "A.I.n method 7-7",
    ]
