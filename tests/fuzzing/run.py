"""Fuzzes one parser with atheris: `python tests/fuzzing/run.py TARGET [LIBFUZZER FLAGS]`, after `pip install '.[fuzz]'`.

The corpus and what fails are kept in build/fuzzing/TARGET. Add each input that fails to test_finds.py.
"""

import sys
from pathlib import Path
from random import Random

import atheris

# Instrumenting is slow, so each target has only the modules whose branches should guide it.
GUIDES = {
    "cobol_data": ["languages.cobol"],
    "cobol_procedure": ["languages.cobol.probes"],
    "pictures": ["formats.pictures"],
    "expressions": ["formats.expressions", "formats.expression_functions", "formats.expression_semantics"],
    "patterns": ["formats.patterns", "engine.values.patterns"],
    "php": ["languages.php"],
    "runner_replies": ["formats.wire", "formats.probes", "sandboxes.jobs"],
    "host_replies": ["sandboxes.bindings.tagged", "sandboxes.databases", "oracles.values"],
}


def main():
    name, *flags = sys.argv[1:] or [""]
    if name not in GUIDES:
        sys.exit(f"Name one of {', '.join(GUIDES)}.")
    from fuzzing.seeds import SEEDS, mutated
    from fuzzing.targets import TARGETS

    prefixes = tuple(f"modernize.{each}" for each in GUIDES[name])
    for module in [module for key, module in sys.modules.items() if key.startswith(prefixes)]:
        instrument(module, module.__name__)
    corpus = Path(__file__).parents[2] / "build" / "fuzzing" / name / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[name]):
        (corpus / f"seed-{number}").write_bytes(seed)

    def mutate(data, most, seed):
        is_by_word = seed % 4 and name != "runner_replies"
        return mutated(name, data, Random(seed))[:most] if is_by_word else atheris.Mutate(data, most)

    defaults = ["-max_total_time=60", "-timeout=10", "-rss_limit_mb=1024", f"-artifact_prefix={corpus.parent}/"]
    atheris.Setup([sys.argv[0], *defaults, "-max_len=8192", *flags, str(corpus)], TARGETS[name], custom_mutator=mutate)
    atheris.Fuzz()


def instrument(owner, module):
    """The functions of a module and of its classes. atheris's own import hook can only take a whole package."""
    for member in vars(owner).values():
        member = getattr(member, "__wrapped__", member)
        if getattr(member, "__module__", None) == module:
            if isinstance(member, type):
                instrument(member, module)
            elif hasattr(member, "__code__"):
                atheris.instrument_func(member)


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])
    main()
