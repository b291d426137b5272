"""A side's files, as a language is given them: with a manifest, or before there is one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Protocol, TypeVar

from modernize.formats.bindings import Binding
from modernize.formats.entries import Entries
from modernize.formats.manifest import SideKeys, SideName
from modernize.formats.operations import CheckedOperation

Reading = TypeVar("Reading")


class Tools(Protocol):
    """A runtime's own compiler or interpreter, in a sandbox. Its `Runtime` supplies it."""

    def run_tool(self, task: str, script: str, files: Entries, *, with_dependencies: bool = False) -> Entries:
        """What a shell script leaves in a folder that held the files, which is untrusted. Raises BuildError."""


@dataclass(frozen=True, eq=False)
class SideCode:
    """A side's files, with what its manifest says of them."""

    side: SideName
    keys: SideKeys
    operations: Sequence[CheckedOperation]
    source: Entries
    built: Entries
    """The same, after the side's `build`."""
    tools: Tools
    include_folders: Sequence[str] = ()
    """Where among the built files a compiler looks for those that the code includes."""

    @cached_property
    def bindings(self) -> dict[str, Binding]:
        """By operation. A side that does not run may have none for some."""
        return {each.name: each.bindings[self.side] for each in self.operations if self.side in each.bindings}


@dataclass(frozen=True, eq=False)
class Root:
    """A side's files, with no manifest to say which of them matter or which runtime they are for."""

    side: SideName
    entries: Entries
    files: list[str]
    """Its own source in its main language, less what is too large to read."""
    all_code: list[str]
    """Its own source in any language and of any size, less scripts for the browser."""
    tools: Callable[[str], Tools]
    """Those of a runtime, by its name in a manifest."""
    counterpart: Entries = field(default_factory=dict, kw_only=True)
    """The files of the port, if this is the legacy side and has one."""
    readings: dict[object, Any] = field(default_factory=dict, init=False)
    """What `once_per_root` keeps."""
    is_old: bool | None = field(default=None, kw_only=True)
    """Whether code that fits several runtimes is taken to be for the oldest. By default a legacy side's is."""

    @property
    def may_be_old(self) -> bool:
        return self.side == "legacy" if self.is_old is None else self.is_old

    def text(self, name: str) -> str:
        return text_of(self.entries, name)

    @cached_property
    def source(self) -> str:
        return "\n".join(map(self.text, self.files))


def once_per_root(read: Callable[[Root], Reading]) -> Callable[[Root], Reading]:
    """Keeps a reading for as long as its root lives, so that interfaces and pieces come from the same parse."""

    @wraps(read)
    def remembered(root: Root) -> Reading:
        if read not in root.readings:
            root.readings[read] = read(root)
        reading: Reading = root.readings[read]
        return reading

    return remembered


def text_of(entries: Entries, name: str) -> str:
    """Nothing for a file that is not there."""
    return entries[name].content.decode("utf-8-sig", "replace") if name in entries else ""


def interpreter_named_by(text: str) -> str:
    """The command that a script's `#!` line runs, without its folder."""
    first = text[:200].partition("\n")[0]
    if not first.startswith("#!"):
        return ""
    commands = (word.rpartition("/")[2] for word in first[2:].split() if not word.startswith("-") and "=" not in word)
    return next((each for each in commands if each != "env"), "")
