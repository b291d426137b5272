"""A record that its FD leaves as one text is read by the group that fits it."""

from decimal import Decimal
from random import Random

from modernize.engine.search.states.cells import tables_of_file
from modernize.formats.values import Deferred
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.line_fields import LineFields
from modernize.languages.cobol.syntax.programs import parse_programs

SOURCE = """
IDENTIFICATION DIVISION. PROGRAM-ID. HIRE. DATA DIVISION. WORKING-STORAGE SECTION.
01 VANS.
   05 VAN-COUNT PIC 99.
   05 VAN OCCURS 9.
      10 PLATE PIC X(4).
      10 OWED PIC S9(3)V99.
      10 MILES PIC S9(4) SIGN LEADING SEPARATE.
      10 REMARK PIC X(6).
01 DEPOT.
   05 DEPOT-NO PIC 9(3).
   05 TOWN PIC X(8).
PROCEDURE DIVISION. GOBACK.
"""
[PROGRAM] = parse_programs(SOURCE, Dialect())
READ = LineFields(PROGRAM.records.values())


def test_any_entry_of_a_table_is_read_back():
    random = Random(0)
    for _ in range(200):
        cents, miles, remark = random.randint(-99999, 99999), random.randint(-9999, 9999), random.choice(["", "DENT"])
        digits = f"{abs(cents):05}"
        owed = digits if cents >= 0 else digits[:-1] + "pqrstuvwxy"[int(digits[-1])]
        expected = {"plate": "K7AB", "owed": Decimal(cents) / 100, "miles": miles, "remark": remark}
        assert READ(f"K7AB{owed}{miles:+05}{remark}") == expected


def test_a_file_is_read_so_only_if_every_line_fits():
    def rows(text):
        return tables_of_file("depots", Deferred(text.encode(), bytes.decode, "text"), READ)["depots"]

    assert rows("012LEEDS\r\n\r\n") == ((("depot_no", 12), ("town", "LEEDS")),)
    assert rows("012LEEDS\nno number\n")[0] == (("0", 12), ("1", "LEEDS"))
