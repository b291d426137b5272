"""Maps the fields of one interface to those of another, and writes the expression that turns one into the other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from modernize.formats.pictures import parse_picture
from modernize.languages.interfaces.names import best_pairs, likeness, member_of, words
from modernize.languages.interfaces.shapes import DEEPEST, NARROWED, NUMBERS, Shape

_TRUE_CODES = {"Y": "N", "T": "F", "1": "0", "YES": "NO", "TRUE": "FALSE", "J": "N"}
_SMALL_UNITS = {"cents", "pence", "pennies"}
_LONG = 90
"""A longer dict gets a line for each entry, since with its key in front it would not fit the manifest's width."""


@dataclass(eq=False)
class Slot:
    """A field, at any depth short of the next array."""

    expression: str
    shape: Shape
    name: str
    group: str = ""


@dataclass
class Link:
    """A field that there is, and the wanted one that it is taken for."""

    source: Slot
    target: Slot
    is_by_name: bool
    items: "FieldMapping | None" = None


def _children(shape: Shape) -> dict[str | int, Shape]:
    if shape.kind == "object":
        return dict(shape.fields.items())
    return dict(sorted(shape.positions.items())) if shape.kind == "array" else {}


def slots_of(expression: str, shape: Shape, name: str, group: str = "", depth: int = DEEPEST) -> Iterator[Slot]:
    """The shape itself comes first."""
    yield Slot(expression, shape, name, group)
    if not depth:
        return
    for key, part in _children(shape).items():
        inner = key if isinstance(key, str) else part.name
        yield from slots_of(member_of(expression, key), part, inner, name, depth - 1)


def _flag_codes(shape: Shape) -> tuple[str, str] | None:
    texts = {value.strip() for value in shape.values if isinstance(value, str)} - {""}
    codes = next((pair for pair in _TRUE_CODES.items() if texts and texts <= set(pair)), None)
    return codes or (("Y", "N") if not texts and shape.picture and parse_picture(shape.picture).size == 1 else None)


def _places(shape: Shape) -> int:
    return parse_picture(shape.picture).places if shape.picture else 0


def _fits(source: Slot, target: Slot) -> bool:
    have, want = source.shape.kind, target.shape.kind
    if not have or not want:
        return bool(want or not _children(source.shape) or likeness(source.name, target.name))
    if _children(source.shape) or _children(target.shape):
        return False
    if want == "boolean":
        return have in ("boolean", "integer") or (have == "string" and _flag_codes(source.shape) is not None)
    if want == "integer" and target.shape.declared and _places(source.shape) > 0:
        return bool(_SMALL_UNITS & set(words(target.name)))
    if want == "date" and source.shape.picture:
        return parse_picture(source.shape.picture).size == (8 if have == "integer" else 10)
    if want == "string" and (choices := target.shape.limits.get("enum")) and source.shape.picture:
        known = {str(value).strip() for value in source.shape.values} - {""}
        width = parse_picture(source.shape.picture).size
        return bool(known & set(choices)) if known else all(len(str(choice)) <= width for choice in choices)
    if "array" in (have, want) or "object" in (have, want):
        return have == want
    return (have in NUMBERS) == (want in NUMBERS) or have in NUMBERS or not source.shape.picture


def _same_sort(source: Slot, target: Slot) -> bool:
    have, want = source.shape.kind, target.shape.kind
    return _fits(source, target) and (not want or want == "boolean" or (have in NUMBERS) == (want in NUMBERS))


