"""Lists and texts as long as they are declared, and as long as the code asks."""

from random import Random

import pytest
from support import wide_manifest

from modernize.engine.values.sampling import Sampler
from modernize.engine.values.shrinking import shrink
from modernize.engine.values.stretching import stretches_of
from modernize.engine.values.trees import Part
from modernize.formats.domains import Arrays, Objects, Scale, Strings
from modernize.languages.sizes import Size, sizes_in

ROW = Objects({"id": Scale("integer", 0, 99999), "name": Strings(0, 10)})


def calls(bundle, inputs, legacy, modern, more=""):
    operation = f'call = "a.py:f"\ninputs.x = {inputs}\n{more}'
    return bundle.write({"modernize.toml": wide_manifest(operation), "legacy/a.py": legacy, "modern/a.py": modern})


def test_sizes_are_told_from_amounts():
    source = "BATCH = 500\nCREDIT = 7000\nfor at in range(0, len(rows), BATCH): f.read(4096); rows[:25]; n > CREDIT"
    assert sizes_in([source]) == [Size(25), Size(500), Size(4096, counts_items=False)]
    assert sizes_in(["define('MOST', 750); array_slice($rows, 0, MOST);"]) == [Size(750)]


@pytest.mark.parametrize(
    ("source", "length"),
    [
        ("len(f.read(8*1024))", 8192),
        ("KB = 1 << 10\nMOST: int = 64 * KB\ns[:limits.MOST]", 65536),
        ("f.read((2 + 2) * 2**10)", 4096),
        ("s[at:at + 0x10 * 100]", 1600),
        ("define('KB', pow(2, 10)); const MOST = 4 * KB; echo trim(substr($s, 0, self::MOST));", 4096),
        ("a = b * 2\nb = a * 2\nf.read(a); f.read(9**9**9**9); f.read(1 / 0); f.read(3 * 700)", 2100),
    ],
)
def test_a_size_may_be_constant_arithmetic(source, length):
    assert length in [size.length for size in sizes_in([source])]


@pytest.mark.parametrize("rules", [{}, {"unique_by": [("id",)]}, {"unique_by": [("name",)], "sort_by": [("id",)]}])
def test_a_drawn_out_list_has_its_length_and_keeps_its_rules(rules):
    domain = Arrays(ROW, 0, None, **rules)
    for seed in range(8):
        sampler = Sampler(Random(seed))
        for stretch in stretches_of(Part((), domain, domain, sampler.value(domain)), sampler):
            assert len(items := stretch(150)) == 150
            assert domain.holds(items)


@pytest.mark.parametrize("unique_by", [[], [("id",)]])
def test_a_long_list_shrinks_to_its_threshold_in_few_tries(unique_by):
    domain, tries = Arrays(ROW, 0, None, unique_by=unique_by), []

    def is_past_the_page(rows):
        tries.append(len(rows))
        return len(rows) > 300

    smallest = shrink(domain, [{"id": 7 * n + 1, "name": f"n{n}"} for n in range(900)], is_past_the_page)
    assert len(smallest) == 301
    assert {row["name"] for row in smallest} == {""}
    assert len(tries) < 250


def test_a_text_is_tried_at_its_declared_maximum(bundle):
    calls(bundle, '{ type = "string", maxLength = 3000 }', "f = len", "f = lambda x: min(len(x), 37 * 41)")
    finding = bundle.verify("--fail-fast").finding
    assert finding["case"]["inputs"] == {"x": "a" * 1518}
    assert not finding["needs"]


COUNTER = """
    def f(x):
        pages = lines = 0
        for item in x:
            lines += 2
            if lines > 29 * 31:
                pages, lines = pages + {}, 0
        return pages
"""


def test_a_counter_asks_for_a_length_that_no_constant_names(bundle):
    items = '{ items = { type = "integer", minimum = 0, maximum = 9 } }'
    run = calls(bundle, items, COUNTER.format(1), COUNTER.format(2)).verify("--fail-fast")
    assert run.finding["case"]["inputs"] == {"x": [0] * 450}
    assert [need["line"] for need in run.finding["needs"]] == ['never = ["long"]']
    assert "x = [0 (450 times)]" in run.output

    calls(bundle, items, COUNTER.format(1), COUNTER.format(2), 'never = ["long"]')
    assert bundle.replay(run.finding["case"]).code == 1
    bundle.verify("--cases", "200", "--jobs", "1").passes()


def test_a_port_that_recurses_is_given_a_list_past_its_stack(bundle):
    port = "def f(x):\n    return f(x[1:]) + 1 if x else 0\n"
    finding = calls(bundle, '{ items = { type = "boolean" } }', "f = len", port).verify("--fail-fast").finding
    assert "RecursionError" in finding["summary"]


def test_long_cases_are_few_and_have_no_offspring(bundle):
    code = "def f(x):\n    if len(x) > 3000:\n        return [n for n in x if n > 5]\n"
    calls(bundle, '{ maxItems = 5000, items = { type = "integer" } }', code, code)
    [operation] = bundle.verify("--cases", "400", "--jobs", "1").passes()["operations"]
    assert operation["coverage"]["legacy"]["covered"] == operation["coverage"]["legacy"]["branches"] > 0
    assert 2 <= operation["strategies"]["lengths"]["cases"] <= 30
