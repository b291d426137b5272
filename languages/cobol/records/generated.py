"""The domain from which the search draws a record: its layouts, data in FILLER, and blanks where they are tested."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from modernize.formats.batches import (
    MISPLACED,
    SELDOM_MISPLACED,
    ControlTotal,
    LayoutKind,
    OneLayout,
    Role,
    Summand,
)
from modernize.formats.domains import NULL, Arrays, Choice, Domain, Either, FieldPath, Objects, Scale, Seldom, Strings
from modernize.languages.cobol.members import Span, entry_span, fillers_between, members, members_under, paths
from modernize.languages.cobol.records.areas import lies_in
from modernize.languages.cobol.records.choosing import Layout, Wishes, layouts_of
from modernize.languages.cobol.records.codes import Code
from modernize.languages.cobol.records.family import is_number
from modernize.languages.cobol.records.restricting import restricted
from modernize.languages.cobol.records.totals import Addition, Check, checks_in
from modernize.languages.cobol.records.usage import RecordUsage, may_reach
from modernize.languages.cobol.syntax.items import Item, Storage

EMPTY = Choice([""])
"""Spaces, in FILLER or in a number."""
_USUAL_WEIGHT, _WEIGHT_IN_A_FILE = 3, 24
"""Against 1 for a code that the program does not name. One such record may end a run, and a file has a dozen."""
_MAY_BE_BLANK = (Storage.ZONED, Storage.PACKED, Storage.UNSIGNED_PACKED, Storage.EDITED)


class _ImpossibleError(Exception):
    """The manifest leaves a layout's code no value."""


class _Made(NamedTuple):
    """A layout with its domain."""

    layout: Layout
    domain: Domain


def with_entries(domain: Domain, change: Callable[[Domain], Domain]) -> Domain:
    """With a change to what a field holds, be it nullable or a table."""
    if isinstance(domain, Either):
        options = [each if each is NULL else with_entries(each, change) for each in domain.options]
        return replace(domain, options=options)
    return replace(domain, items=with_entries(domain.items, change)) if isinstance(domain, Arrays) else change(domain)


def domain_at(domain: Domain | None, path: FieldPath) -> Domain | None:
    """None where it leads through a group that may be null or blank."""
    for key in path:
        domain = domain.fields.get(key) if isinstance(domain, Objects) else None
    return domain


