"""The transformer: a function for each node of the graph, and the orchestration that follows its edges."""

import ast
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from modernize.agents.changes import Files, changes_between
from modernize.agents.edits import edited
from modernize.agents.errors import BadReplyError, CutOffError
from modernize.agents.excerpts import ShownSource, listing
from modernize.agents.interface import entry_files, interface_of
from modernize.agents.migration.analyzer import in_lines
from modernize.agents.migration.bindings import PACKAGE, Endpoint, identifiers
from modernize.agents.migration.material import Material, fitting, require_room
from modernize.agents.migration.splitting import PromptPart
from modernize.agents.prompting import render
from modernize.formats.graph import Graph, Node
from modernize.languages.python.syntax import parse

_FIXED = re.compile(rf"{PACKAGE}/(api|cobol|models|outside|pictures|transport)\.py")
"""Described in the prompt, and not the transformer's to change."""
_WORTH_SHOWING = (f"{PACKAGE}/models.py", f"{PACKAGE}/outside.py")
_MOST_HALVINGS = 2
"""Of the parts, after replies that were cut off. A model that rambles would be cut off at any size."""


@dataclass(frozen=True)
class _Unit:
    """What one reply is to write."""

    file: str
    part: PromptPart
    nodes: dict[str, Node]
    """By the name of the function."""
    is_entry: bool


def require_python(files: Files, names: Collection[str]) -> dict[str, ast.Module]:
    """Raises BadReplyError. The code is parsed, and never run."""
    trees = {}
    for name in (each for each in names if each.endswith(".py") and each in files):
        try:
            trees[name] = parse(files[name].content)
        except SyntaxError as problem:
            raise BadReplyError(f"`{name}` is not valid Python: {problem}.") from None
    return trees


def require_entry(endpoint: Endpoint, files: Files) -> None:
    binding = endpoint.operation.bindings["modern"]
    target = binding.keys.program or (binding.keys.call or binding.keys.app or "").partition(":")[0]
    module = target.removesuffix(".py").replace(".", "/")
    if target and not ({target, f"{module}.py", f"{module}/__init__.py"} & files.keys()):
        raise BadReplyError(f"`{endpoint.name}` starts in `{module}.py`, which is missing. Write it too.")


def _defined(tree: ast.Module) -> set[str]:
    functions = (each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef))
    assigned = (each for each in ast.walk(tree) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store))
    return {each.name for each in functions} | {each.id for each in assigned}


def _outline(text: str) -> str:
    """A module without the bodies of its functions."""
    try:
        tree = parse(text)
        for each in ast.walk(tree):
            if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef) and each.name != "__init__":
                each.body = [ast.Expr(ast.Constant(...))]
        return ast.unparse(tree)
    except (SyntaxError, ValueError, RecursionError):
        return text


