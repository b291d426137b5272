"""A call that cannot even be parsed must not leave an earlier run's verdict standing for its own."""

import contextlib
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from modernize.commands.shared import output_folder
from modernize.formats import BundleError
from modernize.reports.files import OutputError


class ReportingCommand(TyperCommand):
    """A command that writes a run's reports."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = list(args)
        try:
            return super().parse_args(ctx, args)
        except Exception:
            if "--help" not in given:
                ctx.resilient_parsing = ctx.ignore_unknown_options = True
                with contextlib.suppress(BundleError, OutputError):
                    _withdraw(self.make_parser(ctx).parse_args(given)[0])
            raise


def _withdraw(options: dict[str, Any]) -> None:
    """An unknown option and its value are among the bundles here, so only those that exist count."""
    words = options.get("bundles") or [options.get("bundle")]
    bundles = [Path(word) for word in words if isinstance(word, str) and Path(word).exists()]
    out, baseline = (Path(word) if isinstance(word := options.get(key), str) else None for key in ("out", "baseline"))
    if bundles[1:] or isinstance(options.get("shard"), str) or isinstance(options.get("cluster"), str):
        from modernize.commands.portfolios import begin_portfolio

        begin_portfolio(out, baseline)
    elif bundles or out or isinstance(options.get("base"), str):
        output_folder(bundles[0] if bundles else Path(), out).begin(baseline)
