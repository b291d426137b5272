"""Chance is not taken for a fault of the port."""

from cobol.bundles import cobol_manifest, program

OPERATION = """
legacy.program = "MAIN.cbl"
modern.program = "MAIN.cbl"
stdin = "{{ n }}"
inputs.n.pic = "9(4)"
"""


def drawing_from(smallest):
    """Prints a number that differs on every run, or 0 for an input below `smallest`."""
    statements = f"""ACCEPT N COMPUTE N = N * 3
    IF N >= {smallest * 3} CALL "getentropy" USING DRAWN BY VALUE 4 END-IF
    DISPLAY DRAWN STOP RUN"""
    return program("MAIN", statements, data="01 N PIC 9(5). 01 DRAWN BINARY-LONG UNSIGNED VALUE 0.")


def test_the_port_may_vary_where_the_legacy_side_did_before_shrinking(bundle):
    # On the smallest case that differs the legacy side holds still, as it seems to when the chance is slight.
    sides = {"legacy/MAIN.cbl": drawing_from(38), "modern/MAIN.cbl": drawing_from(37)}
    bundle.write({"modernize.toml": cobol_manifest(OPERATION, modern="gnucobol"), **sides})
    run = bundle.verify("--cases", "10", "--jobs", "1")
    assert run.report["verdict"] == "inconclusive", run.output
    assert "unsteady-legacy" in run.output


def test_a_command_draws_the_same_numbers_as_a_program_after_opening_an_indexed_file(bundle, indexed_files):
    source = program(
        "MAIN",
        "OPEN OUTPUT STOCK CLOSE STOCK COMPUTE FRACTION = FUNCTION RANDOM DISPLAY FRACTION",
        data="01 FRACTION PIC V9(9).",
        select='SELECT STOCK ASSIGN "STOCK" ORGANIZATION INDEXED RECORD KEY PART.',
        fd="FD STOCK. 01 ITEM. 05 PART PIC 9.",
    )
    operation = OPERATION.replace('modern.program = "MAIN.cbl"', 'modern.command = "./job"')
    text = cobol_manifest(operation, modern='runtime = "gnucobol"\nbuild = "cobc -x -free -o job MAIN.cbl"')
    bundle.write({"modernize.toml": text, "legacy/MAIN.cbl": source, "modern/MAIN.cbl": source})
    bundle.verify("--cases", "3", "--jobs", "1").passes()
