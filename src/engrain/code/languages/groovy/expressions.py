"""Writing Groovy's expressions as Java that has the same names and calls on the same lines."""

from __future__ import annotations

from abc import ABC, abstractmethod

from engrain.code.languages.groovy.tokens import NUMBER, OPERATOR, STRING, WORD, Token

ESCAPE = "$$"
"""Before the hexadecimal of a name that Java would not accept."""
OPTIONAL = "$"
"""The annotation that holds a parameter's default value."""
UNTYPED = "var"

_PRIMITIVES_WORDS = """boolean byte char double float int long short void"""
_PRIMITIVES = frozenset(_PRIMITIVES_WORDS.split())
_RESERVED_WORDS = """abstract assert break case catch class continue default do else enum extends
    final finally for if implements import instanceof interface native new package private
    protected public return static strictfp switch synchronized throw throws transient try
    volatile while yield exports module open opens permits provides record requires sealed to
    transitive uses when with _"""
_RESERVED = _PRIMITIVES | frozenset(_RESERVED_WORDS.split())
_DOTS = {".": ".", "?.": ".", ".@": ".", "?.@": ".", "*.": "[0].", ".&": "::", "::": "::"}
_IN_TYPE_ARGUMENTS = frozenset(["<", ">", ",", ".", "?", "&", "["])
_NOTHING = Token(OPERATOR, "")


