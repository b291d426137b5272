"""A diagnosis or a suspect is given only where the evidence bears it out."""

from decimal import Decimal

import pytest
from support import manifest

from modernize.oracles.diagnosis import Divergence, diagnose

FRACTION, LIMIT, TEST = ("fraction", "legacy"), ("limit", "legacy"), ("test", "legacy")


@pytest.mark.parametrize(
    ("pairs", "clues", "phrase"),
    [
        ([("TOTAL 179.16\n", "TOTAL 179.17\n")], [FRACTION], "truncation against rounding: the legacy side"),
        ([("TOTAL 179.16\n", "TOTAL 179.17\n")], [], None),
        ([("0.00", "0.01"), ("3.10", "3.19"), ("7.20", "7.25")], [FRACTION], None),
        ([("0.12", "0.13")], [("half", "modern")], "an exact half"),
        ([(28, 29)], [("float", "modern")], "binary floating point"),
        ([("TOTAL 000999.99", "TOTAL 1000999.99")], [LIMIT], "overflow: the legacy side"),
        ([(5, 105), (34, 1234), (71, 571)], [], "overflow: the legacy side"),
        ([(5, 105), (34, 134), (71, 171)], [], None),  # A fee of 100.
        ([(0, 100), (0, 200), (0, 700)], [], None),  # A fee that one side waives.
        ([("NET 12.50 ", "NET 12.50-"), ("NET 1.00 ", "NET 1.00-"), ("NET 7.25 ", "NET 7.25-")], [], "lost sign"),
        ([(1, -1), (-4, 4), (9, -9), (-2, 2)], [], None),  # Operands in the other order.
        ([(0, 0.0), (3, 3.5), (40, 40.5)], [], "integer division: only the legacy side"),
        ([(0, 0.0), (3, 3.0), (40, 40.0)], [], None),
        ([(0, 0.5), (0, 12.5), (3, 7.25)], [], None),
        ([(Decimal("0.30"), 0.30000000000000004)], [], "binary floating point"),
        ([("0.333333333333", "0.3333333333333333")], [], "binary floating point"),
        ([(1000000000000, 1000000000001)], [], None),
        ([("12345678901.23", "12345678901.24")], [], None),
        ([("a &amp; b", "a & b")], [], "escaping: the legacy side"),
        ([("it&#039;s", "it&apos;s")], [], "escape the same text differently"),
        ([("TOTAL 95.00", "TOTAL 100.00")], [FRACTION, LIMIT], None),
        ([("yes", "no")], [], None),
    ],
)
def test_a_guess_must_fit_the_other_cases_or_the_probes(pairs, clues, phrase):
    smallest, *others = (Divergence(*pair) for pair in pairs)
    sentence = diagnose(smallest, others, clues, compares_loosely=False)
    assert phrase in sentence if phrase else sentence is None


def test_loose_comparison_needs_php_and_such_texts_in_every_case():
    smallest, others = (
        Divergence(900, 1000, ["07", "7"]),
        [Divergence(1, 8, ["1e1", "10"]), Divergence(2, 9, ["x", "00", "0"])],
    )
    assert '"07" and "7"' in diagnose(smallest, others, [TEST], compares_loosely=True)
    assert diagnose(smallest, others, [TEST], compares_loosely=False) is None
    assert (
        diagnose(
            Divergence(1, 8, ["0"]), [Divergence(2, 9, ["0"]), Divergence(3, 9, ["41"])], [TEST], compares_loosely=True
        )
        is None
    )


FEE = """
       IDENTIFICATION DIVISION.
       PROGRAM-ID. FEE.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01  TYPED   PIC X({}).
       01  AMOUNT  PIC 9V99.
       01  SHOWN   PIC 9.99.
       PROCEDURE DIVISION.
           ACCEPT TYPED
           COMPUTE AMOUNT {} = FUNCTION NUMVAL (TYPED)
           MOVE AMOUNT TO SHOWN
           DISPLAY SHOWN
           STOP RUN.
"""
FEE_PORT = """
    from decimal import ROUND_HALF_UP, Decimal

    print(Decimal(input()).quantize(Decimal("0.01"), ROUND_HALF_UP))
"""


@pytest.mark.parametrize(("width", "rounded", "is_named"), [(4, "ROUNDED", False), (9, "", True)])
def test_an_accept_that_cuts_its_input_is_not_blamed_on_rounding(bundle, width, rounded, is_named):
    operation = """
        legacy.program = "FEE.cbl"
        modern.program = "fee.py"
        stdin = "{{ amount }}\\n"
        inputs.amount = { type = "string", pattern = "[0-8][.][0-9]{3}" }
    """
    files = {"legacy/FEE.cbl": FEE.format(width, rounded).encode(), "modern/fee.py": FEE_PORT}
    bundle.write({"modernize.toml": manifest(operation, legacy="gnucobol"), **files})
    diagnosis = bundle.verify("--cases", 120).finding["diagnosis"]
    assert "truncation against rounding" in diagnosis if is_named else diagnosis is None


def test_no_line_is_a_suspect_where_every_case_fails(bundle):
    source = "def f(n):\n    if n > 5:\n        n += 1\n    return n + {}"
    text = manifest('call = "f.py:f"\ninputs.n = { type = "integer", minimum = 0, maximum = 30 }')
    bundle.write({"modernize.toml": text, "legacy/f.py": source.format(0), "modern/f.py": source.format(100)})
    assert all((each["suspects"], each["diagnosis"]) == ([], None) for each in bundle.verify().findings)
