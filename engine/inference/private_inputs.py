"""Keeps the values of private files out of guessed inputs. The code is read with those files, as it runs with them."""

from collections.abc import Iterator
from dataclasses import is_dataclass

from modernize.languages.interfaces.draft import Table
from modernize.languages.interfaces.interfaces import Interfaces
from modernize.languages.interfaces.shapes import Shape
from modernize.sandboxes.private_values import PrivateValues


def forget_private_texts(interfaces: Interfaces, private: PrivateValues) -> None:
    """Numbers stay, since only their size shows in a range, and cases must reach both sides of a threshold."""
    if not private:
        return
    for part in _shapes_in(interfaces):
        public = [value for value in part.values if not (isinstance(value, str) and value in private)]
        if len(public) < len(part.values):
            part.values = public
            part.uses.add("text")
        part.patterns = [pattern for pattern in part.patterns if pattern not in private]


def _shapes_in(holder: object) -> Iterator[Shape]:
    """Of functions, requests, command lines, streams and views alike."""
    if isinstance(holder, Shape):
        yield from holder.walk()
    elif isinstance(holder, dict):
        yield from _shapes_in(list(holder.values()))
    elif isinstance(holder, list):
        for each in holder:
            yield from _shapes_in(each)
    elif is_dataclass(holder):
        yield from _shapes_in(vars(holder))


def drop_private_choices(table: Table, private: PrivateValues) -> None:
    """From each `enum` at any depth, whether it came from code, a copybook or a database's rows."""
    choices = table.get("enum")
    if isinstance(choices, list) and any(each in private for each in choices):
        stand_in = "" if isinstance(choices[0], str) else 0
        table["enum"] = [each for each in choices if each not in private] or [stand_in]
    for value in table.values():
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, dict):
                drop_private_choices(part, private)
