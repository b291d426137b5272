"""Probes in COBOL: they change nothing, and record the right branches and operands."""

import pytest
from cobol.bundles import cobol_manifest, program
from support import run_with_and_without_probes

from modernize.formats.probes import Record, Seen
from modernize.formats.values import to_stored
from modernize.sandboxes.bindings.driver import Step

OPERATION = """
    legacy.call = "MAIN"
    modern.call = "port.py:main"
    args = ["n", "word"]
    inputs = { n = { pic = "S9(3)" }, word = { pic = "X(6)" } }
"""


def main(statements, **parts):
    linkage = f"01 N PIC S9(3). 88 SMALL VALUE 1 THRU 3, 7. 01 WORD PIC X(6). {parts.pop('linkage', '')}"
    return program("MAIN", statements, linkage=linkage, using="N WORD", **parts)


class Probing:
    """Runs each case with and without probes, and requires equal traces."""

    def __init__(self, bundle, source, cases, *, files=None, flags=(), left_out=0, keys=""):
        manifest = cobol_manifest(OPERATION, legacy=f"{keys}\nflags = {['-free', *flags]}")
        bundle.write({"modernize.toml": manifest, "legacy/MAIN.cbl": source, "modern/port.py": "", **(files or {})})
        self.lines = source.splitlines()
        steps = [Step("op", {"n": n, "word": word}) for n, word in cases]
        self.map, pairs = run_with_and_without_probes(bundle, "legacy", steps)
        assert len(self.map.left_out) == left_out, self.map.left_out
        for plain, probed in pairs:
            assert (to_stored(probed.channels), probed.outcome) == (to_stored(plain.channels), plain.outcome)
        self.traces = [plain for plain, _ in pairs]
        self.records = [Record().read(probed.probes, self.map) for _, probed in pairs]

    def arms(self, case, text):
        """How often each arm was taken, of the branches on the line that holds the text."""
        (line,) = (number for number, each in enumerate(self.lines, 1) if text in each)
        taken = ((self.map.branches[number], count) for number, count in self.records[case].branches.items())
        return {each.arm: count for each, count in taken if (each.file, each.line) == ("MAIN.cbl", line)}

    def operands(self, case, text):
        record = self.records[case]
        found = [*record.numbers, *record.texts]
        return [(Seen(flags), *pair) for number, flags, *pair in found if self.map.comparisons[number].text == text]

    def missed(self):
        taken = {number for record in self.records for number in record.branches}
        return [(each.condition, each.arm) for n, each in enumerate(self.map.branches) if n not in taken]


CONTROL = main(
    """START-HERE.
    IF N > 0 IF N > 5 DISPLAY "big" ELSE DISPLAY "dangling".
    IF N = 1 OR 2 OR > 8 AND NOT 10 THEN NEXT SENTENCE END-IF DISPLAY "not skipped".
    IF NOT (SMALL OR N IS NEGATIVE) AND WORD(1:2) NOT EQUAL TO "GO" DISPLAY "other" END-IF
    IF WORD IS ALPHABETIC AND (N + 1) * 2 GREATER THAN OR EQUAL TO 8 DISPLAY "letters" END-IF
    EVALUATE N ALSO TRUE
      WHEN 1 THRU 2 ALSO WORD = "GOLD" DISPLAY "a"
      WHEN 3 ALSO ANY
      WHEN > 8 ALSO ANY EVALUATE WORD WHEN SPACES DISPLAY "b" WHEN OTHER DISPLAY "c"
      WHEN NOT 0 ALSO ANY DISPLAY "d"
    END-EVALUATE
    PERFORM COUNTING THRU COUNTED VARYING I FROM 1 BY 1 UNTIL I > N
    PERFORM WITH TEST AFTER VARYING J FROM 1 BY 1 UNTIL J >= 3
      IF J = N EXIT PERFORM END-IF
      IF J = 1 EXIT PERFORM CYCLE END-IF DISPLAY J
    END-PERFORM
    PERFORM VARYING I FROM 1 BY 1 UNTIL I > 2 AFTER J FROM I BY 1 UNTIL J > 2 DISPLAY I J END-PERFORM
    PERFORM 2 TIMES ADD 1 TO TOTAL END-PERFORM
    SET IX TO 1 SEARCH ROW
      WHEN CODE-OF(IX) = WORD DISPLAY "found"
    END-SEARCH
    SEARCH ALL ROW AT END DISPLAY "none" WHEN CODE-OF(IX) = WORD DISPLAY "also found".
    COPY Choice.
    GO TO ONE TWO DEPENDING ON N.
    DISPLAY "neither".
    ONE. DISPLAY "one".
    TWO. DISPLAY TOTAL GOBACK.
    COUNTING. ADD I TO TOTAL.
    COUNTED. EXIT""",
    data="""01 I PIC 99. 01 J PIC 99. 01 TOTAL PIC 9(4) VALUE 0. 01 CODES VALUE "GOLD  IRON  TIN   ".
    05 ROW OCCURS 3 ASCENDING KEY CODE-OF INDEXED BY IX. 10 CODE-OF PIC X(6).""",
)


