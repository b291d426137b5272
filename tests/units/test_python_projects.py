"""What is read from a Python project's own files."""

import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.requirements import Requirement

from modernize.formats.entries import Entry
from modernize.formats.manifest import SideKeys
from modernize.languages.python.project.dependencies import declared, for_tests
from modernize.languages.python.project.files import ProjectFiles
from modernize.languages.python.project.interpreters import Interpreters
from modernize.languages.python.project.layout import import_folders
from modernize.languages.python.project.locks import lock_of
from modernize.languages.python.project.requirements import alternatives, parsed
from modernize.sandboxes.runtimes.python_project import PythonProject


def entries(files):
    """With a byte-order mark and CRLF, as some editors save them."""
    texts = {name: textwrap.dedent(text).replace("\n", "\r\n") for name, text in files.items()}
    return {name: Entry(text.encode("utf-8" if name.endswith(".py") else "utf-8-sig")) for name, text in texts.items()}


def spelled(requirements):
    return None if requirements is None else sorted(map(str, requirements))


def as_given(*lines):
    return spelled(map(Requirement, lines))


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({"pyproject.toml": '[project]\ndependencies = ["six>=1", "--index-url=x"]'}, ["six>=1"]),
        (
            {
                "pyproject.toml": '[project]\ndynamic = ["dependencies"]\n[tool.setuptools.dynamic]\ndependencies.file = ["base.in"]',
                "base.in": "six  # for 2\n",
            },
            ["six"],
        ),
        (
            {
                "pyproject.toml": """
                [tool.poetry.dependencies]
                python = "^3.9"
                a = "^0.2.3"
                b = { version = "~1.2", extras = ["x"], python = "<3.11" }
                c = { version = "*", optional = true }
                """
            },
            ["a>=0.2.3,<0.3", 'b[x]>=1.2,<1.3; python_version < "3.11"'],
        ),
        ({"setup.cfg": "[options]\ninstall_requires =\n  six\n  idna<4"}, ["six", "idna<4"]),
        ({"setup.py": "NEEDS = ['six']\nsetup(install_requires=NEEDS + ['pytz>dev'])"}, ["six", "pytz"]),
        ({"setup.py": "setup(extras_require={':python_version<\"3\"': ['enum34']})"}, ['enum34; python_version<"3"']),
        ({"setup.py": "NEEDS = ['six']\nif old:\n    NEEDS.append('enum34')\nsetup(install_requires=NEEDS)"}, None),
        ({"setup.py": "print 'old'\nsetup(name='shop')"}, []),
        (
            {"Pipfile": '[packages]\nsix = "*"\nidna = { version = "==3.7" }\n[dev-packages]\nruff = "*"'},
            ["six", "idna==3.7"],
        ),
        ({"pyproject.toml": "[project"}, []),
    ],
)
def test_declared_dependencies(files, wanted):
    assert spelled(declared(ProjectFiles(entries(files)))) == (None if wanted is None else as_given(*wanted))


LOCKS = {
    "uv.lock": """
        package = [
          { name = "shop", version = "1", source = { editable = "." }, dependencies = [{ name = "a" }] },
          { name = "a", version = "1.0", source = { registry = "https://elsewhere.invalid" }, dependencies = [{ name = "b" }] },
          { name = "b", version = "2.0", source = { url = "https://elsewhere.invalid/b.whl" } },
          { name = "lint", version = "3.0" },
        ]""",
    "poetry.lock": """
        package = [
          { name = "a", version = "1.0", groups = ["main"], dependencies = { b = "*" } },
          { name = "b", version = "2.0", source = { type = "legacy", url = "https://elsewhere.invalid" } },
          { name = "lint", version = "3.0", category = "dev" },
        ]""",
    "pdm.lock": """
        package = [
          { name = "a", version = "1.0", groups = ["default"], dependencies = ["b>=1"] },
          { name = "b", version = "2.0", groups = ["default"] },
          { name = "lint", version = "3.0", groups = ["dev"] },
        ]""",
    "pylock.toml": """
        packages = [
          { name = "a", version = "1.0", wheels = [{ url = "https://elsewhere.invalid/a.whl" }] },
          { name = "b", version = "2.0", marker = "sys_platform == 'win32'" },
          { name = "lint", version = "3.0", marker = "'dev' in dependency_groups" },
        ]""",
    "Pipfile.lock": json.dumps(
        {
            "_meta": {"sources": [{"url": "https://elsewhere.invalid"}]},
            "default": {"a": {"version": "==1.0"}, "b": {"version": "==2.0", "markers": "os_name == 'nt'"}},
            "develop": {"lint": {"version": "==3.0"}},
        }
    ),
}


