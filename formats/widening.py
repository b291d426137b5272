"""Gives an operation's texts and lists all that its bindings can carry, less what `never` rules out."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from modernize.formats.binary import Bytes
from modernize.formats.carriers import Carrier, carriers_of
from modernize.formats.domains import Arrays, Domain, Either, Extra, Objects, Seldom, Strings
from modernize.formats.lengths import has_maximum, usual_limit
from modernize.formats.operations import CheckedOperation
from modernize.formats.unusual import Unusual

KIND_OF_EXTRA: dict[Extra, Unusual] = {"tabs": "line-breaks", "line-breaks": "line-breaks", "not-utf8": "not-utf8"}


def widened(inputs: Objects, operation: CheckedOperation, never: Collection[str]) -> Objects:
    carriers = carriers_of(operation)
    fields = {
        name: _widened(domain, [each for each in carriers if name in each.words], never, 0)
        for name, domain in inputs.fields.items()
    }
    return replace(inputs, fields=fields)


def _widened(domain: Domain, carriers: Sequence[Carrier], never: Collection[str], arrays_around: int) -> Domain:
    match domain:
        case Objects(fields):
            inner = {
                name: _widened(field, _of_field(carriers, name, fields), never, arrays_around)
                for name, field in fields.items()
            }
            return replace(domain, fields=inner)
        case Seldom(kind="unlike-samples") if domain.kind in never:
            return _widened(domain.usual, carriers, never, arrays_around)
        case Either(options):
            return replace(domain, options=[_widened(each, carriers, never, arrays_around) for each in options])
        case Arrays(items):
            items = _widened(items, [each.for_items_of(domain) for each in carriers], never, arrays_around + 1)
            array = replace(domain, items=items, room=_room(domain, carriers, arrays_around))
            return replace(array, most=usual_limit(array)) if _is_kept_short(array, never) else array
        case Strings():
            text = replace(domain, extras=_extras(domain, carriers, never), room=_room(domain, carriers, arrays_around))
            return replace(text, longest=usual_limit(text)) if _is_kept_short(text, never) else text
        case Bytes():
            refused = bytes(sorted({byte for each in carriers for byte in each.refused}))
            data = replace(domain, refused=refused, room=_room(domain, carriers, arrays_around))
            return replace(data, longest=usual_limit(data)) if _is_kept_short(data, never) else data
    return domain


def _of_field(carriers: Sequence[Carrier], name: str, names: Collection[str]) -> list[Carrier]:
    """Less those that pick other fields of the object."""
    return [
        each
        for each in carriers
        if not each.picks_fields or name in each.words or not any(other in each.words for other in names)
    ]


def _extras(domain: Strings, carriers: Sequence[Carrier], never: Collection[str]) -> frozenset[Extra]:
    if domain.pattern or domain.longest == 0 or not carriers:
        return frozenset()
    carried = frozenset.intersection(*(each.extras for each in carriers))
    if domain.is_field:
        carried &= {"not-utf8"}
    return frozenset(extra for extra in carried if KIND_OF_EXTRA[extra] not in never)


def _room(domain: Arrays | Strings | Bytes, carriers: Sequence[Carrier], arrays_around: int) -> int | None:
    rooms = [each.room for each in carriers if each.room is not None]
    is_stored = any(each.fixed_from is not None and arrays_around >= each.fixed_from for each in carriers)
    if is_stored and not has_maximum(domain):
        rooms.append(usual_limit(domain))
    return min(rooms, default=None)


def _is_kept_short(domain: Arrays | Strings | Bytes, never: Collection[str]) -> bool:
    return "long" in never and not has_maximum(domain)
