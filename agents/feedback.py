"""Puts findings, and what was tried about them, into the Markdown that an agent mends from."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from modernize.agents.changes import Files
from modernize.agents.excerpts import ShownSource, enclosing, lines_at, listing
from modernize.agents.interface import entry_files, inputs_of, interface_of
from modernize.agents.prompting import fenced, laid_out, render, shortened
from modernize.agents.session import AgentSession
from modernize.engine.candidates.sightings import Exhibit
from modernize.formats.agent_run import Round
from modernize.formats.bundle import Bundle
from modernize.formats.cases import conditions_in
from modernize.formats.manifest import SideName
from modernize.formats.report import Finding, ReplayedStep, Suspect, stored_text
from modernize.formats.values import Value
from modernize.oracles.text import lines_of
from modernize.reports.diffs import printable, printable_lines, show_difference

_FIXED_WORDS = 3000
"""Characters of a prompt that are neither findings nor source."""
_MOST_FINDINGS = 8
"""With more in one prompt, each gets too little room for its values and its source."""
_MOST_DIFFERENCES = 12
"""Of one finding. The later ones are mostly effects of the first."""
_LINES_OF_A_DIFFERENCE = 30
"""Enough for a diff with its context, where a whole report would fill the prompt."""
_LONGEST_VALUE = 4000
"""In characters. The code under test chooses how much it prints."""
_LONGEST_SUSPECT = 14
"""In lines. A branch can span a whole file, and its start is what tells."""
_AROUND_A_SUSPECT = 2
"""Lines on each side, which usually hold the values that the condition reads."""
_PLACE_IN_A_LOG = re.compile(r'([\w./-]+\.\w+)(?:", line |:| on line |\()(\d+)')
_OTHER_VIEW = re.compile(r"(?:^|/)views?/(?!elements/|layouts/|helpers?/)", re.IGNORECASE)
_HELPERS = re.compile(r"service/(cobol|pictures|transport)\.py")
"""What `migrate` supplies. Every value passes through it, so its lines are suspects for faults that lie elsewhere."""

Texts = Mapping[str, str]


@dataclass(frozen=True)
class Attempt:
    """An earlier round, with the cases that show why its edit was dropped."""

    round: Round
    broken: Sequence[Exhibit] = ()
    still_failing: Sequence[Exhibit] = ()


@dataclass
class Brief:
    """The parts of a prompt about findings, each cut to its share of the room."""

    bundle: Bundle
    interface: str
    findings: list[str] = field(default_factory=list)
    more_findings: int = 0
    attempts: list[str] = field(default_factory=list)
    legacy: ShownSource = field(default_factory=lambda: ShownSource([], []))
    modern: ShownSource | None = None


def shown_value(value: Value, most: int) -> str:
    """Text line by line, so that its spaces can be counted. Anything else as JSON."""
    if isinstance(value, list) and value and all(isinstance(each, str) and len(each) > 20 for each in value):
        rows = "\n".join(map(printable, value))
        return f" (one item a line)\n{fenced(shortened(rows, most), 'text')}"
    if (text := stored_text(value)) is None or (isinstance(text, str) and "\n" not in text):
        spelled = shortened(laid_out(value), most)
        return f" `{spelled}`" if len(spelled) < 100 and "`" not in spelled else "\n" + fenced(spelled, "json")
    lines = lines_of(text)
    body = "\n".join(printable(line.removesuffix("\n")) for line in lines)
    ending = "" if lines[-1].endswith("\n") else " (no newline at the end)"
    return f"{ending}\n{fenced(shortened(body, most) + chr(10), 'text')}"


def channels_of(trace: Mapping[str, Value]) -> dict[str, Value]:
    files = {f"file {name}": content for name, content in trace.get("files", {}).items()}
    tables = {f"table {name}": rows for name, rows in (trace.get("db") or {}).items()}
    is_json = "status" in trace and trace.get("result") is not None
    left_out = ("files", "db", "body" if is_json else "")
    kept = {name: value for name, value in trace.items() if name not in left_out and value not in (None, "")}
    return {**kept, **files, **tables}


def _spelled(channel: str, value: Value) -> str:
    """The order of a result's keys can count."""
    return json.dumps(value, sort_keys=channel != "result")


