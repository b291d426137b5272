"""The inputs that a guessed manifest does not try. Nobody has said that these never occur."""

import re
from collections.abc import Collection, Iterator

from modernize.formats.batches import OneLayout
from modernize.formats.domains import Arrays, Choice, Domain, Either, Floats, Objects, Scale, Seldom, Strings
from modernize.formats.operations import CheckedOperation
from modernize.formats.report import LeftOut

_SETTING = re.compile(r"""(?:\benviron(?:\.get)?|\bgetenv|\$_ENV)\s*[\[(]\s*['"](\w+)""")
_COOKIE = re.compile(r"""(?:\$_COOKIE|\.cookies(?:\.get)?|\.get_cookie)\s*[\[(]\s*['"]([\w-]+)""")
_HEADER = re.compile(r"""(?:\$_SERVER\s*\[\s*['"]HTTP_|\brequest\.headers(?:\.get)?\s*[\[(]\s*['"])([\w-]+)""")
_UPLOAD = re.compile(r"""(?:\$_FILES|\brequest\.files(?:\.get)?)\s*[\[(]\s*['"]([\w-]+)""")


def _of_domain(name: str, domain: Domain) -> Iterator[tuple[str, str]]:
    match domain:
        case Scale(low=None, high=None) | Floats(low=None, high=None):
            pass
        case Scale() | Floats():
            yield name, f"anything but {domain.describe()}"
        case Choice(values) if any(isinstance(value, str) for value in values):
            yield name, f"anything but {domain.describe()}"
        case Strings(pattern=re.Pattern() as pattern):
            yield name, f"texts that do not match {pattern.pattern}"
        case Strings(shortest, longest, is_field=False):
            if shortest:
                yield name, "the empty text" if shortest == 1 else f"texts of fewer than {shortest:,} characters"
            if longest is not None:
                yield name, f"texts of more than {longest:,} characters"
        case Arrays(items, fewest, most):
            if fewest:
                yield name, "the empty list" if fewest == 1 else f"fewer than {fewest:,} items"
            if most is not None:
                yield name, f"more than {most:,} items"
            yield from _of_domain(f"{name}[]", items)
        case OneLayout():
            yield from _of_domain(name, domain.plain)
        case Objects(fields):
            for key, inner in fields.items():
                if key not in domain.implied:
                    yield from _of_domain(f"{name}.{key}" if name else key, inner)
        case Seldom():
            yield from _of_domain(name, domain.usual)
        case Either(options) if not any(isinstance(each, Strings) and not each.pattern for each in options):
            for option in options:
                yield from _of_domain(name, option)
        case Either(options):
            # Free text holds whatever a pattern beside it leaves out.
            for option in options:
                if not (isinstance(option, Strings) and option.pattern):
                    yield from _of_domain(name, option)


def _has_keys(domain: Domain) -> bool:
    match domain:
        case Arrays(items):
            return _has_keys(items)
        case Either(options):
            return any(map(_has_keys, options))
    return isinstance(domain, Objects) and bool(domain.fields)


def narrowed_inputs(operation: CheckedOperation, inputs: Objects) -> Iterator[tuple[str, str]]:
    """Each input's name, and what it never holds."""
    yield from _of_domain("", inputs)
    keys = operation.bindings["legacy"].keys
    if keys.call:
        yield from ((name, "other sets of keys") for name, domain in inputs.fields.items() if _has_keys(domain))
    if keys.query or keys.form:
        yield "request", "other sets of fields"
    if keys.argv:
        yield "argv", "other numbers and orders of arguments"
    if keys.stdin:
        yield "stdin", "lines that its template does not give, such as another spelling of a fixed answer"


def unsent_inputs(source: str, operations: Collection[CheckedOperation]) -> Iterator[LeftOut]:
    """What the legacy code reads from its environment or a request, and no operation sets."""
    bindings = [operation.bindings["legacy"].keys for operation in operations]
    sent = " ".join(f"{' '.join(keys.env or ())} {keys.headers or ''} {keys.form or ''}" for keys in bindings)
    known = set(re.findall(r"\w+", sent.upper().replace("-", "_")))
    has_a_journey = any(operation.journey for operation in operations)
    for pattern, reason in (
        (_SETTING, "any value of this environment variable"),
        (_COOKIE, "any value of this cookie that no response set"),
        (_HEADER, "any value of this request header but the usual one"),
        (_UPLOAD, "any uploaded file"),
    ):
        # A journey sends a file to each form that asks for one.
        for name in () if has_a_journey and pattern is _UPLOAD else dict.fromkeys(pattern.findall(source)):
            if name.upper().replace("-", "_") not in known:
                yield LeftOut(kind="inputs", name=name, reason=reason)
