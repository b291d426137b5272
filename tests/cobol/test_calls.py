"""Subprograms, PARM, abends and stubs, through the real command."""

from cobol.bundles import QUICK, cobol_manifest, differences, program

CALLS = 'legacy.call = "SUB"\nmodern.call = "port.py:sub"\n'


def write(bundle, operation, source, port, more=None):
    files = {"modernize.toml": cobol_manifest(operation), "legacy/SUB.cbl": source, "modern/port.py": port}
    return bundle.write(files | (more or {}))


def test_a_subprogram_starts_afresh_and_its_left_over_items_are_the_result(bundle):
    source = program(
        "SUB",
        """ADD 1 TO TIMES-CALLED
        COMPUTE TOTAL = PRICE * QUANTITY + TIMES-CALLED
        MOVE DUE(1:4) TO YEAR MOVE SENT(6:5) TO MONTH-AND-DAY
        MOVE 300 TO RETURN-CODE
        IF QUANTITY = 1 EXIT PROGRAM END-IF
        IF QUANTITY = 2 STOP RUN END-IF
        ADD 100 TO TOTAL GOBACK""",
        data="01 TIMES-CALLED PIC 9(4) VALUE 0.",
        linkage="""01 PRICE PIC S9(3)V99 COMP-3. 01 QUANTITY PIC S9(9) COMP-5. 01 DUE PIC 9(8). 01 SENT PIC X(10).
        01 TOTAL PIC S9(5)V99. 01 WHEN-DUE. 05 YEAR PIC 9(4). 05 MONTH-AND-DAY PIC X(8).""",
        using="PRICE BY VALUE QUANTITY BY REFERENCE DUE SENT TOTAL WHEN-DUE",
    )
    operation = """
        args = ["price", "quantity", "day", "day"]
        compare.ignore = ["exit"]
        never = ["repeated-calls"]
        inputs = { price = { pic = "S9(3)V99" }, quantity = { enum = [1, 2, 3] }, day = { type = "date" } }
    """
    port = """
        def sub(price, quantity, due, sent):
            total = price * quantity + 1 + (100 if quantity == 3 else 0)
            return {"total": total, "when_due": {"year": int(due[:4]), "month_and_day": sent[5:]}}
    """
    assert write(bundle, CALLS + operation, source, port).verify(*QUICK).passes()["cases"] == 20
    legacy, _ = bundle.traces("op", price="-1.25", quantity=1, day="2024-02-29")
    assert legacy["result"] == {"total": "-0.25", "when_due": {"year": "2024", "month_and_day": "02-29"}}
    assert (legacy["args"], legacy["exit"]) == (["-1.25", "1", "20240229", "2024-02-29"], 300)


def test_a_record_input_keeps_its_counter_with_its_table(bundle):
    source = program(
        "SUB",
        "PERFORM VARYING N FROM 1 BY 1 UNTIL N > USED ADD AMOUNT(N) TO TOTAL END-PERFORM GOBACK",
        data="01 N PIC 9.",
        linkage="""01 BASKET. 05 USED PIC 9. 05 ITEM OCCURS 0 TO 4 DEPENDING ON USED. 10 AMOUNT PIC S99 COMP-3.
        01 TOTAL PIC S999.""",
        using="BASKET TOTAL",
    )
    port = "def sub(basket): return sum(item['amount'] for item in basket['item'][:2])"
    write(bundle, CALLS + 'inputs.basket = { record = "BASKET" }', source, port)
    basket = bundle.verify("--cases", "60", "--jobs", "1", "--fail-fast").finding["case"]["inputs"]["basket"]
    assert basket["used"] == len(basket["item"]) == 3


def test_a_record_may_stand_in_a_copybook_that_nothing_copies(bundle):
    source = program(
        "SUB", "MOVE RAW TO SHOWN GOBACK", linkage="01 RAW PIC X(5). 01 SHOWN PIC X(5).", using="RAW SHOWN"
    )
    operation = """
        legacy.args = ["str(part.gauge) + part.code_1"]
        inputs.part = { record = "PART", properties.gauge = { minimum = 10 } }
    """
    port = "def sub(part): return f\"{part['gauge']}{part['code_1']}\""
    copybook = b"000100 01  PART.\n000200     05 GAUGE PIC 99.\n000300     05 CODE-1 PIC XXX.\n"
    write(bundle, CALLS + operation, source, port)
    assert bundle.write({"legacy/cpy/PARTS.cpy": copybook}).verify(*QUICK).passes()["cases"] == 20
    bundle.edit("modernize.toml", '"PART"', '"PARTS"').verify().refuses("no level-01 item `PARTS`")


