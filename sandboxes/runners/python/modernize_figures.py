"""Records a matplotlib figure when it is shown or saved, and needs no display to do so.

An image's bytes change with the library's version and its fonts. So a figure is still rendered, for the errors that
this may raise, but what is written is a fixed image of that format.
"""

import binascii
import io
import os
import sys

import modernize_libraries as libraries
import modernize_outside as outside
import modernize_values as values

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PNG = binascii.a2b_base64(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4//8/AAX+Av4N70a4AAAAAElFTkSuQmCC"
)
POSTSCRIPT = b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 1 1\nshowpage\n"
BLANK = {
    "png": PNG,
    "svg": b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"></svg>\n',
    "pdf": b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 3 3]>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n",
    "ps": POSTSCRIPT,
    "eps": POSTSCRIPT,
}
BY_PILLOW = {"jpg": "JPEG", "jpeg": "JPEG", "tif": "TIFF", "tiff": "TIFF", "webp": "WEBP"}

rendering = []  # type: list[object]
"""Not empty while one of our hooks renders, which calls others of them."""


def _drawing(artist):
    # type: (Any) -> Any
    try:
        return {"$drawing": outside.part("drawings").described(artist)}
    except Exception as problem:  # The run must not pass on what was not read.
        return {"$cut": "the figure could not be read: %r" % (problem,)}


def _record(figure, to):
    # type: (Any, str) -> None
    figure._modernize_seen = True
    outside.record("figures", outside.next_number(), {"to": to, "figure": _drawing(figure)})


def _returned(artist):
    # type: (Any) -> dict[str, Any]
    if hasattr(artist.figure or artist, "savefig"):
        (artist.figure or artist)._modernize_seen = True
    return {"drawing": values.Tagged(_drawing(artist))}


def _open_figures():
    # type: () -> list[Any]
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    managers = helpers.Gcf.get_all_fig_managers() if helpers else []
    return [each.canvas.figure for each in sorted(managers, key=lambda each: each.num)]


def _on_agg(native):
    # type: (Any) -> Any
    return lambda *_, **__: native("agg")


def hook_matplotlib(module):
    # type: (Any) -> None
    module.use("agg")
    module.use = lambda *_, **__: None


def hook_figure(module):
    # type: (Any) -> None
    native = module.Figure.__init__

    def start(self, *arguments, **options):
        # type: (Any, *Any, **Any) -> None
        outside.step.leaves_state = True
        native(self, *arguments, **options)

    module.Figure.__init__ = start
    module.Figure.show = lambda self, *_, **__: _record(self, "screen")
    libraries.READERS["matplotlib.artist.Artist"] = _returned


def hook_pyplot(module):
    # type: (Any) -> None
    def show(*arguments, **options):
        # type: (*Any, **Any) -> None
        for figure in _open_figures():
            _record(figure, "screen")
        block = arguments[0] if arguments else options.get("block")
        if block or (block is None and not module.isinteractive()):
            module.close("all")  # As the person would, for the program to go on.

    module.show = show
    module.pause = lambda interval: show(block=False)
    module.switch_backend = _on_agg(module.switch_backend)


def _blank(form):
    # type: (str) -> bytes | None
    if form not in BY_PILLOW:
        return BLANK.get(form)
    made = io.BytesIO()
    __import__("PIL.Image").Image.new("RGB", (1, 1)).save(made, BY_PILLOW[form])
    return made.getvalue()


def _save(canvas, target, form, render):
    # type: (Any, Any, str | None, Any) -> Any
    """`render` takes where to write, and the format."""
    if rendering:
        return render(target, form)
    path = getattr(target, "__fspath__", lambda: target)()
    is_named = isinstance(path, (str, values.TEXT))
    ending = os.path.splitext(path)[1][1:] if is_named else ""
    if is_named and not (form or ending):
        path = "%s.%s" % (path.rstrip("."), canvas.get_default_filetype())
    form = str(form or ending or canvas.get_default_filetype()).lower()
    _record(canvas.figure, form)
    blank = _blank(form) if is_named or hasattr(target, "write") else None
    rendering.append(canvas)
    try:
        if blank is None:
            return render(target, form)
        render(io.BytesIO(), form)
    finally:
        rendering.pop()
    if is_named:
        with open(path, "wb") as file:
            file.write(blank)
    else:
        target.write(blank.decode("ascii") if isinstance(target, io.TextIOBase) else blank)
    return None


def hook_canvas(module):
    # type: (Any) -> None
    native = module.FigureCanvasBase.print_figure

    def print_figure(self, filename, *arguments, **options):
        # type: (Any, Any, *Any, **Any) -> Any
        asked = options.pop("format", None)
        return _save(self, filename, asked, lambda to, form: native(self, to, *arguments, format=form, **options))

    module.FigureCanvasBase.print_figure = print_figure


def hook_agg(module):
    # type: (Any) -> None
    native = module.FigureCanvasAgg.print_png

    def print_png(self, filename_or_obj, *arguments, **options):
        # type: (Any, Any, *Any, **Any) -> Any
        return _save(self, filename_or_obj, "png", lambda to, _: native(self, to, *arguments, **options))

    # The library reads a method's signature and its module, to tell which options to give it.
    vars(print_png).update(__wrapped__=native)
    print_png.__module__ = native.__module__
    module.FigureCanvasAgg.print_png = print_png


def hook_pdf(module):
    # type: (Any) -> None
    start, close = module.PdfPages.__init__, module.PdfPages.close

    def start_in_memory(self, filename, *arguments, **options):
        # type: (Any, Any, *Any, **Any) -> None
        self._modernize_target = [filename]
        start(self, io.BytesIO(), *arguments, **options)

    def close_as_blank(self):
        # type: (Any) -> None
        close(self)
        for target in self._modernize_target:
            if hasattr(target, "write"):
                target.write(BLANK["pdf"])
            else:
                with open(target, "wb") as file:
                    file.write(BLANK["pdf"])
        self._modernize_target = []

    # The class has slots in some versions, and a subclass has none.
    module.PdfPages = type("PdfPages", (module.PdfPages,), {"__init__": start_in_memory, "close": close_as_blank})


def finish():
    # type: () -> None
    """A function may draw for its caller to show, and a script in interactive mode shows without asking."""
    if outside.step.leaves_state and (not outside.step.is_a_script or sys.modules["matplotlib"].is_interactive()):
        for figure in _open_figures():
            if figure.axes and not hasattr(figure, "_modernize_seen"):
                _record(figure, "screen" if outside.step.is_a_script else "left open")
