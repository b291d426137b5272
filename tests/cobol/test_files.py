import re

import pytest

from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.indexed import transfer_argument, transfer_program
from modernize.languages.cobol.record_files import (
    RecordFileError,
    join_fixed,
    join_lines,
    join_variable,
    records_as_kept,
    split_fixed,
    split_lines,
    split_variable,
)
from modernize.languages.cobol.syntax.programs import parse_programs

DEFAULT = Dialect()


def program(selects, descriptions, storage="", statements=""):
    return f"""PROGRAM-ID. T. ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL.
        {selects}
        DATA DIVISION. FILE SECTION.
        {descriptions}
        WORKING-STORAGE SECTION. 01 LEN PIC 99.
        {storage}
        PROCEDURE DIVISION.
        {statements}
        GOBACK.\n"""


@pytest.mark.parametrize("flags", ["", "-std=ibm", "-std=mf"])
def test_record_lengths_are_those_of_cobc(shell, flags):
    shapes = [
        ". 01 PIC X(10).",
        ". 01 PIC X(10). 01 PIC X(4).",
        "RECORD CONTAINS 10 CHARACTERS LABEL RECORD IS STANDARD. 01 PIC X(10). 01 PIC X(4).",
        "BLOCK CONTAINS 5 RECORDS RECORD CONTAINS 20. 01 PIC X(10).",
        "RECORD CONTAINS 5. 01 PIC X(10).",
        "RECORD CONTAINS 5 TO 20. 01 PIC X(10).",
        "RECORD IS VARYING IN SIZE FROM 2 TO 10 DEPENDING ON LEN. 01 PIC X(10).",
        "RECORD VARYING DEPENDING ON LEN. 01 PIC X(10).",
        "RECORD VARYING FROM 3 DEPENDING ON LEN. 01 PIC X(10).",
        "RECORDING MODE V. 01 PIC X(10).",
        ". 01. 05 PIC X(3). 05 PIC XX OCCURS 1 TO 4 DEPENDING ON LEN.",
    ]
    selects = "\n".join(f"SELECT F{index} ASSIGN 'f'." for index in range(len(shapes)))
    source = program(selects, "\n".join(f"FD F{index} {shape}" for index, shape in enumerate(shapes)))
    generated = shell({"t.cob": source.encode()}, f"cobc -C -free -w {flags} t.cob")["t.c"].decode()
    real = re.findall(r"record_min = (\d+);\s+\S+record_max = (\d+);", generated)
    files = parse_programs(source, Dialect.from_flags(flags.split()))[0].files
    assert [(str(file.min_length), str(file.max_length)) for file in files] == real


@pytest.mark.parametrize("flags", ["", "-std=ibm"])
def test_files_have_the_names_and_bytes_that_the_program_gives_them(shell, flags):
    assigns = [
        "TO 'plain.dat'",
        "TO UT-S-Ledger ORGANIZATION IS LINE SEQUENTIAL ACCESS MODE IS SEQUENTIAL",
        "TO PATH-1",
        "USING PATH-2",
        "TO EXTERNAL DA-OUTDD",
        "TO DISK 'disk.dat'",
        "TO PRINTER 'print.txt'",
        "TO DISK",
        "TO 'varying'",
    ]
    source = program(
        "\n".join(f"SELECT F{index} ASSIGN {assign}." for index, assign in enumerate(assigns)),
        "\n".join(f"FD F{index}. 01 R{index} PIC X(5)." for index in range(len(assigns))) + " 01 PIC X(9).",
        "01 PATH-1 PIC X(20) VALUE 'one.dat'. 01 PATH-2 PIC X(20) VALUE 'two.dat'.",
        "\n".join(f"OPEN OUTPUT F{n} WRITE R{n} FROM 'ab' WRITE R{n} FROM ' ' CLOSE F{n}" for n in range(len(assigns))),
    )
    written = shell({"t.cob": source.encode()}, f"cobc -x -free -w {flags} t.cob && ./t && rm t t.cob")
    records = [b"ab   ", b"     "]
    expected = {}
    for file in parse_programs(source, Dialect.from_flags(flags.split()))[0].files:
        if file.organization == "line":
            expected[file.assign] = join_lines(records, DEFAULT)
        else:
            expected[file.assign] = join_variable(records) if file.is_variable else join_fixed(records, 5, DEFAULT)
    assert written == expected


def test_splitting_keeps_what_is_ragged():
    assert split_lines(b"ab\r\n\nabcdef\nc", 3, DEFAULT) == [b"ab ", b"   ", b"abcdef", b"c  "]
    assert split_lines(b"", 3, DEFAULT) == []
    assert split_fixed(b"abcdefg", 3) == [b"abc", b"def", b"g"]
    assert split_variable(join_variable([b"ab", b""]) + b"\0\x09\0\0x") == [b"ab", b"", b"\0\x09\0\0x"]
    with pytest.raises(RecordFileError, match="at most 2"):
        join_fixed([b"abc"], 2, DEFAULT)


