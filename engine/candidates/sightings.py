"""A case that differs, in a form that can be stored and set against the same case on another candidate."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from typing import Any

from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import Subject
from modernize.engine.triage.symptoms import symptoms_of
from modernize.formats.bindings import view_variables
from modernize.formats.expressions import EvaluationError
from modernize.formats.operations import CheckedOperation
from modernize.formats.report import Finding
from modernize.formats.rule_results import ReportPart
from modernize.formats.values import Value, dump_json, to_stored
from modernize.oracles.mismatch import Mismatch
from modernize.oracles.text import differing_lines

StoredCase = dict[str, Any]

_HIDE_THE_REST = ("outcome", "error", "status")


def text_of(case: StoredCase) -> str:
    return json.dumps(case)


class Sighting(ReportPart):
    """A case on which a candidate differs: how it does, and how near it comes to agreeing."""

    case: StoredCase
    symptoms: list[str]
    standing: tuple[int, int, int]
    """Greater is nearer to agreeing: the step that differs, how far the port got in it, and how little differs."""
    is_slow: bool = False
    """A side ran into a limit."""


class Exhibit(ReportPart):
    """A finding, with what the port was handed in its last step."""

    finding: Finding
    given: dict[str, str] = {}


def _extent(mismatch: Mismatch) -> int:
    old, new = mismatch.legacy, mismatch.modern
    if isinstance(old, str | bytes) and isinstance(new, str | bytes):
        return max(sum(1 for _ in differing_lines(old, new)), 1)
    return 1


def sighting_of(subject: Subject, result: TrialResult, mismatches: Sequence[Mismatch]) -> Sighting:
    ends_otherwise = any(each.path[0] in _HIDE_THE_REST for each in mismatches)
    reach = {"fatal": 0, "runtime": 1}.get(result.judgement.category, 2 if ends_otherwise else 3)
    return Sighting(
        case=subject.stored(result.trial),
        symptoms=sorted(map(repr, symptoms_of(result.trial, mismatches))),
        standing=(mismatches[0].step, reach, -sum(map(_extent, mismatches))),
        is_slow=any(outcome.is_limit for outcome in result.outcomes()),
    )


def given_in(subject: Subject, result: TrialResult, step: int) -> dict[str, str]:
    """What the manifest's templates and expressions make of a step's inputs for the modern side, by name."""
    taken = result.trial.steps[step]
    if not (operation := next((each for each in subject.operations if each.name == taken.operation), None)):
        return {}  # It is a call of another operation in the same process.
    previous = result.traces["modern"][step - 1].channels if step else None
    return given_to_port(operation, {"previous": previous, **taken.inputs})


def given_to_port(operation: CheckedOperation, scope: dict[str, Value]) -> dict[str, str]:
    given: dict[str, str] = {}
    with contextlib.suppress(EvaluationError):  # A recorded case need not suit the templates.
        for name, value in _deliveries(operation, scope):
            given[name] = to_stored(value) if isinstance(value, str) else dump_json(value)
    return given


def _deliveries(operation: CheckedOperation, scope: dict[str, Value]) -> Iterator[tuple[str, Value]]:
    binding = operation.bindings["modern"]
    if binding.target:
        yield "request", f"{binding.method} {binding.target(scope)}"
    if binding.args:
        yield "arguments", binding.arguments(scope)
    if binding.argv:
        yield "command line", [word for template in binding.argv if (word := template(scope))]
    if binding.env:
        yield "environment", {name: template(scope) for name, template in binding.env.items()}
    parts = {
        "standard input": binding.stdin,
        "keyword arguments": binding.kwargs,
        "instance": binding.instance,
        "query": binding.query,
        "form": binding.form,
        "JSON body": binding.json,
        "headers": binding.headers,
        "view variables": view_variables(binding),
        **{f"file {file.keys.modern.path or file.name}": file.template for file in operation.files},
    }
    yield from ((name, part(scope)) for name, part in parts.items() if part)
