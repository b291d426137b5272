"""Which units of a side an operation can run: a call graph by name, which errs towards too much."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from modernize.languages.python.outline import CodeUnit, FileOutline, RoutePattern
from modernize.languages.python.syntax import files_by_module

_LOADS_BY_NAME = re.compile(r"__import__|(importlib\.)?import_module|(pkgutil|imp|runpy)\..*")
_READS_THE_MODULE = re.compile(r"globals|eval|exec|execfile|sys\.modules(\.\w+)?")
_READS_MEMBERS = re.compile(r"eval|exec|(operator\.)?methodcaller|(inspect\.)?getmembers")
_PLAIN_DECORATORS = re.compile(
    r"(\w+\.)?(staticmethod|classmethod|(cached_)?property|[gs]etter|deleter|(lru_)?cache|wraps|abstractmethod"
    r"|(async)?contextmanager|overload|override|final|dataclass|total_ordering|unique)"
)
_PLAIN_BASES = re.compile(
    r"(\w+\.)?(object|ABC|Generic|Protocol|NamedTuple|namedtuple|TypedDict|BaseModel|\w*(Error|Exception|Enum)"
    r"|dict|list|tuple|set|str|int)"
)
"""Those that call no method of a subclass but the special ones."""
_SPECIAL_METHOD = re.compile(r"_\w+_|model_post_init")
_PLACEHOLDER = re.compile(r"[{<:*]")


@dataclass(frozen=True)
class EntryCode:
    """Where an operation enters a side's code."""

    file: str
    name: str | None = None
    """None for a script."""
    request: tuple[str, str] | None = None
    """The method and the path, if the entry is a web application."""
    stubbed: Collection[tuple[str, str]] = ()
    """The file and the name of each function whose body never runs."""
    library: Collection[str] = ()
    """The files of a `library`, any part of which may be called."""
    built: Collection[tuple[str, str]] = ()
    """The file and the name of each class, factory or value from which its arguments are built."""


def _looks_members_up(unit: CodeUnit) -> bool:
    """Whether it may call a method by a name that it computes."""
    if {"*", "__getattribute__"} & unit.attributes:
        return True
    if "__dict__" in unit.attributes and ("__class__" in unit.attributes or "type" in unit.uses):
        return True
    return any(map(_READS_MEMBERS.fullmatch, unit.uses))


def _can_match(route: RoutePattern, method: str, path: str) -> bool:
    """A router may put a prefix in front of the route, so the two are compared from their ends."""
    if route.methods and not _PLACEHOLDER.search(method) and method.upper().replace("HEAD", "GET") not in route.methods:
        return False
    if "path" in route.path and re.search(r":path\}|<path:", route.path):
        return True
    own, asked = ([part for part in text.split("/") if part] for text in (route.path, path.partition("?")[0]))
    pairs = zip(reversed(own), reversed(asked), strict=False)
    return len(own) <= len(asked) and all(one == other or _PLACEHOLDER.search(one + other) for one, other in pairs)


def _closest(units: list[CodeUnit], method: str, path: str) -> set[CodeUnit]:
    """A route such as `/` fits the end of any path, and counts only if no route with a fixed word does."""
    fitting = [(unit, route) for unit in units for route in unit.routes if _can_match(route, method, path)]
    words = set(path.partition("?")[0].split("/")) - {""}
    return {unit for unit, route in fitting if words & set(route.path.split("/"))} or {unit for unit, _ in fitting}


