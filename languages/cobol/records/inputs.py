"""The domains of an operation's inputs that hold records."""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import NamedTuple, Protocol

from modernize.formats.batches import Batch, layouts_in
from modernize.formats.domains import NULL, Arrays, Domain, Either, Objects
from modernize.formats.errors import Place
from modernize.formats.manifest import Schema
from modernize.formats.operations import CheckedOperation, DeclaredFile
from modernize.formats.overlays import OverlaidInputs
from modernize.formats.record_inputs import RecordInputs
from modernize.formats.schemas import domain_of
from modernize.formats.values import Value
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.members import described_members, field_name, redefinitions
from modernize.languages.cobol.records.choosing import Wishes
from modernize.languages.cobol.records.generated import GeneratedRecord, with_entries
from modernize.languages.cobol.records.given import given_record
from modernize.languages.cobol.records.readable import readable
from modernize.languages.cobol.records.usage import usage_of
from modernize.languages.cobol.schema import record_schema
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.programs import Program

_PASSING_ON = (ast.Name, ast.Attribute, ast.List, ast.BinOp, ast.Add, ast.Load)
"""The parts of an expression that gives records as they are, such as `[first] + others`."""
_TABLES = ("csv", "jsonl")


class RecordSource(Protocol):
    """The legacy programs of one operation."""

    dialect: Dialect
    programs: Sequence[Program]

    def record(self, name: str, place: Place) -> Item: ...

    def select_of(self, declared: DeclaredFile) -> CobolFile | None: ...


@dataclass
class _Ways:
    """How one input reaches the sides."""

    is_stored_whole: bool = False
    """As it is, it fills a file or a USING item. Only then is it more than the record that it names."""
    file: CobolFile | None = None
    is_stored: bool = False
    is_taken_apart: bool = False
    """Some side gets it as an object, or gets what is computed from it."""


class _Forms(NamedTuple):
    """The domains of one part of an input."""

    generated: Domain
    readable: Domain
    given: Callable[[Value], Value] | None = None


def record_inputs(operation: CheckedOperation, layouts: RecordSource) -> Objects:
    ways = _ways_of(operation, layouts)
    forms = {
        name: _Input(layouts, ways[name], operation).forms(schema, operation.place / "inputs" / name)
        for name, schema in operation.keys.inputs.items()
    }
    givers = {name: each.given for name, each in forms.items() if each.given}
    as_objects = [name for name in givers if ways[name].is_taken_apart]

    def given(inputs: Mapping[str, Value]) -> dict[str, Value]:
        own = OverlaidInputs({**inputs, **{name: give(inputs[name]) for name, give in givers.items()}})
        own.as_objects = as_objects
        return own

    generated = {name: each.generated for name, each in forms.items()}
    if not givers:
        return Objects(generated)
    return RecordInputs(generated, readable=Objects({name: each.readable for name, each in forms.items()}), given=given)


def _ways_of(operation: CheckedOperation, layouts: RecordSource) -> dict[str, _Ways]:
    ways = {name: _Ways() for name in (*operation.keys.inputs, "previous")}

    def note(tree: ast.expr, names: Iterable[str], *, is_storage: bool, file: CobolFile | None = None) -> None:
        is_as_it_is = all(isinstance(node, _PASSING_ON) for node in ast.walk(tree))
        for name in names:
            ways[name].is_stored |= is_storage
            ways[name].is_taken_apart |= not (is_storage and is_as_it_is)
            if is_storage and isinstance(tree, ast.Name):
                ways[name].is_stored_whole, ways[name].file = True, file

    for file in operation.files:
        keys, select = file.keys, layouts.select_of(file)
        if file.input:
            note(file.input.tree, file.input.names_read, is_storage=bool(keys.record or select), file=select)
            if any(each.organization in _TABLES for each in (keys, keys.legacy, keys.modern)):
                note(file.input.tree, file.input.names_read, is_storage=False)
    for side, binding in operation.bindings.items():
        if binding.kind == "call":
            is_storage = side == "legacy" or operation.runtimes[side] == "gnucobol"
            for argument in binding.args:
                note(argument.tree, argument.names_read, is_storage=is_storage)
            for name in binding.input_names if binding.keys.args is None else ():
                note(ast.Name(name, ast.Load()), [name], is_storage=is_storage)
    for name in ways.keys() & set(_names_read_otherwise(operation)):
        ways[name].is_taken_apart = True
    return ways


def _names_read_otherwise(operation: CheckedOperation) -> Iterator[str]:
    readers = [*(file.template for file in operation.files), *(stub.replies for stub in operation.stubs)]
    for each in operation.bindings.values():
        readers += [each.stdin, *each.argv, *each.env.values(), each.result]
        readers += [each.target, each.query, each.form, each.json, each.headers]
    return (name for reader in readers if reader for name in reader.names_read)


