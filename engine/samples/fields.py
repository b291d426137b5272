"""The schema of one field, from the texts that the samples have there and from what the code does with it."""

import re
import string
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from modernize.formats.domains import Scale
from modernize.languages.interfaces.draft import Table
from modernize.languages.interfaces.encoded_texts import escaped
from modernize.languages.interfaces.schemas import tested_patterns
from modernize.languages.interfaces.shapes import Shape

UNLIKE = "unlikeSamples"
INTEGER = re.compile(r"0|-?[1-9][0-9]{0,37}")
NUMBER = re.compile(r"[-+]?[0-9]{1,38}(?:\.([0-9]{1,18}))?")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_TIME = "([01][0-9]|2[0-3]):[0-5][0-9]"
_RUN = re.compile(r"[0-9]+|[^\W\d_]+|.", re.DOTALL)
_CLASSES = {"0-9": string.digits, "A-Z": string.ascii_uppercase, "a-z": string.ascii_lowercase}
_AS_A_NUMBER = {"integer", "float", "decimal", "number"}

_LEAST_DIGITS, _MOST_DIGITS = 3, 18
"""Of the largest number. Eighteen digits are past the precision of a float, and still fit in 64 bits."""
_LARGEST_COUNTED_TO = 10**6
"""A larger constant is most likely a modulus, and code that counts up to its input would not get there in time."""
_SMALL_ALPHABET = 6
"""Letters. A word that keeps to so few, over and over, is written in those alone."""
_FEWEST_FOR_A_WIDTH = 3
"""So many different texts of one length are codes of that length."""


@dataclass(frozen=True)
class Clues:
    """What the code says of all its input."""

    texts: Collection[str] = ()
    """Its short constants."""
    largest: int = 0
    """Its largest constant."""
    grows_with_numbers: bool = True


def is_taken_for_text(shape: Shape | None) -> bool:
    """Whether the code looks at the characters of it, and never at its value as a number."""
    if not shape or shape.uses & _AS_A_NUMBER or shape.pieces:
        return False
    return bool(shape.parts() or shape.uses & {"in part", "sized", "list"} or shape.lengths)


def field_schema(texts: Sequence[str], shape: Shape | None, clues: Clues, *, is_word: bool = True) -> Table:
    """A word has no white space. No text of the samples gets into the schema, but for those that the code has too."""
    filled = list(dict.fromkeys(filter(None, texts)))
    if shape and {"in part", "sized"} <= shape.uses and not (shape.pieces or clues.grows_with_numbers):
        shape = replace(shape, uses=shape.uses - _AS_A_NUMBER)  # What is converted is a slice of it.
    schema = None if is_taken_for_text(shape) else _number_schema(filled, shape, clues)
    if not schema and filled and all(_is_date(text) for text in filled):
        first, last = min("1970", min(filled)[:4]), max("2040", max(filled)[:4])
        schema = {"type": "date", "minimum": f"{first}-01-01", "maximum": f"{last}-12-31"}
    if schema:
        return schema | {"nullable": True} if "" in texts else schema
    pattern = _code_pattern(filled, shape, clues) or _word_pattern(filled, clues)
    options: list[Table] = [{"pattern": f"({pattern})?" if "" in texts else pattern}]
    if filled and all(len(text) > 1 and text in clues.texts for text in filled):
        compared = [each for each in (shape.values if shape else ()) if isinstance(each, str) and each.isalnum()]
        options.insert(0, {"enum": list(dict.fromkeys([*filled, *compared]))})
    if shape:
        options += tested_patterns(shape)
    schema = {"anyOf": options} if options[1:] else options[0]
    return schema | {UNLIKE: {"pattern": r"\S+"} if is_word else {"type": "string"}}


def _is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text)) and Scale("date", None, None).units(text) is not None


def _number_schema(texts: Sequence[str], shape: Shape | None, clues: Clues) -> Table | None:
    found = [NUMBER.fullmatch(text) for text in texts]
    places = {len(each[1] or "") for each in found if each}
    is_plain = all(INTEGER.fullmatch(text.partition(".")[0].replace("-0", "0", 1)) for text in texts)
    if not all(found) or len(places) != 1 or not is_plain:
        return None
    return number_schema([float(text) for text in texts], places.pop(), shape, clues)


def number_schema(numbers: Sequence[float], places: int, shape: Shape | None, clues: Clues) -> Table:
    """Of the samples' sign, and well past their size. Other signs and sizes are tried as unlike them."""
    own, is_counted_to = len(str(int(max(map(abs, numbers))))), clues.grows_with_numbers and not places
    compared = [abs(each) for each in (shape.values if shape else ()) if type(each) is int]
    if is_counted_to:
        constant = max((each for each in compared if each < _LARGEST_COUNTED_TO), default=0)
        digits = widest = max(_LEAST_DIGITS, own, len(str(constant)))
    else:
        digits = max(_LEAST_DIGITS, own + 2, len(str(clues.largest)) + 1)
        digits, widest = max(min(digits, _MOST_DIGITS), own), max(_MOST_DIGITS - places, digits)
    least = min(numbers)
    low = -(10**digits) if least < 0 else int(least > 0 and not places)
    kind: Table = {"type": "decimal", "places": places} if places else {"type": "integer"}
    wider = {"minimum": min(low, 0) if is_counted_to else min(low, -(10**_LEAST_DIGITS)), "maximum": 10**widest}
    usual = {"minimum": low, "maximum": 10**digits}
    return kind | usual if wider == usual else kind | usual | {UNLIKE: wider}


