"""A difference is known only on evidence that it is the one that the baseline had, and a report holds no port."""

import base64
import json
import shutil
import subprocess
import zlib
from decimal import Decimal

import pytest
from hypothesis import given, strategies
from support import Bundle, manifest

from modernize.engine import verify
from modernize.engine.baselines.earlier_port import earlier_port
from modernize.engine.baselines.fingerprints import Mark, parsed, spelled
from modernize.formats import BundleError
from modernize.sandboxes.cache import finished_folder
from modernize.sandboxes.trees import key_of, read_folder

FEES = """
    from vendor.rates import HEAVY

    def fee(weight, zone):
        total = weight * 3
        if zone == "far":
            total += 40
        if weight > 200:
            total += HEAVY
        return {"total": total, "parcels": weight // 500}
    """
OPERATION = """
    call = "fees.py:fee"
    inputs.weight = { type = "integer", minimum = 0, maximum = 9000 }
    inputs.zone = { enum = ["near", "far"] }
    """
PORT, RATES = "modern/fees.py", "modern/vendor/rates.py"
FAR, HEAVY, PARCELS = (PORT, "+= 40", "+= 41"), (PORT, "+= HEAVY", "+= HEAVY + 2"), (PORT, "// 500", "// 400")


def laid_out(bundle, *faults):
    files = {"modernize.toml": manifest(OPERATION)}
    for side in ("legacy", "modern"):
        files |= {f"{side}/fees.py": FEES, f"{side}/vendor/rates.py": "HEAVY = 7\n"}
    bundle.write(files)
    for fault in faults:
        bundle.edit(*fault)
    return bundle


def run(bundle, **options):
    return verify(bundle.folder, sandbox=bundle.sandbox, cases=60, jobs=1, **options)


@pytest.fixture(scope="module")
def reports(tmp_path_factory, any_sandbox):
    """Gives the report on a port with these faults, and that port's files."""
    made = {}

    def report_on(*faults):
        if faults not in made:
            bundle = laid_out(Bundle(tmp_path_factory.mktemp("then"), any_sandbox), *faults)
            made[faults] = run(bundle).model_dump(), read_folder(bundle.folder / "modern")
        return made[faults]

    return report_on


def baseline_of(reports, folder, kind, *faults):
    report, files = reports(*faults)
    report = json.loads(json.dumps(report))
    if kind == "cached":
        assert finished_folder("trees", report["sides"]["modern"]["sha256"])
    if kind in ("fingerprints", "nothing"):
        report["sides"]["modern"]["sha256"] = "0" * 64
    if kind in ("packed", "nothing"):
        del report["fingerprints"]
    if kind == "packed":
        own = {"fees.py": [files["fees.py"].mode, files["fees.py"].content.decode()]}
        report["port"] = base64.b64encode(zlib.compress(json.dumps(own).encode())).decode()
    (folder / "baseline.json").write_text(json.dumps(report))
    return folder / "baseline.json"


@pytest.mark.parametrize("kind", ["cached", "fingerprints"])
@pytest.mark.parametrize(
    ("then", "now", "verdicts"),
    [
        pytest.param([FAR], [FAR, (PORT, "weight * 3", "3 * weight")], {"pass"}, id="harmless edit"),
        pytest.param([FAR], [FAR, (RATES, "7", "70")], {"fail"}, id="edit in a library"),
        pytest.param([FAR], [FAR, ("legacy/vendor/rates.py", "7", "8")], {"fail"}, id="edit in the legacy code"),
        pytest.param([FAR, HEAVY], [HEAVY], {"pass"}, id="one of two mended"),
        pytest.param([FAR, HEAVY], [(PORT, "+= HEAVY", "= -1")], {"fail"}, id="one mended, one worse"),
        pytest.param(
            [FAR],
            [FAR, (PORT, "+= 41", "+= 41\n        if weight == 4321:\n            total += 1")],
            {"fail", "inconclusive"},
            id="rare fault within the known one",
        ),
    ],
)
def test_only_what_is_as_it_was_is_known(bundle, reports, tmp_path, kind, then, now, verdicts):
    report = run(laid_out(bundle, *now), baseline=baseline_of(reports, tmp_path, kind, *then), seed=7, fail_fast=True)
    assert report.verdict in verdicts, report.problems


def test_a_fault_that_the_baseline_does_not_list_is_new_though_its_port_had_it(bundle, reports, tmp_path):
    file = baseline_of(reports, tmp_path, "packed", FAR, PARCELS)
    report = json.loads(file.read_text())
    report["findings"] = [each for each in report["findings"] if "total" in json.dumps(each["differences"])][:1]
    file.write_text(json.dumps(report))
    new = run(laid_out(bundle, FAR, PARCELS), baseline=file).new_findings
    assert {difference.path for finding in new for difference in finding.differences} == {"result.parcels"}


