"""What a change reaches, by which route, and which tests to run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.base.text import counted, one_line
from engrain.code.changes import Difference, Removed, difference
from engrain.code.codebase import Codebase, Snapshot
from engrain.code.extraction import Traits
from engrain.code.testfiles import may_be_run
from engrain.code.tree import symbol_id
from engrain.code.uses import Uses
from engrain.graph.relations import Relation
from engrain.questions.dependents import Dependents, Link
from engrain.questions.described import documents_on
from engrain.questions.fixtures import Fixtures, is_conftest
from engrain.questions.remembered import Remembered, Source, around
from engrain.questions.reply import (
    Mention,
    Reply,
    Section,
    heading,
    listing,
    place,
    row,
    rows,
    short_name,
)
from engrain.questions.results import Impact

MAX_DEPTH = 1_000

TESTS_NAMED = 30
"""With more tests than this, each file of them takes one row."""

_STEPS_NAMED = 4


def impact(
    codebase: Codebase,
    remembered: Source,
    symbols: str | Iterable[str] | None,
    ref: str | None,
    depth: int | None,
    pinned: str | None,
    reply: Reply,
) -> Impact:
    names, ref = checks.names("symbol", symbols), checks.optional_name("diff", ref)
    depth = None if depth is None else checks.number("depth", depth, 1, MAX_DEPTH)
    if not names and ref is None:
        raise EngrainError("Say what changes: name a symbol, or a git ref as diff, such as HEAD.")
    if ref is not None:
        codebase.refresh()
    code = codebase.view(pinned).required()
    graph, uses, named = code.graph, code.uses, [code.lookup.one(name) for name in names]
    found = difference(codebase.checkout, graph, ref) if ref else Difference([], [], [])
    changed = dict.fromkeys([*named, *found.changed], "") | dict.fromkeys(found.added, "new")
    starts = {*changed, *(member for node in named for member in uses.with_members(node))}
    callers = _callers_of_removed(uses, found.removed)
    walk = Dependents(uses, [*(Link(0, 0, node, -1) for node in starts), *callers], depth)

    reached = [link for link in walk.links.values() if link.depth]
    reached.sort(key=lambda link: (link.guesses > 0, link.depth, link.guesses, link.node))
    dependents = [link for link in reached if not uses.is_test(link.node)]
    dependents += [
        link
        for link in reached
        if not _is_runnable(graph.path(link.node)) and graph.in_tests[link.node]
    ]
    own_tests = [walk.links[node] for node in changed if graph.symbol(node).name]
    in_tests = [link for link in (*own_tests, *reached) if uses.is_test(link.node)]
    tests = _tests(uses, walk.fixtures, in_tests)
    mentions = [Mention(node, why) for node, why in changed.items()]
    removed = [symbol_id(own.path, own.name) for own in found.removed]
    listed = listing(graph, "changed", "Changed", mentions)
    gone = Section(
        "removed", heading("Removed", len(removed)), removed, lambda id: f"- {one_line(id)}\n"
    )
    printer = _Printer(code, walk)
    sections = printer.dependents(dependents), printer.tests(tests)
    unresolved = _unfollowed(uses, walk, dependents)
    closing = _closing(bool(changed or removed), bool(dependents), bool(tests), unresolved, ref)
    closing += _blind_spots(uses, found, named)
    reach = [link.node for link in reached]
    memories = Remembered(remembered, code, lambda: around(uses, list(changed), reach), removed)
    described = documents_on(code, sorted(starts), "Documents to check")
    fields = reply.fitted(graph, [listed, gone, memories.section, *sections, described], closing)
    return Impact(
        changed=rows(graph, listed),
        removed=tuple(gone.kept),
        dependents=tuple(row(graph, printer.mention(*entry)) for entry in sections[0].kept),
        tests=tuple(row(graph, printer.mention(*entry)) for entry in sections[1].kept),
        unresolved_calls=unresolved,
        memories=memories.shown(),
        documents=rows(code.documents, described),
        **fields,
    )


def _callers_of_removed(uses: Uses, removed: list[Removed]) -> Iterator[Link]:
    """They have no edge any more, so they can only be found by name."""
    for path, name, is_local, is_constructor in removed:
        if not name or is_constructor:
            continue
        for call in uses.loose_calls(name.rpartition(".")[2], path):
            if not is_local or uses.graph.path(call.source) == path:
                yield Link(1, 1, call.source, -1, f"may call, by name, the removed {name}", call)


def _tests(uses: Uses, fixtures: Fixtures, links: list[Link]) -> dict[int, Link]:
    """What to run for each symbol of the tests that was reached."""
    found: dict[int, Link] = {}
    for link in links:
        if (test := _runnable(uses, fixtures, link.node)) is not None:
            found.setdefault(test, link)
    parents = uses.graph.parents
    return {
        node: link
        for node, link in found.items()
        if not any(
            found.get(above, link)[:2] < link[:2] for above in _around(uses, int(parents[node]))
        )
    }


def _runnable(uses: Uses, fixtures: Fixtures, node: int) -> int | None:
    """The test that it is or is in. A helper's users answer for it, and a fixture's class."""
    graph = uses.graph
    if not _is_runnable(graph.path(node)):
        return None
    for own in reversed(list(_around(uses, node))):
        symbol = graph.symbol(own)
        is_named = symbol.name.rpartition(".")[2].lower().startswith("test")
        if symbol.kind in ("function", "method") and (is_named or symbol.traits & Traits.TEST):
            return own
    if uses.into(node, Relation.CALLS, Relation.REFERENCES) or fixtures.users(node):
        return None
    wholes = (n for n in _around(uses, node) if graph.symbol(n).kind in ("class", "module", "file"))
    return next(wholes)


def _is_runnable(path: str) -> bool:
    return may_be_run(path) and not is_conftest(path)


def _around(uses: Uses, node: int) -> Iterator[int]:
    while node >= 0:
        yield node
        node = int(uses.graph.parents[node])


def _unfollowed(uses: Uses, walk: Dependents, dependents: list[Link]) -> int:
    """Each name is counted once, and a changed method's calls by name were followed."""
    graph, nodes = uses.graph, {}
    starts = (link for link in walk.links.values() if not link.depth)
    for link in (*dependents, *(own for own in starts if graph.symbol(own.node).kind != "method")):
        symbol = graph.symbol(link.node)
        nodes[symbol.name.rpartition(".")[2], symbol.kind == "method"] = link.node
    calls = {id(call): call for node in nodes.values() for call in uses.loose_calls_of(node)}
    return sum(len(call.lines) for call in calls.values())


