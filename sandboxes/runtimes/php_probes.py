"""The build of a PHP side that has probes, and what each operation can reach in it."""

import json
import posixpath
import re
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from modernize.formats.bindings import Binding
from modernize.formats.probes import Branch, Comparison, ProbeMap
from modernize.languages.php import probes as php_probes
from modernize.languages.php.probes import Instrumenter
from modernize.languages.php.reach import Reach, Unit
from modernize.languages.php.syntax.lexer import Dialect
from modernize.sandboxes.cache import cached_folder, digest
from modernize.sandboxes.runtimes.php_frameworks import document_root
from modernize.sandboxes.runtimes.php_settings import SCRIPTS, settings
from modernize.sandboxes.runtimes.runtime import Probed, Runtime
from modernize.sandboxes.trees import CODE, Entries, Tree, write_entries

_NOT_OWN = re.compile(r"(^|/)(vendors?|node_modules|third_party|lib/Cake)/|^(cake|tests?|app/tests?)/")
_FRAMEWORK_SCAFFOLD = re.compile(r"(app/)?((config|webroot|tmp|bin)/|index\.php$)", re.IGNORECASE)
_CONSOLE_CODE = re.compile(r"(^|/)(Command|Console|Shell|shells|Tests?|tests?)/")
_SCRIPT = re.compile(rb"#![^\n]*\bphp")
_OFF = ("", "0", "off", "false", "no")


def probed_php(runtime: Runtime, *, is_wasm: bool) -> Probed:
    dialect = dialect_of(runtime, is_wasm=is_wasm)
    bindings = {operation.name: operation.bindings[runtime.side] for operation in runtime.operations}
    entries = [(name, binding.keys.model_dump_json(warnings=False)) for name, binding in bindings.items()]
    key = digest(runtime.code.key, repr((dialect, runtime.keys.framework, entries)), *_own_source())

    def fill(folder: Path) -> None:
        source = dict(runtime.built_source())
        instrumenter = Instrumenter(dialect, f"{SCRIPTS}/probes.php")
        for name in sorted(filter(own_files(runtime, source), source)):
            source[name] = source[name]._replace(content=instrumenter.instrument(name, source[name].content))
        starts = _Starts(runtime, source, instrumenter)
        reachable = {name: found for name, binding in bindings.items() if (found := starts.branches(binding))}
        probes = ProbeMap(instrumenter.branches, instrumenter.comparisons, reachable, instrumenter.left_out)
        (folder / "map.json").write_text(json.dumps(probes, default=vars))
        (folder / "root").mkdir()
        (folder / "root").chmod(0o755)
        write_entries(source, folder / "root")

    folder = cached_folder("php-probes", key, fill)
    trees = [Tree(key, folder / "root", CODE) if tree is runtime.code else tree for tree in runtime.trees]
    return Probed(trees, _read_map(json.loads((folder / "map.json").read_text())))


def _read_map(stored: dict[str, Any]) -> ProbeMap:
    branches = [
        Branch(**{**each, "body": each["body"] and tuple(each["body"]), "comparisons": tuple(each["comparisons"])})
        for each in stored["branches"]
    ]
    comparisons = [Comparison(**each) for each in stored["comparisons"]]
    return ProbeMap(branches, comparisons, stored["reachable"], stored["left_out"])


def _own_source() -> Iterator[bytes]:
    """Part of the cache's key, so that a new release makes new probes."""
    return map(Path.read_bytes, [Path(__file__), *sorted(Path(php_probes.__file__).parent.glob("*.py"))])


def dialect_of(runtime: Runtime, *, is_wasm: bool) -> Dialect:
    keys = runtime.keys
    major, minor, *_ = map(int, [*re.findall(r"\d+", keys.version or keys.runtime), "0", "0"])
    # An image for `php5.2` may hold any PHP 5.
    version = (5, 6) if major == 5 and not is_wasm else (major, minor)
    chosen = dict(each.split("=", 1) for each in settings(keys, "program", is_wasm=is_wasm))
    return Dialect(version, chosen.get("short_open_tag", "1").lower() not in _OFF)


def own_files(runtime: Runtime, source: Entries) -> Callable[[str], bool]:
    programs = {binding.keys.program for binding in runtime.bindings()}

    def is_own(name: str) -> bool:
        entry = source[name]
        is_php = name.endswith(runtime.suffixes) or _SCRIPT.match(entry.content)
        is_foreign = _NOT_OWN.search(name) or (runtime.keys.framework and _FRAMEWORK_SCAFFOLD.match(name))
        return stat.S_ISREG(entry.mode) and (name in programs or bool(is_php and not is_foreign))

    return is_own


class _Starts:
    """Where each kind of binding enters the code."""

    def __init__(self, runtime: Runtime, source: Entries, instrumenter: Instrumenter) -> None:
        self._runtime = runtime
        self._source = source
        self._units = instrumenter.units
        self._reach = Reach(instrumenter.units, instrumenter.relatives)

    def branches(self, binding: Binding) -> list[int]:
        """Nothing for a server of the side's own, whose record has no way to the runner."""
        keys, entry = binding.keys, Unit("")
        if keys.serve:
            return []
        if binding.kind == "http":
            return self._reach.branches(entry, self._page(binding))
        if binding.kind == "view":
            entry.words = {"appview", *(helper.lower() for helper in keys.helpers or ())}
            layout = f"|layouts?/{re.escape(keys.layout)}" if keys.layout else ""
            pattern = re.compile(rf"(app/views|templates)/({re.escape(str(keys.view))}{layout})\.\w+")
            files = [name for name in self._source if pattern.fullmatch(name)]
        elif binding.kind == "call":
            file, _, name = str(keys.call).strip().partition(":")
            owner, _, name = name.lower().rpartition("\\")[2].rpartition("::")
            (entry.methods if owner else entry.functions).add(name)
            entry.words.add(owner)
            files = [file]
        else:
            files = [keys.program] if keys.program else [word.removeprefix(f"{CODE}/") for word in keys.command or ()]
        return self._reach.branches(entry, self._files(files))

    def _files(self, names: list[str]) -> list[Unit]:
        wanted = set(map(posixpath.normpath, names))
        return [unit for unit in self._units if unit.file in wanted and not unit.name]

    def _page(self, binding: Binding) -> list[Unit]:
        if self._runtime.keys.framework:
            return [unit for unit in self._units if not _CONSOLE_CODE.search(unit.file)]
        root = document_root(self._runtime, binding)
        path = str(binding.keys.http).split(maxsplit=1)[1].partition("?")[0]
        script = re.sub(r"(?<=\.php)/.*", "", path)
        if pages := self._files([f"{root}/{script}", f"{root}/{path}/index.php"]):
            return pages
        if posixpath.normpath(f"{root}/{path}") in self._source:
            return []
        # A front controller may load any class. A path that is computed may also lead to any page.
        classes = [unit for unit in self._units if unit.owner]
        pattern = re.compile(".*".join(map(re.escape, re.split(r"\{[{%].*?[%}]\}", script))))
        prefix = "" if root == "." else posixpath.normpath(root)
        named = [name for name in self._source if pattern.fullmatch("/" + name.removeprefix(prefix).lstrip("/"))]
        return self._files([name for name in named if name.startswith(prefix)]) or [
            *self._files([f"{root}/index.php"]),
            *classes,
        ]
