// The page as an export: the same map, answered from the data that the file holds.

import { h, oneLine } from "./dom.js";
import { backend } from "./backend.js";
import { heading, memoryCard, section, tieRow } from "./parts.js";
import { start } from "./shell.js";
import { MapView } from "./map.js";

// Each part is parsed on first use, as the overview needs only a tenth of the data.
const held = new Proxy(
  {},
  { get: (parts, name) => (parts[name] ??= JSON.parse(document.getElementById(name).textContent)) },
);
const paths = held.atlas.files.map((file) => file.path);
let rows;

/** Each symbol, at its number in the graph. The overview does not need them. */
function allRows() {
  rows ??= held.outlines.flatMap(({ symbols }, file) =>
    symbols.map(([name, kind, start_line, end_line, users]) => {
      const path = paths[file];
      const id = name ? `${path}::${name}` : path;
      const isTest = held.atlas.communities[held.atlas.files[file].community].is_tests;
      const folded = (name || path).toLowerCase();
      return { id, kind, path, start_line, end_line, users, isTest, folded, certain: true };
    }),
  );
  return rows;
}

function missing(name) {
  throw new Error(`This map has no '${oneLine(name)}'. Search for its name.`);
}

const ANSWERS = {
  map: () => held.atlas,

  outline: ({ path }) => ({
    outline: held.outlines[paths.indexOf(path)] ?? missing(path),
    content_root: held.atlas.content_root,
  }),

  query({ text, k }) {
    const wanted = text.toLowerCase();
    const words = wanted.split(/\s+/);
    const isExact = ({ folded }) =>
      folded === wanted || folded.endsWith(`.${wanted}`) || folded.endsWith(`/${wanted}`);
    const order = (a, b) => isExact(b) - isExact(a) || a.isTest - b.isTest || b.users - a.users;
    const found = allRows().filter(({ folded }) => words.every((word) => folded.includes(word)));
    return { symbols: found.sort(order).slice(0, k) };
  },

  explain({ symbol: id }) {
    const all = allRows();
    const node = all.findIndex((own) => own.id === id);
    const symbol = all[node] ?? missing(id);
    const ends = (columns, own, other) =>
      [...columns[own].keys()]
        .filter((edge) => columns[own][edge] === node)
        .map((edge) => ({ ...all[columns[other][edge]], certain: !columns[2][edge] }))
        .sort((a, b) => a.isTest - b.isTest);
    const callers = ends(held.calls, 1, 0);
    const inside = symbol.kind === "file" ? `${id}::` : `${id}.`;
    const isMember = (own) => own.id.startsWith(inside) && !own.id.includes(".", inside.length);
    const isAbout = (other) => other === id || other.startsWith(inside);
    return {
      symbol,
      callers: callers.filter((own) => own.certain),
      possible_callers: callers.filter((own) => !own.certain),
      callees: ends(held.calls, 0, 1),
      references: ends(held.mentions, 1, 0),
      members: ["class", "module"].includes(symbol.kind) ? all.filter(isMember) : [],
      memories: held.memories.filter(({ about }) => about.some((tie) => isAbout(tie.symbol))),
      omitted: {},
    };
  },
};

function heldMemories() {
  const card = (memory) => h("div.held", memoryCard(memory), memory.about.map(tieRow));
  const list = section("Memories", held.memories, card, { first: 200 });
  const element = h("div.view.pane.context", h("div.page", heading("Memory"), list));
  return { name: "memory", title: "Memory", element, show() {} };
}

backend.ask = async (operation, values) => ANSWERS[operation](values);
start([new MapView({ isReady: true }), ...(held.memories.length ? [heldMemories()] : [])]);