class GeneratedRecord:
    """Makes the domain of one input's record."""

    def __init__(self, usage: RecordUsage, wishes: Wishes, never: Collection[str], *, is_in_a_file: bool) -> None:
        self._usage = usage
        self._wishes = wishes
        self._is_in_a_file = is_in_a_file
        # Neither has a form in an object that a port would know.
        self._has_fillers = wishes.reaches_sides_as_bytes and "filler" not in never
        self._has_blanks = wishes.reaches_sides_as_bytes and "blank-numbers" not in never

    def domain(self, described: Domain, others: Mapping[str, Domain]) -> Domain:
        """`described` has every redefinition beside what it redefines. `others` are further records, by their keys."""
        family = self._usage.family
        records = {family.others[key]: (key, domain) for key, domain in others.items()}
        start, made = Layout(family.record), []
        for layout in layouts_of(start, self._usage, self._wishes, list(records)):
            if layout.root is family.record:
                made += self._made(layout, described)
            elif self._first_allows(layout, described):
                key, own = records[layout.root]
                made += [_Made(layout, Objects({key: each.domain})) for each in self._made(layout, own)]
        return self._one_of(made, start, described)

    def _first_allows(self, layout: Layout, described: Domain) -> bool:
        """A manifest that narrows the code in the record that it names does so for the others too."""
        return all(
            restricted(own, code.span, code, values)
            for item, path in paths(self._usage.family.record).items()
            for code, values in layout.assumed.items()
            if item in self._wishes.narrowed and entry_span(item) == code.span and (own := domain_at(described, path))
        )

    def _made(self, layout: Layout, described: Domain, outer: Collection[Code] = ()) -> list[_Made]:
        unplaced = {code for code in layout.assumed if code not in outer}
        try:
            domain = self._entry(layout.root, described, layout, unplaced)
        except _ImpossibleError:
            return []
        return [] if unplaced else [_Made(layout, domain)]

    def _one_of(self, made: list[_Made], start: Layout, described: Domain) -> Domain:
        plain = self._entry(start.root, described, start, set())
        if not made or (len(made) == 1 and not made[0].layout.chosen and made[0].layout.root is start.root):
            return self._or_blank(start.root, plain, start)
        # The simplest value and the largest are those of the first, which should be a detail.
        made.sort(key=lambda each: bool(each.layout.role) or each.layout.is_stray)
        is_file = self._is_in_a_file and not start.root.parent
        kinds = (
            self._kinds_in_a_file(made)
            if is_file
            else [LayoutKind(1 if each.layout.is_stray else _USUAL_WEIGHT) for each in made]
        )
        options = [_with_marks(each.domain, kind) for each, kind in zip(made, kinds, strict=True)]
        layouts = OneLayout(options, kinds, plain)
        if isinstance(blank := self._or_blank(start.root, plain, start), Seldom):
            return replace(blank, options=[layouts, blank.others])
        return layouts

    def _entry(self, item: Item, described: Domain, layout: Layout, unplaced: set[Code]) -> Domain:
        if not members(item):
            return self._field(item, described, layout, unplaced)
        if not isinstance(described, Objects):
            return described
        parts = members_under(item, layout.chosen)
        fields = {key: self._member(part, described.fields[key], layout, unplaced) for key, part in parts.items()}
        implied = {}
        for key, span in fillers_between(item, parts).items():
            text = Strings(0, span.length, is_field=True)
            if (coded := self._coded(text, span, layout, unplaced)) is not text:
                fields[key] = coded
            elif self._has_fillers:
                fields[key], implied[key] = Seldom([EMPTY, replace(text, shortest=1)], "filler"), ""
        counters = {path: array for path, array in described.counters.items() if {path[0], array[0]} <= fields.keys()}
        return replace(described, fields=fields, counters=counters, implied=implied)

    def _member(self, item: Item, described: Domain, layout: Layout, unplaced: set[Code]) -> Domain:
        if item.occurs:
            has_keys = isinstance(described, Arrays) and bool(described.sort_by or described.unique_by)
            return with_entries(described, lambda entry: self._table_entry(item, entry, layout, has_keys=has_keys))
        if not members(item):
            return self._field(item, described, layout, unplaced)
        return with_entries(
            described, lambda own: self._or_blank(item, self._entry(item, own, layout, unplaced), layout)
        )

    def _table_entry(self, table: Item, described: Domain, outer: Layout, *, has_keys: bool) -> Domain:
        """Entries that are sorted or unique must all have the fields for that."""
        start = Layout(table, assumed=outer.assumed)
        layouts = [] if has_keys else layouts_of(start, self._usage, self._wishes)
        return self._one_of(
            [each for own in layouts for each in self._made(own, described, outer.assumed)], start, described
        )

    def _coded(self, domain: Domain, span: Span, layout: Layout, unplaced: set[Code]) -> Domain:
        for code, values in layout.assumed.items():
            if code in unplaced and span.holds(code.span):
                unplaced.remove(code)
                if not (narrower := restricted(domain, span, code, values)):
                    raise _ImpossibleError
                domain = narrower
        return domain

    def _field(self, item: Item, described: Domain, layout: Layout, unplaced: set[Code]) -> Domain:
        span = entry_span(item)
        domain = self._coded(described, span, layout, unplaced)
        if (
            self._wishes.reaches_sides_as_bytes
            and is_number(item)
            and isinstance(domain, Either)
            and domain.options[0] is NULL
        ):
            # The manifest says that it can be blank, which is as unusual as where the program says so.
            return Seldom([domain.options[1], NULL], "blank-numbers") if self._has_blanks else domain.options[1]
        if not self._may_be_blank(item, domain) or domain is not described:
            return domain
        is_digits = item.storage is Storage.ZONED
        for test in self._usage.blank_tests(layout.assumed):
            if span.holds(test.span) or (test.is_for_digits and is_digits and test.span.holds(span)):
                return Seldom([domain, EMPTY], "blank-numbers")
        return domain

    def _may_be_blank(self, item: Item, domain: Domain) -> bool:
        is_counter = any(each.occurs and each.occurs.counter is item for each in item.record.walk())
        return self._has_blanks and item.storage in _MAY_BE_BLANK and isinstance(domain, Scale) and not is_counter

    def _or_blank(self, group: Item, domain: Domain, layout: Layout) -> Domain:
        """A test of a whole group for SPACES says nothing of one number in it that is blank alone."""
        if not self._has_blanks or not isinstance(domain, Objects) or not any(map(is_number, group.walk())):
            return domain
        tests = self._usage.blank_tests(layout.assumed)
        is_tested = any(not test.is_for_digits and test.span == entry_span(group) for test in tests)
        blank = _all_blank(domain) if is_tested else None
        return Seldom([domain, blank], "blank-numbers") if blank else domain

    def _kinds_in_a_file(self, made: Sequence[_Made]) -> list[LayoutKind]:
        checks = checks_in(self._usage)
        totals = [self._totals(each, made, checks) for each in made]
        roles = [each.layout.role for each in made]
        for number, each in enumerate(made):
            if totals[number] and not roles[number] and not each.layout.is_stray:
                roles[number] = Role(2, (each.layout.root, *each.layout.chosen)[-1].name)
        roles = [role if isinstance(each.domain, Objects) else None for role, each in zip(roles, made, strict=True)]
        if all(roles):
            roles = [None] * len(made)
        has_named_details = any(not role and not each.layout.is_stray for role, each in zip(roles, made, strict=True))
        kinds = []
        for each, role, own in zip(made, roles, totals, strict=True):
            is_rare = role or (each.layout.is_stray and has_named_details)
            kinds.append(LayoutKind(1 if is_rare else _WEIGHT_IN_A_FILE, role, own if role else ()))
        return kinds

    def _totals(self, owner: _Made, made: Sequence[_Made], checks: Sequence[Check]) -> list[ControlTotal]:
        found: dict[FieldPath, ControlTotal] = {}
        for check in checks:
            item, path, scale = self._number_at(owner, [check.field])
            if not scale or not may_reach(check.node, owner.layout.assumed):
                continue
            if check.item and check.item is not item and any(lies_in(check.item, own) for own in _descriptions(made)):
                continue
            summands = [
                summand
                for addition in check.additions
                for number, each in enumerate(made)
                if (summand := self._summand(addition, number, each, is_owner=each is owner))
            ]
            # A field that is checked in the very records that are counted is a sequence number.
            if any(made[summand.layout] is not owner for summand in summands):
                found.setdefault(path, ControlTotal(path, scale, summands, check.surplus))
        is_detail = not owner.layout.role and any(
            may_reach(addition.node, owner.layout.assumed) and addition.amounts
            for check in checks
            for addition in check.additions
        )
        return [] if is_detail else list(found.values())

    def _summand(self, addition: Addition, number: int, made: _Made, *, is_owner: bool) -> Summand | None:
        layout = made.layout
        if not may_reach(addition.node, layout.assumed):
            return None
        amount = None
        if addition.amounts:
            _, amount, scale = self._number_at(made, addition.amounts)
            if not scale or layout.role or is_owner:
                return None
        conditions = []
        for code in self._usage.codes:
            reaching = [value for value in layout.assumed.get(code, code.values) if value in code.at(addition.node)]
            if len(reaching) < len(layout.assumed.get(code, code.values)):
                for _, path, own in self._fields_at(made, [code.span]):
                    conditions.append((path, restricted(own, code.span, code, reaching) or Choice([])))
        return Summand(number, amount, addition.sign, conditions)

    def _fields_at(self, made: _Made, spans: Collection[Span]) -> list[tuple[Item, FieldPath, Domain]]:
        layout, family = made.layout, self._usage.family
        prefix = tuple(key for key, record in family.others.items() if record is layout.root)
        return [
            (item, (*prefix, *path), domain.usual if isinstance(domain, Seldom) else domain)
            for item, path in paths(layout.root, layout.chosen).items()
            if entry_span(item) in spans and not members(item) and (domain := domain_at(made.domain, (*prefix, *path)))
        ]

    def _number_at(self, made: _Made, spans: Collection[Span]) -> tuple[Item | None, FieldPath, Scale | None]:
        for item, path, domain in self._fields_at(made, spans):
            if isinstance(domain, Scale) and domain.kind != "date":
                return item, path, domain
        return None, (), None


