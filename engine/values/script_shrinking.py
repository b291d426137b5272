"""Shrinks a script: to the fewest lines first, then the fewest arguments and items, then the plainest values."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from modernize.engine.values.shrinking import OutOfTriesError
from modernize.formats.scripts import COLLECTIONS, Script, Term, only

_MOST_TRIES = 250
_Whole = TypeVar("_Whole", str, bytes, list[str], list[int], tuple[Term, ...])


def shrink_script(script: Script, test: Callable[[Script], bool]) -> Script:
    tried = {script}

    def is_kept(candidate: Script) -> bool:
        if len(tried) > _MOST_TRIES:
            raise OutOfTriesError
        is_new = bool(candidate) and candidate not in tried
        tried.add(candidate)
        return is_new and test(candidate)

    with contextlib.suppress(OutOfTriesError):
        for plainer in (None, _with_fewer_parts, _plainer_literals, None):
            while shorter := not plainer and next(filter(is_kept, _shorter(script)), None):
                script = shorter
            for number in reversed(range(len(script))) if plainer else ():
                # Taking a part out moves the later ones, so the places are visited from the last.
                for place, term in reversed(list(script[number].places())):
                    term = dict(script[number].places())[place]
                    while plainer and (new := _first_kept(script, number, place, plainer(term), is_kept)):
                        script, term = new
    return script


def _first_kept(
    script: Script, number: int, place: tuple[int, ...], terms: Iterator[Term], is_kept: Callable[[Script], bool]
) -> tuple[Script, Term] | None:
    for term in terms:
        candidate = (*script[:number], script[number].with_at(place, term), *script[number + 1 :])
        if is_kept(candidate):
            return candidate, term
    return None


def _without_a_run(whole: _Whole) -> Iterator[_Whole]:
    """Less a half, less a quarter, and so on down to less one item."""
    size = len(whole) // 2 or len(whole)
    while size:
        yield from (whole[:start] + whole[start + size :] for start in range(0, len(whole), size))
        size //= 2


def _shorter(script: Script) -> Iterator[Script]:
    return (only(script, kept) for kept in _without_a_run(list(range(len(script)))))


def _with_fewer_parts(term: Term) -> Iterator[Term]:
    if term.kind in COLLECTIONS:
        yield from map(term.with_parts, _without_a_run(term.parts))
    elif term.kind == "call":
        optional = (n for n, part in enumerate(term.parts) if n and (part.kind == "keyword" or part is term.parts[-1]))
        yield from (term.with_parts(term.parts[:n] + term.parts[n + 1 :]) for n in optional)


def _plainer_literals(term: Term) -> Iterator[Term]:
    value = term.label
    values: Sequence[object] | Iterator[object] = ()
    if term.kind == "int":
        values = [each for each in (0, 1, abs(value), int(value / 10), int(value / 2)) if _is_less(each, value)]
    elif term.kind == "float":
        values = [each for each in (0.0, 1.0, abs(value), value % 1, round(value, 2)) if _is_less(each, value)]
    elif term.kind in ("str", "unicode") and value.count("\n") > 2:
        values = map("".join, _without_a_run(value.splitlines(keepends=True)))
    elif term.kind in ("str", "unicode", "bytes") and len(value) > 1:
        plainest = b"a" if term.kind == "bytes" else "a"
        values = (each for group in ([plainest], _without_a_run(value)) for each in group)
    return (Term(term.kind, each) for each in values)


def _is_less(one: float, other: float) -> bool:
    return (len(repr(one)), abs(one)) < (len(repr(other)), abs(other))
