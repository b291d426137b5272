"""The functions, pages, scripts and CakePHP views of a PHP side."""

import ast
import posixpath
import re
from contextlib import suppress
from functools import partial

from modernize.languages.code import Root
from modernize.languages.interfaces.definitions import Definitions, dotted
from modernize.languages.interfaces.functions import functions_of, run_file, script_of
from modernize.languages.interfaces.interfaces import Interfaces, SideRoute, View, new_input
from modernize.languages.interfaces.pieces import Piece, whole_files
from modernize.languages.own_code import FRAMEWORK_SCAFFOLD
from modernize.languages.php.cakephp.layout import CAKEPHP_1, CakeLayout, old_layout_of
from modernize.languages.php.cakephp.site import cakephp_site
from modernize.languages.php.interfaces.linked_pages import plain_site
from modernize.languages.php.interfaces.lowering import lowered
from modernize.languages.php.interfaces.pieces import php_pieces
from modernize.languages.php.interfaces.statements import php_listing
from modernize.languages.php.interfaces.versions import DIALECTS, parser_of, php_keys
from modernize.languages.php.syntax.lexer import PhpSyntaxError
from modernize.languages.statements import Listing

_OLD_VIEW = re.compile(r"(?:app/)?views/(?!(?:layouts|elements|errors|helpers|scaffolds|themed)/)(\w+/\w+)\.ctp")
_VIEW = {
    **dict.fromkeys(CAKEPHP_1, _OLD_VIEW),
    "cakephp4": re.compile(r"templates/(?!(?:layout|element|Error|email|cell|plugin)/)(\w+/\w+)\.php"),
}
_OLD_HELPERS = ("html", "form", "javascript", "text", "time", "number", "ajax", "session", "paginator", "xml", "rss")
_NEED_A_CONTROLLER = ("Paginator",)
_WEB_FOLDERS = ("public", "public_html", "htdocs", "www", "web", "webroot", "html")
_NOT_A_PAGE = re.compile(r"(^|/)(inc|includes?|lib|src|templates?|views|config|classes)/|\.(inc|class|tpl)\.|\.inc$")
_NEEDS_A_CONSTANT = re.compile(
    r"""\A\W*<\?(?:php)?(?:\s|/\*.*?\*/|//[^\n]*)*+(?:if\s*\(\s*!\s*defined\s*\(\s*['"](\w+)['"]\s*\)\s*\)[\s{]*"""
    r"""|defined\s*\(\s*['"](\w+)['"]\s*\)\s*(?:or|\|\|)\s*)(?:exit|die)\b""",
    re.IGNORECASE | re.DOTALL,
)
_WRITES_A_PAGE = re.compile(r"\?>\s*<[a-zA-Z!]|\A\s*<[a-zA-Z!]|\bheader\s*\(|['\"]<[a-zA-Z]")


class _PhpDefinitions(Definitions):
    """What a PHP side defines."""

    constructor = "__construct"
    member_separator = "::"
    passes_self = False
    calls_texts = True
    makes_arrays_on_storing = True

    def _folded(self, name: str) -> str:
        return name.rpartition("\\")[2].lower()


def php_interfaces(root: Root) -> Interfaces:
    found = Interfaces(php_keys(root), root.source, takes_decimals_as_text=True, reaches_any_server=True)
    if "framework" in found.keys:
        found.site = cakephp_site(root, _layout(root))
    if found.site:
        found.read_views = partial(_read_code, found, root)
    else:
        _read_code(found, root)
        found.site = plain_site(root, found.routes)
    return found


def _layout(root: Root) -> CakeLayout:
    return old_layout_of(root.entries) or CakeLayout("cakephp4", "")


def _read_code(found: Interfaces, root: Root) -> None:
    parse, dialect, trees = parser_of(root), DIALECTS[found.keys["runtime"]], {}
    for file in root.files:
        try:
            trees[file] = lowered(parse(root.entries[file].content.decode("latin-1"), dialect))
        except (PhpSyntaxError, RecursionError):
            found.obstacles[file] = "it could not be parsed"
    code = _PhpDefinitions(trees)
    if template := _VIEW.get(found.keys.get("framework", "")):
        for file in code.modules:
            if named := template.fullmatch(file):
                view = _view(named[1], file, code)
                if set(view.helpers) & set(_NEED_A_CONTROLLER):
                    found.obstacles[file] = "it needs a controller's paging"
                else:
                    found.views.append(view)
    if found.views:
        return
    found.functions = functions_of(code)
    _add_pages_and_scripts(found, root, code)
    _set_guarded_files_aside(found, root)


