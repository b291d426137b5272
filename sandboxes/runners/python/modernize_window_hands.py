"""Clicks and types with the events that a mouse and a keyboard send, so that all of a program's bindings run."""

import re

from modernize_window_layout import Widget
from modernize_window_reading import content_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_SIGNS = (
    "space exclam quotedbl numbersign dollar percent ampersand apostrophe parenleft parenright asterisk plus comma "
    "minus period slash colon semicolon less equal greater question at bracketleft backslash bracketright asciicircum "
    "underscore grave braceleft bar braceright asciitilde Return"
)
KEYSYMS = dict(zip(" !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~\n", _SIGNS.split()))
HEARS_TYPING = re.compile(r".$|<Key(Release)?(-.)?>")
MOST_KEYS = 40
"""Of a text that is typed key by key. What comes before them is pasted."""
BETWEEN_GESTURES = 2000
"""In milliseconds. Tk takes two clicks for a double one by their times."""
BUTTON_1_HELD = 256


class Hands(object):
    """A person's."""

    def __init__(self, settle):
        # type: (Callable[[], object]) -> None
        """`settle` handles the events that wait."""
        self.settle = settle
        self._time = 0

    def send(self, widget, event, *options):
        # type: (Widget, str, *Any) -> None
        widget.tcl.do("event", "generate", widget.path, event, "-time", self._time, *options)

    def _begin(self, widget):
        # type: (Widget) -> None
        self._time += BETWEEN_GESTURES
        widget.tcl.maybe("winfo", "id", widget.path)  # One that did not fit in its window has none until asked.

    def click(self, widget, point=(2, 2), button=1, times=1, way=()):
        # type: (Widget, tuple[int, int], int, int, tuple[tuple[int, int], ...]) -> None
        """With a `way`, the button is held along those points."""
        self._begin(widget)
        self.send(widget, "<Enter>", "-x", point[0], "-y", point[1])
        for _ in range(times):
            self.send(widget, "<ButtonPress-%d>" % button, "-x", point[0], "-y", point[1])
            for point in way:
                self.send(widget, "<Motion>", "-x", point[0], "-y", point[1], "-state", BUTTON_1_HELD)
            self.settle()
            self.send(widget, "<ButtonRelease-%d>" % button, "-x", point[0], "-y", point[1])
        self.send(widget, "<Leave>")

    def focus(self, widget):
        # type: (Widget) -> None
        self._begin(widget)
        widget.tcl.do("focus", "-force", widget.path)
        self.settle()

    def press(self, widget, key):
        # type: (Widget, str) -> None
        """`key` is a keysym or a character, after any modifiers: `Control-s`."""
        self.focus(widget)
        self._strike(widget, key)

    def _strike(self, widget, key):
        # type: (Widget, str) -> None
        modifiers, _, keysym = KEYSYMS.get(key, key).rpartition("-")
        for event in ("KeyPress", "KeyRelease"):
            self.send(widget, "<%s>" % "-".join(filter(None, [modifiers, event, keysym])))

    def fill(self, field, text):
        # type: (Widget, Any) -> None
        """Replaces what the field holds."""
        tcl = field.tcl
        self.focus(field)
        if field.kind != "text":
            text = text.replace("\n", " ")
        if tcl.maybe("winfo", "exists", field.path) != "1" or content_of(field) == text:
            return
        tags = [tag for tag in tcl.words("bindtags", field.path) if tag not in (field.tk_class, "all")]
        is_heard = any(HEARS_TYPING.match(event) for tag in tags for event in tcl.words("bind", tag))
        field.do("delete", "1.0" if field.kind == "text" else 0, "end")
        if not is_heard and field.option("validate") not in ("key", "all"):
            field.do("insert", "insert", text)
        elif not text:
            self._strike(field, "BackSpace")
        else:
            self._type(field, text)
        self.settle()

    def _type(self, field, text):
        # type: (Widget, Any) -> None
        if text[:-MOST_KEYS]:
            field.do("insert", "insert", text[:-MOST_KEYS])
        for character in text[-MOST_KEYS:]:
            self._time += BETWEEN_GESTURES
            if character in KEYSYMS or re.match("[0-9A-Za-z]", character):
                self._strike(field, character)
            else:  # The keyboard has no key for it.
                field.do("insert", "insert", character)
                self._strike(field, "Shift_L")
