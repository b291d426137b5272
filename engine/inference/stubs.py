"""Gives a guessed operation a stub for each HTTP request and each outside program that its Python code calls."""

import re
from collections.abc import Sequence

from modernize.languages.interfaces.draft import DraftOperation, Table
from modernize.languages.interfaces.interfaces import Interfaces
from modernize.languages.interfaces.names import identifier, snake
from modernize.languages.interfaces.outside_calls import OutsideCall
from modernize.languages.interfaces.schemas import as_passed, schema_of
from modernize.languages.interfaces.shapes import Shape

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
_EXAMPLES = {"integer": 7, "number": 7, "decimal": 7, "boolean": True}


def add_outside_stubs(operation: DraftOperation, own: Interfaces, port: Interfaces | None) -> None:
    sides = [operation.table(side) for side in ("legacy", "modern") if side in operation.keys]
    if port and not port.keys["runtime"].startswith("python"):
        return
    calls = [each for each in _calls_of(operation, own) if not _can_run(each)][:_MOST_STUBS]
    # A library's cases have no inputs, so each of its stubs has one constant answer.
    inputs = None if _is_a_library(operation) else operation.table("inputs")
    for keys in sides if calls else ():
        if "call" in keys and inputs is not None:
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
            schema, document = _reply_of(call)
            source = repr(_example_of(schema)) if inputs is None else identifier(f"{name}_reply", inputs)
            stub["replies"] = f"[{as_passed(source, document)}]" if document else source
            if inputs is not None:
                inputs[source] = schema
        if call.target not in _OF_THE_TERMINAL and inputs is not None:
            key, schema = _ENDINGS[call.kind]
            stub[key] = identifier(f"{name}_{key}", inputs)
            inputs[stub[key]] = dict(schema)


def _reply_of(call: OutsideCall) -> tuple[Table, Shape | None]:
    """Its schema, and its shape if the code reads it as a document."""
    if not (document := call.reply.settle().document):
        return schema_of(call.reply, is_text=True), None
    schema = schema_of(document)
    is_known = document.parts() or document.kind
    return schema if is_known else {"type": "object", "properties": {"value": schema}}, document


def _example_of(schema: Table) -> object:
    if "anyOf" in schema:
        return _example_of(schema["anyOf"][0])
    if "enum" in schema:
        return first if isinstance(first := schema["enum"][0], str | int) else str(first)
    if "properties" in schema:
        return {name: _example_of(each) for name, each in schema["properties"].items()}
    if "items" in schema:
        return [_example_of(schema["items"])] * 2
    return _EXAMPLES.get(str(schema.get("type")), "7")


def _is_a_library(operation: DraftOperation) -> bool:
    return "library" in operation.keys or "library" in operation.keys.get("legacy", {})


def _calls_of(operation: DraftOperation, own: Interfaces) -> Sequence[OutsideCall]:
    keys = operation.keys.get("legacy", {})
    if _is_a_library(operation) and own.library:
        inner = (function for function in own.functions if function.file in own.library.files)
        return list({(each.kind, each.target): each for function in inner for each in function.outside}.values())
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
