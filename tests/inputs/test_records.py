"""Records with several layouts, data in FILLER, and blanks in numbers."""

import tomllib
from decimal import Decimal
from random import Random

import pytest
from cobol.bundles import cobol_manifest, program

from modernize.agents.migration.data_models import DataModels
from modernize.engine.harness.subjects import OperationSubject
from modernize.engine.values.mutation import Mutator
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.shrinking import shrink
from modernize.engine.values.trees import OutsideDomainError, parts_of
from modernize.formats.domains import Seldom
from modernize.formats.errors import BundleError, Place
from modernize.formats.manifest import Manifest
from modernize.formats.operations import CheckedOperation
from modernize.formats.values import to_stored
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.layouts import Layouts
from modernize.languages.cobol.syntax.programs import parse_programs
from modernize.sandboxes.bindings.file_forms import form_of

PLACE = Place("modernize.toml")
ON_BOTH = 'legacy.program = "JOB.cbl"\nmodern.program = "job.py"\n'
SELECT = 'SELECT FEED ASSIGN TO "feed".'
READ_ALL = """
OPEN INPUT FEED
PERFORM UNTIL DONE = "Y"
  READ FEED {into} AT END MOVE "Y" TO DONE NOT AT END PERFORM ONE END-READ
END-PERFORM
CLOSE FEED
STOP RUN.
ONE.
"""
SUMS = '01 DONE PIC X VALUE "N". 01 HOW-MANY PIC 9(4) VALUE 0. 01 TOTAL PIC S9(9)V99 VALUE 0.\n'
CHECKS = 'IF T-COUNT = HOW-MANY AND T-TOTAL = TOTAL DISPLAY "BALANCED" ELSE DISPLAY "OUT" END-IF'
ADDS = "ADD 1 TO HOW-MANY ADD D-AMOUNT TO TOTAL"
HEADER, DETAIL = "10 H-DATE PIC 9(8).", "10 D-NAME PIC X(3). 10 D-AMOUNT PIC S9(3)V99 COMP-3."
TRAILER = "10 T-COUNT PIC 9(4). 10 T-TOTAL PIC S9(9)V99 COMP-3."


def job(fd, one, *, data="", into="", select=SELECT):
    return program("JOB", READ_ALL.format(into=into) + one, select=select, fd=f"FD FEED.\n{fd}", data=SUMS + data)


UNDER_AN_FD = job(
    f"01 DET. 10 KIND PIC X. {DETAIL}\n01 HDR. 10 FILLER PIC X. {HEADER}\n01 TRL. 10 T-KIND PIC X. {TRAILER}",
    f'EVALUATE KIND WHEN "H" DISPLAY H-DATE WHEN "D" {ADDS} WHEN "T" {CHECKS} WHEN OTHER DISPLAY "?" END-EVALUATE',
)
REDEFINED = job(
    f"""01 DET. 05 KIND PIC 9. 88 IS-HEADER VALUE 1. 88 IS-DETAIL VALUE 2 THRU 4. 88 IS-TRAILER VALUE 9.
    05 BODY PIC X(10). 05 OPENING REDEFINES BODY. {HEADER}
    05 FILLER REDEFINES BODY. {DETAIL} 05 CLOSING REDEFINES BODY. {TRAILER}""",
    f"IF IS-HEADER DISPLAY H-DATE END-IF IF IS-DETAIL PERFORM ADDING END-IF IF IS-TRAILER {CHECKS} END-IF.\n"
    f"ADDING.\n{ADDS}",
)
MOVED_ON = job(
    "01 DET PIC X(11).",
    f"""IF DET(1:1) = "H" MOVE DET TO HDR DISPLAY H-DATE ELSE
    IF DET(1:1) = "T" MOVE DET TO TRL {CHECKS} ELSE MOVE DET TO ENTRY-REC {ADDS} END-IF END-IF""",
    data=f"01 HDR. 10 PIC X. {HEADER}\n01 ENTRY-REC. 10 KIND PIC X. {DETAIL}\n01 TRL. 10 PIC X. {TRAILER}",
)


