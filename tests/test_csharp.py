"""C#'s symbols and edges. `linking` describes the notation."""

import pytest
from linking import check_edges, symbols_of

CASES = {
    "namespaces": """
        --- a.cs
        namespace App { public class Util { public static void Help() {} } class Box {} }
        --- b.cs
        namespace Other;
        public class Util { public static void Help() {} }
        public class Box<T> {}
        --- c.cs
        namespace Wide { class Far {} class MarkAttribute {} }
        --- usings.cs
        global using Wide;
        --- main.cs
        using Other;
        using static Other.Util;
        using Short = Other.Util;  // -> <b.cs::Util
        namespace App.Inner;
        [Mark]  // -> &c.cs::MarkAttribute?
        class Main {
            void M(Outside.Util outside) {
                Util.Help();  // -> a.cs::Util.Help
                Help();  // -> b.cs::Util.Help
                Short.Help();  // -> b.cs::Util.Help
                global::Other.Util.Help();  // -> b.cs::Util.Help
                new Box();  // -> a.cs::Box
                new Box<int>();  // -> b.cs::Box
                new Far();  // -> c.cs::Far?
                outside.Help();
                new Fake();
            }
        }
        --- App.Tests/Fake.cs
        namespace App;
        class Fake {}
    """,
    "classes": """
        --- base.cs
        interface ISaves { void Save(); int Size { get; } }
        abstract class Base {
            protected Base(int x) {}
            public void Add(int a, int b = 0) {}
            protected void Log(string format, params object[] parts) {}
            public virtual void Run() {}
            public void Hide() {}
        }
        --- one.cs
        partial class Child : Base, ISaves {  // -> base.cs::Base, +base.cs::ISaves
            Child() : base(1) { More(); }  // -> base.cs::Base.Base, two.cs::Child.More
            void Add() {}
            public int Size => 1;  // -> ^base.cs::ISaves.Size
            public new void Hide() {}
            public override void Run() {  // -> ^base.cs::Base.Run
                base.Run();  // -> base.cs::Base.Run
                Add();  // -> Child.Add
                Add(1);  // -> base.cs::Base.Add
                Log("a");  // -> base.cs::Base.Log
                Log("a", 1, 2, 3);  // -> base.cs::Base.Log
            }
        }
        --- two.cs
        partial class Child {  // -> +base.cs::ISaves
            void ISaves.Save() {}  // -> ^base.cs::ISaves.Save
            void More() { Run(); }  // -> one.cs::Child.Run
        }
    """,
    "types": """
        --- a.cs
        class Job { public void Run() {} public int Count { get; set; } }
        record Pair(Job First);
        record Triple(Job First) : Pair(First);  // -> Pair
        delegate void Visit(Job job);
        class A<T>(Job given) where T : Job {
            Job Job { get; } = new();  // -> Job
            Job this[int n] => null;
            Task<Job> Load() => null;
            bool Try(out Job job) => true;
            void Each(Visit visit) {}
            async void M(List<Job> jobs, Dictionary<int, Job[]> more, T bound, object any) {
                Job.Run();  // -> Job.Run, &A.Job
                given?.Run();  // -> Job.Run
                bound.Run();  // -> Job.Run
                this[0].Run();  // -> Job.Run
                foreach (var job in jobs) job.Run();  // -> Job.Run
                jobs.Where(j => true).ToList().ForEach(j => j.Run());  // -> Job.Run
                if (more.TryGetValue(1, out var some)) some[0].Run();  // -> Job.Run
                if (Try(out var got)) got.Run();  // -> A.Try, Job.Run
                (await Load().ConfigureAwait(false)).Run();  // -> A.Load, Job.Run
                if (any is Triple found) found.First?.Run();  // -> Job.Run
                Each(job => job.Run());  // -> A.Each, Job.Run
                Job made = new() { Count = 1 };  // -> Job, &Job.Count
                made.Count();
                { Thread given = null; given.Run(); }
            }
        }
    """,
    "extension methods": """
        --- ext.cs
        namespace Tools;
        class Job { public void Own() {} }
        static class More {
            public static void Twice(this Job job) {}
            public static void Own(this Job job) {}
            public static void Add(this Job job, int n) {}
            public static void Plain(Job job) {}
        }
        --- use.cs
        using Tools;
        class Use {
            void M(Job job, List<int> list) {
                job.Twice();  // -> ext.cs::More.Twice?
                job.Own();  // -> ext.cs::Job.Own
                job.Plain();
                list.Add(1);
            }
        }
        --- unseen.cs
        class Unseen { void M(Outside thing) { thing.Twice(); } }
    """,
    "conditional compilation": """
        --- a.cs
        #if PORTABLE
        using Console = A;
        #else
        using System;
        #endif
        class A {
        #if NEW
            void One(int a) {
        #else
            void One() {
        #endif
        #if NEW
                Two();  // -> A.Two
        #else
                Three();  // -> A.Three
        #endif
            }
            void Two() { Console.Three(); }
            void Three() {}
        }
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_edges(tmp_path, case):
    check_edges(tmp_path, CASES[case])


def test_symbols(tmp_path):
    case = """
        --- A.cs
        namespace N;
        [Serializable]
        class A {
            A() {}
            int P { get; }
            void M() { void Local() {} }
            public static A operator +(A a, A b) => a;
            interface I { int N(); }
        }
        delegate void D();
    """
    assert symbols_of(tmp_path, case) == [
        "A class 2-9",
        "A.A method 4-4",
        "A.P method 5-5",
        "A.M method 6-6",
        "A.M.Local function 6-6",
        "A.operator + method 7-7",
        "A.I class 8-8",
        "A.I.N method 8-8",
        "D type 10-10",
    ]
