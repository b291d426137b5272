"""Python values to and from the tagged JSON that the engine speaks."""

import binascii
import collections
import decimal
import itertools
import json
import os
import re
import sys

import modernize_libraries as libraries
import modernize_objects as objects
import modernize_tables as tables

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

REPLY = 4
PYTHON_2 = sys.version_info[0] == 2
TEXT = type(b"".decode())
INTEGERS = (int, type(2**64))
NUMBERS = INTEGERS + (float, decimal.Decimal)
DEEPEST = 40
"""A reply may not nest much further, so what lies deeper is sent as a list of pieces."""
MOST_ITEMS = 100000
"""Of an iterator, which may have no end."""
MOST_PIECES = 100000
"""Of a value that nests too deeply. What is left is cut, so that the reply stays within the output limit."""
MOST_REPEATS = 2000
"""Of objects that are met again. In a web of them, the paths to each can be too many to follow."""
LARGEST_PLAIN_INTEGER = 10**4000
"""Python refuses to print one of over 4,300 digits in decimal."""
ADDRESS = re.compile(r" (?:at|@) 0x[0-9a-f]+")
KNOWN_BY_TEXT = frozenset(["datetime", "fractions", "uuid", "pathlib", "pathlib2", "ipaddress"])
NEVER_DATA = frozenset(["logging", "threading", "thread", "_thread", "socket", "random", "sqlite3"])
PLAIN_DATA = frozenset(
    ["builtins", "__builtin__", "types", "collections", "UserDict", "UserList", "array", "argparse", "pandas"]
)
"""The libraries whose objects are looked into even where an instance only holds them."""
PLAIN = frozenset((type(None), bool, float, TEXT, bytes, list, tuple, dict) + INTEGERS)
PATTERN = type(re.compile(""))


class Recipe(object):
    """A value that is yet to be built. That runs the side's code, so it is part of the case."""

    def __init__(self, function, operands, keywords):
        # type: (str, list[Any], list[Any]) -> None
        self.function, self.operands, self.keywords = function, operands, keywords


def _in_utf8(value):
    # type: (Any) -> Any
    if isinstance(value, list):
        return [_in_utf8(item) for item in value]
    return value.encode("utf-8") if isinstance(value, TEXT) else value


def decoder(text_as_bytes):
    # type: (bool) -> json.JSONDecoder
    def untag(pairs):
        # type: (list[tuple[Any, Any]]) -> Any
        if len(pairs) == 1:
            tag, content = pairs[0]
            if tag == "$decimal":
                return decimal.Decimal(content)
            if tag == "$bytes":
                return binascii.a2b_base64(content)
            if tag == "$recipe":
                return Recipe(*(_in_utf8(content) if text_as_bytes else content))
            if tag == "$map":
                pairs = content
        return {_in_utf8(key): _in_utf8(value) for key, value in pairs} if text_as_bytes else dict(pairs)

    return json.JSONDecoder(object_pairs_hook=untag)


def base64(data):
    # type: (Any) -> str
    return binascii.b2a_base64(bytes(data)).decode().strip()


def tagged(value, is_state=False):
    # type: (Any, bool) -> Any
    """With `is_state`, the value is what an object holds for its own use: no iterator or connection in it is read."""
    return Walk().tagged(value, (), is_state)


class Tagged(object):
    """A value that is in the engine's form already."""

    def __init__(self, content):
        # type: (Any) -> None
        self.content = content


