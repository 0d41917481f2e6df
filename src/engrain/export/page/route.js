// Where the reader is. It lives in the address, so Back, reloading and links all work.

export function here() {
  const [view, query] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(query)), view: view || "map" };
}

export function link(view, values = {}) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  return query.size ? `#${view}?${query}` : `#${view}`;
}

export function go(address) {
  if (location.hash === address) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = address;
}

/** The address of a symbol, a file, a document or a section, from its id. */
export const codeLink = (id) => link("map", { symbol: id });
