"""Installs a Python project as an editable install would: its dependencies, its metadata and what its build makes."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from modernize.formats.entries import FILE_MODE, Entries, Entry
from modernize.formats.errors import BuildError, last_lines
from modernize.formats.manifest import SideKeys, SideName
from modernize.languages.python.parsing import interpreter_of
from modernize.languages.python.project import builds, dependencies, metadata
from modernize.languages.python.project.files import ProjectFiles, lines
from modernize.languages.python.project.layout import import_folders, members
from modernize.languages.python.project.locks import lock_of
from modernize.languages.python.project.requirements import listed_in, name_of, parsed
from modernize.sandboxes.errors import SandboxError
from modernize.sandboxes.runtimes.python_packages import Requirements
from modernize.sandboxes.trees import MAX_CODE_BYTES, Tree, store
from modernize.sandboxes.workshop import Workshop

METADATA = "/project"
TEST_PACKAGES = "/test-deps"

_UNKNOWN_VERSION = "0.0.0"
"""A root has no history to take one from, and the two sides must not differ by it."""
_VERSION_SETTINGS = (
    *("SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "PBR_VERSION"),
    *("POETRY_DYNAMIC_VERSIONING_BYPASS", "UV_DYNAMIC_VERSIONING_BYPASS"),
)
_ITSELF = re.compile(r"^(?:-e|--editable)?[ =]*\./?(\[[\w, -]*\])?[ \t]*(?:#.*)?$", re.MULTILINE)
_ASKS_FOR_METADATA = re.compile(rb"importlib[._]metadata|from importlib import .*metadata|get_distribution\(")
_EXTENSION = re.compile(r"(.*?)(\.(?:cpython|abi3)[^./]*)?\.so")


@dataclass
class Installation:
    """What a side's sandboxes hold beside its source."""

    trees: list[Tree] = field(default_factory=list)
    made: Entries = field(default_factory=dict)
    """What its build adds to the root."""
    notes: list[str] = field(default_factory=list)