@pytest.mark.parametrize("flags", [[], ["-std=ibm", "-debug"]])
def test_each_way_through_the_control_statements_is_a_branch(bundle, flags):
    cases = [(2, "GOLD"), (0, "x1"), (3, ""), (9, "TIN"), (1, "GO"), (6, "ab"), (-4, "IRON")]
    copybook = {"legacy/copy/CHOICE.cpy": '*> A comment.\nIF N = 9\n DISPLAY "nine"\nEND-IF\n'}
    run = Probing(bundle, CONTROL, cases, files=copybook, flags=flags)
    assert run.missed() == []
    assert run.arms(0, "dangling") == {"true": 1, "false": 1}
    assert run.arms(1, "EVALUATE N") == {"WHEN OTHER": 1}
    assert run.arms(2, "WHEN 3") == {"WHEN 3 ALSO ANY WHEN > 8 ALSO ANY": 1}
    assert run.arms(2, "THRU COUNTED") == {"false": 3, "true": 1}
    assert [run.arms(case, "TEST AFTER") for case in (1, 0, 4)] == [{"false": 2, "true": 1}, {"false": 1}, {}]
    assert run.arms(1, "SET IX") == {"AT END": 1}
    assert [run.arms(case, "DEPENDING") for case in (0, 1)] == [{"2: TWO": 1}, {"out of range": 1}]
    copied = [(each.file, each.line, each.body) for each in run.map.branches if each.condition == "N = 9"]
    assert copied == [("copy/CHOICE.cpy", 2, (3, 3)), ("copy/CHOICE.cpy", 2, None)]
    assert run.operands(5, "N > 10") == [(Seen.BELOW, 6, 10)]
    assert run.operands(5, "N <= 3") == [(Seen.ABOVE, 6, 3)]
    assert run.operands(5, "N = 7") == [(Seen.BELOW, 6, 7)]
    assert run.operands(5, "(N + 1) * 2 >= 8") == [(Seen.ABOVE, 14, 8)]
    assert run.operands(0, 'WORD(1:2) <> "GO"') == [(Seen.EQUAL, b"GO", b"GO")]
    assert run.operands(2, "I > N") == [(Seen.BELOW | Seen.EQUAL | Seen.ABOVE, 2, 3)]
    assert {right for _, _, right in run.operands(5, "CODE-OF(IX) = WORD")} == {b"GOLD", b"IRON", b"TIN"}


