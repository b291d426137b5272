import json
import re
import tomllib

import pytest
from scripted_model import Completion, Refusal, replacing, writing

from modernize.agents.migration.bindings import modern_half
from modernize.agents.modern_half import ModernHalf

FEE = """\
       IDENTIFICATION DIVISION.
       PROGRAM-ID. FEE.
       DATA DIVISION.
       WORKING-STORAGE SECTION.
       01  WS-RATE          PIC 9V99.
       LINKAGE SECTION.
       01  PARCEL.
           05  ZONE-CODE    PIC X.
           05  WORTH        PIC 9(16)V99.
       01  QUOTE-OUT.
           05  PRICE        PIC 9(16)V99.
           05  STATE        PIC XX.
       PROCEDURE DIVISION USING PARCEL QUOTE-OUT.
       MAIN-LINE.
           MOVE "OK" TO STATE
           CALL "RATES" USING ZONE-CODE WS-RATE
           PERFORM PRICE-IT
           GOBACK.
       PRICE-IT.
           IF ZONE-CODE = "X"
               MOVE "NO" TO STATE
           ELSE
               COMPUTE PRICE ROUNDED = WORTH * WS-RATE
           END-IF.
"""
FEE_MANIFEST = """\
version = 1

[legacy]
runtime = "gnucobol"

[operations.quote]
legacy.call = "FEE"
legacy.args = ["parcel"]

[operations.quote.inputs]
parcel = { record = "PARCEL", properties = { zone_code = { enum = ["L", "X"] } } }
rate = { pic = "9V99" }

[operations.quote.stubs.RATES]
replies = "rate"
"""
QUOTE = """
from service import outside
from service.cobol import fit


def price_it(parcel, rate):
    if parcel.zone_code == "X":
        return {"price": 0, "state": "NO"}
    return {"price": fit(parcel.worth * rate, "9(16)V99"), "state": "OK"}


def run(request):
    return price_it(request.parcel, outside.rates(request.parcel.zone_code))
"""
WHEN = "parcel.zone_code == 'L'"


def with_every_node(file, code):
    def reply(prompt):
        names = re.findall(r"^- `(\w+)` is the node", prompt, re.MULTILINE)
        return writing(file, "".join(f"def {name}(): ...\n" for name in names if f"def {name}(" not in code) + code)

    return reply


