"""Works out the form of a command line from samples of it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from modernize.engine.samples.fields import UNLIKE, Clues, field_schema
from modernize.languages.interfaces.draft import Table
from modernize.languages.interfaces.interfaces import Option, Script
from modernize.languages.interfaces.schemas import schema_of
from modernize.languages.interfaces.shapes import Shape
from modernize.languages.interfaces.templates import TemplateScope, literal_text

_FLAG = re.compile(r"(--?[A-Za-z][\w-]*)(?:=(.*))?", re.DOTALL)


@dataclass
class _Argument:
    """An option or an operand, with what the samples that have it give it."""

    flag: str
    shape: Shape | None
    is_joined: bool = False
    """Its value follows an `=`."""
    values: list[str | None] = field(default_factory=list)


def command_line_form(
    samples: Sequence[Sequence[str]], files: Collection[str], script: Script | None, clues: Clues, scope: TemplateScope
) -> list[str]:
    """Adds the inputs to the scope, and gives the templates. An option of the code that no sample has is tried too."""
    options = {each.flag: each for each in (script.options if script else ()) if each.flag}
    operands = [each.value for each in (script.options if script else ()) if not each.flag]
    if script and not operands:
        operands = [script.operands.position(n) for n in range(max(script.operands.positions, default=-1) + 1)]
    arguments: dict[tuple[str, int], _Argument] = {}
    for words in samples:
        seen: list[str] = []
        for flag, value, is_joined in _parsed(words, options):
            turn = seen.count(flag)
            seen.append(flag)
            shape = options[flag].value if flag in options else None
            if not flag and turn < len(operands):
                shape = operands[turn]
            arguments.setdefault((flag, turn), _Argument(flag, shape, is_joined)).values.append(value)
    unseen = [each for flag, each in options.items() if (flag, 0) not in arguments and not _names_a_file(each)]
    words = [word for option in unseen for word in _of_the_code(option, scope)]
    for argument in arguments.values():
        words += _of_the_samples(argument, len(argument.values) < len(samples), files, clues, scope)
    return words


def _names_a_file(option: Option) -> bool:
    return bool(option.value.uses & {"read", "written"})


def _parsed(words: Sequence[str], options: dict[str, Option]) -> list[tuple[str, str | None, bool]]:
    """Each flag with its value, and each operand with an empty flag."""
    found: list[tuple[str, str | None, bool]] = []
    takes_a_value = False
    for word in words:
        if flag := _FLAG.fullmatch(word):
            found.append((flag[1], flag[2], flag[2] is not None))
            takes_a_value = flag[2] is None and not (flag[1] in options and options[flag[1]].is_switch)
        elif takes_a_value:
            found[-1], takes_a_value = (found[-1][0], word, False), False
        else:
            found.append(("", word, False))
    return found


def _of_the_code(option: Option, scope: TemplateScope) -> list[str]:
    if option.is_switch:
        return _switch(option.flag, scope)
    name = scope.add(option.value.name, schema_of(option.value, is_text=True) | {"nullable": True})
    return _optional(option.flag, name, is_joined=option.flag.startswith("--"))


def _switch(flag: str, scope: TemplateScope) -> list[str]:
    return [f"{{% if {scope.add(flag, {'type': 'boolean'})} %}}{flag}{{% endif %}}"]


def _of_the_samples(
    argument: _Argument, is_optional: bool, files: Collection[str], clues: Clues, scope: TemplateScope
) -> list[str]:
    flag, shape = argument.flag, argument.shape
    values = list(dict.fromkeys(value for value in argument.values if value is not None))
    if not values:
        return _switch(flag, scope)
    schema: Table
    if all(value in files or value == "-" for value in values) or (shape and shape.uses & {"read", "written"}):
        if len(values) == 1 and not is_optional:
            return _words(flag, literal_text(values[0]), is_joined=argument.is_joined)
        schema = {"enum": values}
    elif shape and "enum" in shape.limits:
        schema = {"enum": shape.limits["enum"]}
    else:
        schema = field_schema(values, shape, clues)
        if not argument.is_joined and "minimum" in schema.get(UNLIKE, ()):
            schema[UNLIKE]["minimum"] = min(schema["minimum"], 0)  # A negative number would be taken for an option.
    name = flag or (shape and shape.name) or "argument"
    if is_optional:
        return _optional(flag, scope.add(name, schema | {"nullable": True}), is_joined=argument.is_joined)
    return _words(flag, scope.printed(name, schema), is_joined=argument.is_joined)


def _words(flag: str, value: str, *, is_joined: bool) -> list[str]:
    return [f"{flag}={value}"] if is_joined else [*filter(None, [flag]), value]


def _optional(flag: str, name: str, *, is_joined: bool) -> list[str]:
    """Null prints as nothing, and an empty entry is left out."""
    value = f"{{{{ {name} }}}}"
    words = _words(flag, value, is_joined=is_joined)
    return [word if word == value else f"{{% if {name} is not none %}}{word}{{% endif %}}" for word in words]
