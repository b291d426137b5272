"""The options and the exit codes that commands have in common."""

import contextlib
import os
import sys
import traceback
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from modernize.formats import BundleError
from modernize.formats.errors import BuildError
from modernize.formats.manifest import MANIFEST_NAME
from modernize.formats.user_files import OWN_FOLDER, without_links_out
from modernize.reports.diffs import printable_lines
from modernize.reports.files import OutputError, OutputFolder
from modernize.sandboxes.errors import SandboxError, is_disk_full

EXIT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}
WRONG_CALL, OWN_FAULT, INTERRUPTED = 2, 4, 130


class SandboxName(StrEnum):
    """The values of --sandbox."""

    AUTO = "auto"
    DOCKER = "docker"
    LOCAL = "local"


BundleArgument = Annotated[
    Path, typer.Argument(help="The folder that holds modernize.toml, or legacy/ and modern/.", metavar="BUNDLE")
]
ModernOption = Annotated[
    Path | None, typer.Option(help="Another candidate in place of the modern root.", metavar="DIR")
]
SandboxOption = Annotated[
    SandboxName, typer.Option(help="auto is Docker where an engine answers, and otherwise local.", case_sensitive=False)
]
OutOption = Annotated[Path | None, typer.Option(help="Where reports go. Default: BUNDLE/.modernize.", metavar="DIR")]


@contextlib.contextmanager
def errors_as_exit_codes() -> Iterator[None]:
    """Prints an error and exits with its own code. Python and typer would exit with 1, which means a wrong port."""
    try:
        yield
    except (BundleError, OutputError, SandboxError, BuildError) as problem:
        _complain(f"Error: {printable_lines(str(problem))}")
        raise typer.Exit(WRONG_CALL if isinstance(problem, BundleError) else EXIT_CODES["inconclusive"]) from None
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None
    except Exception as problem:
        if is_disk_full(problem):
            _complain(f"Error: A file cannot be written: {printable_lines(str(problem))}. Free some space.")
            raise typer.Exit(EXIT_CODES["inconclusive"]) from None
        _complain(f"{traceback.format_exc()}This is a fault in modernize, not in your bundle. Please report it.")
        raise typer.Exit(OWN_FAULT) from None


def _complain(message: str) -> None:
    """The log may lie on a full disk too, and what Python cannot write to it must not change the exit code."""
    for stream, text in ((sys.stdout, ""), (sys.stderr, message + "\n")):
        try:
            print(text, end="", file=stream, flush=True)
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def replay_options(modern: Path | None, sandbox: SandboxName) -> list[str]:
    """What `replay` needs, to run a case as this call does."""
    options = ["--modern", str(modern)] if modern else []
    if sandbox != SandboxName.AUTO:
        options += ["--sandbox", sandbox]
    return options


def output_folder(bundle: Path, out: Path | None) -> OutputFolder:
    bundle = bundle.parent if bundle.name == MANIFEST_NAME else bundle
    return OutputFolder(out or without_links_out(bundle, OWN_FOLDER), bundle)
