"""Keys that match across inputs: how references are declared and inferred, and what the search makes of them."""

from random import Random

import pytest
from cobol.bundles import cobol_manifest, program
from support import modernize, wide_manifest

from modernize.engine.values.key_matching import KeyMatcher
from modernize.engine.values.lookups import unmatched_keys
from modernize.engine.values.mutation import Mutator
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.trees import OutsideDomainError
from modernize.formats.bundle import Bundle
from modernize.formats.errors import BundleError
from modernize.formats.references import references_of
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.interfaces.origins import Given
from modernize.languages.cobol.interfaces.references import accepted_inputs, references_among
from modernize.languages.cobol.syntax.flow import Procedure
from modernize.languages.cobol.syntax.programs import parse_programs

SHOP = """
    call = "shop.py:bill"
    inputs.buyer = { type = "integer", minimum = 0, maximum = 999999 }
    [operations.op.inputs.orders]
    type = "array"
    maxItems = 3
    items.properties.customer = { pattern = "[0-9]{1,6}" }
    items.properties.lines = { type = "array", maxItems = 3, items.properties.sku = { pattern = "[A-Z]{5}" } }
    [operations.op.inputs.customers]
    type = "array"
    maxItems = 4
    uniqueBy = "id"
    sortBy = "id"
    items.properties = { id = { pic = "9(6)" }, tier = { pattern = "[a-z]{4}" } }
    [operations.op.inputs.prices]
    type = "array"
    maxItems = 9
    items.properties = { tier = { pattern = "[a-z]{4}" }, sku = { pattern = "[A-Z]{5}" }, cents = { pic = "9(4)" } }
"""
REFERENCES = """
    references = [
        { from = ["customers.tier", "orders.lines.sku"], to = ["prices.tier", "prices.sku"] },
        { from = "orders.customer", to = "customers.id" },
        { from = "buyer", to = "customers.id", always = true },
    ]
"""
BILL = """
def bill(buyer, orders, customers, prices):
    tiers = {each["id"]: each["tier"] for each in customers}
    assert buyer in tiers
    cents = {(each["tier"], each["sku"]): each["cents"] for each in prices}
    found = [cents.get((tiers.get(int(each["customer"])), line["sku"])) for each in orders for line in each["lines"]]
    return [-1 if each is None else each // 2 for each in found]
"""


def shop(bundle, port=BILL, references=REFERENCES, more=""):
    return bundle.write(
        {"modernize.toml": wide_manifest(references + SHOP, more=more), "legacy/shop.py": BILL, "modern/shop.py": port}
    )


def declared(bundle, references=REFERENCES):
    operation = Bundle(shop(bundle, references=references).folder).operations["op"]
    return operation.plain_inputs, references_of(operation, operation.plain_inputs, None)


def has_every_price(inputs):
    tiers = {each["id"]: each["tier"] for each in inputs["customers"]}
    priced = {(each["tier"], each["sku"]) for each in inputs["prices"]}
    return inputs["buyer"] in tiers and all(
        int(order["customer"]) in tiers
        and all((tiers[int(order["customer"])], x["sku"]) in priced for x in order["lines"])
        for order in inputs["orders"]
    )


def test_drawn_and_mutated_cases_stay_in_the_domain_and_match_along_the_chain(bundle):
    domain, references = declared(bundle)
    sampler = Sampler(Random(1))
    matcher, mutator, whole = KeyMatcher(domain, references, sampler), Mutator(domain, sampler), []
    value = sampler.value(domain)
    for turn in range(600):
        try:
            value = matcher.matched(mutator.mutated(value, [value]) if turn % 3 else sampler.value(domain))
        except OutsideDomainError:
            continue
        assert domain.holds(value)
        assert has_every_price(value) == (not unmatched_keys(references, value))
        whole.append(has_every_price(value))
    assert sum(whole) > 0.97 * len(whole)


