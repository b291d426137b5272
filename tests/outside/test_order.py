"""A difference that lies only in an order, and the line that hides it."""

import json
import random
import re

from support import manifest

from modernize.oracles.order import in_one_order

CODE = """
import json
def f():
    table = ORDER({"b": 1, "a": [1, 2], "c": 3})
    print("\\n".join(table))
    print(table)
    return {"rows": [{"keys": list(table)}], "json": json.dumps(table, indent=1), "tags": "Tags: " + ", ".join(table)}
"""


def test_the_finding_prints_the_line_that_hides_an_order_and_nothing_else(bundle):
    old, new = (CODE.replace("ORDER", each) for each in ("", "(lambda d: dict(sorted(d.items())))"))
    bundle.write({"modernize.toml": manifest('call = "m.py:f"'), "legacy/m.py": old, "modern/m.py": new})
    line = re.search(r"Only the order differs.*?(compare\.unordered = .*)", bundle.verify().finding["notes"][0])[1]
    rules = {"result.rows[*].keys", "result.json by braces", "result.tags by commas", "stdout", "stdout by braces"}
    assert set(json.loads(line.partition("=")[2])) == rules
    bundle.write({"modernize.toml": manifest(f'call = "m.py:f"\n{line}')}).verify().passes()
    assert bundle.edit("modern/m.py", "[1, 2]", "[2, 1]").replay({"operation": "op"}).code == 1


def document(draw, depth=3):
    if not depth or draw.random() < 0.3:
        return draw.choice([1, 2, "a, b", "}", 'it\'s "x"', None])
    items = [document(draw, depth - 1) for _ in range(draw.randint(0, 3))]
    return items if draw.random() < 0.3 else {f"k,{n}": item for n, item in enumerate(items)}


def shuffled(value, draw):
    if isinstance(value, dict):
        return {key: shuffled(value[key], draw) for key in draw.sample(list(value), len(value))}
    return [shuffled(item, draw) for item in value] if isinstance(value, list) else value


def test_by_braces_hides_the_order_of_keys_and_no_value():
    draw = random.Random(0)
    for _ in range(300):
        value, other = document(draw), document(draw)
        for spell in (repr, json.dumps, lambda each: json.dumps(each, indent=2)):
            old, same, new = (in_one_order(spell(each), ["braces"]) for each in (value, shuffled(value, draw), other))
            assert old == same
            assert (old == new) == (value == other)
