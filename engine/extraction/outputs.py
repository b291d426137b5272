"""The outputs that a rule may speak of: those that a faithful port must also have."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from modernize.formats.bundle import Bundle
from modernize.formats.trace import CHANNELS
from modernize.languages.registry import language_of
from modernize.languages.symbolic.analysis import Given, SymbolicRun
from modernize.languages.symbolic.inputs import count_of, member, path_to
from modernize.languages.symbolic.manifest_terms import expression_term
from modernize.languages.symbolic.terms import MAX_SPREAD, Term, const, spread, unknown
from modernize.oracles.channels import Pairing

MAX_OUTPUTS, MAX_LISTED, MAX_NESTING = 20_000, 12, 8
"""Outputs in all, items of one list, and levels. Tables within tables multiply, and each part is a term to search."""

_NOT_TEXT = re.compile(r"\A[^<>]*>|<(script|style|!--).*|<[^>]*>?|&#?\w*;?", re.DOTALL | re.IGNORECASE)
_WORDS = re.compile(r"[A-Za-z0-9](?: ?[-A-Za-z0-9,.:!?%])*")


@dataclass(frozen=True, eq=False)
class Output:
    """A part of the trace: the expression that reads it, and its value as a term over the inputs."""

    source: str
    term: Term
    is_piece: bool = False
    """The term is some of the text that `source` reads."""
    is_html: bool = False


def words_of_html(html: str) -> str:
    """Its longest run of plain words, which any way of writing the same document keeps as it is."""
    runs = [] if '="' in _NOT_TEXT.sub("", html) else _WORDS.findall(_NOT_TEXT.sub("\n", html))
    return max((run for run in runs if re.search("[A-Za-z]{3}", run)), key=len, default="")


def channel_source(name: str, given: Given) -> str:
    return f"trace.{name}" if name in given.inputs else name


def shared_channels(bundle: Bundle, given: Given) -> set[str]:
    """With no modern side, a port is taken to keep the binding, and its language if that is usual."""
    legacy, modern = given.binding, given.operation.bindings.get("modern")
    languages = {language_of(side.runtime) for side in bundle.sides.values()}
    is_one_language = len(languages) == 1 if modern else any(each.is_ported_to_itself for each in languages)
    return {"result", *Pairing(legacy, modern or legacy, is_one_language).channels()} - {
        "db",
        "calls",
        "figures",
        "mail",
    }


def outputs_of(bundle: Bundle, given: Given, run: SymbolicRun) -> list[Output]:
    channels, shared = dict(run.channels), shared_channels(bundle, given)
    if reshaping := given.binding.keys.result:
        channels["result"] = expression_term(reshaping, {**channels, **given.inputs})
    outputs = [
        output
        for name in CHANNELS
        if name in channels and name in shared
        for output in _parts(channel_source(name, given), channels[name], MAX_NESTING)
    ]
    printed_on = "body" if given.binding.kind in ("http", "view") else "stdout"
    compare = given.operation.keys.compare
    has_selectors = bool(given.operation.ignored_elements or given.operation.only)
    if printed_on in shared and compare.text == "exact" and not compare.mask:
        source = channel_source(printed_on, given)
        outputs += [Output(source, piece, is_piece=True, is_html=printed_on == "body") for piece in run.printed]
    unordered = [each.source.rpartition(" by ")[0] if each.parts else each.source for each in given.operation.unordered]
    paths = [*(each.source for each in given.operation.ignore), *unordered, *compare.tolerance]
    paths += ["body"] * has_selectors
    paths += [accepted.path for accepted in given.operation.keys.accept if accepted.path]
    loose = [_keys(path) for path in paths]
    return [
        output
        for output in outputs[:MAX_OUTPUTS]
        if not any(_overlap(_keys(output.source), keys) for keys in loose)
        and not (output.term.kind in ("text", "any") and (compare.mask or compare.text != "exact"))
    ]


def _keys(path: str) -> list[str]:
    return re.findall(r"[^][.'\"()]+", path.removeprefix("len(").removeprefix("trace.").lower())


def _overlap(keys: list[str], pattern: list[str]) -> bool:
    return all(wanted in ("*", key) for key, wanted in zip(keys, pattern, strict=False))


def _alternatives(term: Term) -> list[Term]:
    found = {term: None}
    queue = [term]
    for part in queue:
        if part.op == "ite" and part.kind in ("any", "list", "record") and len(found) < MAX_SPREAD:
            queue += [each for each in part.args[1:] if each not in found]
            found |= dict.fromkeys(part.args[1:])
    return queue


def _parts(source: str, term: Term, depth: int) -> Iterator[Output]:
    if term.op == "sized":
        yield Output(f"len({source})", term.args[0])
        term = term.args[1]
    shapes = [part for part in _alternatives(term) if part.op in ("list", "record")]
    if not shapes:
        if not term.is_constant:
            yield Output(source, term)
        return
    if term.op == "ite":
        yield Output(source, spread(lambda part: unknown() if part.kind in ("list", "record") else part, term))
        if all(shape.op == "list" for shape in shapes):
            yield Output(f"len({source})", count_of(term))
    if term.op == "record":
        members = dict(zip(term.detail, term.args, strict=True))
    else:
        keys = (shape.detail if shape.op == "record" else range(min(shape.detail, MAX_LISTED)) for shape in shapes)
        members = {key: member(term, const(key)) for key in dict.fromkeys(key for own in keys for key in own)}
    if depth:
        for key, part in members.items():
            yield from _parts(path_to(source, key), part, depth - 1)
