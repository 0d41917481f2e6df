// Numbered lines of source, a stretch at a time.

import { counted, h } from "./dom.js";
import { ask } from "./backend.js";
import { button, failedState, lazily } from "./parts.js";

const STRETCH = 300;

/** With no `end`, to the end of the file. */
export function sourceOf(path, start, end = Infinity) {
  return lazily(async () => {
    const code = h("div.source", { tabindex: 0, role: "region", "aria-label": "Source" });
    const failed = (error) => more.replaceWith(failedState(error));
    const more = button("", () => extend().catch(failed), "quiet");
    let first = start;

    async function extend() {
      more.disabled = true;
      const last = Math.min(first + STRETCH - 1, end);
      const { lines, total_lines: total } = await ask("source", { path, first, last });
      const drawn = lines.map((parts, number) =>
        h(
          "div",
          { "data-line": first + number },
          parts.map(([style, text]) => (style ? h(`span.${style}`, text) : text)),
        ),
      );
      code.append(...drawn);
      first = last + 1;
      const left = Math.min(end, total) - last;
      more.textContent = `Show more (${counted(left, "line")} left)`;
      Object.assign(more, { hidden: left <= 0, disabled: false });
    }

    await extend();
    return code.children.length ? [code, more] : h("p.faint", "The file is empty.");
  });
}
