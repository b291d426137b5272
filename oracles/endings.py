"""Compares how two sides ended: with a result, a refusal, or an error that nothing caught."""

from dataclasses import dataclass, field

from modernize.formats.trace import Intent, Outcome, Trace
from modernize.formats.values import ErrorName, Value
from modernize.oracles.channels import Pairing, reads
from modernize.oracles.error_data import catches, differing_data
from modernize.oracles.mismatch import ChannelPair, ComparisonRule, Mismatch, built_in

_CATCH_ALLS = ("Exception", "StandardError", "BaseException")
_CRASH = "the legacy side ended on purpose, and the modern side with an error that it did not mean"
_LACKING = "the modern side uses a name or a module that does not exist"
_NO_COUNTERPART = "the exit code or RETURN-CODE needs a counterpart: read `exit` in `legacy.result`, and return it"


@dataclass
class Ending:
    """What the way in which the two sides ended adds to their comparison, and takes out of it."""

    pairs: list[ChannelPair] = field(default_factory=list)
    settled: set[str] = field(default_factory=set)
    """The channels that are not to be compared as they stand."""
    hidden: list[ComparisonRule] = field(default_factory=list)

    def hide(self, rule: str, channel: str, legacy: Value, modern: Value) -> None:
        if legacy != modern:
            self.hidden.append(built_in(rule, Mismatch((channel,), legacy, modern)))

    def differ(self, legacy: str | None, modern: Trace, note: str) -> None:
        name = reason(modern) or _name(modern)
        self.pairs.append(ChannelPair("error", legacy, f"{name}, of another cause" if name == legacy else name, note))


def reason(trace: Trace) -> str | None:
    """A failure in a word or two."""
    if not trace.failed:
        return None
    if error := trace.channels.get("error"):
        return str(error)
    return _name(trace)


def _name(trace: Trace) -> str:
    return trace.failure.message.partition(":")[0] if trace.failure else f"HTTP {trace.channels['status']}"


def is_uncaught(trace: Trace) -> bool:
    """It ended with an error or an abend. Of a recorded trace, only its `error` can say so."""
    if trace.failure:
        return trace.failure.intent is not Intent.EXITED
    return trace.channels.get("error") not in (None, "SystemExit", "exit")


def is_abend_against_error(legacy: Trace, modern: Trace, pairing: Pairing) -> bool:
    """A signal is how a COBOL program abends on bad storage, where another language raises an error."""
    is_error = modern.outcome is Outcome.FINISHED and is_uncaught(modern)
    return legacy.outcome is Outcome.CRASHED and is_error and not pairing.same_language


def _lacks_a_name(legacy: Trace, modern: Trace) -> bool:
    """No port is meant to, so that matches only the same fault in the legacy code."""
    if not (modern.failure and modern.failure.is_fatal):
        return False
    if legacy.is_recorded:
        return "error" in legacy.channels and reason(legacy) != reason(modern)
    if legacy.failure and _name(legacy) == _name(modern) == "AttributeError":
        return False  # Whether it reads as a missing name depends on the version's wording.
    return not (legacy.failure and legacy.failure.is_fatal)


def _is_caught_alike(legacy: Value, modern: Trace) -> bool:
    """Whether code that catches the legacy side's error also catches the port's, and for the same reason."""
    error = modern.channels.get("error")
    if not isinstance(legacy, str) or not isinstance(error, ErrorName):
        return False
    if legacy in _CATCH_ALLS and not (modern.failure and modern.failure.intent is Intent.RAISED):
        return False  # Every slip in the port is a subclass of these.
    module = legacy.module if isinstance(legacy, ErrorName) else None  # A recorded error has only its name.
    return catches(legacy, module, error)


def of_alike(legacy: Trace, modern: Trace, pairing: Pairing) -> Ending:
    """For bindings of one kind, whose `error` and `exit` are compared like any channel. This adds what those miss."""
    ending = Ending()
    if pairing.modern.has_windows:
        _of_windows(ending, legacy, modern)
    elif pairing.modern.family == "program":
        _of_programs(ending, legacy, modern, pairing)
    elif pairing.modern.family == "http":
        _of_responses(ending, legacy, modern)
    else:
        _of_calls(ending, legacy, modern)
    return ending


def _of_windows(ending: Ending, legacy: Trace, modern: Trace) -> None:
    """An error in a callback ends nothing, and nobody can catch it, so its class does not count."""
    old, new = legacy.channels.get("error"), modern.channels.get("error")
    if old and new and old != new and not _lacks_a_name(legacy, modern):
        ending.settled.add("error")
        ending.hide("kind-of-failure", "error", old, new)


