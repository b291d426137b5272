"""Patterns for texts that code decodes: JSON, Base64, a date in some format. Free text would never get past that."""

import json
import re

from modernize.languages.interfaces.draft import Table

NUMBER_LIKE = r" ?[-+]?([0-9]{1,20}|[0-9]{0,6}\.[0-9]{0,4}|[0-9]{1,3}[eE][-+]?[0-9]{1,2}|0[xX][0-9a-fA-F]{1,8}) ?"
"""Languages, and their versions, disagree on which of these are numbers."""
HEXADECIMAL = "([0-9a-fA-F]{2}){1,8}"
_QUERY = r"[a-z]{1,4}=[A-Za-z0-9+]{0,6}(%[2-7][0-9A-F])?([&;][a-z]{1,4}(=[A-Za-z0-9]{0,6})?){0,3}"
_SERIALIZED = r'(N;|b:[01];|i:-?[0-9]{1,10};|d:[0-9]{1,4}\.[0-9]{1,3};|s:3:"[a-z]{3}";)'

OF_DECODERS = {
    name: pattern
    for names, pattern in (
        ("b64decode urlsafe_b64decode decodestring base64_decode", "([A-Za-z0-9]{4}){1,5}([A-Za-z0-9]{3}=)?"),
        ("hexdec hex2bin fromhex unhexlify a2b_hex", HEXADECIMAL),
        ("octdec", "[0-7]{1,8}"),
        ("bindec", "[01]{1,16}"),
        ("UUID", "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
        ("inet_aton ip2long ip_address", r"[0-9]{1,3}(\.[0-9]{1,3}){3}"),
        ("parse_qs parse_qsl parse_str", _QUERY),
        ("unquote unquote_plus urldecode rawurldecode", "([A-Za-z0-9+]|%[2-7][0-9A-F]|%C3%A9){1,10}"),
        (
            "urlparse urlsplit parse_url",
            rf"(https?://[a-z]{{1,8}}\.example(:[0-9]{{1,5}})?)?(/[a-z.]{{0,6}}){{0,3}}(\?{_QUERY})?",
        ),
        ("unserialize", rf'{_SERIALIZED}|a:1:\{{(i:0|s:1:"[a-z]");{_SERIALIZED}\}}'),
    )
    for name in names.split()
}
"""By the name of the function, whose first argument is the text."""

_OF_DIRECTIVES = {
    "Y": "(19[6-9][0-9]|20[0-4][0-9])",
    "y": "[0-9]{2}",
    "m": "(0[1-9]|1[0-2])",
    "d": "(0[1-9]|[12][0-9]|3[01])",
    "j": "[0-3][0-9]{2}",
    "H": "([01][0-9]|2[0-3])",
    "I": "(0[1-9]|1[0-2])",
    "M": "[0-5][0-9]",
    "S": "[0-5][0-9]",
    "f": "[0-9]{1,6}",
    "p": "[AP]M",
    "b": "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)",
    "B": "(January|February|March|April|May|June|July|August|September|October|November|December)",
    "a": "(Mon|Tue|Wed|Thu|Fri|Sat|Sun)",
    "z": "[-+]0[0-9][03]0",
    "%": "%",
}
_DEEPEST_JSON = 4
"""A list spells its item twice, so the pattern doubles with each level."""


def escaped(text: str) -> str:
    """Only what has to be, so that the pattern reads well."""
    return re.sub(r"[][\\.^$*+?{}|()]", r"\\\g<0>", text).replace("\t", r"\t")


def date_pattern(layout: str) -> str | None:
    """For a format of `strptime`. None if it has a directive that is not known here."""
    pieces = re.split("%(.)", layout)
    if not all(directive in _OF_DIRECTIVES for directive in pieces[1::2]):
        return None
    return "".join(_OF_DIRECTIVES[piece] if n % 2 else escaped(piece) for n, piece in enumerate(pieces))


def number_pattern(schema: Table) -> str:
    """The spellings of the numbers with as many digits as its maximum has."""
    digits = len(str(int(schema["maximum"])))
    sign = "-?" if schema["minimum"] < 0 else ""
    fraction = "" if schema["type"] == "integer" else r"(\.[0-9]{1,2})?"
    return f"{sign}(0|[1-9][0-9]{{0,{digits - 1}}}){fraction}"


def json_pattern(schema: Table, depth: int = _DEEPEST_JSON) -> str:
    """JSON texts whose values are much like those of a guessed schema."""
    options = [json_pattern(option, depth) for option in schema.get("anyOf", ())]
    options += [escaped(json.dumps(value, default=str)) for value in schema.get("enum", ())]
    options = list(dict.fromkeys(options)) or [_json_of_type(schema, depth)]
    if schema.get("nullable"):
        options.append("null")
    return f"({'|'.join(options)})" if options[1:] else options[0]


def _json_of_type(schema: Table, depth: int) -> str:
    match schema.get("type"):
        case "object" if depth:
            fields = schema["properties"].items()
            pairs = (f"{escaped(json.dumps(key))}: {json_pattern(each, depth - 1)}" for key, each in fields)
            return rf"\{{{', '.join(pairs)}\}}"
        case "array" if depth:
            item = json_pattern(schema["items"], depth - 1)
            return rf"\[({item}(, {item}){{0,4}})?\]"
        case "integer" | "decimal" | "number":
            return number_pattern(schema)
        case "boolean":
            return "(false|true)"
        case "date":
            return '"20[0-3][0-9]-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9])"'
    return r'"([ !#-\[\]-~é]|\\["n]){0,12}"'
