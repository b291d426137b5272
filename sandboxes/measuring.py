"""Runs cases on a side's plain code, under the language's own coverage tool."""

from collections.abc import Sequence

from modernize.formats.probes import Measured
from modernize.formats.trace import Outcome
from modernize.sandboxes.errors import BuildError
from modernize.sandboxes.jobs import Job, JobResult, Limits
from modernize.sandboxes.runtimes.runtime import CoverageTool
from modernize.sandboxes.sandbox import Sandbox
from modernize.sandboxes.session import RunMode, Session, Steps
from modernize.sandboxes.side import Group, Side
from modernize.sandboxes.workshop import BASE_ENVIRONMENT

_ANALYSIS_LIMITS = Limits(seconds=120, output_bytes=64 * 1024**2, memory_bytes=2 * 1024**3)
_WARMEST_THAT_FORKS = 2
"""In a reused process the tool keeps what it has seen, and one operation would get the credit for another's cases."""


def measure(side: Side, sandbox: Sandbox, meter: CoverageTool, groups: Sequence[Group]) -> list[Measured]:
    """The sandbox holds the meter's tree."""

    def run(command: list[str], stdin: bytes) -> JobResult:
        return sandbox.run_one(Job(command, _ANALYSIS_LIMITS, BASE_ENVIRONMENT, stdin))

    session, mode = Session(side, sandbox), RunMode(_WARMEST_THAT_FORKS)
    return meter.measured([(operations, _records(session, mode, cases)) for operations, cases in groups], run)


def _records(session: Session, mode: RunMode, cases: Sequence[Steps]) -> list[bytes]:
    # Each operation has a host of its own, which should start only once.
    waiting = sorted(filter(None, cases), key=lambda steps: (len(steps) > 1, steps[0].operation))
    records: list[bytes] = []
    while waiting:
        done = session.run(waiting, mode)
        # Such a case leaves no record, and the branches that it reached would count as missed.
        if any(trace.outcome is Outcome.TIMED_OUT for traces in done for trace in traces):
            raise BuildError("a case passed the time limit under the coverage tool, which slows a loop about tenfold.")
        records += [trace.probes for traces in done for trace in traces]
        waiting = waiting[len(done) :]
    return records
