"""From two folders to a draft of their manifest."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from modernize.engine.inference.journeys import JOURNEY_NAME, add_journey, shared_site
from modernize.engine.inference.known_names import adopt_known_names, known_names
from modernize.engine.inference.libraries import LIBRARY_NAME, is_one_library, rest_of_a_library, whole_library
from modernize.engine.inference.pages import page_operations
from modernize.engine.inference.private_inputs import drop_private_choices, forget_private_texts
from modernize.engine.inference.roots import SideFolder, SideFolders
from modernize.engine.inference.sampled import settle_forms
from modernize.engine.inference.storage import add_database_of_site, add_shared_memory, add_state, engine_of
from modernize.engine.inference.stubs import add_outside_stubs
from modernize.engine.inference.views import view_operations
from modernize.engine.inference.windows import add_window_journeys
from modernize.engine.samples.folder import open_samples
from modernize.formats.errors import BundleError
from modernize.formats.manifest import MANIFEST_NAME, MANIFEST_VERSION
from modernize.languages.interfaces.calls import call_operations
from modernize.languages.interfaces.draft import Draft, DraftOperation, Guess
from modernize.languages.interfaces.interfaces import Interfaces
from modernize.languages.interfaces.names import listed
from modernize.languages.interfaces.scripts import operation_with_settings, paired_scripts, script_operation
from modernize.languages.interfaces.sql_tables import LARGEST_SCRIPT, SeededColumns, sql_scripts
from modernize.languages.language import UNKNOWN
from modernize.languages.registry import all_languages, in_words
from modernize.languages.sql import SqlScript
from modernize.sandboxes.backend import Progress
from modernize.sandboxes.choice import SandboxChoice
from modernize.sandboxes.private_files import PrivateFiles
from modernize.sandboxes.private_values import PrivateValues


def legacy_half(
    folder: Path, *, root: str = "legacy", sandbox: SandboxChoice = "auto", progress: Progress | None = None
) -> Draft:
    """The legacy side, its operations and their inputs, whether or not there is a port. Agents work by operation."""
    return draft_of(SideFolders(folder, folder / root, None, sandbox, progress), with_journey=False)


def infer(
    folder: Path,
    *,
    legacy: str = "legacy",
    modern: Path | None,
    sandbox: SandboxChoice = "auto",
    progress: Progress | None = None,
) -> Draft:
    """`legacy` is a path from the folder. Raises BundleError, SandboxError, or BuildError if no program compiles."""
    return draft_of(SideFolders(folder, folder / legacy, modern, sandbox, progress))


def draft_of(
    sides: SideFolders, *, with_views: bool = False, with_journey: bool = True, each_alone: bool = False
) -> Draft:
    """A framework's site gets only a journey, unless `with_views` is set or the bundle's files name operations.

    `each_alone` is for two versions of one side: a public function gets an operation even if another leads to it.
    """
    folder, old, new = sides.bundle, sides.legacy, sides.modern
    if old.language is UNKNOWN:
        raise BundleError(f"{old.folder} holds no {in_words(all_languages(), 'or')}. Put the old code there.")
    with closing(sides):
        own = old.language.interfaces(old)
        port = new.language.interfaces(new) if new and new.language is not UNKNOWN else None
        doubt = old.language.doubt(old)
    site = shared_site(own, port) if with_journey else None
    if with_views or not site or known_names(folder).keys() - {JOURNEY_NAME}:
        for read in (each.read_views for each in (own, port) if each and each.read_views):
            read()
    private = PrivateValues({root.folder: root.entries for root in (old, new) if root})
    for interfaces in filter(None, (own, port)):
        forget_private_texts(interfaces, private)
    source = "" if own.own_operations else own.text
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
    if doubt:
        draft.guesses.append(Guess(("legacy", "runtime"), doubt, is_doubt=True))
    if each_alone:
        for calls in (*(each.calls for each in own.functions), *(each.calls for each in own.scripts)):
            calls.clear()
    # Stored cases and baselines that name single functions keep their operations.
    are_named = with_views or bool(known_names(folder).keys() - {JOURNEY_NAME, LIBRARY_NAME})
    is_whole = is_one_library(own, own if each_alone else port) and not are_named
    operations = list(_operations(own, port, draft, each_alone=each_alone, is_whole=is_whole))
    if samples := open_samples(folder, [root.folder for root in (old, new) if root]):
        settle_forms(samples, operations, (own, port), private, draft)
    for operation in operations:
        if own.keys["runtime"].startswith("python"):
            add_outside_stubs(operation, own, port)
        draft.add(operation)
    if operations:
        drop_private_choices(draft.tables["operations"], private)
        adopt_known_names(draft, folder)
    has_windows = with_journey and add_window_journeys(draft, own, port)
    if not (operations or site or has_windows):
        raise _nothing_found(draft, old, has_port=port is not None)
    of_the_site = add_database_of_site(draft, sides, own, port) if site or (own.routes and not own.read_views) else {}
    of_the_port = [name for name in scripts if new and (folder / name).resolve().is_relative_to(new.folder.resolve())]
    add_state(draft, scripts, of_the_port, source, has_session=any(each.request.has_session for each in own.routes))
    add_shared_memory(draft, old)
    if site:
        add_journey(draft, site, port, _public_rows(draft, scripts | of_the_site, folder))
    if port:
        draft.add_gate()
    return draft


def _public_rows(draft: Draft, scripts: Mapping[str, SqlScript], folder: Path) -> list[SqlScript]:
    """The legacy side's scripts that may be quoted in a manifest."""
    private, loaded = PrivateFiles(folder), map(draft.tables.get("database", {}).get, ("schema", "seed"))
    return [
        scripts[name] for name in loaded if name and name not in private and len(scripts[name].text) <= LARGEST_SCRIPT
    ]


