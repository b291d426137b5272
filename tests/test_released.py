"""What users stored with commit cb43505 opens whole, and still works."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from support import ROOT, Run, modernize

from modernize.agents.journal import StoredCall
from modernize.formats import load_case, load_graph, load_report
from modernize.formats.agent_run import AgentRun
from modernize.formats.bundle import Bundle

RELEASED = ROOT / "tests" / "released"
SEARCH = ("--cases", 40, "--jobs", 1)


@pytest.fixture
def released(bundle):
    shutil.copytree(RELEASED / "bundle", bundle.folder)
    shutil.copytree(RELEASED / "reports", bundle.folder / ".modernize")
    return bundle


def lost(stored, loaded, path=""):
    """The paths at which what was loaded lacks something of what was stored."""
    if isinstance(stored, dict) and isinstance(loaded, dict):
        missing = [f"{path}.{key}" for key in stored if key not in loaded]
        shared = stored.keys() & loaded.keys()
        return missing + [each for key in shared for each in lost(stored[key], loaded[key], f"{path}.{key}")]
    if isinstance(stored, list) and isinstance(loaded, list) and len(stored) == len(loaded):
        return [each for pair in zip(stored, loaded, strict=True) for each in lost(*pair, f"{path}[]")]
    return [] if stored == loaded else [path]


@pytest.mark.parametrize(
    ("pattern", "load"),
    [
        ("bundle/cases/*.json", load_case),
        ("bundle/corpus/fee/*.json", load_case),
        ("bundle/bsg.json", load_graph),
        ("bundle/baseline.json", load_report),
        ("reports/report.json", load_report),
        ("reports/findings/*.json", load_case),
        ("reports/runs/*/run.json", lambda file: AgentRun.model_validate_json(file.read_text())),
        ("reports/runs/*/calls/*.json", lambda file: StoredCall.model_validate_json(file.read_text())),
    ],
)
def test_each_file_opens_whole(pattern, load):
    files = list(RELEASED.glob(pattern))
    assert files
    for file in files:
        assert lost(json.loads(file.read_text()), load(file).model_dump(mode="json", by_alias=True)) == []


def test_the_manifest_opens_whole():
    stored = tomllib.loads((RELEASED / "bundle/modernize.toml").read_text())
    assert lost(stored, Bundle(RELEASED / "bundle").manifest.model_dump(mode="json", by_alias=True)) == []


def test_the_case_the_graph_and_the_corpus_take_part_in_a_run(released):
    run = released.verify("--cases", 5, "--jobs", 1, "--corpus", released.folder / "corpus")
    assert run.finding["case"]["inputs"] == {"weight": 0, "zone": "far"}
    assert {rule["id"] for rule in run.report["rules"]} == {"BR-993a8d", "BR-1d05ac", "BR-d79c0b"}
    assert "stale-corpus" not in run.output
    assert released.replay(json.loads((released.folder / "cases/76ce91.json").read_text())).code == 1


def test_extraction_knows_the_graph_for_its_own(released):
    code, output = modernize("spec", "extract", released.folder, "--sandbox", released.sandbox)
    assert code == 0, output
    assert [file.name for file in released.folder.glob("bsg*.json")] == ["bsg.json"]


def test_the_baseline_knows_its_finding_and_no_other(released):
    options = (*SEARCH, "--seed", 3, "--baseline", released.folder / "baseline.json")
    released.edit("modern/fees.py", "weight * 3", "3 * weight")
    assert [each["is_known"] for each in released.verify(*options).passes()["findings"]] == [True]
    released.edit("modern/fees.py", "+= 7", '+= 7 + (zone == "far")')
    new = [each["case"]["inputs"] for each in released.verify(*options).findings if not each["is_known"]]
    assert new == [{"weight": 201, "zone": "far"}]


def test_the_exported_suite_tells_a_wrong_port_from_a_right_one(released):
    def outcome(root):
        settings = {"MODERNIZE_MODERN": str(released.folder / root), "MODERNIZE_SANDBOX": released.sandbox}
        command = [sys.executable, "-m", "pytest", "-q", "exported_tests"]
        done = subprocess.run(command, cwd=released.folder, env=os.environ | settings, capture_output=True, text=True)
        return done.stdout.splitlines()[-1]

    assert outcome("modern").startswith("1 failed, 1 passed")
    assert outcome("legacy").startswith("2 passed")


def test_a_new_run_of_agents_leaves_the_old_one_as_it_is(released):
    agent = "sed 's/+= 41/+= 40/' fees.py > mended && mv mended fees.py"
    arguments = ("repair", released.folder, "--agent-command", agent, "--sandbox", released.sandbox, *SEARCH)
    Run(*modernize(*arguments), released.folder / ".modernize").passes()
    for file in (RELEASED / "reports").glob("runs/**/*.*"):
        copy = released.folder / ".modernize" / file.relative_to(RELEASED / "reports")
        assert copy.read_bytes() == file.read_bytes()
