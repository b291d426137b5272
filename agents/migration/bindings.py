"""How the port is run, worked out from the legacy interface, and what its files and functions are called."""

import keyword
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from modernize.agents.modern_half import Table, keys_like_legacy
from modernize.formats.bundle import Bundle
from modernize.formats.operations import CheckedOperation
from modernize.languages.registry import language_of

PACKAGE = "service"
APP = f"{PACKAGE}.api:app"
_RUNTIME = "python3.12"
_RUNTIMES = ("python3.10", "python3.11", "python3.12", "python3.13", "python3.14")
_TAKEN = ("api", "cobol", "models", "outside", "pictures", "transport", "fastapi", "pydantic", PACKAGE)

Shape = Literal["program", "call", "routes", "own"]
"""What the operation's module must offer. `own` is for a binding of the user's, which the transformer has to serve."""


def identifiers(names: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """A different Python name for each."""
    used, chosen = set(taken), {}
    for name in names:
        stem = re.sub(r"[^a-z0-9]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()).strip("_")[:60]
        stem = stem if stem[:1].isalpha() else f"step_{stem}".rstrip("_")
        candidate, number = stem, 1
        while candidate in used or keyword.iskeyword(candidate):
            number += 1
            candidate = f"{stem}_{number}"
        used.add(candidate)
        chosen[name] = candidate
    return chosen


def _modules(bundle: Bundle) -> dict[str, str]:
    """A program's file is on the import path, so it may not hide a standard module."""
    return identifiers(bundle.operations, [*_TAKEN, *sys.stdlib_module_names])


def stub_functions(bundle: Bundle) -> dict[str, str]:
    return identifiers(dict.fromkeys(stub.program for each in bundle.operations.values() for stub in each.stubs))


def body_fields(operation: CheckedOperation) -> dict[str, str]:
    """A call's arguments as the fields of a JSON body: each with the expression that gives it."""
    keys, inputs = operation.bindings["legacy"].keys, operation.keys.inputs
    arguments = list(inputs) if keys.args is None else [each.strip() for each in keys.args]
    fields = {each if each in inputs else f"argument_{n}": each for n, each in enumerate(arguments, 1)}
    return {**fields, **{name: name for name in inputs}} if keys.stdin or keys.kwargs or keys.instance else fields


def _binding(operation: CheckedOperation, module: str) -> Table:
    legacy = operation.bindings["legacy"]
    if legacy.family == "program":
        return {"program": f"{module}.py", **keys_like_legacy(operation, "program")}
    like = {key: value for key, value in keys_like_legacy(operation, "http").items() if key != "docroot"}
    if legacy.kind == "http":
        return {"http": legacy.keys.http, "app": APP, **like}
    if legacy.kind == "view":
        raise legacy.place_of("view").error(
            "a view has no interface that a service could keep. Use `modernize update`."
        )
    like.pop("result", None)
    body = ", ".join(f"{name!r}: {source}" for name, source in body_fields(operation).items())
    # The endpoint answers with the result as it is compared, so a `result` for both sides must not reshape it again.
    as_compared = {"result": "result"} if operation.keys.result else {}
    return {"http": f"POST /{module}", "app": APP, "json": f"{{{body}}}", **like, **as_compared}


def _loses_its_return_code(bundle: Bundle, operation: CheckedOperation) -> bool:
    """An endpoint has no exit code, so a subprogram's RETURN-CODE has to become a part of its result."""
    legacy = operation.bindings["legacy"]
    language = language_of(bundle.sides["legacy"].runtime)
    if not language.has_records or legacy.kind != "call" or legacy.result:
        return False
    files = (path for path in bundle.roots["legacy"].rglob("*") if path.suffix.lower() in language.suffixes)
    return any(language.sets_return_code(path.read_bytes()) for path in files if path.is_file())


def require_migratable(bundle: Bundle) -> None:
    if bundle.sides["legacy"].runtime == "none":
        raise (bundle.place / "legacy" / "runtime").error("`migrate` needs legacy code that runs. Name its runtime.")
    if (modern := bundle.sides.get("modern")) and modern.runtime not in _RUNTIMES:
        raise (bundle.place / "modern" / "runtime").error(
            f'`migrate` writes Python 3.10 or later, not {modern.runtime}. Make it "{_RUNTIME}", or use `update`.'
        )


def modern_half(bundle: Bundle, unbound: list[str]) -> tuple[Table, dict[str, Table]]:
    """A program stays a program, a call becomes an endpoint, and a page keeps its address."""
    require_migratable(bundle)
    modules, functions, operations = _modules(bundle), stub_functions(bundle), {}
    for name in unbound:
        operation = bundle.operations[name]
        stubs = {
            each.program: {"modern": f"{PACKAGE}/outside.py:{functions[each.program]}"} for each in operation.stubs
        }
        operations[name] = {"modern": _binding(operation, modules[name]), **({"stubs": stubs} if stubs else {})}
        if _loses_its_return_code(bundle, operation):
            operations[name]["legacy"] = {"result": "{'result': result, 'return_code': exit}"}
    return {"runtime": _RUNTIME}, operations


@dataclass(frozen=True)
class Endpoint:
    """An operation, and the module of the port that serves it."""

    operation: CheckedOperation
    module: str
    shape: Shape

    @property
    def name(self) -> str:
        return self.operation.name

    @property
    def file(self) -> str:
        return f"{PACKAGE}/{self.module}.py"

    @property
    def request_model(self) -> str:
        return f"{self.module.title().replace('_', '')}Request"


def endpoints_of(bundle: Bundle, names: Iterable[str]) -> list[Endpoint]:
    modules = _modules(bundle)
    return [Endpoint(each := bundle.operations[name], modules[name], _shape(each, modules[name])) for name in names]


def _shape(operation: CheckedOperation, module: str) -> Shape:
    legacy, keys = operation.bindings["legacy"], operation.bindings["modern"].keys
    if legacy.family == "program" and keys.program and keys.program.endswith(".py"):
        return "own" if "/" in keys.program else "program"
    if keys.http and keys.app == APP:
        derived = _binding(operation, module) if legacy.kind == "call" else {}
        return "call" if (keys.http, keys.json_) == (derived.get("http"), derived.get("json")) else "routes"
    return "own"
