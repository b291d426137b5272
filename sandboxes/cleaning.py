"""Finds and removes what modernize has left on a machine, and nothing else."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import docker
from docker.errors import APIError, DockerException

from modernize.sandboxes.cache import UNFINISHED, cache_root
from modernize.sandboxes.docker_engine import Engine
from modernize.sandboxes.docker_images import LABEL
from modernize.sandboxes.errors import SandboxError

_OWN_TAG = re.compile(r"(docker\.io/library/|localhost/)?modernize-[\w.-]+:[0-9a-f]{16}")
"""Podman puts a registry before each name."""
_MARK = re.compile(r"[0-9a-f]{24}\.(done|lock|sqlite(-wal|-shm|-journal)?)")
_CONDA_INDEX = re.compile(r"[0-9a-f]{8}\.(json|info\.json|lock|shards-cache-v\d+)|shards-v\d+")
_OWN_FILES = {
    "claims": r"[\w-]+\.[0-9a-f]{24}",
    UNFINISHED: r"[\w-]+\.[0-9a-f]{24}",
    "templates": r"__jinja2_[0-9a-f]{40}\.cache",
}
_OWN_FOLDERS = {"images", "php-probes", "probes", "runners", "runtimes", "scratch", "traces", "trees", *_OWN_FILES}


@dataclass(frozen=True)
class Leftover:
    """An image or a folder that `clean` offers to remove."""

    name: str
    size: int
    """In bytes. An image's includes the layers that it shares with others."""
    remove: Callable[[], None]
    """Raises SandboxError with the reason why it stays."""


def engine() -> docker.APIClient | None:
    try:
        return Engine().api
    except SandboxError:
        return None


def images(api: docker.APIClient) -> Iterator[Leftover]:
    """A user's image that starts from one of ours inherits the label, so the tag must be ours as well."""
    try:
        labelled = api.images(filters={"label": f"{LABEL}=image"})
    except (DockerException, OSError) as problem:
        raise SandboxError(f"The Docker engine cannot list its images: {problem}. Check `docker info`.") from None
    for image in sorted(labelled, key=lambda each: -each["Created"]):
        for tag in filter(_OWN_TAG.fullmatch, image["RepoTags"] or ()):
            yield Leftover(f"image {tag}", image["Size"], partial(_remove_image, api, tag))


def _remove_image(api: docker.APIClient, tag: str) -> None:
    try:
        api.remove_image(tag)  # Without force, the engine keeps one that a container uses.
    except (DockerException, OSError) as problem:
        raise SandboxError(str(problem.explanation if isinstance(problem, APIError) else problem)) from None


def cache_folders() -> Iterator[Leftover]:
    """MODERNIZE_CACHE may name a folder that holds other things too, so each entry must show that it is ours."""
    root = cache_root()
    try:
        for folder in filter(_is_folder, sorted(root.iterdir()) if root.is_dir() else []):
            own = list(_own_in(folder) if os.environ.get("MODERNIZE_CACHE") else folder.iterdir())
            if own or (folder.name in _OWN_FOLDERS and not any(folder.iterdir())):
                paths = (path for each in own for path in (each, *(each.rglob("*") if _is_folder(each) else ())))
                is_whole = set(own) >= set(folder.iterdir())
                name = str(folder) if is_whole else f"modernize's files in {folder}"
                yield Leftover(name, sum(path.lstat().st_size for path in paths), partial(_remove, folder, own))
    except OSError as problem:
        raise SandboxError(f"{problem.filename} cannot be read: {problem.strerror}.") from None


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _own_in(folder: Path) -> Iterator[Path]:
    entries = list(folder.iterdir())
    if folder.name == "conda":
        yield from _own_in_conda(folder)
    elif folder.name == "hypothesis":
        yield from _own_in_hypothesis(folder)
    elif folder.name == "scratch":
        yield from (each for each in entries if (folder.parent / "claims" / f"scratch.{each.name}").is_file())
    elif pattern := _OWN_FILES.get(folder.name):
        yield from (each for each in entries if re.fullmatch(pattern, each.name) and each.is_file())
    elif folder.name in _OWN_FOLDERS:
        marks = [each for each in entries if _MARK.fullmatch(each.name) and each.is_file()]
        yield from marks
        yield from filter(_is_folder, {mark.with_suffix("") for mark in marks})


def _own_in_conda(folder: Path) -> Iterator[Path]:
    """The installer locks each package that it unpacks, which conda's own folders of packages do not show."""
    index, packages = folder / "index", folder / "packages"
    own = {
        index: [each for each in index.glob("*") if _CONDA_INDEX.fullmatch(each.name)],
        packages: list(packages.glob(".cache.lock")),
    }
    if own[packages]:
        for lock in packages.glob("*-*-*.lock"):
            own[packages] += [lock, *filter(_is_folder, [lock.with_suffix("")])]
    for part, entries in own.items():
        if _is_folder(part):
            yield from [part] if set(entries) >= set(part.iterdir()) else entries


def _own_in_hypothesis(folder: Path) -> Iterator[Path]:
    tables = folder / "unicode_data"
    if _is_folder(tables) and all(each.is_dir() or each.name.endswith(".json.gz") for each in tables.rglob("*")):
        yield tables
        ignored = folder / ".gitignore"
        if ignored.is_file() and b"automatically created by Hypothesis" in ignored.read_bytes():
            yield ignored


def _remove(folder: Path, own: Sequence[Path]) -> None:
    try:
        # If this is cut short, nothing that is half removed may still count as finished.
        for mark in (each for each in own if each.suffix == ".done" and each.is_file()):
            mark.with_suffix(".lock").touch()
            mark.unlink()
        for path in sorted(own, key=lambda each: not _is_folder(each)):
            if _is_folder(path):
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
                if path.suffix == ".done":
                    path.with_suffix(".lock").unlink(missing_ok=True)
        if not any(folder.iterdir()):
            folder.rmdir()
    except OSError as problem:
        raise SandboxError(f"{problem.filename}: {problem.strerror}") from None
