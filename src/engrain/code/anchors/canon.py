"""One spelling for all the ways in which formatters lay out the same code.

Stored hashes rest on this module and those that it imports: any change to what it returns needs a
new `prints.VERSION`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from engrain.code.anchors.dialects import JAVASCRIPT, PYTHON, RUST, Dialect
from engrain.code.anchors.grouping import BREAK, Group, Item, calls, ungrouped
from engrain.code.anchors.tokens import LINE, STRING, is_word, tokens_of

MAX_DEPTH = 100
"""Brackets that are nested deeper count as plain tokens, which bounds the recursion."""

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_CLAUSES = ("if", "elif", "else", "for", "while", "try", "except", "finally", "with", "case")
_COMPOUND = (*_CLAUSES, "def", "class", "async")
_BEFORE_A_TUPLE = (BREAK, "=", "+=", "return", "yield", "for", "del", "with", "import")
_AFTER_A_TUPLE = (BREAK, "=", ":")


def canonical(source: str, dialect: Dialect) -> list[str]:
    items = _nested(tokens_of(LINE + source, dialect), dialect)
    if dialect is PYTHON:
        return list(_flat(item for statement in _statements(items) for item in statement))
    return list(_flat(_tidied(items, "{", dialect)))


def _nested(tokens: Iterable[str], dialect: Dialect) -> list[Item]:
    """Each pair of brackets as a group, with its contents tidied."""
    open_ = [Group("", [])]
    for token in tokens:
        opener, items = open_[-1]
        if token in _CLOSERS and len(open_) < MAX_DEPTH:
            open_.append(Group(token, []))
        elif token == _CLOSERS.get(opener):
            open_.pop()
            around = open_[-1].items
            if items[-1:] == [","] and not _makes_a_tuple(opener, items, around, dialect):
                items.pop()
            around.append(Group(opener, _tidied(items, opener, dialect)))
        elif token[0] == STRING and dialect.joins_strings and items and _is_string(items[-1]):
            items[-1] = f"{items[-1]}{token[1 + dialect.free_quotes :]}"
        elif token[0] != LINE or not opener:
            items.append(token)
    return [item for group in open_ for item in (group.opener, *group.items) if item]


def _makes_a_tuple(opener: str, items: list[Item], before: list[Item], dialect: Dialect) -> bool:
    """Whether a trailing comma is what tells `(x,)` from `(x)`."""
    if dialect not in (PYTHON, RUST) or opener == "{" or items.count(",") > 1:
        return False
    is_applied = calls(before, dialect) or before[-1:] in (["import"], ["with"])
    return not is_applied if opener == "(" else is_applied and dialect is PYTHON


def _tidied(items: list[Item], opener: str, dialect: Dialect) -> list[Item]:
    if dialect is PYTHON:
        items = _loops_marked(items)
    elif dialect is JAVASCRIPT:
        items = list(_javascript(items, opener))
    elif dialect is RUST:
        items = list(_rust(items))
    items = ungrouped(items, dialect)
    if opener == "(" and len(items) == 1 and isinstance(only := items[0], Group):
        is_doubled = only.opener == "(" and "," not in only.items and only.items
        items = only.items if is_doubled else items
    dropped = {";"} if dialect.optional_semicolons and opener != "(" else set()
    if opener == "{" and (dialect is JAVASCRIPT or (dialect is RUST and "=>" in items)):
        dropped.add(",")  # a type's members take either mark, and a block's arm may take none
    ends = (">", ">>", ";")
    return [
        item
        for item, following in zip(items, [*items[1:], BREAK], strict=False)
        if isinstance(item, Group) or not (item in dropped or (item == "," and following in ends))
    ]


def _javascript(items: list[Item], opener: str) -> Iterator[Item]:
    for place, item in enumerate(items):
        before = items[place - 1] if place else BREAK
        after = items[place + 1] if place + 1 < len(items) else BREAK
        if item == "export" or (item == "default" and before == "export"):
            continue  # it comes with a move to another file
        if item in ("|", "&") and before in (BREAK, "=", ":", "<", ",", "=>", "as", "extends"):
            continue  # before the first type of a union
        if item == Group("{", [f"{STRING}  "]):  # the space at the end of a line of JSX
            continue
        if item == Group("(", []) and _ends_a_creation(items, place):
            continue
        is_key = opener == "{" and after in (":", "?") and before not in ("?", "case")
        if is_key and _is_string(item) and isinstance(item, str) and item[2:].isidentifier():
            item = item[2:]
        yield item


def _ends_a_creation(items: list[Item], place: int) -> bool:
    """`new a.B()` is `new a.B`."""
    while place > 2 and items[place - 2] == ".":
        place -= 2
    return place > 1 and items[place - 2] == "new"


def _rust(items: list[Item]) -> Iterator[Item]:
    """rustfmt adds and removes the braces around an arm's or a closure's one expression."""
    for place, item in enumerate(items):
        after = items[place + 1] if place + 1 < len(items) else BREAK
        is_body = place and items[place - 1] in ("=>", "|", "||")
        if is_body and isinstance(item, Group) and item.opener == "{" and ";" not in item.items:
            yield from item.items or [item]
            yield from [","] * (items[place - 1] == "=>" and after != ",")
        elif item == ";" and not after and _leaves(items[:place]):
            continue
        elif not (item == "," and isinstance(after, Group) and after.opener == "{"):  # of `where`
            yield item


def _leaves(statements: list[Item]) -> bool:
    """Whether the last of them jumps, so that its semicolon changes nothing."""
    for item in reversed(statements):
        if item in (";", "return", "break", "continue"):
            return item != ";"
    return False


def _statements(items: list[Item]) -> Iterator[list[Item]]:
    """Python's, each after its depth. Those that do nothing, as docstrings, are left out."""
    margins: list[int] = []
    for margin, *line in _split(items, LINE):
        if not line:
            continue
        width = len(str(margin).expandtabs())
        margins = [*(outer for outer in margins if outer < width), width]
        colon = line.index(":") + 1 if ":" in line and _is_compound(line) else 0
        body = [own[1:] for own in _split([";", *line[colon:]], ";")]
        for number, statement in enumerate([line[:colon], *body]):
            is_idle = len(statement) == 1 and (statement == ["pass"] or _is_string(statement[0]))
            if statement and not is_idle:
                yield [f"{LINE}{len(margins) + bool(colon and number)}", *_statement(statement)]


