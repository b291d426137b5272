"""A baseline's findings do not fail a run, and the legacy side is not run twice on one case."""

import json

import pytest
from support import Bundle, manifest

from modernize.engine import verify

LEGACY = """
    def fee(weight, zone):
        total = weight * 3
        if zone == "far":
            total += 40
        if weight > 200:
            total += 7
        return "FEE %d" % total
    """
OPERATION = """
    call = "fees.py:fee"
    inputs.weight = { type = "integer", minimum = 0, maximum = 9000 }
    inputs.zone = { enum = ["near", "far"] }
    """


def run(bundle, **options):
    return verify(bundle.folder, sandbox=bundle.sandbox, cases=120, jobs=1, **options)


@pytest.fixture(scope="module")
def known(tmp_path_factory, any_sandbox):
    """The report on a port that charges 41 for the far zone."""
    bundle = faulty(Bundle(tmp_path_factory.mktemp("known"), any_sandbox))
    file = bundle.folder / "baseline.json"
    file.write_text(run(bundle).model_dump_json())
    return file


def faulty(bundle):
    files = {"modernize.toml": manifest(OPERATION), "legacy/fees.py": LEGACY, "modern/fees.py": LEGACY}
    return bundle.write(files).edit("modern/fees.py", "+= 40", "+= 41")


def test_a_known_finding_stays_known_with_another_seed_and_after_an_edit(bundle, known):
    faulty(bundle).edit("modern/fees.py", "def fee", "RATE = 3\n\n\ndef fee").edit("modern/fees.py", "* 3", "* RATE")
    report = run(bundle, baseline=known, seed=5, fail_fast=True)
    assert (report.verdict, [each.is_known for each in report.findings]) == ("pass", [True])
    assert report.findings[0].id == json.loads(known.read_text())["findings"][0]["id"]
    assert report.cases >= 120


@pytest.mark.parametrize(
    ("old", "new", "inputs"),
    [
        ("+= 7", "+= 8", {"weight": 201, "zone": "near"}),
        # This one shows only in cases that the known fault already makes differ.
        ("+= 7", '+= 7 + (zone == "far")', {"weight": 201, "zone": "far"}),
    ],
)
def test_a_known_finding_does_not_hide_a_new_cause_in_the_same_output(bundle, known, old, new, inputs):
    report = run(faulty(bundle).edit("modern/fees.py", old, new), baseline=known)
    assert report.verdict == "fail"
    assert [each.case["inputs"] for each in report.findings if not each.is_known] == [inputs]
    assert sum(each.is_known for each in report.findings) == 1


def test_a_mended_finding_is_named_and_only_the_changed_side_runs_again(bundle, known):
    faulty(bundle).edit("modern/fees.py", "+= 41", "+= 40")
    report = run(bundle, baseline=known)
    assert (report.verdict, [each.name for each in report.warnings]) == ("pass", ["mended"])
    assert run(bundle).recalled == 120
    bundle.edit("legacy/fees.py", "+= 7", f"+= 9  # {bundle.folder}")
    changed = run(bundle, fail_fast=True)
    assert (changed.verdict, changed.recalled) == ("fail", 0)
