"""The symbols and edges of C and C++. `linking` describes the notation."""

import pytest
from linking import check_edges, symbols_of

CASES = {
    "linkage": """
        --- include/api.h
        API int shared(int x);
        static inline int small(void) { return 0; }
        #define TWICE(x) (shared(x) + shared(x))  // -> src/a.c::shared
        --- src/a.c
        #include "api.h"  // -> <include/api.h
        static int own(void) { return small(); }  // -> include/api.h::small
        int shared(int x) { return own(); }  // -> own
        struct stat { int size; };
        void *malloc(int size) { return 0; }
        --- src/b.c
        int small(void) { return 1; }
        --- src/string.h
        static int strange(void) { return 0; }
        --- src/main.c
        #include <string.h>
        #include <api.h>
        #include "fake.h"
        int main(int (*shared)(int)) {
            own(); strange(); stat(0); malloc(1); fake(); mocked();
            shared(1);
            TWICE(1);  // -> include/api.h::TWICE
            atexit(small);  // -> &include/api.h::small
        }
        --- tests/fake.h
        #define fake() 0
        --- tests/a.c
        int mocked(void) { return shared(1); }  // -> src/a.c::shared
        --- other.py
        def atexit(): shared(1)
    """,
    "the preprocessor": """
        --- a.c
        void one(void) {}
        void two(void) {}
        typedef struct item item;
        struct item { item *next; };
        #define EACH(i, list) for (i = list; i; i = i->next)
        #ifdef WIDE
        EXPORT int WINAPI run(item *item, long n) {  // -> &item
        #else
        int run(item *item, int n) {
        #endif
        #if 0
            one();
        #elif FAST
            two();  // -> two
        #else
            EACH(item, item) {  // -> EACH
                one();  // -> one
            }
        #endif
        }
        --- unix/io.c
        void flush_all(void) {}
        void stop(void) { run(0, 0); }  // -> a.c::run
        --- win/io.c
        void flush_all(void) {}
        --- win/use.c
        void use(void) { flush_all(); }  // -> win/io.c::flush_all?
    """,
    "namespaces": """
        --- lib.h
        namespace a { inline namespace v1 { struct Tool { void go() {} }; }
        namespace b {
        static inline void tiny() {}
        void far();
        #define CHECK(x) a::b::tiny()  // -> tiny
        } }
        namespace std { template <> struct hash<a::Tool> {}; inline void swap(int, int) {} }
        --- lib.cc
        #include "lib.h"
        namespace a {
        namespace { void hidden() {} }
        void outer() { hidden(); }  // -> hidden
        namespace b { void inner() { outer(); } }  // -> outer
        }
        void a::b::far() { inner(); }  // -> inner
        --- main.cc
        #include "lib.h"
        using a::Tool;
        namespace short_name = a::b;
        void f(Tool tool) {
            tool.go();  // -> lib.h::Tool.go
            short_name::tiny();  // -> lib.h::tiny
            ::a::b::far();  // -> lib.cc::b.far
            CHECK(1);  // -> lib.h::CHECK
            a::hidden(); outer(); std::swap(1, 2); other::outer();
        }
        --- wide.cc
        using namespace a;
        void g() { b::inner(); outer(); }  // -> lib.cc::inner, lib.cc::outer
    """,
    "classes": """
        --- shape.h
        class EXPORT Shape {
         public:
            Shape(int sides) {}
            virtual int area() const = 0;
            void scale(int by, bool round = true);
            void draw() { draw(1); }  // -> shape.cc::Shape.draw
            void draw(int times) LOCKS_EXCLUDED(lock);
         protected:
            struct Parts;
            Parts* parts GUARDED_BY(lock);
            static void count() {}
        };
        --- shape.cc
        #include "shape.h"
        struct Shape::Parts { void clear(); };
        void Shape::Parts::clear() { count(); }  // -> shape.h::Shape.count
        void Shape::scale(int by, bool round) { parts->clear(); }  // -> Parts.clear
        void Shape::draw(int times) { this->area(); }  // -> shape.h::Shape.area
        --- square.cc
        #include "shape.h"
        int area() { return 0; }
        struct Square final : public Shape {  // -> shape.h::Shape
            Square() : Shape(4), side(1) {}  // -> shape.h::Shape
            int area() const override;
            int operator()(int x) { return area(); }  // -> Square.area
            int side;
        };
        int Square::area() const {  // -> ^shape.h::Shape.area
            scale(2);  // -> shape.cc::Shape.scale?
            Shape::draw();  // -> shape.h::Shape.draw
            return ::area();  // -> area
        }
        void use(Square square) { square(1); }  // -> Square.operator()
    """,
    "types": """
        --- a.cc
        struct A { A(int); void go() {} void reset() {} int size() { return 0; } A& self(); };
        struct T { void go() {} A& operator[](int) {} };
        using Many = std::vector<std::unique_ptr<A>>;
        typedef A* Pointer;
        auto make() -> A* { return new A(1); }  // -> A
        void f(Many many, std::map<int, A, Less> map, Pointer p, int n) {
            A a(n);  // -> A
            a.go();  // -> A.go
            A b{1}, c[2];  // -> A
            c[0].go();  // -> A.go
            auto owned = std::make_unique<A>(1);  // -> A
            owned->reset();  // -> A.reset
            owned.reset(); many.size();
            (*owned).go();  // -> A.go
            for (const auto& one : many) one->go();  // -> A.go
            map.find(1)->second.go();  // -> A.go
            static_cast<T*>(p)->go();  // -> T.go
            T copy(make());  // -> T, make
            copy[0].go();  // -> A.go
            auto later = [&](A& given) { given.go(); return p; };  // -> A.go
            later(a)->reset();  // -> A.reset
            if (auto* made = make()) made->go();  // -> make, A.go
        }
        template <class T> void generic(T t) { t.go(); T(); }
        template <class T> struct Holder : T { T held; void use() { held.go(); } };
    """,
    "tests": """
        --- a_test.cc
        struct Fixture { void Open() {} };
        void Open() {}
        TEST_F(Fixture, Opens) { Open(); }  // -> Fixture.Open
        TEST(Plain, Open) { Open(); }  // -> Open
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_edges(tmp_path, case):
    check_edges(tmp_path, CASES[case])


def test_symbols(tmp_path):
    case = """
        --- a.c
        #define LIMIT 4
        #define MAX(a, b) \\
            ((a) > (b) ? (a) : (b))
        int declared(void);
        extern int elsewhere;
        static int count, *more;
        typedef struct { int x; } POINT;
        typedef struct node { int x; } node_t;
        typedef void (*callback)(int);
        static int
        old(a) int a; { return 0; }
        --- b.cc
        template <class T>
        class A {
            A() = default;
            ~A() {}
            void declared();
            virtual void pure() = 0;
            operator bool() const { return true; }
        };
        template <class T> A<T>::A(int) {}
        TEST(Suite, One) {}
        TEST(Suite, Two) {}
        TEST_CASE("adds two numbers") {}
    """
    assert symbols_of(tmp_path, case) == [
        "LIMIT variable 1-1",
        "MAX function 2-3",
        "count variable 6-6",
        "more variable 6-6",
        "POINT class 7-7",
        "node class 8-8",
        "node_t type 8-8",
        "callback type 9-9",
        "old function 10-11",
        "A class 1-8",
        "A.~A method 4-4",
        "A.pure method 6-6",
        "A.operator bool method 7-7",
        "A.A method 9-9",
        "Suite.One function 10-10",
        "Suite.Two function 11-11",
        "adds_two_numbers function 12-12",
    ]
