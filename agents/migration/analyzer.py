"""The analyzer: the rule inventory, in three phases, on top of what static extraction found."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Annotated, TypeVar

from pydantic import Field

from modernize.agents.asking import Reply
from modernize.agents.errors import BadReplyError, ContextFullError
from modernize.agents.migration.material import Material, fitting, require_room
from modernize.agents.migration.splitting import PromptPart
from modernize.agents.prompting import render
from modernize.formats.graph import Confidence, Constraint, ConstraintKind, Graph, Rule, RuleCategory, Source
from modernize.formats.manifest import AnyCase, Texts

Shape = TypeVar("Shape", bound=Reply)

_MOST_ITEMS = 300
"""In one reply."""


class _Module(Reply):
    """A paragraph, function or file, as the model describes it."""

    name: str
    purpose: str
    calls: Texts = []
    reads: Texts = []
    writes: Texts = []


class _Structure(Reply):
    """The analyzer's first reply: how the code is put together."""

    entry_points: Texts = []
    modules: list[_Module] = Field(max_length=_MOST_ITEMS)
    dependencies: Texts = []


class _Rule(Reply):
    """A business rule, as the model states it."""

    id: str | None = None
    text: str = Field(min_length=1)
    category: Annotated[RuleCategory, AnyCase] = "explicit"
    confidence: Annotated[Confidence, AnyCase] = "medium"
    source: Source | None = None
    inputs: Texts = []
    effects: Texts = []


class _Rules(Reply):
    """The analyzer's second reply."""

    rules: list[_Rule] = Field(max_length=_MOST_ITEMS)


class _Constraint(Reply):
    """A limit on a field, as the model states it."""

    kind: Annotated[ConstraintKind, AnyCase]
    field: str = ""
    text: str = Field(min_length=1)
    source: Source | None = None


class _Constraints(Reply):
    """The analyzer's third reply."""

    constraints: list[_Constraint] = Field(max_length=_MOST_ITEMS)


@dataclass
class Inventory:
    """All that the analyzer found, together with what static extraction gave."""

    rules: dict[str, Rule]
    constraints: dict[str, Constraint]
    structure: dict[str, _Structure] = field(default_factory=dict)
    """By the title of a part."""

    def text(self) -> str:
        stored = {
            "version": 1,
            "structure": {title: each.model_dump() for title, each in self.structure.items()},
            "rules": [each.model_dump(exclude_none=True) for each in self.rules.values()],
            "constraints": [each.model_dump(exclude_none=True) for each in self.constraints.values()],
        }
        return json.dumps(stored, indent=2) + "\n"

    def unused_id(self, prefix: str) -> str:
        names = (f"{prefix}-{number:03}" for number in count(1))
        return next(name for name in names if name not in self.rules and name not in self.constraints)


def in_a_line(item: Rule | Constraint) -> str:
    place = f" ({item.source.file}:{item.source.lines[0]}-{item.source.lines[1]})" if item.source else ""
    claim = {"when": item.when, "then": item.then} if isinstance(item, Rule) else {"holds": item.holds}
    return f"{item.id}{place}: {item.text}" + "".join(f" {key} `{text}`" for key, text in claim.items() if text)


def in_lines(items: Iterable[Rule | Constraint], room: float) -> list[str]:
    """A line for each. The longest predicates go before any rule does, and a last line names the rules that must."""
    listed = list(items)
    lines = [in_a_line(each) for each in listed]
    excess = sum(len(line) + 3 for line in lines) - room
    for number in sorted(range(len(lines)), key=lambda n: -len(lines[n])):
        if excess > 0:
            words = in_a_line(listed[number].model_copy(update=dict.fromkeys(("when", "then", "holds"))))
            excess -= len(lines[number]) - len(words)
            lines[number] = words
    shown = fitting(lines, room)
    left = [each.id for each in listed[len(shown) :]]
    return shown + [f"Left out for lack of room, so read them from the source: {', '.join(left):.600}"] * bool(left)


