"""The graph as Cypher statements, which can be run again without doubling anything."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from engrain.export.contents import Contents

_BATCH = 500
_OPENING = "CREATE CONSTRAINT engrain_id IF NOT EXISTS FOR (n:Engrain) REQUIRE n.id IS UNIQUE;\n"
_NODES = "MERGE (n:Engrain {{id: row.id}}) SET n:{}, n += row"
_LINKS = (
    "MATCH (a:Engrain {{id: row.source}}), (b:Engrain {{id: row.target}})\n"
    "MERGE (a)-[r:{}]->(b) SET r.lines = row.lines, r.confidence = row.confidence"
)
_SPELLED = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_SPECIAL = re.compile(r"[\\'\x00-\x1f\x7f-\x9f\u2028\u2029]")


def chunks(contents: Contents) -> Iterator[bytes]:
    statements: dict[str, list[str]] = defaultdict(list)
    for node in contents.nodes:
        statements[_NODES.format(node.type.capitalize())].append(_map(node.flat()))
    for link in contents.links():
        ends = {"source": link.source, "target": link.target}
        row = _map({**ends, "lines": link.lines, "confidence": link.confidence})
        statements[_LINKS.format(link.relation.upper())].append(row)
    yield _OPENING.encode()
    for statement, rows in statements.items():
        for start in range(0, len(rows), _BATCH):
            listed = ",\n".join(rows[start : start + _BATCH])
            yield f"UNWIND [\n{listed}\n] AS row\n{statement};\n".encode()


def _map(values: Mapping[str, object]) -> str:
    return f"{{{', '.join(f'{name}: {_literal(value)}' for name, value in values.items())}}}"


def _literal(value: object) -> str:
    return f"'{_SPECIAL.sub(_spelled, value)}'" if isinstance(value, str) else str(value)


def _spelled(found: re.Match[str]) -> str:
    return _SPELLED.get(found[0]) or f"\\u{ord(found[0]):04x}"
