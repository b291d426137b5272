"""Values that each side of a Python `call` builds for itself, and results of those kinds."""

import pytest
from comparing.judged import judged
from support import Bundle, manifest

from modernize.formats.bundle import Bundle as OpenedBundle
from modernize.languages.python.date_hints import inputs_passed_as_dates
from modernize.sandboxes.trees import read_folder

SHOP = """
import enum

class Tier(enum.Enum):
    GOLD = 2

class Line(object):
    def __init__(self, sku, count=1):
        self.sku, self.count = sku, count

class Cart(object):
    def __init__(self, lines):
        if not lines:
            raise ValueError("empty")
        self.lines, self.uses = lines, 0

    def total(self, tier, log=None):
        self.uses += 1
        log.append(sum(line.count for line in self.lines) * tier.value)
        return tier is Tier.GOLD

    @property
    def size(self):
        return len(self.lines)

def echo(*values):
    return [type(each).__name__ for each in values], [str(each) for each in values[:7]]
"""
VALUES = [
    "date(day)",
    "datetime(day, 9000, zone='Europe/Berlin')",
    "datetime('2024-10-27T00:30Z', zone='Europe/Berlin')",
    "datetime(0, zone=-90)",
    "time('13:05:00.25')",
    "timedelta(days=1.5)",
    "new('uuid:UUID', int=1)",
    "{tuple([1, date(day)]): set([1]), 'f': frozenset('é'[:0])}",
    "bytes('é', 'latin-1')",
    "date(None)",
]
CART = "new('Cart', [new('shop.py:Line', **line) for line in lines])"
OPERATIONS = f"""
[operations.echo]
call = "shop.py:echo"
args = {VALUES!r}
inputs.day.type = "date"

[operations.total]
call = "shop.py:Cart.total"
instance = "{CART}"
legacy.args = ["named('Tier', tier)", "log"]
modern.kwargs = "{{'log': log, 'tier': named('Tier', tier)}}"
inputs.lines = {{ type = "array", items.properties = {{ sku.type = "string", count.type = "integer" }} }}
inputs.tier.enum = ["GOLD"]
inputs.log = {{ type = "array", items.type = "integer" }}

[operations.size]
call = "shop.py:Cart.size"
instance = "new('Cart', [1, 2])"
"""


def test_both_pythons_build_the_same_values(tmp_path, any_sandbox):
    port = SHOP.replace("line.count for", "min(line.count, 9) for").replace("uses += 1", "uses += len(self.lines)")
    files = {"legacy/shop.py": SHOP, "legacy/requirements.txt": "enum34", "modern/shop.py": port}
    with judged(tmp_path, any_sandbox, "python2.7", "python3.12", OPERATIONS, files) as sides:
        for trace in sides.traces("echo", day="2024-03-31"):
            assert trace.channels["result"][1] == [
                "2024-03-31",
                "2024-03-31 02:30:00+01:00",
                "2024-10-27 02:30:00+02:00",
                "1969-12-31 22:30:00-01:30",
                "13:05:00.250000",
                "1 day, 12:00:00",
                "00000000-0000-0000-0000-000000000001",
            ]
        assert sides.differences("echo", day="2024-03-31") == ["result[0][8]"]  # The name of the type of bytes.
        assert [trace.channels["result"] for trace in sides.traces("size")] == [2, 2]

        def total(*counts):
            return {"lines": [{"sku": "é", "count": count} for count in counts], "tier": "GOLD", "log": []}

        assert [trace.channels["result"] for trace in sides.traces("total", **total(3))] == [True, True]
        assert sides.differences("total", **total(3)) == []
        assert sides.differences("total", **total(10)) == ["args[1][0]"]
        assert sides.differences("total", **total(1, 1)) == ["self.uses"]
        assert [trace.channels["error"] for trace in sides.traces("total", **total())] == ["ValueError"] * 2
        assert sides.differences("total", **total()) == []


LIBRARIES = """
import datetime, numpy as np, pandas as pd, pydantic
F, S = pd.DataFrame, pd.Series

class Order(pydantic.BaseModel, extra="allow"):
    copies: int
    site: pydantic.HttpUrl | None = None

def run(source): return eval(source)
def take(*values): return values
"""
TABLES = """
[operations.run]
call = "lib.py:run"
legacy.args = ["old"]
modern.args = ["new"]
inputs = { old.type = "string", new.type = "string" }

[operations.take]
call = "lib.py:take"
args = ["array([[0.5]], dtype='float32')", "frame([{'a': 0.5, 'b': 1}], index=['x'], dtype={'b': 'int8'})", "series([1], name='n')", "new('Order', copies='2')", "path('a', 'b.txt')"]
"""
UNLIKE = [
    ("np.array([1], 'int32')", "np.array([1])"),
    ("np.zeros((0, 2))", "np.zeros((0, 3))"),
    ("np.eye(40)", "np.eye(40) * (np.arange(40) != 20)"),
    ("S([1, 2], index=[0, 0])", "S([3, 2], index=[0, 0])"),
    ("S([1, 2])", "S([1, 2])[::-1]"),
    ("S([1], name='a')", "S([1], name='b')"),
    ("S(['a'], dtype='category')", "S(['a'])"),
    ("F({'a': [1], 'b': [2]})", "F({'b': [2], 'a': [1]})"),
    ("F({'a': [1]})", "F({'a': [1]}, dtype='int8')"),
    ("F({'a': [1]})", "F({'a': [1]}).rename_axis('n')"),
    ("F({'a': [1, None]}, index=[None, 0.5])", "F({'a': [2, None]}, index=[None, 0.5])"),
    ("F({'a': [1], 'b': [2]}).set_index(['a', 'b'])", "F({'a': [1], 'b': [3]}).set_index(['a', 'b'])"),
    ("pd.date_range('2024-01-01', periods=2)", "pd.date_range('2024-01-02', periods=2)"),
    ("Order(copies=1, note='a')", "Order(copies=1, note='b')"),
    ("Order(copies=1, site='http://a.invalid')", "Order(copies=1, site='http://b.invalid')"),
    ("datetime.timedelta(1, 0, 1)", "datetime.timedelta(1)"),
]


