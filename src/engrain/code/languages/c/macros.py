"""Rewriting macros, and the declarations that use them, into what the grammar can read.

Nothing is expanded, and every line stays where it was.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import combinations

from tree_sitter import Language, Parser

from engrain.code.languages.c.conditionals import DIRECTIVE, STRING, blank, flattened

# The return types that mark a rewritten function.
MACRO = "__macro__"  # was `#define F(x) ...`
GENERATED = "__generated__"  # was `F(x) { ... }`
TEST = "__test__"  # was `TEST(A, B) { ... }`
DOT = "$"  # in the names of those last two

MAX_HEAD = 2_000
"""A longer declaration is left as it is, as each attempt to mend it is a parse."""
MAX_SUSPECTS = 6

_PARENS = r"\((?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\))*+\)"
_CAPITALS = r"\b_?[A-Z][A-Z0-9_]{2,}\b"
_NAME = rf"(?:{_CAPITALS}|\b__\w+\b|\b\w+(?=\(\d+, *\d+\)))"  # the last as in `printflike(1, 2)`
_USE = rf"({_NAME})(\s*{_PARENS})?"
_SUSPECT = re.compile(_USE)
_ONLY_MACROS = re.compile(rf"(?:\s*{_USE})*+\s*")
_TOKEN = re.compile(rf"{DIRECTIVE} | {STRING} | [{{}}();]", re.VERBOSE | re.MULTILINE)
_DEFINE = re.compile(r"#\s*define\s+(\w+)(?:\(([^()]*)\))?(.*)", re.DOTALL)
_EXPORTED = re.compile(
    rf"\b(class|struct|union)((?:\s+{_USE})+)(?=\s+(?!final\b)\w+\s*(?:final\s*)?(?::(?!:)|$))"
)
_GENERATOR = re.compile(rf"\s*([A-Z][A-Z0-9_]{{2,}})\s*({_PARENS})\s*")
_WITH_FIXTURE = re.compile(r"TEST_[FP]$|TYPED_TEST|FIXTURE|_METHOD$")
_LOOP = re.compile(
    rf"(?:(?<=[;{{}}):])|(?<=else))\s*+(?:{_CAPITALS}|\w*for_?each\w*)\s*{_PARENS}(?=\s*[{{\w])"
)
_TYPE_ARGUMENT = re.compile(r"(?<=[(,])(\s*)(?:struct|union)(?=\s+\w+\s*,)")
_CONVENTION = re.compile(rf"(?<=\(){_NAME}(?=\s*\*\s*\w+\s*\)\s*\()")  # `(WINAPI *f)(...)`
_NEW_POINTERS = re.compile(r"(\bnew [\w:<> ]+)\*+(?=\s*\[)")
_OPENS_NAMESPACE = re.compile(r'\b(?:inline\s+)?namespace\b[\s\w:]*$|\bextern\s*"[C+]+"\s*$')
_OPENS_CLASS = re.compile(r"\b(?:class|struct|union)\b(?:[^()=]*|\s+\w+\s*:[^:].*)$", re.DOTALL)


class Rewriter:
    def __init__(self, grammar: Language) -> None:
        self._parser = Parser(grammar)

    def rewritten(self, source: str) -> str:
        return "".join(self._pieces(flattened(source)))

    def _pieces(self, source: str) -> Iterator[str]:
        """A head is a declaration up to its `;` or `{`. Code is any other braces' content."""
        around: list[str] = []  # what opens each enclosing namespace, or "" for a class
        code_depth = parens = 0
        pending: list[str] = []
        done = 0
        for match in _TOKEN.finditer(source):
            token, in_class = match[0].lstrip(), "" in around
            if token[0] == "#":
                pending.append(source[done : match.start()])
                done = match.end()
                if code_depth or in_class or not _ONLY_MACROS.fullmatch("".join(pending)):
                    pending.append(blank(token))
                else:
                    yield blank("".join(pending))[1:] + self._directive(token, around)
                    pending = []
            elif code_depth:
                code_depth += (token == "{") - (token == "}")
                if not code_depth:
                    yield _mended_code("".join(pending) + source[done : match.end()])
                    pending, done = [], match.end()
            elif token in "()":
                parens = max(parens + (1 if token == "(" else -1), 0)
            elif token == ";" or (token in "{}" and not parens):
                head = "".join(pending) + source[done : match.start()]
                if not (token == ";" and source[done - 1] == "}" and head.strip().isidentifier()):
                    head = self._mended(head, token, in_class)
                pending, done, parens = [], match.end(), 0
                if token == "}" and around:
                    around.pop()
                elif token == "{" and (opener := _OPENS_NAMESPACE.search(head)):
                    around.append(" ".join([*opener[0].split(), "{ "]))
                elif token == "{" and _OPENS_CLASS.search(head):
                    around.append("")
                elif token == "{":
                    code_depth, done, token = 1, match.start(), ""
                yield head + token
        yield self._mended("".join(pending) + source[done:], "}", in_class=False)

    def _directive(self, line: str, around: list[str]) -> str:
        if not (define := _DEFINE.match(line)):
            return line.rstrip(" \t") if "include" in line else blank(line)
        name, parameters, body = define.groups()
        if parameters is None:  # with no value it is only a switch, such as an include guard
            lines = "\\\n0" * line.count("\n")
            return f"#define {name} 0{lines}" if body.strip() else blank(line)
        taken = ", ".join(f"{MACRO} {word}" for word in re.findall(r"\w+", parameters))
        code = _mended_code("{" + re.sub(r"\\(?=\n)|(?<!#)#(?!#)", " ", body) + ";}")
        function = f"{MACRO} {name}({taken}){blank(line[: define.start(3)])}{code}"
        if not self._parses(function):  # a fragment of code, which is left unread
            function = f"{MACRO} {name}() {{{blank(line)}}}"
            if not self._parses(function):  # it is named after a keyword
                return blank(line)
        return "}" * len(around) + function + "".join(around)  # a macro is in no namespace

    def _mended(self, head: str, end: str, in_class: bool) -> str:
        """Without the macros that stand for attributes: the fewest that let it be parsed."""
        if len(head) > MAX_HEAD or not _SUSPECT.search(head):
            return head
        if end == "{" and not in_class and (generator := _GENERATOR.fullmatch(head)):
            return _generated(generator)
        if end == "}":
            return blank(head) if _ONLY_MACROS.fullmatch(head) else head
        head = _CONVENTION.sub("", head)
        if end == "{":
            head = _EXPORTED.sub(lambda found: found[1] + blank(found[2]), head)
            is_function = ")" in head and not (
                head.rstrip()[-1] == "=" or _OPENS_CLASS.search(head)
            )
            end = "{}" if is_function else "{};"
        frame = "struct s { %s };" if in_class else "%s"
        return next((own for own in _variants(head) if self._parses(frame % (own + end))), head)

    def _parses(self, code: str) -> bool:
        return not self._parser.parse(code.encode()).root_node.has_error


