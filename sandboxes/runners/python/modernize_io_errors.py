"""Makes one operation on one file raise OSError, once.

A read or a write fails where it touches the nth record, however much else the call is for. So it makes no difference
how the code buffers: the error is raised by the call that the code itself makes.
"""

import errno
import fcntl
import functools
import io
import os
import shutil

import modernize_loading as loading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STDOUT = 1
READS = ("read", "read1", "readall", "readline", "readlines", "readinto", "readinto1")

_write, _pread = os.write, getattr(os, "pread", None)


class ExpectedError(object):
    """The error of one step, and how far the code has come towards it."""

    def __init__(self, order):
        # type: (dict[str, Any]) -> None
        self.on = order["on"]
        self._name = order["path"]
        self._path = os.path.realpath(self._name)
        self._errno = getattr(errno, order["errno"])
        self._nth = order["nth"]
        self._record_size = order.get("record_size")
        self._done = 0
        """Opens, closes, lines or characters."""
        self.is_over = False

    def is_for(self, file):
        # type: (Any) -> bool
        try:
            if isinstance(file, int):
                return os.path.samestat(os.fstat(file), os.stat(self._path))
            name = getattr(os, "fsdecode", lambda name: name)(file)
            return bool(os.path.realpath(name) == self._path)
        except (TypeError, ValueError, AttributeError, OSError):  # The real function will say what is wrong.
            return False

    def fail(self, is_exact):
        # type: (bool) -> None
        if self.is_over:
            return
        self.is_over = True
        _write(STDOUT, b"\0modernize: I/O error exact\0" if is_exact else b"\0modernize: I/O error rough\0")
        raise IOError(self._errno, os.strerror(self._errno), self._name)

    def count(self, operation):
        # type: (str) -> None
        """An open or a close. After the first, the two sides need not mean the same one."""
        if operation == self.on:
            self._done += 1
            if self._done == self._nth:
                self.fail(self._nth == 1)

    def _size_of(self, data):
        # type: (Any) -> int
        if self._record_size != "line":
            return len(data)
        return int(data.count("\n") if hasattr(data, "encode") else bytes(data).count(b"\n"))

    @property
    def _start(self):
        # type: () -> int
        """Of the nth record."""
        return int((self._nth - 1) * (1 if self._record_size == "line" else self._record_size or 0))

    def before_read(self, is_line, size):
        # type: (bool, Any) -> None
        if self.on == "read" and self._done == self._start:
            is_one_record = is_line if self._record_size == "line" else size == self._record_size
            self.fail(is_one_record and self._record_size is not None)

    def after_read(self, data, is_to_the_end):
        # type: (Any, bool) -> None
        """The read that finds the end of the file can fail too."""
        if self.on == "read":
            self._done += self._size_of(data)
            if self._done > self._start or (is_to_the_end and self._done == self._start):
                self.fail(False)

    def before_write(self, data, is_one_of_many=False):
        # type: (Any, bool) -> None
        if self.on != "write" or not len(data):
            return
        size, is_at_its_start = self._size_of(data), self._done == self._start
        self._done += size
        if is_at_its_start and self._record_size is not None:
            self.fail(not is_one_of_many and size <= (1 if self._record_size == "line" else self._record_size))
        if self._done > self._start or self._record_size is None:
            self.fail(False)


class FailingFile(object):
    """Stands in front of an open file."""

    def __init__(self, file, error, is_written):
        # type: (Any, ExpectedError, bool) -> None
        self.__dict__.update(_file=file, _error=error, _is_written=is_written)

    def __getattr__(self, name):
        # type: (str) -> Any
        found = getattr(self._file, name)
        if name in READS:
            return lambda *arguments: self._read(name, found, *arguments)
        return FailingFile(found, self._error, False) if name in ("buffer", "raw") else found

    def __setattr__(self, name, value):
        # type: (str, Any) -> None
        setattr(self._file, name, value)

    @property  # type: ignore[misc]
    def __class__(self):
        # type: () -> Any
        return type(self._file)

    def _read(self, name, function, *arguments):
        # type: (str, Any, *Any) -> Any
        size = arguments[0] if arguments else None
        is_into = name.startswith("readinto")
        if is_into:
            size = len(arguments[0])
        self._error.before_read(name == "readline", size)
        result = data = function(*arguments)
        if is_into:
            data = bytes(arguments[0][: result or 0])
        elif name == "readlines":
            data = result[0][:0].join(result) if result else b""
        self._error.after_read(data, name != "readline" and (size is None or size < 0 or len(data) < size))
        return result

    def __iter__(self):
        # type: () -> FailingFile
        return self

    def __next__(self):
        # type: () -> Any
        self._error.before_read(True, None)
        line = next(self._file)
        self._error.after_read(line, False)
        return line

    next = __next__

    def write(self, data):
        # type: (Any) -> Any
        self._error.before_write(data)
        return self._file.write(data)

    def writelines(self, lines):
        # type: (Any) -> None
        for line in lines:
            self._error.before_write(line, is_one_of_many=True)
            self._file.write(line)

    def close(self):
        # type: () -> None
        """To close a file that was only read cannot lose anything, and does not fail."""
        was_open = not self._file.closed
        self._file.close()
        if was_open and self._is_written:
            self._error.count("close")

    def __enter__(self):
        # type: () -> FailingFile
        self._file.__enter__()
        return self

    def __exit__(self, *problem):
        # type: (*Any) -> None
        self.close()

    def __del__(self):
        # type: () -> None
        """Code that leaves the closing to the interpreter never learns of its error."""
        try:
            if self._is_written:
                self.close()
        except EnvironmentError:
            pass


