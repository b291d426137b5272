"""Stands in for Tk's standard dialogs. One that asks something stays open until a step answers it."""

import fnmatch
import os
import shutil
from functools import partial

from modernize_loading import ROOT, native
from modernize_tk import Interpreter, as_text
from modernize_window_offers import NO_FIELDS, Form, Offer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WORK = "/work"
BUTTONS = {
    "okcancel": "OK Cancel",
    "yesno": "Yes No",
    "yesnocancel": "Yes No Cancel",
    "retrycancel": "Retry Cancel",
    "abortretryignore": "Abort Retry Ignore",
}
KINDS = {
    "tk_messageBox": "message",
    "tk_getOpenFile": "open",
    "tk_getSaveFile": "save",
    "tk_chooseDirectory": "folder",
    "tk_chooseColor": "colour",
}
SHOWN = ("title", "message", "detail", "icon", "initialfile", "defaultextension")
COLOURS = ["#000000", "#ff0000", "#1a80e5", "#ffffff"]
SAMPLES = {".csv": b"name,amount\nalpha,1\nBravo,25\n", ".json": b'{"alpha": 1}\n', ".txt": b"one two\nThree 4\n"}
"""For a person who has a file from elsewhere."""
CODE = (".py", ".pyw", ".pyc", ".toml", ".cfg", ".md", ".rst", "requirements.txt")
MOST_FILES = 20


class Dialog(object):
    """One call of such a command."""

    def __init__(self, tcl, command, words):
        # type: (Interpreter, str, list[Any]) -> None
        self._options = {name.lstrip("-"): value for name, value in zip(words[::2], words[1::2])}
        self._kind = KINDS[command]
        self._buttons = BUTTONS.get(self._options.get("type", ""), "OK").split()
        self.shown = {name: self._options[name] for name in SHOWN if self._options.get(name)}  # type: dict[str, Any]
        self.shown["kind"] = self._kind
        self._patterns = []  # type: list[str]
        for described in tcl.split(self._options.get("filetypes")):
            endings = [each for part in tcl.split(described)[1:2] for each in tcl.split(part)]
            self._patterns += ["*" + each.lstrip("*") for each in endings]
        if self._patterns:
            self.shown["types"] = self._patterns
        self.answer = None  # type: Any
        if self._kind == "message":
            self.shown["buttons"] = self._buttons
            self.answer = "ok" if self._buttons == ["OK"] else None
        self._chosen = ""

    def offers(self):
        # type: () -> list[Offer]
        if self._kind == "message":
            offers = [Offer("answer", label, partial(self._close, label.lower())) for label in self._buttons]
        else:
            form, options = Form(), self._choices()
            self._chosen = options[-1]
            name = {"colour": "Colour", "folder": "Folder"}.get(self._kind, "File")
            form.add([name], "choice", [], partial(setattr, self, "_chosen"), options=options)
            offers = [Offer("answer", "OK", self._accept, form)]
            offers.append(Offer("answer", "Cancel", partial(self._close, ""), NO_FIELDS))
        for offer in offers:
            offer.place = "%s %s" % (self._kind, self.shown.get("title", ""))
        return offers

    def _close(self, answer):
        # type: (Any) -> None
        self.answer = answer

    def _choices(self):
        # type: () -> list[str]
        if self._kind == "colour":
            return COLOURS
        if self._kind == "folder":
            return ["."]
        if self._kind == "save":
            return _distinct(["My notes.txt"] + self._files(WORK) + [self._options.get("initialfile") or "saved"])
        sample = next((each for each in sorted(SAMPLES) if "*" + each in self._patterns), ".txt")
        given = [name for name in self._files(ROOT) if not name.endswith(CODE)]
        return _distinct(["sample" + sample] + given + self._files(WORK))

    def _files(self, folder):
        # type: (str) -> list[str]
        paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
        names = sorted(as_text(os.path.relpath(path, folder)) for path in paths)
        patterns = ["*" if each == "*.*" else each.lower() for each in self._patterns or ["*"]]
        fitting = [name for name in names if any(fnmatch.fnmatch(name.lower(), each) for each in patterns)]
        return [name for name in fitting if not name.startswith(".")][:MOST_FILES]

    def _accept(self):
        # type: () -> None
        name = self._chosen
        if self._kind == "colour":
            self.answer = name
            return
        if self._kind == "save" and not os.path.splitext(name)[1]:
            name += self._options.get("defaultextension", "")
        path = os.path.normpath(os.path.join(WORK, native(name)))
        if self._kind == "open" and not os.path.exists(path) and not _bring(path):
            return  # Tk's dialog stays open on a file that does not exist.
        is_multiple = self._options.get("multiple", "0").lower() in ("1", "true", "yes")
        self.answer = (as_text(path),) if is_multiple else as_text(path)


def _distinct(names):
    # type: (list[str]) -> list[str]
    return [name for number, name in enumerate(names) if name not in names[number + 1 :]]


def _bring(path):
    # type: (str) -> bool
    """Puts a file of the root, or a sample, in the working folder."""
    name = os.path.relpath(path, WORK)
    stem, ending = os.path.splitext(name)
    if os.path.isfile(os.path.join(ROOT, name)):
        if not os.path.isdir(os.path.dirname(path)):
            os.makedirs(os.path.dirname(path))
        shutil.copyfile(os.path.join(ROOT, name), path)
    elif stem == "sample" and ending in SAMPLES:
        with open(path, "wb") as file:
            file.write(SAMPLES[ending])
    return os.path.exists(path)
