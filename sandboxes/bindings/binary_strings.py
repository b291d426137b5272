"""Whether the `str` that a Python 2 function gives is binary data or text.

The value alone cannot tell, since packed bytes are readable now and then. So this looks at what the code does.
"""

import re
from collections import defaultdict
from functools import lru_cache

from modernize.formats.values import Value, encoded
from modernize.sandboxes.trees import Tree

_MAKES_BINARY = re.compile(
    r"""\b(?:pack|pack_into|compress|compressobj|digest|urandom|unhexlify|\w*b(?:16|32|64)decode|decodestring|a2b_\w+
    |bytearray|bytes|chr|tostring|tobytes|BytesIO|inet_aton|inet_pton|recv|encode|(?:c?[Pp]ickle|marshal)\.dumps)\b
    |\bbr?["']|["']rb["']|\\x[0-9a-fA-F]{2}|decode\(["'](?:hex|base64)""",
    re.VERBOSE,
)
_SPELLS_IT_AS_TEXT = re.compile(
    r"""\b(?:hexlify|b2a_\w+|\w*b(?:16|32|64)encode|encodestring)\(|\.encode\(["'](?:hex|base64)"""
)
_DEFINITION = re.compile(r"^(?:(?:def|class)\s+(\w+)|(\w+)\s*=).*(?:\n(?:[ \t)\]}].*)?$)*", re.MULTILINE)
_METHOD = re.compile(r"^([ \t]+)def\s+(?!__)(\w+).*(?:\n(?:\1[ \t)].*|[ \t]*)$)*", re.MULTILINE)
_COMMENT = re.compile(r"^\s*#.*|\s# .*|^\s*\"\"\"[\s\S]*?\"\"\"", re.MULTILINE)
_NAME = re.compile(r"\w+")


def makes_binary(code: Tree, call: str, *, is_given_binary: bool = False) -> bool:
    """Whether the target, or what it uses, has binary data and does not go on to spell it in hex or Base64."""
    definitions = _definitions(code)
    names = _NAME.findall(call.rpartition(":")[2])
    known, used = set(names), []
    for name in names:
        for text in definitions.get(name, ()):
            used.append(text)
            fresh = set(_NAME.findall(text)) - known
            known |= fresh
            names += fresh
    source = "\n".join(used)
    return (is_given_binary or bool(_MAKES_BINARY.search(source))) and not _SPELLS_IT_AS_TEXT.search(source)


def with_bytes_as_given(after: Value, given: Value) -> Value:
    """An argument after a call. Where it was given as bytes it still is, however readable they are."""
    if isinstance(given, bytes) and type(after) is str:
        return encoded(after)
    if type(after) is list and isinstance(given, list) and len(after) == len(given):
        return list(map(with_bytes_as_given, after, given))
    if type(after) is dict and isinstance(given, dict):
        return {key: with_bytes_as_given(item, given.get(key)) for key, item in after.items()}
    return after


@lru_cache(maxsize=4)
def _definitions(code: Tree) -> dict[str, list[str]]:
    """The text of each function, method, class and constant, by its name. A class is without its named methods."""
    definitions = defaultdict(list)
    for file, is_folder in code.names.items():
        if is_folder or not file.endswith(".py") or file.startswith("vendor/"):
            continue
        source = _COMMENT.sub("", code.read(file).decode("latin-1").replace("\r\n", "\n"))
        for found in _DEFINITION.finditer(source):
            text = found[0]
            if text.startswith("class"):
                for method in _METHOD.finditer(text):
                    definitions[method[2]].append(method[0])
                text = _METHOD.sub("", text)
            definitions[found[1] or found[2]].append(text)
    return definitions