def _traces(step: ReplayedStep, most: int) -> Iterator[str]:
    old, new = channels_of(step.legacy), channels_of(step.modern)
    for name in {**old, **new}:
        if name in old and name in new and _spelled(name, old[name]) == _spelled(name, new[name]):
            repeats_inputs = name == "args" or name.startswith("file ")
            yield f"{name}, the same on both sides" + (
                "." if repeats_inputs else f":{shown_value(old[name], most // 3)}"
            )
            continue
        for side, channels in (("legacy", old), ("modern", new)):
            if name in channels:
                yield f"{name}, {side}:{shown_value(channels[name], most)}"


def _differences(finding: Finding, most: int) -> str:
    shown = finding.differences[:_MOST_DIFFERENCES]
    rows = [row.plain for each in shown for row in show_difference(each, most_lines=_LINES_OF_A_DIFFERENCE)]
    rows += [f"  ... and {len(finding.differences) - len(shown)} more"] * (len(shown) < len(finding.differences))
    text = "\n".join(row.removeprefix("  ") for row in rows)
    for said, plainer in (("the legacy side lacks", "the port adds"), ("the modern side lacks", "the port lacks")):
        text = text.replace(said, plainer)
    return shortened(text, most)


def _telling(finding: Finding) -> list[Suspect]:
    return [each for each in finding.suspects if not (each.side == "modern" and _HELPERS.fullmatch(each.file))]


def _suspect_lines(suspect: Suspect) -> range:
    last = min(suspect.last_line, suspect.line + _LONGEST_SUSPECT)
    return range(suspect.line - _AROUND_A_SUSPECT, last + _AROUND_A_SUSPECT + 1)


def _suspects(finding: Finding, sources: Mapping[SideName, Texts], most: int) -> Iterator[str]:
    by_file: dict[tuple[SideName, str], list[Suspect]] = defaultdict(list)
    for suspect in _telling(finding):
        by_file[suspect.side, suspect.file].append(suspect)
    for (side, file), suspects in by_file.items():
        places = "; ".join(f"line {each.line}, `{printable(each.text):.120}`" for each in suspects)
        text, near = sources[side].get(file, ""), [n for each in suspects for n in _suspect_lines(each)]
        # The fault is often a plain statement beside the branch that gives it away.
        wider = [n for each in suspects if side == "modern" for n in enclosing(text, each.line)]
        if len(code := lines_at(text, [*near, *wider])) > 2 * most:
            code = lines_at(text, near)
        yield f"{side.capitalize()} `{file}`: {places}" + f"\n{fenced(shortened(code, 2 * _LONGEST_VALUE))}" * bool(
            code
        )


def _conditions(finding: Finding) -> list[tuple[str, dict[str, Value]]]:
    """Those of the whole case, and then those of each step."""
    whole = conditions_in(finding.case or {})
    found = [("The case", whole)]
    for number, step in enumerate(finding.steps, 1):
        found.append((f"Step {number}", {name: each for name, each in step.conditions.items() if name not in whole}))
    return [(where, conditions) for where, conditions in found if conditions]


def exhibit_text(exhibit: Exhibit, sources: Mapping[SideName, Texts], most: int = _LONGEST_VALUE) -> str:
    finding = exhibit.finding
    return render(
        "finding",
        finding=finding,
        most=most,
        conditions=_conditions(finding),
        given={
            name: shown_value(text, most) if "\n" in text else f" {shortened(text, most)}"
            for name, text in exhibit.given.items()
        },
        differences=_differences(finding, most),
        notes=[printable_lines(note) for note in finding.notes],
        traces=list(_traces(finding.steps[-1], most)) if finding.steps else [],
        suspects=list(_suspects(finding, sources, most)),
    ).strip()


