"""Which language each `runtime` of the manifest runs."""

import pkgutil
import string
from functools import cache
from typing import Any

from modernize.languages.language import UNKNOWN, Language

_LANGUAGES = {
    "gnucobol": "modernize.languages.cobol.language:Cobol",
    "python": "modernize.languages.python.language:Python",
    "php": "modernize.languages.php.language:Php",
    "node": "modernize.languages.node.language:JavaScript",
    "java": "modernize.languages.java.language:Java",
}
"""By name, so that a run loads only those that it uses."""


def family_of(runtime: str) -> str:
    """A runtime's name without its version."""
    return runtime.rstrip(string.digits + ".")


def language_of(runtime: str) -> Language[Any]:
    """The same object for every runtime of one language."""
    return UNKNOWN if runtime == "none" else _loaded(family_of(runtime))


def all_languages() -> list[Language[Any]]:
    return list(map(_loaded, _LANGUAGES))


def in_words(languages: list[Language[Any]], conjunction: str = "and") -> str:
    """Such as "COBOL, Python and PHP"."""
    *others, last = (each.name for each in languages)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


@cache
def _loaded(family: str) -> Language[Any]:
    language: Language[Any] = pkgutil.resolve_name(_LANGUAGES[family])()
    return language