def _variants(head: str) -> Iterator[str]:
    yield head
    every = list(_SUSPECT.finditer(head))
    suspects = every[:MAX_SUSPECTS]
    spans = [suspect.span() for suspect in suspects]
    choices = [*combinations(spans, 1), *combinations(spans, 2), tuple(s.span() for s in every)]
    choices += [(suspect.span(2),) for suspect in suspects if suspect[2]]  # it stands for a type
    for choice in dict.fromkeys(choices):
        variant = head
        for start, end in reversed(choice):
            variant = variant[:start] + blank(variant[start:end]) + variant[end:]
        yield variant


def _generated(head: re.Match[str]) -> str:
    """A function that is named by the macro's arguments. A fixture's test is one of its methods."""
    macro, given = head.groups()
    words = filter(None, (re.findall(r"\w+", argument) for argument in given.split(",")[:2]))
    names = ["_" * own[0][0].isdigit() + "_".join(own) for own in words]
    if "TEST" not in macro or not names:
        declared = f"{GENERATED} {DOT.join([macro, *names])}"
    else:
        declared = f"{TEST} {('::' if _WITH_FIXTURE.search(macro) else DOT).join(names)}"
    return f"{head.string[: head.start(1)]}{declared}(){blank(head.string[head.start(1) :])}"


def _mended_code(code: str) -> str:
    """A macro that starts a loop, or that brings its own semicolon, becomes a plain call."""
    code = _NEW_POINTERS.sub(r"\1", _TYPE_ARGUMENT.sub(r"\1", code))
    return _LOOP.sub(r"\g<0>;", code)
