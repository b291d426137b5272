"""Says in words how the port is run and what of it is compared, for an agent that cannot see the manifest."""

import json
from collections.abc import Collection, Iterator

from modernize.formats.batches import OneLayout, Redefinition, as_one_object
from modernize.formats.bindings import Binding
from modernize.formats.bundle import Bundle
from modernize.formats.domains import Arrays, Domain, Objects
from modernize.formats.manifest import Schema
from modernize.formats.operations import CheckedOperation
from modernize.languages.registry import language_of

_PYTHON_VALUES = "Decimals arrive as `Decimal`, dates as ISO text and objects as `dict`."
_PHP_VALUES = "Decimals and dates arrive as strings, and objects as arrays."
_HTML = (
    "HTML is compared as a parsed document. A run of white space counts as one space, and as none next to a block "
    "element or a form control. Between inline elements or words, having it or not is a difference."
)
_COBOL_RESULT = (
    "The legacy `result` is the USING items that were not given (one item itself, several as an object), or else the "
    "given ones afterwards. `ACCT-ID` is `acct_id`, groups nest, OCCURS is a full array, FILLER and redefinitions are "
    "left out, and text has no trailing spaces."
)


def how_it_runs(binding: Binding) -> str:
    keys = binding.keys
    match binding.kind:
        case "program":
            return f"the program `{keys.program}`"
        case "command":
            return f"the command `{' '.join(keys.command or ())}`"
        case "call":
            arguments = binding.input_names if keys.args is None else [" ".join(each.split()) for each in keys.args]
            arguments = [*arguments, *([f"**{keys.kwargs}"] if keys.kwargs else [])]
            return f"a call of `{keys.call}({', '.join(arguments)})`" + f" on `{keys.instance}`" * bool(keys.instance)
        case "view":
            return f"the view `{keys.view}`" + f" with the helpers {', '.join(keys.helpers or ())}" * bool(keys.helpers)
    server = keys.app or keys.serve
    return f"`{keys.http}` to " + (f"`{server}`" if server else f"the pages in `{keys.docroot or '.'}`")


def _remarks(bundle: Bundle, operation: CheckedOperation) -> Iterator[str]:
    keys, modern = operation.keys, operation.bindings["modern"]
    if modern.kind == "call" and any(map(_has_conversions, keys.inputs.values())):
        yield _PHP_VALUES if bundle.sides["modern"].runtime.startswith("php") else _PYTHON_VALUES
    if modern.kind != "http" and (modern.keys.stdin or modern.keys.argv):
        given = {"standard input": modern.keys.stdin, "command line": modern.keys.argv}
        yield from (f"The port's {name}, as a template: `{json.dumps(text)}`" for name, text in given.items() if text)
    sent = {
        "query": modern.keys.query,
        "form": modern.keys.form,
        "JSON body": modern.keys.json_,
        "variables": modern.keys.variables,
    }
    yield from (
        f"The port's {name}, from the inputs: `{' '.join(text.split())}`" for name, text in sent.items() if text
    )
    if language_of(bundle.sides["legacy"].runtime).has_records and operation.bindings["legacy"].kind == "call":
        yield _COBOL_RESULT
    for side, binding in operation.bindings.items():
        if binding.keys.result:
            yield f"The {side} side's `result` is shown and compared as `{' '.join(binding.keys.result.split())}`."
    if modern.kind in ("http", "view") and modern.kind == operation.bindings["legacy"].kind:
        yield _HTML
    for file in operation.files:
        form = file.keys.modern.organization or file.keys.organization
        content = (
            f"starts as the records `{file.keys.input}`"
            if file.input
            else "is given"
            if file.is_given
            else "starts absent"
        )
        yield (
            f"The file `{file.keys.modern.path or file.name}` in the current folder {content}"
            + f" (organization: {form})" * bool(form)
            + ", and may be missing" * file.keys.optional
            + "."
        )
    for stub in operation.stubs:
        stand_in = f"`{stub.keys.modern}` is replaced by a stub, which" if stub.keys.modern else "a stub"
        yield f"For the outside program {stub.program}, {stand_in} replies `{stub.keys.replies}`."
    yield from (f"The inputs always meet `{each}`." for each in keys.assume)
    if keys.compare.text == "loose":
        yield "White space and the padding of numbers are not compared."
    if keys.compare.ignore or keys.compare.mask:
        yield f"Not compared: {', '.join(f'`{each}`' for each in (*keys.compare.ignore, *keys.compare.mask))}."
    if keys.compare.only:
        yield f"Of a page, only this is compared: {', '.join(f'`{each}`' for each in keys.compare.only)}."
    for accept in keys.accept:
        where = f"{accept.path or 'anywhere'}" + f", when {accept.when}" * bool(accept.when)
        yield f"An intended difference, to be kept: {accept.reason} ({where})"


