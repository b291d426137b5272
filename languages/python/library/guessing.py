"""Tells, with no manifest, which files of a Python side are a library, and what of it plain calls cannot test."""

import ast
import posixpath
import re
from collections.abc import Callable, Collection, Iterator

from modernize.languages.code import Root
from modernize.languages.interfaces.definitions import Definitions, last_name
from modernize.languages.interfaces.interfaces import SideLibrary
from modernize.languages.python.library.modules import documents_with_examples, files_under, test_files

_BESIDE_THE_CODE = re.compile(r"(examples?|demos?|samples?|bench\w*|scripts?|tools?|utils?|bin|ci|tasks)/")
_OF_THE_BUILD = re.compile(r"(noxfile|tasks|fabfile|versioneer|ez_setup|distribute_setup|manage|conf|hatch_build)\.py")
_PLAIN_HINTS = re.compile(r"(?i)int|float|str|bool|decimal|list|dict|optional|none|any|literal|sequence|union|typing")


def library_in(root: Root, code: Definitions, runs_on_import: Callable[[ast.Module], bool]) -> SideLibrary | None:
    tests = {file for file in test_files(root.entries) if re.search(r"\b(unittest|pytest)\b", root.text(file))}
    modules = [file for file, module in code.modules.items() if not runs_on_import(module) and file not in tests]
    packages = {posixpath.dirname(file) for file in modules if file.endswith("/__init__.py")}
    tops = sorted(each for each in packages if posixpath.dirname(each) not in packages)
    tops = [each for each in tops if not _BESIDE_THE_CODE.match(f"{each}/")] or tops
    loose = [file for file in modules if not file.startswith(tuple(f"{each}/" for each in packages))]
    loose = [file for file in loose if not _OF_THE_BUILD.fullmatch(file) and _is_importable(file)]
    near = [file for file in loose if not _BESIDE_THE_CODE.match(file)]
    paths = [*tops, *(near if tops or near else loose)]
    # A folder would bring in the files in it that run as they are imported.
    kept = set(modules)
    paths = [each for path in paths for each in _whole_or_in_part(path, kept, code.modules)]
    if not (files := set(files_under(paths, root.entries))):
        return None
    names = {posixpath.basename(path).removesuffix(".py") for path in (*tops, *paths)}
    texts = [root.text(file) for file in (*test_files(root.entries), *documents_with_examples(root.entries))]
    is_tested = any(name in text for text in texts for name in names) or any(
        ">>> " in root.text(each) for each in files
    )
    beside = {file for file in root.files if file not in files and (_BESIDE_THE_CODE.match(file) or file in tests)}
    return SideLibrary(paths, files, is_tested, list(_beyond_plain_calls(code, files)), beside)


def _is_importable(file: str) -> bool:
    return file.endswith(".py") and posixpath.basename(file).removesuffix(".py").isidentifier()


def _whole_or_in_part(path: str, kept: Collection[str], files: Collection[str]) -> list[str]:
    inner = files_under([path], files)
    return [path] if all(file in kept for file in inner) else [file for file in inner if file in kept]


def _beyond_plain_calls(code: Definitions, files: Collection[str]) -> Iterator[str]:
    """The labels of the methods of instances, and of the functions that take keywords or real values."""
    for function in (each for each in code.functions if each.file in files):
        node, name = function.node, function.name
        if function.owner.startswith("_") or (name.startswith("_") and not (function.owner and name.endswith("__"))):
            continue
        is_static = {"staticmethod", "classmethod"} & set(map(last_name, node.decorator_list))
        hints = (each.annotation for each in ast.walk(node.args) if isinstance(each, ast.arg) and each.annotation)
        words = {last_name(part) for hint in hints for part in ast.walk(hint)} - {""}
        has_real_values = not all(map(_PLAIN_HINTS.fullmatch, words))
        if (function.owner and not is_static) or node.args.kwonlyargs or node.args.kwarg or has_real_values:
            yield code.reference(function)
