"""Where a project keeps its packages, and which other projects lie in its root."""

import posixpath
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase

from modernize.formats.entries import Entries
from modernize.languages.python.project.files import ProjectFiles, lines, table, tables, text

_RELATIVE_IMPORT = re.compile(rb"^\s*from\s+(\.+)", re.MULTILINE)
_IMPORT_OF_SRC = re.compile(rb"^\s*(?:from|import)\s+src\b", re.MULTILINE)


def import_folders(entries: Entries) -> list[str]:
    """Those that are on the import path after the root itself."""
    top = ProjectFiles(entries)
    found = [folder for member in members(top) for folder in (*_folders(member), member.folder)]
    distinct = dict.fromkeys([*_folders(top), *found])
    return [each for each in distinct if ":" not in each and any(name.startswith(f"{each}/") for name in entries)]


def members(top: ProjectFiles) -> list[ProjectFiles]:
    """The projects in the root that this one needs by their paths, as those of a uv workspace."""
    patterns = lines(top.tool("uv", "workspace").get("members"))
    for wanted in (top.tool("uv", "sources"), top.tool("poetry", "dependencies"), table(top.pipfile, "packages")):
        patterns += [text(keys.get("path")) for given in wanted.values() for keys in tables(given)]
    if not (patterns := [path for path in map(top.path, patterns) if path]):
        return []
    described = {posixpath.dirname(name) for name in top.entries if name.endswith(("/pyproject.toml", "/setup.py"))}

    def fits(folder: str, pattern: str) -> bool:
        return fnmatchcase(folder, pattern) and ("**" in pattern or folder.count("/") == pattern.count("/"))

    return [ProjectFiles(top.entries, each) for each in sorted(described) if any(fits(each, p) for p in patterns)]


def _folders(files: ProjectFiles) -> list[str]:
    named = [files.path(each) for each in _named_folders(files)]
    return named + [files.path("src")] * _has_src_layout(files)


def _named_folders(files: ProjectFiles) -> Iterator[str]:
    given = files.setup("package_dir")
    pairs = (line.partition("=") for line in lines(given))
    places = (
        {name.strip(): folder for name, _, folder in pairs} | table(given) | files.tool("setuptools", "package-dir")
    )
    for package, folder in places.items():
        path, tail = "/" + text(folder).rstrip("/"), "/" + package.replace(".", "/")
        if not package:
            yield text(folder)
        elif path.endswith(tail):
            yield path.removesuffix(tail).removeprefix("/")
    yield from lines(files.tool("setuptools", "packages", "find").get("where"))
    yield from lines(files.section("options.packages.find").get("where"))
    yield from (text(each.get("from")) for each in tables(files.tool("poetry").get("packages")))
    for hatch in (files.tool("hatch", "build"), files.tool("hatch", "build", "targets", "wheel")):
        yield from (posixpath.dirname(each.rstrip("/")) for each in lines(hatch.get("packages")))
        yield from lines(hatch.get("sources"))
    yield text(files.tool("pdm", "build").get("package-dir"))
    yield text(files.tool("maturin").get("python-source"))
    yield text(files.tool("uv", "build-backend").get("module-root"))


def _has_src_layout(files: ProjectFiles) -> bool:
    """Not if the code takes `src` itself for a package, or if a module there would hide one of the library."""
    start = files.path("src") + "/"
    code = {name: entry.content for name, entry in files.entries.items() if name.endswith(".py")}
    inner = {name.removeprefix(start): content for name, content in code.items() if name.startswith(start)}
    if not inner or "__init__.py" in inner or any(map(_IMPORT_OF_SRC.search, code.values())):
        return False
    tops = (name.removesuffix("/__init__.py").removesuffix(".py") for name in inner)
    climbs = (len(dots) > name.count("/") for name, each in inner.items() for dots in _RELATIVE_IMPORT.findall(each))
    return sys.stdlib_module_names.isdisjoint(tops) and not any(climbs)
