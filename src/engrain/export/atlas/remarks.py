"""The stored nodes of an export, each with the code that it is about."""

from __future__ import annotations

from collections import defaultdict

from msgspec import Struct

from engrain.base.anchors import Tie
from engrain.export.contents import Stored


class Remark(Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    text: str
    key: str | None
    speaker: str | None
    at: str | None
    about: list[Tie]


def remarks_in(stored: Stored) -> list[Remark]:
    ties = defaultdict(list)
    for link in stored.links:
        if link.relation == "about":
            is_sure = link.confidence == "EXTRACTED"
            ties[link.source].append(
                Tie(symbol=link.target, state="current" if is_sure else "changed")
            )
    return [
        Remark(
            id=node.id,
            kind=node.type,
            text=node.text or node.label,
            key=node.key,
            speaker=node.speaker,
            at=node.at,
            about=ties[node.id],
        )
        for node in stored.nodes
    ]
