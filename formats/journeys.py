"""What a side offers a person after a step of a journey, and the step that takes one offer up.

Nothing here is particular to web pages. A window or a terminal's screen has offers of its own kinds.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from modernize.formats.manifest import Journey
from modernize.formats.values import Value

BOOKMARK = "bookmark"
WAIT, TIMERS = "wait", "timers"
"""The kind of offer that lets time pass, and its target while the program has something planned."""

FieldKind: TypeAlias = Literal[
    "text", "long text", "password", "number", "email", "url", "date", "time", "flag", "choice", "choices", "file"
]


@dataclass(frozen=True)
class Field:
    """Something that a person fills in before taking an offer up."""

    names: tuple[str, ...]
    """All by which a step may refer to it, the most telling first. No other field of its offer has one of them."""
    kind: FieldKind
    served: Value = ""
    """What it holds if it is left alone: a text, a flag's state, or the wording of the options that are chosen."""
    options: tuple[str, ...] = ()
    label: str = ""
    is_required: bool = False
    longest: int | None = None
    least: str = ""
    most: str = ""
    """With `least`, the bounds of a number or a date."""
    is_compared: bool = True
    """False in a part that the manifest ignores."""

    def is_called(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.names)


@dataclass(frozen=True)
class Offer:
    """One thing that a person could do next, such as following a link or pressing a form's button."""

    kind: str
    label: str
    number: int = 1
    """Among those of its kind that have its label."""
    target: str = ""
    """Offers with the same one do the same."""
    sort: str = ""
    """Offers with the same one do the same to different things, as the links that edit each row of a list do."""
    address: str = ""
    """The label of a bookmark that leads to the same, if a person could keep one."""
    fields: tuple[Field, ...] = ()
    has_token: bool = False
    """It sends one that a page of another site could not know."""
    is_compared: bool = True
    """False in a part that the manifest ignores."""

    @property
    def key(self) -> tuple[str, str, int]:
        return self.kind, self.label, self.number

    def field(self, name: str) -> Field | None:
        return next((each for each in self.fields if each.is_called(name)), None)

    def __str__(self) -> str:
        fields = ", ".join(each.label or each.kind for each in self.fields if each.is_compared)
        return f'{self.kind} "{self.label}"' + (f" with {fields}" if fields else "")


def bookmarks_of(journey: Journey | None) -> list[Offer]:
    """They are on offer after every step, and are the same for both sides."""
    paths = journey.bookmarks if journey else ()
    return [Offer(BOOKMARK, path, target=path, sort=f"bookmark {path}", is_compared=False) for path in paths]


def bookmark_in(inputs: Mapping[str, Value]) -> str | None:
    """A step may open any address of the site, and not only those that the manifest lists."""
    return inputs["label"] if inputs.get("offer") == BOOKMARK and inputs["label"].startswith("/") else None


def key_of(inputs: Mapping[str, Value]) -> tuple[str, str, int]:
    """Of the offer that a step with these inputs takes up."""
    return inputs["offer"], inputs["label"], inputs.get("number", 1)


def listed(offers: Iterable[Offer]) -> list[str]:
    """The channel `offers`."""
    return sorted(str(offer) for offer in offers if offer.is_compared)


def described(inputs: Mapping[str, Value]) -> str:
    """A step in words, without its fields. The first step of a journey has no inputs."""
    if not inputs:
        return "the start"
    kind, label, number = key_of(inputs)
    return f'{kind} "{label}"' + (f" (number {number})" if number > 1 else "")


def in_common(offers: Sequence[Offer], others: Sequence[Offer]) -> list[Offer]:
    """The offers that the other side has too, each with the fields of both, under the names that both know."""
    theirs, shared = {other.key: other for other in others}, []
    for offer in offers:
        if other := theirs.get(offer.key):
            if offer.address != other.address:
                offer = replace(offer, address="")
            if offer.has_token and not other.has_token:
                offer = replace(offer, has_token=False)
            shared.append(replace(offer, fields=tuple(_shared_fields(offer, other))) if offer.fields else offer)
    return shared


def _shared_fields(offer: Offer, other: Offer) -> Iterator[Field]:
    """A field's last name is its position, which pairs those that are left if both offers have as many."""
    partners: dict[Field, tuple[str, Field]] = {}
    for names in (slice(-1), slice(-1, None) if len(offer.fields) == len(other.fields) else slice(0)):
        for field in offer.fields:
            taken = [partner for _, partner in partners.values()]
            for name in field.names[names]:
                if field not in partners and (partner := other.field(name)) and partner not in taken:
                    partners[field] = name, partner
    for field in filter(partners.__contains__, offer.fields):
        name, partner = partners[field]
        options = tuple(option for option in field.options if option in partner.options)
        yield replace(field, names=tuple(dict.fromkeys([name, *field.names])), options=options)
