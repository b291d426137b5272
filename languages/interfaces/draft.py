"""A manifest in the making, with what was guessed, and its text."""

import itertools
import json
import re
import textwrap
import tomllib
from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, Self, TypeAlias

from modernize.formats.manifest import Manifest

Table: TypeAlias = dict[str, Any]
Keys: TypeAlias = tuple[str, ...]

_WIDTH = 116
"""A line of the manifest then fits an editor of 120 columns."""
_TABLES_OF_TABLES = ("operations", "workflows", "journeys")
_SECTIONS_OF_AN_OPERATION = ("inputs", "files", "stubs")
_AFTER_THE_KEYS = (*_SECTIONS_OF_AN_OPERATION, "references")


@dataclass(frozen=True)
class Guess:
    """A remark on something that was guessed, which becomes a comment in the manifest."""

    keys: Keys
    """Where its comment goes. Empty for one about the whole bundle."""
    text: str
    is_gap: bool = False
    """Nothing sound could be guessed, and the operation would mislead until somebody mends it."""
    is_doubt: bool = False
    """Something is not tried, not compared or not run as it was, so no run passes until somebody settles it."""

    def __str__(self) -> str:
        keys = self.keys[1:] if self.keys[:1] == ("operations",) else self.keys
        text = " ".join(self.text.split())
        return f"{'.'.join(keys)}: {text}" if keys else text


@dataclass(frozen=True)
class Commented:
    """The value of a key that is written as a comment, for somebody to fill in."""

    value: Any


@dataclass(frozen=True)
class EarlierFile:
    """A file of records, as the template that stored cases may have been made for."""

    name: str
    template: str
    inputs: Table


@dataclass
class DraftOperation:
    """An operation's table in the making, with the guesses that went into it."""

    name: str
    keys: Table = field(default_factory=dict)
    guesses: list[Guess] = field(default_factory=list)
    longer_names: list[str] = field(default_factory=list)
    """For when another operation has its name, the shortest first."""
    earlier_files: list[EarlierFile] = field(default_factory=list)
    implied_inputs: Table = field(default_factory=dict)
    """The values that a stored case ran with, if it lacks these inputs."""

    def table(self, *keys: str) -> Table:
        table = self.keys
        for key in keys:
            table = table.setdefault(key, {})
        return table

    def with_ending(self, ending: str) -> Self:
        """Renames it, as a variant of the operation that has its present name."""
        self.name += f"_{ending}"
        self.longer_names = [f"{name}_{ending}" for name in self.longer_names]
        return self

    def guess(self, text: str, *keys: str) -> None:
        self.guesses.append(Guess(keys, text))

    def doubts(self, text: str, *keys: str) -> None:
        self.guesses.append(Guess(keys, text, is_doubt=True))

    def lacks(self, text: str, *keys: str) -> None:
        self.guesses.append(Guess(keys, text, is_gap=True))


@dataclass
class Draft:
    """A manifest in the making."""

    tables: Table
    guesses: list[Guess] = field(default_factory=list)
    obstacles: dict[str, str] = field(default_factory=dict)
    """Why a function or a file of the legacy side has no operation."""
    added: dict[str, DraftOperation] = field(default_factory=dict)
    """By names that a number tells apart, such as `total_2`."""
    numbered_names: dict[str, str] = field(default_factory=dict)
    """The name that each operation got in place of such a one."""

    def guess(self, text: str, *keys: str) -> None:
        self.guesses.append(Guess(keys, text))

    def add(self, operation: DraftOperation) -> None:
        operations = self.tables.setdefault("operations", {})
        name = unused(operation.name, operations)
        for side in (operation.table("legacy"), operation.table("modern")):
            if side.get("args") == list(operation.table("inputs")):
                del side["args"]
        operations[name] = _shared_keys_merged(_without_empty_tables(operation.keys))
        self.guesses += [replace(each, keys=("operations", name, *each.keys)) for each in operation.guesses]
        self.added[name] = operation

    def add_gate(self) -> None:
        """Turns what could not be settled into keys, so that a manifest that nobody has read gives no false pass."""
        for guess in dict.fromkeys(each for each in self.guesses if each.is_gap):
            self.tables["operations"][guess.keys[1]].setdefault("todo", []).append(guess.text)
        self.tables["gate"] = {"leave_out": []}
        if doubts := [str(guess) for guess in dict.fromkeys(self.guesses) if guess.is_doubt]:
            self.tables["gate"]["doubts"] = doubts

    def _remarks_on_the_gate(self) -> Iterator[Guess]:
        if "gate" in self.tables:
            text = "No run passes while the port lacks or has changed code that no operation runs, unless it is listed."
            yield Guess(("gate", "leave_out"), text)
        for name, reason in self.obstacles.items():
            yield Guess(("gate",), f"{name} has no operation: {reason}.")

    def notable_guesses(self) -> list[Guess]:
        """The gaps, the doubts, and what bears on more than one operation."""
        guesses = dict.fromkeys(self.guesses)
        return [each for each in guesses if each.is_gap or each.is_doubt or each.keys[:1] != ("operations",)]

    def manifest(self) -> Manifest:
        """Read back from the text, so that a run in memory is the run that the file would give."""
        return Manifest.model_validate(tomllib.loads(self.text(), parse_float=Decimal))

    def text(self) -> str:
        return "\n".join(_TomlWriter([*self.guesses, *self._remarks_on_the_gate()]).document(self.tables)) + "\n"


