"""The values that the cells of a CSV file spell."""

import contextlib
import re
from dataclasses import dataclass
from datetime import date, datetime

from modernize.formats.domains import NULL, Choice, Domain, Scale, Strings
from modernize.formats.errors import BundleError, Place
from modernize.formats.values import Value, parse_json, plain_text

_NULLS = ("null", "\\n")
_BOOLEANS = {"true": True, "false": False}
_FOR_BOOLEAN_INPUTS = {**_BOOLEANS, "yes": True, "no": False, "y": True, "n": False, "1": True, "0": False}
_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?", re.ASCII)
_NUMBER_WITH = {
    mark: re.compile(
        rf"([-+]?(?:\d+|[1-9]\d{{0,2}}(?:[{groups}'\u2019 \xa0\u202f]\d{{3}})+))(?:[{mark}](\d+))?", re.ASCII
    )
    for mark, groups in (".,", ",.")
}
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[ T]0?0:00(?::00(?:\.0+)?)?)?", re.ASCII)


class CsvCell(str):
    """Text from a CSV file, which does not say what type of value it spells."""

    @property
    def word(self) -> str:
        return self.strip().lower()

    @property
    def is_null(self) -> bool:
        """As programs write it. `Null` is also a surname, and is null only where no text could stand."""
        return self.strip() in ("null", "NULL", "\\N", "\\n")

    @property
    def is_text(self) -> bool:
        """It spells no number, boolean or null."""
        patterns = _NUMBER_WITH.values()
        return self.word not in ("", *_NULLS, *_BOOLEANS) and not any(each.fullmatch(self.word) for each in patterns)


@dataclass(frozen=True)
class CellReader:
    """Reads cells as values, under the options `--decimal-mark` and `--date-format`."""

    decimal_mark: str | None = None
    date_format: str | None = None

    def __post_init__(self) -> None:
        if self.decimal_mark not in (None, *_NUMBER_WITH):
            raise BundleError(f"--decimal-mark is a point or a comma, not `{self.decimal_mark}`.")
        day = date(2024, 2, 29)
        if self.date_format is not None and self._date(CsvCell(day.strftime(self.date_format))) != day.isoformat():
            raise BundleError(
                f"--date-format needs a day, a month and a year, like %d/%m/%Y, not `{self.date_format}`."
            )

    def input(self, cell: CsvCell, options: list[Domain], place: Place) -> Value:
        """`options` are the domains that the input's values come from."""
        text, word = str(cell), cell.word
        if NULL in options and (cell.is_null or not word):
            return None
        listed = [value for option in options if isinstance(option, Choice) for value in option.values]
        texts = [option for option in options if isinstance(option, Strings)]
        if text in listed or any(option.holds(option.convert(text, place)) for option in texts):
            return text
        if NULL in options and word in _NULLS:
            return None
        if any(isinstance(value, bool) for value in listed) and word in _FOR_BOOLEAN_INPUTS:
            return _FOR_BOOLEAN_INPUTS[word]
        if len(alike := [value for value in listed if plain_text(value).strip().lower() == word]) == 1:
            return alike[0]
        if dates := [option for option in options if isinstance(option, Scale) and option.kind == "date"]:
            if day := self._date(cell) or _year_first(cell):
                return day
            if word and dates[0].units(word) is None and len(dates) == len(options) - (NULL in options):
                raise place.error(
                    f"`{cell}` cannot be read as a date. Say how it is spelled, like --date-format %d/%m/%Y."
                )
        if (structure := _structure(cell)) is not None:
            return structure
        return self._number(cell, place, "") or cell.strip()

    def output(self, cell: CsvCell, place: Place) -> Value:
        """A number stays text, since a recorded trace matches a number by its value anyway."""
        if cell.is_null or cell.word in _BOOLEANS:
            return _BOOLEANS.get(cell.word)
        if (structure := _structure(cell)) is not None:
            return structure
        mend = " If the legacy code gave this very text, name its column with --text."
        return self._date(cell) or self._number(cell, place, mend) or str(cell)

    def _number(self, cell: CsvCell, place: Place, other_mend: str) -> str | None:
        text = cell.strip().replace("\N{MINUS SIGN}", "-")
        if found := _NUMBER_WITH[self.decimal_mark or "."].fullmatch(text):
            if self.decimal_mark or _PLAIN_NUMBER.fullmatch(text):
                return re.sub(r"[^-+\d]", "", found[1]) + (f".{found[2]}" if found[2] else "")
        elif self.decimal_mark or not _NUMBER_WITH[","].fullmatch(text):
            return None
        raise place.error(
            f"`{cell}` may be a number with separators. Give --decimal-mark , or --decimal-mark . to say which "
            f"comes before the decimals.{other_mend}"
        )

    def _date(self, cell: CsvCell) -> str | None:
        if self.date_format:
            with contextlib.suppress(ValueError, re.error):
                return datetime.strptime(cell.strip(), self.date_format).date().isoformat()
        return None


def _year_first(cell: CsvCell) -> str | None:
    found = _YEAR_FIRST.fullmatch(cell.strip())
    return f"{found[1]}-{found[2]:0>2}-{found[3]:0>2}" if found else None


def _structure(cell: CsvCell) -> Value:
    if cell.word.startswith(("[", "{")):
        with contextlib.suppress(ValueError):
            return parse_json(cell)
    return None
