"""junit.xml. Its tests are the operations, workflows and rules, so their names hold from run to run."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from modernize.formats.report import CUT_SHORT, Finding, OperationResult
from modernize.formats.rule_results import RuleResult
from modernize.reports.diffs import printable, printable_lines
from modernize.reports.document import Document
from modernize.reports.findings import finding_text
from modernize.reports.rules import failed_contracts
from modernize.reports.wording import (
    NO_LEGACY_CODE,
    case_counts,
    change_lines,
    counted,
    left_out_lines,
    needed,
    outcome,
    subject_of,
)

_OUTCOMES = {"failures": "failure", "errors": "error", "skipped": "skipped"}
_LONGEST_FINDING = 16 * 1024
"""Characters. A finding is repeated under each test that it fails, and a CI server loads the file whole."""


def junit_xml(document: Document) -> str:
    report = document.report
    tests = list(_tests(document))
    totals = {name: str(sum(test.find(tag) is not None for test in tests)) for name, tag in _OUTCOMES.items()}
    totals |= {"tests": str(len(tests)), "time": str(report.seconds)}
    root = Element("testsuites", totals, name="modernize")
    suite = SubElement(root, "testsuite", totals, name=printable(document.name))
    properties = SubElement(suite, "properties")
    record = {"verdict": report.verdict, "seed": report.seed, "budget": report.budget, "cases": report.cases}
    for name, value in (record | {f"{name}.sha256": side.sha256 for name, side in report.sides.items()}).items():
        SubElement(properties, "property", name=name, value=printable(str(value)))
    suite.extend(tests)
    lines = [f"{report.verdict.upper()}: {outcome(report)}."]
    if not report.has_legacy_code:
        lines.append(NO_LEGACY_CODE)
    if report.counts:
        lines.append(f"{case_counts(report.counts)}.")
    lines += change_lines(report)
    lines += [f"Left out: {line}" for line in left_out_lines(report.left_out)]
    lines += [f"Warning ({each.name}): {each.message}" for each in report.warnings]
    SubElement(suite, "system-out").text = printable_lines("\n".join(lines))
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode")


def _tests(document: Document) -> Iterator[Element]:
    report = document.report
    unclaimed = {finding.id: finding for finding in report.finding_parts}
    for kind, results in (("workflows", report.workflows), ("operations", report.operations)):
        for result in results:
            own = [finding for finding in report.finding_parts if _is_of(finding, kind, result.name)]
            unclaimed = {key: finding for key, finding in unclaimed.items() if finding not in own}
            test = _test(document, kind, result.name)
            yield _with_findings(document, test, own) if own else _without_findings(test, result)
    for finding in unclaimed.values():
        yield _with_findings(
            document, _test(document, "run", subject_of(finding) or finding.accept or "build"), [finding]
        )
    if report.change and report.verdict == "pass":
        yield _test(document, "run", "changed lines")  # A CI server refuses a file with no test.
    for rule in [*report.rules, *failed_contracts(report.graph)]:
        yield _rule(document, rule)
    for problem in report.problems:
        test = _test(document, "run", " in ".join(filter(None, [problem.name, problem.operation])))
        _mark(test, "error", problem.message.partition("\n")[0], problem.message).set("type", problem.name)
        yield test


def _is_of(finding: Finding, kind: str, name: str) -> bool:
    """A workflow's finding also counts against the operation at which the sides parted."""
    if kind == "workflows":
        return (finding.case or {}).get("workflow") == name
    return name == (finding.steps[-1].operation if finding.steps else (finding.case or {}).get("operation"))


def _test(document: Document, kind: str, name: str) -> Element:
    return Element("testcase", classname=printable(f"{document.name}.{kind}"), name=printable(name))


def _mark(test: Element, tag: str, message: str, text: str = "") -> Element:
    mark = SubElement(test, tag, message=printable(message))
    mark.text = printable_lines(text)
    return mark


def _with_findings(document: Document, test: Element, findings: Sequence[Finding]) -> Element:
    new = sorted((each for each in findings if not each.is_known), key=lambda each: bool(each.needs))
    texts = (finding_text(each, document.replay_command(each), is_brief=True) for each in new or findings)
    text = "\n\n".join(each[:_LONGEST_FINDING] for each in texts)
    if new:
        more = f" (and {counted(len(new) - 1, 'more finding')})" if len(new) > 1 else ""
        if new[0].needs:
            more = f" (needs {needed(new[0].needs)}){more}"
        _mark(test, "failure", new[0].summary + more, text).set("type", new[0].category)
        root = document.sources.roots.get("modern")
        if root and (places := document.sources.modern_lines(new[0])):
            test.set("file", printable(str(root / places[0].file)))
    else:
        _mark(test, "skipped", f"{counted(len(findings), 'known finding')} and no new one", text)
    return test


def _without_findings(test: Element, result: OperationResult) -> Element:
    if result.differing:
        _mark(test, "skipped", f"{counted(result.differing, 'case')} differed, but gave no finding of their own")
    elif result.stopped in CUT_SHORT:
        _mark(test, "skipped", f"the search was cut short after {counted(result.cases, 'case')}")
    elif result.verdict == "inconclusive":
        _mark(test, "skipped", f"inconclusive after {counted(result.cases, 'case')}: see the errors of this run")
    else:
        SubElement(test, "system-out").text = f"No difference in {counted(result.cases, 'case')}."
    return test


def _rule(document: Document, rule: RuleResult) -> Element:
    test = _test(document, "rules", rule.id)
    breaking = [each for each in document.report.finding_parts if rule.id in each.rule_ids]
    if rule.status == "broken" and any(not each.is_known for each in breaking or document.report.findings):
        findings = "\n".join(f"Finding {each.id}" for each in breaking)
        _mark(test, "failure", f"The port breaks this rule: {rule.text}", findings)
    elif rule.status == "refuted" and document.report.is_graph_check:
        _mark(test, "failure", f"The legacy side breaks this rule: {rule.text}")
    elif rule.status == "broken":
        _mark(test, "skipped", f"broken by a known finding: {rule.text}")
    elif rule.status != "preserved":
        _mark(test, "skipped", f"{rule.status}: {rule.text}")
    return test