def _descriptions(made: Sequence[_Made]) -> list[Item]:
    return [own for each in made for own in (each.layout.root, *each.layout.chosen)]


def _with_marks(domain: Domain, kind: LayoutKind) -> Domain:
    """They come first, so that a case with a right total counts as simpler than one with a smaller total."""
    if not kind.role or not isinstance(domain, Objects):
        return domain
    marks = {MISPLACED: SELDOM_MISPLACED, **{total.error_key: total.errors() for total in kind.totals}}
    implied = {**dict.fromkeys(marks, 0), MISPLACED: False}
    return replace(domain, fields={**marks, **domain.fields}, implied={**implied, **domain.implied})


def _all_blank(domain: Domain) -> Domain | None:
    """None if the manifest wants something in one of its fields."""
    match domain:
        case Seldom():
            return _all_blank(domain.usual)
        case OneLayout():
            return _all_blank(domain.plain)
        case Objects(fields) if not domain.counters:
            blank = {key: own for key, inner in fields.items() if (own := _all_blank(inner))}
            return replace(domain, fields=blank) if len(blank) == len(fields) else None
        case Arrays(items, fewest, most) if fewest == most and (entry := _all_blank(items)):
            return Arrays(entry, fewest, most)
    return EMPTY if isinstance(domain, Scale) or domain.holds("") else None
