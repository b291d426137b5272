"""The manager, who turns requirements into ordered tasks, and the prompt maker, who spells one out."""

from collections.abc import Sequence

from pydantic import Field

from modernize.agents.asking import Reply
from modernize.agents.changes import Files
from modernize.agents.errors import BadReplyError
from modernize.agents.excerpts import listing
from modernize.agents.feedback import brief_of
from modernize.agents.interface import interface_of
from modernize.agents.prompting import render
from modernize.agents.session import AgentSession
from modernize.formats.manifest import Texts

MOST_TASKS = 40
"""Each costs several prompts and a search, so a longer plan is refused."""
_MOST_FILES_NAMED = 400
"""In the manager's prompt, which must leave room for the requirements and some source."""


class PlannedTask(Reply):
    """One step of an update, as the manager gives it."""

    title: str = Field(min_length=1)
    files: Texts = []
    runs: bool = True
    """Whether the code can be run once this task is done."""


class _Plan(Reply):
    """The manager's reply."""

    tasks: list[PlannedTask] = Field(min_length=1, max_length=MOST_TASKS)


def plan(session: AgentSession, requirements: str, files: Files) -> list[PlannedTask]:
    texts = session.texts_of(files)
    unported = [name for name in session.legacy if name not in texts]
    findings = [each.finding.summary for each in session.referee.exhibits]

    def ask(step: str, draft: Sequence[PlannedTask]) -> list[PlannedTask]:
        def prompt(room: int) -> str:
            return render(
                "update/manager",
                sides=session.bundle.sides,
                requirements=requirements,
                interface=interface_of(session.bundle, session.options.operations),
                sizes={name: text.count("\n") for name, text in list(texts.items())[:_MOST_FILES_NAMED]},
                unported=unported[:_MOST_FILES_NAMED],
                findings=findings,
                port=listing(texts, {}, (room - len(requirements)) * 3 // 5, is_numbered=False),
                draft=[task.model_dump() for task in draft],
                most=MOST_TASKS,
            )

        return session.asker.ask_json("manager", step, prompt, _Plan, lambda reply: reply.tasks)

    tasks = [PlannedTask(title="Meet all of the requirements.")]
    session.say("Asking the manager for tasks")
    try:
        tasks = ask("manager/plan", [])
        tasks = ask("manager/reflection", tasks)
    except BadReplyError as problem:
        session.warn(
            "manager", f"The manager gave no usable answer, so the tasks were not checked or not split. {problem}"
        )
    return tasks


def instruction_for(
    session: AgentSession, requirements: str, tasks: Sequence[PlannedTask], number: int, files: Files
) -> str:
    task = tasks[number - 1]

    def prompt(room: int) -> str:
        brief = brief_of(
            session, files, [], [], room - min(len(requirements), room // 2), shows_port=True, first=task.files
        )
        return render("update/prompt_maker", brief=brief, requirements=requirements, tasks=tasks, number=number)

    def use(reply: str) -> str:
        if not reply.strip():
            raise BadReplyError("The reply is empty.")
        return reply.strip()

    try:
        return session.asker.ask("prompt-maker", f"{session.step}/prompt-maker", prompt, use)
    except BadReplyError as problem:
        session.warn("prompt-maker", f"Task {number} went to the executor as the manager wrote it. {problem}")
        return task.title
