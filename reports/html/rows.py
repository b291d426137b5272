"""Two values as the rows of a table that has the legacy side on the left and the modern side on the right."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

from markupsafe import Markup

from modernize.formats.not_text import NotText
from modernize.formats.report import TextRules, stored_text
from modernize.formats.values import Value
from modernize.oracles.moves import matched
from modernize.oracles.text import aligned_lines, lines_of
from modernize.oracles.text_differences import TextDifference
from modernize.reports.html.text import marked_pair, marked_spans, visible
from modernize.reports.wording import counted

ABSENT = object()
"""Stands for the value of a side that has none, which is not a null."""

_SHOWN_WHOLE = 16
"""A table this short is read faster whole than with its equal rows folded away."""
_CONTEXT = 3
"""Equal rows on each side of one that differs. More would use up the room that further differences need."""
_LONGEST_LABEL = 80
"""A longer path would squeeze the values out of the table. Its end is kept, which names the field."""


class Room(NamedTuple):
    """How much of a finding is shown."""

    rows: int
    """In each table."""
    characters: int
    """In each cell."""
    has_context: bool
    """Whether there is room for the channels that agree, the rendered pages and the source around a suspect."""


@dataclass
class ValuePair:
    """A line or a field of each side, before it is laid out as a row."""

    labels: tuple[str, str]
    old: Value
    new: Value
    is_changed: bool = False
    record: str = ""
    note: str | None = None
    is_moved: bool = False
    """Both sides have it, at different places."""
    absence: str = "missing"
    """What is said for the side that has nothing here."""
    spans: tuple[list[range], list[range]] | None = None
    """The characters that count, where a rule lets others differ."""


class DiffCell(NamedTuple):
    """One side of a row. It has no text where that side has nothing."""

    label: str
    text: Markup | None
    ends_line: bool = False
    absence: str = ""


class DiffRow(NamedTuple):
    """Two cells, a record's heading, or a fold that stands for rows which are left out."""

    kind: Literal["same", "unlike", "changed", "record", "fold"]
    """`unlike`: the two differ in a way that does not count."""
    cells: Sequence[DiffCell] = ()
    text: str | None = None


class DiffTable(NamedTuple):
    """Two values side by side, by line or by field."""

    kind: Literal["lines", "fields"]
    rows: list[DiffRow]


def numbered(left: int | None, right: int | None, first: int = 1) -> tuple[str, str]:
    """The labels for two indexes. A side that lacks the line or the item has none."""
    return "" if left is None else str(left + first), "" if right is None else str(right + first)


def line_table(
    old: Sequence[str], new: Sequence[str], room: Room, differ: Callable[[str, str], bool] | None, first: int = 1
) -> DiffTable:
    """`differ` says whether two lines that are not equal count as different. Without it, none do."""
    pairs = []
    for left, right in aligned_lines(old, new):
        a, b = ABSENT if left is None else old[left], ABSENT if right is None else new[right]
        is_changed = bool(differ and a != b and (left is None or right is None or differ(old[left], new[right])))
        pairs.append(ValuePair(numbered(left, right, first), a, b, is_changed))
    return _table_of_lines(pairs, room)


def ruled_line_table(texts: TextDifference, room: Room, first: int = 1) -> DiffTable:
    """For texts that were compared under rules, such as a mask."""
    pairs = []
    for each in texts.pairs:
        old, new = (ABSENT if line is None else line for line in texts.lines(each))
        pairs.append(ValuePair(numbered(each.left, each.right, first), old, new, each.differs))
    changed = ((pair, each) for pair, each in zip(pairs, texts.pairs, strict=True) if each.differs)
    for pair, each in islice(changed, room.rows):
        pair.spans = texts.spans(each)
    return _table_of_lines(pairs, room)


def spans_under(rules: TextRules | None, old: Value, new: Value) -> tuple[list[range], list[range]] | None:
    """Of two texts of one line each."""
    if rules is None or not (isinstance(old, str) and isinstance(new, str)):
        return None
    texts = TextDifference(old, new, rules)
    return texts.spans(texts.pairs[0]) if len(texts.old) == len(texts.new) == len(texts.pairs) == 1 else None


