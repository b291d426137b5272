"""Finds a side's COBOL programs, works out how each must be read, and follows their CALLs."""

import codecs
import posixpath
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from modernize.formats.entries import LINK_MODE, Entries, Entry
from modernize.formats.errors import BuildError
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.raw_source import embedded_statements, looks_free_format, program_ids
from modernize.languages.cobol.suffixes import COPYBOOK_SUFFIXES, PROGRAM_SUFFIXES
from modernize.languages.cobol.syntax.programs import Program, parse_programs
from modernize.languages.cobol.syntax.statements import CallStatement
from modernize.languages.code import Tools

SOURCE_FOLDER = "source"
C_OPTIONS = ("-A", "-Wno-incompatible-pointer-types")
"""From version 14, gcc would refuse the C that cobc writes for a CALL of a nested program with operands."""

_SHORTEST_START = 3
_ALIASES = ".copybooks"
_FORMAT_FLAG = re.compile(r"--?(free|fixed|F$|fformat)")
_FUNCTION_ID = re.compile(r"FUNCTION-ID[\s.]+[\"']?([\w-]+)", re.IGNORECASE)
_ENTRY = re.compile(r"\bENTRY\s+[\"']([^\"']+)", re.IGNORECASE)
_COPY = re.compile(r"""(?<![-\w])(?:COPY|INCLUDE)\s+["']?([-\w$#@./\\]*[\w$#@])""", re.IGNORECASE)
_ALIAS_PATH = re.compile(rf"{re.escape(_ALIASES)}/[^:\s]+")
_ASSIGNED_TO_ITSELF = re.compile(r"(?<![-\w])([-\w]++)\s[\s\d]*+ASSIGN\s++(?:TO\s++)?\1(?![-\w])", re.IGNORECASE)
_WIDE_LINE = re.compile(r"^.{71}\S\S", re.MULTILINE)
_MENDS = {
    "No such file": "Put the copybook under the root, or list its folder in `copybooks`.",
    "invalid indicator": 'Check the columns, or set the format with `flags = ["-free"]`.',
    "larger than size": 'Allow it with `flags = ["-flarger-redefines-ok"]`.',
    "'EXEC'": "EXEC statements need a precompiler. Move them to a subprogram, and declare a stub for it.",
    "EXEC,": "EXEC statements need a precompiler. Move them to a subprogram, and declare a stub for it.",
    "": 'Mend the source or, if it is written in another dialect, name that: `flags = ["-std=ibm"]` or "-std=mf".',
}


@dataclass(eq=False)
class CobolSource:
    """One file of programs."""

    path: str
    text: str
    number: int
    dialect: Dialect
    options: Sequence[str] = ()
    """The flags that were found to make it compile."""
    preprocessed: str = ""
    problem: str = ""
    """Why it does not compile, and the likely mend."""

    @cached_property
    def names(self) -> list[str]:
        """All that a CALL or a FUNCTION may find in it."""
        return [*program_ids(self.text), *_FUNCTION_ID.findall(self.text), *_ENTRY.findall(self.text)]

    @cached_property
    def programs(self) -> list[Program]:
        return parse_programs(self.preprocessed, self.dialect)

    @property
    def calls(self) -> list[CallStatement]:
        return [call for program in self.programs for call in program.calls]

    def has_record(self, name: str) -> bool:
        spellings = {name.upper(), name.upper().replace("_", "-")}
        # Parsing is slow, and most sources do not so much as mention it.
        is_mentioned = any(spelling in self.preprocessed.upper() for spelling in spellings)
        return is_mentioned and any(spellings & program.records.keys() for program in self.programs)

    def require_sound(self) -> None:
        if self.problem:
            raise BuildError(self.problem)


def _is_text(name: str, entry: Entry) -> bool:
    suffix = PurePosixPath(name).suffix.lower()
    return entry.mode != LINK_MODE and bool(entry.content) and suffix in (*PROGRAM_SUFFIXES, *COPYBOOK_SUFFIXES, "")


def _member_name(path: str) -> str:
    return PurePosixPath(path.replace("\\", "/")).stem.upper()


def _tidied(content: bytes) -> bytes:
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").removesuffix(b"\x1a")


