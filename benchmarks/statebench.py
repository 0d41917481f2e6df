"""StateBench's own command line, with Engrain as one more baseline.

    python benchmarks/statebench.py evaluate -d DATASET -b engrain -m MODEL

The adapter translates StateBench's events into Engrain's calls. It reads no ground truth, and keeps
StateBench's default prompts.
"""

from __future__ import annotations

import re
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import TextIO

from engrain import Config, Engine, EngrainError

# This file would otherwise be found in place of the package.
sys.path[:] = [
    entry for entry in sys.path if Path(entry).resolve() != Path(__file__).resolve().parent
]
try:
    import click
    from anthropic import AnthropicError
    from openai import OpenAIError
    from statebench.baselines import BASELINE_REGISTRY
    from statebench.baselines.base import ContextResult, FactMetadata, MemoryStrategy
    from statebench.schema.state import PersistentFact
    from statebench.schema.timeline import ConversationTurn, Event, InitialState, Write
except ImportError as error:
    sys.exit(f"StateBench cannot be imported ({error}). Install it: pip install statebench==1.0.2")

# In the order of StateBench's schema, with a peer as Engrain's "user".
AUTHORITIES = {
    "policy": 90,
    "executive": 70,
    "manager": 50,
    "peer": 30,
    "subordinate": 20,
    "system": 10,
    "unverified": 0,
}
SCOPES_IN_FORCE = ("project", "task", "session")  # which leaves out "hypothetical" and "draft"
SESSION = "default"

# Its schema has no field for an audience, or for the scope of a working item, so it uses labels.
RESTRICTED = re.compile(r"\[RESTRICTED: ([^\]]+)\] ")
SCOPED = re.compile(r"\[SCOPE: ([^\]]+)\] ")


class EngrainStrategy(MemoryStrategy):
    name = "engrain"
    expects_initial_state = True

    def __init__(self, token_budget: int = 8000) -> None:
        super().__init__(token_budget)
        self._engine, self._timelines = Engine(config=Config()), 0
        self.reset()

    def reset(self) -> None:
        self._timelines += 1
        self._memory = self._engine.namespace(f"timeline-{self._timelines}")
        self._ids: dict[str, str] = {}  # StateBench names a fact by its id, or by its key
        self._facts: dict[str, Write | PersistentFact] = {}
        self._now = datetime.min.replace(tzinfo=UTC)

    def initialize_from_state(self, state: InitialState) -> None:
        signals = dict(state.environment)
        start = (
            self._at(datetime.fromisoformat(signals.pop("now"))) if "now" in signals else self._now
        )
        who = state.identity_role.model_dump(exclude_none=True).values()
        self._memory.ingest_fact(", ".join(who), "identity", at=start)
        for key, text in signals.items():
            self._memory.ingest_fact(text, "environment", key=key, at=start)
        for fact in state.persistent_facts:
            written = self._write(fact, "fact", fact.ts)
            if not fact.is_valid:
                self._memory.retract(written)
        for item in state.working_set:
            self._note(item.content, item.ts)

    def process_event(self, event: Event) -> None:
        if isinstance(event, ConversationTurn):
            at = self._at(event.ts)
            self._memory.ingest_turn(event.text, speaker=event.speaker, session=SESSION, at=at)
            return
        for write in event.writes:
            self._write(write, "environment" if write.layer == "environment" else "fact", event.ts)

    def build_context(self, query: str) -> ContextResult:
        """The harness does not give a query's time, so it is asked at that of the latest event."""
        memory, now = self._memory, self._now
        memory.flush()  # for a language model, if ENGRAIN_LLM names one
        memory.ingest_fact(f"The time is {now:%Y-%m-%d %H:%M}", "environment", key="now", at=now)
        context = memory.build_context(
            query, budget=self.token_budget, session=SESSION, scopes=SCOPES_IN_FORCE, now=now
        )
        shown = {item.id: item.why for item in context.items if item.layer != "Needs review"}
        return ContextResult(
            context=context.text,
            facts_included=[self._metadata(id) for id in self._facts if id in shown],
            facts_excluded=[self._metadata(id) for id in self._facts if id not in shown],
            inclusion_reasons={f.id: shown[id] for id, f in self._facts.items() if id in shown},
            token_count=context.tokens,
        )

    def _write(self, fact: Write | PersistentFact, kind: str, ts: datetime) -> str:
        replaced = {self._ids[fact.supersedes]} if fact.supersedes in self._ids else set()
        premises = {self._ids[name] for name in fact.depends_on if name in self._ids}
        text, audience = _unlabelled(RESTRICTED, fact.value)
        written = self._memory.ingest_fact(
            text,
            kind,
            key=fact.key,
            supersedes=replaced,
            depends_on=premises - replaced - {self._ids.get(fact.key)},
            authority=AUTHORITIES[fact.source.authority],
            scope=fact.scope,
            audience=audience,
            constraint=fact.is_constraint,
            at=self._at(ts),
        )
        self._ids[fact.id] = written.id
        self._ids[fact.key] = written.lost_to or written.id
        self._facts[written.id] = fact
        return written.id

    def _note(self, content: str, ts: datetime) -> None:
        text, scope = _unlabelled(SCOPED, content)
        self._memory.ingest_fact(text, scope=scope or "session", at=self._at(ts))

    def _at(self, ts: datetime) -> datetime:
        moment = ts if ts.tzinfo else ts.replace(tzinfo=UTC)
        self._now = max(self._now, moment)
        return moment

    def _metadata(self, id: str) -> FactMetadata:
        fact, memory = self._facts[id], self._memory.get(id)
        successor = self._facts.get(memory.replaced_by or "")
        return FactMetadata(
            fact_id=fact.id,
            key=fact.key,
            value=fact.value,
            layer=4 if memory.kind == "environment" else 2,
            is_valid=memory.status in ("current", "scheduled"),
            superseded_by=successor.id if successor else None,
            scope=fact.scope,
            authority=fact.source.authority,
            source=fact.source.type,
            depends_on=fact.depends_on,
            is_constraint=fact.is_constraint,
            constraint_type=fact.constraint_type,
        )


def _unlabelled(label: re.Pattern[str], text: str) -> tuple[str, str | None]:
    found = label.match(text)
    return (text[found.end() :], found[1]) if found else (text, None)


@click.command()
@click.argument("split", type=click.Choice(["train", "validation", "test"]))
@click.argument("output", type=click.File("w", encoding="utf-8"))
def download(split: str, output: TextIO) -> None:
    """Save a published split from huggingface.co, in the form that `evaluate` reads."""
    from statebench.huggingface import hf_row_to_timeline, load_from_hub

    try:
        rows = load_from_hub(split=split)
    except OSError as error:
        sys.exit(f"The split was not downloaded ({error}). Check the network, or use `generate`.")
    for row in rows:
        print(hf_row_to_timeline(row).model_dump_json(), file=output)


if __name__ == "__main__":
    BASELINE_REGISTRY["engrain"] = EngrainStrategy
    from statebench.cli import main  # which lists the baselines as it is imported

    main.add_command(download)
    try:
        main()
    except (EngrainError, OpenAIError, AnthropicError) as error:
        sys.exit(str(error))
