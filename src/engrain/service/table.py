"""Every operation, in the order that help lists them."""

from __future__ import annotations

from typing import Any

from engrain.service.code_operations import Index, ShowStatus, UpdateGraph
from engrain.service.context_operations import BuildContext, Compare, TakeFingerprint
from engrain.service.memory_operations import Recall, Remember
from engrain.service.operation import Operation

_ALL: tuple[type[Operation[Any]], ...] = (
    BuildContext,
    Remember,
    Recall,
    Index,
    UpdateGraph,
    ShowStatus,
    TakeFingerprint,
    Compare,
)
OPERATIONS = {operation.name: operation for operation in _ALL}
