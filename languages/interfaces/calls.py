"""Operations for functions of Python or PHP, paired by name."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import TypeAlias

from modernize.languages.interfaces.conversion import FieldMapping, Slot, slots_of
from modernize.languages.interfaces.draft import Draft, DraftOperation
from modernize.languages.interfaces.interfaces import Interfaces, SideFunction, SideRoute
from modernize.languages.interfaces.names import best_pairs, dotted_paths, identifier, likeness, listed, snake
from modernize.languages.interfaces.other_calls import other_calls
from modernize.languages.interfaces.requests import bind_request, request_slots
from modernize.languages.interfaces.schemas import as_passed, schema_of
from modernize.languages.interfaces.shapes import NARROWED, NUMBERS, Shape
from modernize.languages.registry import family_of

_SAME_FUNCTION = 0.75
"""Higher than for fields: a wrong pair of functions gives false findings, and a missed one is only reported."""
INPUTS_ARE_GUESSED = "Types come from hints and from how the code uses each value. Ranges and lengths are guesses."

_Pair: TypeAlias = tuple[SideFunction, SideFunction | SideRoute | None]


def _score(old: SideFunction, new: SideFunction | SideRoute) -> float:
    if isinstance(new, SideRoute):
        return max(likeness(old.name, new.name), likeness(old.name, new.path))
    needed = sum(not each.is_optional for each in new.parameters)
    if not needed <= len(old.parameters) <= len(new.parameters):
        return 0
    places = (PurePosixPath(each.file).stem.partition(".")[0] for each in (old, new))
    by_place = likeness(*places)
    names = ("_".join(each.name for each in function.parameters) for function in (old, new))
    by_parameters = likeness(*names)
    # A function that was renamed is known by its file and its parameters.
    by_name = max(likeness(old.name, new.name), 0.8 * min(by_place, by_parameters))
    # The rest only settles a tie.
    return by_name + (by_place + by_parameters + likeness(old.owner, new.owner) + (old.file == new.file)) / 50


def call_operations(
    legacy: Interfaces, port: Interfaces | None, draft: Draft, covered: set[str]
) -> Iterator[DraftOperation]:
    """`covered` are the functions that a program or a page already leads to."""
    own = [each for each in legacy.functions if not (each.is_private or each.name == "main" or each.label in covered)]
    runnable = [each for each in own if not each.obstacle]
    pairs: list[_Pair] = [(each, None) for each in runnable]
    if port:
        handlers = {snake(route.name) for route in port.routes}
        functions = [each for each in port.functions if not each.is_private and not each.obstacle]
        partners: list[SideFunction | SideRoute] = [
            *(each for each in functions if snake(each.name) not in handlers),
            *port.routes,
        ]
        namesakes = {function.label for function in legacy.functions} & {function.label for function in port.functions}

        def score(old: SideFunction, new: SideFunction | SideRoute) -> float:
            """A function that both sides have in the same place is the port of no other, and has no other port."""
            if isinstance(new, SideFunction) and old.label != new.label and {old.label, new.label} & namesakes:
                return 0
            return _score(old, new)

        pairs = list(best_pairs(runnable, partners, score, _SAME_FUNCTION))
    outermost = _outermost(pairs)
    tested = {label for function, _ in outermost for label in (function.label, *function.calls)}
    for function in own:
        if function.label not in tested:
            draft.obstacles[function.label] = function.obstacle or "no partner in the port"
    is_same_language = port is not None and family_of(port.keys["runtime"]) == family_of(legacy.keys["runtime"])
    decimals_are_text = is_same_language and legacy.takes_decimals_as_text
    for function, partner in outermost:
        yield _operation(function, partner, draft, decimals_are_text)
    called = {function.label for function, _ in outermost}
    for function, partner in pairs:
        if not isinstance(partner, SideFunction):
            continue
        for ending, arguments in other_calls(function, partner, is_outermost=function.label in called):
            # The port's parameters would bring back the keys that are left out.
            old, new = replace(function, parameters=arguments), replace(partner, parameters=[])
            yield _operation(old, new, draft, decimals_are_text).with_ending(ending)


def _outermost(pairs: list[_Pair]) -> list[_Pair]:
    """A function that another calls is tested through that. Of those that call each other, one has to be called."""
    # One that takes nothing is a demonstration or a self-test, and says little about those that it calls.
    inner = {label for function, _ in pairs if function.parameters for label in function.calls}
    kept = [pair for pair in pairs if pair[0].label not in inner] or list(pairs)
    tested = {function.label for function, _ in kept}
    tested.update(label for function, _ in kept if function.parameters for label in function.calls)
    for pair in pairs:
        if pair[0].label not in tested:
            kept.append(pair)
            tested |= pair[0].calls
    return kept


def _longer_names(function: SideFunction) -> list[str]:
    name = ".".join(filter(None, [function.owner, function.name]))
    by_module = [f"{path}.{name}" for path in dotted_paths(function.file)]
    return [name, *by_module] if function.owner else by_module


def _operation(
    function: SideFunction, partner: SideFunction | SideRoute | None, draft: Draft, decimals_are_text: bool
) -> DraftOperation:
    operation = DraftOperation(snake(function.name) or "call", {"legacy": {"call": function.reference}})
    operation.longer_names = _longer_names(function)
    inputs = operation.table("inputs")
    if isinstance(partner, SideFunction):
        operation.table("modern")["call"] = partner.reference
        if likeness(function.name, partner.name) < 1:
            operation.guess(f"{partner.name} is taken for the port of {function.name}.", "modern", "call")
        for old, new in zip(function.parameters, partner.parameters, strict=False):
            takes_none = old.nullable
            join(old, new, decimals_are_text=decimals_are_text)
            old.nullable |= takes_none  # What the old code provides for, the port's hint does not rule out.
    named: dict[str, Shape] = {}
    for parameter in function.parameters:
        named[identifier(parameter.name, named)] = parameter
    if isinstance(partner, SideRoute):
        sources = [slot for name, each in named.items() for slot in slots_of(name, each, name)]
        draft.tables["modern"] |= partner.server
        if needed := bind_route_of_port(operation, partner, sources):
            operation.lacks(f"No parameter was found for the port's {listed(needed)}.", "modern")
        if len(partner.result.fields) == 1 and not function.result.fields:
            operation.table("modern")["result"] = f"result[{next(iter(partner.result.fields))!r}]"
    inputs.update({name: schema_of(parameter) for name, parameter in named.items()})
    for name, parameter in named.items():
        if parameter.nullable and isinstance(partner, SideFunction | None) and as_passed(name, parameter) == name:
            inputs[name]["nullable"] = True  # A list too, since no expression takes it apart.
    if (arguments := [as_passed(name, each) for name, each in named.items()]) != list(named):
        operation.table("legacy")["args"] = arguments
        if isinstance(partner, SideFunction):
            operation.table("modern")["args"] = arguments
    doubt_narrowed(operation, named.values())
    if inputs:
        operation.guess(INPUTS_ARE_GUESSED, "inputs")
    return operation


def bind_route_of_port(operation: DraftOperation, route: SideRoute, sources: list[Slot]) -> list[str]:
    """Sends the legacy side's inputs to the port's route. Gives the names of what that needs and does not get."""
    mapping = FieldMapping(sources, request_slots(route))
    for link in mapping.links:
        join(link.source.shape, link.target.shape)
    bind_request(operation.table("modern"), route, mapping)
    return [slot.name for slot in mapping.unfilled if not slot.shape.is_optional]


def doubt_narrowed(operation: DraftOperation, inputs: Iterable[Shape]) -> None:
    """A port that refuses what the old code took must not pass because the inputs keep to its bounds."""
    if narrowed := [part.name for each in inputs for part in each.walk() if NARROWED in part.uses]:
        operation.doubts(f"{listed(narrowed)}: only the values that the port declares are tried.", "inputs")


def join(old: Shape, new: Shape, *, decimals_are_text: bool = False) -> None:
    """Adds what the port says of a parameter's type. The values to try stay the legacy side's."""
    was_a_number = old.kind in NUMBERS
    own_limits = {part: set(part.limits) for part in old.walk()}
    old.absorb(new, with_values=False)
    for part, own in own_limits.items():
        added = part.limits.keys() - own
        if "enum" in added:
            part.limits["enum"] = list(dict.fromkeys([*part.limits["enum"], *part.values]))
        if added - {"enum", "places"}:
            part.used_as(NARROWED)
    old.settle()
    if decimals_are_text and was_a_number and old.declared == "string":
        old.declared = "decimal"
    if new.declared and not new.nullable:
        old.nullable = False
    elif new.nullable and "truth" in old.uses:
        old.nullable = True
