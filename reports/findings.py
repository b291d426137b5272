"""A finding in lines of text, for the terminal and for the formats that have no layout of their own."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from rich.text import Text

from modernize.formats.cases import conditions_in
from modernize.formats.journeys import described
from modernize.formats.report import Crash, Difference, Finding, Suspect
from modernize.formats.rule_results import RULES_NAMED, BrokenRule
from modernize.formats.values import Value
from modernize.reports.diffs import as_json, printable, show_difference
from modernize.reports.inputs import shown_inputs, spelled_input
from modernize.reports.wording import counted, how_to_accept, how_to_rule_out, lines_span, needed, subject_of

BRIEF_LINES, _BRIEF_DIFFERENCES, _BRIEF_INPUT = 40, 8, 2000
"""Lines of a value, differences, and characters of an input. With more, one finding scrolls the last out of sight."""
_INPUTS_IN_ONE_LINE = 90
"""Characters. Longer inputs would wrap, so each gets a line of its own."""


def finding_text(finding: Finding, replay: str | None = None, *, is_brief: bool = False) -> str:
    return "\n".join(line.plain for line in finding_lines(finding, replay, is_brief=is_brief))


def finding_lines(finding: Finding, replay: str | None, *, is_brief: bool) -> Iterator[Text]:
    case = finding.case or {}
    title = f"in {subject_of(finding)}" if case else finding.summary
    name = f"{'Known finding' if finding.is_known else 'Finding'} {finding.id}"
    yield Text.assemble((printable(name), "bold red"), f" ({finding.category}) {printable(title)}")
    yield from crash_lines(finding.crash)
    if "journey" in case:
        yield from _condition_lines(conditions_in(case), "  ")
        for number, step in enumerate([dict[str, Value](), *case["steps"]], 1):
            yield from journey_step_lines(number, step, is_brief=is_brief)
    elif finding.steps and finding.steps[0].action:
        yield from _condition_lines(conditions_in(case), "  ")
        yield from (
            Text(f"    {printable(line)[: _BRIEF_INPUT if is_brief else None]}") for line in case["inputs"]["lines"]
        )
    elif "steps" in case:
        yield from _condition_lines(conditions_in(case), "  ")
        for _, alike in groupby(case["steps"], key=repr):
            step, *again = alike
            times = f", {len(again) + 1:,} times" if again else ""
            yield from input_lines(f"{step['operation']}{times}:", step, is_brief=is_brief)
    elif case:
        yield from input_lines("input:", case, is_brief=is_brief)
    if finding.stdin is not None:
        yield Text.assemble(("  as standard input: ", "bold"), f"{as_json(finding.stdin):.{_BRIEF_INPUT}}")
    differences = finding.differences if case or not finding.accept else []  # A removal's title says it all.
    yield from difference_lines(differences, other_notes(finding.notes, finding.crash), is_brief=is_brief)
    yield from also_lines(finding, is_brief=is_brief)
    for need in finding.needs:
        yield Text(f"  This needs {printable(need.words)}. {printable(how_to_rule_out(need))}")
        yield from (Text(f"    {printable(line)}") for line in need.line.splitlines())
    if finding.diagnosis:
        yield Text(f"  {printable(finding.diagnosis)}")
    yield from broken_rule_lines(finding.rules, len(finding.other_rules))
    yield from suspect_lines(finding.suspects)
    if finding.accept and not finding.is_known:
        yield Text(f"  {printable(how_to_accept(finding))}")
    if replay:
        yield Text.assemble(("  replay: ", "bold"), printable(replay))


def crash_lines(crash: Crash | None) -> Iterator[Text]:
    if crash:
        place = f" at {printable(crash.file)}:{crash.line}" if crash.file else ""
        yield Text.assemble((f"  the {crash.side} side fails{place}: ", "bold"), printable(crash.message))


def other_notes(notes: Sequence[str], crash: Crash | None) -> list[str]:
    """Less the one that the crash's own line repeats."""
    return [note for note in notes if not (crash and note.startswith(f"The {crash.side} side failed"))]