def test_arithmetic_is_measured_against_what_its_target_holds(bundle):
    source = main(
        """COMPUTE FEE ROUNDED = N * RATE / 3
        SUBTRACT 5 FROM N GIVING DIGIT
        MOVE N TO DIGIT
        DIVIDE N INTO 100 GIVING DIGIT REMAINDER REST ON SIZE ERROR DISPLAY "too big" END-DIVIDE
        ADD N TO REST NOT ON SIZE ERROR ADD 1 TO WIDE END-ADD END-ADD
        MULTIPLY N BY REST ON SIZE ERROR ADD 1 TO WIDE.
        COMPUTE WIDE = FUNCTION MIN(N, 40) + FUNCTION RANDOM(7) * 100
        IF FUNCTION RANDOM < 2 AND FUNCTION MOD(N, 4) = 1 DISPLAY FUNCTION RANDOM END-IF
        STRING WORD DELIMITED BY SPACE INTO SHORT ON OVERFLOW DISPLAY "cut" END-STRING
        CALL "ABSENT" ON EXCEPTION DISPLAY "absent" END-CALL
        DISPLAY FEE DIGIT REST WIDE GOBACK""",
        data="""01 FEE PIC S9V99 COMP-3. 01 RATE PIC V999 COMP-3 VALUE .015. 01 DIGIT PIC 9. 01 REST PIC 99 VALUE 5.
        01 WIDE PIC S9(6) COMP. 01 SHORT PIC XX.""",
    )
    run = Probing(bundle, source, [(1, "A"), (0, "LONG"), (-250, ""), (30, "")])
    assert run.operands(0, "what FEE drops of N * RATE / 3") == [(Seen.EQUAL, 0.5, 0.5)]
    assert run.operands(2, "N * RATE / 3 against the largest FEE") == [(Seen.BELOW, 1.25, 9.99)]
    assert run.operands(0, "N - 5 against 0, as DIGIT has no sign") == [(Seen.BELOW, -4, 0)]
    assert run.operands(3, "N against the largest DIGIT") == [(Seen.ABOVE, 30, 9)]
    assert run.operands(1, "100 / N against the largest DIGIT") == []
    assert run.operands(3, "N against 40 in MIN") == [(Seen.BELOW, 30, 40)]
    assert run.operands(2, "FUNCTION MOD(N, 4) = 1") == [(Seen.ABOVE, 2, 1)]
    assert [run.arms(case, "ADD N TO") for case in (0, 2)] == [{"NOT ON SIZE ERROR": 1}, {"ON SIZE ERROR": 1}]
    assert run.missed() == [('CALL "ABSENT"', "NOT ON EXCEPTION")]


@pytest.mark.parametrize("flags", [[], ["-debug"]])
def test_probes_leave_the_program_s_state_alone_and_record_however_it_ends(bundle, flags):
    source = main(
        """MOVE 12 TO RETURN-CODE
        COMPUTE FAR = 1 / 0 ON SIZE ERROR CONTINUE END-COMPUTE
        IF N > 0 DISPLAY NUMBER-OF-CALL-PARAMETERS RETURN-CODE FUNCTION EXCEPTION-STATUS END-IF
        MOVE 900000000 TO FAR
        IF WORD = LOW-VALUES OR FUNCTION UPPER-CASE(WORD) = "AB" OR LENGTH OF WORD = N DISPLAY "text".
        EVALUATE N
          WHEN 1 STOP RUN
          WHEN 2 CALL "CEE3ABD" USING FAR
          WHEN 3 CALL WORD
        END-EVALUATE GOBACK""",
        data="01 FAR PIC 9(9) COMP.",
    )
    run = Probing(bundle, source, [(1, "ab"), (2, ""), (3, "ABSENT"), (5, "")], flags=flags)
    assert [run.arms(n - 1, f"WHEN {n}") for n in (1, 2, 3)] == [{f"WHEN {n}": 1} for n in (1, 2, 3)]
    assert run.traces[0].channels["exit"] == 12
    assert run.operands(0, 'FUNCTION UPPER-CASE(WORD) = "AB"') == [(Seen.EQUAL, b"AB", b"AB")]
    assert run.operands(0, "LENGTH OF WORD = N") == [(Seen.ABOVE, 6, 1)]


