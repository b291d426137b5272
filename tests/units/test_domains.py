import json
import subprocess
import sys
import tomllib
from decimal import Decimal
from itertools import islice
from random import Random

import pytest

from modernize.engine.search.corpus import Corpus
from modernize.engine.search.observations import Observation, Observer
from modernize.engine.search.scheduler import Scheduler
from modernize.engine.search.strategies import STRATEGIES
from modernize.engine.search.strategy import SearchContext
from modernize.engine.values.enumeration import every_value
from modernize.engine.values.hints import Hints
from modernize.engine.values.quantities import quantities_of
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.shrinking import shrink
from modernize.engine.values.trees import OutsideDomainError
from modernize.formats.errors import BundleError, Place
from modernize.formats.manifest import Schema
from modernize.formats.schemas import domain_of
from modernize.formats.values import parse_json, to_stored

PLACE = Place("file")
ROW = '{ properties = { id = { pic = "99" }, name = { pic = "X(3)" } } }'
SCHEMAS = [
    '{ type = "integer" }',
    '{ type = "number", minimum = 0.1, maximum = 2 }',
    '{ type = "number" }',
    '{ type = "decimal", places = 2, minimum = "-0.015", maximum = 12345678901234567890.1 }',
    '{ type = "date", minimum = 2020-01-01, nullable = true }',
    '{ pic = "S9(5)V99" }',
    '{ pic = "X(5)" }',
    '{ type = "string", minLength = 2 }',
    '{ type = "bytes", minLength = 1, maxLength = 30 }',
    '{ type = "file", maxLength = 8 }',
    r"{ pattern = '(?i)[a-c]{2}-\d+(x|yz)?[^/]', maxLength = 9 }",
    r"{ pattern = '(\w)\1(?!0)\d\d' }",
    '{ anyOf = [{ enum = [1, 1.5, "1", true] }, { type = "decimal", places = 1, minimum = 5 }] }',
    f'{{ items = {ROW}, minItems = 2, maxItems = 5, uniqueBy = ["id"], sortBy = ["name", "id"] }}',
    '{ items = { items = { type = "boolean" } } }',
]


def domain(text):
    return domain_of(Schema.model_validate(tomllib.loads(f"x = {text}", parse_float=Decimal)["x"]), PLACE, None)


def proposed(of, count, seed=0):
    sampler = Sampler(Random(seed), Hints(["AB", Decimal("99.5"), "2021-03-04"]))
    context = SearchContext(of, sampler, Corpus(sampler.random), Observer({}, []), count)
    scheduler = Scheduler(context, STRATEGIES, lambda value: True, 10)
    values = []
    for value, _ in islice(scheduler.cases(), count):
        values.append(value)
        scheduler.observe(Observation({len(values) % 7}))
    return values


@pytest.mark.parametrize("schema", SCHEMAS)
def test_no_case_leaves_its_domain_and_each_survives_being_stored(schema):
    of = domain(schema)
    values = proposed(of, 300)
    assert len({repr(value) for value in values}) == 300
    for value in values:
        assert of.holds(value), value
        assert repr(of.read(parse_json(json.dumps(to_stored(value))), PLACE)) == repr(value)


@pytest.mark.parametrize("schema", SCHEMAS)
def test_no_quantity_leaves_its_domain(schema):
    of, random = domain(schema), Random(1)
    sampler = Sampler(random)
    turned = []
    for _ in range(40):
        for quantity in quantities_of(of, sampler.value(of), sampler):
            try:
                turned.append(quantity.moved(random.choice([quantity.low, quantity.high, quantity.position])))
            except OutsideDomainError:
                continue
    assert turned
    assert all(map(of.holds, turned))


def test_the_seed_decides_the_cases_whatever_else_is_imported(tmp_path):
    (tmp_path / "local_module.py").write_text("LIMITS = [" + ", ".join(str(n * 7919) for n in range(99, 400)) + "]")
    script = """
from random import Random
from modernize.engine.values.drawing import draw
from modernize.formats.domains import Scale, Strings
drawn = draw([Scale("integer", 0, 10**7), Strings(0, 9)] * 100, Random(5))
assert len(set(drawn)) > 100
print(ascii(drawn))
"""
    plain, with_module = (
        subprocess.run([sys.executable, "-c", first + script], cwd=tmp_path, capture_output=True, check=True).stdout
        for first in ("", "import local_module")
    )
    assert plain == with_module
    assert not (tmp_path / ".hypothesis").exists()


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ('{ type = "decimal", places = 1, minimum = 0.11, maximum = "0.3" }', ["0.2", "0.3"]),
        ('{ type = "date", minimum = "2024-02-28", maximum = 2024-03-01 }', ["2024-02-28", "2024-02-29", "2024-03-01"]),
        ("{ pattern = '^(a|bc)d?$' }", ["a", "ad", "bc", "bcd"]),
        ('{ items = { type = "boolean" }, maxItems = 1, nullable = true }', [None, [], [False], [True]]),
        ("{ const = false }", [False]),
    ],
)
def test_a_small_domain_is_listed_whole(schema, expected):
    assert to_stored(every_value(domain(schema), 100)) == expected


@pytest.mark.parametrize(
    ("schema", "stored"),
    [
        ('{ pic = "9V99" }', "1.234"),
        ('{ pic = "9V99" }', "1,5"),
        ('{ pic = "99" }', -1),
        ('{ type = "integer" }', True),
        ('{ type = "string" }', "a\nb"),
        ('{ type = "date" }', "2023-02-29"),
        ("{ enum = [1, 2] }", True),
        (SCHEMAS[-2], [{"id": 1, "name": "a"}, {"id": 1, "name": "b"}]),
    ],
)
def test_a_stored_value_outside_the_domain_is_refused(schema, stored):
    with pytest.raises(BundleError, match="is not"):
        domain(schema).read(stored, PLACE)


@pytest.mark.parametrize(
    ("schema", "shows", "expected"),
    [
        ('{ pic = "S9(7)V99" }', lambda n: n >= Decimal("1234.56"), "1234.56"),
        ('{ type = "integer" }', lambda n: abs(n) > 99, 100),
        ('{ pic = "9(6)" }', lambda n: n > 500 and n % 40 == 20, 540),
        ('{ type = "number" }', lambda x: x > 41.5, 42.0),
        ('{ type = "date" }', lambda day: day > "2031-05-06", "2031-05-07"),
        ('{ type = "string" }', lambda text: len(text.encode()) > len(text), "é"),
        ('{ items = { pic = "999" } }', lambda items: sum(items) >= 900, [900]),
        ('{ items = { pic = "9" } }', lambda items: any(items.count(n) > 1 for n in items if n > 2), [3, 3]),
        (
            SCHEMAS[-2],
            lambda rows: any(row["id"] > 50 for row in rows),
            [{"id": 0, "name": ""}, {"id": 51, "name": ""}],
        ),
    ],
)
def test_shrinking_ends_at_the_smallest_case(schema, shows, expected):
    of = domain(schema)
    starts = [value for value in proposed(of, 400) if shows(value)][:4]
    assert starts

    def test(value):
        assert of.holds(value)
        return shows(value)

    assert [to_stored(shrink(of, start, test)) for start in starts] == [expected] * len(starts)
