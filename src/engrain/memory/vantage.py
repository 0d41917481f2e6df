"""Where an engine stands: its namespaces, what it may do there, and whether in the past."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from engrain.base import checks, moments
from engrain.base.errors import EngrainError
from engrain.base.moments import When
from engrain.memory.access import Access
from engrain.memory.journal import present
from engrain.memory.records import Records
from engrain.memory.space import Space, Spaces
from engrain.memory.state import State


@dataclass(frozen=True)
class Vantage:
    spaces: Spaces
    own: Space
    included: tuple[Space, ...] = ()
    access: Access = field(default_factory=Access)
    moment: int | None = None
    """The time of a past view."""
    patience: float | None = None
    """How many seconds a search waits for the model before it goes on with words alone."""
    is_hosted: bool = False
    """Whether each call is another caller's, who has not heard the warnings given so far."""

    @property
    def readable(self) -> tuple[Space, ...]:
        return self.own, *self.included

    def now(self, given: When | None) -> int | None:
        """The time to answer for, or None for the clock's."""
        return self.moment if given is None else moments.parse("now", given)

    def in_namespace(self, name: str, include: Iterable[str]) -> Vantage:
        name = checks.name("namespace", name)
        names = [name, *(other for other in checks.names("include", include) if other != name)]
        own, *included = (self._space(other, self.spaces, self.moment) for other in names)
        return replace(self, own=own, included=tuple(included))

    def folded_at(self, point: int | When, spaces: Spaces) -> Vantage:
        with self.own.journal.reading() as state:
            if isinstance(point, int):
                frontier = checks.number("The frontier", point, 0, state.frontier)
                moment = state.recorded[frontier]
            elif (time := moments.parse("The time", point)) is not None:
                frontier, moment = _frontier_at(state, time), time
            else:
                raise EngrainError("fold_at needs a frontier or a time.")
        names = [space.journal.namespace for space in self.included]
        return Vantage(
            spaces,
            spaces.past(self.own.journal.namespace, frontier),
            tuple(self._space(name, spaces, moment) for name in names),
            replace(self.access, read_only=True),
            moment,
        )

    @contextmanager
    def records(self, space: Space | None = None) -> Iterator[Records]:
        space = space or self.own
        with space.journal.reading() as state:
            prefix = "" if space is self.own else f"{space.journal.namespace}/"
            now = present(state) if self.moment is None else self.moment
            yield Records(state, self.access, now, prefix)

    def locate(self, name: str) -> tuple[Space, str]:
        """An included namespace's memories go by ids such as `policies/m3`."""
        namespace, _, rest = checks.name("id", name).rpartition("/")
        found = [space for space in self.included if space.journal.namespace == namespace]
        return (found[0], rest) if found else (self.own, name)

    def _space(self, name: str, spaces: Spaces, moment: int | None) -> Space:
        if moment is None:
            return spaces.get(name)
        with self.spaces.get(name).journal.reading() as state:
            return spaces.past(name, _frontier_at(state, moment))


def _frontier_at(state: State, moment: int) -> int:
    return int(state.recorded.values[1:].searchsorted(moment, "right"))
