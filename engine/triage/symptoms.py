"""Describes a difference without its particular values, so that cases with one cause can be told from the rest."""

import os.path
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from modernize.engine.harness.subjects import Trial
from modernize.formats.domains import exact_number
from modernize.formats.values import Value
from modernize.oracles.diagnosis import differing_numbers, is_overflow
from modernize.oracles.mismatch import LOST_ESCAPING, Mismatch
from modernize.oracles.scalars import is_number, type_name
from modernize.oracles.text import differing_lines
from modernize.oracles.text_differences import TextDifference

_MOST_LINES = 12
"""Of two texts. After one lost line all the rest may differ, and would each count as a symptom."""
_WORD = re.compile(r"[^\W\d_]{3,}")
_NAMED_BY_VALUE = ("outcome", "error", "exit", "status")


class Symptom(NamedTuple):
    """Where and how two traces differ, without the values."""

    operation: str
    place: tuple[str, ...]
    """The path, then the CSS path or the words in front of the difference on its line."""
    kind: str
    """`overflow` and `number` for numbers, or else what differs."""


class Contrast(NamedTuple):
    """A symptom with its values. Of a text, those are one line of each side, and None for a line that one lacks."""

    symptom: Symptom
    legacy: Value
    modern: Value


def texts_in(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def symptoms_of(trial: Trial, mismatches: Sequence[Mismatch], *, strict_overflow: bool = False) -> list[Symptom]:
    """In the order of the mismatches, and at least one if there is any mismatch.

    With `strict_overflow`, a smaller number of under three significant digits is no overflow: it may fit by chance.
    """
    return list(
        dict.fromkeys(each.symptom for each in contrasts_of(trial, mismatches, strict_overflow=strict_overflow))
    )


def contrasts_of(trial: Trial, mismatches: Sequence[Mismatch], *, strict_overflow: bool = False) -> list[Contrast]:
    inputs = [step.inputs.get("fields") if trial.is_journey else step.inputs for step in trial.steps]
    supplied = set(texts_in(inputs))
    supplied_text = "\0".join(supplied).lower()
    found: list[Contrast] = []
    for mismatch in mismatches:
        operation, place = trial.steps[mismatch.step].operation, _place(mismatch, supplied)
        old, new = mismatch.legacy, mismatch.modern
        if place[0] == "exit" and found:
            continue  # The output says more about the cause than the code that follows it.
        if place[0] in _NAMED_BY_VALUE:
            # A side that ended in another way differs in all else because of that.
            return [Contrast(Symptom(operation, place, f"{old} against {new}"), old, new)]
        if trial.is_journey and mismatch.note == LOST_ESCAPING:
            # Whatever was typed, the fault is in the element that shows it.
            element = place[-1].rpartition(" > ")[0] if old is None else place[-1]
            found.append(Contrast(Symptom(operation, (*place[:-1], element), "escaping"), old, new))
            continue
        # A script's texts come from all its lines, so their words say nothing of the fault.
        lines = [] if mismatch.site else _differing_lines(mismatch)
        for old_line, new_line in lines:
            label, kind = _line_symptom(old_line, new_line, supplied_text, strict_overflow)
            labelled = place if place[0] == "result" else (*place, label)
            found.append(Contrast(Symptom(operation, labelled, kind), old_line, new_line))
        if not lines:
            # Also for texts that differ and read the same, as a `str` and its `bytes` do.
            found.append(Contrast(Symptom(operation, place, _kind(mismatch, strict_overflow)), old, new))
    return found


def general_element(mismatch: Mismatch) -> str:
    """Its CSS path without positions and numbers, so that it is the same for each row of a list."""
    return re.sub(r":nth-[\w-]+\(\d+\)|\d+", "", mismatch.element)


def _place(mismatch: Mismatch, supplied: set[str]) -> tuple[str, ...]:
    channel, *keys = mismatch.path
    place = (str(channel), *(key if isinstance(key, str) and key not in supplied else "*" for key in keys))
    if mismatch.element:
        return (*place, general_element(mismatch))
    # One fault of a function shows at many places in what it gives.
    return (*place[:2], mismatch.site) if mismatch.site else place


def _differing_lines(mismatch: Mismatch) -> list[tuple[str | None, str | None]]:
    """The first lines whose difference counts, if the values are texts."""
    old, new = mismatch.legacy, mismatch.modern
    if mismatch.missing or not (isinstance(old, str | bytes) and isinstance(new, str | bytes)):
        return []
    if not mismatch.text_rules:
        return list(islice(differing_lines(old, new), _MOST_LINES))
    texts = TextDifference(old, new, mismatch.text_rules)
    return [texts.masked_lines(pair) for pair in islice(texts.differing(), _MOST_LINES)]


def _kind(mismatch: Mismatch, strict_overflow: bool) -> str:
    old, new = mismatch.legacy, mismatch.modern
    if mismatch.missing:
        return "missing"
    if is_number(old) or is_number(new):
        first, second = exact_number(old), exact_number(new)
        if first is not None and second is not None:
            return _number_kind(first, second, strict_overflow)
    return f"{type_name(old)} against {type_name(new)}"


def _line_symptom(old: str | None, new: str | None, supplied: str, strict_overflow: bool) -> tuple[str, str]:
    shared = (old or new or "") if old is None or new is None else os.path.commonprefix([old, new])
    words = [word for word in _WORD.findall(shared[:300]) if word.lower() not in supplied]
    label = " ".join(words[:4])
    if old is None or new is None:
        return label, "missing"
    numbers = differing_numbers(old, new)
    return label, _number_kind(*numbers, strict_overflow) if numbers else "text"


def _number_kind(old: Value, new: Value, strict_overflow: bool) -> str:
    is_round = len(min(old.copy_abs(), new.copy_abs()).normalize().as_tuple().digits) < 3
    return "overflow" if is_overflow(old, new) and not (strict_overflow and is_round) else "number"
