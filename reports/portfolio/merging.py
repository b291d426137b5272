"""`merge`: the shards of one run become the portfolio that one machine would have written."""

import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from modernize.formats.errors import BundleError
from modernize.formats.portfolio import PORTFOLIO_NAME, Portfolio, Shard, load_portfolio, overall_outcome, reports_of
from modernize.formats.report import Notice
from modernize.formats.user_files import make_folder
from modernize.reports.files import REPORTS, OutputError
from modernize.reports.ownership import require_own
from modernize.reports.portfolio.files import write_portfolio
from modernize.reports.portfolio.results import not_run

_MOST_LISTED = 20
"""A run may have thousands of shards, and with a wrong folder all but one are missing."""


def merge_shards(paths: Sequence[Path], out: Path) -> Portfolio:
    """Nothing is written unless the shards belong together. One that is missing leaves its bundles not run."""
    shards = _read(paths, out)
    first = next(iter(shards.values()))[1]
    assert first.shard
    everyone = (Shard(number=number, of=first.shard.of) for number in range(1, first.shard.of + 1))
    missing = [shard for shard in everyone if shard.number not in shards]
    results = [not_run(name, f"shard {shard} is missing") for shard in missing for name in shard.share(first.names)]
    problems = [_missing(missing)] if missing else []
    for _, (file, portfolio) in sorted(shards.items()):
        results += portfolio.bundles
        problems += [
            each.model_copy(update={"message": f"Shard {portfolio.shard}: {each.message}"})
            for each in portfolio.problems
        ]
        for result in (each for each in portfolio.bundles if each.has_report):
            _copy(reports_of(file.parent, result.name), reports_of(out, result.name))
    merged = Portfolio(
        outcome=overall_outcome(results, problems),
        seconds=max(portfolio.seconds for _, portfolio in shards.values()),
        settings=first.settings,
        names=first.names,
        bundles=sorted(results, key=lambda result: result.name),
        problems=problems,
    )
    write_portfolio(merged, out)
    return merged


def _missing(shards: Sequence[Shard]) -> Notice:
    listed = ", ".join(map(str, shards[:_MOST_LISTED]))
    if len(shards) > _MOST_LISTED:
        listed += ", ..."
    return Notice(name="missing-shard", message=f"No folder holds shard {listed}. Run it, and merge again.")


def _files(paths: Sequence[Path], out: Path) -> Iterator[Path]:
    for path in paths:
        own = path if path.is_file() else path / PORTFOLIO_NAME
        below = [file for file in path.glob(f"*/{PORTFOLIO_NAME}") if file.parent.resolve() != out.resolve()]
        if own.is_file():
            yield own
        elif below:
            yield from sorted(below)
        else:
            raise BundleError(f"There is no {own}. Give the --out folder of each shard, or the folder that holds them.")


def _read(paths: Sequence[Path], out: Path) -> dict[int, tuple[Path, Portfolio]]:
    shards: dict[int, tuple[Path, Portfolio]] = {}
    for file in _files(paths, out):
        portfolio = load_portfolio(file)
        if not (shard := portfolio.shard):
            raise BundleError(f"{file} is a whole portfolio, and no shard. Leave it out.")
        if file.parent.resolve() == out.resolve():
            raise BundleError(f"The merge would overwrite shard {shard} in {out}. Give another folder with --out.")
        other_file, other = next(iter(shards.values()), (file, portfolio))
        if difference := _difference(other, portfolio):
            raise BundleError(
                f"{other_file} and {file} are not of one run: {difference}. "
                "Give every shard the same bundles and options."
            )
        if shard.number in shards:
            raise BundleError(f"Shard {shard} is there twice: {shards[shard.number][0]} and {file}. Leave one out.")
        _check_whole(file, portfolio, shard)
        shards[shard.number] = file, portfolio
    return shards


def _difference(one: Portfolio, other: Portfolio) -> str | None:
    if one.shard and other.shard and one.shard.of != other.shard.of:
        return f"one is shard {one.shard} and the other {other.shard}"
    if unshared := set(one.names) ^ set(other.names):
        return f"only one was given the bundle {min(unshared)}"
    for key, this in one.settings:
        if this != (that := getattr(other.settings, key)):
            return f"`{key}` is {this} in one and {that} in the other"
    return None


def _check_whole(file: Path, portfolio: Portfolio, shard: Shard) -> None:
    if [result.name for result in portfolio.bundles] != shard.share(portfolio.names):
        raise BundleError(f"{file} does not list the bundles of shard {shard}. Run that shard again.")
    for folder in (reports_of(file.parent, each.name) for each in portfolio.bundles if each.has_report):
        if lost := [name for name in REPORTS if not (folder / name).is_file()]:
            raise BundleError(f"{folder / lost[0]} is missing. Keep the whole --out folder of each shard.")
        try:
            ElementTree.parse(folder / "junit.xml")
            json.loads((folder / "report.sarif").read_bytes())
        except (ElementTree.ParseError, ValueError, OSError) as problem:
            raise BundleError(f"A report in {folder} is damaged: {problem}. Run shard {shard} again.") from None


def _copy(source: Path, target: Path) -> None:
    require_own(target, REPORTS)
    try:
        for file in [*(source / name for name in REPORTS), *source.glob("findings/*.json")]:
            copy = target / file.relative_to(source)
            make_folder(copy.parent)
            shutil.copyfile(file, copy)
    except OSError as problem:
        raise OutputError(f"{source} cannot be copied to {target}: {problem.strerror}.") from None
