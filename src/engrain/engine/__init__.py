"""The facade: it wires memory, code and context together, and holds no algorithm."""

from engrain.engine.code import Code
from engrain.engine.transfers import Transfers
from engrain.engine.writes import Writes


class Engine(Writes, Transfers, Code):
    """An agent's memory, and optionally a project's code. Safe to share between threads."""
