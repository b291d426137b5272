"""PHP 5.2 as WebAssembly, and native PHP from 5.3 on."""

import os
import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import cached_property, partial

from modernize.formats.bindings import Binding
from modernize.formats.entries import CODE, Entries
from modernize.formats.errors import BuildError
from modernize.formats.operations import CheckedOperation
from modernize.formats.values import Value
from modernize.languages.own_code import NOT_FOR_HINTS
from modernize.languages.php.extensions import first_uses
from modernize.languages.php.side import ParsedPhp, dialect_of, document_root
from modernize.languages.php.written_paths import written_paths
from modernize.sandboxes.backend import DOCKERFILES, Toolchain
from modernize.sandboxes.bindings.driver import FRESH, Driver
from modernize.sandboxes.bindings.files import FilePlan
from modernize.sandboxes.bindings.php import NativeProgram, PhpCall, PhpView, WasmProgram
from modernize.sandboxes.bindings.php_pages import PhpHttp
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.host_installs import fits
from modernize.sandboxes.runtimes.driven import DrivenRuntime
from modernize.sandboxes.runtimes.php_composer import Package
from modernize.sandboxes.runtimes.php_extensions import EMBEDDED, SideExtensions
from modernize.sandboxes.runtimes.php_framework_calls import starts_framework
from modernize.sandboxes.runtimes.php_frameworks import as_installed, check_framework, check_view
from modernize.sandboxes.runtimes.php_settings import SCRIPTS, check_zone, settings
from modernize.sandboxes.runtimes.php_storage import Storage
from modernize.sandboxes.runtimes.php_supplied import supplied_extensions
from modernize.sandboxes.runtimes.runtime import LoadCheck, Probed
from modernize.sandboxes.trees import Tree, store
from modernize.sandboxes.workshop import Workshop

_WIDTH_NOTE = "This build has 32-bit integers. A difference that they may have made is not held against the port."
_SQLITE2_NOTE = "Its sqlite_* functions run on the SQLite 3 engine, since the SQLite 2 in this build does not work."

_WASM_FOLDER = "/php52"
_WASM_VERSION = "5.2.17"
_WASM_COST = 4.5
"""Added to `Driver.cost`. It runs as WebAssembly, and has no cache of compiled scripts."""
_WASM_DATABASE_COST = 3.5
"""On top, since its SQLite is WebAssembly too, and its clients of the servers are written in PHP."""
_DEBIAN_VERSIONS = {"php7.4": "7.4.33", "php8": "8.2"}
_HUB_VERSION = "5.6.40"
_WITHOUT_THE_HUB = (
    f"php5.6 is made from Docker Hub's php:{_HUB_VERSION}-cli. Pull or load that, or give an `image` with a PHP 5. "
    'If the code ran on another PHP, set `runtime` to "php5.2" or "php7.4", which need no registry. '
    'With no manifest, `"require": {"php": ">=7.0"}` in its composer.json says so.'
)
_NOT_IN_CONDA_74 = ("mbstring", "bcmath", "intl", "mysqli", "pgsql")
_CALL = re.compile(r"(.+?):(\\?\w+(?:\\\w+)*(?:::\w+)?)")
_SQLITE2 = re.compile(rb"\bsqlite_p?open\b")


