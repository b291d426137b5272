"""The run's section of report.html."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from modernize.agents.journal import stored_calls
from modernize.agents.terminal import fate_of
from modernize.formats.agent_run import AgentRun, ModelCall, Round
from modernize.reports.html.section import Section

_TONES = {"kept": "good", "accepted": "good", "answered": "plain", "dropped": "bad", "unresolved": "bad"}
_ROUND_OUTCOMES = {
    "waiting": "it cannot be judged until a later task",
    "broke": "it broke what had worked",
    "no-gain": "it mended nothing",
    "special-cased": "it mended only the case shown",
    "no-edit": "there was no usable edit",
}
_TASK_STATUSES = {
    "accepted": "It is done.",
    "proposed": "It is done, with a difference for you to agree to.",
    "deferred": "The run stopped before it was judged.",
    "unresolved": "Its edits are kept, but objections or findings remain.",
    "dropped": "None of its edits is kept.",
    "unverified": "No verifier gave a usable answer.",
}
_SHOWN_ROLES = ("analyzer", "specifier", "manager", "prompt-maker", "verifier")
"""The others reply with the port's files, which a report holds only as diffs. Prompts hold source too."""
_FILE_HEADER = re.compile(r"^--- (.+)\n\+\+\+ (.+)\n(?=@@ )|^Binary files (.+) and (.+) differ\n", re.MULTILINE)
_LONGEST_REPLY, _ALL_REPLIES = 12_000, 500_000
"""In characters, for one reply and for all, so that the page stays quick to open. The journal has them whole."""


class CallView(NamedTuple):
    """A call of a model, as the page shows it."""

    number: int
    call: ModelCall
    reply: str


class FileChange(NamedTuple):
    """The lines that a run added to a file and removed from it."""

    added: int
    removed: int
    rounds: list[int]


def sections_of(run: AgentRun) -> list[Section]:
    by_role: dict[tuple[str, str], list[ModelCall]] = defaultdict(list)
    for call in run.calls:
        by_role[call.role, call.model].append(call)
    in_rounds = {f"rounds/{each.number:02}": each.number for each in run.rounds}
    calls: dict[int | None, list[CallView]] = defaultdict(list)
    for view in _call_views(run):
        calls[in_rounds.get(view.call.step.rpartition("/")[0])].append(view)
    values = {
        "run": run,
        "by_role": by_role,
        "calls": calls,
        "files": _files_changed(run.rounds),
        "fate_of": fate_of,
        "tones": _TONES,
        "round_outcomes": _ROUND_OUTCOMES,
        "task_statuses": _TASK_STATUSES,
    }
    return [Section("rounds", "Agents", Path(__file__).parent / "prompts" / "rounds.html", values)]


def _call_views(run: AgentRun) -> list[CallView]:
    replies = [call.reply for call in stored_calls(Path(run.folder))]
    if len(replies) != len(run.calls):  # The folder is gone, or is not this run's.
        replies = [""] * len(run.calls)
    most = min(_LONGEST_REPLY, _ALL_REPLIES // max(len(replies), 1))
    return [
        CallView(number, call, _laid_out(reply, most) if call.role in _SHOWN_ROLES else "")
        for number, (call, reply) in enumerate(zip(run.calls, replies, strict=True), 1)
    ]


def _laid_out(reply: str, most: int) -> str:
    try:
        text = json.dumps(json.loads(reply), indent=2, ensure_ascii=False)
    except (ValueError, RecursionError):
        text = reply
    return text if len(text) <= most else f"{text[:most]}…"


def _files_changed(rounds: list[Round]) -> dict[str, FileChange]:
    """By the edits that were kept."""
    files: dict[str, FileChange] = {}
    for each in rounds:
        if each.outcome == "kept":
            for name, (added, removed) in _line_counts(each.diff).items():
                before = files.get(name, FileChange(0, 0, []))
                files[name] = FileChange(before.added + added, before.removed + removed, [*before.rounds, each.number])
    return dict(sorted(files.items()))


def _line_counts(diff: str) -> dict[str, tuple[int, int]]:
    """For each file of a diff, the lines added and removed."""
    headers = list(_FILE_HEADER.finditer(diff))
    counts = {}
    for header, end in zip(headers, [*(each.start() for each in headers[1:]), len(diff)], strict=False):
        old, new = filter(None, header.groups())
        name = old.removeprefix("a/") if new == "/dev/null" else new.removeprefix("b/")
        signs = [line[:1] for line in diff[header.end() : end].split("\n")]
        counts[name] = signs.count("+"), signs.count("-")
    return counts
