"""A difference that comes by chance is not shrunk into a fault of the port."""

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
