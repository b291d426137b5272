import pytest

METER = {"meter_id": 7, "meter_tariff": "N", "meter_reading": 99999, "meter_owed": "-1.00"}
BILLING = {"meters": [METER], "readings": [{"reading_meter": 7, "reading_value": 0}]}
QUOTE = {"parcel": {"zone_code": "L", "weight_kg": "31.500"}, "fuel_percent": "10.0"}


@pytest.mark.parametrize(
    ("name", "case", "edit", "message"),
    [
        (
            "cobol-batch",
            {"operation": "billing", "inputs": BILLING},
            ("modern/billrun.py", "ROUND_DOWN)", "ROUND_HALF_UP)"),
            'record 1, BILL-AMOUNT: legacy 0.08 against modern "0.09"',
        ),
        (
            "cobol-fastapi",
            {"operation": "quote", "inputs": QUOTE},
            ("modern/main.py", "<= HEAVIEST", "< HEAVIEST"),
            "19.36",
        ),
    ],
    ids=["batch", "fastapi"],
)
def test_an_example_passes_until_it_gets_the_fault_that_its_readme_suggests(bundle, example, name, case, edit, message):
    example(name, bundle).write(
        {"modernize.toml": (bundle.folder / "modernize.toml").read_text() + "[gate]\nmin_coverage = 0"}
    )
    bundle.verify("--cases", "30", "--jobs", "1").passes()
    bundle.edit(*edit).replay(case).refuses(message, code=1)
