"""The references between the inputs of a written manifest, where it declares none."""

import re
from collections.abc import Iterator

from modernize.formats.expressions import Expression
from modernize.formats.manifest import ReferenceKeys
from modernize.formats.operations import CheckedOperation
from modernize.languages.cobol.interfaces.origins import Given
from modernize.languages.cobol.interfaces.references import accepted_inputs, references_among
from modernize.languages.cobol.layouts import Layouts
from modernize.languages.cobol.record_layout import RecordLayout
from modernize.languages.cobol.side import ParsedCobol
from modernize.languages.cobol.syntax.flow import Procedure
from modernize.languages.cobol.syntax.items import LayoutError
from modernize.languages.cobol.syntax.procedure_division import ParseError

_NAMES_AN_INPUT = re.compile(r"\w+(\.\w+)*")


def inferred_references(parsed: ParsedCobol, operation: CheckedOperation) -> list[ReferenceKeys]:
    layouts = parsed.layouts(operation)
    try:
        inputs = [*_files(layouts, operation), *_arguments(parsed, operation)]
        if not any(given.file or any(item.occurs for item in given.layout.walk()) for given in inputs):
            return []  # Nothing could be looked up, so the statements need not be parsed.
        procedures = [Procedure(program) for program in layouts.programs]
        return references_among(procedures, [*inputs, *accepted_inputs(procedures, list(operation.keys.inputs))])
    except (ParseError, LayoutError, RecursionError):
        return []  # Whatever needs such a program to be read says so itself.


def _input_named_by(expression: Expression | None) -> str | None:
    """What an expression computes is not followed."""
    source = expression.source.strip() if expression else ""
    return source if _NAMES_AN_INPUT.fullmatch(source) else None


def _files(layouts: Layouts, operation: CheckedOperation) -> Iterator[Given]:
    for file in operation.files:
        if (name := _input_named_by(file.input)) and (select := layouts.select_of(file)) and select.records:
            record = layouts.record(file.keys.record, file.place / "record") if file.keys.record else None
            if layout := RecordLayout.of(record, select, layouts.dialect, with_fillers=False):
                schema = operation.keys.inputs.get(name)
                yield Given(name, layout.item, select, is_unique=bool(schema and schema.unique_by))


def _arguments(parsed: ParsedCobol, operation: CheckedOperation) -> Iterator[Given]:
    binding = operation.bindings["legacy"]
    if binding.kind != "call":
        return
    names = binding.input_names if binding.keys.args is None else map(_input_named_by, binding.args)
    for name, parameter in zip(names, parsed.units[operation.name].using, strict=False):
        if name:
            yield Given(name, parameter.item)
