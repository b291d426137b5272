"""What the inputs of a run left out, so that nobody reads a pass as more than it is."""

from collections.abc import Iterator, Sequence

from modernize.engine.conclusion.narrowing import narrowed_inputs
from modernize.engine.conclusion.untried_times import times_left_out
from modernize.engine.harness.subjects import WorkflowSubject
from modernize.engine.search.exploration import Exploration
from modernize.engine.values.edges import longest_of, most_of
from modernize.formats.bundle import Bundle
from modernize.formats.domains import Arrays, Domain, Either, Objects, Strings
from modernize.formats.operations import CheckedOperation
from modernize.formats.report import LeftOut


def _of_domain(name: str, domain: Domain) -> Iterator[tuple[str, str]]:
    match domain:
        case Strings(longest=longest, pattern=None):
            if domain.is_field:
                yield name, "characters outside printable ASCII"
            else:
                yield name, "line breaks, control characters and bytes that are not UTF-8"
            if longest is None or longest > longest_of(domain):
                yield name, f"texts of more than {longest_of(domain):,} characters, but for those in the source"
        case Arrays(items, _, most):
            if most is None or most > most_of(domain):
                yield name, f"more than {most_of(domain):,} items"
            yield from _of_domain(f"{name}[]", items)
        case Objects(fields):
            for key, inner in fields.items():
                yield from _of_domain(f"{name}.{key}" if name else key, inner)
        case Either(options):
            for option in options:
                yield from _of_domain(name, option)


def _of_operation(operation: CheckedOperation, inputs: Objects, *, is_guessed: bool) -> Iterator[LeftOut]:
    assumed = [("inputs", f"whatever breaks the assumption {text}") for text in operation.keys.assume]
    narrowed = narrowed_inputs(operation, inputs) if is_guessed else ()
    for name, reason in dict.fromkeys([*assumed, *narrowed, *_of_domain("", inputs)]):
        yield LeftOut(kind="inputs", name=name, reason=reason, operation=operation.name)


def untried(bundle: Bundle, inputs: dict[str, Objects], explorations: Sequence[Exploration]) -> Iterator[LeftOut]:
    """`inputs` has the domain of each operation that ran."""
    for name, domain in inputs.items():
        yield from _of_operation(bundle.operations[name], domain, is_guessed=bundle.manifest.gate.leave_out is not None)
    for subject in (each.subject for each in explorations if isinstance(each.subject, WorkflowSubject)):
        if subject.optional_steps:
            reason = f"more than {subject.optional_steps + 1} in a row"
            yield LeftOut(kind="inputs", name="steps", reason=reason, operation=subject.name)
    if inputs:
        yield from times_left_out(bundle, [each.subject for each in explorations])
