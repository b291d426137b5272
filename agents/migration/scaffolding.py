"""The files of the package that follow from the interface and the graph, and so need no model."""

import inspect
from collections.abc import Collection, Mapping, Sequence

from modernize.agents.migration.bindings import PACKAGE, Endpoint, stub_functions
from modernize.agents.migration.observing import Observations
from modernize.agents.prompting import render
from modernize.formats import pictures
from modernize.formats.bundle import Bundle
from modernize.formats.entries import Entry
from modernize.formats.graph import Graph
from modernize.languages.registry import language_of

PAGE = "ENDPOINTS.md"


def requirements(endpoints: Sequence[Endpoint]) -> dict[str, Entry]:
    has_forms = any(each.operation.bindings["modern"].keys.form for each in endpoints)
    return {"requirements.txt": Entry(b"fastapi\n" + b"python-multipart\n" * has_forms)}


def scaffold(bundle: Bundle, endpoints: Sequence[Endpoint], observations: Observations) -> dict[str, Entry]:
    """With a module for each operation that the transformer is to replace."""
    texts = {
        f"{PACKAGE}/__init__.py": '"""The ported service. ENDPOINTS.md maps it to the legacy code."""\n',
        f"{PACKAGE}/api.py": render("api.py", endpoints=endpoints),
        f"{PACKAGE}/models.py": render("models.py", classes=observations.data_models, endpoints=endpoints),
        f"{PACKAGE}/transport.py": render("transport.py"),
    }
    if language_of(bundle.sides["legacy"].runtime).has_records:
        texts[f"{PACKAGE}/pictures.py"] = inspect.getsource(pictures)
        texts[f"{PACKAGE}/cobol.py"] = render("cobol.py", signs=observations.sign_digits)
    functions = stub_functions(bundle)
    stubs = (stub for each in endpoints for stub in each.operation.stubs)
    if outside := {
        s.program: functions[s.program] for s in stubs if f"{s.keys.modern}".startswith(f"{PACKAGE}/outside.py:")
    }:
        texts[f"{PACKAGE}/outside.py"] = render("outside.py", functions=outside)
    for each in endpoints:
        texts[each.file] = render("unwritten.py", endpoint=each)
        if each.shape == "program":
            texts[str(each.operation.bindings["modern"].keys.program)] = render("program.py", endpoint=each)
    return requirements(endpoints) | {name: Entry(text.encode()) for name, text in texts.items()}


def page(
    endpoints: Sequence[Endpoint], graph: Graph, functions: Mapping[str, str], refuted: Collection[str]
) -> dict[str, Entry]:
    """`functions` says where each node's code is."""
    rules = {rule.id: rule for rule in graph.rules}
    text = render("endpoints.md", endpoints=endpoints, graph=graph, rules=rules, functions=functions, refuted=refuted)
    return {PAGE: Entry(text.encode())}
