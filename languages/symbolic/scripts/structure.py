"""The functions that an entry can lead to, as routines: their guards in words, their calls, and what they use.

Calls are found by name, so this errs towards too much.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from modernize.languages.symbolic.analysis import Form, Guard, Lines, Link, Routine, excerpt, tables_in, unique
from modernize.languages.symbolic.scripts import tree
from modernize.languages.symbolic.scripts.tree import ScriptNode, last_name

_ROUNDING_DOWN = {"//", "classic /", "(int)", "int", "long", "floor", "intval", "intdiv", "trunc"}
_ACCESS_OF_MODE = {"r": "read", "w": "write", "a": "write", "x": "write", "c": "write"}


@dataclass(frozen=True)
class Conventions:
    """What a language's names tell."""

    constructor: str
    openers: Mapping[str, str]
    """Functions that take a file's name, each with its access. That is empty if a mode follows the name."""
    launchers: frozenset[str]
    """Functions that run another program."""
    loaded: Callable[[str, ScriptNode], Iterable[str]]
    """The files that a path may mean in the given file."""
    elsewhere: Callable[[str, tree.ScriptCall], Iterable[str]] = lambda file, call: ()
    """The files that a call runs, such as a template."""
    callbacks_are_text: bool = False


class ScriptStructure:
    """Reads the routines of a script, starting from its entries."""

    def __init__(self, files: Mapping[str, tree.ScriptFunction], conventions: Conventions) -> None:
        self._files = files
        self._conventions = conventions
        self._routines: dict[tree.ScriptFunction, Routine] = {}
        self._unread: list[tree.ScriptFunction] = []
        self._named: defaultdict[str, list[tree.ScriptFunction]] = defaultdict(list)
        self._classes: defaultdict[str, list[tree.Class]] = defaultdict(list)
        self._tables: defaultdict[tuple[str, str], list[ScriptNode]] = defaultdict(list)
        """What is assigned to each of a file's own variables, which may be a table of functions."""
        self._mentioned: set[str] = set()
        self._loaded: set[str] = set()
        self._waiting: list[tuple[Routine, Link, tree.ScriptFunction]] = []
        """Calls of a method whose class, or of a function whose file, has not been met yet."""
        for path, file in files.items():
            for each in tree.definitions(file.body):
                (self._named if isinstance(each, tree.ScriptFunction) else self._classes)[each.name].append(each)  # type: ignore[arg-type]
            for node in file.body.walk():
                if isinstance(node, tree.Assign) and isinstance(
                    node.value, tree.Container | tree.Name | tree.FieldAccess
                ):
                    self._tables[path, last_name(node.targets[0])].append(node.value)

    def entry(
        self, starts: Sequence[tree.ScriptFunction], classes: Iterable[str] = (), loaded: Iterable[str] = ()
    ) -> Routine:
        """The first of them calls the others."""
        for path in loaded:
            self._load(path)
        for name in classes:
            self._mention(name)
        routine, *others = map(self._routine, starts)
        routine.calls += [(other, "conditional") for other in others]
        while self._unread:
            function = self._unread.pop(0)
            self._read(function, function.body, "", "sequence")
            if not self._unread:
                waiting, self._waiting = self._waiting, []
                for caller, link, callee in waiting:
                    self._link(caller, link, callee)
        return routine

    def _routine(self, function: tree.ScriptFunction) -> Routine:
        if function not in self._routines:
            assert function.lines
            name = ".".join(filter(None, [function.owner, function.text or function.name]))
            self._routines[function] = Routine(name or function.lines.file, function.lines)
            self._unread.append(function)
            self._mention(function.owner)
            self._load(function.lines.file)
        return self._routines[function]

    def _load(self, path: str) -> None:
        if path not in self._loaded:
            self._loaded.add(path)
            for node in (each for each in self._files[path].body.walk() if isinstance(each, tree.Load)):
                for other in self._conventions.loaded(path, node.path):
                    self._load(other)

    def _mention(self, name: str) -> None:
        if name not in self._mentioned:
            self._mentioned.add(name)
            for each in self._classes.get(name, ()):
                for base in each.bases:
                    self._mention(last_name(base))

    def _link(self, caller: Routine, link: Link, callee: tree.ScriptFunction) -> None:
        assert callee.lines
        is_alone = self._conventions.callbacks_are_text and len(self._named[callee.name]) == 1
        if callee.owner in self._mentioned if callee.owner else (is_alone or callee.lines.file in self._loaded):
            caller.calls.append((self._routine(callee), link))
        else:
            self._waiting.append((caller, link, callee))

    def _follow(self, function: tree.ScriptFunction, name: str, link: Link, *, is_member: bool) -> None:
        assert function.lines
        path, found = function.lines.file, self._named.get(name, []) if name else []
        if name in self._classes:
            self._mention(name)
            constructors = self._named.get(self._conventions.constructor, ())
            found = [*found, *(each for each in constructors if each.owner == name)]
        elif not is_member:
            found = [each for each in found if not each.owner]
            found = [each for each in found if each.lines and each.lines.file == path] or found
        for callee in found:
            self._link(self._routines[function], link, callee)
        if not is_member and function.name and (values := self._tables.pop((path, name), None)):
            for part in (part for value in values for part in value.walk()):
                self._note(function, part, "", "conditional")
            self._tables[path, name] = values

    def _read(self, function: tree.ScriptFunction, node: ScriptNode, inside: str, link: Link) -> None:
        guards = self._routines[function].guards
        match node:
            case tree.If(arms=arms) | tree.Switch(arms=arms):
                if isinstance(node, tree.Switch):
                    self._read(function, node.subject, inside, link)
                for arm in arms:
                    if arm.test:
                        self._read(function, arm.test, inside, link)
                    if not arm.lines:
                        self._read(function, arm.body, inside, link)
                        continue
                    guards.append(guard := _arm_guard(node, arm, arm.lines, inside))
                    within = f"not ({guard.condition})" if guard.form == "otherwise" else guard.condition
                    self._read(function, arm.body, within, "conditional")
                return
            case tree.Handler(body=body, lines=Lines() as lines):
                guards.append(_guard(node, "handler", f"{node.text} is raised", body, lines, inside))
                inside, link = guards[-1].condition, "error"
            case tree.Loop(test=test, body=body, lines=Lines() as lines) if not isinstance(test, tree.FixedValue):
                guards.append(_guard(node, "loop", f"repeating while {test.text}", body, lines, inside, test))
            case tree.Logic(is_and=False, left=left, right=right, lines=Lines() as lines):
                guards.append(_guard(node, "default", f"{left.text} is empty", right, lines, inside, left))
            case tree.Assign(lines=Lines() as lines) | tree.Return(lines=Lines() as lines):
                if not inside and tree.is_formula(node):
                    names = {getattr(each, "name", "") for each in node.value.walk()}
                    form: Form = "truncation" if names & _ROUNDING_DOWN and "round" not in names else "formula"
                    guards.append(_guard(node, form, node.text, tree.Block([node]), lines, "", node.value))
            case tree.ScriptFunction(name=name):
                if not name:
                    self._read(function, node.body, inside, "conditional")
                return
            case tree.Class():
                return
        self._note(function, node, inside, link)
        for child in node.children():
            is_stored = isinstance(node, tree.Assign) and child is not node.value and isinstance(child, tree.Name)
            if not is_stored:
                self._read(function, child, inside, link)

    def _note(self, function: tree.ScriptFunction, node: ScriptNode, inside: str, link: Link) -> None:
        routine, conventions = self._routines[function], self._conventions
        match node:
            case tree.Name(name=name) | tree.FieldAccess(name=name):
                self._follow(function, name, link, is_member=isinstance(node, tree.FieldAccess))
            case tree.FixedValue(value=value) if value.is_constant and value.kind == "text":
                routine.uses += tables_in(value.detail)
                if conventions.callbacks_are_text and re.fullmatch(r"[\w:]+", value.detail):
                    for name in value.detail.lower().split("::"):
                        self._follow(function, name, "conditional", is_member=True)
            case tree.ScriptOperation(name="concat" | "+" | ".") if text := spelled(node):
                routine.uses += [use for use in tables_in(text) if use not in routine.uses]
            case tree.Load(path=path):
                for file in conventions.loaded(routine.lines.file, path):
                    routine.calls.append((self._routine(self._files[file]), link))
            case tree.ScriptFunction(name="", body=body):
                self._read(function, body, inside, link)
            case tree.ScriptCall(callee=callee, arguments=[first, *others]):
                name = last_name(callee)
                target = spelled(first) if isinstance(first, tree.FixedValue) else excerpt(first.text)
                if name in conventions.openers and target and not target.startswith("php://"):
                    mode = spelled(others[0]) if others else ""
                    access = conventions.openers[name] or _ACCESS_OF_MODE.get(mode[:1], "read")
                    routine.uses.append(("file", target, "update" if "+" in mode[:3] and others else access))
                elif name in conventions.launchers and target:
                    routine.uses.append(
                        ("program", posixpath.basename(target.split()[0]) if target.strip() else "", "call")
                    )
                for file in conventions.elsewhere(routine.lines.file, node):
                    routine.calls.append((self._routine(self._files[file]), link))


