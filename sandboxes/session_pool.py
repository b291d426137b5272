"""Lends the sandboxes of one side to the threads that run cases."""

import contextlib
import queue
import threading
from collections.abc import Iterator, Sequence

from modernize.sandboxes.session import Session


class SessionPool:
    """The sessions of one side, each lent to one thread at a time for its sandbox with probes, or the one without.

    A sandbox is started only when a thread finds all the others busy, so most runs start one without probes.
    """

    def __init__(self, sessions: Sequence[Session], *, probed: bool) -> None:
        self._probed = probed
        self._unstarted = list(sessions[1:])
        self._idle: queue.LifoQueue[Session] = queue.LifoQueue()
        """The last one back is the first out, since its hosts are the most likely to be warm."""
        self._idle.put(sessions[0])

    @contextlib.contextmanager
    def borrowed(self) -> Iterator[Session]:
        try:
            session = self._idle.get_nowait()
        except queue.Empty:
            # A busy one is often back long before a container has started.
            with contextlib.suppress(IndexError):
                threading.Thread(target=self._add, args=[self._unstarted.pop()], daemon=True).start()
            session = self._idle.get()
        try:
            yield session
        finally:
            self._idle.put(session)

    def _add(self, session: Session) -> None:
        try:
            session.start(probed=self._probed)
        finally:
            self._idle.put(session)
