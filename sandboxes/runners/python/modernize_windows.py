"""Runs a Tkinter program through the steps of a journey.

The program has the main thread, as it always does. Wherever it would wait for a person, the step ends, the process
pauses, and the next step is taken from within that wait. So a modal dialog nests just as it does in Tk.
"""

import gc
import json
import os
import sys
import threading
from functools import partial

import modernize_cases
import modernize_values as values
from modernize_pausing import Pause
from modernize_tk import Interpreter, TclError, as_text, tkinter, with_colours_of_x11
from modernize_window_clock import SECOND, Clock, has_threads, let_threads_rest
from modernize_window_dialogs import Dialog
from modernize_window_hands import Hands
from modernize_window_layout import Window, windows_of
from modernize_window_offers import Form, Offer, WindowOffers
from modernize_window_picture import picture_of
from modernize_window_reading import shown_in, watch_styles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    Fields = dict[str, Any]

STEP = SECOND // 4, 100
"""The time that a step lets pass, and the most timers that fire on the way. Any others fire once, at its end."""
WAITS = {"2 seconds": (2 * SECOND, 250), "1 minute": (60 * SECOND, 600), "1 hour": (3600 * SECOND, 3700)}
TIMERS_ONE_BY_ONE, TIMERS_IN_A_ROW = 5, 50
MOST_TIMERS_WITH_THREADS = 300
"""Each of them has to wait for the threads to rest."""
MOST_EVENTS = 20000
"""In a step. A callback that is always due when Tk is idle would never let it end."""
LONGEST_BUSY_LOOP, MOST_UPDATES = 10 * SECOND, 500
"""A program that keeps its window alive with `update` is taken to wait for a person after either."""
UPDATES_AT_ONE_MOMENT, TIME_OF_AN_UPDATE = 50, SECOND // 100
"""After so many in a step, each takes time, since the loop may be watching the clock."""
DONT_WAIT = 2

with open(os.path.join(os.path.dirname(__file__), "windows.tcl")) as _file:
    STAND_INS = _file.read()
_create = tkinter._tkinter.create


def _refuse(*_):
    # type: (*Any) -> None
    raise TclError("the host opens no window")


def _request():
    # type: () -> Fields
    """It is left to be read again."""
    request = json.loads(modernize_cases._read_request().decode("ascii"))  # type: Fields
    os.lseek(modernize_cases.REQUEST, 0, os.SEEK_SET)
    return request


def _outside():
    # type: () -> Any
    """It is loaded only for a side that may draw or make calls."""
    return sys.modules.get("modernize_outside")


class WindowCases(modernize_cases.Cases):
    """Each case is one run of the program."""

    def __init__(self, setup):
        # type: (Fields) -> None
        modernize_cases.Cases.__init__(self, setup)
        # Forks cannot share a connection to the display, so a library that opens one is left for each to import.
        tkinter._tkinter.create = _refuse
        watch_styles()

    def run_and_exit(self, late_imports, watcher):
        # type: (Any, Any) -> None
        request = _request()
        if request["step"]:  # The program has ended.
            values.send({"is_offered": False, "has_ended": True})
            modernize_cases.leave_at_once(0)
        desk = Desk(request, self.pause, watcher, late_imports)
        desk.end(self.run())


class App(object):
    """Stands for the object of `_tkinter`, whose methods cannot be replaced."""

    def __init__(self, app, desk):
        # type: (Any, Desk) -> None
        self._app, self.mainloop, self.quit = app, desk.mainloop, desk.quit

    def call(self, *words):
        # type: (*Any) -> Any
        try:
            return self._app.call(*words)
        except TclError as problem:
            if 'unknown color name "system' not in repr(problem.args).lower():
                raise
        return self._app.call(*with_colours_of_x11(words))

    def __getattr__(self, name):
        # type: (str) -> Any
        return vars(self).setdefault(name, getattr(self._app, name))


