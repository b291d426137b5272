"""Python 2.7 and 3."""

import json
import re
import sys
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

from modernize.formats.bindings import Binding
from modernize.formats.entries import CODE, SUPPORT, Entries
from modernize.formats.manifest import SideName
from modernize.formats.operations import CheckedOperation
from modernize.formats.values import Value
from modernize.languages.library import Library
from modernize.languages.python.date_hints import inputs_passed_as_dates
from modernize.languages.python.library.modules import module_names
from modernize.languages.python.outside import makes_figures, may_draw, may_reach_outside
from modernize.languages.python.parsing import interpreter_of
from modernize.languages.python.side import CodeReference, ParsedPython, code_of_recipes, is_hosted, stubs_of, target_of
from modernize.languages.time_reads import TimeUse, time_use
from modernize.sandboxes.backend import RUNNERS, HostInstall, Toolchain
from modernize.sandboxes.bindings.driver import FRESH, Driver, Scope, Visit
from modernize.sandboxes.bindings.files import FilePlan
from modernize.sandboxes.bindings.hosted import HostedDriver, HostedProgram
from modernize.sandboxes.bindings.http import HostedHttp
from modernize.sandboxes.bindings.python_calls import PythonCall
from modernize.sandboxes.bindings.scripts import ScriptDriver
from modernize.sandboxes.host_installs import ask, fits
from modernize.sandboxes.jobs import Job
from modernize.sandboxes.journeys.windows.driver import WindowDriver
from modernize.sandboxes.runtimes.driven import DrivenRuntime
from modernize.sandboxes.runtimes.python_coverage import CoverageMeter
from modernize.sandboxes.runtimes.python_packages import PACKAGES
from modernize.sandboxes.runtimes.python_project import METADATA, Installation, PythonProject
from modernize.sandboxes.runtimes.runtime import TOOL_FOLDER, CoverageTool, LoadCheck, Probed, Runtime
from modernize.sandboxes.trees import Tree, key_of, read_folder, read_root, store
from modernize.sandboxes.workshop import Workshop

LIBRARIES_LOADED, MODULES_LOADED, PROCESS_REUSED = 1, 2, 3
"""The warmths above FRESH: the host has imported what the side's modules import; or those modules too; or it also
runs case after case in one process, for as long as none leaves a trace in it."""

_HOST = f"{SUPPORT}/python/host.py"
_PROBES = "/probes"
_COST_OF_A_FIGURE = 60.0
_DESCRIBE = """\
import json, os, platform, site, sys
prefix = getattr(sys, "base_prefix", sys.prefix)
packages = site.getsitepackages([prefix]) if sys.version_info[0] > 2 else site.getsitepackages()
program = os.path.realpath(sys.executable)
has_pip = any(os.path.isdir(os.path.join(folder, "pip")) for folder in packages)
is_usual = platform.python_implementation() == "CPython" and sys.maxunicode > 0xFFFF and program.startswith(prefix)
print(json.dumps([platform.python_version(), program, prefix, packages, has_pip, is_usual]))
"""


def _find_on_host(series: str, version: str, needs_pip: bool) -> HostInstall | None:
    is_our_series = series == "{}.{}".format(*sys.version_info)
    for candidate in [sys.executable] * is_our_series + [f"python{series}"]:
        try:
            found, program, prefix, packages, has_pip, is_usual = json.loads(ask(candidate, "-Esc", _DESCRIBE) or "")
        except ValueError:
            continue
        if fits(found, version) and is_usual and (has_pip or not needs_pip):
            return HostInstall(
                f"{found} {program}",
                [Path(prefix, folder) for folder in ("bin", "lib", "lib64", "include")],
                dict.fromkeys(("python", f"python{series[0]}", f"python{series}"), Path(program)),
                [Path(folder) for folder in packages],
            )
    return None


class _Program(HostedProgram):
    """When fresh, the interpreter is started on the script itself, unless a host has something to do for it."""

    def fill(self, job: Job, scope: Scope, visit: Visit, warmth: int) -> None:
        if warmth > FRESH or self.operation.stubs or visit.io_error or self.runtime.may_reach_outside():
            return super().fill(job, scope, visit, warmth)
        job.command = [self.host(warmth)[0], f"{CODE}/{self.binding.keys.program}", *self.argv(scope)]
        job.environment = {**job.environment, **self.env(scope)}
        return None


