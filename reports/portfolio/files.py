"""Writes a portfolio's index. It reads no source, since a merge may run where there is none."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from modernize.formats.portfolio import PORTFOLIO_NAME, BundleResult, Portfolio, reports_of
from modernize.formats.report import Notice
from modernize.reports.diffs import printable, printable_lines
from modernize.reports.document import is_crash
from modernize.reports.files import write_whole
from modernize.reports.html.environment import environment, tone
from modernize.reports.markdown import SIGNS, code_span, fenced, table
from modernize.reports.portfolio.results import tally
from modernize.reports.sarif import sarif_frame
from modernize.reports.wording import reach

INDEX_NAME = "index.html"
_TOTALS = ("tests", "failures", "errors", "skipped")


def write_portfolio(portfolio: Portfolio, folder: Path) -> None:
    """The reports of its bundles are in the folder already."""
    write_whole(folder / "junit.xml", _junit_xml(portfolio, folder))
    write_whole(folder / "report.sarif", json.dumps(_sarif_log(portfolio, folder), ensure_ascii=False))
    write_whole(folder / "summary.md", "\n\n".join(_summary_blocks(portfolio)))
    write_whole(folder / INDEX_NAME, _index_page(portfolio))
    write_whole(folder / PORTFOLIO_NAME, json.dumps(portfolio.model_dump(), indent=2, ensure_ascii=False))


def _index_page(portfolio: Portfolio) -> str:
    values = {
        "portfolio": portfolio,
        "tally": tally(portfolio),
        "page_of": lambda result: quote(str(reports_of(Path(), result.name) / "report.html")),
        "in_order": lambda findings: sorted(findings, key=lambda each: (bool(each.needs), not is_crash(each.category))),
        "tone_of": lambda outcome: "bad" if outcome in ("invalid", "fault") else tone(outcome),
    }
    return environment().get_template(INDEX_NAME).render(values)


def _summary_blocks(portfolio: Portfolio) -> Iterator[str]:
    yield f"## {SIGNS.get(portfolio.outcome, SIGNS['fail'])} {portfolio.outcome.title()}"
    yield f"{tally(portfolio)}."
    if problems := [f"{name}: {notice.message}" for name, notice in _problems(portfolio)]:
        yield fenced("\n".join(problems))
    rows = [
        [
            code_span(each.name),
            each.outcome,
            f"{len(each.new_findings)}",
            f"{each.cases:,}",
            reach(each.coverage.legacy),
        ]
        for each in portfolio.worst_first
    ]
    yield table(["Bundle", "Outcome", "New findings", "Cases", "Legacy branches"], rows)


def _problems(portfolio: Portfolio) -> Iterator[tuple[str, Notice]]:
    yield from ((notice.name, notice) for notice in portfolio.problems)
    yield from ((result.name, notice) for result in portfolio.bundles for notice in result.problems)


def _junit_xml(portfolio: Portfolio, folder: Path) -> str:
    suites = [_suite(result, folder) for result in portfolio.bundles]
    suites += [_suite_of_an_error("portfolio", notice) for notice in portfolio.problems]
    totals = {name: str(sum(int(suite.get(name, 0)) for suite in suites)) for name in _TOTALS}
    root = ElementTree.Element("testsuites", totals, name="modernize", time=str(portfolio.seconds))
    root.extend(suites)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True)


def _suite(result: BundleResult, folder: Path) -> ElementTree.Element:
    name = printable(result.name)
    if not result.has_report:
        return _suite_of_an_error(name, next(iter(result.problems), Notice(name="not-run", message=result.summary)))
    suite = ElementTree.parse(reports_of(folder, result.name) / "junit.xml").getroot()[0]
    # Alone, a bundle goes by its folder's last name, which two may share.
    suite.set("name", name)
    for test in suite.iter("testcase"):
        test.set("classname", f"{name}.{test.get('classname', '').rpartition('.')[2]}")
    return suite


def _suite_of_an_error(name: str, notice: Notice) -> ElementTree.Element:
    suite = ElementTree.Element("testsuite", name=name, tests="1", failures="0", errors="1", skipped="0")
    test = ElementTree.SubElement(suite, "testcase", classname=f"{name}.run", name=printable(notice.name))
    error = ElementTree.SubElement(test, "error", message=printable(notice.message.partition("\n")[0]))
    error.text = printable_lines(notice.message)
    return suite


def _sarif_log(portfolio: Portfolio, folder: Path) -> dict[str, Any]:
    """One run for all, since code scanning takes only a few in a file."""
    results = []
    for bundle in (each for each in portfolio.bundles if each.has_report):
        [run] = json.loads((reports_of(folder, bundle.name) / "report.sarif").read_bytes())["runs"]
        for result in run["results"]:
            prints = {kind: f"{bundle.name}:{value}" for kind, value in result["partialFingerprints"].items()}
            results.append(result | {"partialFingerprints": prints})
    return sarif_frame(
        results,
        category=f"portfolio-{portfolio.shard}" if portfolio.shard else "portfolio",
        version=portfolio.settings.modernize,
        is_conclusive=not portfolio.problems and all(each.outcome in ("pass", "fail") for each in portfolio.bundles),
        notices=[(notice.model_copy(update={"operation": name}), "error") for name, notice in _problems(portfolio)],
        properties={"outcome": portfolio.outcome, "seed": portfolio.settings.seed},
    )
