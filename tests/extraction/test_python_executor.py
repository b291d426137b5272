"""Whatever the symbolic executor claims of a random program, the real Python 2.7 and Python 3 bear out."""

import json
import os
from collections import Counter
from decimal import Decimal
from random import Random

import pytest
from extraction.python_programs import HEAD, program
from support import manifest
from symbolic_terms import alternative_taken

from modernize.engine.extraction.extracting import room_for_terms
from modernize.engine.solver.witnesses import UNKNOWN, Witness, WorkCounter
from modernize.formats.bundle import Bundle
from modernize.formats.entries import Entry
from modernize.languages.python.parsing import interpreter_of
from modernize.languages.python.rules.execution import PythonExecutor
from modernize.languages.python.rules.lowering import PythonLowering
from modernize.languages.python.rules.modules import PythonModules
from modernize.languages.symbolic.analysis import Given
from modernize.languages.symbolic.inputs import symbol
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.side import Side
from modernize.sandboxes.workshop import Workshop

PROGRAMS, SEED = int(os.environ.get("PROGRAMS", 400)), int(os.environ.get("SEED", 1))
OPERATION = """
    call = "m.py:f"
    inputs.a = { type = "integer", minimum = -30, maximum = 30 }
    inputs.b = { type = "integer", minimum = -4, maximum = 4 }
    inputs.c = { type = "string", pattern = "[xyA1, ]{0,3}" }
    inputs.x = { type = "decimal", places = 2, minimum = -10, maximum = 10 }
"""
DRIVER = b"""
import json, sys
from decimal import Decimal

class Printed(list):
    write = list.append

def described(value):
    kind = {"long": "int", "unicode": "str"}.get(type(value).__name__, type(value).__name__)
    if kind in ("list", "tuple"):
        return ["list", [described(each) for each in value]]
    if kind == "dict":
        return [kind, dict((key, described(each)) for key, each in value.items())]
    return [kind, value if kind in ("int", "float", "str", "bool", "NoneType") else str(value)]

def outcome(function, a, b, c, x):
    sys.stdout = Printed()
    try:
        ending = {"result": described(function(a, b, str(c), Decimal(x))), "error": None}
    except Exception as problem:
        ending = {"error": type(problem).__name__}
    return dict(ending, printed="".join(sys.stdout))

stdout, cases = sys.stdout, json.load(open("cases.json"))
outcomes = dict((name, [outcome(__import__(name[:-3]).f, *case) for case in cases[name]]) for name in cases)
sys.stdout = stdout
with open("outcomes.json", "w") as output:
    json.dump(outcomes, output)
"""
KINDS = {"int": "int", "float": "float", "decimal": "Decimal", "text": "str", "bool": "bool", "none": "NoneType"}


def random_case(random):
    text = random.choice(["", "x", "y", "1", "".join(random.choices("xyA1, ", k=random.randint(1, 3)))])
    cents = random.choice([random.randint(-1000, 1000), 25 * random.randint(-8, 8)])
    a = random.choice([random.randint(-30, 30), random.randint(-2, 2)])
    return [a, random.randint(-4, 4), text, str(Decimal(cents).scaleb(-2))]


def agreements(witness, term, real):
    """For each part of the term that has a value, whether that and its type are the real ones."""
    if (term := alternative_taken(witness, term)) is None:
        return
    kind, value = real
    if term.op in ("list", "record"):
        keys = range(len(term.args)) if term.op == "list" else term.detail
        is_alike = kind == {"list": "list", "record": "dict"}[term.op] and len(value) == len(keys)
        yield (is_alike := is_alike and (kind == "list" or set(value) == set(keys)))
        for key, part in zip(keys, term.args, strict=True) if is_alike else ():
            yield from agreements(witness, part, value[key])
    elif (claimed := witness(term)) is not UNKNOWN:
        if kind == "float" and term.is_number:
            claimed = float(claimed)
        yield KINDS.get(term.kind, kind) == kind and claimed == (Decimal(value) if kind == "Decimal" else value)


def claims(run, witness, real):
    """Each channel of which the run says something for these inputs, with whether it is so."""
    if witness(run.lost) is not False or (real["error"] and witness(run.risk) is not False):
        return
    if (error := witness(run.channels["error"])) is not UNKNOWN:
        yield "error", error == real["error"]
    if error is None and not real["error"]:
        yield from (("result", holds) for holds in agreements(witness, run.channels["result"], real["result"]))
    for piece in map(witness, run.printed):
        if isinstance(piece, str):
            yield "printed", piece in real["printed"]


@pytest.mark.parametrize("runtime", ["python2.7", "python3.12"])
def test_claims_about_random_programs_hold(bundle, runtime):
    random = Random(SEED)
    files = {f"m{number}.py": Entry(program(random).encode()) for number in range(PROGRAMS)}
    cases = {name: [random_case(random) for _ in range(16)] for name in files}
    bundle.write({"modernize.toml": manifest(OPERATION, legacy=runtime), "legacy/m.py": HEAD})
    bundle.write({f"legacy/{name}": entry.content for name, entry in files.items()})
    opened = Bundle(bundle.folder, unneeded=["modern"])
    operation, backend = opened.operations["op"], open_backend(bundle.sandbox, lambda task, line: None)
    side = Side(opened, "legacy", [operation])
    try:
        side.runtime.build(Workshop(backend, backend.install(side.runtime.toolchain())))
        trees = dict(side.runtime.parsed.trees)
        del trees["m.py"]
        script = f"ulimit -t 20; PYTHONPATH=/app {interpreter_of(runtime)} -B -W ignore driver.py"
        given = {"driver.py": Entry(DRIVER), "cases.json": Entry(json.dumps(cases).encode())}
        outcomes = json.loads(side.runtime.run_tool("Running", script, given)["outcomes.json"].content)
    finally:
        backend.close()
    inputs = {name: symbol(name, domain) for name, domain in operation.plain_inputs.fields.items()}
    strings, told, wrong = "str" if runtime == "python2.7" else None, Counter(), {}
    with room_for_terms():
        for name, tree in trees.items():
            modules = PythonModules({name: PythonLowering(name, tree, strings).file}, name)
            run = PythonExecutor(Given(operation, inputs, False), modules, strings).of_call(name, "f")
            for (a, b, c, x), real in zip(cases[name], outcomes[name], strict=True):
                witness = Witness(WorkCounter(), dict(zip(inputs.values(), (a, b, c, Decimal(x)), strict=True)))
                for channel, holds in claims(run, witness, real):
                    told[channel] += 1
                    if not holds:
                        body = files[name].content.decode().removeprefix(HEAD)
                        wrong[name] = f"{body}{channel} of {a, b, c, x} is not as in {real}"
    assert not wrong, "\n\n".join([f"{len(wrong)} programs:", *sorted(wrong.values(), key=len)[:40]])
    # An executor that claimed nothing would be right too.
    assert told["result"] > 16 * PROGRAMS and told["error"] > 8 * PROGRAMS and told["printed"] > 50, told
