"""report.html: one file, which needs no other and no network."""

from collections.abc import Sequence

from markupsafe import Markup

from modernize.reports.document import Document
from modernize.reports.html.counts import case_states
from modernize.reports.html.drawings import NODE_HEIGHT, NODE_WIDTH, coverage_plot
from modernize.reports.html.environment import environment
from modernize.reports.html.findings import MOST_CARDS, finding_cards
from modernize.reports.html.graph import GraphView
from modernize.reports.html.hidden import hiding_rules
from modernize.reports.html.left_out import MOST_LEFT_OUT, left_out_groups
from modernize.reports.html.listings import Listings
from modernize.reports.html.operations import operation_rows
from modernize.reports.html.section import Section
from modernize.reports.rules import preservation, rule_place, rule_tally
from modernize.reports.wording import NO_LEGACY_CODE, outcome

_BYTES_TO_SHARE = 3_900_000
"""Between the findings and the sources. The page stays under 5 MB with its tables."""
_BYTES_FOR_A_FINDING, _BYTES_FOR_ALL_FINDINGS = 400_000, 2_600_000
"""The findings' part of that. The rest is for the sources, which must not go without when there are many findings."""


def report_page(document: Document, sections: Sequence[Section] = ()) -> str:
    report = document.report
    for_findings = min(_BYTES_FOR_A_FINDING * len(report.findings), _BYTES_FOR_ALL_FINDINGS)
    listings = Listings(document, _BYTES_TO_SHARE - for_findings)
    findings = document.findings[:MOST_CARDS]
    graph = GraphView(report, findings)
    values = {
        "report": report,
        "name": document.name,
        "outcome": outcome(report),
        "no_legacy_code": NO_LEGACY_CODE,
        "sections": [(section, _rendered(section)) for section in sections],
        "cards": list(finding_cards(document, listings, graph, for_findings)),
        "carded": {finding.id for finding in findings},
        "operations": operation_rows(report, document.findings),
        "case_states": case_states,
        "left_out": {kind: left_out_groups(report, kind) for kind in ("code", "inputs")},
        "most_left_out": MOST_LEFT_OUT,
        "listings": listings,
        "plot": coverage_plot(report),
        "graph": graph,
        "node_size": (NODE_WIDTH, NODE_HEIGHT),
        "rule_place": rule_place,
        "rule_tally": rule_tally,
        "preservation": preservation(report),
        "hiding": hiding_rules(report),
    }
    return environment().get_template("report.html").render(values)


def _rendered(section: Section) -> Markup:
    return Markup(environment().from_string(section.template.read_text(encoding="utf-8")).render(section.values))
