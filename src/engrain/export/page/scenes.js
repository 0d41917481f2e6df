// What is drawn at each level of the map, as Cytoscape's elements. No id is made from a name.

import { counted, figure, oneLine } from "./dom.js";
import { link } from "./route.js";
import { nameOf, symbolLink } from "./parts.js";
import { fileLink, shortPath, withFolder } from "./atlas.js";

const LABEL_CHARACTERS = 26; // as in layout.py
const COLUMN = { most: 14, width: 200, pitch: 270, line: 40 };

function clipped(name) {
  const letters = [...oneLine(name)];
  if (letters.length <= LABEL_CHARACTERS) return letters.join("");
  return `${letters.slice(0, LABEL_CHARACTERS - 1).join("")}…`;
}

/** A long name loses its class or its folder before it loses letters. */
function abridged(name) {
  const last = name.slice(name.lastIndexOf(name.includes("/") ? "/" : ".") + 1);
  const saysEnough = last !== name && last.length > 3; // more than a file's extension
  return clipped(name.length > LABEL_CHARACTERS && saysEnough ? `…${last}` : name);
}

const circle = (classes, [x, y, radius], data) => ({
  classes,
  position: { x, y },
  data: { ...data, size: 2 * radius },
});

function arrows(usage, prefix, widest) {
  const most = Math.max(...usage.map(([, , edges]) => edges));
  return usage.map(([source, target, edges]) => ({
    data: {
      source: prefix + source,
      target: prefix + target,
      width: 0.8 + widest * Math.sqrt(edges / most),
    },
  }));
}

const fileData = (atlas, { path, users, symbols }) => ({
  colour: atlas.colourOf(path),
  href: fileLink(path),
  title: path,
  note: `used by ${counted(users, "file")} · ${counted(symbols, "symbol")}`,
});

export function overviewScene(atlas, isTests) {
  const communities = atlas.side(isTests);
  const dot = ({ dot: place, path, users }) => ({
    place,
    note: `${path} · ${counted(users, "user")}`,
  });
  const discs = communities.map(({ number, disc, name, title, note, colour, href, files }) => {
    const dots = files
      .map((file) => atlas.files[file])
      .filter((file) => file.dot)
      .map(dot);
    return circle("disc", disc, {
      id: `c${number}`,
      label: clipped(name),
      title,
      note,
      colour,
      href,
      dots,
    });
  });
  const roads = atlas.roads.filter(([source]) => atlas.communities[source].is_tests === isTests);
  return [...discs, ...arrows(roads, "c", 4)];
}

export function communityScene(atlas, community) {
  const shown = community.files.filter((file) => atlas.files[file].spot);
  const paths = shown.map((file) => atlas.files[file].path);
  const spots = shown.map((number) => {
    const file = atlas.files[number];
    const label = abridged(shortPath(file.path, paths));
    return circle("spot", file.spot, { ...fileData(atlas, file), id: `f${number}`, label });
  });
  return [
    ...spots,
    ...arrows(
      atlas.file_usage.filter(([file]) => shown.includes(file)),
      "f",
      2.5,
    ),
  ];
}

/** Boxes from top to bottom, under a caption that counts those left out. */
function column(place, caption, boxes, total, classes = "box") {
  if (!boxes.length) return [];
  const [x, top] = [place * COLUMN.pitch, (-(boxes.length - 1) * COLUMN.line) / 2];
  const count = total > boxes.length ? `${boxes.length} of ${figure(total)}` : total;
  const label = caption && `${caption} · ${count}`;
  return [
    ...boxes.map((data, number) => ({
      classes,
      position: { x, y: top + number * COLUMN.line },
      data: { ...data, width: COLUMN.width, label: abridged(data.label) },
    })),
    { classes: "caption", position: { x, y: top - 34 }, data: { label } },
  ];
}

