"""The graph's part in a whole run: its findings, and what it adds to the others and to the report."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from modernize.engine.harness.harness import Harness
from modernize.engine.search.exploration import Exploration
from modernize.engine.spec.assessing import Breach
from modernize.engine.spec.blame import finding_of_violation, with_rules
from modernize.engine.spec.ledger import Ledger
from modernize.engine.spec.monitor import Violation
from modernize.engine.spec.results import graph_result, graph_warnings, rule_results
from modernize.engine.spec.unchecked import unchecked_claims
from modernize.engine.triage.causes import Cause
from modernize.formats.graph_checks import CheckedGraph
from modernize.formats.report import Finding, Notice, Report, load_report


class GraphRun:
    """What a run does only where the bundle has a graph. It owns the `Ledger` that the searches' monitors share."""

    def __init__(self, harness: Harness, graph: CheckedGraph, baseline: Path | None) -> None:
        self.ledger = Ledger(harness, graph)
        self._harness = harness
        self._breaches: dict[int, list[Breach]] = {}
        self._violations: list[tuple[Exploration, Violation]] = []
        earlier = load_report(baseline).finding_parts if baseline else []
        self._known = {rule for finding in earlier for rule in finding.rule_ids}

    def has_checks(self, exploration: Exploration) -> bool:
        """Whether the graph could find fault with the port by itself."""
        contracts = (self.ledger.graph.contracts[each.name] for each in exploration.subject.operations)
        return any(check.then for contract in contracts for check in contract.checks())

    def add_cause(self, exploration: Exploration, cause: Cause) -> None:
        assert exploration.monitor
        self._breaches[id(cause)] = exploration.monitor.breaches_on(cause.smallest)
        exploration.monitor.note(self._breaches[id(cause)])

    def add_violation(self, exploration: Exploration, violation: Violation) -> Finding | None:
        self._violations.append((exploration, violation))
        return self._finding(exploration, violation)

    def _finding(self, exploration: Exploration, violation: Violation) -> Finding | None:
        assert exploration.monitor
        finding = finding_of_violation(exploration.monitor, violation)
        return finding and finding.model_copy(update={"is_known": self._known >= set(finding.rule_ids)})

    def findings(self) -> list[Finding]:
        return [finding for pair in self._violations if (finding := self._finding(*pair))]

    def named(self, finding: Finding, exploration: Exploration, cause: Cause, *, is_final: bool) -> Finding:
        assert exploration.monitor
        breaches = self._breaches.get(id(cause), [])
        return with_rules(finding, cause, breaches, exploration.monitor, exploration.cause_of, is_final=is_final)

    def finish(self, explorations: Sequence[Exploration], *, is_cut_short: bool) -> Iterator[Finding]:
        """A search that was cut short may not have come to the case that refutes a claim, so it blames no more."""
        for exploration in explorations:
            assert exploration.monitor
            if exploration.triage.investigator.causes.found:
                exploration.monitor.settle_differences()
            if is_cut_short:
                continue
            for violation in exploration.monitor.settle_the_rest():
                if finding := self.add_violation(exploration, violation):
                    yield finding
        if not is_cut_short:
            self.ledger.fields.finish()

    def unchecked(self) -> tuple[list[Notice], list[Notice]]:
        """The problems and the warnings about claims that were not held against the port."""
        return unchecked_claims(self.ledger, self._harness)

    def added_to(self, report: Report) -> Report:
        rules = rule_results(self.ledger)
        graph = graph_result(self.ledger, rules)
        if any(finding.case is None for finding in report.findings):
            # A port that does not build has passed no node, though no case came to one.
            nodes = [node.model_copy(update={"status": "FAIL"}) for node in graph.nodes]
            graph = graph.model_copy(update={"nodes": nodes})
        update = {"rules": rules, "graph": graph}
        warnings = [*report.warnings, *graph_warnings(self.ledger, self._harness.bundle)]
        return report.model_copy(update={**update, "warnings": warnings})

    @property
    def has_refutations(self) -> bool:
        return any(standing.refutation for standing in self.ledger.standings.values())

    @property
    def has_checked_anything(self) -> bool:
        return any(claim.then and standing.cases for claim, standing in self.ledger.standings.items())