class Sources:
    """A side's COBOL files, as cobc is given them."""

    def __init__(
        self, files: Entries, named: Collection[str], copybook_folders: Sequence[str], flags: Sequence[str]
    ) -> None:
        """`named` are the paths that the manifest gives, which are programs whatever they end in."""
        self.flags = list(flags)
        self.dialect = Dialect.from_flags(flags)
        self.files = {
            name: Entry(_tidied(entry.content)) if _is_text(name, entry) or name in named else entry
            for name, entry in files.items()
        }
        texts = {name: entry for name, entry in self.files.items() if _is_text(name, entry) or name in named}
        self.by_path: dict[str, CobolSource] = {}
        for name, entry in sorted(texts.items()):
            source = CobolSource(name, entry.content.decode("latin-1"), len(self.by_path), self.dialect)
            if name in named or (not name.lower().endswith(COPYBOOK_SUFFIXES) and source.names):
                self.by_path[name] = source
        self.by_name: dict[str, CobolSource] = {}
        for source in self.by_path.values():
            for name in source.names:
                # Where two files give one name, a CALL finds the file that is called so.
                if name not in self.by_name or PurePosixPath(source.path).stem == name:
                    self.by_name[name] = source
        copybooks = [name for name in texts if name not in self.by_path]
        self._has_tabs = any(b"\t" in entry.content for entry in texts.values())
        self._folders = list(dict.fromkeys([*copybook_folders, *map(posixpath.dirname, copybooks), _ALIASES]))
        self._texts = {name: entry.content.decode("latin-1") for name, entry in texts.items()}
        self._copybooks = sorted(copybooks, key=lambda name: self._folders.index(posixpath.dirname(name)))
        self._aliases = self._spellings()
        for alias, name in self._aliases.items():
            self.files[alias] = Entry(posixpath.relpath(name, posixpath.dirname(alias)).encode(), LINK_MODE)

    def own_path(self, file: str) -> str:
        path = posixpath.normpath(file)
        return self._aliases.get(path, path)

    def _spellings(self) -> dict[str, str]:
        """Mainframes and Windows find a copybook whatever its letter case, so each gets the names it is copied by."""
        members = {_member_name(name): name for name in reversed(self._copybooks)}
        aliases = {f"{_ALIASES}/{member}.cpy": name for member, name in members.items()}
        for spelled in sorted({spelled for text in self._texts.values() for spelled in _COPY.findall(text)}):
            path = PurePosixPath(spelled.replace("\\", "/"))
            if (name := members.get(_member_name(spelled))) and not path.is_absolute() and ".." not in path.parts:
                aliases[f"{_ALIASES}/{path}{'' if path.suffix else '.cpy'}"] = name
        return aliases

    def copybooks_that_define(self, record: str) -> list[str]:
        name = re.sub("[-_]", "[-_]", re.sub(r"[^-\w]", "", record))
        entry = re.compile(rf"(?:^.{{6}}|^|\s)0?1\s+{name}(?![-\w])", re.IGNORECASE | re.MULTILINE)
        return [path for path in self._copybooks if entry.search(self._texts[path])]

    def command(self, source: CobolSource, options: Sequence[str], *action: str) -> str:
        folders = dict.fromkeys([*self._folders, posixpath.dirname(source.path)])
        includes = [word for folder in folders for word in ("-I", folder or ".")]
        return shlex.join(["cobc", *action, *C_OPTIONS, *self.flags, *options, *includes, f"./{source.path}"])

    def staged(self) -> dict[str, Entry]:
        return {f"{SOURCE_FOLDER}/{name}": entry for name, entry in self.files.items()}

    def _ways_to_read(self, source: CobolSource) -> list[list[str]]:
        formats = self._formats(source)
        # A mainframe lets a file and its DD have one name. By default cobc takes that for a second definition.
        if not self.dialect.assign_external and _ASSIGNED_TO_ITSELF.search(source.text):
            return [[*options, "-fassign-clause=external"] for options in formats] + formats
        return formats

    def _formats(self, source: CobolSource) -> list[list[str]]:
        given = " ".join(self.flags)
        tabs = [[], ["-ftab-width=4"], ["-ftab-width=1"]] if self._has_tabs and "tab-width" not in given else [[]]
        if any(map(_FORMAT_FLAG.match, self.flags)):
            return tabs
        wide = [["-ftext-column=255"]] if _WIDE_LINE.search(source.text) and "text-column" not in given else []
        return [["-free"], *tabs, *wide] if looks_free_format(source.text) else [*tabs, *wide, ["-free"]]

    def examine(self, tools: Tools, task: str) -> None:
        """Has cobc try each way to read each source until one compiles, and keeps the preprocessed text."""
        lines = [f"cd {SOURCE_FOLDER}"]
        for source in self.by_path.values():
            out = f"../{source.number}"
            attempts = [
                f"{{ {self.command(source, options, '-fsyntax-only')} 2>{out}.{way}.log && "
                f"{self.command(source, options, '-E')} >{out}.i 2>{out}.{way}.log && echo {way} >{out}.way; }}"
                for way, options in enumerate(self._ways_to_read(source))
            ]
            lines.append(" || ".join([*attempts, "true"]))
        script = "\n".join(["cobc --version", *lines, f"cd .. && rm -r {SOURCE_FOLDER}"])
        files = {**self.staged(), "examine.sh": Entry(script.encode())}
        made = tools.run_tool(task, ". ./examine.sh", files)
        for source in self.by_path.values():
            if way := made.get(f"{source.number}.way"):
                source.options = self._ways_to_read(source)[int(way.content)]
                source.dialect = Dialect.from_flags([*self.flags, *source.options])
                source.preprocessed = made[f"{source.number}.i"].content.decode("latin-1")
            else:
                log = made[f"{source.number}.0.log"].content.decode(errors="replace").strip().splitlines()
                source.problem = self._embedded_statement(source) or self._explained(source, log)

    def _embedded_statement(self, source: CobolSource) -> str | None:
        """The first EXEC in the source or its copybooks, of which cobc's own errors would say little."""
        paths = [source.path]
        for path in paths:
            for kind, line in embedded_statements(self._texts[path]):
                return (
                    f"{path}:{line}: EXEC {kind} needs a mainframe's precompiler, which GnuCOBOL does not have. "
                    "Move it to a subprogram and declare a stub for that, or verify the logic that it calls."
                )
            copied = set(map(_member_name, _COPY.findall(self._texts[path])))
            paths += [name for name in self._copybooks if _member_name(name) in copied and name not in paths]
        return None

    def _explained(self, source: CobolSource, log: list[str]) -> str:
        errors = [line.removeprefix("./") for line in log if "error" in line] or log or ["cobc gave no reason."]
        text = _ALIAS_PATH.sub(lambda alias: self._aliases.get(alias[0], alias[0]), "\n".join(errors[:8]))
        mend = next(mend for sign, mend in _MENDS.items() if sign in text)
        return f"{source.path} does not compile:\n{text}\n{mend}"

    def reached_from(self, entry: CobolSource, stubs: Collection[str]) -> list[CobolSource]:
        """The entry, and the sources that it can call. Each of them must compile, unless only a guess leads to it."""
        reached = [entry]
        entry.require_sound()
        for source in reached:
            for name, is_certain in self._called_by(source, stubs):
                found = self.by_name.get(name)
                if found and name not in stubs and name not in source.names and found not in reached:
                    if is_certain:
                        found.require_sound()
                    reached += [] if found.problem else [found]
        return reached

    def _called_by(self, source: CobolSource, stubs: Collection[str]) -> Iterator[tuple[str, bool]]:
        for call in source.calls:
            if name := self.target_of(call):
                yield name, True
        if any(call.target is None for call in source.calls):
            yield from ((name, False) for name in self._named_at_run_time(source, stubs))
        for name in re.findall(r"\bFUNCTION\s+([\w-]+)", source.preprocessed, re.IGNORECASE):
            yield from ((known, True) for known in self._functions if known.upper() == name.upper())

    def _named_at_run_time(self, source: CobolSource, stubs: Collection[str]) -> list[str]:
        """What a CALL of a data item may mean: a literal, an entry of a table of names, or a name put together."""
        texts = {str(literal).strip() for each in source.programs for literal in each.literals}
        starts = tuple(text for text in texts if len(text) >= _SHORTEST_START and text not in self.by_name)
        others = [name for name in self.by_name if name not in source.names]
        found = [name for name in others if name.startswith(starts) or any(name in text for text in texts)]
        is_told = any(self.target_of(call) for call in source.calls if call.target is None) or texts & set(stubs)
        if found or is_told:
            return found
        # The name comes from the input, or from the caller.
        sound = (name for name in others if not self.by_name[name].problem)
        return [name for name in sound if any(program.using for program in self.by_name[name].programs)]

    @cached_property
    def _functions(self) -> list[str]:
        return [name for source in self.by_path.values() for name in _FUNCTION_ID.findall(source.text)]

    def target_of(self, call: CallStatement) -> str:
        name = call.likely_target
        return {"upper": name.upper(), "lower": name.lower()}.get(self.dialect.fold_call.lower(), name)
