"""A run on the terminal: live progress where a person watches, and plain lines in a log."""

import os
import shlex
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.text import Text

from modernize.engine.events import Event, FindingMade, Preparing, RunFinished, SearchFinished, Searching
from modernize.formats.report import Finding, OperationResult, Replay, Report
from modernize.reports.closing import closing_lines
from modernize.reports.diffs import printable
from modernize.reports.files import OutputFolder
from modernize.reports.findings import also_lines, finding_lines, suspect_lines
from modernize.reports.replay import replay_lines
from modernize.reports.wording import WHY_IT_STOPPED, counted

_FINDINGS_WITH_ALL_SUSPECTS = 3
"""With more findings, each shows only its likeliest suspect on each side, so that the summary stays short."""
_LOG_EVERY_SECONDS = 15
"""Where progress cannot be redrawn. More often fills a CI log, and much less often looks like a hang."""


class Terminal:
    """The listener that prints a run's progress, findings and verdict."""

    def __init__(
        self,
        output: OutputFolder,
        replay_command: Sequence[str] = (),
        replay_options: Sequence[str] = (),
        *,
        has_two_sides: bool = True,
    ) -> None:
        self._output = output
        self._has_two_sides = has_two_sides
        self._replay_command = replay_command
        self._replay_options = replay_options
        self._console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
        self._is_live = self._console.is_interactive and not os.environ.get("CI")
        self._progress = Progress(
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.fields[detail]}", markup=False),
            TimeElapsedColumn(),
            console=self._console,
            transient=True,
            disable=not self._is_live,
        )
        self._task: TaskID = self._progress.add_task("Starting the sandboxes", total=None, detail="")
        self._announced_tasks: set[str] = set()
        self._shown: set[str] = set()
        """The ids of the findings that have been printed."""
        self._last_logged = time.monotonic()

    def __enter__(self) -> Self:
        if self._is_live:
            self._progress.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, frames: TracebackType | None
    ) -> None:
        if self._is_live:
            self._progress.stop()

    def _print(self, *parts: str | tuple[str, str] | Text) -> None:
        self._console.print(Text.assemble(*parts))
        self._last_logged = time.monotonic()

    def __call__(self, event: Event) -> None:
        match event:
            case Preparing(task, line):
                if task not in self._announced_tasks:
                    self._announced_tasks.add(task)
                    self._print((f"{printable(task)} ...", "dim"))
                self._status(task, printable(line)[:60], 0, None)
            case Searching(name, cases, budget, activity):
                limit = f" of at most {budget:,}" if budget else ""
                self._status(name, f"{counted(cases, 'case')}{limit}, {activity}", cases, budget)
            case FindingMade(finding):
                self._show_finding(finding)
            case SearchFinished(result):
                self._show_result(result)
            case RunFinished(report):
                self._show_summary(report)

    def _status(self, task: str, detail: str, done: int, total: int | None) -> None:
        if self._is_live:
            self._progress.update(self._task, description=printable(task), detail=detail, completed=done)
            self._progress.tasks[0].total = total
        elif time.monotonic() - self._last_logged > _LOG_EVERY_SECONDS and detail:
            self._print(f"{printable(task)}: {detail}")

    def _show(self, lines: Iterable[Text]) -> None:
        for line in lines:
            self._print(line)

    def _show_finding(self, finding: Finding) -> None:
        if finding.is_known:
            self._print((printable(f"Known finding {finding.id} ({finding.category}) {finding.summary}"), "dim"))
            return
        words = [*self._replay_command, str(self._output.case_file(finding)), *self._replay_options]
        self._print()
        self._shown.add(finding.id)
        # These are shown at the end: by then there are many more cases to bear them out.
        finding = finding.model_copy(update={"suspects": [], "diagnosis": None, "also": []})
        self._show(finding_lines(finding, shlex.join(words) if finding.case else None, is_brief=self._is_live))
        self._print()

    def _show_result(self, result: OperationResult) -> None:
        found = ", no difference" if self._has_two_sides else ""
        if result.differing:
            found = f", {result.differing:,} differ"
        reason = f" ({WHY_IT_STOPPED[result.stopped]})" if result.stopped in WHY_IT_STOPPED else ""
        self._print((printable(result.name), "bold"), f": {counted(result.cases, 'case')}{found}{reason}")

    def _show_summary(self, report: Report) -> None:
        for finding in report.new_findings:
            # The whole search may have shown that what was taken for another's cause is one of its own.
            if finding.id not in self._shown:
                self._show_finding(finding)
        with_a_case = (each for each in report.new_findings if each.case)
        for finding in (each for each in with_a_case if each.suspects or each.also or each.diagnosis):
            self._print(
                (f"For finding {finding.id}", "bold red"), f", which showed in {counted(finding.cases, 'case')}:"
            )
            self._show(also_lines(finding, is_brief=True))
            if finding.diagnosis:
                self._print(f"  {printable(finding.diagnosis)}")
            suspects = finding.suspects
            if len(report.new_findings) > _FINDINGS_WITH_ALL_SUSPECTS:
                likeliest = {each.side: each for each in reversed(suspects)}
                suspects = list(reversed(likeliest.values()))
            self._show(suspect_lines(suspects))
        self._show(closing_lines(report, self._output.page_file))

    def show_saved(self, files: Iterable[Path]) -> None:
        for file in files:
            self._print(printable(f"Saved the case {file}"))

    def show_replay(self, replay: Replay, screenshots: Sequence[Path] = ()) -> None:
        *lines, verdict = replay_lines(replay, is_brief=self._is_live)
        self._show([*lines, *(Text(printable(f"Screenshot: {file}")) for file in screenshots), verdict])
