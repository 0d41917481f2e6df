"""Code in a skill's steps: its names, and which edits leave it the same skill."""

import subprocess
import sys

import pytest

from engrain.code.languages import LANGUAGES
from engrain.skills.snippets import MAX_PARSED, Snippets, client, read_code


def fenced(label, code):
    return f"Do this:\n```{label}\n{code}\n```"


def read(label, code):
    return read_code([fenced(label, code)])


# In each, `AA` and `BB` are locals, and `total` is both a member or a label and a likely local.
TEMPLATES = {
    "python": "def due(AA):\n    BB = vat(AA.total, total=1)\n    return [f'{BB}' for _ in AA]",
    "js": "const AA = load(1); const BB = vat({ total: AA.total }); send(`${BB}`);",
    "ts": "async due(AA: Order) { const BB = vat(AA.total, 1); return BB; }",
    "tsx": "function Due(AA: Order) { const BB = vat(AA.total, 1); return <p total={BB} />; }",
    "java": "Order AA = load(1); int BB = vat(AA.total); send(BB, total());",
    "c#": "var AA = Load(1); var BB = vat(total: AA.total); Send(new Bill { total = BB });",
    "golang": "AA := load(1)\nBB := vat(AA.total)\nsend(BB)",
    "rs": "let AA = load(1); let BB = vat(AA.total); send(Bill { total: BB });",
    "c": "int due(struct order *AA) { int BB = vat(AA->total, 1); return BB; }",
    "c++": "auto AA = load(1); for (auto& BB : AA.total) { vat(BB); }",
    "kt": "val AA = load(1)\nval BB = vat(total = AA.total)\nsend(BB)",
    "scala": "val AA = load(1)\nval BB = vat(total = AA.total)\nsend(BB)",
    "groovy": "def AA = load(1)\ndef BB = vat(AA.total)\nsend(BB)",
    "php": '$AA = load(1); $BB = vat($AA->total); send("due " . $BB);',
    "rb": 'AA = load(1)\nBB = vat(total: AA.total)\nsend("#{BB}")',
}


@pytest.mark.parametrize("label", TEMPLATES)
def test_locals_layout_and_comments_do_not_count_in_any_language(label):
    def spelled(first, second):
        return TEMPLATES[label].replace("AA", first).replace("BB", second)

    assert len(TEMPLATES) == len(LANGUAGES)
    code, mark = spelled("order", "total"), "#" if label in ("python", "rb") else "//"
    found = read(label, code)
    assert "vat" in found.symbols and "vat" in found.mentions and "order" not in found.symbols
    assert read(label, f"{mark} why\n\n" + spelled("o", "t").replace("(", "( ")) == found
    for old, new in (("1", "2"), ("vat", "duty"), ("total", "net")):
        assert read(label, spelled("o", "t").replace(old, new)).essence != found.essence


@pytest.mark.parametrize(
    ("label", "one", "other"),
    [
        ("py", "x = f('a',\n      b,\n)", 'y = f("a", b)'),
        ("py", "    if a:\n        f()", "if a:\n  f()"),
        ("py", "def f(a): return a\ndef g(a): return a", "def f(x): return x\ndef g(y): return y"),
        ("pycon", ">>> x = f()\n>>> g(x)\n3", "y = f()\ng(y)"),
        ("js", "const n = f(); g({ n })", "const m = f(); g({ n: m })"),
        ("js", "let n; n = f(); g(n)", "let m; m = f(); g(m)"),
        ("cs", "xs.Sum(a => a.N);", "xs.Sum(b => b.N);"),
        ("js", "const { n } = f(); g(n)", "const { n: m } = f(); g(m)"),
        ("php", "<?php function f($a) { return $a; }", "<?php\nfunction f($b) {return $b;}"),
        ("sh", "# why\nmake  test \\\n  -j2 &&\n  ls", "$ make test -j2 && ls"),
    ],
)
def test_the_same(label, one, other):
    assert read(label, one).essence == read(label, other).essence != ""


