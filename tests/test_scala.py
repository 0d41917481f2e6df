"""Scala's symbols and edges. `linking` describes the notation."""

import pytest
from linking import check_edges, symbols_of

CASES = {
    "packages and imports": """
        --- a/package.scala
        package object a { def shared(x: Int) = x }
        --- a/Util.scala
        package a.util
        object Util { def help(x: Int) = x; def other = 1; object Deep { def go() = 1 } }
        class Near { def m() = 1 }
        --- a/Chained.scala
        package a
        package b
        import util.Util.{help => aid}  // -> <a/Util.scala::Util.help
        import org.outside.Near
        class Chained {
          def one(near: Near) = {
            shared(1)  // -> a/package.scala::shared
            aid(1)  // -> a/Util.scala::Util.help
            near.m()
          }
          def two = {
            import util._
            import Util.*
            Deep.go()  // -> a/Util.scala::Util.Deep.go
            other  // -> a/Util.scala::Util.other
          }
        }
        --- a/Flat.scala
        package a.b
        class Flat {
          shared(1)
          _root_.a.shared(1)  // -> a/package.scala::shared
          new Chained  // -> a/Chained.scala::Chained
          new Fake
          new Foreign
        }
        --- src/test/scala/Fake.scala
        package a.b
        class Fake
        --- a/Foreign.java
        package a.b;
        class Foreign {}
    """,
    "traits": """
        --- A.scala
        trait Log { def log(s: String): Unit; def size: Int }
        trait Loud extends Log {  // -> Log
          def log(s: String) = ()  // -> ^Log.log
        }
        trait Quiet extends Log {  // -> Log
          def log(s: String) = ()  // -> ^Log.log
        }
        class Base(val peer: Log, size: Int) { def add(a: Int, b: Int = 0) = a }
        abstract class Both(p: Log) extends Base(p, p.size) with Loud with Quiet {  // -> Base, +Loud, +Quiet, Log.size
          def this() = this(null)  // -> Both
          def add(a: Int, b: Int, c: Int) = add(a)  // -> Base.add
          def m() = {
            log("later wins")  // -> Quiet.log
            super[Loud].log("")  // -> Loud.log
            peer log "infix"  // -> Log.log
            new Log { def size = 1 }  // -> ^Log.size
          }
        }
        trait Needs { self: Loud => def n = log("") }  // -> Loud.log
    """,
    "companions": """
        --- A.scala
        case class Job(id: Int) { def run() = this(1); def apply(x: Int) = x }  // -> Job.apply
        class Pool { def first: Job = null }
        object Pool { def apply(size: Int) = new Pool }  // -> Pool
        class Bigger extends Pool  // -> Pool
        object Same { class pool extends Pool { def n = 1 }; def pool = 1 }  // -> Pool
        case class Pair(left: Job, right: Pool)
        object Use {
          def Make(x: Int) = x
          def m(any: Any) = {
            val job = Job(1)  // -> Job
            job(2)  // -> Job.apply
            Pool(1).first.run()  // -> Pool.apply, Pool.first, Job.run
            Bigger()  // -> Bigger
            Make(1)  // -> Use.Make?
            Some(1)
            any match {
              case Pair(job, pool) => pool.first  // -> Pool.first
              case found: Job => found.run()  // -> Job.run
              case all @ Job(_) => all.run()  // -> Job.run
              case (job, _) => job.run()
            }
          }
        }
    """,
    "methods without parentheses": """
        --- A.scala
        class Job { def run() = 1; def next = this; def ::(x: Int) = this; def +(o: Job) = o }
        class A(first: Job) {
          val kept = first.next  // -> Job.next
          def made = {
            val job = new Job  // -> Job
            job
          }
          def twice(x: Int) = x
          def m(xs: List[Int]) = {
            kept.run()  // -> Job.run
            made.next.run  // -> A.made, Job.next, Job.run
            (1 :: first) + first  // -> A.scala::Job.::, Job.+
            xs.map(twice)  // -> A.twice
            xs.map(made => made)
            #::(1)
            xs.next
          }
        }
    """,
    "types": """
        --- A.scala
        class Job { def run() = 1 }
        class A[T <: Job] {
          type Task = Job
          def each(n: Int)(visit: Job => Unit): Job = null
          def m(jobs: List[Task], byName: Map[String, Job], bound: T, make: () => Job) = {
            for (job <- jobs; same = job) same.run()  // -> Job.run
            jobs.filter(j => true).foreach(_.run())  // -> Job.run
            jobs foreach { j => j.run() }  // -> Job.run
            byName("a").run()  // -> Job.run
            byName.get("a") match { case Some(job) => job.run() }  // -> Job.run
            bound.run()  // -> Job.run
            make().run()  // -> Job.run
            each(1) { job =>  // -> A.each
              job.run()  // -> Job.run
            }
            each(1)(null).run()  // -> A.each, Job.run
            jobs.asInstanceOf[Job].run()  // -> Job.run
            { val bound: Runnable = null; bound.run() }
          }
        }
    """,
    "extensions and Scala 3": """
        --- A.scala
        package p
        class Job:
          def run() = 1
        enum Mode:
          case Fast, Slow
          case Timed(job: Job)
          def go = 1
        trait Show:
          def show: String
        given plain: Show with  // -> +Show
          def show = ""  // -> ^Show.show
        extension (job: Job)
          def twice = job.run()  // -> Job.run
          def run() = 2
        object Old:
          implicit class Rich(text: String) { def shout(n: Int) = text }
        def m(job: Job, jobs: Seq[Job], text: String) =
          job.twice  // -> twice?
          Mode.Fast.go  // -> Mode.go
          Mode.Timed(job)  // -> Mode.Timed
          jobs.foreach: each =>
            each.run()  // -> Job.run
          import Old.*
          text.shout(1)  // -> Old.Rich.shout?
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_edges(tmp_path, case):
    check_edges(tmp_path, CASES[case])


def test_symbols(tmp_path):
    case = """
        --- A.scala
        package a
        val limit = 1
        class A(x: Int) {
          type T = Int
          def `m` = { def inner = 1; inner }
        }
        object A { def apply() = new A(1) }
        trait I { def n: Int }
    """
    assert symbols_of(tmp_path, case) == [
        "limit variable 2-2",
        "A class 3-7",
        "A.T type 4-4",
        "A.m method 5-5",
        "A.m.inner function 5-5",
        "A.apply method 7-7",
        "I class 8-8",
        "I.n method 8-8",
    ]
