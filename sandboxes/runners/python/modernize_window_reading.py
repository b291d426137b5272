"""What the windows show, as the channel `windows` has it."""

import collections
import os
import zlib

from modernize_tk import Interpreter, TclError, ttk
from modernize_window_layout import FIELDS, Widget, Window, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Callable

    Shown = dict[str, Any]

ON_WHITE = FIELDS + ("list", "tree")
BLACK, WHITE, GREY = "#000000", "#ffffff", "#d9d9d9"
"""Tk's own colours."""
MOST_PIXELS = 40000
"""Of a picture whose content is compared. Tcl spells out each pixel."""
DEEPEST_MENU = 6
ITEM_OPTIONS = ("text", "start", "extent", "arrow", "width", "anchor", "dash")

MenuItem = collections.namedtuple("MenuItem", "label menu index kind is_enabled")

_styles = {}  # type: dict[str, dict[str, Any]]
"""What the program itself has set, by ttk style. A theme's colours do not count."""
_colours = {}  # type: dict[str, str]


def watch_styles():
    # type: () -> None
    configure = ttk.Style.configure

    def noting(self, style, query_opt=None, **options):
        # type: (Any, str, Any, **Any) -> Any
        _styles.setdefault(style, {}).update(options)
        return configure(self, style, query_opt, **options)

    ttk.Style.configure = noting


def shown_in(window):
    # type: (Window) -> Shown
    shown = dict(_colours_of(window.own), title=window.title)  # type: Shown
    for name, menu in window.menus.items():
        shown[name] = _menu(window.tcl, menu)
    order, panels = [], []  # type: tuple[list[str], list[str]]
    for widget in window.widgets:
        own = _colours_of(widget)  # type: Shown
        if widget.kind in ("frame", "panedwindow"):
            panels += own.values()  # How widgets are nested does not show.
            continue
        own.update(READERS[widget.kind](widget))
        if widget.state != "normal":
            own["state"] = widget.state
        shown[widget.name] = own
        order.append(widget.name)
    shown["order"] = order
    if panels:
        shown["panels"] = panels
    return shown


def _colour(tcl, name):
    # type: (Interpreter, Any) -> str
    if name and name not in _colours:
        parts = tcl.split(tcl.maybe("winfo", "rgb", ".", name))
        _colours[name] = "#" + "".join("%02x" % (int(part) >> 8) for part in parts) if parts else name
    return _colours.get(name, "")


def _styled(widget, option):
    # type: (Widget, str) -> Any
    parts = (widget.option("style") or widget.tk_class).split(".")
    names = [".".join(parts[start:]) for start in range(len(parts))] + ["."]
    return next((_styles[name][option] for name in names if option in _styles.get(name, ())), "")


def _colours_of(widget):
    # type: (Widget) -> dict[str, str]
    found, is_on_white = {}, widget.kind in ON_WHITE
    for option, usual in (("foreground", BLACK), ("background", WHITE if is_on_white else GREY)):
        name = widget.option(option)
        if widget.is_themed and _styles and not name:
            name = _styled(widget, "fieldbackground" if is_on_white and option == "background" else option)
        colour = _colour(widget.tcl, name)
        if colour and colour != usual and not (option == "foreground" and widget.kind == "frame"):
            found[option] = colour
    return found


def _part_colours(widget, *command):
    # type: (Widget, *Any) -> dict[str, str]
    """Of a row or a tag."""
    named = ((option, widget.text(*command + ("-" + option,))) for option in ("foreground", "background"))
    return {option: _colour(widget.tcl, name) for option, name in named if name}


def _picture(tcl, name):
    # type: (Interpreter, str) -> str
    try:
        width, height = (int(tcl.text("image", size, name)) for size in ("width", "height"))
    except TclError:  # Python has collected it, and the widget is blank.
        return "lost"
    if width * height > MOST_PIXELS:
        return ("%dx%d %s" % (width, height, os.path.basename(tcl.maybe(name, "cget", "-file")))).strip()
    return "%dx%d %08x" % (width, height, zlib.crc32(tcl.maybe(name, "data").encode("ascii")) & 0xFFFFFFFF)


