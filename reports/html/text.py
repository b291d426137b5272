"""Text as markup in which every character can be seen. None of it is ever taken for markup itself."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from markupsafe import Markup

from modernize.oracles.alignment import common_ends
from modernize.reports.diffs import changed_spans, printable, printable_lines

_LONGEST_BLOCK = 60_000
"""Characters of a log or a diff. These are outside the findings' share, and a few must not fill the page."""
_LONGEST_SOURCE_LINE = 400
"""One minified or generated line would otherwise use up its whole file's share of the page."""
_LONGEST_COMPARED = 600
"""Between their common start and end, longer lines are marked whole. The time to compare grows with the square."""
_SPACES = re.compile(" +")
_PATCH_CLASSES = {"+": "added", "-": "removed", "@": "muted"}
_CUT = '<span class="muted">…</span>'


def _escaped(text: str, *, dots: bool = False) -> str:
    """An escape is set apart from the same characters typed out. The style sheet draws a dot in each space."""
    if text.isprintable():
        plain = html.escape(text, quote=False)
        return _SPACES.sub(r"<i>\g<0></i>", plain) if dots else plain
    parts = []
    for is_printable, characters in groupby(text, str.isprintable):
        run = "".join(characters)
        parts.append(_escaped(run, dots=dots) if is_printable else f"<kbd>{printable(run)}</kbd>")
        if run.endswith("\n"):
            parts.append("<br>")
    return "".join(parts)


def visible(text: str, most: int, spans: Sequence[range] = (), start: int = 0) -> Markup:
    """At most so many characters from `start` on, with those in `spans` marked."""
    parts = [_CUT] if start else []
    position, end = start, start + most
    for span in spans:
        first, last = max(span.start, position), min(span.stop, end)
        if first < last:
            parts.append(_escaped(text[position:first], dots=True))
            parts.append(f"<mark>{_escaped(text[first:last], dots=True)}</mark>")
            position = last
    parts.append(_escaped(text[position:end], dots=True))
    if len(text) > end:
        parts.append(_CUT)
    return Markup("".join(parts).replace("</mark><mark>", ""))


def marked_spans(old: str, new: str, most: int, spans: tuple[list[range], list[range]]) -> tuple[Markup, Markup]:
    """Both texts around the first of their spans, with those marked."""
    shown = []
    for text, own in zip((old, new), spans, strict=True):
        start = max(own[0].start - most // 2, 0) if own and len(text) > most else 0
        shown.append(visible(text, most, own, start))
    return shown[0], shown[1]


def marked_pair(old: str, new: str, most: int) -> tuple[Markup, Markup]:
    """Both texts around the place where they part, with what differs marked."""
    same, end = common_ends(old, new)
    middles = old[same : len(old) - end], new[same : len(new) - end]
    spans = [[range(len(middle))] for middle in middles]
    if max(map(len, middles)) <= min(most, _LONGEST_COMPARED):
        found = changed_spans(*middles)
        unchanged = len(middles[0]) - sum(map(len, found[0]))
        if unchanged * 3 >= max(map(len, middles)):
            spans = list(map(_joined, found))
    start = max(same - most // 2, 0) if max(len(old), len(new)) > most else 0
    left, right = (
        visible(text, most, [range(same + span.start, same + span.stop) for span in own], start)
        for text, own in zip((old, new), spans, strict=True)
    )
    return left, right


def _joined(spans: list[range]) -> list[range]:
    """A character or two that happen to match would only break a mark into crumbs."""
    joined: list[range] = []
    for span in filter(None, spans):
        if joined and span.start - joined[-1].stop <= 2:
            span = range(joined.pop().start, span.stop)
        joined.append(span)
    return joined


def prose(message: str) -> Markup:
    """A message of ours, in which backticks stand around names."""
    return Markup(re.sub("`([^`\n]+)`", r"<code>\1</code>", html.escape(printable_lines(message), quote=False)))


def abridged(text: str, most: int) -> str:
    """Without its middle, since a reason often stands at the end."""
    return text if len(text) <= most else f"{text[: most // 2]} … {text[-(most // 2) :]}"


def source_line(line: str) -> Markup:
    shown = _escaped(line[:_LONGEST_SOURCE_LINE].expandtabs(4).rstrip())
    return Markup(shown + _CUT if len(line) > _LONGEST_SOURCE_LINE else shown)


def _lines(text: str) -> Iterator[tuple[str, str]]:
    for line in text[:_LONGEST_BLOCK].rstrip("\n").split("\n"):
        yield line[:1], _escaped(line.removesuffix("\r").expandtabs(4))
    if len(text) > _LONGEST_BLOCK:
        yield "", _CUT


def block(text: str) -> Markup:
    return Markup('<pre class="block">{}</pre>').format(Markup("\n".join(line for _, line in _lines(text))))


def patch(diff: str) -> Markup:
    lines = (f'<span class="{_PATCH_CLASSES.get(sign, "")}">{line}\n</span>' for sign, line in _lines(diff))
    return Markup(f'<pre class="block patch">{"".join(lines)}</pre>')