class PythonReach:
    """The units that one operation can run."""

    def __init__(
        self,
        files: Collection[str],
        outline_of: Callable[[str], FileOutline],
        entry: EntryCode,
        *,
        is_cautious: bool = False,
    ) -> None:
        """If it `is_cautious`, a name that the code computes leads nowhere."""
        self._is_cautious = is_cautious
        self.goes_by_computed_names = False
        self._files = files
        self._outline_of = outline_of
        self._entry = entry
        self._files_of_module = files_by_module(files)
        self._routed = _closest(self._units, *entry.request) if entry.request else set()
        self._reached: dict[CodeUnit, None] = {}
        """A set with an order, so that the result cannot depend on where objects lie in memory."""
        self._pending: list[CodeUnit] = []
        self._named: dict[str, dict[str, list[CodeUnit]]] = {}
        self._used: set[tuple[str, str]] = set()
        self._attributes: set[str] = set()
        self._prefixes: set[str] = set()
        self._start()
        while self._pending:
            while self._pending:
                self._follow(self._pending.pop())
            self._add_members()

    @cached_property
    def _units(self) -> list[CodeUnit]:
        """Of all files, for a request and for code that goes by computed names."""
        return [unit for file in self._files for unit in self._outline_of(file).units]

    @cached_property
    def _functions(self) -> set[str]:
        return {name for unit in self._units if unit.kind == "function" for name in unit.names}

    @property
    def files(self) -> set[str]:
        return {unit.file for unit in self._reached}

    def branches(self) -> set[int]:
        """Without those that run as a module is imported, which no input can sway."""
        loading = {branch for unit in self._reached if self._is_script(unit.file) for branch in unit.loading_branches}
        return loading | {branch for unit in self._reached for branch in unit.branches}

    def lines(self) -> set[tuple[str, int]]:
        scripted = (unit for unit in self._reached if self._is_script(unit.file))
        loading = {(unit.file, line) for unit in scripted for line in unit.loading_lines}
        return loading | {(unit.file, line) for unit in self._reached for line in unit.lines}

    def variable_lines(self) -> set[tuple[str, int]]:
        """Where the constants and tables that it uses are assigned."""
        holders = (unit for unit in self._reached if unit.kind in ("variable", "class"))
        return {(unit.file, line) for unit in holders for line in unit.loading_lines}

    def _is_script(self, file: str) -> bool:
        return file == self._entry.file and self._entry.name is None and not self._entry.library

    def _start(self) -> None:
        entry = self._entry
        if entry.library:
            self._add(*(unit for file in entry.library if file in self._files for unit in self._outline_of(file).units))
            return
        self._add(self._outline_of(entry.file).module)
        if entry.name is not None:
            name = entry.name.replace("()", "")
            self._use(entry.file, name)
            self._attributes.update(name.split("."))
        for file, name in entry.built:
            if file in self._files:
                self._add(self._outline_of(file).module)
                self._use(file, name)
                self._attributes.update(name.split("."))
        if entry.request:
            self._add(*(self._routed or self._units))

    def _add(self, *units: CodeUnit) -> None:
        for unit in units:
            if unit in self._reached or (unit.kind == "main" and not self._is_script(unit.file)):
                continue
            if not any((unit.file, name) in self._entry.stubbed for name in unit.names):
                self._reached[unit] = None
                self._pending.append(unit)

    def _follow(self, unit: CodeUnit) -> None:
        self._add(self._outline_of(unit.file).module)
        self._attributes.update(unit.attributes, unit.texts)
        if _looks_members_up(unit):
            starts = {re.split("[%{]", text)[0] for text in unit.texts if re.fullmatch(r"\w+_(%s|\{\w*\})?", text)}
            # A text that starts the name of nothing is there for another reason.
            prefixes = {start for start in starts if any(name.startswith(start) for name in self._functions)}
            self._prefixes |= prefixes or ({""} if self._may_guess() else set())
        for name in unit.uses:
            self._use(unit.file, name)
            if _LOADS_BY_NAME.fullmatch(name) and self._may_guess():
                self._add(*self._units)
            elif _READS_THE_MODULE.fullmatch(name):
                self._use(unit.file, "")
        if unit.kind == "module":
            for _, target in self._outline_of(unit.file).imports:
                self._add(*(self._outline_of(file).module for file, _ in self._in_modules(target)))

    def _may_guess(self) -> bool:
        self.goes_by_computed_names = True
        return not self._is_cautious

    def _in_modules(self, name: str) -> Iterator[tuple[str, str]]:
        """Each file that the start of a dotted name may stand for, with the rest of the name."""
        words = name.split(".")
        for count in range(1, len(words) + 1):
            for file in self._files_of_module.get(".".join(words[:count]), ()):
                yield file, ".".join(words[count:])

    def _top_level(self, file: str, name: str) -> list[CodeUnit]:
        """The units that bind the name. An empty name gives them all."""
        if file not in self._named:
            named = self._named[file] = {}
            for outer in self._outline_of(file).module.children:
                for unit in outer.children if outer.kind == "main" else [outer]:
                    for each in {"", *unit.names}:
                        named.setdefault(each, []).append(unit)
        return self._named[file].get(name, [])

    def _use(self, file: str, name: str) -> None:
        """An empty name is the module itself, of which anything may then be taken."""
        # Imports that go round in a circle would lengthen the name without end.
        if (file, name) in self._used or name.count(".") > len(self._files) + 8:
            return
        first = name.partition(".")[0]
        self._used |= {(file, name), (file, first + ".")}
        self._add(*self._top_level(file, first))
        for bound, target in self._outline_of(file).imports:
            if bound == "*":
                target = target.removesuffix("*") + name
            elif name == bound or name.startswith(bound + "."):
                target += name.removeprefix(bound)
            else:
                continue
            for other, rest in self._in_modules(target):
                self._use(other, rest)

    def _add_members(self) -> None:
        for parent in list(self._reached):
            self._add(*(unit for unit in parent.children if unit not in self._reached and self._runs(unit, parent)))

    def _runs(self, unit: CodeUnit, parent: CodeUnit) -> bool:
        """Whether a unit can run although no code that is reached names it."""
        if unit.routes:
            return not self._routed and self._is_registered(unit)
        if parent.kind == "function" or unit.kind == "main":
            return True
        if unit.kind == "variable":
            return any(self._is_imported(unit.file, name) for name in unit.names) or self._is_script(unit.file)
        if parent.kind != "class":
            return self._is_registered(unit) or ("__subclasses__" in self._attributes and bool(unit.bases))
        name = "".join(unit.names)
        is_named = name in self._attributes or name in parent.uses or name.startswith(tuple(self._prefixes))
        is_called_by_a_library = any(
            not plain.fullmatch(each) and not self._definitions(unit.file, each)
            for plain, names in ((_PLAIN_BASES, parent.bases), (_PLAIN_DECORATORS, unit.decorators))
            for each in names
        )
        is_special = unit.kind == "class" or bool(_SPECIAL_METHOD.fullmatch(name))
        return is_named or is_special or is_called_by_a_library or self._is_registered(unit)

    def _is_imported(self, file: str, name: str) -> bool:
        return any(bound == name for bound, _ in self._outline_of(file).imports)

    def _definitions(self, file: str, name: str) -> list[CodeUnit]:
        """The side's own functions and classes that a decorator or a base may be."""
        targets = (target for bound, target in self._outline_of(file).imports if bound in (name.partition(".")[0], "*"))
        files = {file, *(other for target in targets for other, _ in self._in_modules(target))}
        found = (unit for other in files for unit in self._top_level(other, name.rpartition(".")[2]))
        return [unit for unit in found if name and unit.kind != "variable"]

    def _is_registered(self, unit: CodeUnit) -> bool:
        """Whether a decorator hands it to an object or a table that is in use."""
        for decorator in unit.decorators:
            if _PLAIN_DECORATORS.fullmatch(decorator):
                continue
            if own := self._definitions(unit.file, decorator):
                if any((each.file, table + ".") in self._used for each in own for table in each.stores):
                    return True
            elif "." in decorator:
                holder = decorator.partition(".")[0]
                if (unit.file, holder + ".") in self._used:
                    return True
                if self._is_imported(unit.file, holder) and not unit.routes:
                    return True
        return False
