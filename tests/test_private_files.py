"""What git ignores, and what is hidden, is in no report, prompt or parcel, and no agent loses it."""

import random
import shutil
import subprocess

import pytest
from scripted_model import ScriptedServer, replacing
from support import Run, manifest, modernize

from modernize.engine.portfolio.attempts import PortfolioOptions
from modernize.engine.portfolio.members import Member
from modernize.engine.portfolio.parcels import Parcel
from modernize.sandboxes.private_files import PrivateFiles

LEGACY = """
    import local_settings

    def fee(n, note):
        return n * local_settings.rate(n) + len(note)
    """
SETTINGS = """
    PASSWORD = "correct-horse"

    def rate(n):
        if n > 50 and PASSWORD != "battery-staple":
            return 3
        return 2
    """
OPERATION = """
    call = "fee.py:fee"
    inputs.n = { type = "integer", minimum = 0, maximum = 99 }
    inputs.note = { type = "string" }
    """
ENV = "DB_PASSWORD=hunter-2-hunter\n"
SECRETS = (b"correct-horse", b"battery-staple", b"hunter-2-hunter")


@pytest.fixture
def keeper(bundle):
    files = {"modernize.toml": manifest(OPERATION), ".gitignore": b"\xef\xbb\xbflocal_*.py\r\n", "modern/.env": ENV}
    for side in ("legacy", "modern"):
        files |= {f"{side}/fee.py": LEGACY, f"{side}/local_settings.py": SETTINGS}
    return bundle.write(files).edit("modern/fee.py", "len(note)", "len(note) + (n > 50)")


def leaks(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return [(file.name, secret) for file in files for secret in SECRETS if secret in file.read_bytes()]


def repair(bundle, *options, environment=None):
    arguments = ("repair", bundle.folder, "--sandbox", bundle.sandbox, "--cases", 40, "--jobs", 1, *options)
    return Run(*modernize(*arguments, environment=environment), bundle.folder / ".modernize")


@pytest.mark.skipif(not shutil.which("git"), reason="It needs git.")
@pytest.mark.parametrize("seed", range(8))
def test_the_ignored_files_are_those_that_git_ignores(tmp_path, seed):
    chance = random.Random(seed)
    patterns = ["*.ini", "!a.ini", "conf/", "/b.py", "conf/*.py", "**/deep/a.*", "!b.py", "deep", "# a.py", "[", "a.p?"]
    folders = ["", "conf/", "deep/", "conf/deep/"]
    names = [folder + name for folder in folders for name in ("a.ini", "b.ini", "a.py", "b.py")]
    root = tmp_path / "bundle" / "modern"
    (root / "conf/deep").mkdir(parents=True)
    (root / "deep").mkdir()
    for name in names:
        (root / name).touch()
    for folder in (tmp_path, root, root / "conf"):
        (folder / ".gitignore").write_text("\n".join(chance.sample(patterns, 3)))
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    asked = ["git", "-c", "core.excludesFile=", "check-ignore", *names]
    ignored = subprocess.run(asked, cwd=root, capture_output=True, text=True).stdout.split()
    private = PrivateFiles(root)
    assert [name for name in names if name in private] == ignored


def test_a_root_that_is_ignored_whole_is_not_private(tmp_path):
    (tmp_path / "modern").mkdir()
    (tmp_path / ".gitignore").write_text("modern/\n")
    (tmp_path / "modern/.gitignore").write_text("db.ini\n")
    private = PrivateFiles(tmp_path / "modern")
    assert [name in private for name in ("fee.py", "db.ini", ".env", ".htaccess")] == [False, True, True, False]


def test_an_agent_command_loses_and_leaks_no_private_file_and_its_deletions_are_said(keeper):
    keeper.write({"modern/NOTES": "To do"})
    agent = "cat .env; mv .env moved; rm NOTES local_settings.py; sed 's/ + (n > 50)//' fee.py > new; mv new fee.py"
    run = repair(keeper, "--agent-command", agent)
    run.refuses("private file: .env, local_settings.py, moved", "deletes NOTES", code=0)
    assert sorted(file.name for file in (keeper.folder / "modern").iterdir()) == [".env", "fee.py", "local_settings.py"]
    assert (keeper.folder / "modern/.env").read_text() == ENV
    assert (run.out / "runs/001-repair/original/NOTES").read_text() == "To do"
    assert leaks(run.out) == []


def test_a_model_is_sent_no_private_file_and_may_delete_none(keeper):
    server, mend = ScriptedServer(), replacing("fee.py", (" + (n > 50)", ""))
    server.script("small", f"DELETE: .env\n{mend}", mend)
    try:
        run = repair(keeper, "--model", "small", environment=server.environment)
    finally:
        server.close()
    run.passes()
    assert "`.env` is a private file" in server.prompts("small")[1]
    assert (keeper.folder / "modern/.env").read_text() == ENV
    assert leaks(run.out) == []


def test_a_worker_is_sent_only_the_private_files_that_a_run_reads(keeper):
    keeper.write({".env": ENV, "deploy/local_keys.py": ENV, "README": "Words"})
    search = PortfolioOptions(sandbox="local", seed=0, cases=None, time=None, jobs=None, fail_fast=False, cache=True)
    files = Parcel.of(Member("bundle", keeper.folder), search, []).files
    assert {"modern/.env", "modern/local_settings.py", "README"} <= files.keys()
    assert not files.keys() & {".env", "deploy/local_keys.py"}