def test_a_baseline_with_neither_a_port_nor_fingerprints_cannot_pass_a_difference(bundle, reports, tmp_path):
    file = baseline_of(reports, tmp_path, "nothing", FAR)
    report = run(laid_out(bundle, FAR), baseline=file)
    assert (report.verdict, [each.name for each in report.problems]) == ("inconclusive", ["baseline-cannot-tell"])
    assert run(laid_out(bundle), baseline=file).verdict == "pass"


def test_a_known_broken_rule_does_not_hide_a_new_breach_of_it(bundle, tmp_path):
    laid_out(bundle, FAR).edit("modernize.toml", "inputs.zone", 'compare.ignore = ["result.total"]\ninputs.zone')
    rule = {"id": "BR-1", "text": "Light parcels.", "when": "weight <= 200", "category": "explicit"}
    rule["then"] = "result.total == weight * 3 + (40 if zone == 'far' else 0)"
    graph = {"version": 1, "rules": [rule], "nodes": [{"id": "fee", "operation": "op", "rules": ["BR-1"]}]}
    bundle.write({"bsg.json": json.dumps(graph)})
    (file := tmp_path / "baseline.json").write_text(run(bundle).model_dump_json())
    assert run(bundle.edit(PORT, "weight * 3", "3 * weight"), baseline=file).verdict == "pass"
    assert run(bundle.edit(PORT, "3 * weight", "4 * weight"), baseline=file).verdict == "inconclusive"


def test_a_report_holds_no_private_file_and_no_packed_port(bundle):
    laid_out(bundle, FAR).write({"modern/.gitignore": "local.py", "modern/local.py": 'PASSWORD = "correct-horse"'})
    report = run(bundle)
    assert report.port is None and report.fingerprints
    assert "correct-horse" not in report.model_dump_json()


def test_damaged_fingerprints_are_refused(bundle, reports, tmp_path):
    (file := tmp_path / "baseline.json").write_text(json.dumps({**reports(FAR)[0], "fingerprints": {"{": "a:b"}}))
    with pytest.raises(BundleError, match="Make the baseline again"):
        run(laid_out(bundle), baseline=file)


def commit(bundle):
    for command in (["init"], ["add", "."], ["-c", "user.name=A", "-c", "user.email=a@a.test", "commit", "-mA"]):
        subprocess.run(["git", *command], cwd=bundle.folder.parent, check=True, capture_output=True)


@pytest.mark.skipif(not shutil.which("git"), reason="It needs git.")
def test_a_checkout_without_the_private_files_runs_the_port_in_its_history(bundle, reports):
    laid_out(bundle, FAR)
    file = baseline_of(reports, bundle.folder, "fingerprints", FAR)
    commit(bundle)
    # Fingerprints alone cannot tell that this branch is harmless, since only differing cases reach it.
    bundle.edit(PORT, "+= 41", "+= 41\n        if weight == 4321:\n            total += 0")
    assert run(bundle, baseline=file).verdict == "pass"
    new = run(bundle.edit(PORT, "+= 0", "+= 1"), baseline=file).new_findings
    assert [each.case["inputs"] for each in new] == [{"weight": 4321, "zone": "far"}]


@pytest.mark.skipif(not shutil.which("git"), reason="It needs git.")
def test_the_earlier_port_comes_from_history_only_if_it_is_exactly_that_port(tmp_path, monkeypatch):
    monkeypatch.setenv("MODERNIZE_CACHE", str(tmp_path / "cache"))
    bundle = laid_out(Bundle(tmp_path / "repository" / "bundle", "local"), FAR)
    bundle.write(
        {".gitignore": "vendor/\n.env\n", "modern/.env": "A=1", "modern/bin/run": "#!/bin/sh", "base.json": ""}
    )
    root = bundle.folder / "modern"
    then = read_folder(root)

    def found():
        return earlier_port(key_of(then), None, read_folder(root), root, bundle.folder / "base.json")

    commit(bundle)
    for number in range(5):
        bundle.write({f"modern/new/{number}.py": ""})
        commit(bundle)
    assert found() == then
    bundle.edit(RATES, "7", "8")
    assert found() is None


_DIGESTS = strategies.text("0123456789abcdef", min_size=8, max_size=8)
_ERRORS = strategies.none() | strategies.integers(-(10**30), 10**30).map(lambda units: Decimal(units).scaleb(-4))


@given(strategies.frozensets(strategies.builds(Mark, _DIGESTS, _DIGESTS, _DIGESTS, _ERRORS), max_size=4))
def test_a_fingerprint_is_read_as_it_was_written(fingerprint):
    assert parsed(spelled(fingerprint)) == fingerprint
