"""The domain by which a stored case's record is read. It has all that the record can hold, whatever is generated."""

from dataclasses import dataclass, replace

from modernize.formats.domains import Choice, Domain, Either, Objects, Strings
from modernize.formats.errors import Place
from modernize.formats.values import Value
from modernize.languages.cobol.members import described_members, fillers_between, members_under, redefinitions
from modernize.languages.cobol.records.family import is_number
from modernize.languages.cobol.records.generated import with_entries
from modernize.languages.cobol.syntax.items import Item

_EMPTY = Choice([""])


@dataclass(frozen=True, eq=False)
class _NumberOrBlank(Either):
    """A number, whose own words serve in a message."""

    def convert(self, stored: Value, place: Place) -> Value:
        return stored if stored == "" else self.options[0].convert(stored, place)

    def describe(self) -> str:
        return self.options[0].describe()


@dataclass(frozen=True, eq=False, kw_only=True)
class AnyLayout(Objects):
    """A group. `fields` has every redefinition beside what it redefines, and a value has those of one layout."""

    group: Item

    def _layout_of(self, value: dict[str, Value]) -> Objects:
        chosen = [item for key, item in redefinitions(self.group).items() if key in value]
        parts = members_under(self.group, chosen)
        fields = {key: self.fields[key] for key in parts}
        for key, span in fillers_between(self.group, parts).items():
            if key in value and isinstance(text := self.fields[key], Strings):
                fields[key] = replace(text, longest=span.length)
        return Objects(fields, {path: array for path, array in self.counters.items() if path[0] in fields})

    def holds(self, value: Value) -> bool:
        return isinstance(value, dict) and self._layout_of(value).holds(value)

    def convert(self, stored: Value, place: Place) -> Value:
        return self._layout_of(stored).convert(stored, place) if isinstance(stored, dict) else stored

    def describe(self) -> str:
        return self._layout_of({}).describe()


def readable(item: Item, described: Domain) -> Domain:
    return with_entries(described, lambda entry: _entry(item, entry))


def _entry(item: Item, described: Domain) -> Domain:
    if not (parts := described_members(item)):
        return _NumberOrBlank([described, _EMPTY]) if is_number(item) else described
    if not isinstance(described, Objects):
        return described
    fields = {key: readable(part, described.fields[key]) for key, part in parts.items()}
    for number in range(1, len(parts) + 2):
        fields.setdefault(f"filler_{number}", Strings(0, item.length, is_field=True))
    return AnyLayout(fields, described.counters, group=item)