def feed(narrowing="", array="", more=""):
    items = f'{{ record = "DET"{narrowing} }}'
    return f'{ON_BOTH}{more}\ninputs.feed = {{ type = "array", items = {items}{array} }}\nfiles.feed.input = "feed"\n'


class Feed:
    """The inputs of a program that reads one file, without running it."""

    def __init__(self, source, operation):
        manifest = Manifest.model_validate(tomllib.loads(cobol_manifest(operation)))
        self.operation = CheckedOperation("op", manifest, None, PLACE)
        layouts = Layouts(Dialect(), parse_programs(source, Dialect()))
        self.subject = OperationSubject(self.operation, layouts.inputs_of(self.operation))
        self.domain = self.subject.inputs
        self.sampler = Sampler(Random(1))
        self.form = form_of(self.operation.files[0], self.operation.files[0].keys.modern, layouts)

    def drawn(self, count=150):
        return [self.sampler.value(self.domain) for _ in range(count)]

    def unusual_fields(self):
        parts = (part for value in self.drawn(30) for part in parts_of(self.domain, value))
        return {(part.path[-1], part.declared.kind) for part in parts if isinstance(part.declared, Seldom)}


def fields(record):
    """Of any layout, by their own names."""
    flat = {}
    for key, value in record.items():
        flat |= fields(value) if isinstance(value, dict) else {key: value}
    return flat


def is_balanced(records):
    """Whether the file is a header, details, and a trailer with their count and total."""
    flat = list(map(fields, records))
    if len(flat) < 2 or "h_date" not in flat[0] or "t_count" not in flat[-1]:
        return False
    details = [each for each in records if "entry_rec" in each or each.get("kind") in ("D", 2, 3, 4)]
    amounts = [fields(each)["d_amount"] for each in details]
    return (flat[-1]["t_count"], flat[-1]["t_total"]) == (len(amounts), sum(amounts))


@pytest.mark.parametrize("source", [UNDER_AN_FD, REDEFINED, MOVED_ON], ids=["FD", "REDEFINES", "MOVE"])
def test_most_files_have_a_header_and_a_right_trailer_and_keep_them_through_changes(source):
    made = Feed(source, feed())
    values = [each for each in made.drawn() if each["feed"]]
    balanced = [each for each in values if is_balanced(each["feed"])]
    assert 0.4 < len(balanced) / len(values) < 0.9

    mutator, changed = Mutator(made.domain, made.sampler), []
    for value in balanced:
        try:
            changed.append(mutator.mutated(value, values))
        except OutsideDomainError:
            continue
    assert sum(is_balanced(each["feed"]) for each in changed) > 0.7 * len(changed)

    for value in (*values, *changed):
        assert made.domain.holds(value)
        given = made.subject.given(value)
        assert "$" not in repr(list(map(list, given["feed"])))
        again = made.subject.read_inputs(to_stored(given), PLACE)
        assert made.domain.holds(again)
        assert made.form.write(made.subject.given(again)["feed"]) == made.form.write(given["feed"])


def test_a_trailer_stays_right_as_the_details_shrink():
    made = Feed(UNDER_AN_FD, feed())

    def shows(value):
        return is_balanced(value["feed"]) and any(each.get("d_amount", 0) > 5 for each in value["feed"])

    start = max(filter(shows, made.drawn()), key=lambda value: len(value["feed"]))
    assert to_stored(made.subject.given(shrink(made.domain, start, shows))["feed"]) == [
        {"hdr": {"h_date": 0, "filler_1": "H"}},
        {"kind": "D", "d_name": "", "d_amount": "5.01"},
        {"trl": {"t_kind": "T", "t_count": 1, "t_total": "5.01"}},
    ]


