"""The GitHub Action, the jobs that docs/guides/ci.md shows, and the pytest fixture."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml
from reporting.readers import need, tool
from support import COMMAND, ROOT, manifest

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step.get("id"): step for step in ACTION["runs"]["steps"]}
PAGE = (ROOT / "docs/guides/ci.md").read_text()
GITHUB, GITLAB = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
FAULTY = {
    "modernize.toml": manifest('call = "rate.py:rate"\ninputs.n = { enum = [1, 2] }'),
    "legacy/rate.py": "def rate(n): return n",
    "modern/rate.py": "def rate(n): return 1",
    "mended/rate.py": "def rate(n): return n",
}


def run(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


def test_actionlint_accepts_the_action_and_the_documented_workflow(tmp_path):
    need(shutil.which("shellcheck"), "Install shellcheck.")
    (tmp_path / ".git").mkdir()
    (workflows := tmp_path / ".github" / "workflows").mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path)
    (workflows / "documented.yml").write_text(re.sub(r"OWNER/modernize@\S+", "./", GITHUB))
    (workflows / "matrix.yml").write_text(
        re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/portfolios.md").read_text(), re.DOTALL)[0]
    )
    # actionlint reads only the head of an action, so its steps are checked as those of a workflow.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    job["outputs"] = {name: output["value"] for name, output in ACTION["outputs"].items()}
    (workflows / "steps.yml").write_text(yaml.dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": job}}))
    checked = run(tool("conda/bin/actionlint"), cwd=tmp_path)
    assert checked.returncode == 0, checked.stdout
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


def test_the_gitlab_job_fits_the_schema(tmp_path):
    (tmp_path / "job.yml").write_text(GITLAB)
    checked = run(
        sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.gitlab-ci", tmp_path / "job.yml"
    )
    assert checked.returncode == 0, checked.stdout


def test_the_action_takes_its_inputs_as_text_and_fails_the_job(bundle, tmp_path):
    bundle.folder = tmp_path / "--a b; $(touch owned) `touch owned` *"
    bundle.write(FAULTY)
    (programs := tmp_path / "modernize" / "venv" / "bin").mkdir(parents=True)
    (programs / "modernize").symlink_to(COMMAND)
    given = {"bundle": bundle.folder.name, "operations": "op\r\n\r\n", "sandbox": bundle.sandbox, "seed": "-7"}
    names = {name: re.fullmatch(r"\$\{\{ inputs\.(\w+) }}", value) for name, value in STEPS["verify"]["env"].items()}
    environment = {**os.environ, **{name: given.get(found[1], "") for name, found in names.items() if found}}
    environment |= {"RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": "outputs", "GITHUB_STEP_SUMMARY": "summary"}

    done = run("bash", "-eo", "pipefail", "-c", STEPS["verify"]["run"], cwd=tmp_path, env=environment)
    outputs = dict(line.split("=", 1) for line in (tmp_path / "outputs").read_text().splitlines())
    assert (done.returncode, outputs["verdict"]) == (0, "fail"), done.stdout
    assert not (tmp_path / "owned").exists()
    assert done.stdout.startswith("::stop-commands::")
    assert "Seed -7" in (tmp_path / "summary").read_text()
    assert Path(outputs["reports"], "report.sarif").exists()
    assert run("bash", "-c", STEPS["gate"]["run"], env={"CODE": outputs["code"]}).returncode == 1


def test_the_fixture_runs_a_bundle_as_a_test(bundle):
    options = f"sandbox={bundle.sandbox!r}, jobs=1"
    tests = f"""
        def test_faulty(verify_bundle): verify_bundle(".", {options})
        def test_mended(verify_bundle): assert verify_bundle(".", modern="mended", out="second", {options}).cases == 2
        def test_wrong(verify_bundle): verify_bundle("nowhere")
    """
    bundle.write({**FAULTY, "pytest.ini": "", "checks/test_port.py": tests})
    done = run(sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-q", cwd=bundle.folder / "checks")
    assert "2 failed, 1 passed" in done.stdout, done.stdout
    assert all(
        text in done.stdout for text in ("input: n = 2", "result: legacy 2 against modern 1", "There is no folder")
    )
    assert (bundle.folder / "second" / "report.html").exists()