def at(tokens: list[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else _NOTHING


def type_end(tokens: list[Token], start: int, any_case: bool = False) -> int:
    """Where a type ends, or `start` if none begins there. As in Groovy, a capital marks one."""
    end = start
    while at(tokens, end).kind == WORD and at(tokens, end + 1).text == ".":
        end += 2
    last = at(tokens, end)
    if last.kind != WORD or not (any_case or last.text[0].isupper() or last.text in _PRIMITIVES):
        return start
    end += 1
    if at(tokens, end).text == "<":
        depth = 0
        for index in range(end, len(tokens)):
            token = tokens[index]
            if token.kind != WORD and token.text not in _IN_TYPE_ARGUMENTS:
                break
            depth += (token.text == "<") - (token.text == ">")
            if not depth:
                end = index + 1
                break
    while at(tokens, end).kind == "[" and not tokens[end].inner:
        end += 1
    return end


def listed(tokens: list[Token]) -> list[list[Token]]:
    """What stands between commas, other than those of a type's arguments."""
    items: list[list[Token]] = [[]]
    within_type = 0
    for index, token in enumerate(tokens):
        if token.text in ("new", "as"):
            within_type = type_end(tokens, index + 1)
        if token.text == "," and index >= within_type:
            items.append([])
        else:
            items[-1].append(token)
    return [item for item in items if item]


def spelled(tokens: list[Token]) -> str:
    """A type, which Java spells the same way."""
    return " ".join("[]" if token.kind == "[" else token.text for token in tokens)


def escaped(token: Token) -> str:
    if token.kind == WORD and token.text not in _RESERVED:
        return token.text
    return ESCAPE + token.text.lstrip("'\"").encode().hex()


def starts_operand(token: Token) -> bool:
    return token.kind in (WORD, STRING, NUMBER) and token.text not in ("as", "in", "instanceof")


class Expressions(ABC):
    """Every binary operator becomes `+`, as none of them says anything of a type."""

    def __init__(self) -> None:
        self.written: list[tuple[str, int]] = []  # with the line to have reached by then

    @abstractmethod
    def body(self, braces: Token, skipped: int = 0, owner: str | None = None) -> None:
        """Write a block less its first tokens, or the members of the class that is named."""

    def put(self, text: str, line: int = 0) -> None:
        self.written.append((text, line))

    def expression(self, tokens: list[Token]) -> None:
        index, joint, is_first = 0, "", True
        while index < len(tokens):
            token = tokens[index]
            if token.kind == OPERATOR or token.text == "in":
                index += 1
            elif token.text == "instanceof":
                index = self._type_test(tokens, index + 1, joint)
            else:
                self.put(joint)
                index = self._chain(tokens, index, may_command=is_first)
                is_target = not joint and self.written[-1][0][-1:] not in ')"}0123456789'
                is_first = at(tokens, index).text == "="
                joint = "=" if is_first and is_target else "+"
        if not joint:
            self.put("null")

    def _type_test(self, tokens: list[Token], start: int, joint: str) -> int:
        end = type_end(tokens, start, any_case=True)
        if joint and end > start:
            self.put(f"instanceof {spelled(tokens[start:end])}", tokens[start].line)
        return end

    def _chain(self, tokens: list[Token], index: int, may_command: bool) -> int:
        """An operand and all the members, calls and subscripts that follow it."""
        start, is_named = len(self.written), tokens[index].kind == WORD
        self.put("")  # for the brackets of casts
        is_named &= tokens[index].text != "new"
        index = self._operand(tokens, index)
        while True:
            token, following = at(tokens, index), at(tokens, index + 1)
            if token.text in _DOTS and following.kind != OPERATOR:
                self.put(_DOTS[token.text])
                is_plain = following.kind == WORD or not following.inner
                self.put(escaped(following) if is_plain else "$", following.line)
                index, is_named = index + 2, _DOTS[token.text] != "::"
                continue
            if token.kind in ("(", "{"):
                self.put("" if is_named else ".call")
                index = self._call(tokens, index)
            elif token.kind == "[":
                self.put("[")
                self.expression(token.inner)
                self.put("]", token.last_line)
                index += 1
            elif token.text == "as" and (end := type_end(tokens, index + 1, True)) > index + 1:
                cast = f"(({spelled(tokens[index + 1 : end])}) {self.written[start][0]}"
                self.written[start], index = (cast, 0), end
                self.put(")")
            elif may_command and is_named and starts_operand(token):  # a call with no brackets
                self.arguments(tokens[index:], [])
                return len(tokens)
            else:
                return index
            is_named = False

    def _operand(self, tokens: list[Token], index: int) -> int:
        token, following = tokens[index], at(tokens, index + 1)
        if token.text == "new" and (end := type_end(tokens, index + 1, True)) > index + 1:
            return self._creation(tokens, index + 1, end)
        if token.kind == WORD:
            self.put("int.class" if token.text in _PRIMITIVES else escaped(token), token.line)
        elif token.kind == "(":
            is_type = token.inner and type_end(token.inner, 0) == len(token.inner)
            self.put("(", token.line)
            if is_type and starts_operand(following):
                self.put(f"({spelled(token.inner)})")
                index = self._chain(tokens, index + 1, may_command=False) - 1
            else:
                self.expression(token.inner)
            self.put(")", token.last_line)
        elif token.kind == "{":
            self.put("(" * (len(tokens) > 1))
            self._closure(token)
            self.put(")" * (len(tokens) > 1))
        elif token.kind == "[":
            self._collection(listed(token.inner), token.line)
            self.put(" ", token.last_line)
        elif token.inner:
            self._collection([part.inner for part in token.inner], token.line)
            self.put(" ", token.last_line)
        else:
            self.put('""', token.line)
            self.put(" ", token.last_line)
        return index + 1

    def _creation(self, tokens: list[Token], start: int, end: int) -> int:
        given = at(tokens, end)
        if given.kind != "(":  # an array
            self.put("null", tokens[start].line)
            return end
        self.put(f"new {spelled(tokens[start:end])}", tokens[start].line)
        self.arguments(given.inner, [], given.last_line)
        if at(tokens, end + 1).kind != "{":
            return end + 1
        self.body(tokens[end + 1], owner="")
        return end + 2

    def _call(self, tokens: list[Token], index: int) -> int:
        first = tokens[index]
        start = end = index + (first.kind == "(")
        while at(tokens, end).kind == "{":
            end += 1
        given = first.inner if first.kind == "(" else []
        self.arguments(given, tokens[start:end], tokens[end - 1].last_line)
        return end

    def arguments(self, tokens: list[Token], closures: list[Token], last_line: int = 0) -> None:
        """Named arguments are one map, which is written where the first of them is."""
        given = [*listed(tokens), *([closure] for closure in closures)]
        named = [argument for argument in given if _is_entry(argument)]
        joint = ""
        self.put("(")
        for argument in given:
            if not _is_entry(argument):
                self.put(joint)
                self.expression(argument)
            elif argument is named[0]:
                self.put(joint)
                self._collection(named, 0)
            joint = ","
        self.put(")", last_line)

    def _collection(self, items: list[list[Token]], line: int) -> None:
        self.put("(new int[] {", line)
        for item in items:
            self.expression(item[2:] if _is_entry(item) and item[0].kind == WORD else item)
            self.put(",")
        self.put("})")

    def _closure(self, braces: Token) -> None:
        texts = [token.text for token in braces.inner]
        arrow = texts.index("->") if "->" in texts else -1
        if arrow < 0:
            self.put("it ->", braces.line)
        else:
            self.put("", braces.line)
            self.parameters(braces.inner[:arrow])
            self.put("->")
        self.body(braces, arrow + 1)

    def parameters(self, tokens: list[Token]) -> None:
        self.put("(")
        index, joint = 0, ""
        while index < len(tokens):
            self.put(joint)
            index, joint = self._parameter(tokens, index) + 1, ","
        self.put(")")

    def _parameter(self, tokens: list[Token], index: int) -> int:
        while tokens[index:] and tokens[index].text in ("@", "final", "def"):
            if tokens[index].text == "@":
                index = max(type_end(tokens, index + 1, any_case=True) - 1, index)
                index += at(tokens, index + 1).kind == "("
            index += 1
        end = type_end(tokens, index, any_case=True)
        is_spread = at(tokens, end).text == "..."
        if at(tokens, end + is_spread).kind != WORD:
            end = index
        kind, name = spelled(tokens[index:end]) or UNTYPED, end + is_spread
        last = next((n for n in range(name, len(tokens)) if tokens[n].text == ","), len(tokens))
        if at(tokens, name + 1).text == "=":
            self.put(f"@{OPTIONAL}((")
            self.expression(tokens[name + 2 : last])
            self.put("))")
        if is_spread or (kind.endswith("[]") and last == len(tokens)):  # so is a last array
            kind = f"{kind if is_spread else kind[:-2]} ..."
        self.put(f"{kind} {escaped(at(tokens, name))}", at(tokens, name).line)
        return last


def _is_entry(tokens: list[Token]) -> bool:
    return at(tokens, 1).text == ":"
