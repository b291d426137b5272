"""What is searched: one operation, or a workflow of them. Either has a domain, whose values are its cases."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from modernize.engine.values.trees import Path
from modernize.formats.cases import Case, WorkflowCase, recorded_value
from modernize.formats.domains import Arrays, Choice, Domain, Either, Objects, Scale
from modernize.formats.errors import BundleError, Place, suggest
from modernize.formats.expressions import EvaluationError
from modernize.formats.manifest import Workflow
from modernize.formats.operations import CheckedOperation
from modernize.formats.trace import CHANNELS, Trace
from modernize.formats.values import Value, to_stored
from modernize.sandboxes.bindings.driver import Step

SAVED, SHRINKING = "saved", "shrinking"
"""Stand in the place of a strategy for the cases that the search did not propose."""


@dataclass(frozen=True)
class Trial:
    """A case that is ready to run."""

    value: Value
    steps: Sequence[Step]
    recorded: Sequence[Trace] | None = None
    """What stands in for the legacy side."""
    strategy: str = SAVED
    """Where the case came from."""


class Subject(ABC):
    """What one search is about. It turns a value of its domain into a trial, and a trial into a stored case."""

    name: str
    names: list[str]
    """All that stored cases may call it."""
    place: Place
    domain: Domain
    operations: Sequence[CheckedOperation]
    is_workflow = False
    required_steps = 1
    optional_steps = 0

    @abstractmethod
    def admits(self, value: Value) -> bool:
        """Whether the value meets `assume`."""

    @abstractmethod
    def trial(self, value: Value, strategy: str = SHRINKING) -> Trial: ...

    @abstractmethod
    def stored(self, trial: Trial) -> dict[str, Value]:
        """The case as JSON."""

    @abstractmethod
    def read(self, case: Case | WorkflowCase, place: Place) -> Trial: ...

    @abstractmethod
    def step_paths(self, value: Value) -> list[tuple[Path, str]]:
        """Where in the value each step stands, and its operation. A workflow's setup is not among them."""


class OperationSubject(Subject):
    """Its values are {"inputs": ..., "absent": ...}, the second saying of each optional file whether it is missing."""

    domain: Objects

    def __init__(self, operation: CheckedOperation, inputs: Objects) -> None:
        self.name = operation.name
        self.names = operation.names
        self.place = operation.place
        self.operations = [operation]
        self.inputs = inputs
        self._optional = [file.name for file in operation.files if file.keys.optional]
        # Most cases should get past the OPEN.
        sometimes = Choice([False] * 5 + [True])
        absent = {"absent": Objects(dict.fromkeys(self._optional, sometimes))} if self._optional else {}
        self.domain = Objects({"inputs": inputs, **absent})

    def admits(self, value: Value) -> bool:
        try:
            return all(assumption(value["inputs"]) for assumption in self.operations[0].assume)
        except EvaluationError as problem:
            raise BundleError(f"{problem}\nThe inputs were {to_stored(value['inputs'])!r:.400}") from None

    def step(self, value: Value) -> Step:
        absent = [name for name in self._optional if value["absent"][name]]
        return Step(self.name, value["inputs"], absent, value.get("after_days", 0))

    def trial(self, value: Value, strategy: str = SHRINKING) -> Trial:
        return Trial(value, [self.step(value)], strategy=strategy)

    def stored(self, trial: Trial) -> dict[str, Value]:
        return _stored_step(trial.steps[0], trial.recorded[0] if trial.recorded else None)

    def step_paths(self, value: Value) -> list[tuple[Path, str]]:
        return [((), self.name)]

    def value_of(self, case: Case, place: Place) -> Value:
        for name in case.absent:
            if name not in self._optional:
                raise (place / "absent").error(f"`{name}` is not an optional file. {suggest(name, self._optional)}")
        value = {"inputs": self.inputs.read(case.inputs, place / "inputs")}
        if self._optional:
            value["absent"] = {name: name in case.absent for name in self._optional}
        if not self.admits(value):
            raise (place / "inputs").error(f"these break the `assume` of {self.name}. Correct them, or loosen that.")
        return value

    def read(self, case: Case | WorkflowCase, place: Place) -> Trial:
        assert isinstance(case, Case)
        value = self.value_of(case, place)
        step = self.step({**value, "after_days": case.after_days})
        return Trial(value, [step], _recorded([case], [place], [step], self.operations))


