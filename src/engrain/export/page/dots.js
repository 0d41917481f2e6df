// The files inside the overview's discs. As Cytoscape nodes, a thousand would stall the page.

import { h } from "./dom.js";

export class Dots {
  element = h("canvas.dots", { "aria-hidden": "true" });
  #discs = [];

  /** A disc's data has `dots`, each with a `place` of x, y and radius. */
  take(graph) {
    this.#discs = graph.nodes(".disc").map((disc) => disc.data());
  }

  paint(graph) {
    const [canvas, scale, { x, y }] = [this.element, devicePixelRatio, graph.pan()];
    canvas.hidden = !this.#discs.length;
    if (canvas.hidden) return;
    Object.assign(canvas, { width: graph.width() * scale, height: graph.height() * scale });
    const pen = canvas.getContext("2d");
    pen.setTransform(scale * graph.zoom(), 0, 0, scale * graph.zoom(), scale * x, scale * y);
    for (const { colour, dots } of this.#discs) {
      pen.fillStyle = colour;
      for (const { place } of dots) {
        pen.beginPath();
        pen.arc(...place, 0, 2 * Math.PI);
        pen.fill();
      }
    }
  }
}

export const dotAt = (disc, point) =>
  disc
    .data("dots")
    .find(({ place: [x, y, radius] }) => Math.hypot(point.x - x, point.y - y) <= radius + 1);