def test_a_total_takes_only_what_the_program_adds_to_it():
    source = job(
        f"01 DET. 10 KIND PIC X. 10 SIDE PIC X. {DETAIL}\n01 TRL. 10 T-KIND PIC X. {TRAILER}",
        """ADD 1 TO HOW-MANY
        IF KIND = "9" IF T-COUNT + 1 NOT = HOW-MANY OR TOTAL NOT = T-TOTAL DISPLAY "OUT" END-IF
        ELSE IF SIDE = "C" SUBTRACT D-AMOUNT FROM TOTAL ELSE ADD D-AMOUNT TO TOTAL END-IF END-IF""",
    )
    made = Feed(source, feed(', properties = { side = { enum = ["C", "D"] } }'))
    files = [each["feed"] for each in made.drawn() if len(each["feed"]) > 2]

    def is_right(*records):
        *details, last = map(fields, records)
        total = sum(each.get("d_amount", 0) * (-1 if each.get("side") == "C" else 1) for each in details)
        return (last.get("t_count"), last.get("t_total")) == (len(details), total)

    assert sum(is_right(*each) for each in files) > len(files) / 2


def test_the_manifest_narrows_each_layout_and_sorts_the_details():
    narrowing = ', properties = { kind = { enum = ["D", "T"] }, trl = { properties = { t_count = { maximum = 3 } } } }'
    made = Feed(UNDER_AN_FD, feed(narrowing, ', sortBy = "d_name"'))
    files = [list(map(fields, each["feed"])) for each in made.drawn()]
    assert {record.get("kind") or record["t_kind"] for file in files for record in file} == {"D", "T"}
    assert max(record.get("t_count", 0) for file in files for record in file) == 3
    for names in ([record["d_name"] for record in file if "d_name" in record] for file in files):
        assert names == sorted(names)


def test_a_case_in_the_first_layout_alone_keeps_its_bytes():
    made = Feed(REDEFINED, feed())
    inputs = made.subject.read_inputs({"feed": [{"kind": 2, "body": "not packed"}]}, PLACE)
    assert made.form.write(made.subject.given(inputs)["feed"]) == b"2not packed"
    with pytest.raises(BundleError, match=r"feed\[0\].opening.h_date"):
        made.subject.read_inputs({"feed": [{"kind": 1, "opening": {"h_date": "soon"}}]}, PLACE)


NUMBERS = """01 DET. 05 AGE PIC 99. 05 AGE-X REDEFINES AGE PIC XX.
05 BORN. 10 YY PIC 99. 10 MM PIC 99. 05 PAY PIC 9(3) COMP-3."""


@pytest.mark.parametrize(
    ("statement", "blank"),
    [
        ("IF AGE > 5 AND BORN = ZERO CONTINUE END-IF", set()),
        ("IF PAY NOT NUMERIC CONTINUE END-IF", {"pay"}),
        ("IF AGE-X = SPACES CONTINUE END-IF", {"age"}),
        ("IF BORN NUMERIC CONTINUE END-IF", {"yy", "mm"}),
        ("IF BORN = SPACES CONTINUE END-IF", {"born"}),
        ("MOVE MM TO COPIED IF IS-MISSING CONTINUE END-IF", {"mm"}),
    ],
)
def test_a_number_is_blank_only_where_the_program_tests_it(statement, blank):
    source = job(NUMBERS, statement, data="01 COPIED PIC XX. 88 IS-MISSING VALUE SPACES.")
    made = Feed(source, feed())
    assert made.unusual_fields() == {(name, "blank-numbers") for name in blank}
    assert not any("age_x" in record for value in made.drawn(30) for record in value["feed"])


def test_what_is_ruled_out_is_not_made_and_still_runs():
    source = job("01 DET. 05 AGE PIC 99. 05 FILLER PIC XX.", "IF AGE NUMERIC CONTINUE END-IF")
    assert Feed(source, feed()).unusual_fields() == {("age", "blank-numbers"), ("filler_1", "filler")}
    assert not Feed(source, feed(more='files.feed.modern.organization = "jsonl"')).unusual_fields()
    made = Feed(source, feed(more='never = ["filler", "blank-numbers"]'))
    assert not made.unusual_fields()
    stored = {"feed": [{"age": "", "filler_1": "ab"}, {"age": 7}]}
    given = made.subject.given(made.subject.read_inputs(stored, PLACE))
    assert (made.form.write(given["feed"]), to_stored(given)) == (b"  ab07  ", stored)


