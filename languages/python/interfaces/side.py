"""The scripts, functions and routes of a Python side."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from modernize.formats.errors import BuildError, last_lines
from modernize.languages.code import Root, once_per_root
from modernize.languages.interfaces.definitions import Defined, Definitions, FunctionNode, dotted, last_name
from modernize.languages.interfaces.draft import Table
from modernize.languages.interfaces.functions import functions_of, parameters_of, result_of, run_file, script_of
from modernize.languages.interfaces.interfaces import Interfaces, Script, SideRoute
from modernize.languages.interfaces.pieces import Piece, whole_files
from modernize.languages.interfaces.shapes import Shape
from modernize.languages.interfaces.usage import Usage
from modernize.languages.python.interfaces.openapi import METHODS, OpenApi
from modernize.languages.python.interfaces.pieces import python_pieces
from modernize.languages.python.interfaces.source import PythonSource
from modernize.languages.python.interfaces.unloadable import lacking_imports
from modernize.languages.python.interfaces.windows import files_with_tk, window_programs
from modernize.languages.python.library.guessing import library_in
from modernize.languages.python.project.dependencies import declares_packages

_FRAMEWORKS = ("FastAPI", "Flask", "Bottle")
_PARAMETER = re.compile(r"<(?:(\w+):)?(\w+)>|\{(\w+)(?::\w+)?\}")
_WRITES = re.compile(r"'(print|write(lines|rows?|_text|_bytes)?|dump)'")
_READS = re.compile(r"Call\(func=Name\(id='(raw_)?input'|'stdin', ctx=Load\(\)\), attr='(read|buffer)")
_TALKS = re.compile(r"id='(print|(raw_)?input|main)'|attr='(stdin|argv|parse_args|mainloop)'")
_SETTING_UP = re.compile(
    r"(logging|sys\.path|os\.environ|warnings|locale|app|router)\.|.*(getcontext|reload|setdefault)|warn"
)


@once_per_root
def source_of(root: Root) -> PythonSource:
    return PythonSource(root)


def pieces_of_side(root: Root, ported_from: str) -> list[Piece]:
    pieces = list(python_pieces(source_of(root).modules, bytes_are_text=ported_from == "python2.7"))
    return [*pieces, *whole_files(root, pieces)]


def python_interfaces(root: Root) -> Interfaces:
    source = source_of(root)
    code = Definitions(source.modules)
    found = Interfaces({"runtime": source.runtime}, root.source, functions=functions_of(code))
    if unread := [file for file in root.files if file not in source.modules]:
        found.obstacles |= dict.fromkeys(unread, f"{source.runtime} cannot parse it")
        if root.side != "legacy" or not source.modules:  # Old code that cannot load has nothing to be compared with.
            found.scripts += [Script(file, is_certain=False) for file in unread]
    applications = list(_applications(code))
    for file, module in source.modules.items():
        has_guard = any(isinstance(each, ast.If) and "__name__" in ast.dump(each.test) for each in module.body)
        is_script = has_guard or PurePosixPath(file).stem == "__main__" or any(map(_does_something, module.body))
        if is_script and file not in (application[0] for application in applications):
            found.scripts.append(script_of(file, run_file(file, code), is_certain=has_guard))
    of_windows = _set_windows_aside(found, source.modules)
    _set_unloadable_functions_aside(found)
    if root.side == "legacy" and not applications:
        _set_files_aside(found, lacking_imports(root, source.runtime, source.modules))
    found.library = library_in(root, code, lambda each: each in of_windows or any(map(_runs_as_a_program, each.body)))
    for file, name, framework in applications[:1]:
        server = {"app": f"{file.removesuffix('.py').replace('/', '.')}:{name}"}
        found.routes = [route for function in code.functions for route in _routes(function, code, server)]
        if not ({"requirements.txt", "vendor"} & root.entries.keys() or declares_packages(root.entries)):
            found.guesses.append(
                f"It needs {framework}, and has no requirements.txt. Add one that lists what it imports."
            )
        elif framework == "FastAPI":
            try:
                found.routes = _completed(OpenApi(source.api(file, name)).routes(server), found.routes)
            except BuildError as problem:
                reason = last_lines(str(problem), 1)
                found.guesses.append(f"The application did not load, so its routes come from its source: {reason}")
    return found


def _set_windows_aside(found: Interfaces, modules: dict[str, ast.Module]) -> list[ast.Module]:
    """Gives the modules that only a journey can run."""
    with_tk = {file: modules[file] for file in files_with_tk(modules)}
    scripts = {script.file: script for script in found.scripts}
    opening = (scripts.get(file) or Script(file, is_certain=False) for file in window_programs(with_tk))
    # A program with options or input may well open its window only on request.
    found.windows = [script for script in opening if not (script.options or script.stdin.is_read)]
    if not found.windows:
        return []
    others = (each for each in found.scripts if each not in found.windows)
    found.scripts = [each for each in others if each.is_certain or each.file not in with_tk]
    for function in found.functions:
        if function.file in with_tk:
            function.obstacle = "it belongs to a window"
    return list(with_tk.values())


def _set_unloadable_functions_aside(found: Interfaces) -> None:
    reading = {script.file for script in found.scripts if script.stdin.is_read and not script.is_certain}
    for function in found.functions:
        if function.file in reading:
            function.obstacle = "loading its file reads standard input"


def _set_files_aside(found: Interfaces, lacking: dict[str, str]) -> None:
    """Unless nothing else is left to run, in which case the run is to say what is missing."""
    if all(
        file in lacking for file in [*(each.file for each in found.scripts), *(each.file for each in found.functions)]
    ):
        return
    reasons = {file: f"it imports {name}, which the project does not install" for file, name in lacking.items()}
    found.obstacles |= reasons
    found.scripts = [script for script in found.scripts if script.file not in lacking]
    for function in found.functions:
        function.obstacle = reasons.get(function.file, function.obstacle)


def _runs_as_a_program(statement: ast.stmt) -> bool:
    """A library's module may call what it likes as it sets itself up, but it neither prints nor reads input."""
    is_guarded = isinstance(statement, ast.If) and "__name__" in ast.dump(statement.test)
    if is_guarded or isinstance(statement, FunctionNode | ast.ClassDef | ast.Try):
        return False
    return bool(_TALKS.search(ast.dump(statement)))


