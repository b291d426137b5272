"""Operations for COBOL main programs: standard input, the command line, the environment and files."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from modernize.languages.cobol.interfaces.dialogue import add_dialogue
from modernize.languages.cobol.interfaces.fields import Fields
from modernize.languages.cobol.interfaces.lines import InputLines
from modernize.languages.cobol.interfaces.origins import Given
from modernize.languages.cobol.interfaces.records import (
    has_kinds,
    key_fields,
    layout_read,
    layout_written,
    other_records,
    sorting_fields,
)
from modernize.languages.cobol.interfaces.references import accepted_inputs, references_among
from modernize.languages.cobol.layouts import path_of
from modernize.languages.cobol.members import members
from modernize.languages.cobol.syntax.files import CobolFile
from modernize.languages.cobol.syntax.items import Item, Storage
from modernize.languages.cobol.syntax.programs import Program
from modernize.languages.cobol.syntax.statements import AcceptStatement, FileStatement
from modernize.languages.interfaces.draft import DraftOperation, EarlierFile, Table
from modernize.languages.interfaces.file_paths import fixed_path
from modernize.languages.interfaces.interfaces import Script
from modernize.languages.interfaces.names import best_pairs, likeness, listed
from modernize.languages.interfaces.templates import TemplateScope

_FILE_NAME = re.compile(
    r"""["'`]([\w./-]+\.(?:csv|jsonl?|ndjson|dat|txt|out|rpt|lst|prn|idx|seq|db))["'`]""", re.IGNORECASE
)
_ORGANIZATIONS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_SCREEN_WORDS = {"AT", "LINE", "COLUMN", "COL", "POSITION"}


def takes_a_parm(program: Program) -> bool:
    """JCL hands a main program a halfword with a length, and then a text."""
    parts = program.using[0].item.children if len(program.using) == 1 else []
    return (
        len(parts) == 2
        and parts[0].storage is Storage.BINARY
        and parts[0].length == 2
        and parts[1].storage is Storage.TEXT
    )


def add_program_inputs(operation: DraftOperation, fields: Fields) -> None:
    scope, facts = TemplateScope(), fields.facts
    stdin = add_dialogue(operation, fields, scope)
    lines = InputLines(fields)
    argv, environment = [], {}
    if takes_a_parm(entry := facts.procedures[0].program):
        argv.append(lines.text(entry.using[0].item.children[1], scope)[0])
    for accept in (each for each in facts.statements if isinstance(each, AcceptStatement)):
        for item in accept.writes[:1]:
            if accept.source in ("COMMAND-LINE", "ARGUMENT-VALUE"):
                argv.append(lines.text(item, scope, {item: _a_word(item, lines)})[0])
            elif accept.setting is not None:
                environment[accept.setting] = lines.text(item, scope)[0]
        if _SCREEN_WORDS & accept.options or "SCREEN" in accept.scope.words:
            operation.lacks("It reads from a full screen, which standard input cannot stand for.", "stdin")
    for file in (file for each in facts.procedures for file in each.program.files):
        if file.assign in (None, "/dev/stdin") and not file.assign_item and "input" in file.open_modes:
            stdin += _each_line(file, lines, scope)
    operation.keys |= {key: value for key, value in (("stdin", stdin), ("argv", argv), ("env", environment)) if value}
    operation.table("inputs").update(scope.schemas)


def _a_word(item: Item, lines: InputLines) -> Table:
    """An empty word would be left out, and the next would take its place."""
    return {} if lines.number_in(item) else {"pattern": "[A-Za-z0-9]+"}


def _each_line(file: CobolFile, lines: InputLines, scope: TemplateScope) -> str:
    inner = scope.inner("line")
    return scope.loop(file.name, inner, lines.text(file.records[0], inner)[0] + "\n")


def _is_given(file: CobolFile, fields: Fields) -> bool:
    """A file that the program first writes and then reads is its own."""
    for statement in fields.facts.statements:
        if isinstance(statement, FileStatement):
            for opened, mode in statement.files:
                if opened is file and mode:
                    return mode != "OUTPUT"
    return False


