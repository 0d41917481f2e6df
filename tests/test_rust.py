"""Rust's symbols and edges. `linking` describes the notation."""

import pytest
from linking import check_edges, symbols_of

from engrain.code.extraction import Traits
from engrain.code.extractor import Extractor
from engrain.code.languages import LANGUAGES

CASES = {
    "modules": """
        --- src/lib.rs
        pub mod net;  // -> <src/net/mod.rs
        mod parse;
        #[path = "odd/place.rs"]
        mod moved;
        pub use parse::parse;
        pub use net::wire::*;
        fn top() {
            parse();  // -> src/parse.rs::parse
            parse::load();  // -> src/parse.rs::load
            moved::load();  // -> src/odd/place.rs::load
            let parse = || 1;
            parse();
            parse::load();  // -> src/parse.rs::load
        }
        mod group { mod a; mod b; }
        --- src/group/a.rs
        pub fn load() {}
        --- src/group/b.rs
        fn f() { super::a::load(); }  // -> src/group/a.rs::load
        --- src/parse.rs
        pub fn parse() {}
        pub fn load() {}
        pub fn drop() {}
        --- src/odd/place.rs
        pub fn load() {}
        --- src/net/mod.rs
        pub mod wire;
        use crate::parse::{self, load as fetch};  // -> <src/parse.rs, <src/parse.rs::load
        use outside::load;
        fn open() {
            fetch();  // -> src/parse.rs::load
            parse::parse();  // -> src/parse.rs::parse
            crate::send();  // -> src/net/wire.rs::send
            load();
            drop(1);
        }
        --- src/net/wire.rs
        pub fn send() {
            super::open();  // -> src/net/mod.rs::open
            super::super::top();  // -> src/lib.rs::top
            self::inner::deep();  // -> inner.deep
        }
        mod inner {
            use super::*;
            pub fn deep() {
                send();  // -> send
                super::super::open();  // -> src/net/mod.rs::open
            }
        }
    """,
    "inline modules that import each other": """
        --- src/lib.rs
        pub use a::*;
        pub use b::*;
        mod a {
            use super::*;
            pub fn f() { g(); drop(1); }  // -> b.g
        }
        mod b {
            use super::*;
            pub fn g() { f(); }  // -> a.f
        }
    """,
    "crates": """
        --- Cargo.toml
        [workspace.dependencies]
        my-core = { path = "core" }
        --- core/Cargo.toml
        package = { name = "my-core", edition = "2021" }
        lib = { path = "root.rs" }
        --- core/root.rs
        pub fn run() {}
        --- log/Cargo.toml
        package = { name = "log" }
        --- log/src/lib.rs
        mod a;
        mod b;
        pub fn run() {}
        --- log/src/a.rs
        pub fn old() {}
        --- log/src/b.rs
        use a::old;
        fn f() { old(); }  // -> log/src/a.rs::old
        --- broken/Cargo.toml
        [package
        --- app/Cargo.toml
        package = { name = "app", edition = "2021" }
        [dependencies]
        my-core.workspace = true
        log = "0.4"
        journal = { path = "../log", package = "log" }
        --- app/src/lib.rs
        pub fn start() {
            my_core::run();  // -> core/root.rs::run
            journal::run();  // -> log/src/lib.rs::run
            log::run();
        }
        --- app/src/bin/tool.rs
        fn start() {}
        fn main() {
            app::start();  // -> app/src/lib.rs::start
            crate::start();  // -> start
        }
        --- app/tests/common/mod.rs
        pub fn setup() {}
        --- app/tests/it.rs
        mod common;
        use app::*;
        fn t() { common::setup(); start(); }  // -> app/tests/common/mod.rs::setup, app/src/lib.rs::start
    """,
    "traits": """
        --- src/lib.rs
        mod more;
        pub trait Named { fn name(&self); }
        pub trait Shape: Named {  // -> Named
            fn area(&self);
            fn show(&self) { self.name(); }  // -> Named.name
        }
        pub trait ShapeExt { fn twice(&self) {} }
        impl<T: Shape + ?Sized> ShapeExt for T {}
        impl From<Error> for std::io::Error { fn from(e: Error) -> Self { e.kind() } }  // -> Error.kind
        pub struct Error;
        impl Error { fn kind(&self) {} }
        pub struct Square { side: u8 }  // -> +Shape
        impl Square {
            pub fn new() -> Self { Self { side: 1 } }  // -> Square
        }
        fn all<A: Clone + Shape, B>(a: A, b: &B, c: Box<dyn Shape + Send>, d: impl Shape)
        where B: Named {
            a.area();  // -> Shape.area
            b.name();  // -> Named.name
            c.area();  // -> Shape.area
            d.show();  // -> Shape.show
            Square::new().area();  // -> Square.new, src/more.rs::Square.area
            Square::default().twice();  // -> ShapeExt.twice
        }
        --- src/more.rs
        use crate::{Shape, Square};
        impl Shape for Square {
            fn area(&self) { self.show(); }  // -> ^src/lib.rs::Shape.area, src/lib.rs::Shape.show
        }
        impl<T: Shape> Shape for Box<T> {
            fn area(&self) { (**self).area() }  // -> ^src/lib.rs::Shape.area, src/lib.rs::Shape.area
        }
        #[derive(Clone)]
        struct Framed(Square);
        struct Hung(Framed);
        impl Clone for Square { fn clone(&self) -> Self {} }
        impl std::ops::Deref for Framed { type Target = Square; }
        impl Deref for Hung { type Target = Framed; }
        fn f(hung: Hung) { hung.area(); hung.clone(); }  // -> Square.area?
    """,
    "receivers": """
        --- lib.rs
        struct Job { next: Option<Box<Job>> }
        impl Job {
            fn run(&self) {}
            fn next(&self) -> Result<Pool> {}
            fn pop(&self) {}
        }
        type Result<T> = std::result::Result<T, ()>;
        struct Pool { jobs: Vec<Job>, named: HashMap<u8, Job>, shared: Arc<Mutex<Job>> }
        enum Event { Done(u8, Job), Moved { pool: Pool } }
        fn pair() -> (Pool, Job) {}
        fn each<F>(f: F) where F: Fn(&Job) {}
        async fn all(job: &Job, pool: Pool, event: Event) {
            if let Some(next) = &job.next { next.run(); }  // -> Job.run
            job.next()?.jobs[0].run();  // -> Job.next, Job.run
            pool.jobs.pop();
            for pool in &pool.jobs { pool.run(); }  // -> Job.run
            pool.jobs.iter().filter(|_| true).for_each(|j| j.run());  // -> Job.run
            pool.named.get(&1).unwrap().clone().run();  // -> Job.run
            pool.shared.lock().unwrap().run();  // -> Job.run
            let (_, second) = pair();  // -> pair
            second.run();  // -> Job.run
            each(|j| j.run());  // -> each, Job.run
            match outside() {
                Event::Done(_, j) => j.run(),  // -> Job.run
                Event::Moved { pool: Pool { jobs, .. } } => jobs[0].run(),  // -> Job.run
                Other(job) => job.run(),
            }
            let found = match job.next() { Ok(p) => p, Err(_) => return };  // -> Job.next
            found.jobs[1..][0].run();  // -> Job.run
            let job: Outside = job.pop();  // -> Job.pop
            job.run();
        }
    """,
    "macros": """
        --- src/lib.rs
        #[macro_use]
        mod macros;
        mod user;
        --- src/macros.rs
        macro_rules! twice { ($e:expr) => { $e; $e }; }
        --- src/user.rs
        enum Kind { A(u8) }
        fn twice() {}
        fn format() {}
        fn f(x: u8) -> u8 {}
        only_on_unix! {
            fn hidden() { f(1); }  // -> f
        }
        cfg_if! { if #[cfg(unix)] { fn either() {} } else {} }
        fn g() {
            twice!(1);  // -> src/macros.rs::twice?
            assert_eq!(
                vec![f(1); 2],  // -> f
                format!("{} f(2)", hidden()),  // -> hidden
            );
            info!(target: "a", ?odd, either());  // -> either
            assert!(matches!(f(1), Kind::A(..)));  // -> f, &Kind
            stringify!(f(1));
        }
    """,
    "a project's own Mutex, and a test's own helper": """
        --- src/lib.rs
        struct Job;
        impl Job { fn run(&self) {} }
        struct Mutex<T>(T);
        impl<T> Mutex<T> { fn lock(&self) {} }
        fn f<Job>(own: Mutex<u8>, other: std::sync::Mutex<u8>, job: Job) {
            own.lock();  // -> Mutex.lock
            other.lock();
            job.run();
            helper();
        }
        #[cfg(test)]
        mod tests { fn helper() {} }
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_edges(tmp_path, case):
    check_edges(tmp_path, CASES[case])


def test_symbols(tmp_path):
    case = """
        --- lib.rs
        const MAX: u8 = 1;
        struct A;
        impl A {
            fn new() -> A { fn inner() {} }
        }
        trait T { fn r#try(&self); }
        type B = A;
        macro_rules! m { () => {}; }
        mod inline { enum E { X } }
    """
    assert symbols_of(tmp_path, case) == [
        "MAX variable 1-1",
        "A class 2-2",
        "A.new method 4-4",
        "A.new.inner function 4-4",
        "T class 6-6",
        "T.try method 6-6",
        "B type 7-7",
        "m function 8-8",
        "inline module 9-9",
        "inline.E class 9-9",
    ]


def test_tests_and_constructors_are_marked():
    source = b"""
        #[cfg(not(test))] fn real() {}
        impl A { fn new() {} }
        #[cfg(test)]
        mod tests {
            #[tokio::test] // why
            #[ignore]
            async fn a() {}
            fn helper() {}
        }
    """
    symbols = Extractor(LANGUAGES["Rust"]).extract(source).symbols()
    assert {symbol.name: symbol.traits for symbol in symbols if symbol.traits} == {
        "A.new": Traits.CONSTRUCTOR,
        "tests": Traits.TEST,
        "tests.a": Traits.TEST,
    }
