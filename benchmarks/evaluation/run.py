"""Runs models and strategies over the scenarios, and prints the papers' tables. docs/benchmarks.md has the method."""

import argparse
import itertools
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args
from urllib.parse import quote

from holding_out import hold_out
from scenarios import FRAMEWORKS, Scenario, chosen
from scoring import Scorer
from tables import table, tables
from trials import Limits, Trial, run_trial

from modernize.agents.settings import DEFAULT_PROMPT_TOKENS, DEFAULT_ROUNDS
from modernize.formats import BundleError
from modernize.formats.agent_run import Strategy
from modernize.sandboxes.choice import SandboxChoice
from modernize.sandboxes.errors import SandboxError


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", help="names, or their starts: s1, or s for all COBOL. Default: all")
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--model", action="append", help="of the server at OPENAI_BASE_URL. May be repeated")
    job.add_argument("--check", action="store_true", help="score the reference ports and their planted faults")
    job.add_argument("--hold-out", action="store_true", help="choose the held-out cases anew")
    parser.add_argument("--strategy", action="append", choices=get_args(Strategy), help="may be repeated")
    parser.add_argument("--trials", type=int, default=3)
    parser.add_argument("--out", type=Path, default=Path("build/evaluation"), help="finished trials there are reused")
    parser.add_argument("--sandbox", choices=("auto", "docker", "local"), default="auto")
    for place, option in FRAMEWORKS.items():
        parser.add_argument(option, dest=place, type=Path, metavar="DIR", help=f"what the views need as {place}")
    defaults = {"rounds": DEFAULT_ROUNDS, "prompt_tokens": DEFAULT_PROMPT_TOKENS}
    for name in Limits.model_fields:
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, default=defaults.get(name), help="as for migrate")
    options = parser.parse_args()
    if options.trials < 1:
        parser.error("--trials must be 1 or more.")
    return options


def trials_of(scenario: Scenario, scratch: Path, options: argparse.Namespace) -> Iterator[Trial]:
    limits, scorer = Limits(**{name: getattr(options, name) for name in Limits.model_fields}), None
    methods = itertools.product(dict.fromkeys(options.model), dict.fromkeys(options.strategy or ["pipeline"]))
    for (model, strategy), number in itertools.product(methods, range(1, options.trials + 1)):
        folder = options.out / quote(model, safe="") / strategy / scenario.name / str(number)
        if not (file := folder / "trial.json").exists():
            print(f"{scenario.name}, {model}, {strategy}, trial {number}", file=sys.stderr)
            scorer = scorer or Scorer(scenario, scratch, options.sandbox)
            trial = run_trial(
                scenario,
                scorer,
                folder,
                model=model,
                strategy=strategy,
                number=number,
                limits=limits,
                sandbox=options.sandbox,
            )
            (draft := file.with_suffix(".draft")).write_text(trial.model_dump_json(indent=2) + "\n")
            draft.replace(file)
        trial = Trial.model_validate_json(file.read_text())
        if trial.limits != limits:
            raise BundleError(f"{file} ran with other limits: {trial.limits}. Give another folder with --out.")
        yield trial


def check(scenarios: Sequence[Scenario], scratch: Path, sandbox: SandboxChoice) -> bool:
    """Whether each reference port gets full marks, and each port with one fault does not."""
    rows, is_sound = [], True
    for scenario in scenarios:
        scorer = Scorer(scenario, scratch / scenario.name / "scorer", sandbox)
        for fault in (None, *scenario.keys.fault):
            name = fault.name if fault else "reference"
            bundle = scenario.with_reference(scratch / scenario.name / name)
            if fault:
                fault.plant(bundle / "modern")
            score = scorer.score(bundle)
            tallies = score.cases, score.rules, score.requirements
            is_right = score.cases.good < score.cases.of if fault else all(each.good == each.of for each in tallies)
            is_sound &= is_right
            figures = (f"{each.good} of {each.of}" if each.of else "-" for each in tallies)
            rows.append([scenario.name, name, *figures, ", ".join(score.errors) or "-", "yes" if is_right else "NO"])
            print(*rows[-1], sep=", ", file=sys.stderr)
    headings = ["Scenario", "Port", "Cases", "Rules", "Requirements", "Errors", "As expected"]
    print(table("Reference ports and planted faults", headings, rows))
    return is_sound


def main(options: argparse.Namespace, scratch: Path) -> int:
    frameworks = {place: folder for place in FRAMEWORKS if (folder := getattr(options, place))}
    scenarios = chosen(options.scenarios, frameworks)
    if options.check:
        return 0 if check(scenarios, scratch, options.sandbox) else 1
    if options.hold_out:
        for scenario in scenarios:
            print(f"{scenario.name}: {hold_out(scenario, scratch / scenario.name, options.sandbox)} cases", flush=True)
        return 0
    trials = [trial for each in scenarios for trial in trials_of(each, scratch / each.name, options)]
    print(*tables(trials), sep="\n\n")
    return 0


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as temporary:
            sys.exit(main(arguments(), Path(temporary)))
    except (BundleError, SandboxError) as problem:
        print(f"Error: {problem}", file=sys.stderr)
        sys.exit(2 if isinstance(problem, BundleError) else 3)
    except KeyboardInterrupt:
        sys.exit(130)
