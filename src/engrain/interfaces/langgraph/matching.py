"""LangGraph's filters on values, and its conditions on namespaces."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from langgraph.store.base import MatchCondition

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.interfaces.langgraph.naming import Labels

Test = Callable[[Any], bool]

_EQUALITIES = {"$eq": operator.eq, "$ne": operator.ne}
_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def value_test(fields: Mapping[str, Any]) -> Test:
    """Whether a value has these fields. A missing one counts as None."""
    if not isinstance(fields, Mapping):
        raise EngrainError(f"filter must be a dict of fields, not {type(fields).__name__}.")
    tests = {name: _test(wanted) for name, wanted in fields.items()}
    return lambda value: (
        isinstance(value, dict) and all(test(value.get(name)) for name, test in tests.items())
    )


def meets(labels: Labels, condition: MatchCondition) -> bool:
    path = condition.path
    if len(labels) < len(path):
        return False
    start = 0 if condition.match_type == "prefix" else len(labels) - len(path)
    return all(wanted in ("*", label) for wanted, label in zip(path, labels[start:], strict=False))


def _test(wanted: Any) -> Test:
    if isinstance(wanted, Mapping):
        if not any(str(name).startswith("$") for name in wanted):
            return value_test(wanted)
        for name in wanted:
            checks.choice("A filter's operator", name, [*_EQUALITIES, *_ORDERS])
        return lambda value: all(_holds(value, name, other) for name, other in wanted.items())
    if isinstance(wanted, list | tuple):
        tests = list(map(_test, wanted))
        return lambda value: (
            isinstance(value, list)
            and len(value) == len(tests)
            and all(map(operator.call, tests, value))
        )
    return partial(operator.eq, wanted)


def _holds(value: Any, name: str, other: Any) -> bool:
    if name in _EQUALITIES:
        return bool(_EQUALITIES[name](value, other))
    try:
        pair = [own if isinstance(own, int) else float(own) for own in (value, other)]
    except (TypeError, ValueError):
        if not (isinstance(value, str) and isinstance(other, str)):
            return False
        return bool(_ORDERS[name](value, other))
    return bool(_ORDERS[name](*pair))
