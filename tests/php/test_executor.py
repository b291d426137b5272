"""Whatever the symbolic executor claims of a random program, the real PHP 5.2 bears out."""

import json
from decimal import Decimal
from random import Random

from php.programs import LIBRARY, WORDS, ProgramWriter, run_php
from support import Bundle, manifest
from symbolic_terms import alternative_taken

from modernize.engine.extraction.extracting import room_for_terms
from modernize.engine.solver.witnesses import UNKNOWN, Witness, WorkCounter
from modernize.formats.bundle import Bundle as OpenedBundle
from modernize.languages.php.rules.execution import Execution
from modernize.languages.php.rules.lowering import Lowering
from modernize.languages.php.syntax.lexer import LexerSettings
from modernize.languages.symbolic.analysis import Given
from modernize.languages.symbolic.inputs import symbol

SEEDS, CASES_EACH = [*range(300), 846, 1772, 2108], 8
"""The seeds after the range reach rare cases: a float in a text, `trim` of a null, `is_int` of an unknown number."""
OPERATION = """
    call = "m.php:f"
    inputs.a = {{ type = "integer", minimum = -30, maximum = 30 }}
    inputs.b = {{ type = "integer", minimum = -2, maximum = 3 }}
    inputs.c = {word}
"""
WORD_DOMAINS = [
    (f"{{ enum = {json.dumps(WORDS)} }}", WORDS),
    ('{ type = "string", pattern = "[0-9xy.e ]{0,3}" }', WORDS),
    ('{ type = "string", pattern = "[a-z]{0,2}" }', ["", "x", "y", "ab"]),
]
DRIVER = """
function described($value) {
    if (!is_array($value)) return array(gettype($value), is_float($value) ? sprintf('%.17e', $value) : bin2hex($value));
    $entries = array();
    foreach ($value as $key => $each) $entries[] = array($key, described($each));
    return array('array', $entries);
}
function run() {
    error_reporting(0);
    foreach (json_decode(file_get_contents(dirname(__FILE__) . '/cases.json')) as $case)
        $results[] = described(call_user_func_array($case[0], $case[1]));
    return json_encode($results);
}
"""
TYPES = {"int": "integer", "float": "double", "text": "string", "bool": "boolean", "none": "NULL"}


def agreements(witness, term, real):
    """For each part of the term that has a value, whether that is the real one."""
    if (term := alternative_taken(witness, term)) is None:
        return
    kind, value = real
    if term.op in ("list", "record"):
        keys = list(range(len(term.args)) if term.op == "list" else term.detail)
        yield (is_alike := kind == "array" and keys == [key for key, _ in value])
        for part, (_, each) in zip(term.args, value, strict=True) if is_alike else ():
            yield from agreements(witness, part, each)
    elif (claimed := witness(term)) is not UNKNOWN:
        yield is_same(claimed, TYPES.get(term.kind), kind, value)


def is_same(claimed, claimed_kind, kind, value):
    if kind == "double":
        return claimed_kind in ("double", None) and float(claimed) == float(value)
    text = bytes.fromhex(value).decode("latin-1") if kind != "array" else None
    if kind == "integer":
        # The executor calls every quotient a float, and claims nothing of `===` or `is_int` on one.
        return claimed_kind in ("integer", "double", None) and Decimal(claimed) == int(text)
    return claimed_kind == kind and claimed == {"string": text, "boolean": bool(text), "NULL": None}.get(kind)


def test_the_executor_claims_only_what_php_gives(bundle, tmp_path):
    operations = []
    for at, (domain, _) in enumerate(WORD_DOMAINS):
        files = {"modernize.toml": manifest(OPERATION.format(word=domain), legacy="php5.2"), "legacy/m.php": ""}
        folder = Bundle(tmp_path / str(at), "local").write(files).folder
        operations.append(OpenedBundle(folder, unneeded=["modern"]).operations["op"])
    programs = {seed: ProgramWriter(seed).function(f"f{seed}") for seed in SEEDS}
    cases = {}
    for seed in SEEDS:
        random, words = Random(seed), WORD_DOMAINS[seed % 3][1]
        numbers = [random.randint(-size, size) for size in (2, 30) * (CASES_EACH // 2)]
        cases[seed] = [[number, random.randint(-2, 3), random.choice(words)] for number in numbers]
    calls = json.dumps([[f"f{seed}", case] for seed in SEEDS for case in cases[seed]])
    source = "".join(["<?php", LIBRARY, DRIVER, *programs.values()])
    results = iter(json.loads(run_php(bundle, source, {"cases.json": calls})))

    wrong, claims = {}, 0
    for seed, program in programs.items():
        operation = operations[seed % 3]
        inputs = {name: symbol(name, domain) for name, domain in operation.plain_inputs.fields.items()}
        file = Lowering("m.php", "/app/m.php", f"<?php {LIBRARY}{program}".encode(), LexerSettings((5, 2), True)).file
        with room_for_terms():
            run = Execution(Given(operation, inputs, False), {"m.php": file}, (5, 2), "m.php").of_call(f"f{seed}")
            for case in cases[seed]:
                real, witness = next(results), Witness(WorkCounter(), dict(zip(inputs.values(), case, strict=True)))
                if witness(run.lost) is False:
                    assert witness(run.channels["error"]) in (None, UNKNOWN), (program, case)
                    found = list(agreements(witness, run.channels["result"], real))
                    claims += len(found)
                    if not all(found):
                        wrong[seed] = f"{program}with {case} gives {real}, and the claims hold so: {found}"
    assert not wrong, "\n\n".join(sorted(wrong.values(), key=len)[:10])
    assert claims > 3 * CASES_EACH * len(SEEDS)
