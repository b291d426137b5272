"""How many planted faults the search catches, and which strategy finds them.

A bundle has a faithful port in modern/, and in faults.toml the edits that each plant one fault. A search ends at the
first case that also differs in fresh processes, and nothing is shrunk. Graphs and saved cases are not used.

  found       The search of `verify` at its default budget, over each seed.
  ablation    The search with each strategy switched off in turn, up to --cap cases of the operation in the witness.
  hypothesis  Plain Hypothesis, 2,000 examples for each operation, with the same sandboxes and oracle. The first seed.
  faithful    `verify` on each faithful port, which must pass. The first seed.
"""

import argparse
import json
import multiprocessing
import os
import shutil
import statistics
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, seed, settings

from modernize import engine
from modernize.engine.harness.harness import Harness
from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.selection import Selection
from modernize.engine.harness.subjects import Subject
from modernize.engine.search.budget import Budget
from modernize.engine.search.exploration import Exploration
from modernize.engine.search.strategies import STRATEGIES
from modernize.engine.triage.confirmation import Confirmer
from modernize.engine.triage.sandbox_gaps import gap_in
from modernize.engine.triage.triage import Discovery, ExplorationOptions
from modernize.engine.values.drawing import strategy_for
from modernize.formats.bundle import Bundle
from modernize.formats.values import Value
from modernize.sandboxes.choice import open_backend

EXAMPLES = 2000


@dataclass(frozen=True)
class Fault:
    """One entry of a faults.toml."""

    bundle: Path
    name: str
    file: str
    old: str
    new: str
    subject: str | None
    """The operation or workflow of its witness."""

    def __str__(self) -> str:
        return f"{self.bundle.name}/{self.name}"


@dataclass(frozen=True)
class Attempt:
    """One search for one fault."""

    fault: Fault
    seed: int
    finder: str | None
    """The strategy of the first case that differed. None for a miss."""
    cases: Counter[str]
    """By strategy, up to that one."""
    switched_off: str | None = None

    def __str__(self) -> str:
        without = f" without {self.switched_off}" if self.switched_off else ""
        outcome = f"found by {self.finder}" if self.finder else "MISSED"
        return f"{self.fault}, seed {self.seed}{without}: {outcome} in {self.cases.total():,} cases"


class FirstDifference(Exploration):
    """A search that ends at the first real difference, or at `cap` cases."""

    finder: str | None = None
    cap: float = float("inf")

    def take_result(self, result: TrialResult, *, is_search: bool = False) -> Iterator[Discovery]:
        if really_differs(result, self.confirmer):
            self.finder, self.stopped = result.trial.strategy, "fail-fast"
            self.account.credit(result.trial.strategy, 0)
            return
        yield from super().take_result(result, is_search=is_search)
        if self.searched >= self.cap:
            self.stopped = "budget"


def really_differs(result: TrialResult, confirmer: Confirmer) -> bool:
    if not confirmer.steady_mismatches(result) or gap_in(result.trial, result.traces["legacy"]):
        return False
    return bool(confirmer.steady_mismatches(confirmer.run_fresh(result.trial)))


def faults_of(bundle: Path) -> Iterator[Fault]:
    for entry in tomllib.loads((bundle / "faults.toml").read_text())["fault"]:
        witness = json.loads(entry.get("witness", "{}"))
        subject = witness.get("workflow") or witness.get("operation")
        fault = Fault(bundle, entry["name"], entry["file"], entry["old"], entry["new"], subject)
        if (bundle / "modern" / fault.file).read_text().count(fault.old) != 1:
            raise SystemExit(f"{fault}: `old` must occur exactly once in {fault.file}.")
        yield fault


@contextmanager
def built_with(fault: Fault, options: argparse.Namespace) -> Iterator[Harness]:
    """Both sides, with the fault in a copy of the port. The faults of a bundle share the legacy side's traces."""
    with tempfile.TemporaryDirectory() as scratch:
        port = shutil.copytree(fault.bundle / "modern", Path(scratch, "modern"))
        (port / fault.file).write_text((port / fault.file).read_text().replace(fault.old, fault.new))
        harness = Harness(Selection.of_names(Bundle(fault.bundle, modern_root=port), []), jobs=1)
        with closing(harness), closing(open_backend(options.sandbox, lambda _task, _line: None)) as backend:
            harness.build(backend, probed=True, cached=True)
            yield harness


