import time
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modernize.languages.cobol.codec import encode
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.raw_source import embedded_statements, looks_free_format, program_ids
from modernize.languages.cobol.syntax.items import LayoutError
from modernize.languages.cobol.syntax.programs import parse_programs
from modernize.languages.cobol.syntax.tokens import Kind, tokenize

COPYBOOK = """\
      * A comment.
       01 :P:-REC.
          05 :P:-CODE PIC X(3) VALUE 'a''b'.
             88 :P:-KNOWN VALUE 'AAA' THRU 'CCC', X'5A5A5A'.
          05 AMOUNT PIC 9,99 OCCURS 2.
"""
SOURCE = """\
000100 IDENTIFICATION DIVISION.
       PROGRAM-ID.
           Outer AS "billing".
       AUTHOR. O'Brien, who wrote no
           EXEC SQL here.
       ENVIRONMENT DIVISION.
       CONFIGURATION SECTION.
       SPECIAL-NAMES. DECIMAL-POINT IS COMMA.
       INPUT-OUTPUT SECTION.
       FILE-CONTROL.
           SELECT OPTIONAL LOG-FILE ASSIGN TO LOGDD LINE SEQUENTIAL.
       DATA DIVISION.
       FILE SECTION.
       FD LOG-FILE.
       01 LOG-LINE PIC X(20).
       WORKING-STORAGE SECTION.
       COPY "r.cpy" REPLACING ==:P:== BY ==IN==.
       COPY "r.cpy" REPLACING ==:P:== BY ==OUT==.
       66 BOTH-1 RENAMES OUT-CODE.
       >>DEFINE CONSTANT WIDTH AS 70
       01 LONG-TEXT PIC X(WIDTH) VALUE 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
      * Between the two halves.
      -    'bb'.
       01 ODD USAGE FLOAT-DECIMAL-16.
       77 TARGET PIC X(8) VALUE 'RATES' GLOBAL.
       LINKAGE SECTION.
       01 REQUEST PIC X.
       01 TIMES-1 BINARY-LONG.
       PROCEDURE DIVISION USING REQUEST BY VALUE TIMES-1.
           OPEN EXTEND LOG-FILE CLOSE LOG-FILE OPEN INPUT LOG-FILE
           IF TIMES-1 > -12,5
              CALL 'Audit' USING IN-REC, AMOUNT OF OUT-REC (2)
                   BY CONTENT 'x' LONG-TEXT (3:4) LENGTH OF IN-REC
                   BY VALUE 7 BY REFERENCE OMITTED BOTH-1
                   ON EXCEPTION CONTINUE
              END-CALL
           END-IF
           GOBACK.
       ENTRY 'again' USING REQUEST.
           GOBACK.
       IDENTIFICATION DIVISION.
       PROGRAM-ID. 'Inner'.
       PROCEDURE DIVISION.
           CALL TARGET NOT ON EXCEPTION DISPLAY 0,5.
       END PROGRAM 'Inner'.
       END PROGRAM Outer.
       IDENTIFICATION DIVISION.
       FUNCTION-ID. HALF.
       DATA DIVISION.
       LINKAGE SECTION.
       01 ANSWER PIC 9V9.
       PROCEDURE DIVISION RETURNING ANSWER.
           MOVE 0.5 TO ANSWER.
       END FUNCTION HALF.
"""


def line_of(text):
    return SOURCE[: SOURCE.index(text)].count("\n") + 1


@pytest.fixture(scope="module")
def preprocessed(shell):
    files = {"p.cbl": SOURCE.encode(), "r.cpy": COPYBOOK.encode()}
    return shell(files, "cobc -w -fsyntax-only p.cbl && cobc -E p.cbl > out")["out"].decode("latin-1")


@pytest.fixture(scope="module")
def programs(preprocessed):
    return parse_programs(preprocessed, Dialect())


def test_tokens_keep_their_places(preprocessed):
    tokens = tokenize(preprocessed)
    assert all(preprocessed[token.start : token.end] == token.text for token in tokens)
    places = {token.text: (token.file, token.line, token.kind) for token in tokens}
    assert places["9,99"] == ("r.cpy", 5, Kind.PICTURE)
    assert places["ODD"] == ("p.cbl", line_of("ODD"), Kind.WORD)
    assert places["-12,5"] == ("p.cbl", line_of("-12,5"), Kind.NUMBER)


