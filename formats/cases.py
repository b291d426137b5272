"""A case as it is stored: under cases/, in a finding, or for `replay`."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationError

from modernize.formats.draws import LAST_SEED
from modernize.formats.errors import Place, explain
from modernize.formats.io_errors import InjectedError
from modernize.formats.manifest import Count, StrictModel, Text, Version, ZoneName
from modernize.formats.moments import parse_clock
from modernize.formats.samples import VerbatimSample
from modernize.formats.user_files import read_text
from modernize.formats.values import Value, parse_json


class Conditions(StrictModel):
    """What holds for a whole case besides its inputs. Each key is null where all is as usual."""

    clock: Annotated[str, AfterValidator(lambda text: parse_clock(text).isoformat())] | None = None
    timezone: ZoneName | None = None
    seed: Annotated[int, Field(ge=1, le=LAST_SEED, strict=True)] | None = None
    """Picks the random numbers of a Python side."""
    one_process: bool | None = None
    """The steps that are calls, or requests to an `app`, run in one process."""

    def conditions(self) -> dict[str, Value]:
        return {name: value for name in Conditions.model_fields if (value := getattr(self, name)) is not None}


class StepConditions(Conditions):
    """Adds those that hold for one step."""

    io_error: InjectedError | None = None
    sample: VerbatimSample | None = None
    cut_over: bool | None = None
    """From this step on, the port has the files that the legacy side had stored until then."""

    def conditions(self) -> dict[str, Value]:
        return self.model_dump(include=set(StepConditions.model_fields), exclude_none=True)


class Case(StepConditions):
    """Values for one operation's inputs, or several steps that end in that operation."""

    version: Version = 1
    operation: str
    inputs: dict[str, Any] = {}
    absent: list[str] = []
    """The operation's optional files that are not there."""
    after_days: Count = Field(0, le=36600)
    legacy: dict[str, Any] | None = None
    """A trace recorded on the real system. It stands in for running the legacy side."""
    steps: "list[Case] | None" = None
    """In place of `inputs`."""

    @property
    def all_steps(self) -> "list[Case]":
        return self.steps or [self]


class WorkflowCase(Conditions):
    """A sequence of steps. The workflow's `setup` runs before them."""

    version: Version = 1
    workflow: str
    steps: list[Case]

    @property
    def all_steps(self) -> list[Case]:
        return self.steps


class JourneyStep(StrictModel):
    """Takes up one offer: the one of that kind and label, or the nth such."""

    offer: str
    label: Text
    number: Annotated[int, Field(ge=1)] = 1
    fields: dict[str, Any] = {}
    """By label or name. The others keep what the side served."""
    legacy: dict[str, Any] | None = None


class _StoredJourney(Conditions):
    """A journey's case as it is written."""

    version: Version = 1
    journey: str
    legacy: dict[str, Any] | None = None
    """The recorded trace of the start."""
    steps: list[JourneyStep]


class JourneyCase(WorkflowCase):
    """A journey runs as a workflow of one operation, whose inputs are the keys of a `JourneyStep`."""

    start: Case

    @property
    def all_steps(self) -> list[Case]:
        return [self.start, *self.steps]


def subject_named_in(stored: Mapping[str, Value]) -> str | None:
    """The operation, the workflow or the journey of a stored case."""
    name: str | None = stored.get("journey") or stored.get("workflow") or stored.get("operation")
    return name


def conditions_in(stored: Mapping[str, Value]) -> dict[str, Value]:
    """Those that are set in a stored case, or in one of its steps."""
    return {name: stored[name] for name in StepConditions.model_fields if stored.get(name) is not None}


def load_case(file: Path) -> Case | WorkflowCase:
    try:
        stored = parse_json(read_text(file))
    except ValueError as problem:
        raise Place(str(file)).error(f"this is not valid JSON: {problem}.") from None
    return parse_case(stored, Place(str(file)))


def parse_case(stored: Value, place: Place) -> Case | WorkflowCase:
    keys = stored if isinstance(stored, dict) else {}
    model: type[Case | WorkflowCase | _StoredJourney] = Case
    if "journey" in keys:
        model = _StoredJourney
    elif "workflow" in keys or ("steps" in keys and "operation" not in keys):
        model = WorkflowCase
    try:
        case = model.model_validate(stored)
    except ValidationError as problem:
        raise explain(problem, model, place.file) from None
    if not isinstance(case, _StoredJourney):
        return case
    start = Case(operation=case.journey, legacy=case.legacy)
    steps = [Case(operation=case.journey, inputs=dict(step), legacy=step.legacy) for step in case.steps]
    return JourneyCase(workflow=case.journey, start=start, steps=steps, **case.conditions())


def recorded_value(stored: Value, place: Place) -> Value:
    """A value of a recorded trace, with its bytes decoded."""
    if isinstance(stored, list):
        return [recorded_value(item, place / index) for index, item in enumerate(stored)]
    if not isinstance(stored, dict):
        return stored
    if stored.keys() != {"$bytes"}:
        return {key: recorded_value(item, place / key) for key, item in stored.items()}
    try:
        return base64.b64decode(stored["$bytes"], validate=True)
    except (ValueError, TypeError):
        raise (place / "$bytes").error("this is not Base64. Encode the bytes as Base64.") from None