def _of_programs(ending: Ending, legacy: Trace, modern: Trace, pairing: Pairing) -> None:
    ending.settled.add("error")
    if legacy.is_recorded and "error" not in legacy.channels:
        return
    codes = legacy.channels.get("exit"), modern.channels.get("exit")
    if is_uncaught(legacy) and is_uncaught(modern):
        if _lacks_a_name(legacy, modern):
            ending.differ(reason(legacy), modern, _LACKING)
        if not pairing.same_language or legacy.outcome is Outcome.CRASHED:
            # The code is the runtime's own, or the number of an abend.
            ending.settled.add("exit")
            ending.hide("kind-of-failure", "exit", *codes)
    elif codes[0] == codes[1] and is_uncaught(modern):
        ending.differ(None, modern, _CRASH)
    elif codes[0] == codes[1] and is_uncaught(legacy):
        ending.hide("crash-became-refusal", "error", reason(legacy), None)


def _of_responses(ending: Ending, legacy: Trace, modern: Trace) -> None:
    status = modern.channels.get("status")
    if legacy.is_recorded or legacy.channels.get("status") != status or not modern.failure:
        return
    if _lacks_a_name(legacy, modern):
        ending.differ(reason(legacy), modern, _LACKING)
    # Behind a 500 there may be an error that the legacy side's framework caught and showed to nobody.
    elif not legacy.failure and isinstance(status, int) and status < 500:
        ending.differ(reason(legacy), modern, _CRASH)


def _of_calls(ending: Ending, legacy: Trace, modern: Trace) -> None:
    old, new = legacy.channels.get("error"), modern.channels.get("error")
    if "error" not in legacy.channels:
        return
    if old != new and not _is_caught_alike(old, modern):
        return
    if _lacks_a_name(legacy, modern):
        ending.settled.add("error")
        ending.differ(old, modern, _LACKING)
    elif _is_user_error(legacy) and _has_crashed(modern):
        ending.settled.add("error")
        ending.differ(old, modern, _CRASH)
    elif old != new:
        ending.settled.add("error")
        ending.hide("error-subclass", "error", old, new)
    elif legacy.failure and modern.failure:
        ending.hide("error-message", "error", legacy.failure.message, modern.failure.message)
    if isinstance(old, ErrorName) and isinstance(new, ErrorName) and legacy.failure and not ending.pairs:
        ending.pairs += differing_data(old, new, legacy.failure.message)


def _is_user_error(trace: Trace) -> bool:
    """PHP's `trigger_error`, which goes by the same name as the engine's own errors."""
    error = trace.channels.get("error")
    is_of_php = isinstance(error, ErrorName) and error == "Error" and not error.module
    return is_of_php and trace.failure is not None and trace.failure.intent is Intent.RAISED


def of_unlike(legacy: Trace, modern: Trace, pairing: Pairing, *, is_unbound: bool) -> Ending:
    """Across bindings or languages, where only the kind of ending can be the same."""
    ending = Ending(settled={"error", "exit"})
    old, new = legacy.channels.get("exit") or 0, modern.channels.get("exit") or 0
    # A process has only eight bits for its code.
    is_same_code = old == new or (isinstance(old, int) and new != 0 and old % 256 == new)
    have_exited = bool(old and new) and not (is_uncaught(legacy) or is_uncaught(modern))
    if legacy.failed != modern.failed and not have_exited:
        ending.pairs.append(ChannelPair("error", reason(legacy), reason(modern)))
    elif legacy.failed and not have_exited:
        ending.settled.add("stdout")  # What one side prints before it gives up, the other may put in its error.
        if _lacks_a_name(legacy, modern):
            ending.differ(reason(legacy), modern, _LACKING)
        elif _has_refused(legacy) and _has_crashed(modern):
            ending.differ(reason(legacy), modern, _CRASH)
        else:
            ending.hide("kind-of-failure", "error", reason(legacy), reason(modern))
    elif not legacy.is_recorded or "exit" in legacy.channels:
        is_mapped = not is_unbound and (reads(pairing.legacy, "exit") or (reads(pairing.modern, "exit") and not old))
        if (old or new) and (not is_mapped or legacy.failed or modern.failed):
            shown = old if is_same_code else modern.channels.get("exit")
            ending.pairs.append(ChannelPair("exit", old, shown, _NO_COUNTERPART if shown is None else ""))
    if legacy.failed or modern.failed:
        ending.settled.add("result")
    return ending


def _has_refused(trace: Trace) -> bool:
    if "status" in trace.channels:
        return trace.channels["status"] in range(400, 500)
    return not is_uncaught(trace)


def _has_crashed(trace: Trace) -> bool:
    """An error that a call raises itself is its way to refuse."""
    if "status" in trace.channels:
        return trace.channels["status"] not in range(400, 500)
    return trace.failure is not None and trace.failure.intent is Intent.NONE