def _table_of_lines(pairs: Sequence[ValuePair], room: Room) -> DiffTable:
    lost, added = [each for each in pairs if each.new is ABSENT], [each for each in pairs if each.old is ABSENT]
    for before, after in matched([each.old for each in lost], [each.new for each in added]).items():
        lost[before].absence = f"moved to line {added[after].labels[1]}"
        added[after].absence = f"moved from line {lost[before].labels[0]}"
    return DiffTable("lines", list(_rows(pairs, room, "line")))


def field_table(pairs: Sequence[ValuePair], room: Room) -> DiffTable:
    if all(label.isdigit() for pair in pairs for label in pair.labels if label):
        return DiffTable("lines", list(_rows(pairs, room, "record")))
    return DiffTable("fields", list(_rows(pairs, room, "field")))


def _kept(pairs: Sequence[ValuePair], most: int) -> list[int]:
    """What differs, with as much around it as there is room for."""
    changed = [n for n, pair in enumerate(pairs) if pair.is_changed]
    if not changed or len(pairs) <= min(most, _SHOWN_WHOLE):
        return list(range(min(len(pairs), most)))
    records = {pairs[n].record for n in changed} - {""}
    in_records = {n for n, pair in enumerate(pairs) if pair.record in records}
    around = (range(max(n - _CONTEXT, 0), min(n + _CONTEXT + 1, len(pairs))) for n in changed if not pairs[n].record)
    wide = in_records.union(*around)
    return sorted(wide) if len(wide) <= most else changed[:most]


def _rows(pairs: Sequence[ValuePair], room: Room, noun: str) -> Iterator[DiffRow]:
    following, record = 0, ""
    for number in [*_kept(pairs, room.rows), len(pairs)]:
        if skipped := pairs[following:number]:
            text = counted(len(skipped), f"more {noun}")
            if differing := sum(pair.is_changed for pair in skipped):
                text += f", of which {differing:,} differ"
            yield DiffRow("fold", text=text)
        following = number + 1
        for pair in pairs[number:following]:
            if pair.record and pair.record != record:
                record = pair.record
                yield DiffRow("record", text=record)
            yield _row(pair, room.characters, is_line=noun == "line")


def _row(pair: ValuePair, most: int, *, is_line: bool) -> DiffRow:
    texts = [None if value is ABSENT else as_text(value) for value in (pair.old, pair.new)]
    # A line's end is drawn by the style sheet, unless it is what differs.
    has_ends = is_line and (not pair.is_changed or all(text is None or text.endswith("\n") for text in texts))
    ends = [has_ends and bool(text and text.endswith("\n")) for text in texts]
    old, new = (text[:-1] if text and end else text for text, end in zip(texts, ends, strict=True))
    shown: Sequence[Markup | None]
    if pair.is_changed and old is not None and new is not None:
        shown = marked_spans(old, new, most, pair.spans) if pair.spans else marked_pair(old, new, most)
    else:
        shown = [None if text is None else visible(text, most) for text in (old, new)]
    if not is_line:
        shown = [quoted(text, value) for text, value in zip(shown, (pair.old, pair.new), strict=True)]
    absence = pair.absence if pair.is_changed else "nothing"
    cells = [DiffCell(pair.labels[side][-_LONGEST_LABEL:], shown[side], ends[side], absence) for side in (0, 1)]
    if pair.is_changed:
        return DiffRow("changed", cells, "moved" if pair.is_moved and not pair.record else pair.note)
    return DiffRow("same" if shown[0] == shown[1] and old == new else "unlike", cells, pair.note)


def quoted(shown: Markup | None, value: Value) -> Markup | None:
    """Text stands in quotes, so that "0" is not taken for 0, nor "null" for null."""
    text = stored_text(value)
    if shown is None or text is None or isinstance(value, NotText):
        return shown
    tags = '<q class="bytes">{}</q>' if isinstance(text, bytes) else "<q>{}</q>"
    return Markup(tags).format(shown.removesuffix(Markup("<br>")))


def as_text(value: Value) -> str:
    text = stored_text(value)
    return json.dumps(value, ensure_ascii=False) if text is None else "".join(lines_of(text))
