"""Finds the windows and the widgets that a person sees, in reading order. No pixel that Tk works out has a say."""

import re

from modernize_tk import Interpreter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_CLASSIC = "Button Label Entry Spinbox Checkbutton Radiobutton Scale Menubutton Labelframe Panedwindow Scrollbar Frame"
KINDS = {prefix + name: name.lower() for name in _CLASSIC.split() for prefix in ("", "T")}
KINDS.update(Message="label", Text="text", Listbox="list", Canvas="canvas", Treeview="tree", TCombobox="combobox")
KINDS.update(TNotebook="tabs", TProgressbar="progress", TSeparator="scrollbar", TSizegrip="scrollbar")
"""By class. A classic widget and its ttk twin are of one kind, and what only decorates counts as a scrollbar."""
FIELDS = ("entry", "text", "spinbox", "combobox")
NAMED_BY_A_LABEL = FIELDS + ("list", "tree", "scale", "options", "progress")
NAMED_BY_TEXT = ("button", "checkbutton", "radiobutton", "menubutton", "labelframe")
NEVER_CONTAINERS = ("button", "checkbutton", "radiobutton", "scrollbar")
PIXELS_OF_A_LINE = 12
"""Widgets that were placed this near in height are read from left to right."""
NOMINAL_SIZE = 500
"""Of a container, to set relative places against absolute ones."""


class Widget(object):
    """One that is on show."""

    def __init__(self, tcl, path):
        # type: (Interpreter, str) -> None
        self.tcl, self.path = tcl, path
        self.tk_class = tcl.text("winfo", "class", path)
        self.kind = KINDS.get(self.tk_class, "frame")
        self.is_themed = self.tk_class != "Text" and self.tk_class[:1] == "T" and self.tk_class in KINDS
        if self.kind == "menubutton" and self.option("textvariable"):
            self.kind = "options"
        self.label = ""
        """Its own text, or that of the label which stands for it."""
        self.name = ""
        """No other widget of its window has it."""
        self.above = None  # type: Widget | None
        """In a grid, unless a label stands to its left."""
        self.state = self._state()

    def option(self, name):
        # type: (str) -> Any
        return self.tcl.maybe(self.path, "cget", "-" + name)

    def text(self, *command):
        # type: (*Any) -> Any
        return self.tcl.text(self.path, *command)

    def words(self, *command):
        # type: (*Any) -> list[Any]
        return self.tcl.words(self.path, *command)

    def do(self, *command):
        # type: (*Any) -> None
        self.tcl.do(self.path, *command)

    def _state(self):
        # type: () -> str
        if self.kind in ("frame", "scrollbar"):
            return "normal"
        states = self.words("state") if self.is_themed else [self.option("state")]
        return next((each for each in ("disabled", "readonly") if each in states), "normal")


class Window(object):
    """A toplevel that is not withdrawn."""

    def __init__(self, tcl, path):
        # type: (Interpreter, str) -> None
        self.tcl, self.path = tcl, path
        self.title = tcl.text("wm", "title", path)
        self.own = Widget(tcl, path)
        self.widgets = [each for each in _inside(self.own) if each.kind != "scrollbar"]
        self.menus = {"menu": self.own.option("menu")} if self.own.option("menu") else {}
        self.name = ""
        _name(self.widgets)


def windows_of(interpreters):
    # type: (list[Interpreter]) -> list[Window]
    windows = []  # type: list[Window]
    for tcl in interpreters:
        paths = tcl.words("::modernize::toplevels", ".") if tcl.is_open() else []
        menus = [path for path in paths if tcl.text("winfo", "class", path) == "Menu"]
        own = [Window(tcl, path) for path in paths if path not in menus and tcl.text("wm", "state", path) == "normal"]
        for menu in menus if own else ():
            if tcl.text("winfo", "ismapped", menu) == "1" and tcl.text(menu, "cget", "-type") == "normal":
                owners = [each for each in own if is_within(menu, each.path)] or own
                owners[-1].menus["popup"] = menu
        windows += own
    for number, window in enumerate(windows, 1):
        window.name = "main" if number == 1 else "window %d" % number
    return windows


def is_within(path, outer):
    # type: (str, str) -> bool
    return (path + ".").startswith(outer.rstrip(".") + ".")


def _inside(outer):
    # type: (Widget) -> Iterator[Widget]
    for widget in _managed(outer):
        yield widget
        for inner in () if widget.kind in NEVER_CONTAINERS else _inside(widget):
            yield inner