def test_the_graph_is_corrected_and_reviewed_before_a_port_is_written_and_repaired(bundle, server, agents):
    job = "//NIGHT JOB\n//STEP1 EXEC PGM=FEE\n"
    bundle.write({"modernize.toml": FEE_MANIFEST, "legacy/FEE.cbl": FEE.encode(), "legacy/NIGHT.jcl": job})
    rule = {"text": "The price is the worth times the rate.", "category": "implicit"}
    server.script(
        "analyzer",
        {"modules": [{"name": "PRICE-IT", "purpose": "Prices a parcel."}]},
        {"rules": [{**rule, "source": {"file": "FEE.cbl", "lines": [23, 99]}}]},
        {
            "rules": [
                {**rule, "source": {"file": "FEE.cbl", "lines": [23, 23]}},
                {"text": "Forgotten.", "source": {"file": "FEE.cbl", "lines": 15}},
            ]
        },
        {"constraints": [{"kind": "values", "field": "STATE", "text": "It is OK or NO."}]},
    )
    server.script(
        "specifier",
        {"rules": [{"id": "BR-001", "when": WHEN, "then": "WS_RATE > 0"}]},
        {
            "rules": [{"id": "BR-001", "when": WHEN, "then": "result.price == parcel.worth * rate"}],
            "constraints": [{"id": "DC-001", "holds": "result.status in ['OK', 'NO']"}],
        },
        {"corrections": [{"id": "DC-001", "then": "result.state in ['OK', 'NO']"}]},
        {
            "corrections": [
                {
                    "id": "BR-001",
                    "when": WHEN,
                    "then": "result.price == round_half_up(parcel.worth * rate, 2) % 10000000000000000",
                }
            ]
        },
    )
    stopped = agents("migrate", "--review")

    assert (stopped.code, server.unused, stopped.record["notices"]) == (0, {}, []), stopped.output
    assert not (bundle.folder / "modern").exists()
    structure, rules, again, _ = server.prompts("analyzer")
    assert "EXEC PGM=FEE" in structure and "Static analysis found these rules" in rules and "has 24 lines" in again
    _, unknown_name, unknown_field, refuted = server.prompts("specifier")
    assert "BR-001.then" in unknown_name and "has no field `status`" in unknown_field
    assert "the legacy code gave" in refuted and '"zone_code": "L"' in refuted
    assert {each["temperature"] for each in server.requests} == {0.2}
    graph = json.loads((bundle.folder / "bsg.json").read_text())
    inventory = json.loads((stopped.folder / "inventory.json").read_text())
    held = {name for node in graph["nodes"] for name in node["rules"]}
    assert held == {each["id"] for each in inventory["rules"]} > {"BR-001", "BR-002"}

    bundle.edit("bsg.json", "Forgotten.", "A quote starts as OK.")
    reviewed = (bundle.folder / "bsg.json").read_text()
    server.script(
        "transformer",
        writing("service/quote.py", QUOTE.replace("def run(request)", "def run(request")),
        writing("service/quote.py", QUOTE) + writing("service/api.py", "app = None"),
        with_every_node("service/quote.py", QUOTE),
    )
    server.script("finalizer", Refusal(401, "Incorrect API key provided."))
    agents("migrate").refuses("Check OPENAI_API_KEY", "The same command resumes it", code=1)
    server.script("finalizer", replacing("service/quote.py", ('"9(16)V99")', '"9(16)V99", rounded=True)')))
    run = agents("migrate")

    report = run.passes()
    assert (run.outcomes, server.unused) == (["kept", "kept"], {})
    assert {each["status"] for each in report["rules"]} == {"preserved"}
    assert (bundle.folder / "bsg.json").read_text() == reviewed
    prompt, invalid, fixed = server.prompts("transformer")
    assert "A quote starts as OK." in prompt and "Run `quote` with" in prompt
    assert "WS-RATE 9V99: 0.00 to 9.99 in steps of 0.01" in prompt
    assert "not valid Python" in invalid and "may not be changed" in fixed
    assert "BR-001" in server.prompts("finalizer")[0]
    operation = tomllib.loads((bundle.folder / "modernize.toml").read_text())["operations"]["quote"]
    assert operation["modern"] == {"http": "POST /quote", "app": "service.api:app", "json": "{'parcel': parcel}"}
    assert operation["stubs"]["RATES"]["modern"] == "service/outside.py:rates"
    page = (bundle.folder / "modern/ENDPOINTS.md").read_text()
    assert re.search(r"`service/quote.py:price_it`.*BR-001", page) and "`POST /quote`" in page
    assert "zone_code: Literal['L', 'X']" in (bundle.folder / "modern/service/models.py").read_text()

    agents("migrate").refuses("replaces nothing", "modernize repair")


SHOW = """\
       IDENTIFICATION DIVISION.
       PROGRAM-ID. SHOW.
       ENVIRONMENT DIVISION.
       INPUT-OUTPUT SECTION.
       FILE-CONTROL.
           SELECT OUT-FILE ASSIGN TO "OUT.DAT".
       DATA DIVISION.
       FILE SECTION.
       FD  OUT-FILE.
       01  OUT-REC.
           05  OUT-PACKED   PIC S9(3)V9 COMP-3.
           05  OUT-ZONED    PIC S9(2)V9.
       WORKING-STORAGE SECTION.
       01  TYPED            PIC S9(3)V99.
       01  RAW.
           05  AMOUNT       PIC S9(3)V99.
       01  SMALL            PIC 99V9 VALUE 0.
       01  EDITED           PIC $$,$$9.99-.
       PROCEDURE DIVISION.
       MAIN-LINE.
           ACCEPT TYPED
           ACCEPT RAW
           PERFORM SHOW-THEM
           PERFORM WRITE-THEM
           STOP RUN.
       SHOW-THEM.
           DISPLAY TYPED " " AMOUNT
           COMPUTE SMALL ROUNDED = AMOUNT / 4
               ON SIZE ERROR DISPLAY "TOO BIG"
           END-COMPUTE
           MOVE AMOUNT TO EDITED
           DISPLAY SMALL " " EDITED.
       WRITE-THEM.
           OPEN OUTPUT OUT-FILE
           COMPUTE OUT-PACKED ROUNDED = AMOUNT
           COMPUTE OUT-ZONED = AMOUNT
           WRITE OUT-REC
           DISPLAY OUT-PACKED
           CLOSE OUT-FILE.
"""
SHOW_MANIFEST = """\
version = 1
legacy.runtime = "gnucobol"

[operations.show]
program = "SHOW.cbl"
stdin = "{{ typed }}\\n{{ amount | pic('S9(3)V99') }}\\n"
inputs.typed = { pic = "S9(3)V99" }
inputs.amount = { pic = "S9(3)V99" }
"""
SHOW_PARTS = [
    """
from dataclasses import dataclass


@dataclass
class State:
    stdin: object
    stdout: object
""",
    """
from service.cobol import accepted, displayed, fit, overflows, packed, stored, unpacked, unstored


def main_line(state):
    state.typed = accepted(state.stdin.readline(), "S9(3)V99")
    state.amount = unstored(state.stdin.readline().rstrip(), "S9(3)V99")
    show_them(state)
    write_them(state)


def show_them(state):
    print(displayed(state.typed, "S9(3)V99"), displayed(state.amount, "S9(3)V99"), file=state.stdout)
    small = fit(state.amount / 4, "99V9", rounded=True)
    if overflows(state.amount / 4, "99V9", rounded=True):
        small = 0
        print("TOO BIG", file=state.stdout)
    print(displayed(small, "99V9"), stored(state.amount, "$$,$$9.99-"), file=state.stdout)


def write_them(state):
    number = packed(fit(state.amount, "S9(3)V9", rounded=True), "S9(3)V9")
    with open("OUT.DAT", "wb") as file:
        file.write(number + stored(state.amount, "S9(2)V9").encode())
    print(displayed(unpacked(number, "S9(3)V9"), "S9(3)V9"), file=state.stdout)
""",
    """
from service import show_part1, show_part2


def run(stdin, stdout, argv):
    show_part2.main_line(show_part1.State(stdin, stdout))
    return 0
""",
]


