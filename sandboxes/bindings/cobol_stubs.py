"""Stubs on a COBOL side: where a reply goes in the operands of a CALL, and which of them are recorded."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from modernize.formats.errors import suggest
from modernize.formats.expressions import EvaluationError
from modernize.formats.manifest import SideName
from modernize.formats.operations import CheckedOperation, DeclaredStub
from modernize.formats.values import FieldText, Records, Value, encoded, text_or_bytes
from modernize.formats.wire import wire_field
from modernize.languages.cobol.codec import decode, encode
from modernize.languages.cobol.layouts import Layouts
from modernize.languages.cobol.members import field_name
from modernize.languages.cobol.syntax.items import Item
from modernize.languages.cobol.syntax.statements import Argument
from modernize.sandboxes.bindings.stubs import stub_replies


@dataclass(frozen=True)
class _OperandPart:
    """An operand of the CALL, or an item inside one."""

    operand: int
    offset: int
    item: Item | None


@dataclass(frozen=True)
class _StubLayout:
    """Where a stub's replies go in the operands of its CALL, and which of those are recorded."""

    stub: DeclaredStub
    fills: Sequence[_OperandPart]
    sends: Sequence[_OperandPart]


def _named_slots(
    names: Sequence[str], operands: Sequence[Argument], stub: DeclaredStub, key: str
) -> list[_OperandPart]:
    known = {
        item.name: _OperandPart(position, item.offset - operand.item.offset, item)
        for position, operand in reversed(list(enumerate(operands)))
        if operand.item
        for item in operand.item.walk()
    }
    names = [name if name in known else name.upper().replace("_", "-") for name in names]
    for name in names:
        if name not in known:
            raise (stub.place / key).error(f"`{name}` is not passed to {stub.program}. {suggest(name, known)}")
    return [known[name] for name in names]


def _shape(stub: DeclaredStub, operands: Sequence[Argument]) -> _StubLayout:
    whole = [_OperandPart(position, 0, operand.item) for position, operand in enumerate(operands)]
    if stub.keys.fills is not None:
        fills = _named_slots(stub.keys.fills, operands, stub, "fills")
    else:
        fills = [slot for slot in whole[-1:] if slot.item and stub.replies]
    if stub.keys.sends is not None:
        return _StubLayout(stub, fills, _named_slots(stub.keys.sends, operands, stub, "sends"))
    # A lone operand carries both the question and the answer.
    return _StubLayout(stub, fills, [slot for slot in whole if slot not in fills or len(whole) == 1])


class CobolStubs:
    """Encodes the replies of one operation's stubs for the host, and decodes the calls that they got."""

    def __init__(self, operation: CheckedOperation, layouts: Layouts, side: SideName) -> None:
        self._dialect = layouts.dialect
        self._shapes: dict[str, _StubLayout] = {}
        calls = [call for program in layouts.programs for call in program.calls]
        targets = {call.likely_target: call for call in reversed(calls)}
        dynamic = next((call for call in calls if call.target is None), None)
        for stub in operation.stubs:
            if call := targets.get(stub.program) or dynamic:
                self._shapes[stub.program] = _shape(stub, call.using)
            elif side == "legacy":
                raise stub.place.error(
                    f"no program calls {stub.program}. {suggest(stub.program, filter(None, targets))}"
                )

    def __bool__(self) -> bool:
        return bool(self._shapes)

    def replies(self, scope: Mapping[str, Value]) -> Iterator[bytes]:
        for name, shape in self._shapes.items():
            stub = shape.stub
            replies, codes = stub_replies(stub, scope), stub.return_code(scope) if stub.return_code else 0
            codes = (codes if isinstance(codes, list) else [codes]) or [0]
            for turn in range(max(len(replies), len(codes))):
                try:
                    code = struct.pack("<i", int(codes[min(turn, len(codes) - 1)]))
                    patches = self._patches(shape, replies[min(turn, len(replies) - 1)]) if replies else b""
                except (ValueError, TypeError, struct.error) as problem:
                    raise EvaluationError(stub.place, f"the reply does not fit: {problem}") from None
                yield wire_field(b"S", encoded(name) + b"\0" + code + patches)

    def _patches(self, shape: _StubLayout, reply: Value) -> bytes:
        patches = b""
        for slot in shape.fills:
            assert slot.item
            key = field_name(slot.item.name)
            if len(shape.fills) > 1 and not (isinstance(reply, dict) and key in reply):
                raise ValueError(f"it fills several items, so it must be an object with `{key}`.")
            data = encode(slot.item, reply[key] if len(shape.fills) > 1 else reply, self._dialect)
            patches += struct.pack("<3i", slot.operand + 1, slot.offset, len(data)) + data
        return patches

    def calls(self, logged: Sequence[tuple[str, list[bytes]]]) -> Records:
        return Records(
            {"program": name, "args": [self._sent(slot, operands) for slot in self._shapes[name].sends]}
            for name, operands in logged
            if name in self._shapes
        )

    def _sent(self, slot: _OperandPart, operands: Sequence[bytes]) -> Value:
        if slot.operand >= len(operands):
            return None
        data = operands[slot.operand][slot.offset :]
        if slot.item and len(data) >= slot.item.size:
            return decode(slot.item, data[: slot.item.extent], self._dialect)
        text = text_or_bytes(data)
        return FieldText(text.rstrip(" ")) if isinstance(text, str) else text
