"""A COBOL process that is restored after each case gives the traces of a fresh one."""

import re
from contextlib import contextmanager
from random import Random

import pytest
from cobol.bundles import cobol_manifest, program
from support import Bundle

from modernize.formats.bundle import Bundle as OpenedBundle
from modernize.formats.values import to_stored
from modernize.sandboxes.bindings.driver import FRESH, Step
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.session import RunMode, Session
from modernize.sandboxes.side import Side

WARMEST = 9

# Each case first shows all the state, and then changes one kind of it.
SHOWS = """
CALL "C$GETPID" MOVE RETURN-CODE TO PID MOVE 0 TO RETURN-CODE
DISPLAY "pid " PID UPON SYSERR
DISPLAY "exception " FUNCTION EXCEPTION-STATUS
DISPLAY "storage " COUNTER " " SHARED " " AFTER-TABLE " " BIG-BYTE (1) BIG-BYTE (999999)
CALL "COUNTS" CALL CALLED-NAME
COMPUTE FRACTION = FUNCTION RANDOM DISPLAY "random " FRACTION
IF SWITCH-IS-ON DISPLAY "switch on" END-IF
PERFORM ALTERED THRU ALTERED-END
ACCEPT TEXT-LINE FROM ENVIRONMENT "LEFT" DISPLAY "environment " TEXT-LINE
ACCEPT TEXT-LINE FROM ENVIRONMENT "HOME" DISPLAY "home " TEXT-LINE
DISPLAY "date " FUNCTION CURRENT-DATE (1:14)
CALL "CBL_GET_CURRENT_DIR" USING BY VALUE 0 BY VALUE 20 BY REFERENCE TEXT-LINE DISPLAY "folder " TEXT-LINE
OPEN INPUT LOG-FILE DISPLAY "file " LOG-STATUS
ACCEPT KIND
"""
UNDONE = {
    "nothing": "CONTINUE",
    "storage": 'ADD 1 TO COUNTER SHARED MOVE ALL "x" TO BIG',
    "called": 'CALL "COUNTS" CALL "COUNTS"',
    "cancel": 'CANCEL "COUNTS" CALL "COUNTS"',
    "alter": "ALTER ALTERED TO PROCEED TO SECOND-WAY",
    "switch": "SET FIRST-SWITCH TO ON",
    "environment": 'SET ENVIRONMENT "LEFT" TO "behind" SET ENVIRONMENT "HOME" TO "/else"',
    "setting": 'SET ENVIRONMENT "COB_CURRENT_DATE" TO "2001/02/03 04:05:06"',
    "exception": "DIVIDE ZERO-VALUE INTO COUNTER",
    "seed": "COMPUTE FRACTION = FUNCTION RANDOM (7) COMPUTE FRACTION = FUNCTION RANDOM DISPLAY FRACTION",
    "open-file": 'OPEN OUTPUT LOG-FILE WRITE LOG-LINE FROM "unclosed"',
    "descriptor": 'CALL "CBL_CREATE_FILE" USING "raw" 2 0 0 HANDLE-BYTES DISPLAY FUNCTION ORD (HANDLE-BYTES (1:1)) '
    "UPON SYSERR",
    "end-of-input": "PERFORM 4 TIMES ACCEPT TEXT-LINE DISPLAY TEXT-LINE END-PERFORM",
    "half-a-line": 'DISPLAY "no end" WITH NO ADVANCING',
    "heap": "PERFORM 300 TIMES ALLOCATE 9000 CHARACTERS RETURNING PLACE END-PERFORM "
    "ALLOCATE 50000000 CHARACTERS RETURNING PLACE",
    "deep-stop": 'CALL "STOPS"',
    "return-code": "MOVE 300 TO RETURN-CODE",
    "no-such-program": "CALL KIND",
    "crash": 'SET ADDRESS OF NOWHERE TO NULL MOVE "x" TO NOWHERE',
    "abend": 'CALL "CEE3ABD" USING ABEND-CODE ABEND-CODE',
    "past-a-table": 'MOVE 5 TO POSITION-IN-TABLE MOVE "!" TO SLOT (POSITION-IN-TABLE)',
}
NOT_UNDONE = {
    "folder": 'CALL "CBL_CHANGE_DIR" USING "/tmp"',
    "command": 'CALL "SYSTEM" USING "echo from a shell"',
    "mask": 'CALL "umask" USING BY VALUE 63',
    "closed-output": 'CALL "close" USING BY VALUE 1',
    "signal": 'CALL "abort"',
}
DATA = """
01 KIND PIC X(20). 01 PID PIC 9(9). 01 COUNTER PIC 9 VALUE 1. 01 ZERO-VALUE PIC 9 VALUE 0. 01 SHARED PIC 9 EXTERNAL.
01 TEXT-LINE PIC X(20). 01 LOG-STATUS PIC XX. 01 FRACTION PIC V9(9). 01 PLACE USAGE POINTER. 01 HANDLE-BYTES PIC X(4).
01 CALLED-NAME PIC X(6) VALUE "COUNTS". 01 ABEND-CODE PIC S9(9) COMP VALUE 7.
01 POSITION-IN-TABLE PIC 9. 01 SLOTS. 05 SLOT PIC X OCCURS 4. 05 AFTER-TABLE PIC X VALUE "-".
01 BIG. 05 BIG-BYTE PIC X OCCURS 999999.
"""
PARAGRAPHS = """
ALTERED. GO TO FIRST-WAY.
FIRST-WAY. DISPLAY "first way" GO TO ALTERED-END.
SECOND-WAY. DISPLAY "second way".
ALTERED-END. EXIT
"""
SWITCH = "CONFIGURATION SECTION.\nSPECIAL-NAMES. SWITCH-1 IS FIRST-SWITCH ON STATUS IS SWITCH-IS-ON.\nINPUT-OUTPUT"
OPERATION = r"""
legacy.program = "MAIN.cbl"
modern.program = "port.py"
stdin = "{{ kind }}\nunread\n"
inputs.kind.type = "string"
"""


