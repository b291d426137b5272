"""Runs one case: a script, a call or a request."""

import atexit
import importlib
import itertools
import mmap
import os
import sys

import modernize_loading as loading
import modernize_values as values
from modernize_pausing import Pause

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Fields = dict[str, Any]

REQUEST = 3
BLOCK_BYTES = 16384
"""Most requests fit in one, and each read allocates as much."""
WAITS_FOR_A_THREAD = [0.00002] * 5 + [0.001] * 20
"""In seconds. A server's pool of threads has no more work by now, and mostly needs only to be given one turn."""
MOST_IDLE_THREADS = 50
"""A pool reuses its threads, so with more than this each case is leaving its own behind."""

leave_at_once = os._exit
"""As it is before the probes wrap it."""


class Cases(object):
    """Loads one entry file of the side, and runs the case that the request describes.

    With `others` in its setup it serves those entry files too, for steps that share a process.
    """

    def __init__(self, setup):
        # type: (Fields) -> None
        self.kind = setup["kind"]
        self.entry = loading.Entry(setup["path"], is_script=self.kind == "program")
        others = setup.get("others", [])
        self._entries = {_as_str(each["path"]): loading.Entry(each["path"], is_script=False) for each in others}
        self._entries[_as_str(setup["path"])] = self.entry
        self.pause = Pause()
        self._goes_on = False
        """The next job is another step in this process."""
        self.displaced = []  # type: list[object]
        """Modules that gave way to the side's own. Python 2 empties a module that nothing refers to."""
        self._decoder = values.decoder(text_as_bytes=loading.PYTHON_2 and setup["strings"] == "str")
        self._stubs = importlib.import_module("modernize_stubs").Stubs(setup["stubs"]) if setup["stubs"] else None
        is_web = any(each["kind"] == "http" for each in [setup] + others)
        self._web = importlib.import_module("modernize_web") if is_web else None  # type: Any
        self._library = setup.get("modules", {})  # type: dict[str, str]
        """The home of each module, for a `library`."""
        self._scripts = importlib.import_module("modernize_scripts") if self._library else None  # type: Any
        builds = any(each.get("builds") for each in [setup] + others)
        self._recipes = importlib.import_module("modernize_recipes") if builds else None  # type: Any
        self._io_errors = _load_io_errors() if setup["io_errors"] else None
        self.outside = importlib.import_module("modernize_outside") if setup.get("outside") else None  # type: Any
        if self.outside:
            self.outside.install()
        self._host_module = sys.modules["__main__"]
        self._modules = {}  # type: dict[loading.Entry, object]
        self._is_answering = mmap.mmap(-1, 1)
        """Shared with the processes that run the cases."""
        loading.import_from_memory()

    def folders(self):
        # type: () -> list[str]
        if self._library:
            return sorted(
                {os.path.normpath(os.path.join(loading.ROOT, _as_str(each))) for each in self._library.values()}
            )
        return sorted({folder for entry in self._entries.values() for folder in entry.folders})

    def libraries(self):
        # type: () -> list[str]
        return [name for entry in self._entries.values() for name in entry.libraries()]

    def _module(self):
        # type: () -> object
        if self.entry not in self._modules:
            self._modules[self.entry] = self.entry.module()
        return self._modules[self.entry]

    def compile_ahead(self):
        # type: () -> None
        for kind, path in itertools.chain(*(entry.walk(only_certain=False) for entry in self._entries.values())):
            try:
                if kind == "own":
                    loading.compiled(path)
            except (SyntaxError, ValueError, EnvironmentError):  # The case will meet this error itself.
                pass

    def preload(self):
        # type: () -> None
        if self._library:
            self._scripts.preload(sorted(self._library))
            return
        if self.kind != "program":
            self._module()
            return
        # Only the imports that open the script: what stands in front of later ones may matter to them.
        tree = loading.parse(self.entry.path)
        opening = itertools.takewhile(_is_import_or_text, tree.body)
        tree.body = list(opening)
        exec(compile(tree, self.entry.path, "exec", 0, True), {"__name__": "__main__"})

    def run_and_exit(self, late_imports, watcher):
        # type: (loading.LateImports | None, Any) -> None
        """Ends as the interpreter does, short of freeing each object, which would take most of the time."""
        descriptors = loading.open_descriptors()
        status = self.run()
        while self._goes_on:
            come_to_rest()
            if watcher:
                watcher.after_case()
            self._wait_for_the_next_step()
            status = self.run()
        if late_imports:
            late_imports.report()
        if not come_to_rest() or loading.open_descriptors() != descriptors:
            sys.exit(status)
        atexit._run_exitfuncs()
        come_to_rest()
        os._exit(status)

    def _wait_for_the_next_step(self):
        # type: () -> None
        """Each step has a standard input of its own, so what this one has read ahead is dropped."""
        stdin = sys.__stdin__  # type: Any
        if loading.PYTHON_2 and not stdin.closed:
            stdin.flush()
        self.pause.wait_for_the_next_step()
        if not stdin.closed:
            stdin.seek(0, os.SEEK_END)
            stdin.seek(0)

    def run(self):
        # type: () -> int
        request = self._decoder.decode(_read_request().decode("ascii"))
        os.environ["MODERNIZE_CLOCK"] = str(request["clock"])
        for name, text in request["env"].items():
            os.environ[_as_str(name)] = _as_str(text)
        self.entry = self._entries[_as_str(request["path"])]
        if "TZ" in request["env"]:
            importlib.import_module("time").tzset()
        sys.argv[:] = [self.entry.path] + [_as_str(word) for word in request.get("argv", [])]
        if self.outside:
            self.outside.begin(request, is_new_process=not self._goes_on)
        elif not self._goes_on and hasattr(sys.modules.get("random"), "SystemRandom"):
            sys.modules["random"].seed(hash(os.urandom(8)))  # As a new process would have it.
        if self._io_errors or "io_error" in request:
            self._io_errors = self._io_errors or _load_io_errors()
            self._io_errors.expect(request.get("io_error"))
        if self._stubs:
            self._stubs.begin_case(request.get("replies", {}))
        status = self._run_its_kind(request)
        if self.outside:
            self.outside.finish()
        return status

    def _run_its_kind(self, request):
        # type: (Fields) -> int
        if self._library:
            self._is_answering[:1] = b"y"
            values.send({"lines": self._scripts.run(request)})
            self._is_answering[:1] = b"n"
            return 0
        return self._run_script() if self.kind == "program" else self._answer(request)

    def _run_script(self):
        # type: () -> int
        main = sys.modules["__main__"] = type(sys)("__main__")
        main.__dict__.update(__file__=self.entry.path, __builtins__=loading.BUILTINS)
        try:
            if self.entry.package:
                main.__package__ = self.entry.package
                __import__(self.entry.package)
            exec(loading.compiled(self.entry.path), main.__dict__)
        except SystemExit as leaving:
            if leaving.code is not None and not isinstance(leaving.code, values.INTEGERS):
                sys.stderr.write("%s\n" % (leaving.code,))
            return _exit_code(leaving) & 0xFF
        except BaseException:
            kind, problem, frames = sys.exc_info()  # type: tuple[Any, Any, Any]
            if not loading.PYTHON_2:  # Python 3 prints the error's own traceback, whatever it is given.
                problem.__traceback__ = frames.tb_next
            sys.excepthook(kind, problem, frames.tb_next)
            return 1
        return 0

    def _answer(self, request):
        # type: (Fields) -> int
        reply = {}  # type: Fields
        self._is_answering[:1] = b"y"
        owner = before = None  # type: Any
        try:
            target = self._module()  # type: Any
            names = request["name"].split(".")
            if "builds" in request:
                given = {key: request.pop(key) for key in ("instance", "args", "kwargs") if key in request}
                build = self._recipes.Builder(self.entry, target).built
                request.update([(key, build(given[key])) for key in ("instance", "args", "kwargs") if key in given])
                before = _states_of_arguments(request) if request["builds"] == "and watches" else None
            if "instance" in request:
                target, names = request["instance"], names[-1:]
            for name in names:
                owner = target
                target = getattr(target, name[:-2])() if name.endswith("()") else getattr(target, name)
            if request["kind"] == "http":
                self._web.respond(target, request, reply)
            else:
                is_read = "instance" in request and not (callable(target) or request["args"] or "kwargs" in request)
                result = target if is_read else _awaited(target(*request["args"], **request.get("kwargs", {})))
                reply["result"] = values.tagged(result, is_state=result is owner)
        except BaseException as problem:
            reply["error"] = values.described(problem)
            if isinstance(problem, SystemExit):
                reply["exit"] = _exit_code(problem)
        if "args" in request:
            if before:
                after = _states_of_arguments(request)
                by_name = {name: state != after[1][name] for name, state in before[1].items()}
                reply["changed"] = values.tagged([[old != new for old, new in zip(before[0], after[0])], by_name])
            reply.update((key, values.tagged(request[key])) for key in ("args", "kwargs") if key in request)
            if owner is not None and not hasattr(owner, "__bases__") and not isinstance(owner, type(sys)):
                reply["self"] = _state_of(owner)
        self._goes_on = "goes_on" in request and "exit" not in reply
        if self._goes_on:
            reply["goes_on"] = True
        values.send(reply)
        self._is_answering[:1] = b"n"
        return 0

    def disown_a_false_reply(self):
        # type: () -> None
        """A case that never returned may have written one itself. With more than one, the engine believes none."""
        if self._is_answering[:1] == b"y":
            self._is_answering[:1] = b"n"
            values.send({})


