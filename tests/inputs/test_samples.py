"""Runs of bundles that have `samples/`."""

import os

import pytest
from support import wide_manifest

from modernize.engine.samples.folder import open_samples
from modernize.formats.errors import BundleError

QUICK = ("--jobs", 1, "--cases", 400)
TOTAL = """
    count = int(input())
    sizes = [int(word) for word in input().split()]
    assert count == len(sizes)
    print({})
    """


def pair(legacy, modern):
    return {"legacy/main.py": legacy, "modern/main.py": modern}


def test_with_no_manifest_a_threshold_inside_a_counted_list_is_found_and_shrunk(bundle):
    programs = pair(*(TOTAL.format(f"len(sizes) > 1 and sum(sizes) {sign} 4321") for sign in (">", ">=")))
    run = bundle.write(programs | {"samples/monday.txt": b"3\r\n10 20 30\r\n"}).verify("--fail-fast", "--jobs", 1)
    count, sizes = run.finding["stdin"].splitlines()
    assert int(count) == len(sizes.split()) <= 3 and sum(map(int, sizes.split())) == 4321 and not run.finding["needs"]
    assert "as standard input" in run.output


def test_an_input_that_the_old_code_cannot_take_is_reported_only_for_want_of_another(bundle):
    legacy = "a, b = map(int, input().split())\nprint(a // (b % 2), a > 20)"
    modern = "a, b = map(int, input().split())\nprint(a, a > {})"
    bundle.write(pair(legacy, modern.format(21)) | {"samples/one": "5 3\n"})
    finding = bundle.verify("--fail-fast", "--jobs", 1).finding
    assert finding["stdin"] == "21 1\n" and not finding["crash"]
    run = bundle.write({"modern/main.py": modern.format(20)}).verify("--jobs", 1, "--cases", 60)
    assert run.finding["crash"]["side"] == "legacy" and run.finding["cases"] > 5
    assert not run.report["counts"]["unexplained"]


def test_a_value_unlike_the_samples_is_named_and_can_be_ruled_out(bundle):
    operation = """
        program = "main.py"
        stdin = "{{ n }}\\n"
        inputs.n = { type = "integer", minimum = 1, maximum = 9, unlikeSamples = { minimum = -9 } }
        """
    bundle.write(pair("print(int(input()))", "print(abs(int(input())))") | {"modernize.toml": wide_manifest(operation)})
    finding = bundle.verify(*QUICK).finding
    assert finding["case"]["inputs"] == {"n": -1}
    [need] = finding["needs"]
    bundle.write({"modernize.toml": wide_manifest(operation, more=f"[run]\n{need['line']}")}).verify(*QUICK).passes()


DECLARED = """
    program = "main.py"
    stdin = "{{ word }}\\n"
    inputs.word = { pattern = "[a-z]{1,20}" }
    """
HASHED = "import sys, zlib\nprint(zlib.crc32(sys.stdin.buffer.read()) == {})"


def test_a_sample_that_fits_the_manifest_is_a_case_of_its_inputs(bundle):
    programs = pair(HASHED.format("zlib.crc32(b'quetzal'[::-1] + b'\\n')"), HASHED.format(-1))
    bundle.write(programs | {"modernize.toml": wide_manifest(DECLARED), "samples/op/bird": "lazteuq\n"})
    finding = bundle.verify("--fail-fast", *QUICK).finding
    assert finding["case"] == {"operation": "op", "inputs": {"word": "lazteuq"}} and finding["strategy"] == "samples"


def test_one_that_does_not_fit_runs_as_it_is_and_can_be_replayed(bundle):
    programs = pair(HASHED.format("zlib.crc32(b'Caf\\xe9\\r\\n2')"), HASHED.format(-1))
    bundle.write(programs | {"modernize.toml": wide_manifest(DECLARED), "samples/odd.txt": b"Caf\xe9\r\n2"})
    case = bundle.verify("--fail-fast", *QUICK).finding["case"]
    assert case["inputs"] == {} and case["sample"] == {"name": "samples/odd.txt", "stdin": {"$bytes": "Q2Fm6Q0KMg=="}}
    assert bundle.replay(case).code == 1


