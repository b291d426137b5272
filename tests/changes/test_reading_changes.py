"""What `--base` makes of a change before anything runs."""

import ast
import random

import pytest
from support import manifest, modernize

from modernize.engine.changes.checkouts import Checkouts
from modernize.engine.changes.lines import Ways
from modernize.formats.probes import Branch
from modernize.languages.cobol.interfaces.statements import cobol_listing
from modernize.languages.python.interfaces.statements import python_listing

SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
    "src/shop/__init__.py": "from .prices import total\n",
    "src/shop/rates.json": '{"vat": 20}',
    "src/shop/prices.py": """
        import json
        from math import floor

        FEE = 5

        def _fee(n):
            return FEE if n < 10 else 0

        def total(n):
            return n + _fee(n)

        def rounded(x):
            return floor(x / 2)

        def vat(n):
            return n * json.load(open(__file__.replace("prices.py", "rates.json")))["vat"]

        def _unused(n):
            return n
        """,
    "README.md": "A shop",
}
PRICES = "src/shop/prices.py"


def aimed_at(comparison):
    """The public functions that the run would call."""
    names = set()
    for keys in comparison.bundle.manifest.operations.values() if comparison.bundle else ():
        named = keys.legacy.focus or [keys.call or keys.legacy.call or keys.program or keys.legacy.program]
        names.update(str(each).rpartition(":")[2] for each in named)
    return {name for name in names if not name.startswith("_") and not name.isupper()}


def gated(comparison):
    demands = [each for each in comparison.change.demands if not each.is_a_mark and not each.accepted_by]
    return [(each.spots[0].side, each.spots[0].statement.line) for each in demands]


def removed(comparison):
    return [piece.label for piece in comparison.change.removed]


@pytest.mark.parametrize(
    ("file", "old", "new", "called"),
    [
        (PRICES, "n < 10", "n <= 10", {"total"}),
        (PRICES, "FEE = 5", "FEE = 6", {"total"}),
        (PRICES, "from math import floor", "from math import ceil as floor", {"rounded"}),
        ("src/shop/rates.json", "20", "21", {"vat"}),
    ],
)
def test_only_the_users_of_a_change_are_called(repository, file, old, new, called):
    comparison = repository.commit(SHOP).edit(file, old, new).compared()
    assert aimed_at(comparison) == called
    assert gated(comparison)
    # The code has no sign of either Python, and a bundle's legacy side would be given 2.7.
    assert {side.runtime for side in comparison.bundle.sides.values()} == {"python3.12"}


def test_comments_annotations_layout_tests_and_docs_are_no_change(repository):
    repository.commit({**SHOP, "test.py": "import unittest\n\nclass Prices(unittest.TestCase):\n    pass\n"})
    (repository.folder / "test.py").unlink()
    repository.write({"README.md": "More", "tests/test_shop.py": "assert 0", "docs/a.rst": "a"})
    repository.edit(PRICES, "def total(n):", 'def total(\n    n: int,\n) -> int:\n    """All."""  # Of it.')
    repository.edit(PRICES, "import json", "import json\nfrom typing import Any").edit("pyproject.toml", '"1"', '"2"')
    (repository.folder / PRICES).write_bytes((repository.folder / PRICES).read_bytes().replace(b"\n", b"\r\n"))
    run = repository.verify()
    assert run.passes()["cases"] == 0 and "PASS: no change to the code since HEAD" in run.output
    assert ".modernize" not in repository.git("status", "--porcelain")


def test_moved_lines_new_functions_and_dead_code_are_not_gated(repository):
    repository.commit(SHOP).edit(PRICES, "def _unused(n):\n    return n\n", "def extra(n):\n    return 1\n")
    repository.edit(PRICES, "    return floor(x / 2)", "    if x is not None:\n        return floor(x / 2)")
    comparison = repository.compared()
    assert gated(comparison) == [("modern", 13)]
    assert (comparison.change.added, removed(comparison)) == ([f"{PRICES}:extra"], [])


