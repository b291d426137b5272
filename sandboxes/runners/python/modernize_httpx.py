"""Records the requests of httpx, which does not use http.client, and answers them from the case. Python 3 only."""

from __future__ import annotations

import contextlib
from typing import Any

import modernize_outside as outside


def hook_httpx(httpx: Any) -> None:
    http = outside.part("http")
    if not hasattr(getattr(httpx, "HTTPTransport", None), "handle_request"):
        return
    send, send_later = httpx.HTTPTransport.handle_request, httpx.AsyncHTTPTransport.handle_async_request

    def response_to(request: Any) -> Any:
        headers = [(name.decode("latin-1").lower(), text.decode("latin-1")) for name, text in request.headers.raw]
        url = request.url
        spelled = f"{url.scheme}://{url.netloc.decode()}{url.raw_path.decode()}"
        reply = http.answer(request.method, spelled, headers, request.content)
        if reply["status"] == "timeout":
            raise httpx.ConnectTimeout("timed out", request=request)
        if not isinstance(reply["status"], int):
            raise httpx.ConnectError("[Errno 111] Connection refused", request=request)
        pairs = list(map(tuple, reply["headers"]))
        return httpx.Response(reply["status"], headers=pairs, stream=httpx.ByteStream(reply["body"]))

    def handle_request(self: Any, request: Any) -> Any:
        request.read()
        if http.LOOPBACK.match(request.url.host):
            with contextlib.suppress(httpx.ConnectError):
                return send(self, request)
        return response_to(request)

    async def handle_async_request(self: Any, request: Any) -> Any:
        await request.aread()
        if http.LOOPBACK.match(request.url.host):
            with contextlib.suppress(httpx.ConnectError):
                return await send_later(self, request)
        return response_to(request)

    httpx.HTTPTransport.handle_request = handle_request
    httpx.AsyncHTTPTransport.handle_async_request = handle_async_request
