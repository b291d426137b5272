"""Injected I/O errors: what COBOL sees, and that a port is judged by how it handles them, however it buffers."""

import pytest
from cobol.bundles import cobol_manifest, program

LEGACY = program(
    "COPYAMT",
    """OPEN INPUT AMOUNTS
    IF FS NOT = "00" DISPLAY "CANNOT OPEN AMOUNTS " FS PERFORM GIVE-UP END-IF
    OPEN OUTPUT DOUBLES
    IF FS NOT = "00" DISPLAY "CANNOT OPEN DOUBLES " FS PERFORM GIVE-UP END-IF
    PERFORM UNTIL FS = "10"
        READ AMOUNTS
        IF FS = "00"
            ADD 1 TO N
            DISPLAY "AMOUNT " AMOUNT
            COMPUTE DOUBLED = 2 * AMOUNT
            WRITE DOUBLE-REC
            IF FS NOT = "00" DISPLAY "CANNOT WRITE " FS PERFORM GIVE-UP END-IF
        ELSE
            IF FS NOT = "10" DISPLAY "CANNOT READ " FS PERFORM GIVE-UP END-IF
        END-IF
    END-PERFORM
    CLOSE AMOUNTS
    CLOSE DOUBLES
    IF FS NOT = "00" DISPLAY "CANNOT CLOSE " FS PERFORM GIVE-UP END-IF
    STOP RUN.
    GIVE-UP.
    DISPLAY "RECORDS READ " N
    MOVE 12 TO RETURN-CODE
    STOP RUN""",
    select="""SELECT AMOUNTS ASSIGN TO "in.dat" LINE SEQUENTIAL FILE STATUS FS.
    SELECT DOUBLES ASSIGN TO "out.dat" SEQUENTIAL FILE STATUS FS.""",
    fd="FD AMOUNTS. 01 AMOUNT-REC. 05 AMOUNT PIC 99.\nFD DOUBLES. 01 DOUBLE-REC. 05 DOUBLED PIC 999.",
    data="01 FS PIC XX. 01 N PIC 99 VALUE 0.",
)
OPERATION = """
    legacy.program = "COPYAMT.cbl"
    modern.program = "port.py"
    inputs.amounts = { type = "array", maxItems = 4, items = { record = "AMOUNT-REC" } }
    files."in.dat".input = "amounts"
"""
HANDLING = """\
import errno, sys
count = 0

def checked(message, function, *arguments):
    try:
        return function(*arguments)
    except IOError as problem:
        print("%s %d" % (message, {errno.ENOSPC: 34, errno.EACCES: 37}.get(problem.errno, 30)))
        print("RECORDS READ %02d" % count)
        sys.exit(12)

def doubled(line):
    global count
    count += 1
    print("AMOUNT " + line.strip())
    return "%03d" % (2 * int(line))

amounts = checked("CANNOT OPEN AMOUNTS", open, "in.dat")
"""
STREAMING = f"""{HANDLING}\
doubles = checked("CANNOT OPEN DOUBLES", open, "out.dat", "w")
for line in iter(lambda: checked("CANNOT READ", amounts.readline), ""):
    checked("CANNOT WRITE", doubles.write, doubled(line))
checked("CANNOT CLOSE", doubles.close)
"""
WHOLE_FILES = f"""{HANDLING}\
text = "".join(map(doubled, checked("CANNOT READ", amounts.read).splitlines()))
doubles = checked("CANNOT OPEN DOUBLES", open, "out.dat", "w")
checked("CANNOT WRITE", doubles.write, text)
checked("CANNOT CLOSE", doubles.close)
"""
SEARCH = ("--cases", "200", "--jobs", "1")


def written(bundle, port, *, legacy=LEGACY, run="[run]\nio_errors = true", modern="python3.12", operation=OPERATION):
    manifest = cobol_manifest(operation, modern=modern, more=run)
    return bundle.write({"modernize.toml": manifest, "legacy/COPYAMT.cbl": legacy, "modern/port.py": port})


def failing(**error):
    return {"operation": "op", "inputs": {"amounts": [{"amount": n} for n in (1, 2, 3)]}, "io_error": error}


@pytest.mark.parametrize("port", [STREAMING, WHOLE_FILES], ids=["streaming", "whole-files"])
def test_a_port_that_handles_errors_alike_passes_and_every_branch_counts(bundle, port):
    coverage = written(bundle, port).verify(*SEARCH).passes()["coverage"]["legacy"]
    assert (coverage["covered"], coverage["device"]) == (coverage["branches"], 0)


def test_a_swallowed_error_is_found_only_on_request_and_its_case_replays(bundle):
    swallowing = WHOLE_FILES.replace(
        'checked("CANNOT WRITE", doubles.write, text)', "try: doubles.write(text)\nexcept OSError: pass"
    )
    assert written(bundle, swallowing, run="").verify(*SEARCH).passes()["coverage"]["legacy"]["device"] > 0
    run = bundle.verify("--io-errors", *SEARCH)
    finding = run.finding
    assert "leave out `--io-errors`, or put this in [operations.op]" in " ".join(run.output.split())
    assert [need["kind"] for need in finding["needs"]] == ["io-errors"]
    assert finding["case"]["io_error"] == {"file": "out.dat", "on": "write", "nth": 1, "status": "30"}
    assert finding["case"]["inputs"] == {"amounts": [{"amount": 0}]}
    assert bundle.replay(finding["case"]).code == 1


def test_the_nth_record_fails_on_both_sides(bundle):
    run = written(bundle, STREAMING).replay(failing(file="out.dat", on="write", nth=2, status=34))
    [step] = run.replay["steps"]
    assert step["legacy"]["stdout"] == "AMOUNT 01\nAMOUNT 02\nCANNOT WRITE 34\nRECORDS READ 02\n"
    assert (run.code, step["modern"]["stdout"]) == (0, step["legacy"]["stdout"])


