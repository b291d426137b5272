"""What comes of running a trial."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from modernize.engine.harness.subjects import Trial
from modernize.formats.manifest import SideName
from modernize.formats.trace import Outcome, Trace
from modernize.oracles.mismatch import Judgement
from modernize.sandboxes.session import RunMode

NOT_RUN = Trace({}, is_recorded=True)
"""Stands for each trace of a side that does not run."""

RunModes = Mapping[SideName, RunMode]


@dataclass
class TrialResult:
    """A trial that has run: how, with what traces, and how those differ."""

    trial: Trial
    modes: RunModes
    traces: dict[SideName, Sequence[Trace]]
    judgement: Judgement
    is_resumed: bool = False
    """Each step started from a checkpoint, and not in the very folder that the step before it left."""

    def outcomes(self) -> set[Outcome]:
        return {trace.outcome for traces in self.traces.values() for trace in traces}

    def step_over_a_limit(self) -> int | None:
        """The first at which every side that ran passed a limit."""
        for number, pair in enumerate(zip(*self.traces.values(), strict=True)):
            if all(trace.outcome.is_limit or trace is NOT_RUN for trace in pair):
                return number
        return None
