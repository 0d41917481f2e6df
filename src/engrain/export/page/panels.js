// The panel beside the map, at each level. It lists all that the drawing has no room for.

import { counted, figure, h, oneLine } from "./dom.js";
import { link } from "./route.js";
import { ask, backend } from "./backend.js";
import { badge, figures, fileName, heading, kindMark, lazily, memoryCard } from "./parts.js";
import { nameOf, row, section, swatch, symbolRow, tabs } from "./parts.js";
import { fileLink, shortPath } from "./atlas.js";
import { sourceOf } from "./source.js";

export const ANSWER_BUDGET = 30000;

const USE_LISTS = {
  callers: "Callers",
  possible_callers: "Possible callers",
  callees: "Calls",
  relatives: "Relatives",
  references: "Mentioned by",
  members: "Members",
  named: "Names",
};

const communityRow = (community, end) =>
  row(community.href, { lead: swatch(community.colour), name: community.title, end });

const fileRow = (atlas, { path, users }) =>
  row(fileLink(path), {
    lead: swatch(atlas.colourOf(path)),
    name: shortPath(path),
    note: path,
    end: counted(users, "user"),
  });

const listed = (answer, titles) =>
  Object.entries(titles).map(([list, title]) =>
    section(title, answer[list], symbolRow, { omitted: answer.omitted[list] }),
  );

const notesOn = (answer) => [
  section("Memories", answer.memories, (memory) => memoryCard(memory), { first: 3 }),
  section("Enrichment", answer.enrichment, ({ text }) => h("p.line.words", text), { first: 2 }),
];

const documentsOn = (answer) =>
  section("Documents", answer.documents, symbolRow, {
    first: 5,
    omitted: answer.omitted.documents,
  });

export function overviewPanel(atlas, isTests) {
  const communities = atlas.side(isTests);
  const files = communities.flatMap((own) => own.files.map((file) => atlas.files[file]));
  const symbols = communities.reduce((sum, own) => sum + own.symbols, 0);
  const hubs = files.filter((file) => file.users).sort((a, b) => b.users - a.users);
  return [
    heading(isTests ? "Tests" : "Code"),
    figures([communities.length, "Communities"], [files.length, "Files"], [symbols, "Symbols"]),
    section("Hubs", hubs.slice(0, 5), (file) => fileRow(atlas, file)),
    section(
      "Communities",
      communities,
      (own) => communityRow(own, counted(own.symbols, "symbol")),
      {
        first: Infinity,
      },
    ),
  ];
}

export function communityPanel(atlas, community) {
  const { number, files, symbols, name, is_tests: isTests } = community;
  const neighbours = (title, own, other) =>
    section(
      title,
      atlas.community_usage.filter((usage) => usage[own] === number),
      (usage) => communityRow(atlas.communities[usage[other]], counted(usage[2], "edge")),
      { first: 5 },
    );
  const twins = atlas.side(!isTests).filter((other) => other.name === name);
  return [
    heading(community.title, swatch(community.colour), badge("community")),
    figures([files.length, "Files"], [symbols, "Symbols"]),
    section("Files", files, (file) => fileRow(atlas, atlas.files[file]), { first: 8 }),
    neighbours("Uses", 0, 1),
    neighbours("Used by", 1, 0),
    section(isTests ? "Tested code" : "Tests", twins, (own) =>
      communityRow(own, counted(own.files.length, "file")),
    ),
  ];
}

/** The tab that the route names, or else the first. An export has no source and no impact. */
function tabbed(route, pages) {
  const names = Object.keys(pages).filter((name) => pages[name]);
  const { view, tab, ...place } = route;
  const current = names.includes(tab) ? tab : names[0];
  const choices = names.map((name) => ({
    name,
    href: link(view, { ...place, tab: name }),
    isCurrent: name === current,
  }));
  return [names.length > 1 && tabs("Details", choices), pages[current]()];
}

export function filePanel(atlas, route, { symbols, inward, outward }) {
  const path = route.file;
  const explained = ask("explain", { symbol: path, budget: ANSWER_BUDGET });
  const part = (shown) => lazily(() => explained.then(shown, () => null));
  const entryRow = ([name, kind, line, , users]) =>
    row(link("map", { symbol: `${path}::${name}` }), {
      lead: kindMark(kind),
      name,
      end: `${users ? `${counted(users, "user")} · ` : ""}line ${line}`,
    });
  const neighbours = (title, pairs) =>
    section(title, atlas.ranked(pairs), (file) => fileRow(atlas, atlas.files[file]));
  return [
    heading(fileName(path), badge("file"), h("span.note", oneLine(path))),
    part(notesOn),
    tabbed(route, {
      Symbols: () =>
        section("Symbols", symbols.slice(1), entryRow, { first: 100 }) ??
        h("p.faint", "This file defines no symbols."),
      Source: backend.isLive && (() => sourceOf(path, 1)),
      Uses: () =>
        inward.length + outward.length
          ? [neighbours("Used by", inward), neighbours("Uses", outward)]
          : h("p.faint", "No edge joins it to another file."),
      Impact: backend.isLive && (() => impactOf(path)),
    }),
    route.tab !== "Impact" && part(documentsOn),
  ];
}

export function symbolPanel(route, explained) {
  const { id, kind, path, start_line: first, end_line: last } = explained.symbol;
  const unresolved = explained.unresolved_calls;
  const uses = () => {
    const lists = listed(explained, USE_LISTS);
    return [
      lists.some(Boolean) ? lists : h("p.faint", "No caller or callee is known."),
      !backend.isLive &&
        h("p.faint", "An export lacks the calls that match only by name or through a base."),
      unresolved > 0 &&
        h("p.faint", `${counted(unresolved, "call")} of its name could not be resolved.`),
    ];
  };
  const place = h("a.note", { href: fileLink(path) }, oneLine(`${path}:${first}`));
  return [
    heading(nameOf(explained.symbol), badge(kind), place),
    notesOn(explained),
    tabbed(route, {
      Source: backend.isLive && (() => sourceOf(path, first, last)),
      Callers: uses,
      Impact: backend.isLive && (() => impactOf(id)),
    }),
    route.tab !== "Impact" && documentsOn(explained),
  ];
}

export const documentPanel = ({ symbol, source, ...explained }) => [
  heading(nameOf(symbol), badge(symbol.kind), h("span.note", oneLine(symbol.path))),
  notesOn(explained),
  source.trim() !== "" && h("pre.text", source),
  listed(explained, USE_LISTS),
];

function impactOf(id) {
  return lazily(async () => {
    const impact = await ask("impact", { symbol: [id], budget: ANSWER_BUDGET });
    const total = (list) => impact[list].length + (impact.omitted[list] ?? 0);
    const unresolved = impact.unresolved_calls;
    return [
      figures([total("dependents"), "Dependents"], [total("tests"), "Tests to run"]),
      listed(impact, {
        dependents: "Dependents",
        tests: "Tests to run",
        documents: "Documents to check",
      }),
      unresolved > 0 &&
        h("p.faint", `Unresolved calls that were not followed: ${figure(unresolved)}.`),
    ];
  });
}