def also_lines(finding: Finding, *, is_brief: bool) -> Iterator[Text]:
    shown = finding.also[: _BRIEF_DIFFERENCES if is_brief else None]
    for part in shown:
        summary = f"{part.summary} (needs {needed(part.needs)})" if part.needs else part.summary
        yield Text.assemble((f"  also, as {printable(part.id)}: ", "bold"), printable(summary))
    if len(shown) < len(finding.also):
        yield Text(f"  ... and in {len(finding.also) - len(shown)} more ways, which the report lists", "dim")


def suspect_lines(suspects: Sequence[Suspect]) -> Iterator[Text]:
    for suspect in suspects:
        place = f"{suspect.file}:{lines_span(suspect.line, suspect.last_line)}"
        yield Text.assemble((f"  look at {suspect.side}: ", "bold"), printable(f"{place}  {suspect.text:.120}"))


def broken_rule_lines(rules: Sequence[BrokenRule], others: int = 0) -> Iterator[Text]:
    """`others` is how many more are broken."""
    for rule in rules[:RULES_NAMED]:
        text = f": {printable(rule.text)}" if rule.text else ""
        yield Text.assemble((f"  breaks {printable(rule.id)}", "bold"), text)
        if rule.change:
            yield Text(f"    {printable(rule.change)}")
    if more := others + len(rules[RULES_NAMED:]):
        yield Text(f"  ... and breaks {counted(more, 'more rule')}, which the report lists", "dim")


def input_lines(title: str, step: dict[str, Value], *, is_brief: bool = False) -> Iterator[Text]:
    """`step` is as a case stores it."""
    conditions = conditions_in(step)
    if sample := conditions.pop("sample", None):
        step = {**step, "inputs": shown_inputs(step.get("inputs", {}), sample)}
    yield from _value_lines(title, step, is_brief=is_brief)
    yield from _condition_lines(conditions, "    ")


def journey_step_lines(number: int, step: Mapping[str, Value], *, is_brief: bool = False) -> Iterator[Text]:
    """The start is step 1, as in a difference's `step`."""
    title = f"{number}. {described(step)}"
    if fields := step.get("fields"):
        yield from _value_lines(f"{title}:", {"inputs": fields}, is_brief=is_brief)
    else:
        yield Text.assemble((f"  {printable(title)}", "bold"))


def _condition_lines(conditions: Mapping[str, Value], indent: str) -> Iterator[Text]:
    """On a line of their own, since an input may have the name of one."""
    if conditions:
        said = ", ".join(f"{name} = {as_json(value):.{_BRIEF_INPUT}}" for name, value in conditions.items())
        yield Text.assemble((f"{indent}with ", "bold"), said)


def _value_lines(title: str, step: dict[str, Value], *, is_brief: bool) -> Iterator[Text]:
    fields = [f"{printable(name)} = {spelled_input(value)}" for name, value in step.get("inputs", {}).items()]
    fields += [f"{printable(name)} is absent" for name in step.get("absent", ())]
    if step.get("after_days"):
        fields.append(f"{step['after_days']} days later")
    heading = f"  {printable(title)}", "bold"
    if sum(map(len, fields)) < _INPUTS_IN_ONE_LINE:
        yield Text.assemble(heading, f" {', '.join(fields) or 'none'}")
        return
    yield Text.assemble(heading)
    for field in fields:
        yield Text(f"    {field[:_BRIEF_INPUT]}..." if is_brief and len(field) > _BRIEF_INPUT else f"    {field}")


def difference_lines(differences: Sequence[Difference], notes: Sequence[str], *, is_brief: bool) -> Iterator[Text]:
    shown = differences[: _BRIEF_DIFFERENCES if is_brief else None]
    for difference in shown:
        yield from show_difference(difference, most_lines=BRIEF_LINES if is_brief else None)
    if len(shown) < len(differences):
        yield Text(f"  ... and {len(differences) - len(shown)} more in the report", "dim")
    for note in notes:
        yield Text(f"  {printable(note)}")