def _load_io_errors():
    # type: () -> Any
    """A saved case may be the first to need it, and the host's own folder has left the path by then."""
    sys.path.append(os.path.dirname(__file__))
    try:
        return importlib.import_module("modernize_io_errors")
    finally:
        sys.path.pop()


def _exit_code(leaving):
    # type: (SystemExit) -> int
    code = leaving.code  # type: Any
    if code is None:
        return 0
    return int(code) if isinstance(code, values.INTEGERS) else 1


def _state_of(instance):
    # type: (Any) -> Any
    try:
        return values.tagged(instance, is_state=True)
    except Exception as problem:  # The case itself is over, and did not fail.
        return {"$cut": "reading the instance raised " + problem.__class__.__name__}


def _states_of_arguments(request):
    # type: (Fields) -> Any
    """As texts, since a NaN equals nothing."""
    named = {name: repr(_state_of(each)) for name, each in request.get("kwargs", {}).items()}
    return [repr(_state_of(each)) for each in request["args"]], named


def _is_import_or_text(node):
    # type: (Any) -> bool
    kind = type(node).__name__
    return kind.startswith("Import") or (kind == "Expr" and type(node.value).__name__ in ("Str", "Constant"))


def _as_str(text):
    # type: (Any) -> Any
    if isinstance(text, str):
        return text
    return text.decode("utf-8", "surrogateescape") if isinstance(text, bytes) else text.encode("utf-8")


