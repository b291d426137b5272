"""How many cases a search gets. It is counted in cases, so that a verdict does not depend on the machine."""

from dataclasses import dataclass
from statistics import fmean

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.selection import Selection
from modernize.engine.harness.subjects import Subject
from modernize.engine.values.edges import most_of
from modernize.formats.domains import Arrays, Domain, Either, Objects, Seldom
from modernize.formats.manifest import SIDES

BUNDLE_EFFORT = 64_000
"""In the nominal milliseconds of `Driver.cost`: a little over half a minute on two cores."""
WORKFLOW_FACTOR = 2.75
"""A workflow's effort is so many times an operation's. Its faults need a history, and there are far more of those."""
_CALLEES_FOR_AN_EFFORT, _MOST_EFFORTS = 100, 4
"""A whole library is one operation, and gets more for its size."""
_WINDOW_FACTOR = 1.4
"""Each of its cases tries many steps."""
LEAST_EFFORT = 12_000
"""For each operation, however many share the bundle's."""
FEWEST_CASES, MOST_CASES = 150, 20_000
"""Fewer would hardly get past the boundaries, and more add little once the features are known."""
_GRACE_SECONDS = 15
"""How long past `--time` a finding may still be shrunk."""

LEAST_LAG, MOST_LAG = 12, 160
"""Cases under way at once. More keep the workers busier, and make the search slower to act on what it learns."""
_MOST_LAG_IN_A_WORKFLOW = 64
"""Each step of a deep sequence waits for the one before it to be learned."""
_LAGS_IN_A_BUDGET, _LAGS_IN_A_SHORT_RUN = 40, 6
"""Solving for one comparison takes several lags, so a search needs room for many."""
_CASES_FOR_A_LABEL, _FEWEST_LABELS = 500, 6
"""Of a library's focus. Its cases all go to a few functions, so fewer are needed."""
_BRANCHES_UNDER_WAY = 300_000
"""In all the cases of one lag. Their observations take up to 300 bytes for each."""

_ENGINE_COST, _COST_OF_A_FIELD = 1.2, 0.025
"""Proposing, sending, observing and comparing all grow with the fields of a case, and all share one thread."""
_MOST_FIELDS = 2000
"""The bounds of nested lists multiply, but the sampler does not fill them all."""
_COLD_COST = 60.0
"""For a side that is started anew for each case."""
_LEAST_COST_OF_A_STEP = 12.0
"""In a workflow, where each side loads and saves its state, and the engine reads it."""
_FRAMEWORK_COST = 25.0
"""For a side that boots a framework on each request."""
_DATABASE_COSTS = {"sqlite": 1.5, "postgresql": 25.0, "mysql": 25.0}
"""For a side, to read its tables after a step and to reset them after a case."""
_TYPICAL_SHARE = 0.6
"""Of the steps that a workflow may have, and of the items that a list may have, in a typical case."""
RESUMED_STEPS = 1.4
"""Those that a typical case runs, where it goes on from a checkpoint."""


@dataclass(frozen=True)
class Budget:
    """The seed of a run, and the limits that the user set on its searches."""

    seed: int
    cases: int | None
    deadline: float | None

    @property
    def is_default(self) -> bool:
        return not self.cases and not self.deadline

    @property
    def shrinking_deadline(self) -> float | None:
        return self.deadline and self.deadline + _GRACE_SECONDS


def budget_in_words(cases: int | None, seconds: float | None) -> str:
    limits = [f"{cases} cases for each operation" if cases else "", f"{seconds:g} seconds" if seconds else ""]
    return " or ".join(filter(None, limits)) or "default"


def cost_of(harness: Harness, subject: Subject, cold_sides: int = 0) -> float:
    """Of one typical case."""
    manifest = harness.bundle.manifest
    cost = (
        sum(fmean(driver.cost for driver in harness.drivers(subject, side)) for side in SIDES) + cold_sides * _COLD_COST
    )
    is_served = any(
        binding.kind == "http" for operation in subject.operations for binding in operation.bindings.values()
    )
    cost += _FRAMEWORK_COST * is_served * sum(bool(side.framework) for side in harness.bundle.sides.values())
    if database := manifest.database:
        cost += sum(_DATABASE_COSTS[getattr(database, side).engine or database.engine or "sqlite"] for side in SIDES)
    steps = subject.required_steps + (1 if subject.has_windows else _TYPICAL_SHARE) * subject.optional_steps
    if harness.can_resume(subject) and subject.optional_steps:
        steps = min(steps, RESUMED_STEPS)
    if subject.is_workflow:
        cost = max(cost, _LEAST_COST_OF_A_STEP)
    return (cost + _ENGINE_COST) * steps + _COST_OF_A_FIELD * min(_typical_fields(subject.domain), _MOST_FIELDS)


def _typical_fields(domain: Domain) -> float:
    match domain:
        case Objects(fields):
            return sum(map(_typical_fields, fields.values()))
        case Arrays(items, fewest):
            return (fewest + _TYPICAL_SHARE * (most_of(domain) - fewest)) * _typical_fields(items)
        case Seldom():
            return _typical_fields(domain.usual)
        case Either(options):
            return fmean(map(_typical_fields, options))
    return 1


def default_cases(harness: Harness, subject: Subject, cold_sides: int = 0) -> int:
    """The most that the default search runs. It is the same whether or not --operation picks the subject out."""
    everything = Selection.of_names(harness.bundle, ())
    effort = max(BUNDLE_EFFORT / (len(everything.alone) + len(everything.workflows)), LEAST_EFFORT)
    if subject.is_workflow:
        effort *= _WINDOW_FACTOR if subject.has_windows else WORKFLOW_FACTOR
    if subject.has_scripts and (focus := subject.operations[0].bindings["legacy"].keys.focus):
        enough = _CASES_FOR_A_LABEL * max(len(focus), _FEWEST_LABELS)
        return max(FEWEST_CASES, min(enough, int(round(effort / cost_of(harness, subject, cold_sides), -1))))
    if subject.has_scripts:
        size = min(len(harness.library(subject.name).callees) / _CALLEES_FOR_AN_EFFORT, _MOST_EFFORTS)
        return max(FEWEST_CASES, int(round(effort * max(size, 1) / cost_of(harness, subject, cold_sides), -1)))
    return max(FEWEST_CASES, min(MOST_CASES, int(round(effort / cost_of(harness, subject, cold_sides), -1))))


def lag_of(harness: Harness, subject: Subject, budget: Budget) -> int:
    """How many cases late the strategies learn what one reached. It does not depend on `--jobs`."""
    reachable = (side.probes.reachable for side in harness.sides.values())
    branches = sum(max(len(each.get(operation.name, ())) for operation in subject.operations) for each in reachable)
    lag = min(MOST_LAG, default_cases(harness, subject) // _LAGS_IN_A_BUDGET, _BRANCHES_UNDER_WAY // max(branches, 1))
    if subject.is_workflow:
        lag = min(lag, _MOST_LAG_IN_A_WORKFLOW)
    if budget.cases:
        lag = min(lag, budget.cases // _LAGS_IN_A_SHORT_RUN)
    return max(lag, LEAST_LAG)
