"""Chooses a scenario's held-out cases. It runs only the legacy side, so no port and no planted fault shapes them."""

import json
import random
from pathlib import Path

from observing import Observed, key_of, require_sound, rule_cases
from scenarios import Scenario

from modernize.engine.options import RunOptions
from modernize.engine.running import Run
from modernize.formats import BundleError
from modernize.formats.bundle import Bundle
from modernize.sandboxes.choice import SandboxChoice

_SEED = 77_003
"""Far from those of the trials."""
_CASES_WITH_RULES, _CASES_WITHOUT = 3000, 300
_FOR_A_RULE, _AT_RANDOM = 4, 20


def hold_out(scenario: Scenario, scratch: Path, sandbox: SandboxChoice) -> int:
    """Keeps the cases that reach something new, some for each rule, and some at random. Returns how many."""
    folder = scenario.with_reference(scratch / "bundle")
    bundle, seen = Bundle(folder), Observed()
    graph = bundle.graph(scenario.rules) if scenario.rules.rules else None
    budget = _CASES_WITH_RULES if graph else _CASES_WITHOUT
    corpus = scratch / "corpus"
    options = RunOptions(
        sandbox=sandbox, seed=_SEED, cases=budget, jobs=1, corpus=corpus, on_case=seen.add, only="legacy"
    )
    report = require_sound(Run(bundle, graph, options).execute())
    if doubtful := [
        f"{rule.id} is {rule.status} {rule.case or ''}" for rule in report.rules if rule.status != "preserved"
    ]:
        raise BundleError(f"{scenario.name}: {', '.join(doubtful)}")
    chance = random.Random(_SEED)
    kept = {key_of(json.loads(file.read_text())) for file in corpus.glob("*/*.json")}
    pools = [
        (cases.applied, _FOR_A_RULE)
        for cases in rule_cases(scenario.rules, folder, seen.results.items(), "legacy").values()
    ]
    for pool, count in [*pools, (set(seen.results), _AT_RANDOM)]:
        kept |= set(chance.sample(sorted(pool), min(count, len(pool))))
    lines = (json.dumps({"version": 1, **json.loads(key)}, separators=(",", ":")) for key in sorted(kept))
    scenario.held_out_file.write_text("".join(f"{line}\n" for line in lines))
    return len(kept)
