"""Every operation, in the order that help lists them."""

from __future__ import annotations

from typing import Any

from engrain.service.code_operations import Index, ShowStatus, UpdateGraph
from engrain.service.context_operations import BuildContext
from engrain.service.enrichment_operations import IngestEnrichment, PlanEnrichment, RunEnrichment
from engrain.service.fingerprint_operations import Compare, TakeFingerprint
from engrain.service.operation import Operation
from engrain.service.question_operations import Explain, FindPath, Query, ShowImpact
from engrain.service.read_operations import Get, History, Memories, Recall
from engrain.service.skill_operations import (
    AddSkill,
    Distill,
    ExportSkills,
    FindSkills,
    ImportSkills,
    ListSkills,
    ReportOutcome,
)
from engrain.service.transfer_operations import Export, Import
from engrain.service.write_operations import (
    AddTurn,
    Compact,
    Confirm,
    Flush,
    Forget,
    Remember,
    Retract,
)

_ALL: tuple[type[Operation[Any]], ...] = (
    BuildContext,
    Remember,
    AddTurn,
    Recall,
    Get,
    History,
    Memories,
    Retract,
    Confirm,
    Forget,
    Compact,
    Flush,
    AddSkill,
    FindSkills,
    ListSkills,
    ReportOutcome,
    ImportSkills,
    ExportSkills,
    Distill,
    Import,
    Export,
    Query,
    Explain,
    ShowImpact,
    FindPath,
    PlanEnrichment,
    IngestEnrichment,
    RunEnrichment,
    Index,
    UpdateGraph,
    ShowStatus,
    TakeFingerprint,
    Compare,
)
OPERATIONS = {operation.name: operation for operation in _ALL}