class WorkflowSubject(Subject):
    """Its values are lists of steps or, if the order is fixed, objects of them. The setup is no part of a value."""

    is_workflow = True

    def __init__(self, name: str, keys: Workflow, place: Place, members: dict[str, OperationSubject]) -> None:
        self.name = name
        self.names = [name]
        self.place = place
        self._members = members
        self._keys = keys
        self.operations = [member.operations[0] for member in members.values()]
        self._setup = []
        for number, step in enumerate(keys.setup):
            member = members[step.operation]
            case = Case(operation=step.operation, inputs=step.inputs)
            self._setup.append(member.step(member.value_of(case, place / "setup" / number)))
        days = {"after_days": Scale("integer", 0, keys.days)} if keys.days else {}
        steps = [
            Objects({"operation": Choice([each]), **days, **members[each].domain.fields}) for each in keys.operations
        ]
        self.required_steps = len(keys.setup) + (len(steps) if keys.fixed else 1)
        self.optional_steps = 0 if keys.fixed else keys.max_steps - 1
        if keys.fixed:
            self.domain = Objects({str(number): step for number, step in enumerate(steps)})
        else:
            self.domain = Arrays(Either(steps), 1, keys.max_steps)

    @staticmethod
    def _listed(value: Value) -> list[Value]:
        return list(value.values()) if isinstance(value, dict) else list(value)

    def step_paths(self, value: Value) -> list[tuple[Path, str]]:
        steps = value.items() if isinstance(value, dict) else enumerate(value)
        return [((key,), step["operation"]) for key, step in steps]

    def admits(self, value: Value) -> bool:
        return all(self._members[step["operation"]].admits(step) for step in self._listed(value))

    def trial(self, value: Value, strategy: str = SHRINKING) -> Trial:
        steps = (self._members[step["operation"]].step(step) for step in self._listed(value))
        return Trial(value, [*self._setup, *steps], strategy=strategy)

    def stored(self, trial: Trial) -> dict[str, Value]:
        recorded: Sequence[Trace | None] = trial.recorded or [None] * len(trial.steps)
        steps = [_stored_step(step, trace) for step, trace in zip(trial.steps, recorded, strict=True)]
        return {"workflow": self.name, "steps": steps[len(self._setup) :]}

    def read(self, case: Case | WorkflowCase, place: Place) -> Trial:
        assert isinstance(case, WorkflowCase)
        if not case.steps:
            raise (place / "steps").error("a workflow's case needs a step. Add one.")
        places = [place / "steps" / number for number in range(len(case.steps))]
        values, steps = [], []
        members = {name: member for member in self._members.values() for name in member.names}
        for step, at in zip(case.steps, places, strict=True):
            if step.operation not in members:
                mend = suggest(step.operation, self._members)
                raise (at / "operation").error(f"`{step.operation}` is not a step of {self.name}. {mend}")
            member = members[step.operation]
            days = {"after_days": step.after_days} if self._keys.days or step.after_days else {}
            values.append({"operation": member.name, **days, **member.value_of(step, at)})
            steps.append(member.step(values[-1]))
        recorded = _recorded(case.steps, places, steps, [self._members[step.operation].operations[0] for step in steps])
        unrecorded_setup = [Trace({}, is_recorded=True)] * len(self._setup)
        value = {str(number): each for number, each in enumerate(values)} if self._keys.fixed else values
        return Trial(value, [*self._setup, *steps], recorded and [*unrecorded_setup, *recorded])


def _stored_step(step: Step, recorded: Trace | None) -> dict[str, Value]:
    extras = {"absent": list(step.absent), "after_days": step.after_days}
    if recorded:
        extras["legacy"] = to_stored(recorded.channels)
    return {"operation": step.operation, "inputs": to_stored(step.inputs), **{k: v for k, v in extras.items() if v}}


def _recorded(
    cases: Sequence[Case], places: Sequence[Place], steps: Sequence[Step], operations: Sequence[CheckedOperation]
) -> list[Trace] | None:
    if all(case.legacy is None for case in cases):
        return None
    traces = []
    for case, place, step, operation in zip(cases, places, steps, operations, strict=True):
        if not case.legacy:
            raise (place / "legacy").error("a recorded case needs channels for every step. Add them, or remove all.")
        for name in case.legacy:
            if name not in CHANNELS[1:]:
                raise (place / "legacy" / name).error(f"this is not a channel. {suggest(name, CHANNELS[1:])}")
        trace = Trace(recorded_value(case.legacy, place / "legacy"), is_recorded=True)
        binding = operation.bindings.get("legacy")
        if binding and binding.result and "result" not in trace.channels and not trace.failed:
            with contextlib.suppress(EvaluationError):  # It may read a channel that was not recorded.
                trace.channels["result"] = binding.result(trace.scope({"previous": None, **step.inputs}))
        traces.append(trace)
    return traces
