"""`spec check`."""

from typing import Annotated

import typer

from modernize.commands.shared import (
    EXIT_CODES,
    BundleArgument,
    OutOption,
    Sandbox,
    SandboxOption,
    exit_codes,
    output_folder,
)
from modernize.engine import check_graph
from modernize.engine.events import Event, RunFinished
from modernize.reports.terminal import Terminal

commands = typer.Typer()

OperationOption = Annotated[
    list[str] | None, typer.Option(help="Only this operation or workflow. May be repeated.", metavar="NAME")
]
SeedOption = Annotated[int, typer.Option(help="Another seed tries other cases.", metavar="N")]
CasesOption = Annotated[int | None, typer.Option(help="Cases for each operation.", metavar="N")]
TimeOption = Annotated[float | None, typer.Option(help="Search for this long.", metavar="SECONDS")]
JobsOption = Annotated[int | None, typer.Option(help="Workers. Default: one for each core.", metavar="N")]


@commands.command()
def check(
    bundle: BundleArgument,
    sandbox: SandboxOption = Sandbox.AUTO,
    out: OutOption = None,
    operation: OperationOption = None,
    seed: SeedOption = 0,
    cases: CasesOption = None,
    time: TimeOption = None,
    jobs: JobsOption = None,
) -> None:
    """Run the legacy side alone, and search for cases that break each rule of bsg.json."""
    with exit_codes():
        output = output_folder(bundle, out).beside_a_verification("spec-check")
        output.begin()
        with Terminal(output, has_two_sides=False) as terminal:

            def listener(event: Event) -> None:
                if isinstance(event, RunFinished):
                    output.write_report(event.report)
                terminal(event)

            report = check_graph(
                bundle,
                sandbox=sandbox.value,
                operation=operation or (),
                seed=seed,
                cases=cases,
                time=time,
                jobs=jobs,
                listener=listener,
            )
    raise typer.Exit(EXIT_CODES[report.verdict])
