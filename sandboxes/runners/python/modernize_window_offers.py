"""What a person could do in the windows, and how each is done."""

import re
from functools import partial

from modernize_tk import Interpreter
from modernize_window_hands import KEYSYMS, Hands
from modernize_window_layout import FIELDS, Widget, Window, is_within, one_line
from modernize_window_reading import MenuItem, content_of, headings_of, items_of, menu_items, rows_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Callable

KEY_EVENT = re.compile(r"<((?:(?:Control|Shift|Alt|Meta|Mod\d)-)*)Key(?:Release)?(?:-(\w+))?>$")
CHARACTERS = {keysym: character for character, keysym in KEYSYMS.items() if character.strip()}
USUAL_KEYS = list("0123456789+-*/.=ac") + ["space", "Return", "BackSpace", "Escape", "Left", "Right", "Up", "Down"]
"""For a binding that takes any key."""
GESTURES = (
    ("click", re.compile(r"<Button(Release)?(-1)?>"), {}),
    ("double-click", re.compile(r"<Double-Button(Release)?(-1)?>"), {"times": 2}),
    ("right-click", re.compile(r"<Button(Release)?-3>"), {"button": 3}),
)  # type: tuple[tuple[str, Any, dict[str, Any]], ...]
PRESSED = {"button": "button", "checkbutton": "check", "radiobutton": "radio"}
MOST_ITEMS = 100
"""Of a canvas, that can be clicked."""


class Form(object):
    """Fields that a step may fill in before it takes an offer up."""

    def __init__(self):
        # type: () -> None
        self.fields = []  # type: list[dict[str, Any]]
        self._setters = []  # type: list[Callable[[Any], object]]

    def add(self, names, kind, served, setter, **more):
        # type: (list[str], str, Any, Callable[[Any], object], **Any) -> None
        taken = {name.lower() for field in self.fields for name in field["names"]}
        own = [name for name in names if name and name.lower() not in taken] + ["field %d" % (len(self.fields) + 1)]
        self.fields.append(dict(more, names=own, kind=kind, served=served, label=names[0]))
        self._setters.append(setter)

    def filling(self, values):
        # type: (dict[str, Any]) -> list[Callable[[], object]] | None
        """In reading order. None if one of the values has no field."""
        left = {name.lower(): value for name, value in values.items()}
        steps = []  # type: list[Callable[[], object]]
        for field, setter in zip(self.fields, self._setters):
            steps += [partial(setter, left.pop(name.lower())) for name in field["names"] if name.lower() in left]
        return None if left else steps


NO_FIELDS = Form()


class Offer(object):
    """formats/journeys.py says what its parts mean."""

    def __init__(self, kind, label, act, form=NO_FIELDS, is_compared=True):
        # type: (str, str, Callable[[], object], Form, bool) -> None
        self.kind, self.label, self.act, self.form, self.is_compared = kind, label, act, form, is_compared
        self.place = ""
        """Its window or dialog."""


