"""`verify`, `merge` and `replay`."""

from pathlib import Path
from typing import Annotated

import typer

from modernize import engine
from modernize.commands.option_groups import BudgetFlags, SearchFlags, with_option_groups
from modernize.commands.refused_calls import ReportingCommand
from modernize.commands.shared import (
    EXIT_CODES,
    BundleArgument,
    ModernOption,
    OutOption,
    SandboxName,
    SandboxOption,
    errors_as_exit_codes,
    output_folder,
    replay_options,
)
from modernize.engine.events import Event, FindingMade, RunFinished
from modernize.engine.options import refuse_with_base
from modernize.formats import BundleError
from modernize.reports.files import save_cases
from modernize.reports.terminal import Terminal

commands = typer.Typer()

BaseOption = Annotated[
    str | None, typer.Option(help="Compare the working tree with this git commit, branch or tag.", metavar="REF")
]


@commands.command(cls=ReportingCommand)
@with_option_groups
def verify(
    search: SearchFlags,
    bundles: Annotated[
        list[Path] | None,
        typer.Argument(
            help="The folder that holds modernize.toml, or legacy/ and modern/. Several make a portfolio. "
            "With --base: a folder of the repository, by default this one.",
            metavar="BUNDLE...",
        ),
    ] = None,
    base: BaseOption = None,
    accept: Annotated[
        list[str] | None,
        typer.Option(help="With --base: a label or a finding whose change is meant. May be repeated.", metavar="NAME"),
    ] = None,
    modern: ModernOption = None,
    out: OutOption = None,
    fail_fast: Annotated[bool, typer.Option("--fail-fast", help="Stop at the first finding, once shrunk.")] = False,
    io_errors: Annotated[
        bool, typer.Option("--io-errors", help="Also fail operations on files, and compare how that is handled.")
    ] = False,
    corpus: Annotated[
        Path | None, typer.Option(help="Keep the cases that reach something here, and start from them.", metavar="DIR")
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(help="An earlier report.json. Its findings do not fail the run.", metavar="FILE")
    ] = None,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Run the legacy side on every case anew.")] = False,
    save: Annotated[bool, typer.Option("--save-cases", help="Keep each new finding's case under cases/.")] = False,
    shard: Annotated[
        str | None, typer.Option(help="Only the Ith of N shares of the bundles, for `merge`.", metavar="I/N")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(help="Run the bundles on the workers of this Dask scheduler.", metavar="ADDRESS")
    ] = None,
) -> None:
    """Search for inputs on which the two sides differ, and write the reports."""
    bundle, *others = bundles or [Path()]
    if not bundles and base is None:
        with errors_as_exit_codes():
            if out:
                output_folder(bundle, out).begin(baseline)
            raise BundleError("Missing argument BUNDLE. Give a bundle's folder, or --base REF to verify a change.")
    if base is None and not accept and (others or shard is not None or cluster is not None):
        with errors_as_exit_codes():
            from modernize.commands.portfolios import begin_portfolio, verify_portfolio
            from modernize.engine.portfolio.attempts import PortfolioOptions

            begin_portfolio(out, baseline)
            for option, is_given in (("--modern", modern), ("--operation", search.operation)):
                if is_given:
                    raise BundleError(f"{option} is for one bundle, with no --shard or --cluster. Leave it out.")
            for_each = PortfolioOptions(
                **BudgetFlags.keywords(search), fail_fast=fail_fast, cache=not no_cache, io_errors=io_errors
            )
            code = verify_portfolio(
                [bundle, *others],
                for_each,
                out=out,
                shard=shard,
                cluster=cluster,
                baseline=baseline,
                corpus=corpus,
                save=save,
            )
        raise typer.Exit(code)
    with errors_as_exit_codes():
        output = output_folder(bundle, out)
        output.begin(baseline)
        options = replay_options(modern, search.sandbox)
        if base is not None:
            from modernize.engine.changes.checkouts import commit_in

            refuse_with_base(shard=shard, cluster=cluster, save_cases=save)
            if others:
                raise BundleError("--base takes one folder. Give the one that holds them all.")
            options = ["--base", commit_in(bundle, base), *options]
        with Terminal(output, ["modernize", "replay", str(bundle)], options) as terminal:

            def listener(event: Event) -> None:
                if isinstance(event, FindingMade):
                    output.write_case(event.finding)
                elif isinstance(event, RunFinished):
                    output.write_report(event.report)
                    terminal.show_saved(save_cases(event.report) if save else [])
                terminal(event)

            report = engine.verify(
                bundle,
                modern=modern,
                base=base,
                accept=accept or (),
                without=[output.folder],
                **search.keywords(),
                fail_fast=fail_fast,
                io_errors=io_errors,
                corpus=corpus,
                baseline=baseline,
                cache=not no_cache,
                listener=listener,
            )
    raise typer.Exit(EXIT_CODES[report.verdict])


@commands.command()
def merge(
    shards: Annotated[
        list[Path], typer.Argument(help="Each shard's --out folder, or the folder that holds them.", metavar="DIR...")
    ],
    out: Annotated[Path | None, typer.Option(help="Where reports go. Default: .modernize.", metavar="DIR")] = None,
) -> None:
    """Join the shards of a portfolio into one index and one exit code."""
    with errors_as_exit_codes():
        from modernize.commands.portfolios import merge_portfolio

        code = merge_portfolio(shards, out)
    raise typer.Exit(code)


@commands.command()
def replay(
    bundle: BundleArgument,
    case: Annotated[Path, typer.Argument(help="A case, such as one under .modernize/findings.", metavar="CASE.json")],
    modern: ModernOption = None,
    base: BaseOption = None,
    sandbox: SandboxOption = SandboxName.AUTO,
    out: OutOption = None,
) -> None:
    """Run one case on both sides and show the two traces."""
    with errors_as_exit_codes():
        output = output_folder(bundle, out)
        output.begin_file("replay.json")
        with Terminal(output) as terminal:
            replayed = engine.replay(bundle, case, modern=modern, base=base, sandbox=sandbox.value, listener=terminal)
            output.write_replay(replayed)
            terminal.show_replay(replayed, output.write_screenshots(replayed))
    raise typer.Exit(EXIT_CODES[replayed.verdict])