def test_a_finding_shows_the_bytes_of_a_sample_that_ran_as_it_is(bundle):
    programs = pair(HASHED.format("zlib.crc32(b'M\\xfcller\\r\\n')"), HASHED.format(-1))
    operation = DECLARED.replace('pattern = "[a-z]{1,20}"', 'type = "string"')
    bundle.write(programs | {"modernize.toml": wide_manifest(operation), "samples/a.txt": b"M\xfcller\r\n"})
    output = bundle.verify("--fail-fast", *QUICK).output
    assert 'stdin = "M\\xfcller\\r\\n"' in output and "Müller" not in output and "$bytes" not in output


def test_one_that_can_run_in_neither_way_keeps_the_run_from_passing(bundle):
    operation = DECLARED.replace("stdin =", 'modern.argv = ["{{ word }}"]\n    legacy.stdin =')
    programs = pair("print(input())", "import sys\nprint(sys.argv[1])")
    bundle.write(programs | {"modernize.toml": wide_manifest(operation), "samples/two.txt": "one\ntwo\n"})
    bundle.verify("--jobs", 1, "--cases", 20).refuses("samples/two.txt", "line 2 does not fit", code=3)


def test_a_folder_gives_its_arguments_input_and_files(bundle):
    code = """
        import json, os, sys
        rates = json.load(open(os.path.join("conf", "rates.json")))
        print(sys.argv[1], int(input()) * rates["rate"] {} 7000)
        """
    folder = {"samples/may/argv": "north", "samples/may/stdin": "1\n", "samples/may/rates.json": '{\n "rate": 35\n}'}
    run = bundle.write(pair(code.format(">"), code.format(">=")) | folder).verify("--fail-fast", "--jobs", 1)
    inputs = run.finding["case"]["inputs"]
    assert int(run.finding["stdin"]) * inputs["rates"]["rate"] == 7000


COBOL = """
    IDENTIFICATION DIVISION. PROGRAM-ID. DUES.
    ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL.
        SELECT MEMBERS ASSIGN TO "MEMBERS.DAT" ORGANIZATION LINE SEQUENTIAL.
    DATA DIVISION. FILE SECTION.
    FD MEMBERS.
    01 MEMBER. 05 NAME-OF PIC X(8). 05 DUE PIC 9(3)V99.
    WORKING-STORAGE SECTION.
    01 DONE PIC X VALUE "N".
    PROCEDURE DIVISION.
        OPEN INPUT MEMBERS
        PERFORM UNTIL DONE = "Y"
            READ MEMBERS AT END MOVE "Y" TO DONE NOT AT END DISPLAY NAME-OF END-READ
        END-PERFORM
        CLOSE MEMBERS
        STOP RUN.
    """


def test_records_are_read_by_their_layout_so_that_one_among_many_is_shrunk(bundle):
    port = """
        import zlib
        for line in open("MEMBERS.DAT"):
            print("?" if zlib.crc32(line[:8].encode()) == zlib.crc32(b"OKAFOR\\x20\\x20") else line[:8].ljust(8))
        """
    records = [f"M{number:07}00100\r\n" for number in range(300)]
    records[151] = "OKAFOR  12345\r\n"
    bundle.write({"legacy/DUES.cbl": COBOL, "modern/dues.py": port, "samples/members.dat": "".join(records).encode()})
    finding = bundle.verify("--fail-fast", *QUICK).finding
    assert finding["case"]["inputs"] == {"members": [{"name_of": "OKAFOR", "due": "0.00"}]}


def read(bundle, **options):
    folder = open_samples(bundle.folder, [], **options)
    return folder.samples({"bill": "bill"}, lambda operation, name: name == "rates.csv"), folder.private


