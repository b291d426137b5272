"""Which pictures set the length of a long run of calls."""

import pytest

from modernize.languages.cobol.counters import counter_limits
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.syntax.programs import parse_programs

SOURCE = """PROGRAM-ID. P. DATA DIVISION. WORKING-STORAGE SECTION.
01 G. 05 A PIC 999. 01 B PIC 99. {data}
LINKAGE SECTION. 01 N PIC 9(4). PROCEDURE DIVISION USING N. {statements}."""


@pytest.mark.parametrize(
    ("statements", "data", "limits"),
    [
        ("COMPUTE A = N + 1 MOVE A TO B", "", set()),
        ("ADD 1 TO B MOVE N TO A", "", {100}),
        ("IF N > 0 ADD 1 TO B END-IF MOVE B TO G", "", {100, 1000}),
        ("COMPUTE N = A + 1 MOVE N TO A", "", {1000}),
        ('CALL "Q" USING G', "", {1000}),
        ("SET I UP BY 1 SET B TO I", "01 T. 05 E PIC X OCCURS 5 INDEXED BY I.", {100}),
        ("ADD 1 TO RETURN-CODE MOVE RETURN-CODE TO B", "", {100}),
        ("COMPUTE B = C + 1", "01 C REDEFINES B PIC 9.", {10, 100}),
        ("COMPUTE B = C + 1", "01 FILLER REDEFINES B. 05 C PIC 9.", {100, 1000}),
    ],
)
def test_only_a_field_that_could_count_gives_a_limit(statements, data, limits):
    programs = parse_programs(SOURCE.format(statements=statements, data=data), Dialect())
    assert counter_limits(programs) == limits
