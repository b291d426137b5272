"""Fills in the fields of an offer: mostly as a careful person would, and now and then as a careless one."""

import re
import struct
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta

from modernize.engine.search.states.sources import are_names_alike
from modernize.engine.search.strategy import SearchContext
from modernize.engine.values.sampling import AWKWARD_TEXTS
from modernize.formats.domains import exact_number
from modernize.formats.journeys import Field, Offer
from modernize.formats.values import Value, plain_text

_SHARE_CAREFUL, _SHARE_FROM_AN_EXAMPLE = 0.2, 0.65
_SHARE_WITH_A_GAP, _SHARE_UNTOUCHED = 0.25, 0.04
"""Of the fillings that are not careful: those that leave one field as it was served, and those that leave all."""
_SHARE_OF_USUAL_NUMBERS = 0.5
_SHARE_OF_GIVEN_VALUES = 0.9
"""Of the fields for which the manifest has a value. The rest go wrong, as a mistyped password does."""
_WORDS = ("alpha", "Bravo", "carol", "delta", "Echo", "frank", "gamma", "Hotel")
_NUMBERS = ("0", "1", "2", "3", "5", "10", "99", "100", "1000", "-1", "1.5", "0.05", "12.34")
_ODD_TEXTS = (*AWKWARD_TEXTS, "", "", " ", "0", "007", "1e3", "1a", "Zoë ÅÄ €", "a%b_c", "<script>a()</script>")
_LENGTHS = (1, 2, 3, 8, 21, 41, 65, 101, 256, 1001)
_LIKE_A_NUMBER = re.compile(r"(?i)qty|quantity|amount|price|count|total|number|\bnum|\bage\b|hours|days|rate|[_ .]id$")
_LIKE_A_DATE = re.compile(r"(?i)date|\bday\b|\bdue\b|birth|until")
_MARKED_UP = "<b>é</b> & O'\"a\\"
_MOST_ROWS, _MOST_VARIED = 50, 6


def _picture(width: int, height: int) -> bytes:
    """A grey PNG, which code that checks an upload with an image library accepts."""

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress((b"\0" + b"\x80" * width) * height))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


