"""One side of a bundle, built and ready to run cases."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from modernize.formats.bundle import Bundle
from modernize.formats.errors import BuildError, last_lines
from modernize.formats.manifest import SideName
from modernize.formats.operations import CheckedOperation
from modernize.formats.probes import Measured, ProbeMap
from modernize.formats.report import SideRecord
from modernize.formats.trace import Outcome
from modernize.languages.cobol.layouts import Layouts
from modernize.languages.faults import Fault
from modernize.sandboxes.backend import Backend, SandboxLayout
from modernize.sandboxes.bindings.driver import Driver
from modernize.sandboxes.bindings.files import FilePlan
from modernize.sandboxes.bindings.http import ServedHttp
from modernize.sandboxes.bindings.programs import ProcessDriver, anchored
from modernize.sandboxes.bindings.root_files import RootFiles
from modernize.sandboxes.databases.choice import database_of
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.jobs import Job, JobResult, Limits
from modernize.sandboxes.journeys.browser.chromium import start_chromium, with_chromium
from modernize.sandboxes.journeys.browser.driver import BrowserDriver
from modernize.sandboxes.journeys.page_driver import PageDriver
from modernize.sandboxes.journeys.served_forms import ServedForms
from modernize.sandboxes.journeys.windows.display import start_display, with_display
from modernize.sandboxes.private_files import PrivateFiles
from modernize.sandboxes.runtimes.registry import runtime_class
from modernize.sandboxes.runtimes.runtime import CoverageTool
from modernize.sandboxes.sandbox import Sandbox
from modernize.sandboxes.session import RunMode, Session, Steps
from modernize.sandboxes.steady_cookies import SteadyCookies
from modernize.sandboxes.temporary_files import TemporaryFiles
from modernize.sandboxes.trees import key_of, read_root
from modernize.sandboxes.workshop import BASE_ENVIRONMENT, Workshop

if TYPE_CHECKING:
    from modernize.languages.rules import RuleReader

DISK_BYTES = 1024**3
"""For each writable folder. It lies in memory, and has to hold the largest data file a few times over."""
_CHECK_LIMITS = Limits(seconds=60, output_bytes=1024**2, memory_bytes=1024**3)
_ANALYSIS_LIMITS = Limits(seconds=120, output_bytes=64 * 1024**2, memory_bytes=2 * 1024**3)
_WARMEST_THAT_FORKS = 2
"""In a reused process a coverage tool keeps what it has seen, and one operation would get the credit for another's."""

Group = tuple[Sequence[str], Sequence[Steps]]
"""Operations whose coverage is measured as one, and their cases."""


