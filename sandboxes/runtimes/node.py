"""Node.js."""

import codecs
import re
from pathlib import Path

from modernize.formats.entries import CODE, SUPPORT, Entry
from modernize.formats.operations import CheckedOperation
from modernize.sandboxes.backend import HostInstall, Toolchain
from modernize.sandboxes.bindings.driver import Driver
from modernize.sandboxes.bindings.files import FilePlan
from modernize.sandboxes.bindings.programs import ProcessDriver
from modernize.sandboxes.host_installs import ask, fits
from modernize.sandboxes.runtimes.driven import DrivenRuntime
from modernize.sandboxes.runtimes.runtime import LoadCheck
from modernize.sandboxes.trees import Tree
from modernize.sandboxes.workshop import Workshop

_DEFAULT_VERSION = "22"
_MODULES = "/node_modules"
"""Above the root, where both `require` and `import` look."""
_PACKAGE_FILES = ("package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc")
_HARMLESS_SETTING = re.compile(
    rb"\s*((@[\w.-]+:)?registry|//\S+:(_auth|_authToken|username|_password)|(legacy|strict)-peer-deps|engine-strict"
    rb"|force|omit|include|package-lock)(\[\])?\s*=[^$]*"
)
"""Of an .npmrc. Others name a program to run, and `${NAME}` would send the host's settings to any address."""
_INSTALL = f"""\
export NODE_OPTIONS='--require {SUPPORT}/downloads/no_scripts.cjs'
mkdir /tmp/package && find . -mindepth 1 -maxdepth 1 -exec mv {{}} /tmp/package/ ';' && cd /tmp/package
npm install --ignore-scripts --install-links --no-audit --no-fund --no-update-notifier --fetch-retries=1
[ ! -d node_modules ] || cp -R -P node_modules/. /node_modules/
"""
_RUN_INSTALL_SCRIPTS = """\
mkdir /tmp/package && cp -R -P /node_modules /tmp/package/ && cd /tmp/package
npm rebuild --offline --no-update-notifier
cp -R -P -f node_modules/. /node_modules/
"""


def _find_on_host(version: str, needs_npm: bool) -> HostInstall | None:
    answer = (ask("node", "-p", "process.versions.node + '\\n' + process.execPath") or "").splitlines()
    if len(answer) != 2 or not fits(answer[0], version):
        return None
    program = Path(answer[1])
    if needs_npm and not program.with_name("npm").exists():
        return None
    prefix = program.parent.parent
    return HostInstall(" ".join(answer), [prefix / "bin", prefix / "lib", prefix / "include"], {"node": program})


class NodeRuntime(DrivenRuntime):
    """Installs with npm, and starts Node.js for each case."""

    uncaught_report = re.compile(rb"\nNode\.js v\d|\n *\^+\n")
    error_line = re.compile(r"^(?:Uncaught )?(\w*Error(?: \[\w+\])?: .*)\n(?:.*\n){0,12}?\s+at ", re.MULTILINE)
    fatal_error = re.compile(
        r"^(SyntaxError|ReferenceError)|Cannot find (module|package)|is not a (function|constructor)"
    )

    @property
    def _needs_install(self) -> bool:
        package = self.source.get("package.json")
        return bool(package and b'ependencies"' in package.content and "node_modules" not in self.source)

    def toolchain(self) -> Toolchain:
        version = self.keys.version or _DEFAULT_VERSION
        return Toolchain(
            f"Node.js {version}",
            find_on_host=lambda: _find_on_host(version, self._needs_install),
            conda_packages=[f"nodejs={version}"],
        )

    def version_command(self) -> list[str]:
        return ["node", "-p", "'Node.js ' + process.versions.node"]

    def dependencies(self, workshop: Workshop) -> list[Tree]:
        if not self._needs_install:
            return []
        has_local_packages = b'"file:' in self.source["package.json"].content
        files = {name: entry for name, entry in self.source.items() if has_local_packages or name in _PACKAGE_FILES}
        if ".npmrc" in files:
            lines = files[".npmrc"].content.removeprefix(codecs.BOM_UTF8).splitlines()
            files[".npmrc"] = Entry(b"\n".join(filter(_HARMLESS_SETTING.fullmatch, lines)))
        task = f"Installing the {self.side} side's package.json"
        downloaded = workshop.make(task, _INSTALL, files, _MODULES, downloads=True)
        return [workshop.make(task, _RUN_INSTALL_SCRIPTS, downloaded.entries(), _MODULES)]

    def command_folders(self) -> list[str]:
        return [f"{_MODULES}/.bin"] if self._needs_install else [f"{CODE}/node_modules/.bin"]

    def checks(self) -> list[LoadCheck]:
        programs = dict.fromkeys(str(binding.keys.program) for binding in self.bindings("program"))
        return [LoadCheck(["node", "--check", f"{CODE}/{program}"]) for program in programs if program.endswith("js")]

    def driver(self, operation: CheckedOperation, files: FilePlan) -> Driver:
        return ProcessDriver(self, operation, files, ["node", f"{CODE}/{operation.bindings[self.side].keys.program}"])
