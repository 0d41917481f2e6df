// Building elements. Data enters the page only through here, and only ever as text.

const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

const ICONS = {
  logo: "M12 2a10 10 0 1 0 0 20 10 10 0 0 0 0-20M10.5 7.8a5.2 5.2 0 1 0 0 10.4 5.2 5.2 0 0 0 0-10.4M10 13.4v.2",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14M16 16l5 5",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4a8.5 8.5 0 1 0 10.5 10.5",
  keys: "M3 6h18v12H3zM7 10h.1M12 10h.1M17 10h.1M8 14h8",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  fit: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
};

/** `h("a.row", {href}, ...children)`. A child or an attribute that is false or absent is left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  const kept = children.flat(Infinity).filter((child) => child !== false && child != null);
  const fragment = document.createDocumentFragment();
  for (const child of kept) fragment.append(child instanceof Node ? child : visible(`${child}`));
  element.replaceChildren(fragment);
  return element;
}

/** Spells out what could hide text or reverse its order. */
function visible(text) {
  const spelled = (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replaceAll("\r\n", "\n").replace(CONTROLS, spelled);
}

export const oneLine = (name) => visible(name).replaceAll("\n", "\\n");

export const figure = (count) => count.toLocaleString("en");

export const counted = (count, noun, plural = `${noun}s`) =>
  `${figure(count)} ${count === 1 ? noun : plural}`;

export function icon(name) {
  const create = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [picture, path] = [create("svg"), create("path")];
  picture.setAttribute("viewBox", "0 0 24 24");
  picture.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  picture.append(path);
  return picture;
}
