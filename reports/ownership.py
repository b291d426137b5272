"""Tells a report that modernize wrote from a user's file of the same name. It goes by what the file holds."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from modernize.formats.errors import BundleError
from modernize.formats.user_files import OWN_FOLDER

SIGNATURE = "<!-- Written by modernize -->"
"""Ends summary.md, whose wording would not tell it from a person's."""

_PAGE = r"<title>[^<]* · modernize</title>"
_SUMMARY = r"\A## (✅|❌|⚠️) \w+(: `.*`\n[\s\S]*\n<sub>Seed |\n\n[\s\S]*\n\| Bundle \| Outcome \| New findings )"
_PATTERNS = {
    "report.html": _PAGE,
    "index.html": _PAGE,
    "junit.xml": r'\A(<\?xml[^>]*>\s*)?<testsuites [^>]*\bname="modernize"',
    "report.sarif": r'"driver":\s*\{\s*"name":\s*"modernize"',
    "summary.md": f"{SIGNATURE}|{_SUMMARY}",
}
_KEYS = {
    "report.json": {"version", "verdict", "seed", "cases", "ber"},
    "replay.json": {"version", "verdict", "steps", "differences"},
    "audit.json": {"version", "verdict", "planted", "caught"},
    "portfolio.json": {"version", "outcome", "settings", "bundles"},
}


def may_replace(file: Path) -> bool:
    """Whether nothing of a user's would be lost."""
    if not os.path.lexists(file):
        return True
    if not file.is_file():
        return False
    if file.absolute().parent.name == OWN_FOLDER:
        return True
    try:
        text = file.read_text("utf-8-sig")
        if text and file.name in _KEYS:
            stored = json.loads(text)
            return isinstance(stored, dict) and stored.keys() >= _KEYS[file.name]
    except (OSError, ValueError, RecursionError):
        return False
    return not text or re.search(_PATTERNS[file.name], text) is not None


def require_own(folder: Path, names: Iterable[str]) -> None:
    if others := [name for name in names if not may_replace(folder / name)]:
        raise BundleError(
            f"{folder} holds {', '.join(others)}, which modernize did not write and would replace. "
            f"Give another folder with --out, or move {'them' if others[1:] else 'it'} away."
        )
