"""Where every sequence of a workflow starts, and what can be known of the states after that."""

import re
from typing import NamedTuple

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.subjects import Subject
from modernize.engine.search.states.cells import LineReader
from modernize.formats.manifest import SIDES
from modernize.formats.values import Value

_PREVIOUS = re.compile(r"\bprevious\b")


class Start(NamedTuple):
    """What the search of a tree of states is told before any step has run."""

    clock: int
    seeded: tuple[Value, Value] = (None, None)
    """Each side's database."""
    has_checkpoints: bool = True
    """A step after a known state costs only that step."""
    has_unseen_state: bool = False
    """A step may leave something that no trace shows: in a process's memory, or in `previous`."""
    read_line: LineReader | None = None


def start_of(harness: Harness, subject: Subject) -> Start:
    drivers = [driver for side in SIDES for driver in harness.drivers(subject, side)]
    legacy = harness.seeded_tables(harness.reference_side)
    return Start(
        int(harness.bundle.manifest.run.clock.timestamp()),
        (legacy, harness.seeded_tables("modern")),
        harness.can_resume(subject),
        subject.has_one_process
        or any(not driver.is_isolated or _PREVIOUS.search(repr(driver.binding.keys)) for driver in drivers),
        harness.running[harness.reference_side].runtime.line_reader(subject.operations),
    )
