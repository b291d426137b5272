"""What is searched: one operation, or a workflow of them. Either has a domain, whose values are its cases."""

import contextlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from modernize.engine.harness.shared_processes import in_one_process
from modernize.engine.values.lookups import unmatched_keys
from modernize.engine.values.shrinking import shrink
from modernize.engine.values.simplest import simplest
from modernize.engine.values.stretching import is_bulky
from modernize.engine.values.trees import Path
from modernize.engine.values.unusual import ORDINARY, Kinds, unusual_in
from modernize.formats.cases import Case, Conditions, StepConditions, WorkflowCase, recorded_value
from modernize.formats.domains import Arrays, Choice, Domain, Either, Objects, Scale, value_at
from modernize.formats.errors import BundleError, Place, suggest
from modernize.formats.expressions import EvaluationError
from modernize.formats.manifest import Workflow
from modernize.formats.moments import timing_in
from modernize.formats.operations import CheckedOperation
from modernize.formats.raw_bytes import stored_inputs
from modernize.formats.record_inputs import RecordInputs
from modernize.formats.references import Reference
from modernize.formats.trace import CHANNELS, Trace
from modernize.formats.values import Value, to_stored
from modernize.formats.widening import widened
from modernize.sandboxes.bindings.driver import Step

SAVED, SHRINKING = "saved", "shrinking"
"""Stand in the place of a strategy for the cases that the search did not propose."""
SAMPLES = "samples"
"""The strategy of the samples that fit the inputs, and of their variants."""
_MOST_CALLS_OF_A_SHORT_RUN = 100
"""A longer one costs as much as a turn of the search, so it is repeated less, and no case is made from it."""

Varied = Mapping[str, Domain]
"""The conditions that a search varies, by their keys in a case. Each is a `Seldom` whose usual value is null."""


@dataclass(frozen=True)
class Trial:
    """A case that is ready to run."""

    value: Value
    steps: Sequence[Step]
    recorded: Sequence[Trace] | None = None
    """What stands in for the legacy side."""
    strategy: str = SAVED
    """Where the case came from."""
    is_journey: bool = False
    must_be_offered: bool = False
    """For a journey that a user saved. The search's own may have steps that neither side turns out to offer."""

    @property
    def has_leftovers(self) -> bool:
        """Whether a step finds memory or stored data that it would not find in an ordinary case."""
        steps = self.steps
        return len(steps) > 1 and any(step.conditions.keys() & {"one_process", "cut_over"} for step in steps)

    @property
    def is_a_long_run(self) -> bool:
        """Of calls in one process."""
        return len(self.steps) > _MOST_CALLS_OF_A_SHORT_RUN and self.has_leftovers

    @property
    def runs_apart(self) -> bool:
        """It can neither go in a batch nor on from a checkpoint."""
        return self.steps[0].process is not None or self.has_leftovers


class Subject(ABC):
    """What one search is about. It turns a value of its domain into a trial, and a trial into a stored case."""

    name: str
    names: list[str]
    """All that stored cases may call it."""
    place: Place
    domain: Domain
    operations: Sequence[CheckedOperation]
    with_references: Mapping[str, "OperationSubject"]
    """Those of its operations whose inputs refer to each other, by name."""
    varied: Varied
    samples: Sequence[Value] = ()
    """The bundle's, as values of the domain."""
    is_workflow = False
    """Its cases are sequences of steps. So are a journey's."""
    is_journey = False
    has_windows = False
    has_scripts = False
    """Its cases are lines that call a library."""
    strategies: Collection[str] | None = None
    """The names of those that can make its cases, if not all can."""
    most_causes = 10
    """That are looked into, and as many again in which the port crashes. With more, it is better mended first."""
    has_one_process = False
    """The manifest has its steps share one in every case."""
    required_steps = 1
    optional_steps = 0

    @abstractmethod
    def admits(self, value: Value) -> bool:
        """Whether the value meets `assume`, and has a record for each key that must have one."""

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

    def shrink(self, value: Value, test: Callable[[Value], bool]) -> Value:
        """For one with no references."""
        return shrink(self.domain, value, test)

    def shortcuts(self, trial: Trial, differing: int) -> Iterator[Value]:
        """Shorter cases that end in the step which differs, and which shrinking would not reach by itself."""
        return iter(())

    def pass_on(self, trial: Trial, differing: int) -> Trial | None:
        """Leaves the case to another search, if that step is the other's to judge. Gives one to take its place."""
        return None

    def take_passed_on(self) -> list[Trial]:
        return []

    def is_bulky(self, trial: Trial) -> bool:
        """Whether cases made from it would slow the search."""
        return trial.is_a_long_run or is_bulky(self.domain, trial.value)

    def unusual_in(self, trial: Trial) -> Kinds:
        if trial.strategy == SAVED and not self.domain.holds(trial.value):
            return ORDINARY
        kinds = unusual_in(self.domain, trial.value) - {"draws"}
        if self.with_references and self.unmatched_keys(trial.value):
            return kinds | {"unmatched-keys"}
        return kinds

    def unmatched_keys(self, value: Value) -> Counter[Reference]:
        counts: Counter[Reference] = Counter()
        for path, operation in self.step_paths(value):
            if member := self.with_references.get(operation):
                counts += unmatched_keys(member.references, value_at(value, path)["inputs"])
        return counts


