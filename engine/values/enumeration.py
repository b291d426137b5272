"""Lists every value of a small domain."""

import math
from itertools import product

from modernize.engine.values.patterns import PRINTABLE, every_match
from modernize.formats.binary import Bytes
from modernize.formats.domains import Arrays, Choice, Domain, Either, Floats, Objects, Scale, Seldom, Strings
from modernize.formats.values import Value


def every_value(domain: Domain, most: int) -> list[Value] | None:
    """None if there are more than `most`. The unusual ones are left out."""
    found = _candidates(domain, most)
    if found is None or len(found) > most:
        return None
    return list({repr(value): value for value in found if domain.holds(value)}.values())


def _candidates(domain: Domain, most: int) -> list[Value] | None:
    match domain:
        case Scale(_, int(low), int(high)) if high - low < most:
            return [domain.value(units) for units in range(low, high + 1)]
        case Floats(float(low), float(high)) if low == high:
            return [low]
        case Choice(values):
            return list(values)
        case Strings(pattern=pattern) if pattern:
            return every_match(pattern, most)
        case Strings(longest=0):
            return [""]
        case Strings(longest=1 | 2 as longest, is_field=True) if len(PRINTABLE) ** longest <= most:
            return ["".join(text).rstrip(" ") for text in product(PRINTABLE, repeat=longest)]
        case Bytes(shortest, 0 | 1 | 2 as longest) if 256**longest <= most:
            return [bytes(each) for count in range(shortest, longest + 1) for each in product(range(256), repeat=count)]
        case Seldom():
            return every_value(domain.usual, most)
        case Either(options):
            lists = [every_value(option, most) for option in options]
            return None if None in lists else [value for values in lists for value in values or ()]
        case Objects(fields):
            columns: list[list[Value]] = []
            for inner in fields.values():
                rows_so_far = math.prod([len(column) for column in columns])
                if (column := every_value(inner, most // max(rows_so_far, 1))) is None:
                    return None
                columns.append(column)
            return [dict(zip(fields, row, strict=True)) for row in product(*columns)]
        case Arrays(inner, fewest, int(longest)) if longest < most and (items := every_value(inner, most)) is not None:
            rows: list[Value] = []
            for length in range(fewest, longest + 1):
                if len(rows) + len(items) ** length > most:
                    return None
                rows += map(list, product(items, repeat=length))
            return rows
    return None