def _has_conversions(schema: Schema) -> bool:
    return schema.type not in ("integer", "string", "boolean") and not schema.enum


def described(path: str, domain: Domain) -> list[str]:
    if isinstance(domain, OneLayout):
        return described(path, as_one_object(domain))
    if isinstance(domain, Redefinition):
        return [f"`{path}`: only where the record has this layout", *described(path, domain.options[1])]
    if isinstance(domain, Objects):
        named = {name: each for name, each in domain.fields.items() if name not in domain.implied}
        return [line for name, each in named.items() for line in described(f"{path}.{name}", each)]
    inside = described(f"{path}[]", domain.items) if isinstance(domain, Arrays) else []
    return [f"`{path}`: {domain.describe()}", *inside]


def inputs_of(bundle: Bundle, names: Collection[str]) -> str:
    """What the manifest declares. A record's other limits are those of its pictures."""
    lines = []
    for operation in (each for name, each in bundle.operations.items() if name in names and each.keys.inputs):
        lines.append(f"- The inputs of `{operation.name}` are always:")
        for name, schema in operation.keys.inputs.items():
            if domain := operation.plain_inputs.fields.get(name):
                lines += [f"  - {line}" for line in described(name, domain)]
            else:
                declared = schema.model_dump(by_alias=True, exclude_unset=True)
                lines.append(f"  - `{name}`: what its pictures hold, within `{json.dumps(declared, default=str)}`")
    return "\n".join(lines)


def interface_of(bundle: Bundle, names: Collection[str]) -> str:
    """A Markdown list of these operations, or of all if none is named."""
    lines = []
    for name, operation in bundle.operations.items():
        if name in names or not names:
            legacy, modern = (how_it_runs(binding) for binding in operation.bindings.values())
            sides = (
                f"both sides run as {modern}"
                if legacy == modern
                else f"the port runs as {modern}, and the legacy side as {legacy}"
            )
            lines.append(f"- `{name}`: {sides}.")
            lines += [f"  - {remark}" for remark in _remarks(bundle, operation)]
    if bundle.manifest.database:
        lines.append("- Each side has its own database, named by `DATABASE_URL`. Its tables are compared.")
    lines.append(
        f"- The clock stands at {bundle.manifest.run.clock:%Y-%m-%d %H:%M:%S} UTC, and the time zone is "
        f"{bundle.manifest.run.timezone or 'UTC'}, unless a case has others. There is no network."
    )
    return "\n".join(lines)


def entry_files(binding: Binding, texts: Collection[str]) -> list[str]:
    """The files in which this side's run of the operation most likely starts."""
    keys = binding.keys
    target = (keys.http or "").partition(" ")[2].partition("?")[0].strip("/ ")
    named = [keys.program, (keys.call or "").partition(":")[0], (keys.app or "").partition(":")[0], keys.view, target]
    wanted = {f"/{each}".lower() for each in (*named, *(keys.command or ())) if each}
    return [
        name
        for name in texts
        if any(each.endswith(tuple(wanted)) for each in (f"/{name}".lower(), f"/{name.rpartition('.')[0]}".lower()))
    ]
