"""The functions that probed code calls.

An observer takes a site and some operands, and returns the last of them. The operation itself stays in the side's
code, so its result, its errors and its frame are what they would have been.
"""

import collections
import itertools
import zlib

from modernize_operands import CONTAINERS, DECIMALS, INTEGERS, NUMBERS, UNICODE, length, plain, ratio
from modernize_record import BELOW, EQUAL, MOST_RIGHT_OPERANDS, PATTERN, counts, note, note_numbers, note_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

MOST_WORK = 256
"""Evaluations that are noted at one site in one case. More would see later turns of a loop, and slow every case."""
CLOSING_WORK = 2 * MOST_WORK
"""Here a site closes its latch. A look-up spends its work early, and the sites that share the latch need the wait."""
MOST_HITS = 256
"""Here a branch closes its latch. The search tells counts apart only far below it."""
ORDERING_WORK = 8
"""What one `sorted`, `min` or `max` counts as, since it reads many keys."""
MOST_KEYS = 64
"""Of one ordering. Ties among later keys are missed, and each key that is kept has to be sorted again."""
MOST_MEMBERS = 256
"""Of a container that is looked in. One case notes only some of them, and which depends on what it looks for."""
LARGEST_CODE = 10**15
"""A whole number below it may be a code in a list of codes."""
MOST_PLACES = 30
"""Rounding to more is not observed, since it would make huge integers."""
FLOAT_PLACES = 9
"""2.675 is meant as a half, although its float lies a little below."""
UNREADABLE = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)
RANGE = range if isinstance(range, type) else None
ORDERING_FUNCTIONS = (sorted, min, max)


class Latch(list):  # type: ignore[type-arg]
    """Probed code tests it in line, and skips the probes behind it once it is closed.

    Python 3 reads `is_open`. Python 2 is slow to read an attribute, so it tests the list, which is empty while open.
    """

    __slots__ = ("is_open",)
    __hash__ = object.__hash__  # type: ignore[assignment]  # A code object hashes its constants.

    def __init__(self):
        # type: () -> None
        self.is_open = True


class _Slots(dict):  # type: ignore[type-arg]
    """The operands that are being kept. Its `pop` becomes a constant, and before Python 3.8 that hashes the dict."""

    __hash__ = object.__hash__  # type: ignore[assignment]


OBSERVERS = {}  # type: dict[str, Any]
LATCHES = {"branch": collections.defaultdict(Latch), "site": collections.defaultdict(Latch)}  # type: dict[str, Any]
_closed = []  # type: list[Latch]
_kept = _Slots()
_work = {}  # type: dict[int, int]
_looked_up = set()  # type: set[Any]
_orderings = []  # type: list[tuple[int, str, list[Any]]]


def _close(latch):
    # type: (Latch) -> None
    if latch.is_open:
        latch.is_open = False
        latch.append(None)
        _closed.append(latch)


def hit(branch):
    # type: (int) -> None
    count = counts[branch] = counts.get(branch, 0) + 1
    if count >= MOST_HITS:
        _close(LATCHES["branch"][branch])


def keep(slot, value):
    # type: (int, Any) -> Any
    """Holds an operand until the last one has been evaluated. Only observers ever get it back."""
    _kept[slot] = value
    return value


def _may_work(site, amount=1):
    # type: (int, int) -> bool
    done = _work.get(site, 0)
    if done < MOST_WORK:
        _work[site] = done + amount
        return True
    _work[site] = done + 1
    if done >= CLOSING_WORK:
        _close(LATCHES["site"][site])
    return False


def _observer(look):
    # type: (Callable[[int, Any, Any], None]) -> Callable[[int, Any, Any], None]
    """Registers an observer that does `look` within its site's budget. Other observers call `look` itself."""

    def observe(site, left, right):
        # type: (int, Any, Any) -> Any
        done = _work.get(site, 0)
        _work[site] = done + 1  # As in `_may_work`, without the cost of a call.
        if done < MOST_WORK:
            try:
                look(site, left, right)
            except UNREADABLE:
                pass
        elif done >= CLOSING_WORK:
            _close(LATCHES["site"][site])
        return right

    OBSERVERS[look.__name__] = observe
    return look


@_observer
def compare(site, left, right):
    # type: (int, Any, Any) -> None
    if type(left) in NUMBERS and type(right) in NUMBERS:
        note_numbers(site, left, right)
    else:
        note(site, plain(left), plain(right))


@_observer
def compare_constant(site, constant, right):
    # type: (int, Any, Any) -> None
    """The record wants the text that depends on the input first."""
    constant, right = plain(constant), plain(right)
    if type(constant) is bytes:
        note(site, right, constant)
    else:
        note(site, constant, right)


@_observer
def truth(site, _, value):
    # type: (int, None, Any) -> None
    if value is not None and type(value) is not bool:
        size = length(value)
        note(site, plain(value) if size is None else size, 0)


