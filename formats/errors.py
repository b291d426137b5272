"""The errors that a user can mend, and the wording that they share."""

import difflib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

_MOST_NAMES_LISTED = 24
"""Enough for the keys of most tables. A record's hundreds of fields would bury the message."""


class BundleError(Exception):
    """The call or the bundle is wrong. The message names the file, the key and the mend."""


class BuildError(Exception):
    """A side's code does not build."""


@dataclass(frozen=True)
class Place:
    """A key in a user's file."""

    file: str
    keys: tuple[str | int, ...] = ()

    def __truediv__(self, key: str | int) -> "Place":
        return Place(self.file, (*self.keys, key))

    def __str__(self) -> str:
        spelled = "".join(map(_spelled, self.keys))
        return f"{self.file}: {spelled.removeprefix('.')}" if spelled else self.file

    def error(self, problem: str) -> BundleError:
        return BundleError(f"{self}: {problem}")


def _spelled(key: str | int) -> str:
    if isinstance(key, int):
        return f"[{key}]"
    return f".{key}" if re.fullmatch(r"[\w-]+", key) else f".{json.dumps(key)}"


def suggest(wrong: object, valid: Iterable[str]) -> str:
    """A sentence that names the nearest valid name, or all of them if none is near."""
    names = {name.lower(): name for name in valid}
    if nearest := difflib.get_close_matches(str(wrong).lower(), names, n=1):
        return f"Did you mean `{names[nearest[0]]}`?"
    if not names:
        return "There are none."
    listed = ", ".join(list(names.values())[:_MOST_NAMES_LISTED])
    return f"Choose from: {listed}{', ...' if len(names) > _MOST_NAMES_LISTED else '.'}"


def last_lines(log: bytes | str, count: int = 20) -> str:
    text = log.decode(errors="replace") if isinstance(log, bytes) else log
    return "\n".join(line[:500] for line in text.strip().splitlines()[-count:])


def explain(failure: ValidationError, model: type[BaseModel], file: str) -> BundleError:
    """Words each of pydantic's complaints with its key and its mend."""
    schema = model.model_json_schema()
    problems = failure.errors()
    # A misspelt key is also reported as a missing one, which would only distract.
    has_unknown = {problem["loc"][:-1] for problem in problems if problem["type"] == "extra_forbidden"}
    lines = []
    for problem in problems:
        keys, given = problem["loc"], problem["input"]
        match problem["type"]:
            case "extra_forbidden":
                text = f"unknown key. {suggest(keys[-1], _schema_at(schema, keys[:-1]).get('properties', ()))}"
            case "missing" if keys[:-1] in has_unknown:
                continue
            case "missing":
                text = "this key is missing. Add it."
            case "literal_error" if allowed := _schema_at(schema, keys).get("enum"):
                text = f"`{given}` is not a valid value. {suggest(given, map(str, allowed))}"
            case "value_error":
                text = problem["msg"].removeprefix("Value error, ")
            case "model_type" | "dict_type":
                text = f"this must be a table of keys and values, not {given!r:.60}."
            case "recursion_loop":
                keys, text = keys[:6], "this is nested too deeply."
            case _:
                text = f"{problem['msg'].replace('Input should', 'this must')}, not {given!r:.60}."
        lines.append(f"{Place(file, keys)}: {text}")
    return BundleError("\n".join(lines))


def _schema_at(root: dict[str, object], keys: Iterable[str | int]) -> dict[str, list[str]]:
    def resolve(node: object) -> object:
        while isinstance(node, dict) and ("$ref" in node or "anyOf" in node):
            definitions = root["$defs"] if "$ref" in node else None
            node = definitions[node["$ref"].rpartition("/")[2]] if isinstance(definitions, dict) else node["anyOf"][0]
        return node

    node = resolve(root)
    for key in keys:
        if isinstance(node, dict):
            node = resolve(node.get("properties", {}).get(key) or node.get("items") or node.get("additionalProperties"))
    return node if isinstance(node, dict) else {}
