"""An operation of the manifest, with all that can be checked before any code is built."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from modernize.formats.bindings import KEYS_OF_KIND, OPTION_KEYS, Binding, key_name
from modernize.formats.domains import Domain, Objects
from modernize.formats.errors import Place
from modernize.formats.expressions import Expression
from modernize.formats.manifest import SIDES, File, Manifest, Schema, SideName, Stub
from modernize.formats.outside_stubs import OutsideStub, is_outside, require_python
from modernize.formats.paths import PathPattern, unordered_pattern
from modernize.formats.rules import (
    Acceptance,
    distinct_selectors,
    ignored_by,
    joined,
    kept_by,
    refuse_selectors,
    shared_acceptances,
)
from modernize.formats.schemas import RecordSchemas, domain_of
from modernize.formats.templates import Template
from modernize.formats.user_files import inside


@dataclass(frozen=True)
class DeclaredFile:
    """An entry of an operation's `files`, with whatever gives its content compiled."""

    name: str
    keys: File
    place: Place
    input: Expression | None = None
    template: Template | None = None
    source: Path | None = None

    @property
    def is_given(self) -> bool:
        return bool(self.input or self.template or self.source)


@dataclass(frozen=True)
class DeclaredStub:
    """An entry of an operation's `stubs`, with its expressions compiled."""

    program: str
    keys: Stub
    place: Place
    replies: Expression | None
    return_code: Expression | None


class _NeedsSourceError(Exception):
    """A record's layout is known only once the legacy side is built."""


