"""What a request finds in a checkout: its code, its documents and what is said of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from engrain.code.codebase import Snapshot
from engrain.code.documents.search import SectionFindings
from engrain.code.search import CodeFindings
from engrain.context.code_pieces import CodePieces, Pull
from engrain.context.document_pieces import DocumentPieces
from engrain.context.prose import Prose
from engrain.context.remark_pieces import RemarkPieces
from engrain.context.request import Request
from engrain.enrichment.citations import Spot
from engrain.enrichment.standings import Standings
from engrain.graph.ranking import Ranking
from engrain.memory.enrichments import Enrichments

TOKENS_PER_SYMBOL = 60  # seeds grow with the budget


class InCheckout:
    """It is made before the log is held, as the ranking needs nothing of it."""

    def __init__(
        self, request: Request, code: Snapshot, ranking: Callable[[CodeFindings], Ranking]
    ) -> None:
        self._code, library = code, code.documents
        self._within = code.lookup.within(request.paths, library) if request.paths else None
        sections = {name: library.find(name) for name in request.focus}
        self._sections = sorted({node for node in sections.values() if node is not None})
        focus = [code.lookup.place(name) for name, node in sections.items() if node is None]
        self.lines = [(code.graph.path(node), line) for node, line in focus]
        """Each focus on code, with the line that was named or 0."""
        symbols, within = self._within or (None, None)
        seeds = request.budget // TOKENS_PER_SYMBOL
        self._symbols = found = CodeFindings(code, request.query, focus, seeds, symbols)
        self._ranking = ranking(found)
        self._found = SectionFindings(code, found.wording, found.focus, within)

    def pieces(
        self, part: int, enrichments: Enrichments, pulls: Mapping[int, Pull]
    ) -> tuple[CodePieces, Prose]:
        """They take three parts, from this one on."""
        code, wording = self._code, self._symbols.wording
        focus = [Spot(code.graph, node) for node in self._symbols.focus]
        focus += [Spot(code.documents, node) for node in self._sections]
        prose = Prose(
            DocumentPieces(part + 1, code, self._found, self._sections),
            RemarkPieces(part + 2, Standings(code, enrichments), wording, focus, self._within),
            is_question=wording.is_question,
            has_focus=bool(self._symbols.focus),
        )
        strongest = dict(sorted([*pulls.items(), *prose.pulls()]))
        return CodePieces(part, self._symbols, self._ranking, strongest), prose
