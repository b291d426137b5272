"""A PNG of the windows, one under another. With no window manager they overlap, so each is raised and read in turn."""

import base64
import struct
import zlib

from modernize_tk import Interpreter
from modernize_window_layout import Window

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

SCREEN = "/display-state/Xvfb_screen0"
"""The server's memory, in the format of xwd."""
BYTES_OF_A_COLOUR = 12
MARGIN, BACKDROP = 8, b"\x70"
NOTE = ".modernize_note"


def picture_of(windows, dialogs, interpreters, settle):
    # type: (list[Window], list[dict[str, Any]], list[Interpreter], Callable[[], object]) -> str
    """In Base64. It moves the windows, so no step may follow."""
    rows = []  # type: list[bytes]
    for window in windows:
        rows += _note(window.tcl, window.title, "#203050", "white", settle) + _pixels(window.tcl, window.path, settle)
        rows += [b""] * MARGIN
    for tcl in [each for each in interpreters if each.is_open()][:1]:
        for dialog in dialogs[:3]:
            parts = [
                dialog.get("title"),
                dialog.get("message") or dialog["kind"],
                "   ".join(dialog.get("buttons", ())),
            ]
            rows += _note(tcl, "\n\n".join(filter(None, parts))[:600], "#ffffe0", "black", settle) + [b""] * MARGIN
    if not any(rows):
        return ""
    rows[:0] = [b""] * MARGIN
    width = max(map(len, rows)) // 3 + 2 * MARGIN
    lines = b"".join(b"\0" + (BACKDROP * 3 * MARGIN + row).ljust(3 * width, BACKDROP) for row in rows)
    header = struct.pack(">IIBBBBB", width, len(rows), 8, 2, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(lines), b"IEND")
    framed = (
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each) & 0xFFFFFFFF) for each in chunks
    )
    return base64.b64encode(b"\x89PNG\r\n\x1a\n" + b"".join(framed)).decode("ascii")


def _note(tcl, text, background, foreground, settle):
    # type: (Interpreter, str, str, str, Callable[[], object]) -> list[bytes]
    """For a title or a dialog, which nothing else draws."""
    tcl.do("toplevel", NOTE)
    tcl.do("label", NOTE + ".text", "-text", text, "-bg", background, "-fg", foreground, "-wraplength", 400, "-padx", 8)
    tcl.do("pack", NOTE + ".text")
    rows = _pixels(tcl, NOTE, settle)
    tcl.do("destroy", NOTE)
    return rows


def _pixels(tcl, path, settle):
    # type: (Interpreter, str, Callable[[], object]) -> list[bytes]
    tcl.do("wm", "geometry", path, "+0+0")
    tcl.do("raise", path)
    settle()
    left, top, width, height = (
        max(int(tcl.maybe("winfo", name, path) or 0), 0) for name in ("rootx", "rooty", "width", "height")
    )
    with open(SCREEN, "rb") as file:
        screen = file.read()
    header = struct.unpack(">25I", screen[:100])
    start, stride = header[0] + header[19] * BYTES_OF_A_COLOUR, header[12]
    right, rows = min(left + width, header[4]), []
    for y in range(top, min(top + height, header[5])):
        row = bytearray(screen[start + y * stride + 4 * left : start + y * stride + 4 * right])
        del row[3::4]
        row[0::3], row[2::3] = row[2::3], row[0::3]
        rows.append(bytes(row))
    return rows
