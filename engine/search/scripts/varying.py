"""Makes values of the same type as an example: near it, or quite new."""

import re
from collections.abc import Sequence
from datetime import date

from modernize.engine.values.dates import awkward_day
from modernize.engine.values.sampling import AWKWARD_TEXTS, Sampler
from modernize.formats.scripts import COLLECTIONS, Term, literal

_WORDS = ("a", "b", "ab", "A", "Ab", "x", "abc", "a b", "foo", "Foo Bar", "1", "42", "a1", "a.b", "a-b", "a_b", "a,b")
_ODD_TEXTS = ("", " ", " a ", "\n", "a\nb", "\t", "0", "-1", "1.5", "ABC", *AWKWARD_TEXTS[:2], "it's", '"a"')
BEYOND_ASCII = ("é", "Zoë", "ß", "日本")
_ESCAPES = ("\\{:03}", "\\{:03o}", "\\x{:02x}", "%{:02X}", "&#{};", "\\u{:04x}")
"""How formats write a character by its code."""
_CODES = (0, 10, 32, 34, 65, 92, 127, 128, 200, 255)
_MARKS = " .,:;-_/\\\"'()[]{}<>*?+=#@!%&|\n0aA"
_NUMBER = re.compile(r"\d{1,12}")
_TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
_LENGTHS = (0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 9)
_LONGEST_TEXT, _MOST_ITEMS = 20_000, 60
_DAYS = ("datetime:date", "datetime:datetime")