def _labelled(widget):
    # type: (Widget) -> Shown
    shown = {"text": widget.option("text")}
    for image in widget.tcl.split(widget.option("image"))[:1]:
        shown["image"] = _picture(widget.tcl, image)
    return shown


def _switch(widget):
    # type: (Widget) -> Shown
    if widget.is_themed:
        return dict(_labelled(widget), selected="selected" in widget.words("state"))
    wanted = widget.option("onvalue" if widget.kind == "checkbutton" else "value")
    return dict(_labelled(widget), selected=widget.tcl.maybe("set", widget.option("variable")) == wanted)


def content_of(field):
    # type: (Widget) -> Any
    return field.text("get", "1.0", "end-1c") if field.kind == "text" else field.text("get")


def _entry(widget):
    # type: (Widget) -> Shown
    text, mask = content_of(widget), widget.option("show")
    shown = {"content": mask[0] * len(text) if mask else text}
    if widget.kind == "combobox":
        shown["options"] = widget.tcl.split(widget.option("values"))
    return shown


def _text(widget):
    # type: (Widget) -> Shown
    marks = []
    for tag in widget.words("tag", "names"):
        ranges = widget.words("tag", "ranges", tag)
        colours = _part_colours(widget, "tag", "cget", tag) if ranges and tag != "sel" else {}
        if colours or (ranges and tag == "sel"):
            marks.append(dict(colours, at=" ".join(ranges)))
    return {"content": content_of(widget), "marks": sorted(marks, key=lambda mark: sorted(mark.items()))}


def _list(widget):
    # type: (Widget) -> Shown
    rows = widget.words("get", 0, "end")
    for number, text in enumerate(rows):
        colours = _part_colours(widget, "itemcget", number)
        rows[number] = dict(colours, text=text) if colours else text
    return {"rows": rows, "selected": [int(number) + 1 for number in widget.words("curselection")]}


def rows_of(tree, parent="", depth=0):
    # type: (Widget, str, int) -> Iterator[tuple[str, int]]
    """Those that no closed row hides, each with its depth."""
    for item in tree.words("children", parent):
        yield item, depth
        if tree.text("item", item, "-open").lower() in ("1", "true"):
            for inner in rows_of(tree, item, depth + 1):
                yield inner


def headings_of(tree):
    # type: (Widget) -> list[str]
    """The columns whose headings show."""
    parts, columns = (tree.tcl.split(tree.option(name)) for name in ("show", "displaycolumns"))
    columns = tree.tcl.split(tree.option("columns")) if columns == ["#all"] else columns
    return ["#0"] * ("tree" in parts) + columns if "headings" in parts else []


def _tree(widget):
    # type: (Widget) -> Shown
    rows, selected, selection = [], [], widget.words("selection")
    has_texts = "tree" in widget.option("show")
    for number, (item, depth) in enumerate(rows_of(widget), 1):
        row = {"cells": widget.words("item", item, "-values")}  # type: Shown
        if has_texts:
            row.update(text=widget.text("item", item, "-text"), depth=depth, opens=bool(widget.text("children", item)))
        for tag in widget.words("item", item, "-tags"):
            row.update(_part_colours(widget, "tag", "configure", tag))
        rows.append(row)
        selected += [number] * (item in selection)
    headings = [widget.text("heading", column, "-text") for column in headings_of(widget)]
    return {"headings": headings, "rows": rows, "selected": selected}


def _number(text):
    # type: (str) -> str
    try:
        return "%.10g" % (round(float(text), 6) + 0.0)
    except ValueError:
        return text


def _scale(widget):
    # type: (Widget) -> Shown
    numbers = {"value": widget.tcl.maybe(widget.path, "get"), "from": widget.option("from"), "to": widget.option("to")}
    return {name: _number(text) for name, text in numbers.items()}


