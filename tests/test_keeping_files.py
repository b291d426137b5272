"""No command replaces or removes a user's file, and no earlier verdict stands for a later run."""

import json
import os
import shutil
import subprocess

import pytest
from support import COMMAND, ROOT, manifest, modernize, wait_until

from modernize.reports.files import REPORTS
from modernize.reports.ownership import may_replace
from modernize.sandboxes.cache import cached_folder
from modernize.sandboxes.claims import Lease, clear_abandoned_files
from modernize.sandboxes.pruning import prune_builds

CODE = "def fee(n):\n    return n * 2\n"
OPERATION = 'call = "fee.py:fee"\ninputs.n = { type = "integer", minimum = 0 }'
RELEASED = ROOT / "tests" / "released"


@pytest.fixture
def right(bundle):
    return bundle.write({"modernize.toml": manifest(OPERATION), "legacy/fee.py": CODE, "modern/fee.py": CODE})


def verdict_in(folder):
    return json.loads((folder / "report.json").read_text())["verdict"]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *((["verify", "B"], name) for name in ("summary.md", "report.json", "junit.xml")),
        (["verify", "B", "--shard", "1/1"], "index.html"),
        (["verify", "B", "--shard", "1/1"], "bundles/bundle/report.html"),
        (["merge", "B"], "summary.md"),
        (["spec", "check", "B"], "report.sarif"),
        (["replay", "B", "case.json"], "replay.json"),
        (["audit", "B"], "audit.json"),
        (["repair", "B", "--agent-command", "true"], "report.html"),
    ],
)
def test_a_users_file_in_the_output_folder_stops_the_command(right, tmp_path, command, name):
    file = tmp_path / "notes" / name
    file.parent.mkdir(parents=True)
    file.write_text('{"mine": true}')
    code, output = modernize(*("bundle" if word == "B" else word for word in command), "--out", "notes", cwd=tmp_path)
    assert (code, file.read_text()) == (2, '{"mine": true}'), output
    assert f"{file.name}, which modernize did not write" in output


def test_the_reports_of_the_release_are_known_for_ours_however_they_were_saved(tmp_path):
    for name in REPORTS:
        (tmp_path / name).write_bytes(
            b"\xef\xbb\xbf" + (RELEASED / "reports" / name).read_bytes().replace(b"\n", b"\r\n")
        )
        assert may_replace(tmp_path / name), name
    (tmp_path / "summary.md").write_text("## ✅ Done: `the move`\n\nMy notes.\n")
    assert not may_replace(tmp_path / "summary.md")


def test_a_pass_outlives_neither_a_wrong_call_nor_a_kill(right, tmp_path):
    out, passed = tmp_path / "out", tmp_path / "passed"
    assert right.verify("--cases", 5, "--out", passed).code == 0
    assert all(may_replace(passed / name) for name in REPORTS)

    def is_withdrawn():
        return verdict_in(out) == "inconclusive" and all("unfinished" in (out / name).read_text() for name in REPORTS)

    for wrong in (["--cases", "0"], ["--cases", "many"], ["--casse", "5"], ["--operation", "other"]):
        shutil.copytree(passed, out, dirs_exist_ok=True)
        assert right.verify(*wrong, "--out", out).code == 2
        assert is_withdrawn(), wrong
    shutil.copytree(passed, out, dirs_exist_ok=True)
    command = [COMMAND, "verify", right.folder, "--sandbox", right.sandbox, "--time", "600", "--out", out]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: process.poll() is not None or is_withdrawn())
        process.kill()
    assert is_withdrawn()


def test_a_portfolio_is_no_baseline_to_itself_and_its_pass_ends_with_a_wrong_call(right, tmp_path):
    out = tmp_path / "out"
    assert right.verify("--cases", 5, "--shard", "1/1", "--out", out).code == 0
    right.verify("--shard", "1/1", "--out", out, "--baseline", out).refuses("would replace")
    [report] = out.glob("bundles/**/report.json")
    assert verdict_in(report.parent) == "pass"
    right.verify("--shard", "9/1", "--out", out).refuses("--shard")
    assert json.loads((out / "portfolio.json").read_text())["outcome"] == verdict_in(report.parent) == "inconclusive"