def test_a_new_public_function_is_gated_once_old_code_calls_it(repository):
    extra = "def extra(n):\n    if n == 77:\n        return 0\n    return n\n"
    repository.commit(SHOP).edit(PRICES, "def _unused(n):\n    return n\n", extra)
    repository.edit("src/shop/__init__.py", "import total", "import extra, total")
    assert not [line for _, line in gated(repository.compared()) if line > 1]
    repository.edit(PRICES, "return n + _fee(n)", "return extra(n) + _fee(n)")
    assert {("modern", line) for line in (18, 19, 20)} <= set(gated(repository.compared()))


def test_a_name_that_a_package_passes_on_may_be_lost_or_stand_for_another(repository):
    repository.commit({**SHOP, "src/shop/__init__.py": "from .prices import total\n__all__ = ['total']\n"})
    assert "total" in aimed_at(
        repository.edit("src/shop/__init__.py", "import total", "import vat as total").compared()
    )
    repository.edit("src/shop/__init__.py", "from .prices import vat as total\n", "")
    assert removed(repository.compared()) == ["src/shop/__init__.py:total"]


def test_what_callers_lose_is_removed_and_what_only_moved_is_not(repository):
    classes = (
        "class Base:\n    pass\n\nclass Cart(Base):\n    def size(self): return 0\n    def clear(self): return 1\n"
    )
    repository.commit({**SHOP, "src/shop/carts.py": classes, "run.py": "print(input())\n"})
    repository.edit(PRICES, "def rounded(x):\n    return floor(x / 2)\n", "from ._maths import rounded\n")
    moved = "class Base:\n    def size(self): return 0\n\nclass Cart(Base):\n    pass\n"
    maths = "from math import floor\ndef rounded(x):\n    return floor(x / 2)\n"
    repository.write({"src/shop/carts.py": moved, "src/shop/_maths.py": maths, "src/shop/__init__.py": ""})
    (repository.folder / "run.py").unlink()
    lost = ["run.py", "src/shop/carts.py:Cart.clear", "src/shop/__init__.py:total"]
    assert removed(repository.compared()) == lost
    run = repository.verify("--fail-fast")
    assert [each["accept"] for each in run.findings] == lost and "`--accept run.py`" in run.output


def test_a_line_of_the_accept_file_is_spent_once_the_base_has_it(repository):
    repository.commit(SHOP).edit(PRICES, "n < 10", "n <= 10")
    repository.write({"modernize.accept": f"\ufeff# Meant\r\n{PRICES}:_fee  # Ten is small.\r\n".encode()})
    comparison = repository.compared()
    assert not gated(comparison)
    assert [(each.name, each.reason) for each in comparison.change.acceptances.used()] == [
        (f"{PRICES}:_fee", "Ten is small.")
    ]
    assert gated(repository.commit().edit(PRICES, "n <= 10", "n <= 11").compared())


def test_a_declared_runtime_follows_the_change(repository):
    repository.commit({**SHOP, ".python-version": "3.10\n"}).write({".python-version": "3.13\n"})
    comparison = repository.compared()
    assert [side.runtime for side in comparison.bundle.sides.values()] == ["python3.10", "python3.13"]
    assert comparison.change.setup == [".python-version"]


def test_a_manifest_gives_the_operations_of_its_port(repository):
    text = manifest(
        'legacy.call = "a.py:old"\nmodern.call = "a.py:rate"\ninputs.n = { enum = [1, 2] }', legacy="python2.7"
    )
    text += '[operations.other]\ncall = "a.py:other"\n[[accept]]\nreason = "The port rounds."\n'
    code = "def rate(n): return n\ndef other(): return 1\n"
    repository.commit({"modernize.toml": text, "legacy/a.py": "print 1", "modern/a.py": code})
    bundle = repository.edit("modern/a.py", "return n", "return 1").compared().bundle
    assert list(bundle.operations) == ["op"] and not bundle.manifest.accept
    assert [each.keys.call for each in bundle.operations["op"].bindings.values()] == ["a.py:rate"] * 2
    assert "return n" in (bundle.roots["legacy"] / "a.py").read_text()


def test_a_function_that_only_a_computed_name_reaches_has_the_program_run(repository):
    main = "import importlib, sys\nprint(getattr(importlib.import_module('_steps'), sys.argv[1])())\n"
    text = manifest('program = "main.py"\nargv = ["one"]')
    repository.commit({"modernize.toml": text, "main.py": main, "_steps.py": "def one(): return 1\n"})
    assert list(repository.edit("_steps.py", "return 1", "return 2").compared().bundle.operations) == ["op"]


