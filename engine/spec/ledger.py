"""All that a run has learned of the graph, over its operations and workflows."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from modernize.engine.harness.harness import Harness
from modernize.engine.search.observations import Feature
from modernize.engine.spec.lines import BranchIndex, Footprint
from modernize.engine.spec.output_fields import OutputFields
from modernize.engine.spec.paths import GraphPaths
from modernize.formats.graph_checks import CheckedGraph, Claim
from modernize.formats.values import Value

Stored = dict[str, Value]


class BreachSite(NamedTuple):
    """A claim that the port broke, with the operation and the node at which it did."""

    claim: Claim
    operation: str
    node: str


@dataclass(frozen=True)
class Counterexample:
    """A case on which a claim did not hold, with the outputs that it reads."""

    case: Stored
    observed: Stored
    on_legacy: Stored | None = None
    """Beside the port's, where the legacy side has a trace."""
    problem: str = ""
    """Why the claim had no value, if it had none."""


@dataclass
class ClaimStanding:
    """The evidence on one claim: how often it applied, and the cases on which either side broke it."""

    cases: int = 0
    differing: int = 0
    example: Stored | None = None
    refutation: Counterexample | None = None
    breach: Counterexample | None = None
    unconfirmed: dict[str, list[Stored]] = field(default_factory=dict)
    """For each side, the cases on which it failed once and not again."""
    valueless: int = 0
    first_valueless: Counterexample | None = None
    evasion: Counterexample | None = None
    """The first case on which the port's own outputs kept the claim from applying to it."""

    @property
    def binds_the_port(self) -> bool:
        return not self.refutation and "legacy" not in self.unconfirmed


class Ledger:
    """The evidence on each claim, node, edge and path of the graph."""

    def __init__(self, harness: Harness, graph: CheckedGraph) -> None:
        self.graph = graph
        self.routes = GraphPaths(graph.keys)
        self.fields = OutputFields(harness, graph)
        self.standings: dict[Claim, ClaimStanding] = defaultdict(ClaimStanding)
        self.reached: Counter[Feature] = Counter()
        """The cases for each ("node", id), ("edge", n) and ("path", n), and for the branches under a rule in words."""
        self.node_failures: Counter[str] = Counter()
        self.quiet_breaches: Counter[tuple[str, frozenset[BreachSite]]] = Counter()
        """The cases on which no difference shows and the port breaks claims: the subject, and what it breaks."""
        self.footprints: dict[Claim | str, Footprint] = {}
        """For the rules that have only words, and by id for the nodes that have no `pre`."""
        self.own_branches: dict[Claim, frozenset[Feature]] = {}
        """The branches in the source lines of each claim that has some."""
        self._harness = harness

    def prepare(self) -> None:
        """Once the sides are built."""
        harness, graph = self._harness, self.graph
        graph.check_inputs(
            {each.name: harness.operation_subject(each.name).readable for each in harness.selection.operations}
        )
        lines = BranchIndex(harness.sides["legacy"].probes)
        for claim in graph.claims:
            if claim.source and claim.then:
                self.own_branches[claim] = lines.footprint(claim.source).signs
            elif claim.source and not claim.when:
                self.footprints[claim] = lines.footprint(claim.source)
        for name, node in graph.nodes.items():
            if node.keys.source and not node.pre and (footprint := lines.footprint(node.keys.source)).signs:
                self.footprints[name] = footprint

    def binding(self, claims: Iterable[Claim]) -> list[Claim]:
        return [claim for claim in claims if self.standings[claim].binds_the_port]

    def is_exercised(self, claim: Claim) -> bool:
        needed = self.footprints[claim].needed if claim in self.footprints else ()
        return bool(self.standings[claim].cases) and all(self.reached[feature] for feature in needed)

    def quietly_failing(self, subject: str, operation: str | None = None, claim: Claim | None = None) -> int:
        """The cases that break a claim which still stands, though the sides agree on them or only the port ran."""
        return sum(
            count
            for (name, sites), count in self.quiet_breaches.items()
            if name == subject
            and any(
                self.is_broken(each.claim)
                for each in sites
                if operation in (None, each.operation) and claim in (None, each.claim)
            )
        )

    def is_broken(self, claim: Claim) -> bool:
        return bool(self.standings[claim].breach) and self.standings[claim].binds_the_port
