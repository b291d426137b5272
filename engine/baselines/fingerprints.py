"""How a case differed, as digests. A report keeps them for some of its cases, so that it can serve as a baseline."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, zip_longest
from typing import NamedTuple

from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import Subject, Trial
from modernize.engine.search.observations import Feature, Observation
from modernize.engine.triage.symptoms import texts_in
from modernize.formats.domains import exact_number
from modernize.formats.values import EXACT, Deferred, Value, to_stored
from modernize.oracles.diagnosis import differing_numbers
from modernize.oracles.differential import MOST_MISMATCHES
from modernize.oracles.mismatch import Mismatch
from modernize.oracles.scalars import type_name
from modernize.oracles.text import differing_lines, masked
from modernize.sandboxes.cache import digest

_FIRST_CASES = 60
"""Of those that differ, and of those that agree. Later ones are kept if they reach something new."""
_MOST_CASES = 200
"""Of each kind. A run with a baseline repeats them all, so more would cost time and catch little more."""
_REPORT_CHARACTERS = 1024**2
"""Of all fingerprints together. A baseline is committed and read whole, and one large case could fill megabytes."""


class Mark(NamedTuple):
    """One value or line that differs. The texts are digests."""

    place: str
    """The operation and the path, less what changes from case to case, such as the number of a record."""
    spot: str
    """The exact path, and what the legacy side has there."""
    value: str
    """What the port has there."""
    error: Decimal | None
    """For numbers: the port's less the legacy side's."""


Fingerprint = frozenset[Mark]
"""Empty for a case on which the sides agree."""


def fingerprint_of(subject: Subject, result: TrialResult, mismatches: Sequence[Mismatch]) -> Fingerprint:
    trial = result.trial
    supplied = {text for step in trial.steps for text in texts_in(step.inputs)}
    masks = {each.name: [re.compile(mask) for mask in each.keys.compare.mask] for each in subject.operations}
    marks = set()
    repeats: Counter[str] = Counter()
    for each in mismatches:
        operation = trial.steps[each.step].operation
        place = _place(operation, each, supplied)
        for old, new, numbers in _parts(each, masks.get(operation, [])):
            spot = _digest(each.step, each.path, each.element, old)
            repeats[spot] += 1
            error = EXACT.subtract(numbers[1], numbers[0]) if numbers else None
            marks.add(Mark(place, _digest(spot, repeats[spot]), _digest(each.missing, type_name(new), new), error))
    for (step, channel), count in Counter((each.step, str(each.path[0])) for each in mismatches).items():
        if count >= MOST_MISMATCHES:  # The oracle stopped there, so the whole channel has to stand for the rest.
            whole = result.traces["modern"][step].channels.get(channel)
            marks.add(Mark(_digest(trial.steps[step].operation, channel), _digest(step), _digest(whole), None))
    return frozenset(marks)


def _place(operation: str, mismatch: Mismatch, supplied: set[str]) -> str:
    channel, *keys = mismatch.path
    general = [key if isinstance(key, str) and key not in supplied else "*" for key in keys]
    return _digest(operation, channel, *general)


def _parts(
    mismatch: Mismatch, masks: Sequence[re.Pattern[str]]
) -> Iterable[tuple[Value, Value, tuple[Decimal, Decimal] | None]]:
    """The two values, or each two lines of a text, with the numbers in which they differ."""
    old, new = (masked(each, masks) if isinstance(each, str) else each for each in (mismatch.legacy, mismatch.modern))
    if isinstance(old, str | bytes) and isinstance(new, str | bytes) and (lines := list(differing_lines(old, new))):
        return [(one, other, differing_numbers(one or "", other or "")) for one, other in lines]
    first, second = exact_number(old), exact_number(new)
    numbers = None if first is None or second is None else (first, second)
    return [(old, new, numbers)]


def _digest(*values: Value) -> str:
    return digest(json.dumps(_plain(values)))[:8]


def _plain(value: Value) -> Value:
    if isinstance(value, Deferred):
        return digest(value.data)
    if isinstance(value, dict):
        return [[str(key), _plain(item)] for key, item in value.items()]
    return list(map(_plain, value)) if isinstance(value, list | tuple) else to_stored(value)


def key_of_case(subject: Subject, trial: Trial) -> str:
    """The case as JSON. A recorded one is real data and runs in any case, so it has only a digest."""
    text = json.dumps(subject.stored(trial), separators=(",", ":"))
    return digest(text)[:16] if trial.recorded else text


def spelled(fingerprint: Fingerprint) -> str:
    words = (":".join([*mark[:3], "" if mark.error is None else str(mark.error)]) for mark in fingerprint)
    return " ".join(sorted(words))


def parsed(text: str) -> Fingerprint:
    """Raises ValueError."""
    parts = (word.split(":") for word in text.split())
    return frozenset(Mark(place, spot, value, exact_number(error)) for place, spot, value, error in parts)


class Fingerprints:
    """Collects the fingerprints of one search: of its first cases, and of each that reached something new."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._kept: dict[bool, dict[str, str]] = {True: {}, False: {}}
        """By whether the case differed."""
        self._reached: dict[bool, set[Feature]] = {True: set(), False: set()}
        self._novel: dict[bool, list[str]] = {True: [], False: []}

    def add(self, result: TrialResult, observation: Observation, mismatches: Sequence[Mismatch]) -> None:
        differs = bool(mismatches)
        kept, reached = self._kept[differs], self._reached[differs]
        features = observation.features
        if differs:
            features = features | {tuple(key for key in each.path if isinstance(key, str)) for each in mismatches}
        is_novel = not reached >= features
        if len(kept) >= (_MOST_CASES if is_novel else _FIRST_CASES):
            return
        if not differs and any(outcome.is_limit for outcome in result.outcomes()):
            return
        reached |= features
        key = key_of_case(self._subject, result.trial)
        kept[key] = spelled(fingerprint_of(self._subject, result, mismatches)) if differs else ""
        if is_novel:
            self._novel[differs].append(key)

    def best_first(self) -> Iterator[tuple[str, str]]:
        ordered = [[(key, self._kept[differs][key]) for key in self._novel[differs]] for differs in (True, False)]
        yield from _in_turns(ordered)
        yield from _in_turns(kept.items() for kept in self._kept.values())


def stored_fingerprints(searches: Iterable[Fingerprints]) -> dict[str, str]:
    """As many as a report has room for, with a like share for each search."""
    stored, room = {}, _REPORT_CHARACTERS
    for key, text in _in_turns(each.best_first() for each in searches):
        if key not in stored and len(key) + len(text) <= room:
            stored[key] = text
            room -= len(key) + len(text)
    return stored


def _in_turns(lists: Iterable[Iterable[tuple[str, str]]]) -> Iterator[tuple[str, str]]:
    return filter(None, chain.from_iterable(zip_longest(*lists)))
