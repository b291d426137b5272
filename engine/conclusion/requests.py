"""What the requests of a manifest leave untried: a part that the old code reads, or a form that the port serves."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from modernize.engine.harness.harness import Harness
from modernize.engine.search.exploration import Exploration
from modernize.formats.binary import has_bytes
from modernize.formats.expressions import Expression
from modernize.formats.operations import CheckedOperation
from modernize.formats.probes import Branch
from modernize.formats.report import Notice
from modernize.formats.request_names import ANY_NAME, fields_of
from modernize.languages.request_reads import Part, RequestRead
from modernize.sandboxes.side import Side

_MOST_NOTICES = 10
_ALWAYS_SENT = ("host", "content_type", "content_length", "cookie")
_WORDS: dict[Part, tuple[str, str]] = {
    "query": ("the query's field", "query"),
    "field": ("the field", "query"),
    "form": ("the form's field", "form"),
    "upload": ("the upload", "form"),
    "cookie": ("the cookie", "headers"),
    "header": ("the header", "headers"),
}
"""How each part is called, and the key of the manifest that sends it."""


def unsubmitted_forms(explorations: Sequence[Exploration]) -> Iterator[Notice]:
    """Of the operations that ran."""
    ran = {operation.name for each in explorations for operation in each.subject.operations}
    ran -= {name for each in explorations for name in each.account.sent_as_served}
    for operation, how in {
        name: how for each in explorations for name, how in each.account.unlike_forms.items()
    }.items():
        if operation in ran:
            message = (
                f"{how}, and no case submitted that form. Mend the form or the handler. If the handler takes both "
                "names, put this operation in a workflow after one that gets the page."
            )
            yield Notice(name="form-not-submitted", operation=operation, message=message)


def unsent_parts(harness: Harness, branches_taken: Callable[[], list[Branch]]) -> list[Notice]:
    """`branches_taken` gives the legacy branches that cases took. Only a read that they came to counts."""
    side, bundle = harness.sides["legacy"], harness.bundle
    bound = [each for each in bundle.operations.values() if "legacy" in each.bindings]
    pages = [each for each in bound if each.bindings["legacy"].kind == "http"]
    if not isinstance(side, Side) or not bundle.manifest.gate.min_coverage or all(each.journey for each in pages):
        return []
    taken = branches_taken()
    reached = set(map(id, taken))
    by_file: dict[str, dict[int, Branch]] = defaultdict(dict)
    for identity, branch in enumerate(side.probes.branches):
        by_file[branch.file][identity] = branch
    source, keys = side.runtime.built_source(), side.runtime.keys
    files = sorted({branch.file for branch in taken} & source.keys())
    reads = [(file, read) for file in files for read in side.language.request_reads(source[file].content, keys)]
    written = {(read.part, read.name) for _, read in reads if read.is_written}
    stepped = {name for each in bundle.manifest.workflows.values() for name in each.operations}
    reachable = {name: set(identities) for name, identities in side.probes.reachable.items()}
    notices: dict[tuple[Part, str], Notice] = {}
    for file, read in reads:
        if read.is_written or (entry := _entry_if_reached(read, by_file[file], reached)) is None:
            continue
        running = [each for each in pages if entry in reachable.get(each.name, ())]
        # An operation that this run leaves out may be the one that sends it.
        senders = [*running, *(each for each in pages if each.name not in reachable)]
        can_come_back = read.part != "cookie" or any(each.name in stepped for each in running)
        is_own = can_come_back and not written.isdisjoint([(read.part, read.name), (read.part, "")])
        if running and not is_own and not any(_sends(each, read) for each in senders):
            notices.setdefault((read.part, read.name), _notice(read, file, running))
    if any(part == "upload" and name for part, name in notices):
        notices.pop(("upload", ""), None)
    return list(notices.values())[:_MOST_NOTICES]


def _entry_if_reached(read: RequestRead, branches: dict[int, Branch], reached: set[int]) -> int | None:
    """The id of the function or file around the read. An upload's handling often lies behind a test for the upload."""
    around = {n: each for n, each in branches.items() if each.body and each.body[0] <= read.line <= each.body[1]}
    entries = [n for n, each in around.items() if each.kind == "entry"]
    if not entries:
        return None
    entry = max(entries, key=lambda n: (around[n].line, n))
    guards = [each for each in around.values() if around[entry].line <= each.line < read.line and read.part != "upload"]
    return entry if all(id(each) in reached for each in (around[entry], *guards)) else None


def _plain(name: str) -> str:
    """PHP reads a dot or a space in a name as an underscore, and CGI does so with a header's hyphen."""
    return re.sub(r"[-. ]", "_", name)


def _names(expression: Expression | None) -> set[str]:
    return {_plain(key) for path, _ in fields_of(expression) for key in path}


def _sends(operation: CheckedOperation, read: RequestRead) -> bool:
    """A journey sends what the pages offer, which is all that a person can."""
    binding, name = operation.bindings["legacy"], _plain(read.name)
    if operation.journey:
        return True
    target = str(binding.keys.http).split(maxsplit=1)[1]
    query = _names(binding.query) | set(map(_plain, re.findall(r"[?&]([^=&\[]+)", target)))
    if re.search(r"(?:^|[?&])\{", target):
        query.add(ANY_NAME)
    form, headers = _names(binding.form) | _names(binding.json), {each.lower() for each in _names(binding.headers)}
    match read.part:
        case "header":
            return not headers.union(_ALWAYS_SENT).isdisjoint([name.lower(), ANY_NAME])
        case "cookie":
            return ANY_NAME in headers or ("cookie" in headers and read.name in str(binding.keys.headers))
        case "upload" if not name:
            values = (value for _, value in fields_of(binding.form))
            is_declined = any(isinstance(each, ast.Constant) and each.value is None for each in values)
            return is_declined or "media_type" in form or (bool(form) and has_bytes(operation.plain_inputs))
        case "query" if name in ("url", "ext"):
            return True  # CakePHP 1 and rewrite rules fill these from the path.
    sent = query if read.part == "query" else query | form if read.part == "field" else form
    return not sent.isdisjoint([name, ANY_NAME])


def _notice(read: RequestRead, file: str, running: Sequence[CheckedOperation]) -> Notice:
    words, key = _WORDS[read.part]
    operation = max(running, key=lambda each: key == "form" and each.bindings["legacy"].method != "GET")
    name = read.name or "FIELD"
    input_name = re.sub(r"\W+|^(?=\d)", "_", name.lower())
    entry, domain = f"{name!r}: {input_name}", '{ type = "file" }' if read.part == "upload" else '{ type = "string" }'
    declined = f"{name!r}: None"
    if read.part == "cookie":
        entry, domain = f"'Cookie': {name + '='!r} + {input_name}", '{ pattern = "[A-Za-z0-9]{0,12}" }'
        declined = f"'Cookie': {name + '='!r}"
    where = f"its `{key}`"
    if key == "form" and operation.bindings["legacy"].method == "GET":
        where = "the `form` of a POST operation"
    message = (
        f"The legacy side reads {f'{words} `{read.name}`' if read.name else 'an upload'} at {file}:{read.line}, and no "
        f"operation sends that. Add `inputs.{input_name} = {domain}`, and `{entry}` to {where}. "
        f"If it is never sent, add `{declined}` there."
    )
    return Notice(name="request-part-not-sent", operation=operation.name, message=message)
