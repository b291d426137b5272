"""Lets a case's process wait, stopped, from one job to the next, so that several steps share its memory."""

import mmap
import os
import signal


class Pause(object):
    """To be made in the host, which shares it with the processes that it forks."""

    def __init__(self):
        # type: () -> None
        self._is_paused = mmap.mmap(-1, 1)
        self._process = 0

    def wait_for_the_next_step(self):
        # type: () -> None
        self._is_paused[:1] = b"y"
        while self._is_paused[:1] == b"y":  # The runner may let every process go on, as it ends strays.
            os.kill(os.getpid(), signal.SIGSTOP)

    def resume(self):
        # type: () -> int
        """The process that was waiting, or 0."""
        process, self._process = self._process, 0
        self._is_paused[:1] = b"n"
        if process:
            os.kill(process, signal.SIGCONT)
        return process

    def status_of(self, process):
        # type: (int) -> int
        """Waits until it ends or pauses. To pause counts as to exit with 0."""
        while True:
            status = os.waitpid(process, os.WUNTRACED)[1]
            if not os.WIFSTOPPED(status):
                return status
            if self._is_paused[:1] == b"y":
                self._process = process
                return 0
            os.kill(process, signal.SIGCONT)
