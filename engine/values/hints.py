"""The constants of both sides' source, fitted to the domains that can hold them."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from modernize.formats.domains import Scale, Strings, exact_number
from modernize.formats.values import Value
from modernize.languages.sizes import Size

_MOST = 2000
"""Of each kind. Each is tried on every field, and among more the one that matters would seldom be drawn."""
_ALMOST_NUMBERS = (
    "0x1A",
    "0x1",
    "0xf",
    "1e3",
    "1e1",
    "00",
    "007",
    "0.0",
    ".5",
    "1.",
    "1.50",
    " 1",
    "1 ",
    "+1",
    "-0",
    "1a",
    "1,5",
)
"""Languages, and their versions, disagree on which of these are numbers."""


class Hints:
    """The numbers and texts in the source, which inputs are likely to be compared with."""

    def __init__(self, literals: Iterable[Value] = (), sizes: Iterable[Size] = ()) -> None:
        self.sizes = sorted(set(sizes))[:_MOST]
        unique = list(dict.fromkeys(literals))
        numbers = (exact_number(literal) for literal in unique)
        self._numbers = [number for number in numbers if number is not None][:_MOST]
        self.texts = [literal for literal in unique if isinstance(literal, str) and literal.strip()][:_MOST]
        self._units: dict[Scale, list[int]] = {}
        self._fitting: dict[Strings, list[str]] = {}

    @property
    def numbers(self) -> list[Decimal]:
        return self._numbers

    def units(self, scale: Scale) -> list[int]:
        if scale not in self._units:
            if scale.kind == "date":
                found = [scale.units(str(each)) for each in (*self.texts, *self._numbers)]
                found += [date(int(year), 1, 1).toordinal() for year in self._numbers if 1900 <= year <= 2100]
            else:
                found = [int(sign * number.scaleb(scale.places)) for number in self._numbers for sign in (1, -1)]
            self._units[scale] = [units for units in dict.fromkeys(found) if units is not None and scale.spans(units)]
        return self._units[scale]

    def fitting(self, domain: Strings) -> list[str]:
        if domain not in self._fitting:
            spellings = (form for text in self.texts for form in (text, text.rstrip(" ")))
            self._fitting[domain] = [
                text for text in dict.fromkeys([*spellings, *_ALMOST_NUMBERS]) if domain.holds(text)
            ]
        return self._fitting[domain]
