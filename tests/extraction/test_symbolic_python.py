"""Wherever a term has a value, it is the one that Python computes."""

import ast
import textwrap
from decimal import Decimal
from random import Random

import pytest
from support import Bundle, manifest

from modernize.engine.extraction.extracting import room_for_terms
from modernize.engine.solver.witnesses import UNKNOWN, Witness, WorkCounter
from modernize.formats.bundle import Bundle as OpenedBundle
from modernize.languages.python.rules.execution import PythonExecutor
from modernize.languages.python.rules.lowering import PythonLowering
from modernize.languages.python.rules.modules import PythonModules
from modernize.languages.symbolic.analysis import Given
from modernize.languages.symbolic.inputs import symbol

OPERATION = """
    call = "m.py:f"
    inputs.a = { type = "integer", minimum = -30, maximum = 30 }
    inputs.b = { type = "integer", minimum = -4, maximum = 4 }
    inputs.c = { enum = ["x", "y", ""] }
"""
BODIES = [
    "return a // b + a % b",
    "return round(a * 0.05 * b) + int(a / 4) + (a * 0.1 > 0.3)",
    "import math\nreturn math.floor(a / 7) - math.ceil(a * 0.7)",
    "from decimal import Decimal, ROUND_HALF_UP\nreturn (Decimal(a) / 8).quantize(Decimal('0.01'), ROUND_HALF_UP)",
    "return c or a and b",
    "return f'{a}:{c.upper()}' + '%s/%d' % (c, b)",
    "t = {'x': 1}\nt[c] = t.get(c, 5) + a\nreturn t['x'] + len(t)",
    "t = {}\nt[a] = 1\nt[b] = t.get(b, 0) + 2\nreturn t[a] * 10 + len(t)",
    "p = [1]\nq = p if a > 0 else [2]\nq.append(b)\nreturn sum(p)",
    "p = [a, b]\nif c:\n    import random\n    random.Random(1).shuffle(p)\nreturn p[0]",
    "n = 0\nfor i in range(b):\n    if i == a:\n        break\n    n += 2\nelse:\n    n = -n\nreturn n",
    "n = [0]\ntry:\n    try:\n        n[0] = a // b\n    finally:\n        n[0] += 100\nexcept ArithmeticError:\n    return n[0]\nreturn -n[0]",
    "n = 0\ndef g(k=2):\n    nonlocal n\n    n += k\ng()\ng(k=a)\nreturn n",
    "class P:\n    rate = 2\n    def __init__(self, v):\n        self.v = v\n    @property\n    def w(self):\n        return self.v * self.rate\nreturn P(a).w",
    "return max([v * 2 for v in (a, b, 3) if -2 < v <= 3])",
    "if a > 9:\n    v = 1\nreturn v",
    "match c:\n    case 'x' | 'y' if a > 0:\n        return 1\n    case _:\n        return None",
]


@pytest.mark.parametrize("body", BODIES)
def test_terms_agree_with_python(body, tmp_path):
    source, random, told = f"def f(a, b, c):\n{textwrap.indent(body, '    ')}\n", Random(body), 0
    Bundle(tmp_path, "local").write({"modernize.toml": manifest(OPERATION), "legacy/m.py": source})
    operation = OpenedBundle(tmp_path, unneeded=["modern"]).operations["op"]
    inputs = {name: symbol(name, domain) for name, domain in operation.plain_inputs.fields.items()}
    modules, scope = PythonModules({"m.py": PythonLowering("m.py", ast.parse(source), None).file}, "m.py"), {}
    exec(source, scope)
    with room_for_terms():
        run = PythonExecutor(Given(operation, inputs, False), modules, None).of_call("m.py", "f")
    for _ in range(200):
        values = [random.randint(-30, 30), random.randint(-4, 4), random.choice(["x", "y", ""])]
        try:
            channel, expected = "result", scope["f"](*values)
        except Exception as problem:
            channel, expected = "error", type(problem).__name__
        with room_for_terms():
            witness = Witness(WorkCounter(), dict(zip(inputs.values(), values, strict=True)))
            if witness(run.lost) is False and (found := witness(run.channels[channel])) is not UNKNOWN:
                assert found == (Decimal(repr(expected)) if isinstance(expected, float) else expected), values
                told += 1
    assert told >= 40
