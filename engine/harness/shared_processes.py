"""Has the steps of a case run in one process."""

from collections.abc import Sequence
from dataclasses import replace

from modernize.formats.trace import Trace
from modernize.sandboxes.bindings.driver import SharedProcess, Step


def in_one_process(steps: Sequence[Step], operations: tuple[str, ...]) -> list[Step]:
    """The steps of those operations share it. No process outlives a cut-over."""
    stretches: list[list[Step]] = []
    for step in steps:
        if not stretches or step.conditions.get("cut_over"):
            stretches.append([])
        stretches[-1].append(step)
    shared = []
    for stretch in stretches:
        inside = [number for number, step in enumerate(stretch) if step.operation in operations]
        lives_past = range(inside[0], inside[-1]) if inside else ()
        shared += [replace(step, process=SharedProcess(operations, n in lives_past)) for n, step in enumerate(stretch)]
    return shared


def has_only_one_ended(legacy: Trace, modern: Trace) -> bool:
    """That side then starts anew while the other remembers, so the later steps cannot be compared."""
    return legacy.ends_shared_process != modern.ends_shared_process
