"""Checking a language's edges against small projects, each written as one string.

A line `--- path` starts a file. A comment `-> a, b` names every call, base and override on its
line, and no others. A name is a symbol's id, or its last part if it is in the same file, and then:

    ?   an inferred edge         (overrides)    ^ before the name
    ??  an ambiguous one         (implements)   + before the name

A reference (& before the name) or an import (< before it) is checked only where it is written.
"""

import re
from textwrap import dedent

from helpers import graph_of

_MARKS = {"EXTRACTED": "", "INFERRED": "?", "AMBIGUOUS": "??"}
_SIGNS = {
    "calls": "",
    "inherits": "",
    "overrides": "^",
    "implements": "+",
    "references": "&",
    "imports": "<",
}


def files_of(case):
    _, *parts = re.split(r"^--- (\S+)\n", dedent(case).rstrip() + "\n", flags=re.MULTILINE)
    return {path: text.encode() for path, text in zip(parts[::2], parts[1::2], strict=True)}


def check_edges(root, case):
    files, expected = files_of(case), set()
    for path, source in files.items():
        for number, line in enumerate(source.decode().split("\n"), 1):
            comment = re.search(r"(?:#|//) -> (.*)", line)
            for sign, name in re.findall(r"([\^+&<]?)(.+?)(?:, |$)", comment[1] if comment else ""):
                is_whole = "::" in name or name.rstrip("?") in files
                expected.add((path, number, sign + (name if is_whole else f"{path}::{name}")))
    found = {
        (
            link["source"].partition("::")[0],
            line,
            sign + link["target"] + _MARKS[link["confidence"]],
        )
        for link in graph_of(root, files)["links"]
        if (sign := _SIGNS.get(link["relation"])) is not None
        for line in link["lines"]
    }
    missing = sorted(expected - found)
    wrong = sorted(edge for edge in found - expected if edge[2][0] not in "&<")
    assert not missing and not wrong, f"missing: {missing}\nwrong: {wrong}"


def symbols_of(root, case):
    """Each symbol as "name kind first-last", in source order."""
    return [
        "{} {} {start_line}-{end_line}".format(
            node["label"], node["type"], **node["source_location"]
        )
        for node in graph_of(root, files_of(case))["nodes"]
        if node["type"] != "file"
    ]
