"""What a run of agents tells a listener. It prints nothing itself."""

from collections.abc import Callable
from dataclasses import dataclass

from modernize.engine.events import Preparing, Searching
from modernize.formats.agent_run import AgentRun, Round


@dataclass(frozen=True)
class Working:
    """A stage has begun, or has something to say."""

    text: str


@dataclass(frozen=True)
class RoundFinished:
    """An edit was judged."""

    round: Round


@dataclass(frozen=True)
class AgentsFinished:
    """The last event. It also comes when the run is interrupted."""

    run: AgentRun


AgentEvent = Preparing | Searching | Working | RoundFinished | AgentsFinished
AgentListener = Callable[[AgentEvent], None]