class PhpRuntime(DrivenRuntime):
    """Runs PHP 5.2 in Node.js, and any other as a command or under FastCGI."""

    parsed: ParsedPhp
    is_seeded = True
    nests_form_names = True
    kinds = {"program", "call", "http", "view"}
    error_line = re.compile(
        r"(?:PHP |\d )((?:Fatal error|Parse error|(?:Catchable|Recoverable) fatal error|[Ee]rror): .*)", re.MULTILINE
    )
    uncaught_report = re.compile(rb"(?i)(fatal|parse) error: ")
    fatal_error = re.compile(
        r"Parse ?[Ee]rror|syntax error,|Call to undefined|(Class|Interface|Trait) \S+ not found|Failed opening required"
        r"|Missing(View|Helper|Layout|Template|Element|Controller|Action|Component)"
        r"|Cannot redeclare|Unknown method|Undefined (class )?constant"
    )

    @property
    def is_wasm(self) -> bool:
        return self.keys.runtime == "php5.2" and not self.keys.image

    @cached_property
    def _package(self) -> Package:
        return Package(self.source)

    def check_binding(self, binding: Binding) -> None:
        super().check_binding(binding)
        check_framework(self)
        check_zone(self.keys, self.place)
        if binding.kind == "call":
            self._function(binding)
        elif binding.kind == "view":
            check_view(self, binding)
        elif binding.kind == "http" and not binding.keys.serve:
            if binding.keys.app:
                raise binding.place_of("app").error("`app` is for Python. Give `docroot`, the folder of the pages.")
            if binding.keys.docroot not in (None, ".") and not self.keys.build:
                self.require_file(str(binding.keys.docroot), binding.place_of("docroot"))

    def _function(self, binding: Binding) -> dict[str, Value]:
        place = binding.place_of("call")
        if not (named := _CALL.fullmatch((binding.keys.call or "").strip().removeprefix("./"))):
            raise place.error(
                """this must name a file and something in it, like "lib.php:rate" or 'a.php:App\\A::b'."""
            )
        if not self.keys.build:
            self.require_file(named[1], place)
        return {"path": f"{CODE}/{named[1]}", "name": named[2]}

    def _own_code(self) -> dict[str, bytes]:
        names = (name for name in self.source if name.endswith(self.language.suffixes) and not name.startswith("cake/"))
        return {name: self.source[name].content for name in names}

    def toolchain(self) -> Toolchain:
        runtime, version = self.keys.runtime, self.keys.version
        if self.keys.image:
            return Toolchain("PHP")
        if self.is_wasm:
            if not fits(_WASM_VERSION, version):
                raise (self.place / "version").error(f"only {_WASM_VERSION} is built in. For another, give an `image`.")
            return Toolchain("PHP 5.2", runtime, conda_packages=["nodejs=22"])
        if runtime == "php5.6":
            if not fits(_HUB_VERSION, version):
                raise (self.place / "version").error(f"only {_HUB_VERSION} is built in. For another, give an `image`.")
            return Toolchain("PHP 5.6", runtime, self._extensions.build_arguments(), otherwise=_WITHOUT_THE_HUB)
        series = version or runtime.removeprefix("php")
        packages = [f"php={series}"]
        if not fits(_DEBIAN_VERSIONS[runtime], version):
            return Toolchain(f"PHP {series}", conda_packages=packages)
        mirror = os.environ.get("MODERNIZE_BULLSEYE_MIRROR") if runtime == "php7.4" else None
        arguments = self._extensions.build_arguments() | ({"BULLSEYE_MIRROR": mirror} if mirror else {})
        if self._package.needs_composer:
            return Toolchain(f"PHP {series} with Composer", runtime, arguments)
        if runtime == "php7.4" and (use := self._use_beyond_conda()):
            name = "PHP 7.4 with mbstring, intl, bcmath or a database driver"
            return Toolchain(name, runtime, arguments, needed_for=use)
        return Toolchain(f"PHP {series}", runtime, arguments, conda_packages=packages)

    def _use_beyond_conda(self) -> str:
        return next(iter(first_uses(self._own_code(), _NOT_IN_CONDA_74, dialect_of(self.keys)).values()), "")

    @cached_property
    def _extensions(self) -> SideExtensions:
        return SideExtensions(self)

    def mend_for_lack(self, complaint: str) -> str:
        return self._extensions.mend_for_lack(complaint)

    def version_command(self) -> list[str]:
        return [self._php, "-r", "echo 'PHP ', PHP_VERSION;"]

    @property
    def _php(self) -> str:
        return f"{SCRIPTS}/bin/php" if self.is_wasm else "php"

    def preloads(self) -> list[str]:
        return [] if self.is_wasm else ["php_drivers"]

    def command_folders(self) -> list[str]:
        return [f"{SCRIPTS}/bin"] if self.is_wasm else []

    def environment(self) -> dict[str, str]:
        environment = {"MODERNIZE_FRAMEWORK": str(self.keys.framework)} if self.keys.framework else {}
        if "date.timezone" in self.keys.ini:
            environment["MODERNIZE_OWN_DATE_TIMEZONE"] = "1"
        if any("TZ" in binding.env for binding in self.bindings()):
            environment["MODERNIZE_OWN_TZ"] = "1"
        if self._uses_sqlite2:
            environment["MODERNIZE_SQLITE2"] = "1"
        if self._supplied:
            environment["MODERNIZE_SUPPLIED"] = " ".join(self._supplied)
        if any(binding.kind == "command" or binding.keys.serve for binding in self.bindings()):
            environment["PHP_INI_SCAN_DIR"] = f":{SCRIPTS}/ini"
        return environment

    def dependencies(self, workshop: Workshop) -> list[Tree]:
        if not self.is_wasm or not workshop.is_local:
            return []
        script = (DOCKERFILES / "php52-install.sh").read_text()
        try:
            return [workshop.make("Downloading PHP 5.2", script, {}, _WASM_FOLDER, downloads=True)]
        except BuildError as problem:
            raise SandboxError(f"{problem}\nCheck that npm can reach its registry, or use --sandbox docker.") from None

    def build(self, workshop: Workshop) -> None:
        if not self.is_wasm:
            self.source = self._package.installed(workshop, self.side)
        elif self._package.has_dependencies:
            raise (self.place / "runtime").error(
                "Composer does not run on PHP 5.2. Put the packages in vendor/, or give an `image` with a later PHP."
            )
        super().build(workshop)

    @cached_property
    def code(self) -> Tree:
        return store(self.built_source(), CODE)

    def built_source(self) -> Entries:
        if self.keys.build:
            return super().built_source()
        return self.storage.linked(as_installed(self.source) if self.keys.framework else self.source)

    @cached_property
    def storage(self) -> Storage:
        pages = [binding for binding in self.bindings("http") if not binding.keys.serve]
        if self.keys.build or not pages:
            return Storage(self.source, {}, ".", ".")
        docroot = posixpath.normpath(document_root(pages[0], self.keys, self.source))
        app = (posixpath.dirname(docroot) if self.keys.framework else "") or "."
        own = [name for name in self.source if name.endswith(self.language.suffixes) and not NOT_FOR_HINTS.search(name)]
        return Storage(self.source, written_paths(self.source, own, docroot, app), docroot, app)

    def copied_to_each_case(self) -> Mapping[str, str | None]:
        return self.storage.copied

    def checks(self) -> list[LoadCheck]:
        programs = [f"{CODE}/{binding.keys.program}" for binding in self.bindings("program")]
        called = [self._function(binding)["path"] for binding in self.bindings("call")]
        options = [f"-d{setting}" for setting in settings(self.keys, "program", is_wasm=self.is_wasm)]
        parses = [LoadCheck([self._php, *options, "-l", file]) for file in dict.fromkeys([*programs, *called])]
        if self.is_wasm:
            self._extensions.have([*EMBEDDED, *self._supplied])
            return parses
        return [self._extensions.check(), *parses]

    def reason_not_to_share(self, operations: Sequence[CheckedOperation]) -> str | None:
        bindings = (each.bindings[self.side] for each in operations)
        if self.is_wasm and any(each.kind == "call" and each.stdin for each in bindings):
            return "PHP 5.2 cannot give each call a `stdin` of its own"
        return None

    def probed(self) -> Probed:
        root, probes = self.instrumented(CODE, self.code.key)
        return Probed([root if tree is self.code else tree for tree in self.trees], probes)

    def notes(self) -> list[str]:
        return [_WIDTH_NOTE] * self.is_wasm + [_SQLITE2_NOTE] * self._uses_sqlite2

    @cached_property
    def _uses_sqlite2(self) -> bool:
        has_settings = not {"app/config/database.php", "config/database.php"}.isdisjoint(as_installed(self.source))
        has_cake_database = has_settings and self._engine in (None, "sqlite")
        return self.is_wasm and (has_cake_database or any(map(_SQLITE2.search, self._own_code().values())))

    @property
    def _engine(self) -> str | None:
        database = self.bundle.manifest.database
        return (getattr(database, self.side).engine or database.engine) if database else None

    @cached_property
    def _supplied(self) -> list[str]:
        return supplied_extensions(self._own_code(), self._engine, self.keys.extensions) if self.is_wasm else []

    def _host(self, kind: str, warmth: int) -> list[str]:
        chosen = settings(self.keys, kind, is_wasm=self.is_wasm)
        if not self.is_wasm:
            return ["php", "-dauto_prepend_file=", f"{SCRIPTS}/fastcgi_host.php", *chosen]
        # Optimizing the module takes longer than the one case of a fresh host.
        options = ["--liftoff-only"] if warmth == FRESH else []
        return ["node", *options, f"{SCRIPTS}/wasm_host.mjs", "cli" if kind == "program" else "cgi", *chosen]

    def driver(self, operation: CheckedOperation, files: FilePlan) -> Driver:
        driver = self._driver(operation, files)
        if self.is_wasm:
            driver.cost += _WASM_COST + _WASM_DATABASE_COST * bool(self.bundle.manifest.database)
        return driver

    def _driver(self, operation: CheckedOperation, files: FilePlan) -> Driver:
        binding = operation.bindings[self.side]
        script = f"{CODE}/{binding.keys.program}"
        if binding.kind == "program" and not self.is_wasm:
            options = (f"-d{setting}" for setting in settings(self.keys, "program", is_wasm=False))
            return NativeProgram(self, operation, files, ["php", *options, script])
        host = partial(self._host, binding.kind)
        match binding.kind:
            case "program":
                return WasmProgram(self, operation, files, host, {"path": script})
            case "call":
                call = PhpCall(self, operation, files, host, self._function(binding))
                if starts_framework(self, operation):
                    call.target["bootstrap"] = f"{SCRIPTS}/{str(self.keys.framework).partition('.')[0]}.php"
                    call.cost = PhpView.cost
                # A request that waits for its next call takes up a whole host, so it gets one of its own.
                call.shared_host = lambda _, warmth: [*host(warmth), "modernize.shared=1"]
                return call
            case "view":
                return PhpView(self, operation, files, host, {})
            case _:
                return PhpHttp(
                    self, operation, files, host, {"docroot": self.parsed.document_root(binding)}, self.storage
                )
