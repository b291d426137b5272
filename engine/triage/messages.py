"""A difference in one line, which names the sides and shows what differs before anything is cut."""

import os.path
from collections.abc import Sequence

from modernize.formats.values import Value, dump_json
from modernize.oracles.mismatch import Mismatch
from modernize.oracles.text_differences import TextDifference

SIDE_NAMES = ("legacy", "modern")

_LONGEST_VALUE = 80
"""Two values and their path should fit two lines of a terminal."""


def message_of(mismatch: Mismatch, twin: Value = None, names: tuple[str, str] = SIDE_NAMES) -> str:
    old, new = mismatch.legacy, mismatch.modern
    missing, where, starts = mismatch.missing, mismatch.field, None
    if isinstance(old, str | bytes) and isinstance(new, str | bytes):
        texts = TextDifference(old, new, mismatch.text_rules)
        if pair := next(texts.differing(), None):
            starts = texts.parting(pair)
            if len(texts.old) > 1 or len(texts.new) > 1:
                where = where or f"line {next(index for index in pair[:2] if index is not None) + 1}"
                old, new = texts.lines(pair)
                missing = "legacy" if old is None else "modern" if new is None else None
    if missing:
        what = f"the {missing} side lacks {_brief(differing_first(new if missing == 'legacy' else old, twin))}"
    else:
        first, second = (_brief(old, starts[0]), _brief(new, starts[1])) if starts else _brief_pair(old, new)
        what = f"{names[0]} {first} against {names[1]} {second}"
    return (f"{where}: " if where else "") + what + (f" ({mismatch.note})" if mismatch.note else "")


def twin_of(mismatch: Mismatch, mismatches: Sequence[Mismatch]) -> Value:
    """For a record that one side lacks: the most like it of those in the same list that the other side lacks."""
    own = _present(mismatch)
    if not isinstance(own, dict):
        return None
    others = [
        _present(each)
        for each in mismatches
        if each.missing != mismatch.missing and (each.step, each.path[:-1]) == (mismatch.step, mismatch.path[:-1])
    ]
    records = [each for each in others if isinstance(each, dict)]
    return max(records, key=lambda other: sum(other.get(key) == item for key, item in own.items()), default=None)


def _present(mismatch: Mismatch) -> Value:
    if not mismatch.missing:
        return None
    return mismatch.modern if mismatch.missing == "legacy" else mismatch.legacy


def differing_first(record: Value, other: Value) -> Value:
    """The record with those fields in front in which the other differs from it."""
    if not (isinstance(record, dict) and isinstance(other, dict)):
        return record
    return dict(sorted(record.items(), key=lambda item: item[0] in other and other[item[0]] == item[1]))


def _brief_pair(old: Value, new: Value) -> tuple[str, str]:
    """Two long lists or objects are shown from just before they part."""
    texts = [_written(differing_first(old, new)), _written(differing_first(new, old))]
    same = len(os.path.commonprefix(texts))
    start = _start_before(same) if texts[0] != texts[1] and max(map(len, texts)) > _LONGEST_VALUE else 0
    first, second = (_cut("..." * bool(start) + text[start:]) for text in texts)
    return first, second


def _brief(value: Value, parting: int = 0) -> str:
    if not isinstance(value, str | bytes):
        return _cut(_written(value))
    start = _start_before(parting)
    # Escapes make a text longer as it is written, and could push the difference past the cut.
    while len(_written(value[start:parting])) > _LONGEST_VALUE * 2 // 3:
        start += 1
    return _cut("..." * bool(start) + _written(value[start:]))


def _start_before(parting: int) -> int:
    return max(parting - _LONGEST_VALUE // 2, 0)


def _written(value: Value) -> str:
    return repr(value) if isinstance(value, bytes) else dump_json(value)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "..."
