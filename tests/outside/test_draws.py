"""Random numbers: the same luck on both sides, and which differences are the port's fault."""

import random

import pytest
from support import manifest

from modernize.oracles.distributions import Output, are_told_apart
from modernize.oracles.scalars import CompareOptions

HEAD = "import binascii, os, random, sys, tempfile, time, uuid\n"
EVERY_DRAW = """
CODE = random.randrange(10 ** 6)
random.seed(time.time())
cards = list(range(9))
random.shuffle(cards)
own, system = random.Random(), random.SystemRandom()
drawn = [CODE, random.randint(1, 6), random.choice("abc"), random.randrange(2 ** 70), own.randint(0, 99), system.choice("xyz")]
drawn += cards + random.sample(range(99), 3) + LETTERS + [uuid.uuid4(), uuid.uuid1(), TOKEN]
print(" ".join(map(str, drawn)))
open("/tmp/" + SCRATCH, "w").close()
tempfile.mkstemp()
open("/tmp/kept", "w").close()
"""
IN_PYTHON_2 = {
    "LETTERS": "[random.choice('abc') for _ in range(4)]",
    "TOKEN": "os.urandom(8).encode('hex')",
    "SCRATCH": "uuid.uuid4().hex",
}
IN_PYTHON_3 = {
    "LETTERS": "random.choices('abc', k=4)",
    "TOKEN": "__import__('secrets').token_hex(8)",
    "SCRATCH": "f'job{random.random()}'",
}


def spelled(words):
    text = EVERY_DRAW
    for name, code in words.items():
        text = text.replace(name, code)
    return HEAD + text


def test_python_2_and_3_draw_alike_and_a_stored_seed_repeats(bundle):
    files = {"legacy/m.py": spelled(IN_PYTHON_2), "modern/m.py": spelled(IN_PYTHON_3)}
    bundle.write({"modernize.toml": manifest('program = "m.py"', legacy="python2.7"), **files})
    printed = []
    for seed in (7, 7, 1_000_001):
        run = bundle.replay({"operation": "op", "seed": seed})
        assert run.code == 0, run.output
        legacy = run.replay["steps"][0]["legacy"]
        assert list(legacy["files"]) == ["/tmp/kept"]
        printed.append(legacy["stdout"])
    assert printed[0] == printed[1] != printed[2]
    assert bundle.verify("--cases", 45).passes()["operations"][0]["cases"] == 45


PORTS = {
    "same": ("return random.randint(1, 6)", "return random.randrange(6) + 1"),
    "other_order": (
        "a = random.random(); b = random.random(); return a - b",
        "b = random.random(); a = random.random(); return a - b",
    ),
    "short_range": ("return random.randint(1, 500)", "return random.randrange(1, 500)"),
    "wrong_sum": (
        "return 'id %s sum %d' % (uuid.uuid4().hex, n)",
        "return 'id %s sum %d' % (os.urandom(16).hex(), n + (n == 7))",
    ),
    "rare": ("return 100 if random.random() < 1e-5 else 0", "return 10 if random.random() < 1e-5 else 0"),
    "own_seed": ("random.seed(3); return random.randint(1, 1000)",) * 2,
}


def test_only_a_real_fault_in_code_that_draws_is_a_finding(bundle):
    others = "".join(f'[operations.{name}]\ncall = "m.py:{name}"\n' for name in list(PORTS)[1:])
    others = others.replace(':wrong_sum"', ':wrong_sum"\ninputs.n = { type = "integer", minimum = 0, maximum = 9 }')
    bundle.write({"modernize.toml": manifest('call = "m.py:same"\n' + others, legacy="python2.7")})
    for number, side in enumerate(("legacy", "modern")):
        bundle.write(
            {f"{side}/m.py": HEAD + "".join(f"def {name}(n=0):\n    {code[number]}\n" for name, code in PORTS.items())}
        )
    run = bundle.verify("--cases", 80)
    found = {part["case"]["operation"]: part["case"] for each in run.findings for part in (each, *each.get("also", ()))}
    assert found.keys() == {"short_range", "wrong_sum", "rare", "own_seed"}, run.output
    assert [(each["name"], each["operation"]) for each in run.report["problems"]] == [
        ("unsteady-legacy", "other_order"),
        ("unsteady-legacy", "wrong_sum"),
    ]
    assert found["wrong_sum"]["inputs"] == {"n": 7}
    assert bundle.replay(found["rare"]).code == 1


def dice(draw, bonus=0):
    first, second = draw.randint(1, 6), draw.randint(1, 6)
    return f"{first} + {second} = {(first + second + bonus) % 6}"


def shuffled(draw):
    draw.shuffle(cards := list("abcd"))
    return cards


@pytest.mark.parametrize(
    ("old", "new", "is_wrong"),
    [
        (lambda draw: draw.randint(1, 6), lambda draw: 7 - draw.randint(1, 6), False),
        (shuffled, lambda draw: sorted("abcd", key=lambda _: draw.random()), False),
        (lambda draw: f"{draw.getrandbits(64):016x}", lambda draw: "".join(draw.choices("0123456789abcdef", k=16)), False),
        (shuffled, lambda draw: list("abcd"), True),
        (dice, lambda draw: dice(draw, 1), True),
        (lambda draw: "".join(draw.choices("abc123", k=5)), lambda draw: "".join(draw.choices("abc", k=5)), True),
        (lambda draw: draw.sample(range(9), 4), lambda draw: draw.choices(range(9), k=4), True),
    ],
)  # fmt: skip
def test_outputs_are_told_apart_by_their_chances(old, new, is_wrong):
    for start in (0, 1000, 2000):
        seeds = range(start, start + 600)
        pairs = [
            tuple(Output(side(random.Random(n)), ("result",), CompareOptions()) for side in (old, new)) for n in seeds
        ]
        assert are_told_apart(pairs, []) == is_wrong