class Walk(object):
    """One value on its way out. `outer` has the ids of the containers around the part that is being tagged."""

    def __init__(self):
        # type: () -> None
        self._met = {}  # type: dict[int, Any]
        self._repeats = 0
        self._reads_properties = self.reads_private_fields = True
        self._floor = 0
        self._waiting = None  # type: collections.deque[tuple[Any, tuple[int, ...], bool]] | None

    def tagged(self, value, outer, is_state):
        # type: (Any, tuple[int, ...], bool) -> Any
        if type(value) is Tagged:
            return value.content
        table = None if type(value) in PLAIN else tables.kind_of(value)
        if table and value.ndim and id(value) not in outer:
            items = self._table(value, table, outer + (id(value),), is_state)
            return {"$classed": [items, tables.class_name(value, table), False]}
        content = self._content(value, outer, is_state)
        named = type(value) not in PLAIN and objects.class_behind(value)
        return {"$classed": [content, named[0], named[1]]} if named else content

    def _table(self, value, kind, outer, is_state):
        # type: (Any, str, tuple[int, ...], bool) -> Any
        """A data frame is its columns in order, and a series its items in the order of their labels."""
        if kind == "ndarray":
            return self._numpy(value, outer, is_state)
        if kind == "DataFrame":
            columns = [value.iloc[:, number] for number in range(len(value.columns))]
            items = [
                {"$classed": [self._table(each, "Series", outer, is_state), tables.column_class(each), False]}
                for each in columns
            ]  # type: list[Any]
        else:
            items = self._each(value, outer, is_state)
        if kind not in ("DataFrame", "Series"):
            return {"$iterator": items}
        keys = tables.keys_of(value.index if kind == "Series" else value.columns)
        return {"$ordered_dict": list(zip(self._each(keys, outer, is_state), items))}

    def _content(self, value, outer, is_state):
        # type: (Any, tuple[int, ...], bool) -> Any
        if value is None or isinstance(value, (bool, float)):
            return value
        if isinstance(value, TEXT):
            return {"$unicode": value} if PYTHON_2 else value
        if isinstance(value, INTEGERS):
            return value if abs(value) < LARGEST_PLAIN_INTEGER else {"$huge": "%x" % value}
        if isinstance(value, (bytes, bytearray)):
            try:
                return value.decode("utf-8") if isinstance(value, str) else {"$bytes": base64(value)}
            except UnicodeError:
                return {"$bytes": base64(value)}
        if isinstance(value, decimal.Decimal):
            return {"$decimal": str(value)}
        if id(value) in outer:
            return {"$spelled": ["reference", "..."]}
        if len(outer) - self._floor > DEEPEST:
            return self._in_pieces(value, outer, is_state)
        return self._container(value, outer + (id(value),), is_state)

    def _in_pieces(self, value, outer, is_state):
        # type: (Any, tuple[int, ...], bool) -> Any
        if self._waiting is not None:
            self._waiting.append((value, outer, is_state))
            return {"$spelled": ["piece", "..."]}
        waiting = self._waiting = collections.deque([(value, outer, is_state)])
        pieces = []  # type: list[Any]
        while waiting and len(pieces) < MOST_PIECES:
            value, outer, is_state = waiting.popleft()
            self._floor = len(outer)
            pieces.append([len(outer), self.tagged(value, outer, is_state)])
        self._waiting, self._floor = None, 0
        return {"$cut": "the value is nested too deeply"} if waiting else {"$pieces": pieces}

    def _each(self, items, outer, is_state):
        # type: (Any, tuple[int, ...], bool) -> list[Any]
        return [self.tagged(item, outer, is_state) for item in items]

    def _container(self, value, outer, is_state):
        # type: (Any, tuple[int, ...], bool) -> Any
        kind = objects.class_of(value)
        seen = None if kind in PLAIN else libraries.seen(value, is_state)
        if seen:
            return self._library_object(value, seen, outer, is_state)
        if isinstance(value, list):
            return self._each(value, outer, is_state)
        # In Python 2 the like of struct_time is no tuple, though it is used as one.
        if isinstance(value, tuple) or hasattr(kind, "n_sequence_fields"):
            items = self._each(value, outer, is_state)
            if hasattr(value, "_fields"):
                return {
                    "$object": {"class": kind.__name__, "is_tuple": True, "fields": list(zip(value._fields, items))}
                }
            return {"$tuple": items}
        if isinstance(value, (set, frozenset)):
            return {"$set": self._each(value, outer, is_state)}
        if isinstance(value, dict):
            return self._mapping(value, outer, is_state)
        known = self._known_value(value, outer, is_state)
        if known:
            return known[0]
        library = None if objects.is_own(kind) else str(kind.__module__).partition(".")[0]
        is_iterator = hasattr(value, "next" if PYTHON_2 else "__next__")
        if is_state and not library and objects.fields(value) is not None:
            return self._object(value, outer, is_state)
        if library in NEVER_DATA or (is_state and (is_iterator or library not in PLAIN_DATA)):
            if hasattr(value, "getvalue") and not getattr(value, "closed", False):
                return self.tagged(value.getvalue(), outer, is_state)
            return {"$opaque": kind.__name__}
        if callable(getattr(value, "keys", None)) and callable(getattr(value, "items", None)):
            return self._mapping(value, outer, is_state)
        fields = objects.fields(value)
        is_out_of_sight = library and library not in PLAIN_DATA and objects.has_state_in_c(kind)
        has_fields = bool(fields) or (fields is not None and not is_out_of_sight)
        # In Python 2 a node of a linked list has a `next` too.
        if (is_iterator and callable(getattr(value, "next", next))) or (not has_fields and hasattr(value, "__iter__")):
            return self._iterator(value, outer, is_state)
        if not has_fields:
            text = repr(value)
            if kind is not object and ADDRESS.search(text):
                return {"$opaque": kind.__name__}
            return {"$spelled": [kind.__name__, ADDRESS.sub("", text)]}
        return self._object(value, outer, is_state)

    def _library_object(self, value, seen, outer, is_state):
        # type: (Any, tuple[str, list[tuple[str, Any]]], tuple[int, ...], bool) -> Any
        """What the library shows of it, and what a subclass of the side's own adds."""
        kind = objects.class_of(value)
        described = {"class": seen[0], "fields": []}  # type: dict[str, Any]
        if objects.is_own(kind):
            described = self._object(value, outer, True).get("$object", described)
        described["fields"] += [[name, self.tagged(field, outer, is_state)] for name, field in seen[1]]
        return {"$object": described}

    def _known_value(self, value, outer, is_state):
        # type: (Any, tuple[int, ...], bool) -> list[Any]
        """One item for a value that is not known by its fields, and none for any other."""
        kind = objects.class_of(value)
        homes = [str(base.__module__).partition(".")[0] for base in objects.lineage(kind)]
        if hasattr(kind, "__members__") and hasattr(value, "value"):
            return [self.tagged(value.value, outer, is_state)]
        if objects.is_closure(value):
            return [{"$closure": value.__name__}]
        if callable(value) and hasattr(value, "__name__"):
            return [{"$spelled": ["callable", value.__name__]}]
        if "numpy" in homes and hasattr(value, "tolist"):
            return [self._numpy(value, outer, is_state)]
        is_a_date = "datetime" in homes and hasattr(value, "isoformat")
        is_a_subclass = "pathlib" in homes or ("datetime" in homes and hasattr(value, "total_seconds"))
        is_a_url = homes[0].startswith("pydantic") and hasattr(value, "unicode_string")
        if homes[0] == "pydantic" and hasattr(value, "get_secret_value"):
            return [{"$classed": [self.tagged(value.get_secret_value(), outer, is_state), kind.__name__, False]}]
        if is_a_date or is_a_subclass or is_a_url or homes[0] in KNOWN_BY_TEXT or isinstance(value, complex):
            return [{"$spelled": [kind.__name__, value.isoformat() if is_a_date else ADDRESS.sub("", str(value))]}]
        if isinstance(value, BaseException):
            return [{"$spelled": ["exception", "OSError" if kind is IOError else kind.__name__]}]
        if isinstance(value, PATTERN):
            return [{"$spelled": ["pattern", self.tagged(value.pattern, outer, is_state)]}]
        if isinstance(value, type(sys)):
            return [{"$opaque": "module"}]
        return []

    def _numpy(self, value, outer, is_state):
        # type: (Any, tuple[int, ...], bool) -> Any
        """By value, since how numpy prints a scalar depends on its version."""
        if value.ndim > 1:
            rows = getattr(value, "A", value)  # Those of a matrix are matrices again.
            return {"$iterator": [self._numpy(row, outer, is_state) for row in rows]}
        if value.ndim:
            return {"$iterator": self._each(value.tolist() if value.dtype.kind in "biuf" else value, outer, is_state)}
        if value.dtype.kind in "mMc":
            return {"$spelled": [value.dtype.name, str(value)]}
        return self.tagged(float(value) if value.dtype.kind == "f" else value.tolist(), outer, is_state)

    def _mapping(self, value, outer, is_state):
        # type: (Any, tuple[int, ...], bool) -> Any
        pairs = [self._each(pair, outer, is_state) for pair in value.items()]
        if isinstance(value, collections.OrderedDict):
            return {"$ordered_dict": pairs}
        return {"$map": pairs}

    def _iterator(self, value, outer, is_state):
        # type: (Any, tuple[int, ...], bool) -> Any
        items = self._each(itertools.islice(value, MOST_ITEMS + 1), outer, is_state)
        if len(items) > MOST_ITEMS:
            items[-1] = {"$cut": "the iterator has more than {:,} items".format(MOST_ITEMS)}
        return {"$iterator": items}

    def _object(self, value, outer, is_state):
        # type: (Any, tuple[int, ...], bool) -> Any
        kind = objects.class_of(value)
        if id(value) in self._met:
            self._repeats += 1
            if self._repeats > MOST_REPEATS:
                return {"$opaque": kind.__name__}
        self._met[id(value)] = value  # It is kept, so that no later object gets its id.
        fields = objects.fields(value) or []
        if is_state and objects.is_own(kind):
            inherited = objects.names_of_libraries(kind)
            fields = [(name, field) for name, field in fields if name not in inherited]
        if not self.reads_private_fields:
            fields = [(name, field) for name, field in fields if not str(name).startswith("_")]
        private = [name for name, _ in fields if str(name).startswith("_")]
        described = {"class": kind.__name__, "private": private}  # type: dict[str, Any]
        described["fields"] = [[name, self.tagged(field, outer, is_state or name in private)] for name, field in fields]
        if self._reads_properties:
            self._reads_properties = False  # A property may give a new object that has it too, without end.
            described["properties"] = [[name, self.tagged(got, outer, True)] for name, got in objects.properties(value)]
            self._reads_properties = True
        return {"$object": described}


