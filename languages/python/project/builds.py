"""Whether a project has a build step, and what that step needs."""

import re
from contextlib import suppress

import tomlkit
from tomlkit.exceptions import TOMLKitError

from modernize.languages.python.project.files import ProjectFiles, lines, table, text
from modernize.languages.python.project.requirements import parsed

_NATIVE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".pyx", ".rs", ".f", ".f90", ".i")
_NATIVE_BACK_ENDS = re.compile(r"mesonpy|scikit_build_core|maturin|py_build_cmake")
_OWN_COMMAND = re.compile(r"""\b(?:build|build_py)["']?\]?\s*[:=]""")
_IMPORTED_TOOLS = ("Cython", "numpy", "pybind11", "cffi", "setuptools_scm")
_LENIENT_SETUPTOOLS = "setuptools<80"
"""Later ones drop `pkg_resources` and much else that a project of setup.py's time may use."""


def _hatch_hooks(files: ProjectFiles) -> set[str]:
    return {*files.tool("hatch", "build", "hooks"), *files.tool("hatch", "build", "targets", "wheel", "hooks")}


def _has_build_script(files: ProjectFiles) -> bool:
    poetry = files.tool("poetry").get("build")
    has_hooks = bool(_hatch_hooks(files) - {"vcs", "version", "mypyc"}) or files.has("pdm_build.py")
    return has_hooks or bool(text(poetry) or table(poetry).get("script"))


def compiles(files: ProjectFiles) -> bool:
    """It has an extension module that is not written in Python."""
    if files.setup("cffi_modules"):
        return True
    if not any(name.lower().endswith(_NATIVE_SUFFIXES) for name in files.entries):
        return False
    back_end = text(table(files.pyproject, "build-system").get("build-backend"))
    is_declared = (
        files.setup("ext_modules") or files.setup("rust_extensions") or "ext-modules" in files.tool("setuptools")
    )
    return bool(is_declared or _NATIVE_BACK_ENDS.match(back_end) or _has_build_script(files))


def writes_its_version(files: ProjectFiles) -> bool:
    """Into a file that version control does not keep."""
    keys = {
        *files.tool("setuptools_scm"),
        *files.tool("pdm", "version"),
        *files.tool("hatch", "version", "raw-options"),
    }
    if keys & {"write_to", "version_file"} or _hatch_hooks(files) & {"vcs", "version"}:
        return True
    return bool(files.setup("use_scm_version") and re.search(r"\b(write_to|version_file)\b", files.text("setup.py")))


def may_generate_files(files: ProjectFiles) -> bool:
    script = files.text("setup.py")
    has_own_command = "cmdclass" in script and bool(_OWN_COMMAND.search(script))
    return has_own_command or _has_build_script(files) or "build_py" in files.tool("setuptools", "cmdclass")


def build_system(files: ProjectFiles, if_it_imports_itself: list[str]) -> tuple[list[str], str]:
    """The tools of its build, and a pyproject.toml that names them all, since the build has no network."""
    system, script = table(files.pyproject, "build-system"), files.text("setup.py")
    tools = lines(system.get("requires"))
    if not tools:
        tools = [_LENIENT_SETUPTOOLS, "wheel", *if_it_imports_itself]
        tools += [name for name in _IMPORTED_TOOLS if re.search(rf"^\s*(from|import) {name}\b", script, re.MULTILINE)]
        tools += ["Cython"] * any(name.endswith(".pyx") for name in files.entries)
        tools += ["setuptools_scm"] * bool(files.setup("use_scm_version") or files.tool("setuptools_scm"))
    elif "pkg_resources" in script:
        tools.append(_LENIENT_SETUPTOOLS)
    tools = list(dict.fromkeys(map(str, parsed(tools + lines(files.setup("setup_requires"))))))
    with suppress(TOMLKitError, TypeError):
        document = tomlkit.parse(files.text("pyproject.toml"))
        document["build-system"] = {"build-backend": "setuptools.build_meta:__legacy__", **system, "requires": tools}
        return tools, tomlkit.dumps(document)
    return tools, files.text("pyproject.toml")
