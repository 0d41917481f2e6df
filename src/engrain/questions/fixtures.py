"""The users of pytest's fixtures, which take them as parameters and never call them."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache

from engrain.code.graph import CodeGraph

_FIXTURE = re.compile(r"^\s*@(?:\w+\.)*fixture\b", re.MULTILINE)
_DEFINITION = re.compile(
    r"^\s*(?:async\s+)?def\s+\w+(\(.*?\))\s*(?:->|:)", re.MULTILINE | re.DOTALL
)
_RENAMED = re.compile(r"""fixture\([^()]*\bname\s*=\s*["'](\w+)""")
_PARAMETER = re.compile(r"[(,]\s*(\w+)(?=\s*[,:)])")
_USED = re.compile(r"usefixtures\(([^)]*)")
_EVERY_TEST = ""
_AUTOUSE = re.compile(r"\bautouse\s*=\s*True")


def is_conftest(path: str) -> bool:
    return path.rpartition("/")[2] == "conftest.py"


class Fixtures:
    def __init__(self, graph: CodeGraph) -> None:
        self._graph = graph
        self._takers_in = cache(self._read_takers)

    def users(self, node: int) -> list[int]:
        """The functions in its reach that name it, as a parameter or to `usefixtures`."""
        graph, path = self._graph, self._graph.path(node)
        if not graph.in_tests[node] or not path.endswith(".py"):
            return []
        decorators, _ = _header(graph, node)
        if not _FIXTURE.search(decorators):
            return []
        renamed = _RENAMED.search(decorators)
        name = renamed[1] if renamed else graph.symbol(node).name.rpartition(".")[2]
        keys = (name, _EVERY_TEST) if _AUTOUSE.search(decorators) else (name,)
        reach = path.removesuffix("conftest.py") if is_conftest(path) else path
        files = (n for n, own in enumerate(graph.paths) if own.startswith(reach))
        return [
            user
            for takers in map(self._takers_in, files)
            for key in keys
            for user in takers.get(key, ())
            if user != node
        ]

    def _read_takers(self, file: int) -> dict[str, list[int]]:
        graph, takers = self._graph, defaultdict(list)
        first = int(graph.first_nodes[file])
        if not graph.in_tests[first] or not graph.paths[file].endswith(".py"):
            return {}
        for node, symbol in enumerate(graph.symbols_in(file), first):
            decorators, parameters = _header(graph, node)
            is_test = bool(parameters) and symbol.name.rpartition(".")[2].startswith("test")
            if is_test or _FIXTURE.search(decorators):
                marked = re.findall(r"\w+", " ".join(_USED.findall(decorators)))
                for name in (*_PARAMETER.findall(parameters), *marked, *[_EVERY_TEST] * is_test):
                    takers[name].append(node)
        return takers


def _header(graph: CodeGraph, node: int) -> tuple[str, str]:
    """A function's decorators and its parameters."""
    symbol, lines = graph.symbol(node), graph.lines_of(int(graph.file_of[node]))
    if symbol.kind not in ("function", "method"):
        return "", ""
    source = "\n".join(lines[symbol.start_line - 1 : symbol.end_line])
    found = _DEFINITION.search(source)
    return (source[: found.start()], found[1]) if found else ("", "")
