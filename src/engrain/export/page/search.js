// The search box: symbols, files and memories as one types.

import { fill, h, icon } from "./dom.js";
import { go, link } from "./route.js";
import { ask, backend } from "./backend.js";
import { kindMark, row, symbolRow } from "./parts.js";

const PAUSE_MS = 120;

export function searchBox() {
  const hint = backend.isLive ? "Search code and memory" : "Search symbols and files";
  const results = h("div.results", { id: "results", role: "listbox", "aria-label": "Results" });
  const input = h("input", {
    id: "search",
    role: "combobox",
    placeholder: hint,
    autocomplete: "off",
    spellcheck: "false",
    "aria-label": hint,
    "aria-controls": "results",
  });
  let timer, shownFor;
  let chosen = 0;
  const options = () => [...results.querySelectorAll("a")];

  function reveal(isOpen) {
    results.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
  }

  function choose(place) {
    const all = options();
    chosen = (place + all.length) % all.length || 0;
    all.forEach((option, number) => {
      Object.assign(option, { id: `result-${number}`, role: "option", tabIndex: -1 });
      option.setAttribute("aria-selected", number === chosen);
    });
    input.setAttribute("aria-activedescendant", all[chosen]?.id ?? "");
    all[chosen]?.scrollIntoView({ block: "nearest" });
  }

  async function search() {
    const text = input.value.trim();
    const isWanted = () => text === input.value.trim() && document.activeElement === input;
    if (!text) return reveal(false);
    // The first recall may wait for the model, so symbols do not wait for it.
    const recalled = backend.isLive ? ask("recall", { query: text, k: 3 }).catch(() => []) : [];
    const failed = (error) => h("p.faint", error.message);
    const found = await ask("query", { text, k: 8 }).then(matchRows, failed);
    if (!isWanted()) return;
    const memories = h("div");
    fill(results, found, memories);
    shownFor = text;
    reveal(true);
    choose(0);
    Promise.resolve(recalled).then((hits) => {
      fill(memories, hits.length > 0 && h("h2", "Memory"), hits.map(recalledRow));
      choose(chosen);
    });
  }

  function close() {
    input.value = "";
    input.blur();
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, PAUSE_MS);
  });
  input.addEventListener("blur", () => reveal(false));
  input.addEventListener("focus", search);
  input.addEventListener("keydown", async (event) => {
    if (event.key === "Escape") close();
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      choose(chosen + (event.key === "ArrowDown" ? 1 : -1));
    }
    if (event.key === "Enter" && input.value.trim()) {
      clearTimeout(timer);
      if (shownFor !== input.value.trim()) await search();
      const address = options()[chosen]?.getAttribute("href");
      if (!address) return;
      close();
      go(address);
    }
  });
  results.addEventListener("mousedown", (event) => event.preventDefault()); // or it blurs first
  results.addEventListener("click", close);
  reveal(false);
  return h("div.search", { role: "search" }, icon("search"), input, h("kbd", "/"), results);
}

const matchRows = ({ symbols, documents = [] }) => [
  symbols.length ? symbols.map(symbolRow) : h("p.faint", "No symbol matches."),
  documents.length > 0 && [h("h2", "Documents"), documents.slice(0, 3).map(symbolRow)],
];

const recalledRow = ({ id, kind, text }) =>
  row(link("memory", { id }), { lead: kindMark(kind), name: text.slice(0, 200), note: id });