def _name_of(file: CobolFile, fields: Fields) -> str | None:
    stored = fields.facts.stored.get(file.assign_item, []) if file.assign_item else []
    return path_of(file) or next((each.strip() for each in stored if isinstance(each, str) and each.strip()), None)


def add_files(operation: DraftOperation, fields: Fields) -> dict[str, CobolFile]:
    """Gives each file by its name in the manifest."""
    named: dict[str, CobolFile] = {}
    for file in (file for each in fields.facts.procedures for file in each.program.files):
        if file.is_sort or not file.open_modes or not file.records or (file.assign or "").startswith("/dev/"):
            continue
        if name := _name_of(file, fields):
            named.setdefault(name, file)
        elif file.assign_item:
            operation.lacks(f"The name of {file.name} is made at run time. Declare it under `files`.")
    given = {name: layout_read(_longest(file), fields.facts) for name, file in named.items() if _is_given(file, fields)}
    for name, file in named.items():
        if name in given:
            _add_records(operation, name, file, fields, given)
        elif (layout := layout_written(_longest(file), fields.facts)) is not _longest(file) and path_of(file):
            operation.table("files", name)["record"] = layout.name
    if any("input" in keys for keys in operation.table("files").values()):
        operation.guess("A file has any number of records, with any values that their pictures hold.", "inputs")
    return named


def _longest(file: CobolFile) -> Item:
    return max(file.records, key=lambda each: each.length)


def _add_records(
    operation: DraftOperation, name: str, file: CobolFile, fields: Fields, layouts: dict[str, Item]
) -> None:
    scope, lines, facts = TemplateScope(schemas=operation.table("inputs")), InputLines(fields), fields.facts
    record, layout, keys = _longest(file), layouts[name], operation.table("files", name)
    is_unstrung = any(each in facts.unstrung for each in facts.holders(record))
    is_one_buffer = layout is record and lines.layout_of(record) is not record
    if file.organization == "line" and (is_unstrung or (is_one_buffer and not has_kinds(record, file, facts))):
        keys["template"] = _each_line(file, lines, scope)
        return
    array: Table = {"type": "array"}
    others = [each for each in layouts.values() if each is not layout]
    if unique := key_fields(file, layout):
        array["uniqueBy"] = unique
    elif order := sorting_fields(layout, others, facts):
        array["sortBy"] = order
    array["items"] = fields.schema(fields.shape(layout), other_records(layout, file, facts))
    keys["input"] = scope.add(_plural(re.sub("-FILE$", "", file.name)), array)
    if layout is not record or not path_of(file):
        keys["record"] = layout.name
    if "sortBy" in array:
        operation.guess("The program seems to expect these in order.", "inputs", keys["input"])
    if reasons := fields.reasons_in(layout):
        operation.guess(f"{reasons}.", "inputs", keys["input"])
    if file.organization == "line" and is_one_buffer:
        earlier = TemplateScope()
        operation.earlier_files.append(EarlierFile(name, _each_line(file, lines, earlier), earlier.schemas))


def add_references(operation: DraftOperation, fields: Fields, files: dict[str, CobolFile]) -> None:
    procedures, schemas = fields.facts.procedures, operation.table("inputs")
    inputs = accepted_inputs(procedures, list(schemas))
    for name, keys in operation.table("files").items():
        if "input" in keys:
            layouts = (each.program.records.get(keys.get("record", "")) for each in procedures)
            layout = next(filter(None, layouts), _longest(files[name]))
            inputs.append(Given(keys["input"], layout, files[name]))
    arguments = zip(operation.table("legacy").get("args", ()), procedures[0].program.using, strict=False)
    inputs += [Given(name, parameter.item) for name, parameter in arguments if name in schemas]
    if references := references_among(procedures, inputs):
        operation.keys["references"] = [
            {"from": _one_or_all(each.from_), "to": _one_or_all(each.to)} for each in references
        ]
        operation.guess("Most cases have a record for each of these keys. Add `always = true` if all do.", "references")


