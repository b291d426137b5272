"""How many cases a search gets. It is counted in cases, so that a verdict does not depend on the machine."""

from dataclasses import dataclass
from statistics import fmean

from modernize.engine.harness.selection import Selection
from modernize.engine.harness.sides import Harness
from modernize.engine.harness.subjects import Subject
from modernize.formats.manifest import SIDES

BUNDLE_EFFORT = 64_000
"""In the nominal milliseconds of `Driver.cost`: a little over half a minute on two cores."""
LEAST_EFFORT = 12_000
"""For each operation, however many share the bundle's."""
FEWEST_CASES, MOST_CASES = 150, 20_000
_GRACE_SECONDS = 15
"""How long past `--time` a finding may still be shrunk."""

_ENGINE_COST = 1.5
_COLD_COST = 60.0
_FRAMEWORK_COST = 25.0
_DATABASE_COSTS = {"sqlite": 1.5, "postgresql": 25.0, "mysql": 25.0}
_SHARE_OF_STEPS = 0.6


@dataclass(frozen=True)
class Budget:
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
    return (cost + _ENGINE_COST) * (subject.required_steps + _SHARE_OF_STEPS * subject.optional_steps)


def default_cases(harness: Harness, subject: Subject, cold_sides: int = 0) -> int:
    """The most that the default search runs. It is the same whether or not --operation picks the subject out."""
    everything = Selection.of_names(harness.bundle, ())
    effort = max(BUNDLE_EFFORT / (len(everything.alone) + len(everything.workflows)), LEAST_EFFORT)
    return max(FEWEST_CASES, min(MOST_CASES, int(round(effort / cost_of(harness, subject, cold_sides), -1))))
