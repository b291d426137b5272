"""A journey as the subject of a search. Its cases are steps that each take up one offer, after the start."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from modernize.engine.harness.subjects import (
    SAVED,
    SHRINKING,
    Subject,
    Trial,
    Varied,
    as_stored,
    read_conditions,
    recorded_traces,
    set_in,
)
from modernize.engine.values.journey_shrinking import shrink_journey
from modernize.engine.values.trees import Path
from modernize.engine.values.unusual import Kinds
from modernize.formats.binary import Bytes
from modernize.formats.cases import Case, Conditions, JourneyCase, WorkflowCase, recorded_value
from modernize.formats.domains import Arrays, Choice, Either, Objects, Scale, Strings
from modernize.formats.errors import Place
from modernize.formats.journeys import Offer
from modernize.formats.operations import CheckedOperation
from modernize.formats.raw_bytes import stored_inputs
from modernize.formats.values import Value, to_stored
from modernize.sandboxes.bindings.driver import Step


class _AnyText(Strings):
    """Labels and options are whatever a side shows."""

    def holds(self, value: Value) -> bool:
        return type(value) is str


_TEXT = _AnyText(0, None)
_UPLOAD = Objects({"name": _TEXT, "media_type": _TEXT, "content": Bytes(0, None)})
_FIELD = Objects({"name": _TEXT, "value": Either([_TEXT, Choice([False, True]), Arrays(_TEXT, 0, None), _UPLOAD])})
_STEP = Objects(
    {"offer": _TEXT, "label": _TEXT, "number": Scale("integer", 1, None), "fields": Arrays(_FIELD, 0, None)}
)


def step_value(key: tuple[str, str, int], fields: Mapping[str, Value]) -> Value:
    """A step as a value of the search has it."""
    named = [{"name": name, "value": value} for name, value in fields.items()]
    return {"offer": key[0], "label": key[1], "number": key[2], "fields": named}


def fields_of(step: Value) -> dict[str, Value]:
    return {field["name"]: field["value"] for field in step["fields"]}


def _inputs_of(step: Value) -> dict[str, Value]:
    inputs = {"offer": step["offer"], "label": step["label"]}
    if step["number"] > 1:
        inputs["number"] = step["number"]
    if step["fields"]:
        inputs["fields"] = fields_of(step)
    return inputs


class JourneySubject(Subject):
    """Its values have `steps`, and a key for each condition of the whole case. The start is no part of a value."""

    is_workflow = is_journey = True
    strategies = ("corpus", "journeys", "clock", "draws")

    def __init__(self, operation: CheckedOperation, varied: Varied) -> None:
        assert operation.journey
        self.keys = operation.journey
        self.name, self.names, self.place = operation.name, operation.names, operation.place
        self.operations = [operation]
        self.has_windows = self.keys.has_windows
        self.with_references = {}
        self.optional_steps = self.keys.most_steps
        self.varied = varied
        self.unused_values = list(self.keys.values)
        """The names in `values` that no field has had so far."""
        self.domain = Objects({"steps": Arrays(_STEP, 0, self.keys.most_steps), **varied})

    def note_offers(self, offers: Iterable[Offer]) -> None:
        fields = [field for offer in offers for field in offer.fields] if self.unused_values else []
        self.unused_values = [name for name in self.unused_values if not any(each.is_called(name) for each in fields)]

    def admits(self, value: Value) -> bool:
        return True

    def unusual_in(self, trial: Trial) -> Kinds:
        """Whatever a form takes is ordinary, however long."""
        return super().unusual_in(replace(trial, value={**trial.value, "steps": []}))

    def is_bulky(self, trial: Trial) -> bool:
        return False

    def step_paths(self, value: Value) -> list[tuple[Path, str]]:
        return []

    def trial(self, value: Value, strategy: str = SHRINKING) -> Trial:
        start = Step(self.name, {}, conditions=as_stored(set_in(value, Conditions), self.varied))
        steps = [start, *(replace(start, inputs=_inputs_of(step)) for step in value["steps"])]
        return Trial(value, steps, strategy=strategy, is_journey=True)

    def stored(self, trial: Trial) -> dict[str, Value]:
        start, *steps = (stored_inputs(step.inputs) for step in trial.steps)
        for step, trace in zip([start, *steps], trial.recorded or (), strict=False):
            step["legacy"] = to_stored(trace.channels)
        return {"journey": self.name, **to_stored(dict(trial.steps[0].conditions)), **start, "steps": steps}

    def read(self, case: Case | WorkflowCase, place: Place) -> Trial:
        if not isinstance(case, JourneyCase):
            raise place.error(f"`{self.name}` is a journey. Name it under `journey`, and list its `steps`.")
        steps = [self._read_step(step.inputs, place / "steps" / number) for number, step in enumerate(case.steps)]
        trial = self.trial({"steps": steps, **read_conditions(case, self.varied, place)}, SAVED)
        places = [place, *(place / "steps" / number for number in range(len(steps)))]
        recorded = recorded_traces(case.all_steps, places, trial.steps, [*self.operations] * len(places))
        return replace(trial, recorded=recorded, must_be_offered=True)

    @staticmethod
    def _read_step(inputs: Mapping[str, Value], place: Place) -> Value:
        fields = {}
        for name, stored in inputs["fields"].items():
            at = place / "fields" / name
            is_number = not isinstance(stored, bool | str | list | dict | None)
            fields[name] = str(stored) if is_number else recorded_value(stored, at)
            if isinstance(stored, dict):
                fields[name] = _UPLOAD.read(stored, at)
            if not _FIELD.fields["value"].holds(fields[name]):
                raise at.error("a field takes a text, true or false, a list of options, or a file. Correct it.")
        return step_value((inputs["offer"], inputs["label"], inputs["number"]), fields)

    def shortcuts(self, trial: Trial, differing: int) -> Iterator[Value]:
        if differing < len(trial.value["steps"]):
            yield {**trial.value, "steps": trial.value["steps"][:differing]}

    def shrink(self, value: Value, test: Callable[[Value], bool]) -> Value:
        return shrink_journey(value, test)