def test_a_written_record_is_decoded_by_the_layout_that_its_code_is_set_with():
    source = program(
        "JOB",
        """OPEN OUTPUT FEED MOVE 1 TO H-DATE MOVE "H" TO KIND WRITE DET
        MOVE "D" TO KIND MOVE 2 TO D-AMOUNT WRITE DET""",
        select=SELECT,
        fd=f"FD FEED. 01 DET. 05 KIND PIC X. 05 OPENING. {HEADER} 05 ITEM REDEFINES OPENING. {DETAIL}",
    )
    assert Feed(source, feed()).form.read(b"H20240229Dabc\x00\x12\x5c  ") == [
        {"kind": "H", "opening": {"h_date": 20240229}},
        {"kind": "D", "item": {"d_name": "abc", "d_amount": Decimal("1.25")}, "filler_1": ""},
    ]


BALANCING = """
    data, count, total = open("feed", "rb").read(), 0, 0
    def packed(field):
        return int(field.hex()[:-1]) * (-1 if field.hex()[-1] == "d" else 1)
    while data:
        size = int.from_bytes(data[:2], "big")
        record, data = data[4 : 4 + size], data[4 + size :]
        if record[:1] == b"H":
            print(record[1:9].decode())
        elif record[:1] == b"D":
            count, total = count + 1, total + packed(record[4:7])
        elif record[:1] == b"T":
            print("BALANCED" if (int(record[1:5]), packed(record[5:11])) == (count, total) else "OUT")
        else:
            print("?")
"""


def test_a_fault_behind_a_right_trailer_is_found_with_no_manifest_and_exported(bundle):
    bundle.write({"legacy/JOB.cbl": UNDER_AN_FD, "modern/job.py": BALANCING})
    bundle.verify("--cases", "150", "--jobs", "1").passes()
    suite = bundle.write({"modernize.toml": cobol_manifest(feed())})._run("export", bundle.folder, "--cases", "40")
    assert suite.code == 0, suite.output
    assert "'trl'" in (bundle.folder / "exported_tests/test_op.py").read_text().replace('"', "'")
    assert pytest.main(["-q", "-p", "no:cacheprovider", str(bundle.folder / "exported_tests")]) == 0

    (bundle.folder / "modernize.toml").unlink()
    bundle.edit("modern/job.py", "total + packed(record[4:7])", "total + packed(record[4:7]) * (count < 2)")
    finding = bundle.verify("--cases", "100", "--jobs", "1", "--fail-fast").finding
    *details, trailer = next(iter(finding["case"]["inputs"].values()))
    assert (len(details), fields(trailer)["t_count"], fields(trailer)["t_total"]) == (3, 3, "0.01")


QUOTE = program(
    "QUOTE",
    'IF KIND = "C" COMPUTE FEE = SEATS * 2 ELSE IF KIND = "H" COMPUTE FEE = ROOMS + FLOORS ELSE MOVE 0 TO FEE.\nGOBACK',
    linkage="""01 RISK. 05 KIND PIC X. 05 FILLER PIC X. 05 BODY PIC X(4).
    05 CAR REDEFINES BODY. 10 SEATS PIC 99. 05 HOUSE REDEFINES BODY. 10 ROOMS PIC 99. 10 FLOORS PIC 99.
    01 FEE PIC 999.""",
    using="RISK FEE",
)
BY_TEXT = """
    def fee(kind, body):
        return int(body[:2]) * 2 if kind == "C" else int(body[:2]) + int(body[2:]) if kind == "H" else 0
    def quote(risk):
        return fee(**risk)
"""
BY_NAME = """
    def quote(risk):
        if risk["kind"] == "C":
            return risk["car"]["seats"] * 2
        return risk["house"]["rooms"] + risk["house"]["floors"] if risk["kind"] == "H" else 0
"""
BY_FIELD = """
    def quote(kind: str, seats: int, rooms: int, floors: int) -> int:
        return seats * 2 if kind == "C" else rooms + floors if kind == "H" else 0
"""
CALL = 'legacy.call = "QUOTE"\nmodern.call = "quote.py:quote"\ninputs.risk = { record = "RISK" }'


