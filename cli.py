"""The set-up of the process in which the `modernize` command runs."""

import gc
import io
import signal
import sys
from typing import cast


def _interrupt_once(number: int, frame: object) -> None:
    """A second Ctrl-C must not cut short the removal of the sandboxes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    # What the imports make lives to the end, and searching it for garbage would take a quarter of the start-up.
    gc.disable()
    from modernize.commands.application import app

    gc.freeze()
    gc.enable()
    # A search makes many short-lived tuples and no cycles, so frequent collections would only cost time.
    gc.set_threshold(50_000)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt_once)
    for stream in (sys.stdout, sys.stderr):
        cast(io.TextIOWrapper, stream).reconfigure(errors="backslashreplace")
    # A worker whose sandbox has answered waits this long for the search to give way, several times for each batch.
    # The default of 5 ms leaves the sandboxes idle, and a much shorter one is spent on switching.
    sys.setswitchinterval(0.001)
    try:
        app(prog_name="modernize")
    finally:
        gc.freeze()  # The interpreter would search it all for garbage once more as it ends.
