"""Makes cases of a bundle's samples: in the declared inputs where they fit, and otherwise as they are."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from modernize.engine.harness.harness import Harness
from modernize.engine.harness.subjects import SAMPLES, SAVED, Trial
from modernize.engine.samples.nearest import nearest
from modernize.engine.samples.reading_back import MismatchError, read_text, read_words
from modernize.engine.samples.texts import MOST_READ, clean_text, excerpt
from modernize.engine.values.simplest import simplest
from modernize.formats.domains import Objects
from modernize.formats.expressions import EvaluationError
from modernize.formats.operations import CheckedOperation, DeclaredFile
from modernize.formats.report import Notice
from modernize.formats.samples import Sample, SampleFolder, declared_name
from modernize.formats.values import Value, encoded, text_or_bytes, to_stored
from modernize.sandboxes.bindings.file_forms import TableForm

_MOST_WINDOWS = 40
"""Short cases that are cut from one long sample. A finding in one of them shrinks, and they are quick to vary."""
_LARGEST_IN_INPUTS = 32 * 1024
"""Bytes. A larger sample runs as it is even where it fits the inputs, since its variants would be as slow as itself."""


class _UnrunnableError(Exception):
    """Says why a sample cannot run as it is."""


class SampleCases:
    """The trials that the samples give each operation of a run, and what has to be said of those that give none."""

    def __init__(self, harness: Harness, folder: SampleFolder) -> None:
        self._harness = harness
        self.trials: dict[str, list[Trial]] = {operation.name: [] for operation in harness.selection.operations}
        self.problems: list[Notice] = []
        names = {name: operation.name for operation in harness.bundle.operations.values() for name in operation.names}
        for sample in folder.samples(names, self._is_data_file):
            self._add(sample)
        for name, trials in self.trials.items():
            self.trials[name] = list({repr(trial.value): trial for trial in trials}.values())

    def _data_files(self, operation: str) -> list[str]:
        if operation not in self.trials:
            return [file.name for file in self._harness.bundle.operations[operation].files]
        return self._harness.running[self._harness.reference_side].drivers[operation].files.names

    def _is_data_file(self, operation: str | None, name: str) -> bool:
        operations = [operation] if operation else self._harness.bundle.operations
        return any(declared_name(name, self._data_files(each)) for each in operations)

    def _add(self, sample: Sample) -> None:
        harness = self._harness
        is_addressed = bool(sample.operation) or len(harness.bundle.operations) == 1
        operations = [
            each
            for each in harness.selection.operations
            if sample.operation in (None, each.name) and not each.is_library
        ]
        readings = [_Reading(harness, each, sample) for each in operations]
        readings = [each for each in readings if is_addressed or each.is_plausible]
        if not readings and not sample.operation and not harness.selection.names_if_partial:
            reason = "No operation reads standard input, arguments or files like it. Move it to samples/OPERATION/."
            self.problems.append(Notice(name="passed-over", message=f"{sample.name} did not run. {reason}"))
        if sample.stdin is not None or sample.argv is not None:
            best = min((each.distance for each in readings), default=None)
            readings = [each for each in readings if each.distance == best]
        for reading in readings:
            name = reading.operation.name
            try:
                self.trials[name] += reading.in_the_inputs()
                self.trials[name] += reading.as_it_is()
            except _UnrunnableError as reason:
                message = f"{sample.name} did not run as it is. {reason}"
                self.problems.append(Notice(name="passed-over", operation=name, message=message))


class _Reading:
    """One sample, read back into the inputs of one operation."""

    def __init__(self, harness: Harness, operation: CheckedOperation, sample: Sample) -> None:
        self.operation = operation
        self._subject = harness.operation_subject(operation.name)
        self._drivers = [side.drivers[operation.name] for side in harness.running.values()]
        self._driver = harness.running[harness.reference_side].drivers[operation.name]
        self._given = {file.name: file for file in operation.files if file.is_given}
        self._sample = sample = self._for_this_operation(sample)
        self._size = len(sample.stdin or b"") + sum(map(len, sample.files.values()))
        self._read: dict[str, Value] = {}
        self._mismatches: list[str] = []
        self._read_all()
        self._inputs = self._nearest(None) if self._size <= MOST_READ else None

    def _for_this_operation(self, sample: Sample) -> Sample:
        """With its files under the operation's names. One that reads just a file gets a lone sample as that file."""
        filled = [name for name, file in self._given.items() if not file.source]
        is_lone = not (self._driver.binding.stdin or sample.files or sample.is_folder)
        if sample.stdin is not None and is_lone and len(filled) == 1:
            return replace(sample, stdin=None, files={filled[0]: sample.stdin})
        files = {}
        for name, content in sample.files.items():
            if declared := declared_name(name, self._driver.files.names):
                files[declared] = content
            if any(word.endswith(name) for word in sample.argv or ()) or (sample.is_folder and not declared):
                files[name] = content
        return replace(sample, files=files)

    @property
    def is_plausible(self) -> bool:
        """Whether the operation takes such a run at all."""
        sample, binding = self._sample, self._driver.binding
        if sample.stdin is not None:
            return bool(binding.stdin)
        if sample.argv is not None:
            return bool(binding.argv)
        return any(name in self._driver.files.names for name in sample.files)

    @property
    def distance(self) -> tuple[int, bool]:
        """Of several operations, a sample goes to those for which this is least."""
        return len(self._mismatches), bool(self._inputs and self._inputs[1])

    def _read_all(self) -> None:
        sample, binding, inputs = self._sample, self._driver.binding, self._subject.inputs
        try:
            if sample.stdin is not None and binding.stdin:
                self._read |= read_text(binding.stdin, excerpt(clean_text(sample.stdin)), inputs)
        except MismatchError as place:
            self._mismatches.append(f"{place} does not fit the template of `stdin`")
        try:
            if sample.argv is not None:
                self._read |= read_words(binding.argv, sample.argv, inputs)
        except MismatchError as place:
            self._mismatches.append(f"{place} does not fit `argv`")
        for name in [each for each in sample.files if each in self._given]:
            try:
                self._read |= self._read_file(self._given[name], sample.files[name])
            except MismatchError as place:
                self._mismatches.append(f"{place} of {name} does not fit its template")
            except ValueError as problem:
                self._mismatches.append(f"{name} cannot be read as records: {str(problem).rstrip('.')}")

    def _read_file(self, file: DeclaredFile, data: bytes) -> dict[str, Value]:
        form = self._driver.files.given_form(file.name)
        if file.template:
            return read_text(file.template, excerpt(clean_text(data, form.encoding)), self._subject.inputs)
        if not file.input or (name := file.input.source.strip()) not in self._subject.inputs.fields:
            return {}
        records = form.records_of(data)
        if isinstance(records, str):
            records, suffix = clean_text(data, form.encoding), PurePosixPath(file.name).suffix.lower()
            if suffix in (".csv", ".jsonl"):
                records = TableForm(None, suffix[1:], "utf-8").read(records.encode())
        return {name: to_stored(records)}

    def _nearest(self, window: int | None) -> tuple[dict[str, Value], int]:
        """The value of a case, and how many of its parts are not as in the sample."""
        domains = self._subject.inputs.fields
        parts = {name: nearest(domains[name], read, window) for name, read in self._read.items()}
        value = dict(simplest(self._subject.domain))
        value["inputs"] = {**value["inputs"], **{name: part.value for name, part in parts.items()}}
        if self._sample.is_folder and "absent" in value:
            value["absent"] = {name: name not in self._sample.files for name in value["absent"]}
        return value, sum(part.misfits for part in parts.values())

    def _is_admitted(self, value: Value) -> bool:
        return self._subject.domain.holds(value) and self._subject.admits(value)

    def in_the_inputs(self) -> Iterator[Trial]:
        """They come first, since a finding in one of them can be shrunk."""
        windows = min(_windows_of(self._subject.inputs, self._read), _MOST_WINDOWS) if self._read else 0
        values = [self._nearest(window)[0] for window in range(windows)]
        if self._inputs and self._size <= _LARGEST_IN_INPUTS and (self._read or not self._mismatches):
            values.append(self._inputs[0])
        return (self._subject.trial(value, SAMPLES) for value in values if self._is_admitted(value))

    def as_it_is(self) -> Iterator[Trial]:
        """Nothing if its inputs give the very same bytes. Raises _UnrunnableError."""
        sample = self._sample
        value, misfits = self._inputs or self._nearest(0)
        is_faithful = bool(self._inputs) and not (misfits or self._mismatches) and self._is_admitted(value)
        try:
            stored_files = [dict(each.files.as_stored(sample.files)) for each in self._drivers]
        except ValueError as problem:
            raise _UnrunnableError(f"A data file does not fit its layout. {problem}") from None
        if is_faithful and self._size <= _LARGEST_IN_INPUTS and self._comes_out_exactly(value, stored_files[0]):
            return
        if obstacle := self._obstacle(is_faithful=is_faithful):
            if is_faithful and self._read:
                return  # It has run in its inputs, which is all that sides with bindings of their own can share.
            causes = self._mismatches or ["it is not within the declared inputs"]
            raise _UnrunnableError(
                f"It cannot be read back, since {' and '.join(causes)}. And {obstacle}. "
                "Widen the inputs or the template, or move the sample out."
            )
        given: dict[str, Value] = {"stdin": sample.stdin and text_or_bytes(sample.stdin), "argv": sample.argv}
        given |= {"files": {name: text_or_bytes(data) for name, data in sample.files.items()} or None}
        verbatim = {"name": sample.name, **{key: each for key, each in given.items() if each is not None}}
        if not is_faithful:
            value = {**value, "inputs": simplest(self._subject.inputs)}
        yield self._subject.trial({**value, "sample": to_stored(verbatim)}, SAVED)

    def _comes_out_exactly(self, value: Value, files: dict[str, bytes]) -> bool:
        sample, driver = self._sample, self._driver
        scope = {"previous": None, **value["inputs"]}
        try:
            stdin = encoded(driver.binding.stdin(scope)) if driver.binding.stdin else b""
            argv, entries = driver.argv(scope), driver.files.entries(scope, (), set())
        except EvaluationError:
            return False
        has_its_files = all(path in entries and entries[path].content == data for path, data in files.items())
        return has_its_files and sample.stdin in (None, stdin) and sample.argv in (None, argv)

    def _obstacle(self, *, is_faithful: bool) -> str:
        """What keeps the two sides from being given the sample's own bytes."""
        sample, bindings = self._sample, [driver.binding for driver in self._drivers]
        replaced = {key for key in ("stdin", "argv") if getattr(sample, key) is not None}
        for key in sorted(replaced):
            if any(each.family != "program" and not (key == "stdin" and each.stdin) for each in bindings):
                return f"the operation takes no `{key}` on both sides"
            if any(getattr(each.keys, key) != getattr(bindings[0].keys, key) for each in bindings):
                return f"each side has a `{key}` of its own"
        if is_faithful:
            return ""
        sources = [str(getattr(bindings[0].keys, key)) for key in replaced]
        sources += [str(self._given[name].keys) for name in sample.files if name in self._given]
        stood_in_for = set(re.findall(r"\w+", " ".join(sources))) & self._subject.inputs.fields.keys()
        if any(each.when and each.when.names_read & stood_in_for for each in self.operation.accept):
            return "an `accept` reads inputs that it does not give"
        for binding in bindings:
            others = binding.keys.model_dump(exclude={*replaced, "program", "command", "call"}, exclude_none=True)
            is_passed = binding.kind == "call" and binding.keys.args is None
            if stood_in_for and (is_passed or stood_in_for & set(re.findall(r"\w+", str([*others.values()])))):
                return f"the {binding.side} side is given its inputs in another way too"
        return ""


def _windows_of(inputs: Objects, read: dict[str, Value]) -> int:
    """How many it takes to cover the longest list."""
    counts = [1]
    for name, items in read.items():
        if isinstance(items, list) and isinstance(cut := nearest(inputs.fields[name], items, 0).value, list) and cut:
            counts.append(-(-len(items) // len(cut)))
    return max(counts)