def test_a_report_is_no_baseline_to_the_run_that_would_replace_it(right):
    shutil.copytree(RELEASED / "reports", right.folder / ".modernize")
    (right.folder / "link.json").symlink_to(".modernize/report.json")
    for name in (".modernize/report.json", "link.json"):
        right.verify("--baseline", right.folder / name).refuses("Copy it to another place")
    assert (right.folder / "link.json").read_bytes() == (RELEASED / "reports/report.json").read_bytes()


def test_spec_check_keeps_the_reports_on_a_port(bundle):
    shutil.copytree(RELEASED / "bundle", bundle.folder)
    out = shutil.copytree(RELEASED / "reports", bundle.folder / ".modernize")
    code, output = modernize("spec", "check", bundle.folder, "--sandbox", bundle.sandbox, "--cases", 40)
    assert (code, verdict_in(out / "spec-check")) == (0, "pass"), output
    assert all((out / name).read_bytes() == (RELEASED / "reports" / name).read_bytes() for name in REPORTS)


def test_init_keeps_each_manifest_that_it_replaces(right):
    for text in ("# first\n", "# second\n"):
        right.write({"modernize.toml": text})
        code, output = modernize("init", right.folder, "--force", "--sandbox", right.sandbox)
        assert code == 0 and "modernize.toml.bak" in output, output
    assert [file.read_text() for file in sorted(right.folder.glob("*.bak*"))] == ["# first\n", "# second\n"]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MODERNIZE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def build(letter, used=None):
    folder = cached_folder("trees", letter * 64, lambda folder: (folder / "code").write_bytes(bytes(400_000)))
    if used:
        os.utime(folder.with_suffix(".done"), (used, used))
    return folder


def test_clean_takes_only_its_own_from_folders_that_it_shares_with_a_user(cache):
    build("a")
    ours = [
        f"templates/__jinja2_{'0' * 40}.cache",
        "hypothesis/unicode_data/14.0.0/charmap.json.gz",
        *(f"conda/packages/{name}" for name in (".cache.lock", "zlib-1.3-h1_0.lock", "zlib-1.3-h1_0/lib")),
        f"images/{'b' * 24}.lock",
    ]
    theirs = [
        "templates/page.html",
        "hypothesis/h1.txt",
        "conda/packages/mine-1.0-0/x",
        "conda/envs/x",
        "trees/oak.txt",
    ]
    theirs += [f"images/{'b' * 24}.png", f"jobs/{'c' * 24}.done", f"jobs/{'c' * 24}/result"]
    for name in (*ours, *theirs):
        (cache / name).parent.mkdir(parents=True, exist_ok=True)
        (cache / name).touch()
    assert modernize("clean", "--only", "cache")[0] == 0
    assert {str(file.relative_to(cache)) for file in cache.rglob("*") if file.is_file()} == set(theirs)


def test_the_builds_that_were_used_longest_ago_make_room(cache, monkeypatch):
    monkeypatch.setenv("MODERNIZE_CACHE_MB", "1")
    folders = [build(letter, used) for letter, used in zip("abcd", (100, 200, 300, 400), strict=True)]
    build("a")
    prune_builds(spared_since=1000)
    assert [folder.exists() for folder in folders] == [True, False, False, True]
    assert {file.stem for file in (cache / "trees").iterdir()} == {"a" * 24, "d" * 24}
    assert (build("b") / "code").stat().st_size == 400_000


def test_no_build_is_pruned_that_a_live_run_may_be_using(cache, monkeypatch):
    monkeypatch.setenv("MODERNIZE_CACHE_MB", "0")
    before, during = build("a", 100), build("b", 300)
    other_run = Lease("since-200")
    clear_abandoned_files()
    assert (before.exists(), during.exists()) == (False, True)
    other_run.give_up(is_cleared=False)
    clear_abandoned_files()
    assert not during.exists()
