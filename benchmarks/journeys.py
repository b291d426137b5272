"""Steps a second of a journey on plain PHP: examples/php-journey, with PHP 5.2 against 7.4 and SQLite.

A step counts once, however many cases share it, and only if the sides offered it. The time is the whole run's.
"""

import argparse
from pathlib import Path

from modernize import engine
from modernize.engine.harness.results import TrialResult
from modernize.engine.harness.subjects import Subject
from modernize.engine.options import RunOptions
from modernize.engine.running import Run
from modernize.formats.bundle import Bundle
from modernize.oracles.mismatch import Mismatch

EXAMPLE = Path(__file__).parent.parent / "examples/php-journey"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sandbox", default="auto")
    parser.add_argument("--cases", type=int, default=2000)
    options = parser.parse_args()
    steps: set[int] = set()

    def count(_: Subject, result: TrialResult, __: list[Mismatch]) -> None:
        history = 0
        for step, trace in zip(result.trial.steps, result.traces["legacy"], strict=True):
            if not trace.lacks_offer:
                steps.add(history := hash((history, repr(step))))

    engine.verify(EXAMPLE, sandbox=options.sandbox, cases=1)
    counting = RunOptions(sandbox=options.sandbox, cases=options.cases, cache=False, on_case=count)
    report = Run(Bundle(EXAMPLE), None, counting).execute()
    print(f"{report.verdict}: {report.cases:,} cases and {len(steps):,} steps in {report.seconds:.0f} s")
    print(f"{len(steps) / report.seconds:.0f} steps a second")


if __name__ == "__main__":
    main()
