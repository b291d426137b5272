"""`audit`."""

from typing import Annotated

import typer

from modernize import engine
from modernize.commands.option_groups import SearchFlags, with_option_groups
from modernize.commands.shared import (
    EXIT_CODES,
    BundleArgument,
    ModernOption,
    OutOption,
    errors_as_exit_codes,
    output_folder,
)
from modernize.engine.auditing import DEFAULT_FAULTS
from modernize.reports.audit import AuditTerminal

commands = typer.Typer()


@commands.command()
@with_option_groups
def audit(
    bundle: BundleArgument,
    search: SearchFlags,
    modern: ModernOption = None,
    out: OutOption = None,
    faults: Annotated[int, typer.Option(help="How many faults to plant.", metavar="N")] = DEFAULT_FAULTS,
    min_caught: Annotated[float, typer.Option(help="Exit with 1 if less is caught.", metavar="SHARE")] = 1.0,
) -> None:
    """Plant small faults in a port that passes, and show those that the search misses. --seed picks them."""
    with errors_as_exit_codes():
        output = output_folder(bundle, out)
        output.begin_file(output.audit_file.name)
        audited = engine.audit(
            bundle,
            modern=modern,
            faults=faults,
            min_caught=min_caught,
            listener=AuditTerminal(output),
            **search.keywords(),
        )
    raise typer.Exit(EXIT_CODES[audited.verdict])