@contextmanager
def legacy_session(bundle):
    opened = OpenedBundle(bundle.folder)
    side = Side(opened, "legacy", list(opened.operations.values()))
    backend = open_backend(bundle.sandbox, lambda task, line: None)
    try:
        side.build(backend)
        for operation in opened.operations.values():
            side.bind(operation, side.layouts(operation))
        yield Session(side)
    finally:
        backend.close()


@pytest.fixture(scope="module")
def session(tmp_path_factory, any_sandbox):
    changes = "\n".join(f'WHEN "{kind}"\n{statements}' for kind, statements in (UNDONE | NOT_UNDONE).items())
    main = program(
        "MAIN",
        f"{SHOWS}EVALUATE KIND\n{changes}\nEND-EVALUATE\nSTOP RUN.{PARAGRAPHS}",
        data=DATA,
        select='SELECT LOG-FILE ASSIGN "log" LINE SEQUENTIAL FILE STATUS LOG-STATUS.',
        fd="FD LOG-FILE. 01 LOG-LINE PIC X(20).",
        linkage="01 NOWHERE PIC X.",
    )
    counters = "01 TOTAL PIC 9 VALUE 0.\nLOCAL-STORAGE SECTION. 01 OWN PIC 9 VALUE 0."
    # With arguments, libcob starts in each case.
    with_arguments = f'[operations.with_arguments]\n{OPERATION}argv = ["word"]'
    files = {
        "modernize.toml": cobol_manifest(OPERATION, more=with_arguments),
        "legacy/MAIN.cbl": main.replace("INPUT-OUTPUT", SWITCH),
        "legacy/COUNTS.cbl": program("COUNTS", 'ADD 1 TO TOTAL OWN DISPLAY "called " TOTAL OWN GOBACK', data=counters),
        "legacy/STOPS.cbl": program("STOPS", 'CALL "COUNTS" STOP RUN RETURNING 3'),
        "modern/port.py": "",
    }
    with legacy_session(Bundle(tmp_path_factory.mktemp("reuse"), any_sandbox).write(files)) as opened:
        yield opened


def run(session, step, warmth):
    """What the case showed, and the process that it ran in."""
    [[trace]] = session.run([[step]], RunMode(warmth))
    pid = re.search(r"pid (\d+)", trace.channels.pop("stderr"))[1]
    return (trace.outcome, to_stored(trace.channels)), pid