def test_no_ignored_file_is_read_and_no_setting_of_the_repository_runs(repository, tmp_path):
    repository.commit({**SHOP, ".gitignore": ".env\nbuild/\n", ".gitattributes": "* filter=own diff=own\n"})
    (command := tmp_path / "command").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    command.chmod(0o755)
    for key in ("core.fsmonitor", "core.pager", "filter.own.clean", "filter.own.smudge", "diff.own.textconv"):
        repository.git("config", key, str(command))
    repository.write({".env": "KEY=1", "build/a.py": "", "src/shop/new.py": ""}).edit(PRICES, "FEE = 5", "FEE = 6")
    (repository.folder / "outside").symlink_to(command)
    index = (repository.folder / ".git/index").read_bytes()
    checkouts = Checkouts(repository.folder / "src/shop", "HEAD")
    assert checkouts.changed_files() == ["src/shop/new.py", PRICES]
    assert checkouts.new.keys() - checkouts.old.keys() == {"src/shop/new.py"}
    assert not (tmp_path / "ran").exists() and (repository.folder / ".git/index").read_bytes() == index


def test_a_wrong_call_names_its_mend(repository, tmp_path):
    repository.commit(SHOP).commit({"README.md": "More"})
    repository.git("clone", "-q", "--depth=1", f"file://{repository.folder}", str(tmp_path / "shallow"))
    (tmp_path / "plain").mkdir()
    for words, said in (
        ([repository.folder, "--base=--help"], "has no commit `--help`"),
        ([tmp_path / "shallow", "--base", "HEAD~1"], "fetch-depth: 0"),
        ([tmp_path / "plain", "--base", "HEAD"], "is not in a git working tree"),
        ([repository.folder, "--base", "HEAD", "--save-cases"], "does not go with --base"),
    ):
        code, output = modernize("verify", *words)
        assert code == 2 and said in output and "Traceback" not in output, output


def test_a_line_after_an_early_return_runs_only_if_that_was_passed():
    source = "def f(a, b):\n    if a:\n        if b:\n            return 1\n    return 2\n"
    statements = python_listing("a.py", ast.parse(source)).statements
    arms = [
        (1, (2, 5), "entry"),
        (2, (3, 4), "branch"),
        (2, None, "branch"),
        (3, (4, 4), "branch"),
        (3, None, "branch"),
    ]
    branches = {n: Branch("a.py", line, "", "", body, kind) for n, (line, body, kind) in enumerate(arms)}
    way = Ways(statements, branches).to(statements[-1])
    taken = ({}, {0: 1, 1: 1, 3: 1}, {0: 1, 1: 1, 4: 1}, {0: 2, 1: 1, 2: 1, 3: 1})
    assert [way.was_taken(each, is_loaded=True) for each in taken] == [False, False, True, True]
    assert not way.was_taken({0: 1}, is_loaded=True, failed_at=2)


def test_the_layout_of_cobol_makes_no_statement_differ():
    words = "PROGRAM-ID. A. PROCEDURE DIVISION. P. IF N > 1.5 DISPLAY 'a.b' ELSE GO TO P END-IF. GOBACK.".split()  # noqa: SIM905
    chance, texts = random.Random(0), set()
    for _ in range(50):
        spelled = (word if "'" in word else chance.choice([word, word.lower()]) for word in words)
        source = "".join(word + chance.choice([" ", "   ", "\r\n", " *> DISPLAY\n"]) for word in spelled)
        texts.add(tuple(each.text for each in cobol_listing("a.cbl", f">>SOURCE FREE\n{source}").statements))
    assert len(texts) == 1 and "DISPLAY 'a.b'" in texts.pop()


def test_the_old_side_has_submodules_and_line_ends_as_a_checkout_would(repository):
    inner = type(repository)(repository.folder / "inner", repository.sandbox).commit({"a.txt": "old\n"})
    repository.commit({"rates.csv": "1\n", ".gitattributes": "*.csv text eol=crlf\n"}).write({"rates.csv": b"1\r\n"})
    inner.commit({"a.txt": "new\n"})
    checkouts = Checkouts(repository.folder, "HEAD")
    assert checkouts.changed_files() == ["inner/a.txt"] and checkouts.old["inner/a.txt"].content == b"old\n"