def test_each_way_of_laying_samples_out(bundle):
    names = ["a.txt", "rates.csv", "README.md", ".DS_Store", "run/stdin", "run/in/x.dat", "BILL/b", "BILL/c/STDIN.txt"]
    bundle.write({f"samples/{name}": "x" for name in names} | {"samples/run/argv": "-n 'a b'\r\n"})
    found = {each.name: (each.operation, each.stdin, each.argv, list(each.files)) for each in read(bundle)[0]}
    assert found == {
        "samples/a.txt": (None, b"x", None, ["rates.csv"]),
        "samples/run": (None, b"x", ["-n", "a b"], ["in/x.dat"]),
        "samples/BILL/b": ("bill", b"x", None, []),
        "samples/BILL/c": ("bill", b"x", None, []),
    }


def test_private_samples_are_not_read_and_a_model_gets_none_that_git_ignores(bundle):
    bundle.write(
        {".git/HEAD": "", ".gitignore": "*.dump", "samples/a": "x", "samples/b.dump": "x", "samples/c.pem": "x"}
    )
    os.symlink("b.dump", bundle.folder / "samples/d")
    samples, private = read(bundle)
    assert [each.name for each in samples] == ["samples/a"] and len(private) == 3
    bundle.write({".gitignore": "samples/"})
    assert len(read(bundle)[0]) == 3 and read(bundle, is_for_a_model=True)[0] == []


def test_a_link_out_and_too_much_data_are_refused(bundle):
    bundle.write({"legacy/main.py": "", "samples/large": b""})
    os.truncate(bundle.folder / "samples/large", 17 * 1024**2)
    with pytest.raises(BundleError, match="over 16 MB"):
        read(bundle)
    os.symlink("../legacy/main.py", bundle.folder / "samples/code")
    with pytest.raises(BundleError, match="leads out of samples/"):
        read(bundle)


def test_a_program_that_takes_its_input_whole_is_given_some(bundle):
    code = "import sys\nprint(len(sys.stdin.buffer.read(){}))"
    run = bundle.write(pair(code.format(""), code.format(".strip()"))).verify("--fail-fast", *QUICK)
    assert run.finding["case"]["inputs"]["text"].isspace()
    assert bundle.replay({"operation": "main", "inputs": {}}).code == 0


SALES = """
       IDENTIFICATION DIVISION.
       PROGRAM-ID. SALES.
       ENVIRONMENT DIVISION.
       INPUT-OUTPUT SECTION.
       FILE-CONTROL.
           SELECT IN-FILE ASSIGN TO "in.txt"
               ORGANIZATION LINE SEQUENTIAL.
       DATA DIVISION.
       FILE SECTION.
       FD IN-FILE.
       01 IN-LINE PIC X(10).
       WORKING-STORAGE SECTION.
       01 ENTRY-REC.
          05 KIND PIC X.
          05 BODY PIC X(5).
          05 SALE REDEFINES BODY.
             10 QTY PIC 9(5).
          05 REFUND REDEFINES BODY.
             10 AMOUNT PIC 9(3)V99.
       PROCEDURE DIVISION.
           OPEN INPUT IN-FILE
           READ IN-FILE INTO ENTRY-REC AT END STOP RUN END-READ
           EVALUATE KIND
             WHEN "S" IF QTY = {} DISPLAY "HIT" END-IF
             WHEN "R" DISPLAY AMOUNT
           END-EVALUATE
           CLOSE IN-FILE
           STOP RUN.
"""


def test_a_case_stored_against_a_template_opens_where_the_guess_has_records(bundle):
    programs = {"legacy/sales.cob": SALES.format(48213).encode(), "modern/sales.cob": SALES.format(5).encode()}
    case = {"operation": "sales", "inputs": {"file": [{"kind": "S", "body": "48213"}]}}
    run = bundle.write(programs).replay(case)
    assert run.code == 1 and "HIT" in run.output
