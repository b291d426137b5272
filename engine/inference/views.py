"""Operations for CakePHP views. The old ones read nested arrays, and the new ones entities and result sets."""

from collections.abc import Iterator

from modernize.languages.interfaces.calls import INPUTS_ARE_GUESSED, join
from modernize.languages.interfaces.conversion import display
from modernize.languages.interfaces.draft import Draft, DraftOperation
from modernize.languages.interfaces.interfaces import Interfaces, View
from modernize.languages.interfaces.names import best_pairs, identifier, likeness, listed, member_of, snake
from modernize.languages.interfaces.schemas import schema_of
from modernize.languages.interfaces.shapes import DEEPEST, Shape

_SAME_VIEW = 0.9
"""Nearly the same name, since all the views of one controller share a word."""
_SAME_FIELD = 0.7
"""Allows for an abbreviation, but not for one shared word of two."""


def view_operations(legacy: Interfaces, port: Interfaces | None, draft: Draft) -> Iterator[DraftOperation]:
    pairs: list[tuple[View, View | None]] = [(view, None) for view in legacy.views]
    if port:
        pairs = list(best_pairs(legacy.views, port.views, lambda old, new: likeness(old.name, new.name), _SAME_VIEW))
    for view in legacy.views:
        if all(view is not old for old, _ in pairs):
            draft.obstacles[view.file] = "no template of the port fits it"
    for view, partner in pairs:
        yield _operation(view, partner)


def _operation(view: View, partner: View | None) -> DraftOperation:
    operation = DraftOperation(snake(view.name), {"legacy": {"view": view.name}})
    names: dict[str, str] = {}
    for key in view.variables.fields:
        names[key] = identifier(key, names.values())
    if view.helpers:
        operation.table("legacy")["helpers"] = view.helpers
    if list(names) != list(names.values()):
        operation.table("legacy")["variables"] = display(names)
    if partner:
        missing: list[str] = []
        own = {key: (names[key], shape) for key, shape in view.variables.fields.items()}
        variables = _fields(own, partner.variables, missing, 0)
        variables |= {key: "None" for key in partner.variables.fields if key not in variables}
        operation.table("modern")["view"] = partner.name
        if variables != {name: name for name in names.values()}:
            operation.table("modern")["variables"] = display(variables)
            operation.guess("The same data, in the form that the new template reads.", "modern", "variables")
        if missing:
            operation.guess(
                f"The old view reads nothing like {listed(missing)}, so the port gets no value for that.", "modern"
            )
    operation.table("inputs").update({names[key]: schema_of(shape) for key, shape in view.variables.fields.items()})
    if names:
        operation.guess(INPUTS_ARE_GUESSED, "inputs")
    return operation


def _depth(shape: Shape) -> str:
    return shape.kind if shape.kind in ("array", "object") else ""


def _fields(own: dict[str, tuple[str, Shape]], wanted: Shape, missing: list[str], depth: int) -> dict[str, str]:
    """An expression for each field that is wanted. The fields of `$post['Post']` count as those of `$post`."""
    offered = [(key, expression, shape) for key, (expression, shape) in own.items()]
    for key, expression, shape in list(offered):
        if depth and key[:1].isupper():
            offered += [(name, member_of(expression, name), part) for name, part in shape.fields.items()]

    def score(offer: tuple[str, str, Shape], key: str) -> float:
        fits = _depth(wanted.fields[key]) in (_depth(offer[2]), "") or not _depth(offer[2])
        return likeness(offer[0], key) * fits

    partners = {key: offer for offer, key in best_pairs(offered, list(wanted.fields), score, _SAME_FIELD)}
    left = [offer for offer in offered[: len(own)] if offer not in partners.values() and _depth(offer[2])]
    for key, shape in wanted.fields.items():
        alike = [offer for offer in left if _depth(offer[2]) == _depth(shape)]
        if key not in partners and len(alike) == 1 and not depth:
            partners[key] = left.pop(left.index(alike[0]))
    missing += [key for key in wanted.fields if key not in partners]
    return {
        key: _converted(*partners[key][1:], shape, missing, depth + 1)
        for key, shape in wanted.fields.items()
        if key in partners
    }


def _converted(expression: str, own: Shape, wanted: Shape, missing: list[str], depth: int) -> str:
    if depth < DEEPEST and own.kind == "array" and (wanted.items or "result set" in wanted.uses):
        variable = f"item{depth}"
        item = _converted(variable, own.item(), wanted.item(), missing, depth + 1)
        expression = expression if item == variable else f"[{item} for {variable} in {expression}]"
        return f"resultset({expression})" if "result set" in wanted.uses else expression
    if depth < DEEPEST and own.fields and wanted.fields:
        parts = _fields(
            {key: (member_of(expression, key), each) for key, each in own.fields.items()}, wanted, missing, depth
        )
        is_mirror = all(part == member_of(expression, key) for key, part in parts.items())
        models = [member_of(expression, key) for key in own.fields]
        model = next(
            (each for each in models if all(part == member_of(each, key) for key, part in parts.items())), None
        )
        made = expression if is_mirror else model or display(parts)
        return f"entity({made})" if "instance" in wanted.uses else made
    if not _depth(wanted) and not _depth(own):
        join(own, wanted, decimals_are_text=True)
    return expression
