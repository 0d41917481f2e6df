// The memory browser: a shelf of memories, and the one that is chosen.

import { fill, h } from "./dom.js";
import { here, link } from "./route.js";
import { ask } from "./backend.js";
import { badge, button, emptyState, failedState, isStale, load, memoryCard } from "./parts.js";
import { record, tabs } from "./parts.js";
import { memoryDetail } from "./memory-detail.js";

const FACTS = ["fact", "identity", "environment"];
const ENDED = ["superseded", "outranked", "expired", "retracted", "scheduled"];
const MOST_STALE = 10000;
const PAGE = 100;

/** A page has `items`, and `more` if there is another. */
async function latest(kinds, standings, after = null) {
  const { items, next } = await ask("latest", { kinds, standings, after, limit: PAGE });
  return { items, more: next && (() => latest(kinds, standings, next)) };
}

const paged = (all) => ({
  items: all.slice(0, PAGE),
  more: all.length > PAGE && (async () => paged(all.slice(PAGE))),
});

async function toReview() {
  const [stale, withheld] = await Promise.all([
    ask("recall", { stale: true, k: MOST_STALE }),
    ask("latest", { kinds: [...FACTS, "skill"], standings: ["withheld"], limit: MOST_STALE }),
  ]);
  return [...stale, ...withheld.items];
}

const skillCard = (skill, href) =>
  h(
    "a.card",
    { href, "data-id": skill.id },
    h("span.words.cut", skill.name),
    h(
      "span.meta",
      h("span.note", `${skill.id} · ${record(skill)}`),
      skill.is_failing && badge("failing", "bad"),
      skill.about.some(isStale) && badge("code changed", "warn"),
    ),
  );

const SHELVES = {
  facts: {
    title: "Facts",
    page: () => latest(FACTS, ["current"]),
    empty: () => ["No facts yet", "Write one with ", h("code", 'engrain remember "…"'), "."],
  },
  review: {
    title: "Review",
    page: async (review) => paged(await review),
    empty: () => ["Nothing to review", "A memory comes here when its code or a premise changes."],
  },
  skills: {
    title: "Skills",
    page: async () => paged(await ask("skills list")),
    card: skillCard,
    empty: () => [
      "No skills yet",
      "Learn some from an agent's runs with ",
      h("code", "engrain distill"),
      ".",
    ],
  },
  turns: {
    title: "Turns",
    page: () => latest(["turn", "summary"], ["current"]),
    empty: () => ["No conversations yet", "Add some with ", h("code", "engrain import"), "."],
  },
  past: {
    title: "Past",
    page: () => latest([...FACTS, "skill", "turn", "summary"], ENDED),
    empty: () => ["No history yet", "What is replaced, retracted or expired is kept here."],
  },
};

export class MemoryView {
  name = "memory";
  title = "Memory";
  #status;
  #listed;
  #review;
  #toReview = 0;
  #tabs = h("div.shelves");
  #list = h("div.pane.list");
  #detail = h("div.pane.detail", {
    tabindex: -1,
    role: "region",
    "aria-label": "The chosen memory",
  });
  element = h("div.view.memory", h("div.shelf", this.#tabs, this.#list), this.#detail);

  /** Takes in the server's latest status. */
  notice(status) {
    const before = this.#status;
    this.#status = status;
    const isSame =
      before?.memory.frontier === status.memory.frontier &&
      before.content_root === status.content_root;
    if (!isSame) this.#refresh();
  }

  async show(route) {
    const shelf = this.#shelf();
    const linkTo = (id) => link("memory", { shelf, id });
    const hadFocus = this.#list.contains(document.activeElement);
    this.#showTabs();
    const detail = load(this.#detail, () =>
      route.id
        ? memoryDetail(route.id, linkTo, async () => this.notice(await ask("status")))
        : emptyState("Choose a memory", "Its history, its code and what rests on it show here."),
    );
    if (this.#listed !== shelf) {
      this.#listed = shelf;
      this.#review ??= this.#counted(toReview());
      await load(this.#list, () => this.#cards(SHELVES[shelf], linkTo));
    }
    const cards = [...this.#list.querySelectorAll(".card")];
    const chosen = cards.find((card) => card.dataset.id === here().id);
    for (const card of cards) {
      card.ariaCurrent = card === chosen ? "true" : null;
      card.toggleAttribute("data-home", card === (chosen ?? cards[0]));
    }
    if (hadFocus && !this.#list.contains(document.activeElement)) (chosen ?? cards[0])?.focus();
    await detail;
  }

  press(key, target) {
    if (key === "ArrowRight" && this.#list.contains(target)) {
      (this.#detail.querySelector("button") ?? this.#detail).focus();
    } else if (key === "ArrowLeft" || key === "Escape") {
      this.#list.querySelector("[data-home]")?.focus();
    } else return false;
    return true;
  }

  #shelf() {
    return Object.hasOwn(SHELVES, here().shelf) ? here().shelf : "facts";
  }

  async #refresh() {
    this.#listed = this.#review = null;
    if (this.element.hidden) return;
    await this.show(here());
    if (document.activeElement === document.body) this.#list.querySelector("[data-home]")?.focus();
  }

  /** Finding the stale memories looks at every file, so it is done once for each state. */
  #counted(review) {
    const count = (memories) => {
      this.#toReview = memories.length;
      this.#showTabs();
    };
    review.then(count, () => count([]));
    return review;
  }

  #showTabs() {
    const held = this.#status?.memory ?? {};
    const counts = {
      facts: held.facts,
      skills: held.skills,
      turns: held.turns,
      review: this.#toReview,
    };
    const choices = Object.entries(SHELVES).map(([shelf, { title }]) => ({
      name: title,
      href: link("memory", { shelf }),
      isCurrent: shelf === this.#shelf(),
      count: counts[shelf],
    }));
    const focused = [...this.#tabs.querySelectorAll("a")].indexOf(document.activeElement);
    fill(this.#tabs, tabs("Shelves", choices)).querySelectorAll("a")[focused]?.focus();
  }

  async #cards({ page, empty, card = memoryCard }, linkTo) {
    const rows = h("div.rows");
    const failed = (error) => more.replaceWith(failedState(error));
    const more = button(
      "Show more",
      () => extend(next).then(([first]) => first?.focus(), failed),
      "quiet",
    );
    let next;
    async function extend(read) {
      more.hidden = true;
      const found = await read();
      const cards = found.items.map((own) => card(own, linkTo(own.id)));
      rows.append(...cards);
      more.hidden = !(next = found.more);
      return cards;
    }
    return (await extend(() => page(this.#review))).length ? [rows, more] : emptyState(...empty());
  }
}
