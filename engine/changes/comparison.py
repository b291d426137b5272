"""Opens a repository as a bundle, whose legacy side is a commit and whose modern side is the working tree."""

from collections.abc import Collection
from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from modernize.engine.changes.accepting import Acceptances
from modernize.engine.changes.change import Change
from modernize.engine.changes.checkouts import NEW, OLD, Checkouts
from modernize.engine.changes.choosing import Choice
from modernize.engine.changes.edits import Edits
from modernize.engine.changes.manifests import OwnManifest, Plan, guessed_plan
from modernize.engine.changes.versions import Versions
from modernize.formats.bundle import Bundle
from modernize.formats.cases import Case, WorkflowCase, load_case
from modernize.formats.errors import BundleError, Place
from modernize.formats.graph import Graph
from modernize.formats.manifest import MANIFEST_NAME, Manifest
from modernize.formats.report import LeftOut, Notice
from modernize.languages.interfaces.names import listed
from modernize.languages.registry import language_of
from modernize.sandboxes.backend import Progress
from modernize.sandboxes.choice import SandboxChoice

if TYPE_CHECKING:
    from modernize.formats.graph_checks import CheckedGraph


class Comparison:
    """A change, and the bundle that tests it. Raises BundleError."""

    def __init__(
        self,
        checkouts: Checkouts,
        accept: Collection[str],
        sandbox: SandboxChoice,
        progress: Progress,
        named: Collection[str] = (),
    ) -> None:
        """The operations that are `named` are in the bundle, whether or not the change can affect them."""
        self.checkouts = checkouts
        self.problems: list[Notice] = []
        self.warnings: list[Notice] = []
        self.left_out: list[LeftOut] = []
        self.bundle: Bundle | None = None
        """None if there is nothing to run."""
        own = OwnManifest(checkouts) if MANIFEST_NAME in checkouts.new else None
        root = own.root if own else "."
        self.root = checkouts.root / root
        """The new version's own folder."""
        is_own = bool(own and not own.needs_the_legacy_side)
        progress(f"Reading what has changed since {checkouts.ref}", "")
        copy = checkouts.copied(checkouts.new if is_own else None, root)
        paths = map(PurePosixPath, checkouts.changed_files())
        changed = [str(path.relative_to(root)) for path in paths if path.is_relative_to(root)]
        roots = copy / OLD / root, copy / NEW / root
        language = language_of(own.keys.runtime) if own else None
        with closing(Versions(copy, roots, changed, sandbox, progress, language)) as sides:
            self.change = change = Change(Edits(sides), Acceptances(accept, checkouts.old, checkouts.new))
            self.plan = Plan()
            if own and is_own:
                self.plan = own.plan(checkouts, copy)
                change.add_setup(own.changed_setup(checkouts, self.plan))
            elif named or change.edits.all or change.edits.touched or change.setup:
                self.plan = guessed_plan(sides, root, checkouts)
        self._note(own)
        if self.plan.manifest and (named or not change.edits.broken):
            choice = Choice(self.plan.manifest, change, is_guessed=self.plan.is_guessed)
            if manifest := choice.manifest(named):
                self.bundle = _BundleOfAChange(copy, manifest, checkouts, is_own=is_own)
                self._note_doubts(self.bundle)
            self.left_out = choice.left_out

    def _note(self, own: OwnManifest | None) -> None:
        checkouts = self.checkouts
        if checkouts.is_behind:
            message = (
                f"{checkouts.ref} has commits that HEAD lacks, and their changes count as undone. "
                f'To test only this branch, give --base "$(git merge-base {checkouts.commit[:12]} HEAD)".'
            )
            self.warnings.append(Notice(name="base-is-ahead", message=message))
        if own and own.other_root and not self.change.acceptances.of(own.other_root):
            message = (
                f"{own.other_root} has changed too, and only {own.root} was compared with its base. "
                f"Verify the bundle without --base, or give `--accept {own.other_root}`."
            )
            self.problems.append(Notice(name="other-side-changed", message=message))
        if own and own.needs_the_legacy_side:
            message = f"The operations of {MANIFEST_NAME} need the legacy side's records or stubs, and were not used."
            self.warnings.append(Notice(name="manifest-not-used", message=message))

    def _note_doubts(self, bundle: Bundle) -> None:
        for doubt in (text for name in ("", *bundle.operations) for text in self.plan.doubts.get(name, ())):
            self.problems.append(Notice(name="doubtful-guess", message=f"{doubt} Settle that in a {MANIFEST_NAME}."))
        if self.plan.is_guessed:
            message = (
                f"The operations ({listed(bundle.operations)}) and their inputs were guessed from the old code. The "
                f"inputs may hold values that never occur, and lack some that do. A {MANIFEST_NAME} would say which."
            )
            self.warnings.append(Notice(name="guessed-manifest", message=message))


def bundle_for_a_case(
    path: Path, base: str, case: Case | WorkflowCase, sandbox: SandboxChoice, progress: Progress
) -> Bundle:
    """It has the case's operations even if the change no longer affects them, as after a mend."""
    named = [step.operation for step in case.all_steps] + ([case.workflow] if isinstance(case, WorkflowCase) else [])
    if bundle := Comparison(Checkouts(path, base), (), sandbox, progress, named).bundle:
        return bundle
    raise BundleError(f"{path} has no operation `{named[-1]}` that both versions can run. Give a case of this base.")


class _BundleOfAChange(Bundle):
    """It has the project's saved cases that its operations can run, and no graph."""

    def __init__(self, copy: Path, manifest: Manifest, checkouts: Checkouts, *, is_own: bool) -> None:
        super().__init__(copy, manifest=manifest)
        name = str(checkouts.root / MANIFEST_NAME) if is_own else f"The manifest guessed for {checkouts.path}"
        self.place = Place(name)

    def graph(self, given: Graph | None = None) -> "CheckedGraph | None":
        return None

    def saved_case_files(self) -> list[Path]:
        return list(filter(self._fits, super().saved_case_files()))

    def _fits(self, file: Path) -> bool:
        """A trace that was recorded on the legacy system is no answer of the old version."""
        case = load_case(file)
        if isinstance(case, WorkflowCase) and case.workflow not in {*self.manifest.workflows, *self.manifest.journeys}:
            return False
        return all(step.operation in self.operations and not step.legacy for step in case.all_steps)
