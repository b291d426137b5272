"""The modules of a library and its tests, by the names of the side's files."""

import posixpath
import re
from collections.abc import Collection, Sequence

from modernize.formats.entries import Entries
from modernize.languages.own_code import NOT_FOR_GUESSING

_TEST_FILE = re.compile(r"(^|/)(test[^/]*|[^/]*_tests?)\.py$")
_DOCUMENT = re.compile(r"(?i)^(docs?/.*|tests?/.*|[^/]*)\.(rst|md|txt)$")
_NOT_THE_PROJECT = re.compile(r"(^|/)(vendor|site-packages|node_modules|\.[^/]*)/")


def files_under(paths: Sequence[str], names: Collection[str]) -> list[str]:
    """A folder stands for the Python files in it, less tests and programs."""
    folders = tuple("" if path == "." else f"{path}/" for path in paths)
    inner = (name for name in names if name.endswith(".py") and name.startswith(folders))
    own = (name for name in inner if not NOT_FOR_GUESSING.search(name) and not name.endswith("__main__.py"))
    return sorted({*own, *(path for path in paths if path.endswith(".py") and path in names)})


def home_of(file: str, paths: Sequence[str], names: Collection[str]) -> str:
    """The folder from which it is imported. One that is named as a whole may be a package with no __init__.py."""
    top = next((path for path in paths if file.startswith(f"{path}/") and path not in ("src", "lib")), None)
    folder = posixpath.dirname(top or file)
    while folder and f"{folder}/__init__.py" in names:
        folder = posixpath.dirname(folder)
    return folder


def module_names(paths: Sequence[str], names: Collection[str]) -> dict[str, str]:
    """Each with its home, and a package before what it holds."""
    found = {}
    for file in files_under(paths, names):
        home = home_of(file, paths, names)
        module = posixpath.relpath(file, home or ".").removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        if all(part.isidentifier() for part in module.split(".")):
            found[module] = home
    return dict(sorted(found.items(), key=lambda pair: (pair[0].count("."), pair[0])))


def test_files(source: Entries) -> list[str]:
    return sorted(name for name in source if _TEST_FILE.search(name) and not _NOT_THE_PROJECT.search(name))


def documents_with_examples(source: Entries) -> list[str]:
    return sorted(name for name, entry in source.items() if _DOCUMENT.match(name) and b">>> " in entry.content)


def needs_pytest(source: Entries, files: Sequence[str]) -> bool:
    """unittest would miss tests that are plain functions, or methods of plain classes."""
    signs = re.compile(rb"pytest|^(?:async )?def test|^class Test\w*(?:\(object\))?:", re.MULTILINE)
    return any(signs.search(source[file].content) for file in files)