class PythonProject:
    """One side's root, as a project."""

    def __init__(self, source: Entries, side: SideName, keys: SideKeys) -> None:
        self._source = source
        self._side = side
        self._python = interpreter_of(keys.runtime)
        self._files = ProjectFiles(source)
        self._members = members(self._files)
        self._member_names = {str(canonicalize_name(metadata.project_name(each))) for each in self._members}
        self._name = metadata.project_name(self._files)
        self.folders = import_folders(source)
        self._is_vendored = "vendor" in source
        self._brings_its_packages = self._is_vendored or bool(keys.image)
        self._is_ours_to_build = not (keys.build or keys.image)
        self.compiles = builds.compiles(self._files)
        self._lock = None if self._brings_its_packages else lock_of(self._files)

    @cached_property
    def _has_list(self) -> bool:
        return not self._is_vendored and bool(re.search(r"^\s*[^#\s]", self._files.text("requirements.txt"), re.M))

    @cached_property
    def _declared(self) -> list[Requirement] | None:
        """None if only a build can tell."""
        if self._brings_its_packages:
            return []
        found = dependencies.declared(self._files)
        is_the_list = self._has_list and "requirements" in self._files.text("setup.py")
        return [] if found is None and is_the_list else found

    @cached_property
    def _version(self) -> str:
        return metadata.project_version(self._files, self.folders)

    @cached_property
    def _needs_a_build(self) -> bool:
        return self._is_ours_to_build and (self.compiles or builds.writes_its_version(self._files))

    @cached_property
    def _may_need_a_build(self) -> bool:
        if self._needs_a_build or not self._is_ours_to_build:
            return self._needs_a_build
        if self._declared is None or builds.may_generate_files(self._files):
            return True
        is_known = self._name and (self._version or metadata.takes_version_from_git(self._files))
        if is_known or not (self._name or self._files.has("setup.py")):
            return False
        own = (entry for name, entry in self._source.items() if name.endswith(".py") and name != "setup.py")
        return any(_ASKS_FOR_METADATA.search(entry.content) for entry in own)

    @property
    def has_packages(self) -> bool:
        """Whether pip may have anything to do."""
        return bool(self._has_list or self._declared or self._lock or self._members or self._may_need_a_build)

    @property
    def has_metadata(self) -> bool:
        return bool(self._name or self._members or self._may_need_a_build)

    def install(self, workshop: Workshop) -> Installation:
        """Raises BuildError."""
        done = Installation()
        wheel = self._wheel(workshop, done) if self._may_need_a_build else {}
        described = {name: entry for name, entry in wheel.items() if name.partition("/")[0].endswith(".dist-info")}
        done.made = self._made(wheel.keys() - described.keys(), wheel)
        wanted = _required_by(described) if self._declared is None else self._declared
        done.trees += self._packages(workshop, wanted, done)
        # It lists the hash of each file, so no two builds would share the tree.
        described = {name: Entry() if name.endswith("/RECORD") else entry for name, entry in described.items()}
        for files in self._members if described else [self._files, *self._members]:
            if metadata.project_name(files):
                version = metadata.project_version(files, self.folders) or _UNKNOWN_VERSION
                described |= metadata.installed_files(files, version)
        for name in [name for name in described if name.endswith("/entry_points.txt")]:
            described |= metadata.commands(described[name].content, self._python)
        done.trees += [store(described, METADATA)] if described else []
        return done

    def _wheel(self, workshop: Workshop, done: Installation) -> Entries:
        task = f"Building the {self._side} side's package"
        tops = {name.removesuffix("/__init__.py") for name in self._source if name.endswith("/__init__.py")}
        imported = re.findall(r"^\s*(?:from|import) (\w+)", self._files.text("setup.py"), re.MULTILINE)
        needed = (self._declared or listed_in(self._files, "requirements.txt")) if tops & set(imported) else []
        tools, pyproject = builds.build_system(self._files, list(map(str, needed)))
        source = {**self._source, "pyproject.toml": Entry(pyproject.encode())}
        settings = dict.fromkeys(_VERSION_SETTINGS, self._version or _UNKNOWN_VERSION)
        try:
            wheels = Requirements(workshop, self._python, task).built(source, tools, settings)
            return {name: entry for wheel in wheels.values() for name, entry in _unpacked(wheel.content, task).items()}
        except BuildError as problem:
            if self._needs_a_build:
                raise BuildError(f"{problem}\nTo build it in another way, give the side a `build`.") from None
            done.notes.append(f"Its package does not build, so it runs as it is: {_cause(problem)}")
            return {}

    def _made(self, names: Iterable[str], wheel: Entries) -> Entries:
        """The wheel's files that belong beside the source. Its Python files stay the root's own, and take probes."""
        present = {*self._source, *map(posixpath.dirname, self._source)}
        folders, made = [*self.folders, ""], {}
        for name in sorted(names):
            top = name.partition("/")[0]
            folder = next((each for each in folders if posixpath.join(each, top) in present), folders[0])
            path = posixpath.join(folder, name)
            compiled = _EXTENSION.fullmatch(path)
            if top.endswith(".data") or (compiled and f"{compiled[1]}.py" in self._source):
                continue
            is_generated = not name.endswith(".py") or re.search(r"version|__about__", posixpath.basename(name))
            old = self._source.get(path)
            if not old or (is_generated and old.content != wheel[name].content):
                made[path] = wheel[name]
        return made

    def _foreign(self, given: Iterable[Requirement]) -> list[str]:
        """As lines for pip, in an order that lets two sides share an installation."""
        own = self._member_names | dependencies.needed_by_path(self._files)
        pinned = set(map(name_of, self._lock.pins)) if self._lock else set()
        found: dict[tuple[str, str], Requirement] = {}
        for each in parsed(map(str, dependencies.with_extras(self._files, self._name, given))):
            each.name = name_of(each)
            each.url = None if each.name in pinned else each.url
            # The pip of Python 2 refuses a name that is asked for twice.
            first = found.setdefault((each.name, str(each.marker)), each)
            first.extras |= each.extras
            if not first.url:
                first.specifier &= each.specifier
        return sorted(str(each) for each in found.values() if each.name not in own)

    def _pins(self, wanted: Sequence[str]) -> list[str]:
        """Less those that the project has since moved on from."""
        bounds = [each for each in parsed(wanted) if not each.marker]

        def is_stale(pin: Requirement) -> bool:
            rivals = (each for each in bounds if name_of(each) == name_of(pin))
            versions = [each.version for each in pin.specifier]
            return any(not each.specifier.contains(versions[0], prereleases=True) for each in rivals)

        return sorted(str(pin) for pin in self._lock.pins if not is_stale(pin)) if self._lock else []

    def _packages(self, workshop: Workshop, declared: list[Requirement], done: Installation) -> list[Tree]:
        if not self._brings_its_packages:
            declared = declared + [each for files in self._members for each in dependencies.declared(files) or ()]
            if lacking := sorted(dependencies.needed_by_path(self._files) - self._member_names):
                done.notes.append(f"These are named by a path that is no project of the root: {', '.join(lacking)}.")
        if self._has_list:
            return [self._listed_packages(workshop, declared, done)]
        # An older poetry.lock does not tell the packages for development from the others.
        needs_none = "dependencies" in self._files.project or "dependencies" in self._files.tool("poetry")
        if not declared and self._lock and not needs_none:
            declared = self._lock.wanted
        if not (wanted := self._foreign(declared)):
            return []
        packages = Requirements(workshop, self._python, f"Installing the {self._side} side's dependencies")
        pins = self._pins(wanted)
        try:
            return [packages.pinned(wanted, pins)]
        except BuildError as problem:
            # The operations may need none of those that fail. A case that does need one then says so.
            usable = _installable(packages, wanted, pins)
            if not (lacking := [each for each in wanted if each not in usable]):
                raise
            done.notes.append(f"These dependencies do not install: {', '.join(lacking)}. {_cause(problem)}")
            return [packages.pinned(usable, pins)] if usable else []

    def _listed_packages(self, workshop: Workshop, declared: list[Requirement], done: Installation) -> Tree:
        """requirements.txt decides the versions. What it leaves out is added, if that goes with it."""
        packages = Requirements(workshop, self._python, f"Installing the {self._side} side's requirements.txt")
        listed = self._files.text("requirements.txt")
        if self._name and self._declared is not None and not self._brings_its_packages:
            declared = declared + parsed(self._name + extras for extras in _ITSELF.findall(listed))
            listed = _ITSELF.sub("", listed)
        named = set(map(name_of, listed_in(self._files, "requirements.txt")))
        more = [each for each in parsed(self._foreign(declared)) if name_of(each) not in named]
        if more or listed != self._files.text("requirements.txt"):
            extended = Entry("\n".join([listed, *map(str, more)]).encode())
            with suppress(BuildError):
                return packages.installed({**self._source, "requirements.txt": extended})
            done.notes += [f"Only requirements.txt is installed, without {', '.join(map(str, more))}."] * bool(more)
        return packages.installed(self._source)

    def test_packages(self, workshop: Workshop) -> Tree | None:
        packages = Requirements(workshop, self._python, f"Installing what the {self._side} side's tests need")
        wanted = self._foreign(dependencies.for_tests(self._files, self._name))
        if not any(name_of(each) == "pytest" and not each.marker for each in parsed(wanted)):
            # Each pip picks the last that suits its interpreter.
            wanted = [line for line in wanted if name_of(Requirement(line)) != "pytest"] + ["pytest"]
        for attempt in ((wanted, self._pins(wanted)), (["pytest"], [])):
            with suppress(BuildError, SandboxError):
                tree = packages.pinned(*attempt)
                return Tree(tree.key, tree.folder, TEST_PACKAGES)
        return None


