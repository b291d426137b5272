"""What code reads from outside: its command line, its standard input, files and a request."""

from modernize.languages.interfaces.file_paths import joined_path
from modernize.languages.interfaces.interfaces import Option, RequestInputs, Stream, new_input
from modernize.languages.interfaces.library import LibraryCall
from modernize.languages.interfaces.names import snake
from modernize.languages.interfaces.outside_calls import OutsideCalls
from modernize.languages.interfaces.shapes import Shape
from modernize.languages.interfaces.sql_tables import note_query
from modernize.languages.sql import Query, query_in

_USE_OF_TYPE = {"int": "integer", "long": "integer", "float": "float", "Decimal": "decimal"}
_SWITCHES = ("store_true", "store_false", "store_const", "count")


class Surroundings:
    """Answers for the world outside during one walk through the code, and notes what is read from it."""

    def __init__(self) -> None:
        self.options: list[Option] = []
        self._commands: dict[Shape, str] = {}
        """The subcommand of each parser that has one."""
        self.operands = new_input("arguments")
        self.stdin = Stream()
        self.files: list[Stream] = []
        self.written: list[Shape] = []
        """The paths of the files that are written."""
        self.makes_folders = False
        self.outside = OutsideCalls()
        self.request = RequestInputs()
        self.reads_a_request = False
        self.settings: dict[str, Shape] = {}
        """The environment variables that are read."""
        self._environment = Shape(declared="object")
        self._cookies = Shape()
        self._uploads = Shape()
        self.loops = 0
        """How many are open around the code in hand."""
        self.count: Shape | None = None
        """How often the latest of them turns, if that is known."""
        self._argv = Shape(declared="array")
        self._parsed = Shape(declared="object")
        self._is_optparse = False
        self._query: Query | None = None
        self._standard_input = Shape()
        self._streams = {self._standard_input: self.stdin}
        self._tables: dict[Shape, tuple[Stream, str]] = {}
        """Readers of CSV, each with its separator."""

    def named(self, name: str) -> Shape | None:
        match name.removeprefix("flask.").removeprefix("bottle."):
            case "sys.argv" | "argv" | "$argv":
                return self._argv
            case "sys.stdin" | "stdin" | "STDIN" | "sys.stdin.buffer" | "stdin.buffer":
                return self._standard_input
            case "$_GET" | "$_REQUEST" | "request.args" | "request.query" | "request.values" | "request.GET":
                self.reads_a_request = True
                return self.request.query
            case "$_POST" | "request.form" | "request.forms" | "request.POST":
                self.reads_a_request = True
                return self.request.form
            case "$_FILES" | "request.files" | "request.FILES":
                self.reads_a_request = True
                return self._uploads
            case "os.environ" | "environ" | "$_ENV":
                return self._environment
            case "request.json":
                return self._body()
            case "$_COOKIE":
                self.request.has_session = True
                return self._cookies
            case "$_SESSION" | "session":
                self.request.has_session = True
                return Shape() if name != "session" else None
        return None

    def _body(self) -> Shape:
        self.request.json = self.request.json or new_input("body")
        return self.request.json

    def entry_of(self, whole: Shape, index: Shape) -> Shape | None:
        if whole is self._cookies and isinstance(index.constant, str):
            self.request.cookies.add(index.constant)
            return Shape()
        if whole is self._uploads and isinstance(index.constant, str):
            self.request.uploads.add(index.constant)
            return Shape()
        if whole is self._environment and isinstance(index.constant, str):
            return self.settings.setdefault(index.constant, Shape(index.constant.lower()))
        if whole is self._argv:
            is_operand = type(index.constant) is int and index.constant > 0
            return self.operands.position(index.constant - 1) if is_operand else Shape()
        # A helper that tries both tables would otherwise give each parameter two shapes.
        tables = self.request.query, self.request.form
        if whole in tables and isinstance(key := index.constant, str):
            shared = next((table.fields[key] for table in tables if key in table.fields), None)
            return whole.fields.setdefault(key, shared or new_input(key).used_as("sent"))
        return self.line_of(whole)

    def union_of(self, tables: list[Shape]) -> Shape | None:
        """For `$_POST + $_GET` and its kin. A field that is sent in one of the tables is found in their union."""
        return next((table for table in (self.request.form, self.request.query) if table in tables), None)

    def rest_of(self, whole: Shape, bounds: list[Shape]) -> Shape | None:
        if whole in self._streams and bounds and bounds[0].constant == 1:
            self._streams[whole].has_header = True
        if whole is self._argv:
            return self.operands
        return whole if whole in self._streams else None

    def line_of(self, source: Shape) -> Shape | None:
        if source in self._tables:
            stream, separator = self._tables[source]
            return stream.each_line().split(separator)
        return self._streams[source].each_line() if source in self._streams else self.outside.line_of(source)

    def lines_of(self, source: Shape, count: int) -> Shape | None:
        """For `first, second = lines`."""
        if source not in self._streams:
            return None
        return Shape(positions={index: self._read_line(self._streams[source]) for index in range(count)})

    def _read_line(self, stream: Stream) -> Shape:
        (stream.repeated if self.loops else stream.lines).append(line := new_input())
        stream.count = stream.count or (self.count if self.loops else None)
        return line

    def _open(self, path: Shape, mode: Shape) -> Shape:
        if path.constant == "php://stdin":
            self.stdin.is_taken_whole = True
            return self._standard_input
        if isinstance(mode.constant, str) and not mode.constant.startswith("r"):
            self.written.append(path.used_as("written"))
            return Shape()
        self.files.append(Stream(path.used_as("read")))
        self._streams[handle := Shape()] = self.files[-1]
        return handle

    def note_sql(self, call: LibraryCall) -> None:
        """A query's values follow it, are inside it, or come with the `execute` after it."""
        texts = [each.constant if each.is_constant else each.outline for each in call.arguments]
        queries = [query_in(text) if isinstance(text, str) else None for text in texts]
        start = next((number for number, query in enumerate(queries) if query), None)
        if start is not None:
            self._query, values = queries[start], call.arguments[start].embedded or call.arguments[start + 1 :]
        elif call.name.lower() in ("execute", "bind_param"):
            values = call.arguments[call.name == "bind_param" :]
        else:
            return
        listed = [part for value in values for part in value.spread()]
        if self._query:
            note_query(self._query, listed, values[0].fields if values and not values[0].is_input else {})

    def call(self, call: LibraryCall) -> Shape | None:
        first = call.argument(0)
        if stream := self._streams.get(first):
            return self._read(call, stream)
        if first in self._tables and call.name in ("next", ".next", "list"):
            self._tables[first][0].has_header |= call.name != "list"
            return first if call.name == "list" else Shape()
        match call.name:
            case "input" | "raw_input" | "readline":
                return self._read_line(self.stdin)
            case "open" | "fopen" | "file" | "file_get_contents" | ".open" | ".read_text":
                return self._open(first, call.argument(1, "mode") if call.name != ".read_text" else Shape())
            case "file_put_contents" | ".write_text":
                self.written.append(first.used_as("written"))
                return Shape()
            case "FileType":
                return Shape(class_name="FileType", positions={0: first})
            case "Path" | ".joinpath":
                return (joined_path(call.arguments) if call.arguments[1:] else first).used_as("path")
            case "mkdir" | "makedirs" | ".mkdir":
                self.makes_folders = True
                return Shape()
            case "array_merge" | "array_replace" | "array_merge_recursive":
                return self.union_of(call.arguments)
            case "array_map" if call.arguments[1:]:
                return self.union_of(call.arguments[1:])
            case "filter_input" if first.class_name in ("INPUT_GET", "INPUT_POST"):
                table = self.named(first.class_name.replace("INPUT", "$"))
                return table and self.entry_of(table, call.argument(1))
            case "getenv":
                return self._setting(first, call.argument(1))
            case ".get" if first is self._environment:
                return self._setting(call.argument(1), call.argument(2))
            case "get_json":
                return self._body()
            case "session_start":
                self.request.has_session = True
            case ".get" if first in (self.request.query, self.request.form):
                found = self.entry_of(first, call.argument(1)) or Shape()
                return found.used_as(*self._use_of(call))
            case ".add_argument" | ".add_option":
                self._add_option(call)
                return Shape()
            case ".add_parser" if isinstance(command := call.argument(1).constant, str):
                self._commands[parser := Shape()] = command
                self.options.append(Option(command, Shape(), is_switch=True, command=command))
                return parser
            case ".add_argument_group" | ".add_mutually_exclusive_group" if first in self._commands:
                return first
            case ".parse_args":
                return Shape(positions={0: self._parsed, 1: self.operands}) if self._is_optparse else self._parsed
            case "getopt" | "gnu_getopt":
                return Shape(positions={0: Shape(), 1: self.operands})
        return None

    def _setting(self, name: Shape, default: Shape) -> Shape | None:
        found = self.entry_of(self._environment, name)
        if found and isinstance(default.constant, str):
            found.default = default.constant
        return found

    def _read(self, call: LibraryCall, stream: Stream) -> Shape | None:
        handle = call.arguments[0]
        match call.name:
            case ".readline" | "fgets":
                return self._read_line(stream)
            case "fgetcsv":
                separator = call.argument(2).constant
                return self._read_line(stream).split(separator if isinstance(separator, str) else ",")
            case "next" | ".next":
                stream.has_header = True
                return Shape()
            case "reader" | "DictReader":
                separator = call.named.get("delimiter", Shape()).constant
                self._tables[reader := Shape()] = stream, separator if isinstance(separator, str) else ","
                return reader
            case "load" | "loads" | "json_decode":
                stream.document = stream.document or new_input("document")
                return stream.document
            case ".decode" | "TextIOWrapper":
                return handle
            case "enumerate":
                return Shape(items=Shape(positions={0: Shape(), 1: stream.each_line()}))
            case ".read" | ".readlines" | ".splitlines" | ".strip" | ".split" | "list" | "stream_get_contents" | "trim":
                stream.is_taken_whole = True
                return handle
        return None

    @staticmethod
    def _use_of(call: LibraryCall) -> list[str]:
        named = call.named.get("type", Shape())
        spelled = named.constant if isinstance(named.constant, str) else named.class_name
        return [_USE_OF_TYPE[spelled]] if spelled in _USE_OF_TYPE else []

    def _add_option(self, call: LibraryCall) -> None:
        flags = [each.constant for each in call.arguments[1:] if isinstance(each.constant, str)]
        action = call.named.get("action", Shape()).constant
        if not flags or action in ("help", "version"):
            return
        self._is_optparse = call.name == ".add_option"
        flag = max(flags, key=len)
        destination = call.named.get("dest", Shape()).constant
        name = destination if isinstance(destination, str) else flag.lstrip("-").replace("-", "_")
        value = new_input(snake(name)).used_as("word", *self._use_of(call))
        if "choices" in call.named and call.named["choices"].values:
            value.limits["enum"] = call.named["choices"].values
        if (default := call.named.get("default")) and default.is_constant and default.constant is not None:
            value.compared_with(default)
            value.used_as("in part").default = default.constant
        is_list = call.named.get("nargs", Shape()).constant in ("+", "*") or action == "append"
        command = self._commands.get(call.argument(0), "")
        self.options.append(Option(flag if flag.startswith("-") else "", value, action in _SWITCHES, is_list, command))
        self._parsed.fields[name] = Shape(declared="array", items=value) if is_list else value
        if call.named.get("type", Shape()).class_name == "FileType":
            self._parsed.fields[name] = self._open(value, call.named["type"].position(0))
