"""bsg.json, the Behavioral Specification Graph, key by key. docs/graph.md says what each means."""

import json
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError

from modernize.formats.errors import Place, explain
from modernize.formats.manifest import AnyCase, InnerPath, StrictModel, Texts, Version
from modernize.formats.user_files import read_text
from modernize.formats.values import Value, parse_json

GRAPH_NAME = "bsg.json"
MOST_ITEMS = 20_000
"""In each of the graph's lists. Every predicate is compiled before a run, and evaluated on each of its cases."""

EdgeLabel: TypeAlias = Literal["sequence", "conditional", "parallel", "error"]
RuleCategory: TypeAlias = Literal["explicit", "implicit"]
Confidence: TypeAlias = Literal["high", "medium", "low"]
ConstraintKind: TypeAlias = Literal["type", "range", "values", "reference", "order", "invariant"]


def _first_and_last(lines: object) -> object:
    if isinstance(lines, int):
        return [lines, lines]
    return lines * 2 if isinstance(lines, list) and len(lines) == 1 else lines


def _ascending(lines: tuple[int, int]) -> tuple[int, int]:
    if not 1 <= lines[0] <= lines[1]:
        raise ValueError("these are the first and the last line, counted from 1. Write them like [88, 94].")
    return lines


Id = Annotated[str, Field(min_length=1, max_length=200)]


class Source(StrictModel):
    """Lines of the legacy code."""

    file: InnerPath = Field(description="From the legacy root.")
    lines: Annotated[tuple[int, int], BeforeValidator(_first_and_last), AfterValidator(_ascending)] = Field(
        description="The first and the last."
    )


class Rule(StrictModel):
    """A business rule. Without `then`, it is followed by its `when` or by the coverage of its source lines."""

    id: Id
    text: str = ""
    category: Annotated[RuleCategory, AnyCase] = "explicit"
    confidence: Annotated[Confidence, AnyCase] = "high"
    source: Source | None = None
    inputs: Texts = Field([], description="The data that it reads. For readers: the names are not checked.")
    effects: Texts = Field([], description="What it changes or does. For readers: the names are not checked.")
    when: str | None = Field(None, description="An expression. Default: wherever its node applies.")
    then: str | None = Field(None, description="An expression that must hold there.")


class Constraint(StrictModel):
    """What is true of some data, such as a picture or the values of an 88-level."""

    id: Id
    kind: Annotated[ConstraintKind, AnyCase] = "type"
    field: str = Field("", description="The data that it is about.")
    text: str = ""
    source: Source | None = None
    operation: str | None = Field(None, description="Default: each that has the inputs that `holds` reads.")
    holds: str | None = Field(None, description="An expression, checked after every step.")


class ErrorBehavior(StrictModel):
    """What a node does when it meets an error."""

    when: str | None = None
    then: str | None = None
    text: str = ""


class Resource(StrictModel):
    """Something outside the node's own code."""

    kind: Annotated[Literal["file", "table", "program"], AnyCase]
    name: str
    access: Texts = Field([], description="Such as read, write, update, delete or call.")


class Node(StrictModel):
    """A part of an operation, with its contract."""

    id: Id
    operation: str | None = Field(None, description="Default: the manifest's only one.")
    text: str = ""
    source: Source | None = None
    inputs: Texts = []
    outputs: Texts = []
    uses: list[Resource] = []
    rules: Texts = Field([], description="The ids of the rules that are checked here.")
    pre: Texts = Field([], description="Expressions. The node applies where all of them hold.")
    post: Texts = Field([], description="Expressions that must hold where it applies.")
    error_behavior: list[ErrorBehavior] = []


class Edge(StrictModel):
    """How control passes from one node to another."""

    model_config = ConfigDict(validate_by_name=True)

    source: str = Field(alias="from")
    target: str = Field(alias="to")
    label: Annotated[EdgeLabel, AnyCase] = "sequence"


class Relation(StrictModel):
    """A metamorphic relation: what a change to the inputs does to the outputs."""

    id: Id
    text: str = ""
    operation: str | None = Field(None, description="Default: the manifest's only one.")
    when: str | None = None
    change: Annotated[dict[str, str], Field(min_length=1)] = Field(
        description="For an input, or a field of one, an expression that gives its value in the second case."
    )
    then: str = Field(description="An expression in which `changed` has the second case's inputs and channels.")


class Graph(StrictModel):
    """The Behavioral Specification Graph of a bundle."""

    model_config = ConfigDict(validate_by_name=True)

    schema_: str | None = Field(None, alias="$schema")
    version: Version = 1
    fingerprint: str | None = Field(None, description="Set by the command that wrote the graph, to notice edits.")
    rules: list[Rule] = Field([], max_length=MOST_ITEMS)
    constraints: list[Constraint] = Field([], max_length=MOST_ITEMS)
    nodes: list[Node] = Field([], max_length=MOST_ITEMS)
    edges: list[Edge] = Field([], max_length=MOST_ITEMS)
    invariants: Texts = Field([], description="Expressions, checked after every step.")
    relations: list[Relation] = Field([], max_length=MOST_ITEMS)


def parse_graph(stored: Value, file: str = GRAPH_NAME) -> Graph:
    """Checks the keys and their types. `CheckedGraph` checks the rest."""
    try:
        return Graph.model_validate(stored)
    except ValidationError as problem:
        raise explain(problem, Graph, file) from None


def load_graph(file: Path) -> Graph:
    try:
        return parse_graph(parse_json(read_text(file)), str(file))
    except ValueError as problem:
        raise Place(str(file)).error(f"this is not valid JSON: {problem}.") from None


def dump_graph(graph: Graph) -> str:
    """The text of a bsg.json. Keys that were never set are left out."""
    stored = {"version": graph.version, **graph.model_dump(mode="json", by_alias=True, exclude_unset=True)}
    return json.dumps(stored, indent=2, ensure_ascii=False) + "\n"


def graph_schema() -> str:
    """The text of schemas/bsg.schema.json."""
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Graph.model_json_schema()}
    return json.dumps(schema, indent=2) + "\n"
