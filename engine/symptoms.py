"""Describes a difference without its particular values, so that cases with one cause can be told from the rest."""

import os.path
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from modernize.engine.subjects import Trial
from modernize.formats.domains import exact_number
from modernize.formats.values import Value
from modernize.oracles.diagnosis import differing_numbers, is_overflow
from modernize.oracles.mismatch import Mismatch
from modernize.oracles.text import differing_lines
from modernize.oracles.values import is_number, type_name

_MOST_LINES = 12
_WORD = re.compile(r"[^\W\d_]{3,}")
_NAMED_BY_VALUE = ("outcome", "error", "exit", "status")


class Symptom(NamedTuple):
    operation: str
    place: tuple[str, ...]
    """The path, then the CSS path or the words in front of the difference on its line."""
    kind: str
    """`overflow` and `number` for numbers, or else what differs."""


def texts_in(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def symptoms_of(trial: Trial, mismatches: Sequence[Mismatch], *, doubting: bool = False) -> list[Symptom]:
    """In the order of the mismatches, and at least one if there is any mismatch.

    `doubting` takes for an overflow only what could hardly be one by chance.
    """
    supplied = {text for step in trial.steps for text in texts_in(step.inputs)}
    supplied_text = "\0".join(supplied).lower()
    found: list[Symptom] = []
    for mismatch in mismatches:
        operation, place = trial.steps[mismatch.step].operation, _place(mismatch, supplied)
        if place[0] == "exit" and found:
            continue  # The output says more about the cause than the code that follows it.
        if place[0] in _NAMED_BY_VALUE:
            # A side that ended in another way differs in all else because of that.
            return [Symptom(operation, place, f"{mismatch.legacy} against {mismatch.modern}")]
        for label, kind in _kinds(mismatch, supplied_text, doubting):
            is_labelled = label is not None and place[0] != "result"
            found.append(Symptom(operation, (*place, label or "") if is_labelled else place, kind))
    return list(dict.fromkeys(found))


def _place(mismatch: Mismatch, supplied: set[str]) -> tuple[str, ...]:
    channel, *keys = mismatch.path
    place = (str(channel), *(key if isinstance(key, str) and key not in supplied else "*" for key in keys))
    if mismatch.element:
        return (*place, re.sub(r":nth-[\w-]+\(\d+\)|\d+", "", mismatch.element))
    return place


def _kinds(mismatch: Mismatch, supplied: str, doubting: bool) -> list[tuple[str | None, str]]:
    """What differs, with the label of each line of a text. Never empty: a case with no symptom has no finding."""
    old, new = mismatch.legacy, mismatch.modern
    if mismatch.missing:
        return [(None, "missing")]
    if isinstance(old, str | bytes) and isinstance(new, str | bytes):
        lines = islice(differing_lines(old, new), _MOST_LINES)
        # Texts can differ and read the same, as a `str` and its `bytes` do.
        if kinds := [_line_symptom(old_line, new_line, supplied, doubting) for old_line, new_line in lines]:
            return [*kinds]
    elif is_number(old) or is_number(new):
        first, second = exact_number(old), exact_number(new)
        if first is not None and second is not None:
            return [(None, _number_kind(first, second, doubting))]
    return [(None, f"{type_name(old)} against {type_name(new)}")]


def _line_symptom(old: str | None, new: str | None, supplied: str, doubting: bool) -> tuple[str, str]:
    shared = (old or new or "") if old is None or new is None else os.path.commonprefix([old, new])
    words = [word for word in _WORD.findall(shared[:300]) if word.lower() not in supplied]
    label = " ".join(words[:4])
    if old is None or new is None:
        return label, "missing"
    numbers = differing_numbers(old, new)
    return label, _number_kind(*numbers, doubting) if numbers else "text"


def _number_kind(old: Value, new: Value, doubting: bool) -> str:
    is_round = len(min(old.copy_abs(), new.copy_abs()).normalize().as_tuple().digits) < 3
    return "overflow" if is_overflow(old, new) and not (doubting and is_round) else "number"
