"""Files on the edge of a project, such as its examples, that import what the project does not install."""

import ast
import json
import re
import sys
from collections.abc import Mapping
from pathlib import PurePosixPath

from modernize.formats.entries import SUPPORT, Entry
from modernize.formats.errors import BuildError
from modernize.languages.code import Root
from modernize.languages.python.parsing import interpreter_of

SAMPLE_FOLDERS = re.compile(r"(^|/)(examples?|samples?|demos?|bench(marks?)?|contrib|scripts|tools|util|extras?)/")
_BUILD_SCRIPTS = re.compile(r"(noxfile|fabfile|tasks|dodo|pavement|hatch_build|pdm_build|build|ez_setup)\.py")


def imported_words(modules: Mapping[str, ast.Module]) -> set[str]:
    """Each part of each name that the modules import."""
    nodes = [node for module in modules.values() for node in ast.walk(module)]
    names = [node.name for node in nodes if isinstance(node, ast.alias)]
    names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    return {word for name in names for word in name.split(".")}


def _sure_imports(module: ast.Module) -> set[str]:
    names = [alias.name for each in module.body if isinstance(each, ast.Import) for alias in each.names]
    names += [each.module or "" for each in module.body if isinstance(each, ast.ImportFrom) and not each.level]
    return {name.partition(".")[0] for name in names}


def lacking_imports(root: Root, runtime: str, modules: Mapping[str, ast.Module]) -> dict[str, str]:
    """A module that is missing, for each such file that nothing else imports."""
    own = {part.partition(".")[0] for name in root.entries for part in name.split("/")}
    foreign = {file: _sure_imports(module) - own - sys.stdlib_module_names for file, module in modules.items()}

    def is_on_the_edge(path: PurePosixPath) -> bool:
        is_in_a_package = str(path.with_name("__init__.py")) in root.entries and not path.stem.startswith("__")
        return is_in_a_package or bool(SAMPLE_FOLDERS.search(str(path)) or _BUILD_SCRIPTS.fullmatch(str(path)))

    if not (edge := [file for file, names in foreign.items() if names and is_on_the_edge(PurePosixPath(file))]):
        return {}
    imported = imported_words({file: each for file, each in modules.items() if not SAMPLE_FOLDERS.search(file)})
    if not (edge := [file for file in edge if PurePosixPath(file).stem not in imported]):
        return {}
    asked = {"names.json": Entry(json.dumps(sorted({name for file in edge for name in foreign[file]})).encode())}
    script = f"{interpreter_of(runtime)} -B {SUPPORT}/python/missing_modules.py names.json"
    try:
        made = root.tools(runtime).run_tool("Looking for imported modules", script, asked, with_dependencies=True)
    except BuildError:  # The run will meet it again, and report it.
        return {}
    missing = set(made.get("missing.txt", Entry()).content.decode(errors="replace").split())
    return {file: min(foreign[file] & missing) for file in edge if foreign[file] & missing}
