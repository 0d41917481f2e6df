"""Distilling logs of an agent's runs, in whichever of the known formats they are."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from engrain.base.progress import Progress, unreported
from engrain.skills.distilling.drafting import distilled
from engrain.skills.drafts import Distillation
from engrain.transfer.traces.sources import runs_in

Source = str | os.PathLike[str] | Iterable[Mapping[str, Any]]


def distillation_of(source: Source, progress: Progress = unreported) -> Distillation:
    """Drafts of skills from a log, a folder of logs, or the records that a log would hold."""
    skipped: Counter[str] = Counter()
    return distilled(runs_in(source, skipped, progress), skipped, progress)