def _root_key(root: SideFolder, bundle: Path) -> dict[str, str]:
    folder, top = root.folder.resolve(), bundle.resolve()
    is_named = folder.is_relative_to(top) and folder != (top / root.side).resolve()
    return {"root": folder.relative_to(top).as_posix()} if is_named else {}


def _operations(
    own: Interfaces, port: Interfaces | None, draft: Draft, *, each_alone: bool, is_whole: bool
) -> Iterator[DraftOperation]:
    """With `is_whole`, one operation uses the side's library in place of one for each function."""
    if own.own_operations:
        yield from own.own_operations(draft, port)
        return
    yield from view_operations(own, port, draft)
    yield from page_operations(own, port, draft)
    covered: set[str] = set()
    scripts, partner_side = own.scripts, own if each_alone else port
    if is_whole and own.library and partner_side:
        yield whole_library(own, partner_side)
        inner = {each.file for each in scripts if each.file in own.library.files and not each.is_certain}
        scripts = [each for each in scripts if each.file not in own.library.beside | inner]
        covered |= {each.label for each in own.functions if each.file in own.library.files | own.library.beside}
    for script, partner in paired_scripts(scripts, port, draft):
        operation = script_operation(script, partner)
        # A script that reads nothing is a demonstration, and says little about the functions that it calls.
        covered |= script.calls if operation.table("inputs") else set()
        yield operation
        if with_settings := operation_with_settings(script, partner):
            yield with_settings
    # The functions of an application are tested through its routes. Those beside plain pages may have other callers.
    if all(route.calls is not None for route in own.routes) and (port or each_alone or not own.routes):
        covered |= {reference for route in own.routes for reference in route.calls or () if not each_alone}
        yield from call_operations(own, port, draft, covered)
        if partner_side and not is_whole:
            yield from rest_of_a_library(own, partner_side, draft, covered, even_with_no_focus=each_alone)


def _nothing_found(draft: Draft, root: SideFolder, *, has_port: bool) -> BundleError:
    what = "No program, function, page or view could be paired" if has_port else "Nothing that can be run was found"
    reasons = "".join(f"\n  {guess}" for guess in draft.guesses)
    if draft.obstacles:
        reasons += f"\n  Left out: {listed(f'{name} ({reason})' for name, reason in draft.obstacles.items())}."
    return BundleError(f"{what} in {root.folder}.{reasons}\nWrite {MANIFEST_NAME} yourself: docs/manifest.md says how.")