/** Joins boxes of neighbouring columns with curves that leave and arrive level. */
function joined(nodes, pairs) {
  const places = new Map(nodes.map(({ data, position }) => [data.id, position]));
  const curves = pairs
    .filter(([source, target]) => places.has(source) && places.has(target))
    .map(([source, target, isGuess]) => {
      const [x, y] = [COLUMN.pitch - COLUMN.width, places.get(target).y - places.get(source).y];
      const [length, reach] = [Math.hypot(x, y), 0.4 * x];
      const [bend, weight] = [(-reach * y) / length, (reach * x) / length ** 2];
      const shape = { bends: [bend, -bend], weights: [weight, 1 - weight] };
      return { data: { source, target, isGuess, width: 1.2, ...shape } };
    });
  return [...nodes, ...curves];
}

export function fileScene(atlas, path, { symbols, inward, outward }) {
  const [users, used] = [atlas.ranked(inward), atlas.ranked(outward)];
  const ties = symbols.map(() => 0);
  for (const [symbol] of [...inward, ...outward]) ties[symbol] += 1;
  const shown = [...symbols.keys()]
    .slice(1)
    .sort((a, b) => ties[b] - ties[a])
    .slice(0, COLUMN.most)
    .sort((a, b) => a - b);
  const own = (shown.length ? shown : [0]).map((number) => {
    const [name, kind, line, , count] = symbols[number];
    return {
      id: `s${number}`,
      label: name || shortPath(path),
      title: name || path,
      note: `${kind}, line ${line} · used by ${counted(count, "other file")}`,
      colour: atlas.colourOf(path),
      href: name ? link("map", { symbol: `${path}::${name}` }) : fileLink(path),
    };
  });
  const neighbours = (files, prefix) =>
    files.slice(0, COLUMN.most).map((number) => {
      const file = atlas.files[number];
      return { ...fileData(atlas, file), id: prefix + number, label: withFolder(file.path) };
    });
  return joined(
    [
      ...column(0, shown.length ? "Symbols" : "", own, shown.length && symbols.length - 1),
      ...column(-1, "Used by", neighbours(users, "in"), users.length),
      ...column(1, "Uses", neighbours(used, "out"), used.length),
    ],
    [
      ...inward.map(([symbol, file]) => [`in${file}`, `s${symbol}`]),
      ...outward.map(([symbol, file]) => [`s${symbol}`, `out${file}`]),
    ],
  );
}

export function symbolScene(atlas, explained) {
  const box = (symbol, id) => ({
    id,
    label: nameOf(symbol),
    title: nameOf(symbol),
    note: [`${symbol.path}:${symbol.start_line}`, symbol.why].filter(Boolean).join(" · "),
    colour: atlas.colourOf(symbol.path),
    href: symbolLink(symbol),
    isGuess: !symbol.certain,
  });
  function side(place, choices) {
    const rowsOf = (lists) => lists.flatMap((list) => explained[list] ?? []);
    const [caption, ...lists] = choices.find(([, ...own]) => rowsOf(own).length) ?? choices[0];
    const rows = rowsOf(lists);
    const total = lists.reduce((sum, list) => sum + (explained.omitted[list] ?? 0), rows.length);
    const boxes = rows.slice(0, COLUMN.most).map((own, n) => box(own, `n${place}_${n}`));
    return { boxes, nodes: column(place, caption, boxes, total) };
  }
  const left = side(-1, [
    ["Callers", "callers", "possible_callers"],
    ["Mentioned by", "references"],
  ]);
  const right = side(1, [
    ["Names", "named"],
    ["Members", "members"],
    ["Calls", "callees"],
  ]);
  return joined(
    [
      ...column(0, "", [box(explained.symbol, "it")], 1, "box centre"),
      ...left.nodes,
      ...right.nodes,
    ],
    [
      ...left.boxes.map(({ id, isGuess }) => [id, "it", isGuess]),
      ...right.boxes.map(({ id, isGuess }) => ["it", id, isGuess]),
    ],
  );
}
