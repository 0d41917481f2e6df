"""What counts as a change of a symbol, and how one is found again. A table is one project."""

import ast
import random
import re
import zlib
from pathlib import Path

import pytest
from helpers import project, write

# A suffix, a symbol named `f` as it was, and as it is now.
LAYOUT = [
    ("py", "def f(a, b): return g(a, 'x')", 'def f(\n\ta,\n\tb,\n):\n\treturn g(\n\t\ta,\n\t\t"x",\n\t)'),
    ("py", "def f(a):\n  return a", 'def f(a):\n  """Why."""\n  # How.\n  return (a)  # So.'),
    ("py", "def f(a):\n  return a", "\ufeffdef f(a):\r\n  return \\\r\n    a\r\n"),
    ("py", "def f(a):\n  if a and b: x = 1; y = 2", "def f(a):\n  if (a\n and b):\n    x = 1\n    y = 2"),
    ("py", "def f(a):\n  for x, y in a or b: return x, y", "def f(a):\n  for (x, y) in (a or b): return (x, y)"),
    ("py", "def f(a): return a + b * c, 0XFF, 1., u'it\\'s'", 'def f(a): return a + (b * c), 0xff, 1.0, "it\'s"'),
    ("py", "def f(a): return f'{a+1}' ' {}'", 'def f(a): return f"{a + 1} {{}}"'),
    ("py", "def f():\n  from a import b", "def f():\n  from a import (\n    b,\n  )"),
    ("py", "class f():\n  x = 1\n  def g(self): return 1", "class f:\n  x = 1\n  def g(self): return 2"),
    ("js", "function f(a) { g({'k': 1.50}, x => x); return new A }", 'export function f(a) {\n g({ k: 1.5, }, (x) => x,)\n return new A();\n}'),
    ("js", "function f(a) { return a && b || /'/.test(`${a+1}'`) }", "function f(a) {\n return (\n(a && b) || /'/.test(`${a + 1}'`)\n); // it's\n}"),
    ("js", "function f(a) { if (a) return; g(a)/* x */; return; }", "function f(a) {\n if (a) return // x\n g(a)\n return\n}"),
    ("ts", "type f = 'a' | {b: 1, c: 2}", 'type f =\n  | "a"\n  | { b: 1; c: 2; };'),
    ("tsx", "const f = () => ok && <a b='c'>it's {d}</a>", 'const f = () =>\n ok && (\n <a b="c">\n it\'s{" "}\n {d}\n </a>\n );'),
    ("go", "package p\nfunc f(a int) { if (a > 1) { g(a, `x`); } }", "package p\n// Why.\nfunc f(a int) {\n\tif a > 1 {\n\t\tg(\na, `x`,\n)\n\t}\n}"),
    ("rs", "fn f<'a>(a: &'a u8) { match a { 1 => g(|x| x), _ => { return } } }", "fn f<'a>(\na: &'a u8,\n) {\nmatch a {\n1 => {\ng(|x| { x })\n}\n_ => return,\n}\n}"),
    ("c", 'int f(int*a){return(g("ab"));}', 'int f(int *a) {\n  /* Why. */\n  return g("a"\n "b");\n}'),
    ("cpp", "void f(A<B<int> > a) {}", "void f(A<B<int>> a)\n{\n}"),
    ("java", "class A {\nint f() { return g(1); }\n}", "class A {\n/**\n * Why.\n */\nint f() {\nreturn g(\n1);\n}\n}"),
    ("cs", 'class A {\nint f() { return g(@"\\"); }\n}', 'class A {\nint f()\n{\nreturn g(@"\\"); // "\n}\n}'),
    ("kt", "fun f(a: Int) { g(a); h() }", "fun f(\na: Int,\n) {\ng(a)\nh()\n}"),
    ("scala", "def f(a: Int) = { g(a); h() }", "def f(a: Int) = {\n g(a)\n h()\n}"),
    ("groovy", "def f(a) { g('x'); }", 'def f(a) {\n g("x")\n}'),
    ("php", "<?php\nfunction f($a) { return ['x']; }", '<?php\nfunction f($a)\n{\n# Why.\nreturn [\n"x",\n];\n}'),
    ("rb", "def f(a); g('x', /#/); end", 'def f(a)\n  # Why.\n  g("x", /#/)\nend'),
]  # fmt: skip
LOGIC = [
    ("py", "def f(): return (a + b) * c", "def f(): return a + b * c"),
    ("py", "def f(): return (x,)", "def f(): return (x)"),
    ("py", "def f(): return g((a, b))", "def f(): return g(a, b)"),
    ("py", "def f(): return d[a,]", "def f(): return d[a]"),
    ("py", "def f(): return [(x for x in y)]", "def f(): return [x for x in y]"),
    ("py", "def f(): assert (a, b)", "def f(): assert a, b"),
    ("py", "def f(): return 'a b'", "def f(): return 'a  b'"),
    ("py", "def f(): return '{a}'", "def f(): return f'{a}'"),
    ("py", "def f(): return '# a'", "def f(): return '# b'"),
    ("py", "def f(a=1): ...", "def f(a=1.0): ..."),
    ("py", "def f(): ...", "@cache\ndef f(): ..."),
    ("py", "def f():\n if a:\n  b()\n  c()", "def f():\n if a:\n  b()\n c()"),
    ("py", "f = 1", "f = 2"),
    ("py", "class f:\n  x = 1", "class f(Base):\n  x = 1"),
    ("py", "class f:\n  def g(self): ...", "class f:\n  def g(self): ...\n  def h(self): ..."),
    ("js", "function f() { return (a || b).c }", "function f() { return a || b.c }"),
    ("js", "function f() { return `a ${b} // c` }", "function f() { return `a ${b} // d` }"),
    ("js", "function f() { return /a b/ }", "function f() { return /ab/ }"),
    ("js", "function f(a) { if (a) return\n g(a) }", "function f(a) { if (a) return g(a) }"),
    ("tsx", "const f = () => <p>image/* {a}</p>", "const f = () => <p>image/* {b}</p>"),
    ("tsx", "const f = () => <p>http://x {a}</p>", "const f = () => <p>http://x {b}</p>"),
    ("ts", "class A {\n @Guard(Admin)\n f() {}\n}", "class A {\n f() {}\n}"),
    ("ts", "interface f {\n g(a: number): void\n}", "interface f {\n g(a: string): void\n}"),
    ("rs", "#[cfg(unix)]\n// Why.\nfn f() {}", "#[cfg(windows)]\n// Why.\nfn f() {}"),
    ("go", "package p\nfunc f() int { return (a + b) << c }", "package p\nfunc f() int { return a + b << c }"),
    ("rs", "fn f() { g() }", "fn f() { g(); }"),
    ("rs", "fn f() { let x = (a,); }", "fn f() { let x = (a); }"),
    ("c", "int f() { return (*p)++; }", "int f() { return *p++; }"),
    ("c", "int f() { return 'a'; }", 'int f() { return "a"; }'),
    ("kt", "fun f() = (a to b).c", "fun f() = a to b.c"),
    ("php", "<?php\nfunction f() { return '$a'; }", '<?php\nfunction f() { return "$a"; }'),
]  # fmt: skip


