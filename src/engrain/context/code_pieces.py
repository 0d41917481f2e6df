"""Symbols as items of a context."""

from __future__ import annotations

from collections.abc import Callable

from engrain.code.extraction import Span
from engrain.code.passages import text_of
from engrain.code.search import CodeFindings
from engrain.context.layers import Layer, Piece, listing
from engrain.search.terms import count_terms


class CodePieces:
    """Hands out each source line once, to the first symbol that asks for it."""

    def __init__(self, found: CodeFindings, first_node: int) -> None:
        self._found, self._code, self._first_node = found, found.code, first_node
        self._given: dict[int, list[Span]] = {}

    def of(self, node: int, score: float) -> list[Piece]:
        local = node - self._first_node
        given = self._given.setdefault(int(self._code.file_of[local]), [])
        pieces = []
        for first, last in self._passages(local):
            if not any(first <= other[1] and other[0] <= last for other in given):
                given.append((first, last))
                pieces.append(self._piece(local, score, first, last))
        return pieces

    def clipped(self, piece: Piece, fits: Callable[[str], bool]) -> Piece | None:
        """As many of a piece's opening lines as fit."""
        assert piece.start_line and piece.end_line
        first, end, best = piece.start_line, piece.end_line, None
        low, high = first, end - 1
        while low <= high:
            last = (low + high) // 2
            note = f" (cut; runs to line {end})"
            shorter = self._piece(piece.node - self._first_node, piece.score, first, last, note)
            if fits(shorter.text):
                best, low = shorter, last + 1
            else:
                high = last - 1
        return best

    def _passages(self, local: int) -> list[Span]:
        symbol = self._code.symbol(local)
        if symbol.kind not in ("file", "class") or local in self._found.focus:
            return symbol.passages
        # The rest of a class or a file lies scattered between its members: take what matches best.
        opening = symbol.passages[:1] if symbol.kind == "class" else []
        if len(symbol.passages) == len(opening) or not self._found.relevance[local]:
            return opening
        lines = self._code.lines_of(int(self._code.file_of[local]))
        shared = [
            len(self._found.terms.keys() & count_terms(text_of([span], lines)).keys())
            for span in symbol.passages
        ]
        return [symbol.passages[shared.index(max(shared))]] if any(shared) else opening

    def _piece(self, local: int, score: float, first: int, last: int, note: str = "") -> Piece:
        code, symbol, path = self._code, self._code.symbol(local), self._code.path(local)
        lines = code.lines_of(int(code.file_of[local]))[first - 1 : last]
        place = f"{path}:{first}" if first == last else f"{path}:{first}-{last}"
        text = listing(f"{place} {symbol.name}".rstrip() + note, lines)
        node, order = local + self._first_node, (local in self._found.focus, score, local, first)
        return Piece(
            node, code.id(local), symbol.kind, Layer.CODE, text, score, order, path, first, last
        )
