"""Bundles whose manifest was guessed, in memory or by `init`. They answer for the code that they leave out."""

import shlex
from collections.abc import Collection, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from modernize.engine.conclusion.narrowing import unsent_inputs
from modernize.engine.inference.earlier_files import with_files_as_they_were
from modernize.engine.inference.inferring import draft_of
from modernize.engine.inference.journeys import JOURNEY_NAME
from modernize.engine.inference.libraries import LIBRARY_NAME
from modernize.engine.inference.omissions import Omissions
from modernize.engine.inference.roots import SideFolders
from modernize.formats.bundle import Bundle
from modernize.formats.cases import Case, load_case
from modernize.formats.errors import BundleError
from modernize.formats.graph import GRAPH_NAME, Graph
from modernize.formats.manifest import MANIFEST_NAME, Manifest
from modernize.formats.probes import Branch
from modernize.formats.report import LeftOut, Notice
from modernize.languages.interfaces.names import listed
from modernize.sandboxes.backend import Progress
from modernize.sandboxes.choice import SandboxChoice

if TYPE_CHECKING:
    from modernize.formats.graph_checks import CheckedGraph


class DraftedBundle(Bundle):
    """A bundle whose manifest has `todo`, `gate.doubts` or `gate.leave_out`."""

    _first_step = ""
    """What a user has to do before the manifest can be edited."""
    _guessed_from: SideFolders | None = None
    """The sides as they were just read for the guess, which the first account need not read again."""

    def __init__(
        self,
        folder: Path,
        modern: Path | None,
        manifest: Manifest,
        sandbox: SandboxChoice,
        progress: Progress,
        obstacles: Mapping[str, str] | None = None,
    ) -> None:
        """`obstacles` says why a function or a file has no operation."""
        # An operation that is wired wrongly would show differences that the port does not have.
        todos = {name: keys.todo for table in (manifest.operations, manifest.journeys) for name, keys in table.items()}
        self._unwired = {name: " ".join(todo) for name, todo in todos.items() if todo}
        if self._unwired.keys() == todos.keys():
            reasons = "".join(f"\n  {name} was left out. {text}" for name, text in self._unwired.items())
            raise BundleError(
                f"No operation of {folder} can run:{reasons}\n"
                f"{self._first_step}Complete what is marked TODO in {MANIFEST_NAME}, and delete each `todo`."
            )
        super().__init__(folder, modern_root=modern, manifest=_without(manifest, self._unwired))
        self._obstacles = obstacles or {}
        self._passed_over: dict[str, str] = {}
        self._sandbox, self._progress = sandbox, progress
        self._read: tuple[Path, Omissions] | None = None
        self.account_for(None)

    def _omissions(self) -> Omissions | None:
        """For the port as it stands: an agent's candidate is a copy of the bundle with another root."""
        runtime, port = self.sides["legacy"].runtime, self.roots.get("modern")
        if self.manifest.gate.leave_out is None or not port or runtime == "none":
            return None
        if not self._read or self._read[0] != port:
            sides = self._guessed_from or SideFolders(
                self.folder, self.roots["legacy"], port, self._sandbox, self._progress
            )
            self._guessed_from = None
            assert sides.modern
            with closing(sides):
                runtimes, framework = (runtime, self.sides["modern"].runtime), self.sides["legacy"].framework
                self._read = port, Omissions(sides.legacy, sides.modern, runtimes, has_a_framework=bool(framework))
        return self._read[1]

    def account_for(self, taken: Collection[Branch] | None, only: Collection[str] = ()) -> None:
        self.left_out, self.problems = [], []
        unasked = tuple(f"{name}." for name in self.operations if only and name not in only)
        for doubt in self.manifest.gate.doubts:
            if not doubt.startswith(unasked):
                mend = f"{self._first_step}Once that is settled, delete it from `gate.doubts`."
                self.problems.append(Notice(name="doubtful-guess", message=f"{doubt} {mend}"))
        if only:
            return  # The rest was left out on request.
        for name, text in self._unwired.items():
            self.left_out.append(LeftOut(kind="code", name=name, reason=f"The operation is not complete. {text}"))
            mend = f"{self._first_step}Complete it in {MANIFEST_NAME}, and delete its `todo`."
            self.problems.append(Notice(name="incomplete-operation", message=f"{name} was left out. {text} {mend}"))
        if omissions := self._omissions():
            bindings = [operation.bindings["legacy"] for operation in self.operations.values()]
            excused = self.manifest.gate.leave_out or ()
            left_out, problems = omissions.account(bindings, excused, self._obstacles, taken)
            way = "Add an operation that runs each"
            if self.manifest.journeys:
                way = "Lead a journey to each with `values`, `bookmarks` or a saved case, add an operation that runs it"
            mend = f"{self._first_step}{way}, or list it in `gate.leave_out`."
            self.left_out += left_out
            self.problems += [each.model_copy(update={"message": f"{each.message} {mend}"}) for each in problems]
            left_out, problems = omissions.unpassed_arguments(self.operations.values(), excused)
            mend = (
                f"{self._first_step}Add an operation that passes them, or check each and list it in `gate.leave_out`."
            )
            self.left_out += left_out
            self.problems += [each.model_copy(update={"message": f"{each.message} {mend}"}) for each in problems]
            self.left_out += unsent_inputs(omissions.legacy_source, self.operations.values())
        for what, reason in self._passed_over.items():
            self._report_passed_over(what, reason)

    def _pass_over(self, what: str, reason: str) -> None:
        if what not in self._passed_over:
            self._passed_over[what] = reason
            self._report_passed_over(what, reason)

    def _report_passed_over(self, what: str, reason: str) -> None:
        self.left_out.append(LeftOut(kind="inputs", name=what, reason=reason))
        message = f"{what} does not fit the guess, and was passed over. {reason} {self._first_step}Make the two agree."
        self.problems.append(Notice(name="passed-over", message=message))

    def saved_case_files(self) -> list[Path]:
        files = []
        for file in super().saved_case_files():
            case = load_case(file)
            if reason := next(filter(None, map(self._misfit, case.all_steps)), ""):
                self._pass_over(file.name, reason)
            else:
                files.append(file)
        return files

    def _misfit(self, step: Case) -> str:
        """Why a step of a saved case cannot run. Nothing if it can, or if it is simply wrong."""
        return f"The operation {step.operation} is not complete." if step.operation in self._unwired else ""