def spelled(node: ScriptNode) -> str:
    """A text that the source puts together, with `?` for each part that is computed."""
    parts, pending = list[str](), [node]
    while pending and len(parts) < 40:
        part = pending.pop()
        if isinstance(part, tree.ScriptOperation) and part.name in ("concat", "+", "."):
            pending += reversed(part.operands)
        else:
            is_text = isinstance(part, tree.FixedValue) and part.value.is_constant and part.value.kind == "text"
            parts.append(part.value.detail if is_text else "?")  # type: ignore[attr-defined]
    return "".join(parts)


def _statements(body: ScriptNode) -> list[ScriptNode]:
    if isinstance(body, tree.Block) and not body.text:
        return [each for part in body.parts for each in _statements(part)]
    return [body] if body.text or isinstance(body, tree.If | tree.Switch | tree.Try) else []


def _action(node: ScriptNode, *, is_statement: bool) -> str:
    match node:
        case _ if not is_statement:
            return f"use {node.text}"
        case tree.Assign(targets=[target], sign="") if target.text and node.value.text:
            return f"set {target.text} to {node.value.text}"
        case tree.Assign(targets=[target], sign="+" | "-" as sign) if target.text and node.value.text:
            return (
                f"add {node.value.text} to {target.text}"
                if sign == "+"
                else f"subtract {node.value.text} from {target.text}"
            )
        case (
            tree.If(arms=[tree.ChoiceArm(test=ScriptNode(text=text)), *_]) | tree.Switch(subject=ScriptNode(text=text))
        ):
            return f"check {text}"
        case tree.ScriptCall():
            return f"call {node.text}"
        case tree.Try():
            return "try some steps"
    return node.text


