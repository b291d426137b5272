"""A guess holds what the code plainly provides for."""

import json
import tomllib
from random import Random

import pytest

from modernize.engine.inference.inferring import infer
from modernize.engine.values.sampling import Sampler
from modernize.formats.bundle import Bundle


def drafted(bundle, code, name="legacy/lib.py"):
    start = "<?php\n" if name.endswith(".php") else "#!python3\n"
    return infer(bundle.write({name: start + code}).folder, modern=None, sandbox=bundle.sandbox)


def domain_of_argument(bundle, code):
    draft = drafted(bundle, code, "legacy/lib.php" if "$" in code else "legacy/lib.py")
    return Bundle(bundle.folder, manifest=draft.manifest()).operations["f"].inputs(None).fields["x"]


@pytest.mark.parametrize(
    ("code", "values"),
    [
        ("function f($x) { return is_numeric(trim($x)); }", ["0x1A", "1e3", "12345678901", "many"]),
        ("function f($x) { return is_numeric($x) ? $x * 2 : 0; }", [5, "1.5", "many"]),
        ("def f(x):\n    try:\n        return int(x)\n    except ValueError:\n        return 0", [5, " 7", "many"]),
        ("def f(x):\n    return x.strip().lower() == 'on'", ["on", " ON"]),
        ("def f(x):\n    return (x or 3) * 2", [None, 4]),
        ("def f(x):\n    return x.upper() if x else '-'", [None, "a"]),
        ("def f(x=None):\n    return [each + 1 for each in x or []]", [None, [1]]),
        ("function f($x) { return is_null($x) ? 0 : $x + 1; }", [None, 4]),
        ("function f($x) { return ($x['n'] ?? 0) + 1; }", [{"n": None}]),
        ("def f(x):\n    return min(x, 5000) + 1", [5001]),
        ("def f(x):\n    return int(x.split('-')[1]) > 50000", ["a-60000"]),
    ],
)
def test_an_argument_can_hold(bundle, code, values):
    domain = domain_of_argument(bundle, code)
    assert [value for value in values if not domain.holds(value)] == []


def drawn(domain):
    sampler = Sampler(Random(0))
    return [sampler.value(domain) for _ in range(200)]


@pytest.mark.parametrize(
    "code",
    [
        "import json\ndef f(x):\n    return x and [row['n'] + 1 for row in json.loads(x)['rows']]",
        "function f($x) { foreach (json_decode($x)->rows as $row) { $sum += $row->n; } return $sum; }",
    ],
)
def test_text_that_is_decoded_as_json_has_the_shape_that_is_read(bundle, code):
    texts = drawn(domain_of_argument(bundle, code))
    rows = [row for text in texts if text.startswith('{"rows"') for row in json.loads(text)["rows"]]
    assert len(rows) > 50 and all(type(row["n"]) is int for row in rows) and "" in texts


def test_a_date_is_written_in_the_format_that_is_parsed(bundle):
    code = "from datetime import datetime\ndef f(x):\n    return datetime.strptime(x, '%d/%m/%Y').year"
    assert sum(len(text) == 10 and text[2::3][:2] == "//" for text in drawn(domain_of_argument(bundle, code))) > 50


@pytest.mark.parametrize(
    ("path", "argv"),
    [
        ("os.path.join('data', 'in.txt')", None),
        ("os.path.join(FOLDER, 'in.txt')", None),
        ("FOLDER + '/in.txt'", None),
        ("'%s/in.txt' % os.environ.get('DATA', 'data')", None),
        ("Path(FOLDER) / 'in.txt'", None),
        ("os.path.join(sys.argv[1], 'in.txt')", ["data"]),
    ],
)
def test_a_file_keeps_the_folder_that_it_is_joined_to(bundle, path, argv):
    code = f"import os, sys\nFOLDER = 'data'\nfor line in open({path}):\n    print(line)"
    operation = tomllib.loads(drafted(bundle, code).text())["operations"]["lib"]
    assert list(operation["files"]) == ["data/in.txt"] and operation.get("argv") == argv


def test_code_that_takes_input_for_text_is_python_3(bundle):
    bundle.write({"legacy/main.py": "a, b = input().split()\nprint(a)"})
    assert infer(bundle.folder, modern=None, sandbox=bundle.sandbox).tables["legacy"]["runtime"] == "python3.12"
