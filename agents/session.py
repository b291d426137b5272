"""What every run of agents has: the root, the journal, the models and the referee. It also ends the run."""

import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import filelock

from modernize.agents.asking import Asker
from modernize.agents.changes import Changes, Files, changes_between, diff_between, identity
from modernize.agents.errors import BadReplyError, RunStoppedError
from modernize.agents.events import AgentsFinished, RoundFinished, Working
from modernize.agents.excerpts import texts_of
from modernize.agents.journal import Journal
from modernize.agents.port import PortFolder
from modernize.agents.privacy import Secrets
from modernize.agents.referee import Assessment, Referee
from modernize.agents.settings import AgentOptions, redacted
from modernize.engine.conclusion.origin import origin_of
from modernize.formats.agent_run import (
    AgentRun,
    Command,
    ProposedAccept,
    Role,
    Round,
    RoundOutcome,
    Stop,
    Strategy,
    Task,
)
from modernize.formats.bundle import Bundle
from modernize.formats.errors import BundleError
from modernize.formats.report import Notice, Report
from modernize.formats.user_files import make_folder
from modernize.formats.values import to_stored
from modernize.sandboxes.cache import digest
from modernize.sandboxes.trees import read_folder

_LEAVE_NO_VERDICT: tuple[Stop, ...] = ("no-sandbox", "legacy-error", "changed-on-disk")
_MOST_NAMED = 10
"""Files in one message. A longer list is not read."""