class Side:
    """The legacy or the modern code: its runtime, its builds, and a driver for each operation."""

    def __init__(self, bundle: Bundle, name: SideName, operations: Sequence[CheckedOperation]) -> None:
        """Reads the root and checks the bindings against it. Nothing is built yet."""
        self.name = name
        self.bundle = bundle
        self.drivers: dict[str, Driver] = {}
        if (keys := bundle.sides[name]).runtime == "none":
            raise (bundle.place / name / "runtime").error("this command needs the legacy code. Name its runtime.")
        source = read_root(bundle.roots[name], bundle.folder, bundle.private_paths(name))
        self.runtime = runtime_class(keys.runtime)(bundle, name, source, operations)
        self.language = self.runtime.language
        self.database = database_of(bundle, name, source)
        self._has_browser = any(each.journey and each.journey.browser for each in operations)
        self.record: SideRecord | None = None
        self.probes = ProbeMap()
        self.steady_cookies = SteadyCookies()
        self.temporary_files = TemporaryFiles(file.name for operation in operations for file in operation.files)
        self._probed_layout: SandboxLayout | None = None
        self._started: dict[bool, Sandbox] = {}
        """Warm sandboxes that nobody has asked for yet, with probes and without."""
        self._metering: tuple[CoverageTool, Sandbox] | None = None

    def build(self, backend: Backend, *, probed: bool = False) -> None:
        """Raises BuildError if the code is at fault."""
        runtime, keys = self.runtime, self.runtime.keys
        installed = backend.install(replace(runtime.toolchain(), image=keys.image))
        installed = replace(installed, private=[self.bundle.folder, *self.bundle.roots.values()])
        runtime.build(Workshop(backend, installed))
        self._backend = backend
        self._layout = SandboxLayout(installed, runtime.trees, self.bundle.manifest.run.memory, DISK_BYTES)
        if self.database:
            self._layout = self.database.added_to(self._layout, backend)
        if self._has_browser:
            self._layout = with_chromium(self._layout, backend)
        if runtime.has_windows:
            self._layout = with_display(self._layout, backend)
        sandbox = self.new_sandbox().start_ahead()
        if probed:
            self.add_probes()
            self._started[True] = self.new_sandbox(probed=True).start_ahead()
            with contextlib.suppress(BuildError, SandboxError):  # `measure` tries again, and says why it cannot.
                self._prepare_to_measure()
        self._check(sandbox)
        self._started[False] = sandbox

    def _check(self, sandbox: Sandbox) -> None:
        runtime, keys = self.runtime, self.runtime.keys
        environment = {**BASE_ENVIRONMENT, **runtime.environment()}
        named = sandbox.run_one(Job(runtime.version_command(), _CHECK_LIMITS, environment))
        version = (named.stdout or named.stderr).decode(errors="replace").strip().partition("\n")[0]
        uses_the_runtime = any(binding.kind != "command" and not binding.keys.serve for binding in runtime.bindings())
        if not named.succeeded and uses_the_runtime:
            where = f"the image {keys.image}" if keys.image else "its sandbox"
            raise SandboxError(f"{keys.runtime} does not start in {where}: {last_lines(named.stderr, 3)}")
        self.record = SideRecord(
            runtime=keys.runtime,
            version=version if named.succeeded else "unknown",
            flags=runtime.flags(),
            image=keys.image,
            root=str(self.bundle.roots[self.name]),
            sha256=key_of(runtime.source),
            notes=[*runtime.notes(), *(self.database.start(sandbox) if self.database else ())],
        )
        if self._has_browser:
            self.record.notes.append(start_chromium(sandbox))
        if runtime.has_windows:
            start_display(sandbox)
        for check in runtime.checks():
            if problem := check.problem(sandbox.run_one(Job(check.command, _CHECK_LIMITS, environment))):
                raise BuildError(problem)

    def add_probes(self) -> None:
        try:
            probed = self.runtime.probed()
        except BuildError as problem:
            self.probes = ProbeMap(left_out=[str(problem)])
        else:
            self.probes = probed.map
            others = [tree for tree in self._layout.trees if tree not in self.runtime.trees]
            self._probed_layout = replace(self._layout, trees=[*others, *probed.trees])

    def measure(self, groups: Sequence[Group]) -> list[Measured] | None:
        """Runs the cases under the language's own coverage tool, if it has one. Raises BuildError or SandboxError."""
        self._prepare_to_measure()
        if not self._metering:
            return None
        meter, sandbox = self._metering
        session = Session(self, sandbox)

        def analyse(command: list[str], stdin: bytes) -> JobResult:
            return sandbox.run_one(Job(command, _ANALYSIS_LIMITS, BASE_ENVIRONMENT, stdin))

        return meter.measured([(operations, _records(session, cases)) for operations, cases in groups], analyse)

    def _prepare_to_measure(self) -> None:
        if not self._metering and (meter := self.runtime.meter()):
            layout = replace(self._layout, trees=[*self._layout.trees, meter.tree])
            self._metering = meter, Sandbox(self._backend, layout).start_ahead()

    def faults(self) -> list[Fault]:
        """Those that an audit can plant. A file that the build rewrites takes none, nor does a private one."""
        source, built = self.runtime.source, self.runtime.built_source()
        found = self.language.faults(self.runtime.parsed)
        private = PrivateFiles(self.bundle.roots[self.name])
        return [each for each in found if source.get(each.file) == built[each.file] and each.file not in private]

    @cached_property
    def rule_reader(self) -> "RuleReader":
        """Raises BuildError."""
        return self.language.rules(self.runtime.parsed)

    def layouts(self, operation: CheckedOperation) -> Layouts:
        return self.runtime.layouts(operation)

    def new_sandbox(self, *, probed: bool = False) -> Sandbox:
        layout = (self._probed_layout if probed else None) or self._layout
        return self._started.pop(probed, None) or Sandbox(self._backend, layout)

    @cached_property
    def _root_files(self) -> RootFiles:
        other_root = self.bundle.roots.get("modern" if self.name == "legacy" else "legacy")
        return RootFiles(self.runtime.source, self.language.suffixes, other_root)

    def bind(self, operation: CheckedOperation, layouts: Layouts) -> None:
        """`layouts` are the legacy side's, by which both sides' files are written and read."""
        runtime, keys = self.runtime, operation.bindings[self.name].keys
        lent = {}
        if not runtime.keys.framework:  # A framework opens its files by absolute paths, and has thousands.
            lent = self._root_files.lent_to(operation.bindings[self.name], runtime.layouts(operation).file_names())
        lent |= self._root_files.copies(runtime.copied_to_each_case())
        files = FilePlan(operation, self.name, layouts, lent)
        if self.database:
            files.left_out = self.database.own_files
        driver: Driver
        if keys.command:
            command = anchored(keys.command, runtime.code, files.paths)
            if runtime.command_folders() and not command[0].startswith("/"):
                command = ["sh", "-c", runtime.with_commands('exec "$@"'), "sh", *command]
            own = runtime.command_driver(operation, files, command)
            driver = own or ProcessDriver(runtime, operation, files, command)
        elif keys.serve:
            driver = ServedHttp(runtime, operation, files, keys.serve)
        else:
            driver = runtime.driver(operation, files)
        if operation.journey and not operation.journey.has_windows:
            driver = BrowserDriver(driver) if operation.journey.browser else PageDriver(driver)
        elif driver.binding.kind in ("http", "view"):
            driver.forms = ServedForms(self.bundle, operation, self.name)
        self.drivers[operation.name] = driver


def _records(session: Session, cases: Sequence[Steps]) -> list[bytes]:
    """What the coverage tool wrote for each step."""
    # Each operation has a host of its own, which should start only once.
    waiting = sorted(filter(None, cases), key=lambda steps: (len(steps) > 1, steps[0].operation))
    records: list[bytes] = []
    while waiting:
        done = session.run(waiting, RunMode(_WARMEST_THAT_FORKS))
        # Such a case leaves no record, and the branches that it reached would count as missed.
        if any(trace.outcome is Outcome.TIMED_OUT for traces in done for trace in traces):
            raise BuildError("a case passed the time limit under the coverage tool, which slows a loop about tenfold.")
        records += [trace.probes for traces in done for trace in traces]
        waiting = waiting[len(done) :]
    return records
