"""Which parts of a side an operation can run: a call graph by name, which errs towards too much."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from modernize.languages.python.outline import Outline, Part, Route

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


class Located(NamedTuple):
    file: str
    position: int


@dataclass(frozen=True)
class Entry:
    file: str
    name: str | None = None
    """None for a script."""
    request: tuple[str, str] | None = None
    """The method and the path, if the entry is a web application."""
    stubbed: Collection[tuple[str, str]] = ()
    """The file and the name of each function whose body never runs."""


def _looks_members_up(part: Part) -> bool:
    """Whether it may call a method by a name that it computes."""
    if {"*", "__getattribute__"} & set(part.attributes):
        return True
    if "__dict__" in part.attributes and ("__class__" in part.attributes or "type" in part.uses):
        return True
    return any(map(_READS_MEMBERS.fullmatch, part.uses))


def _can_match(route: Route, method: str, path: str) -> bool:
    """A router may put a prefix in front of the route, so the two are compared from their ends."""
    if route.methods and not _PLACEHOLDER.search(method) and method.upper().replace("HEAD", "GET") not in route.methods:
        return False
    if "path" in route.path and re.search(r":path\}|<path:", route.path):
        return True
    own, asked = ([part for part in text.split("/") if part] for text in (route.path, path.partition("?")[0]))
    pairs = zip(reversed(own), reversed(asked), strict=False)
    return len(own) <= len(asked) and all(one == other or _PLACEHOLDER.search(one + other) for one, other in pairs)


def _closest(routes: Mapping[Located, list[Route]], method: str, path: str) -> set[Located]:
    """A route such as `/` fits the end of any path, and counts only if no route with a fixed word does."""
    fitting = [(at, route) for at, own in routes.items() for route in own if _can_match(route, method, path)]
    words = set(path.partition("?")[0].split("/")) - {""}
    return {at for at, route in fitting if words & set(route.path.split("/"))} or {at for at, _ in fitting}


class Reach:
    def __init__(self, outlines: Mapping[str, Outline], entry: Entry) -> None:
        self._outlines = outlines
        self._entry = entry
        self._parts = {Located(file, at): part for file, each in outlines.items() for at, part in enumerate(each.parts)}
        self._children: dict[Located, list[Located]] = defaultdict(list)
        self._files_of_module: dict[str, list[str]] = defaultdict(list)
        for at, part in self._parts.items():
            if part.parent is not None:
                self._children[Located(at.file, part.parent)].append(at)
        for file in outlines:
            words = file.removesuffix(".py").removesuffix("/__init__").split("/")
            for start in range(len(words)):
                self._files_of_module[".".join(words[start:])].append(file)
        routes = {at: part.routes for at, part in self._parts.items() if part.routes}
        self._routed = _closest(routes, *entry.request) if entry.request else set()
        self._reached: set[Located] = set()
        self._pending: list[Located] = []
        self._named: dict[str, dict[str, list[Located]]] = {}
        self._used: set[tuple[str, str]] = set()
        self._attributes: set[str] = set()
        self._prefixes: set[str] = set()
        self._functions = {name for part in self._parts.values() if part.kind == "function" for name in part.names}
        self._start()
        while self._pending:
            while self._pending:
                self._follow(self._pending.pop())
            self._add_members()

    @property
    def files(self) -> set[str]:
        return {at.file for at in self._reached}

    def branches(self) -> set[int]:
        """Without those that run as a module is imported, which no input can sway."""
        return {
            branch
            for at in self._reached
            for branch in self._parts[at].branches + self._parts[at].loading_branches * self._is_script(at.file)
        }

    def lines(self) -> set[tuple[str, int]]:
        return {
            (at.file, line)
            for at in self._reached
            for line in self._parts[at].lines + self._parts[at].loading_lines * self._is_script(at.file)
        }

    def variable_lines(self) -> set[tuple[str, int]]:
        """Where the constants and tables that it uses are assigned."""
        holders = (at for at in self._reached if self._parts[at].kind in ("variable", "class"))
        return {(at.file, line) for at in holders for line in self._parts[at].loading_lines}

    def _is_script(self, file: str) -> bool:
        return file == self._entry.file and self._entry.name is None

    def _start(self) -> None:
        entry = self._entry
        self._add(Located(entry.file, 0))
        if entry.name is not None:
            name = entry.name.replace("()", "")
            self._use(entry.file, name)
            self._attributes.update(name.split("."))
        for at in self._routed or (self._parts if entry.request else ()):
            self._add(at)

    def _add(self, at: Located) -> None:
        part = self._parts.get(at)
        if not part or at in self._reached or (part.kind == "main" and not self._is_script(at.file)):
            return
        if not any((at.file, name) in self._entry.stubbed for name in part.names):
            self._reached.add(at)
            self._pending.append(at)

    def _follow(self, at: Located) -> None:
        part = self._parts[at]
        self._add(Located(at.file, 0))
        self._attributes.update(part.attributes, part.texts)
        if _looks_members_up(part):
            starts = {re.split("[%{]", text)[0] for text in part.texts if re.fullmatch(r"\w+_(%s|\{\w*\})?", text)}
            # A text that starts the name of nothing is there for another reason.
            prefixes = {start for start in starts if any(name.startswith(start) for name in self._functions)}
            self._prefixes |= prefixes or {""}
        for name in part.uses:
            self._use(at.file, name)
            if _LOADS_BY_NAME.fullmatch(name):
                for other in self._parts:
                    self._add(other)
            elif _READS_THE_MODULE.fullmatch(name):
                self._use(at.file, "")
        if part.kind == "module":
            for each in self._outlines[at.file].imports:
                for file, _ in self._in_modules(each.target):
                    self._add(Located(file, 0))

    def _in_modules(self, name: str) -> Iterator[tuple[str, str]]:
        """Each file that the start of a dotted name may stand for, with the rest of the name."""
        words = name.split(".")
        for count in range(1, len(words) + 1):
            for file in self._files_of_module.get(".".join(words[:count]), ()):
                yield file, ".".join(words[count:])

    def _top_level(self, file: str) -> Iterator[Located]:
        for at in self._children[Located(file, 0)]:
            yield from self._children[at] if self._parts[at].kind == "main" else [at]

    def _top_level_by_name(self, file: str) -> dict[str, list[Located]]:
        if file not in self._named:
            self._named[file] = {}
            for at in self._top_level(file):
                for name in self._parts[at].names:
                    self._named[file].setdefault(name, []).append(at)
        return self._named[file]

    def _use(self, file: str, name: str) -> None:
        """An empty name is the module itself, of which anything may then be taken."""
        if (file, name) in self._used or file not in self._outlines or name.count(".") > len(self._outlines) + 8:
            return
        self._used.add((file, name))
        first = name.partition(".")[0]
        self._used.add((file, first + "."))
        for at in self._top_level_by_name(file).get(first, ()) if name else self._top_level(file):
            self._add(at)
        for each in self._outlines[file].imports:
            if each.name == "*":
                target = each.target.removesuffix("*") + name
            elif name == each.name or name.startswith(each.name + "."):
                target = each.target + name.removeprefix(each.name)
            else:
                continue
            for other, rest in self._in_modules(target):
                self._use(other, rest)

    def _add_members(self) -> None:
        for parent in list(self._reached):
            for at in self._children[parent]:
                if at not in self._reached and self._runs_with(at, self._parts[parent]):
                    self._add(at)

    def _runs_with(self, at: Located, parent: Part) -> bool:
        """Whether a part can run although no code that is reached names it."""
        part = self._parts[at]
        if part.routes:
            return not self._routed and self._is_registered(at)
        if parent.kind == "function" or part.kind == "main":
            return True
        if part.kind == "variable":
            is_foreign = any(each.name in part.names for each in self._outlines[at.file].imports)
            return is_foreign or self._is_script(at.file)
        if parent.kind != "class":
            return self._is_registered(at) or ("__subclasses__" in self._attributes and bool(part.bases))
        name = "".join(part.names)
        is_named = name in self._attributes or name in parent.uses or name.startswith(tuple(self._prefixes))
        is_called_by_a_library = any(
            not plain.fullmatch(each) and not any(self._definitions(at.file, each))
            for plain, names in ((_PLAIN_BASES, parent.bases), (_PLAIN_DECORATORS, part.decorators))
            for each in names
        )
        is_special = part.kind == "class" or bool(_SPECIAL_METHOD.fullmatch(name))
        return is_named or is_special or is_called_by_a_library or self._is_registered(at)

    def _definitions(self, file: str, name: str) -> Iterator[Located]:
        """The side's own functions and classes that a decorator or a base may be."""
        imported = (each for each in self._outlines[file].imports if each.name in (name.partition(".")[0], "*"))
        for other in {file, *(other for each in imported for other, _ in self._in_modules(each.target))}:
            for at in self._top_level(other):
                if self._parts[at].kind != "variable" and name.rpartition(".")[2] in self._parts[at].names:
                    yield at

    def _is_registered(self, at: Located) -> bool:
        """Whether a decorator hands it to an object or a table that is in use."""
        for decorator in self._parts[at].decorators:
            if _PLAIN_DECORATORS.fullmatch(decorator):
                continue
            if own := list(self._definitions(at.file, decorator)):
                if any((each.file, table + ".") in self._used for each in own for table in self._parts[each].stores):
                    return True
            elif "." in decorator:
                holder = decorator.partition(".")[0]
                is_imported = any(each.name == holder for each in self._outlines[at.file].imports)
                if (at.file, holder + ".") in self._used or (is_imported and not self._parts[at].routes):
                    return True
        return False