_UPLOADS = [
    {"name": name, "media_type": media_type, "content": content}
    for name, media_type, content in (
        ("photo.png", "image/png", _picture(4, 3)),
        ("notes.txt", "text/plain", b"one\ntwo\n"),
        ("My Photo.PNG", "image/png", _picture(640, 480)),
        ("rows.csv", "text/csv", b'name,amount\r\nalpha,1\r\n"b, c",2.50\r\n'),
        ("paper.pdf", "application/pdf", b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n%%EOF\n"),
        ("fake.jpg", "image/jpeg", b"not a picture"),
        ("a&b <é>.txt", "text/plain", b"caf\xe9"),
        ("run.php", "application/octet-stream", b"<?php echo 1;"),
        ("empty.txt", "text/plain", b""),
    )
]


class Filler:
    """Makes values that a side's own checks before sending, such as `required`, would let through."""

    def __init__(self, context: SearchContext, given: Mapping[str, Sequence[str]], today: date, never: Collection[str]):
        """`given` are the manifest's `values`."""
        self._random = context.sampler.random
        self._private = context.private
        self._given = given
        self._today = today
        self._breaks_lines = "line-breaks" not in never
        hints = context.sampler.hints
        self._literals = [text for text in hints.texts if text.isprintable() and len(text) < 40]
        self._numbers = [number for number in hints.numbers if abs(number) < 10**12]
        self._cells: list[tuple[str, str]] = []
        self._cells_like: dict[str, list[str]] = {}

    def learn_tables(self, tables: Value) -> None:
        rows = (row for each in tables.values() for row in each[:_MOST_ROWS]) if isinstance(tables, dict) else ()
        cells = (
            (column, plain_text(cell)) for row in rows for column, cell in row.items() if isinstance(cell, str | int)
        )
        self._cells = [each for each in dict.fromkeys(cells) if each[1].isprintable() and each[1] not in self._private]

    def careful(self, offer: Offer) -> dict[str, Value]:
        """What is most likely to be accepted."""
        filling: dict[str, Value] = {}
        for field in offer.fields:
            if given := self._given_for(field):
                filling[field.names[0]] = given[0]
            elif field.kind == "password" and (typed := self._password_in(offer, filling)):
                filling[field.names[0]] = typed
            elif _is_blank(field):
                filling[field.names[0]] = self._ordinary(field)
        return self.checked(offer, filling)

    def filling(self, offer: Offer, examples: Sequence[Mapping[str, Value]], typed: Sequence[str]) -> dict[str, Value]:
        """`typed` are the texts of the journey's earlier steps."""
        random, filling = self._random, self.careful(offer)
        if not offer.fields or random.random() < _SHARE_CAREFUL:
            return filling
        if examples and random.random() < _SHARE_FROM_AN_EXAMPLE:
            filling = dict(random.choice(examples))
        for field in random.choices(offer.fields, k=random.choice((1, 1, 1, 2, len(offer.fields)))):
            given = self._given_for(field)
            is_given = given and random.random() < _SHARE_OF_GIVEN_VALUES
            filling[field.names[0]] = random.choice(given) if is_given else self._any(field, typed)
        if (roll := random.random()) < _SHARE_WITH_A_GAP:
            filling.pop(random.choice(offer.fields).names[0], None)
        elif roll < _SHARE_WITH_A_GAP + _SHARE_UNTOUCHED:
            filling = {}
        return self.checked(offer, filling)

    def afresh(self, offer: Offer) -> dict[str, Value]:
        """A careful filling of every field, whatever it holds."""
        return self.careful(replace(offer, fields=tuple(replace(each, served="") for each in offer.fields)))

    def numbers(self, offer: Offer) -> dict[str, Value]:
        """A number in each line of text for which the manifest has no value."""
        free = (each for each in offer.fields if each.kind == "text" and not self._given_for(each))
        usual = self._random.random() < _SHARE_OF_USUAL_NUMBERS
        numbers = {each.names[0]: str(self._random.randint(1, 99)) if usual else self._number() for each in free}
        return self.checked(offer, {**self.careful(offer), **numbers})

    def awkward_variants(self, offer: Offer, accepted: Mapping[str, Value]) -> Iterator[dict[str, Value]]:
        """A filling that got through, with markup in its free texts, and with a 0, which PHP takes for empty."""
        free = [each for each in offer.fields if each.kind in ("text", "long text") and not self.is_numeric(each)]
        names = [each.names[0] for each in free if not self._given_for(each)]
        groups = [names, *([name] for name in names[:_MOST_VARIED] if len(names) > 1)] if names else []
        for group in groups:
            yield self.checked(offer, {**accepted, **dict.fromkeys(group, _MARKED_UP)})
        for name in names[:_MOST_VARIED]:
            yield self.checked(offer, {**accepted, name: "0"})

    @staticmethod
    def is_numeric(field: Field) -> bool:
        is_named_so = bool(_LIKE_A_NUMBER.search(" ".join(field.names)))
        return field.kind == "number" or is_named_so or exact_number(field.served) is not None

    def _given_for(self, field: Field) -> list[Value]:
        texts = [text for name, texts in self._given.items() if field.is_called(name) for text in texts]
        if field.kind == "flag":
            return [text.lower() in ("true", "yes", "on", "1") for text in texts]
        return [] if field.kind == "file" else [*texts]

    @staticmethod
    def _password_in(offer: Offer, filling: Mapping[str, Value]) -> Value:
        earlier = (filling.get(field.names[0]) for field in offer.fields if field.kind == "password")
        return next(filter(None, earlier), None)

    def _ordinary(self, field: Field) -> Value:
        random, names = self._random, " ".join(field.names)
        match field.kind:
            case "flag":
                return field.is_required or random.random() < 0.5
            case "choice" | "choices":
                # The first is often a prompt.
                return random.choice(field.options[1:] or field.options or [""])
            case "file":
                return random.choice(_UPLOADS[:2])
            case "time":
                return f"{random.randint(8, 17):02}:{random.choice((0, 30)):02}"
            case "password":
                return "Secret-12"
        word = random.choice(_WORDS)
        if field.kind == "email" or "mail" in names.lower():
            return f"{word.lower()}@example.com"
        if field.kind == "url" or re.search(r"(?i)url|website|homepage", names):
            return f"http://example.com/{word}"
        if field.kind == "date" or _LIKE_A_DATE.search(names):
            return (self._today + timedelta(random.choice((0, 1, 2, 7, 30, -1, -30)))).isoformat()
        if self.is_numeric(field):
            return str(random.choice((1, 2, 3, 5, random.randint(1, 30))))
        return f"{word} {random.choice(_WORDS)} {random.choice(_WORDS)}" if field.kind == "long text" else word

    def _any(self, field: Field, typed: Sequence[str]) -> Value:
        random, roll = self._random, self._random.random()
        match field.kind:
            case "flag":
                return random.random() < 0.5
            case "choice":
                return random.choice(field.options or [""])
            case "choices":
                return [option for option in field.options if random.random() < 2 / (len(field.options) + 2)]
            case "file":
                return random.choice(_UPLOADS) if roll < 0.7 else None
        ordinary = self._ordinary(field)
        if roll < (0.7 if self.is_numeric(field) else 0.1):
            return self._number()
        if roll < 0.35 and (known := [*typed, *self._stored_like(field)]):
            text = random.choice(known)
            return random.choice((text, text, text.swapcase(), f" {text} ", text[: len(text) // 2 + 1]))
        if roll < 0.42 and self._literals:
            return random.choice(self._literals)
        if roll < 0.52:
            sizes = [int(each) + more for each in self._numbers if 1 < each < 2000 for more in (0, 1)]
            return ("lorem ipsum " * 200)[: random.choice(sizes if sizes and random.random() < 0.6 else _LENGTHS)]
        if roll < 0.6 and field.kind == "long text" and self._breaks_lines:
            return f"{ordinary}\n\n{random.choice(AWKWARD_TEXTS)}\n"
        return random.choice(_ODD_TEXTS) if roll < 0.92 else ordinary

    def _number(self) -> str:
        if self._numbers and self._random.random() < 0.5:
            return plain_text(self._random.choice(self._numbers) + self._random.choice((0, 0, 1, -1)))
        return self._random.choice(_NUMBERS)

    def _stored_like(self, field: Field) -> list[str]:
        """The cells of columns with a like name. A search box has none, and takes any."""
        name = field.names[0].lower()
        if name not in self._cells_like:
            alike = [cell for column, cell in self._cells if are_names_alike(name, column)]
            self._cells_like[name] = alike or [cell for _, cell in self._cells]
        return self._cells_like[name]

    def checked(self, offer: Offer, filling: Mapping[str, Value]) -> dict[str, Value]:
        """With only the offer's fields, and with an ordinary value where one could not be sent."""
        return dict(self._sendable(offer, filling))

    def _sendable(self, offer: Offer, filling: Mapping[str, Value]) -> Iterator[tuple[str, Value]]:
        for field in offer.fields:
            name = field.names[0]
            if filling.get(name) is None and not (field.is_required and _is_blank(field)):
                continue
            tries = (filling.get(name), self._ordinary(field), field.least, field.most)
            value = next((each for each in tries if _can_be_sent(field, each)), None)
            if value is not None and value != field.served:
                yield name, value[: field.longest] if isinstance(value, str) else value


def _is_blank(field: Field) -> bool:
    if field.kind == "choice" and field.served:
        return not re.search(r"\w", field.served[0]) or bool(
            re.match(r"(?i)\W*(select|choose|please)", field.served[0])
        )
    return not field.served


def _can_be_sent(field: Field, value: Value) -> bool:
    match field.kind:
        case "flag":
            return isinstance(value, bool) and (value or not field.is_required)
        case "choice":
            return value in field.options
        case "choices":
            return all(each in field.options for each in (value if isinstance(value, list) else [value]))
        case "file":
            return isinstance(value, dict)
    if not isinstance(value, str) or not value:
        return value == "" and not field.is_required
    match field.kind:
        case "number":
            number, least, most = map(exact_number, (value, field.least, field.most))
            if number is None or value != value.strip():
                return False
            return (least is None or least <= number) and (most is None or number <= most)
        case "date":
            return bool(re.fullmatch(r"\d{4}-\d\d-\d\d", value)) and field.least <= value <= (field.most or value)
        case "time":
            return bool(re.fullmatch(r"\d\d:\d\d", value))
        case "email":
            return bool(re.fullmatch(r"[\w.+'&%-]+@[\w.-]+", value, re.ASCII))
        case "url":
            return bool(re.fullmatch(r"\w+:\S+", value))
    return True
