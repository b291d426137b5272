"""What the report says of the rules, and the runs that they keep from passing."""

import pytest
from support import manifest

from modernize.formats.cells import CellReader, CsvCell
from modernize.formats.domains import NULL, Objects
from modernize.formats.errors import Place
from modernize.formats.recorded_cases import RowReader
from modernize.formats.recordings import RecordedRow

QUICK = ("--cases", "4", "--jobs", "1")
CALL = 'call = "a.py:f"\ninputs.n = { enum = [1, 2] }\n'


def write(bundle, operation, legacy, modern):
    return bundle.write({"modernize.toml": manifest(operation), "legacy/a.py": legacy, "modern/a.py": modern})


def test_each_rule_that_hid_something_has_a_count_and_an_example(bundle):
    source = "import sys\ndef f(n):\n    print({0!r}, file=sys.stderr)\n    return {{'n': n, 'by': {0!r}}}"
    write(bundle, CALL + 'compare.ignore = ["result.by"]', source.format("old"), source.format("new"))
    own, built_in = bundle.verify(*QUICK).passes()["operations"][0]["hidden"]
    assert (own["value"], own["cases"], own["is_built_in"]) == ("result.by", 2, False)
    assert {"path": "result.by", "legacy": "old", "modern": "new"}.items() <= own["example"].items()
    assert (built_in["value"], built_in["cases"], built_in["is_built_in"]) == ("stderr", 2, True)
    assert "diagnostics" in built_in["reason"] and built_in["example"]["modern"] == "new\n"


@pytest.mark.parametrize(
    "rule",
    ['compare.ignore = ["result"]', 'compare.mask = [".+"]', 'accept = [{ path = "result", reason = "Any." }]'],
)
def test_rules_that_leave_nothing_to_compare_do_not_pass(bundle, rule):
    write(bundle, CALL + rule, "def f(n): return str(n)", "def f(n): return 'wrong'")
    bundle.verify(*QUICK).refuses("everything-hidden", code=3)


def test_hiding_one_channel_passes_while_another_says_something(bundle):
    source = "def f(n):\n    print({!r})\n    return n"
    write(bundle, CALL + 'compare.ignore = ["stdout"]', source.format("old"), source.format("new"))
    assert bundle.verify(*QUICK).passes()["operations"][0]["hidden"][0]["is_whole_channel"]


def test_a_mask_on_one_link_does_not_hide_a_whole_channel(bundle):
    page = """
        def app(environ, start_response):
            start_response("200 OK", [("Content-Type", "text/html")])
            return [b'<p>Hello <a href="/v{}">there</a></p>']
    """
    write(bundle, 'http = "GET /"\napp = "a:app"\ncompare.mask = ["/v[0-9]"]', page.format(1), page.format(2))
    [use] = bundle.verify(*QUICK).passes()["operations"][0]["hidden"]
    assert (use["cases"], use["is_whole_channel"]) == (1, False)


def test_a_result_that_was_cut_does_not_pass_unsaid(bundle):
    source = "def f(): return iter([0] * 100_001 + [{}])"
    write(bundle, 'call = "a.py:f"', source.format(1), source.format(2))
    bundle.verify(*QUICK).refuses("result-cut", "result[100000]", code=3)


def test_a_cell_null_is_a_name_among_texts_and_null_among_numbers():
    reader = RowReader({"op": Objects({})}, CellReader(), operation="op")
    cells = [("Null", "Null"), ("NULL", "2"), ("Ada", "null")]
    rows = [
        RecordedRow(Place("rows"), {"result.name": CsvCell(name), "result.fee": CsvCell(fee)}) for name, fee in cells
    ]
    assert [list(reader.case(row)["legacy"]["result"].values()) for row in reader.typed(rows)] == [
        ["Null", None],
        [None, "2"],
        ["Ada", None],
    ]
    assert CellReader().input(CsvCell("Null"), [NULL], Place("rows")) is None
