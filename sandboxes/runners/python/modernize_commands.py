"""Records the programs that a case starts and the sandbox lacks, and answers them from the case.

A stub is a function of the shell that really runs, so pipes, redirections, text modes and exit codes work as they do
for the program itself.
"""

import os
import re
import time

import modernize_loading as loading
import modernize_outside as outside
import modernize_values as values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER = "/tmp/.cache/modernize"
"""No file under ~/.cache is compared."""
POSITIONAL = ("bufsize", "executable", "stdin", "stdout", "stderr", "preexec_fn", "close_fds", "shell", "cwd", "env")
PASS_IT_ON = ("subprocess", "os", "commands", "asyncio", "popen2", "pipes")
LOOK_AROUND = ("platform", "ctypes", "uuid", "matplotlib", "numpy", "multiprocessing", "distutils", "sysconfig")
"""These try programs to learn about the machine, and do without them."""
TEMPORARY = re.compile(r"/tmp/tmp\w{6,8}[\w.]*")
SHELLS = ("sh", "bash", "dash")
TIMED_OUT, NOT_FOUND = 124, 127
SECONDS_TO_END = 1
NOTE = "printf '%%s\\0' \"$@\" >%(files)s.args"
ANSWER = NOTE + "; command -p cat %(files)s.out; command -p cat %(files)s.err >&2; %(read)s return %(code)d"
READ = "command -p cat >%(files)s.input;"
MISSING = NOTE + '; echo "sh: 1: $1: not found" >&2; return %(code)d'
UNANSWERED = 'if command -v "$1" >/dev/null; then "$@"; else ' + MISSING + "; fi"

started = []  # type: list[_Call]
processes = []  # type: list[Any]


def _as_bytes(word):
    # type: (Any) -> Any
    if values.PYTHON_2:
        return word.encode("utf-8") if isinstance(word, values.TEXT) else word + b""
    return os.fsencode(word)


def _as_str(word):
    # type: (Any) -> Any
    return _as_bytes(word) if values.PYTHON_2 else os.fsdecode(word)


def _content(path):
    # type: (str) -> bytes | None
    try:
        with open(path, "rb") as file:
            return file.read()
    except EnvironmentError:
        return None


class _Call(object):
    """One program that does not run."""

    def __init__(self, words, stub):
        # type: (list[str], int | None) -> None
        self.number, self.stub = outside.next_number(), stub
        self.reply = {"status": "missing"} if stub is None else outside.reply_of(stub)  # type: Any
        self._files = "%s/%d-%d-%d" % (FOLDER, os.getpid(), outside.step.number, self.number)
        self._words = list(map(_as_bytes, words))
        self._given = [_content(path) for word in words for path in TEMPORARY.findall(word)]

    def function(self, has_input):
        # type: (bool) -> str
        """The definition of `_modernize_N`, which takes the program's name and its arguments."""
        if not os.path.isdir(FOLDER):
            os.makedirs(FOLDER)
        started.append(self)
        status = self.reply["status"]
        code = {"timeout": TIMED_OUT, "missing": NOT_FOUND}.get(status, status)
        fields = {"files": self._files, "code": code & 0xFF}  # type: dict[str, Any]
        fields["read"] = READ % fields if has_input else ""
        body = UNANSWERED if self.stub is None else MISSING
        if status != "missing":
            body = ANSWER
            for ending, key in ((".out", "body"), (".err", "stderr")):
                with open(self._files + ending, "wb") as file:
                    file.write(self.reply[key])
        return "_modernize_%d() { %s; }; " % (self.number, body % fields)

    def record(self, only_if_it_ran):
        # type: (bool) -> None
        noted = _content(self._files + ".args")
        if noted or not only_if_it_ran:
            words = noted.split(b"\0")[:-1] if noted else self._words
            fields = {"words": list(map(values.base64, words)), "stub": self.stub}  # type: dict[str, Any]
            fields["status"] = self.reply["status"]
            fields["input"] = values.base64(_content(self._files + ".input") or b"")
            fields["files"] = [values.base64(content) for content in self._given if content is not None]
            outside.record("command", self.number, fields)


def _exists(program, folder, environment):
    # type: (str, Any, Any) -> bool
    if "/" in program:
        return os.path.exists(os.path.join(_as_str(folder or "."), program))
    path = _as_str((os.environ if environment is None else environment).get("PATH", os.defpath))
    return any(os.path.isfile(os.path.join(each, program)) for each in path.split(":"))


