"""Finds runtimes on this machine, or installs them from conda-forge or Debian into the cache."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from modernize.formats.errors import last_lines
from modernize.sandboxes.backend import DOCKERFILES, HostInstall, Progress
from modernize.sandboxes.cache import cache_root, cached_folder, digest
from modernize.sandboxes.debian_packages import SUITE, unpack_packages
from modernize.sandboxes.errors import SandboxError

_ENDING_WITH_US = """\
import ctypes, runpy, signal, sys
ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG := 1, signal.SIGKILL)
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""
"""Runs a script. If that outlived a killed run, it would write into a folder that the next run is filling."""

_DEBIAN_COMMANDS = (
    *("dash", "bash", "coreutils", "diffutils", "findutils", "grep", "gzip", "hostname", "mawk", "sed", "tar"),
    *("debianutils", "libc-bin", "ncurses-base", "ncurses-bin", "perl-base", "tzdata", "util-linux"),
)
"""What a script can count on in Debian's smallest image."""
_DEBIAN_ALTERNATIVES = {"awk": "mawk", "cc": "gcc", "which": "which.debianutils"}
"""The links that the packages' scripts would make."""


def ask(program: str | Path, *arguments: str) -> str | None:
    """What one of the host's own tools prints, or None if it is missing or fails."""
    try:
        done = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=30,
            cwd="/",  # A version manager would read its settings from a bundle's folder.
            env={**os.environ, "LC_ALL": "C"},
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return (done.stdout or done.stderr).decode(errors="replace")


def locate(program: str) -> Path | None:
    found = shutil.which(program)
    return Path(found).resolve() if found else None


def fits(version: str, wanted: str | None) -> bool:
    return wanted is None or f"{version}.".startswith(f"{wanted}.")


def from_conda_forge(name: str, packages: Sequence[str], progress: Progress) -> HostInstall:
    task = f"Installing {name} from conda-forge"

    def fill(prefix: Path) -> None:
        progress(task, "")
        command: list[str | Path] = [
            *(sys.executable, "-P", "-c", _ENDING_WITH_US),
            DOCKERFILES / "conda_install.py",
            prefix,
            cache_root() / "conda",
            *packages,
        ]
        log = ""
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as installer:
            try:
                for line in installer.stdout or ():
                    log += line
                    progress(task, line.strip())
            except BaseException:
                installer.kill()
                raise
        if installer.returncode:
            raise SandboxError(
                f"{task} failed:\n{last_lines(log, 8)}\n"
                f"Install {name} on this machine, check the side's `version`, or use --sandbox docker."
            )

    prefix = cached_folder("runtimes", digest(*packages), fill)
    installed = sorted(record.name for record in (prefix / "conda-meta").iterdir())
    return HostInstall(digest(str(prefix), *installed), [prefix, prefix / "bin"])


def from_debian(name: str, packages: Sequence[str], architecture: str, progress: Progress) -> HostInstall:
    """A small Debian system that holds the packages, as a Docker image would."""
    packages = [*_DEBIAN_COMMANDS, *packages]

    def fill(root: Path) -> None:
        versions = unpack_packages(packages, architecture, root, partial(progress, f"Installing {name} from Debian"))
        for command, program in _DEBIAN_ALTERNATIVES.items():
            (root / "usr/bin" / command).symlink_to(program)
        (root / "versions").write_text("\n".join(versions))

    root = cached_folder("runtimes", digest(SUITE, architecture, *packages), fill)
    return HostInstall(digest((root / "versions").read_text()), system=root)
