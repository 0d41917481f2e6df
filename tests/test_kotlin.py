"""Kotlin's symbols and edges. `linking` describes the notation."""

import pytest
from linking import check_edges, symbols_of

CASES = {
    "packages": """
        --- a/util.kt
        package a
        fun help(x: Int = 0) {}
        fun load() {}
        private fun hidden() {}
        class Box { fun open() {} }
        val shared = Box()  // -> Box
        --- a/near.kt
        package a
        fun near() {
            help()  // -> a/util.kt::help
            hidden()
            shared.open()  // -> a/util.kt::Box.open
        }
        --- b/util.kt
        package b
        fun help(x: Int) {}
        fun load() {}
        fun other() {}
        --- c/main.kt
        package c
        import a.help as assist  // -> <a/util.kt::help
        import b.*
        import org.outside.load
        fun main() {
            assist(1)  // -> a/util.kt::help
            help(1)  // -> b/util.kt::help
            a.load()  // -> a/util.kt::load
            load()
            run(::other)  // -> &b/util.kt::other
            fake()
            Old()
        }
        --- c/Old.java
        package c;
        class Old {}
        --- src/test/kotlin/c/fake.kt
        package c
        fun fake() = main()  // -> c/main.kt::main
    """,
    "classes": """
        --- a.kt
        interface Saves { fun save() }
        abstract class Base(val peer: Saves?) : Saves {  // -> +Saves
            open fun log(vararg parts: String) {}
        }
        class Child(val size: Child) : Base(size.copy()) {  // -> Base, Child.copy
            constructor() : this(make())  // -> Child, Child.Companion.make
            fun size() = 0
            fun copy() = this
            override fun save() {  // -> ^Saves.save
                peer?.save()  // -> Saves.save
                size.size()  // -> Child.size
                super.log("a", "b")  // -> Base.log
                object : Saves {  // -> &Saves
                    override fun save() { this@Child.copy() }  // -> ^Saves.save, Child.copy
                }
                toString()
            }
            companion object { fun make(): Child = TODO() }
        }
        object Registry { operator fun invoke() {}; fun all() {} }
        enum class Mode {
            FAST { override fun go() {} };  // -> ^Mode.go
            open fun go() {}
        }
        fun use(registry: Registry) {
            Child.make().copy().save()  // -> Child.Companion.make, Child.copy, Child.save
            Registry.all()  // -> Registry.all
            registry()  // -> Registry.invoke
            Mode.FAST.go()  // -> Mode.go
        }
    """,
    "types": """
        --- a.kt
        class Job { fun go(): Boolean = true }
        typealias Handler = (Job) -> Unit
        fun each(times: Int = 1, handler: Handler) {}
        fun <T> find(key: Int): Job? = null
        fun go() {}
        fun <T : Job> m(jobs: List<Job>, more: Map<String, Job>, bound: T, any: Any, go: () -> Job) {
            for (job in jobs) job.go()  // -> Job.go
            jobs.filter { true }.forEach { it.go() }  // -> Job.go
            more["a"]!!.go()  // -> Job.go
            if (!bound.go()) return  // -> Job.go
            each { job -> job.go() }  // -> each, Job.go
            find<Int>(1)?.let { it.go() }  // -> find, Job.go
            (any as? Job)?.go()  // -> Job.go
            if (any is Job) any.go()  // -> Job.go
            when (any) {
                is Job -> any.go()  // -> Job.go
                else -> any.go()
            }
            go().go()  // -> Job.go
            val late by lazy { Job() }  // -> Job
            late.go()  // -> Job.go
            mutableListOf<Job>().first().go()  // -> Job.go
        }
    """,
    "extensions": """
        --- a/ext.kt
        package a
        open class Job { fun stop() {} }
        class Task : Job()  // -> Job
        fun Job.restart() {
            stop()  // -> Job.stop
            this.map()  // -> Job.map
        }
        fun Job.map() {}
        infix fun Job.then(other: Job): Job = other
        val Job.twin: Job get() = this
        fun String.shout() {}
        --- b/use.kt
        package b
        import a.*
        private fun Job.local() {}
        fun use(task: Task, names: List<String>, name: String) {
            task.restart()  // -> a/ext.kt::Job.restart
            task.twin.stop()  // -> a/ext.kt::Job.stop
            task then task  // -> a/ext.kt::Job.then
            task.local()  // -> Job.local?
            "a".shout()  // -> a/ext.kt::String.shout?
            names.map()
            name.restart()
        }
        --- c/far.kt
        package c
        fun far(name: String) = name.shout()
    """,
    "lambdas with receivers": """
        --- a.kt
        class Page { fun title() {} }
        fun page(build: Page.() -> Unit) {}
        class Site {
            fun title() {}
            fun own() {}
            fun m(page: Page) {
                page.apply { title() }  // -> Page.title
                with(page) { own() }  // -> Site.own
            }
        }
        fun build() = page { repeat(2) { title() } }  // -> page, Page.title?
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_edges(tmp_path, case):
    check_edges(tmp_path, CASES[case])


def test_symbols(tmp_path):
    case = """
        --- a.kt
        package a
        @Deprecated("old")
        fun top() {
            fun inner() {}
        }
        val limit = 1
        typealias Name = String
        fun String.shout() {}
        class A(val x: Int) {
            constructor() : this(1)
            val twice get() = 2 * x
            @Test fun `adds two`() {}
            interface I { fun n(): Int }
            companion object Key { fun make() {} }
        }
    """
    assert symbols_of(tmp_path, case) == [
        "top function 2-5",
        "top.inner function 4-4",
        "limit variable 6-6",
        "Name type 7-7",
        "String.shout method 8-8",
        "A class 9-15",
        "A.constructor method 10-10",
        "A.twice method 11-11",
        "A.adds two method 12-12",
        "A.I class 13-13",
        "A.I.n method 13-13",
        "A.Key class 14-14",
        "A.Key.make method 14-14",
    ]
