"""Keeps both sides' state after the first steps of recent cases, so that one which starts alike goes on there."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from modernize.formats.manifest import SideName
from modernize.oracles.mismatch import Judgement
from modernize.sandboxes.bindings.driver import Step
from modernize.sandboxes.checkpoints import Checkpoint
from modernize.sandboxes.session import RunMode

_ROOM = 256 * 1024**2
"""In bytes: most of what a default search of small files makes. A prefix that was dropped is only run again."""


@dataclass(frozen=True, eq=False)
class Prefix:
    """The first steps of a case, in which the sides have not parted."""

    key: Hashable
    length: int = 0
    checkpoints: Mapping[SideName, Checkpoint] = field(default_factory=dict)
    judgement: Judgement = field(default_factory=Judgement)
    """Of these steps."""

    @property
    def size(self) -> int:
        return sum(checkpoint.size for checkpoint in self.checkpoints.values())

    def key_with(self, step: Step) -> Hashable:
        return self.key, repr(step)


class Prefixes:
    """The prefixes that were used last, as many as fit. It only saves time: no result depends on what it holds."""

    def __init__(self, room: int = _ROOM) -> None:
        self._room = room
        self._kept: OrderedDict[Hashable, Prefix] = OrderedDict()
        self._lock = threading.Lock()

    def longest(self, steps: Sequence[Step], modes: Mapping[SideName, RunMode]) -> Prefix:
        """Of those that are kept, and leave at least one step to run."""
        found = [Prefix(repr(modes))]
        with self._lock:
            for step in steps[:-1]:
                if not (longer := self._kept.get(found[-1].key_with(step))):
                    break
                found.append(longer)
            # A longer one holds on to the traces of the shorter, so it has to go first.
            for prefix in reversed(found[1:]):
                self._kept.move_to_end(prefix.key)
        return found[-1]

    def keep(self, prefixes: Sequence[Prefix]) -> None:
        """Those of one case, the shortest first."""
        with self._lock:
            for prefix in reversed(prefixes):
                if self._kept.setdefault(prefix.key, prefix) is prefix:
                    self._room -= prefix.size
            while self._room < 0:
                self._room += self._kept.popitem(last=False)[1].size
