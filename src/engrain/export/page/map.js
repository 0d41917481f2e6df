// The map: from communities down to files and symbols.

import { figure, fill, h, oneLine } from "./dom.js";
import { go, here, link } from "./route.js";
import { ask } from "./backend.js";
import {
  busyState,
  button,
  emptyState,
  failedState,
  fileName,
  load,
  nameOf,
  tabs,
} from "./parts.js";
import { Atlas, fileLink } from "./atlas.js";
import { Drawing } from "./drawing.js";
import { communityScene, fileScene, overviewScene, symbolScene } from "./scenes.js";
import { ANSWER_BUDGET, communityPanel, documentPanel, filePanel } from "./panels.js";
import { overviewPanel, symbolPanel } from "./panels.js";

export class MapView {
  name = "map";
  title = "Map";
  #atlas;
  #drawn;
  #trail = [];
  #isReady;
  #drawing = new Drawing();
  #crumbs = h("nav.crumbs", { "aria-label": "Place on the map" });
  #sides = h("div");
  #outdated = button("The code has changed. Redraw", () => this.#redraw(), "primary");
  #legend = h("p.legend");
  #cover = h("div.cover");
  #panel = h("aside.pane.panel", {
    "aria-label": "Details",
    onmouseover: ({ target }) => this.#point(target),
    onfocusin: ({ target }) => this.#point(target),
    onmouseleave: () => this.#drawing.point(null),
  });
  #stage = h(
    "div.stage",
    this.#drawing.element,
    h("div.above", this.#crumbs, this.#outdated, this.#sides),
    this.#legend,
  );
  element = h("div.view.map", this.#stage, this.#panel, this.#cover);

  constructor({ isReady }) {
    this.#isReady = isReady;
    this.#outdated.hidden = true;
    this.#covered(busyState("Opening"));
  }

  /** Takes in the server's latest status. */
  notice({ progress, content_root: root }) {
    if (progress) {
      const { stage, done, total } = progress;
      const advice = "Memory and Context work meanwhile.";
      const said = total ? `${stage}: ${figure(done)} of ${figure(total)}.` : `${stage}.`;
      const bar = h("progress", { max: total || null, value: total ? done : null });
      this.#covered(busyState("Building the code graph", bar, h("p", `${said} ${advice}`)));
    } else if (!this.#isReady || (this.#isOld(root) && !this.#atlas.files.length)) {
      this.#isReady = true;
      this.#redraw();
    }
    this.#outdated.hidden = !this.#isOld(root);
  }

  async show(route) {
    if (!this.#isReady) return;
    if (!this.#atlas) {
      this.#covered(busyState("Drawing the map"));
      try {
        this.#atlas = new Atlas(await ask("map"));
      } catch (error) {
        return this.#covered(
          h(
            "div.state",
            failedState(error),
            button("Try again", () => this.#redraw()),
          ),
        );
      }
    }
    if (!this.#atlas.files.length) {
      const advice = "No file here is in a language that Engrain reads. Check the project's root.";
      return this.#covered(emptyState("No code to map", advice));
    }
    this.#covered(null);
    const tabHadFocus = this.#panel.querySelector(".tabs :focus");
    await load(this.#panel, async (isWanted) => {
      const level = await this.#level(route).catch((error) => ({
        ...this.#overview(false),
        panel: [failedState(error), overviewPanel(this.#atlas, false)],
      }));
      if (isWanted()) this.#present(level);
      return level.panel;
    });
    this.#panel.scrollTop = 0;
    if (tabHadFocus) this.#panel.querySelector(".tabs [aria-current]")?.focus();
  }

  press(key, target) {
    if (key !== "Escape") return this.#drawing.press(key, target);
    if (this.#trail.length > 1) go(this.#trail.at(-2).href);
    return true;
  }

  #isOld(root) {
    return Boolean(this.#atlas) && this.#atlas.content_root !== root;
  }

  #redraw() {
    this.#atlas = this.#drawn = null;
    this.#outdated.hidden = true;
    if (!this.element.hidden) this.show(here());
  }

  #point(target) {
    this.#drawing.point(target.closest("a.row")?.getAttribute("href"));
  }

  #covered(state) {
    fill(this.#cover, state).hidden = !state;
    this.#stage.inert = this.#panel.inert = Boolean(state);
  }

  #present({ trail, scene, legend, isWide = false }) {
    this.#trail = trail;
    this.#panel.classList.toggle("wide", isWide);
    const crumb = ({ title, href }, number) =>
      h("a", { href, "aria-current": number === trail.length - 1 && "page" }, oneLine(title));
    fill(this.#crumbs, trail.map(crumb));
    const sides = [false, true].map((isTests) => {
      const { title, href } = this.#top(isTests);
      return { name: title, href, isCurrent: href === trail[0].href };
    });
    const hasSides = trail.length === 1 && this.#atlas.side(true).length > 0;
    fill(this.#sides, hasSides && tabs("Code or tests", sides));
    this.#crumbs.hidden = trail.length === 1;
    fill(this.#legend, legend);
    if (this.#drawn !== trail.at(-1).href) this.#drawing.draw(scene());
    this.#drawn = trail.at(-1).href;
  }

  #top(isTests) {
    return { title: isTests ? "Tests" : "Code", href: link("map", { tests: isTests && "1" }) };
  }

  #trailTo(path) {
    const community = this.#atlas.communityOf(path);
    if (!community) return [this.#top(false)];
    return [
      this.#top(community.is_tests),
      community,
      { title: fileName(path), href: fileLink(path) },
    ];
  }

  async #level(route) {
    if (route.symbol) return this.#symbol(route);
    if (route.file) return this.#file(route);
    const isTests = Boolean(route.tests) && this.#atlas.side(true).length > 0;
    return route.community ? this.#community(route.community, isTests) : this.#overview(isTests);
  }

  #overview(isTests) {
    const atlas = this.#atlas;
    return {
      trail: [this.#top(isTests)],
      scene: () => overviewScene(atlas, isTests),
      panel: overviewPanel(atlas, isTests),
      legend:
        "A dot is a file, larger if more files use it. Arrows show what a community uses most.",
    };
  }

  #community(name, isTests) {
    const atlas = this.#atlas;
    const community = atlas.side(isTests).find((own) => own.name === name);
    if (!community) throw new Error(`No community is named '${oneLine(name)}'. Pick one below.`);
    const [all, shown] = [
      community.files,
      community.files.filter((file) => atlas.files[file].spot),
    ];
    const cut = `The ${shown.length} most central of ${figure(all.length)} files. `;
    return {
      trail: [this.#top(isTests), community],
      scene: () => communityScene(atlas, community),
      panel: communityPanel(atlas, community),
      legend: `${shown.length < all.length ? cut : ""}Arrows show what a file uses most.`,
    };
  }

  async #file(route) {
    const { outline, content_root: root } = await ask("outline", { path: route.file });
    if (this.#isOld(root)) [this.#atlas, this.#drawn] = [new Atlas(await ask("map")), null];
    const atlas = this.#atlas;
    return {
      trail: this.#trailTo(route.file),
      scene: () => fileScene(atlas, route.file, outline),
      panel: filePanel(atlas, route, outline),
      legend: "The file's best connected symbols. A box has the colour of its community.",
      isWide: true,
    };
  }

  async #symbol(route) {
    const explained = await ask("explain", { symbol: route.symbol, budget: ANSWER_BUDGET });
    const [{ id, kind, path }, atlas] = [explained.symbol, this.#atlas];
    if (kind === "file") return this.#file({ view: route.view, file: path });
    const own = { title: nameOf(explained.symbol), href: link("map", { symbol: id }) };
    const isProse = kind === "document" || kind === "section";
    return {
      trail: [...this.#trailTo(path), own],
      scene: () => symbolScene(atlas, explained),
      panel: isProse ? documentPanel(explained) : symbolPanel(route, explained),
      legend: "A dashed line is possible, not certain. A box has the colour of its community.",
      isWide: true,
    };
  }
}
