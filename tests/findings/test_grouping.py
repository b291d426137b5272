"""One fault is one finding, and two are two."""

import shutil
from xml.etree import ElementTree

import pytest
from support import manifest

from modernize.oracles.respelling import same_edit, time_change

DESK = """
    from datetime import datetime, timedelta

    def stamp(minutes):
        return (datetime(2024, 1, 31, 9, 30) + timedelta(minutes=minutes)).strftime("%Y-%m-%d %H:%M")

    def share(minutes):
        return 600 // (minutes + 1)

    def ticket(state, minutes):
        if state == "open":
            return {"opened": stamp(minutes)}
        if state == "shut":
            return {"log": "Shut at " + stamp(minutes)}
        return {"share": share(minutes), "fee": minutes + 3}

    def invoice(state, minutes):
        if state == "open":
            return {"due": stamp(minutes + 900)}
        return {"part": share(minutes), "tax": minutes + 4}
"""
INPUTS = """
inputs.state = { enum = ["open", "shut", "held"] }
inputs.minutes = { type = "integer", minimum = 0, maximum = 9 }
"""
ISO = ("%d %H", "%dT%H")
CRASH = ("(minutes + 1)", "(minutes + 1 - 8 * (minutes == 7))")


def desk(bundle, *edits):
    more = f'[operations.invoice]\ncall = "f.py:invoice"{INPUTS}'
    text = manifest(f'call = "f.py:ticket"{INPUTS}', more=more)
    bundle.write({"modernize.toml": text, "legacy/f.py": DESK, "modern/f.py": DESK})
    for old, new in edits:
        bundle.edit("modern/f.py", old, new)
    return bundle


def paths(finding):
    return {part["differences"][0]["path"] for part in (finding, *finding["also"])}


def test_a_time_format_is_one_finding_and_a_crash_comes_before_it(bundle):
    run = desk(bundle, ISO, CRASH).verify()
    crash, times = run.findings
    assert {"result.opened", "result.due"} <= paths(times)
    assert crash["cases"] + times["cases"] == run.report["counts"]["differing"] == 33
    assert (crash["crash"]["file"], crash["crash"]["line"], len(crash["also"])) == ("f.py", 7, 1)
    assert "the modern side fails at f.py:7: ZeroDivisionError" in crash["summary"]
    title = next(n for n, line in enumerate(run.output.splitlines()) if line.startswith(f"Finding {crash['id']}"))
    assert "fails at f.py:7" in run.output.splitlines()[title + 1]
    assert run.output.count("\nFinding ") == 2
    assert all((run.out / "findings" / f"{part['id']}.json").exists() for part in times["also"])


def test_two_faults_of_one_kind_are_two_findings(bundle):
    findings = desk(bundle, ("minutes + 3", "minutes + 5"), ("minutes + 4", "minutes + 6")).verify().findings
    assert sorted(map(sorted, map(paths, findings))) == [["result.fee"], ["result.tax"]]


def test_a_baseline_knows_each_part_and_no_new_one(bundle, tmp_path):
    own_format = ("stamp(minutes + 900)}", 'stamp(minutes + 900).replace(" ", "T")}')
    in_ticket = [(f"{text} stamp(minutes)", f'{text} stamp(minutes).replace(" ", "T")') for text in ('":', '" +')]
    run = desk(bundle, own_format, in_ticket[0]).verify()
    assert paths(run.finding) == {"result.due", "result.opened"}
    assert len(ElementTree.parse(run.out / "junit.xml").findall(".//failure")) == 2
    known = shutil.copy(run.out / "report.json", tmp_path / "known.json")
    bundle.verify("--baseline", known).passes()
    findings = bundle.edit("modern/f.py", *in_ticket[1]).verify("--baseline", known).findings
    assert [paths(each) for each in findings if not each["is_known"]] == [{"result.log"}]


ORDER = """
       IDENTIFICATION DIVISION.
       PROGRAM-ID. ORDERS.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01  QTY     PIC 9(3).
       01  PRICE   PIC 9(3).
       01  GROSS   PIC 9(4).
       01  POINTS  PIC 9(3).
       PROCEDURE DIVISION.
           ACCEPT QTY
           ACCEPT PRICE
           COMPUTE GROSS = QTY * PRICE
           COMPUTE POINTS = QTY * 7
           IF PRICE > 500
               DISPLAY "DEAR " GROSS
           ELSE
               DISPLAY "CHEAP " GROSS
           END-IF
           IF GROSS > 5000
               DISPLAY "REVIEW"
           END-IF
           DISPLAY "POINTS " POINTS
           STOP RUN.
"""
ORDER_PORT = """
    qty, price = int(input()), int(input())
    gross = qty * price
    print(f"DEAR {gross:04}" if price > 500 else f"CHEAP {gross:04}")
    if gross > 5000:
        print("REVIEW")
    print(f"POINTS {qty * 7:03}")
"""


def test_each_of_two_overflows_is_one_finding(bundle):
    operation = """
        legacy.program = "ORDER.cbl"
        modern.program = "order.py"
        stdin = "{{ qty }}\\n{{ price }}\\n"
        inputs = { qty.pic = "9(3)", price.pic = "9(3)" }
    """
    files = {"legacy/ORDER.cbl": ORDER.encode(), "modern/order.py": ORDER_PORT}
    bundle.write({"modernize.toml": manifest(operation, legacy="gnucobol"), **files})
    findings = bundle.verify("--cases", 300).findings
    assert sorted(each["suspects"][0]["line"] for each in findings) == [13, 14]
    assert any(each["also"] for each in findings)
    assert all("overflow: the legacy side" in each["diagnosis"] for each in findings)


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        (("2024-01-31 09:30:00", "1/31/24, 9:30 AM"), ("Due 2023-12-05 17:00:00.", "Due 12/5/23, 5:00 PM."), True),
        (("31/01/2024", "01/31/2024"), ("from 02/03/2024 to 04/05/2024", "from 03/02/2024 to 05/04/2024"), True),
        (("2024-01-31 09:30", "2024-01-31 10:30"), ("2024-06-01 23:30", "2024-06-02 00:30"), True),
        (("2024-01-31 09:30", "2024-01-31T09:30"), ("2024-01-31 09:30", "31 Jan 2024"), False),
        (("2024-01-30", "2024-01-31"), ("2024-03-10", "2024-03-11"), False),
        (("2024-01-31 09:30 fee 1", "2024-01-31T09:30 fee 2"), ("2024-01-31 09:30", "2024-01-31T09:30"), False),
        (("2024-01-31", "never"), ("2024-01-30", "never"), False),
    ],
)
def test_a_change_of_time_format_is_known_by_its_shape(one, other, is_same):
    assert (time_change(*one) is not None and time_change(*one) == time_change(*other)) == is_same


def test_an_edit_is_the_same_only_without_digits():
    assert same_edit("1,000.00", "1000.00") == same_edit("Net 23,400.10", "Net 23400.10") == (",", "")
    assert same_edit(1, 2) is None
