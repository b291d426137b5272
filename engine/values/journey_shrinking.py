"""Shrinks a journey. Its steps are slow and its labels are fixed, so the general shrinker would waste runs."""

import contextlib
from collections.abc import Callable, Iterator

from modernize.engine.values.shrinking import OutOfTriesError
from modernize.formats.values import Value

_MOST_TRIES = 80
"""Each runs a whole journey on both sides."""
_LONGEST_CUT = 4
"""Of steps that are taken out at once. A detour is mostly a form's page, the form, and the way back."""
_SHORT_TEXT = 12
"""Up to so many characters are each taken out in turn."""


def shrink_journey(value: Value, test: Callable[[Value], bool]) -> Value:
    """The journey ends in the step that differs."""
    tried = {repr(value)}

    def is_kept(candidate: Value) -> bool:
        if len(tried) > _MOST_TRIES:
            raise OutOfTriesError
        is_new = repr(candidate) not in tried
        tried.add(repr(candidate))
        return is_new and test(candidate)

    with contextlib.suppress(OutOfTriesError):
        for simpler in (_ordinary, _shorter, _plainer, _shorter):
            while (candidate := next(filter(is_kept, simpler(value)), None)) is not None:
                value = candidate
    return value


def _ordinary(value: Value) -> Iterator[Value]:
    yield from ({**value, name: None} for name, each in value.items() if name != "steps" and each is not None)


def _shorter(value: Value) -> Iterator[Value]:
    steps = value["steps"]
    for size in range(min(_LONGEST_CUT, len(steps) - 1), 0, -1):
        for start in range(len(steps) - size):
            yield {**value, "steps": steps[:start] + steps[start + size :]}


def _plainer(value: Value) -> Iterator[Value]:
    steps = value["steps"]
    for place, step in reversed(list(enumerate(steps))):
        for plainer in _plainer_steps(step):
            yield {**value, "steps": [*steps[:place], plainer, *steps[place + 1 :]]}


def _plainer_steps(step: Value) -> Iterator[Value]:
    fields = step["fields"]
    if step["number"] > 1:
        yield {**step, "number": 1}
    for place in range(len(fields)):
        yield {**step, "fields": fields[:place] + fields[place + 1 :]}
    for place, field in enumerate(fields):
        for text in _plainer_texts(field["value"]) if isinstance(field["value"], str) else ():
            yield {**step, "fields": [*fields[:place], {**field, "value": text}, *fields[place + 1 :]]}


def _plainer_texts(text: str) -> Iterator[str]:
    """A short word stays. It is mostly a name, a password or an option, which nothing else stands in for."""
    if len(text) <= 1 or (text.isalnum() and text.isascii() and len(text) <= _SHORT_TEXT):
        return
    yield from ("a", text[: len(text) // 2], text[len(text) // 2 :])
    if len(text) <= _SHORT_TEXT:
        yield from (text[:place] + text[place + 1 :] for place in range(len(text)))
