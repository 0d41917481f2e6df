"""The graph as Obsidian notes: one for each file, and one for each thing that is stored."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from hashlib import sha256

from engrain.base.text import escaped, one_line
from engrain.export.contents import Contents, Link, Node

_NAME_BYTES = 120
_UNSAFE = re.compile(r"""[^\w .+@,()-]|^[. ]|[. ]$|^(?=(?i:con|prn|aux|nul|com\d|lpt\d)\b).""")
_NOT_IN_ALIAS = re.compile(r"[^\w .+@,():/-]")
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~=$%&^!{}]")
_BACKWARDS = {"about": "remembered in", "mentions": "described in"}


def notes(contents: Contents) -> Iterator[tuple[str, str]]:
    """Each note's path in the vault, and its text."""
    vault = _Vault(contents)
    for place, nodes in vault.held.items():
        yield f"{place}.md", "".join(vault.lines(nodes))


class _Vault:
    def __init__(self, contents: Contents) -> None:
        self._nodes = {node.id: node for node in contents.nodes}
        self._places = _places(contents.nodes)
        self.held: dict[str, list[Node]] = defaultdict(list)
        self._blocks: dict[str, int] = {}
        for node in contents.nodes:
            self._blocks[node.id] = len(own := self.held[self._place(node)])
            own.append(node)
        self._links: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for link in contents.links():
            self._add(link)

    def _add(self, link: Link) -> None:
        if link.relation != "contains":
            self._links[link.source][link.relation.replace("_", " ")].append(link.target)
        if backwards := _BACKWARDS.get(link.relation):
            self._links[link.target][backwards].append(link.source)

    def lines(self, nodes: list[Node]) -> Iterator[str]:
        first, *rest = nodes
        yield f"# {_plain(first.source_file or first.label)}\n\n"
        said = (first.type, first.key, first.speaker, first.at and first.at[:10])
        yield f"{_plain(', '.join(filter(None, said)))}\n\n"
        if first.text:
            fence = "`" * max([2, *map(len, re.findall("`+", first.text))]) + "`"
            yield f"{fence}text\n{escaped(first.text)}\n{fence}\n\n"
        yield from self._linked(first, "")
        for node in rest:
            line = f", line {where.start_line}" if (where := node.source_location) else ""
            yield f"- **{_plain(node.label)}** ({node.type}{line}) ^s{self._blocks[node.id]}\n"
            yield from self._linked(node, "    ")

    def _linked(self, node: Node, indent: str) -> Iterator[str]:
        for relation, targets in self._links.get(node.id, {}).items():
            yield f"{indent}- {relation} {', '.join(map(self._link, targets))}\n"

    def _link(self, identifier: str) -> str:
        node, block = self._nodes[identifier], self._blocks[identifier]
        alias = _NOT_IN_ALIAS.sub("_", node.label)
        return f"[[{self._place(node)}{f'#^s{block}' * bool(block)}|{alias}]]"

    def _place(self, node: Node) -> str:
        return self._places[_wanted(node)]


def _wanted(node: Node) -> tuple[str, ...]:
    return (
        ("files", *node.source_file.split("/"))
        if node.source_file
        else (node.type, node.id.removeprefix(f"{node.type}:"))
    )


def _places(nodes: list[Node]) -> dict[tuple[str, ...], str]:
    """Names that every file system takes, and that differ by more than their case."""
    places = {own: "/".join(map(_safe, own)) for own in dict.fromkeys(map(_wanted, nodes))}
    uses = Counter(place.casefold() for place in places.values())
    return {
        own: place if uses[place.casefold()] == 1 else f"{place}-{_mark('/'.join(own))}"
        for own, place in places.items()
    }


def _safe(name: str) -> str:
    safe = _UNSAFE.sub("_", name).encode()[:_NAME_BYTES].decode(errors="ignore")
    return name if safe == name else f"{safe}-{_mark(name)}"


def _mark(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:8]


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))