@pytest.mark.parametrize(
    ("data", "records"),
    [
        (b"", []),
        (b"abcd\nef\n", [b"abcd", b"ef  "]),
        (b"abc\r\nefg\r\n", [b"abc ", b"efg "]),
        (b"\xef\xbb\xbfabcd\r\nef\r\n\x1a", [b"abcd", b"ef  "]),
        (b"ab\ncd", [b"ab  ", b"cd  "]),
        (b"abcd    ", [b"abcd", b"    "]),
        (b"\0\nab\0\x01c\x1a", [b"\0\nab", b"\0\x01c\x1a"]),
        (b"\0\nab\n" * 4, [b"\0\nab"] * 4),
    ],
)
def test_data_files_as_people_keep_them(data, records):
    assert records_as_kept(data, 4, DEFAULT) == records


def test_a_data_file_that_fits_neither_way_is_refused():
    with pytest.raises(RecordFileError, match="line 2 has 6"):
        records_as_kept(b"abcd\nabcdef\n", 4, DEFAULT)
    with pytest.raises(RecordFileError, match="not whole records of 4"):
        records_as_kept(b"\xc1" * 5, 4, Dialect("cp037"))


DRIVER = b"""PROGRAM-ID. D. DATA DIVISION. WORKING-STORAGE SECTION. 01 ARG PIC X(2049).
PROCEDURE DIVISION. ACCEPT ARG FROM ENVIRONMENT "ARG" CALL "MOVER" USING ARG DISPLAY RETURN-CODE MOVE 0 TO RETURN-CODE.
"""


def transfer(shell, source, flags, files, steps):
    dialect = Dialect.from_flags(flags.split())
    mover = transfer_program(parse_programs(source, dialect)[0].files[0], "MOVER", dialect)
    commands = [step if step == "./t" else f"ARG='{transfer_argument(*step).decode()}' ./d" for step in steps]
    script = f"cobc -x -free -w {flags} t.cob; cobc -x -free -w {flags} d.cob m.cob; ({'; '.join(commands)}) > out"
    return shell({"t.cob": source.encode(), "d.cob": DRIVER, "m.cob": mover.encode(), **files}, script)


@pytest.mark.parametrize(("flags", "clause"), [("", ""), ("-std=ibm", "RECORD VARYING 6 TO 8 DEPENDING LEN")])
def test_a_program_reads_and_writes_a_loaded_indexed_file(shell, indexed_files, flags, clause):
    source = program(
        """SELECT F ASSIGN 'keyed' ORGANIZATION INDEXED ACCESS DYNAMIC RECORD KEY IS CODE-1
           ALTERNATE RECORD KEY IS TOWN WITH DUPLICATES
           ALTERNATE KEY BOTH-1 SOURCE IS KIND CODE-1.""",
        f"FD F {clause}. 01 R. 05 KIND PIC X. 05 CODE-1 PIC 99. 05 TOWN PIC XXX. 05 PIC XX.",
        statements="""OPEN I-O F MOVE 'ely' TO TOWN READ F KEY TOWN DISPLAY CODE-1
           MOVE 'a30' TO R READ F KEY BOTH-1 DISPLAY TOWN
           MOVE 8 TO LEN WRITE R FROM 'z20ayr..' CLOSE F""",
    )
    first, second = (b"a30rye", b"b10ely.") if clause else (b"a30rye  ", b"b10ely  ")
    join = join_variable if clause else b"".join
    steps = [
        ("load", "keyed", "in"),
        "./t",
        ("unload", "keyed", "back"),
        ("load", "other", "twice"),
        ("unload", "none", "x"),
    ]
    after = transfer(shell, source, flags, {"in": join([first, second]), "twice": join([first, first])}, steps)
    loaded, code, town, *statuses = after["out"].split()
    assert (int(loaded), code, town, [int(status) for status in statuses]) == (0, b"10", b"rye", [0, 22, 35])
    assert after["back"] == join([second, b"z20ayr..", first])


def test_a_program_reads_a_loaded_relative_file(shell):
    source = program(
        "SELECT F ASSIGN 'slots' ORGANIZATION RELATIVE ACCESS RANDOM RELATIVE KEY LEN.",
        "FD F. 01 R PIC XX.",
        statements="OPEN I-O F MOVE 2 TO LEN READ F DISPLAY R MOVE 9 TO LEN WRITE R FROM 'zz' CLOSE F",
    )
    after = transfer(shell, source, "", {"in": b"aabb"}, [("load", "slots", "in"), "./t", ("unload", "slots", "back")])
    assert (after["out"].split()[1], after["back"]) == (b"bb", b"aabbzz")
