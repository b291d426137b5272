"""Whoever answers feedback with an edit: a model, or the user's own coding agent."""

from collections.abc import Callable

from modernize.agents.agent_command import AgentCommand
from modernize.agents.changes import Files
from modernize.agents.edits import edited
from modernize.agents.session import AgentSession
from modernize.agents.settings import CHARACTERS_A_TOKEN

Feedback = Callable[[int, bool], str]
"""Takes the room, and whether the port's source must be shown. A command has it in its folder."""


class Finalizer:
    """The agent that answers findings with an edit: a model, or the user's own command."""

    def __init__(self, session: AgentSession) -> None:
        self._session = session
        command = session.options.agent_command
        self._command = AgentCommand(command, session) if command else None

    @property
    def seconds(self) -> float:
        """Of its last edit, where no model's call accounts for them."""
        return self._command.seconds if self._command else 0

    def edit(self, files: Files, feedback: Feedback) -> Files:
        """Raises BadReplyError."""
        session = self._session
        if self._command:
            return self._command(files, feedback(session.models.prompt_tokens * CHARACTERS_A_TOKEN, False))
        return session.asker.ask(
            "finalizer",
            f"{session.step}/finalizer",
            lambda room: feedback(room, True),
            lambda reply: session.checked(files, edited(files, reply)),
        )
