"""Python's edges. In each case, `# -> a, b` names every call and base on its line, and no others.

A name is a symbol's id, or its last part if it is in the same file. `?` marks an inferred edge.
"""

import re

import pytest
from helpers import graph_of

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
            def name(self): ...
        --- a.py
        import base
        from outside import Mixin
        class Child(base.Left, base.Right):  # -> base.py::Left, base.py::Right
            def save(self):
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
}


@pytest.mark.parametrize("case", CASES)
def test_edges(tmp_path, case):
    _, *parts = re.split(r" *--- (\S+)\n", CASES[case].rstrip() + "\n")
    files = dict(zip(parts[::2], parts[1::2], strict=True))
    expected = {
        (path, number, target if "::" in target else f"{path}::{target}")
        for path, source in files.items()
        for number, line in enumerate(source.split("\n"), 1)
        for target in filter(None, line.partition("# -> ")[2].split(", "))
    }
    found = {
        (link["source"].partition("::")[0], line, link["target"] + mark)
        for link in graph_of(tmp_path, files)["links"]
        for mark in ["?" * (link["confidence"] == "INFERRED")]
        for line in link["lines"]
        if link["relation"] in ("calls", "inherits")
    }
    assert found == expected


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
