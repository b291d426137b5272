"""Draws values with Hypothesis, through its public API alone.

Its own engine mixes in the constants of whatever modules are imported, which would undo our seed. So it is driven as
an outside fuzzer drives it: `fuzz_one_input` makes its choices from the bytes that it is given, and from nothing else.
"""

import contextlib
import os
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from random import Random

from modernize.engine.values.edges import longest_of, most_of
from modernize.engine.values.origins import clamped, origin
from modernize.engine.values.patterns import PRINTABLE, alphabet_of
from modernize.formats.binary import Bytes
from modernize.formats.domains import Arrays, Choice, Domain, Either, Floats, Objects, Scale, Seldom, Strings
from modernize.formats.values import Value
from modernize.sandboxes.cache import cache_root

_IS_OURS_ALONE = "hypothesis" not in sys.modules
"""Where the caller uses Hypothesis too, it is for the caller to say where that keeps its files."""

from hypothesis import given, settings  # noqa: E402
from hypothesis import strategies as st  # noqa: E402
from hypothesis.errors import HypothesisException, HypothesisWarning  # noqa: E402

_STORAGE = "HYPOTHESIS_STORAGE_DIRECTORY"
_MOST_ITEMS = (30, 30, 5, 1)
"""By how many arrays are around one, since their lengths multiply.

Hypothesis gives up on a value that takes too many choices. Longer arrays come from our own sampler.
"""
_BYTES = 8192
"""For one call. Hypothesis reads no more than this for one example."""
_REACHES = (2**4, 2**10, 2**20, 2**70)
"""Numbers are drawn within one of these of the simplest. Even draws from a wide range would nearly all be huge."""
_LAST_LATIN = 0x17F
_ONE_AT_A_TIME = threading.Lock()


@lru_cache(maxsize=4096)
def strategy_for(domain: Domain, depth: int = 0) -> st.SearchStrategy[Value]:
    """Hypothesis's description of the domain. It may give values outside it."""
    match domain:
        case Scale():
            zero = origin(domain)
            ranges = dict.fromkeys((clamped(domain, zero - reach), clamped(domain, zero + reach)) for reach in _REACHES)
            return st.one_of([st.integers(low, high) for low, high in ranges]).map(domain.value)
        case Floats(low, high):
            return st.floats(low, high, allow_nan=False, allow_infinity=False).map(lambda number: number + 0.0)
        case Choice(values):
            return st.sampled_from(values)
        case Seldom():
            return strategy_for(domain.usual, depth)
        case Either(options):
            return st.one_of([strategy_for(option, depth) for option in options])
        case Objects(fields):
            rows = st.tuples(*(strategy_for(inner, depth) for inner in fields.values()))
            return rows.map(lambda drawn: domain.tidy(dict(zip(fields, drawn, strict=True))))
        case Arrays(items, fewest):
            longest = max(fewest, min(most_of(domain), _MOST_ITEMS[min(depth, len(_MOST_ITEMS) - 1)]))
            return st.lists(strategy_for(items, depth + 1), min_size=fewest, max_size=longest).map(domain.tidy)
        case Strings(pattern=re.Pattern() as pattern):
            return st.from_regex(pattern, fullmatch=True, alphabet=alphabet_of(pattern) or "a")
        case Bytes(shortest):
            return st.binary(min_size=shortest, max_size=longest_of(domain))
    assert isinstance(domain, Strings)
    shortest, longest = domain.shortest, longest_of(domain)
    plain = st.text(PRINTABLE, min_size=shortest, max_size=longest)
    if domain.is_field:
        return plain.map(lambda text: text.rstrip(" "))
    alphabets = [st.characters(exclude_categories=("Cc", "Cs"), max_codepoint=last) for last in (_LAST_LATIN, None)]
    return st.one_of(plain, *(st.text(each, min_size=shortest, max_size=longest) for each in alphabets))


class _Drawer:
    """A test for Hypothesis that only keeps what it is given. There is one, since making it takes milliseconds."""

    def __init__(self) -> None:
        self._domains: Sequence[Domain] = ()
        self._drawn: list[Value] = []

        @st.composite
        def each_in_turn(draw: st.DrawFn) -> None:
            # One by one, so that those drawn so far are kept if Hypothesis gives up.
            for domain in self._domains:
                self._drawn.append(draw(strategy_for(domain)))

        @settings(settings.get_profile("default"), database=None, deadline=None)
        @given(each_in_turn())
        def collect(_: None) -> None:
            pass

        self._fuzz: Callable[[bytes], object] = collect.hypothesis.fuzz_one_input  # type: ignore[attr-defined]

    def draw(self, domains: Sequence[Domain], choices: bytes) -> list[Value]:
        self._domains, self._drawn = domains, []
        with contextlib.suppress(HypothesisException):
            self._fuzz(choices)
        return self._drawn


_the_drawer = lru_cache(maxsize=1)(_Drawer)


@contextlib.contextmanager
def _out_of_sight() -> Iterator[None]:
    """Hypothesis would print warnings, and leave a .hypothesis folder wherever the user stands."""
    is_ours_to_set = _IS_OURS_ALONE and _STORAGE not in os.environ
    if is_ours_to_set:
        os.environ[_STORAGE] = str(cache_root() / "hypothesis")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", HypothesisWarning)
            yield
    finally:
        if is_ours_to_set:
            del os.environ[_STORAGE]


def draw(domains: Sequence[Domain], random: Random) -> list[Value]:
    """A value for each of the first domains, which may be outside it. There are fewer where Hypothesis gives up."""
    with _ONE_AT_A_TIME, _out_of_sight():
        return _the_drawer().draw(domains, random.randbytes(_BYTES))