@pytest.mark.parametrize(
    ("port", "old", "new"),
    [
        (STREAMING, '"CANNOT READ"', '"CANNOT WRITE"'),
        (STREAMING, "problem.errno, 30", "problem.errno, 35"),
        (WHOLE_FILES, 'checked("CANNOT READ", amounts.read)', "amounts.read()"),
    ],
    ids=["message", "status", "crash"],
)
def test_another_handling_differs(bundle, port, old, new):
    assert written(bundle, port.replace(old, new)).replay(failing(file="in.dat", on="read", nth=2)).code == 1


@pytest.mark.parametrize(
    ("copy", "failing_on"),
    [
        ('shutil.copyfile("in.dat", "out.dat")', "read write"),
        ('shutil.move(shutil.copy("in.dat", "new"), "out.dat")', "write"),
        ("os.sendfile(new.fileno(), old.fileno(), 0, 99)", "read write"),
        ("os.writev(new.fileno(), [os.pread(old.fileno(), 99, 0)])", "read write"),
    ],
)
def test_an_error_reaches_a_port_however_it_copies(bundle, copy, failing_on):
    opening = 'import os, shutil\nold, new = open("in.dat"), open("out.dat", "w")\n'
    written(bundle, f"{opening}try: {copy}\nexcept OSError as problem: print(problem.errno)\n")
    for on in failing_on.split():
        run = bundle.replay(failing(file={"read": "in.dat", "write": "out.dat"}[on], on=on, status="30"))
        assert (run.code, run.replay["steps"][0]["modern"]["stdout"]) == (1, "5\n")


def test_a_message_is_needed_where_the_exit_code_tells_nothing(bundle):
    legacy, port = LEGACY.replace("MOVE 12", "MOVE 0"), WHOLE_FILES.replace("exit(12)", "exit(0)")
    case = failing(file="in.dat", on="read", nth=3)
    assert written(bundle, port, legacy=legacy).replay(case).code == 0
    bundle.edit("modern/port.py", 'print("%s %d" %', 'str("%s %d" %')
    assert bundle.replay(case).code == 1


def test_a_legacy_side_that_would_never_end_is_no_fault_of_the_port(bundle):
    legacy = LEGACY.replace("FS PERFORM GIVE-UP", "FS")
    run = written(bundle, STREAMING, legacy=legacy).replay(failing(file="in.dat", on="open"))
    assert (run.code, "Hidden by built-in: io-error-never-ends" in run.replay["notes"]) == (0, True)


def test_a_port_that_no_error_reaches_does_not_pass(bundle):
    port = STREAMING.replace("open,", "_io.open,").replace("import errno", "import _io, errno")
    written(bundle, port).verify(*SEARCH).refuses("met none of the I/O errors", code=3)


def test_what_cannot_be_injected_is_refused(bundle):
    command = OPERATION.replace('modern.program = "port.py"', 'modern.command = ["python3", "port.py"]')
    written(bundle, STREAMING, operation=command).verify(*SEARCH).refuses("into the modern side", "io_errors = false")
    written(bundle, STREAMING, run="").replay(failing(file="inn.dat", on="read")).refuses("inn.dat", "in.dat")
    bundle.replay(failing(file="in.dat", on="seek")).refuses("io_error.on")


KEYED = program(
    "KEYED",
    """DECLARATIVES.
    ERRORS SECTION. USE AFTER ERROR PROCEDURE ON STOCK.
    SHOW. DISPLAY "ERROR " FS.
    END DECLARATIVES.
    MAIN SECTION.
    OPEN I-O STOCK
    MOVE 1 TO PART
    START STOCK KEY >= PART INVALID KEY DISPLAY "NONE" END-START
    IF FS = "30" DISPLAY "START" END-IF
    READ STOCK NEXT AT END STOP RUN END-READ
    IF FS = "30" DISPLAY "NEXT" END-IF
    READ STOCK INVALID KEY STOP RUN END-READ
    IF FS = "30" DISPLAY "READ" END-IF
    REWRITE STOCK-REC INVALID KEY DISPLAY "GONE" END-REWRITE
    IF FS = "30" DISPLAY "REWRITE" END-IF
    DELETE STOCK
    IF FS = "91" DISPLAY "DELETE" END-IF
    CLOSE STOCK
    IF FS = "30" DISPLAY "CLOSE" END-IF
    STOP RUN""",
    select='SELECT STOCK ASSIGN TO "/old/stock" INDEXED ACCESS DYNAMIC RECORD KEY PART FILE STATUS FS.',
    fd="FD STOCK. 01 STOCK-REC. 05 PART PIC 9. 05 PRICE PIC 9(4).",
    data="01 FS PIC XX.",
)


def test_every_statement_on_a_keyed_file_can_fail_in_a_cobol_port_too(bundle):
    operation = """
        program = "KEYED.cbl"
        io_errors = true
        inputs.stock = { type = "array", maxItems = 2, items = { record = "STOCK-REC" } }
        files."old/stock".input = "stock"
    """
    manifest = cobol_manifest(operation, modern="gnucobol")
    bundle.write({"modernize.toml": manifest, "legacy/KEYED.cbl": KEYED, "modern/KEYED.cbl": KEYED})
    report = bundle.verify("--cases", "500", "--jobs", "1").passes()
    assert [each["condition"] for each in report["unreached"] if "FS" in each["condition"]] == []
    assert not any(each["condition"].startswith("REWRITE") for each in report["unreached"])
