"""Finding the symbol that someone means, from any of the ways that they may spell it."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from engrain.base.arrays import Mask
from engrain.base.errors import EngrainError
from engrain.base.files import as_called
from engrain.base.text import one_line
from engrain.code.documents.markups import markup_of
from engrain.code.extraction import Traits
from engrain.code.graph import CodeGraph
from engrain.code.languages import language_of
from engrain.code.names import NameIndex
from engrain.code.tree import Tree, module_of
from engrain.graph.relations import Relation

_LISTED = 10
_SEPARATORS = re.compile(r"::|->|\\|(?<=\w)#")  # as Rust, C++, PHP and Ruby write a dot
_AT_LINE = re.compile(r"(.+?):([0-9]{1,9})(?:[-:][0-9]+)?")


class Lookup:
    def __init__(self, graph: CodeGraph, root: Path, skipped: Mapping[str, str]) -> None:
        self._graph, self._root, self._skipped = graph, root, skipped
        self._files = graph.files
        self.names = NameIndex(graph)

    def one(self, spelling: str) -> int:
        nodes = self.candidates(spelling.strip()) or self._inherited(spelling.strip())
        if len(nodes) > 1:  # what is defined inside a function is seldom what is meant
            nodes = [node for node in nodes if not self._is_local(node)] or nodes
        if len(nodes) == 1:
            return nodes[0]
        shown = one_line(spelling)
        if nodes:
            nodes.sort(key=lambda node: bool(self._graph.in_tests[node]))
            more = f"\n  and {len(nodes) - _LISTED} more" if len(nodes) > _LISTED else ""
            raise EngrainError(f"'{shown}' is ambiguous. Name one of:{self._listing(nodes)}{more}")
        path = self.from_root(re.split(r":(?::|\d)", spelling.strip())[0])
        for skipped, reason in self._skipped.items():
            if f"{path}/".startswith(f"{skipped}/") or skipped.endswith(f"/{path}"):
                raise EngrainError(f"'{shown}' was skipped by the index: {reason}.")
        if markup_of(path):
            raise EngrainError(
                f"'{shown}' is not code, or is a document that is not indexed. Check it."
            )
        if near := self._near(spelling.strip()):
            raise EngrainError(f"No symbol or file is named '{shown}'. Near:{self._listing(near)}")
        raise EngrainError(
            f"No symbol or file is named '{shown}'. Write it like pkg/mod.py::Class.method, "
            "Class.method, pkg/mod.py or pkg/mod.py:12."
        )

    def place(self, spelling: str) -> tuple[int, int]:
        """The symbol, and the line if one is given, else 0."""
        at_line = _AT_LINE.fullmatch(spelling.strip())
        return self.one(spelling), int(at_line[2]) if at_line else 0

    def candidates(self, spelling: str) -> list[int]:
        graph = self._graph
        if files := self._files_named(spelling):
            return [int(graph.first_nodes[file]) for file in files]
        if at_line := _AT_LINE.fullmatch(spelling):
            files, line = self._files_named(at_line[1]), int(at_line[2])
            long = [file for file in files if line <= graph.symbols_in(file)[0].end_line]
            return [self.at_line(file, line) for file in long or files]
        path, _, name = spelling.removesuffix("()").partition("::")
        if not language_of(path):
            path, name = "", spelling.removesuffix("()")
        name = _SEPARATORS.sub(".", name).strip(".").replace(".prototype.", ".")
        nodes = self.names.named(name.rpartition(".")[2])
        if path:
            files = self._files_named(path)
            nodes = [node for node in nodes if graph.file_of[node] in files]
        exact = [node for node in nodes if graph.symbol(node).name == name]
        if exact and (path or "." in name):
            return exact
        found = [node for node in nodes if f".{self._dotted(node)}".endswith(f".{name}")]
        # A package often exports what one of its modules defines, as with flask.Flask.
        found = found or [node for node in nodes if not path and self._is_exported_as(node, name)]
        found = found or [node for node in nodes if self._is_in_namespace_as(node, name)]
        return self._without_echoes(found)

    def _inherited(self, spelling: str) -> list[int]:
        """`Class.member`, where the member is its nearest base's that has one."""
        owner, _, name = spelling.removesuffix("()").rpartition(".")
        graph, members = self._graph, self.names.named(name)
        classes = self.candidates(owner) if members and owner and not language_of(spelling) else []
        if len(classes) != 1:
            return []
        inherits = graph.links.relation == Relation.INHERITS
        heirs, bases = graph.links.source[inherits], graph.links.target[inherits]
        for node in classes:  # it grows
            if own := [member for member in members if graph.parents[member] == node]:
                return own
            classes += [base for base in bases[heirs == node].tolist() if base not in classes]
        return []

    def _without_echoes(self, nodes: list[int]) -> list[int]:
        """A file that is named after a symbol in it, or a class's constructor, is not a rival."""
        graph, among = self._graph, set(nodes)
        holders = {int(graph.parents[node]) for node in nodes}

        def is_echo(node: int) -> bool:
            if graph.parents[node] < 0:
                return node in holders
            is_constructor = graph.symbol(node).traits & Traits.CONSTRUCTOR
            return bool(is_constructor) and graph.parents[node] in among

        return [node for node in nodes if not is_echo(node)]

    def _is_local(self, node: int) -> bool:
        while (node := int(self._graph.parents[node])) >= 0:
            if self._graph.symbol(node).kind in ("function", "method"):
                return True
        return False

    def _is_in_namespace_as(self, node: int, name: str) -> bool:
        """For a package that is declared in the file, and need not mirror its path."""
        graph = self._graph
        if "." not in name or not name.endswith(own := f".{graph.symbol(node).name}"):
            return False
        shapes = graph.extractions[int(graph.file_of[node])].interface().shapes.values()
        spaces = (shape.whole_name for shape in shapes if shape.kind == "namespace")
        return any(f".{space}{own}".endswith(f".{name}") for space in spaces)

    def _is_exported_as(self, node: int, name: str) -> bool:
        package = name.removesuffix(f".{self._graph.symbol(node).name}")
        module = f".{module_of(self._graph.path(node))}.".replace(".src.", ".").replace("-", "_")
        return package != name and f".{package.removeprefix('crate.')}.".lower() in module.lower()

    def _files_named(self, spelling: str) -> list[int]:
        path = spelling if spelling in self._files else self.from_root(spelling)
        if path in self._files:
            return [self._files[path]]
        if not language_of(path):
            return []
        return [file for known, file in self._files.items() if known.endswith(f"/{path}")]

    def files_called(self, name: str) -> list[int]:
        """The files that have this name, in whatever folder."""
        return [file for path, file in self._files.items() if f"/{path}".endswith(f"/{name}")]

    def within(self, places: Iterable[str], documents: Tree) -> tuple[Mask, Mask]:
        """The symbols, and the sections, in any of these folders, files or patterns."""
        graph, paths = self._graph, [*self._graph.paths, *documents.paths]
        files = np.zeros(len(paths), bool)
        for place in places:
            wanted = self.from_root(place).strip("/")
            found = [
                wanted in ("", ".")
                or f"{own}/".startswith(f"{wanted}/")
                or fnmatchcase(own, wanted)
                for own in paths
            ]
            if found and not any(found):
                raise EngrainError(
                    f"No indexed file is in or matches '{one_line(wanted)}'. Give a folder, a file "
                    "or a pattern such as '*.go', from the project's root."
                )
            files |= np.array(found, bool)
        return files[graph.file_of], files[len(graph.paths) :][documents.file_of]

    def from_root(self, spelling: str) -> str:
        """An absolute path, or one that starts with a dot, is as the shell would take it."""
        path = spelling.replace("\\", "/")
        if Path(path).is_absolute() or path.startswith(("./", "../")):
            with suppress(OSError, ValueError, RuntimeError):
                if (found := as_called(path).resolve()).exists():
                    return found.relative_to(self._root).as_posix()
        return path.removeprefix("./")

    def at_line(self, file: int, line: int) -> int:
        """The innermost symbol that shows the line, or else that spans it."""
        symbols = self._graph.symbols_in(file)
        if not 1 <= line <= symbols[0].end_line:
            raise EngrainError(
                f"{one_line(self._graph.paths[file])} has no line {line}: "
                f"it ends at line {symbols[0].end_line}."
            )
        fits = [
            (any(a <= line <= b for a, b in s.passages), s.start_line <= line <= s.end_line, number)
            for number, s in enumerate(symbols)
        ]
        return int(self._graph.first_nodes[file]) + max(fits)[2]

    def _dotted(self, node: int) -> str:
        module, name = module_of(self._graph.path(node)), self._graph.symbol(node).name
        return f"{module}.{name}" if name else module

    def _near(self, spelling: str) -> list[int]:
        spelling = re.sub(r"(:[0-9]+)+$", "", spelling)
        is_path = "::" not in spelling and ("/" in spelling or language_of(spelling) is not None)
        last = re.split(r"[:./]", module_of(spelling) if is_path else spelling)[-1]
        names = difflib.get_close_matches(last.casefold(), self.names.distinct(), 3, 0.75)
        return [node for name in names for node in self.names.holding(name)[0][:3].tolist()]

    def _listing(self, nodes: list[int]) -> str:
        return "".join(f"\n  {one_line(self._graph.id(node))}" for node in nodes[:_LISTED])
