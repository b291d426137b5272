"""`repair`, `migrate` and `update`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from modernize.commands.option_groups import SearchFlags, with_option_groups
from modernize.commands.refused_calls import ReportingCommand
from modernize.commands.shared import (
    EXIT_CODES,
    BundleArgument,
    ModernOption,
    OutOption,
    errors_as_exit_codes,
    output_folder,
    replay_options,
)
from modernize.formats import BundleError
from modernize.reports.terminal import Terminal

if TYPE_CHECKING:
    from modernize.agents import AgentRun, Models

commands = typer.Typer()


@dataclass(frozen=True)
class AgentFlags:
    """The options that the three commands share, besides those of the search."""

    model: Annotated[
        list[str] | None, typer.Option(help="The model, or ROLE=NAME for one role's. May be repeated.", metavar="NAME")
    ] = None
    agent_command: Annotated[
        str | None,
        typer.Option(
            help="A coding agent as the finalizer. It edits a copy, with the feedback on stdin.", metavar="CMD"
        ),
    ] = None
    rounds: Annotated[int, typer.Option(help="The most rounds of repair.", metavar="N")] = 3
    token_budget: Annotated[int | None, typer.Option(help="Stop before the run uses more tokens.", metavar="N")] = None
    prompt_tokens: Annotated[int, typer.Option(help="Keep each prompt to about this length.", metavar="N")] = 32_000
    reply_tokens: Annotated[
        int | None, typer.Option(help="The longest reply. Default: the model's own.", metavar="N")
    ] = None
    reply_time: Annotated[
        float | None,
        typer.Option(help="Wait this long for a model (600) or an agent command (3600).", metavar="SECONDS"),
    ] = None
    modern: ModernOption = None
    out: OutOption = None

    def models(self) -> "Models":
        from modernize.agents import Models  # Imported late, so that `verify` does not wait for it.

        defaults = [name for name in self.model or () if "=" not in name]
        if len(defaults) > 1:
            raise BundleError("--model: only one model can be the default. Give the others as ROLE=NAME.")
        pairs = (name.split("=", 1) for name in self.model or () if "=" in name)
        return Models(
            default=defaults[0] if defaults else None,
            roles={role.strip().lower().replace("_", "-"): name for role, name in pairs},
            token_budget=self.token_budget,
            prompt_tokens=self.prompt_tokens,
            reply_tokens=self.reply_tokens,
            reply_time=self.reply_time,
        )


_Strategy = Annotated[
    str,
    typer.Option(help="pipeline, or a baseline: no-feedback, zero-shot, one-shot or chain-of-thought.", metavar="NAME"),
]
_Example = Annotated[Path | None, typer.Option(help="The example for one-shot, in place of ours.", metavar="FILE")]


def _run(command: str, bundle: Path, flags: AgentFlags, search: SearchFlags, **own_options: object) -> None:
    with errors_as_exit_codes():
        # Imported late, so that `verify` does not wait for them.
        from modernize import agents
        from modernize.agents.events import AgentEvent, AgentsFinished
        from modernize.agents.page import sections_of
        from modernize.agents.terminal import AgentTerminal

        output = output_folder(bundle, flags.out)
        output.begin()
        models = flags.models()
        replay = replay_options(flags.modern, search.sandbox)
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
                agent_command=flags.agent_command,
                rounds=flags.rounds,
                modern=flags.modern,
                out=output.folder,
                listener=listener,
                **search.keywords(),
                **own_options,
            )
    raise typer.Exit(EXIT_CODES[run.verdict or "pass"])


@commands.command(cls=ReportingCommand)
@with_option_groups
def repair(bundle: BundleArgument, flags: AgentFlags, search: SearchFlags) -> None:
    """Have a model or a coding agent mend the port. Only edits that mend something and break nothing are kept."""
    _run("repair", bundle, flags, search)


@commands.command(cls=ReportingCommand)
@with_option_groups
def migrate(
    bundle: BundleArgument,
    flags: AgentFlags,
    search: SearchFlags,
    strategy: _Strategy = "pipeline",
    example: _Example = None,
    review: Annotated[bool, typer.Option("--review", help="Stop once bsg.json is written and checked.")] = False,
) -> None:
    """Have models specify the legacy code, write a Python port of it, and repair that."""
    _run("migrate", bundle, flags, search, strategy=strategy, example=example, review=review)


@commands.command(cls=ReportingCommand)
@with_option_groups
def update(
    bundle: BundleArgument,
    requirements: Annotated[Path, typer.Option(help="What to change, in words.", metavar="FILE")],
    flags: AgentFlags,
    search: SearchFlags,
    strategy: _Strategy = "pipeline",
    example: _Example = None,
) -> None:
    """Have models bring PHP or Python code up to a list of requirements, task by task."""
    _run("update", bundle, flags, search, requirements=requirements, strategy=strategy, example=example)