class FieldMapping:
    """Which field of one interface stands for which of another.

    `targets` are what is wanted, and `sources` what there is. Both come from `slots_of`.
    """

    def __init__(
        self, sources: Sequence[Slot], targets: Sequence[Slot], depth: int = 0, *, of_results: bool = False
    ) -> None:
        self._of_results = of_results
        self._sources = {slot.expression: slot for slot in sources}
        self._targets = targets
        self.variable = f"item{depth + 1 if depth else ''}"
        leaves = [slot for slot in sources if not _children(slot.shape)]
        wanted = [slot for slot in targets if not _children(slot.shape)]
        firsts = Counter(word for slot in leaves for word in words(slot.name)[:1] if len(words(slot.name)) > 1)
        self._prefixes = {word for word, count in firsts.items() if count > 1 and count * 2 >= len(leaves)}
        pairs = best_pairs(sources, wanted, self._score)
        self.links = [Link(source, target, True) for source, target in pairs]
        self._link_by_order(leaves, wanted)
        for link in self.links:
            old, new = link.source.shape, link.target.shape
            if old.kind == new.kind == "array" and old.items and new.items and depth < DEEPEST:
                own, ported = (list(slots_of(self.variable, each, "item")) for each in (old.items, new.items))
                link.items = FieldMapping(own, ported, depth + 1, of_results=of_results)
        linked = {link.source.expression for link in self.links}
        self.unused = [slot for slot in leaves if not any(_is_within(slot.expression, each) for each in linked)]
        self.unfilled = [slot for slot in wanted if not self._link_to(slot.shape)]

    def _score(self, source: Slot, target: Slot) -> float:
        # Results of one name are compared even where one has lost its decimals, which may be the very fault.
        are_numbers = source.shape.kind in NUMBERS and target.shape.kind in NUMBERS
        is_same_result = self._of_results and are_numbers and likeness(source.name, target.name) == 1
        if not (is_same_result or _fits(source, target)):
            return 0
        parts = words(source.name)
        bare = "_".join(parts[1:]) if parts[1:] and parts[0] in self._prefixes else source.name
        spellings = (source.name, target.name), (bare, target.name), (bare, f"{target.group}_{target.name}")
        best = max(likeness(*pair) for pair in (*spellings, (f"{source.group}_{bare}", target.name)))
        # The group and the exact spelling only settle a tie.
        return best and best + 0.1 * likeness(source.group, target.group) + 0.05 * (source.name == target.name)

    def _link_by_order(self, leaves: list[Slot], wanted: list[Slot]) -> None:
        """What is left of one sort goes in order, if as many are left on each side."""
        for sorts in (("array",), NUMBERS, ("decimal", "number"), ("string", "boolean", "date", ""), None):
            taken = [link.source.expression for link in self.links]
            counters = [link.source.shape.counter for link in self.links]
            left = [slot for slot in leaves if not any(_is_within(slot.expression, each) for each in taken)]
            left = [slot for slot in left if slot.shape not in counters and (not sorts or slot.shape.kind in sorts)]
            right = [
                slot for slot in wanted if not self._link_to(slot.shape) and (not sorts or slot.shape.kind in sorts)
            ]
            if len(left) == len(right) and all(map(_same_sort, left, right)):
                self.links += [Link(source, target, False) for source, target in zip(left, right, strict=True)]

    def _link_to(self, target: Shape) -> Link | None:
        return next((link for link in self.links if link.target.shape is target), None)

    def every(self) -> "Iterator[FieldMapping]":
        yield self
        for link in self.links:
            if link.items:
                yield from link.items.every()

    def by_order(self) -> list[str]:
        links = (link for mapping in self.every() for link in mapping.links if not link.is_by_name)
        return [f"{link.source.name} is {link.target.name}" for link in links if link.target.name not in ("", "item")]

    def expression_of(self, shape: Shape | None) -> str | None:
        return next((slot.expression for slot in self._sources.values() if slot.shape is shape), None)

    def argument(self, target: Shape, *, is_python: bool) -> str | None:
        """What to give for a parameter or a part of a request. It narrows the sources to what the target takes."""
        if link := self._link_to(target):
            if link.items and (item := link.items.argument(target.item(), is_python=is_python)):
                return _each(item, self.variable, self._used_entries(link))
            return link.source.expression if target.kind == "array" else _given(link, is_python)
        parts = {key: self.argument(part, is_python=is_python) for key, part in _children(target).items()}
        return self._whole(target, parts, is_subset_enough=not target.declared)

    def _used_entries(self, link: Link) -> str:
        counter = link.source.shape.counter
        count = None if any(each.source.shape is counter for each in self.links) else self.expression_of(counter)
        return f"{link.source.expression}[:{count}]" if count else link.source.expression

    def results(self, target: Shape) -> tuple[str, str] | None:
        """For each side, what the two have in common, in the target's form."""
        if link := self._link_to(target):
            old, new = link.source.expression, link.target.expression
            if not link.items:
                return _comparable(link)
            if not (item := link.items.results(target.item())):
                return None
            if item == (self.variable, self.variable) and not link.items.unused:
                return old, new
            # A table has all its entries, and a list only those in use.
            tests = [f" if any([{', '.join(leaves)}])" for leaves in zip(*link.items._tested(), strict=True)]
            old_test, new_test = tests or ("", "")
            return _each(item[0], self.variable, old, old_test), _each(item[1], self.variable, new, new_test)
        parts = {key: self.results(part) for key, part in _children(target).items()}
        old_whole = self._whole(target, {key: pair and pair[0] for key, pair in parts.items()}, is_subset_enough=False)
        if old_whole is None:
            return None
        own = next(slot.expression for slot in self._targets if slot.shape is target)
        is_as_it_is = all(pair and pair[1] == member_of(own, key) for key, pair in parts.items())
        return old_whole, own if is_as_it_is else display({key: pair[1] for key, pair in parts.items() if pair})

    def _tested(self) -> list[tuple[str, str]]:
        return [_comparable(link) for link in self.links if not link.items]

    def _whole(self, target: Shape, parts: dict[str | int, str | None], *, is_subset_enough: bool) -> str | None:
        given = {key: part for key, part in parts.items() if part}
        if not given:
            return None
        for slot in self._sources.values():
            own = _children(slot.shape)
            is_mirror = all(part == member_of(slot.expression, key) for key, part in given.items())
            if is_mirror and (is_subset_enough or own.keys() == given.keys()):
                return slot.expression
        return display(given)


