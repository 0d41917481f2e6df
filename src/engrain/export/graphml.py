"""The graph as GraphML, for Gephi, yEd and NetworkX."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import cache
from xml.sax.saxutils import escape, quoteattr

from engrain.export.contents import Contents

_KEYS = {
    "node": {
        **dict.fromkeys(("label", "type", "source_file", "text", "key", "speaker", "at"), "string"),
        **dict.fromkeys(("start_line", "end_line"), "int"),
    },
    "edge": dict.fromkeys(("relation", "lines", "confidence"), "string"),
}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def chunks(contents: Contents) -> Iterator[bytes]:
    return map(str.encode, _lines(contents))


def _lines(contents: Contents) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, keys in _KEYS.items():
        for name, kind in keys.items():
            yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="directed">\n'
    quoted = cache(lambda text: quoteattr(_legal(text)))
    for node in contents.nodes:
        values = node.flat()
        yield f"<node id={quoted(values.pop('id'))}>{_data(values)}</node>\n"
    for link in contents.links():
        lines = ",".join(map(str, link.lines))
        data = _data({"relation": link.relation, "lines": lines, "confidence": link.confidence})
        yield f"<edge source={quoted(link.source)} target={quoted(link.target)}>{data}</edge>\n"
    yield "</graph>\n</graphml>\n"


def _data(values: Mapping[str, str | int]) -> str:
    return "".join(
        f'<data key="{name}">{_text(str(value))}</data>'
        for name, value in values.items()
        if value != ""
    )


def _text(text: str) -> str:
    return escape(_legal(text), {"\r": "&#13;", "\n": "&#10;"})


def _legal(text: str) -> str:
    """XML has no way to write most control characters, so they are spelled out."""
    return _NOT_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
