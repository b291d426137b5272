"""`spec check`."""

import typer

from modernize.commands.option_groups import SearchFlags, with_option_groups
from modernize.commands.shared import (
    EXIT_CODES,
    BundleArgument,
    OutOption,
    errors_as_exit_codes,
    output_folder,
)
from modernize.engine import check_graph
from modernize.engine.events import Event, RunFinished
from modernize.reports.terminal import Terminal

commands = typer.Typer()


@commands.command()
@with_option_groups
def check(bundle: BundleArgument, search: SearchFlags, out: OutOption = None) -> None:
    """Run the legacy side alone, and search for cases that break each rule of bsg.json."""
    with errors_as_exit_codes():
        output = output_folder(bundle, out).beside_a_verification("spec-check")
        output.begin()
        with Terminal(output, has_two_sides=False) as terminal:

            def listener(event: Event) -> None:
                if isinstance(event, RunFinished):
                    output.write_report(event.report)
                terminal(event)

            report = check_graph(bundle, listener=listener, **search.keywords())
    raise typer.Exit(EXIT_CODES[report.verdict])
