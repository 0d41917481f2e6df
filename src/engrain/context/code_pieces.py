"""Symbols as items of a context."""

from __future__ import annotations

from collections.abc import Callable

from engrain.code.extraction import WHOLES, Span
from engrain.code.passages import text_of
from engrain.code.search import CodeFindings
from engrain.context.layers import Layer, Piece, listing
from engrain.graph.ranking import Ranking
from engrain.search.terms import count_terms


class CodePieces:
    """Hands out each source line once, to the first symbol that asks for it."""

    def __init__(self, part: int, found: CodeFindings, ranking: Ranking) -> None:
        self.part, self.found, self.ranking, self._code = part, found, ranking, found.code
        self._scores = ranking.scores(len(found.code))
        self._given: dict[int, bytearray] = {}  # by file, a flag for each line

    def why(self, node: int) -> str:
        return self.ranking.why(node, self.found)

    def of(self, node: int) -> list[Piece]:
        file, pieces = int(self._code.file_of[node]), []
        if file not in self._given:
            self._given[file] = bytearray(len(self._code.lines_of(file)) + 1)
        for first, last in self._passages(node):
            if self._given[file].find(1, first, last + 1) < 0:
                self._given[file][first : last + 1] = b"\1" * (last + 1 - first)
                pieces.append(self._piece(node, first, last))
        return pieces

    def clipped(self, piece: Piece, fits: Callable[[str], bool]) -> Piece | None:
        """As many of a piece's opening lines as fit."""
        assert piece.start_line and piece.end_line
        first, end, best = piece.start_line, piece.end_line, None
        low, high = first, end - 1
        while low <= high:
            last = (low + high) // 2
            shorter = self._piece(piece.node[1], first, last, f" (cut; runs to line {end})")
            if fits(shorter.text):
                best, low = shorter, last + 1
            else:
                high = last - 1
        return best

    def _passages(self, node: int) -> list[Span]:
        symbol = self._code.symbol(node)
        if symbol.kind not in WHOLES or node in self.found.focus:
            return symbol.passages
        # The rest of a class or a file lies scattered between its members: take what matches best.
        opening = symbol.passages[:1] if symbol.kind != "file" else []
        if len(symbol.passages) == len(opening) or not self.ranking.matched(node):
            return opening
        lines = self._code.lines_of(int(self._code.file_of[node]))
        shared = [
            len(self.found.terms.keys() & count_terms(text_of([span], lines)).keys())
            for span in symbol.passages
        ]
        return [symbol.passages[shared.index(max(shared))]] if any(shared) else opening

    def _piece(self, node: int, first: int, last: int, note: str = "") -> Piece:
        code, symbol, path = self._code, self._code.symbol(node), self._code.path(node)
        lines = code.lines_of(int(code.file_of[node]))[first - 1 : last]
        place = f"{path}:{first}" if first == last else f"{path}:{first}-{last}"
        text = listing(f"{place} {symbol.name}".rstrip() + note, lines)
        score = float(self._scores[node])
        order = node in self.found.focus, score, node, first
        where = path, first, last
        return Piece(
            (self.part, node), code.id(node), symbol.kind, Layer.CODE, text, score, order, *where
        )
