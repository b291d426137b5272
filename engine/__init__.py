"""Runs a bundle. The names in `__all__` are public."""

import importlib
from typing import TYPE_CHECKING

from modernize.engine.auditing import audit
from modernize.engine.replaying.replay import replay
from modernize.engine.spec.checking import check_graph
from modernize.engine.verification import verify

__all__ = ["Port", "audit", "check_graph", "export", "record", "replay", "verify"]

if TYPE_CHECKING:
    from modernize.engine.suites.exporting import export
    from modernize.engine.suites.port import Port
    from modernize.engine.suites.recording import record
else:
    _LOADED_ON_USE = {"Port": "suites.port", "export": "suites.exporting", "record": "suites.recording"}

    def __getattr__(name: str) -> object:
        if name not in _LOADED_ON_USE:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_LOADED_ON_USE[name]}"), name)