def _does_something(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        return not _SETTING_UP.match(dotted(statement.value.func))
    if isinstance(statement, ast.Assign) and _READS.search(ast.dump(statement.value)):
        return True
    is_compound = isinstance(statement, ast.While | ast.For | ast.With | ast.If | ast.Try)
    return is_compound and bool(_WRITES.search(ast.dump(statement)))


def _applications(code: Definitions) -> Iterator[tuple[str, str, str]]:
    """The file, the name and the framework of each."""
    for file, module in code.modules.items():
        for statement in module.body:
            if isinstance(statement, ast.Assign | ast.AnnAssign) and isinstance(statement.value, ast.Call):
                target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
                maker = code.function(last_name(statement.value.func), file)
                if framework := _framework_made_in(maker.node if maker else statement):
                    yield file, dotted(target), framework
    for function in code.functions:
        if not function.owner and not function.node.args.args and (framework := _framework_made_in(function.node)):
            yield function.file, f"{function.name}()", framework


def _framework_made_in(node: ast.AST) -> str | None:
    called = (last_name(each.func) for each in ast.walk(node) if isinstance(each, ast.Call))
    return next((name for name in called if name in _FRAMEWORKS), None)


def _routes(function: Defined[FunctionNode], code: Definitions, server: Table) -> Iterator[SideRoute]:
    for decorator in function.node.decorator_list:
        match decorator:
            case ast.Call(func=ast.Attribute(attr=verb), args=[ast.Constant(value=str(path)), *_], keywords=keywords):
                named = (each for key in keywords if key.arg in ("methods", "method") for each in ast.walk(key.value))
                methods = [str(each.value) for each in named if isinstance(each, ast.Constant)] or ["get"]
                if verb != "route":
                    methods = [verb] if verb in METHODS else []
                for method in methods:
                    yield _route(SideRoute(method.upper(), path or "/", function.name, server), function, code)


def _route(route: SideRoute, function: Defined[FunctionNode], code: Definitions) -> SideRoute:
    usage, parameters, returned = Usage(code), parameters_of(function, code), Shape()
    with suppress(RecursionError):
        returned = usage.run_function(function, parameters)
    route.request, route.result = usage.surroundings.request, result_of(function, code, returned)
    route.outside = list(usage.surroundings.outside.found.values())
    if route.result.positions and not route.result.is_input:
        route.result = route.result.positions[0]  # The status follows it.
    converters = {found[2] or found[3]: found[1] for found in _PARAMETER.finditer(route.path)}
    route.path = _PARAMETER.sub(lambda found: f"{{{found[2] or found[3]}}}", route.path)
    for parameter in parameters:
        if parameter.name in converters:
            route.parameters[parameter.name] = parameter.used_as(*["integer"] * (converters[parameter.name] == "int"))
        elif parameter.declared == "object" or (parameter.fields and "instance" not in parameter.uses):
            route.request.json = parameter
        elif parameter.declared:
            route.request.query.fields[parameter.name] = parameter
    for shape in filter(None, (route.request.json, route.request.query, route.request.form)):
        shape.settle()
    return route


def _completed(described: list[SideRoute], read: list[SideRoute]) -> list[SideRoute]:
    """The document says nothing of a body or a reply that is a plain dict, and the source may."""
    for route in described:
        for other in read:
            if other.method == route.method and route.path.endswith(other.path.rstrip("/")):
                route.outside = other.outside
                # It also calls a Decimal in a reply a string.
                names = [[key for part in each.result.walk() for key in part.fields] for each in (route, other)]
                if not route.result.kind or (names[0] == names[1] and other.result.declared):
                    route.result = other.result
                if route.request.json and not route.request.json.kind:
                    route.request.json = other.request.json or route.request.json
    return described
