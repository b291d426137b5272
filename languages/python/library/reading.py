"""Makes a `Library` of what record_tests.py found. That ran the project's code, so it is untrusted."""

import ast
import builtins
import contextlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import groupby
from typing import Any, Literal

from pydantic import BaseModel

from modernize.formats.entries import Entries
from modernize.formats.scripts import COLLECTIONS, LITERALS, Script, Term, connected, only, with_sources
from modernize.languages.interfaces.definitions import Defined, Definitions, FunctionNode
from modernize.languages.interfaces.functions import described
from modernize.languages.interfaces.shapes import Shape
from modernize.languages.library import Callee, Library, Parameter
from modernize.languages.python.library.clues import (
    attached_to_functions,
    options_in,
    reads_the_clock,
    settings_in,
    texts_in,
    types_tested,
)
from modernize.languages.python.library.operators import CALLED_BY_NAME, PATTERNS, TAKE_THEIR_LIKE
from modernize.languages.python.library.patterns import examples_for, pattern_for, with_columns
from modernize.languages.python.syntax import parse

_LONGEST_SCRIPT, _MOST_EXAMPLES = 40, 40
_READERS: dict[str, Callable[[Any], Any]] = {
    "none": lambda _: None,
    "bool": lambda text: text == "True",
    "int": int,
    "float": float,
    "bytes": bytes.fromhex,
}
_KINDS = {*LITERALS, "name", "result", "call", "keyword", "member", "index", "pair", "source", "any"}
_KINDS |= {"list", "tuple", "set", "dict"}
_TAKE_A_KEY = ("__contains__", "__getitem__", "__setitem__", "__delitem__")
_NAME = re.compile(r"[\w.]*:[\w.]*")


class _FoundParameter(BaseModel):
    name: str
    passing: Literal["position", "either", "keyword", "rest", "options"]
    is_optional: bool
    examples: list[Any]
    patterns: list[Any]


class _FoundCallee(BaseModel):
    label: str
    form: Literal["function", "constructor", "method", "getter", "setter"]
    name: str
    reference: str
    owner: str
    parameters: list[_FoundParameter]


class _FoundLine(BaseModel):
    """A recorded call, or a whole term that prepares for the next."""

    test: int
    callee: int | None = None
    on: Any = None
    arguments: list[Any] = []
    term: Any = None
    is_refused: bool = False
    in_focus: bool = False


class Found(BaseModel):
    """The library.json of one side."""

    callees: list[_FoundCallee]
    members: dict[str, list[int]]
    lineage: dict[str, list[str]]
    names: dict[str, str]
    facts: list[tuple[str, Any]]
    notes: list[str]
    lines: list[_FoundLine]
    ran: int
    passed_over: int


