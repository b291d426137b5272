"""Which of a side's PHP an entry can lead to. It goes by names, so it errs towards too much."""

import functools
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from modernize.languages.php.syntax.nodes import TEMPLATE_CALLS, ClassSyntax, PhpNode, last_name
from modernize.languages.php.syntax.strings import members_in, pieces_of

_ANY = "\0"
"""Stands for the computed part of a text."""
_MAX_NAME = 200
"""A longer string is taken to name no function, class or file. Keeping those would only cost memory."""
_CALLED_BY_PHP = re.compile(
    r"__\w+|offset(get|set|exists|unset)|current|key|next|rewind|valid|count|getiterator|jsonserialize|(un)?serialize"
    r"|initialize|(before|after)(render|layout)\w*"
)
_CALLS_BY_NAME = re.compile(r"(call_user_func|forward_static_call)(_array)?|eval")
_TEMPLATE_CALLS = {*TEMPLATE_CALLS, "extend"}


@dataclass(eq=False)
class Unit:
    """A function, a method, or the code of a file that lies outside them. All names are in lower case."""

    file: str
    name: str = ""
    owner: str = ""
    """The class of a method."""
    branches: list[int] = field(default_factory=list)
    functions: set[str] = field(default_factory=set)
    methods: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)
    """Other names, any of which may be a class."""
    strings: set[str] = field(default_factory=set)
    """Short ones, any of which may be a callback, a class or a file."""
    includes: set[str] = field(default_factory=set)
    """Paths, with a mark for each part that is computed."""
    templates: set[str] = field(default_factory=set)
    computes_names: bool = False
    computes_calls: bool = False
    """Whether it calls a function, or has a library call one, by a name that is no literal."""
    computes_methods: bool = False
    has_closures: bool = False
    asked_about: set[PhpNode] = field(default_factory=set)
    """The arguments of `function_exists`, which name a function and do not call it."""

    def note_text(self, string: PhpNode) -> None:
        if len(string.text) < _MAX_NAME and string not in self.asked_about:
            self.strings.update(map(last_name, _path(string).split("::")))

    def note(self, node: PhpNode) -> None:
        match node.kind:
            case "name":
                self.words.add(last_name(node.text))
            case "variable":
                self.words.add(node.text[1:].lower() + "helper")
            case "string" | "heredoc":
                self.methods.update(name for name, is_called in members_in(node.text) if is_called)
                self.note_text(node)
            case "function" | "arrow" if not node.text:
                self.has_closures = True
            case "class" if isinstance(node, ClassSyntax) and not node.text:
                self.words.update(node.relatives)
            case "include":
                self.includes.add(_path(node.parts[0]))
            case "new":
                self.computes_names |= node.parts[0].kind not in ("name", "class")
            case "call":
                self._note_call(node)

    def _note_call(self, call: PhpNode) -> None:
        callee = call.parts[0]
        if call.called:
            self.functions.add(last_name(call.called))
            if call.called == "function_exists":
                self.asked_about.update(call.parts[1:])
            if _CALLS_BY_NAME.fullmatch(call.called) and call.parts[1:]:
                self._note_callback(call.parts[1].bare())
        elif callee.kind == "member" and callee.parts[1].kind == "name":
            self.methods.add(callee.parts[1].text)
            if callee.parts[1].text in ("invoke", "invokeargs"):
                self.computes_names = self.computes_methods = True
            if callee.parts[1].text in _TEMPLATE_CALLS and call.parts[1:]:
                self.templates.add(_path(call.parts[1]))
        elif callee.kind == "member":
            self.computes_names = self.computes_methods = True
        else:
            self.computes_names = self.computes_calls = True

    def _note_callback(self, callback: PhpNode) -> None:
        self.computes_names = True
        if (items := callback.items) is not None:
            self.computes_methods |= bool(items) and not items[-1].is_literal
        elif not callback.is_literal and callback.kind not in ("function", "arrow"):
            self.computes_calls = self.computes_methods = True


def _is_implicit(method: Unit) -> bool:
    return bool(method.owner) and (method.name == method.owner or bool(_CALLED_BY_PHP.fullmatch(method.name)))


def _path(node: PhpNode) -> str:
    pieces: list[str] = []
    pending = [node]
    while pending:
        node = pending.pop().bare()
        if node.is_("binary", "."):
            pending += reversed(node.parts)
        elif node.kind == "string":
            pieces += (each.lower() if isinstance(each, str) else _ANY for each in pieces_of(node))
        else:
            pieces.append("/" if node.text in ("ds", "directory_separator") else _ANY)
    return "".join(pieces)


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0].lower()


