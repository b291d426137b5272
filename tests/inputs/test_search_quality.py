"""Faults that chance does not find: behind a changed text, in one member of a list, or where only a solver gets."""

import subprocess
import sys

import pytest
from support import ROOT, wide_manifest

every_seed = pytest.mark.parametrize("seed", [1, 2, 3])

INPUTS = """
    inputs.t = { type = "string", maxLength = 12 }
    inputs.u = { type = "string", maxLength = 4 }
    inputs.n = { pic = "999" }
    inputs.k = { pic = "9(4)" }
"""
CODES = " ".join(first + second for first in "ABCDEFGHJK" for second in "LMNPQRSTU")


def planted(bundle, runtime, operation, file, source, old, new):
    assert source.count(old) == 1
    files = {f"legacy/{file}": source.encode(), f"modern/{file}": source.replace(old, new).encode()}
    return bundle.write({"modernize.toml": wide_manifest(operation, legacy=runtime, modern=runtime), **files})


def first_finding(bundle, seed, cases=4000):
    return bundle.verify("--fail-fast", "--cases", cases, "--seed", seed, "--jobs", 1).findings[0]


def cobol(storage, request, procedure):
    lines = ["IDENTIFICATION DIVISION.", "PROGRAM-ID. RULE.", "DATA DIVISION.", "WORKING-STORAGE SECTION.", storage]
    lines += ["LINKAGE SECTION.", "01 REQ.", request, "01 RES PIC 9.", "PROCEDURE DIVISION USING REQ RES."]
    lines += ["MOVE 0 TO RES", procedure, "GOBACK."]
    return "".join(f"       {line.strip()}\n" for line in "\n".join(lines).splitlines())


def cobol_bundle(bundle, source, old, new):
    return planted(bundle, "gnucobol", 'call = "RULE"\ninputs.req.record = "REQ"', "RULE.cbl", source, old, new)


@every_seed
@pytest.mark.parametrize(
    ("test", "old", "new", "field", "shown"),
    [
        ("t.strip().upper() + '/' + u == 'EUW/K77' and n > 700", ".upper()", "", "u", "K77"),
        ("k in {17, 2041, 3377, 4512, 6119, 7745, 9260} and n > 900 and u[:1] == 'X'", "6119, ", "", "k", 6119),
    ],
    ids=["joined texts", "a missing number"],
)
def test_python(bundle, seed, test, old, new, field, shown):
    source = f"def f(t, u, n, k):\n    return {test}\n"
    planted(bundle, "python3.12", f'call = "f.py:f"\n{INPUTS}', "f.py", source, old, new)
    assert first_finding(bundle, seed)["case"]["inputs"][field] == shown


@every_seed
def test_php_lacks_a_late_member_of_a_long_list(bundle, seed):
    source = f"""<?php function f($t, $u, $n, $k) {{
        return in_array(strtoupper(substr($t, 1, 2)), explode(' ', '{CODES}')) && $n > 900;
    }}"""
    planted(bundle, "php5.2", f'call = "f.php:f"\n{INPUTS}', "f.php", source, " HQ ", " ")
    assert first_finding(bundle, seed)["case"]["inputs"]["t"][1:3].upper() == "HQ"


@every_seed
def test_cobol_converts_one_character_less(bundle, seed):
    procedure = "MOVE T TO W\nINSPECT W CONVERTING 'OISB' TO '0158'\nIF W(3:5) = '75091' MOVE 1 TO RES END-IF"
    source = cobol("01 W PIC X(12).", "05 T PIC X(12).", procedure)
    cobol_bundle(bundle, source, "'OISB' TO '0158'", "'OIB' TO '018'")
    assert first_finding(bundle, seed)["case"]["inputs"]["req"]["t"][3] == "S"


@every_seed
def test_the_solver_meets_conditions_that_pull_against_each_other(bundle, seed):
    procedure = """
        COMPUTE NET ROUNDED = A * 0.37 + B * 1.13
        IF A + B + C = 150000 AND A - C = 4711 AND NET > 61423.43
            MOVE 1 TO RES
        END-IF
    """
    source = cobol("01 NET PIC 9(6)V99.", "\n".join(f"05 {name} PIC 9(5)." for name in "ABC"), procedure)
    finding = first_finding(cobol_bundle(bundle, source, "NET >", "NET >="), seed)
    assert finding["case"]["inputs"]["req"] == {"a": 60000, "b": 34711, "c": 55289}


def test_the_solver_copies_nothing_from_a_private_file(bundle):
    source = "from pins import PIN\n\n\ndef f(t, u, n, k):\n    if k * 1000 + n == PIN:\n        return 1\n"
    planted(bundle, "python3.12", f'call = "f.py:f"\n{INPUTS}', "f.py", source, "return 1", "return 2")
    bundle.write({f"{side}/pins.py": "PIN = 7_341_629\n" for side in ("legacy", "modern")})
    bundle.write({f"{side}/.gitignore": "pins.py\n" for side in ("legacy", "modern")})
    bundle.verify("--cases", 600, "--jobs", 1).passes()
    for side in ("legacy", "modern"):
        (bundle.folder / side / ".gitignore").unlink()
    assert first_finding(bundle, 0)["case"]["inputs"]["k"] == 7341


def test_z3_is_not_loaded_where_the_others_reach_everything(bundle):
    example = ROOT / "examples/water-bill"
    bundle.write({"modernize.toml": (example / "modernize.toml").read_bytes()})
    for own, side in (("legacy", "legacy"), ("mended", "modern")):
        bundle.write({f"{side}/{file.name}": file.read_bytes() for file in (example / own).glob("*.*")})
    script = f"""if True:
        import pathlib, sys
        from modernize import engine
        report = engine.verify(pathlib.Path({str(bundle.folder)!r}), sandbox={bundle.sandbox!r}, cases=2500)
        print(report.verdict, "modernize.engine.solver.pursuit" in sys.modules, "z3" in sys.modules)
    """
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["pass", "True", "False"]
