"""Stubs that answer a Python side's HTTP requests, and the programs that it starts."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Literal

from modernize.formats.bindings import Binding
from modernize.formats.errors import Place
from modernize.formats.expressions import Expression
from modernize.formats.manifest import SideName, Stub

_KEYS = {"http": ("replies", "status", "headers"), "command": ("replies", "return_code", "stderr")}
_REQUEST = re.compile(r"(?:(?P<method>[A-Za-z]+)\s+)?(?P<url>(?:https?://|\*)\S*)")


@dataclass(frozen=True)
class OutsideStub:
    """An entry of an operation's `stubs` that has `http` or `command`, compiled."""

    kind: Literal["http", "command"]
    pattern: str
    """A regular expression for the method and the URL, or for the program's name and its arguments."""
    expressions: Mapping[str, Expression]
    """By their keys."""

    @classmethod
    def of(cls, keys: Stub, place: Place, names: Collection[str]) -> "OutsideStub":
        kind: Literal["http", "command"] = "command" if keys.http is None else "http"
        if strays := keys.model_fields_set - {kind, *_KEYS[kind]}:
            raise (place / min(strays)).error(f"this key does not apply to a stub with `{kind}`. Remove it.")
        text = str(getattr(keys, kind)).strip()
        pattern = _of_request(text, place / kind) if kind == "http" else _of_command(text, place / kind)
        given = ((key, getattr(keys, key)) for key in _KEYS[kind] if key in keys.model_fields_set)
        return cls(kind, pattern, {key: Expression(source, place / key, names) for key, source in given})


def is_outside(keys: Stub, place: Place) -> bool:
    if keys.http is not None or keys.command is not None:
        return True
    if strays := keys.model_fields_set & {"status", "headers", "stderr"}:
        raise (place / min(strays)).error("this key needs `http` or `command` beside it. Add one, or remove it.")
    return False


def require_python(bindings: Mapping[SideName, Binding], runtimes: Mapping[SideName, str], place: Place) -> None:
    for side, binding in bindings.items():
        is_hosted = runtimes[side].startswith("python") and binding.kind != "command" and not binding.keys.serve
        if not is_hosted and runtimes[side] != "none":
            raise place.error(
                f"a stub with `http` or `command` cannot answer the {side} side. "
                "It needs Python on both sides, bound with `program`, `call`, `library` or `app`."
            )


def _with_wildcards(text: str) -> str:
    return ".*".join(map(re.escape, text.split("*")))


def _of_request(text: str, place: Place) -> str:
    if not (found := _REQUEST.fullmatch(text)):
        raise place.error('this must be a URL, perhaps after a method, such as "GET https://example.com/rates/*".')
    url = re.sub(r"^https?://[^/?]*", lambda origin: origin[0].lower(), found["url"])
    url = re.sub(r"^(http://[^/?]*):80\b|^(https://[^/?]*):443\b", r"\1\2", url)
    return rf"(?s){(found['method'] or '[A-Z]+').upper()} {_with_wildcards(url)}/?(?:\?.*)?\Z"


def _of_command(text: str, place: Place) -> str:
    if not text:
        raise place.error('this must name a program, and may go on with its first arguments, such as "git log".')
    program, *arguments = text.split()
    return rf"(?s){_with_wildcards(' '.join([program.rpartition('/')[2], *arguments]))}(?: .*)?\Z"