class GuessedBundle(DraftedBundle):
    """A bundle with no manifest. The guess stays in memory."""

    def __init__(
        self, folder: Path, modern: Path | None, sandbox: SandboxChoice, progress: Progress, named: Collection[str] = ()
    ) -> None:
        port, command = modern or folder / "modern", f"`modernize init {shlex.quote(str(folder))}`"
        if not port.is_dir():
            raise BundleError(
                f"{folder} has no {MANIFEST_NAME}, and there is no folder {port}. "
                "Put the port there, or name its folder with --modern."
            )
        progress(f"There is no {MANIFEST_NAME}, so one is guessed from the code", "")
        self._guessed_from = SideFolders(folder, folder / "legacy", port, sandbox, progress)
        draft = draft_of(self._guessed_from, with_views=bool(set(named) - {JOURNEY_NAME, LIBRARY_NAME}))
        if "modern" not in draft.tables:
            raise BundleError(f"{port} holds no code yet. Put the port there, or write the legacy half with {command}.")
        self._first_step = f"Run {command}. "
        super().__init__(folder, modern, draft.manifest(), sandbox, progress, draft.obstacles)
        self._drafts = {draft.numbered_names.get(name, name): each for name, each in draft.added.items()}
        for number, name in draft.numbered_names.items():
            if name in self.operations:
                self.operations[name].names.append(number)
        message = (
            f"There is no {MANIFEST_NAME}, so the operations ({listed(self.operations)}) and their inputs were guessed "
            f"from the code. The inputs may hold values that never occur, and lack some that do. {command} writes the "
            "guess down, for you to correct."
        )
        remarks = [str(guess) for guess in draft.notable_guesses() if not (guess.is_gap or guess.is_doubt)]
        self.warnings.append(Notice(name="guessed-manifest", message=" ".join([message, *remarks])))

    def _is_library(self, name: str) -> bool:
        return name in self.operations and self.operations[name].is_library

    def in_its_terms(self, step: Case) -> Case:
        if step.steps or not (step.operation in self.operations and (draft := self._drafts.get(step.operation))):
            return step
        declared = self.manifest.operations[step.operation].inputs
        implied = {name: value for name, value in draft.implied_inputs.items() if name in declared}
        step = step.model_copy(update={"inputs": implied | step.inputs})
        return with_files_as_they_were(step, draft.earlier_files, declared)

    def graph(self, given: Graph | None = None) -> "CheckedGraph | None":
        try:
            return super().graph(given)
        except BundleError as problem:
            if given:
                raise
            self._pass_over(GRAPH_NAME, str(problem).partition("\n")[0])
            return None

    def saved_case_files(self) -> list[Path]:
        files = []
        for file in super().saved_case_files():
            case = load_case(file)
            if isinstance(case, Case) or case.workflow in {*self.manifest.workflows, *self.manifest.journeys}:
                files.append(file)
            else:
                self._pass_over(file.name, f"There is no workflow {case.workflow}.")
        return files

    def _misfit(self, step: Case) -> str:
        if step.operation in self.manifest.journeys or self._is_library(step.operation):
            return ""
        if step.operation not in self.operations:
            return super()._misfit(step) or f"There is no operation {step.operation}."
        inputs, step = self.manifest.operations[step.operation].inputs, self.in_its_terms(step)
        if step.inputs.keys() - inputs.keys() or (inputs.keys() - step.inputs.keys() and not step.sample):
            return f"{step.operation} takes {listed(inputs) or 'no inputs'}."
        return ""


def _without(manifest: Manifest, names: Collection[str]) -> Manifest:
    operations = {name: keys for name, keys in manifest.operations.items() if name not in names}
    workflows = {}
    for workflow, keys in manifest.workflows.items():
        if steps := [name for name in keys.operations if name not in names]:
            setup = [step for step in keys.setup if step.operation not in names]
            workflows[workflow] = keys.model_copy(update={"operations": steps, "setup": setup})
    journeys = {name: keys for name, keys in manifest.journeys.items() if name not in names}
    return manifest.model_copy(update={"operations": operations, "journeys": journeys, "workflows": workflows})
