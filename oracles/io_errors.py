"""What can be compared after an injected I/O error.

A port that is not COBOL may read a file whole, or keep its output until the end. It then meets the error sooner or
later than the legacy side, and has done less or more by then. That is no difference. How it ends and what it says are.
"""

import re
from collections import Counter
from dataclasses import replace

from modernize.formats.io_errors import MetError
from modernize.formats.trace import Trace
from modernize.formats.values import Value, encoded
from modernize.oracles.built_in import BUILT_IN
from modernize.oracles.channels import SHARED_CHANNELS
from modernize.oracles.mismatch import ComparisonRule, Mismatch, built_in

_NOT_MET, _NEVER_ENDS = "io-error-not-met", "io-error-never-ends"
_OF_A_WHOLE_FILE, _PROGRESS = "io-error-in-a-whole-file", "io-error-progress"
_RULES = (_NOT_MET, _NEVER_ENDS, _OF_A_WHOLE_FILE, _PROGRESS)

_COMPLETED = (None, 0, 4)
"""The codes of a job that has done its work, perhaps with warnings."""
_WORD = re.compile(r"[^\W\d_]+")
_LEADING_WORDS = 2
"""Of a message. Later ones may be a key, or a verb, that a port which failed on the whole file cannot know."""


def comparable_after_an_io_error(
    legacy: Trace, modern: Trace, hidden: Counter[ComparisonRule], *, same_language: bool
) -> Trace:
    """The port's trace, with the legacy side's channels in the place of those that are not to be compared."""
    old, new = legacy.io_error, modern.io_error
    if old and old.is_endless:
        hidden[built_in(_NEVER_ENDS, Mismatch(("outcome",), "does not end", str(modern.outcome)))] = 1
        return legacy
    if same_language:
        return modern
    if legacy.is_recorded:
        # A record does not say how far the legacy side had come.
        return _without({"stdout", *SHARED_CHANNELS}, legacy, modern, hidden)
    if not (old and new):
        hidden[built_in(_NOT_MET, Mismatch(("outcome",), _in_words(old), _in_words(new)))] = 1
        return legacy
    is_exact = old.is_exact and new.is_exact
    if is_exact and old.went_on:
        return modern
    if not is_exact and _has_completed(legacy) and (old.went_on or not _has_completed(modern)):
        example = Mismatch(("exit",), legacy.channels.get("exit"), modern.channels.get("exit"))
        hidden[built_in(_OF_A_WHOLE_FILE, example)] = 1
        return legacy
    left_out = set(SHARED_CHANNELS)
    # Where the ending differs, that is the finding. To add the output in some cases would make two of it.
    if _ends_otherwise(legacy, modern) or _reports_it_too(legacy, modern, old, is_exact=is_exact):
        left_out.add("stdout")
    return _without(left_out, legacy, modern, hidden)


def have_parted(hidden: Counter[ComparisonRule]) -> bool:
    """Whether an I/O error may have left the two sides with other files, so that later steps cannot be compared."""
    return any(rule.key == BUILT_IN and rule.value in _RULES for rule in hidden)


def _in_words(met: MetError | None) -> str:
    return "met the error" if met else "did not meet it"


def _has_completed(trace: Trace) -> bool:
    return not trace.failed and trace.channels.get("exit") in _COMPLETED


def _ends_otherwise(legacy: Trace, modern: Trace) -> bool:
    codes = {trace.channels.get("exit") or 0 for trace in (legacy, modern)}
    return len(codes) > 1 and not (legacy.failed and modern.failed)


def _without(names: set[str], legacy: Trace, modern: Trace, hidden: Counter[ComparisonRule]) -> Trace:
    kept = {name: legacy.channels[name] for name in sorted(names) if name in legacy.channels}
    for name, value in kept.items():
        if name in modern.channels and _stored(value) != _stored(modern.channels[name]):
            hidden[built_in(_PROGRESS, Mismatch((name,), value, modern.channels[name]))] = 1
    return replace(modern, channels={name: kept.get(name, value) for name, value in modern.channels.items()})


def _stored(channel: Value) -> Value:
    """Files by their bytes, which need no decoding."""
    if isinstance(channel, dict):
        return {name: getattr(each, "data", each) for name, each in channel.items()}
    return channel


def _printed(trace: Trace) -> bytes:
    stdout = trace.channels.get("stdout") or b""
    return stdout if isinstance(stdout, bytes) else encoded(stdout)


def _reports_it_too(legacy: Trace, modern: Trace, met: MetError, *, is_exact: bool) -> bool:
    """Whether the port prints what the legacy side printed after the error, as far as it can know that."""
    printed = _printed(modern)
    report = _lines(_printed(legacy)[len(met.printed_before) :], met.status)
    have_same_files = _stored(legacy.channels.get("files")) == _stored(modern.channels.get("files"))
    if is_exact and have_same_files and printed.startswith(met.printed_before):
        rest = _lines(printed[len(met.printed_before) :], met.status)
        rest = rest[max(len(rest) - len(report), 0) :]  # A port that is ahead has printed more before it.
        return len(rest) == len(report) and all(map(_says, rest, report))
    if not report:
        return True
    if is_exact:
        return any(_says(line, report[0]) for line in _lines(printed, met.status))
    if not _has_completed(legacy):
        return True  # The ending tells whether the port has noticed.
    return any(words[:_LEADING_WORDS] == report[0][0][:_LEADING_WORDS] for words, _ in _lines(printed, met.status))


_Line = tuple[list[str], bool]
"""Its words, and whether it shows the status. Other numbers may be counts and totals of what had been done."""


def _lines(printed: bytes, status: str) -> list[_Line]:
    shows_status = re.compile(rf"(?<![\d.,])(00)?{status}(?![\d,]|\.\d)")
    lines = printed.decode(errors="replace").splitlines()
    return [(words, bool(shows_status.search(line))) for line in lines if (words := _WORD.findall(line))]


def _says(line: _Line, wanted: _Line) -> bool:
    return line[0] == wanted[0] and line[1] >= wanted[1]
