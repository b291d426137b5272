"""What the inputs of a run left out, so that nobody reads a pass as more than it is."""

from collections.abc import Iterator, Sequence

from modernize.engine.conclusion.narrowing import narrowed_inputs
from modernize.engine.conclusion.untried_times import times_left_out
from modernize.engine.harness.harness import Harness
from modernize.engine.harness.subjects import WorkflowSubject
from modernize.engine.search.exploration import Exploration
from modernize.engine.values.stretching import greatest_length, ordinary_length
from modernize.engine.values.unusual import unusual_kinds
from modernize.formats.binary import Bytes
from modernize.formats.bundle import Bundle
from modernize.formats.domains import Arrays, Domain, Either, Extra, Objects, Strings
from modernize.formats.lengths import Sized, declared_lengths
from modernize.formats.operations import CheckedOperation
from modernize.formats.report import LeftOut
from modernize.formats.unusual import KINDS
from modernize.formats.values import to_stored

_EXTRAS: dict[Extra, str] = {"line-breaks": "line breaks", "tabs": "tabs", "not-utf8": "bytes that are not UTF-8"}


def _characters(domain: Strings) -> str:
    if domain.is_field:
        if domain.extras:
            return "control characters, and characters of UTF-8 beyond ASCII"
        return "characters outside printable ASCII"
    lacking = [words for extra, words in _EXTRAS.items() if extra not in domain.extras]
    if "tabs" in domain.extras:
        return ", ".join([*lacking, "control characters other than white space"])
    return ", ".join([*(words for words in lacking if words != "tabs"), "tabs and other control characters"])


def _lengths(domain: Sized) -> Iterator[str]:
    unit = "items" if isinstance(domain, Arrays) else "characters"
    if isinstance(domain, Bytes):
        unit = "bytes"
    ordinary, greatest, most = ordinary_length(domain), greatest_length(domain), declared_lengths(domain)[1]
    if most is None and ordinary < greatest:
        yield f"more than {ordinary:,} {unit}, but for some lengths of up to {greatest:,} that the code asks for"
        return
    if ordinary < greatest:
        yield f"most lengths between {ordinary:,} and {greatest:,} {unit}"
    if most is None or most > greatest:
        yield f"more than {greatest:,} {unit}"


def _of_domain(name: str, domain: Domain) -> Iterator[tuple[str, str]]:
    if isinstance(domain, Strings) and not domain.pattern:
        yield name, _characters(domain)
    if isinstance(domain, Sized):
        yield from ((name, reason) for reason in _lengths(domain))
    match domain:
        case Arrays(items):
            yield from _of_domain(f"{name}[]", items)
        case Objects(fields):
            for key, inner in fields.items():
                if key not in domain.implied:
                    yield from _of_domain(f"{name}.{key}" if name else key, inner)
        case Either(options):
            for option in options:
                yield from _of_domain(name, option)


def _of_operation(operation: CheckedOperation, inputs: Objects, *, is_guessed: bool) -> Iterator[LeftOut]:
    assumed = [("inputs", f"whatever breaks the assumption {text}") for text in operation.keys.assume]
    assumed += [("never", f"whatever needs {KINDS[kind].words}") for kind in sorted(operation.never)]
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
    for each in explorations:
        if not each.subject.is_workflow and "repeated-calls" in unusual_kinds(each.subject.domain):
            reason = f"more than {each.account.most_calls:,} in one process"
            yield LeftOut(kind="inputs", name="calls", reason=reason, operation=each.subject.name)
    if inputs:
        yield from times_left_out(bundle, [each.subject for each in explorations])


def untried_by_drivers(harness: Harness) -> Iterator[LeftOut]:
    """Such as the scripts of a journey's pages."""
    met = {
        (operation, name, reason)
        for side in harness.running.values()
        for operation, driver in side.drivers.items()
        for name, reason in driver.untried.copy().items()
    }
    for operation, name, reason in sorted(met):
        yield LeftOut(kind="code", name=to_stored(name), reason=reason, operation=operation)