def test_an_operand_that_only_an_earlier_test_protects_is_not_read(bundle):
    source = main(
        """MOVE 900000000 TO FAR
        IF N = 98 AND LETTER(FAR) = "A" AND WORD(FAR:1) = "B" AND UNSET = 1 AND LETTER(N + 1) = "C" DISPLAY "never".
        GOBACK""",
        data='01 FAR PIC 9(9) COMP. 01 LETTERS VALUE "XYZ". 05 LETTER PIC X OCCURS 3.',
        linkage="01 UNSET PIC 9.",
    )
    run = Probing(bundle, source, [(1, ""), (3, "")])
    assert [run.operands(case, 'LETTER(N + 1) = "C"') for case in (0, 1)] == [[(Seen.BELOW, b"Y", b"C")], []]
    assert run.operands(0, "UNSET = 1") == run.operands(0, 'LETTER(FAR) = "A"') == []


def test_a_crash_still_gives_a_record(bundle):
    source = main("IF N = 1 MOVE 1 TO UNSET END-IF GOBACK", linkage="01 UNSET PIC 9.")
    assert Probing(bundle, source, [(1, "")]).arms(0, "IF N") == {"true": 1}


@pytest.mark.parametrize("keys", ["", 'version = "3.2"'])
def test_nested_and_called_programs_with_a_decimal_comma(bundle, keys):
    source = main('IF N * 0,5 > 1,25 CALL "INNER" USING N ELSE CALL "OTHER1" END-IF GOBACK').replace(
        "DATA DIVISION.",
        "ENVIRONMENT DIVISION. CONFIGURATION SECTION. SPECIAL-NAMES. DECIMAL-POINT IS COMMA.\nDATA DIVISION.",
    )
    source += program("INNER", "IF M = 3 DISPLAY 1,5 END-IF GOBACK", linkage="01 M PIC S999.", using="M")
    source += "END PROGRAM INNER.\nEND PROGRAM MAIN.\n"
    others = {f"legacy/{name}.cbl": program(name, "IF RETURN-CODE = 0 GOBACK") for name in ("OTHER1", "UNUSED")}
    run = Probing(bundle, source, [(3, ""), (1, "")], files=others, keys=keys)
    assert run.operands(0, "N * 0,5 > 1,25") == [(Seen.ABOVE, 1.5, 1.25)]
    assert run.arms(0, "IF M") == {"true": 1}
    assert run.operands(1, "RETURN-CODE = 0") == [(Seen.EQUAL, 0, 0)]
    assert {run.map.branches[each].file for each in run.map.reachable["op"]} == {"MAIN.cbl", "OTHER1.cbl"}


FILES = {
    "select": 'SELECT LOG ASSIGN TO "log" FILE STATUS IS CODE-1. SELECT OLD ASSIGN TO "old" FILE STATUS IS CODE-2.',
    "fd": "FD LOG. 01 LOG-ROW PIC X(6). FD OLD. 01 OLD-ROW PIC X(6).",
    "data": '01 CODE-1 PIC XX. 01 CODE-2 PIC XX. 01 RESULT PIC S9(4) COMP. 88 FINE VALUE 0. 01 DONE PIC X VALUE "N".',
}


def test_only_what_no_input_can_reach_is_put_down_to_a_device(bundle):
    source = main(
        """OPEN OUTPUT LOG
        IF CODE-1 = "00" MOVE 0 TO RESULT ELSE MOVE 12 TO RESULT END-IF
        IF NOT FINE PERFORM GIVE-UP END-IF
        WRITE LOG-ROW FROM WORD CLOSE LOG OPEN INPUT LOG
        IF CODE-1 NOT = ZEROS STOP RUN END-IF
        PERFORM UNTIL DONE = "Y"
          READ LOG AT END MOVE "Y" TO DONE END-READ
          EVALUATE CODE-1 WHEN "00" WHEN "10" CONTINUE WHEN OTHER PERFORM GIVE-UP END-EVALUATE
        END-PERFORM
        OPEN INPUT OLD READ OLD
        IF CODE-2 = "47" DISPLAY "not open" END-IF
        IF N > 999 DISPLAY "dead" END-IF
        GOBACK.
        GIVE-UP. IF N = 1 DISPLAY "one" END-IF STOP RUN""",
        **FILES,
    )
    run = Probing(bundle, source, [(1, "A")])
    assert [(each.condition, each.arm) for each in run.map.branches if each.kind == "device"] == [
        ('CODE-1 = "00"', "false"),
        ("NOT FINE", "true"),
        ("EVALUATE CODE-1", "WHEN OTHER"),
        ("N = 1", "true"),
        ("N = 1", "false"),
    ]
    assert run.arms(0, "READ LOG") == {"AT END": 1, "NOT AT END": 1}
    assert run.arms(0, '"47"') == {"true": 1}


