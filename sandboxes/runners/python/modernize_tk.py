"""Loads Tkinter under either of its names, and reads Tcl's answers alike in Python 2 and 3."""

import importlib
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PYTHON_2 = sys.version_info[0] == 2
CLIENT_LIBRARIES = ("md.so.0", "bsd.so.0", "Xdmcp.so.6", "Xau.so.6", "xcb.so.1", "X11.so.6")
"""Each after those that it needs."""
COLOURS_OF_WINDOWS = {
    "systembuttonface": "#d9d9d9",
    "systemmenu": "#d9d9d9",
    "systembuttontext": "#000000",
    "systemmenutext": "#000000",
    "systemwindowtext": "#000000",
    "systemwindow": "#ffffff",
    "systemhighlight": "#0078d7",
    "systemhighlighttext": "#ffffff",
    "systemdisabledtext": "#a3a3a3",
}
"""A program from Windows puts a widget's own colour back by such a name."""


def _load():
    # type: () -> Any
    try:
        importlib.import_module("_tkinter")
    except ImportError:  # conda-forge's Tk counts on the system for Xlib, and a slim image has none.
        for name in CLIENT_LIBRARIES:
            importlib.import_module("ctypes").CDLL("/display/libraries/lib" + name)
    return importlib.import_module("Tkinter" if PYTHON_2 else "tkinter")


tkinter = _load()
ttk = importlib.import_module("ttk" if PYTHON_2 else "tkinter.ttk")  # type: Any
TclError = tkinter.TclError  # type: type[Exception]


def as_text(value):
    # type: (Any) -> Any
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else value


def with_colours_of_x11(words):
    # type: (Any) -> Any
    if isinstance(words, tuple):
        return tuple(map(with_colours_of_x11, words))
    return COLOURS_OF_WINDOWS.get(words.lower(), words) if isinstance(words, (str, type(as_text(b"")))) else words


class Interpreter(object):
    """One Tcl interpreter of the program's, with its main window."""

    def __init__(self, app):
        # type: (Any) -> None
        self.app = app
        self.own_bindings = set(self.words("bind", "all")) if self.is_open() else set()
        """Those that Tk itself has for all widgets."""

    def text(self, *command):
        # type: (*Any) -> Any
        """Tkinter's conversions differ between versions, so it is told to make none."""
        wanted = self.app.wantobjects()
        self.app.wantobjects(0)
        try:
            return as_text(self.app.call(*command))
        finally:
            self.app.wantobjects(wanted)

    def split(self, text):
        # type: (Any) -> list[Any]
        words = self.app.splitlist(text) if text else ()
        return list(map(as_text, words) if PYTHON_2 else words)

    def words(self, *command):
        # type: (*Any) -> list[Any]
        return self.split(self.text(*command))

    def pairs(self, *command):
        # type: (*Any) -> dict[str, Any]
        words = self.words(*command)
        return dict(zip(words[::2], words[1::2]))

    def maybe(self, *command):
        # type: (*Any) -> Any
        """Nothing for an option, a variable or a widget that does not exist."""
        try:
            return self.text(*command)
        except TclError:
            return ""

    def is_open(self):
        # type: () -> bool
        return bool(self.maybe("winfo", "exists", ".") == "1")

    def do(self, *command):
        # type: (*Any) -> None
        """For a command that may run the program's callbacks, which may destroy the widget."""
        try:
            self.app.call(*command)
        except TclError:
            pass

    def run(self, script):
        # type: (Any) -> None
        self.do("uplevel", "#0", script)