@pytest.mark.parametrize("name", LOCKS)
def test_a_lock_gives_pins_and_no_address(name):
    lock = lock_of(ProjectFiles(entries({name: LOCKS[name]})))
    assert [f"{pin.name}{pin.specifier}" for pin in sorted(lock.pins, key=str)] == ["a==1.0", "b==2.0", "lint==3.0"]
    assert [each.name for each in lock.wanted if not each.marker or each.marker.evaluate()] == ["a"]
    assert not any(each.url for each in lock.pins + lock.wanted)


def test_tests_get_their_own_lists_and_extras_but_no_linter():
    pyproject = """
        [project]
        name = "Shop"
        optional-dependencies = { pdf = ["fpdf"], tests = ["shop[pdf]", "pytest-cov", "mypy"], docs = ["alabaster"] }
        [dependency-groups]
        test = ["freezegun", { include-group = "base" }]
        base = ["mock", "types-mock", { include-group = "test" }]
    """
    files = {"pyproject.toml": pyproject, "requirements-test.txt": "-r more.txt\nflake8", "more.txt": "pytz"}
    assert spelled(for_tests(ProjectFiles(entries(files)), "Shop")) == ["fpdf", "freezegun", "mock", "pytz"]


OLD_WHEELS = 'package = [{ name = "a", version = "1", files = [{ file = "a-1-cp39-cp39-manylinux1_x86_64.whl" }] }]'


@pytest.mark.parametrize(
    ("files", "needs_3", "minor"),
    [
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.8,<3.11"'}, True, 10),
        ({"pyproject.toml": '[project]\nrequires-python = "==3.13.*"'}, True, 13),
        ({"pyproject.toml": '[project]\nname = "shop"'}, True, 12),
        ({"pyproject.toml": '[tool.poetry.dependencies]\npython = "~3.9"'}, True, 9),
        ({"pyproject.toml": '[tool.poetry.dependencies]\npython = "~2.7 || ^3.5"'}, False, 12),
        ({"setup.py": "setup(python_requires='>=2.7, !=3.0.*')"}, False, 12),
        ({"setup.py": "setup(python_requires='!=3.0.*, >=3')"}, True, 12),
        ({".python-version": "# ours\ncpython-3.11.4\n3.9"}, True, 11),
        ({"uv.lock": 'requires-python = ">=3.13"'}, True, 13),
        ({"Pipfile.lock": '{"_meta": {"requires": {"python_version": "3.10"}}}'}, True, 10),
        ({"poetry.lock": OLD_WHEELS + '\nmetadata.python-versions = "^3.8"'}, True, 9),
    ],
)
def test_the_interpreter(files, needs_3, minor):
    said = Interpreters(entries(files))
    assert (said.needs_python_3, said.minor("")) == (needs_3, minor)


@pytest.mark.parametrize(
    ("files", "folders"),
    [
        ({"src/shop/__init__.py": "from . import cart"}, ["src"]),
        ({"src/cart.py": "from .tax import rate"}, []),
        ({"src/cart.py": "", "main.py": "from src.cart import Cart"}, []),
        ({"src/token.py": ""}, []),
        ({"lib/shop/a.py": "", "setup.py": "setup(package_dir={'': 'lib'})"}, ["lib"]),
        ({"setup.cfg": "[options]\npackage_dir =\n  =../up"}, []),
        (
            {"pyproject.toml": 'tool.uv.workspace.members = ["p/*"]', "p/a/pyproject.toml": "", "p/a/src/a.py": ""},
            ["p/a", "p/a/src"],
        ),
    ],
)
def test_import_folders(files, folders):
    assert import_folders(entries(files)) == folders


def test_a_pure_package_gives_pip_nothing_to_do():
    files = {"setup.py": "setup(name='shop', version=read_version())", "shop/__init__.py": "__version__ = '1.2'"}
    installed = (project := PythonProject(entries(files), "legacy", SideKeys(runtime="python2.7"))).install(None)
    assert not project.has_packages
    assert "shop-1.2.dist-info/METADATA" in installed.trees[0].names


def test_a_dependency_outside_the_root_is_not_taken_from_the_index():
    files = {"pyproject.toml": '[tool.poetry.dependencies]\nsix = { path = "../six" }'}
    installed = PythonProject(entries(files), "legacy", SideKeys(runtime="python3.12")).install(None)
    assert not installed.trees and "six" in installed.notes[0]


PIECES = [
    "a",
    "1.2",
    "0",
    "*",
    ".",
    "^",
    "~",
    ">=",
    "==",
    "!=",
    "||",
    ",",
    ";",
    " ",
    "\n",
    "[",
    "]",
    "@",
    "-r ",
    "'",
    "#",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_no_text_becomes_an_option_for_pip_or_a_crash(text):
    assert alternatives(text)
    quoted = json.dumps(text)
    files = entries({"pyproject.toml": f"[tool.poetry.dependencies]\npython = {quoted}\n{quoted} = {quoted}"})
    assert Interpreters(files).minor("") >= 0
    for line in spelled(parsed([text]) + declared(ProjectFiles(files))):
        assert line[0].isalnum() and "\n" not in line
