"""report.html: one file, which needs no other and no network."""

from collections.abc import Sequence

from markupsafe import Markup

from modernize.reports.document import Document
from modernize.reports.html.drawings import NODE_HEIGHT, NODE_WIDTH, coverage_plot, graph_drawing
from modernize.reports.html.environment import environment
from modernize.reports.html.findings import finding_cards
from modernize.reports.html.listings import Listings
from modernize.reports.html.section import Section
from modernize.reports.rules import rule_place, rule_tally
from modernize.reports.wording import NO_LEGACY_CODE, WHY_IT_STOPPED, outcome

_BYTES_TO_SHARE = 3_900_000
"""Between the findings and the sources. The page stays under 5 MB with its tables."""
_BYTES_FOR_A_FINDING, _BYTES_FOR_ALL_FINDINGS = 400_000, 2_600_000


def report_page(document: Document, sections: Sequence[Section] = ()) -> str:
    report = document.report
    for_findings = min(_BYTES_FOR_A_FINDING * len(report.findings), _BYTES_FOR_ALL_FINDINGS)
    listings = Listings(document, _BYTES_TO_SHARE - for_findings)
    cards = list(finding_cards(document, listings, for_findings))
    breaking: dict[str, list[str]] = {}
    for finding in document.findings[: len(cards)]:
        for rule in finding.rules:
            breaking.setdefault(rule.id, []).append(finding.id)
    values = {
        "report": report,
        "name": document.name,
        "outcome": outcome(report),
        "no_legacy_code": NO_LEGACY_CODE,
        "why_it_stopped": WHY_IT_STOPPED,
        "sections": [(section, _rendered(section)) for section in sections],
        "cards": cards,
        "listings": listings,
        "plot": coverage_plot(report),
        "drawing": graph_drawing(report.graph),
        "node_size": (NODE_WIDTH, NODE_HEIGHT),
        "node_status": lambda node: node.status if node.cases else "not reached",
        "rule_place": rule_place,
        "rule_tally": rule_tally,
        "breaking": breaking,
        "hiding": [operation for operation in report.operations if operation.hidden],
    }
    return environment().get_template("report.html").render(values)


def _rendered(section: Section) -> Markup:
    return Markup(environment().from_string(section.template.read_text(encoding="utf-8")).render(section.values))
