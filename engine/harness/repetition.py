"""An operation whose case may have a history: earlier calls in its process, or earlier runs on the legacy side."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from modernize.engine.harness.shared_processes import in_one_process
from modernize.engine.harness.subjects import SHRINKING, OperationSubject, Trial, read_conditions
from modernize.engine.values.shortening import LONG
from modernize.engine.values.simplest import simplest
from modernize.engine.values.unusual import Kinds, unusual_in
from modernize.formats.cases import Case, Conditions, StepConditions, WorkflowCase
from modernize.formats.domains import NULL, Arrays, Choice, Domain, Either, Objects, Seldom
from modernize.formats.errors import Place, suggest
from modernize.formats.unusual import Unusual
from modernize.formats.values import Value
from modernize.sandboxes.bindings.driver import Step

EARLIER_CALLS, EARLIER_RUNS = "earlier_calls", "earlier_runs"
_KEYS: dict[Unusual, str] = {"stored-data": EARLIER_RUNS, "repeated-calls": EARLIER_CALLS}
_DAYS_BETWEEN = Choice([0, 0, 0, 1, 31, 366])
"""For code that reads the clock. A date that was kept is stale a day later, and its month and its year later still."""


class RepeatableSubject(OperationSubject):
    """Its values may also have `earlier_runs` and `earlier_calls`, each null or a list of calls.

    A call has `operation`, `inputs` and perhaps `days_to_next`. The inputs that fill a file or the environment are the
    same for all the calls of a case, since code may well read those only once.
    """

    def __init__(self, single: OperationSubject, others: Mapping[str, "RepeatableSubject"]) -> None:
        """`others` are all the operations of the run, by name."""
        vars(self).update(vars(single))
        self._others = others
        self._process: tuple[str, ...] = (self.name,)
        self.call_domains: dict[str, Objects] = {}
        """For each operation that the search calls before this one, this one first."""
        self._passed_on: list[Trial] = []
        """Cases of this operation that differed in the search of another."""

    def vary(self, kinds: Collection[Unusual], fixed: Collection[str], partners: Sequence[OperationSubject]) -> None:
        """`fixed` are the inputs that all its calls share. A partner has none."""
        own = {name: each for name, each in self.inputs.fields.items() if name not in fixed}
        inputs = {self.name: replace(self.inputs, fields=own), **{each.name: each.inputs for each in partners}}
        days: dict[str, Domain] = {"days_to_next": _DAYS_BETWEEN} if "clock" in self.varied else {}
        self.call_domains = {
            name: Objects({"operation": Choice([name]), "inputs": each, **days}) for name, each in inputs.items()
        }
        self._process = tuple(sorted(inputs))
        calls = Arrays(Either(list(self.call_domains.values())), 1, None)
        history = {key: Seldom([NULL, calls], kind) for kind, key in _KEYS.items() if kind in kinds}
        self.domain = Objects({**self.domain.fields, **history})

    def call_with(self, inputs: Mapping[str, Value], operation: str | None = None, days: int = 0) -> Value:
        name = operation or self.name
        fields = self.call_domains[name].fields
        own = fields["inputs"]
        assert isinstance(own, Objects)
        call = {"operation": name, "inputs": {key: inputs[key] for key in own.fields}}
        return {**call, "days_to_next": days} if "days_to_next" in fields else call

    def _whole_inputs(self, call: Value, value: Value) -> Value:
        if call["operation"] == self.name:
            return self.given({**value["inputs"], **call["inputs"]})
        return self._others[call["operation"]].given(call["inputs"])

    def admits(self, value: Value) -> bool:
        if not (value.get(EARLIER_CALLS) or value.get(EARLIER_RUNS)):
            return super().admits(value)
        if value.get("io_error"):
            return False  # It is counted from a file's opening, which only one side may do in the same call.
        steps = self.trial(value).steps
        return all(self._others[step.operation].admits({"inputs": step.inputs}) for step in steps)

    def trial(self, value: Value, strategy: str = SHRINKING) -> Trial:
        runs, calls = value.get(EARLIER_RUNS) or (), value.get(EARLIER_CALLS) or ()
        last = self.step(value)
        if not (runs or calls):
            return Trial(value, [last], strategy=strategy)
        shared = {"one_process": True} if calls else {}
        whole = _of_the_whole_case(last.conditions) | shared
        steps, days = [], 0
        for call in (*runs, *calls):
            steps.append(Step(call["operation"], self._whole_inputs(call, value), last.absent, days, whole))
            days = call.get("days_to_next", 0)
        steps.append(replace(last, after_days=days, conditions={**last.conditions, **shared}))
        if runs:
            steps[len(runs)] = replace(steps[len(runs)], conditions={**steps[len(runs)].conditions, "cut_over": True})
        return Trial(value, in_one_process(steps, self._process) if calls else steps, strategy=strategy)

    def unusual_in(self, trial: Trial) -> Kinds:
        """The calls are no input, so however many there are, only what they hold can be `long`."""
        kinds = super().unusual_in(trial)
        if "long" not in kinds or len(trial.steps) == 1:
            return kinds
        value = trial.value
        calls = [call for key in _KEYS.values() for call in value.get(key) or ()]
        parts = [(self.call_domains[call["operation"]], call) for call in calls]
        parts.append((self.inputs, value["inputs"]))
        return kinds if any("long" in unusual_in(*part) for part in parts) else kinds - {"long"}

    def _value_with(self, steps: Sequence[Step]) -> Value:
        """The nearest that there is to those steps, the last of which is its own."""
        last = steps[-1]
        own = StepConditions(**{**last.conditions, "one_process": None, "cut_over": None})
        conditions = read_conditions(own, self.varied, self.place)
        value = {**dict.fromkeys(self.domain.fields), "inputs": self.inputs_of(last), **conditions}
        if self._optional:
            value["absent"] = {name: name in last.absent for name in self._optional}
        calls = [
            self.call_with(self._others[step.operation].inputs_of(step), step.operation, following.after_days)
            for step, following in pairwise(steps)
            if step.operation in self.call_domains
        ]
        cut = max((number for number, step in enumerate(steps) if step.conditions.get("cut_over")), default=0)
        return value | {key: each for key, each in ((EARLIER_RUNS, calls[:cut]), (EARLIER_CALLS, calls[cut:])) if each}

    def shortcuts(self, trial: Trial, differing: int) -> Iterator[Value]:
        if len(trial.steps) > 1 and trial.steps[differing].operation == self.name:
            yield self._value_with(trial.steps[differing : differing + 1])
            if differing > LONG and self.name in self.call_domains:
                # A counter mostly takes any call, and each try of so long a run is slow.
                plain = simplest(self.domain)
                if EARLIER_CALLS in plain:
                    yield {**plain, EARLIER_CALLS: [self.call_with(plain["inputs"])] * differing}
            if 0 < differing < len(trial.steps) - 1:
                yield self._value_with(trial.steps[: differing + 1])

    def pass_on(self, trial: Trial, differing: int) -> Trial | None:
        name = trial.steps[differing].operation
        if name == self.name or name not in self.call_domains or trial.recorded:
            return None
        partner = self._others[name]
        partner._passed_on.append(partner._trial_of(trial.steps[: differing + 1], trial.strategy))
        return self.trial(self._value_with(trial.steps[-1:]), trial.strategy)

    def take_passed_on(self) -> list[Trial]:
        trials, self._passed_on = self._passed_on, []
        return trials

    def _trial_of(self, steps: Sequence[Step], strategy: str) -> Trial:
        """Steps that no value stands for get one outside the domain, so that they are run and never changed."""
        if len(steps) > 1 and steps[0].conditions.get("one_process"):
            steps = in_one_process(steps, tuple(sorted({*self._process, *(step.operation for step in steps)})))
        value = self._value_with(steps)
        trial = self.trial(value, strategy)
        if len(steps) == 1 or trial.steps == steps:
            return trial
        return Trial({**value, "steps": repr(steps)}, steps, strategy=strategy)

    def stored(self, trial: Trial) -> dict[str, Value]:
        if len(trial.steps) == 1:
            return super().stored(trial)
        steps = []
        for number, step in enumerate(trial.steps):
            steps.append(super().stored(Trial(None, [step], trial.recorded and trial.recorded[number : number + 1])))
        whole = _of_the_whole_case(steps[0])
        own = [{key: each for key, each in step.items() if key not in whole} for step in steps]
        return {"operation": self.name, **whole, "steps": own}

    def read(self, case: Case | WorkflowCase, place: Place) -> Trial:
        assert isinstance(case, Case)
        if case.steps is None:
            trial = super().read(case, place)
            return replace(trial, value=dict.fromkeys(self.domain.fields) | trial.value)
        if strays := case.model_fields_set - {"version", "operation", "steps", *Conditions.model_fields}:
            raise (place / min(strays)).error("this belongs to one step. Put it in that step.")
        singles = [self._read_step(step, case, place / "steps" / number) for number, step in enumerate(case.steps)]
        if not singles or singles[-1].steps[0].operation != self.name:
            raise (place / "steps").error(f"the last step must be of {self.name}. Add one, or correct `operation`.")
        recorded = [trace for single in singles for trace in single.recorded or ()]
        if 0 < len(recorded) < len(singles):
            raise (place / "steps").error("a recorded case needs `legacy` for every step. Add them, or remove all.")
        trial = self._trial_of([single.steps[0] for single in singles], singles[0].strategy)
        return replace(trial, recorded=recorded or None)

    def _read_step(self, step: Case, case: Case, place: Place) -> Trial:
        if not (subject := next((each for each in self._others.values() if step.operation in each.names), None)):
            mend = suggest(step.operation, self._others)
            raise (place / "operation").error(f"this run has no operation `{step.operation}`. {mend}")
        if misplaced := _of_the_whole_case(step.conditions()):
            raise (place / min(misplaced)).error("this holds for the whole case. Put it beside `steps`.")
        whole = {name: getattr(case, name) for name in Conditions.model_fields}
        return OperationSubject.read(subject, step.model_copy(update=whole), place)


def _of_the_whole_case(keys: Mapping[str, Value]) -> dict[str, Value]:
    return {name: each for name, each in keys.items() if name in Conditions.model_fields}
