// The context panel: what an agent would be given for a question, and why.

import { counted, figure, h, oneLine } from "./dom.js";
import { codeLink, go, link } from "./route.js";
import { ask } from "./backend.js";
import { badge, button, emptyState, load, nameOf, section, swatch } from "./parts.js";
import { toast } from "./shell.js";

const USUAL_BUDGET = 4000;
const MEMORY_ID = /^(\S+:)?m\d+$/;
const LAYER_COLOURS = {
  Identity: "#c96ad9",
  Constraints: "#e5566f",
  Environment: "#b07d56",
  Skills: "#f0883e",
  Code: "#5b7cfa",
  Facts: "#12a594",
  "Needs review": "#cfa012",
  Conversation: "#2b9fe0",
};

const layerColour = (layer) => LAYER_COLOURS[layer] ?? "#6f8aa8";
const tokensOf = (items) => items.reduce((sum, item) => sum + item.tokens, 0);

export class ContextView {
  name = "context";
  title = "Context";
  #question = h("input", {
    placeholder: "A task, or a question",
    autocomplete: "off",
    "data-home": "",
  });
  #budget = h("input", { type: "number", min: 1, required: "" });
  #answer = h("div.answer");
  #form = h(
    "form.asking",
    {
      onsubmit: (event) => {
        event.preventDefault();
        go(link("context", { question: this.#question.value.trim(), budget: this.#budget.value }));
      },
      onkeydown: ({ key }) => key === "Escape" && this.element.focus(),
    },
    h("label.question", "Question", this.#question),
    h("label.budget", "Budget in tokens", this.#budget),
    h("button.button.primary", "Build"),
  );
  element = h("div.view.pane.context", { tabindex: -1 }, h("div.page", this.#form, this.#answer));

  show({ question = "", budget }) {
    this.#question.value = question;
    this.#budget.value = budget ?? USUAL_BUDGET;
    const advice = "Type a task to see the layers, what each item costs, and why it is there.";
    return load(this.#answer, async () =>
      question || budget
        ? account(
            await ask("context", { query: question || null, budget: Number(this.#budget.value) }),
          )
        : emptyState("See what an agent would be given", advice),
    );
  }
}

function account(context) {
  // Stored text never starts a line, so each line that starts with a dash opens the next item.
  const texts = context.text.match(/^- [^\n]*(\n\|[^\n]*)*/gm) ?? [];
  const textOf = (number) => (texts.length === context.items.length ? texts[number] : null);
  const items = context.items.map((item, number) => ({ ...item, text: textOf(number) }));
  const layers = [...Map.groupBy(items, (item) => item.layer)];
  const dearest = Math.max(...items.map((item) => item.tokens));
  const cautions = [
    context.progress && "The code graph is still building, so no code is shown.",
    context.omitted_constraints.length > 0 &&
      `Constraints that did not fit: ${context.omitted_constraints.join(", ")}.`,
  ];
  return [
    cautions.filter(Boolean).map((text) => h("p.notice.warn", text)),
    items.length
      ? summary(context, layers)
      : emptyState("Nothing matches", "Try other words, or a larger budget."),
    layers.map(([layer, own]) =>
      h(
        "section.layer",
        h("h2", swatch(layerColour(layer)), layer, h("span", counted(tokensOf(own), "token"))),
        own.map((item) => itemRow(item, dearest)),
      ),
    ),
    section("Left out", context.left_out, leftOutRow, {
      first: 5,
      omitted: context.omitted - context.left_out.length,
    }),
  ];
}

function summary(context, layers) {
  const { tokens, budget, items, fingerprint, embedder, text } = context;
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => toast("Copied the context."),
      (error) => toast(error.message),
    );
  const share = ([layer, own]) =>
    h("span", {
      title: `${layer}: ${counted(tokensOf(own), "token")}`,
      "--colour": layerColour(layer),
      "--share": tokensOf(own) / budget,
    });
  const notes = [
    counted(items.length, "item"),
    `fingerprint ${fingerprint.sha256.slice(0, 12)}`,
    !embedder && "memories matched by words alone",
  ];
  return h(
    "div.summary",
    h(
      "div.meta",
      h("p", h("b", figure(tokens)), ` of ${counted(budget, "token")}`),
      h("span.note", notes.filter(Boolean).join(" · ")),
      button("Copy text", copy),
    ),
    h("div.meter", { "aria-hidden": "true" }, layers.map(share)),
  );
}

function itemRow(item, dearest) {
  const { id, kind, path, form, why, tokens, layer, text } = item;
  const isInFile = id === path || id.startsWith(`${path}::`);
  const href = path ? codeLink(isInFile ? id : path) : MEMORY_ID.test(id) && link("memory", { id });
  const firstLine = text?.split("\n", 1)[0].replace(/^- (\[[^\]]*\] )?/, "");
  const place = isInFile ? `${path}:${item.start_line}-${item.end_line}` : id;
  return h(
    "details.item",
    h(
      "summary",
      h(
        "span.text",
        h("span.name", oneLine(isInFile ? nameOf(item) : firstLine || id)),
        h("span.why", oneLine(why)),
      ),
      form !== "whole" && badge(form),
      badge(kind),
      h("span.meter", h("span", { "--colour": layerColour(layer), "--share": tokens / dearest })),
      h("span.cost", figure(tokens)),
    ),
    text && h("pre.text", text),
    h("a.note", { href }, oneLine(place)),
  );
}

const leftOutRow = ({ id, kind, tokens, why, reason }) =>
  h(
    "div.row",
    h(
      "span.text",
      h("span.name", oneLine(id)),
      h("span.why", oneLine(`${why}. Left out: ${reason}`)),
    ),
    badge(kind),
    h("span.cost", figure(tokens)),
  );