class Transformer:
    """The agent that writes the port, one endpoint at a time."""

    def __init__(self, material: Material, graph: Graph, refuted: Collection[str], files: Files) -> None:
        self._material = material
        self._session = material.session
        self._graph = graph
        self._refuted = refuted
        self._scaffold = files
        self.files = files
        self.functions: dict[str, str] = {}
        """For each node that has one, `file:name`."""

    def write(self, endpoint: Endpoint) -> None:
        """It starts again with smaller parts if a prompt or a reply proves too long for the model."""
        code = self._material.code_of([endpoint], self._graph)
        before, parts = self.files, self._material.parts("transformer", code)
        units = self._units(endpoint, parts)
        halvings, longest = 0, math.inf
        while units:
            unit = units.pop(0)
            self._session.say(f"Asking the transformer for {unit.file}")
            try:
                candidate = self._ask(endpoint, unit, self._units(endpoint, parts))
            except BadReplyError as problem:
                self._session.close_round("transformer", "no-edit", f"{unit.file}: {problem}")
                if isinstance(problem, CutOffError) and halvings < _MOST_HALVINGS:
                    halvings, longest = halvings + 1, unit.part.size / 2
                if len(smaller := self._material.parts("transformer", code, longest)) > len(parts):
                    self.files, parts, units = before, smaller, self._units(endpoint, smaller)
                continue
            self._session.close_round(
                "transformer",
                "kept",
                f"It writes {unit.file}, which is judged with the whole port.",
                (self.files, candidate),
            )
            self.files = candidate
            defined = self._defined_in(candidate, unit)
            self.functions |= {node.id: f"{unit.file}:{name}" for name, node in unit.nodes.items() if name in defined}

    def _units(self, endpoint: Endpoint, parts: Sequence[PromptPart]) -> list[_Unit]:
        own = [node for node in self._graph.nodes if node.operation in (endpoint.name, None)]
        short = {node.id: node.id.removeprefix(f"{endpoint.name}.") for node in own}
        is_ambiguous = len(set(short.values())) < len(short)
        names = identifiers(short if is_ambiguous else short.values(), ["run", "router"])
        nodes = {names[node.id if is_ambiguous else short[node.id]]: node for node in own}
        if len(parts) == 1:
            return [_Unit(endpoint.file, parts[0], nodes, is_entry=True)]
        units = [
            _Unit(
                f"{PACKAGE}/{endpoint.module}_part{number}.py",
                part,
                {name: node for name, node in nodes.items() if part.holds(node.source)},
                is_entry=False,
            )
            for number, part in enumerate(parts, 1)
        ]
        start = next((part for node in own[:1] for part in parts if part.holds(node.source)), parts[0])
        placeless = {name: node for name, node in nodes.items() if not any(name in unit.nodes for unit in units)}
        return [*units, _Unit(endpoint.file, start, placeless, is_entry=True)]

    @staticmethod
    def _defined_in(files: Files, unit: _Unit) -> set[str]:
        trees = require_python(files, [unit.file])
        return _defined(trees[unit.file]) if trees else set()

    def _ask(self, endpoint: Endpoint, unit: _Unit, units: Sequence[_Unit]) -> Files:
        usable: list[Files] = []

        def use(reply: str) -> Files:
            candidate = self._session.checked(self.files, edited(self.files, reply, unit.file))
            changes = changes_between(self.files, candidate)
            if fixed := next(filter(_FIXED.fullmatch, changes), None):
                raise BadReplyError(f"`{fixed}` follows from the interface, and may not be changed. Leave it out.")
            if not changes.get(unit.file):
                raise BadReplyError(f"`{unit.file}` is missing. Write all of it.")
            require_python(candidate, changes)
            defined = self._defined_in(candidate, unit)
            if unit.is_entry:
                require_entry(endpoint, candidate)
                if (needed := {"routes": "router", "own": ""}.get(endpoint.shape, "run")) and needed not in defined:
                    raise BadReplyError(f"`{unit.file}` must define `{needed}`.")
            usable.append(candidate)
            if lacking := [f"`{name}` for {node.id}" for name, node in unit.nodes.items() if name not in defined]:
                raise BadReplyError(f"Each node needs its function in `{unit.file}`. Add {', '.join(lacking)}.")
            return candidate

        step = f"{self._session.step}/transformer"
        try:
            return self._session.asker.ask(
                "transformer", step, lambda room: self._prompt(endpoint, unit, units, room), use
            )
        except BadReplyError as problem:
            if not usable:
                raise
            # Code that may well run is worth more than none, even if it is not laid out as the graph is.
            self._session.warn("transformer", str(problem))
            return usable[-1]

    def _stands(self, claim: str) -> bool:
        return claim not in self._refuted

    def _contract(self, name: str, node: Node, room_for_a_rule: float) -> Iterator[str]:
        rules = [rule for rule in self._graph.rules if rule.id in node.rules and self._stands(rule.id)]
        said = {(rule.when, rule.then) for rule in rules}
        errors = (each for n, each in enumerate(node.error_behavior) if self._stands(f"{node.id}.error_behavior[{n}]"))
        yield render(
            "migrate/node",
            name=name,
            node=node,
            post=[each for n, each in enumerate(node.post) if self._stands(f"{node.id}.post[{n}]")],
            errors=[each for each in errors if (each.when, each.then) not in said or not each.then],
            edges=[edge for edge in self._graph.edges if edge.source == node.id],
        ).rstrip()
        yield from (f"  - {line}" for line in in_lines(rules, room_for_a_rule * len(rules)))

    def _port(self, endpoint: Endpoint, room: float) -> ShownSource:
        written = changes_between(self._scaffold, self.files)
        own = entry_files(endpoint.operation.bindings["modern"], written)
        texts = {
            name: text
            for name, text in self._session.texts_of(self.files).items()
            if name in written or name in _WORTH_SHOWING
        }
        if endpoint.shape != "call":
            texts.pop(f"{PACKAGE}/models.py", None)
        if sum(map(len, texts.values())) > room:
            texts = {name: text if name in own else _outline(text) for name, text in texts.items()}
        first = [name for name in texts if name in (*own, *_WORTH_SHOWING) or name.startswith(endpoint.file[:-3])]
        return listing(texts, dict.fromkeys(first, ()), int(room), is_numbered=False)

    def _prompt(self, endpoint: Endpoint, unit: _Unit, units: Sequence[_Unit], room: int) -> str:
        require_room(unit.part, room)
        material, observed = self._material, self._material.observations.operations[endpoint.name]
        left = room - unit.part.size - min(6000, room // 4)
        share = left * 0.3 / max(sum(len(node.rules) for node in unit.nodes.values()), 1)
        invariants = [each for n, each in enumerate(self._graph.invariants) if self._stands(f"invariants[{n}]")]
        return render(
            "migrate/transformer",
            sides=self._session.bundle.sides,
            endpoint=endpoint,
            unit=unit,
            units=units,
            interface=interface_of(self._session.bundle, [endpoint.name]),
            observed=observed,
            inputs=fitting(observed.inputs, left * 0.05),
            contracts=[list(self._contract(name, node, share)) for name, node in unit.nodes.items()],
            invariants=fitting(invariants, left * 0.02),
            meanings=material.meanings([endpoint], unit.part, left * 0.2),
            examples=fitting(observed.examples, left * 0.18),
            port=self._port(endpoint, left * 0.2),
            context=material.context(unit.part, left * 0.1),
            source=unit.part.listing(),
        )
