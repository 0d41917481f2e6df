"""The overview of the map as a picture, without the tests."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Iterator
from xml.sax.saxutils import escape

from engrain.base.text import counted, one_line
from engrain.export.atlas.layout import LABEL_CHARACTERS
from engrain.export.atlas.remarks import remarks_in
from engrain.export.atlas.results import Atlas, Community, Spot
from engrain.export.atlas.survey import atlas_of
from engrain.export.contents import Contents

MOST_MEMORIES = 40

_MARGIN, _LEAST_WIDTH, _LINE, _LETTER_WIDTH = 110, 760, 20, 8
_NOT_XML = re.compile(r"[\ufffe\uffff]")
_STYLE = """<style>
svg { font: 14px Inter, system-ui, sans-serif }
@media (prefers-color-scheme: dark) { .ground { fill: #0f1218 } text { fill: #e5e8ef } }
</style>
<marker id="tip" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="9" markerHeight="9" \
markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0 8 4 0 8z" fill="#8a93a6"/></marker>
"""


def chunks(contents: Contents) -> Iterator[bytes]:
    return map(str.encode, _lines(contents))


def _lines(contents: Contents) -> Iterator[str]:
    atlas = atlas_of(contents.code.graph)
    shown = [own for own in atlas.communities if not own.is_tests]
    left, top, width, height = _bounds([own.disc for own in shown] or [Spot(0, 0, 0)])
    captions = list(_captions(contents, shown, width // _LETTER_WIDTH))
    box = left, top, width, height + _LINE * (len(captions) + 1)
    yield '<svg xmlns="http://www.w3.org/2000/svg" viewBox="{} {} {} {}">\n'.format(*box)
    yield f"<title>Map of the code</title>\n{_STYLE}"
    yield '<rect class="ground" x="{}" y="{}" width="{}" height="{}" fill="#fff"/>\n'.format(*box)
    roads = [own for own in atlas.roads if not atlas.communities[own.source].is_tests]
    for source, target, edges in roads:
        weight = 0.8 + 4 * math.sqrt(edges / roads[0].edges)
        yield _road(atlas.communities[source].disc, atlas.communities[target].disc, weight)
    for community in shown:
        yield from _community(atlas, community)
    for number, caption in enumerate(captions):
        y = top + height + _LINE * number
        yield f'<text x="{left + _LINE}" y="{y}">{_text(caption)}</text>\n'
    yield "</svg>\n"


def _bounds(discs: list[Spot]) -> tuple[int, int, int, int]:
    left, right = min(x - r for x, _, r in discs), max(x + r for x, _, r in discs)
    top, bottom = min(y - r for _, y, r in discs), max(y + r for _, y, r in discs)
    width = max(round(right - left) + 2 * _MARGIN, _LEAST_WIDTH)
    return round((left + right - width) / 2), round(top) - 30, width, round(bottom - top) + _MARGIN


def _captions(contents: Contents, shown: list[Community], columns: int) -> Iterator[str]:
    files = counted(sum(len(own.files) for own in shown), "file")
    yield (
        f"{files} in {counted(len(shown), 'community', 'communities')}, without tests. "
        "A dot is a file, larger if more files use it."
    )
    remarks = remarks_in(contents.stored)
    for remark in remarks[-MOST_MEMORIES:]:
        yield from textwrap.wrap(one_line(f"{remark.id}: {remark.text}"), columns, max_lines=3)
    if len(remarks) > MOST_MEMORIES:
        yield f"Not shown: {counted(len(remarks) - MOST_MEMORIES, 'earlier one')}."


def _road(start: Spot, end: Spot, weight: float) -> str:
    x, y = end.x - start.x, end.y - start.y
    share = 1 - (end.radius + 2) / math.hypot(x, y)
    return (
        f'<path d="M{start.x} {start.y}l{x * share:.1f} {y * share:.1f}" stroke="#8a93a6" '
        f'stroke-width="{weight:.1f}" opacity=".4" marker-end="url(#tip)"/>\n'
    )


def _community(atlas: Atlas, community: Community) -> Iterator[str]:
    disc, colour, name = community.disc, community.colour, one_line(community.name)
    yield f'<g fill="{colour}">\n<circle class="ground" {_circle(disc)} fill="#fff"/>\n'
    yield f'<circle {_circle(disc)} fill-opacity=".12" stroke="{colour}" stroke-opacity=".5"/>\n'
    for file in map(atlas.files.__getitem__, community.files):
        if file.dot:
            yield f"<circle {_circle(file.dot)}><title>{_text(file.path)}</title></circle>\n"
    label = name if len(name) <= LABEL_CHARACTERS else f"{name[: LABEL_CHARACTERS - 1]}…"
    place = f'x="{disc.x}" y="{disc.y + disc.radius + 18:.1f}" text-anchor="middle"'
    yield f"</g>\n<text {place}>{_text(label)}</text>\n"


def _circle(spot: Spot) -> str:
    return 'cx="{}" cy="{}" r="{}"'.format(*spot)


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", one_line(text)))
