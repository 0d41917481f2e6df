// The pieces that every view is made of.

import { counted, figure, fill, h, icon, oneLine } from "./dom.js";
import { codeLink, link } from "./route.js";
import { backend } from "./backend.js";

const TIE_MARKS = { changed: "code changed", guessed: "a guess", gone: "code gone" };
const pending = new WeakMap();

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, oneLine(text));

export const button = (text, onclick, tone = "plain") =>
  h(`button.button.${tone}`, { type: "button", onclick }, text);

export const iconButton = (name, label, onclick) =>
  h("button.icon", { type: "button", onclick, title: label, "aria-label": label }, icon(name));

export const emptyState = (title, ...advice) =>
  h("div.state", icon("logo"), h("h2", title), advice.length > 0 && h("p", advice));

export const busyState = (title, ...more) =>
  h("div.state.busy", { role: "status" }, h("div.spinner"), h("h2", title), more);

export const failedState = (error) => h("p.notice.bad", { role: "alert" }, error.message);

/** Shows what `work` gives, unless something else has been asked of `element` meanwhile. */
export async function load(element, work) {
  const turn = {};
  const isWanted = () => pending.get(element) === turn;
  pending.set(element, turn);
  element.setAttribute("aria-busy", "true");
  const slow = setTimeout(() => isWanted() && fill(element, busyState("Loading")), 400);
  const content = await (async () => work(isWanted))().catch(failedState);
  clearTimeout(slow);
  if (!isWanted()) return;
  element.removeAttribute("aria-busy");
  fill(element, content);
}

export function lazily(work) {
  const holder = h("div");
  load(holder, work);
  return holder;
}

export const heading = (title, ...above) =>
  h("header.title", h("div.badges", above), h("h1", oneLine(title)));

export const figures = (...pairs) =>
  h(
    "dl.figures",
    pairs.map(([value, name]) => h("div", h("dt", name), h("dd", figure(value)))),
  );

export const details = (pairs) =>
  h(
    "dl.details",
    Object.entries(pairs).map(([name, value]) => (value ? [h("dt", name), h("dd", value)] : null)),
  );

/** A titled list that draws a few rows at a time. `omitted` counts those that it was not given. */
export function section(title, items, render, { first = 12, omitted = 0 } = {}) {
  if (!items?.length) return null;
  const list = h("div.rows");
  const more = button("", () => extend(200)[0].focus(), "quiet");
  function extend(count) {
    const rows = items.slice(list.children.length, list.children.length + count).map(render);
    list.append(...rows);
    const left = items.length - list.children.length;
    more.hidden = !left;
    fill(more, `Show ${figure(Math.min(left, 200))} more`);
    return rows;
  }
  extend(first);
  const cut = omitted > 0 && h("p.faint", `${figure(omitted)} more are not listed.`);
  return h("section", h("h2", title, h("span", figure(items.length + omitted))), list, more, cut);
}

export const row = (href, { lead, name, note, end }) =>
  h(
    "a.row",
    { href, title: oneLine(name) },
    lead,
    h("span.text", h("span.name", oneLine(name)), note ? h("span.note", oneLine(note)) : null),
    end != null && h("span.end", end),
  );

export const swatch = (colour) => h("span.swatch", { "--colour": colour });

export const kindMark = (kind) =>
  h("span.kind", { "data-kind": kind, title: kind }, kind.slice(0, 1).toUpperCase());

export const fileName = (path) => path.split("/").pop();

/** A row of an answer has an id that is its path, or its path and a name. */
export const nameOf = ({ id, path }) =>
  id === path ? fileName(path) : id.startsWith(`${path}::`) ? id.slice(path.length + 2) : id;

export const symbolLink = ({ id, kind }) =>
  link("map", { [kind === "file" ? "file" : "symbol"]: id });

export const symbolRow = (symbol) =>
  row(symbolLink(symbol), {
    lead: kindMark(symbol.kind),
    name: nameOf(symbol),
    note: [`${symbol.path}:${symbol.start_line}`, symbol.why].filter(Boolean).join(" · "),
  });

export const tabs = (label, choices) =>
  h(
    "nav.tabs",
    { "aria-label": label },
    choices.map(({ name, href, isCurrent, count }) =>
      h(
        "a",
        { href, "aria-current": isCurrent && "page" },
        name,
        count ? h("span", figure(count)) : null,
      ),
    ),
  );

export const isStale = (tie) => tie.state in TIE_MARKS;

export const tieRow = (tie) =>
  row(tie.state === "gone" ? null : codeLink(tie.symbol), {
    name: tie.symbol.split("::").pop(),
    note: tie.was ? `${tie.symbol}, written for ${tie.was}` : tie.symbol,
    end: isStale(tie) ? badge(TIE_MARKS[tie.state], "warn") : null,
  });

export const record = ({ successes, failures }) =>
  successes + failures
    ? `${counted(successes, "success", "successes")}, ${counted(failures, "failure")}`
    : "not tried yet";

export function memoryBadges(memory) {
  const stale = memory.about?.find(isStale);
  const tone = memory.status === "withheld" ? "warn" : "plain";
  return [
    memory.kind !== "fact" && badge(memory.kind, "accent"),
    memory.constraint && badge("constraint", "accent"),
    memory.status && memory.status !== "current" && badge(memory.status, tone),
    stale && badge(TIE_MARKS[stale.state], "warn"),
  ];
}

export function memoryCard(memory, href = link("memory", { id: memory.id })) {
  const notes = [memory.id, memory.at?.slice(0, 10), memory.key, memory.speaker];
  return h(
    "a.card",
    { href: backend.isLive && href, "data-id": memory.id },
    h(backend.isLive ? "span.words.cut" : "span.words", memory.text || "[forgotten]"),
    h(
      "span.meta",
      h("span.note", oneLine(notes.filter(Boolean).join(" · "))),
      memoryBadges(memory),
    ),
  );
}
