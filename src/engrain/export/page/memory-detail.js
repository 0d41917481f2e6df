// One memory in full: its record, its history, what rests on it, and what can be done about it.

import { counted, h, oneLine } from "./dom.js";
import { ask } from "./backend.js";
import { badge, button, details, figures, heading, isStale, memoryBadges } from "./parts.js";
import { memoryCard, section, tieRow } from "./parts.js";
import { agreed, toast } from "./shell.js";

const AUTHORITIES = { 10: "tool", 20: "agent", 30: "user", 90: "policy" };
const OF_CONVERSATION = ["turn", "summary"];

const moment = (time) => time && `${time.slice(0, 16).replace("T", " ")} UTC`;
const named = (phrase, ids) => (ids?.length ? ` ${phrase}: ${ids.join(", ")}.` : "");

/** `linkTo` gives another memory's address, and `changed` is called after a write. */
export async function memoryDetail(id, linkTo, changed) {
  const memory = await ask("get", { id });
  const isFact = !OF_CONVERSATION.includes(memory.kind);
  const [history, dependents, premises, skills] = await Promise.all([
    isFact ? ask("history", { id_or_key: id, scope: memory.scope }) : [],
    ask("dependents", { id }),
    Promise.all(memory.depends_on.slice(0, 50).map((premise) => ask("get", { id: premise }))),
    memory.kind === "skill" ? ask("skills list") : [],
  ]);
  const skill = skills.find((own) => own.id === id);
  const card = (own) => memoryCard(own, linkTo(own.id));
  const step = (own) => h("div.step", { "aria-current": own.id === id && "true" }, card(own));
  const labels = [
    badge(id),
    memory.kind === "fact" && badge("fact", "accent"),
    memoryBadges(memory),
  ];
  return h(
    "article",
    skill
      ? [heading(skill.name, labels), skill.description && h("p.words", skill.description)]
      : [
          h("div.badges", labels),
          h("p.words.statement", memory.text || "This memory was forgotten."),
        ],
    doubt(memory, skill),
    actions(memory, isFact, dependents.items.length, changed),
    skill && skillParts(skill),
    section("About", memory.about, tieRow),
    history.length > 1 && section("History", history.toReversed(), step),
    section("Rests on", premises, card, { omitted: memory.depends_on.length - premises.length }),
    section("Dependents", dependents.items, card),
    h("section", h("h2", "Details"), particulars(memory)),
  );
}

function doubt(memory, skill) {
  const reasons = [
    memory.status === "withheld" && "It is withheld: something that it rests on no longer holds.",
    memory.status === "current" &&
      memory.about.some(isStale) &&
      "The code that it is about has changed or gone since it was written.",
    skill?.is_failing && "It has been failing, and is demoted.",
  ].filter(Boolean);
  return reasons.length > 0 && h("p.notice.warn", reasons.join(" "));
}

function actions({ id, status }, isFact, resting, changed) {
  async function act(operation, values, said) {
    try {
      toast(said(await ask(operation, values)));
      await changed();
    } catch (error) {
      toast(error.message);
    }
  }
  const confirm = () =>
    act("confirm", { id }, (done) =>
      [
        done.status === "current" ? `Confirmed ${id}.` : `${id} is ${done.status}.`,
        ...done.warnings,
      ].join(" "),
    );
  const retract = async () => {
    const also = resting ? ` ${counted(resting, "dependent")} will be withheld.` : "";
    if (
      await agreed(
        `Retract ${id}?`,
        `It is withdrawn as wrong, and stays in history.${also}`,
        "Retract",
      )
    ) {
      act("retract", { id }, (done) => `Retracted ${id}.${named("Withheld", done.withheld)}`);
    }
  };
  const forget = async () => {
    const consequence = "It is erased from the disk and from history. This cannot be undone.";
    if (await agreed(`Forget ${id}?`, consequence, "Forget")) {
      act("forget", { id: [id] }, (done) =>
        [
          `Forgot ${done.ids.join(", ") || id}.`,
          named("The same text is still in", done.repeated_in),
          named("Other values of it are still in history", done.other_values),
        ].join(""),
      );
    }
  };
  const stands = ["current", "withheld", "outranked"].includes(status);
  return h(
    "div.actions",
    isFact && stands && button("Confirm", confirm, "primary"),
    (stands || status === "scheduled") && button("Retract", retract),
    status !== "forgotten" && button("Forget", forget, "danger"),
  );
}

function skillParts(skill) {
  const line = (text) => h("p.line.words", text);
  const outcome = ({ success }) =>
    success === null
      ? badge("no outcome")
      : badge(success ? "success" : "failure", success ? "good" : "bad");
  return [
    figures(
      [skill.successes, "Successes"],
      [skill.failures, "Failures"],
      [`${Math.round(100 * skill.confidence)}%`, "Success rate, at least"],
    ),
    h(
      "section",
      h("h2", "Steps"),
      h(
        "ol.steps",
        skill.steps.map((text) => h("li.words", text)),
      ),
    ),
    section("Pitfalls", skill.pitfalls, ({ error, fix }) => line(`${error}\nFix: ${fix}`)),
    section("Triggers", skill.triggers, line, { first: 5 }),
    section("Tools", skill.tools, line),
    section("Runs", skill.runs, (run) =>
      h("p.line.meta", h("span.note", oneLine(run.place)), outcome(run)),
    ),
  ];
}

const particulars = (memory) =>
  details({
    Key: memory.key && oneLine(memory.key),
    Speaker: memory.speaker,
    Session: memory.session,
    "True from": moment(memory.at),
    Expires: moment(memory.expires),
    Recorded: moment(memory.recorded_at),
    Authority: `${AUTHORITIES[memory.authority] ?? memory.authority}`,
    Scope: memory.scope,
    Audience: memory.audience.join(", "),
    Source: memory.source,
    "Written by": memory.model,
    "Replaced by": memory.replaced_by,
  });