def test_programs_and_their_parameters(programs):
    outer = programs[0]
    assert [(each.name, each.nested, each.is_function, each.line) for each in programs] == [
        ("billing", False, False, 2),
        ("Inner", True, False, line_of("'Inner'")),
        ("HALF", False, True, line_of("HALF")),
    ]
    assert [(each.item.name, each.by_value) for each in outer.using] == [("REQUEST", False), ("TIMES-1", True)]
    assert [(entry.name, len(entry.using)) for entry in outer.entries] == [("again", 1)]


def test_records(programs):
    records = programs[0].records
    assert [records[name].section for name in ("LOG-LINE", "TARGET", "REQUEST")] == [
        "file",
        "working-storage",
        "linkage",
    ]
    assert records["LONG-TEXT"].size == 70
    assert records["IN-REC"].children[0].conditions[0].ranges == (("AAA", "CCC"), ("ZZZ", "ZZZ"))
    assert encode(records["OUT-REC"], {"amount": [1.5]}, Dialect()) == b"   1,500,00"
    with pytest.raises(LayoutError, match=f"p.cbl:{line_of('ODD')}: .*FLOAT-DECIMAL-16"):
        records["ODD"].check()


def test_calls(programs):
    (call,), (dynamic,) = programs[0].calls, programs[1].calls
    assert (call.target, call.has_on_exception, call.first.line) == ("Audit", True, line_of("'Audit'"))
    assert [(each.mode, each.item.extent if each.item else each.literal) for each in call.using] == [
        *[("reference", 11), ("reference", 4), ("content", "x"), ("content", 4), ("content", None)],
        *[("value", 7), ("reference", None), ("reference", 3)],
    ]
    assert call.using[1].item.record.name == "OUT-REC"
    assert (dynamic.target, dynamic.initial_target, dynamic.has_on_exception) == (None, "RATES", False)


def test_files_and_literals(programs):
    (file,) = programs[0].files
    assert (file.assign, file.organization, file.optional) == ("LOGDD", "line", True)
    assert file.open_modes == {"extend", "input"}
    assert {"a'b", "CCC", "a" * 32 + "bb", Decimal("-12.5")} <= set(programs[0].literals)
    assert programs[1].literals == programs[2].literals == [Decimal("0.5")]


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.data())
def test_damaged_source_still_parses(preprocessed, data):
    words = preprocessed.split(" ")
    first_word = preprocessed[: preprocessed.index("ENVIRONMENT")].count(" ")
    for _ in range(data.draw(st.integers(1, 8))):
        words[data.draw(st.integers(first_word, len(words) - 1))] = data.draw(
            st.sampled_from(["", "'", "(", ".", *words])
        )
    assert parse_programs(" ".join(words), Dialect())[0].name == "billing"


def test_parsing_takes_linear_time():
    def seconds(size):
        fields = "".join(f"05 G{n}. 10 F PIC X({n % 9 + 1}).\n" for n in range(size))
        statements = "".join(f"CALL 'P{n}' USING F OF G{n}\n" for n in range(size))
        text = f"PROGRAM-ID. T. WORKING-STORAGE SECTION. 01 R.\n{fields}PROCEDURE DIVISION.\n{statements}"
        start = time.process_time()
        assert len(parse_programs(text, Dialect())[0].calls) == size
        return time.process_time() - start

    assert seconds(10_000) < 30 * seconds(1_000)


def test_a_raw_fixed_source():
    assert not looks_free_format(SOURCE)
    assert program_ids(SOURCE) == ["billing", "Inner"]
    extra = "      * EXEC DLI\n           DISPLAY 'EXEC SQL' *> EXEC SQL\n\t exec\n           cics RETURN END-EXEC\n"
    assert embedded_statements(SOURCE + extra) == [("CICS", SOURCE.count("\n") + 3)]


@pytest.mark.parametrize("start", ["", "       >>SOURCE FORMAT IS FREE\r\n", "*> PROGRAM-ID. old.\n"])
def test_a_raw_free_source(start):
    source = f"{start}program-id. pay-roll.\ndisplay 'PROGRAM-ID. no'\nEXEC SQL COMMIT END-EXEC\n"
    assert looks_free_format(source)
    assert program_ids(source) == ["pay-roll"]
    assert embedded_statements(source) == [("SQL", 3 + bool(start))]