def _focus(bundle: Bundle, side: SideName, texts: Texts, findings: Sequence[Finding]) -> dict[str, set[int]]:
    focus: dict[str, set[int]] = defaultdict(set)
    for finding in findings:
        logs = [str(getattr(step, side).get("stderr", "")) for step in finding.steps[-1:]]
        logs += [str(each.modern) for each in finding.differences if side == "modern" and not finding.case]
        for path, line in _PLACE_IN_A_LOG.findall("\n".join(log[-_LONGEST_VALUE:] for log in logs)):
            focus[path.removeprefix("/app/")].add(int(line[:9]))
        for suspect in _telling(finding):
            if suspect.side == side:
                focus[suspect.file].add(suspect.line)
    for name in dict.fromkeys(step.operation for finding in findings for step in finding.steps[-1:]):
        for file in entry_files(bundle.operations[name].bindings[side], texts):
            focus.setdefault(file, set())
    return focus


def _counterparts(names: Sequence[str], legacy: Texts) -> dict[str, Collection[int]]:
    """The legacy files that are named as these are, whatever their folder, letter case or suffix."""

    def stem(name: str) -> str:
        return PurePosixPath(name).stem.lower().replace("_", "")

    stems = set(map(stem, names))
    return {name: () for name in legacy if stem(name) in stems}


def _in_turns(exhibits: Sequence[Exhibit]) -> list[Exhibit]:
    """So that one operation with many findings does not crowd out the others."""
    turns: dict[str, int] = defaultdict(int)
    numbered = []
    for exhibit in exhibits:
        name = exhibit.finding.steps[-1].operation if exhibit.finding.steps else ""
        turns[name] += 1
        numbered.append((turns[name], exhibit))
    return [exhibit for _, exhibit in sorted(numbered, key=lambda pair: pair[0])]


def brief_of(
    session: AgentSession,
    port: Files,
    exhibits: Sequence[Exhibit],
    attempts: Sequence[Attempt],
    room: int,
    *,
    shows_port: bool,
    first: Sequence[str] = (),
) -> Brief:
    """`first` are files of the port to be shown whatever the findings say."""
    bundle, legacy = session.referee.bundle, session.legacy
    room -= min(_FIXED_WORDS, room // 2)
    sources: dict[SideName, Texts] = {"legacy": legacy, "modern": session.texts_of(port)}
    most = max(min(_LONGEST_VALUE, room // 20), 120)
    brief, shown = Brief(bundle, ""), []
    for exhibit in _in_turns(exhibits)[:_MOST_FINDINGS]:
        text = exhibit_text(exhibit, sources, most)
        if brief.findings and sum(map(len, brief.findings)) + len(text) > room * 0.35:
            break
        brief.findings.append(text)
        shown.append(exhibit.finding)
    brief.more_findings = len(exhibits) - len(shown)
    names = {step.operation for finding in shown for step in finding.steps}
    brief.interface = f"{interface_of(bundle, names)}\n{shortened(inputs_of(bundle, names), most)}".strip()
    for attempt in reversed(attempts):
        is_brief = sum(map(len, brief.attempts)) > room * 0.1
        cases = {
            name: [] if is_brief else [exhibit_text(each, {"legacy": {}, "modern": {}}, most // 2) for each in listed]
            for name, listed in (("broken", attempt.broken), ("still_failing", attempt.still_failing))
        }
        text = render("attempt", round=attempt.round, most=0 if is_brief else 2 * most, **cases)
        brief.attempts.insert(0, text.strip())
    room = max(room - sum(map(len, [*brief.findings, *brief.attempts, brief.interface])), room // 4)
    if shows_port:
        focus = {**dict.fromkeys(first, ()), **_focus(bundle, "modern", sources["modern"], shown)}
        share = max(room * 3 // 5, room - sum(map(len, legacy.values())) * 5 // 4)
        brief.modern = listing(sources["modern"], focus, share, is_numbered=False)
        room -= brief.modern.size
    focus = {**_counterparts(first, legacy), **_focus(bundle, "legacy", legacy, shown)}
    if names and all(bundle.operations[name].bindings["legacy"].kind == "view" for name in names):
        legacy = {name: text for name, text in legacy.items() if name in focus or not _OTHER_VIEW.search(name)}
    brief.legacy = listing(legacy, focus, room, is_numbered=True)
    return brief
