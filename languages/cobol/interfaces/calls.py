"""Operations for COBOL subprograms: which USING items go in, which come out, and what the port calls each field."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from modernize.languages.cobol.generated import ABEND
from modernize.languages.cobol.interfaces.facts import leaves, overlap
from modernize.languages.cobol.interfaces.fields import Fields
from modernize.languages.cobol.members import field_name
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.interfaces.calls import doubt_narrowed
from modernize.languages.interfaces.conversion import FieldMapping, Slot, slots_of
from modernize.languages.interfaces.draft import DraftOperation
from modernize.languages.interfaces.interfaces import SideFunction, SideRoute
from modernize.languages.interfaces.names import best_pairs, identifier, likeness, listed, member_of
from modernize.languages.interfaces.requests import bind_request, request_slots
from modernize.languages.interfaces.shapes import NUMBERS, Shape

_BLANKS = {"string": "''", "object": "{}", "array": "[]"}


class Subprogram:
    """The USING items of a called program, as the inputs and results of an operation."""

    def __init__(self, fields: Fields) -> None:
        self._fields = fields
        self._facts = fields.facts
        self._items = [parameter.item for parameter in fields.facts.procedures[0].program.using]
        self._shapes = [fields.shape(item) for item in self._items]
        self._names: list[str] = []
        for item in self._items:
            self._names.append(identifier(item.name, self._names))
        self._is_input = list(map(self._goes_in, self._shapes))

    def _goes_in(self, shape: Shape) -> bool:
        facts, parts = self._facts, set(leaves(self._fields.items[shape]))
        is_only_read = bool(parts & facts.read - facts.written)
        return is_only_read or not parts & facts.written - facts.read_first

    def _has(self, shape: Shape, items: set[object]) -> bool:
        return any(leaf in items for leaf in leaves(self._fields.items[shape]))

    def _input_slots(self) -> list[Slot]:
        outputs = self._facts.written - self._facts.read_first
        return [
            slot
            for name, shape, is_input in zip(self._names, self._shapes, self._is_input, strict=True)
            for slot in slots_of(name, shape, shape.name)
            if is_input and not set(leaves(self._fields.items[slot.shape])) <= outputs
        ]

    def _given(self) -> int:
        return max((n + 1 for n, is_input in enumerate(self._is_input) if is_input), default=0)

    def _result_slots(self) -> list[Slot]:
        given = self._given()
        returned = self._shapes[given:] or self._shapes
        whole = Shape(declared="object", fields={field_name(self._fields.items[each].name): each for each in returned})
        slots: list[Slot] = []
        if len(returned) == 1:
            slots += slots_of("result", returned[0], returned[0].name)
        elif returned:
            slots += slots_of("result", whole, "")
        if self._shapes[given:]:
            slots += [
                slot
                for n, each in enumerate(self._shapes[:given])
                for slot in slots_of(member_of("args", n), each, each.name)
            ]
        return [slot for slot in slots if slot.shape is whole or self._has(slot.shape, set(self._facts.written))]

    def mappings(self, port: SideFunction | SideRoute) -> tuple[FieldMapping, FieldMapping]:
        if isinstance(port, SideRoute):
            wanted = request_slots(port)
        else:
            wanted = [slot for each in port.parameters for slot in slots_of(each.name, each, each.name)]
        results = list(slots_of("result", port.result, port.result.name))
        return self._mapping(self._input_slots(), wanted), self._mapping(self._result_slots(), results, of_results=True)

    def _is_redefinition(self, shape: Shape) -> bool:
        item = self._fields.items.get(shape)
        return item is not None and any(each.redefines for each in (item, *item.ancestors()) if each.parent)

    def _mapping(self, slots: list[Slot], wanted: list[Slot], *, of_results: bool = False) -> FieldMapping:
        """A redefinition counts only where the port has a field of its name. Its bytes are then not left unused."""
        mapping = FieldMapping(slots, wanted, of_results=of_results)
        if not any(link.is_by_name and self._is_redefinition(link.source.shape) for link in mapping.links):
            first = [slot for slot in slots if not self._is_redefinition(slot.shape)]
            mapping = mapping if first == slots else FieldMapping(first, wanted, of_results=of_results)
        items = self._fields.items
        for each in mapping.every():
            linked = [items[link.source.shape] for link in each.links if link.source.shape in items]
            each.unused = [
                slot for slot in each.unused if not any(overlap(items[slot.shape], other) for other in linked)
            ]
        return mapping

    def fit(self, port: SideFunction | SideRoute) -> float:
        """How well the fields match by name, from 0 to 1."""
        mappings = self.mappings(port)
        linked = sum(1 if link.is_by_name else 0.5 for mapping in mappings for link in mapping.links)
        return linked / max(sum(len(each.links) + len(each.unfilled) + len(each.unused) / 2 for each in mappings), 1)

    def describe(self, operation: DraftOperation, port: SideFunction | SideRoute | None, *, is_python: bool) -> None:
        operation.table("legacy")["call"] = self._facts.procedures[0].program.name
        if port:
            inputs, results = self.mappings(port)
            self._bind(operation, port, inputs, is_python)
            self._compare(operation, port, results)
            self._pin(operation, inputs)
        outputs = self._facts.written - self._facts.read_first
        arguments = []
        for name, shape, is_input in list(zip(self._names, self._shapes, self._is_input, strict=True))[: self._given()]:
            arguments.append(name if is_input else _BLANKS.get(shape.declared, "0"))
            if is_input:
                for part in shape.walk():
                    if not part.fields and self._is_output(part, outputs):
                        _blank(part)
                operation.table("inputs")[name] = self._fields.schema(shape)
                if reasons := self._fields.reasons_in(self._fields.items[shape]):
                    operation.guess(f"{reasons}.", "inputs", name)
        operation.table("legacy")["args"] = arguments
        doubt_narrowed(operation, self._shapes)

    def _is_output(self, part: Shape, outputs: set[Item]) -> bool:
        """Under every description of its bytes that the program uses."""
        item = self._fields.items[part]
        is_read = any(each is not item and overlap(each, item) for each in self._facts.read_first - set(leaves(item)))
        return set(leaves(item)) <= outputs and not is_read and not self._is_redefinition(part)

    def _bind(
        self, operation: DraftOperation, port: SideFunction | SideRoute, inputs: FieldMapping, is_python: bool
    ) -> None:
        if isinstance(port, SideRoute):
            bind_request(operation.table("modern"), port, inputs)
        else:
            arguments = [inputs.argument(each, is_python=is_python) for each in port.parameters]
            while arguments and arguments[-1] is None and port.parameters[len(arguments) - 1].is_optional:
                arguments.pop()
            spelled = [given or repr(each.default) for given, each in zip(arguments, port.parameters, strict=False)]
            operation.table("modern").update(call=port.reference, args=spelled)
            if port.obstacle:
                operation.lacks(
                    f"A `call` cannot run it, since {port.obstacle}. Wrap it in a function that takes plain values.",
                    "modern",
                )
        if pairs := inputs.by_order():
            operation.guess(f"By their order, {listed(pairs)}.", "modern")
        if needed := [slot.name for each in inputs.every() for slot in each.unfilled if not slot.shape.is_optional]:
            operation.lacks(f"No field of the program was found for the port's {listed(needed)}.", "modern")

    def _pin(self, operation: DraftOperation, inputs: FieldMapping) -> None:
        """A field that the port is not given must not vary on the legacy side alone."""
        counters = [link.source.shape.counter for each in inputs.every() for link in each.links]
        left = [slot for each in inputs.every() for slot in each.unused if slot.shape not in counters]
        for slot in left:
            _blank(slot.shape)
        if read := [slot.name for slot in left if self._has(slot.shape, set(self._facts.read - self._facts.written))]:
            operation.doubts(f"The port takes nothing like {listed(read)}, so these stay blank.", "inputs")

    @staticmethod
    def _compare(operation: DraftOperation, port: SideFunction | SideRoute, results: FieldMapping) -> None:
        if not port.result.kind and not port.result.fields and len(results.links) != 1:
            operation.guess("The port's result is taken to have the same fields.", "legacy")
            return
        if not (pair := results.results(port.result)):
            operation.lacks(
                "No field of the port's result matches one of the program's. Add `result` to a side.", "legacy"
            )
            return
        for side, expression in zip(("legacy", "modern"), pair, strict=True):
            operation.table(side).update({} if expression == "result" else {"result": expression})
        if pairs := results.by_order():
            operation.guess(f"By their order, {listed(pairs)}.", "legacy", "result")
        if left := [slot.name for each in results.every() for slot in each.unused]:
            operation.doubts(f"These have no partner, and are not compared: {', '.join(left)}.", "legacy", "result")
        if added := [slot.name for each in results.every() for slot in each.unfilled]:
            operation.guess(f"Only the port gives {', '.join(added)}.", "modern", "result")


def _blank(shape: Shape) -> None:
    if shape.declared == "array":
        shape.limits = {"maxItems": 0}
    else:
        shape.limits = {"const": 0 if shape.declared in NUMBERS else ""}


def add_stubs(
    operation: DraftOperation, fields: Fields, known: Sequence[str], functions: Sequence[SideFunction] | None
) -> None:
    """For each program that is called and is not there. `functions` are the port's, if there is one."""
    calls = (call for each in fields.facts.procedures for call in each.program.calls if not call.has_on_exception)
    for call in calls:
        name = call.likely_target
        if not name or name in known or name in operation.table("stubs") or is_built_in(name):
            continue
        stub, inputs = operation.table("stubs", name), operation.table("inputs")
        if (item := call.using[-1].item if call.using else None) and (item.level in (1, 77) or not item.children):
            stub["replies"] = identifier(item.name, inputs)
            inputs[stub["replies"]] = fields.schema(fields.shape(item))
        operation.guess("It has no source here. Its last operand is taken for its reply.", "stubs", name)
        if functions is not None:
            fitting = [each for each in functions if len(each.parameters) == max(len(call.using) - 1, 1)]
            if found := best_pairs([name], fitting, _likeness_of_stub):
                stub["modern"] = found[0][1].reference
            else:
                operation.lacks("Name the port's function that stands for it, as `modern`.", "stubs", name)


def _likeness_of_stub(program: str, function: SideFunction) -> float:
    names = function.name, PurePosixPath(function.file).stem
    return max(
        max(likeness(program, name), 0.5 * (len(name) > 3 and name.upper() in program.upper())) for name in names
    )


def is_built_in(program: str) -> bool:
    return program == ABEND or program.upper().startswith(("CBL_", "C$", "SYSTEM"))
