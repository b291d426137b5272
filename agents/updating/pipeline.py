"""`update`: a whole run, from the requirements to the verdict."""

from pathlib import Path
from typing import Unpack

from modernize.agents.baselines import ONE_PROMPT, example_of, in_one_prompt
from modernize.agents.changes import Files
from modernize.agents.feedback import brief_of
from modernize.agents.modern_half import ModernHalf
from modernize.agents.prompting import render
from modernize.agents.repairing import finalize
from modernize.agents.session import AgentSession
from modernize.agents.settings import AgentKeywords, AgentOptions, require_strategy
from modernize.agents.updating.planning import plan
from modernize.agents.updating.starting_point import modern_half, require_updatable, starting_point
from modernize.agents.updating.tasks import Tasks
from modernize.engine.options import PathName, RunOptions
from modernize.engine.running import Run
from modernize.formats.agent_run import AgentRun, Role, Strategy
from modernize.formats.errors import BundleError
from modernize.formats.user_files import read_text

MOST_REQUIREMENTS = 100_000
"""Characters. Every prompt holds all of them."""
_TRIAL_CASES = 5
"""Enough to see that the legacy side runs at all, before any model is paid."""


def update(
    bundle: PathName,
    *,
    requirements: PathName,
    strategy: Strategy = "pipeline",
    example: PathName | None = None,
    **keywords: Unpack[AgentKeywords],
) -> AgentRun:
    """Brings PHP or Python code up to the requirements in that file. The options are those of the command.

    Raises BundleError if the call or the bundle is wrong. It prints nothing, and writes the run's folder but no report.
    """
    options = AgentOptions(**keywords)
    require_strategy(strategy, example)
    options.models.require(_roles(strategy, options.agent_command))
    wanted = read_text(Path(requirements)).strip()
    if not 0 < len(wanted) <= MOST_REQUIREMENTS:
        raise BundleError(f"{requirements} must say what to change, in at most {MOST_REQUIREMENTS:,} characters.")
    half = ModernHalf(Path(bundle), modern_half, options.sandbox, options.listener)
    with half.opened(options.modern) as opened:
        require_updatable(opened)
        shown = example_of(strategy, example, opened.sides["legacy"].runtime, "update")
        session = AgentSession("update", strategy, opened, options, wanted, shown)

        def work() -> None:
            _require_legacy_to_run(session)
            files = starting_point(opened, session.legacy_files, session.journal.original)
            half.write(session)
            session.journal.leave(files)
            if strategy == "pipeline":
                _with_feedback(session, wanted, files)
                return
            if strategy in ONE_PROMPT:
                files = _at_once(session, wanted, files, shown)
            else:
                files = _unchecked(session, wanted, files)
            session.say("Searching for differences")
            session.referee.search(files)

        return session.carry_out(work)


def _require_legacy_to_run(session: AgentSession) -> None:
    options, listener = session.options, session.referee.pass_on
    trial = RunOptions(
        sandbox=options.sandbox,
        operation=options.operation,
        cases=_TRIAL_CASES,
        jobs=1,
        listener=listener,
        only="legacy",
        is_for_a_model=True,
    )
    session.require_sound_legacy(Run(session.bundle, None, trial).execute())


def _roles(strategy: Strategy, agent_command: str | None) -> list[Role]:
    if strategy in ONE_PROMPT:
        return ["executor"]
    if strategy == "no-feedback":
        return ["manager", "prompt-maker", "executor"]
    finalizer: list[Role] = [] if agent_command else ["finalizer"]
    return ["manager", "prompt-maker", "executor", "verifier", *finalizer]


def _with_feedback(session: AgentSession, requirements: str, files: Files) -> None:
    session.say("Searching for differences in the code as it is")
    session.referee.search(files)
    planned = plan(session, requirements, files)
    tasks = Tasks(session, requirements, planned, files)
    for number in range(1, len(planned) + 1):
        tasks.carry_out(number)
    finalize(session, requirements)
    session.search_again_if_answered()
    tasks.settle(is_last=True)


def _unchecked(session: AgentSession, requirements: str, files: Files) -> Files:
    planned = plan(session, requirements, files)
    tasks = Tasks(session, requirements, planned, files)
    for number in range(1, len(planned) + 1):
        tasks.carry_out_unchecked(number)
    return tasks.files


def _at_once(session: AgentSession, requirements: str, files: Files, example: str) -> Files:
    def prompt(room: int) -> str:
        brief = brief_of(
            session, files, [], [], room - min(len(requirements) + len(example), room // 2), shows_port=True
        )
        return render(
            "update/at_once", brief=brief, requirements=requirements, example=example, strategy=session.strategy
        )

    return in_one_prompt(session, "executor", files, prompt, lambda _: None) or files
