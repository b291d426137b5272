"""Differences as a terminal shows them. What the code under test wrote is always shown as text."""

import difflib
import json
import os.path
from collections.abc import Iterator
from itertools import islice

from rich.cells import cell_len
from rich.text import Text

from modernize.formats.report import Difference, stored_text
from modernize.formats.values import Value
from modernize.oracles.text import lines_of
from modernize.oracles.text_differences import LinePair, TextDifference

_CONTEXT = 2
"""Equal lines on each side of one that differs: enough to find the place, and few enough to fit several."""
_LONGEST_LINE = 400
"""Characters around the difference. Once a line wraps several times, its carets no longer point at anything."""
_LONGEST_BESIDE_A_PATH = 24
"""Two values this short fit in one line with their path. Longer ones are easier to compare one above the other."""
_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
_STYLES = {"legacy": "red", "modern": "green"}


def printable(text: str) -> str:
    """With every character that could move the cursor, or that cannot be seen, spelled out."""
    return text if text.isprintable() else "".join(map(_spelled, text))


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def _spelled(character: str) -> str:
    if character.isprintable():
        return character
    if "\udc80" <= character <= "\udcff":
        return f"\\x{ord(character) - 0xDC00:02x}"
    return _ESCAPES.get(character) or ascii(character)[1:-1]


def as_json(stored: Value) -> str:
    return printable(json.dumps(stored, ensure_ascii=False))


def show_difference(difference: Difference, *, most_lines: int | None) -> Iterator[Text]:
    """Short values stand in one line with their path. Longer texts stand one above the other."""
    if difference.path == "build":
        yield from (Text(f"  {printable(line)}") for line in str(difference.modern).splitlines())
        return
    title = printable(difference.path)
    if difference.step:
        title = f"step {difference.step}, {title}"
    old, new = stored_text(difference.legacy), stored_text(difference.modern)
    if old is None or new is None or difference.missing or difference.rule or _are_best_in_words(old, new):
        yield Text.assemble("  ", (title, "bold"), f": {printable(difference.message or '')}")
        return
    about = ", ".join(filter(None, [difference.place, difference.note]))
    yield Text.assemble("  ", (title, "bold"), f": {printable(about)}" if about else "")
    texts = TextDifference(old, new, difference.text_rules)
    is_one_line = len(texts.old) <= 1 and len(texts.new) <= 1
    rows = _rows(texts, difference.first_line or (None if is_one_line else 1))
    yield from islice(rows, most_lines)
    if next(rows, None):
        yield Text("  ... the rest is in the report", "dim")


def _are_best_in_words(old: str | bytes, new: str | bytes) -> bool:
    """Both are short, or they read the same and only their types differ."""
    lines = lines_of(old), lines_of(new)
    is_short = max(len(old), len(new)) <= _LONGEST_BESIDE_A_PATH and max(map(len, lines)) <= 1
    return is_short or lines[0] == lines[1]


def _rows(texts: TextDifference, first_line: int | None) -> Iterator[Text]:
    changed = [position for position, pair in enumerate(texts.pairs) if pair.differs]
    shown = {near for position in changed for near in range(position - _CONTEXT, position + _CONTEXT + 1)}
    for position, pair in enumerate(texts.pairs):
        if position not in shown:
            if position + 1 in shown:
                yield Text("              ...", "dim")
        elif pair.differs:
            for side, index, (line, spans) in zip(_STYLES, pair[:2], _excerpts(texts, pair), strict=True):
                if index is not None:
                    yield from _marked(side, str(index + first_line) if first_line else "", line, spans)
        elif pair.left is not None:
            line = printable(texts.old[pair.left].removesuffix("\n")[:_LONGEST_LINE])
            yield Text(f"         {pair.left + (first_line or 1):>4} | {line}", "dim")


def _excerpts(texts: TextDifference, pair: LinePair) -> list[tuple[str, list[range]]]:
    """The part of each line that differs, with what to mark in it. Their ends are shown only if those differ."""
    old, new = (line or "" for line in texts.lines(pair))
    if all(line.endswith("\n") or not line for line in (old, new)):
        old, new = old[:-1], new[:-1]
    if counting := texts.spans(pair):
        firsts = texts.parting(pair)
        return [_excerpt(line, spans, first) for line, spans, first in zip((old, new), counting, firsts, strict=True)]
    same = len(os.path.commonprefix([old, new]))
    old, new = (_excerpt(line, [], same)[0] for line in (old, new))
    marks = ([], []) if pair.left is None or pair.right is None else changed_spans(old, new)
    return [(old, marks[0]), (new, marks[1])]


def _excerpt(line: str, spans: list[range], middle: int) -> tuple[str, list[range]]:
    """The printable text around a position, and where the spans stand in that."""
    start = max(middle - _LONGEST_LINE // 2, 0)
    part, lead = line[start : start + _LONGEST_LINE], "..." if start else ""

    def moved(position: int) -> int:
        return len(lead) + len(printable(part[: max(position - start, 0)]))

    inside = (span for span in spans if span.start < start + len(part))
    return lead + printable(part), [range(moved(span.start), moved(span.stop)) for span in inside]


def changed_spans(old: str, new: str) -> tuple[list[range], list[range]]:
    """The characters of each that the other lacks."""
    if len(old) == len(new):
        spans = [range(n, n + 1) for n in range(len(old)) if old[n] != new[n]]
        if len(spans) <= max(len(old) // 3, 3):
            return spans, spans
    edits = [
        edit for edit in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if edit[0] != "equal"
    ]
    return [range(a, b) for _, a, b, _, _ in edits], [range(a, b) for _, _, _, a, b in edits]


def _marked(side: str, number: str, line: str, spans: list[range]) -> Iterator[Text]:
    """The line, and carets under what differs, which still show where there is no colour."""
    text = Text(f"  {side} {number:>4} | ", _STYLES[side])
    margin = len(text)
    text.append(line)
    for span in spans:
        text.stylize("bold reverse", margin + span.start, margin + span.stop)
    yield text
    carets = "".join(("^" if any(n in span for span in spans) else " ") * cell_len(each) for n, each in enumerate(line))
    if carets.strip():
        yield Text(" " * margin + carets.rstrip(), _STYLES[side])
