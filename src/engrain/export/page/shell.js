// The frame around the views: the bar, the theme, the keys, dialogs and notices.

import { fill, h, icon, oneLine } from "./dom.js";
import { go, here, link } from "./route.js";
import { button, iconButton } from "./parts.js";
import { searchBox } from "./search.js";

const TOAST_MS = 8000;
const KEYS = [
  ["/", "Search"],
  ["1 2 3", "Switch between the views"],
  ["← ↑ ↓ →", "Move on the map, or in a list"],
  ["Enter", "Open"],
  ["Esc", "Go up a level of the map"],
  ["+ - 0", "Zoom in, out, or to fit"],
  ["t", "Light or dark"],
  ["?", "This list"],
];

const projectName = h("span.project");
const toastBox = h("div.toast", { role: "status" });
const banner = h("div.banner", { role: "alert" });
let toastTimer;

/** A view has a `name`, a `title`, an `element`, `show(route)`, and maybe `press(key)`. */
export function start(views) {
  const current = () => views.find(({ name }) => name === here().view) ?? views[0];
  const entries = views.map((view) => h("a", { href: link(view.name) }, view.title));
  const main = h(
    "main",
    { tabindex: -1 },
    views.map((view) => view.element),
  );

  async function show() {
    const shown = current();
    views.forEach((view, number) => {
      view.element.hidden = view !== shown;
      entries[number].ariaCurrent = view === shown ? "page" : null;
    });
    entries[views.indexOf(shown)].href = location.hash || link(shown.name); // to come back to
    await shown.show(here());
    if (document.activeElement === document.body || !document.activeElement.checkVisibility()) {
      (shown.element.querySelector("[data-home]") ?? main).focus({ preventScroll: true });
    }
  }

  function press(event) {
    const { key, target } = event;
    const isTaken = target.closest("input, textarea, select, dialog");
    if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "/") document.getElementById("search").focus();
    else if (key === "?") showKeys();
    else if (key === "t") switchTheme();
    else if (/^[1-9]$/.test(key) && entries[key - 1]) go(entries[key - 1].getAttribute("href"));
    else if (!stepInList(target, key) && !current().press?.(key, target)) return;
    event.preventDefault();
  }

  const bar = h(
    "header.bar",
    h("a.brand", { href: link("map") }, icon("logo"), "Engrain"),
    projectName,
    h("nav.views", { "aria-label": "Views" }, entries),
    searchBox(),
    iconButton("theme", "Light or dark", switchTheme),
    iconButton("keys", "Keyboard shortcuts", showKeys),
  );
  followTheme();
  fill(document.body, bar, banner, main, toastBox);
  addEventListener("hashchange", show);
  addEventListener("keydown", press);
  show();
}

function stepInList(target, key) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (!step || !target.closest(".rows")) return false;
  const rows = [...target.closest(".pane").querySelectorAll(".rows a[href]")];
  rows[rows.indexOf(target) + step]?.focus();
  return true;
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  dispatchEvent(new Event("themechange"));
}

function followTheme() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const ofSystem = () => (dark.matches ? "dark" : "light");
  dark.addEventListener("change", () => setTheme(ofSystem()));
  setTheme(withStorage((storage) => storage.getItem("theme")) ?? ofSystem());
}

function switchTheme() {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  withStorage((storage) => storage.setItem("theme", theme));
  setTheme(theme);
}

function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // a browser may deny it to a file
  }
}

function openDialog(title, ...content) {
  const dialog = h("dialog", { "aria-label": title }, h("h1", title), content);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

function showKeys() {
  const rows = KEYS.map(([keys, job]) => [
    h(
      "dt",
      keys.split(" ").map((key) => h("kbd", key)),
    ),
    h("dd", job),
  ]);
  const close = h(
    "div.actions",
    button("Close", () => dialog.close()),
  );
  const dialog = openDialog("Keyboard", h("dl.details", rows), close);
}

/** Resolves to whether the reader agreed. Cancel has the focus. */
export function agreed(question, consequence, verb) {
  const cancel = button("Cancel", () => dialog.close());
  const agree = button(verb, () => dialog.close("yes"), "danger");
  const dialog = openDialog(question, h("p", consequence), h("div.actions", cancel, agree));
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });
}

export function toast(text) {
  fill(toastBox, text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(toastBox), TOAST_MS);
}

/** A trouble that lasts. With no text it is taken away. */
export function warn(text) {
  if (banner.textContent !== (text ?? "")) fill(banner, text);
}

export function nameProject(name) {
  fill(projectName, oneLine(name));
  document.title = `${oneLine(name)} · Engrain`;
}
