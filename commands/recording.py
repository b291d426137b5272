"""`record` and `export`."""

from pathlib import Path
from typing import Annotated

import typer

from modernize import engine
from modernize.commands.option_groups import BudgetFlags, with_option_groups
from modernize.commands.shared import (
    EXIT_CODES,
    BundleArgument,
    SandboxName,
    SandboxOption,
    errors_as_exit_codes,
    output_folder,
)
from modernize.engine.events import Event, Preparing, Searching
from modernize.formats import BundleError
from modernize.reports.suites import exported_lines, recorded_lines
from modernize.reports.terminal import Terminal

commands = typer.Typer()


def _renamings(pairs: list[str]) -> dict[str, str]:
    for pair in pairs:
        if not all(pair.rpartition("=")):
            raise BundleError(f"--column takes a column and what it holds, like 'Total=result.total', not `{pair}`.")
    return {old: new for old, _, new in (pair.rpartition("=") for pair in pairs)}


@commands.command()
def record(
    bundle: BundleArgument,
    file: Annotated[Path, typer.Argument(help="Real inputs and outputs, as JSON Lines or CSV.", metavar="FILE")],
    operation: Annotated[str | None, typer.Option(help="For rows that name none.", metavar="NAME")] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(help="What a column holds, such as 'Total=result.total'. May be repeated.", metavar="NAME=PATH"),
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(help="A column to leave out. May be repeated.", metavar="NAME")
    ] = None,
    text: Annotated[
        list[str] | None,
        typer.Option(help="An output column whose cells are text as they stand. May be repeated.", metavar="NAME"),
    ] = None,
    decimal_mark: Annotated[str | None, typer.Option(help="Of the numbers in a CSV file.", metavar=".|,")] = None,
    date_format: Annotated[
        str | None, typer.Option(help="Of the dates in a CSV file, such as %d/%m/%Y.", metavar="FORMAT")
    ] = None,
    sandbox: SandboxOption = SandboxName.AUTO,
) -> None:
    """Make saved cases, with recorded legacy traces, from a file of real inputs and outputs."""
    with errors_as_exit_codes():
        with Terminal(output_folder(bundle, None), has_two_sides=False) as terminal:
            recorded = engine.record(
                bundle,
                file,
                operation=operation,
                columns=_renamings(column or []),
                skip=skip or (),
                text=text or (),
                decimal_mark=decimal_mark,
                date_format=date_format,
                sandbox=sandbox.value,
                listener=terminal,
            )
        print(*recorded_lines(recorded), sep="\n")


@commands.command()
@with_option_groups
def export(
    bundle: BundleArgument,
    search: BudgetFlags,
    out: Annotated[
        Path | None, typer.Option(help="The suite's folder. Default: BUNDLE/exported_tests.", metavar="DIR")
    ] = None,
    boundaries: Annotated[
        bool, typer.Option("--boundaries", help="Also keep a case on each exact boundary that was reached.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace files of the suite that were edited.")] = False,
) -> None:
    """Write a pytest suite for the port, with legacy traces as its expected values."""
    with errors_as_exit_codes():
        with Terminal(output_folder(bundle, out), has_two_sides=False) as terminal:

            def listener(event: Event) -> None:
                if isinstance(event, Preparing | Searching):
                    terminal(event)

            exported = engine.export(
                bundle, out=out, boundaries=boundaries, force=force, listener=listener, **search.keywords()
            )
        print(*exported_lines(exported), sep="\n")
    raise typer.Exit(EXIT_CODES["pass" if exported.tests else "inconclusive"])