class _Input:
    """Makes the domains of one input."""

    def __init__(self, layouts: RecordSource, ways: _Ways, operation: CheckedOperation) -> None:
        self._layouts = layouts
        self._ways = ways
        self._never = operation.never

    def forms(self, schema: Schema, place: Place) -> _Forms:
        record = schema.items if schema.items and not schema.record else schema
        others: dict[str, Schema] = {}
        if self._ways.is_stored_whole and record.record:
            own, others = self._apart_from_others(record, place)
            schema = own if record is schema else schema.model_copy(update={"items": own})
        return self._forms(schema, domain_of(schema, place, self._described), place, others, 0)

    def _described(self, name: str, place: Place) -> Schema:
        return _schema_of(self._layouts.record(name, place), name, place)

    def _apart_from_others(self, schema: Schema, place: Place) -> tuple[Schema, dict[str, Schema]]:
        """`properties` narrows the other records of a file too, each under its key."""
        item = self._layouts.record(str(schema.record), place / "record")
        family = usage_of(item, self._ways.file, tuple(self._layouts.programs)).family
        narrowings = {field_name(name): each for name, each in (schema.properties or {}).items()}
        others = {key: narrowings.get(key, Schema()) for key in family.others}
        if narrowings.keys().isdisjoint(others):
            return schema, others
        own = {name: each for name, each in (schema.properties or {}).items() if field_name(name) not in others}
        said = {key: getattr(schema, key) for key in schema.model_fields_set - {"properties"}}
        if own:
            said["properties"] = own
        return Schema.model_construct(**said), others

    def _forms(self, schema: Schema, domain: Domain, place: Place, others: Mapping[str, Schema], depth: int) -> _Forms:
        if schema.record:
            return self._record(schema, domain, place, others, is_in_a_file=depth == 1 and not schema.any_of)
        if isinstance(domain, Either) and schema.nullable and not schema.any_of:
            inner = self._forms(schema, domain.options[1], place, others, depth)
            return _Forms(Either([NULL, inner.generated]), Either([NULL, inner.readable]), inner.given)
        if isinstance(domain, Arrays) and schema.items:
            return _of_array(domain, self._forms(schema.items, domain.items, place / "items", others, depth + 1))
        if isinstance(domain, Objects) and schema.properties and schema.type != "file":
            parts = {
                name: self._forms(inner, domain.fields[name], place / "properties" / name, {}, depth + 2)
                for name, inner in schema.properties.items()
            }
            return _of_object(domain, parts)
        return _Forms(domain, domain)

    def _record(
        self, schema: Schema, domain: Domain, place: Place, narrowings: Mapping[str, Schema], *, is_in_a_file: bool
    ) -> _Forms:
        ways, layouts = self._ways, self._layouts
        item = layouts.record(str(schema.record), place / "record")
        usage = usage_of(item, ways.file, tuple(layouts.programs))
        records = {key: usage.family.others[key] for key in narrowings}
        others, narrowed = {}, list(_narrowed_items(item, schema))
        for key, record in records.items():
            named = narrowings[key].model_copy(update={"record": record.name})
            others[key] = domain_of(named, place / "properties" / key, partial(_schema_of, record))
            narrowed += _narrowed_items(record, named)
        wishes = Wishes(narrowed, ways.is_stored and not ways.is_taken_apart)
        making = GeneratedRecord(usage, wishes, self._never, is_in_a_file=is_in_a_file and ways.is_stored_whole)
        generated = domain if item.occurs else with_entries(domain, lambda own: making.domain(own, others))
        stored = readable(item, domain)
        if records:
            stored = Either([stored, *(Objects({key: readable(records[key], own)}) for key, own in others.items())])
        is_plain = not records and not wishes.reaches_sides_as_bytes and not any(map(redefinitions, item.walk()))
        given = partial(given_record, record=item, others=records, dialect=layouts.dialect)
        return _Forms(domain, domain) if is_plain else _Forms(generated, stored, given)


def _schema_of(record: Item, name: str, place: Place) -> Schema:
    """Which option of an `anyOf` a value has cannot be told from its keys, so there a record has one layout."""
    return Schema.model_validate(record_schema(record, with_redefinitions="anyOf" not in place.keys))


def _narrowed_items(item: Item, schema: Schema) -> Iterator[Item]:
    if schema.model_fields_set - {"record", "properties", "items", "any_of", "description", "nullable"}:
        yield item
    for inner in (*(schema.any_of or ()), *([schema.items] if schema.items else ())):
        yield from _narrowed_items(item, inner)
    parts = described_members(item)
    for name, inner in (schema.properties or {}).items():
        if part := parts.get(field_name(name)):
            yield from _narrowed_items(part, inner)


def _of_array(array: Arrays, items: _Forms) -> _Forms:
    if not (give := items.given):
        return _Forms(array, array)
    generated, stored = replace(array, items=items.generated), replace(array, items=items.readable)
    if layouts_in(items.generated):
        generated = Batch(**{each.name: getattr(generated, each.name) for each in fields(Arrays)}, readable=give)
        stored = replace(stored, unique_by=(), sort_by=())  # Some layouts lack the fields.
    return _Forms(generated, stored, lambda value: value and list(map(give, value)))


def _of_object(domain: Objects, parts: Mapping[str, _Forms]) -> _Forms:
    if not (givers := {name: each.given for name, each in parts.items() if each.given}):
        return _Forms(domain, domain)
    return _Forms(
        replace(domain, fields={name: each.generated for name, each in parts.items()}),
        replace(domain, fields={name: each.readable for name, each in parts.items()}),
        lambda value: value and {**value, **{name: give(value[name]) for name, give in givers.items()}},
    )
