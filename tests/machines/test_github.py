"""What GitHub needs of report.sarif and of the action, and the examples of docs/guides/ci.md."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml
from reporting.samples import printing, report
from support import ROOT, manifest

from modernize.reports.document import Document
from modernize.reports.sarif import sarif_log

STEPS = {step.get("id"): step for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]}
PAGE = (ROOT / "docs/guides/ci.md").read_text()


def run_step(name, **environment):
    subprocess.run(["bash", "-eo", "pipefail", "-c", STEPS[name]["run"]], env=os.environ | environment, check=True)


def category_in(file):
    return json.loads(file.read_text())["runs"][0]["automationDetails"]["id"]


def test_only_new_findings_become_alerts_each_with_its_own_fingerprint(tmp_path):
    first, known = printing(1, "a", "b"), printing(2, "a", "c", is_known=True)
    on_the_same_line = first.model_copy(update={"id": "abcdef"})
    made = report(tmp_path, [first, known, on_the_same_line])
    results = sarif_log(Document(made, tmp_path))["runs"][0]["results"]
    assert [each["partialFingerprints"]["primaryLocationLineHash"] for each in results] == ["000001:1", "abcdef:1"]


def test_each_part_and_candidate_of_a_bundle_has_its_own_category(bundle):
    text = manifest('call = "f.py:f"\n[operations.other]\ncall = "f.py:f"')
    bundle.write(
        {"modernize.toml": text, **{f"{root}/f.py": "def f(): return 1" for root in ("legacy", "modern", "second")}}
    )

    def category(*options):
        return category_in(bundle.verify("--jobs", 1, *options).out / "report.sarif")

    assert category() == "modernize/./"
    assert (
        category("--operation", "op", "--modern", bundle.folder / "second")
        == "modernize/./modern=second/operations=op/"
    )


def test_each_job_of_a_matrix_has_its_own_category(tmp_path):
    def category(matrix):
        file = tmp_path / "report.sarif"
        file.write_text(json.dumps({"runs": [{"automationDetails": {"id": "modernize/billing/"}}]}))
        run_step("category", PYTHON=sys.executable, SARIF=str(file), MATRIX=json.dumps(matrix))
        return category_in(file)

    assert category(None) == "modernize/billing/"
    assert category({"seed": 1, "os": "a"}) == category({"os": "a", "seed": 1}) != category({"seed": 2, "os": "a"})
    assert category({"seed": 1}).endswith("/")


@pytest.mark.parametrize(
    ("sandbox", "docker", "setting", "runner", "is_changed"),
    [
        ("local", "true", "1", "github-hosted", True),
        ("", "false", "1", "github-hosted", True),
        ("", "true", "1", "github-hosted", False),
        ("local", "true", "0", "github-hosted", False),
        ("local", "true", "1", "self-hosted", False),
    ],
)
def test_the_action_allows_user_namespaces_only_where_it_must(tmp_path, sandbox, docker, setting, runner, is_changed):
    log = tmp_path / "log"
    log.touch()
    for name, script in {"docker": docker, "sysctl": f"echo {setting}", "sudo": f'echo "$@" >{log}'}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}")
        (tmp_path / name).chmod(0o755)
    run_step("namespaces", PATH=f"{tmp_path}:{os.environ['PATH']}", SANDBOX=sandbox, RUNNER_ENVIRONMENT=runner)
    assert ("kernel.apparmor_restrict_unprivileged_userns=0" in log.read_text()) == is_changed


def test_the_documented_workflow_may_upload_from_a_private_repository():
    workflow = yaml.safe_load(re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[0])
    assert workflow["jobs"]["verify"]["permissions"] == {
        "actions": "read",
        "contents": "read",
        "security-events": "write",
    }


def test_the_pytest_example_passes_on_the_tutorials_bundle(bundle):
    for root, source in {"legacy": "legacy", "modern": "mended"}.items():
        shutil.copytree(ROOT / "examples/water-bill" / source, bundle.folder / "billing" / root)
    [example] = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    bundle.write({"pytest.ini": "", "test_port.py": example})
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=bundle.folder, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout
