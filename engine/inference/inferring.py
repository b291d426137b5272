"""From two folders to a draft of their manifest."""

from collections.abc import Iterator
from pathlib import Path

from modernize.engine.inference.known_names import adopt_known_names
from modernize.engine.inference.pages import page_operations
from modernize.engine.inference.private_inputs import drop_private_choices, forget_private_texts
from modernize.engine.inference.roots import Root, Workshops
from modernize.engine.inference.storage import add_state, engine_of
from modernize.engine.inference.views import view_operations
from modernize.formats.errors import BundleError
from modernize.formats.manifest import MANIFEST_NAME, MANIFEST_VERSION
from modernize.languages.cobol.interfaces.side import CobolSide
from modernize.languages.interfaces.calls import call_operations
from modernize.languages.interfaces.draft import Draft, Guess, Operation
from modernize.languages.interfaces.interfaces import Interfaces
from modernize.languages.interfaces.names import listed
from modernize.languages.interfaces.processes import java_interfaces, node_interfaces
from modernize.languages.interfaces.scripts import operation_with_settings, paired_scripts, script_operation
from modernize.languages.interfaces.sql_tables import SeededColumns, sql_scripts
from modernize.languages.php.interfaces.side import php_interfaces
from modernize.languages.php.interfaces.versions import doubt_about_php
from modernize.languages.python.interfaces.side import python_interfaces
from modernize.sandboxes.backend import Progress
from modernize.sandboxes.choice import SandboxChoice
from modernize.sandboxes.private_values import PrivateValues

_LANGUAGES = "COBOL, Python, PHP, JavaScript or Java"


def legacy_half(
    folder: Path, *, root: str = "legacy", sandbox: SandboxChoice = "auto", progress: Progress | None = None
) -> Draft:
    """The legacy side, its operations and their inputs, whether or not there is a port."""
    return infer(folder, legacy=root, modern=None, sandbox=sandbox, progress=progress)


def infer(
    folder: Path,
    *,
    legacy: str = "legacy",
    modern: Path | None,
    sandbox: SandboxChoice = "auto",
    progress: Progress | None = None,
) -> Draft:
    """`legacy` is a path from the folder. Raises BundleError, SandboxError, or BuildError if no COBOL compiles."""
    old, new = side_roots(folder, folder / legacy, modern)
    if old.language is None:
        raise BundleError(f"{old.folder} holds no {_LANGUAGES}. Put the old code there.")
    workshops = Workshops(sandbox, progress or (lambda task, line: None))
    try:
        cobol = CobolSide(old, workshops) if old.language == "gnucobol" else None
        own = cobol.interfaces if cobol else _interfaces(old, workshops)
        port = _interfaces(new, workshops) if new and new.language else None
    finally:
        workshops.close()
    private = PrivateValues({root.folder: root.entries for root in (old, new) if root})
    for interfaces in filter(None, (own, port)):
        forget_private_texts(interfaces, private)
    source = "" if cobol else own.text
    scripts = sql_scripts(folder, engine_of(source))
    columns = SeededColumns(scripts)
    for shape in own.inputs():
        columns.inform(shape)
    draft = Draft({"version": MANIFEST_VERSION})
    for root, found in ((old, own), (new, port)):
        if root and found:
            draft.tables[root.side] = found.keys | _root_key(root, folder)
            for guess in found.guesses:
                draft.guess(guess, root.side)
    draft.obstacles |= own.obstacles
    if old.language == "php":
        own.doubt = doubt_about_php(old, port.keys["runtime"] if port else None)
    if own.doubt:
        draft.guesses.append(Guess(("legacy", "runtime"), own.doubt, is_doubt=True))
    for operation in cobol.operations(draft, port) if cobol else _operations(own, port, draft):
        draft.add(operation)
    if "operations" not in draft.tables:
        raise _nothing_found(draft, old, has_port=port is not None)
    drop_private_choices(draft.tables["operations"], private)
    adopt_known_names(draft, folder)
    add_state(draft, scripts, source, has_session=any(each.request.has_session for each in own.routes))
    if port:
        draft.add_gate()
    return draft


def side_roots(folder: Path, legacy: Path, modern: Path | None) -> tuple[Root, Root | None]:
    others = [folder / name for name in (MANIFEST_NAME, "cases", "bsg.json")]
    old = Root("legacy", legacy, folder, [*others, folder / "modern", *filter(None, [modern])])
    return old, Root("modern", modern, folder, [*others, legacy]) if modern else None


def _root_key(root: Root, bundle: Path) -> dict[str, str]:
    folder, top = root.folder.resolve(), bundle.resolve()
    is_named = folder.is_relative_to(top) and folder != (top / root.side).resolve()
    return {"root": folder.relative_to(top).as_posix()} if is_named else {}


def _interfaces(root: Root, workshops: Workshops) -> Interfaces:
    match root.language:
        case "gnucobol":
            return CobolSide(root, workshops).interfaces
        case "python":
            return python_interfaces(root, workshops)
        case "php":
            return php_interfaces(root)
    return java_interfaces(root) if root.language == "java" else node_interfaces(root)


def _operations(own: Interfaces, port: Interfaces | None, draft: Draft) -> Iterator[Operation]:
    yield from view_operations(own, port, draft)
    yield from page_operations(own, port, draft)
    covered: set[str] = set()
    for script, partner in paired_scripts(own.scripts, port, draft):
        operation = script_operation(script, partner)
        # A script that reads nothing is a demonstration, and says little about the functions that it calls.
        covered |= script.calls if operation.table("inputs") else set()
        yield operation
        if with_settings := operation_with_settings(script, partner):
            yield with_settings
    # The functions of an application are tested through its routes. Those beside plain pages may have other callers.
    if all(route.calls is not None for route in own.routes) and (port or not own.routes):
        covered |= {reference for route in own.routes for reference in route.calls or ()}
        yield from call_operations(own, port, draft, covered)


def _nothing_found(draft: Draft, root: Root, *, has_port: bool) -> BundleError:
    what = "No program, function, page or view could be paired" if has_port else "Nothing that can be run was found"
    reasons = "".join(f"\n  {guess}" for guess in draft.guesses)
    if draft.obstacles:
        reasons += f"\n  Left out: {listed(f'{name} ({reason})' for name, reason in draft.obstacles.items())}."
    return BundleError(f"{what} in {root.folder}.{reasons}\nWrite {MANIFEST_NAME} yourself: docs/manifest.md says how.")
