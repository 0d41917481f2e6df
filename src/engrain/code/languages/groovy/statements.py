"""Writing a Groovy file as Java that has the same definitions and calls on the same lines.

The result is for reading names, not for running: a condition, for one, becomes a statement before
its block. Groovy's own tree-sitter grammar rejects most real files, and Java's reads these.
"""

from __future__ import annotations

from engrain.code.languages.groovy.expressions import (
    UNTYPED,
    Expressions,
    at,
    escaped,
    listed,
    spelled,
    type_end,
)
from engrain.code.languages.groovy.tokens import OPERATOR, STRING, WORD, Scanner, Token

ALIAS = "$as"
"""`import a.B as C` is written `import a.B.$as.C`."""

_MODIFIERS_WORDS = """abstract def default final native private protected public static strictfp
    synchronized transient var volatile"""
_MODIFIERS = frozenset(_MODIFIERS_WORDS.split())
_CLASSES = {"class": "class", "enum": "enum", "interface": "interface", "trait": "interface"}
_CONDITIONS = ("if", "while", "switch", "synchronized")
_DROPPED = (";", "else", "try", "finally", "do")
_CONTINUING_WORDS = """. ?. *. .& ? ?: : && || , = extends implements throws as"""
_CONTINUING = frozenset(_CONTINUING_WORDS.split())
_UNFINISHED = ("new", "extends", "implements", "throws", "as", "in", "instanceof")


def as_java(source: str) -> str:
    scanner, writer = Scanner(source), _Writer()
    writer.statements(scanner.tokens(), None)
    lines: list[list[str]] = [[] for _ in range(source.count("\n") + 1)]
    reached = 0
    for text, line in writer.written:
        reached = max(reached, line)
        lines[reached].append(text)
    if scanner.fault_line is not None:  # so that the file is reported as partly read
        lines[scanner.fault_line].append("#")
    return "\n".join(map(" ".join, lines))


class _Writer(Expressions):
    def body(self, braces: Token, skipped: int = 0, owner: str | None = None) -> None:
        self.put("{", braces.line)
        self.statements(braces.inner[skipped:], owner)
        self.put("}", braces.last_line)

    def statements(self, tokens: list[Token], owner: str | None, index: int = 0) -> None:
        while index < len(tokens):
            after = index if owner is not None else self._control(tokens, index)
            if after == index:
                start = _after_modifiers(tokens, index)
                after = _statement_end(tokens, start)
                self._statement(tokens[index:start], tokens[start:after], owner)
            index = after + (at(tokens, after).text == ";" or after == index)

    def _control(self, tokens: list[Token], index: int) -> int:
        """Write what comes before a statement and governs it, and say where that ends."""
        token, following = tokens[index], at(tokens, index + 1)
        if token.text in _DROPPED:
            return index + 1
        if token.kind == "{" and all(inner.text != "->" for inner in token.inner):
            self.body(token)
            return index + 1
        if token.kind == WORD and following.text == ":":  # a label
            return index + 2
        if token.text == "case":
            end = next(
                (n for n in range(index, len(tokens)) if tokens[n].text in (":", "->")), index
            )
            self._simple(tokens[index + 1 : end])
            return end + 1
        if following.kind != "(":
            return index
        if token.text in _CONDITIONS:
            self._simple(following.inner)
        elif token.text == "for":
            self._loop(following.inner)
        elif token.text == "catch":
            *kinds, name = following.inner or [token]
            caught = spelled([kind for kind in kinds if kind.text not in _MODIFIERS]) or UNTYPED
            self.put(f"try {{}} catch ({caught} {escaped(name)})", token.line)
        else:
            return index
        return index + 2

    def _loop(self, header: list[Token]) -> None:
        texts = [token.text for token in header]
        middle = next((n for n, text in enumerate(texts) if text in ("in", ":")), 0)
        if ";" in texts or not middle:
            self.statements(header, None)
            return
        kind = spelled(header[_after_modifiers(header, 0) : middle - 1]) or UNTYPED
        self.put(f"for ({kind} {escaped(header[middle - 1])} :", header[0].line)
        self.expression(header[middle + 1 :])
        self.put(")")

    def _simple(self, tokens: list[Token], keyword: str = "") -> None:
        self.put(keyword)
        self.expression(tokens)
        self.put(";")

    def _statement(self, modifiers: list[Token], tokens: list[Token], owner: str | None) -> None:
        first = at(tokens, 0)
        if first.text in ("package", "import"):
            words = (f". {ALIAS} ." if token.text == "as" else token.text for token in tokens)
            self.put(f"{' '.join(words)};", first.line)
        elif first.text in _CLASSES and at(tokens, 1).kind == WORD and tokens[-1].kind == "{":
            self._modifiers(modifiers)
            self._class(tokens)
        elif first.kind == "{" and owner is not None:
            self.body(first)
        elif first.text in ("return", "throw", "assert", "break", "continue"):
            self._simple(tokens[1:], "return" * (first.text == "return"))
        elif tokens and not self._declaration(modifiers, tokens, owner):
            self.put("" if owner is None else "{")
            self._simple(tokens)
            self.put("" if owner is None else "}")

    def _modifiers(self, tokens: list[Token]) -> None:
        for index, token in enumerate(tokens):
            end = type_end(tokens, index + 1, any_case=True) if token.text == "@" else 0
            if end > index + 1:
                self.put(f"@{spelled(tokens[index + 1 : end])}", token.line)
            elif token.text in _MODIFIERS:
                self.put("" if token.text in ("def", "var") else token.text, token.line)

    def _class(self, tokens: list[Token]) -> None:
        keyword, name, *header, braces = tokens
        self.put(f"{_CLASSES[keyword.text]} {escaped(name)}", keyword.line)
        joint = "extends"  # an interface has one list of bases
        for token in header:
            if keyword.text == "trait" and token.text in ("extends", "implements"):
                self.put(joint)
                joint = ","
            else:
                self.put(spelled([token]), token.line)
        self.put("{")
        start = self._constants(braces.inner) if keyword.text == "enum" else 0
        self.statements(braces.inner, name.text, start)
        self.put("}", braces.last_line)

    def _constants(self, tokens: list[Token]) -> int:
        index, joint = 0, ""
        while at(tokens, start := _after_modifiers(tokens, index)).kind == WORD:
            is_member = any(token.text in _MODIFIERS for token in tokens[index:start])
            if is_member or (at(tokens, start + 1).kind == WORD and not _breaks(tokens, start + 1)):
                break
            self.put(f"{joint} {escaped(tokens[start])}", tokens[start].line)
            index, joint = start + 1, ","
            if at(tokens, index).kind == "(":
                self.arguments(tokens[index].inner, [])
                index += 1
            if at(tokens, index).kind == "{":
                self.body(tokens[index], owner="")
                index += 1
            if at(tokens, index).text != ",":
                break
            index += 1
        self.put(";")
        return index

    def _declaration(self, modifiers: list[Token], tokens: list[Token], owner: str | None) -> bool:
        """Write a method or variables, if that is what the statement declares."""
        is_certain = bool(modifiers) or owner is not None
        start = 0
        if is_certain and tokens[0].text == "<":  # type parameters
            start = max(type_end([Token(WORD, "T"), *tokens], 0) - 1, 0)
        end = type_end(tokens, start, any_case=is_certain)
        name = at(tokens, end)
        is_method = name.kind in (WORD, STRING) and at(tokens, end + 1).kind == "("
        is_method &= is_certain or tokens[-1].kind == "{"
        is_variable = name.kind == WORD and at(tokens, end + 1).text in ("", "=", ",")
        if end == start or not (is_method or is_variable):
            end, name = start, at(tokens, start)
            is_method = name.kind in (WORD, STRING) and at(tokens, end + 1).kind == "("
            is_variable = name.kind in (WORD, "(") and at(tokens, end + 1).text in ("", "=", ",")
            if not is_certain or not (is_method or is_variable):
                return False
        self._modifiers(modifiers)
        kind = spelled(tokens[start:end]) or UNTYPED * (not is_method or name.text != owner)
        self.put(f"{spelled(tokens[:start])} {kind}", tokens[0].line)
        if is_method:
            self.put(escaped(name), name.line)
            self.parameters(tokens[end + 1].inner)
            if tokens[-1].kind == "{":
                self.body(tokens[-1])
                return True
        else:
            self._variables(tokens[end:])
        self.put(";", tokens[-1].last_line)
        return True

    def _variables(self, tokens: list[Token]) -> None:
        if tokens[0].kind == "(":  # `def (a, b) = pair`
            self.put("".join(f"{escaped(own[-1])}," for own in listed(tokens[0].inner)))
            tokens = [Token(WORD, "$"), *tokens[1:]]
        starts = [0] + [
            index + 1
            for index, token in enumerate(tokens)
            if token.text == ","
            and at(tokens, index + 1).kind == WORD
            and at(tokens, index + 2).text in ("", "=", ",")
        ]
        for start, end in zip(starts, [*starts[1:], len(tokens) + 1], strict=True):
            self.put(f"{',' * bool(start)} {escaped(tokens[start])}", tokens[start].line)
            if value := tokens[start + 2 : end - 1]:
                self.put("=")
                self.expression(value)


