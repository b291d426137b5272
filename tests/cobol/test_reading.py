"""The commands that read COBOL get through unusual programs."""

from cobol.bundles import cobol_manifest, program
from support import modernize


def test_rules_are_extracted_from_a_program_that_copies_one_of_the_compilers_copybooks(bundle):
    source = program(
        "MAIN",
        'ACCEPT N IF N > 5 DISPLAY "big" ELSE DISPLAY FCD-FILE-STATUS END-IF STOP RUN',
        data='01 N PIC 9.\n01 FCD.\nCOPY "xfhfcd3.cpy".',
    )
    operation = 'legacy.program = "MAIN.cbl"\nmodern.program = "port.py"\nstdin = "{{ n }}"\ninputs.n.pic = "9"'
    bundle.write({"modernize.toml": cobol_manifest(operation), "legacy/MAIN.cbl": source, "modern/port.py": ""})
    code, output = modernize("spec", "extract", bundle.folder, "--sandbox", bundle.sandbox)
    assert code == 0, output
    assert "Traceback" not in output


def test_init_reads_a_program_with_an_endless_loop(bundle):
    source = program("MAIN", "ACCEPT N.\nAGAIN. ADD 1 TO N GO TO AGAIN", data="01 N PIC 9.")
    bundle.write({"legacy/MAIN.cbl": source})
    _, output = modernize("init", bundle.folder, "--sandbox", bundle.sandbox)
    assert "Traceback" not in output
    assert "MAIN.cbl" in (bundle.folder / "modernize.toml").read_text()