class OperationSubject(Subject):
    """Its values have `inputs`, `absent` (whether each optional file is missing), and a key for each condition."""

    domain: Objects
    readable: Objects
    """The inputs that a saved case may have. It runs even if it holds what is kept out of the search."""

    def __init__(
        self,
        operation: CheckedOperation,
        inputs: Objects,
        varied: Varied | None = None,
        references: Sequence[Reference] = (),
    ) -> None:
        self.name = operation.name
        self.names = operation.names
        self.place = operation.place
        self.operations = [operation]
        self.inputs = widened(inputs, operation, operation.never)
        self._records = inputs if isinstance(inputs, RecordInputs) else None
        self.readable = self.inputs
        if operation.never or self._records:
            self.readable = widened(self._records.readable if self._records else inputs, operation, never=())
        self.references = references
        self.with_references = {self.name: self} if references else {}
        self._always_met = [each for each in references if each.is_always_met]
        self._optional = [file.name for file in operation.files if file.keys.optional]
        # Most cases should get past the OPEN.
        sometimes = Choice([False] * 5 + [True])
        absent = {"absent": Objects(dict.fromkeys(self._optional, sometimes))} if self._optional else {}
        self.varied = varied or {}
        self.domain = Objects({"inputs": self.inputs, **absent, **self.varied})

    def admits(self, value: Value) -> bool:
        if self._always_met and unmatched_keys(self._always_met, value["inputs"]):
            return False
        return self._meets_assumptions(value)

    def _meets_assumptions(self, value: Value) -> bool:
        if not (assumptions := self.operations[0].assume):
            return True
        inputs = self.given(value["inputs"])
        try:
            return all(assumption(inputs) for assumption in assumptions)
        except EvaluationError as problem:
            raise BundleError(f"{problem}\nThe inputs were {to_stored(inputs)!r:.400}") from None

    def given(self, inputs: Value) -> dict[str, Value]:
        """The inputs of a value, as a step has them."""
        return self._records.given(inputs) if self._records else dict(inputs)

    def inputs_of(self, step: Step) -> Value:
        """The inputs of a step, as a value has them."""
        return self.read_inputs(stored_inputs(step.inputs), self.place) if self._records else step.inputs

    def read_inputs(self, stored: Value, place: Place) -> Value:
        """As a value of the search if they can be one."""
        if self._records:
            with contextlib.suppress(BundleError):
                return self.inputs.read(stored, place)
        return self.readable.read(stored, place)

    def step(self, value: Value) -> Step:
        absent = [name for name in self._optional if value["absent"][name]]
        conditions = as_stored(set_in(value, StepConditions), self.varied)
        return Step(self.name, self.given(value["inputs"]), absent, value.get("after_days", 0), conditions)

    def trial(self, value: Value, strategy: str = SHRINKING) -> Trial:
        return Trial(value, [self.step(value)], strategy=strategy)

    def stored(self, trial: Trial) -> dict[str, Value]:
        step = trial.steps[0]
        if "sample" in step.conditions:
            # The inputs that it stands in for would only mislead.
            unused = self.given(simplest(self.inputs))
            step = replace(step, inputs={name: each for name, each in step.inputs.items() if each != unused[name]})
        return _stored_step(step, trial.recorded[0] if trial.recorded else None)

    def step_paths(self, value: Value) -> list[tuple[Path, str]]:
        return [((), self.name)]

    def value_of(self, case: Case, place: Place) -> Value:
        if case.steps is not None:
            raise (place / "steps").error("a step has no steps of its own. List them beside it.")
        for name in case.absent:
            if name not in self._optional:
                raise (place / "absent").error(f"`{name}` is not an optional file. {suggest(name, self._optional)}")
        inputs = {**to_stored(simplest(self.inputs)), **case.inputs} if case.sample else case.inputs
        value = {"inputs": self.read_inputs(inputs, place / "inputs")}
        if self._optional:
            value["absent"] = {name: name in case.absent for name in self._optional}
        value |= read_conditions(case, self.varied, place)
        if not (case.sample or self._meets_assumptions(value)):
            raise (place / "inputs").error(f"these break the `assume` of {self.name}. Correct them, or loosen that.")
        return value

    def read(self, case: Case | WorkflowCase, place: Place) -> Trial:
        assert isinstance(case, Case)
        value = self.value_of(case, place)
        step = self.step({**value, "after_days": case.after_days})
        return Trial(value, [step], recorded_traces([case], [place], [step], self.operations))


