"""`repair`: the loop in which a finalizer answers the engine's findings, and in which the other commands end."""

from typing import Unpack

from modernize.agents.errors import BadReplyError
from modernize.agents.feedback import Attempt, brief_of
from modernize.agents.finalizer import Finalizer
from modernize.agents.prompting import render
from modernize.agents.referee import Assessment
from modernize.agents.session import AgentSession
from modernize.agents.settings import AgentKeywords, AgentOptions
from modernize.engine.opening import open_bundle
from modernize.engine.options import PathName
from modernize.formats.agent_run import AgentRun, RoundOutcome
from modernize.formats.errors import BundleError
from modernize.reports.wording import counted


def repair(bundle: PathName, **keywords: Unpack[AgentKeywords]) -> AgentRun:
    """Mends the port in place, and keeps only the edits that help. The options are those of the command.

    Raises BundleError if the call or the bundle is wrong. It prints nothing, and writes the run's folder but no report.
    """
    options = AgentOptions(**keywords)
    options.models.require([] if options.agent_command else ["finalizer"])
    opened = open_bundle(bundle, options.modern, options.sandbox, options.listener)
    if "modern" not in opened.sides:
        raise BundleError(f"{opened.place}: there is no port to repair. Add a [modern] table, or use `migrate`.")
    session = AgentSession("repair", "pipeline", opened, options)

    def work() -> None:
        session.say("Searching for differences")
        session.referee.search(session.journal.original, blames_port=False)
        finalize(session)

    return session.carry_out(work)


def finalize(session: AgentSession, requirements: str = "") -> None:
    """Runs rounds on the referee's best candidate until it has no finding."""
    referee, finalizer, rounds = session.referee, Finalizer(session), session.options.rounds
    attempts: list[Attempt] = []

    def feedback(room: int, shows_port: bool) -> str:
        room -= min(len(requirements), room // 2)
        brief = brief_of(session, referee.best, referee.exhibits, attempts, room, shows_port=shows_port)
        return render("finalizer", brief=brief, requirements=requirements)

    for number in range(1, rounds + 1):
        if not referee.exhibits:
            return
        session.say(f"Asking the finalizer about {counted(len(referee.exhibits), 'finding')} ({number} of {rounds})")
        try:
            candidate = finalizer.edit(referee.best, feedback)
        except BadReplyError as problem:
            attempts.append(
                Attempt(session.close_round("finalizer", "no-edit", str(problem), seconds=finalizer.seconds))
            )
            session.needs_new_search = True
            continue
        assessment = referee.assess(candidate)
        outcome, reason = outcome_of(assessment)
        closed = session.close_round(
            "finalizer",
            outcome,
            reason,
            (referee.best, candidate),
            mended=assessment.mended if outcome == "kept" else (),
            seconds=assessment.seconds + finalizer.seconds,
        )
        session.needs_new_search = True
        if outcome == "kept":
            session.keep(candidate, assessment)
        attempts.append(Attempt(closed, assessment.broken, assessment.still_failing))


def outcome_of(assessment: Assessment) -> tuple[RoundOutcome, str]:
    mends = f"mends {', '.join(assessment.mended)}" if assessment.mended else ""
    if assessment.broken:
        first = assessment.broken[0].finding
        harm = f"breaks a case that passed: {first.summary}" if first.case else "does not build"
        return "broke", f"It {mends}, but {harm}" if mends else f"It {harm}"
    if assessment.survey:
        left = len(assessment.survey.report.findings)
        return "kept", f"It {mends or 'breaks nothing'}. A new search has {left or 'no'} finding{'s' * (left > 1)}."
    if assessment.special_cased:
        names = ", ".join(assessment.special_cased)
        return "special-cased", f"It mends the case shown for {names}, but others that fail in the same way still do."
    return "no-gain", "It mends no finding."