def character_class(characters: Collection[str], *, is_exact: bool = False) -> str:
    """Unless it is exact, a letter or a digit stands for all of its kind."""
    ranges = [name for name, members in _CLASSES.items() if not is_exact and not set(members).isdisjoint(characters)]
    others = sorted(set(characters).difference(*(_CLASSES[name] for name in ranges)))
    return f"[{''.join(ranges)}{''.join(map(_in_a_class, others))}]"


def _in_a_class(character: str) -> str:
    if character in "[]\\^-&|~":
        return "\\" + character
    return character if character.isprintable() else character.encode("unicode_escape").decode()


def _code_pattern(texts: Sequence[str], shape: Shape | None, clues: Clues) -> str | None:
    """For texts that all have digits, letters and signs in the same order, such as `INV-0042` or `23:59`."""
    if not texts:
        return None
    for pattern in (_TIME, f"{_TIME}:[0-5][0-9]"):
        if all(re.fullmatch(pattern, text) for text in texts):
            return pattern
    if all(map(NUMBER.fullmatch, texts)) and not is_taken_for_text(shape):
        return _spelled_number(texts)
    runs = [_RUN.findall(text) for text in texts]
    outlines = {tuple(map(_kind_of_run, each)) for each in runs}
    outline = outlines.pop()
    if outlines or "9" not in outline or not 2 <= len(outline) <= 16 or " " in outline:
        return None
    if len(texts) == 1 and len(outline) > 2 and set(outline) <= {"9", "a"}:
        return None
    # A lone number beside a unit or a letter is an amount. Among other numbers it is a part of a code.
    is_amount = outline.count("9") == 1 and not clues.grows_with_numbers
    return "".join(_run_pattern(each, _MOST_DIGITS if is_amount else 0) for each in zip(*runs, strict=True))


def _spelled_number(texts: Sequence[str]) -> str:
    """With padding, a plus sign or places that vary, which a number would not keep."""
    wholes = [text.lstrip("+-").partition(".")[0] for text in texts]
    places = max(len(text.partition(".")[2]) for text in texts)
    signs = {text[0] for text in texts} & {"+", "-"}
    whole = _run_pattern(wholes)
    fraction = rf"(\.[0-9]{{1,{places}}})?" if places else ""
    return (f"{character_class(signs | {'-'})}?" if signs else "") + whole + fraction


def _kind_of_run(run: str) -> str:
    if run[0] in string.digits:
        return "9"
    return "a" if run.isalpha() else run


def _run_pattern(runs: Sequence[str], digits: int = 0) -> str:
    kind, lengths = _kind_of_run(runs[0]), {len(run) for run in runs}
    longest = max(lengths)
    if kind == "9" and any(run[0] == "0" and run[1:] for run in runs):
        return f"[0-9]{{{longest}}}" if len(lengths) == 1 and len(runs) > 1 else f"[0-9]{{1,{longest}}}"
    if kind == "9":
        return f"({'0|' * ('0' in runs)}[1-9][0-9]{{0,{max(longest + 1, digits - 1)}}})"
    if kind != "a":
        return escaped(kind)
    letters = character_class("".join(runs))
    return letters if longest == 1 else f"{letters}{{1,{longest + 4}}}"


def alphabet_of(texts: Sequence[str], clues: Clues) -> str:
    """As a class. It has the samples' characters, and those that the code seems to look for among them."""
    written = "".join(texts)
    own = set(written)
    kin = [set(text) for text in clues.texts if len(text) == 1 or 2 * len(own & set(text)) >= len(set(text))]
    sought = set().union(*kin) - set(string.whitespace)
    is_repetitive = len(written) >= 2 * len(own) + 1 and len(own) <= _SMALL_ALPHABET and len(own) > 1
    if own <= set(string.digits):
        return "[01]" if own <= set("01") and len(written) > 2 and not (sought - own) & set("23456789") else "[0-9]"
    if own <= sought and 1 < len(sought) <= 2 * _SMALL_ALPHABET:
        return character_class(sought, is_exact=True)
    if is_repetitive and not (written.isalpha() and written.islower()):
        return character_class(own | sought, is_exact=True)
    if len(own | sought) == 1 and not written.isalpha():
        return character_class(own | set("0Aa"))
    return character_class(own | sought)


def has_small_alphabet(texts: Sequence[str], clues: Clues) -> bool:
    return not any(name in alphabet_of(texts, clues) for name in _CLASSES)


def _word_pattern(texts: Sequence[str], clues: Clues) -> str:
    if not texts:
        return "[0-9A-Za-z]+"
    alphabet, lengths = alphabet_of(texts, clues), {len(text) for text in texts}
    if len(lengths) == 1 and len(texts) >= _FEWEST_FOR_A_WIDTH:
        return f"{alphabet}{{{lengths.pop()}}}"
    if alphabet == "[0-9]" and not any(text[0] == "0" for text in texts):
        return "[1-9][0-9]*"
    return f"{alphabet}+"


def columns_of(lines: Sequence[str]) -> list[tuple[int, int, bool]]:
    """For lines of fixed fields: the start and the end of each stretch, and whether it has only digits."""
    width = max(map(len, lines))
    are_digits = [all(line[at : at + 1] in tuple(string.digits) for line in lines) for at in range(width)]
    found, start = [], 0
    for is_digits, stretch in groupby(are_digits):
        found.append((start, start := start + len(list(stretch)), is_digits))
    return found