class WindowOffers(object):
    """Those of one window."""

    def __init__(self, window, hands):
        # type: (Window, Hands) -> None
        self._window, self._tcl, self._hands = window, window.tcl, hands
        grabs = self._tcl.words("grab", "current")
        usable = [each for each in [window.own] + window.widgets if each.state != "disabled"]
        self._widgets = [each for each in usable if not grabs or is_within(each.path, grabs[0])]
        self._form = Form()
        for field in self._widgets:
            if field.kind in FIELDS and field.state == "normal":
                kind = "long text" if field.kind == "text" else "password" if field.option("show") else "text"
                given = field.path.rpartition(".")[2]
                names = [field.label, given if given[:1].isalpha() else ""]
                self._form.add(names, kind, content_of(field), partial(hands.fill, field))

    def all(self):
        # type: () -> list[Offer]
        window, offers = self._window, []  # type: tuple[Window, list[Offer]]
        for widget in self._widgets:
            events = self._events(widget)
            offers += self._own(widget, events)
            offers += self._keys(widget, events)
        if self._form.fields:
            offers.append(Offer("type", window.name, self._hands.settle, self._form, is_compared=False))
        if window.own in self._widgets:
            for menu in sorted(window.menus.values(), key=lambda each: each == window.menus.get("popup")):
                offers += self._menu(menu, ())
            if self._tcl.text("wm", "overrideredirect", window.path) != "1":
                offers.append(Offer("close", window.name, self._close))
        for offer in offers:
            offer.place = "main" if window.name == "main" else re.sub(r"\d+", "", window.title)
        return offers

    def _events(self, widget):
        # type: (Widget) -> list[str]
        """Those that the program has bound. What it bound for all widgets counts for the window."""
        tcl = self._tcl
        if widget is self._window.own:
            return tcl.words("bind", widget.path) + sorted(set(tcl.words("bind", "all")) - tcl.own_bindings)
        return tcl.words("::modernize::events", widget.path)

    def _close(self):
        # type: () -> None
        path = self._window.path
        self._tcl.run(self._tcl.text("wm", "protocol", path, "WM_DELETE_WINDOW") or ("destroy", path))

    def _keys(self, widget, events):
        # type: (Widget, list[str]) -> Iterator[Offer]
        keys = {}  # type: dict[str, bool]
        for event in events:
            found = KEY_EVENT.match(event)
            if len(event) == 1:
                keys[event] = True
            elif found and found.group(2):
                modifiers, keysym = found.groups()
                keys[modifiers + keysym if modifiers else CHARACTERS.get(keysym, keysym)] = True
            elif found and not found.group(1):
                # Typing tries the rest in a field.
                keys.update(dict.fromkeys(["Return"] if widget.kind in FIELDS else USUAL_KEYS, True))
        where = "" if widget is self._window.own else " in " + (widget.label or widget.name)
        for key in sorted(keys):
            yield Offer("key", key + where, partial(self._hands.press, widget, key), self._form)

    def _menu(self, menu, above):
        # type: (str, tuple[str, ...]) -> Iterator[Offer]
        for item in menu_items(self._tcl, menu, above):
            if item.is_enabled and item.kind != "cascade":
                yield Offer("menu", item.label, partial(_invoke, self._tcl, item), self._form)
            elif item.is_enabled:
                # A menu that is made as it opens.
                inner = self._tcl.text(item.menu, "entrycget", item.index, "-menu")
                script = inner and self._tcl.maybe(inner, "cget", "-postcommand")
                if script:
                    yield Offer("menu", item.label, partial(self._tcl.run, script))

    def _own(self, widget, events):
        # type: (Widget, list[str]) -> list[Offer]
        hands, kind, label = self._hands, widget.kind, widget.label or widget.name
        gestures = [(name, how) for name, pattern, how in GESTURES if any(map(pattern.match, events))]
        if kind in ("list", "tree"):
            return list(self._rows(widget, label, gestures))
        if kind == "canvas":
            return list(self._spots(widget, gestures, "<B1-Motion>" in events))
        offers = []
        if kind in PRESSED:
            form = self._form if kind == "button" else NO_FIELDS
            offers.append(Offer(PRESSED[kind], widget.label, partial(hands.click, widget), form))
            gestures = [gesture for gesture in gestures if gesture[0] != "click"]
        elif kind == "menubutton":
            offers += self._menu(widget.option("menu"), (label,))
        elif kind == "options":
            items = [item for item in menu_items(self._tcl, widget.option("menu")) if item.is_enabled]
            offers += [Offer("option", label, partial(_invoke, self._tcl, item)) for item in items]
        elif kind == "combobox":
            count = len(self._tcl.split(widget.option("values"))) or bool(widget.option("postcommand"))
            offers += [Offer("option", label, partial(self._choose, widget, index)) for index in range(count)]
        elif kind == "spinbox":
            offers += [Offer(way, label, partial(self._spin, widget, way)) for way in ("up", "down")]
        elif kind == "scale":
            offers += [Offer("scale", label, partial(_slide, widget, share)) for share in (0, 0.25, 0.5, 0.75, 1)]
        elif kind == "tabs":
            for tab in widget.words("tabs"):
                if widget.text("tab", tab, "-state") == "normal":
                    text = one_line(widget.text("tab", tab, "-text"))
                    offers.append(Offer("tab", text, partial(widget.do, "select", tab)))
        # A frame's number depends on how the widgets are nested.
        label = "background" if kind == "frame" else label
        return offers + [Offer(name, label, partial(hands.click, widget, **how)) for name, how in gestures]

    def _choose(self, box, index):
        # type: (Widget, int) -> None
        self._tcl.run(box.option("postcommand"))
        box.do("current", index)
        self._hands.send(box, "<<ComboboxSelected>>")

    def _spin(self, box, way):
        # type: (Widget, str) -> None
        if box.is_themed:
            self._hands.send(box, "<<Increment>>" if way == "up" else "<<Decrement>>")
        else:
            box.do("invoke", "button" + way)

    def _rows(self, widget, label, gestures):
        # type: (Widget, str, list[tuple[str, dict[str, Any]]]) -> Iterator[Offer]
        ways = dict(gestures, row={})
        ways.pop("click", None)
        if widget.kind == "list":
            rows = list(range(int(widget.text("size"))))  # type: list[Any]
        else:
            rows = [item for item, _ in rows_of(widget)]
            if any(widget.text("children", item) for item in rows):
                ways["double-click"] = {"times": 2}
            for column in headings_of(widget):
                script = widget.text("heading", column, "-command")
                if script:
                    text = one_line(widget.text("heading", column, "-text"))
                    yield Offer("heading", text, partial(self._tcl.run, script))
        for name in sorted(ways):
            for row in rows:
                yield Offer(name, label, partial(self._click_row, widget, row, ways[name]))

    def _click_row(self, widget, row, how):
        # type: (Widget, Any, dict[str, Any]) -> None
        widget.do("see", row)
        self._hands.settle()
        column = ("#1",) if widget.kind == "tree" and widget.option("columns") else ()
        box = [int(each) for each in self._tcl.split(self._tcl.maybe(widget.path, "bbox", row, *column))]
        if box:
            x = box[0] + (box[2] // 2 if widget.kind == "tree" else 1)
            self._hands.click(widget, (x, box[1] + box[3] // 2), **how)
            return
        # With these fonts it does not fit in its window.
        if widget.kind == "list":
            widget.do("selection", "clear", 0, "end")
            widget.do("activate", row)
            widget.do("selection", "set", row)
            self._hands.send(widget, "<<ListboxSelect>>")
        else:
            widget.do("focus", row)
            widget.do("selection", "set", (row,))

    def _spots(self, canvas, gestures, is_dragged):
        # type: (Widget, list[tuple[str, dict[str, Any]]], bool) -> Iterator[Offer]
        """The middles of nine equal parts of the size that it asked for, and of each item with a binding."""
        click = self._hands.click
        width, height = (int(self._tcl.text("winfo", "pixels", ".", canvas.option(n))) for n in ("width", "height"))
        points = [(width * x // 6, height * y // 6) for y in (1, 3, 5) for x in (1, 3, 5)]
        for name, how in gestures:
            for point in points:
                yield Offer(name, canvas.name, partial(click, canvas, point, **how))
        for start in (0, 2, 7) if is_dragged else ():
            yield Offer("drag", canvas.name, partial(click, canvas, points[start], way=(points[4], points[8 - start])))
        for item in items_of(canvas)[:MOST_ITEMS]:
            tags = [item] + [tag for tag in canvas.words("gettags", item) if tag != "current"]
            events = [event for tag in tags for event in self._tcl.split(self._tcl.maybe(canvas.path, "bind", tag))]
            for name, pattern, how in GESTURES:
                if any(map(pattern.match, events)):
                    yield Offer(name, "item of " + canvas.name, partial(self._click_item, canvas, item, how))

    def _click_item(self, canvas, item, how):
        # type: (Widget, str, dict[str, Any]) -> None
        numbers = [float(each) for each in canvas.words("coords", item)]
        x, y = (
            int(sum(own) / len(own) - float(canvas.text(origin, 0)))
            for own, origin in ((numbers[::2], "canvasx"), (numbers[1::2], "canvasy"))
        )
        self._hands.click(canvas, (x, y), **how)


def _invoke(tcl, item):
    # type: (Interpreter, MenuItem) -> None
    tcl.run(tcl.maybe(item.menu, "cget", "-postcommand"))
    tcl.do(item.menu, "invoke", item.index)


def _slide(scale, share):
    # type: (Widget, float) -> None
    """To a whole number where the range has room, since only a classic scale rounds."""
    least, most = float(scale.option("from")), float(scale.option("to"))
    value = least + share * (most - least)
    scale.do("set", float(int(value)) if abs(most - least) >= 4 and 0 < share < 1 else value)
