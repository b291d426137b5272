"""`repair`, `migrate` and `update`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from modernize.commands.refused_calls import ReportingCommand
from modernize.commands.shared import (
    EXIT_CODES,
    BundleArgument,
    ModernOption,
    OutOption,
    Sandbox,
    SandboxOption,
    exit_codes,
    output_folder,
)
from modernize.formats import BundleError
from modernize.reports.terminal import Terminal

if TYPE_CHECKING:
    from modernize.agents import AgentRun

commands = typer.Typer()

_Model = Annotated[
    list[str] | None, typer.Option(help="The model, or ROLE=NAME for one role's. May be repeated.", metavar="NAME")
]
_AgentCommand = Annotated[
    str | None,
    typer.Option(help="A coding agent as the finalizer. It edits a copy, with the feedback on stdin.", metavar="CMD"),
]
_Rounds = Annotated[int, typer.Option(help="The most rounds of repair.", metavar="N")]
_TokenBudget = Annotated[int | None, typer.Option(help="Stop before the run uses more tokens.", metavar="N")]
_PromptTokens = Annotated[int, typer.Option(help="Keep each prompt to about this length.", metavar="N")]
_ReplyTokens = Annotated[int | None, typer.Option(help="The longest reply. Default: the model's own.", metavar="N")]
_ReplyTime = Annotated[
    float | None, typer.Option(help="Wait this long for a model (600) or an agent command (3600).", metavar="SECONDS")
]
_Operation = Annotated[
    list[str] | None, typer.Option(help="Only this operation or workflow. May be repeated.", metavar="NAME")
]
_Seed = Annotated[int, typer.Option(help="Of the first search. Each later one has a new seed.", metavar="N")]
_Cases = Annotated[int | None, typer.Option(help="Cases for each operation in each search.", metavar="N")]
_Time = Annotated[float | None, typer.Option(help="Let each search take this long.", metavar="SECONDS")]
_Jobs = Annotated[int | None, typer.Option(help="Workers. Default: one for each core.", metavar="N")]
_Strategy = Annotated[
    str,
    typer.Option(help="pipeline, or a baseline: no-feedback, zero-shot, one-shot or chain-of-thought.", metavar="NAME"),
]
_Example = Annotated[Path | None, typer.Option(help="The example for one-shot, in place of ours.", metavar="FILE")]
_LIMITS = ("token_budget", "prompt_tokens", "reply_tokens", "reply_time")


def _run(
    command: str,
    *,
    bundle: Path,
    out: Path | None,
    modern: Path | None,
    sandbox: Sandbox,
    model: list[str] | None,
    operation: list[str] | None,
    **options: Any,
) -> None:
    limits = {name: options.pop(name) for name in _LIMITS}
    with exit_codes():
        # Imported late, so that `verify` does not wait for them.
        from modernize import agents
        from modernize.agents.events import AgentEvent, AgentsFinished
        from modernize.agents.page import sections_of
        from modernize.agents.terminal import AgentTerminal

        output = output_folder(bundle, out)
        output.begin()
        defaults = [name for name in model or () if "=" not in name]
        if len(defaults) > 1:
            raise BundleError("--model: only one model can be the default. Give the others as ROLE=NAME.")
        pairs = (name.split("=", 1) for name in model or () if "=" in name)
        roles = {role.strip().lower().replace("_", "-"): name for role, name in pairs}
        models = agents.Models(default=defaults[0] if defaults else None, roles=roles, **limits)
        replay = [*(["--modern", str(modern)] if modern else []), *(["--sandbox", sandbox] * (sandbox != Sandbox.AUTO))]
        with Terminal(output, ["modernize", "replay", str(bundle)], replay) as terminal:
            shown = AgentTerminal(terminal)

            def listener(event: AgentEvent) -> None:
                if isinstance(event, AgentsFinished) and event.run.report:
                    output.write_report(event.run.report, sections_of(event.run))
                shown(event)

            function: Callable[..., AgentRun] = getattr(agents, command)
            run = function(
                bundle,
                model=models,
                modern=modern,
                out=output.folder,
                sandbox=sandbox.value,
                operation=operation or (),
                listener=listener,
                **options,
            )
    raise typer.Exit(EXIT_CODES[run.verdict or "pass"])


@commands.command(cls=ReportingCommand)
def repair(
    bundle: BundleArgument,
    model: _Model = None,
    agent_command: _AgentCommand = None,
    rounds: _Rounds = 3,
    token_budget: _TokenBudget = None,
    prompt_tokens: _PromptTokens = 32_000,
    reply_tokens: _ReplyTokens = None,
    reply_time: _ReplyTime = None,
    modern: ModernOption = None,
    sandbox: SandboxOption = Sandbox.AUTO,
    out: OutOption = None,
    operation: _Operation = None,
    seed: _Seed = 0,
    cases: _Cases = None,
    time: _Time = None,
    jobs: _Jobs = None,
) -> None:
    """Have a model or a coding agent mend the port. Only edits that mend something and break nothing are kept."""
    _run("repair", **locals())


@commands.command(cls=ReportingCommand)
def migrate(
    bundle: BundleArgument,
    model: _Model = None,
    strategy: _Strategy = "pipeline",
    example: _Example = None,
    review: Annotated[bool, typer.Option("--review", help="Stop once bsg.json is written and checked.")] = False,
    agent_command: _AgentCommand = None,
    rounds: _Rounds = 3,
    token_budget: _TokenBudget = None,
    prompt_tokens: _PromptTokens = 32_000,
    reply_tokens: _ReplyTokens = None,
    reply_time: _ReplyTime = None,
    modern: ModernOption = None,
    sandbox: SandboxOption = Sandbox.AUTO,
    out: OutOption = None,
    operation: _Operation = None,
    seed: _Seed = 0,
    cases: _Cases = None,
    time: _Time = None,
    jobs: _Jobs = None,
) -> None:
    """Have models specify the legacy code, write a Python port of it, and repair that."""
    _run("migrate", **locals())


@commands.command(cls=ReportingCommand)
def update(
    bundle: BundleArgument,
    requirements: Annotated[Path, typer.Option(help="What to change, in words.", metavar="FILE")],
    model: _Model = None,
    strategy: _Strategy = "pipeline",
    example: _Example = None,
    agent_command: _AgentCommand = None,
    rounds: _Rounds = 3,
    token_budget: _TokenBudget = None,
    prompt_tokens: _PromptTokens = 32_000,
    reply_tokens: _ReplyTokens = None,
    reply_time: _ReplyTime = None,
    modern: ModernOption = None,
    sandbox: SandboxOption = Sandbox.AUTO,
    out: OutOption = None,
    operation: _Operation = None,
    seed: _Seed = 0,
    cases: _Cases = None,
    time: _Time = None,
    jobs: _Jobs = None,
) -> None:
    """Have models bring PHP or Python code up to a list of requirements, task by task."""
    _run("update", **locals())
