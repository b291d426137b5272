"""Links and `..` in a bundle, and what a side's root must not bring along."""

import os

import pytest
from conftest import require
from support import manifest

from modernize.engine import verify
from modernize.formats import BundleError
from modernize.formats.entries import LINK_MODE, Entry
from modernize.sandboxes.backend import HostInstall, Installed, SandboxLayout
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.jobs import Flag, Job, Limits
from modernize.sandboxes.sandbox import Sandbox
from modernize.sandboxes.trees import read_folder, write_entries

CALL = 'call = "f.py:f"\n'
CODE = {"legacy/f.py": "def f(): return []", "modern/f.py": "def f(): return []"}
REPORTS = dict.fromkeys(("out/report.json", "out/report.sarif", "out/junit.xml"), "")


@pytest.mark.parametrize(
    ("link", "target", "keys"),
    [
        ("modernize.toml", "../outside/marker.txt", ""),
        ("bsg.json", "../outside/marker.txt", ""),
        ("cases", "../outside", ""),
        ("cases/1.json", "../../outside/marker.txt", ""),
        ("data.txt", "../outside/marker.txt", 'files.IN.source = "data.txt"'),
        ("db", "../outside", '[database]\nengine = "sqlite"\nschema = "db/marker.txt"'),
        ("modern/x", "../../outside/marker.txt", ""),
        ("modern/x", "../legacy/f.py", ""),
        ("modern/x", "..", ""),
        ("modern/x", "../.modernize/report.json", ""),
        ("modern/x", "../out/report.json", ""),
        ("modern/x", "../.git/config", ""),
    ],
)
def test_a_link_to_what_a_side_may_not_read_is_refused(bundle, marker, link, target, keys):
    private = {".modernize/report.json": "", ".git/config": "", **REPORTS}
    bundle.write({"modernize.toml": manifest(CALL + keys), **CODE, **private})
    path = bundle.folder / link
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target)
    with pytest.raises(BundleError, match=r"out of the bundle|may not read"):
        verify(bundle.folder)


@pytest.mark.parametrize(
    ("side", "operation"),
    [
        ('root = "../outside"', CALL),
        ('root = "/tmp"', CALL),
        ("", 'program = "../legacy/f.py"'),
        ("", 'call = "../legacy/f.py:f"'),
        ("", CALL + 'files.IN.source = "../outside/marker.txt"'),
        ("", CALL + 'files.IN.modern.path = "../x"'),
        ("", CALL + '[database]\nengine = "sqlite"\nschema = "../outside/marker.txt"'),
    ],
)
def test_a_path_that_climbs_out_is_refused(bundle, marker, side, operation):
    bundle.write({"modernize.toml": manifest(operation, modern=f'runtime = "python3.12"\n{side}'), **CODE})
    with pytest.raises(BundleError, match=r"leads out|there is no \.\./"):
        verify(bundle.folder)


@pytest.mark.parametrize("link", [".modernize", ".modernize/findings"])
def test_no_report_is_written_through_a_link(bundle, marker, link):
    bundle.write({"modernize.toml": manifest(CALL), **CODE, "modern/f.py": "def f(): return 1"})
    (bundle.folder / link).parent.mkdir(exist_ok=True)
    (bundle.folder / link).symlink_to(marker.parent)
    bundle.verify().refuses(link, "out of the bundle")
    assert os.listdir(marker.parent) == [marker.name]


def test_a_root_is_read_without_the_cache_and_earlier_reports(bundle, monkeypatch):
    bundle.write({"f.py": "", "cache/traces/1.sqlite": "", **REPORTS})
    os.mkfifo(bundle.folder / "fifo")
    monkeypatch.setenv("MODERNIZE_CACHE", str(bundle.folder / "cache"))
    assert list(read_folder(bundle.folder)) == ["f.py"]


def test_what_a_build_made_is_stored_inside_its_folder(tmp_path, marker):
    link = Entry(os.fsencode(marker.parent), LINK_MODE)
    names = ("../outside/new", str(marker.with_name("new")), "link/new", "./link/new", "a/../link/new", "kept")
    (tmp_path / "tree").mkdir()
    write_entries({"link": link, **dict.fromkeys(names, Entry(b"x"))}, tmp_path / "tree")
    assert sorted(os.listdir(tmp_path / "tree")) == ["kept", "link"]
    assert os.listdir(marker.parent) == [marker.name]


def test_a_bundle_among_the_folders_that_a_local_sandbox_shows_is_hidden(tmp_path):
    install = HostInstall("", folders=[tmp_path / "lib"])
    (tmp_path / "lib/bundle/legacy").mkdir(parents=True)
    for folder in (tmp_path / "lib", tmp_path / "lib/bundle"):
        folder.chmod(0o755)
    backend = open_backend(require("local"), lambda task, line: None)
    # The runner would empty /tmp, under which the test's folders lie, so the job must keep what it finds.
    job = Job(["find", str(tmp_path / "lib"), "-printf", "%P "], Limits(60, 10**6, 10**9), flags=Flag.KEEP_FOLDER)
    try:
        layout = SandboxLayout(Installed("", install, private=[tmp_path / "lib/bundle"]), [], 10**9, 10**6)
        assert Sandbox(backend, layout).run_one(job).stdout.split() == [b"bundle"]
    finally:
        backend.close()