def subjects_of(harness: Harness) -> list[Subject]:
    selection = harness.selection
    return [*map(harness.operation_subject, selection.alone), *map(harness.workflow_subject, selection.workflows)]


def search(harness: Harness, fault: Fault, start: int, cap: int | None = None, off: str | None = None) -> Attempt:
    subjects = subjects_of(harness)
    if cap:
        subjects = [each for each in subjects if each.name == fault.subject] or subjects
    options = ExplorationOptions(Budget(start, None, None), lambda _: None, switched_off=frozenset(filter(None, [off])))
    searches = [FirstDifference(harness, subject, [], [], options) for subject in subjects]
    finder = None
    while not finder and (unfinished := [each for each in searches if not each.stopped]):
        for each in unfinished:
            each.cap = cap or each.cap
            list(each.take_turn())
            if finder := each.finder:
                break
    attempt = Attempt(fault, start, finder, sum((each.account.cases_by_strategy for each in searches), Counter()), off)
    print(attempt, flush=True)
    return attempt


def found(fault: Fault, options: argparse.Namespace) -> list[Attempt]:
    with built_with(fault, options) as harness:
        return [search(harness, fault, each) for each in options.seeds]


def ablation(fault: Fault, options: argparse.Namespace) -> list[Attempt]:
    """A fault that the whole search misses on every seed says nothing of any strategy, and is left out."""
    with built_with(fault, options) as harness:
        wholes = [search(harness, fault, each, options.cap) for each in options.seeds]
        attempts = list(wholes)
        if any(whole.finder for whole in wholes):
            for whole in wholes:
                for name in options.strategies:
                    if whole.cases[name]:
                        attempts.append(search(harness, fault, whole.seed, options.cap, name))
                    else:  # It proposed nothing, so only chance could change the outcome.
                        attempts.append(replace(whole, switched_off=name))
        return attempts


def examples_for(subject: Subject, start: int) -> list[Value]:
    examples: list[Value] = []

    @seed(start)
    @settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy_for(subject.domain))
    def collect(value: Value) -> None:
        examples.append(value)

    collect()
    return [each for each in examples if subject.domain.holds(each) and subject.admits(each)]


def plain_hypothesis(faults: Sequence[Fault], options: argparse.Namespace) -> list[Attempt]:
    """For the faults of one bundle, since drawing is slow and the examples are the same for all."""
    examples: dict[str, list[Value]] = {}
    attempts = []
    for fault in faults:
        with built_with(fault, options) as harness:
            cases, finder = Counter[str](), None
            for subject in subjects_of(harness):
                if subject.name not in examples:
                    examples[subject.name] = examples_for(subject, options.seeds[0])
                confirmer = Confirmer(harness, subject)
                trials = map(subject.trial, examples[subject.name])
                for result in harness.stream(trials, confirmer.modes, use_cache=True):
                    cases["plain Hypothesis"] += 1
                    if really_differs(result, confirmer):
                        finder = "plain Hypothesis"
                        break
                if finder:
                    break
        attempts.append(Attempt(fault, options.seeds[0], finder, cases))
        print(attempts[-1], flush=True)
    return attempts


def print_table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print()
    for cells in (heading, ["---", *["--:"] * (len(heading) - 1)], *rows):
        print(f"| {' | '.join(map(str, cells))} |")


def caught(attempts: Iterable[Attempt]) -> int:
    return sum(each.finder is not None for each in attempts)


