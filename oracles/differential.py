"""Judges the two traces of one step by the manifest's and the built-in rules for what counts as the same."""

import contextlib
import copy
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from types import NoneType

from modernize.formats.bundle import Bundle
from modernize.formats.errors import BundleError, Place
from modernize.formats.expressions import EvaluationError
from modernize.formats.manifest import SIDES, SideName
from modernize.formats.operations import CheckedOperation
from modernize.formats.paths import PathPattern
from modernize.formats.report import Category
from modernize.formats.tokens import forgery_in
from modernize.formats.trace import CHANNELS, Outcome, Trace, Unshaped
from modernize.formats.values import Html, Value, parse_json, to_stored
from modernize.oracles import endings
from modernize.oracles.channels import SHARED_CHANNELS, Pairing, reads
from modernize.oracles.declared_rules import accepting_rule, declared_rules
from modernize.oracles.documents import comparable_redirects, document_comparison, framework_headers
from modernize.oracles.headers import comparable_headers, recorded_headers
from modernize.oracles.html.selection import Selection
from modernize.oracles.html.used_ids import ids_used_by_both
from modernize.oracles.io_errors import comparable_after_an_io_error
from modernize.oracles.journeys import of_a_forgery, of_a_lacking_offer, with_redirect_headers
from modernize.oracles.mail import mail_pair, with_mail_on_both
from modernize.oracles.mismatch import NOTHING_LEFT, ChannelPair, ComparisonRule, Judgement, Mismatch, built_in
from modernize.oracles.objects import with_private_marks
from modernize.oracles.outside import up_to_the_unanswered, with_outside_on_both, with_the_same_client_error
from modernize.oracles.recorded_fields import as_fields
from modernize.oracles.remainder import Remainder, less_empty_pages
from modernize.oracles.scalars import CompareOptions, Types
from modernize.oracles.values import ValueComparison

MOST_MISMATCHES = 50
"""For one step. More would say nothing new, and a large file can differ everywhere."""

_LISTED_CHANNELS = frozenset(CHANNELS)
_VALUES_OF_A_CALL = ("result", "args", "self")
_MAY_LACK_A_COUNTERPART = ("self", "stdout", "body", "headers", "figures")
_SHOWING_OFFERS = ("body", "status", "windows", "dialogs")
_CHANGED_ARGUMENT = "the legacy side changes this argument: change it too, or read `args` in `legacy.result`"


