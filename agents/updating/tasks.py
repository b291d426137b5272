"""Takes each task through the executor, the engine, the verifier and the finalizer."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from modernize.agents.changes import Files, changes_between
from modernize.agents.edits import edited
from modernize.agents.errors import BadReplyError
from modernize.agents.feedback import Attempt, brief_of
from modernize.agents.finalizer import Finalizer
from modernize.agents.interface import inputs_of
from modernize.agents.prompting import render
from modernize.agents.referee import Assessment
from modernize.agents.repairing import outcome_of
from modernize.agents.session import AgentSession
from modernize.agents.updating.planning import PlannedTask, instruction_for
from modernize.agents.updating.reviewing import Review, accepting, as_toml, proposals_of
from modernize.engine.candidates.sightings import Exhibit
from modernize.formats.agent_run import ProposedAccept, Role, Task, TaskStatus
from modernize.formats.values import to_stored

FINALIZER_ROUNDS = 2
"""For each task. What is left then goes to the rounds at the end."""
_NO_CHANGE = "NO CHANGE"


@dataclass
class _Progress:
    """Of the task under way."""

    number: int
    task: PlannedTask
    may_wait: bool
    """The code is not expected to run until a later task."""
    instruction: str = ""
    review: Review | None = None
    exhibits: Sequence[Exhibit] = ()
    attempts: list[Attempt] = field(default_factory=list)
    is_changed: bool = False
    is_proposing: bool = False


class Tasks:
    """Carries out a plan: for each task a prompt, an edit, a search and a review."""

    def __init__(self, session: AgentSession, requirements: str, tasks: Sequence[PlannedTask], files: Files) -> None:
        self._session = session
        self._referee = session.referee
        self._requirements = requirements
        self._tasks = tasks
        self._finalizer = Finalizer(session)
        self.files = files
        """The work so far. It is ahead of the referee's best while it waits to be judged."""
        self._before = files
        """As it was before the first task that the engine has not judged."""
        self._waiting: list[int] = []
        self._earned: dict[int, TaskStatus] = {}
        """What each deferred task becomes once the engine has no finding."""

    def _begin(self, number: int) -> _Progress:
        task = self._tasks[number - 1]
        self._session.say(f"Task {number} of {len(self._tasks)}: {task.title:.200}")
        progress = _Progress(number, task, may_wait=not task.runs and number < len(self._tasks))
        progress.instruction = instruction_for(self._session, self._requirements, self._tasks, number, self.files)
        return progress

    def _set(self, number: int, status: TaskStatus, remarks: Sequence[str] | None = None) -> None:
        known = self._session.tasks.get(number)
        remarks = (known.remarks if known else []) if remarks is None else remarks
        title = to_stored(self._tasks[number - 1].title)
        self._session.tasks[number] = Task(number=number, title=title, status=status, remarks=to_stored(remarks))

    def _prompt(
        self, name: str, progress: _Progress, files: Files, room: int, shows_port: bool, **values: object
    ) -> str:
        room -= min(len(self._requirements) + len(progress.instruction), room // 2)
        touched = [*progress.task.files, *changes_between(self._before, files)]
        attempts = progress.attempts if name == "finalizer" else []
        brief = brief_of(self._session, files, progress.exhibits, attempts, room, shows_port=shows_port, first=touched)
        if (
            name == "executor"
            and len(inputs := inputs_of(self._session.bundle, self._session.bundle.operations)) < room // 10
        ):
            brief.interface += f"\n{inputs}"
        known = {"requirements": self._requirements, "tasks": self._tasks, "waiting": self._waiting}
        return render(f"update/{name}", brief=brief, progress=progress, no_change=_NO_CHANGE, **known, **values)

    def _execute(self, progress: _Progress) -> Files:
        def use(reply: str) -> Files:
            if reply.strip(" \n`*.").upper().endswith(_NO_CHANGE) and "FILE:" not in reply:
                return self.files
            return self._session.checked(self.files, edited(self.files, reply))

        return self._session.asker.ask(
            "executor",
            f"{self._session.step}/executor",
            lambda room: self._prompt("executor", progress, self.files, room, True),
            use,
        )

    def carry_out_unchecked(self, number: int) -> None:
        progress = self._begin(number)
        try:
            candidate = self._execute(progress)
        except BadReplyError as problem:
            self._session.close_round("executor", "no-edit", str(problem), task=number)
            self._set(number, "dropped")
            return
        edit = self.files, candidate
        self._session.close_round("executor", "kept", "This strategy keeps it unchecked.", edit, task=number)
        self.files = self._before = candidate
        self._set(number, "unverified")

    def carry_out(self, number: int) -> None:
        progress = self._begin(number)
        roles: list[Role] = ["executor", *["finalizer"] * FINALIZER_ROUNDS]  # type: ignore[list-item]
        for role in roles:
            if self._round(progress, role):
                break
        self._conclude(progress)

    def _round(self, progress: _Progress, role: Role) -> bool:
        """Whether both the engine and the verifier are content."""
        session, number = self._session, progress.number
        try:
            candidate = self._execute(progress) if role == "executor" else self._finalize(progress)
        except BadReplyError as problem:
            progress.attempts.append(Attempt(session.close_round(role, "no-edit", str(problem), task=number)))
            return False
        assessment = self._referee.assess(candidate, must_mend=False)
        if (
            role == "finalizer"
            and self.files is self._referee.best
            and assessment.special_cased
            and not assessment.mended
        ):
            outcome, reason = outcome_of(assessment.model_copy(update={"survey": None}))
            closed = session.close_round(role, outcome, reason, (self.files, candidate), task=number)
            progress.attempts.append(Attempt(closed, assessment.broken, assessment.still_failing))
            return False
        is_polishing = progress.is_changed and self.files is self._referee.best
        review = None
        try:
            review, proposals = self._review(progress, candidate, assessment)
            assessment = self._propose(progress, proposals, candidate, assessment)
        except BadReplyError as problem:
            session.warn("verifier", f"Task {number} has no usable answer from the verifier. {problem}")
        outcome, reason = outcome_of(assessment)
        # An edit that breaks something can still be mended, unless there is a sound one of this task to fall back on.
        is_dropped = outcome != "kept" and is_polishing
        closed = session.close_round(
            role,
            outcome if outcome == "kept" or is_dropped else "waiting",
            reason,
            (self.files, candidate),
            task=number,
            mended=assessment.mended,
            seconds=assessment.seconds + (self._finalizer.seconds if role == "finalizer" else 0),
        )
        if is_dropped:
            progress.attempts.append(Attempt(closed, assessment.broken))
            return False
        self.files, progress.review, progress.is_changed = candidate, review, True
        progress.exhibits = [] if progress.may_wait else _exhibits(assessment)
        if outcome == "kept":
            session.settle_waiting_rounds("kept", f"Round {closed.number} made it sound.")
            session.keep(candidate, assessment)
        later = review.later if review and outcome == "kept" and number < len(self._tasks) else []
        return (review is None or review.accepted) and all(each.finding.id in later for each in progress.exhibits)

    def _finalize(self, progress: _Progress) -> Files:
        self._session.needs_new_search = True
        return self._finalizer.edit(
            self.files, lambda room, shows_port: self._prompt("finalizer", progress, self.files, room, shows_port)
        )

    def _review(self, progress: _Progress, files: Files, assessment: Assessment) -> tuple[Review, list[ProposedAccept]]:
        exhibits = [] if progress.may_wait else _exhibits(assessment)
        seen = _Progress(progress.number, progress.task, progress.may_wait, progress.instruction, exhibits=exhibits)
        diff, findings = self._session.diff_between(self._before, files), [each.finding for each in exhibits]

        def prompt(room: int) -> str:
            most = min(len(diff), room // 3)
            return self._prompt("verifier", seen, files, room - most, True, diff=diff, most=most, assessment=assessment)

        return self._session.asker.ask_json(
            "verifier",
            f"{self._session.step}/verifier",
            prompt,
            Review,
            lambda review: (review, proposals_of(review, findings, self._requirements, self._referee.bundle)),
        )

    def _propose(
        self, progress: _Progress, proposals: Sequence[ProposedAccept], files: Files, assessment: Assessment
    ) -> Assessment:
        """The rest of the run takes them as agreed, so that no agent undoes them. The verdict does not."""
        if not proposals:
            return assessment
        session, referee, as_it_was = self._session, self._referee, self._referee.bundle
        referee.bundle = accepting(as_it_was, proposals)
        lenient = referee.assess(files, must_mend=False)
        if unusable := [each.finding for each in _exhibits(lenient) if not each.finding.case]:
            referee.bundle = as_it_was
            session.warn("verifier", f"A proposed `accept` entry was withdrawn: {unusable[0].differences[0].modern}")
            return assessment
        referee.remember([each.finding for each in _exhibits(assessment)])
        session.proposed += proposals
        session.journal.note("proposed-accept.toml", as_toml(session.proposed))
        progress.is_proposing = True
        return lenient.model_copy(update={"seconds": lenient.seconds + assessment.seconds})

    def _conclude(self, progress: _Progress) -> None:
        number, review = progress.number, progress.review
        is_rejected = review is not None and not review.accepted
        content: TaskStatus = "proposed" if progress.is_proposing else "accepted"
        self._earned[number] = "unresolved" if is_rejected else content if review else "unverified"
        self._set(number, "deferred", review.changes if review and is_rejected else [])
        if self.files is not self._referee.best and progress.may_wait:
            self._waiting.append(number)
        else:
            is_unsound = self.files is not self._referee.best
            undone = [*self._waiting] if is_unsound else []
            if is_unsound or not progress.is_changed:
                undone.append(number)
            for dropped in undone:
                self._earned[dropped] = "dropped"
            self._session.settle_waiting_rounds("broke", "No later round made it sound.")
            self.files = self._before = self._referee.best
            self._waiting = []
        self.settle(is_last=False)

    def settle(self, *, is_last: bool) -> None:
        """No task is accepted while the engine has a finding, whatever the verifier said."""
        is_sound = not self._referee.exhibits and not self._waiting
        for number, earned in list(self._earned.items()):
            if is_sound or earned in ("dropped", "unresolved"):
                self._set(number, earned)
                if number not in self._waiting:
                    del self._earned[number]
            elif is_last:
                self._set(number, "unresolved")


def _exhibits(assessment: Assessment) -> Sequence[Exhibit]:
    return assessment.broken or (assessment.survey.exhibits if assessment.survey else [])