class WorkflowSubject(Subject):
    """Its values have `steps`, and a key for each condition of the whole case. The setup is no part of a value.

    The steps are a list or, if the order is fixed, an object.
    """

    is_workflow = True

    def __init__(
        self,
        name: str,
        keys: Workflow,
        place: Place,
        members: dict[str, OperationSubject],
        varied: Varied | None = None,
        sharing: tuple[str, ...] = (),
    ) -> None:
        """`sharing` are the operations whose steps run in one process, in a case that has one."""
        self.name = name
        self._sharing = sharing
        self.has_one_process = keys.one_process
        self.names = [name]
        self.place = place
        self._members = members
        self._keys = keys
        self.with_references = {name: member for name, member in members.items() if member.references}
        self.operations = [member.operations[0] for member in members.values()]
        self._setup = []
        for number, step in enumerate(keys.setup):
            member = members[step.operation]
            case = Case(operation=step.operation, inputs=step.inputs)
            self._setup.append(member.step(member.value_of(case, place / "setup" / number)))
        days = {"after_days": Scale("integer", 0, keys.days)} if keys.days else {}
        steps = [
            Objects({"operation": Choice([each]), **days, **_of_one_step(members[each].domain.fields)})
            for each in keys.operations
        ]
        self.required_steps = len(keys.setup) + (len(steps) if keys.fixed else 1)
        self.optional_steps = 0 if keys.fixed else keys.max_steps - 1
        sequence: Domain = Arrays(Either(steps), 1, keys.max_steps)
        if keys.fixed:
            sequence = Objects({str(number): step for number, step in enumerate(steps)})
        self.varied = varied or {}
        self.domain = Objects({"steps": sequence, **self.varied})

    def _listed(self, value: Value) -> list[Value]:
        return list(value["steps"].values() if self._keys.fixed else value["steps"])

    def step_paths(self, value: Value) -> list[tuple[Path, str]]:
        steps = value["steps"].items() if self._keys.fixed else enumerate(value["steps"])
        return [(("steps", key), step["operation"]) for key, step in steps]

    def _steps(self, value: Value) -> list[Step]:
        """With the setup, and each under the conditions of the whole case."""
        steps = [*self._setup, *(self._members[step["operation"]].step(step) for step in self._listed(value))]
        if whole := as_stored(set_in(value, Conditions), self.varied):
            steps = [replace(step, conditions={**whole, **step.conditions}) for step in steps]
        if self.has_one_process or whole.get("one_process"):
            return in_one_process(steps, self._sharing)
        return steps

    def admits(self, value: Value) -> bool:
        return all(self._members[step["operation"]].admits(step) for step in self._listed(value))

    def trial(self, value: Value, strategy: str = SHRINKING) -> Trial:
        return Trial(value, self._steps(value), strategy=strategy)

    def stored(self, trial: Trial) -> dict[str, Value]:
        recorded: Sequence[Trace | None] = trial.recorded or [None] * len(trial.steps)
        steps = [_stored_step(step, trace) for step, trace in zip(trial.steps, recorded, strict=True)]
        whole = set_in(steps[0], Conditions)
        return {"workflow": self.name, **whole, "steps": [_of_one_step(step) for step in steps[len(self._setup) :]]}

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
            if misplaced := set_in(step.conditions(), Conditions):
                raise (at / min(misplaced)).error("this holds for the whole case. Put it beside `workflow`.")
            member = members[step.operation]
            days = {"after_days": step.after_days} if self._keys.days or step.after_days else {}
            values.append({"operation": member.name, **days, **_of_one_step(member.value_of(step, at))})
            steps.append(member.step(values[-1]))
        recorded = recorded_traces(
            case.steps, places, steps, [self._members[step.operation].operations[0] for step in steps]
        )
        unrecorded_setup = [Trace({}, is_recorded=True)] * len(self._setup)
        sequence = {str(number): each for number, each in enumerate(values)} if self._keys.fixed else values
        value = {"steps": sequence, **read_conditions(case, self.varied, place)}
        return Trial(value, self._steps(value), recorded and [*unrecorded_setup, *recorded])


def set_in(value: Mapping[str, Value], conditions: type[Conditions]) -> dict[str, Value]:
    return {name: value[name] for name in _names_of(conditions) if value.get(name) is not None}


@cache
def _names_of(conditions: type[Conditions]) -> tuple[str, ...]:
    return tuple(conditions.model_fields)


def _of_one_step(keys: Mapping[str, Value]) -> dict[str, Value]:
    """Less the conditions that hold for a whole case."""
    return {name: each for name, each in keys.items() if name not in _names_of(Conditions)}


def as_stored(conditions: dict[str, Value], varied: Varied) -> dict[str, Value]:
    if conditions and (timing := timing_in(varied)):
        return timing.stored(conditions)
    return conditions


def read_conditions(case: Conditions, varied: Varied, place: Place) -> dict[str, Value]:
    """One that the search does not vary still holds for this case."""
    given = case.conditions()
    if timing := timing_in(varied):
        given = timing.held(given)
    given = dict.fromkeys(varied) | given
    return {name: varied[name].convert(each, place / name) if name in varied else each for name, each in given.items()}


def _stored_step(step: Step, recorded: Trace | None) -> dict[str, Value]:
    extras = {"absent": list(step.absent), "after_days": step.after_days, **to_stored(dict(step.conditions))}
    if recorded:
        extras["legacy"] = to_stored(recorded.channels)
    return {"operation": step.operation, "inputs": stored_inputs(step.inputs), **{k: v for k, v in extras.items() if v}}


def recorded_traces(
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
