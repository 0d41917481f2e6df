"""Finding the `instanceof` test that must have held where a variable is used."""

from __future__ import annotations

import re
from bisect import bisect_left

from tree_sitter import Node

from engrain.code.languages.syntax import part, text

_TEST = re.compile(rb"(?<![\w>$-])(\$\w+(?:->\w+)?)\s+(instanceof)\b")
_CONDITIONALS = ("if_statement", "else_if_clause", "while_statement", "conditional_expression")
_MAX_TESTS = 5  # the latest ones that are tried
_MAX_TERMS = 20  # of one condition
_LEAVES = ("return_statement", "continue_statement", "break_statement", "exit_statement")


class Guards:
    def __init__(self, source: bytes) -> None:
        self._tests: dict[bytes | None, list[int]] = {}
        for found in _TEST.finditer(source):
            self._tests.setdefault(found[1], []).append(found.start(2))

    def class_of(self, variable: Node) -> Node | None:
        if variable.type not in ("variable_name", "member_access_expression"):
            return None
        tests, byte, around = self._tests.get(variable.text, []), variable.start_byte, variable
        for start in reversed(tests[: bisect_left(tests, byte)][-_MAX_TESTS:]):
            while around.start_byte > start and around.parent:
                around = around.parent
            test = around.named_descendant_for_byte_range(start, start + 1)
            if test and test.type == "binary_expression" and _holds_at(test, byte):
                return part(test, "right")
        return None


def _holds_at(test: Node, byte: int) -> bool:
    when = True  # the value of `test`, as it grows, from which the first test follows
    for _ in range(_MAX_TERMS):
        if (around := test.parent) is None:
            break
        operator = text(part(around, "operator"))
        if around.type in _CONDITIONALS and part(around, "condition") == test:
            return _branch_covers(around, when, byte)
        if around.type == "unary_op_expression" and text(around.child(0)) == "!":
            when = not when
        elif operator in (("&&", "and") if when else ("||", "or")):
            if byte < around.end_byte:
                return True
        elif around.type != "parenthesized_expression":
            break
        test = around
    return False


def _branch_covers(conditional: Node, when: bool, byte: int) -> bool:
    if (body := part(conditional, "body")) is None:
        return False
    if when:
        return body.start_byte <= byte < body.end_byte
    last = part(body, -1) if body.type == "compound_statement" else body
    leaves = last and (last.type in _LEAVES or text(last).startswith("throw"))
    reach = conditional.parent if leaves and conditional.parent else conditional
    return body.end_byte <= byte < reach.end_byte