def test_a_main_program_gets_argv_as_its_parm_and_can_abend(bundle):
    source = program(
        "SUB",
        """DISPLAY PARM-LENGTH " " PARM-TEXT(1:PARM-LENGTH)
        CALL "CEE3ABD" USING ABEND-CODE TIMING DISPLAY "not reached" """,
        data="01 ABEND-CODE PIC S9(9) BINARY VALUE 999. 01 TIMING PIC S9(9) BINARY.",
        linkage="01 PARM. 05 PARM-LENGTH PIC 9(4) COMP. 05 PARM-TEXT PIC X(20).",
        using="PARM",
    )
    operation = 'legacy.program = "SUB.cbl"\nmodern.program = "port.py"\nargv = ["2024,FULL"]'
    legacy, _ = write(bundle, operation, source, "pass").traces("op")
    assert (legacy["stdout"], legacy["error"], legacy["exit"]) == ("0009 2024,FULL\n", "U0999", 999 % 256)


def test_an_abend_matches_an_exception_and_nothing_else(bundle):
    source = program(
        "SUB",
        'IF N = 0 CALL "CEE3ABD" USING ABEND-CODE END-IF COMPUTE SHARE = 6 / N GOBACK',
        data="01 ABEND-CODE PIC S9(9) BINARY VALUE 12.",
        linkage="01 N PIC 9. 01 SHARE PIC 9.",
        using="N SHARE",
    )
    write(bundle, CALLS + 'inputs.n = { pic = "9" }', source, "def sub(n): return 6 // n").verify(*QUICK).passes()
    run = bundle.edit("modern/port.py", "6 // n", "n and 6 // n").replay({"operation": "op", "inputs": {"n": 0}})
    assert differences(run) == {"error": ("U0012", None)}


def test_a_stub_gives_both_sides_the_same_replies_and_records_their_calls(bundle):
    source = program(
        "SUB",
        """CALL "RATES" USING REGION RATE ADD RATE TO TOTAL
        CALL "RATES" USING BY CONTENT "HQ" BY REFERENCE RATE ADD RATE TO TOTAL GOBACK""",
        data="01 RATE PIC 9V99 COMP-3.",
        linkage="01 REGION PIC XX. 01 TOTAL PIC 99V99.",
        using="REGION TOTAL",
    )
    operation = """
        args = ["region"]
        stubs.RATES = { replies = "rates", modern = "service.py:rate" }
        inputs.region = { enum = ["N", "SW"] }
        inputs.rates = { type = "array", minItems = 1, maxItems = 2, items = { pic = "9V99" } }
    """
    port = "from service import rate\ndef sub(region): return rate(region) + rate('HQ')"
    write(bundle, CALLS + operation, source, port, {"modern/service.py": "def rate(region): raise OSError"})
    bundle.verify(*QUICK).passes()
    case = {"operation": "op", "inputs": {"region": "N", "rates": ["1.25", "2.00"]}}
    run = bundle.edit("modern/port.py", "'HQ'", "region").replay(case)
    assert run.replay["steps"][0]["legacy"]["result"] == "3.25"
    assert differences(run) == {"calls[1].args[0]": ("HQ", "N")}
    bundle.edit("modernize.toml", 'replies = "rates"', 'replies = "rates", fills = "RAET"')
    bundle.verify().refuses("`RAET` is not passed to RATES", "RATE")


def test_a_stub_fills_named_fields_and_sets_the_return_code(bundle):
    source = program(
        "SUB",
        'MOVE 7 TO CUSTOMER CALL "LOOKUP" USING COMMAREA DISPLAY COMMAREA GOBACK',
        data="01 COMMAREA. 05 CUSTOMER PIC 99. 05 TOWN PIC X(4). 05 GRADE PIC 9.",
    )
    operation = """
        [operations.op.stubs.LOOKUP]
        sends = "CUSTOMER"
        fills = ["TOWN", "GRADE"]
        replies = "{'town': 'Ely', 'grade': 3}"
        return_code = 8
    """
    legacy, _ = write(bundle, CALLS + operation, source, "def sub(): pass").traces("op")
    assert (legacy["stdout"], legacy["exit"]) == ("07Ely 3\n", 8)
    assert legacy["calls"] == [{"program": "LOOKUP", "args": ["7"]}]
