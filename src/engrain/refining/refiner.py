"""Putting what waits in the log to a language model, on a thread or on demand."""

from __future__ import annotations

import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import msgspec

from engrain.base.errors import EngrainError, logger
from engrain.base.progress import Progress, unreported
from engrain.inference.answers import MalformedError, parsed, schema_of
from engrain.inference.language_model import LanguageModel
from engrain.memory.access import Access
from engrain.memory.census import LLM
from engrain.memory.events import Review, Summary, Turn
from engrain.memory.redaction import redact
from engrain.memory.results import Flushed
from engrain.memory.space import Space
from engrain.memory.state import RETRACTED
from engrain.memory.vantage import Vantage
from engrain.memory.writer import Writer, writing
from engrain.refining.extraction import Extraction
from engrain.refining.jobs import Job, Yield
from engrain.refining.rewording import SkillWording, Summarising
from engrain.refining.settling import Settling

GATHER_SECONDS = 2.0
"""How long a write waits for others, so that the turns of an exchange make one question."""

FIRST_PAUSE, LONGEST_PAUSE = 1.0, 300.0  # seconds after a failure, doubled by each in a row

TRIES = 3
"""After so many failures a memory is set aside until the next flush, and blocks no other."""

MOST_FAILURES = 2 * TRIES
"""With so many in a row the model is taken to be down, and a flush gives up."""

STAGE = "Asking the language model"
_FAILURE_CHARACTERS = 300


@dataclass
class _Round:
    """One pass over a namespace."""

    made: Yield = field(default_factory=Yield)
    tries: Counter[int] = field(default_factory=Counter)
    reviewed: int = 0
    failures: int = 0  # in a row, and not counting answers that were only malformed
    failure: str | None = None


class Refiner:
    """The log is its queue, so work that a process leaves is taken up by the next."""

    def __init__(self, model: LanguageModel, *, redacts: bool) -> None:
        self._model, self._redacts = model, redacts
        self._lock, self._asking = threading.Lock(), threading.Lock()
        self._due: dict[str, Space] = {}
        self._thread: threading.Thread | None = None
        self._set_aside: dict[str, Counter[int]] = {}

    def notice(self, space: Space) -> None:
        with self._lock:
            self._due[space.journal.namespace] = space
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="refiner", daemon=True)
                self._thread.start()

    def flush(self, space: Space, access: Access, progress: Progress) -> Flushed:
        with space.journal.reading():
            if space.journal.shared.writing is not None:  # this thread's, as it holds the log
                raise EngrainError("flush would hold up every writer. Call it after the batch.")
        round_ = _Round()
        self._set_aside.pop(space.journal.namespace, None)
        while round_.failures < MOST_FAILURES and self._step(space, access, round_, progress):
            if 0 < round_.failures < MOST_FAILURES:
                time.sleep(FIRST_PAUSE)
        progress(STAGE, round_.reviewed, round_.reviewed)
        with space.journal.reading() as state:
            waiting = sum(access.knows(state.entries[row]) for row in state.waiting)
        return Flushed(
            reviewed=round_.reviewed,
            written=tuple(round_.made.written),
            replaced=tuple(round_.made.replaced),
            rejected=round_.made.rejected,
            waiting=waiting,
            failure=access.told(round_.failure, "the model") if waiting else None,
        )

    def _run(self) -> None:
        """It takes the namespaces in turn, and ends when there is no work or no store."""
        failures, is_idle = 0, False
        time.sleep(GATHER_SECONDS)
        try:
            while True:
                with self._lock:
                    if is_idle := not self._due:
                        self._thread = None
                        return
                    space = self._due.pop(name := next(iter(self._due)))
                round_ = _Round(tries=self._set_aside.get(name, Counter()), failures=failures)
                if self._step(space, Access(), round_, unreported):
                    self.notice(space)
                if round_.failures > failures >= MOST_FAILURES:  # it is down: blame no memory
                    round_.tries.clear()
                if round_.tries:
                    self._set_aside[name] = round_.tries
                if failures := round_.failures:
                    time.sleep(min(FIRST_PAUSE * 2 ** min(failures - 1, 20), LONGEST_PAUSE))
        except EngrainError as error:
            logger.debug("Refining has stopped until the next write: %s", error)
        finally:
            if not is_idle:
                with self._lock:
                    self._thread = None

    def _step(self, space: Space, access: Access, round_: _Round, progress: Progress) -> bool:
        """Do one job, or return False if none is left. The log is not held while the model runs."""
        with self._asking:
            with space.journal.reading() as state:
                waiting = (row for row in state.waiting if round_.tries[row] < TRIES)
                first = next((row for row in waiting if access.knows(state.entries[row])), None)
                if first is None:
                    return False
                job = _job(space, Writer(space, state, Access(), self._redacts), first)
                total = round_.reviewed + len(state.waiting)
            progress(STAGE, round_.reviewed, total)
            try:
                answer = self._ask(job, round_)
                self._log(space, job, answer, round_, state)
                failure = None
            except MalformedError as error:
                failure = f"{self._model.name} gave a malformed answer: {error}"
            except _ModelError as error:
                failure = str(error)
            round_.tries.update(job.memories if failure else ())
            with space.journal.shared.held() as log:
                if failure or not any(row in state.waiting for row in round_.tries):
                    log.save_model_failure(LLM, failure)
            round_.failure = failure or round_.failure
            return True

    def _ask(self, job: Job[Any], round_: _Round) -> Any:
        if job.prompt is None:
            return None
        prompt = msgspec.json.encode(job.prompt).decode()
        try:
            reply = self._model.complete(job.instructions, prompt, schema_of(job.answer))
        except Exception as error:  # someone else's code, which may raise anything
            round_.failures += 1
            said = " ".join(str(error).split()) or type(error).__name__
            raise _ModelError(redact(said)[0][:_FAILURE_CHARACTERS]) from None
        round_.failures = 0
        return parsed(reply, job.answer)

    def _log(self, space: Space, job: Job[Any], answer: Any, round_: _Round, seen: object) -> None:
        """Nothing is logged if another process has done the job, or its input was withdrawn."""
        with writing(space, Access(), redacts=self._redacts) as writer:
            state = writer.state
            if state is not seen or not all(row in state.waiting for row in job.memories):
                return
            if answer is not None and any(state.until[row] == RETRACTED for row in job.read):
                return
            if answer is not None:
                job.apply(answer, writer, self._model.name, round_.made)
            writer.journal.append(Review(job.memories), writer.now)
        round_.reviewed += len(job.memories)


def unflushed(vantage: Vantage) -> Flushed:
    """What a flush comes to with no model."""
    with vantage.own.journal.reading() as state:
        waiting = sum(vantage.access.knows(state.entries[row]) for row in state.waiting)
    failure = "No language model is set. Name one in ENGRAIN_LLM or Config(llm=...)."
    return Flushed(waiting=waiting, failure=failure if waiting else None)


class _ModelError(Exception):
    pass


def _job(space: Space, reader: Writer, row: int) -> Job[Any]:
    state, entry = reader.state, reader.state.entry(row)
    if isinstance(entry, Turn):
        return Extraction(space, state, row, reader.now)
    if isinstance(entry, Summary):
        return Summarising(state, row, reader.now)
    return SkillWording(state, row, reader.now) if entry.procedure else Settling(reader, row)