@pytest.mark.parametrize(("port", "operation"), [(BY_TEXT, CALL), (BY_NAME, CALL), (BY_FIELD, None)], ids=range(3))
def test_a_port_takes_a_redefined_argument_as_its_text_or_by_name(bundle, port, operation):
    bundle.write({"legacy/QUOTE.cbl": QUOTE, "modern/quote.py": port})
    if operation:
        bundle.write({"modernize.toml": cobol_manifest(operation)})
    bundle.verify("--cases", "60", "--jobs", "1").passes()
    bundle.edit("modern/quote.py", " + ", " | ")
    risk = bundle.verify("--cases", "60", "--jobs", "1", "--fail-fast").finding["case"]["inputs"]["risk"]
    assert risk == {"kind": "H", "house": {"rooms": 1, "floors": 1}}


def test_rules_are_read_for_each_layout_and_hold(bundle):
    bundle.write({"legacy/QUOTE.cbl": QUOTE, "modern/quote.py": BY_NAME, "modernize.toml": cobol_manifest(CALL)})
    extracted = bundle._run("spec", "extract", bundle.folder)
    assert extracted.code == 0, extracted.output
    assert "risk.house.rooms + risk.house.floors" in (bundle.folder / "bsg.json").read_text()
    bundle.verify("--cases", "60", "--jobs", "1").passes()


def test_a_data_model_has_the_first_description_and_may_have_the_others():
    models = DataModels()
    models.add("Feed", Feed(REDEFINED, feed()).domain.fields)
    source = models.source()
    assert "    body: Annotated[str" in source
    assert "    opening: FeedFeedItemOpening | None = None" in source
    assert "$" not in source


SORTING = """
    data = open("feed", "rb").read()
    records = sorted(data[at : at + 3] for at in range(0, len(data), 3))
    open("copy", "wb").write(b"".join(records))
"""


def test_a_port_that_sorts_its_input_is_one_finding_whichever_field_shows_it(bundle):
    source = program(
        "JOB",
        READ_ALL.format(into="").replace("OPEN", "OPEN OUTPUT OUT").replace("CLOSE", "CLOSE OUT")
        + "WRITE ONE-OUT FROM DET",
        select=f'{SELECT} SELECT OUT ASSIGN TO "copy".',
        fd="FD FEED. 01 DET. 05 A PIC 9. 05 B PIC 99.\nFD OUT. 01 ONE-OUT. 05 A PIC 9. 05 B PIC 99.",
        data=SUMS,
    )
    bundle.write({"legacy/JOB.cbl": source, "modern/job.py": SORTING, "modernize.toml": cobol_manifest(feed())})
    finding = bundle.verify("--cases", "80", "--jobs", "1").finding
    assert "takes the items of feed in an order of its own" in " ".join(finding["notes"])


def test_a_port_that_sorts_one_list_does_not_hide_a_fault_with_the_same_symptom(bundle):
    manifest = """
        version = 1
        legacy.runtime = "python3.12"
        modern.runtime = "python3.12"
        [operations.post]
        call = "post.py:post"
        inputs.balances = { type = "array", maxItems = 4, items = { type = "integer", minimum = 1, maximum = 9 } }
        inputs.fee = { type = "integer", minimum = 0, maximum = 9 }
    """
    source = "def post(balances, fee):\n    return 500 + {} + sum(at * each for at, each in enumerate({}))\n"
    bundle.write(
        {
            "legacy/post.py": source.format("fee", "balances"),
            "modern/post.py": source.format("2 * fee", "sorted(balances)"),
            "modernize.toml": manifest,
            "cases/1.json": '{"operation": "post", "inputs": {"balances": [2, 1], "fee": 0}}',
        }
    )
    findings = bundle.verify("--cases", "40", "--jobs", "1").findings
    assert sorted("an order of its own" in " ".join(each["notes"]) for each in findings) == [False, True]
