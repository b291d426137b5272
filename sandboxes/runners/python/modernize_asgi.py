"""Starts an ASGI application, passes it one request and shuts it down. Python 3 only."""

from __future__ import annotations

import asyncio
import inspect
import re
from typing import Any, Dict

Message = Dict[str, Any]
VERSIONS = {"version": "3.0", "spec_version": "2.4"}


def speaks_asgi(application: Any) -> bool:
    return any(map(inspect.iscoroutinefunction, (application, type(application).__call__)))


def call(application: Any, request: Message, response: Message) -> None:
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    try:
        loop.run_until_complete(_within_lifespan(application, request, response))
    finally:
        loop.close()


async def _within_lifespan(application: Any, request: Message, response: Message) -> None:
    state: Message = {}
    events: asyncio.Queue[Message] = asyncio.Queue()
    answers: asyncio.Queue[Message] = asyncio.Queue()

    async def lifespan() -> None:
        try:
            await application({"type": "lifespan", "asgi": VERSIONS, "state": state}, events.get, answers.put)
        except Exception:  # The specification lets an application refuse the lifespan protocol in this way.
            pass
        finally:
            answers.put_nowait({"type": "lifespan.ended"})

    task = asyncio.ensure_future(lifespan())
    events.put_nowait({"type": "lifespan.startup"})
    started = await answers.get()
    if started["type"] == "lifespan.startup.failed":
        raise RuntimeError("the application did not start: " + started.get("message", "").strip().rpartition("\n")[2])
    try:
        await _exchange(application, request, response, state)
    finally:
        events.put_nowait({"type": "lifespan.shutdown"})
        if not task.done():
            await answers.get()


def _checked(headers: Any) -> list[tuple[bytes, bytes]]:
    """Raises for what the specification forbids, as a server does."""
    pairs = [(name, value) for name, value in headers]
    for pair in pairs:
        if not all(isinstance(each, (bytes, bytearray)) for each in pair):
            raise TypeError(f"a header's name and value must be bytes, not {pair!r}")
        if re.search(rb"[\r\n\0]", b"".join(pair)):
            raise ValueError(f"a header must be one line, not {pair!r}")
    return [(bytes(name), bytes(value)) for name, value in pairs]


async def _exchange(application: Any, request: Message, response: Message, state: Message) -> None:
    incoming: asyncio.Queue[Message] = asyncio.Queue()
    incoming.put_nowait({"type": "http.request", "body": request["body"], "more_body": False})

    async def send(message: Message) -> None:
        if message["type"] == "http.response.start":
            response.update(status=message["status"], headers=_checked(message.get("headers", [])))
        elif message["type"] == "http.response.body":
            response["chunks"].append(bytes(message.get("body", b"")))
            if not message.get("more_body"):
                incoming.put_nowait({"type": "http.disconnect"})

    scope = {
        "type": "http",
        "asgi": VERSIONS,
        "http_version": "1.1",
        "method": request["method"],
        "scheme": "http",
        "path": request["path"].decode("utf-8", "replace"),
        "raw_path": request["raw_path"],
        "root_path": "",
        "query_string": request["query"],
        "headers": request["headers"],
        "client": ("127.0.0.1", 50000),
        "server": ("localhost", 80),
        "state": dict(state),
    }
    await application(scope, incoming.get, send)
