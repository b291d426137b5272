"""`export`: a pytest suite whose expected values are legacy traces, and which needs no legacy code."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from modernize.engine.conclusion.without_legacy import read_legacy
from modernize.engine.events import Listener
from modernize.engine.harness.harness import Harness
from modernize.engine.harness.selection import load_checked_case
from modernize.engine.options import PathName, RunOptions, SearchKeywords
from modernize.engine.search.exploration import Exploration
from modernize.engine.spec.covering import CoveringRun, Example
from modernize.engine.suites.suite_text import MARK, Test, conftest_text, identifier, module_text
from modernize.formats.bundle import Bundle
from modernize.formats.cases import Case, JourneyCase
from modernize.formats.descriptions import DESCRIPTIONS_NAME, Descriptions
from modernize.formats.errors import BundleError
from modernize.formats.manifest import MANIFEST_NAME
from modernize.formats.report import Report
from modernize.formats.user_files import inside, read_text
from modernize.formats.values import Value, parse_json
from modernize.sandboxes.cache import digest

SUITE_NAME = "exported_tests"
_LISTING = ".exported"
"""The digest of each file as it was written, by which a later export tells its own from those that were edited."""


@dataclass(frozen=True)
class Exported:
    """What `export` wrote."""

    folder: Path
    tests: int
    """None were written if the legacy side could not run. The report then says why."""
    report: Report | None
    """Of the search of the legacy side that the cases come from. None if they are recorded ones."""


@dataclass(frozen=True)
class _Contents:
    """What goes into a suite."""

    tests: dict[str, list[Test]]
    """For each operation or workflow."""
    descriptions: Descriptions | None
    report: Report | None = None


class _Export(CoveringRun):
    """A search of the legacy side that keeps the cases which reach something, as tests."""

    descriptions: Descriptions | None = None

    def after_the_search(self, harness: Harness, explorations: Sequence[Exploration]) -> None:
        super().after_the_search(harness, explorations)
        self.judges = {each.name: harness.judge_for(each, "modern") for each in harness.selection.operations}
        self.descriptions = harness.running["legacy"].runtime.descriptions()

    def contents(self) -> _Contents:
        covering, tests = self.covering(), defaultdict(list)
        if not covering.report.problems:
            for example in covering.examples:
                tests[example.subject].append(self._test(example))
        return _Contents(tests, self.descriptions, covering.report)

    def _test(self, example: Example) -> Test:
        if "journey" in example.case:
            return Test(self._journey(example), example.first_reached, example.rules)
        if example.run[0].site:
            judge = self.judges[example.subject]
            lines = [trace.channels if trace.is_recorded else judge.record(trace) for trace in example.run]
            return Test({**example.case, "legacy": {"lines": lines}}, example.first_reached, example.rules)
        steps: list[dict[str, Value]] = []
        for step, trace in zip(example.case.get("steps", [example.case]), example.run, strict=True):
            legacy = trace.channels if trace.is_recorded else self.judges[step["operation"]].record(trace)
            steps.append({**step, "legacy": legacy})
        case = {**example.case, "steps": steps} if "steps" in example.case else steps[0]
        return Test(case, example.first_reached, example.rules)

    def _journey(self, example: Example) -> dict[str, Value]:
        """Without the steps that were not offered."""
        case, judge = dict(example.case), self.judges[example.subject]
        start, *steps = (
            {**step, "legacy": trace.channels if trace.is_recorded else judge.record(trace)}
            for step, trace in zip([dict[str, Value](), *case.pop("steps")], example.run, strict=True)
            if not trace.lacks_offer
        )
        return {**case, **start, "steps": steps}


def _recorded_contents(bundle: Bundle, options: RunOptions) -> _Contents:
    """With no legacy code to say which cases are alike, each recorded one is kept."""
    tests = defaultdict(list)
    for file in bundle.saved_case_files():
        case = load_checked_case(bundle, file)
        name = case.operation if isinstance(case, Case) else case.workflow
        if any(step.legacy for step in case.all_steps):
            written = (
                parse_json(read_text(file)) if isinstance(case, JourneyCase) else case.model_dump(exclude_unset=True)
            )
            tests[name].append(Test({key: written[key] for key in written if key != "version"}, [file.stem], []))
    if not tests:
        raise (bundle.place / "legacy" / "runtime").error(
            "with `none`, a suite can hold only recorded cases, and there are none. `modernize record` makes them."
        )
    return _Contents(tests, read_legacy(bundle, options.sandbox, options.listener).descriptions)


def export(
    bundle: PathName,
    *,
    out: PathName | None = None,
    boundaries: bool = False,
    force: bool = False,
    listener: Listener | None = None,
    **keywords: Unpack[SearchKeywords],
) -> Exported:
    """Searches the legacy side, and writes the suite. The options are those of the command.

    Raises BundleError if the call or the bundle is wrong, or if the folder holds files that were edited.
    """
    opened = Bundle(Path(bundle), unneeded=["modern"])
    if "modern" not in opened.sides:
        raise (opened.place / "modern").error("the suite has to know how the port runs. Add this table.")
    folder = Path(out or opened.folder / SUITE_NAME)
    if opened.folder.resolve().is_relative_to(folder.resolve()) or (folder.exists() and not folder.is_dir()):
        raise BundleError(f"--out: the suite needs a folder of its own, which {folder} is not. Give a new one.")
    modern = opened.folder / (opened.sides["modern"].root or "modern")
    for side, root in {**opened.roots, "modern": modern}.items():
        if folder.resolve().is_relative_to(root.resolve()):
            raise BundleError(f"{folder} lies in the {side} root, where the code could read it. Give another --out.")
    files = {MANIFEST_NAME: (opened.folder / MANIFEST_NAME).read_bytes(), **dict(_data_files(opened))}
    written = _written(folder)
    if not force:
        _refuse_edits(folder, written, {*written, *files, "conftest.py", DESCRIPTIONS_NAME})
    options = RunOptions(**keywords, listener=listener, only="legacy")
    if opened.sides["legacy"].runtime == "none":
        contents = _recorded_contents(opened, options)
    else:
        contents = _Export(opened, None, options, None, boundaries).contents()
    if not contents.tests:
        return Exported(folder, 0, contents.report)

    for subject, own in contents.tests.items():
        name = f"test_{identifier(subject)}"
        name += f"_{digest(subject)[:6]}" * (f"{name}.py" in files)
        files[f"{name}.py"] = module_text(subject, own).encode()
    files["conftest.py"] = conftest_text(os.path.relpath(modern.resolve(), folder.resolve()), options.sandbox).encode()
    if contents.descriptions:
        files[DESCRIPTIONS_NAME] = (contents.descriptions.model_dump_json(indent=1) + "\n").encode()
    if not force:
        _refuse_edits(folder, written, files)
    _write(folder, files, written)
    return Exported(folder, sum(map(len, contents.tests.values())), contents.report)


def _data_files(bundle: Bundle) -> Iterator[tuple[str, bytes]]:
    """What the manifest names besides code. It may lie in the legacy root, so the suite takes a copy."""
    names = [file.keys.source for operation in bundle.operations.values() for file in operation.files]
    if database := bundle.manifest.database:
        names += [database.modern.schema_ or database.schema_, database.modern.seed or database.seed]
    for name in filter(None, names):
        yield name, inside(bundle.folder, name, bundle.place).read_bytes()


def _digest(content: bytes) -> str:
    return digest(content.replace(b"\r\n", b"\n"))[:16]


def _written(folder: Path) -> dict[str, str]:
    listing = folder / _LISTING
    lines = listing.read_text(encoding="utf-8", errors="replace").splitlines()[1:] if listing.is_file() else []
    listed = {name: known for known, _, name in (line.partition(" ") for line in lines)}
    return {name: known for name, known in listed.items() if (folder / name).resolve().is_relative_to(folder.resolve())}


def _refuse_edits(folder: Path, written: dict[str, str], names: Collection[str]) -> None:
    for name in sorted(names):
        if (file := folder / name).is_file() and _digest(file.read_bytes()) != written.get(name):
            raise BundleError(f"{file} is not as an export left it. Give another --out, or replace it with --force.")


def _write(folder: Path, files: dict[str, bytes], written: dict[str, str]) -> None:
    listing = [f"version 1. {MARK}", *(f"{_digest(content)} {name}" for name, content in files.items())]
    try:
        for name, content in {**files, _LISTING: "\n".join([*listing, ""]).encode()}.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        for name in written.keys() - files.keys():
            if (folder / name).is_file():
                (folder / name).unlink()
    except OSError as problem:
        raise BundleError(f"{folder} cannot be written: {problem.strerror}. Give another folder with --out.") from None
