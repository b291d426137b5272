"""Java."""

import re
import shlex
from pathlib import Path, PurePosixPath

from modernize.formats.entries import CODE, Entry
from modernize.formats.operations import CheckedOperation
from modernize.sandboxes.backend import HostInstall, Toolchain
from modernize.sandboxes.bindings.driver import Driver
from modernize.sandboxes.bindings.files import FilePlan
from modernize.sandboxes.bindings.programs import ProcessDriver
from modernize.sandboxes.host_installs import ask, fits
from modernize.sandboxes.runtimes.driven import DrivenRuntime
from modernize.sandboxes.workshop import Workshop

_DEFAULT_VERSION = "21"
_CLASSES = "/classes"
_HEAP_SHARE = 0.7
"""Of the memory limit. The JVM needs the rest for its own code, classes and threads."""
_PACKAGE = re.compile(rb"^\s*package\s+([\w.]+)\s*;", re.MULTILINE)


def _find_on_host(version: str) -> HostInstall | None:
    settings = dict(
        re.findall(r"^\s+(java\.\w+) = (.*)$", ask("java", "-XshowSettings:properties", "-version") or "", re.M)
    )
    found = settings.get("java.version", "").removeprefix("1.")
    home = Path(settings.get("java.home", "/"))
    home = home.parent if home.name == "jre" else home
    if not found or not fits(found, version) or not (home / "bin/javac").exists():
        return None
    # Debian keeps a JDK's settings in /etc.
    return HostInstall(f"{found} {home}", [home, home / "bin", *Path("/etc").glob("java*")])


class JavaRuntime(DrivenRuntime):
    """Compiles with javac, and starts a JVM for each case."""

    uncaught_report = re.compile(rb'Exception in thread "')
    error_line = re.compile(r'^(?:Exception in thread "[^"]*"|Error:) (.*)', re.MULTILINE)
    fatal_error = re.compile(r"NoClassDefFound|ClassNotFound|NoSuch(Method|Field)|main class|Main method|jarfile")

    def toolchain(self) -> Toolchain:
        version = self.keys.version or _DEFAULT_VERSION
        return Toolchain(
            f"Java {version}",
            find_on_host=lambda: _find_on_host(version),
            conda_packages=[f"openjdk={version}"],
        )

    def version_command(self) -> list[str]:
        return ["sh", "-c", "JAVA_TOOL_OPTIONS= java -version 2>&1 | grep version"]

    def environment(self) -> dict[str, str]:
        # Left alone, a JVM sizes itself by the machine, and would pass the memory limit before it collects.
        heap = int(self.bundle.manifest.run.memory * _HEAP_SHARE) >> 20
        options = "-XX:+IgnoreUnrecognizedVMOptions -XX:ActiveProcessorCount=1 -XX:TieredStopAtLevel=1 -XX:-UsePerfData"
        return {"JAVA_TOOL_OPTIONS": f"-Xmx{heap}m {options}"}

    def own_errors(self, stderr: str) -> str:
        return stderr.replace(f"Picked up JAVA_TOOL_OPTIONS: {self.environment()['JAVA_TOOL_OPTIONS']}\n", "")

    def _libraries(self) -> list[str]:
        return [f"{CODE}/{name}" for name in sorted(self.code.names) if name.endswith(".jar")]

    def _source_root_and_class(self, program: str) -> tuple[str, str]:
        path = PurePosixPath(program)
        package = _PACKAGE.search(self.built_source().get(program, Entry()).content.removeprefix(b"\xef\xbb\xbf"))
        parts = package[1].decode().split(".") if package else []
        folders = list(path.parent.parts)
        root = folders[: -len(parts)] if parts and folders[-len(parts) :] == parts else folders
        return "/".join(root) or ".", ".".join([*parts, path.stem])

    def build(self, workshop: Workshop) -> None:
        super().build(workshop)
        programs = {str(binding.keys.program) for binding in self.bindings("program")}
        if not (mains := sorted(program for program in programs if program.endswith(".java"))):
            return
        roots = dict.fromkeys(self._source_root_and_class(main)[0] for main in mains)
        sources = {
            f".source/{name}": Entry(entry.content.removeprefix(b"\xef\xbb\xbf"))
            for name, entry in self.built_source().items()
            if name.endswith(".java")
        }
        # Only what the programs use is compiled, so tests whose libraries are absent do no harm.
        options = ["-encoding", "UTF-8", "-d", _CLASSES, "-sourcepath", ":".join([*roots, "."])]
        options += ["-cp", ":".join([_CLASSES, *self._libraries()])]
        script = f"cd .source\n{shlex.join(['javac', *options, *mains])}\ncd .. && rm -r .source"
        self.trees.append(workshop.make(f"Compiling the {self.side} side", script, sources, _CLASSES, trees=self.trees))

    def driver(self, operation: CheckedOperation, files: FilePlan) -> Driver:
        program = str(operation.bindings[self.side].keys.program)
        if program.endswith(".jar"):
            return ProcessDriver(self, operation, files, ["java", "-jar", f"{CODE}/{program}"])
        root, main = self._source_root_and_class(program)
        class_path = ":".join([_CLASSES, f"{CODE}/{root}", CODE, *self._libraries()])
        return ProcessDriver(self, operation, files, ["java", "-cp", class_path, main])