class LibraryReader:
    """`port` is what the port's tests showed, where that says which texts of Python 2 have become bytes."""

    def __init__(self, found: Found, source: Entries, code: Definitions, port: Found | None) -> None:
        self._found = found
        self._source = source
        self._code = code
        self._sorts_in_the_port: dict[tuple[str, str], set[str]] = defaultdict(set)
        for callee in port.callees if port else ():
            for each in callee.parameters:
                self._sorts_in_the_port[callee.label, each.name].update(map(_sort_of, self._terms(each.examples)))
        self._lambdas = cache(self._lambdas_in)
        self._shapes = cache(self._shapes_of)

    def library(self) -> Library:
        found = self._found
        callees = [self._callee(each) for each in found.callees]
        scripts = list(self._scripts(callees))
        usable = {id(each) for each in callees if _can_be_called(each)}
        self._share_examples([each for each in callees if id(each) in usable])
        members = {
            name: [callees[n] for n in numbers if 0 <= n < len(callees) and id(callees[n]) in usable]
            for name, numbers in found.members.items()
        }
        notes = list(found.notes)
        if found.passed_over:
            notes.append(f"{found.passed_over:,} tests were not recorded, since the first {found.ran:,} took the time.")
        names = {name: label for name, label in found.names.items() if _NAME.fullmatch(name)}
        callees = [each for each in callees if id(each) in usable]
        for callee in callees:
            if own := self._function(callee.label):
                callee.texts, callee.settings = texts_in(own.node), settings_in(own.node)
                for parameter in (each for each in callee.parameters if not each.is_guessed):
                    known = {each.kind for each in (*parameter.examples, *parameter.patterns)}
                    tested = dict.fromkeys(types_tested(own.node, parameter.name))
                    parameter.patterns += [each for each in tested if each.kind not in known]
        facts = [(label, term) for label, stored in found.facts for term in self._terms([stored])]
        library = Library(callees, members, found.lineage, names, scripts, facts, notes=notes)
        library.members_of_functions = attached_to_functions(self._code.modules.values())
        library.reads_the_clock = reads_the_clock(self._code.modules.values())
        return library

    def _term(self, stored: Any) -> Term:
        """Raises ValueError, TypeError or LookupError."""
        kind, label, parts = stored
        if kind == "lambda":
            return self._lambdas(label[0], label[2])[label[1]]
        label = _READERS[kind](label) if kind in _READERS else label
        if kind not in _KINDS or not isinstance(label, str | int | float | bytes | None):
            raise ValueError(kind)
        return Term(kind, label, tuple(map(self._term, parts)))

    def _terms(self, stored: list[Any]) -> Iterator[Term]:
        for each in stored:
            with contextlib.suppress(ValueError, TypeError, LookupError, RecursionError, AttributeError):
                yield self._term(each)

    def _lambdas_in(self, file: str, doctest: str | None) -> dict[int, Term]:
        """By line: each that stands alone there, and needs nothing of its module."""
        by_line = defaultdict(list)
        with contextlib.suppress(SyntaxError):
            for node in ast.walk(parse(doctest.encode() if doctest else self._source[file].content)):
                if isinstance(node, ast.Lambda):
                    by_line[node.lineno].append(node)
        sources = {line: ast.unparse(nodes[0]) for line, nodes in by_line.items() if _is_closed(nodes)}
        return {line: Term("source", text.replace("{", "{{").replace("}", "}}")) for line, text in sources.items()}

    def _callee(self, found: _FoundCallee) -> Callee:
        callee = Callee(found.label, found.form, found.name, found.reference, found.owner)
        is_iterator = found.name == "next" and len(found.parameters) == 0
        if found.form == "method" and (found.name.startswith("__") or is_iterator):
            callee.pattern = PATTERNS.get(found.name.strip("_"))
        for each in found.parameters:
            examples = [self._for_the_port(callee, each.name, term) for term in self._terms(each.examples)]
            parameter = Parameter(each.name, each.passing, each.is_optional, list(filter(None, examples)))
            parameter.patterns = list(self._terms(each.patterns))
            is_binary = self._sorts_in_the_port and any(term.kind == "bytes" for term in parameter.examples)
            if is_binary and "text" not in self._sorts_in_the_port[callee.label, each.name]:
                parameter.examples = list(map(_as_bytes, parameter.examples))
            callee.parameters.append(parameter)
        return callee

    def _for_the_port(self, callee: Callee, parameter: str, term: Term) -> Term | None:
        """As the port's own tests would give it. None where one term cannot serve both sides."""
        sorts = self._sorts_in_the_port.get((callee.label, parameter), set())
        if "bytes" in sorts and "text" not in sorts:
            return _as_bytes(term)
        is_another = _sort_of(term) in ("bytes", "io:BytesIO") and _sort_of(term) not in sorts
        return None if is_another and sorts & {"text", "io:StringIO"} else term

    def _line(self, found: _FoundLine, callees: list[Callee]) -> Term:
        if found.callee is None:
            return self._term(found.term)
        callee, arguments = callees[found.callee], []
        if not _can_be_called(callee):
            raise LookupError(callee.name)
        for position, argument in enumerate(map(self._term, found.arguments)):
            value = argument.parts[0] if argument.kind == "keyword" else argument
            parameter = callee.parameter_for(position, argument)
            if parameter and (own := self._for_the_port(callee, parameter.name, value)) is None:
                raise LookupError(parameter.name)
            if parameter and own:
                takes_bytes = parameter.examples and not any(each.kind == "str" for each in parameter.examples)
                value = _as_bytes(own) if takes_bytes and self._sorts_in_the_port else own
            arguments.append(argument.with_parts([value]) if argument.kind == "keyword" else value)
        callee.leads_to_the_focus |= found.in_focus
        return callee.line(None if callee.reference else self._term(found.on), arguments)

    def _scripts(self, callees: list[Callee]) -> Iterator[Script]:
        """Each test gives one for each group of its lines that share objects. Those in focus come first."""
        found, lines = self._found.lines, []
        for number, each in enumerate(found):
            try:
                line = self._line(each, callees)
                if not all(isinstance(used, int) and 0 <= used < number for used in line.uses()):
                    raise ValueError(number)
            except (ValueError, TypeError, LookupError, RecursionError, AttributeError):
                line = Term("result", number)  # It needs itself, so it and all that need it are left out.
            lines.append(line)
        scripts: dict[Script, bool] = {}
        for _, numbers in groupby(range(len(found)), lambda number: found[number].test):
            own = [number for number in numbers if not found[number].is_refused]
            whole = only(lines, with_sources(lines, own))
            in_focus = {lines[number].mapped(_without_numbers) for number in own if found[number].in_focus}
            for group in connected(whole):
                script = only(whole, group[:_LONGEST_SCRIPT])
                scripts[script] = any(line.mapped(_without_numbers) in in_focus for line in script)
        has_a_focus = any(scripts.values())
        yield from (script for script, is_in_focus in scripts.items() if is_in_focus or not has_a_focus)

    def _share_examples(self, callees: list[Callee]) -> None:
        """A parameter that nothing tells of is taken for its namesakes: in the same code first, and then in any."""
        shared: dict[tuple[str, ...], list[Term]] = defaultdict(list)
        pairs = [(callee, each) for callee in callees for each in callee.parameters]
        for callee, parameter in pairs:
            for key in _keys_of(callee, parameter):
                shared[key] += [each for each in parameter.examples if _shows_a_type(each)]
        for callee, parameter in pairs:
            if any(each.parts and each.parts[0].label == "pandas:DataFrame" for each in parameter.patterns):
                shape = self._shapes(callee.label).get(parameter.name)
                parameter.patterns = [with_columns(each, shape) for each in parameter.patterns]
            if parameter.passing == "options":
                parameter.examples += self._options_of(callee)
                if own := self._function(callee.label):
                    parameter.examples += options_in(own.node, parameter.name)
            elif not parameter.patterns and not any(map(_shows_a_type, parameter.examples)):
                known = next(filter(None, map(shared.get, _keys_of(callee, parameter))), [])
                parameter.examples += list(dict.fromkeys(known))[:_MOST_EXAMPLES]
                if not known:
                    self._guess(callee, parameter)

    def _guess(self, callee: Callee, parameter: Parameter) -> None:
        shape = self._shapes(callee.label).get(parameter.name) or Shape(parameter.name)
        classes = [name for name in self._found.lineage if name.lower() == parameter.name.replace("_", "")]
        is_its_like = parameter.name == "other" and callee.name != "__contains__"
        if callee.owner and (is_its_like or callee.name.strip("_") in TAKE_THEIR_LIKE):
            classes = [callee.owner]
        pattern = pattern_for(shape)
        parameter.patterns = [Term("any", name) for name in classes]
        if callee.name.endswith("slice__"):
            parameter.patterns = [Term("int", 1)]
        elif pattern and not (classes and not shape.kind):
            parameter.patterns.insert(0, pattern)
            parameter.examples += examples_for(shape)
        elif not classes:
            parameter.patterns = [Term("any", name) for name in self._classes_with(shape)]
        parameter.is_guessed = not callee.name.endswith("slice__")

    def _classes_with(self, shape: Shape) -> list[str]:
        """Those that have every attribute which the code reads of the value."""
        classes = (each for each in self._code.classes if each.name in self._found.lineage)
        return [each.name for each in classes if shape.fields and shape.fields.keys() <= _words_in(each.node)]

    def _options_of(self, callee: Callee) -> Iterator[Term]:
        """What `**options` takes is often what the class lets one set, with values of the same kind."""
        setters = (self._found.callees[n] for n in self._found.members.get(callee.owner, ()) if n in self._numbers)
        for setter in (each for each in setters if each.form == "setter"):
            values = [term for each in setter.parameters for term in self._terms(each.examples)]
            yield from (Term("keyword", setter.name, (value,)) for value in values[:2])

    @cached_property
    def _numbers(self) -> range:
        return range(len(self._found.callees))

    def _function(self, label: str) -> Defined[FunctionNode] | None:
        file, _, path = label.partition(":")
        owner, _, name = path.rpartition(".")
        code = self._code
        return code.method(owner, name, file) if owner else code.function(name, file)

    def _shapes_of(self, label: str) -> dict[str, Shape]:
        function = self._function(label)
        return {each.name: each for each in described(function, self._code).parameters} if function else {}


