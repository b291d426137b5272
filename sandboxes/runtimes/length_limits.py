"""The limits of a runtime that a long list or text can meet, though no line of the code names them."""

import re
from collections.abc import Iterable, Iterator

from modernize.formats.bindings import Binding
from modernize.formats.manifest import SideKeys
from modernize.languages.sizes import Size

_OF_A_PHP_REQUEST = {"max_input_vars": 1000, "max_file_uploads": 20}
"""With their defaults."""
_PYTHON_FRAMES = 1100
"""Its limit is 1,000. This is far enough past that for it not to matter how many frames a host has beneath the code."""
_CALLS_ITSELF = re.compile(
    r"^([ \t]*)def (\w+)\(.*\n(?:(?:\1[ \t].*)?\n){0,80}?\1[ \t].*(?<![\w.])(?:self\.)?\2\(", re.MULTILINE
)


def length_limits(keys: SideKeys, binding: Binding) -> Iterator[Size]:
    if keys.runtime.startswith("php") and (binding.form or binding.query):
        for name, default in _OF_A_PHP_REQUEST.items():
            setting = keys.ini.get(name, "")
            # PHP keeps one variable more than max_input_vars says.
            yield Size((int(setting) if setting.isdecimal() else default) + 1)


def recursion_limits(keys: SideKeys, sources: Iterable[str]) -> Iterator[Size]:
    if keys.runtime.startswith("python") and any(map(_CALLS_ITSELF.search, sources)):
        yield Size(_PYTHON_FRAMES)
