"""The options that the three commands share."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import get_args

from modernize.agents.events import AgentListener
from modernize.engine.options import PathName, SearchKeywords, SearchOptions, require_positive
from modernize.formats.agent_run import Role, Strategy
from modernize.formats.errors import BundleError, suggest

ROLES: tuple[Role, ...] = get_args(Role)
DEFAULT_ROUNDS = 3
"""Each costs a prompt and a search, and a model that has not mended a fault by then seldom does."""
DEFAULT_PROMPT_TOKENS = 32_000
"""Room for a program of some 1,500 lines, in the context of nearly any hosted model."""
CHARACTERS_A_TOKEN = 3
"""Source code takes more tokens than prose, and an estimate had better be too high."""
_SHORTEST_SECRET = 8
"""A local server's key is often a dummy such as `x`, which would be found in any text."""


def require_strategy(strategy: str, example: object) -> None:
    if strategy not in get_args(Strategy):
        raise BundleError(f"--strategy: `{strategy}` is not a strategy. {suggest(strategy, get_args(Strategy))}")
    if example is not None and strategy != "one-shot":
        raise BundleError("--example is for `--strategy one-shot`. Add that, or leave the example out.")


@dataclass(frozen=True, kw_only=True)
class Models:
    """Which models answer, and how much they may use. The server is that of OPENAI_BASE_URL and OPENAI_API_KEY."""

    default: str | None = None
    roles: Mapping[str, str] = field(default_factory=dict)
    token_budget: int | None = None
    prompt_tokens: int = DEFAULT_PROMPT_TOKENS
    reply_tokens: int | None = None
    reply_time: float | None = None
    """In seconds."""

    def __post_init__(self) -> None:
        for role in self.roles:
            if role not in ROLES:
                raise BundleError(f"--model: `{role}` is not a role. {suggest(role, ROLES)}")
        require_positive(
            token_budget=self.token_budget,
            prompt_tokens=self.prompt_tokens,
            reply_tokens=self.reply_tokens,
            reply_time=self.reply_time,
        )

    def name_of(self, role: Role) -> str:
        return self.roles.get(role) or self.default or ""

    def require(self, roles: Collection[Role]) -> None:
        lacking = [role for role in roles if not self.name_of(role)]
        has_server = os.environ.get("OPENAI_API_KEY") or os.environ.get("OPENAI_BASE_URL")
        if not roles or (has_server and not lacking):
            return
        mends = []
        if lacking:
            mends.append(f"Name the model{f' of the {lacking[0]}' * bool(self.roles)} with --model NAME.")
        if not has_server:
            mends.append("Set OPENAI_API_KEY, and OPENAI_BASE_URL for any server but OpenAI's own.")
        if list(roles) == ["finalizer"]:
            mends.append("Or give --agent-command CMD, which needs no model.")
        raise BundleError(" ".join(["No model is set.", *mends]))


class AgentKeywords(SearchKeywords, total=False):
    """What `repair`, `migrate` and `update` all take. Each is the command's option of that name."""

    model: str | Models | None
    agent_command: str | None
    rounds: int
    modern: PathName | None
    out: PathName | None
    listener: AgentListener | None


@dataclass(frozen=True, kw_only=True)
class AgentOptions(SearchOptions):
    """The options of a run of agents. Those of the search hold for each of its searches."""

    model: str | Models | None = None
    agent_command: str | None = None
    rounds: int = DEFAULT_ROUNDS
    modern: PathName | None = None
    out: PathName | None = None
    listener: AgentListener | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rounds < 0:
            raise BundleError(f"--rounds must be 0 or more, not {self.rounds}.")
        if self.agent_command is not None and not self.agent_command.strip():
            raise BundleError("--agent-command is empty. Give a shell command, or leave the option out.")

    @property
    def models(self) -> Models:
        return self.model if isinstance(self.model, Models) else Models(default=self.model)


def secret() -> str | None:
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    return key if len(key) >= _SHORTEST_SECRET else None


def redacted(text: str) -> str:
    return text.replace(key, "[OPENAI_API_KEY]") if (key := secret()) else text
