"""`audit`."""

from typing import Annotated

import typer

from modernize import engine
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
from modernize.engine.auditing import DEFAULT_FAULTS
from modernize.reports.audit import AuditTerminal

commands = typer.Typer()


@commands.command()
def audit(
    bundle: BundleArgument,
    modern: ModernOption = None,
    sandbox: SandboxOption = Sandbox.AUTO,
    out: OutOption = None,
    operation: Annotated[
        list[str] | None, typer.Option(help="Only this operation or workflow. May be repeated.", metavar="NAME")
    ] = None,
    faults: Annotated[int, typer.Option(help="How many faults to plant.", metavar="N")] = DEFAULT_FAULTS,
    min_caught: Annotated[float, typer.Option(help="Exit with 1 if less is caught.", metavar="SHARE")] = 1.0,
    seed: Annotated[int, typer.Option(help="Another seed plants other faults.", metavar="N")] = 0,
    cases: Annotated[int | None, typer.Option(help="Cases for each operation in each search.", metavar="N")] = None,
    time: Annotated[float | None, typer.Option(help="Let each search take this long.", metavar="SECONDS")] = None,
    jobs: Annotated[int | None, typer.Option(help="Workers. Default: one for each core.", metavar="N")] = None,
) -> None:
    """Plant small faults in a port that passes, and show those that the search misses."""
    with exit_codes():
        output = output_folder(bundle, out)
        output.begin_file(output.audit_file.name)
        audited = engine.audit(
            bundle,
            modern=modern,
            sandbox=sandbox.value,
            operation=operation or (),
            faults=faults,
            min_caught=min_caught,
            seed=seed,
            cases=cases,
            time=time,
            jobs=jobs,
            listener=AuditTerminal(output),
        )
    raise typer.Exit(EXIT_CODES[audited.verdict])
