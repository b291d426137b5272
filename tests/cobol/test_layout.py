"""Offsets, sizes and bytes, against programs that cobc compiled."""

import random
from decimal import Decimal

import pytest

from modernize.languages.cobol.codec import decode, encode, initial
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.syntax.items import Storage
from modernize.languages.cobol.syntax.programs import parse_programs

FLAG_SETS = [
    "",
    "-std=ibm -fsign=EBCDIC",
    "-std=mf",
    "-std=rm",
    "-fbinary-size=2-4-8 -std=mf -fbinary-byteorder=native -fsynchronized-clause=ignore",
    "-fnotrunc -fbinary-size=1--8",
]
FIELDS = [
    *(f"PIC {sign}9({n}) {usage}" for sign in ("", "S") for n in range(1, 19) for usage in ("COMP", "COMP-5")),
    *(f"PIC 9({digits}) COMP-X" for digits in range(1, 19)),
    *(f"PIC X({size}) {usage}" for size in range(1, 9) for usage in ("COMP-X", "COMP-5")),
    *(f"PIC {text} {usage}" for text in ("9", "S99", "9(4)V9", "S9(9)V9(9)") for usage in ("", "COMP-3", "COMP-6")),
    *(f"PIC S9(3)V9 SIGN {end} {kind}" for end in ("LEADING", "TRAILING") for kind in ("", "SEPARATE")),
    *(f"BINARY-{size} {sign}" for size in ("CHAR", "SHORT", "LONG", "DOUBLE") for sign in ("", "UNSIGNED")),
    *("PIC S9(30)V9(8)", "PIC S9(31) PACKED-DECIMAL", "PIC S9(5)V99 USAGE IS COMPUTATIONAL-4", "PIC 9(3) COMP-N"),
    *("PIC S99PP", "PIC VPP99", "PIC S99PP BINARY", "PIC S9(6) COMP-X", "SIGNED-INT", "UNSIGNED-SHORT"),
    *("COMP-1", "COMP-2"),
    *("PIC X(5)", "PIC A(6)", "PIC X(7) JUST RIGHT", "PIC XXBXX/X", "PIC $$,$$9.99CR", "PIC -(5)9", "PIC **9.99+"),
    *("PIC 999 BLANK WHEN ZERO", "PIC 99V9 BLANK WHEN ZERO", "PIC Z9.99 BLANK ZERO", "INDEX", "POINTER"),
]  # fmt: skip


def program(data, statements=()):
    return "\n".join(
        [
            "PROGRAM-ID. T. DATA DIVISION. WORKING-STORAGE SECTION.",
            *data,
            "PROCEDURE DIVISION.",
            *statements,
            "GOBACK.\n",
        ]
    )


def records_of(data, dialect):
    return parse_programs(program(data), dialect)[0].records


def run(shell, flags, data, statements):
    return shell({"t.cob": program(data, statements).encode()}, f"cobc -x -free -w {flags} t.cob && ./t > out")["out"]


def samples(item, rng):
    picture = item.picture
    if item.storage is Storage.TEXT:
        return ["AB", "VWXYZ"]
    if item.storage is Storage.FLOAT:
        return [Decimal("-1.5"), Decimal(4096)]
    if item.storage is Storage.POINTER:
        return []
    if not (picture and picture.is_numeric):
        return [Decimal(99), Decimal(-7 if item.signed else 7)]
    between = picture.number(rng.randrange(10**picture.digits))
    return [picture.maximum, picture.minimum, between.copy_negate() if picture.signed and between else between]


@pytest.mark.parametrize("flags", FLAG_SETS)
def test_fields_have_the_bytes_that_cobc_gives_them(shell, flags):
    dialect, rng = Dialect.from_flags(flags.split()), random.Random(0)
    data = [f"01 G{index}. 05 F{index} {field}." for index, field in enumerate(FIELDS)]
    records = records_of(data, dialect)
    statements, expected = [], []
    for index, field in enumerate(FIELDS):
        record, key = records[f"G{index}"], f"f{index}"
        statements.append(f"INITIALIZE G{index} DISPLAY G{index} '<END>'")
        expected.append((field, "initial", initial(record, dialect)))
        for value in samples(record.children[0], rng):
            literal = repr(value) if isinstance(value, str) else f"{value:f}"
            statements.append(f"MOVE {literal} TO F{index} DISPLAY G{index} '<END>'")
            stored = encode(record, {key: value}, dialect)
            expected.append((field, literal, stored))
            assert isinstance(value, str) or decode(record, stored, dialect) == {key: value}
    real = run(shell, flags, data, statements).split(b"<END>\n")[:-1]
    assert [(*ours, theirs) for ours, theirs in zip(expected, real, strict=True) if ours[2] != theirs] == []


