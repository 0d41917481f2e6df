"""What each file has of one kind, end to end, and carried from one snapshot to the next."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from engrain.base.arrays import Ints, run_starts


class Joined(NamedTuple):
    data: bytes
    starts: Ints  # of each file's part, and then the end


class Columns:
    """Unchanged files are copied by the run, so an edit costs no step for each of them."""

    def __init__(self, origins: Ints, before: Columns | None) -> None:
        """`origins` has each file's number in `before`, or -1 if it is new or has changed."""
        self.origins = origins
        self._made: dict[str, Joined] = {}
        self._earlier: dict[str, Joined] = before._made.copy() if before else {}

    def runs(self) -> Iterator[tuple[int, int, int]]:
        """The start, the end and the origin of each run of unchanged files, or of other files."""
        origins = self.origins
        shifts = np.where(origins < 0, -len(origins), origins - np.arange(len(origins)))
        starts = run_starts(shifts)
        ends = np.append(starts, len(origins))[1:]
        return zip(starts.tolist(), ends.tolist(), origins[starts].tolist(), strict=True)

    def joined(self, name: str, part_of: Callable[[int], bytes]) -> Joined:
        if name not in self._made:
            earlier, sizes = self._earlier.pop(name, None), np.zeros(len(self.origins) + 1, int)
            parts: list[bytes | memoryview] = []
            for start, end, origin in self.runs():
                if earlier and origin >= 0:
                    places = earlier.starts[origin : origin + end - start + 1]
                    parts.append(memoryview(earlier.data)[places[0] : places[-1]])
                    sizes[start + 1 : end + 1] = np.diff(places)
                else:
                    parts += (fresh := list(map(part_of, range(start, end))))
                    sizes[start + 1 : end + 1] = list(map(len, fresh))
            self._made[name] = Joined(b"".join(parts), np.cumsum(sizes))
        return self._made[name]