def states_after(root, cases):
    """Each case has a file of its own, and a fact about the `f` in it."""
    paths = [f"c{number}.{suffix}" for number, (suffix, _, _) in enumerate(cases)]
    old, new = ({p: own[n].encode() for p, own in zip(paths, cases, strict=True)} for n in (1, 2))
    ahead = {f"next_{path}": source for path, source in new.items()}  # so parsers start only once
    with project(root, old | ahead) as engine:
        for start in range(0, len(paths), 50):
            about = [f"{path}::f" for path in paths[start : start + 50]]
            engine.ingest_fact(f"From {start}", about=about)
        write(root, new)
        engine.update()
        engine.export("log", root / "log.jsonl")
        ties = [tie for memory in engine.memories() for tie in memory.about]
    states = {tie.symbol.partition("::")[0]: tie.state for tie in ties}
    return {case: states[path] for case, path in zip(cases, paths, strict=True)}


def test_layout_is_no_change_and_logic_is(tmp_path):
    expected = dict.fromkeys(LAYOUT, "current") | dict.fromkeys(LOGIC, "changed")
    assert states_after(tmp_path, list(expected)) == expected
    # Users' logs hold these. If the cases are the same and this is not, raise `prints.VERSION`.
    hashes = re.findall(rb'"version":1,"hash":"(\w+)"', (tmp_path / "log.jsonl").read_bytes())
    assert (len(hashes), zlib.crc32(b"".join(hashes))) == (len(expected), 1022474409)


def test_parentheses_matter_just_where_they_do_to_python(tmp_path):
    chance = random.Random(0)
    binary = ["+", "-", "*", "/", "|", "&", "<<", "<", "==", "in", "is not", "**", "if t else"]

    def pair(depth):
        """One run of tokens, with parentheses in two random ways."""
        if not depth:
            return "a", "a"
        left, right = pair(chance.randrange(depth)), pair(depth - 1)
        form = chance.choice([*(f"{{}} {own} {{}}" for own in binary), "{}.x + {}", "{} * -{}"])
        return [
            chance.choice(["{}", "({})"]).format(form.format(*sides))
            for sides in zip(left, right, strict=True)
        ]

    expected = {}
    for _ in range(100):
        old, new = (f"def f(): return {own}" for own in pair(3))
        is_same = ast.dump(ast.parse(old)) == ast.dump(ast.parse(new))
        expected["py", old, new] = "current" if is_same else "changed"
    assert states_after(tmp_path, list(expected)) == expected


