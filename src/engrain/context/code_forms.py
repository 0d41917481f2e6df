"""The forms in which a symbol can be shown: whole, with its comment, in part, or as a signature."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from engrain.base.arrays import Floats
from engrain.code import excerpts
from engrain.code.excerpts import Body
from engrain.code.extraction import WHOLES, Span
from engrain.code.search import CodeFindings
from engrain.context.layers import Form, Layer, Piece, listing

# What each form is worth beside the whole definition.
WITH_LONG_COMMENT = 1.05
SIGNATURE = 0.06
PART = 0.35  # if it holds all the matches
PART_AT_FRAME = 0.8

SHORT_COMMENT = 4  # lines, which are always shown
PART_LINES = 24
LEAST_ABRIDGED = 16  # lines: a shorter definition has no signature form

Fits = Callable[[str], bool]


class CodeForms:
    def __init__(self, part: int, found: CodeFindings, scores: Floats) -> None:
        self._part, self._found, self._code, self._scores = part, found, found.code, scores

    def bodies(self, node: int, *, matching: bool = False) -> list[Body]:
        """A class's own lines lie scattered between its members. `matching` keeps the best run."""
        symbol = self._code.symbol(node)
        if symbol.kind not in WHOLES:
            return excerpts.bodies(symbol, self._lines(node))
        spans = symbol.passages
        if matching and (len(spans) > 1 or symbol.kind == "file"):
            matches = [sum(self._found.line_weights(node, span)) for span in spans]
            opening = spans[:1] if symbol.kind != "file" else []
            spans = [spans[matches.index(max(matches))]] if any(matches) else opening
        start = symbol.start_line
        return [Body(a, start if a <= start <= b else a, b) for a, b in spans]

    def whole(self, node: int, body: Body, wants_comment: Fits = lambda text: False) -> Piece:
        opening, first, last = body
        is_short = first - opening <= SHORT_COMMENT
        if is_short or wants_comment("\n".join(self._lines(node)[opening - 1 : first - 1])):
            first = opening
        return self._piece(node, (first, last))

    def others(self, node: int, body: Body, *, with_part: bool) -> Iterator[Piece]:
        """Every form but the whole. Finding a part takes the reading of each line."""
        (opening, first, last), symbol = body, self._code.symbol(node)
        span, size, lines = (first, last), last - first + 1, self._lines(node)
        if first - opening > SHORT_COMMENT:
            yield self._piece(node, (opening, last))._replace(share=WITH_LONG_COMMENT)
        at_frame = first <= self._found.lines.get(node, 0) <= last
        if size > 2 * PART_LINES and (with_part or at_frame):
            weights = self._found.line_weights(node, span)
            part = excerpts.window(span, weights, PART_LINES, lines)
            if held := sum(weights[part[0] - first : part[1] - first + 1]):
                share = PART_AT_FRAME if at_frame else PART * held / sum(weights)
                yield self._piece(node, part, "part", span)._replace(share=share)
        if size >= LEAST_ABRIDGED and symbol.kind != "file" and first >= symbol.start_line:
            head = excerpts.signature(symbol, span, lines)
            form: Form = "signature" if symbol.kind in ("function", "method") else "part"
            yield self._piece(node, head, form, span)._replace(share=SIGNATURE)

    def clipped(self, piece: Piece, fits: Fits) -> Piece | None:
        """As many lines of a piece as fit: around what matches, or else from its start."""
        if fits(piece.text):
            return piece
        return excerpts.longest(self._cutter(piece), piece.span, lambda own: fits(own.text))

    def line(self, piece: Piece) -> Piece:
        """The least that a piece can be clipped to."""
        return self._cutter(piece)(1)

    def _cutter(self, piece: Piece) -> excerpts.Cutter[Piece]:
        node, span = piece.node[1], piece.span
        weights, lines = self._found.line_weights(node, span), self._lines(node)
        return lambda n: self._piece(node, excerpts.window(span, weights, n, lines), "part", span)

    def _lines(self, node: int) -> list[str]:
        return self._code.lines_of(int(self._code.file_of[node]))

    def _piece(self, node: int, span: Span, form: Form = "whole", of: Span = (0, 0)) -> Piece:
        symbol, path, (first, last) = self._code.symbol(node), self._code.path(node), span
        place = f"{path}:{first}" if first == last else f"{path}:{first}-{last}"
        label = f"{place} {symbol.name}".rstrip()
        if form != "whole":
            label += f" ({form} of {of[0]}-{of[1]})"
        score = float(self._scores[node])
        return Piece(
            node=(self._part, node),
            id=self._code.id(node),
            kind=symbol.kind,
            layer=Layer.CODE,
            text=listing(label, self._lines(node)[first - 1 : last]),
            score=score,
            order=(node in self._found.focus, score, node, first),
            path=path,
            span=span,
            form=form,
        )