@pytest.mark.parametrize(
    "failures",
    [
        [Refusal(400, "This model's maximum context length is 4096 tokens.", "context_length_exceeded")],
        [Completion("FILE: service/show.py", "length")] * 3,
    ],
)
def test_a_program_too_long_for_the_model_is_ported_in_parts_with_helpers_that_agree_with_cobol(
    bundle, server, agents, failures
):
    graph = json.dumps({"nodes": [{"id": "show"}]})
    bundle.write({"modernize.toml": SHOW_MANIFEST, "legacy/SHOW.cbl": SHOW.encode(), "bsg.json": graph})
    files = ["service/show_part1.py", "service/show_part2.py", "service/show.py"]
    server.script("transformer", *failures, *map(with_every_node, files, SHOW_PARTS))
    run = agents("migrate", "--strategy", "no-feedback", "--prompt-tokens", 1400, "--cases", 150)

    run.passes()
    whole, *_, first, second, entry = server.prompts("transformer")
    assert "ACCEPT TYPED" in whole and "WRITE OUT-REC" in whole
    assert "WRITE OUT-REC" not in first and "WRITE OUT-REC" in second
    assert "The routines are ported already" in entry


def test_one_prompt_has_the_source_alone_and_gets_a_true_verdict(bundle, server, agents):
    bundle.write({"modernize.toml": SHOW_MANIFEST, "legacy/SHOW.cbl": SHOW.encode()})
    server.script("transformer", writing("other.py", "print()"), writing("show.py", "print('+000.00')"))
    run = agents("migrate", "--strategy", "chain-of-thought", "--cases", 10)

    assert run.findings
    prompt, again = server.prompts("transformer")
    assert "step by step" in prompt and "Real runs" not in prompt and "`show.py`, which is missing" in again
    assert not (bundle.folder / "bsg.json").exists()


def test_no_model_is_paid_for_legacy_code_that_does_not_build(bundle, server, agents):
    bundle.write({"modernize.toml": SHOW_MANIFEST, "legacy/SHOW.cbl": SHOW.replace("STOP RUN", "STOP IT NOW").encode()})
    agents("migrate").refuses("does not build", code=3)
    assert not server.requests
    assert (bundle.folder / "modernize.toml").read_text() == SHOW_MANIFEST


def test_a_subprogram_s_return_code_becomes_a_part_of_the_endpoint_s_result(bundle):
    source = FEE.replace('MOVE "NO" TO STATE', "MOVE 8 TO RETURN-CODE")
    bundle.write({"modernize.toml": FEE_MANIFEST, "legacy/FEE.cbl": source.encode()})
    legacy = ModernHalf(bundle.folder, modern_half, bundle.sandbox, None).manifest.operations["quote"].legacy
    assert (legacy.call, legacy.result) == ("FEE", "{'result': result, 'return_code': exit}")
    bundle.write({"legacy/FEE.cbl": FEE.encode()})
    assert not ModernHalf(bundle.folder, modern_half, bundle.sandbox, None).manifest.operations["quote"].legacy.result
