"""Signs that code cannot run on Python 3, as opposed to code that could be for either."""

import re

from modernize.languages.code import Root
from modernize.languages.python.syntax import parse

_ONLY_IN_2 = re.compile(
    r"^[^#\n]*?(?:(?<![\w.])(?<!def )(?:xrange|raw_input|unicode|unichr)|\.(?:has_key|iter(?:items|values|keys)))\("
    r"|^(?:import|from) (?:urllib2|urlparse|cPickle|c?StringIO|ConfigParser|Tkinter|Queue|httplib)\b",
    re.MULTILINE,
)
_PROVIDES_FOR_3 = re.compile(r"\b(?:six|version_info|PY[23]|NameError|xrange *=|unicode *=|def iteritems)(?!\w)")
_PINS_2 = re.compile(r"""^(?:python-|python_version\s*=\s*["'])?2\.\d""", re.MULTILINE)


def needs_python_2(root: Root) -> bool:
    if any(_PINS_2.search(root.text(file)) for file in (".python-version", "runtime.txt", "Pipfile")):
        return True
    try:
        for file in root.files:
            parse(root.entries[file].content)
    except SyntaxError:
        return True
    return bool(_ONLY_IN_2.search(root.source)) and not _PROVIDES_FOR_3.search(root.source)