def _shows_a_type(example: Term) -> bool:
    """An empty collection does not tell what it would hold."""
    return example.kind != "none" and (example.kind not in COLLECTIONS or bool(example.parts))


def _can_be_called(callee: Callee) -> bool:
    is_special = callee.form == "method" and callee.name.startswith("__")
    is_named = _NAME.fullmatch(callee.reference) if callee.reference else callee.name.isidentifier()
    return bool(is_named) and (not is_special or bool(callee.pattern) or callee.name.strip("_") in CALLED_BY_NAME)


def _keys_of(callee: Callee, parameter: Parameter) -> list[tuple[str, ...]]:
    """A setter's parameter is mostly called `value`, and then only the property's name tells."""
    name = callee.name if callee.form == "setter" else parameter.name
    if parameter.passing == "options":
        return [(callee.label, name)]
    if callee.name in _TAKE_A_KEY and parameter is callee.parameters[0]:
        return [(callee.label, name), (callee.owner, "its keys", "", "")]
    if callee.pattern:
        return [(callee.label, name)]
    return [(callee.label, name), (callee.name, name, ""), (name,)]


def _words_in(node: ast.AST) -> set[str]:
    return {getattr(each, key, "") for each in ast.walk(node) for key in ("attr", "name", "id")}


def _is_closed(nodes: list[ast.Lambda]) -> bool:
    own = {each.arg for each in ast.walk(nodes[0]) if isinstance(each, ast.arg)}
    read = {each.id for each in ast.walk(nodes[0]) if isinstance(each, ast.Name)}
    return len(nodes) == 1 and all(hasattr(builtins, name) for name in read - own)


def _sort_of(term: Term) -> str:
    if term.kind == "call":
        return str(term.parts[0].label)
    return "text" if term.kind in ("str", "unicode") else term.kind


def _as_bytes(term: Term) -> Term:
    return Term("bytes", term.label.encode()) if term.kind == "str" else term


def _without_numbers(term: Term) -> Term:
    return Term("result") if term.kind == "result" else term
