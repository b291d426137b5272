"""References between inputs: fields that hold the key of a record in another input."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from modernize.formats.domains import Arrays, Domain, Either, FieldPath, Objects
from modernize.formats.errors import BundleError, Place, suggest
from modernize.formats.manifest import ReferenceKeys
from modernize.formats.operations import CheckedOperation
from modernize.formats.record_inputs import RecordInputs

_Container = TypeVar("_Container", Objects, Arrays)


@dataclass(frozen=True)
class Column:
    """One field, in every item of an array."""

    table: FieldPath
    """The names that lead to the innermost array around it. Empty for a field that is in no array."""
    field: FieldPath
    """From an item of that array."""
    domain: Domain
    array: Arrays | None

    @property
    def name(self) -> str:
        return ".".join((*self.table, *self.field))

    def is_seen_from(self, table: FieldPath) -> bool:
        """Whether an item of the table has one value of it: its own, or that of something around it."""
        return table[: len(self.table)] == self.table


@dataclass(frozen=True, eq=False)
class Reference:
    """Says that the `sources` together hold what the `targets` of some record hold."""

    sources: Sequence[Column]
    targets: Sequence[Column]
    is_always_met: bool
    """The manifest says that no key is ever unmatched."""
    start: FieldPath = ()
    """The table each of whose items makes one look-up."""
    route: Sequence["Reference"] = ()
    """What leads from such an item to the records that have the other parts of its key."""

    @property
    def table(self) -> FieldPath:
        return self.targets[0].table


def references_of(
    operation: CheckedOperation, inputs: Objects, infer: Callable[[CheckedOperation], list[ReferenceKeys]] | None
) -> list[Reference]:
    """In the order in which a program follows them. `infer` is asked only if the manifest declares none."""
    are_always_met = "unmatched-keys" in operation.never
    if operation.keys.references is not None:
        return _declared(operation.keys.references, inputs, operation.place / "references", are_always_met)
    return _fitting(infer(operation), inputs, are_always_met) if infer else []


def _declared(
    declared: Sequence[ReferenceKeys], inputs: Objects, place: Place, are_always_met: bool
) -> list[Reference]:
    references = {}
    for number, keys in enumerate(declared):
        try:
            references[number] = _reference(keys, inputs, place / number, are_always_met)
        except BundleError:
            if not isinstance(inputs, RecordInputs):
                raise
            # It is idle, and not wrong, if it names a layout that the search does not make.
            _reference(keys, inputs.readable, place / number, are_always_met)
    routed = _routed(list(references.values()))
    for number, reference in references.items():
        if reference not in routed:
            raise (place / number / "from").error(
                "these fields lie in several arrays, and no other reference says which of their items go together. "
                "Add one that leads from one array to the other."
            )
    return _in_order(list(routed.values()))


def _fitting(guessed: Sequence[ReferenceKeys], inputs: Objects, are_always_met: bool) -> list[Reference]:
    """Those of the guesses that fit the inputs, which a manifest may have declared in a shape of its own."""
    references = []
    for keys in guessed:
        try:
            references.append(_reference(keys, inputs, Place(""), are_always_met))
        except BundleError:
            continue
    return _in_order(list(_routed(references).values()))


def _reference(keys: ReferenceKeys, inputs: Objects, place: Place, is_always_met: bool) -> Reference:
    if len(keys.from_) != len(keys.to):
        raise (place / "to").error(f"`from` has {len(keys.from_)} fields, and this {len(keys.to)}. List one for each.")
    sources = [_column(name, inputs, place / "from") for name in keys.from_]
    targets = [_column(name, inputs, place / "to") for name in keys.to]
    for target in targets:
        if not target.array:
            raise (place / "to").error(f"`{target.name}` is in no array. Name a field of the records that are sought.")
        if target.table != targets[0].table:
            raise (place / "to").error("these fields lie in several arrays. Give the key of one.")
    return Reference(sources, targets, keys.always or is_always_met)


def _forms_of(kind: type[_Container], domains: Iterable[Domain]) -> list[_Container]:
    """Those of the domains, and of their options, that are of this kind."""
    found = []
    for domain in domains:
        if isinstance(domain, Either):
            found += _forms_of(kind, domain.options)
        elif isinstance(domain, kind):
            found.append(domain)
    return found


def _column(name: str, inputs: Objects, place: Place) -> Column:
    """A name passes through arrays. Where a record has several layouts, it means the first that has such a field."""
    table: FieldPath = ()
    path: FieldPath = ()
    domains: list[Domain] = [inputs]
    array = None
    for spelled in name.split("."):
        records = _forms_of(Objects, domains)
        known = [key for record in records for key in record.fields]
        key = spelled if spelled in known else spelled.lower().replace("-", "_")
        if key not in known:
            raise place.error(f"`{name}` has no field `{key}`. {suggest(key, dict.fromkeys(known))}")
        path, domains = (*path, key), [record.fields[key] for record in records if key in record.fields]
        while arrays := _forms_of(Arrays, domains):
            table, array, domains = path, arrays[0], [each.items for each in arrays]
    if records := _forms_of(Objects, domains):
        raise place.error(f"`{name}` has several fields. List those of the key, from: {', '.join(records[0].fields)}.")
    return Column(table, path[len(table) :], domains[0], array)


def _routed(references: Sequence[Reference]) -> dict[Reference, Reference]:
    """Each with its start and its route. One for which there is none is left out."""
    routed = {}
    for reference in references:
        others = [each for each in references if each is not reference]
        for start in sorted({source.table for source in reference.sources}, key=lambda table: (-len(table), table)):
            if (route := _route(start, reference.sources, others)) is not None:
                routed[reference] = replace(reference, start=start, route=route)
                break
    return routed


def _route(start: FieldPath, wanted: Sequence[Column], others: Sequence[Reference]) -> list[Reference] | None:
    tables, route = [start], []

    def are_seen(columns: Sequence[Column]) -> bool:
        return all(any(map(column.is_seen_from, tables)) for column in columns)

    while not are_seen(wanted):
        onward = [each for each in others if each.table not in tables and are_seen(each.sources)]
        if not onward:
            return None
        route.append(onward[0])
        tables.append(onward[0].table)
    return route


def _in_order(references: list[Reference]) -> list[Reference]:
    """One that leads to a table comes before those that lead on from it. A circle stays as it is listed."""
    ordered = []
    while references:
        first = next((each for each in references if not _waits(each, references)), references[0])
        references.remove(first)
        ordered.append(first)
    return ordered


def _waits(reference: Reference, others: Sequence[Reference]) -> bool:
    tables = {source.table for source in reference.sources}
    return any(other.table in tables for other in others if other is not reference)
