"""Tells from a Python side's files how it may reach the outside world. A wrong yes costs only time."""

import re

from modernize.formats.entries import Entries

_ANY = re.compile(
    rb"random|uuid|secrets|url(?:lib|open)|http|requests|xmlrpc|subprocess|system|popen|commands|matplotlib|pylab"
    rb"|numpy|__import__|import_module"
)
_CHANCE = re.compile(rb"random|uuid|secrets|[Ff]aker|\.(?:sample|rvs)\(")
_FIGURES = re.compile(rb"\b(?:import|from)\s+(?:matplotlib|pylab|seaborn)\b")


def _names(signs: re.Pattern[bytes], source: Entries) -> bool:
    code = (entry.content for name, entry in source.items() if name.endswith((".py", ".pyw")) or "." not in name)
    return any(map(signs.search, code))


def may_reach_outside(source: Entries) -> bool:
    return _names(_ANY, source) or _names(_CHANCE, source)


def may_draw(source: Entries) -> bool:
    return _names(_CHANCE, source)


def makes_figures(source: Entries) -> bool:
    return _names(_FIGURES, source)
