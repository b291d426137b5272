"""Tells which layout the bytes of a record have, so that it is decoded by the right one."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from modernize.formats.overlays import Overlaid
from modernize.formats.values import Value
from modernize.languages.cobol.codec import decode
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.fields import field_of
from modernize.languages.cobol.interfaces.facts import leaves
from modernize.languages.cobol.members import Span, entry_span, members, redefinitions
from modernize.languages.cobol.overlaid import Decoded, OtherRecord
from modernize.languages.cobol.records.areas import Area, areas_in, lies_in
from modernize.languages.cobol.records.choosing import AreaChoice, Layout, Wishes
from modernize.languages.cobol.records.codes import spelled
from modernize.languages.cobol.records.usage import RecordUsage, usage_of
from modernize.languages.cobol.syntax.expressions import Literal
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.programs import Program
from modernize.languages.cobol.syntax.statements import Statement


class _Rule(NamedTuple):
    """How a code tells the descriptions of an area apart."""

    code: Span
    by_value: Mapping[str | None, Item]
    """None stands for all other values."""


class LayoutTeller:
    """Decodes the records of one file."""

    def __init__(self, usage: RecordUsage, others: Mapping[str, Item], *, is_variable: bool) -> None:
        self._usage = usage
        self._is_variable = is_variable
        self._record = usage.family.record
        self._others = others
        self._rules: dict[Area, _Rule | None] = {}
        self._areas: dict[tuple[Item, ...], list[Area]] = {}

    def layout_of(self, data: bytes, dialect: Dialect) -> tuple[Item, tuple[Item, ...]]:
        """The level-01 item, and the redefinitions in it."""
        root = self._record
        if self._others and (self._is_variable or len(data) >= root.length):
            whole = Area((root, *self._others.values()))
            by_length = (each for each in whole.descriptions if self._is_variable and each.length == len(data))
            root = self._told(whole, root, data, dialect) or next(by_length, root)
        chosen: tuple[Item, ...] = ()
        settled: set[Area] = set()
        while area := next((each for each in self._areas_in(root, chosen) if each not in settled), None):
            settled.add(area)
            if (told := self._told(area, root, data, dialect)) and told is not area.first:
                chosen = (*chosen, told)
        return root, chosen

    def decoded(self, data: bytes, dialect: Dialect, *, fillers: bool) -> Value:
        root, chosen = self.layout_of(data, dialect)
        reread = partial(self._under, data, dialect, fillers)
        if root is not self._record:
            key = next(key for key, each in self._others.items() if each is root)
            return OtherRecord(key, root, self._as_other(root, data, dialect, fillers, chosen), reread)
        value = decode(root, data, dialect, fillers=fillers, chosen=chosen)
        return Decoded(value, reread) if self._others and isinstance(value, dict) else value

    def _as_other(
        self, record: Item, data: bytes, dialect: Dialect, fillers: bool, chosen: Collection[Item] = ()
    ) -> Value:
        if not self._is_variable and len(data) >= self._record.length:
            data = data.rstrip(dialect.space).ljust(record.length, dialect.space)
        return decode(record, data, dialect, fillers=fillers, chosen=chosen)

    def _under(self, data: bytes, dialect: Dialect, fillers: bool, keys: Collection[str]) -> Value:
        named = {key: self._as_other(each, data, dialect, fillers) for key, each in self._others.items() if key in keys}
        if named and members(self._record).keys().isdisjoint(keys):
            return named
        value = decode(self._record, data, dialect, fillers=fillers)
        value = value.under(keys) if isinstance(value, Overlaid) else value
        return {**value, **named} if named else value

    def _areas_in(self, root: Item, chosen: tuple[Item, ...]) -> list[Area]:
        if (key := (root, *chosen)) not in self._areas:
            self._areas[key] = [] if root.occurs else list(areas_in(root, chosen))
        return self._areas[key]

    def _told(self, area: Area, root: Item, data: bytes, dialect: Dialect) -> Item | None:
        if area not in self._rules:
            self._rules[area] = self._rule_of_tests(area, root) or self._rule_of_stores(area)
        if not (rule := self._rules[area]):
            return None
        return rule.by_value.get(self._code_in(data, rule.code, dialect)) or rule.by_value.get(None)

    def _code_in(self, data: bytes, code: Span, dialect: Dialect) -> str:
        own = data[code.start : code.end]
        for field in leaves(self._record):
            if (
                field.storage in (Storage.PACKED, Storage.BINARY)
                and entry_span(field) == code
                and len(own) == code.length
            ):
                return str(field_of(field, dialect).decode(own))
        return own.decode(dialect.encoding, "replace").rstrip(" ")

    def _rule_of_tests(self, area: Area, root: Item) -> _Rule | None:
        if not (found := AreaChoice(area, Layout(root), self._usage, Wishes()).by_code):
            return None
        code, picks = found
        by_value = {text: pick.descriptions[0] for value, pick in picks.items() for text in (value, *code.alike[value])}
        return _Rule(code.span, by_value)

    def _rule_of_stores(self, area: Area) -> _Rule | None:
        """A program that writes a record sets its code beside the fields of one description."""
        found: defaultdict[Span, defaultdict[str, set[Item]]] = defaultdict(lambda: defaultdict(set))
        for block in self._blocks():
            written = {self._usage.family.own(item) for statement in block for item in statement.writes} - {None}
            for field, text in self._constants_stored(block):
                others = [item for item in written if item and entry_span(item) != entry_span(field)]
                filled = [each for each in area.descriptions if any(lies_in(item, each) for item in others)]
                if len(filled) == 1:
                    found[entry_span(field)][text].add(filled[0])
        rules = [
            _Rule(span, {text: own.pop() for text, own in by_value.items() if len(own) == 1})
            for span, by_value in sorted(found.items())
        ]
        best = max(rules, key=lambda rule: len(set(rule.by_value.values())), default=None)
        return best if best and len(set(best.by_value.values())) > 1 else None

    def _blocks(self) -> Iterator[Sequence[Statement]]:
        """The runs of statements that each end with a WRITE, or with their paragraph or branch."""
        for procedure in self._usage.facts.procedures:
            arms = [arm.statements for statement in procedure.statements() for arm in statement.arms]
            for statements in (*(paragraph.statements for paragraph in procedure.paragraphs), *arms):
                ends = [
                    number + 1 for number, each in enumerate(statements) if each.verb in ("WRITE", "REWRITE", "PERFORM")
                ]
                yield from (
                    statements[start:end] for start, end in zip([0, *ends], [*ends, len(statements)], strict=True)
                )

    def _constants_stored(self, block: Sequence[Statement]) -> Iterator[tuple[Item, str]]:
        for value, target in (move for statement in block for move in statement.moves or ()):
            field = self._usage.family.own(target)
            if not isinstance(value, Literal) or not field or field.children:
                continue
            if text := spelled(value.value, field.length, field):
                yield field, text


def teller_of(
    record: Item, file: CobolFile | None, programs: Sequence[Program], *, as_inputs: bool
) -> LayoutTeller | None:
    """`as_inputs` also names the items that a record is moved to, as a case does."""
    usage = usage_of(record, file, tuple(programs))
    others = usage.family.others
    if not as_inputs:
        # A file that the manifest describes as one text stays that.
        others = {key: each for key, each in others.items() if each in usage.family.sharing and members(record)}
    if not others and not any(map(redefinitions, record.walk())):
        return None
    is_variable = bool(file and file.is_variable and file.organization != "line")
    return LayoutTeller(usage, others, is_variable=is_variable)
