"""A finding's steps, each with its inputs and with the channels of its two traces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from modernize.formats.manifest import SIDES
from modernize.formats.not_text import with_not_text
from modernize.formats.paths import Path, spell
from modernize.formats.report import Difference, Finding, ReplayedStep, RuleUse, stored_text
from modernize.formats.trace import CHANNELS
from modernize.formats.values import Value
from modernize.oracles.moves import moves_in, new_order
from modernize.oracles.text import lines_of, loose_tokens, masked
from modernize.oracles.text_differences import TextDifference
from modernize.reports.html.documents import outlines, preview
from modernize.reports.html.fields import FieldPairer, noun_for_items, sides_of
from modernize.reports.html.inputs import InputView, input_views
from modernize.reports.html.rows import (
    ABSENT,
    DiffTable,
    Room,
    ValuePair,
    as_text,
    field_table,
    line_table,
    ruled_line_table,
    spans_under,
)
from modernize.reports.inputs import shown_inputs

_NOTHING: tuple[Value, ...] = (ABSENT, None, "", {})
_SHORT = 60
"""Characters that fit in one cell of a row. A longer text gets a table of lines under its own heading."""
_INDEX = re.compile(r"\[\d+\]")
_PAGE_CHARACTERS = 64
"""How much of a served page is drawn, for each character that a cell may have. It shrinks with the card's room."""


@dataclass
class ChannelView:
    """One channel, file or table of a step, with both sides laid out for the page."""

    name: str
    status: str
    tables: list[tuple[str, DiffTable]] = field(default_factory=list)
    """Each with its caption."""
    pages: Sequence[str] = ()
    is_cut: bool = False
    is_short: bool = False
    """It is one row, which needs no heading."""
    reordered: str | None = None
    """What it is made of, such as `record`, if all that differs is their order."""


class StepView(NamedTuple):
    """One step of a finding's case, laid out for the page."""

    step: ReplayedStep
    inputs: list[InputView]
    channels: list[ChannelView]


def step_views(finding: Finding, uses: dict[str, list[RuleUse]], room: Room) -> Iterator[StepView]:
    """`uses` are each operation's comparison rules. Only the last step has differences."""
    for stored in finding.steps:
        step, differences = _with_kinds(stored, finding.differences if stored is finding.steps[-1] else [])
        channels = _StepLayout(step, differences, uses.get(step.operation, []), room).channels()
        # A channel of one row has no heading of its own, so under a longer one it would seem to be a part of that.
        ordered = sorted(channels, key=lambda each: (each.status != "differs", not each.is_short))
        yield StepView(step, input_views(shown_inputs(step.inputs, step.conditions.get("sample")), room), ordered)


def _with_kinds(step: ReplayedStep, differences: Sequence[Difference]) -> tuple[ReplayedStep, list[Difference]]:
    """With the strings that are not text told apart."""
    if not (paths := set(step.not_text)):
        return step, list(differences)
    values = {name: with_not_text(getattr(step, name), name, paths) for name in ("inputs", *SIDES)}
    marked = []
    for each in differences:
        path = _INDEX.sub("[*]", each.path)
        update: dict[str, Value] = {side: with_not_text(getattr(each, side), f"{side}.{path}", paths) for side in SIDES}
        marked.append(each.model_copy(update=update))
    return step.model_copy(update=values), marked


