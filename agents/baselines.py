"""The strategies that are one prompt, against which the pipelines can be measured."""

import os
from collections.abc import Callable
from pathlib import Path

from modernize.agents.changes import Files
from modernize.agents.edits import edited
from modernize.agents.errors import BadReplyError
from modernize.agents.prompting import render
from modernize.agents.session import AgentSession
from modernize.formats.agent_run import Role
from modernize.formats.user_files import read_text

ONE_PROMPT = ("zero-shot", "one-shot", "chain-of-thought")


def example_of(strategy: str, file: str | os.PathLike[str] | None, runtime: str, command: str) -> str:
    if strategy != "one-shot":
        return ""
    return render(f"{command}/example", runtime=runtime) if file is None else read_text(Path(file))


def in_one_prompt(
    session: AgentSession, role: Role, files: Files, prompt: Callable[[int], str], check: Callable[[Files], None]
) -> Files | None:
    """`check` raises BadReplyError for a candidate that is not whole."""

    def use(reply: str) -> Files:
        candidate = session.checked(files, edited(files, reply))
        check(candidate)
        return candidate

    session.say(f"Asking the {role} for all of it at once")
    try:
        candidate = session.asker.ask(role, f"{session.step}/{role}", prompt, use)
    except BadReplyError as problem:
        session.close_round(role, "no-edit", str(problem))
        return None
    session.close_round(role, "kept", "This strategy keeps it unchecked.", (files, candidate))
    return candidate