def _after_modifiers(tokens: list[Token], index: int) -> int:
    while True:
        token, following = at(tokens, index), at(tokens, index + 1)
        if token.text == "@" and following.text == "interface":
            return index + 1
        if token.text == "@" and following.kind == WORD:
            index = max(type_end(tokens, index + 1, any_case=True), index + 2)
            index += at(tokens, index).kind == "("
        elif token.text in _MODIFIERS and (following.kind != OPERATOR or following.text in "@<"):
            index += 1
        else:
            return index


def _statement_end(tokens: list[Token], start: int) -> int:
    is_import = at(tokens, start).text == "import"  # which may end in `*`
    is_class = at(tokens, start).text in _CLASSES
    for index in range(start, len(tokens)):
        token, before = tokens[index], at(tokens, index - 1)
        if token.text == ";":
            return index
        if index == start:
            continue
        if is_class:
            if before.kind == "{":
                return index
        elif (
            (token.line > before.last_line if is_import else _breaks(tokens, index))
            or (before.text != "." and token.text == "else")
            or (before.kind == "{" and token.kind == WORD and _is_method(tokens, start, index - 1))
        ):
            return index
    return len(tokens)


def _is_method(tokens: list[Token], start: int, body: int) -> bool:
    """Whether a statement so far is names, parameters and a body, which another may follow."""
    header = tokens[start : body - 1]
    return at(tokens, body - 1).kind == "(" and all(t.kind in (WORD, STRING) for t in header)


def _breaks(tokens: list[Token], index: int) -> bool:
    """Whether the line break before a token, if there is one, ends a statement."""
    token, before = tokens[index], tokens[index - 1]
    if token.line == before.last_line or token.text in _CONTINUING:
        return False
    if token.kind == "{" and before.kind in ("(", WORD):
        return False
    if before.kind == OPERATOR:
        return before.text in ("++", "--")
    return before.text not in _UNFINISHED or at(tokens, index - 2).text == "."