@pytest.mark.parametrize("operation", ["op", "with_arguments"])
def test_one_process_serves_every_case_whose_changes_can_be_undone(session, operation):
    kinds = [*UNDONE] * 3
    Random(0).shuffle(kinds)
    steps = [Step(operation, {"kind": kind}, after_days=number % 2) for number, kind in enumerate(kinds)]
    fresh = [run(session, step, FRESH)[0] for step in steps]
    warm, pids = zip(*(run(session, step, WARMEST) for step in steps), strict=True)
    assert list(warm) == fresh
    assert len(set(pids)) == 1
    assert {channels["exit"] for _, channels in warm} >= {0, 1, 3, 300 % 256}


@pytest.mark.parametrize("kind", NOT_UNDONE)
def test_a_case_that_cannot_be_undone_is_the_last_of_its_process(session, kind):
    spoiling, next_one = Step("op", {"kind": kind}), Step("op", {"kind": "open-file"})
    # So many cases make the host start a new worker afterwards, where fewer would make it fork for each.
    assert len({run(session, next_one, WARMEST)[1] for _ in range(25)}) == 1
    (spoilt, spoilt_pid), (after, pid) = run(session, spoiling, WARMEST), run(session, next_one, WARMEST)
    assert (spoilt, after) == (run(session, spoiling, FRESH)[0], run(session, next_one, FRESH)[0])
    assert pid != spoilt_pid


def test_a_program_that_spoils_every_process_gets_a_fork_for_each_case(session):
    step = Step("with_arguments", {"kind": "folder"})
    warm, pids = zip(*(run(session, step, WARMEST) for _ in range(5)), strict=True)
    assert list(warm) == [run(session, step, FRESH)[0]] * 5
    assert [int(pid) - int(pids[2]) for pid in pids[2:]] == [0, 1, 2]


def test_indexed_files_are_loaded_and_unloaded_in_the_same_process(bundle, indexed_files):
    statements = """
    CALL "C$GETPID" MOVE RETURN-CODE TO PID DISPLAY "pid " PID UPON SYSERR MOVE 0 TO RETURN-CODE
    OPEN I-O STOCK ACCEPT PART READ STOCK INVALID KEY MOVE 0 TO AMOUNT WRITE ITEM END-READ
    ADD 1 TO AMOUNT REWRITE ITEM IF PART = 2 CLOSE STOCK END-IF
    IF PART = 4 CALL "CBL_CHANGE_DIR" USING "." END-IF STOP RUN
    """
    source = program(
        "MAIN",
        statements,
        data="01 PID PIC 9(9).",
        select='SELECT STOCK ASSIGN "STOCK" ORGANIZATION INDEXED ACCESS RANDOM RECORD KEY PART.',
        fd="FD STOCK. 01 ITEM. 05 PART PIC 9. 05 AMOUNT PIC 9.",
    )
    operation = OPERATION + "files.STOCK.input = \"[{'part': 1, 'amount': 5}]\""
    bundle.write({"modernize.toml": cobol_manifest(operation), "legacy/MAIN.cbl": source, "modern/port.py": ""})
    steps = [Step("op", {"kind": kind}) for kind in "1231234"]
    with legacy_session(bundle) as session:
        warm, pids = zip(*(run(session, step, WARMEST) for step in steps), strict=True)
        assert list(warm) == [run(session, step, FRESH)[0] for step in steps]
    assert warm[0] != warm[1]
    assert len(set(pids)) == 1


def test_an_indexed_file_leaves_the_random_numbers_alone(bundle, indexed_files):
    draw = "COMPUTE FRACTION = FUNCTION RANDOM DISPLAY FRACTION"
    source = program(
        "MAIN",
        f'ACCEPT KIND {draw}\nPERFORM 2 TIMES IF KIND = "file" OPEN OUTPUT STOCK CLOSE STOCK END-IF\n{draw} END-PERFORM',
        data="01 KIND PIC X(4). 01 FRACTION PIC V9(9).",
        select='SELECT STOCK ASSIGN "STOCK" ORGANIZATION INDEXED RECORD KEY PART.',
        fd="FD STOCK. 01 ITEM. 05 PART PIC 9.",
    )
    bundle.write({"modernize.toml": cobol_manifest(OPERATION), "legacy/MAIN.cbl": source, "modern/port.py": ""})
    cases = [[Step("op", {"kind": kind})] for kind in ("none", "file", "file")]
    with legacy_session(bundle) as session:
        runs = [run for warmth in (FRESH, 1, WARMEST) for run in session.run(cases, RunMode(warmth))]
    [printed] = {trace.channels["stdout"] for [trace] in runs}
    assert len(set(printed.split())) == 3