@pytest.mark.parametrize(
    ("label", "one", "other"),
    [
        ("py", "def f(a, b): return a - b", "def f(a, b): return b - a"),
        ("py", "def f(a): return a", "def g(a): return a"),
        ("py", "if a:\n  f()\n  g()", "if a:\n  f()\ng()"),
        ("py", "f('a b')", "f('a  b')"),
        ("py", "f(order)", "f(invoice)"),
        ("py", "order = fix(order)", "invoice = fix(invoice)"),
        ("py", "def f(a=a): return a", "def f(b=b): return b"),
        ("py", "DEBUG = env()", "TESTING = env()"),
        ("py", "timeout = 30", "retries = 30"),
        ("py", "class A:\n  x = f()", "class A:\n  y = f()"),
        ("py", "x = f()\ng(f'{x=}')", "y = f()\ng(f'{y=}')"),
        ("py", "def f(a, b): return a - b\nf(a=1, b=2)", "def f(b, a): return b - a\nf(a=1, b=2)"),
        ("py", "def f():\n  global a\n  a = 1", "def f():\n  global b\n  b = 1"),
        ("py", "f(a, ((", "f(b, (("),
        ("js", "const n = f(); g({ n })", "const m = f(); g({ m })"),
        ("js", "const { n } = f(); g(n)", "const { m } = f(); g(m)"),
        ("js", "a = f(); g(a)", "b = f(); g(b)"),
        ("php", "$a = f(); g(compact('a'));", "$b = f(); g(compact('a'));"),
        ("js", "export const a = f()", "export const b = f()"),
        (
            "ts",
            "class A { constructor(private a: B) {} }",
            "class A { constructor(private b: B) {} }",
        ),
        ("java", "int a = f(); g(a, a());", "int b = f(); g(b, b());"),
        ("java", "class A { int a = f(); }", "class A { int b = f(); }"),
        ("go", "a := f()\ng(T{a: a})", "b := f()\ng(T{b: b})"),
        (
            "rust",
            'let a = f(); let b = g(); println!("{a}");',
            'let b = f(); let a = g(); println!("{a}");',
        ),
        ("kotlin", 'val a = f()\nval b = g()\nh("$a")', 'val b = f()\nval a = g()\nh("$a")'),
        ("groovy", 'def a = f()\ndef b = g()\nh("$a")', 'def b = f()\ndef a = g()\nh("$a")'),
        ("ruby", "a = f(1)\ng(a:)", "b = f(1)\ng(a:)"),
        ("sh", "echo '$x'", 'echo "$x"'),
        ("sh", "curl a#b", "curl a#c"),
        ("sh", "cat <<E\n# a\nE", "cat <<E\n# b\nE"),
    ],
)
def test_not_the_same(label, one, other):
    assert read(label, one).essence != read(label, other).essence


@pytest.mark.parametrize(
    ("label", "code", "symbols", "mentions"),
    [
        (
            "python",
            "from shop.tax import vat as v\nprint(helper(v(len(x.get()))))",
            "helper vat",
            "shop.tax.vat helper",
        ),
        ("python", "def due(f):\n  def inner(): f()\n  inner()", "due", "due"),
        (
            "python",
            "import json\nfrom yaml import safe_load\nsafe_load(json.dumps(1))",
            "safe_load",
            "yaml.safe_load",
        ),
        ("python", "from numpy import *\nzeros(3)", "zeros", "numpy.zeros"),
        (
            "python",
            "c = Cart()\nc.checkout()\nload().refund()",
            "Cart checkout refund",
            "Cart.checkout Cart",
        ),
        ("python", "def main():\n  os.getcwd()", "", ""),
        ("python", "def due(:\n  pass\nvat(1)", "due vat", "vat due"),
        (
            "js",
            "import { vat } from '../shop/tax.js'; import fs from 'node:fs'; vat(fs.statSync())",
            "vat",
            "shop.tax.vat",
        ),
        (
            "go",
            'import "github.com/acme/shop/tax"\nfunc f() { fmt.Println(tax.Vat()) }',
            "Vat",
            "tax.Vat",
        ),
        ("rust", "use crate::tax::vat;\nvat(String::new());", "vat", "tax.vat"),
        ("java", "import shop.Tax;\nSystem.out.println(Tax.vat(1));", "vat", "shop.Tax.vat"),
        ("php", "use Shop\\Tax;\nTax::vat(strlen($a));", "vat", "Shop.Tax.vat"),
        ("c", "#include <zlib.h>\nvoid f() { deflate(malloc(1)); }", "deflate", ""),
        ("ruby", "orders.each { |o| Mailer.deliver(o) }", "deliver", "Mailer.deliver"),
        ("bash", "cd x && A=1 sudo ./bin/deploy.sh 2>&1 | jq 'a | b' # c | d", "deploy.sh jq", ""),
        ("console", "$ pytest -q\nfailed (1 test)\n$ git push", "pytest git", ""),
        ("{.Python title=x}", "vat(1)", "vat", "vat"),
        ("", "const due = vat(1);", "vat", "vat"),
        ("", "due := tax.Vat(1)", "Vat", "tax.Vat"),
        ("", "$ make test", "make", ""),
    ],
)
def test_names(label, code, symbols, mentions):
    found = read(label, code)
    assert (found.symbols, found.mentions) == (tuple(symbols.split()), tuple(mentions.split()))