def random_entries(rng, names, level, tables):
    entries = []
    for _ in range(rng.randint(1, 4)):
        name = f"N{next(names)}"
        occurs = f"OCCURS {rng.randint(1, 3)}" if tables < 3 and rng.random() < 0.3 else ""
        if level < 5 and rng.random() < 0.3:
            entries += [f"{level} {name} {occurs}.", *random_entries(rng, names, level + 1, tables + bool(occurs))]
            continue
        field = rng.choice(
            [rng.choice(FIELDS), "PIC X", "PIC X(3)", "PIC S9(4) COMP SYNC", f"{rng.choice(FIELDS)} SYNC"]
        )
        entries.append(f"{level} {name} {field} {occurs}.")
        if not occurs and rng.random() < 0.2:
            entries.append(f"{level} N{next(names)} REDEFINES {name} PIC X({rng.randint(1, 9)}).")
    return entries


INHERITED = """
01 I1 SIGN LEADING SEPARATE. 05 I2 PIC S99. 05 I3 PIC 99. 05 I4. 10 I5 PIC S9 SIGN TRAILING. 10 I6 PIC S9.
01 J1 COMP-3. 05 J2 PIC S9(5). 05 J3. 10 J4 PIC 99.
01 K1. 05 K2 PIC X. 05 K3 COMP SYNC. 10 K4 PIC S9(9). 05 K5 PIC N(3).
78 WIDTH VALUE 2 + 3 * (4 - 1).
01 DEPTH CONSTANT AS 2 + 3 * (4 - 1).
78 TWICE VALUE LENGTH OF J1 * 2.
01 L1. 05 L2 PIC X(WIDTH). 05 L3 PIC X OCCURS TWICE ASCENDING KEY IS L3 INDEXED BY L-INDEX. 05 L4 PIC 9(DEPTH).
"""


@pytest.mark.parametrize("flags", FLAG_SETS[:5])
def test_records_have_the_offsets_and_sizes_that_cobc_gives_them(shell, flags):
    dialect, rng, names = Dialect.from_flags(flags.split()), random.Random(flags), iter(range(10**6))
    data = [INHERITED, *(line for index in range(40) for line in (f"01 R{index}.", *random_entries(rng, names, 2, 0)))]
    statements, expected = [], []
    for record in records_of(data, dialect).values():
        statements.append(f"SET BASE-AT TO ADDRESS OF {record.name}")
        for item in record.walk():
            subscripts = " ".join("1" for each in (item, *item.ancestors()) if each.occurs)
            name = f"{item.name} ({subscripts})" if subscripts else item.name
            statements.append(
                f"SET ITEM-AT TO ADDRESS OF {name} DISPLAY BASE-AT ' ' ITEM-AT ' ' FUNCTION BYTE-LENGTH ({name})"
            )
            expected.append((item.name, item.offset, item.size))
    output = run(
        shell, f"{flags} -flarger-redefines-ok", [*data, "01 BASE-AT POINTER. 01 ITEM-AT POINTER."], statements
    )
    real = [(int(at, 16) - int(base, 16), int(size)) for base, at, size in map(bytes.split, output.splitlines())]
    assert [(ours, theirs) for ours, theirs in zip(expected, real, strict=True) if ours[1:] != theirs] == []


@pytest.mark.parametrize("flags", ["-std=ibm", "-fodoslide"])
def test_what_follows_a_varying_table_is_where_cobc_puts_it(shell, flags):
    data = [
        "01 AREA-1 PIC X(12) VALUE SPACES. 01 R BASED. 05 N PIC 9. 05 T PIC XX OCCURS 0 TO 4 DEPENDING N. 05 Z PIC XXX."
    ]
    statements = ["SET ADDRESS OF R TO ADDRESS OF AREA-1 MOVE 1 TO N MOVE 'ab' TO T (1) MOVE 'end' TO Z DISPLAY AREA-1"]
    dialect = Dialect.from_flags([flags])
    record, value = records_of(data, dialect)["R"], {"n": 1, "t": ["ab"], "z": "end"}
    real = run(shell, flags, data, statements)[:-1]
    assert encode(record, value, dialect) == real
    assert decode(record, real, dialect) == value