def test_a_missing_phrase_still_leads_to_the_declaratives(bundle):
    source = main(
        """DECLARATIVES. TROUBLE SECTION. USE AFTER ERROR PROCEDURE ON LOG.
        NOTE-IT. IF CODE-1 = "10" DISPLAY "ended" END-IF.
        END DECLARATIVES. WORK SECTION.
        OPEN OUTPUT LOG CLOSE LOG OPEN INPUT LOG
        READ LOG NOT AT END DISPLAY "read".
        CLOSE LOG GOBACK""",
        **FILES,
    )
    run = Probing(bundle, source, [(1, "")])
    assert run.traces[0].channels["stdout"] == "ended\n"
    assert (run.arms(0, "READ LOG"), run.arms(0, "NOTE-IT")) == ({"AT END": 1}, {"entry": 1, "true": 1})


def test_a_copy_that_cobc_refuses_falls_back_and_is_named(bundle):
    # Only the level-88 name is unique, so the probe that reads its item is ambiguous.
    source = main('IF IS-SET DISPLAY "set" END-IF GOBACK', data='01 PAIR. 05 F PIC X. 88 IS-SET VALUE "Y". 05 F PIC X.')
    run = Probing(bundle, source, [(1, "")], left_out=1)
    assert run.map.left_out[0].startswith("MAIN.cbl has probes for its branches only")
    assert run.arms(0, "IF IS-SET") == {"false": 1}

    run = Probing(bundle, source, [(1, "")], flags=["-fnot-reserved=OMITTED"], left_out=1)
    assert run.map.left_out[0].startswith("MAIN.cbl has no probes")
    assert (run.map.branches, run.map.reachable) == ([], {})


def test_a_hot_loop_is_sampled_and_its_branches_stay_exact(bundle):
    source = main(
        """TURNING. ADD 1 TO TURN
        IF TURN = 99991 MOVE 1 TO WAY END-IF
        IF TURN > 60000 AND TURN < 4000 DISPLAY "never" END-IF
        GO TO FINISHED DEPENDING ON WAY
        GO TO TURNING.
        FINISHED. GOBACK""",
        data="01 TURN PIC 9(6) COMP VALUE 0. 01 WAY PIC 9 VALUE 0.",
    )
    run = Probing(bundle, source, [(1, ""), (1, "")])
    assert run.records[0] == run.records[1]
    assert run.arms(0, "99991") == {"true": 1, "false": 99990}
    assert run.arms(0, "DEPENDING") == {"1: FINISHED": 1, "out of range": 99990}
    assert run.operands(0, "TURN < 4000") == [(Seen.BELOW | Seen.EQUAL | Seen.ABOVE, 3999, 4000)]
    [(flags, nearest, _)] = run.operands(0, "TURN > 60000")
    assert flags == Seen.BELOW | Seen.ABOVE and 1 < abs(nearest - 60000) < 600


def test_an_item_may_have_a_name_that_is_reserved_in_a_call(bundle):
    source = main(
        """MOVE N TO C PASCAL EXTERN STDCALL ADD 1 TO C
        IF C > 7 OR PASCAL + EXTERN + STDCALL = 1 DISPLAY C END-IF
        IF N = 99 CALL STATIC "getpid" END-IF GOBACK""",
        data="01 C PIC 9(4). 01 PASCAL PIC 9. 01 EXTERN PIC 9. 01 STDCALL PIC 9.",
    )
    assert [(left, right) for _, left, right in Probing(bundle, source, [(2, "")]).operands(0, "C > 7")] == [(3, 7)]
