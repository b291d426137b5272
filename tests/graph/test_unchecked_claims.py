"""A claim that was not held against the port is named, and gives no pass where nothing else judges the port."""

from graph.shop import BULK, GOLD, graph, shop

QUICK = "--cases", "40", "--jobs", "1"
IGNORED = 'compare.ignore = ["result.total", "result.status"]'


def with_pre(*pre):
    stored = graph(BULK, GOLD)
    stored["nodes"][1] |= {"pre": list(pre), "post": []}
    return stored


def test_a_pre_that_never_holds_is_named_and_is_a_problem_with_no_legacy_code(bundle):
    report = shop(bundle, with_pre("quantity > 10000")).verify(*QUICK).passes()
    [warning] = [each for each in report["warnings"] if each["name"] == "unexercised-claim"]
    assert warning["message"] == "BULK, GOLD went unchecked, since the `pre` of the node price held in no case."
    shop(bundle, legacy="none").verify(*QUICK).refuses("unchecked-claim", "BULK, GOLD", "`pre`", code=3)


def test_an_unchecked_claim_on_an_ignored_value_is_a_problem(bundle):
    shop(bundle, with_pre("quantity > 10000"), more=IGNORED).verify(*QUICK).refuses("unchecked-claim", code=3)


def test_a_port_cannot_turn_a_pre_false_to_escape_its_rules(bundle):
    stored = with_pre("result.status == 'OK'")
    shop(bundle, stored, more=IGNORED)
    bundle.edit("modern/shop.py", '"OK", "total": quantity * unit', '"DONE", "total": quantity * 99')
    bundle.verify(*QUICK).refuses("claim-switched-off", "BULK", code=3)


def test_with_no_legacy_code_a_port_cannot_drop_the_field_that_a_pre_reads(bundle):
    shop(bundle, with_pre("result.status == 'OK'"), legacy="none").verify(*QUICK).passes()
    escape = '    if 250 <= quantity < 5000:\n        return {"total": 99 * quantity}\n    unit = 10'
    bundle.edit("modern/shop.py", "    unit = 10", escape)
    bundle.verify(*QUICK).refuses("claim-switched-off", "has no value", code=3)


def test_a_tolerance_on_one_value_excuses_no_claim_on_another(bundle):
    shop(bundle, graph(), more='compare.ignore = ["result.total"]\ncompare.tolerance = { "result.rate" = 0.1 }')
    bundle.edit("legacy/shop.py", "quantity * unit}", 'quantity * unit, "rate": 1.0}')
    bundle.edit("modern/shop.py", "quantity * unit}", 'quantity * 99, "rate": 1.01}')
    findings = bundle.verify(*QUICK).findings
    assert {rule["id"] for finding in findings for rule in finding["rules"]} == {"BULK", "GOLD"}
