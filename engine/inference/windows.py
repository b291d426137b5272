"""A journey for each program that opens a window."""

from modernize.languages.interfaces.draft import Draft, Table, unused
from modernize.languages.interfaces.interfaces import Interfaces
from modernize.languages.interfaces.scripts import paired_scripts

_WINDOW_NAME = "window"


def add_window_journeys(draft: Draft, own: Interfaces, port: Interfaces | None) -> bool:
    """Whether there is any."""
    theirs = Interfaces(port.keys, scripts=port.windows) if port else None
    pairs = paired_scripts(own.windows, theirs, draft) if own.windows else []
    for script, partner in pairs:
        journeys = draft.tables.setdefault("journeys", {})
        keys: Table = {"program": script.file}
        if partner and partner.file != script.file:
            keys = {"legacy": keys, "modern": {"program": partner.file}}
        taken = {*journeys, *draft.tables.get("operations", ()), *draft.tables.get("workflows", ())}
        journeys[unused(_WINDOW_NAME, taken)] = keys
    return bool(pairs)
