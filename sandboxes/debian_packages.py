"""Unpacks Debian 12's packages into a folder, on any machine and with no root. None of their scripts is run.

These are the packages that Docker's images are built from, so they serve where conda-forge has no equal.
"""

import hashlib
import http.client
import io
import lzma
import os
import re
import ssl
import tarfile
import urllib.request
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

import certifi

from modernize.sandboxes.backend import host_certificates
from modernize.sandboxes.debian_mirror import MIRROR_SETTING, apt_settings_of_the_host, debian_mirror
from modernize.sandboxes.errors import SandboxError

SUITE = "bookworm"
_SILENCE_SECONDS = 120
"""A proxy may fetch a whole package before it sends any. Longer would only delay the error."""
_ATTEMPTS = 3
"""Mirrors drop a connection now and then. One that does so this often is down."""
_UNUSED = re.compile(r"usr/share/(doc|man|info|locale|lintian)/|usr/lib/postgresql/\d+/lib/bitcode/")
_MERGED_INTO_USR = ("bin", "sbin", "lib", "lib64")
_AR_MAGIC, _AR_HEADER = b"!<arch>\n", 60

Package = dict[str, str]
"""Its fields in the index."""


def architecture_of(machine: str) -> str:
    """Debian's name for what the kernel or a Docker engine calls a processor."""
    return {"x86_64": "amd64", "aarch64": "arm64", "ppc64le": "ppc64el"}.get(machine, machine)


def unpack_packages(
    names: Sequence[str],
    architecture: str,
    root: Path,
    progress: Callable[[str], None],
    *,
    following: str = "",
    apt_settings: Callable[[], str] = apt_settings_of_the_host,
) -> list[str]:
    """Unpacks the packages, and those of their dependencies whose names match `following`. Returns their versions."""
    progress("")
    mirror = _Mirror(debian_mirror(apt_settings))
    index = mirror.fetch(f"dists/{SUITE}/main/binary-{architecture}/Packages.xz")
    try:
        packages = with_dependencies(names, lzma.decompress(index).decode(), following)
    except (lzma.LZMAError, UnicodeDecodeError):
        raise SandboxError(
            f"The index of Debian's packages is damaged. Check {MIRROR_SETTING} and any proxy."
        ) from None
    root = root.resolve()
    for name in _MERGED_INTO_USR:
        _make_folder(root / "usr" / name)
        (root / name).symlink_to(f"usr/{name}")
    for number, package in enumerate(packages, 1):
        progress(f"{package['Package']}, {number} of {len(packages)}")
        archive = mirror.fetch(package["Filename"])
        if hashlib.sha256(archive).hexdigest() != package["SHA256"]:
            raise SandboxError(f"{package['Filename']} does not have its checksum. Try again, or set {MIRROR_SETTING}.")
        _unpack(archive, root)
    return sorted(f"{package['Package']} {package['Version']}" for package in packages)


class _Mirror:
    """A mirror of Debian's archive."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._trust = ssl.create_default_context()
        self._trust.load_verify_locations(certifi.where())  # Python on macOS may come with no authorities.
        if certificates := host_certificates():
            self._trust.load_verify_locations(cadata=certificates.decode("ascii", errors="ignore"))

    def fetch(self, path: str) -> bytes:
        for _ in range(_ATTEMPTS):
            try:
                url = f"{self._address}/{path}"
                with urllib.request.urlopen(url, timeout=_SILENCE_SECONDS, context=self._trust) as reply:
                    return bytes(reply.read())
            except (OSError, ValueError, http.client.HTTPException) as problem:
                reason = str(problem)
        raise SandboxError(
            f"Debian's {path} cannot be downloaded: {reason}. "
            f"Check HTTPS_PROXY and SSL_CERT_FILE, or name a mirror in {MIRROR_SETTING}."
        )


def with_dependencies(names: Sequence[str], index: str, following: str = "") -> list[Package]:
    """One suite has one version of each package, so versions need no solving. Of alternatives the first is taken."""
    entries = {entry.partition("\n")[0].removeprefix("Package: "): entry for entry in index.strip().split("\n\n")}
    found: dict[str, Package] = {}
    pending = list(names)
    for name in pending:
        if name not in entries:
            provides = re.compile(rf"^Provides:(.*,)? {re.escape(name)}([ ,]|$)", re.MULTILINE)
            provider = next((each for each, entry in entries.items() if name in entry and provides.search(entry)), None)
            if not provider:
                raise SandboxError(f"Debian's index has no package {name}. Check {MIRROR_SETTING}.")
            name = provider
        if name not in found:
            found[name] = package = dict(re.findall(r"^([\w-]+): (.*)$", entries[name], re.MULTILINE))
            needs = f"{package.get('Pre-Depends', '')},{package.get('Depends', '')}"
            pending += [need for need in re.findall(r"(?:^|,) *([\w.+-]+)", needs) if re.match(following, need)]
    return list(found.values())


def _files_of(package: bytes) -> bytes:
    """A package is an `ar` archive, and one of its members is a tar archive of its files."""
    position = len(_AR_MAGIC)
    while header := package[position : position + _AR_HEADER]:
        start, size = position + _AR_HEADER, int(header[48:58])
        if header.startswith(b"data.tar"):
            return package[start : start + size]
        position = start + size + size % 2
    raise SandboxError(f"One of Debian's packages holds no files. Check {MIRROR_SETTING}.")


def _unpack(package: bytes, root: Path) -> None:
    with tarfile.open(fileobj=io.BytesIO(_files_of(package))) as archive:
        for member in archive:
            name = PurePosixPath(member.name)
            if member.isdir() or _UNUSED.match(str(name)):
                continue
            path = (root / name.parent).resolve() / name.name
            if not path.parent.is_relative_to(root) or name.name == "..":
                raise SandboxError(f"A package would write {member.name}, outside its folder. Check {MIRROR_SETTING}.")
            _make_folder(path.parent)
            path.unlink(missing_ok=True)
            if member.issym():
                # Relative, so that it holds wherever the folder is mounted.
                is_absolute = member.linkname.startswith("/")
                path.symlink_to(
                    os.path.relpath(f"{root}{member.linkname}", path.parent) if is_absolute else member.linkname
                )
            elif content := archive.extractfile(member):
                path.write_bytes(content.read())
                path.chmod(0o755 if member.mode & 0o100 else 0o644)


def _make_folder(folder: Path) -> None:
    """The sandbox's user is not the one who unpacks, so the umask must not count."""
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir()
        folder.chmod(0o755)