def _call_for(words, folder, environment):
    # type: (list[str], Any, Any) -> _Call | None
    """None for a program that is to run."""
    name = os.path.basename(words[0])
    stub = outside.stub_for("command", " ".join([name] + words[1:]))
    if stub is None and (name == "sendmail" or _exists(words[0], folder, environment) or _is_looking_around()):
        return None
    return _Call(words, stub)


def _is_looking_around():
    # type: () -> bool
    askers = (frame for frame in outside.callers() if outside.package_of(frame) not in PASS_IT_ON)
    asker = next(askers, None)
    if asker and outside.package_of(asker) in LOOK_AROUND and not loading.is_own(asker.f_code.co_filename):
        return True
    return outside.loading_module() == "library"


def _rewritten(line, has_input, folder=None, environment=None):
    # type: (str, bool, Any, Any) -> tuple[str, list[_Call]]
    """With a function in front of each program that does not run. `has_input` is for the line's first command."""
    definitions, pieces, calls, end = [], [], [], 0
    for command in outside.part("shell").commands_in(line):
        call = _call_for(command.words, folder, environment)
        if call:
            calls.append(call)
            definitions.append(call.function(command.has_input or has_input))
            pieces += [line[end : command.start], "_modernize_%d " % call.number]
            end = command.start
        has_input = False
    return "".join(definitions + pieces) + line[end:], calls


def system(command):
    # type: (Any) -> int
    line, calls = _rewritten(_as_str(command), False)
    status = outside.real_system(line)
    for call in calls:
        call.record(only_if_it_ran=True)
    return status


def popen(command, mode="r", *more):
    # type: (Any, str, *Any) -> Any
    return outside.real_popen(_rewritten(_as_str(command), "w" in mode)[0], mode, *more)


def _stood_in_for(arguments, options):
    # type: (Any, dict[str, Any]) -> tuple[Any, list[_Call]]
    """What `Popen` is to start instead, if anything. It may change the options."""
    is_one = isinstance(arguments, (bytes, values.TEXT)) or hasattr(arguments, "__fspath__")
    try:
        words = list(map(_as_str, [arguments] if is_one else arguments))
    except (TypeError, ValueError):  # `Popen` says what is wrong with them.
        return None, []
    if not words or any("\0" in word for word in words):
        return None, []
    has_input, around = options.get("stdin") is not None, (options.get("cwd"), options.get("env"))
    is_a_shell = os.path.basename(words[0]) in SHELLS and words[1:2] == ["-c"] and len(words) > 2
    if options.get("shell") or is_a_shell:
        at = 0 if options.get("shell") else 2
        words[at], calls = _rewritten(words[at], has_input, *around)
        return words if calls else None, calls
    named = [_as_str(options.get("executable") or words[0])] + words[1:]
    call = _call_for(named, *around)
    if not call:
        return None, []
    call.record(only_if_it_ran=False)
    if call.reply["status"] == "missing":
        if _exists(named[0], *around):
            options["executable"] = os.path.join(FOLDER, "missing")
        return None, []
    options["executable"] = None
    return ["/bin/sh", "-c", '%s_modernize_%d "$@"' % (call.function(has_input), call.number), "sh"] + named, [call]


def hook_subprocess(module):
    # type: (Any) -> None
    native = module.Popen.__init__

    def start(self, args, *more, **options):
        # type: (Any, Any, *Any, **Any) -> None
        if len(more) > len(POSITIONAL):
            return native(self, args, *more, **options)  # type: ignore[no-any-return]
        options.update(zip(POSITIONAL, more))
        given = list(args) if hasattr(args, "__next__") else args
        instead, calls = _stood_in_for(given, options)
        native(self, instead or given, **options)
        if calls:
            self.args = given
            processes.append(self)
        if any(call.reply["status"] == "timeout" for call in calls) and hasattr(module, "TimeoutExpired"):
            _time_out_once(self, module.TimeoutExpired)
        return None

    module.Popen.__init__ = start


def _time_out_once(process, error):
    # type: (Any, Any) -> None
    def wait(timeout=None):
        # type: (float | None) -> Any
        del process.wait
        code = process.wait()
        if timeout is not None:
            raise error(process.args, timeout)
        return code

    process.wait = wait


def begin(is_new_process):
    # type: (bool) -> None
    del started[:], processes[:]


def finish():
    # type: () -> None
    """A program that nobody waited for gets the end of its input, as it would when the process ends."""
    for process in processes:
        try:
            if process.stdin and not outside.step.goes_on:
                process.stdin.close()
        except (EnvironmentError, ValueError):
            pass
        for _ in range(SECONDS_TO_END * 500):
            if process.poll() is not None or (process.stdin and not process.stdin.closed):
                break
            time.sleep(0.002)
    for call in started:
        call.record(only_if_it_ran=True)
