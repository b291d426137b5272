"""Which bundles a portfolio has, and what each is called."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from modernize.formats.errors import BundleError
from modernize.formats.manifest import MANIFEST_NAME
from modernize.formats.portfolio import MOST_SHARDS, PORTFOLIO_NAME, Shard, reports_of


@dataclass(frozen=True)
class Member:
    """One bundle of a portfolio, with its own baseline and corpus."""

    name: str
    folder: Path
    baseline: Path | None = None
    corpus: Path | None = None


def members_of(paths: Iterable[Path], *, baseline: Path | None, corpus: Path | None) -> dict[str, Member]:
    """By name, in order. `baseline` is the output folder of an earlier portfolio."""
    if baseline and baseline.name == PORTFOLIO_NAME:
        baseline = baseline.parent
    if baseline and not reports_of(baseline, "").is_dir():
        raise BundleError(f"--baseline: {baseline} has no bundles/. Give the output folder of an earlier portfolio.")
    members = {}
    for name, folder in sorted(_named(paths).items()):
        earlier = baseline and reports_of(baseline, name) / "report.json"
        if earlier and not earlier.exists():
            earlier = None
        members[name] = Member(name, folder, earlier, corpus and corpus / name)
    return members


def _named(paths: Iterable[Path]) -> dict[str, Path]:
    """A name holds nothing of where the checkout lies, since shards run on different machines."""
    distinct: dict[Path, Path] = {}
    for path in sorted(paths):
        folder = path.parent if path.name == MANIFEST_NAME else path
        if not folder.is_dir():
            raise BundleError(f"There is no folder {path}. Give only bundles, such as with apps/*/{MANIFEST_NAME}.")
        distinct.setdefault(folder.resolve(), folder)
    whole = {Path(os.path.abspath(folder)): folder for folder in distinct.values()}
    top = Path(os.path.commonpath([path.parent for path in whole]))
    top = Path.cwd() if top.is_relative_to(Path.cwd()) else top
    return {os.fsencode(path.relative_to(top)).decode(errors="backslashreplace"): whole[path] for path in whole}


def parse_shard(text: str) -> Shard:
    try:
        if match := re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", text):
            return Shard(number=int(match[1]), of=int(match[2]))
    except ValidationError:
        pass
    raise BundleError(f"--shard: `{text}` is not I/N with I from 1 to N, such as 2/4. N is at most {MOST_SHARDS:,}.")