def unused(name: str, taken: Container[str]) -> str:
    """The name itself, or else the first of `name_2`, `name_3` and so on that is free."""
    numbered = (f"{name}_{number}" for number in itertools.count(2))
    return next(each for each in itertools.chain([name], numbered) if each not in taken)


def _without_empty_tables(keys: Table) -> Table:
    return {key: value for key, value in keys.items() if value != {}}


def _shared_keys_merged(keys: Table) -> Table:
    legacy, modern = keys.get("legacy", {}), keys.get("modern", {})
    shared = {key: value for key, value in legacy.items() if modern.get(key) == value}
    own = {
        side: {key: value for key, value in keys.get(side, {}).items() if key not in shared}
        for side in ("legacy", "modern")
    }
    rest = {key: value for key, value in keys.items() if key not in own}
    return _without_empty_tables({**own, **shared, **rest})


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _quoted(name)


def _quoted(text: str) -> str:
    # JSON's escapes are TOML's too, but TOML also forbids a bare DEL and any surrogate.
    return json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False).replace("\x7f", "\\u007f")


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_inline(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, str):
        reads_better_raw = re.search(r'["\\]', value) and "'" not in value and value.isprintable()
        return f"'{value}'" if reads_better_raw else _quoted(value)
    if isinstance(value, bool):
        return str(value).lower()
    return format(value, "f") if isinstance(value, Decimal) else str(value)


def _spread(value: Any) -> str:
    """Over several lines, where that reads better."""
    if isinstance(value, str) and "\n" in value.rstrip("\n") and "'''" not in value and value[-1] != "'":
        return f"'''\n{value}'''" if value.replace("\n", "").isprintable() else _inline(value)
    if isinstance(value, list) and len(_inline(value)) > _WIDTH - 20:
        return "[\n" + "".join(f"    {_spread(item)},\n" for item in value) + "]"
    return _inline(value)


class _TomlWriter:
    """Lays a draft out as TOML, with each guess as a comment above the key that it is about."""

    def __init__(self, guesses: list[Guess]) -> None:
        self._unwritten = list(dict.fromkeys(guesses))

    def _comments(self, keys: Keys, *, also_below: bool = False) -> Iterator[str]:
        for guess in list(self._unwritten):
            if guess.keys == keys or (also_below and guess.keys[: len(keys)] == keys):
                self._unwritten.remove(guess)
                text = "TODO: " if guess.is_gap else "GUESS: "
                text += "".join(each if each.isprintable() else " " for each in guess.text)
                yield from textwrap.wrap(text, _WIDTH, initial_indent="# ", subsequent_indent="#   ")

    def document(self, tables: Table) -> Iterator[str]:
        yield from self._comments(())
        yield from (f"{key} = {_inline(value)}" for key, value in tables.items() if not isinstance(value, dict))
        for key, table in tables.items():
            if key in _TABLES_OF_TABLES:
                for name, inner in table.items():
                    yield from self._operation((key, name), inner)
            elif isinstance(table, dict):
                yield from self._section((key,), table)
        yield from self._comments((), also_below=True)

    def _operation(self, keys: Keys, table: Table) -> Iterator[str]:
        yield from self._section(keys, {k: value for k, value in table.items() if k not in _AFTER_THE_KEYS})
        inputs = list(table.get("inputs", {}).items())
        # Their order is that of the arguments, so after one input with a section of its own, all have one.
        short = next((n for n, (name, each) in enumerate(inputs) if not _fits(name, each)), len(inputs))
        if short:
            yield from self._section((*keys, "inputs"), dict(inputs[:short]))
        sections = {**table, "inputs": dict(inputs[short:])}
        for section in _SECTIONS_OF_AN_OPERATION:
            for name, inner in sections.get(section, {}).items():
                yield from self._section((*keys, section, name), inner)
        for reference in table.get("references", ()):
            yield from self._section((*keys, "references"), reference, is_repeated=True)
        yield from self._comments(keys, also_below=True)

    def _section(self, keys: Keys, table: Table, *, is_repeated: bool = False) -> Iterator[str]:
        yield ""
        yield from self._comments(keys[:3])
        yield from self._comments(keys)
        header = f"[{'.'.join(map(_key, keys))}]"
        yield f"[{header}]" if is_repeated else header
        yield from self._entries(keys, (), table)

    def _entries(self, section: Keys, prefix: Keys, table: Table) -> Iterator[str]:
        for key, value in table.items():
            keys = (*prefix, key)
            name = ".".join(map(_key, keys))
            is_binding = len(section) == 2 and keys in (("legacy",), ("modern",), ("compare",))
            if isinstance(value, dict) and value and (is_binding or not _fits(name, value)):
                yield from self._comments((*section, *keys))
                yield from self._entries(section, keys, value)
            else:
                yield from self._comments((*section, *keys), also_below=True)
                yield (
                    f"# {name} = {_inline(value.value)}"
                    if isinstance(value, Commented)
                    else f"{name} = {_spread(value)}"
                )


def _fits(name: str, value: Any) -> bool:
    return len(name) + len(_inline(value)) + 3 <= _WIDTH