def _installable(packages: Requirements, wanted: list[str], pins: list[str]) -> list[str]:
    """Of a list that fails as a whole."""
    found = []
    for half in (wanted[: len(wanted) // 2], wanted[len(wanted) // 2 :]) if len(wanted) > 1 else ():
        try:
            packages.pinned(half, pins)
            found += half
        except BuildError:
            found += _installable(packages, half, pins)
    return found


def _cause(problem: BuildError) -> str:
    errors = re.findall(r"^\s*((?:ERROR: (?:No match|Cannot)|\w+Error: ).*)", str(problem), re.MULTILINE)
    return f"{errors[0] if errors else last_lines(str(problem), 1):.300}"


def _required_by(described: Entries) -> list[Requirement]:
    texts = [entry.content.decode(errors="replace") for name, entry in described.items() if name.endswith("/METADATA")]
    headers = lines([each.replace("\r", "").partition("\n\n")[0] for each in texts])
    found = parsed(line.partition(":")[2] for line in headers if line.startswith("Requires-Dist:"))
    return [each for each in found if not re.search(r"\bextra\b", str(each.marker))]


def _unpacked(wheel: bytes, task: str) -> dict[str, Entry]:
    """The project's own code made the archive, so it is untrusted."""
    try:
        with zipfile.ZipFile(io.BytesIO(wheel)) as archive:
            files = {each.filename: each for each in archive.infolist() if not each.is_dir()}
            if sum(each.file_size for each in files.values()) > MAX_CODE_BYTES:
                raise BuildError(f"{task} made over {MAX_CODE_BYTES >> 30} GB of files.")
            return {
                name: Entry(archive.read(each), FILE_MODE | (each.external_attr >> 16 & 0o111))
                for name, each in files.items()
                if name == posixpath.normpath(name) and not name.startswith(("/", "../"))
            }
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError) as problem:
        raise BuildError(f"{task} made a wheel that cannot be read: {problem}") from None