def _one_or_all(names: list[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else names


def _plural(name: str) -> str:
    return name if name.endswith("S") else f"{name}-RECORDS"


def _spells(source: str, path: str) -> bool:
    """Whether the source has the path, whole or in parts that it may join: folders, a name, a suffix."""

    def has(part: str) -> bool:
        return bool(re.search(rf"""["'`/}}](DD_)?{re.escape(part)}["'`/{{]""", source))

    whole = PurePosixPath(path)
    has_name = has(whole.name) or (has(whole.stem) and any(map(has, (whole.suffix, whole.suffix[1:]))))
    return has(path) or (has_name and all(map(has, whole.parent.parts)))


def _paths_opened_by(script: Script) -> list[str]:
    return list(filter(None, map(fixed_path, [*(stream.path for stream in script.files), *script.written])))


def locate_files_of_port(
    operation: DraftOperation, files: dict[str, CobolFile], source: str, script: Script | None
) -> None:
    """Tells the port where each file is, or looks for the port's own name of it."""
    opened = _paths_opened_by(script) if script else []
    in_folders = {PurePosixPath(path).name: path for path in opened if "/" in path and path not in files}
    mentioned = {name for name in files if _spells(source, name) and (name in opened or name not in in_folders)}
    for name in sorted(mentioned):
        if found := re.search(
            rf"""(?:environ(?:\.get)?|getenv|env)\s*[(\[]\s*["']((?:DD_)?{re.escape(name)})["']""", source
        ):
            operation.table("modern", "env").update(operation.keys.get("env", {}) | {found[1]: name})
    missing = [name for name in files if name not in mentioned]

    def score(name: str, other: str) -> float:
        spellings = PurePosixPath(name).stem, files[name].name, files[name].records[0].name
        return max(likeness(each, PurePosixPath(other).stem) for each in spellings)

    if script and missing and _hand_over(operation, missing, script, score):
        return
    spelled = {in_folders.get(path, path) for path in _FILE_NAME.findall(source)}
    for name, path in best_pairs(missing, sorted(spelled - mentioned), score, 0.3):
        missing.remove(name)
        form = operation.table("files", name, "modern")
        form["path"] = path.removeprefix("./")
        suffix = PurePosixPath(path).suffix.lower()
        if suffix in _ORGANIZATIONS and suffix != PurePosixPath(name).suffix.lower():
            form["organization"] = _ORGANIZATIONS[suffix]
        columns = list(members(files[name].records[0]))
        is_understood = "organization" not in form or sum(column in source for column in columns) * 2 >= len(columns)
        if is_understood and suffix not in (".json", ".db") and not path.startswith(("/", "..")):
            operation.guess(f"The port's {path} is taken to be this file.", "files", name)
        else:
            del operation.table("files", name)["modern"]
            operation.lacks(f"The port seems to keep {name} as {path}, in a form or with fields of its own.")
    if missing:
        operation.lacks(f"The port does not name {listed(missing)}. Give each its `modern.path` under `files`.")


def _hand_over(operation: DraftOperation, names: list[str], script: Script, score: Callable[[str, str], float]) -> bool:
    """Gives the names on the command line, if the port takes as many there."""
    options = [each for each in script.options if not each.is_switch and not each.value.uses & {"integer", "float"}]
    wanted = {each.value.name: each.flag for each in options if each.value.default is None}
    wanted |= {each.name or str(n): "" for n, each in sorted(script.operands.positions.items())}
    if len(wanted) != len(names) or "argv" in operation.keys:
        return False
    given = {key: name for name, key in best_pairs(names, list(wanted), score, 0.3)}
    rest = iter(name for name in names if name not in given.values())
    words = [(flag, given.get(key) or next(rest)) for key, flag in wanted.items()]
    operation.table("modern")["argv"] = [word for pair in words for word in pair if word]
    operation.guess("The port is given the files' names.", "modern", "argv")
    return True
