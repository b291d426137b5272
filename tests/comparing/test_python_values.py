"""What a caller of Python can observe, from Python 2 to Python 3. Each case gives each side an expression."""

import pytest
from comparing.judged import judged

LIBRARY = """
import collections, decimal, itertools, json, logging, os, re, socket, sys, threading, time
D = decimal.Decimal

def made(name, base=object, **fields):
    value = type(name, (base,), {"__module__": __name__})()
    vars(value).update(fields)
    return value

def error(name, base):
    return type(name, (base,), {"__module__": __name__})()

def throw(problem):
    raise problem

def chain(length, last):
    for _ in range(length):
        last = [last]
    return last

def web(size):
    nodes = [made("Node") for _ in range(size)]
    for node in nodes:
        node.others = list(nodes)
    return nodes[0]

class Backed(object):
    def __init__(self, total):
        self._cents = total * 100

    @property
    def total(self):
        print("reading")
        return self._cents // 100

class Renamed(Exception):
    pass

Refusal = Renamed

class Account(threading.Thread):
    def __init__(self):
        threading.Thread.__init__(self)
        self.balance = 0
        self.log = logging.getLogger("account")
        self.out = sys.stdout
        self.numbers = itertools.count()

    def act(self, statement):
        exec(statement, {"self": self})
        return self if statement == "pass" else None

def run(source):
    return eval(source)
"""
PORT = LIBRARY + "import enum\nStatus = enum.Enum('Status', {'OPEN': 'open'})\n"
WIRE = """
import base64, struct

def _header(n):
    return struct.pack("!H", n)

def frame(n):
    return _header(n)

def token(n):
    return base64.b64encode(struct.pack("!H", n))
"""
OPERATIONS = """
[operations]
frame = { call = "wire.py:frame", inputs.n.type = "integer" }
token = { call = "wire.py:token", inputs.n.type = "integer" }
""" + "".join(
    f"""
[operations.{name}]
call = "{call}"
legacy.args = ["old"]
modern.args = ["new"]
inputs = {{ old.type = "string", new.type = "string" }}
{more}
"""
    for name, call, more in [
        ("run", "lib.py:run", ""),
        ("act", "lib.py:Account().act", ""),
        ("picked", "lib.py:run", 'result = "result[0]"'),
        ("excused", "lib.py:run", 'compare.ignore = ["result.__class__", "result[100000]"]'),
    ]
)


@pytest.fixture(scope="module")
def sides(tmp_path_factory, any_sandbox):
    files = {"legacy/lib.py": LIBRARY, "modern/lib.py": PORT, "legacy/wire.py": WIRE, "modern/wire.py": WIRE}
    with judged(tmp_path_factory.mktemp("values"), any_sandbox, "python2.7", "python3.12", OPERATIONS, files) as both:
        yield both


POINT = "collections.namedtuple('{}', 'x y')(1, 2)"
ORDERED = "collections.OrderedDict([('a', 1), ('b', 2)])"


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("made('Refused', n=1)", "made('Approved', n=1)", "result.__class__"),
        ("[made('Line', n=1)]", "[{'n': 1}]", "result[0].__class__"),
        ("made('Form', dict)", "made('Query', dict)", "result.__class__"),
        (POINT.format("Point"), POINT.format("Size"), "result.__class__"),
        (POINT.format("Point"), "(1, 2)", "result.__class__"),
        ("'open'", "Status.OPEN", "result.__class__"),
        ("made('Errors', list)", "made('Warnings', list)", "result.__class__"),
        ("collections.Counter('a')", "{'a': 1}", "result.__class__"),
        ("{1}", "frozenset([1])", "result.__class__"),
        ("[]", "collections.Counter()", "result"),
        ("D('1.00')", "D('1')", "result"),
        ("D('100')", "D('1E+2')", "result"),
        (ORDERED, "collections.OrderedDict(b=2, a=1)", "result"),
        (ORDERED, "dict(b=2, a=1)", "result"),
        ("made('Span', _seconds=60)", "made('Span', _seconds=6)", "result._seconds"),
        ("made('Span', _seconds=60)", "made('Span', _length=6)", "result._seconds"),
        ("made('Span', seconds=60)", "made('Span', _seconds=60)", "result.seconds"),
        ("made('Backed', total=2)", "Backed(3)", "result.total"),
        ("chain(130, 1)", "chain(130, 2)", "result" + "[0]" * 41),
        ("u'#ff'", "b'#ff'", "result"),
        ("'#ff'", "b'#ff'", "result"),
        ("{'a': 1}", "{b'a': 1}", "result.a"),
        ("sys.exit(3)", "sys.exit(0)", "exit"),
        ("sys.exit('no')", "sys.exit()", "exit"),
        ("os._exit(3)", "os._exit(4)", "exit"),
        ("throw(KeyError())", "throw(LookupError())", "error"),
        ("throw(Exception('refused'))", "misspelled", "error"),
        ("throw(Exception('refused'))", "1 + None", "error"),
        ("throw(re.error('bad'))", "throw(OSError())", "error"),
    ],
)
def test_a_difference_that_a_caller_can_see_is_found(sides, old, new, path):
    assert sides.differences("run", old=old, new=new)[0].startswith(path)


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("made('Span', _seconds=60)", "made('Span', _length=60)", "private-field"),
        ("made('Span', _a=1, _b=2)", "made('Span', _y=1, _x=2, _cache={})", "private-field"),
        ("made('Cart', _items=[1])", "made('Cart', _items=collections.deque([1]))", None),
        ("made('Backed', total=2)", "Backed(2)", None),
        ("made('Job', log=logging.getLogger())", "made('Job', log=logging.getLogger())", "library-object"),
        ("(1, 2)", POINT.format("Point"), "subclass"),
        ("{}", "collections.Counter()", "subclass"),
        ("1", "enum.IntEnum('Level', 'LOW').LOW", "subclass"),
        ("made('Tally', _seen={'a': 1})", "made('Tally', _seen=collections.Counter('a'))", None),
        (ORDERED, "dict(a=1, b=2)", None),
        ("dict(a=1, b=2)", "collections.OrderedDict(b=2, a=1)", None),
        ("D('1.50')", "D('1.5').quantize(D('0.01'))", None),
        ("chain(130, 1)", "chain(130, 1)", None),
        ("time.gmtime(0)", "time.gmtime(0)", None),
        ("web(12)", "web(12)", None),
        ("'\\0\\1'", "b'\\0\\1'", "python2-str"),
        ("throw(IOError())", "throw(IOError())", "error-subclass"),
        ("open('absent')", "open('absent')", "error-subclass"),
        ("throw(socket.error())", "throw(socket.error())", "error-subclass"),
        ("throw(socket.timeout())", "throw(socket.timeout())", "error-subclass"),
        ("json.loads('{')", "json.loads('{')", "error-subclass"),
        ("throw(StandardError())", "throw(Exception())", "error-subclass"),
        ("throw(Exception())", "throw(error('Overdrawn', ValueError))", "error-subclass"),
        ("throw(error('Refusal', Exception))", "throw(Refusal())", "error-subclass"),
        ("1 // 0", "1 / 0", "error-message"),
        ("sys.exit(None)", "sys.exit(0)", None),
    ],
)
def test_one_that_no_caller_can_see_is_not_but_is_counted(sides, old, new, rule):
    assert sides.differences("run", old=old, new=new) == []
    assert rule is None or rule in sides.hidden("run", old=old, new=new)


