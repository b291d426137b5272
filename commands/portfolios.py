"""`verify` for many bundles, and `merge`."""

import contextlib
import time
from collections.abc import Generator, Sequence
from importlib import metadata, util
from pathlib import Path

from modernize.commands.shared import EXIT_CODES, INTERRUPTED, OWN_FAULT, WRONG_CALL
from modernize.engine.events import Listener
from modernize.engine.options import RunOptions
from modernize.engine.portfolio.attempts import BundleAttempt, PortfolioOptions, attempts_here
from modernize.engine.portfolio.members import Member, members_of, parse_shard
from modernize.engine.search.budget import budget_in_words
from modernize.formats.errors import BundleError
from modernize.formats.portfolio import (
    PORTFOLIO_NAME,
    BundleResult,
    Portfolio,
    Settings,
    load_portfolio,
    overall_outcome,
    reports_of,
)
from modernize.formats.report import Notice, Report
from modernize.reports.files import UNFINISHED, OutputFolder, save_cases
from modernize.reports.ownership import require_own
from modernize.reports.portfolio.files import INDEX_NAME, write_portfolio
from modernize.reports.portfolio.merging import merge_shards
from modernize.reports.portfolio.results import not_run, result_of
from modernize.reports.portfolio.terminal import PortfolioTerminal
from modernize.sandboxes.errors import SandboxError

_DEFAULT_OUT = Path(".modernize")
_INDEX = (PORTFOLIO_NAME, INDEX_NAME, "junit.xml", "report.sarif", "summary.md")
_EXIT_CODES = EXIT_CODES | {"invalid": WRONG_CALL, "fault": OWN_FAULT}


def begin_portfolio(out: Path | None, baseline: Path | None = None) -> None:
    """Refuses to replace a user's file or the baseline. Then no earlier index stands, however the run ends."""
    out = out or _DEFAULT_OUT
    if baseline and out.resolve() == (baseline.parent if baseline.name == PORTFOLIO_NAME else baseline).resolve():
        raise BundleError(
            f"--baseline {baseline} holds the reports that this run would replace, so a new fault would be known to "
            "the next run. Copy the folder to another place, and give that."
        )
    require_own(out, _INDEX)
    if earlier := _portfolio_in(out):
        for result in earlier.bundles:
            OutputFolder(reports_of(out, result.name), Path(result.name)).begin()
    if any((out / name).exists() for name in _INDEX):
        settings = Settings(modernize=metadata.version("modernize-verify"), seed=0, budget="")
        empty = Portfolio(
            outcome="inconclusive", seconds=0, settings=settings, names=[], bundles=[], problems=[UNFINISHED]
        )
        write_portfolio(empty, out)


def verify_portfolio(
    bundles: Sequence[Path],
    search: PortfolioOptions,
    *,
    out: Path | None,
    shard: str | None,
    cluster: str | None,
    baseline: Path | None,
    corpus: Path | None,
    save: bool,
) -> int:
    """Returns the exit code."""
    started, out = time.monotonic(), out or _DEFAULT_OUT
    RunOptions(**dict(search))  # A wrong option is refused once, and not for each bundle.
    if cluster is not None:
        _check_cluster(cluster)
    part = None if shard is None else parse_shard(shard)
    everyone = members_of(bundles, baseline=baseline, corpus=corpus)
    members = [everyone[name] for name in (part.share(everyone) if part else everyone)]
    settings = Settings(
        modernize=metadata.version("modernize-verify"),
        seed=search.seed,
        budget=budget_in_words(search.cases, search.time),
        has_baseline=baseline is not None,
    )
    results: dict[str, BundleResult] = {}
    for member in members:
        OutputFolder(reports_of(out, member.name), member.folder).begin(member.baseline)

    def written(*problems: Notice, is_interrupted: bool = False) -> Portfolio:
        listed = [results.get(each.name) or not_run(each.name, "the run ended before it") for each in members]
        portfolio = Portfolio(
            outcome=overall_outcome(listed, problems),
            interrupted=is_interrupted,
            seconds=round(time.monotonic() - started, 2),
            settings=settings,
            shard=part,
            names=list(everyone),
            bundles=listed,
            problems=list(problems),
        )
        write_portfolio(portfolio, out)
        return portfolio

    with PortfolioTerminal(out, len(members)) as terminal:
        # If this process is killed, an earlier run's index must not stand for this one.
        written(UNFINISHED)
        private = [out, *filter(None, [corpus])]
        try:
            with contextlib.closing(_attempts(cluster, members, search, terminal, private)) as attempts:
                for attempt in attempts:
                    if isinstance(report := attempt.result, Report):
                        OutputFolder(reports_of(out, attempt.name)).write_report(report)
                        terminal.show_saved(save_cases(report) if save else [])
                    results[attempt.name] = result = result_of(attempt)
                    terminal.show_bundle(result)
                    if search.fail_fast and result.outcome == "fail":
                        break
        except SandboxError as problem:
            portfolio = written(Notice(name="no-cluster", message=str(problem)))
        except KeyboardInterrupt:
            portfolio = written(Notice(name="interrupted", message="The run was interrupted."), is_interrupted=True)
        else:
            portfolio = written()
        terminal.show_portfolio(portfolio)
    return INTERRUPTED if portfolio.interrupted else _EXIT_CODES[portfolio.outcome]


def _check_cluster(address: str) -> None:
    if not address.strip():
        raise BundleError("--cluster is empty. Give the address of a Dask scheduler, such as tcp://10.0.0.5:8786.")
    if not util.find_spec("distributed"):
        raise BundleError("--cluster needs Dask. Install modernize with its extra: pip install '.[cluster]'")


def _attempts(
    cluster: str | None,
    members: Sequence[Member],
    search: PortfolioOptions,
    listener: Listener,
    private: Sequence[Path],
) -> Generator[BundleAttempt, None, None]:
    if cluster is None:
        return attempts_here(members, search, listener)
    from modernize.engine.portfolio.cluster import attempts_on_cluster

    return attempts_on_cluster(cluster.strip(), members, search, listener, private)


def merge_portfolio(shards: Sequence[Path], out: Path | None) -> int:
    """Returns the exit code."""
    out = out or _DEFAULT_OUT
    terminal = PortfolioTerminal(out)
    earlier = _portfolio_in(out)
    if not (earlier and earlier.shard):  # The merge refuses to replace a shard that it is given.
        begin_portfolio(out)
    portfolio = merge_shards(shards, out)
    terminal.show_merged(portfolio)
    return _EXIT_CODES[portfolio.outcome]


def _portfolio_in(folder: Path) -> Portfolio | None:
    try:
        return load_portfolio(folder / PORTFOLIO_NAME)
    except BundleError:
        return None