class PythonRuntime(DrivenRuntime):
    """Runs a side's code in a host of ours, on the side's own interpreter."""

    parsed: ParsedPython
    _installation: Installation | None = None
    replies_in_one_line = True
    injects_io_errors = True
    is_watched = True
    kinds = {"program", "call", "http", "library"}
    drives_windows = True
    error_line = re.compile(r'^  File ".*\n(?:[ \t].*\n)*([A-Za-z_][\w.]*(?:: .*)?)$', re.MULTILINE)
    # An error that was caught and printed has a traceback that starts where it was caught.
    uncaught_report = re.compile(
        rb'most recent call last\):\n  File ".*", line \d+, in (?:<module>|_run_module_as_main)\n'
    )
    fatal_error = re.compile(
        r"^(Import|ModuleNotFound|Name|Syntax|Indentation|Tab)Error|^AttributeError: (?!'NoneType').*has no attribute"
    )

    @property
    def _series(self) -> str:
        return self.keys.runtime.removeprefix("python")

    @property
    def _python(self) -> str:
        return interpreter_of(self.keys.runtime)

    @cached_property
    def _project(self) -> PythonProject:
        return PythonProject(self.source, self.side, self.keys)

    def check_binding(self, binding: Binding) -> None:
        super().check_binding(binding)
        if binding.kind in ("call", "library") or (binding.kind == "http" and not binding.keys.serve):
            self._target(binding)
        for reference in code_of_recipes(binding, self.source):
            self._checked(reference)

    def _target(self, binding: Binding) -> dict[str, Value]:
        return self._checked(target_of(binding, self.source))

    def _checked(self, reference: CodeReference) -> dict[str, Value]:
        """In the form that the host reads."""
        if reference.name is None:
            return {"path": reference.path}
        if not self.keys.build:
            self.require_file(reference.path, reference.place)
        return {"path": reference.path, "name": reference.name}

    def toolchain(self) -> Toolchain:
        version = self.keys.version or self._series
        return Toolchain(
            f"Python {version}",
            find_on_host=lambda: self._if_it_has_tk(_find_on_host(self._series, version, self._project.has_packages)),
            conda_packages=[f"python={version}", "pip"],
            conda_compilers=["gcc", "gxx"] if self._project.compiles else [],
        )

    def _if_it_has_tk(self, found: HostInstall | None) -> HostInstall | None:
        """Where a journey needs that. conda-forge's Python always has it."""
        module = "Tkinter" if self._series == "2.7" else "tkinter"
        script = f"import {module} as tk; assert tk.TkVersion >= 8.6; tk.Tcl()"
        return None if found and self.has_windows and ask(found.commands["python"], "-Esc", script) is None else found

    def version_command(self) -> list[str]:
        return [self._python, "--version"]

    def environment(self) -> dict[str, str]:
        project = self._project
        inner = [*project.folders, *["vendor"] * ("vendor" in self.source)]
        folders = [*[METADATA] * project.has_metadata, CODE, *(f"{CODE}/{folder}" for folder in inner)]
        return {
            "PYTHONPATH": ":".join([*folders, *[PACKAGES] * project.has_packages]),
            "PYTHONHASHSEED": "0",
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONNOUSERSITE": "1",
            # Python 2 heeds the locale only on a terminal, and would otherwise refuse to print non-ASCII text.
            **({"PYTHONIOENCODING": "utf-8"} if self._series == "2.7" else {}),
        }

    def may_reach_outside(self) -> bool:
        return self._may_reach_outside

    @cached_property
    def _may_reach_outside(self) -> bool:
        has_other_code = len(self.trees) > 1 or self.keys.image or self.keys.build
        has_stubs = any(each.outside_stubs for each in self.operations)
        return bool(has_other_code or has_stubs or may_reach_outside(self.source))

    def may_draw(self) -> bool:
        return may_draw(self.source)

    @cached_property
    def _makes_figures(self) -> bool:
        return makes_figures(self.source)

    def command_folders(self) -> list[str]:
        return [f"{METADATA}/bin"] * self._project.has_metadata + [f"{PACKAGES}/bin"] * self._project.has_packages

    def dependencies(self, workshop: Workshop) -> list[Tree]:
        """Also builds the side's own package, since only that may tell what it needs."""
        if not self._installation:
            self._installation = self._project.install(workshop)
            if self._installation.made:
                self.code = store(self.built_source(), CODE)
        return list(self._installation.trees)

    def test_dependencies(self, workshop: Workshop) -> Tree | None:
        """pytest, with what the project lists for its tests if that installs. It belongs last on the import path."""
        return self._project.test_packages(workshop)

    def built_source(self) -> Entries:
        made = self._installation.made if self._installation else {}
        return {**self.source, **made} if made else super().built_source()

    def notes(self) -> list[str]:
        return self._installation.notes if self._installation else []

    def run_tool(
        self, task: str, script: str, files: Entries, *, with_dependencies: bool = False, with_pytest: bool = False
    ) -> Entries:
        trees = self.dependencies(self.workshop) if with_dependencies else []
        trees += filter(None, [self.test_dependencies(self.workshop)] if with_pytest else [])
        trees.append(self.code)
        # The cache would not otherwise notice another version of our scripts.
        environment = {"MODERNIZE_RUNNERS": key_of(read_folder(RUNNERS / "python"))}
        if with_dependencies:
            environment |= self.environment()
        return self.workshop.make(task, script, files, TOOL_FOLDER, trees=trees, environment=environment).entries()

    def _stubs(self, operation: CheckedOperation) -> list[dict[str, Value]]:
        stubs = []
        for program, function in stubs_of(operation, self.side, self.source).items():
            if self._series == "2.7":
                raise function.place.error("a function can stand for a stub only in Python 3. Remove it.")
            stubs.append({"program": program, **self._checked(function)})
        return stubs

    def _setup(self, operation: CheckedOperation) -> dict[str, Value]:
        binding = operation.bindings[self.side]
        has_dates = any(each.type == "date" for each in operation.keys.inputs.values())
        return {
            "kind": binding.kind,
            "path": self._target(binding)["path"],
            "stubs": self._stubs(operation),
            "io_errors": operation.has_io_errors,
            "outside": self.may_reach_outside(),
            "strings": self.keys.strings,
            **({"modules": module_names(binding.keys.library, self.source)} if binding.keys.library else {}),
            "builds": binding.has_recipes or (binding.is_python_call and has_dates),
            **({"has_windows": True} if binding.has_windows else {}),
        }

    def library(self, operation: str, port: Runtime | None) -> Library:
        from modernize.sandboxes.runtimes.python_library import library_of  # Few runs need it.

        return library_of(self, port if isinstance(port, PythonRuntime) else None, operation)

    def checks(self) -> list[LoadCheck]:
        every = [self._setup(each) for each in self.operations if is_hosted(each.bindings[self.side])]
        if self.side == "modern" and len({str(setup.get("path")) for setup in every}) > 1:
            # A script that was not ported fails in its own cases, and the other operations are still searched.
            every = [setup for setup in every if not self._is_unparsed_script(setup)] or every
        setups = dict.fromkeys(map(json.dumps, every))
        return [LoadCheck([self._python, _HOST, "check", *setups])] if setups else []

    def _is_unparsed_script(self, setup: dict[str, Value]) -> bool:
        return setup["kind"] == "program" and isinstance(self.parsed.trees.of(setup["path"]), str)

    def probed(self) -> Probed:
        made = self.language.instrument(self.parsed)
        return Probed([*self.trees, store(made.files, _PROBES)], made.map)

    def meter(self) -> CoverageTool:
        return CoverageMeter(self.workshop, self._python, self._series, self.parsed)

    def driver(self, operation: CheckedOperation, files: FilePlan) -> Driver:
        binding = operation.bindings[self.side]
        setup = json.dumps(self._setup(operation))
        if binding.has_windows:
            return WindowDriver(
                self, operation, files, lambda warmth: [self._python, _HOST, str(warmth), setup], self._target(binding)
            )
        # A module may read these as it is imported. The host itself watches for the rest.
        reads_on_import = binding.env or self.bundle.manifest.database
        drivers: dict[str, type[HostedDriver]] = {"program": _Program, "call": PythonCall, "http": HostedHttp}
        driver = (ScriptDriver if binding.kind == "library" else drivers[binding.kind])(
            self,
            operation,
            files,
            lambda warmth: [self._python, _HOST, str(warmth), setup],
            self._target(binding),
            warmest=LIBRARIES_LOADED if reads_on_import else PROCESS_REUSED,
        )
        if isinstance(driver, PythonCall):
            driver.dates = inputs_passed_as_dates(operation, self._source_of)
        if self._makes_figures:
            driver.cost = _COST_OF_A_FIGURE
        driver.may_leak_from = PROCESS_REUSED
        driver.warmest_at_another_time = self._warmest_fork
        if binding.kind in ("call", "http"):
            driver.shared_host = cache(self._shared_host)
        return driver

    def _source_of(self, side: SideName) -> Entries:
        return self.source if side == self.side else self._other_source

    @cached_property
    def _other_source(self) -> Entries:
        side: SideName = "legacy" if self.side == "modern" else "modern"
        root = self.bundle.roots[side]
        return read_root(root, self.bundle.folder, self.bundle.private_paths(side)) if root.is_dir() else {}

    @cached_property
    def _warmest_fork(self) -> int:
        """The host notices a module that reads the clock as it loads, but not one that reads the zone."""
        names_the_time = time_use(self.source, self.language.suffixes) is TimeUse.NAMED
        return LIBRARIES_LOADED if names_the_time else MODULES_LOADED

    def _shared_host(self, names: Sequence[str], warmth: int) -> list[str]:
        """Of several entry files, each is imported when a step first needs it, as in a process of its own."""
        hosted = (each for each in self.operations if each.name in names and is_hosted(each.bindings[self.side]))
        first, *others = (setup for setup in map(self._setup, hosted) if setup["kind"] in ("call", "http"))
        stubs = {json.dumps(stub): stub for setup in (first, *others) for stub in setup["stubs"]}
        # With no others it is the operation's own host for other times, so the libraries are not loaded once more.
        setup = json.dumps({**first, "stubs": list(stubs.values()), "others": others} if others else first)
        return [self._python, _HOST, str(min(warmth, LIBRARIES_LOADED if others else self._warmest_fork)), setup]
