"""What a newer PHP has dropped or reads differently, so that the same text is not the same code."""

import re

from modernize.languages.interfaces.pieces import Piece, Upgrade
from modernize.languages.php.interfaces.versions import DIALECTS

_NEWEST = (9, 0)
"""`php8` may be any version of PHP 8."""
_CHANGES = (
    ((5, 4), r"session_(?:register|unregister|is_registered)|import_request_variables|sqlite_\w+", ""),
    ((5, 4), r"html(?:specialchars|entities|_entity_decode)", r"\$HTTP_[A-Z]+_VARS|(?:break|continue) \$"),
    ((7, 0), r"m[sy]sql_\w+|eregi?(?:_replace)?|spliti?|sql_regcase|call_user_method\w*", r"= & new\b"),
    ((7, 0), r"set_magic_quotes_runtime", r"\$ \$\w+ \[|-> \$\w+ \["),
    ((7, 1), r"mt_srand|srand", ""),
    ((7, 2), r"mcrypt_\w+", ""),
    ((8, 0), r"each|create_function|money_format|get_magic_quotes_\w+|ezmlm_hash|hebrevc|fgetss", r"\$\w+ \{"),
    ((8, 0), r"convert_cyr_string|restore_include_path", r"\$php_errormsg|[=!]= (?:0|'')(?!\S)"),
    ((8, 1), r"html(?:specialchars|entities|_entity_decode)", ""),
)
"""A version, the functions that it dropped or changed, and other code of which it did."""


def outdated_in(piece: Piece, upgrade: Upgrade) -> set[str]:
    if upgrade.new not in DIALECTS:
        return set()
    old = DIALECTS[upgrade.old].version
    new = _NEWEST if upgrade.new == "php8" else DIALECTS[upgrade.new].version
    found: set[str] = set()
    for version, functions, other in _CHANGES:
        if old < version <= new:
            call = rf"(?<!-> )(?<!:: )(?<!function )(?<!new )(?<!\S)\\?({functions}) \("
            found.update(re.findall(call, piece.tokens))
            found.update(each.replace(" ", "") for each in re.findall(other, piece.tokens) if each)
    found.difference_update(upgrade.functions)
    kind, owner, name = piece.key
    is_old_constructor = upgrade.new == "php8" and kind == "method" and name == owner
    if is_old_constructor and not any(key[1:] == (owner, "__construct") for key in upgrade.added):
        found.add(f"function {piece.name}")
    return found
