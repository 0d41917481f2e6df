// The canvas: Cytoscape draws a scene, and the pointer or the keys move through it.

import { fill, h, oneLine } from "./dom.js";
import { go } from "./route.js";
import { iconButton } from "./parts.js";
import { Dots, dotAt } from "./dots.js";

const MARGIN = { side: 28, top: 60, bottom: 52 };
const MOST_FITTED_ZOOM = 1.3;
const ZOOM_STEP = 1.3;
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function blend(colour, ground, share) {
  const part = (hex, at) => parseInt(hex.slice(at, at + 2), 16);
  return [1, 3, 5].map((at) =>
    Math.round(part(colour, at) * share + part(ground, at) * (1 - share)),
  );
}

function stylesheet() {
  const page = getComputedStyle(document.body);
  const [ground, ink, soft, accent] = ["ground", "ink", "soft", "accent"].map((name) =>
    page.getPropertyValue(`--${name}`).trim(),
  );
  const tint = (share) => (node) => blend(node.data("colour"), ground, share);
  const rules = {
    core: { "active-bg-opacity": 0 },
    node: { "font-family": page.fontFamily, "font-size": 13, color: ink, "overlay-opacity": 0 },
    "node[label]": { label: "data(label)" },
    "node[size]": { width: "data(size)", height: "data(size)", "background-color": "data(colour)" },
    ".disc, .spot": {
      "text-valign": "bottom",
      "text-margin-y": 6,
      "text-outline-color": ground,
      "text-outline-width": 3,
    },
    ".disc[size]": {
      "background-color": tint(0.12),
      "border-color": tint(0.5),
      "border-width": 1.2,
      "font-size": 14,
      "font-weight": 500,
    },
    ".box": {
      shape: "round-rectangle",
      width: "data(width)",
      height: 30,
      "text-valign": "center",
      "background-color": tint(0.12),
      "border-color": tint(0.55),
      "border-width": 1,
    },
    ".centre": {
      height: 44,
      "font-weight": 600,
      "background-color": tint(0.28),
      "border-width": 2,
    },
    ".caption": { "background-opacity": 0, color: soft, "text-valign": "center", events: "no" },
    edge: {
      width: "data(width)",
      "curve-style": "bezier",
      "line-color": soft,
      "target-arrow-color": soft,
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.7,
      opacity: 0.35,
      events: "no",
    },
    "edge[bends]": {
      "curve-style": "unbundled-bezier",
      "edge-distances": "endpoints",
      "source-endpoint": "50% 0%",
      "target-endpoint": "-50% 0%",
      "control-point-distances": "data(bends)",
      "control-point-weights": "data(weights)",
    },
    "edge[?isGuess]": { "line-style": "dashed" },
    "edge.lit": { "line-color": accent, "target-arrow-color": accent, opacity: 0.95 },
    "node.lit": { "outline-color": accent, "outline-width": 2.5, "outline-offset": 2 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}

export class Drawing {
  #graph;
  #lit;
  #dots = new Dots();
  #tip = h("div.tip", { "aria-live": "polite" });
  #surface = h("div.surface", {
    tabindex: 0,
    role: "application",
    "data-home": "",
    "aria-label": "Map. The arrow keys move, Enter opens and Escape goes up.",
    onblur: () => this.#light(null),
    onmouseleave: () => this.#light(null),
  });
  element = h(
    "div.drawing",
    this.#surface,
    this.#dots.element,
    this.#tip,
    h(
      "div.zoom",
      iconButton("plus", "Zoom in", () => this.press("+")),
      iconButton("minus", "Zoom out", () => this.press("-")),
      iconButton("fit", "Zoom to fit", () => this.press("0")),
    ),
  );

  draw(elements) {
    this.#graph ??= this.#opened();
    this.#light(null);
    this.#graph.batch(() => {
      this.#graph.elements().remove();
      this.#graph.add(elements);
    });
    this.#dots.take(this.#graph);
    this.#fit();
  }

  /** Lights the node that a link in the panel leads to. */
  point(href) {
    this.#light(this.#graph?.nodes().filter((node) => href && node.data("href") === href)[0]);
  }

  press(key, target) {
    const factor = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP }[key];
    const graph = this.#graph;
    if (!graph) return false;
    if (factor) {
      const renderedPosition = { x: graph.width() / 2, y: graph.height() / 2 };
      graph.zoom({ level: graph.zoom() * factor, renderedPosition });
    } else if (key === "0") this.#fit();
    else if (target !== this.#surface) return false;
    else if (key in DIRECTIONS) this.#step(...DIRECTIONS[key]);
    else if (key === "Enter" && this.#lit) go(this.#lit.data("href"));
    else return false;
    return true;
  }

  #opened() {
    const graph = cytoscape({
      container: this.#surface,
      style: stylesheet(),
      minZoom: 0.15,
      maxZoom: 6,
      autoungrabify: true,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    graph.on("mouseover", "node", ({ target }) => this.#light(target));
    graph.on("mousemove", ".disc", ({ target, position }) =>
      this.#tell(target, dotAt(target, position)),
    );
    graph.on("render", () => this.#dots.paint(graph));
    graph.on("mouseout viewport", () => this.#light(null));
    graph.on("tap", "node[href]", ({ target }) => go(target.data("href")));
    addEventListener("themechange", () => graph.style(stylesheet()));
    new ResizeObserver(() => this.#fit()).observe(this.#surface);
    return graph;
  }

  #fit() {
    const graph = this.#graph.resize();
    const box = graph.nodes().boundingBox();
    const width = graph.width() - 2 * MARGIN.side;
    const height = graph.height() - MARGIN.top - MARGIN.bottom;
    if (width <= 0 || height <= 0 || !box.w) return;
    const zoom = Math.min(width / box.w, height / box.h, MOST_FITTED_ZOOM);
    const x = MARGIN.side + width / 2 - zoom * (box.x1 + box.w / 2);
    const y = MARGIN.top + height / 2 - zoom * (box.y1 + box.h / 2);
    graph.viewport({ zoom, pan: { x, y } });
  }

  #light(node) {
    if (node?.id() === this.#lit?.id()) return;
    this.#lit?.connectedEdges().union(this.#lit).removeClass("lit");
    this.#lit = node;
    this.#surface.classList.toggle("pointing", Boolean(node));
    node?.connectedEdges().union(node).addClass("lit");
    this.#tell(node);
  }

  #tell(node, dot) {
    const notes = [node?.data("note"), dot?.note]
      .filter(Boolean)
      .map((note) => h("div", oneLine(note)));
    fill(this.#tip, node && [h("b", oneLine(node.data("title"))), notes]);
    if (!node) return;
    const { x, y } = node.renderedPosition();
    const half = this.#tip.offsetWidth / 2;
    const top = y - node.renderedHeight() / 2 - this.#tip.offsetHeight - 10;
    this.#tip.style.left = `${Math.max(4, Math.min(x - half, this.#graph.width() - 2 * half - 4))}px`;
    this.#tip.style.top = `${Math.max(top, 4)}px`;
  }

  #step(across, down) {
    const stops = this.#graph.nodes("[href]");
    const from = this.#lit?.position();
    const cost = (node) => {
      const [x, y] = [node.position("x") - from.x, node.position("y") - from.y];
      const ahead = x * across + y * down;
      return ahead > 1 ? ahead + 2.5 * Math.abs(x * down + y * across) : Infinity;
    };
    const next = from ? stops.min(cost).ele : stops[0];
    if (!next) return;
    const { x1, x2, y1, y2 } = this.#graph.extent();
    const { x, y } = next.position();
    if (x < x1 || x > x2 || y < y1 || y > y2) this.#graph.center(next);
    this.#light(next);
  }
}
