"""Cuts stored values down to a size, since the code under test chooses how much it prints."""

import base64
import json
import os.path
import re

from modernize.formats.paths import spell
from modernize.formats.report import Difference, Finding, ReplayedStep, Report, stored_text
from modernize.formats.values import Deferred, Value, to_stored

LONGEST_VALUE = 64 * 1024
"""In characters of JSON, for one value of a difference or one channel, file or table of a trace."""
FINDINGS_BYTES = 3 * 1024**2
"""What all of a report's findings share. Their cases are kept whole, however long."""

_SHORTEST_VALUE = 256
"""The least room that a value gets. With less it would say nothing, so fewer values are kept instead."""
_CONTEXT_LINES = 3
"""Kept before the first difference, as in a unified diff."""
_LINES_TRIED = 20
"""To find where two cut texts meet again. Each try searches the other text."""
_FEWEST_DIFFERENCES = 3
"""Kept however little room there is, since the first alone may be a mere effect."""
_REST = "..."
_PICTURES: dict[str, Value] = {"screenshots": True, "also": {"__all__": {"screenshots"}}}
"""They have limits of their own, and take no room from the traces."""


def _size(stored: Value) -> int:
    return len(stored) + 2 if isinstance(stored, str) else len(json.dumps(stored, ensure_ascii=False))


def enough_of(value: Value) -> Value:
    """A file's content. Of a large file of records, only a little more than a report keeps is decoded."""
    if not isinstance(value, Deferred):
        return value
    if (records := value.raw_records()) is None:
        return value.value
    start, size = [], 0
    for record in records:
        start.append(record)
        if (size := size + _size(to_stored(record))) > 2 * LONGEST_VALUE:
            break
    return start


def clipped(stored: Value, most: int) -> Value:
    """The value itself if it fits, and otherwise its start, which has the same shape."""
    if _size(stored) <= most:
        return stored
    if isinstance(text := stored_text(stored), bytes):
        return {"$bytes": base64.b64encode(text[: most * 3 // 4]).decode()}
    if not isinstance(stored, dict | list):
        return str(stored)[:most] + _REST
    kept = {}
    for key, item in stored.items() if isinstance(stored, dict) else enumerate(stored):
        if most <= 0:
            break
        kept[clipped(key, _SHORTEST_VALUE)] = clipped(item, most)
        most -= _size(item) + _size(key) + 2
    return kept if isinstance(stored, dict) else list(kept.values())


def clipped_difference(difference: Difference, most: int = LONGEST_VALUE) -> Difference:
    """Of two long texts, what is kept starts just before they part."""
    old, new = stored_text(difference.legacy), stored_text(difference.modern)
    if old is None or new is None or max(len(old), len(new)) <= most:
        update = {"legacy": clipped(difference.legacy, most + 2), "modern": clipped(difference.modern, most + 2)}
    else:
        skipped, old, new = _excerpts(old, new, most)
        update = {"legacy": to_stored(old), "modern": to_stored(new)}
        update["first_line"] = (difference.first_line or 1) + skipped
    return difference.model_copy(update=update)


def _excerpts(old: Value, new: Value, most: int) -> tuple[int, Value, Value]:
    if type(old) is not type(new):
        old, new = (each.encode() if isinstance(each, str) else each for each in (old, new))
    same = len(os.path.commonprefix([old, new]))
    newline = b"\n" if isinstance(old, bytes) else "\n"
    start = same
    for _ in range(_CONTEXT_LINES + 1):
        start = max(old.rfind(newline, 0, max(start, 0)), -1)
    start = max(start + 1, same - most // 2)
    return old.count(newline, 0, start), *_ending_alike(old[start:], new[start:], most, same - start)


def _ending_alike(old: Value, new: Value, most: int, same: int) -> tuple[Value, Value]:
    """Both end after a line that they share, if one is near. Otherwise the cut itself would look like a difference."""
    if min(len(old), len(new)) > most:
        end = most
        for line in old[:most].splitlines(keepends=True)[: -_LINES_TRIED - 1 : -1]:
            if end < most and end - len(line) > same and (found := new.rfind(line, same, most)) >= 0:
                return old[:end], new[: found + len(line)]
            end -= len(line)
    return old[:most], new[:most]


def clipped_step(step: ReplayedStep, most: int = 2 * LONGEST_VALUE) -> ReplayedStep:
    cut = dict.fromkeys(step.cut)

    def kept(path: tuple[str, ...], stored: Value) -> Value:
        if path in (("files",), ("db",)) and isinstance(stored, dict):
            names = list(stored)[: max(most // _SHORTEST_VALUE, 1)]
            cut.update(dict.fromkeys(path if len(names) < len(stored) else ()))
            return {name: kept((*path, name), stored[name]) for name in names}
        if (start := clipped(stored, most)) is not stored:
            cut[spell(path)] = None
        return start

    traces = {"legacy": step.legacy, "modern": step.modern}
    update = {side: {name: kept((name,), value) for name, value in trace.items()} for side, trace in traces.items()}
    update["conditions"] = {name: clipped(value, most) for name, value in step.conditions.items()}
    return step.model_copy(update={**update, "cut": list(cut)})


def clipped_report(report: Report) -> Report:
    """The small findings stay whole, and the large ones share what is left."""
    sizes = [_size(finding.model_dump(exclude=_PICTURES)) for finding in report.findings]
    findings, left = list(report.findings), FINDINGS_BYTES
    for turn, number in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        share, most = left // (len(sizes) - turn), min(sizes[number], 2 * LONGEST_VALUE)
        while sizes[number] > share and most > _SHORTEST_VALUE:
            most = max(min(most, share) // 4, _SHORTEST_VALUE)
            findings[number] = _clipped_finding(findings[number], most)
            sizes[number] = _size(findings[number].model_dump(exclude=_PICTURES))
        left = max(left - sizes[number], 0)
    return report.model_copy(update={"findings": findings})


def _clipped_finding(finding: Finding, most: int) -> Finding:
    count = max(most // _SHORTEST_VALUE, _FEWEST_DIFFERENCES)
    # A baseline goes by the channels that a finding names, so each keeps one.
    firsts = {re.split(r"\W", each.path)[0]: n for n, each in reversed(list(enumerate(finding.differences)))}
    differences = [each for n, each in enumerate(finding.differences) if n < count or n in firsts.values()]
    update = {
        "differences": [clipped_difference(each, most) for each in differences],
        "differences_left_out": finding.differences_left_out + len(finding.differences) - len(differences),
        "steps": [clipped_step(step, most) for step in finding.steps],
        "notes": [clipped(note, most) for note in finding.notes],
        "also": [_clipped_finding(part, most) for part in finding.also],
    }
    return finding.model_copy(update=update)
