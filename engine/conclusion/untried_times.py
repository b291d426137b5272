"""The clocks and time zones that a run did not try."""

from collections.abc import Iterator, Sequence

from modernize.engine.harness.subjects import Subject
from modernize.engine.harness.timing import zones_set
from modernize.formats.bundle import Bundle
from modernize.formats.moments import timing_in
from modernize.formats.report import LeftOut
from modernize.formats.zones import UTC_NAME


def times_left_out(bundle: Bundle, subjects: Sequence[Subject]) -> Iterator[LeftOut]:
    run = bundle.manifest.run
    timings = [timing for subject in subjects if (timing := timing_in(subject.varied))]
    reason = f"any start but {run.clock:%Y-%m-%d %X} UTC"
    if spans := [timing.span for timing in timings if timing.span]:
        firsts, lasts = zip(*spans, strict=True)
        reason = f"any start before {min(firsts):%Y} or after {max(lasts):%Y-%m-%d}"
    yield LeftOut(kind="inputs", name="clock", reason=reason)
    if timings or run.timezone:
        zones = [run.timezone or UTC_NAME, *(zone for timing in timings for zone in timing.other_zones)]
        zones += zones_set(bundle, [operation for subject in subjects for operation in subject.operations])
        yield LeftOut(kind="inputs", name="timezone", reason=f"any but {', '.join(dict.fromkeys(zones))}")
