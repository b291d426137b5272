"""`spec extract` and `spec show`."""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from modernize.commands.shared import BundleArgument, SandboxName, SandboxOption, errors_as_exit_codes
from modernize.engine.events import Preparing
from modernize.formats.bundle import Bundle
from modernize.formats.errors import BundleError
from modernize.formats.graph import GRAPH_NAME
from modernize.reports import graph_listing
from modernize.reports.diffs import printable

commands = typer.Typer()


class Format(StrEnum):
    """The ways to show a graph."""

    TEXT = "text"
    MERMAID = "mermaid"
    DOT = "dot"


@commands.command()
def extract(
    bundle: BundleArgument,
    sandbox: SandboxOption = SandboxName.AUTO,
    out: Annotated[Path | None, typer.Option(help="Where bsg.json goes. Default: BUNDLE.", metavar="DIR")] = None,
) -> None:
    """Read the rules out of the legacy source and write bsg.json. An edited one is never replaced."""
    with errors_as_exit_codes():
        from modernize.engine.extraction.extracting import extract_graph
        from modernize.engine.extraction.saving import save_graph

        announced: set[str] = set()

        def announce(event: Preparing) -> None:
            if event.task not in announced:
                announced.add(event.task)
                print(f"{printable(event.task)} ...", flush=True)

        opened = Bundle(bundle, unneeded=["modern"])
        extraction = extract_graph(opened, sandbox=sandbox.value, listener=announce)
        file = save_graph(extraction.graph, out or opened.folder)
        lines = [f"Note: {note}" for note in extraction.notes]
        lines.append(f"Wrote {file}: {graph_listing.graph_tally(extraction.graph)}.")
        if file.name != GRAPH_NAME:
            lines.append(
                f"{file.with_name(GRAPH_NAME)} was edited or written by someone else, so it was kept as it is."
            )
        elif not out:
            lines.append(f"Check them against the running code: modernize spec check {shlex.quote(str(bundle))}")
        print("\n".join(map(printable, lines)))


@commands.command()
def show(
    bundle: BundleArgument,
    format_: Annotated[
        Format, typer.Option("--format", help="mermaid and dot give the drawing alone.", case_sensitive=False)
    ] = Format.TEXT,
) -> None:
    """Print the rules of bsg.json and draw the graph."""
    with errors_as_exit_codes():
        opened = Bundle(bundle, unneeded=["legacy", "modern"])
        if not (checked := opened.graph()):
            missing = opened.folder / GRAPH_NAME
            raise BundleError(f"{missing} does not exist. Write one, or run `modernize spec extract`.")
    console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
    draw = {Format.TEXT: graph_listing.listing, Format.MERMAID: graph_listing.mermaid, Format.DOT: graph_listing.dot}
    console.print(*draw[format_](checked.keys), sep="\n")
