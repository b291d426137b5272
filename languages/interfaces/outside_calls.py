"""The HTTP requests and the programs that Python code calls, and what it takes their replies to be."""

import re
from dataclasses import dataclass, field
from typing import Literal

from modernize.languages.interfaces.library import LibraryCall
from modernize.languages.interfaces.shapes import Shape

_VERBS = ("get", "post", "put", "patch", "delete", "head", "request", "stream", "open")
_CLIENT = re.compile(r"(?i)(?:^|\.)_?(?:requests|httpx|\w*session|\w*client|http|\w*opener)$")
_MAKES_A_CLIENT = ("Session", "session", "Client", "AsyncClient", "PoolManager", "build_opener")
_GIVES_A_PROCESS = re.compile(r"(?:subprocess|sp)\.(?:run|call)|os\.(?:system|popen)|(?:\w+\.)?(?:Popen|check_call)")
_GIVES_OUTPUT = re.compile(r"(?:\w+\.)?(?:check_output|get(?:status)?output)")
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-+ #0]*\d*(?:\.\d+)?[sdrifg]|\{[^{}]*\}")


@dataclass(eq=False)
class OutsideCall:
    """All the calls of one URL or one program."""

    kind: Literal["http", "command"]
    target: str
    """With `*` for what is not known before the code runs."""
    reply: Shape = field(default_factory=lambda: Shape(is_input=True, uses={"text"}))
    is_read: bool = False
    """The code can get at the reply. A program that it only runs prints straight to the terminal."""


def _spelled(text: Shape) -> str:
    if isinstance(text.constant, str):
        return text.constant
    if text.segments:
        return "".join(_spelled(each) for each in text.segments)
    return _PLACEHOLDER.sub("*", text.outline).replace("?", "*") or "*"


class OutsideCalls:
    """Follows requests and processes during one walk through the code."""

    def __init__(self) -> None:
        self.found: dict[tuple[str, str], OutsideCall] = {}
        self._replies: dict[Shape, Shape] = {}
        """For each response, process or pipe, the text that reading it gives."""
        self._clients: dict[Shape, str] = {}
        """Each with what goes in front of its URLs."""
        self._urls: dict[Shape, str] = {}
        """Of each `Request`, and of each connection's latest request."""

    def call(self, callee: str, receiver: Shape | None, call: LibraryCall) -> Shape | None:
        """`callee` is the dotted name as it is written, if there is one. `call` does not have the receiver."""
        name, first = call.name, call.argument(0, "url")
        if receiver and receiver in self._replies:
            return self._read(name, self._replies[receiver], receiver)
        if first in self._replies and name in ("load", "closing", "TextIOWrapper"):
            return self._replies[first].decoded() if name == "load" else first
        if name == "format" and receiver and str(receiver.constant).startswith("http"):
            for each in (*call.arguments, *call.named.values()):
                each.used_as("shown")
            return Shape(declared="string", outline=receiver.constant)
        if _GIVES_A_PROCESS.fullmatch(callee) or _GIVES_OUTPUT.fullmatch(callee):
            return self._process(name, call.argument(0, "args"))
        return self._request(callee, receiver, call)

    def _request(self, callee: str, receiver: Shape | None, call: LibraryCall) -> Shape | None:
        name, first, made = call.name, call.argument(0, "url"), Shape()
        url = call.argument(1, "url") if name in ("request", "putrequest", "stream") else first
        spelled = self._urls.get(url) or _spelled(url)
        if name in ("HTTPConnection", "HTTPSConnection"):
            self._clients[made] = f"{name.removesuffix('Connection').lower()}://{spelled}*"
            self._urls[made] = self._clients[made]
        elif name in _MAKES_A_CLIENT and re.match(r"requests\.|httpx\.|urllib|build_opener", callee):
            self._clients[made] = _spelled(call.named["base_url"]).rstrip("/") if "base_url" in call.named else ""
        elif name == "Request" and (spelled.startswith("http") or re.match("urllib|request", callee)):
            self._urls[made] = spelled
        elif receiver and receiver in self._urls and name in ("request", "putrequest"):
            self._urls[receiver] = self._clients.get(receiver, "") + spelled
        elif receiver and receiver in self._urls and name == "getresponse":
            return self._response(self._urls[receiver])
        elif name in ("urlopen", "urlretrieve"):
            return self._response(spelled)
        elif name in _VERBS and receiver and receiver in self._clients:
            return self._response(spelled if spelled.startswith("http") else self._clients[receiver] + spelled)
        elif name in _VERBS and _CLIENT.search(owner := callee.rpartition(".")[0]):
            is_sure = owner in ("requests", "httpx") or spelled.startswith("http")
            return self._response(spelled) if is_sure else None
        else:
            return None
        return made

    def _handle(self, kind: Literal["http", "command"], target: str, *, is_read: bool = True) -> Shape:
        call = self.found.setdefault((kind, target), OutsideCall(kind, target))
        call.is_read, reply = call.is_read or is_read, call.reply
        handle = Shape(fields=dict.fromkeys(("text", "content", "data", "stdout"), reply))
        self._replies[handle] = reply
        return handle

    def _response(self, url: str) -> Shape:
        pattern = re.sub(r"\*+", "*", re.sub(r"\s.*", "*", re.split("[?#]", url)[0], flags=re.DOTALL))
        return self._handle("http", pattern if re.match(r"https?://|\*", pattern) else "*")

    def _process(self, name: str, command: Shape) -> Shape | None:
        listed = (command.segments[0] if command.segments else command).positions.values()
        line = " ".join(map(_spelled, listed)) if command.kind == "array" else _spelled(command)
        handle = None
        for part in re.split(r"[|;&]+", line) if command.kind != "array" else [line]:
            program, second = [*part.split(), "", ""][:2]
            if re.fullmatch(r"[A-Za-z][\w.+-]*", program := program.rpartition("/")[2]):
                # Each of the commands of a program such as git has a reply of its own.
                target = f"{program} {second}" if re.fullmatch("[a-z]+", second) else program
                handle = self._handle("command", target, is_read=name not in ("system", "call", "check_call"))
        if line.startswith("cls"):  # It mostly stands in `"cls" if os.name == "nt" else "clear"`.
            self._handle("command", "clear", is_read=False)
        if not handle or name not in ("Popen", "check_output", "getoutput", "getstatusoutput"):
            return handle
        reply = self._replies[handle]
        if name == "Popen":
            handle.fields["stdout"] = pipe = Shape()
            self._replies[pipe] = reply
            return handle
        return Shape(positions={0: Shape(), 1: reply}) if name == "getstatusoutput" else reply

    @staticmethod
    def _read(method: str, reply: Shape, handle: Shape) -> Shape:
        match method:
            case "read" | "readline":
                return reply
            case "json":
                return reply.decoded()
            case "readlines" | "iter_lines":
                return reply.split("\n")
            case "communicate":
                return Shape(positions={0: reply, 1: Shape()})
        return handle if method == "raise_for_status" else Shape()

    def line_of(self, source: Shape) -> Shape | None:
        return self._replies[source].split("\n").item() if source in self._replies else None
