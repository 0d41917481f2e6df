"""All that the graph knows of one symbol, and how much it does not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from engrain.base import checks
from engrain.base.text import counted, escaped, one_line
from engrain.code.codebase import Snapshot
from engrain.code.extraction import WHOLES
from engrain.code.tree import Tree
from engrain.code.uses import Edge, Uses
from engrain.enrichment.citations import Spot
from engrain.graph.relations import Confidence, Relation
from engrain.memory.vantage import Vantage
from engrain.questions.described import documents_on, notes, notes_on
from engrain.questions.remembered import Remembered, Source, around
from engrain.questions.reply import Mention, Reply, Section, listing, numbers, row, rows, short_name
from engrain.questions.results import Explanation

_NAMES_LISTED = 8

DOUBTS = {
    Confidence.EXTRACTED: "",
    Confidence.INFERRED: "inferred",
    Confidence.AMBIGUOUS: "one of several with that name",
}
_KINSHIP = {  # along the edge, and against it
    Relation.INHERITS: ("its base", "inherits from it"),
    Relation.IMPLEMENTS: ("it implements this", "implements it"),
    Relation.OVERRIDES: ("it overrides this", "overrides it"),
}


def explain(
    code: Snapshot, vantage: Vantage, remembered: Source, symbol: str, reply: Reply
) -> Explanation:
    if (section := code.documents.find(checks.name("symbol", symbol))) is not None:
        return _explain_section(code, vantage, section, reply)
    graph, uses, node = code.graph, code.uses, code.lookup.one(symbol)
    callers = _once(_callers(uses, node))
    members = uses.members(node) if graph.symbol(node).kind in WHOLES else []
    lists = [
        ("callers", "Callers", [mention for mention in callers if mention.certain]),
        ("possible_callers", "Possible callers", [m for m in callers if not m.certain]),
        ("callees", "Calls", _once(_callees(uses, node))),
        ("relatives", "Relatives", _once(_relatives(uses, node))),
        ("references", "Mentioned by", _once(_references(uses, node))),
        ("members", "Members", [Mention(member) for member in members]),
    ]
    source = _source(graph, node)
    sections = [listing(graph, *own, tests_last=not graph.in_tests[node]) for own in lists]
    unresolved = sum(len(call.lines) for call in uses.loose_calls_of(node))
    memories = Remembered(remembered, code, lambda: around(uses, [node]))
    closing = _closing(code, node, callers, unresolved)
    described = documents_on(code, [node], "Documents")
    said = notes_on(code, vantage, Spot(graph, node))
    fields = reply.fitted(graph, [source, memories.section, said, *sections, described], closing)
    fields |= {section.name: rows(graph, section) for section in sections}
    return Explanation(
        symbol=row(graph, Mention(node)),
        source="\n".join(source.kept),
        unresolved_calls=unresolved,
        memories=memories.shown(),
        documents=rows(code.documents, described),
        enrichment=notes(said),
        **fields,
    )


def _explain_section(code: Snapshot, vantage: Vantage, node: int, reply: Reply) -> Explanation:
    library, source = code.documents, _source(code.documents, node)
    is_whole = library.parents[node] < 0
    links = library.links.of_file(int(library.file_of[node]), section=None if is_whole else node)
    targets = _once(
        Mention(link.target.node, "", not link.target.confidence, link.lines, at_lines=False)
        for link in links
        if not link.target.is_document
    )
    named = listing(code.graph, "named", "Names", targets)
    inner = [Mention(own) for own in library.under(node)[1:]]
    members = listing(library, "members", "Sections", inner)
    said = notes_on(code, vantage, Spot(library, node))
    fields = reply.fitted(code.graph, [source, said, members, named])
    return Explanation(
        symbol=row(library, Mention(node)),
        source="\n".join(source.kept),
        members=rows(library, members),
        named=rows(code.graph, named),
        enrichment=notes(said),
        **fields,
    )


def _source(graph: Tree, node: int) -> Section[str]:
    symbol = graph.symbol(node)
    own = graph.lines_of(int(graph.file_of[node]))
    lines: list[str] = []
    for first, last in symbol.passages or [(symbol.start_line, symbol.start_line)]:
        lines += [*["..."] * bool(lines), *own[first - 1 : last]]
    first = symbol.passages[0][0] if symbol.passages and symbol.name else symbol.start_line
    title = f"## {one_line(graph.id(node))} ({symbol.kind}, lines {first}-{symbol.end_line})\n"
    return Section(
        "source", title, lines, lambda line: escaped(f"| {line}".rstrip()) + "\n", noun=" lines"
    )


def _callers(uses: Uses, node: int) -> Iterator[Mention]:
    """The certain first, so that each caller is listed for the best reason that it has."""
    graph = uses.graph
    direct = [e for own in (node, *uses.constructed(node)) for e in uses.into(own, Relation.CALLS)]
    for edge in sorted(direct, key=lambda edge: edge.confidence):
        yield _user(uses, edge)
    for base in uses.overridden(node):
        for edge in filter(uses.may_dispatch, uses.into(base, Relation.CALLS)):
            if edge.source != node:
                yield Mention(
                    edge.source, f"through {short_name(graph, base)}", False, uses.lines(edge)
                )
    if graph.symbol(node).kind == "method":
        for call in uses.loose_calls_of(node):
            if call.on_unknown:
                yield Mention(call.source, "by name", False, call.lines)


def _user(uses: Uses, edge: Edge, why: str = "") -> Mention:
    why = ", ".join(filter(None, [why, DOUBTS[edge.confidence]]))
    return Mention(edge.source, why, not edge.confidence, uses.lines(edge))


def _callees(uses: Uses, node: int) -> Iterator[Mention]:
    for edge in sorted(uses.out_of(node, Relation.CALLS), key=uses.lines):
        lines, others = uses.lines(edge), len(uses.overriding(edge.target))
        notes = [f"at {numbers(lines)}", DOUBTS[edge.confidence]]
        if others and uses.may_dispatch(edge):
            notes.append(f"or {counted(others, 'override')}")
        why = ", ".join(filter(None, notes))
        yield Mention(edge.target, why, not edge.confidence, lines, at_lines=False)


def _relatives(uses: Uses, node: int) -> Iterator[Mention]:
    parent = int(uses.graph.parents[node])
    if parent >= 0 and uses.graph.symbol(parent).kind != "file":
        yield Mention(parent, "contains it")
    for edge in uses.out_of(node, *_KINSHIP):
        yield _user(uses, edge, _KINSHIP[edge.relation][0])._replace(
            node=edge.target, at_lines=False
        )
    for edge in uses.into(node, *_KINSHIP):
        yield _user(uses, edge, _KINSHIP[edge.relation][1])
    yield from (Mention(other, "it overrides this, in turn") for other in uses.overridden(node))
    yield from (Mention(other, "overrides it, in turn") for other in uses.overriding(node))


def _references(uses: Uses, node: int) -> Iterator[Mention]:
    yield from (_user(uses, edge) for edge in uses.into(node, Relation.REFERENCES))
    yield from (_user(uses, edge, "imports it") for edge in uses.into(node, Relation.IMPORTS))


def _once(mentions: Iterable[Mention]) -> list[Mention]:
    first: dict[int, Mention] = {}
    for mention in mentions:
        first.setdefault(mention.node, mention)
    return list(first.values())


def _closing(code: Snapshot, node: int, callers: list[Mention], unresolved: int) -> str:
    graph, symbol = code.graph, code.graph.symbol(node)
    name, lines = symbol.name.rpartition(".")[2], []
    if symbol.kind in ("function", "method") or unresolved:
        said = "" if callers else "No caller is known. "
        calls = f"named {one_line(name)}"
        said += (
            f"{counted(unresolved, 'call')} {calls} could not be resolved"
            if unresolved
            else f"No call {calls} is unresolved"
        )
        if any(mention.why == "by name" for mention in callers):
            namesakes = len(code.lookup.names.named(name)) - 1
            said += '. Those on a receiver of unknown type are listed "by name", and may be meant '
            said += "for a library's"
            said += f", or for {counted(namesakes, 'namesake')} in the project" * bool(namesakes)
        lines.append(f"{said}.")
    if loose := sorted({name for name, call in code.uses.loose_calls_by(node) if call.on_unknown}):
        more = f" and {len(loose) - _NAMES_LISTED} more" if len(loose) > _NAMES_LISTED else ""
        listed = one_line(", ".join(own[:60] for own in loose[:_NAMES_LISTED]))
        lines.append(f"It also calls, on receivers of unknown type: {listed}{more}.")
    if line := graph.extractions[int(graph.file_of[node])].error_line:
        lines.append(f"Its file was indexed around a syntax error at line {line}.")
    return "".join(f"{line}\n" for line in lines)