_expected = []  # type: list[ExpectedError]
"""At most one."""


def _error_for(file):
    # type: (Any) -> ExpectedError | None
    return next((error for error in _expected if error.is_for(file)), None)


def _open(real, *arguments, **options):
    # type: (Any, *Any, **Any) -> Any
    file = arguments[0] if arguments else options.get("file", options.get("name"))
    error = _error_for(file)
    if not error:
        return real(*arguments, **options)
    if not isinstance(file, int) and not options.get("opener"):  # Otherwise `os.open` counts it.
        error.count("open")
    opened = real(*arguments, **options)
    mode = arguments[1] if arguments[1:] else options.get("mode", "r")
    return FailingFile(opened, error, bool(set(mode) & set("wax+")))


def _os_open(real, path, *arguments, **options):
    # type: (Any, Any, *Any, **Any) -> Any
    error = _error_for(path)
    if error:
        error.count("open")
    return real(path, *arguments, **options)


def _os_read(real, descriptor, size, *offset):
    # type: (Any, int, int, *int) -> Any
    error = _error_for(descriptor)
    if error:
        error.before_read(False, size)
    data = real(descriptor, size, *offset)
    if error:
        error.after_read(data, len(data) < size)
    return data


def _os_readv(real, descriptor, buffers, *more):
    # type: (Any, int, Any, *int) -> Any
    error = _error_for(descriptor)
    if not error:
        return real(descriptor, buffers, *more)
    size = sum(map(len, buffers))
    error.before_read(False, size)
    count = real(descriptor, buffers, *more)
    error.after_read(b"".join(buffers)[:count], count < size)
    return count


def _os_write(real, descriptor, data, *offset):
    # type: (Any, int, Any, *int) -> Any
    error = _error_for(descriptor)
    if error:
        error.before_write(data)
    return real(descriptor, data, *offset)


def _os_writev(real, descriptor, buffers, *more):
    # type: (Any, int, Any, *int) -> Any
    error = _error_for(descriptor)
    if error:
        error.before_write(b"".join(buffers))
    return real(descriptor, buffers, *more)


def _before_copy(source, target, count, offset):
    # type: (int, int, int, int | None) -> None
    """The kernel copies without showing the data, so it is read here first."""
    reading, writing = _error_for(source), _error_for(target)
    if not _pread or not (reading or writing):
        return
    try:
        start = os.lseek(source, 0, os.SEEK_CUR) if offset is None else offset
        data = _pread(source, max(min(count, os.fstat(source).st_size - start), 0), start)
    except OSError:  # A pipe can be read only once.
        if writing and writing.on == "write":
            writing.fail(False)
        return
    if reading:
        reading.before_read(False, count)
        reading.after_read(data, len(data) < count)
    if writing:
        writing.before_write(data)


def _sendfile(real, out_fd, in_fd, offset, count):
    # type: (Any, int, int, int | None, int) -> Any
    _before_copy(in_fd, out_fd, count, offset)
    return real(out_fd, in_fd, offset, count)


def _copy_range(real, src, dst, count, offset_src=None, *more, **options):
    # type: (Any, int, int, int, int | None, *Any, **Any) -> Any
    _before_copy(src, dst, count, offset_src)
    return real(src, dst, count, offset_src, *more, **options)


def _os_close(real, descriptor):
    # type: (Any, int) -> None
    error = _error_for(descriptor)
    is_written = error and fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR)
    real(descriptor)
    if error and is_written:
        error.count("close")


def _before_replacing(path):
    # type: (Any) -> None
    """Code that writes another file and puts it in this one's place writes all its records at once."""
    error = _error_for(path)
    if error and error.on in ("write", "close"):
        error.fail(False)


def _rename(real, src, dst, **options):
    # type: (Any, Any, Any, **Any) -> None
    _before_replacing(dst)
    real(src, dst, **options)


def _move(real, src, dst, *more, **options):
    # type: (Any, Any, Any, *Any, **Any) -> Any
    """Where its rename fails it copies instead, so the code would never learn of the error."""
    _before_replacing(os.path.join(dst, os.path.basename(src)) if os.path.isdir(dst) else dst)
    return real(src, dst, *more, **options)


def expect(order):
    # type: (dict[str, Any] | None) -> None
    """To be called before each step."""
    for error in _expected:
        error.is_over = True  # A file may stay open for the next call.
    _expected[:] = [ExpectedError(order)] if order else []


def _replace(module, name, function):
    # type: (Any, str, Any) -> None
    """A partial, like a built-in function, does not become a method in a class that keeps it, as pathlib does."""
    setattr(module, name, functools.partial(function, getattr(module, name)))


for _module in (loading.BUILTINS, io):
    _replace(_module, "open", _open)
for _function, _names in (
    (_os_open, "open"),
    (_os_read, "read pread"),
    (_os_readv, "readv preadv"),
    (_os_write, "write pwrite"),
    (_os_writev, "writev pwritev"),
    (_sendfile, "sendfile"),
    (_copy_range, "copy_file_range splice"),
    (_os_close, "close"),
    (_rename, "rename replace link"),
):
    for _name in _names.split():
        if hasattr(os, _name):  # Older versions of Python lack some.
            _replace(os, _name, _function)
_replace(shutil, "move", _move)
# After an error in the kernel's copy, shutil starts again with reads and writes, and the error comes only once.
vars(shutil).update(_USE_CP_SENDFILE=False, _USE_CP_COPY_FILE_RANGE=False)
if loading.PYTHON_2:
    _replace(os, "fdopen", _open)