def _is_within(expression: str, outer: str) -> bool:
    return expression == outer or expression.startswith((f"{outer}.", f"{outer}["))


def display(parts: dict[str, str] | dict[str | int, str]) -> str:
    """The expression for a dict of these parts, or for a list if they go by number."""
    if all(isinstance(key, int) for key in parts):
        return f"[{', '.join(parts.values())}]"
    entries = [f"{key!r}: {part}" for key, part in parts.items()]
    if len(line := "{" + ", ".join(entries) + "}") <= _LONG and "\n" not in line:
        return line
    return "{\n" + "".join("    " + entry.replace("\n", "\n    ") + ",\n" for entry in entries) + "}"


def _each(item: str, variable: str, array: str, test: str = "") -> str:
    return array if item == variable and not test else f"[{item} for {variable} in {array}{test}]"


def _given(link: Link, is_python: bool) -> str:
    source, target, expression = link.source.shape, link.target.shape, link.source.expression
    have, want = source.kind, target.kind
    if want == "boolean" and have != "boolean":
        codes = _flag_codes(source) if have == "string" else (1, 0)
        assert codes
        source.limits["enum"] = [codes[1], codes[0]]
        return f"{expression} == {codes[0]!r}"
    if want == "integer" and _places(source) > 0 and _SMALL_UNITS & set(words(link.target.name)):
        return f"int({expression} * 100)"
    if want == "date" and have != "date":
        source.limits |= {"type": "date", "minimum": "1950-01-01", "maximum": "2049-12-31"}
        return expression
    if want == "string" and have in NUMBERS:
        return f"str({expression})"
    _narrow(source, target)
    if is_python and have == "decimal" and (want == "number" or (not target.declared and "with float" in target.uses)):
        return f"float({expression})"
    return f"truncate({expression}, 0)" if is_python and (have, want) == ("integer", "decimal") else expression


def _narrow(source: Shape, target: Shape) -> None:
    """Keeps to what the target accepts, where that is less than the source's picture holds."""
    if not source.picture:
        return
    picture, limits = parse_picture(source.picture), {}
    for key, limit in target.limits.items():
        if picture.is_numeric and key in ("minimum", "maximum"):
            if picture.minimum < Decimal(str(limit)) < picture.maximum:
                limits[key] = limit
        elif key == "enum":
            held: list[int | str]
            if picture.is_numeric:
                held = [each for each in limit if type(each) is int and picture.minimum <= each <= picture.maximum]
            else:
                held = [each for each in limit if isinstance(each, str) and len(each) <= picture.size]
            if held:
                limits[key] = held
        elif picture.is_numeric or (key, limit) == ("maxLength", picture.size):
            continue
        elif key == "pattern" or (key.endswith("Length") and 0 < limit <= picture.size):
            limits[key] = limit
    source.limits |= limits
    if limits:
        source.used_as(NARROWED)


def _comparable(link: Link) -> tuple[str, str]:
    source, target = link.source.shape, link.target.shape
    old, new = link.source.expression, link.target.expression
    if target.kind == "boolean" and source.kind != "boolean":
        codes = _flag_codes(source) if source.kind == "string" else None
        return f"{old} == {codes[0]!r}" if codes else f"{old} != 0", new
    if target.kind == "date" and source.kind == "integer":
        return old, f"(int({new}[:4] + {new}[5:7] + {new}[8:10]) if {new} else 0)"
    if _places(source) > 0 and _SMALL_UNITS & set(words(link.target.name)):
        old = f"{old} * 100"
    if target.nullable:
        new = f"({new} or 0)" if source.kind in NUMBERS else f"({new} or '')"
    return old, new
