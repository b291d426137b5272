"""Operations for scripts: which two belong together, and their command line, standard input and files."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from modernize.languages.interfaces.draft import Draft, DraftOperation
from modernize.languages.interfaces.file_paths import FilePaths
from modernize.languages.interfaces.interfaces import Interfaces, Option, Script, Stream
from modernize.languages.interfaces.names import best_pairs, dotted_paths, likeness, snake
from modernize.languages.interfaces.schemas import as_passed, named_positions, schema_of
from modernize.languages.interfaces.shapes import Shape
from modernize.languages.interfaces.templates import TemplateScope, literal_text

_COUNT = "{{ the count }}"
"""Stands in a template until the loop's input has its name."""
_USUAL_NAMES = ("main", "__main__", "index", "app", "cli")


def _stem(script: Script) -> str:
    path = PurePosixPath(script.file)
    return path.parent.name or "main" if path.stem == "__main__" else path.stem


def paired_scripts(own: list[Script], port: Interfaces | None, draft: Draft) -> list[tuple[Script, Script | None]]:
    certain = [each for each in own if each.is_certain] or own
    if port is None:
        return [(script, None) for script in certain]
    pairs = best_pairs(own, port.scripts, lambda old, new: likeness(_stem(old), _stem(new)) + 0.01 * new.is_certain)
    left = [each for each in certain if all(each is not old for old, _ in pairs)]
    right = [each for each in port.scripts if all(each is not new for _, new in pairs)]
    right = [each for each in right if each.is_certain] or right
    usual = [each for each in right if _stem(each).lower() in _USUAL_NAMES]
    if len(left) == 1 and len(right := usual or right) == 1:
        pairs.append((left.pop(), right[0]))
        if len(own) > 1 or len(port.scripts) > 1:
            draft.guess(f"{right[0].file} is taken for the port of {pairs[-1][0].file}, as no other is left.")
    draft.obstacles |= {script.file: "no program of the port fits it" for script in left}
    return list(pairs)


def script_operation(script: Script, partner: Script | None) -> DraftOperation:
    operation = DraftOperation(snake(_stem(script)) or "run", {"legacy": {"program": script.file}})
    operation.longer_names = dotted_paths(script.file)
    if partner:
        operation.table("modern")["program"] = partner.file
        _learn_columns(script, partner)
    scope = TemplateScope(schemas=operation.table("inputs"))
    paths = FilePaths()
    for stream in script.files:
        path = paths.path_of(stream.path, stem="input", suffix="json" if stream.document else "txt")
        if path and path not in operation.table("files"):
            _add_file(operation, path, stream, scope)
        elif not path and stream.is_read:
            operation.guess("It reads a file whose name could not be worked out. Declare it under `files`.")
    for written in script.written:
        path = paths.path_of(written, stem="output")
        if path and "/" in path and not script.makes_folders:
            operation.table("files", path)  # A file that is declared has its folder.
    if argv := list(_command_line([*script.options, *_operands(script)], scope, paths)):
        operation.keys["argv"] = argv
    if script.stdin.document:
        document = script.stdin.document.settle()
        passed = as_passed(scope.add("document", schema_of(document)), document)
        if " for " in passed:  # A template has no comprehensions.
            operation.lacks("It reads JSON from standard input. Write a template for it.", "stdin")
        else:
            operation.keys["stdin"] = f"{{{{ {passed} | json }}}}\n"
    elif script.stdin.is_read:
        operation.keys["stdin"] = _content(script.stdin, "lines", scope)
    elif script.stdin.is_taken_whole:
        name = scope.add("text", {"type": "string"})
        operation.keys["stdin"], operation.implied_inputs[name] = f"{{{{ {name} }}}}", ""
    if scope.schemas:
        operation.guess("Types come from how the code uses each value. Ranges and lengths are guesses.", "inputs")
    return operation


def operation_with_settings(script: Script, partner: Script | None) -> DraftOperation | None:
    """Sets the environment variables that are read as numbers. Any other may be a path or an address."""
    numbers = {name: each for name, each in script.settings.items() if each.uses & {"integer", "float"}}
    if not numbers:
        return None
    operation = script_operation(script, partner).with_ending("with_env")
    scope = TemplateScope(schemas=operation.table("inputs"))
    for name, shape in numbers.items():
        operation.table("env")[name] = scope.printed(shape.name, schema_of(shape, is_text=True))
    return operation


