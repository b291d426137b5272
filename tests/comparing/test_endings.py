"""Refusals, crashes, abends and return codes, within a language and across two."""

import pytest
from cobol.bundles import program
from comparing.judged import judged

SCRIPT = """
import sys, traceback

def careful():
    try:
        int("x")
    except ValueError:
        traceback.print_exc()
        sys.exit(1)

exec(sys.argv[1])
"""
INPUTS = 'inputs = { old.type = "string", new.type = "string" }\n'
PROGRAMS = f"""
[operations.run]
program = "main.py"
legacy.argv = ["{{{{ old }}}}"]
modern.argv = ["{{{{ new }}}}"]
{INPUTS}
"""


@pytest.fixture(scope="module")
def scripts(tmp_path_factory, any_sandbox):
    files = {"legacy/main.py": SCRIPT, "modern/main.py": SCRIPT}
    with judged(tmp_path_factory.mktemp("scripts"), any_sandbox, "python3.12", "python3.12", PROGRAMS, files) as both:
        yield both


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("sys.exit('no')", "misspelled", ["error"]),
        ("sys.exit(1)", "1 / 0", ["error"]),
        ("careful()", "int('x')", ["error"]),
        ("raise ValueError('no')", "misspelled", ["error"]),
        ("sys.exit('no')", "sys.exit('other words')", []),
        ("sys.exit('no')", "careful()", []),
        ("1 / 0", "1 / 0", []),
        ("misspelled", "misspelled", []),
        ("1 / 0", "sys.exit('no')", []),
    ],
)
def test_a_programs_crash_does_not_pass_for_a_refusal(scripts, old, new, expected):
    assert scripts.differences("run", old=old, new=new) == expected


def test_a_recorded_exit_code_alone_does_not_say_how_the_legacy_side_ended(scripts):
    assert scripts.against_recorded({"stdout": "", "exit": 1}, "run", old="", new="1 / 0") == []
    assert scripts.against_recorded({"exit": 1, "error": None}, "run", old="", new="1 / 0") == ["error"]


ENDINGS = """EVALUATE HOW
    WHEN "abend" CALL "CEE3ABD" USING ABEND-CODE
    WHEN "refuse" MOVE 8 TO RETURN-CODE
    WHEN "one" MOVE 1 TO RETURN-CODE
    WHEN "say" DISPLAY "LATE"
    WHEN "change" MOVE "changed" TO HOW
    WHEN "storage" SET ADDRESS OF NOWHERE TO NULL MOVE "X" TO NOWHERE
    END-EVALUATE GOBACK"""
ABEND_CODE = "01 ABEND-CODE PIC S9(9) BINARY VALUE 12."
NOWHERE = "01 NOWHERE PIC X."
PORT = """
import sys

def throw(problem):
    raise problem

def run(source):
    return eval(source)

if __name__ == "__main__":
    run(sys.argv[1])
"""
CALL = f'legacy.call = "SUB"\nlegacy.args = ["old"]\nmodern.call = "port.py:run"\nmodern.args = ["new"]\n{INPUTS}'
ACROSS = f"""
[operations.call]
{CALL}
[operations.mapped]
legacy.result = "[exit, result]"
{CALL}
[operations.job]
legacy = {{ program = "JOB.cbl", argv = ["{{{{ old }}}}"] }}
modern = {{ program = "port.py", argv = ["{{{{ new }}}}"] }}
{INPUTS}
"""


@pytest.fixture(scope="module")
def cobol(tmp_path_factory, any_sandbox):
    linkage = f"01 HOW PIC X(8). 01 FEE PIC 9. {NOWHERE}"
    files = {
        "legacy/SUB.cbl": program("SUB", f"MOVE 1 TO FEE {ENDINGS}", data=ABEND_CODE, linkage=linkage, using="HOW FEE"),
        "legacy/JOB.cbl": program(
            "JOB", f"ACCEPT HOW FROM COMMAND-LINE {ENDINGS}", data=f"{ABEND_CODE} 01 HOW PIC X(8).", linkage=NOWHERE
        ),
        "modern/port.py": PORT,
    }
    with judged(tmp_path_factory.mktemp("cobol"), any_sandbox, "gnucobol", "python3.12", ACROSS, files) as both:
        yield both


@pytest.mark.parametrize(
    ("operation", "old", "new", "expected"),
    [
        ("call", "plain", "1", []),
        ("call", "refuse", "1", ["exit"]),
        ("call", "refuse", "sys.exit(8)", []),
        ("call", "refuse", "sys.exit(4)", ["exit"]),
        ("call", "refuse", "1 / 0", ["error"]),
        ("mapped", "refuse", "[8, 1]", []),
        ("mapped", "refuse", "[0, 1]", ["result[0]"]),
        ("call", "abend", "throw(ValueError())", []),
        ("call", "abend", "misspelled", ["error"]),
        ("call", "say", "1", ["stdout"]),
        ("call", "say", "print('LATE') or 1", []),
        ("call", "change", "1", ["args[0]"]),
        ("job", "abend", "throw(RuntimeError())", []),
        ("job", "abend", "sys.exit(12)", []),
        ("job", "abend", "None", ["exit"]),
        ("job", "abend", "misspelled", ["error"]),
        ("job", "storage", "[][1]", []),
        ("job", "storage", "None", ["outcome"]),
        ("job", "one", "1 / 0", ["error"]),
    ],
)
def test_a_cobol_ending_needs_its_counterpart(cobol, operation, old, new, expected):
    assert cobol.differences(operation, old=old, new=new) == expected


def test_an_error_that_node_prints_on_purpose_is_no_crash(tmp_path, any_sandbox):
    operations = PROGRAMS.replace('program = "main.py"', 'legacy.program = "main.py"\nmodern.program = "main.js"')
    files = {"legacy/main.py": SCRIPT, "modern/main.js": "eval(process.argv[2])"}
    with judged(tmp_path, any_sandbox, "python3.12", "node", operations, files) as sides:
        refusal = "sys.exit('no')"
        assert sides.differences("run", old=refusal, new="console.error(new Error('no')); process.exit(1)") == []
        assert sides.differences("run", old=refusal, new="null.length") == ["error"]