def _source(root: Root, file: str) -> str:
    """A port that only changes its line ends or adds a byte order mark has the same code."""
    return root.entries[file].content.decode("latin-1").removeprefix("\xef\xbb\xbf").replace("\r\n", "\n")


def listing_of(root: Root, file: str) -> Listing | None:
    try:
        return php_listing(file, parser_of(root)(_source(root, file), DIALECTS[php_keys(root)["runtime"]]))
    except (PhpSyntaxError, RecursionError):
        return None


def pieces_of_side(root: Root) -> list[Piece]:
    keys, files = php_keys(root), set(root.files)
    pieces: list[Piece] = []
    for file in root.files:
        with suppress(PhpSyntaxError, RecursionError):
            pieces += php_pieces(file, parser_of(root)(_source(root, file), DIALECTS[keys["runtime"]]), files)
    pieces += whole_files(root, pieces)
    if "framework" not in keys:
        return pieces
    app = _layout(root).app
    return [piece for piece in pieces if not FRAMEWORK_SCAFFOLD.match(piece.file.removeprefix(app))]


def _set_guarded_files_aside(found: Interfaces, root: Root) -> None:
    """A file that exits unless a constant is defined does nothing else when it is loaded alone."""
    for file in root.files:
        guard = _NEEDS_A_CONSTANT.search(root.text(file))
        if not guard:
            continue
        constant = guard[1] or guard[2]
        found.obstacles[file] = (
            f"it exits unless {constant} is defined. Give each side a file that defines {constant} and then "
            f'requires this one, and name its functions through that, as in `call = "boot.php:NAME"`'
        )
        found.scripts = [script for script in found.scripts if script.file != file]
        found.functions = [function for function in found.functions if function.file != file]


def _add_pages_and_scripts(found: Interfaces, root: Root, code: Definitions) -> None:
    runs = {
        file: run_file(file, code) for file, module in code.modules.items() if any(map(_does_something, module.body))
    }
    included = {other for file, usage in runs.items() for other in usage.included - {file}}
    folder = next((each for each in _WEB_FOLDERS if any(file.startswith(f"{each}/") for file in code.modules)), "")
    server = {"docroot": folder} if folder else {}
    if "REQUEST_URI" in root.source and posixpath.join(folder, "index.php") in runs:
        found.front_controller = server
    for file, usage in runs.items():
        around = usage.surroundings
        if file in included or _NOT_A_PAGE.search(file):
            continue
        is_command = around.stdin.is_read or around.operands.parts() or root.text(file).startswith("#!")
        is_page = around.reads_a_request or around.request.has_session or _WRITES_A_PAGE.search(root.text(file))
        if is_command or not is_page:
            found.scripts.append(script_of(file, usage, is_certain=bool(is_command)))
        elif file.startswith(f"{folder}/" * bool(folder)):
            request = around.request
            changes = re.search(r"\b(INSERT|UPDATE|DELETE)\s", root.text(file))
            only_posted = request.form.fields.keys() - request.query.fields.keys()
            method = "POST" if request.uploads or (request.form.fields and (only_posted or changes)) else "GET"
            # What is read from either table is sent once.
            sent, other = (request.form, request.query) if method == "POST" else (request.query, request.form)
            other.fields = {key: shape for key, shape in other.fields.items() if key not in sent.fields}
            path = "/" + posixpath.relpath(file, folder or ".")
            found.routes.append(
                SideRoute(method, path, posixpath.splitext(path)[0], server, request=request, calls=usage.reached)
            )


def _does_something(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call(func=callee)):
            return dotted(callee) not in ("include", "error_reporting", "ini_set", "date_default_timezone_set")
        case ast.Expr(value=ast.NamedExpr(value=value)):
            return bool(re.search(r"\$_(GET|POST|REQUEST)|\$argv|STDIN", ast.dump(value)))
        case ast.If(body=body):
            return any(map(_does_something, body))
    return isinstance(statement, ast.For | ast.While)


def _view(name: str, file: str, code: Definitions) -> View:
    variables = new_input()
    run_file(file, code, variables)
    helpers = [key.title() for key, shape in variables.fields.items() if key in _OLD_HELPERS and "opaque" in shape.uses]
    variables.fields = {
        key: shape.settle()
        for key, shape in variables.fields.items()
        if key != "this" and not key.startswith("_") and key.title() not in helpers
    }
    return View(name, file, variables, helpers)