def _progress(widget):
    # type: (Widget) -> Shown
    names = ("value", "maximum") if widget.option("mode") == "determinate" else ()
    return {name: _number(widget.option(name)) for name in names}


def _tabs(widget):
    # type: (Widget) -> Shown
    tabs = []
    for tab in widget.words("tabs"):
        text, state = (widget.text("tab", tab, option) for option in ("-text", "-state"))
        if state != "hidden":
            tabs.append({"text": text, "state": "selected" if tab == widget.text("select") else state})
    return {"tabs": tabs}


def items_of(canvas):
    # type: (Widget) -> list[str]
    return [each for each in canvas.words("find", "all") if canvas.text("itemcget", each, "-state") != "hidden"]


def _canvas(widget):
    # type: (Widget) -> Shown
    tcl, items = widget.tcl, []
    for item in items_of(widget):
        shown = {"type": widget.text("type", item), "at": " ".join(map(_number, widget.words("coords", item)))}
        if shown["type"] == "window":
            continue  # Its widget is listed, and its place mostly follows from sizes.
        for option in ITEM_OPTIONS + ("fill", "outline", "image"):
            value = tcl.maybe(widget.path, "itemcget", item, "-" + option)
            if value and option == "image":
                shown[option] = _picture(tcl, value)
            elif value:
                shown[option] = value if option in ITEM_OPTIONS else _colour(tcl, value)
        items.append(shown)
    return {"items": items}


def menu_items(tcl, menu, above=(), is_enabled=True):
    # type: (Interpreter, str, tuple[str, ...], bool) -> Iterator[MenuItem]
    """Those of its submenus too, each labelled with the way to it."""
    last = tcl.maybe(menu, "index", "end") if menu and len(above) < DEEPEST_MENU else ""
    for index in range(int(last) + 1 if last.isdigit() else 0):
        kind = tcl.text(menu, "type", index)
        if kind in ("separator", "tearoff"):
            continue
        way = above + (one_line(tcl.text(menu, "entrycget", index, "-label")),)
        is_on = is_enabled and tcl.text(menu, "entrycget", index, "-state") != "disabled"
        yield MenuItem(" > ".join(way), menu, index, kind, is_on)
        if kind == "cascade":
            for inner in menu_items(tcl, tcl.text(menu, "entrycget", index, "-menu"), way, is_on):
                yield inner


def _menu(tcl, menu):
    # type: (Interpreter, str) -> list[str]
    lines = []
    for item in menu_items(tcl, menu):
        entry = item.menu, "entrycget", item.index
        notes = [tcl.text(*entry + ("-accelerator",)), "" if item.is_enabled else "disabled"]
        if item.kind in ("checkbutton", "radiobutton"):
            wanted = tcl.text(*entry + ("-onvalue" if item.kind == "checkbutton" else "-value",))
            notes.append("selected" if tcl.maybe("set", tcl.text(*entry + ("-variable",))) == wanted else "")
        lines.append(item.label + "".join(" (%s)" % note for note in notes if note))
    return lines


def _options(widget):
    # type: (Widget) -> Shown
    options = [item.label for item in menu_items(widget.tcl, widget.option("menu"))]
    return {"content": widget.option("text"), "options": options}


READERS = {
    "button": _labelled,
    "label": _labelled,
    "labelframe": _labelled,
    "checkbutton": _switch,
    "radiobutton": _switch,
    "entry": _entry,
    "spinbox": _entry,
    "combobox": _entry,
    "text": _text,
    "list": _list,
    "tree": _tree,
    "scale": _scale,
    "progress": _progress,
    "tabs": _tabs,
    "canvas": _canvas,
    "options": _options,
    "menubutton": lambda widget: dict(_labelled(widget), menu=_menu(widget.tcl, widget.option("menu"))),
}  # type: dict[str, Callable[[Widget], Shown]]
