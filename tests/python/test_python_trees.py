"""Whichever interpreter parses a file, its readers get the tree that ours gives for the same code."""

import ast

import pytest
from support import manifest

from modernize.formats.bundle import Bundle
from modernize.languages.python.syntax import converted, parse
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.side import Side
from modernize.sandboxes.workshop import Workshop

SAME_CODE = {
    "python2.7": {
        "print a, 1L,": "print(a, 1, end=' ')",
        "print >>f, `a`, u'x', '\\xff', 2j, None": "print(repr(a), u'x', b'\\xff', 2j, None, file=f)",
        "exec a in b": "exec(a, b)",
        "try: raise E, a\nexcept E, e: raise\nfinally: b": "try: raise E(a)\nexcept E as e: raise\nfinally: b",
        "def f(a, b=010, *c, **d):\n with a as e: f(a <> b, *c, **d)": "def f(a, b=8, *c, **d):\n with a as e: f(a != b, *c, **d)",
        "a[1], a[1:2, ...]": "a[1], a[1:2, ...]",
    },
    "python3.12": {
        "def f[T](a: T, /, *, b=True): return f'{a['k']}'": "def f(a: T, /, *, b=True): return f'{a[\"k\"]}'"
    },
}


def trees_of(bundle, runtime, files):
    bundle.write({"modernize.toml": manifest('program = "0.py"', legacy=runtime)})
    bundle.write({f"legacy/{number}.py": f"{text}\n".encode() for number, text in enumerate(files)})
    opened, backend = Bundle(bundle.folder, unneeded=["modern"]), open_backend(bundle.sandbox, lambda task, line: None)
    built = Side(opened, "legacy", list(opened.operations.values())).runtime
    try:
        built.build(Workshop(backend, backend.install(built.toolchain())))
        return [built.parsed.trees.of(f"{number}.py") for number in range(len(files))]
    finally:
        backend.close()


@pytest.mark.parametrize("runtime", SAME_CODE)
def test_other_versions_give_our_tree(bundle, runtime):
    *trees, broken = trees_of(bundle, runtime, [*SAME_CODE[runtime], "a = 1\ndef ("])
    assert [*map(ast.unparse, trees)] == [ast.unparse(parse(each)) for each in SAME_CODE[runtime].values()]
    assert broken == "SyntaxError on line 2"


def test_a_tree_may_be_deeper_than_our_stack(bundle):
    [tree] = trees_of(bundle, "python2.7", ["if a: pass\n" + "elif a: pass\n" * 1500])
    assert tree.body[0].end_lineno == 1501


@pytest.mark.parametrize(
    "rows",
    [
        [],
        3,
        [["Pass", {}]],
        [["Module", {"body": [{"row": 0}]}]],
        [["Module", {"body": [{"row": 1}] * 2}], ["Pass", {}]],
    ],
)
def test_rows_that_are_no_tree_are_refused(rows):
    with pytest.raises(ValueError):
        converted(rows, is_python_2=False)
