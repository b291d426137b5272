"""The process in which a worker verifies one bundle. It stops when its standard input closes, as on the worker's death.

In a thread of the worker, a search could not be stopped, and would share one interpreter lock with the others.
"""

import contextlib
import json
import os
import pickle
import shutil
import signal
import sys
import threading
import time
from pathlib import Path

from modernize.engine.portfolio.attempts import attempt

_GRACE_SECONDS = 10
"""After the interrupt, for the run to clean up. Less cuts that short, and more keeps a worker's cores busy."""


def _stop_at_the_end_of_input(is_unwanted: threading.Event, scratch: Path) -> None:
    os.read(sys.stdin.fileno(), 1)
    is_unwanted.set()
    os.kill(os.getpid(), signal.SIGINT)
    # Python drops an interrupt that lands in a finalizer. Sandboxes end with this process in any case.
    time.sleep(_GRACE_SECONDS)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def main(scratch: Path) -> None:
    # A worker that a shell started in the background passes on an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    is_unwanted = threading.Event()
    with contextlib.suppress(KeyboardInterrupt):
        threading.Thread(target=_stop_at_the_end_of_input, args=(is_unwanted, scratch), daemon=True).start()
        made = attempt(*pickle.loads((scratch / "task").read_bytes()))
        (scratch / "attempt.json").write_text(json.dumps(made.model_dump()))
        if not is_unwanted.is_set():
            return
    shutil.rmtree(scratch, ignore_errors=True)  # A worker that was killed cannot.
    sys.exit("It was interrupted.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
