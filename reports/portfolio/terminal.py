"""A portfolio on the terminal: a few lines for each bundle, as it finishes."""

from pathlib import Path

from modernize.engine.events import Event, Preparing, Searching
from modernize.formats.portfolio import BundleResult, Portfolio
from modernize.reports.closing import notice_lines
from modernize.reports.diffs import printable
from modernize.reports.files import OutputFolder
from modernize.reports.portfolio.files import INDEX_NAME
from modernize.reports.portfolio.results import tally
from modernize.reports.terminal import Terminal
from modernize.reports.wording import counted

_STYLES = {"pass": "bold green", "inconclusive": "bold yellow"}
_FINDINGS_SHOWN = 5
"""For each bundle, so that one badly broken port does not scroll the others away."""


class PortfolioTerminal(Terminal):
    """The listener that prints a portfolio. Of a bundle's own events it shows only the progress."""

    def __init__(self, folder: Path, bundles: int = 0) -> None:
        super().__init__(OutputFolder(folder))
        self._index = folder / INDEX_NAME
        self._done, self._bundles = 0, bundles

    def __call__(self, event: Event) -> None:
        if isinstance(event, Preparing | Searching):
            super().__call__(event)

    def show_bundle(self, result: BundleResult) -> None:
        self._done += 1
        warned = f", {counted(result.warnings, 'warning')}" if result.warnings else ""
        where = f" on {printable(result.worker)}" if result.worker else ""
        self._print(
            (f"[{self._done}/{self._bundles}] ", "dim"),
            (result.outcome.upper(), _STYLES.get(result.outcome, "bold red")),
            printable(f" {result.name}: {result.summary}{warned}"),
            (f" ({result.seconds:.1f} s{where})" if result.has_report else "", "dim"),
        )
        for finding in result.new_findings[:_FINDINGS_SHOWN]:
            self._print(printable(f"  Finding {finding.id} ({finding.category}) {finding.summary}"))
        if rest := result.new_findings[_FINDINGS_SHOWN:]:
            self._print((f"  ... and {len(rest)} more in its report", "dim"))
        self._show(notice_lines("  Problem", result.problems))
        self._status("Bundles", f"{self._done} of {self._bundles} done", self._done, self._bundles)

    def show_portfolio(self, portfolio: Portfolio) -> None:
        self._show(notice_lines("Problem", portfolio.problems))
        self._print(
            (portfolio.outcome.upper(), _STYLES.get(portfolio.outcome, "bold red")),
            f": {tally(portfolio)} ({portfolio.seconds:.1f} s). Report: {printable(str(self._index))}",
        )

    def show_merged(self, portfolio: Portfolio) -> None:
        self._bundles = len(portfolio.bundles)
        for result in portfolio.bundles:
            self.show_bundle(result)
        self.show_portfolio(portfolio)