def test_arrays_tables_and_models_are_built_and_compared_whole(tmp_path, any_sandbox):
    files = {"lib.py": LIBRARIES, "requirements.txt": "pandas\npydantic"}
    files = {f"{side}/{name}": text for side in ("legacy", "modern") for name, text in files.items()}
    with judged(tmp_path, any_sandbox, "python3.12", "python3.12", TABLES, files) as sides:
        for old, new in UNLIKE:
            assert sides.differences("run", old=old, new=new), old
            assert not any(trace.failed for trace in sides.traces("run", old=old, new=new)), old
            assert sides.differences("run", old=old, new=old) == [], old
        assert sides.differences("run", old="F({'a': [1]})", new="F({'a': [2]})") == ["result.a[0]"]
        array, frame, series, order, path = sides.traces("take")[0].channels["result"]
        assert (array.kind, array) == ("ndarray[float32]", [[0.5]])
        assert (frame["b"].kind, frame) == ("Series[int8]", {"a": {"x": 0.5}, "b": {"x": 1}})
        assert (series.kind, order["copies"]) == ("Series[int64, named n, index int64]", 2)
        assert (path.kind, path) == ("PosixPath", "a/b.txt")


HINTED = "from datetime import date\ndef due(day: date):\n    return {}"
PLAIN = "import datetime\ndef due(day):\n    return {}"


@pytest.mark.parametrize(
    ("old", "new", "is_a_date"),
    [
        (HINTED.format("day"), HINTED.format("day"), True),
        (HINTED.format("day"), PLAIN.format("day"), True),
        (PLAIN.format("day.year"), "import datetime as dt\ndef due(day: 'dt.date | None'): pass", True),
        (PLAIN.format("day"), HINTED.format("day"), False),
        (PLAIN.format("day.year"), PLAIN.format("day.year"), False),
        (PLAIN.format("datetime.datetime.strptime(day, '%Y-%m-%d')"), HINTED.format("day"), False),
        (HINTED.format("year(day)\ndef year(text): return text[:4]"), HINTED.format("day"), False),
        (HINTED.format("day").replace("def", "@validate_call\ndef"), HINTED.format("day"), False),
        (HINTED.format("day"), "def due(day: str): pass", False),
        ("from mine import date\ndef due(day: date): pass", HINTED.format("day"), False),
    ],
)
def test_a_date_input_is_text_unless_the_code_takes_a_date(tmp_path, old, new, is_a_date):
    text = manifest('call = "a.py:due"\ninputs.day.type = "date"')
    folder = Bundle(tmp_path, "").write({"modernize.toml": text, "legacy/a.py": old, "modern/a.py": new}).folder
    found = inputs_passed_as_dates(OpenedBundle(folder).operations["op"], lambda side: read_folder(folder / side))
    assert found == ({"day"} if is_a_date else set())


def test_a_hinted_date_arrives_as_one(bundle):
    source = "from datetime import date\nclass Terms:\n    def due(self, n, *, day: date): return day.weekday() + n"
    operation = """
        call = "a.py:Terms().due"
        kwargs = "{'day': day}"
        inputs = { day.type = "date", n.type = "integer" }
    """
    bundle.write({"modernize.toml": manifest(operation), "legacy/a.py": source, "modern/a.py": source})
    assert [trace["result"] for trace in bundle.traces("op", day="2024-02-29", n=10)] == [13, 13]


@pytest.mark.parametrize(
    ("keys", "modern", "phrase"),
    [
        ('args = ["timedelta(day=1)"]', "python3.12", "Did you mean `days`"),
        ("args = [\"new('b.py:Cart')\"]", "python3.12", "there is no b.py"),
        ("instance = \"new('Cart')\"", "python3.12", "names a method"),
        ('kwargs = "{}"', "php8", "only a Python `call`"),
        ('kwargs = "[1]"', "python3.12", "keyword arguments are a dict"),
    ],
)
def test_a_wrong_key_is_refused(bundle, keys, modern, phrase):
    text = manifest(f'call = "a.py:f"\n{keys}', modern=modern)
    bundle.write({"modernize.toml": text, "legacy/a.py": "def f(): pass", "modern/a.py": "def f(): pass"})
    bundle.replay({"operation": "op"}).refuses(phrase)
