"""Expressions that tell which layout a record of the inputs has."""

from collections.abc import Callable, Sequence

from modernize.formats.domains import Choice, Domain, Objects, Seldom, Strings
from modernize.formats.values import Value


def layout_test(
    source: str, layout: Domain, others: Sequence[Domain], path_to: Callable[[str, Value], str]
) -> str | None:
    """True of the layout's records and false of the others', if there is such an expression."""
    tests = [_difference(source, layout, other, path_to) for other in others]
    if None in tests:
        return None
    # The test for a key comes before any that reads what lies under it.
    ordered = sorted(dict.fromkeys(map(str, tests)), key=lambda test: test.startswith(source))
    return f"({' and '.join(ordered)})"


def _difference(source: str, one: Domain, other: Domain, path_to: Callable[[str, Value], str]) -> str | None:
    one, other = (each.usual if isinstance(each, Seldom) else each for each in (one, other))
    if isinstance(one, Objects) and isinstance(other, Objects):
        for has, lacks, sign in ((one, other, "in"), (other, one, "not in")):
            if key := next((key for key in has.fields if key not in has.implied and key not in lacks.fields), None):
                return f"{key!r} {sign} {source}"
        shared = (key for key in one.fields if key not in one.implied)
        tests = (_difference(path_to(source, key), one.fields[key], other.fields[key], path_to) for key in shared)
        return next(filter(None, tests), None)
    if isinstance(one, Objects) or isinstance(other, Objects):
        return f"str({source}) {'==' if isinstance(one, Strings) else '!='} {source}"
    for listed, rest, sign in ((one, other, "in"), (other, one, "not in")):
        if isinstance(listed, Choice) and not any(map(rest.holds, listed.values)):
            return f"{source} {sign} {list(listed.values)!r}"
    return None
