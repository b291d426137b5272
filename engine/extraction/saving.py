"""Writes a graph, but never over one that a person wrote or edited."""

import hashlib
import itertools
import os
from pathlib import Path

from modernize.formats.errors import BundleError
from modernize.formats.graph import GRAPH_NAME, Graph, dump_graph, load_graph
from modernize.formats.user_files import numbered_names, write_atomically

_EXTRACT = "extract"


def _fingerprint(graph: Graph, writer: str) -> str:
    """Of what the graph says, so that new line ends or indentation are no edit."""
    said = graph.model_dump_json(exclude={"fingerprint"}, exclude_defaults=True)
    return f"{writer}:{hashlib.sha256(said.encode()).hexdigest()[:32]}"


def may_replace(file: Path, writer: str = _EXTRACT) -> bool:
    if not os.path.lexists(file):
        return True
    try:
        old = load_graph(file)
    except BundleError:
        return False
    return not file.is_symlink() and old.fingerprint in (_fingerprint(old, _EXTRACT), _fingerprint(old, writer))


def save_graph(graph: Graph, folder: Path, writer: str = _EXTRACT) -> Path:
    """Gives the file: bsg.json, or one beside it if that is taken.

    It replaces only an unedited graph of the same `writer`, or one that extraction can make again.
    """
    names = itertools.chain([GRAPH_NAME], numbered_names("bsg.extracted"))
    file = next(folder / name for name in names if may_replace(folder / name, writer))
    text = dump_graph(graph.model_copy(update={"fingerprint": _fingerprint(graph, writer)}))
    try:
        write_atomically(file, text)
    except OSError as problem:
        raise BundleError(f"{file} cannot be written: {problem.strerror}. Give another folder with --out.") from None
    return file