class Varier:
    """Its numbers are mostly small, since a library takes many of them for sizes."""

    def __init__(self, sampler: Sampler) -> None:
        self._random = sampler.random
        self._texts = [each for each in sampler.hints.texts if len(each) < 30] or ["a"]
        self._numbers = [float(each) for each in sampler.hints.numbers if abs(each) <= 10**6] or [1.0]

    def fresh(self, term: Term, depth: int = 0) -> Term:
        """Only the type is kept, and the keys of a dict that stands for a record."""
        random, kind = self._random, term.kind
        if kind in ("list", "set") or (kind in COLLECTIONS and term.label == "any"):
            length = random.choice(_LENGTHS[: 7 if depth else None]) if term.parts else 0
            items = [self.fresh(random.choice(term.parts), depth + 1) for _ in range(length)]
            if length > 2 and kind == "list" and random.random() < 0.4:
                items[random.randrange(length)] = random.choice(items)
            return Term(kind, None, tuple(items))
        if kind == "dict":
            return term.with_parts(pair.with_at((1,), self.fresh(pair.parts[1], depth + 1)) for pair in term.parts)
        if kind == "call":
            return self._made(term, is_fresh=True)
        if kind in ("tuple", "pair", "keyword"):
            return term.with_parts(self.fresh(each, depth + 1) for each in term.parts)
        return self._literal(term, ())

    def near(self, term: Term, others: Sequence[Term] = ()) -> Term:
        """With one small change. `others` are more examples, from which a part may come."""
        random, kind, parts = self._random, term.kind, list(term.parts)
        if kind == "call":
            return self._made(term, is_fresh=False)
        if kind not in (*COLLECTIONS, "pair", "keyword") or not parts:
            return self._literal(term, [each.label for each in others if each.kind == kind] or [term.label])
        at, roll = random.randrange(len(parts)), random.random()
        if kind == "pair":
            at = int(roll > 0.15)
        if kind in ("pair", "keyword") or roll < (0.9 if kind == "tuple" else 0.5):
            parts[at] = self.near(parts[at], parts)
        elif roll < 0.7 or len(parts) >= _MOST_ITEMS:
            del parts[at : at + random.choice((1, 1, len(parts)))]
        elif roll < 0.92:
            parts.insert(random.randint(0, len(parts)), self.near(parts[at]) if roll < 0.85 else parts[at])
        else:
            random.shuffle(parts)
        return term.with_parts(parts)

    def _made(self, term: Term, *, is_fresh: bool) -> Term:
        """For a value that a call makes, such as a date."""
        random, (maker, *arguments) = self._random, term.parts
        if maker.label in _DAYS and len(arguments) >= 3:
            day = self._day()
            moment = [random.choice((0, 12, 23, random.randrange(24))), *random.choices((0, 30, 59, 7), k=2)]
            numbers = [day.year, day.month, day.day, *moment][: min(len(arguments), 6)]
            return term.with_parts([maker, *map(literal, numbers), *arguments[6:]])
        if maker.label == "decimal:Decimal":
            places = random.choice((0, 1, 2, 2, 2, 3))
            return term.with_parts([maker, literal(f"{self._float():.{places}f}")])
        if maker.label == "numpy:array" and arguments and any(row.kind == "list" for row in arguments[0].parts):
            row = arguments[0].parts[0]
            rows = (row.with_parts(map(self.fresh, row.parts)) for _ in range(random.randint(1, 3)))
            return term.with_parts([maker, Term("list", None, tuple(rows)), *arguments[1:]])
        changeable = len(arguments[:1]) if maker.label in ("numpy:array", "re:compile") else len(arguments)
        for at in range(changeable) if is_fresh else random.sample(range(changeable), min(changeable, 1)):
            arguments[at] = self.fresh(arguments[at]) if is_fresh else self.near(arguments[at])
        return term.with_parts([maker, *arguments])

    def _day(self) -> date:
        random = self._random
        day = date.fromordinal(random.randint(date(2019, 1, 1).toordinal(), date(2030, 12, 31).toordinal()))
        return awkward_day(random, day.year) if random.random() < 0.4 else day

    def holding(self, term: Term, text: str) -> Term:
        """A text of that kind that is the other, or starts with it, ends with it or holds it."""
        own = self._random.choice((term.label, *_WORDS[:3]))
        return Term(term.kind, self._random.choice((text, text, text + own, text + own, own + text, own + text + own)))

    def _literal(self, term: Term, examples: Sequence[object]) -> Term:
        """With no examples, it is quite new."""
        random, value = self._random, term.label
        is_near = bool(examples) and random.random() < 0.7
        match term.kind:
            case "bool":
                return Term("bool", not value if examples else random.random() < 0.5)
            case "int" if is_near:
                moves = (value + 1, value - 1, value + 1, value - 1, -value, value * 2, value // 2, value * 10, 0)
                return Term("int", random.choice(moves))
            case "int":
                return Term("int", self._integer())
            case "float" if is_near and abs(value) < 1e15:
                return Term("float", random.choice((value + 1, -value, value / 2, value * 10, value + self._float())))
            case "float":
                return Term("float", self._float())
            case "str" | "unicode":
                text = self._edited(value, str(random.choice(examples))) if examples else self._text()
                return Term(term.kind, text[:_LONGEST_TEXT])
            case "bytes":
                return Term("bytes", self._bytes(value if examples else self._text().encode()))
        return term

    def _integer(self) -> int:
        random, roll = self._random, self._random.random()
        if roll < 0.5:
            return random.choice((0, 1, 1, 2, 2, 3, 3, 4, 5))
        if roll < 0.6:
            return -random.choice((1, 1, 2, 3, 10, 100))
        if roll < 0.75:
            return int(random.choice(self._numbers)) + random.choice((0, 0, 1, -1))
        return random.randint(0, random.choice((12, 12, 100, 100, 1000, 20_000)))

    def _float(self) -> float:
        random, roll = self._random, self._random.random()
        if roll < 0.35:
            # Exact in binary, so that a product of it can be an exact half.
            return self._integer() % 50 + random.randrange(1, 256, 2) / (1 << random.randint(1, 8)) % 1
        if roll < 0.5:
            return float(random.choice(self._numbers))
        return round(self._integer() + random.random() * (roll < 0.85), random.choice((1, 2, 2, 3, 6)))

    def _text(self) -> str:
        random, roll = self._random, self._random.random()
        if roll < 0.45:
            return random.choice(_WORDS)
        if roll < 0.6:
            return random.choice(self._texts)
        if roll < 0.75:
            return random.choice(_ODD_TEXTS)
        return self._edited(random.choice(_WORDS), random.choice(_WORDS))

    def _piece(self) -> str:
        random, roll = self._random, self._random.random()
        if roll < 0.3:
            return random.choice(_ESCAPES[: random.choice((1, None))]).format(random.choice(_CODES))
        if roll < 0.34:
            return random.choice(BEYOND_ASCII)
        return random.choice(random.choice((_MARKS, _MARKS, self._texts, _WORDS)))

    def _edited(self, text: str, other: str) -> str:
        random, roll = self._random, self._random.random()
        if roll < 0.25 and (numbers := list(_NUMBER.finditer(text))):
            found = random.choice(numbers)
            new = random.choice((int(found[0]) + 1, int(found[0]) - 1, abs(self._integer()), 0, int(found[0]) * 10))
            digits = str(abs(new)).zfill(len(found[0]) * found[0].startswith("0"))
            return text[: found.start()] + digits + text[found.end() :]
        tokens, theirs = _TOKEN.findall(text), _TOKEN.findall(other) or [""]
        at = random.randint(0, len(tokens))
        head, own, tail = "".join(tokens[:at]), "".join(tokens[at : at + 1]), "".join(tokens[at + 1 :])
        edits = (
            head + self._piece() + own + tail,
            head + self._piece() + own + tail,
            head + self._piece() + tail,
            head + random.choice(theirs) + tail,
            head + "".join(theirs[random.randrange(len(theirs)) :]),
            head + tail,
            head + random.choice((own * 2, own.swapcase(), own[:-1], own * 70)) + tail,
            random.choice((head, own + tail, text.upper(), f" {text} ", text * 2, self._text())),
        )
        return random.choice(edits)

    def _bytes(self, data: bytes) -> bytes:
        random = self._random
        at, byte = random.randint(0, len(data)), bytes([random.choice((*_CODES, 1, random.randrange(256)))])
        edits = (data[:at] + byte + data[at + 1 :], data[:at] + byte + data[at:], data[:at] + data[at + 1 :], data[:at])
        return random.choice((edits[0], edits[0], *edits, data))