def test_a_key_that_was_left_unmatched_stays_so(bundle):
    domain, references = declared(bundle)
    matcher = KeyMatcher(domain, references, Sampler(Random(1)))
    value = {"buyer": 1, "orders": [{"customer": "7", "lines": []}], "customers": [{"id": 1, "tier": "gold"}]}
    value["prices"] = []
    assert has_every_price(matcher.matched(value))
    matcher.spare(value)
    child = {**value, "customers": [{"id": 1, "tier": "iron"}]}
    assert matcher.matched(child) == child


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ('from = "orders.client", to = "customers.id"', "no field `client`"),
        ('from = "orders.customer", to = "buyer"', "is in no array"),
        ('from = "orders", to = "customers.id"', "has several fields"),
        ('from = "buyer", to = ["prices.tier", "prices.sku"]', "List one for each"),
        ('from = ["buyer", "buyer"], to = ["prices.tier", "customers.id"]', "Give the key of one"),
        ('from = ["customers.tier", "orders.lines.sku"], to = ["prices.tier", "prices.sku"]', "go together"),
    ],
)
def test_a_reference_that_does_not_fit_the_inputs_is_refused(bundle, reference, message):
    with pytest.raises(BundleError, match=message):
        declared(bundle, f"\n    references = [{{ {reference} }}]")


def test_a_finding_keeps_its_keys_matched_unless_it_needs_otherwise(bundle):
    found = shop(bundle, BILL.replace("each // 2", "(each + 1) // 2")).verify("--cases", "60", "--jobs", "1").finding
    assert found["needs"] == []
    assert has_every_price(found["case"]["inputs"])
    assert [len(found["case"]["inputs"][name]) for name in ("orders", "customers", "prices")] == [1, 1, 1]

    found = shop(bundle, BILL.replace("-1 if", "0 if")).verify("--cases", "200", "--jobs", "1").finding
    [need] = found["needs"]
    shop(bundle, BILL.replace("-1 if", "0 if"), more=f"[run]\n{need['line']}").verify("--cases", "200").passes()
    assert bundle.replay(found["case"]).code == 1


FILES = """SELECT MOVES ASSIGN TO "moves" SEQUENTIAL.
SELECT ACCOUNTS ASSIGN TO "accounts" INDEXED ACCESS DYNAMIC RECORD KEY A-KEY ALTERNATE KEY A-OWNER DUPLICATES.
SELECT MASTER ASSIGN TO "master" SEQUENTIAL."""
RECORDS = """FD MOVES. 01 M. 05 M-KEY. 10 M-BANK PIC XX. 10 M-NO PIC 9(6). 05 M-TO PIC 9(6). 05 M-SUM PIC 9(4)V99.
FD ACCOUNTS. 01 A. 05 A-KEY. 10 A-BANK PIC XX. 10 A-NO PIC 9(6). 05 A-OWNER PIC X(6). 05 A-SUM PIC 9(4)V99.
FD MASTER. 01 S. 05 S-KEY. 10 S-BANK PIC XX. 10 S-NO PIC 9(6). 05 S-SUM PIC 9(4)V99."""
DATA = """01 WS-OWNER PIC X(6). 01 OLD-KEY PIC X(8). 01 NEW-KEY PIC X(8). 01 COPY-OF-M PIC X(20).
01 PARTS REDEFINES COPY-OF-M. 05 FILLER PIC X(8). 05 P-TO PIC 9(6). 05 FILLER PIC X(6).
01 T. 05 ROW OCCURS 9 INDEXED BY I. 10 T-BANK PIC XX. 10 T-NO PIC 9(6). 10 T-SUM PIC 9(4)V99."""


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("MOVE M-KEY TO A-KEY READ ACCOUNTS IF M-TO = A-OWNER STOP RUN", ["m_bank m_no > a_bank a_no"]),
        (
            "MOVE M-BANK TO A-BANK MOVE M-NO TO A-NO READ ACCOUNTS MOVE M-TO TO A-NO READ ACCOUNTS",
            ["m_bank m_no > a_bank a_no", "m_bank m_to > a_bank a_no"],
        ),
        (
            "READ MOVES INTO COPY-OF-M MOVE P-TO TO A-OWNER START ACCOUNTS KEY = A-OWNER",
            ["m_to > a_owner", "p_to > a_owner"],
        ),
        ("ACCEPT WS-OWNER MOVE WS-OWNER TO A-OWNER READ ACCOUNTS KEY A-OWNER", ["owner > a_owner"]),
        ("MOVE M-KEY TO A-KEY READ ACCOUNTS NEXT", []),
        (
            "MOVE S-KEY TO OLD-KEY MOVE M-KEY TO NEW-KEY IF OLD-KEY < NEW-KEY STOP RUN. IF NEW-KEY < OLD-KEY STOP RUN",
            ["m_bank m_no > s_bank s_no"],
        ),
        ("IF S-NO < M-NO OR S-SUM = M-SUM STOP RUN", []),
        ("MOVE S TO ROW (1) SEARCH ROW WHEN T-NO (I) = M-TO STOP RUN", ["m_to > s_no"]),
    ],
)
def test_references_are_read_from_cobol(statements, expected):
    [parsed] = parse_programs(program("P", statements, select=FILES, fd=RECORDS, data=DATA), Dialect())
    procedures = [Procedure(parsed)]
    inputs = [Given(file.name, file.records[0], file) for file in parsed.files] + accepted_inputs(procedures, ["owner"])
    found = [[*each.from_, ">", *each.to] for each in references_among(procedures, inputs)]
    assert [" ".join(name.rpartition(".")[2] for name in each) for each in found] == expected