def test_later_steps_see_the_imports_and_variables_of_earlier_ones():
    def steps(name, used):
        first = f"from shop import Cart, vat\n{name} = Cart()"
        return [fenced("py", first), fenced("py", f"vat({used}.checkout())")]

    found = read_code(steps("cart", "cart"))
    assert found.mentions == ("shop.Cart", "shop.vat", "shop.Cart.checkout")
    assert (
        found.essence == read_code(steps("c", "c")).essence != read_code(steps("c", "cart")).essence
    )


def test_prose_counts_but_for_its_whitespace():
    code = fenced("py", "vat(1)")
    essence = read_code(["Open the  cart.", code]).essence
    assert (
        read_code(["Open\nthe cart. ", "Do this:\n\n  ~~~python\n  vat(1)\n  ~~~"]).essence
        == essence
    )
    assert essence not in (
        read_code(["Shut the cart.", code]).essence,
        read_code([code, "Open the cart."]).essence,
    )
    assert (
        len({read_code([code, fenced("yaml", text)]).essence for text in ("a:\n b:", "a:\nb:")})
        == 2
    )


def test_a_step_may_be_bare_code():
    assert read_code(["def due(order):\n    return vat(order)"]) == read_code(
        ["```py\ndef due(o): return vat(o)\n```"]
    )


@pytest.mark.parametrize(
    "step",
    [
        "Call vat(order), then `refund()`.",
        "import the data (all of it)",
        "vat(order) gives the tax",
        "if it fails (it may), retry:",
        "file(s)",
        "let x = the total (net of tax), then go on",
        fenced("json", '{"a": 1}'),
        fenced("", "Error (code 3): it failed"),
    ],
)
def test_prose_is_not_code(step):
    assert read_code([step]) == Snippets()


def test_prose_loads_no_parser():
    program = (
        "import sys; from engrain.skills.snippets import read_code; read_code(['Run it (twice).']);"
        "print([m for m in sys.modules if m.startswith(('tree_sitter', 'markdown_it', 'numpy'))])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


@pytest.mark.parametrize(
    "code",
    ["vat(1)\n" * MAX_PARSED, "vat(1)\n" * (MAX_PARSED // 6), "f(" + "lambda: " * 200 + "1)"],
    ids=len,
)
def test_code_that_is_too_large_or_deep_counts_as_written(code):
    one, other = (
        read_code([fenced("sh", "make"), fenced("py", gap + code)]) for gap in ("", "#\n")
    )
    assert one.symbols == ("make",) and one.essence != other.essence


def test_a_parse_that_overruns_costs_only_the_names(monkeypatch, caplog):
    monkeypatch.setattr(client, "SECONDS_PER_SKILL", 0.001)
    monkeypatch.setattr(client, "_client", client._Client())
    found = read("scala", "vat(1)")
    assert found.essence and not found.symbols
    assert "kept as text" in caplog.text