def report_found(attempts: Sequence[Attempt]) -> None:
    seeds = sorted({each.seed for each in attempts})
    groups: dict[str, list[Attempt]] = {}
    for each in attempts:
        groups.setdefault(each.fault.bundle.name, []).append(each)
    rows = []
    for name, own in [*groups.items(), ("All", attempts)]:
        by_seed = [caught(each for each in own if each.seed == start) for start in seeds]
        median = statistics.median([each.cases.total() for each in own if each.finder] or [0])
        rows.append([name, len(own) // len(seeds), *by_seed, f"{median:,.0f}"])
    print_table(["Bundle", "Faults", *(f"Caught, seed {each}" for each in seeds), "Median cases to a find"], rows)
    cases = sum((each.cases for each in attempts), Counter())
    rows = []
    for name, count in cases.most_common():
        finds = [sum(each.finder == name for each in own) for own in (*groups.values(), attempts)]
        rows.append([name, f"{count / cases.total():.1%}", *finds])
    print_table(["Strategy", "Share of cases", *groups, "First to find, in all"], rows)
    print("\nMissed:", *[f"\n- {each.fault}, seed {each.seed}" for each in attempts if not each.finder] or ["none"])


def report_ablation(attempts: Sequence[Attempt], strategies: Sequence[str], cap: int) -> None:
    wholes = {(each.fault, each.seed): each for each in attempts if not each.switched_off}
    rows = []
    for name in strategies:
        pairs = [(wholes[each.fault, each.seed], each) for each in attempts if each.switched_off == name]
        rerun = [(whole, each) for whole, each in pairs if whole.cases[name]]
        lost = [each for whole, each in rerun if whole.finder and not each.finder]
        gained = sum(bool(each.finder and not whole.finder) for whole, each in rerun)
        slowdown = statistics.geometric_mean([each.cases.total() / whole.cases.total() for whole, each in rerun] or [1])
        firsts = sum(whole.finder == name for whole in wholes.values())
        rows.append([name, firsts, len(rerun), len(lost), gained, f"{slowdown:.2f}"])
    print(
        f"\nWith every strategy, {caught(wholes.values())} of {len(wholes)} searches found the fault in {cap:,} cases."
    )
    print_table(["Switched off", "First to find", "Run again", "Lost", "Gained", "Cases, as a multiple"], rows)


def parsed_options() -> argparse.Namespace:
    own_bundles = sorted(file.parent for file in Path(__file__).parent.glob("*/faults.toml"))
    names = [each.name for each in STRATEGIES]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("bundles", nargs="*", type=Path, default=own_bundles, help="default: those beside this script")
    parser.add_argument("--mode", choices=("found", "ablation", "hypothesis", "faithful"), default="found")
    parser.add_argument("--sandbox", choices=("auto", "docker", "local"), default="auto")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--faults", nargs="+", metavar="NAME", help="default: all")
    parser.add_argument("--strategies", nargs="+", choices=names, default=names, metavar="NAME", help="to switch off")
    parser.add_argument("--cap", type=int, default=2500, help="the most cases in a search of the ablation")
    parser.add_argument("--processes", type=int, default=os.cpu_count())
    options = parser.parse_args()
    for bundle in options.bundles:
        if not (bundle / "faults.toml").is_file():
            parser.error(f"{bundle} has no faults.toml. Give the folder of a bundle that has one.")
    return options


def main() -> None:
    options = parsed_options()
    bundles = [each.resolve() for each in options.bundles]
    if options.mode == "faithful":
        for bundle in bundles:
            report = engine.verify(bundle, sandbox=options.sandbox, seed=options.seeds[0], cache=False)
            print(f"{bundle.name}: {report.verdict}, {report.cases:,} cases, {report.seconds:.0f} s", flush=True)
        return
    faults = [each for bundle in bundles for each in faults_of(bundle)]
    faults = [each for each in faults if not options.faults or each.name in options.faults]
    if not faults:
        raise SystemExit("No fault has any of those names. They are in each bundle's faults.toml.")
    with ProcessPoolExecutor(options.processes, multiprocessing.get_context("spawn")) as pool:
        if options.mode == "hypothesis":
            by_bundle = ([each for each in faults if each.bundle == bundle] for bundle in bundles)
            jobs = [pool.submit(plain_hypothesis, each, options) for each in by_bundle]
        else:
            jobs = [pool.submit(found if options.mode == "found" else ablation, each, options) for each in faults]
        for job in as_completed(jobs):
            if problem := job.exception():
                print(f"A fault is left out of the tables: {problem}", flush=True)
    attempts = [each for job in jobs if not job.exception() for each in job.result()]
    if options.mode == "ablation":
        report_ablation(attempts, options.strategies, options.cap)
    elif attempts:
        report_found(attempts)
    raise SystemExit(any(job.exception() for job in jobs))


if __name__ == "__main__":
    main()
