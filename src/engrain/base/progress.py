"""How long work reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the name of a stage, the units done and the units in all."""


def unreported(stage: str, done: int, total: int) -> None:
    """The default: tell no one."""
