"""What a project needs in order to run, and in order to run its tests."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from modernize.formats.entries import Entries
from modernize.languages.python.project.files import ProjectFiles, lines, table, tables, text
from modernize.languages.python.project.locks import lock_of
from modernize.languages.python.project.requirements import from_table, listed_in, name_of, parsed
from modernize.languages.python.project.setup_script import UNREADABLE

_TEST_GROUPS = ("test", "tests", "testing")
_TEST_FILES = re.compile(
    r"(requirements[-_./]test(s|ing)?|test(s|ing)?[-_./]requirements)\.(txt|in|pip)", re.IGNORECASE
)
_DEVELOPMENT_FILES = re.compile(r"(requirements[-_./]dev\w*|dev[-_.]requirements)\.(txt|in|pip)", re.IGNORECASE)
_NOT_NEEDED_BY_TESTS = re.compile(
    r"(.*-)?(flake8|pylint|mypy|ruff|black|isort|pep8|pyflakes|pycodestyle|pydocstyle|cov|coverage|sphinx|mkdocs"
    r"|stubs|checkdocs|enabler|tox|nox|pre-commit)(-.*)?"
    r"|(sphinx|mkdocs|types-|pytest-(perf|sugar|runner|flakes)).*"
    r"|coveralls|codecov|covdefaults|diff-cover|pyright|pytype|ty|pyrefly|bandit|yapf|autopep8|autoflake|pyupgrade"
    r"|codespell|furo|myst-\w+|pdoc3?|numpydoc|towncrier|twine|build|check-manifest|pyroma|bump\w*|bump-my-version"
    r"|hatch|poetry|flit|pdm|uv|pip|pip-tools|prek|ipython|ipdb|ipykernel|jupyter.*|notebook"
)


def declared(files: ProjectFiles) -> list[Requirement] | None:
    """None if only a build can tell."""
    dynamic = lines(files.project.get("dynamic"))
    hatch = files.tool("hatch", "metadata", "hooks", "requirements_txt")
    found = parsed(lines(files.project.get("dependencies")) or lines(files.dynamic("dependencies")))
    found += [each for name in lines(hatch.get("files") or hatch.get("filename")) for each in listed_in(files, name)]
    found = found or from_table(files.tool("poetry", "dependencies"))
    found = found or parsed(lines(files.tool("flit", "metadata").get("requires")))
    if found or (files.project and "dependencies" not in dynamic):
        return found or from_table(table(files.pipfile, "packages"))
    given = files.setup("install_requires")
    if given is UNREADABLE or (given is None and "dependencies" in dynamic and not files.tool("poetry")):
        return None
    return parsed(lines(given)) + _extras(files)[""] or from_table(table(files.pipfile, "packages"))


def declares_packages(entries: Entries) -> bool:
    files = ProjectFiles(entries)
    return declared(files) != [] or bool(lock_of(files))


def needed_by_path(files: ProjectFiles) -> set[str]:
    """A package of the same name on the index would be a stranger's."""
    wanted = files.tool("uv", "sources") | files.tool("poetry", "dependencies") | table(files.pipfile, "packages")
    given = [(name, keys) for name, each in wanted.items() for keys in tables(each)]
    return {
        canonicalize_name(name) for name, keys in given if "workspace" in keys or files.path(text(keys.get("path")))
    }


def _extras(files: ProjectFiles) -> defaultdict[str, list[Requirement]]:
    found: defaultdict[str, list[Requirement]] = defaultdict(list)
    named = {name: files.dynamic("optional-dependencies", name) for name in _dynamic_extras(files)}
    named |= table(files.setup("extras_require")) | files.tool("flit", "metadata", "requires-extra")
    for key, given in (named | table(files.project, "optional-dependencies")).items():
        name, _, marker = key.partition(":")
        found[canonicalize_name(name)] += parsed(lines(given), marker)
    optional = from_table(files.tool("poetry", "dependencies"), with_optional=True)
    for name, given in files.tool("poetry", "extras").items():
        names = set(map(canonicalize_name, lines(given)))
        found[canonicalize_name(name)] += [each for each in optional if name_of(each) in names]
    return found


def _dynamic_extras(files: ProjectFiles) -> Iterable[str]:
    return files.tool("setuptools", "dynamic", "optional-dependencies")


def with_extras(files: ProjectFiles, own_name: str, given: Iterable[Requirement]) -> list[Requirement]:
    """A project that requires itself, as in `shop[pdf]`, means those extras, and no namesake on the index."""
    extras, pending, found = _extras(files), list(given), []
    for requirement in pending:
        if name_of(requirement) != canonicalize_name(own_name):
            found.append(requirement)
            continue
        for extra in sorted(requirement.extras):
            pending += parsed(map(str, extras.pop(canonicalize_name(extra), [])), str(requirement.marker or ""))
    return found


def _group(files: ProjectFiles, name: str) -> Iterator[Requirement]:
    groups = {canonicalize_name(key): each for key, each in table(files.pyproject, "dependency-groups").items()}
    pending = [name]
    for each in pending:
        members = groups.pop(canonicalize_name(each), [])
        yield from parsed(lines(members))
        pending += [text(member.get("include-group")) for member in tables(members)]
    yield from _extras(files)[name]
    yield from from_table(files.tool("poetry", "group", name, "dependencies"))
    yield from parsed(lines(files.tool("pdm", "dev-dependencies").get(name)))
    hatch = files.tool("hatch", "envs", name)
    yield from parsed(lines(hatch.get("dependencies")) + lines(hatch.get("extra-dependencies")))


def _in_files(files: ProjectFiles, pattern: re.Pattern[str]) -> list[Requirement]:
    return [each for name in sorted(filter(pattern.fullmatch, files.entries)) for each in listed_in(files, name)]


def for_tests(files: ProjectFiles, own_name: str) -> list[Requirement]:
    """A project with no list for its tests keeps their needs among those for development."""
    found = [each for name in (*_TEST_GROUPS, "hatch-test") for each in _group(files, name)]
    found += parsed(lines(files.setup("tests_require"))) + _in_files(files, _TEST_FILES)
    if not found:
        found = [*_group(files, "dev"), *_in_files(files, _DEVELOPMENT_FILES)]
        found += from_table(files.tool("poetry", "dev-dependencies") | table(files.pipfile, "dev-packages"))
        found += parsed(lines(files.tool("uv").get("dev-dependencies")))
    if not found:
        listed = lines(table(files.ini("tox.ini"), "testenv").get("deps"))
        found = parsed(line for line in listed if ":" not in line and "{" not in line)
    return [each for each in with_extras(files, own_name, found) if not _NOT_NEEDED_BY_TESTS.fullmatch(name_of(each))]
