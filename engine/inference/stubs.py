"""Gives a guessed operation a stub for each HTTP request and each outside program that its Python code calls."""

import re
from collections.abc import Sequence

from modernize.languages.interfaces.draft import DraftOperation, Table
from modernize.languages.interfaces.interfaces import Interfaces
from modernize.languages.interfaces.names import identifier, snake
from modernize.languages.interfaces.outside_calls import OutsideCall
from modernize.languages.interfaces.schemas import as_passed, schema_of

_ENDINGS: dict[str, tuple[str, Table]] = {
    "http": ("status", {"anyOf": [{"enum": [200]}, {"enum": [200, 404, 500, "timeout", "refused"]}]}),
    "command": ("return_code", {"enum": [0, 1]}),
}
_IN_EVERY_SANDBOX = re.compile(
    r"python[\d.]*|(?:ba|da)?sh|sendmail|awk|sed|[ef]?grep|find|xargs|diff|cmp|tar|gzip|gunzip|zcat|cat|cp|mv|rm|ls|ln"
    r"|mkdir|rmdir|touch|chmod|echo|printf|sort|uniq|wc|head|tail|cut|tr|tee|date|sleep|true|false|test|env|pwd|cd"
    r"|basename|dirname|seq|expr|(?:md5|sha\d+)sum|base64|od|tac|paste|comm|join|nl|stat|mktemp|exit|export|set"
)
_OF_THE_TERMINAL = ("clear", "cls", "pause")
_GUESSED = "The sandbox cannot reach it. Its reply's shape comes from how the code uses it."
_MOST_STUBS = 12
"""Each brings two inputs."""


def add_outside_stubs(operation: DraftOperation, own: Interfaces, port: Interfaces | None) -> None:
    sides = [operation.table(side) for side in ("legacy", "modern") if side in operation.keys]
    if port and not port.keys["runtime"].startswith("python"):
        return
    calls = [each for each in _calls_of(operation, own) if not _can_run(each)][:_MOST_STUBS]
    inputs = operation.table("inputs")
    for keys in sides if calls else ():
        if "call" in keys:
            passed_otherwise = re.findall(r"\w+", f"{keys.get('kwargs', '')} {keys.get('instance', '')}")
            keys.setdefault("args", [name for name in inputs if name not in passed_otherwise])
    # The first stub that fits answers, so the most exact ones lead.
    for call in sorted(calls, key=lambda each: -len(each.target.replace("*", ""))):
        words = re.findall(r"[A-Za-z]\w+", call.target.partition("://")[2] or call.target)
        words = [word for word in words if word not in ("www", "com", "org", "net", "json", "php")]
        name = identifier(snake(words[-1]) if words else "server", operation.table("stubs"))
        stub = operation.table("stubs", name)
        stub[call.kind] = call.target
        operation.guess(_GUESSED, "stubs", name)
        if call.is_read:
            stub["replies"] = _reply_of(call, identifier(f"{name}_reply", inputs), inputs)
        if call.target not in _OF_THE_TERMINAL:
            key, schema = _ENDINGS[call.kind]
            stub[key] = identifier(f"{name}_{key}", inputs)
            inputs[stub[key]] = dict(schema)


def _reply_of(call: OutsideCall, name: str, inputs: Table) -> str:
    """Adds the input of that name, and gives the expression that makes a reply of it."""
    if not (document := call.reply.settle().document):
        inputs[name] = schema_of(call.reply, is_text=True)
        return name
    inputs[name] = schema_of(document)
    if not document.parts() and not document.kind:
        inputs[name] = {"type": "object", "properties": {"value": inputs[name]}}
    return f"[{as_passed(name, document)}]"


def _calls_of(operation: DraftOperation, own: Interfaces) -> Sequence[OutsideCall]:
    keys = operation.keys.get("legacy", {})
    if "program" in keys:
        return next((each.outside for each in own.scripts if each.file == keys["program"]), [])
    if "call" in keys:
        return next((each.outside for each in own.functions if each.reference == keys["call"]), [])
    request = _without_values(str(keys.get("http")))
    return next((each.outside for each in own.routes if _without_values(f"{each.method} {each.path}") == request), [])


def _without_values(request: str) -> str:
    return re.sub(r"\{+[^{}]*\}+", "*", request.partition("?")[0])


def _can_run(call: OutsideCall) -> bool:
    program = call.target.partition(" ")[0]
    return call.kind == "command" and bool(_IN_EVERY_SANDBOX.fullmatch(program) or program.endswith((".py", ".sh")))
