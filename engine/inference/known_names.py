"""Names operations apart, and gives them and their inputs the names that the graph and saved cases already use."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from modernize.formats.cases import JourneyCase, load_case
from modernize.formats.errors import BundleError
from modernize.formats.graph import GRAPH_NAME, load_graph
from modernize.languages.interfaces.draft import Draft, DraftOperation, Table
from modernize.languages.interfaces.names import best_pairs, likeness

_EXPRESSIONS = (
    "args",
    "kwargs",
    "instance",
    "result",
    "query",
    "form",
    "json",
    "variables",
    "input",
    "replies",
    "status",
    "return_code",
)
_TEMPLATES = ("stdin", "argv", "env", "http", "template")
_TEXT_OR_NAME = re.compile(r"""'[^']*'|"[^"]*"|(?<![\w.])\w+""")
_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}")


def adopt_known_names(draft: Draft, folder: Path) -> None:
    known, operations = known_names(folder), draft.tables["operations"]
    own_names = _told_apart(draft.added, known)
    adopted = _renaming(list(own_names.values()), list(known))
    new_names = {number: adopted.get(name, name) for number, name in own_names.items()}
    draft.numbered_names = {number: new_names[number] for number, name in own_names.items() if name != number}
    draft.tables["operations"] = {}
    inputs: dict[str, dict[str, str]] = {}
    for old, keys in operations.items():
        name = new_names.get(old, old)
        inputs[old] = _renaming(list(keys.get("inputs", ())), known.get(name, []))
        draft.tables["operations"][name] = _with_inputs_renamed(keys, inputs[old])
    for number, guess in enumerate(draft.guesses):
        if guess.keys[:1] == ("operations",):
            old, *rest = guess.keys[1:]
            rest[1:2] = [inputs[old].get(key, key) for key in rest[1:2]]
            draft.guesses[number] = replace(guess, keys=("operations", new_names.get(old, old), *rest))


def _told_apart(operations: Mapping[str, DraftOperation], known: Collection[str]) -> dict[str, str]:
    """Where operations share a name, each gets the shortest that says which it is, unless its number is in use."""
    uses = Counter(name for each in operations.values() for name in {each.name, *each.longer_names})
    names = {}
    for number, operation in operations.items():
        free = (name for name in operation.longer_names if uses[name] == 1 and name not in operations)
        is_settled = uses[operation.name] == 1 or number in known
        names[number] = number if is_settled else next(free, number)
    return names


def known_names(folder: Path) -> dict[str, list[str]]:
    """The inputs of each operation. A file that cannot be read is for `verify` to complain of."""
    known: defaultdict[str, list[str]] = defaultdict(list)
    for file in sorted((folder / "cases").rglob("*.json")):
        with suppress(BundleError):
            case = load_case(file)
            for step in () if isinstance(case, JourneyCase) else case.all_steps:
                known[step.operation] += step.inputs
    with suppress(BundleError):
        for node in load_graph(folder / GRAPH_NAME).nodes:
            if node.operation:
                known[node.operation] += [re.split(r"[.\[]", path)[0] for path in node.inputs]
    return {name: [each for each in dict.fromkeys(names) if each.isidentifier()] for name, names in known.items()}


def _renaming(guessed: list[str], known: list[str]) -> dict[str, str]:
    left, right = [name for name in guessed if name not in known], [name for name in known if name not in guessed]
    pairs = dict(best_pairs(left, right, likeness))
    left, right = [name for name in left if name not in pairs], [name for name in right if name not in pairs.values()]
    return pairs | ({left[0]: right[0]} if len(left) == len(right) == 1 else {})


def _with_inputs_renamed(keys: Table, names: dict[str, str]) -> Table:
    def in_expression(text: str) -> str:
        return _TEXT_OR_NAME.sub(lambda found: names.get(found[0], found[0]), text)

    def renamed(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: renamed(part, key if key == "env" else name) for name, part in value.items()}
        if isinstance(value, list):
            return [renamed(part, key) for part in value]
        if key in _TEMPLATES:
            return _TAG.sub(lambda tag: in_expression(tag[0]), value)
        return in_expression(value) if key in _EXPRESSIONS else value

    if not names:
        return keys
    made: Table = renamed({key: value for key, value in keys.items() if key != "inputs"}, "")
    for side in (made, made.get("legacy", {}), made.get("modern", {})):
        if "view" in side:  # By default a view's variables are the inputs, by name.
            variables = ", ".join(f"{name!r}: {names.get(name, name)}" for name in keys["inputs"])
            side.setdefault("variables", made.get("variables", f"{{{variables}}}"))
    return made | {"inputs": {names.get(name, name): schema for name, schema in keys["inputs"].items()}}
