"""The tokens that guard a form against requests from other sites, and how a step of a journey spoils one."""

import re
from collections.abc import Mapping

from modernize.formats.values import Value

TOKEN_NAME = re.compile(r"csrf|xsrf|nonce|token(?!s)|sesskey|form_?key", re.IGNORECASE)

TOKEN_FIELD = "(token)"
"""Among the fields of a step, it has the offer taken up as a page of another site would."""
FORGERIES = ("missing", "wrong")


def forgery_in(inputs: Mapping[str, Value]) -> str | None:
    fields = inputs.get("fields")
    return fields[TOKEN_FIELD] if isinstance(fields, dict) and fields.get(TOKEN_FIELD) in FORGERIES else None


def without_forgery(inputs: Mapping[str, Value]) -> dict[str, Value]:
    """The step's real fields."""
    fields = inputs.get("fields", {})
    return {name: each for name, each in fields.items() if name != TOKEN_FIELD or each not in FORGERIES}


def wrong(token: str) -> str:
    """It has the same length and alphabet, so only a real check refuses it."""
    return re.sub(r"[^\W_]", lambda found: "2" if found[0] == "1" else "1", token)
