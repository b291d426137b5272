"""The DevTools protocol as Chromium speaks it on its pipes: JSON messages, each ended by a NUL."""

import json
from typing import Any, NamedTuple

Fields = dict[str, Any]


class Exchange(NamedTuple):
    """One job for the browser's host. Its reply is all that the browser says until it is at rest."""

    messages: bytes
    awaits_a_message: bool
    """Rest alone does not end it."""


class DevTools:
    """One case's side of the conversation. It sends nothing itself."""

    def __init__(self) -> None:
        self.session: str | None = None
        """Of the tab, once there is one. Commands then go to it."""
        self.replies: dict[int, Fields] = {}
        """By the command's number. That of one which failed has only `error`."""
        self._unsent: list[bytes] = []
        self._latest = 0

    @property
    def has_unsent(self) -> bool:
        return bool(self._unsent)

    def post(self, method: str, /, **params: object) -> int:
        self._latest += 1
        message = {"id": self._latest, "method": method, "params": params}
        self._unsent.append(
            json.dumps(message | ({"sessionId": self.session} if self.session else {})).encode() + b"\0"
        )
        return self._latest

    def next_exchange(self, *, awaits_a_message: bool) -> Exchange:
        messages, self._unsent = b"".join(self._unsent), []
        return Exchange(messages, awaits_a_message)

    def take(self, said: bytes) -> list[tuple[str, Fields]]:
        """Keeps the replies, and gives the events. What is malformed, or of an earlier case's tab, is dropped."""
        events = []
        for text in said.split(b"\0"):
            try:
                message = json.loads(text.decode(errors="replace"))
            except (ValueError, RecursionError):
                continue
            if not isinstance(message, dict) or message.get("sessionId") != self.session:
                continue
            match message:
                case {"id": int(number), "result": dict(result)}:
                    self.replies[number] = result
                case {"id": int(number)}:
                    self.replies[number] = {"error": message.get("error")}
                case {"method": str(method), "params": dict(params)}:
                    events.append((method, params))
        return events