LOOKUP = program(
    "LOOKUP",
    """OPEN INPUT MOVES ACCOUNTS
    PERFORM FOREVER
        READ MOVES AT END STOP RUN END-READ
        MOVE M-KEY TO A-KEY
        READ ACCOUNTS INVALID KEY DISPLAY "NONE" NOT INVALID KEY DISPLAY A-SUM END-READ
    END-PERFORM""",
    select=FILES,
    fd=RECORDS,
)


KINDS = program(
    "KINDS",
    """OPEN INPUT FEED ACCOUNTS
    PERFORM FOREVER
        READ FEED AT END STOP RUN END-READ
        EVALUATE KIND
            WHEN "H" DISPLAY H-TITLE
            WHEN "D" MOVE D-NO TO A-NO PERFORM LOOK-UP
            WHEN "X" MOVE X-NO TO A-NO PERFORM LOOK-UP
        END-EVALUATE
    END-PERFORM.
    LOOK-UP.
    READ ACCOUNTS INVALID KEY DISPLAY "NONE" NOT INVALID KEY DISPLAY KIND END-READ""",
    select="""SELECT FEED ASSIGN TO "feed" SEQUENTIAL.
    SELECT ACCOUNTS ASSIGN TO "accounts" INDEXED ACCESS RANDOM RECORD KEY A-NO.""",
    fd="""FD FEED. 01 F. 05 KIND PIC X. 05 H-TITLE PIC X(12).
    05 D REDEFINES H-TITLE. 10 D-NO PIC 9(9). 10 D-SUM PIC 9(3).
    01 X. 05 FILLER PIC XX. 05 X-NO PIC 9(9). 05 X-NOTE PIC XX.
    FD ACCOUNTS. 01 A. 05 A-NO PIC 9(9).""",
)


def test_a_key_may_stand_in_any_layout_of_a_record(bundle):
    bundle.write({"legacy/KINDS.cbl": KINDS, "modern/KINDS.cbl": KINDS})
    assert modernize("init", bundle.folder, "--sandbox", bundle.sandbox)[0] == 0
    bundle.edit("modernize.toml", "[gate]", '[run]\nnever = "unmatched-keys"\n[gate]')
    report = bundle.verify("--cases", "60", "--jobs", "1").passes()
    assert "INVALID KEY" in [each["arm"] for each in report["unreached"]]
    assert "NOT INVALID KEY" not in [each["arm"] for each in report["unreached"]]


def test_init_writes_them_down_and_a_manifest_without_any_has_them_inferred(bundle):
    bundle.write({"legacy/LOOKUP.cbl": LOOKUP, "modern/LOOKUP.cbl": LOOKUP.replace("DISPLAY A-SUM", "DISPLAY M-SUM")})
    assert modernize("init", bundle.folder, "--sandbox", bundle.sandbox)[0] == 0
    [reference] = Bundle(bundle.folder).operations["lookup"].keys.references
    assert [name.partition(".")[2] for name in reference.to] == ["a_key.a_bank", "a_key.a_no"]
    operation = """
        program = "LOOKUP.cbl"
        inputs.moves = { type = "array", maxItems = 3, items = { record = "M" } }
        inputs.accounts = { type = "array", maxItems = 3, items = { record = "A" } }
        files = { moves.input = "moves", accounts.input = "accounts" }
        never = "unmatched-keys"
    """
    run = bundle.write({"modernize.toml": cobol_manifest(operation, modern="gnucobol")}).verify("--cases", "30")
    assert run.finding["strategy"] == "boundaries"
    assert [each["arm"] for each in run.report["unreached"]] == ["INVALID KEY"]