def _is_compound(line: list[Item]) -> bool:
    is_annotated = line[1:2] in ([":"], ["="], ["."]) and line[0] == "case"
    return line[0] in _COMPOUND and not is_annotated


def _statement(items: list[Item]) -> list[Item]:
    if items[0] == "class" and items[-2:] == [Group("(", []), ":"]:
        del items[-2]
    if items[-1] == "," and items.count(",") > 1:
        items.pop()
    opening: list[Item] = [items.pop(0), BREAK] if items[0] == "if" else []
    items, bare = ungrouped(_loops_marked(items), PYTHON), opening
    for place, item in enumerate(items):
        before = items[place - 1] if place else BREAK
        after = items[place + 1] if place + 1 < len(items) else BREAK
        is_tuple = isinstance(item, Group) and item.opener == "(" and item.items
        stands_alone = before in _BEFORE_A_TUPLE and after in _AFTER_A_TUPLE
        bare += item.items if is_tuple and stands_alone and isinstance(item, Group) else [item]
    return bare


def _loops_marked(items: list[Item]) -> list[Item]:
    """The `in` of a loop is no comparison."""
    marked: list[Item] = []
    in_target = False
    for item in items:
        marked += [BREAK, item, BREAK] if in_target and item == "in" else [item]
        in_target = item == "for" or (in_target and item != "in")
    return marked


def _split(items: list[Item], mark: str) -> list[list[Item]]:
    """The runs that each start with a token that starts with the mark."""
    runs: list[list[Item]] = []
    for item in items:
        if not runs or (isinstance(item, str) and item.startswith(mark)):
            runs.append([])
        runs[-1].append(item)
    return runs


def _is_string(item: Item) -> bool:
    return isinstance(item, str) and item.startswith(STRING)


def _flat(items: Iterable[Item]) -> Iterator[str]:
    for item in items:
        if isinstance(item, Group):
            yield from (item.opener, *_flat(item.items), _CLOSERS[item.opener])
        elif item and not is_word(item) and item[0] not in (STRING, LINE):
            yield from item  # sign by sign, as `> >` closes what `>>` does
        elif item:
            yield item