class _Printer:
    def __init__(self, code: Snapshot, walk: Dependents) -> None:
        self._graph, self._walk = code.graph, walk

    def dependents(self, links: list[Link]) -> Section[tuple[int, Link, str]]:
        certain = sum(not link.guesses for link in links)
        title = f"## Dependents ({certain:,} certain, {len(links) - certain:,} possible)\n"
        return Section("dependents", title, [(link.node, link, "") for link in links], self._line)

    def tests(self, tests: dict[int, Link]) -> Section[tuple[int, Link, str]]:
        graph, entries = self._graph, [(node, link, "") for node, link in tests.items()]
        sizes = Counter(int(graph.first_nodes[graph.file_of[node]]) for node in tests)
        title = f"## Tests to run ({len(tests):,} in {counted(len(sizes), 'file')})\n"
        certain = [entry for entry in entries if not entry[1].guesses]
        singly = next(own for own in (entries, certain, []) if len(own) <= TESTS_NAMED)
        by_file: dict[int, list[Link]] = {}
        for node, link, _ in entries[len(singly) :]:
            by_file.setdefault(int(graph.first_nodes[graph.file_of[node]]), []).append(link)
        grouped = [
            (file, own[0], f"{counted(len(own), 'test')}; the nearest,")
            for file, own in by_file.items()
        ]
        return Section("tests", title, [*singly, *grouped], self._line)

    def mention(self, node: int, link: Link, opening: str) -> Mention:
        route = self._walk.route(link.node)
        names = [short_name(self._graph, step) for step in route[1:]]
        if len(names) > _STEPS_NAMED:
            names[2:-1] = [f"{len(names) - 3} more"]
        subject = short_name(self._graph, link.node) if node != link.node else ""
        said = [opening, subject, link.verb or "changed", " -> ".join(names)]
        why = "possibly: " * bool(link.guesses) + " ".join(filter(None, said))
        return Mention(
            node, why, not link.guesses, self._walk.lines(link), node == link.node, route
        )

    def _line(self, entry: tuple[int, Link, str]) -> str:
        mention = self.mention(*entry)
        where = place(self._graph, mention.node, mention.lines if mention.at_lines else ())
        return f"- {where} ({one_line(mention.why)})\n"


def _closing(changed: bool, dependents: bool, tests: bool, unresolved: int, ref: str | None) -> str:
    if not changed:
        return f"No indexed file differs from {one_line(ref or '')}.\n"
    said = [f"No dependent is known{', other than tests' * tests}."] * (not dependents)
    said += ["No test is known to reach it."] * (not tests)
    if unresolved:
        said.append(
            f"{counted(unresolved, 'unresolved call')} with the name of one of these symbols "
            "could hide more."
        )
    return "".join(f"{line}\n" for line in said)


def _blind_spots(uses: Uses, found: Difference, named: list[int]) -> str:
    said = ""
    if found.removed:
        said += "Of what was removed, only calls are found: not imports, subclasses or mentions.\n"
    if any(uses.graph.parents[node] < 0 and node not in named for node in found.changed):
        said += (
            "A change outside a file's symbols, as to an import, is not followed. "
            "Name the file to start from all of them.\n"
        )
    return said