class Judge:
    """Finds the mismatches between two traces of one operation."""

    def __init__(
        self,
        bundle: Bundle,
        operation: CheckedOperation,
        *,
        same_language: bool,
        has_files: bool,
        against: SideName = "modern",
        has_fixed_width: bool = False,
    ) -> None:
        """`against` is the side that gives the second trace.

        `has_fixed_width` says that a recorded trace comes from COBOL or a database, whose values are padded.
        """
        self._has_fixed_width = has_fixed_width
        self._operation = operation
        self._options = CompareOptions.of(operation)
        self._frameworks = bundle.sides["legacy"].framework, bundle.sides[against].framework
        roots = bundle.roots.get("legacy"), bundle.roots.get(against)
        self._used_ids = ids_used_by_both(*roots) if all(self._frameworks) else frozenset()
        modern = operation.bindings[against]
        legacy = operation.bindings.get("legacy", modern)
        self.have_met_io_errors: set[SideName] = set()
        self._is_unbound = "legacy" not in operation.bindings
        self._pairing = pairing = Pairing(legacy, modern, same_language)
        self._is_alike = pairing.is_alike
        self._types = Types.STRICT if self._is_alike and pairing.are_calls else Types.IGNORED
        self._channels = pairing.channels()
        self._class_names = pairing.class_names()
        has_values = (
            self._is_alike or pairing.have_results or has_files or operation.keys.stubs or bundle.manifest.database
        )
        if not has_values and bundle.sides["legacy"].runtime != "none":
            side = next(
                binding.side
                for binding in (legacy, modern)
                if not binding.result and binding.family in ("program", "view")
            )
            raise operation.place.error(
                f"a `{legacy.kind}` against a `{modern.kind}` would compare no value. "
                f'Add one like `{side}.result = "stdout.strip()"`, or declare the files that both sides write.'
            )
        # Only an argument that both sides were given can be expected to end the same.
        self._same_arguments = pairing.same_arguments()
        everything = PathPattern.parse("*", Place("accept"))
        hidden = [*operation.ignore, *(each.path or everything for each in operation.accept if each.when is None)]
        hidden = [pattern for pattern in hidden if pattern.keys[0] != "stderr"]
        self._selection = Selection(operation.ignored_elements, operation.only)
        has_rules = hidden or self._options.masks or self._selection
        self._remainder = Remainder(hidden, self._options.masks) if has_rules else None
        self._unlogged = {stub.program for stub in operation.stubs if not (stub.keys.modern or same_language)}

    def rules(self) -> list[ComparisonRule]:
        """All that the manifest gives, whether or not they come to hide anything."""
        return declared_rules(self._operation.keys.compare, self._operation.keys.accept)

    def with_unordered(self, patterns: Sequence[PathPattern]) -> "Judge":
        other = copy.copy(self)
        other._options = replace(self._options, unordered=[*self._options.unordered, *patterns])
        return other

    def judge(self, inputs: dict[str, Value], legacy: Trace, modern: Trace) -> Judgement:
        judgement = self._compare(inputs, legacy, modern)
        if judgement.mismatches:
            self._accept(judgement, inputs, legacy)
            judgement.category = _category(judgement.mismatches, legacy, modern)
        return judgement

    def record(self, legacy: Trace) -> dict[str, Value]:
        """What to keep of a legacy trace, so that a port can be judged by it with the same result."""
        pairs = {pair.channel: pair.legacy for pair in self._pairs(legacy, legacy, Counter(), True)}
        pairs |= {name: with_private_marks(pairs[name]) for name in _VALUES_OF_A_CALL if name in pairs}
        if "headers" in pairs:
            pairs["headers"] = recorded_headers(legacy)
        if (
            self._is_alike
            and self._pairing.legacy.family == "program"
            and pairs.get("exit", 1)
            and "windows" not in pairs
        ):
            # The code alone does not tell a refusal from a crash.
            pairs["error"] = endings.reason(legacy) if endings.is_uncaught(legacy) else None
        if not self._is_alike:
            pairs.pop("args", None)  # Only those that were changed are there.
        if self._is_alike and legacy.failed and "status" in pairs and "result" in pairs:
            del pairs["result"]  # It would not be compared, where the body that it came from is.
            pairs["body"] = legacy.channels["body"]
        return pairs if self._is_alike or not legacy.failed else {"error": endings.reason(legacy), **pairs}

    def view(self, legacy: Trace, modern: Trace) -> Trace:
        """The port's trace with the legacy side's channels. What is not compared stays as the legacy side has it."""
        legacy, modern = with_outside_on_both(*with_mail_on_both(legacy, modern))
        names = legacy.channels.keys() & modern.channels.keys() - {"stderr"}
        if not self._is_alike:
            names &= SHARED_CHANNELS if legacy.failed and modern.failed else {"result", *SHARED_CHANNELS}
        channels = legacy.channels | {name: modern.channels[name] for name in names}
        if not self._is_alike and legacy.failed != modern.failed:
            channels |= {"error": endings.reason(modern)} | ({"result": None} if modern.failed else {})
        return Trace(channels, modern.outcome, modern.failure, legacy.is_recorded)

    def variation(self, inputs: dict[str, Value], first: Trace, second: Trace) -> list[Mismatch]:
        """How two runs of one side differ, in what would be compared with the other side."""
        return self._compare(inputs, first, second, is_one_side=True).mismatches

    def _compare(
        self, inputs: dict[str, Value], legacy: Trace, modern: Trace, *, is_one_side: bool = False
    ) -> Judgement:
        judgement = Judgement()
        if legacy.lacks_offer or modern.lacks_offer:
            return of_a_lacking_offer(inputs, legacy, modern)
        legacy, modern = with_outside_on_both(*with_mail_on_both(legacy, modern))
        if "calls" in legacy.channels:
            modern = with_the_same_client_error(legacy, modern, judgement.hidden)
        if (legacy.io_error or modern.io_error) and not is_one_side:
            self.have_met_io_errors.update(
                side for side, each in zip(SIDES, (legacy, modern), strict=True) if each.io_error
            )
            modern = comparable_after_an_io_error(
                legacy, modern, judgement.hidden, same_language=self._pairing.same_language
            )
        pairs = list(self._pairs(legacy, modern, judgement.hidden, is_one_side))
        if legacy.unanswered is not None and not is_one_side:
            pairs = up_to_the_unanswered(legacy, modern)
        left = less_empty_pages(pairs, self._selection, judgement.hidden) if self._selection else pairs
        if self._remainder and pairs and self._remainder.is_empty(left, inputs):
            judgement.hidden[NOTHING_LEFT] = 1
        is_journey = bool(self._operation.journey)
        if is_journey and forgery_in(inputs) and not is_one_side:
            are_alike = self._pairing.same_language and self._frameworks[0] == self._frameworks[1]
            pairs = of_a_forgery(pairs, legacy, modern, judgement.hidden, are_alike=are_alike)
        if not (unequal := [pair for pair in pairs if not _is_plainly_same(pair.legacy, pair.modern)]):
            return judgement
        typed = inputs.get("fields", {}) if is_journey else inputs
        runs_scripts = bool(self._operation.journey and self._operation.journey.browser)
        documents = document_comparison(
            self._frameworks,
            typed,
            is_journey=is_journey,
            runs_scripts=runs_scripts,
            selection=self._selection,
            used_ids=self._used_ids,
            page=modern.channels.get("url"),
        )
        comparison = ValueComparison(self._options, Types.IGNORED, documents, hidden=judgement.hidden)
        comparison.renamed_class = self._class_names
        for name, old, new, note in unequal:
            if name == "offers" and any(each.path[0] in _SHOWING_OFFERS for each in judgement.mismatches):
                continue  # The page shows it too, and says where.
            comparison.types = Types.RECORDED if legacy.is_recorded else Types.IGNORED
            comparison.python2_str = None
            if name in _VALUES_OF_A_CALL and self._types is Types.STRICT and not legacy.is_recorded:
                comparison.types = Types.RESHAPED if name == "result" and self._pairing.is_reshaped else Types.STRICT
                comparison.python2_str = None if modern.python2_str else legacy.python2_str
                if comparison.python2_str == "text result" and name != "result":
                    comparison.python2_str = "binary"
            if isinstance(old, Unshaped) and not is_one_side:
                raise BundleError(f"{old}\nThe inputs were {to_stored(inputs)!r:.400}")
            for mismatch in islice(comparison.mismatches((name,), old, new), MOST_MISMATCHES):
                mismatch.note = mismatch.note or note
                judgement.mismatches.append(mismatch)
        return judgement

    def _pairs(
        self, legacy: Trace, modern: Trace, hidden: Counter[ComparisonRule], is_one_side: bool
    ) -> Iterator[ChannelPair]:
        """What is to be compared. Whatever differs among the rest is counted in `hidden`."""
        if legacy.outcome is not modern.outcome and not endings.is_abend_against_error(legacy, modern, self._pairing):
            yield ChannelPair("outcome", str(legacy.outcome), str(modern.outcome))
            return
        if legacy.outcome.is_limit:
            # How far each had come is chance, unless both printed until the same limit stopped them.
            printed = [trace.channels.get("stdout", "") for trace in (legacy, modern)]
            if legacy.outcome is Outcome.FLOODED and "stdout" in self._channels:
                yield ChannelPair("stdout", *_common_lines(printed[0], printed[1]))
            return
        if legacy.is_recorded and not legacy.channels:
            return  # A step of a workflow's setup.
        channels, is_alike = self._channels, self._is_alike
        if legacy.is_recorded:
            channels = self._recorded_channels(legacy, modern)
            is_alike = is_alike and not (self._is_unbound and legacy.channels.keys() - modern.channels.keys())
        if is_alike:
            ending = endings.of_alike(legacy, modern, self._pairing)
            ending.settled |= self._superseded(channels, legacy, modern)
        else:
            ending = endings.of_unlike(legacy, modern, self._pairing, is_unbound=self._is_unbound)
        for each in dict.fromkeys(ending.hidden):
            hidden[each] += 1
        yield from ending.pairs
        if legacy.temporary_files or modern.temporary_files:
            example = Mismatch(("files",), list(legacy.temporary_files), list(modern.temporary_files))
            hidden[built_in("temporary-file", example)] = 1
        for name in CHANNELS:
            if name not in legacy.channels:
                continue
            if name in channels and name in modern.channels and name not in ending.settled:
                yield self._shaped(name, legacy, modern, hidden, is_one_side)
            elif name == "args" and not is_alike and not (legacy.failed or modern.failed):
                yield from self._changed_arguments(legacy, modern, is_one_side)
            elif not legacy.is_recorded and (rule := self._excuse(name, legacy, modern)):
                hidden[built_in(rule, Mismatch((name,), legacy.channels[name], modern.channels.get(name)))] = 1
        # No rule has been thought out for a channel that is not listed, so it counts as it stands.
        for name in sorted({*legacy.channels, *modern.channels} - _LISTED_CHANNELS):
            yield ChannelPair(name, legacy.channels.get(name), modern.channels.get(name))

    def _recorded_channels(self, legacy: Trace, modern: Trace) -> set[str]:
        channels = {name for name in legacy.channels if name in modern.channels and name != "stderr"}
        if not (channels or legacy.failed or modern.failed):
            raise self._operation.place.error(
                f"a recorded case has only {', '.join(legacy.channels)}, and the port gives "
                f"{', '.join(modern.channels)}. Record one of those, or reshape one side with `result`."
            )
        if legacy.channels.get("args") is None:
            channels.discard("args")
        return channels

    def _superseded(self, channels: set[str], legacy: Trace, modern: Trace) -> set[str]:
        """Under one binding, the channels that another speaks for."""
        has_failed = legacy.failed or modern.failed
        if "error" in channels and has_failed:
            return {"result"}
        if "status" in channels and "result" in channels:
            if not (self._pairing.is_reshaped or legacy.is_recorded):
                return {"result"}  # It is the body over again.
            if not has_failed:
                return {"body"}
            return {"result", "body"} if legacy.failed != modern.failed else {"result"}
        return set()

    def _excuse(self, name: str, legacy: Trace, modern: Trace) -> str | None:
        """The built-in rule by which a channel is left out, if that hides anything."""
        old, new = legacy.channels[name], modern.channels.get(name)
        if name == "stderr":
            return "stderr" if old != new else None
        if name not in ("result", *_MAY_LACK_A_COUNTERPART) or not old or old == new:
            return None
        if name == "result":
            is_lost = modern.failed and not legacy.failed and not self._is_alike
            return "result-of-a-failure" if is_lost else None
        if name == "stdout" and name in self._channels:
            return "kind-of-failure"
        if name == "body" and "status" in legacy.channels:
            return "body-of-a-result" if self._pairing.legacy.result else None
        return None if reads(self._pairing.legacy, name) else "no-counterpart"

    def _changed_arguments(self, legacy: Trace, modern: Trace, is_one_side: bool) -> Iterator[ChannelPair]:
        """Across languages an argument comes back in another form, so only one that the legacy side changed counts."""
        old, new = legacy.channels["args"], modern.channels.get("args")
        if not legacy.changed_args or reads(self._pairing.legacy, "args"):
            return
        changed = {position: old[position] for position in legacy.changed_args}
        places = dict(self._same_arguments or ())
        if is_one_side or self._same_arguments is None:
            places = {position: position for position in changed}
        given = dict(enumerate(new)) if isinstance(new, list) else {}
        partners = {position: given.get(places.get(position, -1)) for position in changed}
        yield ChannelPair("args", changed, partners, _CHANGED_ARGUMENT)

    def _shaped(
        self, name: str, legacy: Trace, modern: Trace, hidden: Counter[ComparisonRule], is_one_side: bool
    ) -> ChannelPair:
        old, new = legacy.channels[name], modern.channels[name]
        if legacy.is_recorded and self._has_fixed_width:
            old = as_fields(name, old)
        if name == "mail":
            return mail_pair(legacy, modern, hidden)
        if name == "headers":
            old, new = comparable_headers(
                legacy, modern, hidden, same_language=self._pairing.same_language, is_one_side=is_one_side
            )
            is_journey = bool(self._operation.journey)
            return ChannelPair(name, *framework_headers(self._frameworks, old, new, hidden, is_journey=is_journey))
        if name in ("redirects", "requests") and isinstance(old, list) and isinstance(new, list):
            if name == "redirects":
                old, new = with_redirect_headers(legacy, modern, hidden, same_language=self._pairing.same_language)
            return ChannelPair(name, old, comparable_redirects(self._frameworks, old, new, hidden, name))
        if name == "body" and "status" in modern.channels and not legacy.is_recorded:
            values = [trace.body_as_json for trace in (legacy, modern)]
            if None not in values:
                return ChannelPair("result", values[0], values[1])
        if name == "body" and legacy.is_recorded and isinstance(old, str) and isinstance(new, Html):
            return ChannelPair(name, Html(old), new)
        if name == "body" and legacy.is_recorded and modern.body_as_json is not None:
            with contextlib.suppress(ValueError, TypeError):
                return ChannelPair("result", parse_json(old), modern.body_as_json)
        if name == "files" and legacy.is_recorded and isinstance(old, dict):
            return ChannelPair(name, old, _as_far_as_recorded(old, new, hidden))
        if name == "calls" and isinstance(old, list):
            logged = [call for call in old if not (isinstance(call, dict) and call.get("program") in self._unlogged)]
            return ChannelPair(name, logged, new)
        if name == "args" and self._same_arguments is not None and not is_one_side:
            # An argument that the port leaves out of its reply is missing, and not excused.
            old, new = (each if isinstance(each, list) else [] for each in (old, new))
            shared = [(a, b) for a, b in self._same_arguments if a < len(old)]
            return ChannelPair(name, {a: old[a] for a, _ in shared}, {a: new[b] for a, b in shared if b < len(new)})
        if name == "exit" and legacy.outcome is Outcome.CRASHED:
            return ChannelPair(name, None, None)
        return ChannelPair(name, old, new)

    def _accept(self, judgement: Judgement, inputs: dict[str, Value], legacy: Trace) -> None:
        for acceptance in self._operation.accept:
            kept = [each for each in judgement.mismatches if acceptance.path and not acceptance.path.covers(each.path)]
            if len(kept) == len(judgement.mismatches):
                continue
            try:
                applies = acceptance.when is None or acceptance.when(legacy.scope(inputs))
            except EvaluationError as problem:
                if acceptance.reads_a_channel_other_than(legacy.channels):
                    continue
                raise BundleError(f"{problem}\nThe inputs were {to_stored(inputs)!r:.400}") from None
            if applies:
                example = next(each for each in judgement.mismatches if all(each is not other for other in kept))
                judgement.mismatches = kept
                judgement.hidden[accepting_rule(acceptance.keys)._replace(example=example)] = 1


