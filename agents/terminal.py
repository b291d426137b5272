"""A run of agents on the terminal."""

from rich.console import Console
from rich.text import Text

from modernize.agents.events import AgentEvent, AgentsFinished, RoundFinished, Working
from modernize.engine.events import FindingMade, Listener, RunFinished
from modernize.formats.agent_run import AgentRun, Round
from modernize.reports.diffs import printable, printable_lines

_STYLES = {"kept": "green", "waiting": "yellow"}


def cost_of(spent: AgentRun | Round) -> str:
    tokens = f"{spent.input_tokens:,} tokens in, {spent.output_tokens:,} out, " * bool(spent.input_tokens)
    return f"{tokens}{spent.seconds:.1f} s"


def fate_of(round: Round) -> str:
    return round.outcome if round.outcome in _STYLES else "dropped"


class AgentTerminal:
    """Prints the agents' events, and passes the engine's on."""

    def __init__(self, engine_terminal: Listener) -> None:
        self._engine_terminal = engine_terminal
        self._console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)

    def __call__(self, event: AgentEvent) -> None:
        match event:
            case Working(text):
                self._console.print(printable(text), style="dim")
            case RoundFinished(round):
                title = f"Round {round.number} ({round.role}): "
                fate = fate_of(round), _STYLES.get(round.outcome, "red")
                reason = printable(round.reason.partition("\n")[0])[:300]
                self._console.print(
                    Text.assemble((title, "bold"), fate, f". {reason} ", (f"({cost_of(round)})", "dim"))
                )
            case AgentsFinished(run):
                self._summary(run)
            case _:
                self._engine_terminal(event)

    def _summary(self, run: AgentRun) -> None:
        say = self._console.print
        if run.report:
            for finding in run.report.findings:
                self._engine_terminal(FindingMade(finding))
        for task in run.tasks:
            say(printable(f"Task {task.number} {task.status}: {task.title:.200}"))
        for entry in run.proposed:
            say(
                printable(f"Proposed as intended: {entry.operation}, {entry.path}: {entry.reason:.200}"), style="yellow"
            )
        if run.proposed:
            say(printable(f"If you agree, copy {run.folder}/proposed-accept.toml into the manifest."), style="yellow")
        for notice in run.notices:
            if not (run.report and notice in run.report.problems):
                say(f"{notice.name}: {printable_lines(notice.message)}", style="yellow")
        kept = sum(round.outcome == "kept" for round in run.rounds)
        say(printable(f"{kept} of {len(run.rounds)} edits kept ({cost_of(run)}). Run: {run.folder}"))
        if run.stopped and run.stopped != "changed-on-disk":
            say("The run stopped early. The same command resumes it.", style="yellow")
        if run.report:
            self._engine_terminal(RunFinished(run.report))