def _managed(outer):
    # type: (Widget) -> list[Widget]
    tcl, paths = outer.tcl, []
    if outer.kind == "tabs":
        paths = [outer.text("select")]
    elif outer.kind == "panedwindow":
        paths = outer.words("panes")
    elif outer.kind == "text":
        paths = outer.words("dump", "-window", "1.0", "end")[1::3]
    elif outer.kind == "canvas":
        items = [each for each in outer.words("find", "all") if outer.text("type", each) == "window"]
        items = [each for each in items if outer.text("itemcget", each, "-state") != "hidden"]
        items.sort(key=lambda each: [float(number) for number in outer.words("coords", each)[::-1]])
        paths = [outer.text("itemcget", each, "-window") for each in items]
    elif outer.kind == "labelframe":
        paths = [outer.option("labelwidget")]
    packed, cells, placed = map(tcl.split, tcl.words("::modernize::managed", outer.path))
    widgets = [Widget(tcl, path) for path in paths + packed if path]
    widgets += _gridded(tcl, outer.path, cells) if cells else []
    return widgets + [Widget(tcl, path) for path in (_placed(tcl, outer.path, placed) if placed else ())]


def _gridded(tcl, outer, words):
    # type: (Interpreter, str, list[str]) -> list[Widget]
    places = zip(map(int, words[1::3]), map(int, words[2::3]))
    cells = [(place, Widget(tcl, path)) for place, path in zip(places, words[::3])]
    cells.sort(key=lambda cell: cell[0])
    at = dict(cells)
    for (row, column), widget in cells:
        if getattr(at.get((row, column - 1)), "kind", "") != "label":
            widget.above = at.get((row - 1, column))
    frames = [cell for cell in cells if cell[1].kind == "frame"]
    if len(frames) > len(dict(frames)):
        # Pages that share a cell are switched by raising one. `winfo children` lists the topmost last.
        stacked = tcl.words("winfo", "children", outer)
        frames.sort(key=lambda cell: stacked.index(cell[1].path) if cell[1].path in stacked else -1)
        cells = [cell for cell in cells if cell not in frames or dict(frames)[cell[0]] is cell[1]]
    return [widget for _, widget in cells]


def _placed(tcl, outer, paths):
    # type: (Interpreter, str, list[str]) -> list[str]
    points, covering = [], []
    for path in paths:
        place = tcl.pairs("place", "info", path)
        y, x = (float(place["-" + axis]) + NOMINAL_SIZE * float(place["-rel" + axis]) for axis in "yx")
        points.append((y, x, path))
        if all(float(place[size] or 0) >= 1 for size in ("-relwidth", "-relheight")):
            covering.append(path)
    if covering:
        stacked = tcl.words("winfo", "children", outer)
        covered = stacked[: max(stacked.index(path) if path in stacked else 0 for path in covering)]
        points = [point for point in points if point[2] not in covered]
    top, lines = float("-inf"), []
    for y, x, path in sorted(points, key=lambda point: point[0]):
        top = y if y - top > PIXELS_OF_A_LINE else top
        lines.append((top, x, path))
    return [path for _, _, path in sorted(lines, key=lambda line: line[:2])]


def one_line(text):
    # type: (str) -> str
    return " ".join(text.split())[:80]


def _caption(widget):
    # type: (Widget | None) -> str
    """A label whose text is in a variable shows a result, and names nothing."""
    if not widget or widget.kind not in ("label", "labelframe") or widget.option("textvariable"):
        return ""
    text = one_line(widget.option("text")).strip(" :*")
    return text if re.search(r"(?u)[^\W\d]", text) else ""


def _name(widgets):
    # type: (list[Widget]) -> None
    counts = {}  # type: dict[str, int]
    before = None
    for widget in widgets:
        if widget.kind in NAMED_BY_TEXT:
            widget.label = one_line(widget.option("text"))
        elif widget.kind in NAMED_BY_A_LABEL:
            own = one_line(widget.option("label")) if widget.kind == "scale" else ""
            widget.label = own or _caption(widget.above) or _caption(before)
        if widget.kind != "frame":
            before = widget
        name = (widget.kind + " " + widget.label).strip()
        counts[name] = counts.get(name, 0) + 1
        widget.name = name if widget.label and counts[name] == 1 else "%s %d" % (name, counts[name])
