"""Sections of documents as items of a context."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from engrain.base.arrays import Ints, best
from engrain.code import excerpts
from engrain.code.codebase import Snapshot
from engrain.code.documents.search import SectionFindings
from engrain.code.extraction import Span
from engrain.context.code_forms import Fits
from engrain.context.code_pieces import Pull
from engrain.context.layers import Form, Forms, Layer, Piece, listing
from engrain.search.prose import least_offered

PART_CHARACTERS = 500
PART = 0.5  # what a part is worth beside its whole section

PULLING, PULLED = 3, 8
"""The best sections draw in the code that they name, if they name no more than so many symbols."""

PULL = 0.6

_MOST_OFFERED, _LEAST_CHARACTERS = 200, 80


class DocumentPieces:
    def __init__(
        self, part: int, code: Snapshot, found: SectionFindings, focus: Sequence[int]
    ) -> None:
        """The focus is of documents and sections."""
        self.part, self._library, self._found, self._focus = part, code.documents, found, focus
        self.in_focus = {own for node in focus for own in self._library.under(node)}
        self.best, least = found.clarity, least_offered(found.scores.max(initial=0))
        self.considered: Ints = np.flatnonzero(found.scores >= least)

    def why(self, node: int) -> str:
        return "the focus" if node in self.in_focus else self._found.why(node)

    def focused(self) -> list[list[Piece]]:
        """A section comes with those under it."""
        library = self._library
        return [
            [
                self._piece(n, span)
                for n in self._library.under(node)
                for span in library.symbol(n).passages
            ]
            for node in self._focus
            if not any(node in self._library.under(other)[1:] for other in self._focus)
        ]

    def competing(self) -> Iterator[Forms]:
        """The best first."""
        for node in self._leaders(_MOST_OFFERED):
            if node not in self.in_focus:
                whole = self._piece(node, self._library.symbol(node).passages[0])
                is_long = len(whole.text) > 2 * PART_CHARACTERS
                part = is_long and self.clipped(whole, lambda text: len(text) <= PART_CHARACTERS)
                yield (whole, part._replace(share=PART)) if part else (whole,)

    def pulls(self, *, by_words: bool) -> dict[int, Pull]:
        pulls: list[tuple[Pull, int]] = []
        scored = [(node, self._found.scores[node]) for node in self._leaders(PULLING * by_words)]
        for node, score in [*scored, *((own, 1) for own in self.in_focus)]:
            links = self._library.links.of_section(node)
            named = [link.target.node for link in links if not link.target.is_document]
            strength = PULL * min(float(score), 1) * min(PULLED / max(len(named), 1), 1)
            pull = Pull(round(strength, 4), f"{self._library.id(node)} names it")
            pulls += [(pull, symbol) for symbol in named]
        return {node: pull for pull, node in sorted(pulls)}

    def clipped(self, piece: Piece, fits: Fits) -> Piece | None:
        """As many lines of a piece as fit, around what matches."""
        if fits(piece.text):
            return piece
        lines = excerpts.longest(self._cutter(piece), piece.span, lambda own: fits(own.text))
        return lines or self._within_a_line(self.line(piece), fits)

    def _within_a_line(self, piece: Piece, fits: Fits) -> Piece | None:
        """A paragraph is often one line, however long."""
        label, line = (
            piece.text[2:].partition("\n")[0],
            self._lines(piece.node[1])[piece.span[0] - 1],
        )
        middle = self._found.first_match(line)

        def cut(size: int) -> Piece:
            start = max(min(middle - size // 2, len(line) - size), 0)
            shown = (
                "..." * bool(start)
                + line[start : start + size]
                + "..." * (start + size < len(line))
            )
            return piece._replace(text=listing(label, [shown]))

        sizes = 0, min(len(line), 4 * PART_CHARACTERS)
        found = excerpts.longest(cut, sizes, lambda own: fits(own.text))
        return found if fits(cut(_LEAST_CHARACTERS).text) else None

    def line(self, piece: Piece) -> Piece:
        return self._cutter(piece)(1)

    def _cutter(self, piece: Piece) -> excerpts.Cutter[Piece]:
        node, span, lines = piece.node[1], piece.span, self._lines(piece.node[1])
        weights = self._found.line_weights(node, lines[span[0] - 1 : span[1]], span[0])
        return lambda size: self._piece(node, excerpts.window(span, weights, size, lines), "part")

    def _leaders(self, count: int) -> list[int]:
        nodes: list[int] = self.considered[
            best(self._found.scores[self.considered], count)
        ].tolist()
        return nodes if count else []

    def _lines(self, node: int) -> list[str]:
        return self._library.lines_of(int(self._library.file_of[node]))

    def _piece(self, node: int, span: Span, form: Form = "whole") -> Piece:
        section, path, (first, last) = self._library.symbol(node), self._library.path(node), span
        place = f"{path}:{first}" if first == last else f"{path}:{first}-{last}"
        label = f"{place} {section.name}".rstrip()
        if form != "whole":
            label += " (part of {}-{})".format(*section.passages[0])
        score = float(self._found.scores[node])
        is_focus = node in self.in_focus
        return Piece(
            node=(self.part, node),
            id=self._library.id(node),
            kind=section.kind,
            layer=Layer.CODE,
            text=listing(label, self._lines(node)[first - 1 : last]),
            score=score,
            order=(is_focus, 0 if is_focus else score, node, first),
            path=path,
            span=span,
            form=form,
            is_prose=True,
        )