WALK = """
def walk(tree, visit):
    for branch in sorted(tree.branches, key=weight):
        visit(branch.leaf, cache.walk)
        walk(branch, visit)
    return tree.height + 1
"""
EDITED = WALK.replace("+ 1", "+ 2")
CART = "class Cart:\n    def total(self): return sum(self.prices)\n    def clear(self): pass\n"
TWINS = {f"{folder}/x.py": f"f = 1  # {folder}" for folder in "bcdefgh"}
OTHER = "def walk(dog):\n    return leash.pull(dog)\n"


def renamed(source):
    return source.replace(" walk(", " climb(")


# What a fact is about, the files then and now, and where it leads.
MOVES = [
    ("walk", {"a.py": WALK}, {"b.py": WALK}, "b.py::walk current"),
    ("walk", {"a.py": WALK}, {"b.py": renamed(WALK)}, "b.py::climb current"),
    ("walk", {"a.py": WALK}, {"b.py": EDITED}, "b.py::walk changed"),
    ("walk", {"a.py": WALK}, {"a.py": renamed(EDITED)}, "a.py::climb guessed"),
    ("walk", {"a.py": WALK}, {"b.py": WALK, "c.py": WALK}, "b.py::walk guessed"),
    ("walk", {"a.py": WALK}, {"b.py": OTHER}, "b.py::walk guessed"),
    ("walk", {"a.py": WALK}, {"b.js": "function walk() {}"}, "a.py::walk gone"),
    ("a.walk", {"a.py": WALK, "b.py": OTHER}, {"b.py": OTHER}, "a.py::walk gone"),
    ("a.walk", {"a.py": WALK, "b.py": WALK}, {"b.py": WALK}, "a.py::walk gone"),
    ("a.walk", {"a.py": WALK, "b.py": WALK}, {"b.py": WALK, "c.py": WALK}, "c.py::walk current"),
    ("f", {"a.py": "def f(x): pass"}, {"b.py": "def g(x): pass"}, "a.py::f gone"),
    ("f", {"a.py": "def f(x): pass"}, {"a.py": "def g(x): pass"}, "a.py::g guessed"),
    ("Cart.clear", {"a.py": CART}, {"b.py": CART}, "b.py::Cart.clear current"),
    ("Cart", {"a.py": CART}, {"b.py": CART.replace("Cart", "Bag")}, "b.py::Bag current"),
    ("total", {"a.py": CART}, {"a.py": CART.replace("Cart", "Bag")}, "a.py::Bag.total current"),
    ("a.py", {"a.py": WALK + CART}, {"b.py": EDITED + CART}, "b.py current"),
    ("a.py", {"a.py": WALK}, {"b.py": WALK}, "b.py current"),
    ("walk", {"a.py": WALK}, {"a.py": WALK.replace(" walk(t", " weight(t")}, "a.py::weight current"),
    ("walk", {"a.py": WALK}, {"a.py": "def z(x):\n    y = f(\n" + WALK}, "a.py::walk unchecked"),
    ("walk", {"a.py": WALK}, {"a.py": WALK + "\0"}, "a.py::walk unchecked"),
    ("a.py", {"a.py": WALK}, {"a.py": CART}, "a.py current"),
    ("a.py", {"a.py": WALK}, {"b.py": CART}, "a.py gone"),
    ("a/x.py::f", TWINS | {"a/x.py": "f = 1"}, TWINS | {"z/x.py": "f = 1"}, "z/x.py::f current"),
]  # fmt: skip


@pytest.mark.parametrize(("about", "before", "after", "expected"), MOVES, ids=range(len(MOVES)))
def test_finding_it_again(checkout, about, before, after, expected):
    engine = checkout(before)
    identifier = engine.ingest_fact(f"Fact {engine.frontier}", about=about).id
    checkout(after).update()
    [tie] = engine.get(identifier).about
    assert f"{tie.symbol} {tie.state}" == expected


def test_an_answer_does_not_depend_on_the_snapshots_before_it(checkout):
    chance, sources = random.Random(0), [WALK, renamed(WALK), EDITED, CART, OTHER, None, None]
    files = {"b.py": WALK, "d.py": CART}
    engine = checkout(files).namespace("history")
    engine.ingest_fact("It is slow", about=["walk", "Cart", "total", "b.py"])
    seen = set()
    for _ in range(40):
        files[chance.choice("abcd") + ".py"] = chance.choice(sources)
        checkout({path: source for path, source in files.items() if source}).update()
        with project(Path(engine.status().code.root)) as fresh:
            assert fresh.namespace("history").get("m1") == engine.get("m1")
        seen |= {tie.state for tie in engine.get("m1").about}
    assert seen == {"current", "changed", "guessed", "gone"}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """One engine for every case, since its cache spares most of them the start of a parser."""
    root = tmp_path_factory.mktemp("checkout")
    sources = {own for _, old, new, _ in MOVES for own in (*old.values(), *new.values())}
    with project(root, {f"{n}.py": source for n, source in enumerate(sources)}) as engine:
        engine.update()

        def holding(files):
            for path in [*root.glob("*.py"), *root.glob("*.js"), *root.glob("?/*.py")]:
                path.unlink()
            write(root, files)
            return engine

        yield holding
