"""A project's name, version and entry points, and the files by which an installed package would tell them."""

import re
from collections.abc import Iterator, Sequence

from packaging.version import InvalidVersion, Version

from modernize.formats.entries import FILE_MODE, Entry
from modernize.languages.python.project.files import ProjectFiles, lines, table, text

_ASSIGNED = re.compile(r"""^(?:__version__|VERSION|version)\b[^=\n]*=\s*(?:\w+\s*=\s*)?u?["']([^"'\n]+)["']""", re.M)
_HOLDERS = ("/__init__.py", ".py", "/__about__.py", "/__version__.py", "/_version.py", "/version.py")
_FROM_VERSION_CONTROL = re.compile(r"setuptools[-_]scm|use_scm_version|hatch-vcs|dynamic.versioning|versioneer|\"scm\"")
_TARGET = re.compile(r"([\w.]+)\s*:\s*([\w.]+)")


def project_name(files: ProjectFiles) -> str:
    """Empty for a root that is no package."""
    given = (files.project.get("name"), files.tool("poetry").get("name"), files.setup("name"))
    name = next(filter(None, map(text, (*given, files.tool("flit", "metadata").get("module")))), "")
    return name if re.fullmatch(r"[A-Za-z0-9][\w.-]{0,99}", name, re.ASCII) else ""


def takes_version_from_git(files: ProjectFiles) -> bool:
    return bool(_FROM_VERSION_CONTROL.search(files.text("pyproject.toml") + files.text("setup.py")))


def project_version(files: ProjectFiles, folders: Sequence[str]) -> str:
    """Empty if no file spells it."""
    for candidate in _versions(files, ["", *folders]):
        try:
            return str(Version(candidate))
        except InvalidVersion:
            continue
    return ""


def _versions(files: ProjectFiles, folders: Sequence[str]) -> Iterator[str]:
    given = text(files.setup("version"))
    yield from (text(files.project.get("version")), text(files.tool("poetry").get("version")), given)
    yield files.dynamic("version").strip()
    if takes_version_from_git(files):
        return  # A file that an earlier build left would make it differ from that of a clean checkout.
    for tool in ("hatch", "pdm"):
        yield from _ASSIGNED.findall(files.text(text(files.tool(tool, "version").get("path"))))
    attribute = text(files.tool("setuptools", "dynamic", "version").get("attr")) or given.removeprefix("attr:").strip()
    modules = attribute.rpartition(".")[0], project_name(files).replace("-", "_"), project_name(files).lower()
    root = ProjectFiles(files.entries)
    for stem in (f"{folder or '.'}/{module.replace('.', '/')}" for module in modules if module for folder in folders):
        for ending in _HOLDERS:
            yield from _ASSIGNED.findall(root.text(stem + ending))
    yield from re.findall(r"^Version: (.*)", files.text("PKG-INFO"), re.MULTILINE)


def _entry_points(files: ProjectFiles) -> dict[str, list[str]]:
    groups = table(files.setup("entry_points")) | files.tool("poetry", "plugins") | table(files.project, "entry-points")
    if scripts := table(files.project, "scripts") or files.tool("poetry", "scripts"):
        groups["console_scripts"] = scripts
    return {
        group: lines(given) + [f"{name} = {text(target)}" for name, target in table(given).items() if text(target)]
        for group, given in groups.items()
    }


def installed_files(files: ProjectFiles, version: str) -> dict[str, Entry]:
    """Its .dist-info folder."""
    name = project_name(files)
    summary = text(files.project.get("description") or files.tool("poetry").get("description"))
    summary = " ".join((summary or text(files.setup("description"))).split())
    groups = _entry_points(files).items()
    texts = {
        "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nSummary: {summary}\n",
        "entry_points.txt": "".join(f"[{group}]\n" + "\n".join(listed) + "\n" for group, listed in groups),
        "RECORD": "",
    }
    folder = f"{re.sub(r'[-_.]+', '_', name)}-{version}.dist-info"
    return {f"{folder}/{file}": Entry(content.encode(errors="replace")) for file, content in texts.items()}


def commands(entry_points: bytes, python: str) -> dict[str, Entry]:
    """The console scripts that an entry_points.txt lists."""
    listed = ProjectFiles({"points": Entry(entry_points)}).ini("points")
    found = {}
    for name, given in table(listed, "console_scripts").items():
        if (target := _TARGET.match(text(given))) and re.fullmatch(r"\w[\w.-]{0,99}", name):
            call = f"importlib.import_module({target[1]!r}).{target[2]}()"
            script = f"#!/usr/bin/env {python}\nimport importlib, sys\nsys.exit({call})\n"
            found[f"bin/{name}"] = Entry(script.encode(), FILE_MODE | 0o111)
    return found