class CheckedOperation:
    """An operation with its bindings, expressions and paths compiled. `keys` is what the manifest says."""

    def __init__(self, name: str, manifest: Manifest, folder: Path, place: Place) -> None:
        self.name = name
        self.names = [name]
        """All that stored cases may call it. A guess adds the name with a number, such as `total_2`."""
        self.place = place
        self.journey = manifest.journeys.get(name)
        if self.journey:
            self.journey.check(place)
        self.keys = self.journey.as_operation() if self.journey else manifest.operations[name]
        self.bindings: dict[SideName, Binding] = {
            side: Binding(self.keys, side, table, place, is_journey=bool(self.journey))
            for side in SIDES
            if (table := getattr(manifest, side)) and (table.runtime != "none" or self._is_bound(side))
        }
        """Legacy code that cannot run needs none."""
        self.runtimes: dict[SideName, str] = {
            side: table.runtime for side in SIDES if (table := getattr(manifest, side))
        }
        self.is_library = any(binding.kind == "library" for binding in self.bindings.values())
        if self.is_library:
            self._check_library(manifest)
        self._refuse_unused_keys()
        self.never = frozenset([*manifest.run.never, *self.keys.never])
        """The unusual kinds of value that the manifest rules out."""
        self.has_io_errors = manifest.run.io_errors if self.keys.io_errors is None else self.keys.io_errors
        self.has_io_errors_by_option = False
        self._names = [*self.keys.inputs, "previous"]
        self.assume = [
            Expression(text, place / "assume" / n, self.keys.inputs) for n, text in enumerate(self.keys.assume)
        ]
        self.files = [self._file(name, keys, folder) for name, keys in self.keys.files.items()]
        stubs = self.keys.stubs
        outside = [name for name, keys in stubs.items() if is_outside(keys, place / "stubs" / name)]
        self.stubs = [self._stub(program, keys) for program, keys in stubs.items() if program not in outside]
        self.outside_stubs = [OutsideStub.of(stubs[name], place / "stubs" / name, self._names) for name in outside]
        if outside:
            require_python(self.bindings, self.runtimes, place / "stubs" / outside[0])

        self._compile_rules(manifest)
        self.plain_inputs = Objects({})
        """Those that hold no record, and so are known without the legacy source."""
        for input_name in self.keys.inputs:
            with contextlib.suppress(_NeedsSourceError):
                self.plain_inputs.fields[input_name] = self._domain(input_name, _no_records_yet)

    def _check_library(self, manifest: Manifest) -> None:
        if [binding.kind for binding in self.bindings.values()] != ["library"] * len(self.runtimes):
            raise (self.place / "library").error("both sides get the same lines. Bind both as a `library`.")
        has_a_result = any(binding.keys.result for binding in self.bindings.values())
        if strays := self.keys.model_fields_set & {"inputs", "assume", "references"} | (
            {"result"} if has_a_result else set()
        ):
            raise (self.place / min(strays)).error("a `library` makes its own calls. Remove this, or bind a `call`.")
        for name, workflow in manifest.workflows.items():
            if self.name in (*workflow.operations, *(step.operation for step in workflow.setup)):
                raise self.place.error(f"a `library` makes its own sequences. Take it out of the workflow `{name}`.")

    def _is_bound(self, side: SideName) -> bool:
        return not KEYS_OF_KIND.keys().isdisjoint(getattr(self.keys, side).model_fields_set)

    def inputs(self, records: RecordSchemas) -> Objects:
        return Objects({name: self._domain(name, records) for name in self.keys.inputs})

    def _domain(self, name: str, records: RecordSchemas) -> Domain:
        return domain_of(self.keys.inputs[name], self.place / "inputs" / name, records)

    def _refuse_unused_keys(self) -> None:
        if len(self.bindings) < len(SIDES):
            return
        used = set().union(*(KEYS_OF_KIND[binding.kind] for binding in self.bindings.values()))
        if unused := self.keys.model_fields_set & OPTION_KEYS - used:
            key = min(unused)
            kinds = " or ".join(f"`{kind}`" for kind, keys in KEYS_OF_KIND.items() if key in keys)
            raise (self.place / key_name(key)).error(
                f"this key belongs to {kinds}, which neither side uses. Remove it."
            )

    def _expression(self, source: str | None, place: Place) -> Expression | None:
        return None if source is None else Expression(source, place, self._names)

    def _file(self, name: str, keys: File, folder: Path) -> DeclaredFile:
        place = self.place / "files" / name
        given = [key for key in ("input", "template", "source") if key in keys.model_fields_set]
        if len(given) > 1:
            raise (place / given[1]).error(f"a file has one content. Keep either `{given[0]}` or `{given[1]}`.")
        if keys.optional and not given:
            raise (place / "optional").error("this file is always absent. Give it an `input`, `template` or `source`.")
        return DeclaredFile(
            name,
            keys,
            place,
            self._expression(keys.input, place / "input"),
            None if keys.template is None else Template(keys.template, place / "template", self._names),
            None if keys.source is None else inside(folder, keys.source, place / "source"),
        )

    def _stub(self, program: str, keys: Stub) -> DeclaredStub:
        place = self.place / "stubs" / program
        replies = self._expression(keys.replies, place / "replies")
        return DeclaredStub(program, keys, place, replies, self._expression(keys.return_code, place / "return_code"))

    def _compile_rules(self, manifest: Manifest) -> None:
        """Afterwards `keys` has the manifest's shared rules too."""
        root, own, inputs = Place(self.place.file), self.keys, self.keys.inputs
        tables = [(manifest.compare, root / "compare"), (own.compare, self.place / "compare")]
        if not any(binding.family in ("http", "view") for binding in self.bindings.values()):
            refuse_selectors(*tables[1])
        ignored = [rule for table in tables for rule in ignored_by(*table)]
        self.ignore = [rule for rule in ignored if isinstance(rule, PathPattern)]
        self.ignored_elements = distinct_selectors(ignored)
        self.only = distinct_selectors(selector for table in tables for selector in kept_by(*table))
        self.unordered = [
            unordered_pattern(path, at / "unordered" / n)
            for keys, at in tables
            for n, path in enumerate(keys.unordered)
        ]
        self.tolerance = {
            PathPattern.parse(path, at / "tolerance" / path): gap
            for keys, at in tables
            for path, gap in keys.tolerance.items()
        }
        self.accept = [Acceptance.of(keys, inputs, self.place / "accept" / n) for n, keys in enumerate(own.accept)]
        self.accept += shared_acceptances(manifest, inputs, root)
        if manifest.accept or manifest.compare.model_fields_set:
            rules = {"compare": joined(manifest.compare, own.compare), "accept": [each.keys for each in self.accept]}
            self.keys = own.model_copy(update=rules)


def _no_records_yet(name: str, place: Place) -> NoReturn:
    raise _NeedsSourceError


def records_named_by(operations: Iterable[CheckedOperation]) -> list[str]:
    """The records whose layouts the manifest takes from the legacy source."""
    names: list[str] = []
    for operation in operations:
        names += [file.record for file in operation.keys.files.values() if file.record]
        names += _records_in(operation.keys.inputs.values())
    return list(dict.fromkeys(names))


def _records_in(schemas: Iterable[Schema | None]) -> Iterator[str]:
    for schema in filter(None, schemas):
        if schema.record:
            yield schema.record
        yield from _records_in([schema.items, *(schema.properties or {}).values(), *(schema.any_of or ())])