def difference_channel(name: str, differences: Sequence[Difference], room: Room) -> ChannelView:
    """Differences that no trace has a place for, shown from their own values."""
    channel, pairs = ChannelView(name, "differs"), []
    moves = moves_in(differences)
    for lost, added in moves:
        labels = _label(lost, name), _label(added, name)
        pairs.append(ValuePair(labels, lost.legacy, added.modern, is_changed=True, is_moved=True))
    moved = {id(each) for move in moves for each in move}
    for each in (each for each in differences if id(each) not in moved):
        old, new = (stored_text(value) or "" for value in (each.legacy, each.modern))
        if max(len(lines_of(old)), len(lines_of(new))) > 1 and not each.missing and old and new:
            table = ruled_line_table(TextDifference(old, new, each.text_rules), room, each.first_line or 1)
            channel.tables.append(("" if each.path == name else each.path, table))
        else:
            label, spans = _label(each, name), spans_under(each.text_rules, each.legacy, each.modern)
            pairs.append(ValuePair((label, label), *sides_of(each), is_changed=True, note=each.note, spans=spans))
    del channel.tables[room.rows // 4 :]
    if pairs:
        channel.tables.insert(0, ("", field_table(pairs, room)))
    return channel


def _label(difference: Difference, channel: str) -> str:
    return difference.place or difference.path.removeprefix(channel).lstrip(" .")


class _StepLayout:
    """Puts each of a step's differences under its channel, and picks the kind of table for it."""

    def __init__(self, step: ReplayedStep, differences: Sequence[Difference], uses: Sequence[RuleUse], room: Room):
        self._step, self._differences, self._room = step, differences, room
        self._masks = [re.compile(use.value) for use in uses if use.rule == "mask"]
        self._is_loose = any(use.rule == "text" for use in uses)
        self._page_rules = [use.value for use in uses if use.rule == "cakephp"]

    def channels(self) -> Iterator[ChannelView]:
        left = list(self._differences)
        for path, old, new in self._values():
            name = spell(path)
            own = [each for each in left if each.path == name or each.path.startswith(tuple(name + c for c in " .["))]
            left = [each for each in left if each not in own]
            is_empty = path[0] not in ("files", "result") and old in (*_NOTHING, []) and new in (*_NOTHING, [])
            if own or (self._room.has_context and not is_empty and not self._is_said_twice(path)):
                yield self._channel(path, old, new, own)
        for name in dict.fromkeys(each.path for each in left):
            yield difference_channel(name, [each for each in left if each.path == name], self._room)

    def _values(self) -> Iterator[tuple[Path, Value, Value]]:
        for name in CHANNELS:
            old, new = self._step.legacy.get(name, ABSENT), self._step.modern.get(name, ABSENT)
            if name == "outcome" and old != new:
                yield (name,), self._step.legacy.get(name, "finished"), self._step.modern.get(name, "finished")
            elif name in ("files", "db"):
                old, new = (each if isinstance(each, dict) else {} for each in (old, new))
                yield from (((name, key), old.get(key, ABSENT), new.get(key, ABSENT)) for key in {**old, **new})
            elif old is not ABSENT or new is not ABSENT:
                yield (name,), old, new

    def _is_said_twice(self, path: Path) -> bool:
        """A reply has both a `body` and, as JSON, a `result`. One of them is enough."""
        traces = [trace for trace in (self._step.legacy, self._step.modern) if "status" in trace]
        has_json = any(trace.get("result") is not None for trace in traces)
        return bool(traces) and path == (("body",) if has_json else ("result",))

    def _channel(self, path: Path, old: Value, new: Value, own: Sequence[Difference]) -> ChannelView:
        name, room = spell(path), self._room
        channel = ChannelView(name, "differs" if own else self._agreement(old, new), is_cut=name in self._step.cut)
        texts = [stored_text(each) for each in (old, new)]
        is_short = all(each is ABSENT or not _is_long(each) for each in (old, new))
        if own and channel.is_cut:
            channel.tables = difference_channel(name, own, room).tables
        elif any(each.rule for each in own):
            whole = self._channel(path, old, new, []).tables if room.has_context else []
            channel.tables = difference_channel(name, own, room).tables + [("In full", table) for _, table in whole]
        elif path == ("body",) and self._step.is_html and all(isinstance(each, str) for each in texts):
            self._add_pages(channel, old, new, own)
        elif not is_short and all(each is ABSENT or stored_text(each) is not None for each in (old, new)):
            self._add_lines(channel, texts[0] or "", texts[1] or "", own)
        else:
            channel.is_short = is_short
            self._add_fields(channel, path, old, new, own)
        return channel

    def _agreement(self, old: Value, new: Value) -> str:
        """The status of a channel in which no difference was found."""
        if not self._step.legacy:
            return "port only"
        if old is ABSENT:
            return "modern only"
        if new is ABSENT:
            return "legacy only"
        return "same" if old == new else "no difference that counts"

    def _add_lines(self, channel: ChannelView, old: str | bytes, new: str | bytes, own: Sequence[Difference]) -> None:
        first, second = lines_of(old), lines_of(new)
        if rules := next((each.text_rules for each in own if each.text_rules), None):
            table = ruled_line_table(TextDifference(old, new, rules), self._room)
        else:
            table = line_table(first, second, self._room, self._differ if own else None)
        channel.tables = [("", table)]
        if own and new_order(first, second):
            channel.reordered = "line"

    def _add_fields(self, channel: ChannelView, path: Path, old: Value, new: Value, own: Sequence[Difference]) -> None:
        fields = FieldPairer(own)
        pairs = list(fields.pairs(path, old, new))
        changed = [pair for pair in pairs if pair.is_changed]
        if fields.unplaced:
            channel.tables = difference_channel(channel.name, list(fields.unplaced.values()), self._room).tables
            if channel.is_short:
                channel.is_short = False
                return  # Those tables show the whole value.
        elif changed and all(pair.is_moved for pair in changed):
            channel.reordered = noun_for_items(path[0])
        if channel.is_short:
            for pair in pairs:
                pair.labels = channel.name, channel.name
        channel.tables.append(("", field_table(pairs, self._room)))

    def _add_pages(self, channel: ChannelView, old: str, new: str, own: Sequence[Difference]) -> None:
        room = self._room
        if own:
            channel.tables = difference_channel("body", own, room).tables
        if room.has_context:
            old, new = (each[: room.characters * _PAGE_CHARACTERS] for each in (old, new))
            if own:
                channel.pages = [preview(old, "legacy", own), preview(new, "modern", own)]
            table = line_table(*outlines(old, new, self._page_rules), room, self._differ if own else None)
            channel.tables.append(("As documents", table))

    def _differ(self, old: str, new: str) -> bool:
        old, new = masked(old, self._masks), masked(new, self._masks)
        return loose_tokens(old) != loose_tokens(new) if self._is_loose else old != new


def _is_long(value: Value) -> bool:
    if stored_text(value) is None and isinstance(value, dict | list):
        return bool(value)
    return len(text := as_text(value)) > _SHORT or "\n" in text
