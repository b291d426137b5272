"""Records the calls that tests make into a library, as lines of scripts, and what its own calls pass as examples."""

import collections
import inspect
import os
import sys

from modernize_terms import BINARY, LONGEST_TEXT, Indescribable, call, of_bytes, term, term_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from modernize_surface import Surface

    Fields = dict[str, Any]

MOST_LINES, MOST_LINES_OF_A_TEST, MOST_LINES_OF_A_CALLEE = 30000, 60, 400
MOST_EXAMPLES, LONGEST_EXAMPLE = 24, 1500
CALLS_ALL_READ, CALLS_SAMPLED, SAMPLE_GAP = 40, 2000, 23
"""Of one function. A hot one would otherwise take all the time."""
OBJECTS_SEARCHED = 300
GENERATORS = inspect.CO_GENERATOR | 0x80 | 0x200  # With coroutines and asynchronous generators.


class Recorder(object):
    """Each of `lines` has a callee, a receiver and arguments, in which a result is the number of an earlier one."""

    def __init__(self, surface, root, focus):
        # type: (Surface, str, list[str]) -> None
        self.lines = []  # type: list[Fields]
        self.doctests = {}  # type: dict[str, str]
        """The source of each example, by the name under which it was compiled."""
        self._surface = surface
        self._root = root + "/"
        self._focus = {label.partition(":")[2].rpartition(".")[2] for label in focus}
        """The bare names, for code that is not public."""
        self._public_focus = {
            code
            for code, known in surface.by_code.items()
            for each in known
            if each["callee"]["label"] in focus or surface.names.get(each["callee"]["reference"]) in focus
        }
        self._numbers = {id(callee): number for number, callee in enumerate(surface.callees)}
        self._calls = collections.Counter()  # type: collections.Counter[Any]
        self._lines_of = collections.Counter()  # type: collections.Counter[int]
        self._results = {}  # type: dict[int, tuple[Any, int]]
        self._recent = collections.deque(maxlen=20)  # type: collections.deque[tuple[Any, int]]
        self._resumed = {}  # type: dict[int, Any]
        self._inside = None  # type: Any
        """The frame that a test has called."""
        self._line = None  # type: Fields | None
        self._test = self._first_line = 0

    def begin_test(self):
        # type: () -> None
        self._test, self._first_line, self._inside = self._test + 1, len(self.lines), None
        self._resumed.clear()
        sys.settrace(self._called)

    def _called(self, frame, event, argument):
        # type: (Any, str, Any) -> Any
        code = frame.f_code
        known = self._surface.by_code.get(code)
        if not known:
            if code.co_name in self._focus:
                self._note_the_focus(code)
            return None
        is_new = not code.co_flags & GENERATORS or id(frame) not in self._resumed
        if is_new and code.co_flags & GENERATORS and len(self._resumed) < MOST_LINES:
            self._resumed[id(frame)] = frame
        self._calls[code] += is_new
        count, is_outermost = self._calls[code], not self._inside
        is_read = count <= CALLS_ALL_READ or (count < CALLS_SAMPLED and not count % SAMPLE_GAP)
        if is_outermost:
            self._inside, self._line = frame, None
        if is_new and (is_read or is_outermost):
            try:
                self._read(frame, known, is_outermost)
            except Exception:  # Besides Indescribable, the project's objects may raise anything when looked at.
                pass
        if code in self._public_focus:
            self._note_the_focus(code)
        return self._within if is_outermost else None

    def _note_the_focus(self, code):
        # type: (Any) -> None
        """What a generator runs after its call has returned is put down to the test's latest call."""
        is_lazy = (self._inside.f_code if self._inside else code).co_flags & GENERATORS
        if len(self.lines) > self._first_line and (is_lazy or (self._line and self._inside)):
            self.lines[-1]["in_focus"] = True

    def _within(self, frame, event, result):
        # type: (Any, str, Any) -> Any
        line = self._line
        if event == "exception" and line and result[0] in (TypeError, AttributeError):
            line["is_refused"] = True
        elif event == "return":
            self._inside = None
            if line and line["is_made_by_init"]:
                result = frame.f_locals.get(frame.f_code.co_varnames[0])
            if line and not frame.f_code.co_flags & GENERATORS and not isinstance(result, (int, float, str, bytes)):
                self._results.setdefault(id(result), (result, len(self.lines) - 1))
                self._recent.append((result, len(self.lines) - 1))
        return self._within

    def _read(self, frame, known, is_outermost):
        # type: (Any, list[Fields], bool) -> None
        variables, code = frame.f_locals, frame.f_code
        first = variables.get(code.co_varnames[0]) if known[0]["is_bound"] else None
        kind = first if inspect.isclass(first) else getattr(first, "__class__", None)
        # A test's own subclass is taken for the library's class that it extends.
        kind = (
            next((each for each in inspect.getmro(kind) if id(each) in self._surface.references), kind)
            if kind
            else None
        )
        fitting = [each for each in known if first is not None and each["instance"] is first]
        fitting += [each for each in known if each["class"] is kind and each["instance"] is None]
        entry = (fitting + [each for each in known if each["instance"] is None] + known)[0]
        callee = entry["callee"]
        given = list(_given(callee["parameters"], entry["function"], variables))
        for parameter, keyword, value in given:
            self._add_example(parameter, keyword, value)
        needs_its_class = callee["form"] == "constructor" or (callee["reference"] and entry["is_bound"])
        if is_outermost and (fitting or not needs_its_class):
            self._add_line(callee, None if callee["reference"] else first, given)

    def _add_example(self, parameter, keyword, value):
        # type: (Fields, str, Any) -> None
        try:
            example = term_of(value, self._example_of)
        except Indescribable:
            return
        if parameter["passing"] == "options":
            example = term("keyword", keyword, [example])
        examples = parameter["examples"]
        has_room = len(examples) < MOST_EXAMPLES or not any(_are_alike(each, example) for each in examples)
        if has_room and example not in examples and len(repr(example)) < LONGEST_EXAMPLE:
            examples.append(example)

    def _example_of(self, value, depth):
        # type: (Any, int) -> list[Any]
        return self._lambda(value) or self._surface.example_of(value, depth)

    def _lambda(self, value):
        # type: (Any) -> list[Any] | None
        """The engine reads its source."""
        code = getattr(value, "__code__", None)
        if not code or code.co_name != "<lambda>" or code.co_freevars:
            return None
        if code.co_filename in self.doctests:
            return term("lambda", [None, code.co_firstlineno, self.doctests[code.co_filename]])
        if code.co_filename.startswith(self._root):
            return term("lambda", [code.co_filename[len(self._root) :], code.co_firstlineno, None])
        return None

    def _add_line(self, callee, receiver, given):
        # type: (Fields, Any, list[tuple[Fields, str, Any]]) -> None
        number = self._numbers[id(callee)]
        is_full = len(self.lines) >= min(MOST_LINES, self._first_line + MOST_LINES_OF_A_TEST)
        if is_full or (self._lines_of[number] >= MOST_LINES_OF_A_CALLEE and callee["form"] == "function"):
            return
        line = {"callee": number, "test": self._test, "is_made_by_init": callee["name"] == "__init__"}  # type: Fields
        line["on"] = None if callee["reference"] else self._known(receiver, 0)
        line["arguments"] = []
        by_keyword = False
        for parameter, keyword, value in given:
            try:
                argument = term_of(value, self._known)
            except Indescribable:
                if not parameter["is_optional"] or not callee["reference"]:
                    raise
                by_keyword = True  # Such as a test's own timer. The lines that follow are still worth having.
                continue
            keyword = keyword or (parameter["name"] if by_keyword else "")
            argument = self._with_its_file(value) or argument
            line["arguments"].append(term("keyword", keyword, [argument]) if keyword else argument)
        self._lines_of[number] += 1
        self._line = line
        self.lines.append(line)

    def _with_its_file(self, path):
        # type: (Any) -> list[Any] | None
        """A case has no files of the project, so a line before the call writes the one that the test named."""
        is_a_path = isinstance(path, str) or hasattr(path, "__fspath__")
        if not is_a_path or "\0" in str(path) or not os.path.isfile(path) or os.path.getsize(path) > LONGEST_TEXT:
            return None
        with open(path, "rb") as file:
            data = file.read()
        name, is_binary = term("str", os.path.basename(path)), BINARY.search(data)
        content = of_bytes(data) if is_binary else term("str", data.decode())
        writer = term("member", "writelines", [call(":open", name, term("source", "'wb'" if is_binary else "'w'"))])
        self.lines.append({"term": term("call", None, [writer, term("list", None, [content])]), "test": self._test})
        return name if isinstance(path, str) else call("pathlib:Path", name)

    def _known(self, value, depth):
        # type: (Any, int) -> list[Any]
        if id(value) in self._results:
            return term("result", self._results[id(value)][1])
        found = self._surface.named(value) or self._lambda(value) or self._inside_a_result(value)
        if found:
            return found
        kind = getattr(value, "__class__", None)
        names = getattr(kind, "_fields", None) or getattr(kind, "model_fields", None) or getattr(kind, "__fields__", ())
        if not names or id(kind) not in self._surface.references:
            raise Indescribable
        fields = [term("keyword", name, [term_of(getattr(value, name), self._known, depth + 1)]) for name in names]
        return call(self._surface.references[id(kind)], *fields)

    def _inside_a_result(self, wanted):
        # type: (Any) -> list[Any] | None
        pending = collections.deque((result, term("result", number)) for result, number in reversed(self._recent))
        for _ in range(OBJECTS_SEARCHED):
            if not pending:
                break
            holder, path = pending.popleft()
            if holder is wanted:
                return path
            if type(holder) in (list, tuple):
                pending += [(each, term("index", None, [path, term("int", str(n))])) for n, each in enumerate(holder)]
            elif self._surface.file_of(getattr(holder, "__class__", None)):
                fields = sorted(getattr(holder, "__dict__", {}).items(), key=lambda pair: pair[0])
                pending += [(each, term("member", name, [path])) for name, each in fields if name[0] != "_"]
        return None


def _are_alike(one, other):
    # type: (list[Any], list[Any]) -> bool
    return bool(one[0] == other[0] and (one[0] not in ("any", "keyword") or one[1] == other[1]))


def _given(parameters, function, variables):
    # type: (list[Fields], Any, Fields) -> Iterator[tuple[Fields, str, Any]]
    """Each argument that is not its parameter's default, with its keyword if it needs one."""
    code = function.__code__
    defaults = dict(zip(reversed(code.co_varnames[: code.co_argcount]), reversed(function.__defaults__ or ())))
    defaults.update(getattr(function, "__kwdefaults__", None) or {})
    has_rest = any(each["passing"] == "rest" and variables.get(each["name"]) for each in parameters)
    by_keyword = False
    for parameter in parameters:
        name, passing = parameter["name"], parameter["passing"]
        value, must_stay = variables[name], passing == "position" or (passing == "either" and has_rest)
        if passing == "rest":
            for each in value:
                yield parameter, "", each
        elif passing == "options":
            for keyword in sorted(value):
                yield parameter, keyword, value[keyword]
        elif name in defaults and defaults[name] is value and not must_stay:
            by_keyword = True
        else:
            yield parameter, name if by_keyword or passing == "keyword" else "", value