def described(problem, tagging=tagged):
    # type: (BaseException, Any) -> dict[str, Any]
    """For the error that is being handled. `tagging` describes its fields."""
    kind, frames = problem.__class__, sys.exc_info()[2]
    try:
        message = tagged(str(problem)[:1000])
    except Exception:  # Python 2 cannot make a str of a message in Unicode.
        message = tagged(repr(problem.args)[:1000])
    return {
        "type": kind.__name__,
        "module": str(kind.__module__),
        "names": objects.names_that_catch(kind),
        "is_raised": objects.is_raised_on_purpose(frames),
        "message": message,
        "at": _where_raised(frames),
        "bases": objects.bases_of_error(kind),
        "data": _data_of_error(problem, objects.is_raised_by_own_code(frames), tagging),
    }


def _data_of_error(problem, is_from_own_code, tagging):
    # type: (Any, bool, Any) -> Any
    if isinstance(problem, SystemExit):
        return None  # Its code has a channel of its own.
    try:
        fields = objects.fields_of_error(problem, is_from_own_code)
        arguments = enumerate(getattr(problem, "args", ()) if is_from_own_code else ())
        numbers = {"args[%d]" % n: each for n, each in arguments if isinstance(each, NUMBERS)}
        return tagging({"fields": fields, "details": {} if "errno" in fields else numbers}, is_state=True)
    except Exception:  # The case's own error is the one to report.
        return None


def _where_raised(frames):
    # type: (Any) -> list[Any] | None
    """The innermost file and line of the side's own code."""
    place = None
    while frames:
        path = frames.tb_frame.f_code.co_filename
        if objects.is_own_file(path):
            place = [tagged(path[len(objects.ROOT) :]), frames.tb_lineno]
        frames = frames.tb_next
    return place


def send(reply):
    # type: (dict[str, Any]) -> None
    line = ("\n" + json.dumps(reply) + "\n").encode()  # Half a line that the case wrote must not spoil it.
    while line:
        line = line[os.write(REPLY, line) :]