def _data(nodes: Iterable[ScriptNode]) -> list[str]:
    """The outermost variables, items and fields. What is called is no data."""
    found, pending = [], list(nodes)
    for node in pending:
        if isinstance(node, tree.Name | tree.ItemAccess | tree.FieldAccess):
            found += [node.text] if node.text else []
        elif len(pending) < 200:
            pending += node.arguments if isinstance(node, tree.ScriptCall) else node.children()
    return unique(found)


def _guard(
    key: ScriptNode, form: Form, condition: str, body: ScriptNode, lines: Lines, inside: str, *tests: ScriptNode
) -> Guard:
    statements = _statements(body)
    actions = [_action(each, is_statement=isinstance(body, tree.Block)) for each in statements]
    writes = _data(target for each in statements if isinstance(each, tree.Assign) for target in each.targets)
    return Guard(key, form, condition, actions, lines, inside, _data(tests), writes)


def _arm_guard(node: tree.If | tree.Switch, arm: tree.ChoiceArm, lines: Lines, inside: str) -> Guard:
    tests = [arm.test] if arm.test else [each.test for each in node.arms[:8] if each.test]
    condition = excerpt(" or ".join(test.text for test in tests))
    if isinstance(node, tree.Switch):
        condition, tests = f"{node.subject.text} is {condition}", [node.subject]
    guard = _guard(arm, "guard" if arm.test else "otherwise", condition, arm.body, lines, inside, *tests)
    statements = _statements(arm.body)
    guard.is_later = isinstance(node, tree.If) and arm is not node.arms[0] and bool(arm.test)
    if isinstance(node, tree.Switch) and arm is not node.arms[-1]:
        ends = statements and isinstance(statements[-1], tree.Jump | tree.Return | tree.Raise)
        guard.actions = guard.actions if ends else [*guard.actions, "go on to the next case"]
    elif arm.test and isinstance(arm.body, tree.Block) and all(isinstance(each, tree.Jump) for each in statements):
        guard.form = "exemption"
    elif arm.test and len(statements) == 1 and {*guard.writes} & {*guard.reads}:
        guard.form = "guard" if getattr(statements[0], "sign", "") else "default"
    return guard
