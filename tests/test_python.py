"""Python's symbols and edges. `linking` describes the notation."""

import pytest
from helpers import graph_of
from linking import check_edges

CASES = {
    "imports": """
        --- app/__init__.py
        from .impl import exported
        --- app/impl.py
        def exported(): ...
        def load(): ...
        --- app/other.py
        def load(): ...
        --- app/sub/__init__.py
        from .. import other
        from ..impl import load as fetch
        other.load()  # -> app/other.py::load
        fetch()  # -> app/impl.py::load
        --- main.py
        import app.other
        import app.impl as impl
        from app import exported
        from missing import load
        app.other.load()  # -> app/other.py::load
        impl.load()  # -> app/impl.py::load
        exported()  # -> app/impl.py::exported
        load()
    """,
    "wildcards": """
        --- a.py
        from b import *
        def _hidden(): ...
        --- b.py
        from a import *
        def deep(): ...
        --- main.py
        from a import *
        deep()  # -> b.py::deep
        _hidden()
        print()
    """,
    "layouts": """
        --- src/lib/__init__.py
        def run(): ...
        --- src/lib/logging.py
        import logging
        def info(): ...
        logging.info()
        --- src/lib/loose/part.py
        from .. import run
        def part():
            run()  # -> src/lib/__init__.py::run
        --- packages/two/pyproject.toml
        --- packages/two/two/__init__.py
        def go(): ...
        --- examples/requests/__init__.py
        def get(): ...
        --- tests/helper.py
        def aid(): ...
        --- tests/test_it.py
        import helper, lib.loose.part, requests, two
        helper.aid()  # -> tests/helper.py::aid
        lib.loose.part.part()  # -> src/lib/loose/part.py::part
        two.go()  # -> packages/two/two/__init__.py::go
        requests.get()
        --- script.py
        from helper import aid
        aid()
    """,
    "namesakes": """
        --- a.py
        def pop(): ...
        class Query:
            def filter(self):
                filter(None, [])
        --- b.py
        def take(items):
            items.pop()
            [].pop()
            pop()
    """,
    "scopes": """
        --- a.py
        def f(): ...
        def shadowed(f):
            f()
        def default(f=f()):  # -> f
            pass
        def others(items):
            [f() for f in items]
            (lambda f: f())(1)
            f()  # -> f
        def loop(items):
            for _, f in items:
                f()
        def outer():
            def f(): ...
            def inner():
                f()  # -> outer.f
        def declared():
            global f
            f()  # -> f
            f = None
        class C:
            f = f()  # -> f
            def m(self):
                f()  # -> f
        @f  # -> f
        def decorated(): ...
    """,
    "classes": """
        --- base.py
        class Base:
            def save(self): ...
            def name(self): ...
        class Left(Base):  # -> Base
            pass
        class Right(Base):  # -> Base
            def name(self): ...  # -> ^Base.name
        --- a.py
        import base
        from outside import Mixin
        class Child(base.Left, base.Right):  # -> base.py::Left, base.py::Right
            def save(self):  # -> ^base.py::Base.save
                super().save()  # -> base.py::Base.save
                self.name()  # -> base.py::Right.name
            @classmethod
            def make(cls):
                cls().save()  # -> Child, Child.save
            @staticmethod
            def free(self):
                self.save()
        class Mixed(Mixin, base.Base):  # -> base.py::Base
            def go(self):
                self.save()  # -> base.py::Base.save?
        class Loop(Loop): ...  # -> Loop
    """,
    "receivers": """
        --- a.py
        from typing import Optional
        class A:
            def run(self): ...
            def __call__(self): ...
        class B:
            def run(self): ...
        def make() -> "A": ...
        shared = B()  # -> B
        class Holder:
            declared: B
            def __init__(self, given: Optional[A]):
                self.given = given
                self.later = None
            def start(self):
                self.later = B()  # -> B
            @property
            def made(self) -> A | None: ...
            def use(self):
                self.given.run()  # -> A.run
                self.later.run()  # -> B.run
                self.declared.run()  # -> B.run
                self.made.run()  # -> A.run
                self.given()  # -> A.__call__
        def use(either: A | B, many: list[A]):
            make().run()  # -> make, A.run
            shared.run()  # -> B.run
            either.run()
            many.run()
        def guess():
            x = A()  # -> A
            x.run()  # -> A.run?
            x = B()  # -> B
            x.run()  # -> B.run?
            with A() as entered:  # -> A
                entered.run()  # -> A.run?
    """,
    "inferred results and containers": """
        --- a.py
        from typing import Iterable, cast
        class A:
            def run(self): ...
        class B:
            def run(self): ...
        def made():
            return A()  # -> A
        def maybe(x):
            if x:
                return x
            return A()  # -> A
        def either(x):
            if x:
                return B()  # -> B
            return A()  # -> A
        def unsure():
            maybe(1).run()  # -> maybe, A.run?
        def use(many: list[A], by_name: dict[str, list[B]], some: "Iterable[B]", x):
            made().run()  # -> made, A.run
            either(1).run()  # -> either
            for one in sorted(many):
                one.run()  # -> A.run
            [b.run() for b in some]  # -> B.run
            by_name["x"][0].run()  # -> B.run
            by_name.get("x").pop().run()  # -> B.run
            for key in by_name:
                key.run()
            cast(A, x).run()  # -> A.run
    """,
    "references": """
        --- a.py
        LIMIT = 3
        class Failure(Exception): ...
        class Model:
            @property
            def size(self): ...
            def save(self):
                later(self.load, self.size)  # -> &Model.load, &Model.size
            def load(self): ...
        def use(model: Model):  # -> &Model
            try:
                Model.objects.all()  # -> &Model
            except Failure:  # -> &Failure
                return model.count > LIMIT  # -> &LIMIT
    """,
    "rarer bindings": """
        --- lib.py
        __all__ = ["shown", "_also"]
        def shown(): ...
        def _also(): ...
        def unlisted(): ...
        --- a.py
        from lib import *  # -> <lib.py
        def f(): ...
        class A:
            def m(self): ...
        class B(A):  # -> A
            def m(self): ...  # -> ^A.m
        class C(B):  # -> B
            def n(self):
                super(B, self).m()  # -> A.m
        shown(), _also(), unlisted()  # -> lib.py::shown, lib.py::_also
        [*f()]  # -> f
        def matched(x):
            match x:
                case [f]:
                    f()
        def walrus(xs):
            [(f := x) for x in xs]
            f()
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_edges(tmp_path, case):
    check_edges(tmp_path, CASES[case])


def test_symbols(tmp_path):
    source = """
        LIMIT = 3
        LIMIT = 4

        class Box:
            size = 1

            @property
            def label(self): ...

            @label.setter
            def label(self, value):
                async def later(): ...
    """
    nodes = graph_of(tmp_path, {"box.py": source})["nodes"]
    assert [(node["id"], node["type"], *node["source_location"].values()) for node in nodes] == [
        ("box.py", "file", 1, 12),
        ("box.py::LIMIT", "variable", 1, 1),
        ("box.py::Box", "class", 4, 12),
        ("box.py::Box.label", "method", 7, 12),
        ("box.py::Box.label.later", "function", 12, 12),
    ]
