"""Describes a value as a term of a script: a list of its kind, its label and its parts. See formats/scripts.py."""

import binascii
import re
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

PYTHON_2 = sys.version_info[0] == 2
TEXT = type(b"".decode())
MOST_ITEMS, DEEPEST, LONGEST_TEXT = 60, 5, 20000
BINARY = re.compile(b"[\x00-\x08\x0e-\x1f\x7f-\xff]")
ARGUMENTS = {
    "datetime.date": lambda day: [day.year, day.month, day.day],
    "datetime.datetime": lambda at: list(at.timetuple()[:6]) + [at.microsecond, at.tzinfo] * bool(_is_fine(at)),
    "datetime.time": lambda at: [at.hour, at.minute, at.second] + [at.microsecond, at.tzinfo] * bool(_is_fine(at)),
    "datetime.timedelta": lambda span: [span.days, span.seconds] + [span.microseconds] * bool(span.microseconds),
    "datetime.timezone": lambda zone: [zone.utcoffset(None)],
    "zoneinfo.ZoneInfo": lambda zone: [zone.key],
    "decimal.Decimal": lambda number: [str(number)],
    "fractions.Fraction": lambda number: [number.numerator, number.denominator],
    "uuid.UUID": lambda identity: [str(identity)],
    "collections.OrderedDict": lambda mapping: [list(mapping.items())],
    "collections.Counter": lambda counts: [dict(counts)],
    "collections.deque": lambda items: [list(items)],
    ".frozenset": lambda items: [sorted(items, key=repr)],
    ".bytearray": lambda data: [bytes(data)],
    ".complex": lambda number: [number.real, number.imag],
    ".slice": lambda part: [part.start, part.stop, part.step],
    ".range": lambda numbers: [numbers.start, numbers.stop, numbers.step],
}  # type: dict[str, Callable[[Any], list[Any]]]
"""For the classes whose own name makes them again."""
OF_OTHERS = {
    "pathlib.PosixPath": ("pathlib:Path", lambda path: [str(path)]),
    "pathlib.PurePosixPath": ("pathlib:PurePosixPath", lambda path: [str(path)]),
    "_io.StringIO": ("io:StringIO", lambda buffer: [buffer.getvalue()]),
    "re.Pattern": ("re:compile", lambda pattern: [pattern.pattern, pattern.flags]),
    "numpy.ndarray": ("numpy:array", lambda array: [array.tolist(), str(array.dtype)]),
    "pandas.Series": ("pandas:Series", lambda series: [series.tolist()]),
    "pandas.DataFrame": ("pandas:DataFrame", lambda frame: [frame.to_dict("records")]),
}  # type: dict[str, tuple[str, Callable[[Any], list[Any]]]]
BYTE_BUFFERS = ("_io.BytesIO", "cStringIO.StringO", "cStringIO.StringI", "StringIO.StringIO")


class Indescribable(Exception):
    """No line of Python that is known here makes the value."""


def _is_fine(moment):
    # type: (Any) -> Any
    return moment.microsecond or moment.tzinfo


def term(kind, label=None, parts=()):
    # type: (str, Any, Any) -> list[Any]
    return [kind, label, list(parts)]


def call(name, *arguments):
    # type: (str, *Any) -> list[Any]
    return term("call", None, [term("name", name)] + list(arguments))


def of_bytes(data):
    # type: (bytes) -> list[Any]
    return term("bytes", binascii.hexlify(data).decode())


def _of_text(text):
    # type: (Any) -> list[Any]
    if len(text) > LONGEST_TEXT:
        raise Indescribable
    if isinstance(text, TEXT):
        return term("unicode" if PYTHON_2 else "str", text)
    return term("str", text.decode()) if PYTHON_2 and not BINARY.search(text) else of_bytes(text)


def term_of(value, other, depth=0):
    # type: (Any, Callable[[Any, int], list[Any]], int) -> list[Any]
    """`other` describes what is not plain data, or raises Indescribable."""
    kind = type(value)
    if value is None:
        return term("none")
    if kind in (bool, float) or (kind in (int, type(2**64)) and abs(value) < 10**300):
        return term("int" if kind.__name__ == "long" else kind.__name__, repr(value).rstrip("L"))
    if kind in (TEXT, bytes):
        return _of_text(value)
    if depth > DEEPEST:
        raise Indescribable
    if kind in (list, tuple, set, dict):
        if len(value) > MOST_ITEMS:
            raise Indescribable
        if kind is dict:
            pairs = [[term_of(part, other, depth + 1) for part in pair] for pair in value.items()]
            return term("dict", None, [term("pair", None, pair) for pair in pairs])
        items = [term_of(item, other, depth + 1) for item in value]
        return term(kind.__name__, None, sorted(items, key=repr) if kind is set else items)
    kind = getattr(value, "__class__", kind)
    home = "" if kind.__module__ == type.__module__ else str(kind.__module__).partition(".")[0]
    name = "%s.%s" % (home, kind.__name__)
    if name in BYTE_BUFFERS and isinstance(value.getvalue(), bytes):
        return call("io:BytesIO", of_bytes(value.getvalue()))
    if name in ARGUMENTS or name in OF_OTHERS:
        maker, arguments = OF_OTHERS.get(name) or (name.replace(".", ":"), ARGUMENTS[name])
        return call(maker, *[term_of(each, other, depth + 1) for each in arguments(value)])
    if kind.__name__ in ("list_iterator", "range_iterator", "tuple_iterator", "str_iterator", "str_ascii_iterator"):
        _, (items,), position = (value.__reduce__() + (0,))[:3]
        return call(":iter", term_of(items[position or 0 :], other, depth + 1))
    return other(value, depth)