def _is_plainly_same(old: Value, new: Value) -> bool:
    """Whether no rule could tell the two apart, or have anything to hide. Most channels of most cases are so."""
    kind = type(old)
    return kind is type(new) and (kind in (str, int, NoneType) or (kind is dict and not old)) and old == new


def _as_far_as_recorded(
    recorded: dict[str, Value], files: dict[str, Value], hidden: Counter[ComparisonRule]
) -> dict[str, Value]:
    """One who records a run seldom looks at /tmp, modes or empty folders. A record with none says nothing of them."""

    def is_seldom_recorded(name: str) -> bool:
        return name.startswith("/") or name.endswith(("/", " (mode)"))

    unrecorded = list(filter(is_seldom_recorded, files))
    if not unrecorded or any(map(is_seldom_recorded, recorded)):
        return files
    hidden[built_in("unrecorded-file", Mismatch(("files",), [], unrecorded))] = 1
    return {name: content for name, content in files.items() if name not in unrecorded}


def _common_lines(first: str | bytes, second: str | bytes) -> tuple[str, str]:
    """As many whole lines of each as both have, since the limit may cut a line or a character in two."""
    texts = [each.decode(errors="backslashreplace") if isinstance(each, bytes) else each for each in (first, second)]
    count = min(text.count("\n") for text in texts)
    if not count:
        length = max(min(map(len, texts)) - 16, 0)
        return texts[0][:length], texts[1][:length]
    old, new = ("\n".join(text.split("\n", count)[:count]) + "\n" for text in texts)
    return old, new


def _category(mismatches: list[Mismatch], legacy: Trace, modern: Trace) -> Category:
    fails_otherwise = any(each.path[0] in ("outcome", "error", "exit", "status") for each in mismatches)
    if modern.failure and (fails_otherwise or not legacy.failure):
        return "fatal" if modern.failure.is_fatal else "runtime"
    if legacy.outcome is not modern.outcome or (fails_otherwise and modern.is_server_error):
        return "runtime"
    return "feature" if any(each.missing for each in mismatches) else "content"
