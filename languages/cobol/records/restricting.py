"""Keeps the domain of a field to some values of a code that lies in it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from modernize.formats.domains import NULL, Choice, Domain, Either, Scale, Strings
from modernize.formats.values import Value
from modernize.languages.cobol.members import Span
from modernize.languages.cobol.records.codes import Code, CodeValue


def restricted(domain: Domain, field: Span, code: Code, values: Sequence[CodeValue]) -> Domain | None:
    """None if the field has no such value."""
    texts = [text for value in values for text in code.alike[value]]
    if field == code.span:
        options = [_only(domain, texts), _without(domain, code.named) if None in values else None]
    elif isinstance(domain, Strings):
        options = _in_a_longer_text(domain, code.span.start - field.start, code, texts, has_others=None in values)
    else:
        return None
    found = [option for option in options if option]
    return Either(found) if found[1:] else next(iter(found), None)


def _as_values(domain: Domain, texts: Sequence[str]) -> list[Value]:
    spellings = [*texts, *(int(text) for text in texts if text.isdigit())]
    return [value for value in spellings if domain.holds(value)]


def _only(domain: Domain, texts: Sequence[str]) -> Domain | None:
    return Choice(values) if (values := _as_values(domain, texts)) else None


def _without(domain: Domain, texts: Sequence[str]) -> Domain | None:
    named = _as_values(domain, texts)
    match domain:
        case _ if not named:
            return domain
        case Choice(values):
            return Choice(left) if (left := [value for value in values if value not in named]) else None
        case Either(options):
            kept = [own for option in options if option is not NULL and (own := _without(option, texts))]
            return Either(kept) if kept else None
        case Scale(low=int(low), high=int(high)):
            ends = [low - 1, *sorted(named), high + 1]
            runs = [replace(domain, low=a + 1, high=b - 1) for a, b in pairwise(ends) if b - a > 1]
            return Either(runs) if runs else None
        case Strings():
            return _not_matching(domain, "(?:" + "|".join(map(re.escape, named)) + ")$")
    return None


def _not_matching(domain: Strings, start: str) -> Strings:
    own = domain.pattern.pattern if domain.pattern else f"[ -~]{{0,{domain.longest}}}"
    return replace(domain, pattern=re.compile(f"(?!{start})(?:{own})"))


def _in_a_longer_text(
    domain: Strings, before: int, code: Code, texts: Sequence[str], *, has_others: bool
) -> list[Domain | None]:
    def starts(own: Sequence[str]) -> tuple[str, str]:
        """With more text after the code, and with none."""
        padded = "|".join(re.escape(text.ljust(code.span.length)) for text in own)
        return f"[ -~]{{{before}}}(?:{padded})", f"[ -~]{{{before}}}(?:{'|'.join(map(re.escape, own))})"

    options: list[Domain | None] = []
    if texts and not domain.pattern:
        followed, last = starts(texts)
        after = (domain.longest or 0) - before - code.span.length
        options.append(replace(domain, pattern=re.compile(f"{followed}[ -~]{{0,{after}}}|{last}")))
    if has_others:
        followed, last = starts(code.named)
        options.append(_not_matching(domain, f"{followed}|{last}$"))
    return options
