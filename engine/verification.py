"""`verify`: a whole run, from the bundle's folder to its report."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Unpack

from modernize.engine.opening import open_bundle
from modernize.engine.options import PathName, RunOptions, VerifyKeywords, refuse_with_base
from modernize.engine.running import Run
from modernize.formats.errors import BundleError
from modernize.formats.report import Report, load_report


def verify(
    bundle: PathName = ".",
    *,
    modern: PathName | None = None,
    base: str | None = None,
    accept: str | Collection[str] = (),
    without: Collection[PathName] = (),
    **keywords: Unpack[VerifyKeywords],
) -> Report:
    """Searches for inputs on which the bundle's two sides differ. The keywords are the command's options.

    With `base`, the untracked files in the folders `without` are no part of the working tree.
    Raises BundleError if the call or the bundle is wrong. It prints nothing and writes no report.
    """
    options = RunOptions(**keywords)
    if base is not None:
        from modernize.engine.changes.running import verify_change  # Only a run on a change pays for loading it.

        refuse_with_base(modern=modern, baseline=options.baseline)
        meant = [accept] if isinstance(accept, str) else accept
        return verify_change(Path(bundle), base, options, meant, list(map(Path, without)))
    if accept:
        raise BundleError("--accept goes with --base. For a port, put an `[[accept]]` in the manifest.")
    opened = open_bundle(bundle, modern, options.sandbox, options.listener, partial(_operations_named, options))
    for operation in opened.operations.values():
        if options.io_errors and operation.keys.io_errors is None:
            operation.has_io_errors = operation.has_io_errors_by_option = True
    return Run(opened, opened.graph(), options).execute()


def _operations_named(options: RunOptions) -> list[str]:
    names = list(options.operations)
    if options.baseline:
        names += [each.name for each in load_report(Path(options.baseline)).operations]
    if options.corpus:
        names += [each.name for each in Path(options.corpus).glob("*/")]
    return names