class PhpReach:
    """Finds the code that an entry can lead to. A method counts once its name and its class are both mentioned."""

    def __init__(self, units: Sequence[Unit], relatives: dict[str, set[str]]) -> None:
        """`relatives` gives each class the names of its parents and traits."""
        self._units = units
        self._relatives = relatives
        self._files = {unit.file: unit for unit in units if not unit.name}
        self._matching = functools.cache(self._files_matching)
        self._homes: dict[tuple[str, str], set[str]] = defaultdict(set)
        for unit in units:
            self._homes[unit.owner, "" if unit.owner else unit.name].add(unit.file)

    def branches(self, entry: Unit, roots: Iterable[Unit] = ()) -> list[int]:
        """`entry` stands for the caller, and names what it loads and calls."""
        known = Unit("")
        reached: set[Unit] = set()
        found = {entry, *roots}
        guessed: set[Unit] = set()
        while found:
            reached |= found
            for unit in found:
                known.functions |= unit.functions
                known.methods |= unit.methods
                known.words |= unit.words | {unit.owner}
                known.strings |= unit.strings
                known.computes_names |= unit.computes_names
                known.computes_calls |= unit.computes_calls
                known.computes_methods |= unit.computes_methods
            loaded = {unit.file for unit in reached}
            found = {*self._loaded(reached, known, guessed), *self._called(known, loaded)} - reached
            found = found or guessed - reached or set(self._called_by_any_name(known, reached, loaded)) - reached
        return sorted(branch for unit in reached for branch in unit.branches)

    def _loaded(self, reached: set[Unit], known: Unit, guessed: set[Unit]) -> Iterable[Unit]:
        """Fills `guessed` with what a computed path may mean where no string in the code tells."""
        guessed.clear()
        stems = {_stem(text) for text in known.strings}
        for unit in reached:
            if unit.file in self._files:
                yield self._files[unit.file]
            wanted = [*unit.includes, *(f"{_ANY}/{name.lstrip('/')}.{_ANY}" for name in unit.templates)]
            for position, path in enumerate(wanted):
                files = self._matching(path, unit.file)
                if position >= len(unit.includes):
                    files = [file for file in files if re.search("/elements?/", file, re.IGNORECASE)] or files
                if _ANY in _stem(path):
                    named = [file for file in files if _stem(file) in stems]
                    if not named and re.search(r"\w.*\0", path.rpartition(".")[0] or path):
                        guessed.update(self._files[file] for file in files)
                    files = named
                yield from (self._files[file] for file in files)

    def _files_matching(self, path: str, including: str) -> list[str]:
        """A computed start is taken for a folder. The file beside the including one goes before its namesakes."""
        relative = re.sub(r"^\0+/|^\0+(?=\w)", "", path)
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(including.lower()), relative))
        if exact := [file for file in self._files if file.lower() == beside]:
            return exact
        tail = re.sub(r"^(/app/|/)?(\.\.?/)*", "", relative)
        pattern = re.compile("(^|/)" + ".*".join(map(re.escape, re.split("\0+", tail))) + "$")
        return [file for file in self._files if pattern.search(file.lower())]

    def _classes(self, known: Unit, loaded: set[str]) -> set[str]:
        mentioned = known.words | known.strings
        classes = {name for name in self._relatives if name in mentioned or name.removesuffix("helper") in mentioned}
        if known.computes_names:
            classes |= {unit.owner for unit in self._units if unit.owner and unit.file in loaded}
        while more := {each for name in classes for each in self._relatives.get(name, ())} - classes:
            classes |= more
        return classes

    def _called_by_any_name(self, known: Unit, reached: set[Unit], loaded: set[str]) -> Iterable[Unit]:
        """Where no string in the code tells what a computed call means, its name comes from outside."""
        by_strings = [unit for unit in reached if unit.name and unit.name not in known.functions | known.methods]
        by_strings = [unit for unit in by_strings if not _is_implicit(unit)]
        if known.computes_methods and not any(unit.owner for unit in by_strings):
            classes = self._classes(known, loaded)
            yield from (unit for unit in self._units if unit.owner in classes)
        # `$f()` is most often a closure, which goes with the code around it.
        if known.computes_calls and not by_strings and not any(unit.has_closures for unit in reached):
            yield from (unit for unit in self._units if not unit.owner and unit.file in loaded)

    def _called(self, known: Unit, loaded: set[str]) -> Iterable[Unit]:
        classes = self._classes(known, loaded)
        # A name that is put together, such as 'handle_' . $kind, leaves its start among the strings.
        starts = tuple(text.rstrip(_ANY) for text in known.strings if known.computes_names and len(text) > 2)
        for unit in self._units:
            homes = self._homes[unit.owner, "" if unit.owner else unit.name]
            if not unit.name or (unit.file not in loaded and homes & loaded):
                continue
            is_named = unit.name in known.strings or (unit.file in loaded and unit.name.startswith(starts))
            if not unit.owner:
                if unit.name in known.functions or (is_named and unit.file in loaded):
                    yield unit
            elif unit.owner in classes and (is_named or _is_implicit(unit) or unit.name in known.methods):
                yield unit