class AgentSession:
    """One run of `repair`, `migrate` or `update`."""

    journal: Journal
    asker: Asker
    referee: Referee

    def __init__(
        self, command: Command, strategy: Strategy, bundle: Bundle, options: AgentOptions, *settings: object
    ) -> None:
        """A run resumes an unfinished one that had the same bundle, options and further `settings`."""
        self._started = time.monotonic()
        self.command, self.strategy = command, strategy
        self.bundle, self.models, self.options = bundle, options.models, options
        self.listener = options.listener or (lambda _: None)
        legacy, modern = bundle.roots["legacy"], bundle.roots["modern"]
        if legacy.resolve() == modern.resolve():
            raise BundleError(f"Both sides are in {modern}, so an edit would change the legacy code. Separate them.")
        self._out = Path(options.out or bundle.folder / ".modernize")
        self.port = PortFolder(modern, bundle.folder, [*bundle.private_paths("modern"), self._out, self._out / "runs"])
        try:
            self.legacy_files = read_folder(
                legacy, within=bundle.folder, without=[*bundle.private_paths("legacy"), self._out]
            )
        except OSError as problem:
            raise BundleError(f"{problem.filename} cannot be read: {problem.strerror}.") from None
        self.secrets = Secrets(bundle.roots, self.legacy_files, self.port.files)
        self.legacy = self.texts_of(self.legacy_files)
        models = self.models
        self._key = digest(
            repr([command, strategy, str(modern.resolve()), options.rounds, options.agent_command, *settings]),
            repr([models.default, sorted(models.roles.items()), models.prompt_tokens, models.reply_tokens]),
            repr([options.operations, options.seed, options.cases, options.time]),
            json.dumps(bundle.manifest.model_dump(), default=str),
            identity(self.legacy_files),
            *(file.read_bytes() for file in bundle.saved_case_files()),
        )
        self.rounds: list[Round] = []
        self.tasks: dict[int, Task] = {}
        self.proposed: list[ProposedAccept] = []
        self.notices: list[Notice] = []
        self.needs_new_search = False
        """An agent has answered the last search, which therefore cannot be the verdict."""
        self.gives_verdict = True

    def texts_of(self, files: Files) -> dict[str, str]:
        """What a prompt may show of a side."""
        return texts_of(self.secrets.public(files))

    def diff_between(self, before: Files, after: Files) -> str:
        """As a prompt or a report may show it."""
        return self.secrets.redacted(diff_between(self.secrets.public(before), self.secrets.public(after)))

    def say(self, text: str) -> None:
        self.listener(Working(text))

    def warn(self, name: str, message: str) -> None:
        self.notices.append(Notice(name=name, message=to_stored(redacted(message))))

    def require_sound_legacy(self, report: Report) -> None:
        """No model is paid where the legacy side could not judge its work."""
        for notice in report.problems:
            raise RunStoppedError("no-sandbox" if notice.name == "no-sandbox" else "legacy-error", notice.message)

    def checked(self, before: Files, after: Files) -> Files:
        """Raises BadReplyError unless the candidate differs, and only where it may."""
        if not (changes := changes_between(before, after)):
            raise BadReplyError("Nothing was changed.")
        if private := self.secrets.touched_by(before, changes):
            raise BadReplyError(f"`{private[0]}` is a private file, or a copy of one. Leave it as it is.")
        self.port.check(before, changes)
        return after

    def keep(self, files: Files, assessment: Assessment) -> None:
        self.referee.adopt(files, assessment)
        self.needs_new_search = False
        self.journal.leave(files)

    @property
    def step(self) -> str:
        """Names the calls and the files of the round under way."""
        return f"rounds/{len(self.rounds) + 1:02}"

    def close_round(
        self,
        role: Role,
        outcome: RoundOutcome,
        reason: str,
        edit: tuple[Files, Files] | None = None,
        *,
        task: int | None = None,
        mended: Sequence[str] = (),
        seconds: float = 0,
    ) -> Round:
        """`seconds` are those spent outside the models."""
        calls = [call for call in self.journal.calls if call.step.startswith(f"{self.step}/")]
        if edit and outcome in ("kept", "waiting"):
            self._say_what_no_diff_makes_plain(changes_between(*edit))
        if diff := self.diff_between(*edit) if edit else "":
            self.journal.note(f"{self.step}.diff", diff)
        self.rounds.append(
            Round(
                number=len(self.rounds) + 1,
                role=role,
                task=task,
                outcome=outcome,
                reason=to_stored(redacted(reason)),
                diff=redacted(diff.encode(errors="surrogateescape").decode(errors="backslashreplace")),
                mended=list(mended),
                input_tokens=sum(call.input_tokens for call in calls),
                output_tokens=sum(call.output_tokens for call in calls),
                seconds=round(seconds + sum(call.seconds for call in calls), 2),
            )
        )
        self.journal.record(self._run(None, None))
        self.listener(RoundFinished(self.rounds[-1]))
        return self.rounds[-1]

    def _say_what_no_diff_makes_plain(self, changes: Changes) -> None:
        number = len(self.rounds) + 1
        if deleted := [name for name, entry in changes.items() if entry is None and name in self.journal.original]:
            where = self.journal.folder / "original"
            self.warn("deleted", f"Round {number} deletes {listed(deleted)}. What is deleted is kept under {where}.")
        if added := [name for name, entry in changes.items() if entry and self.secrets.holds(name)]:
            self.warn("private-file", f"Round {number} adds {listed(added)}. No diff shows a private file.")

    def settle_waiting_rounds(self, outcome: RoundOutcome, remark: str) -> None:
        for position, each in enumerate(self.rounds):
            if each.outcome == "waiting":
                self.rounds[position] = each.model_copy(
                    update={"outcome": outcome, "reason": f"{each.reason.removesuffix('.')}. {remark}"}
                )

    def carry_out(self, work: Callable[[], None]) -> AgentRun:
        runs = self._out / "runs"
        lock = filelock.FileLock(runs / ".lock", timeout=0)
        try:
            make_folder(runs)
            lock.acquire()
        except filelock.Timeout:
            raise BundleError(f"Another run is at work in {runs}. Wait for it to end.") from None
        except OSError as problem:
            raise BundleError(
                f"{runs} cannot be written: {problem.strerror}. Give another folder with --out."
            ) from None
        try:
            self.journal = Journal(runs, self.command, self._key, self.port)
            self.asker = Asker(self.models, self.journal)
            self.referee = Referee(self.bundle, self.options, self.journal, self.secrets, self.listener)
            return self._to_the_end(work)
        finally:
            lock.release()

    def _to_the_end(self, work: Callable[[], None]) -> AgentRun:
        if self.journal.is_resumed:
            self.say(f"Resuming {self.journal.folder}")
        self.journal.prepare()
        stopped = None
        try:
            for stage in (work, self._conclude):
                try:
                    if stopped not in _LEAVE_NO_VERDICT:
                        stage()
                except RunStoppedError as stop:
                    stopped = stop.reason
                    self.warn(stop.reason, str(stop))
        except KeyboardInterrupt:
            self._finish(self._run(None, "interrupted"))
            raise
        except BundleError:
            self.journal.forget_if_empty()
            raise
        finally:
            self.asker.close()
        survey = None if stopped in _LEAVE_NO_VERDICT else self.referee.survey
        report = survey.report if survey else self._no_verdict() if self.gives_verdict or stopped else None
        return self._finish(self._run(report and self._of_the_root(report), stopped, is_finished=not stopped))

    def _conclude(self) -> None:
        if self.referee.survey:
            self.journal.leave(self.referee.best, is_last=True)
            if self.referee.bundle is not self.bundle:  # It took proposed differences as agreed.
                self.referee.bundle, self.needs_new_search = self.bundle, True
            self.search_again_if_answered()

    def search_again_if_answered(self) -> None:
        if self.needs_new_search:
            self.say("Searching once more, with a new seed")
            self.referee.search(self.referee.best)
            self.needs_new_search = False

    def _of_the_root(self, report: Report) -> Report:
        """The search ran on a copy, whose files the root now holds."""
        sides = {
            name: side.model_copy(update={"root": str(self.bundle.roots[name])}) for name, side in report.sides.items()
        }
        return report.model_copy(update={"sides": sides, "origin": origin_of(self.bundle, self.options.sandbox)})

    def _no_verdict(self) -> Report:
        return Report(
            verdict="inconclusive", seed=self.options.seed, cases=0, seconds=0, ber=None, problems=self.notices[-1:]
        )

    def _finish(self, run: AgentRun) -> AgentRun:
        self.journal.record(run)
        self.listener(AgentsFinished(run))
        return run

    def _run(self, report: Report | None, stopped: Stop | None, *, is_finished: bool = False) -> AgentRun:
        calls = self.journal.calls
        return AgentRun(
            command=self.command,
            strategy=self.strategy,
            folder=str(self.journal.folder),
            verdict=report.verdict if report else None,
            stopped=stopped,
            is_finished=is_finished,
            seconds=round(self.journal.earlier_seconds + time.monotonic() - self._started, 2),
            input_tokens=sum(call.input_tokens for call in calls),
            output_tokens=sum(call.output_tokens for call in calls),
            calls=calls,
            rounds=list(self.rounds),
            tasks=list(self.tasks.values()),
            proposed=list(self.proposed),
            notices=list(self.notices),
            report=report,
        )


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
