"""Debian's packages, from a mirror in a folder and from the real one."""

import hashlib
import io
import lzma
import os
import tarfile

import pytest
from conftest import require
from hypothesis import given
from hypothesis import strategies as st
from support import Bundle, manifest

from modernize.sandboxes.debian_packages import unpack_packages, with_dependencies
from modernize.sandboxes.errors import SandboxError


def package_of(files):
    """Bytes are a file's content, and text is a link's target."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:xz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
                archive.addfile(member)
            else:
                member.size, member.mode = len(content), 0o4700
                archive.addfile(member, io.BytesIO(content))
    members = {"debian-binary": b"2.0\n", "control.tar": b"odd", "data.tar.xz": data.getvalue()}
    return b"!<arch>\n" + b"".join(
        f"{name:<48}{len(body):<10}`\n".encode() + body + b"\n" * (len(body) % 2) for name, body in members.items()
    )


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    folder = tmp_path / "mirror"
    index = folder / "dists/bookworm/main/binary-amd64/Packages.xz"
    index.parent.mkdir(parents=True)
    monkeypatch.setenv("MODERNIZE_DEBIAN_MIRROR", f"{folder.as_uri()}/")

    def publish(files):
        content = package_of(files)
        (folder / "tool.deb").write_bytes(content)
        entry = f"Package: tool\nVersion: 1:2\nFilename: tool.deb\nSHA256: {hashlib.sha256(content).hexdigest()}\n"
        index.write_bytes(lzma.compress(entry.encode()))
        return folder

    return publish


def unpack(root, name="tool"):
    root.mkdir()
    return unpack_packages([name], "amd64", root, lambda line: None)


def test_a_package_can_be_read_by_anyone_wherever_its_folder_is(mirror, tmp_path):
    mirror({"./bin/tool": b"program", "./usr/lib/deep/link": "/bin/tool", "./usr/share/doc/tool/README": b"words"})
    umask = os.umask(0o077)
    try:
        assert unpack(tmp_path / "root") == ["tool 1:2"]
    finally:
        os.umask(umask)
    root = (tmp_path / "root").rename(tmp_path / "moved")
    assert (root / "usr/lib/deep/link").read_bytes() == b"program"
    assert {(root / name).stat().st_mode & 0o7777 for name in ("usr", "usr/lib/deep", "usr/bin/tool")} == {0o755}
    assert not (root / "usr/share/doc").exists()


@pytest.mark.parametrize("files", [{"../escaped": b"x"}, {"./up": "..", "./up/escaped": b"x"}])
def test_nothing_is_written_outside_the_folder(mirror, tmp_path, files):
    mirror(files)
    with pytest.raises(SandboxError, match="outside its folder"):
        unpack(tmp_path / "root")
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize(
    ("spoil", "phrase"),
    [
        (lambda folder: (folder / "tool.deb").write_bytes(package_of({"./other": b""})), "checksum"),
        (lambda folder: (folder / "tool.deb").unlink(), "cannot be downloaded"),
        (lambda folder: next(folder.rglob("*.xz")).write_text("<html>Please log in"), "damaged"),
        (lambda folder: next(folder.rglob("*.xz")).write_bytes(lzma.compress(b"")), "no package tool"),
    ],
)
def test_a_bad_mirror_is_named(mirror, tmp_path, spoil, phrase):
    spoil(mirror({"./bin/tool": b"program"}))
    with pytest.raises(SandboxError, match=f"{phrase}.*MODERNIZE_DEBIAN_MIRROR"):
        unpack(tmp_path / "root")


NAMES = st.sampled_from(["a", "libb1", "libc++", "d-1.2", "e"])


@given(st.dictionaries(NAMES, st.lists(NAMES)), NAMES, st.sampled_from(["", " (>= 1:2~a)", ":any", " | other", "-api"]))
def test_exactly_the_packages_that_are_needed_are_taken(needs, wanted, suffix):
    index = "\n\n".join(
        f"Package: {name}\nProvides: x, {name}-api (= 1)\nDepends: {', '.join(need + suffix for need in needs.get(name, ()))}"
        for name in ("a", "libb1", "libc++", "d-1.2", "e", "other")
    )
    reached = {wanted}
    for _ in needs:
        reached |= {need for name in reached for need in needs.get(name, ())}
    assert sorted(each["Package"] for each in with_dependencies([wanted], index)) == sorted(reached)


NUMVAL = """
    IDENTIFICATION DIVISION.
    PROGRAM-ID. AMOUNT.
    DATA DIVISION.
    WORKING-STORAGE SECTION.
    01 TYPED PIC X(5) VALUE "1,234".
    01 AMOUNT PIC 9(4).
    PROCEDURE DIVISION.
        COMPUTE AMOUNT = FUNCTION NUMVAL(TYPED)
        DISPLAY AMOUNT
        STOP RUN.
"""


@pytest.mark.parametrize("info", ["cobc (GnuCOBOL) 3.2.0", "cobc (GnuCOBOL) 3.1.2.0\nindexed file handler : disabled"])
def test_another_cobc_on_the_machine_does_not_change_what_a_program_does(tmp_path, info):
    """3.2 reads that number as 1234."""
    bundle = Bundle(tmp_path / "bundle", require("local"))
    text = manifest('program = "a.cbl"', legacy="gnucobol", modern="gnucobol")
    bundle.write({"modernize.toml": text, "legacy/a.cbl": NUMVAL, "modern/a.cbl": NUMVAL})
    (cobc := tmp_path / "bin/cobc").parent.mkdir()
    cobc.write_text(f"#!/bin/sh\necho '{info}'")
    cobc.chmod(0o755)
    run = bundle.replay({"operation": "op"}, environment={"PATH": f"{cobc.parent}:{os.environ['PATH']}"})
    assert run.code == 0, run.output
    assert run.replay["steps"][0]["legacy"]["stdout"] == "0000\n"


@pytest.mark.parametrize(("engine", "server"), [("mysql", "MariaDB 10.11."), ("postgresql", "PostgreSQL 15.")])
def test_sides_in_different_images_get_the_same_server(docker_bundle, engine, server):
    old, new = (f'runtime = "node"\nimage = "debian:{suite}-slim"' for suite in ("bullseye", "bookworm"))
    database = f'[database]\nengine = "{engine}"\nschema = "schema.sql"'
    text = manifest('command = ["sh", "f.sh"]', legacy=old, modern=new, more=database)
    zone = "SET timezone = 'Europe/Paris';" if engine == "postgresql" else ""
    schema = f"{zone} CREATE TABLE t (word VARCHAR(9)); INSERT INTO t VALUES (upper('é'));"
    docker_bundle.write({"modernize.toml": text, "schema.sql": schema, "legacy/f.sh": "echo", "modern/f.sh": "echo"})
    for trace in docker_bundle.traces("op"):
        assert trace["db"] == {"t": [{"word": "É"}]}
    sides = docker_bundle.verify("--jobs", 1).report["sides"]
    assert sides["legacy"]["notes"] == sides["modern"]["notes"]
    assert server in sides["legacy"]["notes"][-1]
