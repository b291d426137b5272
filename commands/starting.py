"""`init`, `doctor` and `clean`."""

import functools
import shlex
from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from modernize.commands.shared import EXIT_CODES, SandboxName, SandboxOption, errors_as_exit_codes
from modernize.formats.manifest import MANIFEST_NAME
from modernize.reports.diffs import printable, printable_lines
from modernize.reports.wording import counted
from modernize.sandboxes.errors import SandboxError

if TYPE_CHECKING:
    from modernize.sandboxes.checkup import HealthCheck

commands = typer.Typer()


@commands.command()
def init(
    bundle: Annotated[Path, typer.Argument(help="The folder that holds both sides.", metavar="BUNDLE")] = Path(),
    legacy: Annotated[Path | None, typer.Option(help="The old code. Default: BUNDLE/legacy.", metavar="DIR")] = None,
    modern: Annotated[Path | None, typer.Option(help="The port. Default: BUNDLE/modern.", metavar="DIR")] = None,
    sandbox: SandboxOption = SandboxName.AUTO,
    force: Annotated[bool, typer.Option("--force", help="Replace a manifest, and keep a copy.")] = False,
) -> None:
    """Read both sides, and write a first modernize.toml."""
    with errors_as_exit_codes():
        from modernize.engine.inference.starting import initialize

        draft, copy = initialize(bundle, legacy, modern, force=force, sandbox=sandbox.value, progress=_announcer())
        tables = draft.tables
        lines = [f"Wrote {bundle / MANIFEST_NAME}"]
        if copy:
            lines.insert(0, f"Kept the manifest that was there as {copy}")
        lines += [f"  {side}: {tables[side]['runtime']}" for side in ("legacy", "modern") if side in tables]
        lines += [
            f"  {name}({', '.join(keys.get('inputs', ()))})" for name, keys in tables.get("operations", {}).items()
        ]
        for name, keys in tables.get("journeys", {}).items():
            lines.append(f"  {name}: a journey from {keys.get('start') or keys.get('legacy', keys)['program']}")
        lines += [f"{'TODO' if guess.is_gap else 'GUESS'}: {guess}" for guess in draft.notable_guesses()]
        where = shlex.quote(str(bundle))
        if "modern" in tables:
            lines.append(f"Read it, then run: modernize verify {where}")
        else:
            lines.append("There is no port yet, so this is the legacy half. With a port, --force writes both.")
        print("\n".join(map(printable, lines)))


@commands.command()
def doctor(
    bundle: Annotated[Path | None, typer.Argument(help="Also build this bundle's sides.", metavar="[BUNDLE]")] = None,
    sandbox: SandboxOption = SandboxName.AUTO,
    model: Annotated[str | None, typer.Option(help="Check that the server has this model.", metavar="NAME")] = None,
) -> None:
    """Check the sandboxes, the runtimes and the model's settings, and name the mend for each problem."""
    problems = 0

    def show(checks: Iterable["HealthCheck"]) -> None:
        nonlocal problems
        for check in checks:
            problems += check.status == "problem"
            print(
                printable_lines(f"{check.status:8}{check.subject:16}{check.text}".replace("\n", "\n" + " " * 24)),
                flush=True,
            )

    with errors_as_exit_codes():
        from modernize.agents.checkup import check_model
        from modernize.engine.opening import open_bundle
        from modernize.sandboxes.checkup import HealthCheck, check_machine, check_sides

        show(check_machine(sandbox.value))
        if bundle and not problems:
            progress = _announcer()
            opened = open_bundle(bundle, None, sandbox.value, lambda event: progress(event.task, event.line))
            show(HealthCheck("note", "bundle", notice.message) for notice in opened.warnings)
            opened.graph()
            show(check_sides(opened, sandbox.value, progress))
        show([check_model(model)])
    print(f"{counted(problems, 'problem')} to mend." if problems else "Nothing needs mending.")
    raise typer.Exit(EXIT_CODES["inconclusive"] if problems else 0)


class _Kind(StrEnum):
    """What `clean` can remove."""

    IMAGES = "images"
    CACHE = "cache"


@commands.command()
def clean(
    only: Annotated[_Kind | None, typer.Option(help="Leave the other kind.", case_sensitive=False)] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would be removed.")] = False,
) -> None:
    """Remove modernize's own Docker images and its cache. Later runs make again what they need."""
    kept = 0
    with errors_as_exit_codes():
        from modernize.sandboxes import cleaning

        api = cleaning.engine() if only != _Kind.CACHE else None
        if only != _Kind.CACHE and not api:
            print("No Docker engine answers, so no images were looked for.")
        leftovers = [
            *(cleaning.images(api) if api else ()),
            *(cleaning.cache_folders() if only != _Kind.IMAGES else ()),
        ]
        for each in leftovers:
            try:
                if not dry_run:
                    each.remove()
                print(printable(f"{'Would remove' if dry_run else 'Removed'} {each.name} ({each.size / 1e6:,.0f} MB)"))
            except SandboxError as problem:
                kept += 1
                print(printable(f"Kept {each.name}: {problem}"))
    if not leftovers:
        print("There is nothing to remove.")
    raise typer.Exit(EXIT_CODES["inconclusive"] if kept else 0)


def _announcer() -> Callable[[str, str], None]:
    """Prints each slow task once."""
    announce = functools.cache(lambda task: print(f"{printable(task)} ...", flush=True))
    return lambda task, line: announce(task)
