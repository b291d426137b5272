"""How many planted faults `verify` catches, beside plain Hypothesis in the same sandboxes and with the same oracle.

Seconds run from the start of the build to the finding. Those of `verify` include shrinking it, and so do its cases.
Those of Hypothesis leave out drawing the examples, which is done once for a bundle.
"""

import argparse
import os
import shutil
import statistics
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from pathlib import Path

from modernize import engine
from modernize.engine.harness.selection import Selection
from modernize.engine.harness.sides import Harness
from modernize.engine.harness.subjects import Trial
from modernize.engine.search.strategies.hypothesis import draw
from modernize.engine.triage.confirmation import Confirmer
from modernize.formats.bundle import Bundle
from modernize.sandboxes.choice import SandboxChoice, open_backend

EXAMPLES = 2000
TURN = 128
"""Operations take turns of this many examples, so that a fault in the last one is not charged for all the others."""
SEED = 0
JOBS = min(os.cpu_count() or 1, 8)
TOOLS = ("modernize", "hypothesis")


@dataclass(frozen=True)
class Attempt:
    verdict: str
    seconds: float
    cases: int


@dataclass(frozen=True)
class Score:
    bundle: str
    tool: str
    faithful: str
    faults: dict[str, Attempt]


@contextmanager
def planted(bundle: Path, fault: dict[str, str]) -> Iterator[Path]:
    """A copy of the port with the fault in it."""
    with tempfile.TemporaryDirectory() as scratch:
        port = shutil.copytree(bundle / "modern", Path(scratch, "modern"))
        file = port / fault["file"]
        source = file.read_text()
        if source.count(fault["old"]) != 1:
            sys.exit(f"{bundle.name}/{fault['name']}: `old` must occur exactly once in {fault['file']}.")
        file.write_text(source.replace(fault["old"], fault["new"]))
        yield port


@contextmanager
def built(bundle: Path, port: Path, sandbox: SandboxChoice) -> Iterator[Harness]:
    harness = Harness(Selection.of_names(Bundle(bundle, modern_root=port), []), jobs=JOBS)
    backend = open_backend(sandbox, lambda _task, _line: None)
    try:
        harness.build(backend)
        yield harness
    finally:
        backend.close()
        harness.close()


def draw_turns(bundle: Path, sandbox: SandboxChoice) -> list[tuple[str, list[Trial]]]:
    """Each turn is an operation's name and its next examples."""
    turns = []
    # A record's domain is known only once the legacy side is built.
    with built(bundle, bundle / "modern", sandbox) as harness:
        for name in harness.selection.alone:
            subject = harness.operation_subject(name)
            trials = [subject.trial(value) for value in draw(subject.domain, EXAMPLES, SEED) if subject.admits(value)]
            turns.append([(name, trials[start : start + TURN]) for start in range(0, len(trials), TURN)])
    return [turn for cycle in zip_longest(*turns) for turn in cycle if turn]


def try_hypothesis(bundle: Path, sandbox: SandboxChoice, turns: list[tuple[str, list[Trial]]], port: Path) -> Attempt:
    started, cases = time.monotonic(), 0
    with built(bundle, port, sandbox) as harness:
        for name, trials in turns:
            confirmer = Confirmer(harness, harness.operation_subject(name))
            for result in harness.stream(trials, confirmer.modes):
                cases += 1
                if result.judgement.mismatches:
                    return Attempt("fail", time.monotonic() - started, cases)
        return Attempt("pass", time.monotonic() - started, cases)


def try_modernize(bundle: Path, sandbox: SandboxChoice, port: Path) -> Attempt:
    report = engine.verify(bundle, modern=port, sandbox=sandbox, seed=SEED, jobs=JOBS, fail_fast=True, cache=False)
    # A port that does not build fails without a case, and says nothing about the search.
    is_unbuilt = any(finding.case is None for finding in report.findings)
    return Attempt("does not build" if is_unbuilt else report.verdict, report.seconds, report.cases)


def score(bundle: Path, tool: str, sandbox: SandboxChoice) -> Score:
    attempt: Callable[[Path], Attempt] = (
        partial(try_modernize, bundle, sandbox)
        if tool == "modernize"
        else partial(try_hypothesis, bundle, sandbox, draw_turns(bundle, sandbox))
    )
    faithful = attempt(bundle / "modern")
    print(f"{bundle.name}, {tool}, faithful port: {faithful}", file=sys.stderr)
    faults = {}
    for fault in tomllib.loads((bundle / "faults.toml").read_text())["fault"]:
        with planted(bundle, fault) as port:
            faults[f"{bundle.name}/{fault['name']}"] = outcome = attempt(port)
        print(f"{bundle.name}, {tool}, {fault['name']}: {outcome}", file=sys.stderr)
    return Score(bundle.name, tool, faithful.verdict, faults)


def total(scores: list[Score]) -> Score:
    passed = sum(each.faithful == "pass" for each in scores)
    faults = {name: attempt for each in scores for name, attempt in each.faults.items()}
    return Score("All", scores[0].tool, f"{passed} of {len(scores)} pass", faults)


def row(scored: Score) -> str:
    caught = [attempt for attempt in scored.faults.values() if attempt.verdict == "fail"]
    seconds = f"{statistics.median(each.seconds for each in caught):.1f}" if caught else "-"
    cases = f"{statistics.median(each.cases for each in caught):,.0f}" if caught else "-"
    cells = (scored.bundle, scored.tool, len(scored.faults), len(caught), seconds, cases, scored.faithful)
    return f"| {' | '.join(map(str, cells))} |"


def main() -> None:
    own_bundles = sorted(file.parent for file in Path(__file__).parent.glob("*/faults.toml"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bundles", nargs="*", type=Path, default=own_bundles, help="default: those beside this script")
    parser.add_argument("--sandbox", choices=("auto", "docker", "local"), default="auto")
    parser.add_argument("--only", choices=TOOLS)
    options = parser.parse_args()
    tools = [options.only] if options.only else TOOLS
    scores = [score(bundle.resolve(), tool, options.sandbox) for bundle in options.bundles for tool in tools]
    totals = [total([each for each in scores if each.tool == tool]) for tool in tools]

    print("| Bundle | Search | Faults | Caught | Median seconds | Median cases | Faithful port |")
    print("|---|---|--:|--:|--:|--:|---|")
    print(*map(row, [*scores, *totals]), sep="\n")
    for each in totals:
        missed = {name: attempt.verdict for name, attempt in each.faults.items() if attempt.verdict != "fail"}
        print(f"\nMissed by {each.tool}:{'' if missed else ' none.'}")
        for name, verdict in missed.items():
            print(f"- {name} ({verdict})")


if __name__ == "__main__":
    main()