def _read_request():
    # type: () -> bytes
    """It is a file, so a short read is the last."""
    blocks = [os.read(REQUEST, BLOCK_BYTES)]
    while len(blocks[-1]) == BLOCK_BYTES:
        blocks.append(os.read(REQUEST, BLOCK_BYTES))
    return b"".join(blocks)


def _awaited(result):
    # type: (Any) -> Any
    return importlib.import_module("asyncio").run(result) if type(result).__name__ == "coroutine" else result


def rewind_input():
    # type: () -> bool
    """Makes sys.stdin forget the case before. Python 2 cannot, so there a case with input is the process's last."""
    if loading.PYTHON_2:
        return not os.fstat(0).st_size
    sys.stdin.seek(0, os.SEEK_END)
    sys.stdin.seek(0)
    return True


def come_to_rest():
    # type: () -> bool
    """Flushes the output. False if a thread is still at work."""
    threading = sys.modules.get("threading")
    others = threading.enumerate()[1:] if threading and threading.active_count() > 1 else []
    is_at_rest = len(others) <= MOST_IDLE_THREADS and all(map(_comes_to_rest, others))
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        try:
            if stream:
                stream.flush()
        except (ValueError, EnvironmentError, AttributeError):
            pass
    return is_at_rest


def _comes_to_rest(thread):
    # type: (Any) -> bool
    for seconds in WAITS_FOR_A_THREAD:
        if not thread.is_alive() or _is_idle_in_a_pool(thread):
            return True
        thread.join(seconds)
    return False


def _is_idle_in_a_pool(thread):
    # type: (Any) -> bool
    """Whether it is a library's daemon that waits on an empty queue. FastAPI keeps such threads between requests."""
    frames, frame = [], sys._current_frames().get(thread.ident)
    while frame:
        frames.append(frame)
        frame = frame.f_back
    if not thread.daemon or any(loading.is_own(each.f_code.co_filename) for each in frames):
        return False
    innermost = [(each.f_globals.get("__name__"), each.f_code.co_name) for each in frames[:2]]
    return innermost == [("threading", "wait"), ("queue", "get")] and not frames[1].f_locals["self"].queue