class Desk(object):
    """The windows of one run, and the person in front of them."""

    def __init__(self, request, pause, watcher, late_imports):
        # type: (Fields, Pause, Any, Any) -> None
        self._pause, self._watcher, self._late_imports = pause, watcher, late_imports
        self._clock = Clock(request["clock"])
        self._hands = Hands(self._settle)
        self._interpreters = []  # type: list[Interpreter]
        self._open_dialogs = []  # type: list[Dialog]
        self._has_quit = False
        self._exit = None  # type: BaseException | None
        """What a callback raised to end the program. As in Tkinter, `mainloop` raises it again."""
        self._begin(request)
        self._clock.install()
        tkinter._tkinter.create = self._create
        self._watch_callbacks()

    def _begin(self, request):
        # type: (Fields) -> None
        self._request = request
        self._reply = {"dialogs": []}  # type: Fields
        self._events = self._updates = self._fired = 0
        self._began = self._clock.now
        self._let_pass(*STEP)

    def _let_pass(self, time, most_timers):
        # type: (int, int) -> None
        self._deadline, self._timers_left = self._clock.now + time, most_timers
        self._slept = self._clock.slept
        self._overdue = None  # type: list[Any] | None

    def _watch_callbacks(self):
        # type: () -> None
        call, report = tkinter.CallWrapper.__call__, tkinter.Tk.report_callback_exception

        def calling(wrapper, *arguments):
            # type: (Any, *Any) -> Any
            try:
                return call(wrapper, *arguments)
            except SystemExit as leaving:
                self._exit = leaving
                return "break"

        def reporting(root, kind, problem, frames):
            # type: (Any, Any, Any, Any) -> None
            self._reply.setdefault("error", values.described(problem))
            report(root, kind, problem, frames)

        tkinter.CallWrapper.__call__, tkinter.Tk.report_callback_exception = calling, reporting

    def _create(self, *arguments):
        # type: (*Any) -> App
        app = _create(*arguments)
        tcl = Interpreter(app)
        self._interpreters.append(tcl)
        app.createcommand("::modernize::host", partial(self._serve, tcl))
        app.eval(STAND_INS)
        return App(app, self)

    def _serve(self, tcl, what, *arguments):
        # type: (Interpreter, str, *Any) -> Any
        """Does what windows.tcl asks."""
        clock, words = self._clock, [as_text(each) for each in arguments]
        if what == "after" and words[1]:
            return clock.add(int(words[0]) * 1000, partial(tcl.run, words[1]), words[1])
        if what == "timers":
            return tuple(timer.name for timer in clock.due(float("inf")) if timer.script)
        if what == "script":
            return clock.timers[words[0]].script if words[0] in clock.timers else ""
        if what == "dialog":
            return self._ask(Dialog(tcl, words[0], words[1:]))
        if what == "after":
            clock.sleep(max(int(words[0]), 0) * 1000)
        elif what == "cancel":
            for timer in [each for each in clock.due(float("inf")) if words[0] in (each.name, each.script or None)][:1]:
                del clock.timers[timer.name]
        elif what == "wait":
            self._wait_until(lambda: tcl.maybe("uplevel", "#0", words[0]) != "0")
        elif what == "update":
            self._update()
        return ""

    def mainloop(self, threshold=0):
        # type: (int) -> None
        def is_over():
            # type: () -> bool
            is_open = sum(each.is_open() for each in self._interpreters) > threshold
            return self._has_quit or self._exit is not None or not is_open

        self._has_quit = False
        self._wait_until(is_over)
        self._has_quit, leaving, self._exit = False, self._exit, None
        if leaving is not None:
            raise leaving

    def quit(self):
        # type: () -> None
        self._has_quit = True

    def _ask(self, dialog):
        # type: (Dialog) -> Any
        self._reply["dialogs"].append(dialog.shown)
        self._open_dialogs.append(dialog)
        self._wait_until(lambda: dialog.answer is not None)
        self._open_dialogs.remove(dialog)
        return dialog.answer

    def _update(self):
        # type: () -> None
        clock = self._clock
        self._updates += 1
        if self._updates > UPDATES_AT_ONE_MOMENT:
            clock.move_to(clock.now + TIME_OF_AN_UPDATE)
        for timer in clock.due(clock.now):
            clock.fire(timer)
        if self._updates > MOST_UPDATES or clock.now - self._began > LONGEST_BUSY_LOOP:
            self._settle()
            self._take_the_next_step()

    def _wait_until(self, is_over):
        # type: (Callable[[], bool]) -> None
        for tcl in self._interpreters:
            tcl.app.willdispatch()  # Or else other threads may not call Tk.
        while not is_over():
            if self._handle_an_event():
                continue
            let_threads_rest(self._handle_an_event)
            if not (is_over() or self._fire_timers(is_over)):
                self._take_the_next_step()

    def _fire_timers(self, is_over):
        # type: (Callable[[], bool]) -> bool
        """False if none is due. To draw takes far longer than most timers do, so of many, several fire in a row."""
        if not self._fire_a_timer():
            return False
        self._fired += 1
        if self._fired > MOST_TIMERS_WITH_THREADS and has_threads():
            self._timers_left = 0
        for _ in range(TIMERS_IN_A_ROW if self._fired > TIMERS_ONE_BY_ONE else 0):
            if has_threads() or is_over() or not self._fire_a_timer():
                break
        return True

    def _handle_an_event(self):
        # type: () -> bool
        self._events += 1
        if self._events > MOST_EVENTS:
            return False
        app = self._interpreters[0].app
        if app.dooneevent(DONT_WAIT):
            return True
        for tcl in self._interpreters:
            tcl.maybe("winfo", "pointerx", ".")  # Once the display has answered, it has sent all its events too.
        return bool(app.dooneevent(DONT_WAIT))

    def _settle(self):
        # type: () -> None
        while self._handle_an_event():
            pass

    def _fire_a_timer(self):
        # type: () -> bool
        clock = self._clock
        if self._timers_left:
            self._deadline += clock.slept - self._slept  # A step's time starts once its own callback has slept.
        timers = clock.due(self._deadline)
        if timers and self._timers_left:
            self._timers_left -= 1
        else:
            clock.move_to(self._deadline)
            self._timers_left, self._overdue = 0, timers if self._overdue is None else self._overdue
            timers = self._overdue
        if not timers:
            return False
        self._slept = clock.slept
        clock.fire(timers.pop(0))
        self._slept = clock.slept
        self._events = min(self._events, MOST_EVENTS // 2)
        return True

    def _take_the_next_step(self):
        # type: () -> None
        windows = windows_of(self._interpreters)
        offers = self._offers(windows)
        self._reply.update(_described(offers), windows={each.name: shown_in(each) for each in windows})
        _record_figures()
        self._reply["has_timers"] = bool(self._clock.timers)
        while True:
            if self._request["is_pictured"]:
                dialogs = self._reply["dialogs"] or [each.shown for each in self._open_dialogs]
                self._reply["picture"] = picture_of(windows, dialogs, self._interpreters, self._settle)
            self._end_the_step()
            self._begin(_request())
            if _outside():
                _outside().begin(values.decoder(False).decode(json.dumps(self._request)), is_new_process=False)
            actions = _actions(offers, self._request["step"])
            if actions:
                break
            self._reply["is_offered"] = False
        for window in windows:
            if "popup" in window.menus:
                window.tcl.do(window.menus["popup"], "unpost")
        for action in actions:
            action()

    def _offers(self, windows):
        # type: (list[Window]) -> list[Offer]
        if self._open_dialogs:
            return self._open_dialogs[-1].offers()
        offers = [offer for window in windows for offer in WindowOffers(window, self._hands).all()]
        waits = sorted(WAITS, key=WAITS.__getitem__)
        return offers + [
            Offer("wait", each, partial(self._let_pass, *WAITS[each]), is_compared=False) for each in waits
        ]

    def _end_the_step(self):
        # type: () -> None
        _flush()
        if _outside():
            _outside().finish()
        values.send(self._reply)
        if self._watcher:
            self._watcher.after_case()
        if not self._request["goes_on"]:
            if self._late_imports:
                self._late_imports.report()
            modernize_cases.leave_at_once(0)
        self._pause.wait_for_the_next_step()

    def end(self, status):
        # type: (int) -> None
        def has_workers():
            # type: () -> bool
            return any(not each.daemon for each in threading.enumerate() if each is not threading.current_thread())

        self._clock.run_threads(float("inf"), has_workers)
        values.send(dict(self._reply, has_ended=True))
        if has_workers():  # Nothing would wake them, and the interpreter would wait for ever.
            _flush()
            os._exit(status)
        sys.exit(status)


def _record_figures():
    # type: () -> None
    """Those that matplotlib draws in a window. Their canvas shows only an image."""
    backend, figures = (sys.modules.get(name) for name in ("matplotlib.backends.backend_tkagg", "modernize_figures"))
    if backend and figures and tkinter._default_root:
        kind = backend.FigureCanvasTkAgg
        canvases = [each for each in gc.get_objects() if issubclass(type(each), kind) and hasattr(each, "_tkcanvas")]
        shown = [each for each in canvases if each._tkcanvas.winfo_exists() and each._tkcanvas.winfo_viewable()]
        for canvas in sorted(shown, key=lambda each: each._tkcanvas.winfo_id()):
            figures._record(canvas.figure, "screen")


def _flush():
    # type: () -> None
    for stream in (sys.__stdout__, sys.__stderr__):
        if stream and not stream.closed:
            stream.flush()


def _described(offers):
    # type: (list[Offer]) -> Fields
    """A window's fields are listed once, for all its offers."""
    forms, listed = [], []  # type: tuple[list[Form], list[Any]]
    for offer in offers:
        if offer.form not in forms:
            forms.append(offer.form)
        listed.append([offer.kind, offer.label, offer.place, forms.index(offer.form), offer.is_compared])
    return {"offers": listed, "forms": [form.fields for form in forms]}


def _actions(offers, step):
    # type: (list[Offer], Fields) -> list[Callable[[], object]]
    """Nothing if the step is not on offer."""
    alike = [each for each in offers if (each.kind, each.label) == (step["offer"], step["label"])]
    for offer in alike[step["number"] - 1 : step["number"]]:
        filling = offer.form.filling(step["fields"])
        if filling is not None:
            return filling + [offer.act]
    return []