def _learn_columns(script: Script, partner: Script) -> None:
    """The port may take apart a column that the old code passes on."""
    own, others = ([each for each in (side.stdin, *side.files) if each.repeated] for side in (script, partner))
    if len(own) != len(others):
        return
    for old, new in zip(own, others, strict=True):
        mine, theirs = old.each_line().pieces, new.each_line().pieces
        columns = list((theirs.fields or theirs.positions).values()) if theirs else []
        if mine and theirs and mine.positions.keys() == theirs.positions.keys():
            for index, column in mine.positions.items():
                column.absorb(theirs.positions[index], with_values=False)
        elif mine:
            named = list((mine.fields or mine.positions).values())
            for column, other in best_pairs(named, columns, lambda one, two: likeness(one.name, two.name)):
                column.absorb(other, with_values=False)


def _operands(script: Script) -> list[Option]:
    operands = script.operands
    if operands.positions:
        named = named_positions(operands)
        for name, shape in named.items():
            shape.name = name.replace("column", "argument")
        return [Option("", each.used_as("word")) for each in named.values()]
    return [Option("", operands.items.used_as("word"), is_list=True)] if operands.items else []


def _command_line(options: list[Option], scope: TemplateScope, paths: FilePaths) -> Iterator[str]:
    """A case has one subcommand, or none, and the words of the others come out empty."""
    yield from (word for option in options if not option.command for word in _words(option, scope, paths))
    if not (commands := list(dict.fromkeys(option.command for option in options if option.command))):
        return
    chosen = scope.add("command", {"enum": [*commands, ""]})
    yield f"{{% if {chosen} %}}{{{{ {chosen} }}}}{{% endif %}}"
    for option in (each for each in options if each.command and each.flag != each.command):
        for word in _words(option, scope, paths):
            yield f"{{% if {chosen} == {option.command!r} %}}{word}{{% endif %}}"


def _words(option: Option, scope: TemplateScope, paths: FilePaths) -> list[str]:
    value, flag = option.value, literal_text(option.flag)
    if option.is_switch:
        return [f"{{% if {scope.add(value.name, {'type': 'boolean'})} %}}{flag}{{% endif %}}"]
    if value in paths.texts or value.uses & {"read", "written"}:
        words = [literal_text(paths.texts.get(value, "-"))]
    else:
        schema = schema_of(value, is_text=True)
        if not flag.startswith("--") and schema.get("minimum", 0) < 0:
            schema["minimum"] = 0  # It would be taken for an option.
        count = 2 if option.is_list and not flag else 1
        words = [scope.printed(value.name or "argument", schema) for _ in range(count)]
    if flag.startswith("--"):
        return [f"{flag}={words[0]}"]
    return [flag, *words] if flag else words


def _add_file(operation: DraftOperation, path: str, stream: Stream, scope: TemplateScope) -> None:
    name = PurePosixPath(path).stem.replace("input", "records")
    if stream.document and path.endswith(".json"):
        document = stream.document.settle()
        operation.table("files", path)["input"] = as_passed(scope.add(name, schema_of(document)), document)
    else:
        operation.table("files", path)["template"] = _content(stream, name, scope)


def _content(stream: Stream, name: str, scope: TemplateScope) -> str:
    text = "".join(_COUNT + "\n" if line is stream.count else _line(line, scope) for line in stream.lines)
    if stream.lines and not stream.repeated:
        return text
    inner, first = scope.inner("line"), stream.each_line()
    body = "".join(_line(line, inner) for line in stream.repeated)
    if first.pieces and (first.pieces.fields or stream.has_header):
        text += literal_text(first.separator.join(first.pieces.fields or inner.schemas)) + "\n"
    elif stream.has_header:
        text += "header\n"
    loop = scope.loop(name, inner, body)
    return text.replace(_COUNT, f"{{{{ {list(scope.schemas)[-1]} | length }}}}") + loop


def _line(line: Shape, scope: TemplateScope) -> str:
    pieces = line.pieces
    columns = pieces and (pieces.fields or (pieces.positions and named_positions(pieces)))
    if not columns:
        return scope.printed(line.name or "line", schema_of(line.settle(), is_text=True)) + "\n"
    schemas = {key: schema_of(each.used_as("column", "text").settle(), is_text=True) for key, each in columns.items()}
    return literal_text(line.separator).join(scope.printed(*each) for each in schemas.items()) + "\n"
