"""`spec check`: the legacy side alone, searched for cases that break the graph's claims."""

from pathlib import Path
from typing import Unpack

from modernize.engine.events import Listener
from modernize.engine.options import PathName, RunOptions, SearchKeywords
from modernize.engine.running import Run
from modernize.formats.bundle import Bundle
from modernize.formats.errors import BundleError
from modernize.formats.graph import GRAPH_NAME, Graph
from modernize.formats.report import Report


def check_graph(
    bundle: PathName | Bundle,
    graph: Graph | None = None,
    *,
    listener: Listener | None = None,
    **keywords: Unpack[SearchKeywords],
) -> Report:
    """Checks `graph`, or the bundle's bsg.json, against the legacy code. The verdict is `fail` if any of it is refuted.

    Raises BundleError if the call, the bundle or the graph is wrong. It prints nothing and writes no report.
    """
    opened = bundle if isinstance(bundle, Bundle) else Bundle(Path(bundle), unneeded=["modern"])
    if not (checked := opened.graph(graph)):
        raise BundleError(f"{opened.folder / GRAPH_NAME} does not exist. Write one, or run `modernize spec extract`.")
    options = RunOptions(**keywords, listener=listener, only="legacy")
    return Run(opened, checked, options).execute()