def _members(site, sought, container):
    # type: (int, Any, Any) -> list[Any]
    """Some of them, with the one that is sought, unless the same look-up was noted before."""
    base = CONTAINERS[type(container)]
    if base is None or sought is None:
        return []
    size = base.__len__(container)
    look_up = site, sought, id(container), size
    if look_up in _looked_up:
        return []
    _looked_up.add(look_up)
    _may_work(site, min(size, MOST_RIGHT_OPERANDS) // 2)
    if not MOST_RIGHT_OPERANDS < size <= MOST_MEMBERS:
        return list(map(plain, itertools.islice(base.__iter__(container), MOST_RIGHT_OPERANDS)))
    members = list(map(plain, base.__iter__(container)))
    first = members.index(sought) if sought in members else zlib.crc32(repr(sought).encode("utf-8")) % size
    return (members[first:] + members[:first])[:MOST_RIGHT_OPERANDS]


def _digits(number):
    # type: (Any) -> bytes | None
    is_code = type(number) in INTEGERS and abs(number) < LARGEST_CODE
    return str(number).encode("ascii") if is_code else None


def _within_text(site, part, text):
    # type: (int, Any, bytes) -> None
    if type(part) is not bytes:
        return
    if part in text:
        note_text(site, part, part, EQUAL)
    else:
        note_text(site, text, part, BELOW)


@_observer
def member(site, sought, container):
    # type: (int, Any, Any) -> None
    sought = plain(sought)
    if type(container) is RANGE:
        members = [container[0], container[-1]]
    elif CONTAINERS[type(container)] in (bytes, UNICODE):
        return _within_text(site, sought, plain(container))
    else:
        members = _members(site, sought, container)
    spelled = _digits(sought)
    for each in members:
        note(site, sought, each, True)
        # Of numbers the search keeps only the nearest, so each code is also noted as a text.
        code = spelled and _digits(each)
        if spelled and code:
            note_text(site, spelled, code, EQUAL if code == spelled else BELOW)
    return None


@_observer
def constant_member(site, constant, container):
    # type: (int, Any, Any) -> None
    """Here it is the members that depend on the input."""
    constant = plain(constant)
    if CONTAINERS[type(container)] in (bytes, UNICODE):
        return _within_text(site, constant, plain(container))
    for each in _members(site, constant, container):
        note(site, each, constant)
    return None


@_observer
def look_up(site, container, key):
    # type: (int, Any, Any) -> None
    if CONTAINERS[type(container)] is dict:
        member(site, key, container)
    elif type(key) in INTEGERS:
        note(site, key, length(container))


@_observer
def look_up_constant(site, container, key):
    # type: (int, Any, Any) -> None
    if CONTAINERS[type(container)] is dict:
        constant_member(site, key, container)


@_observer
def cases(site, constants, subject):
    # type: (int, Any, Any) -> None
    member(site, subject, constants)


def _ends(site, text, ends, is_start):
    # type: (int, Any, Any, bool) -> None
    text = plain(text)
    for end in map(plain, ends if type(ends) is tuple else [ends]):
        if type(text) is bytes is type(end) and end:
            part = text[: len(end)] if is_start else text[-len(end) :]
            note_text(site, part, end, EQUAL if part == end else BELOW)


@_observer
def startswith(site, text, starts):
    # type: (int, Any, Any) -> None
    _ends(site, text, starts, True)


@_observer
def endswith(site, text, ends):
    # type: (int, Any, Any) -> None
    _ends(site, text, ends, False)


@_observer
def bound(site, sliced, limit):
    # type: (int, Any, Any) -> None
    if type(limit) in INTEGERS:
        note(site, length(sliced), abs(limit))


@_observer
def modulus(site, number, limit):
    # type: (int, Any, Any) -> None
    """The next site has the sign, on which languages disagree."""
    number, limit = plain(number), plain(limit)
    if type(number) in NUMBERS and type(limit) in NUMBERS:
        note_numbers(site, abs(number), abs(limit))
        note_numbers(site + 1, number, 0)


def _dropped(site, numerator, denominator):
    # type: (int, Any, Any) -> None
    """Fills the sites of HALF. The third tells apart the halves on which rounding modes differ."""
    whole, rest = divmod(abs(numerator), abs(denominator))
    is_negative = (numerator < 0) != (denominator < 0)
    part = round(rest / denominator, FLOAT_PLACES) if type(rest) is float else float(rest) / denominator
    note_numbers(site, abs(part), 0.5)
    if rest:
        note_numbers(site + 1, float(numerator) / denominator, 0)
    if abs(part) == 0.5:
        note_numbers(site + 2, -1 if is_negative else whole % 2, 0)
    if type(rest) is float and abs(part) in (0, 0.5, 1):
        note_numbers(site + 3 + (abs(part) == 0.5), abs(numerator / denominator), whole + abs(part))


@_observer
def rounding(site, number, places):
    # type: (int, Any, Any) -> None
    exact = ratio(number)
    if exact and type(places) in INTEGERS and abs(places) < MOST_PLACES:
        _dropped(site, exact[0] * 10 ** max(places, 0), exact[1] * 10 ** max(-places, 0))


@_observer
def rounding_to(site, places, number):
    # type: (int, int, Any) -> None
    if type(number) not in INTEGERS:
        rounding(site, number, places)


@_observer
def quantize(site, number, unit):
    # type: (int, Any, Any) -> None
    decimal = DECIMALS[type(unit)]
    if decimal:
        rounding(site, number, -decimal.as_tuple(unit)[2])


@_observer
def floor_division(site, dividend, divisor):
    # type: (int, Any, Any) -> None
    dividend, divisor = ratio(dividend), ratio(divisor)
    if dividend and divisor:
        _dropped(site, dividend[0] * divisor[1], dividend[1] * divisor[0])


@_observer
def old_division(site, dividend, divisor):
    # type: (int, Any, Any) -> None
    if type(dividend) in INTEGERS and type(divisor) in INTEGERS:
        _dropped(site, dividend, divisor)


def matched(site, method, result, pattern, text):
    # type: (int, str, Any, Any, Any) -> Any
    """Wraps a whole call of `re`, and returns its result."""
    if not _may_work(site):
        return result
    if type(pattern).__name__ in ("Pattern", "SRE_Pattern") and type(pattern).__module__ in ("re", "_sre"):
        pattern = pattern.pattern
    elif not method.startswith("re."):
        return result
    if type(pattern) in (bytes, UNICODE) and type(text) in (bytes, UNICODE):
        if type(result) is list:
            has_matched = len(result) > method.endswith("split")
        elif type(result) in (bytes, UNICODE):
            has_matched = plain(result) != plain(text)
        else:
            has_matched = result is not None
        note_text(site, plain(text), plain(pattern), PATTERN | (EQUAL if has_matched else BELOW))
    return result


def _add_key(keys, key):
    # type: (list[Any], Any) -> None
    try:
        keys.append(plain(key))
    except UNREADABLE:
        pass


def among(site, function, *values):
    # type: (int, str, *Any) -> Any
    """The operands of `min` or `max`, or else the one collection that is ordered without a key."""
    items = values  # type: Any
    if len(values) == 1:
        base = CONTAINERS[type(values[0])]
        items = ()
        if base not in (None, bytes, UNICODE):
            items = itertools.islice(base.__iter__(values[0]), MOST_KEYS)
    if _may_work(site, ORDERING_WORK):
        keys = []  # type: list[Any]
        for item in items:
            _add_key(keys, item)
        _orderings.append((site, function, keys))
    return values[-1]


def keyed(site, function, orderer, key):
    # type: (int, str, Any, Any) -> Any
    """Returns a key function that also notes its results. `orderer` is the function called, or the list sorted."""
    is_built_in = type(orderer) is list or any(orderer is each for each in ORDERING_FUNCTIONS)
    if not (_may_work(site, ORDERING_WORK) and is_built_in and callable(key)):
        return key
    keys = []  # type: list[Any]
    _orderings.append((site, function, keys))

    def noting_key(item):
        # type: (Any) -> Any
        result = key(item)
        if len(keys) < MOST_KEYS:
            _add_key(keys, result)
        return result

    return noting_key


def _sortable(key):
    # type: (Any) -> tuple[int, Any]
    if type(key) is tuple:
        return 3, tuple(map(_sortable, key))
    if key is None:
        return 0, 0
    return 2 if type(key) is bytes else 1, key


def _note_ties(site, function, keys):
    # type: (int, str, list[Any]) -> None
    """Compares neighbours in the order, or for `min` and `max` the best two. The next site has tuples' first parts."""
    order = sorted(zip(map(_sortable, keys), itertools.count()))
    if function == "min":
        order = order[:2]
    elif function == "max":
        order = order[-2:]
    for (_, one), (_, other) in zip(order, order[1:]):  # noqa: RUF007
        earlier, later = keys[min(one, other)], keys[max(one, other)]
        note(site, earlier, later)
        if type(earlier) is tuple is type(later):
            note(site + 1, earlier[:1], later[:1])


def settle():
    # type: () -> None
    """Notes what had to wait for the end of the case, and starts afresh."""
    while _orderings:
        try:
            _note_ties(*_orderings.pop())
        except UNREADABLE:
            pass
    while _closed:
        latch = _closed.pop()
        latch.is_open = True
        del latch[:]
    _work.clear()
    _looked_up.clear()


OBSERVERS.update(hit=hit, keep=keep, take=_kept.pop, matched=matched, among=among, keyed=keyed)
