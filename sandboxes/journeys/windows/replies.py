"""What a host says of a program's windows after a step. The program shares its process, so none of it is trusted."""

import json
from collections import Counter

from pydantic import BaseModel, JsonValue

from modernize.formats.journeys import TIMERS, WAIT, Field, FieldKind, Offer
from modernize.formats.values import Value

_MOST_ALIKE = 12
"""Rows of a list that the search is offered, with the last. A saved case may name any."""
_LISTS = ("row", "option", "double-click", "right-click")


class _Field(BaseModel):
    """As `formats.journeys.Field`."""

    names: tuple[str, ...]
    kind: FieldKind
    served: str | tuple[str, ...]
    label: str
    options: tuple[str, ...] = ()


class WindowReply(BaseModel):
    """A reply, less its `error`."""

    windows: dict[str, dict[str, JsonValue]] = {}
    dialogs: list[JsonValue] = []
    offers: list[tuple[str, str, str, int, bool]] = []
    """Each with its kind, its label, its window, the position of its form, and whether it is compared."""
    forms: list[list[_Field]] = []
    is_offered: bool = True
    has_ended: bool = False
    has_timers: bool = False
    picture: str = ""

    @classmethod
    def of(cls, reply: dict[str, Value]) -> "WindowReply":
        """One that makes no sense counts as none."""
        own = {name: value for name, value in reply.items() if name in cls.model_fields and name != "error"}
        try:
            # Half of a surrogate pair cannot be stored.
            text = json.dumps(own or {"has_ended": True}, ensure_ascii=False).encode(errors="replace")
            return cls.model_validate_json(text)
        except (ValueError, TypeError):
            return cls(has_ended=True)

    def all_offers(self) -> list[Offer]:
        forms = {
            number: tuple(Field(**vars(field)) for field in form if field.names)
            for number, form in enumerate(self.forms)
        }
        totals, numbers = Counter(each[:2] for each in self.offers), Counter[tuple[str, str]]()
        offers = []
        for kind, label, place, form, is_compared in self.offers:
            numbers[kind, label] += 1
            number, sort = numbers[kind, label], f"{kind} {label} in {place}"
            if kind in _LISTS and _MOST_ALIKE < number < totals[kind, label]:
                continue
            target = TIMERS if kind == WAIT and self.has_timers else f"{sort} {number}"
            offers.append(Offer(kind, label, number, target, sort, fields=forms.get(form, ()), is_compared=is_compared))
        return offers

    def shown(self) -> Value:
        """The channel `windows`. Python 2 sends each window's parts in no order."""
        return {name: _in_order(self.windows[name]) for name in sorted(self.windows)}

    def held(self) -> Value:
        """What the windows show, less what a person could have typed."""
        return [
            part
            for window in self.windows.values()
            for part in window.values()
            if not (isinstance(part, dict) and "content" in part and "state" not in part)
        ]


def _in_order(window: dict[str, Value]) -> dict[str, Value]:
    order = window["order"] if isinstance(window.get("order"), list) else []
    names = dict.fromkeys(["title", *map(str, order), *sorted(window)])
    return {name: window[name] for name in names if name in window}