class Analyzer:
    """The agent that reads the legacy source, part by part, for its structure, rules and constraints."""

    def __init__(self, material: Material, static: Graph) -> None:
        self._material = material
        self._session = material.session
        self._static = static
        self._inventory = Inventory({each.id: each for each in static.rules}, {e.id: e for e in static.constraints})

    def inventory(self) -> Inventory:
        material = self._material
        material.each_part("analyzer", material.code_of(material.endpoints, self._static), self._analyze)
        return self._inventory

    def _analyze(self, part: PromptPart) -> None:
        self._session.say(f"Asking the analyzer about {part.title:.200}")
        self._phase("structure", part, _Structure, partial(self._inventory.structure.__setitem__, part.title))
        self._phase("rules", part, _Rules, self._add_rules)
        self._phase("constraints", part, _Constraints, self._add_constraints)

    def _phase(self, name: str, part: PromptPart, shape: type[Shape], use: Callable[[Shape], None]) -> None:
        material, inventory = self._material, self._inventory
        known = inventory.constraints if name == "constraints" else inventory.rules
        structure = inventory.structure.get(part.title)

        def prompt(room: int) -> str:
            require_room(part, room)
            return render(
                "migrate/analyzer",
                phase=name,
                side=self._session.bundle.sides["legacy"],
                source=part.listing(),
                context=material.context(part, room * 0.15),
                meanings=material.meanings(material.endpoints, part, room * 0.1),
                nodes=fitting((each.id for each in self._static.nodes if part.holds(each.source)), room * 0.05),
                modules=fitting(
                    (f"{e.name}: {e.purpose}" for e in (structure.modules if structure else ())), room * 0.05
                ),
                known=in_lines((each for each in known.values() if part.holds(each.source)), room * 0.25),
            )

        try:
            self._session.asker.ask_json("analyzer", f"analyzer/{name}/{part.title:.200}", prompt, shape, use)
        except ContextFullError:
            raise
        except BadReplyError as problem:
            self._session.warn("analyzer", f"For the {name} of {part.title}, only static extraction counts. {problem}")

    def _check(self, source: Source | None, what: str) -> None:
        if source is None:
            return
        if (text := self._session.legacy.get(source.file)) is None:
            raise BadReplyError(f"{what}: there is no legacy file `{source.file}`. Copy the path from its heading.")
        if source.lines[1] > (length := text.removesuffix("\n").count("\n") + 1):
            raise BadReplyError(f"{what}: `{source.file}` has {length} lines. Use the numbers in the margin.")

    def _add_rules(self, reply: _Rules) -> None:
        """A known rule may be reworded. It keeps its place and its predicates, and nothing removes it."""
        rules = self._inventory.rules
        for number, each in enumerate(reply.rules):
            if each.id not in rules and not each.source:
                raise BadReplyError(f"rules[{number}]: a new rule needs its `source`.")
            self._check(None if each.id in rules else each.source, f"rules[{number}]")
        earlier = set(rules)
        for each in reply.rules:
            if each.id in earlier:
                rules[each.id] = rules[each.id].model_copy(
                    update=each.model_dump(include={"text", "category"}, exclude_unset=True)
                )
            elif not any((rule.text, rule.source) == (each.text, each.source) for rule in rules.values()):
                name = self._inventory.unused_id("BR")
                rules[name] = Rule(**{**dict(each), "id": name})

    def _add_constraints(self, reply: _Constraints) -> None:
        constraints = self._inventory.constraints
        # What a schema beside the root says has no place in the legacy code.
        sources = [each.source if each.source and each.source.file[0] != "(" else None for each in reply.constraints]
        for number, source in enumerate(sources):
            self._check(source, f"constraints[{number}]")
        for each, source in zip(reply.constraints, sources, strict=True):
            if not any((known.field, known.text) == (each.field, each.text) for known in constraints.values()):
                name = self._inventory.unused_id("DC")
                constraints[name] = Constraint(**{**dict(each), "id": name, "source": source})
