"""Draws values with Hypothesis, which is good at what nobody thought of."""

import contextlib
import re
import threading
import warnings
from collections.abc import Iterator
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, Verbosity, configuration, given, seed, settings
from hypothesis import strategies as st
from hypothesis.errors import HypothesisException, HypothesisWarning
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

from modernize.engine.values.edges import longest_of, most_of
from modernize.engine.values.patterns import PRINTABLE, alphabet_of
from modernize.formats.domains import Arrays, Choice, Domain, Either, Floats, Objects, Scale, Strings
from modernize.formats.values import Value
from modernize.sandboxes.cache import cache_root

_MOST_ITEMS = (30, 30, 5, 1)
"""By how many arrays are around one, since their lengths multiply.

Hypothesis gives up on a value that takes too many choices. Longer arrays come from our own sampler.
"""
_SHARED_STATE = threading.Lock()


def _strategy(domain: Domain, depth: int = 0) -> st.SearchStrategy[Value]:
    match domain:
        case Scale(_, low, high):
            return st.integers(low, high).map(domain.value)
        case Floats(low, high):
            return st.floats(low, high, allow_nan=False, allow_infinity=False).map(lambda number: number + 0.0)
        case Choice(values):
            return st.sampled_from(values)
        case Either(options):
            return st.one_of([_strategy(option, depth) for option in options])
        case Objects(fields):
            return st.fixed_dictionaries({name: _strategy(inner, depth) for name, inner in fields.items()}).map(
                lambda value: domain.tidy({name: value[name] for name in fields})
            )
        case Arrays(items, fewest):
            longest = max(fewest, min(most_of(domain), _MOST_ITEMS[min(depth, len(_MOST_ITEMS) - 1)]))
            return st.lists(_strategy(items, depth + 1), min_size=fewest, max_size=longest).map(domain.tidy)
        case Strings(pattern=re.Pattern() as pattern):
            return st.from_regex(pattern, fullmatch=True, alphabet=alphabet_of(pattern) or "a").filter(domain.holds)
    assert isinstance(domain, Strings)
    alphabet = PRINTABLE if domain.is_field else st.characters(exclude_categories=("Cc", "Cs"))
    texts = st.text(alphabet, min_size=domain.shortest, max_size=longest_of(domain))
    return texts.map(lambda text: text.rstrip(" ")) if domain.is_field else texts


@contextlib.contextmanager
def _repeatable() -> Iterator[None]:
    """Hypothesis draws on the constants of whatever local modules are imported, which would undo the seed."""
    with _SHARED_STATE, warnings.catch_warnings():
        warnings.simplefilter("ignore", HypothesisWarning)
        with (
            patch.object(providers, "_get_local_constants", Constants),
            patch.object(providers, "CONSTANTS_CACHE", {}),
            # Or it would leave a .hypothesis folder wherever the user stands.
            patch.object(configuration, "__hypothesis_home_directory", cache_root() / "hypothesis"),
        ):
            yield


def draw(domain: Domain, count: int, start: int) -> list[Value]:
    """Up to `count` values, and none where Hypothesis cannot satisfy the domain. `start` is the seed."""
    drawn: list[Value] = []
    options = settings(
        settings.get_profile("default"),
        max_examples=count,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    with _repeatable(), contextlib.suppress(HypothesisException):

        @seed(start)
        @options
        @given(_strategy(domain))
        def collect(value: Value) -> None:
            drawn.append(value)

        collect()
    return [value for value in drawn if domain.holds(value)]