def test_a_readable_str_is_binary_only_where_the_code_makes_binary_data(sides):
    assert sides.differences("frame", n=0x4142) == []
    assert sides.differences("token", n=0x4142) == ["result"]


def test_a_str_in_latin_1_is_the_same_text_and_half_a_character_is_not(sides):
    assert sides.hidden("run", old="'caf\\xe9'", new="'caf\\xe9'") == {"python2-str"}
    assert sides.differences("run", old="'caf\\xc3'", new="'caf\\xe9'") == ["result"]


def test_the_instance_is_compared_after_a_method_but_not_what_its_libraries_hold(sides):
    assert sides.differences("act", old="self.balance += 5", new="self.balance -= 5") == ["self.balance"]
    assert sides.differences("act", old="self.balance = 5; 1 / 0", new="1 / 0") == ["self.balance"]
    assert sides.differences("act", old="self.note = 1", new="0") == ["self.note"]
    assert sides.differences("act", old="pass", new="pass") == []
    assert sides.differences("act", old="self.balance += 5", new="self.balance = 5; self.note = 1") == []


def test_a_result_expression_keeps_the_class_and_the_places_of_what_it_picks(sides):
    assert sides.differences("picked", old="[D('1.00')]", new="[D('1')]") == ["result"]
    assert sides.differences("picked", old="[made('A')]", new="[made('B')]") == ["result.__class__"]


def test_ignoring_a_class_leaves_its_fields_compared(sides):
    assert sides.differences("excused", old="made('A', n=1)", new="made('B', n=1)") == []
    assert sides.differences("excused", old="made('A', n=1)", new="made('B', n=2)") == ["result.n"]


def test_an_endless_iterator_is_cut_and_says_so_unless_the_rest_is_ignored(sides):
    endless = {"old": "itertools.count()", "new": "itertools.count()"}
    assert sides.hidden("run", **endless) == {"endless-value"}
    assert sides.hidden("excused", **endless) == {"result[100000]"}


def test_a_trace_with_no_classes_still_judges_a_port(sides):
    deep = "..."
    for _ in range(41):
        deep = [deep]
    for channels, new in [
        ({"error": "IOError", "args": None}, "throw(FileNotFoundError())"),
        ({"error": "SystemExit"}, "sys.exit(2)"),
        ({"result": {"_seconds": 60}}, "made('Span', _length=60)"),
        ({"result": deep}, "chain(60, 1)"),
    ]:
        assert sides.against_recorded(channels, "run", old="", new=new) == []
    assert sides.against_recorded({"result": {"_seconds": 60}}, "run", old="", new="made('Span', _length=6)")


def test_numpy_values_are_compared_by_value_whatever_the_version(tmp_path, any_sandbox):
    source = "import numpy as np\ndef run(source): return eval(source)"
    files = {"legacy/lib.py": source, "legacy/requirements.txt": "numpy==1.16.6"}
    files |= {"modern/lib.py": source, "modern/requirements.txt": "numpy>=2,<3"}
    operation = '[operations.run]\ncall = "lib.py:run"\nlegacy.args = ["old"]\nmodern.args = ["new"]\n'
    operation += 'inputs = { old.type = "string", new.type = "string" }'
    with judged(tmp_path, any_sandbox, "python2.7", "python3.12", operation, files) as sides:
        values = "[np.int64(3), np.float32(0.5), np.bool_(1), np.array(2), np.eye(2), np.datetime64('2024-02-29')]"
        assert sides.differences("run", old=values, new=values) == []
        assert sides.differences("run", old="np.int64(3)", new="3") == []
        assert sides.differences("run", old="np.int64(3)", new="np.int64(4)") == ["result"]
        assert sides.differences("run", old="np.int64(3)", new="np.float64(3)") == ["result"]
