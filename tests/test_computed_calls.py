"""Code that is called by a computed name counts towards the coverage gate."""

import pytest
from support import manifest

from modernize.formats.bundle import Bundle as OpenedBundle
from modernize.languages.php.probes.instrumenter import Instrumenter
from modernize.languages.php.probes.reach import PhpReach, Unit
from modernize.languages.php.syntax.lexer import LexerSettings
from modernize.sandboxes.choice import open_backend
from modernize.sandboxes.side import Side


@pytest.mark.parametrize(
    ("members", "call", "expected"),
    [
        ("var $rule = 'heavy';", "$name = $this->rule; $this->$name();", {"heavy"}),
        ("const RULE = 'heavy';", "call_user_func(array($this, self::RULE));", {"heavy"}),
        ("", "$this->{$n}();", {"heavy", "light"}),
        ("", "$name = $n . 'y'; self::$name();", {"heavy", "light"}),
        ("", "call_user_func_array(array($this, $n), array());", {"heavy", "light"}),
        ("", "$method = new ReflectionMethod($this, $n); $method->invoke($this);", {"heavy", "light"}),
        ("", "$n();", {"free"}),
        ("", "$f = function () {}; $f();", set()),
        ("", "$this->light();", {"light"}),
    ],
)
def test_php(members, call, expected):
    source = f"""<?php function free() {{}} class Post {{
        {members} function cost($n) {{ {call} }} function heavy() {{}} function light() {{}}
    }}"""
    instrumenter = Instrumenter(LexerSettings((7, 4), False), "probes.php")
    instrumenter.instrument("post.php", source.encode())
    entry = Unit("", methods={"cost"}, words={"post"})
    reached = PhpReach(instrumenter.units, instrumenter.relatives).branches(entry, instrumenter.units[:1])
    names = {instrumenter.branches[n].condition.removeprefix("function ") for n in reached}
    assert names - {"post.php", "cost", "function"} == expected


def reachable(bundle):
    """For each operation, the files and conditions of the legacy branches that the gate counts."""
    opened = OpenedBundle(bundle.folder)
    side = Side(opened, "legacy", list(opened.operations.values()))
    backend = open_backend(bundle.sandbox, lambda task, line: None)
    try:
        side.build(backend)
        side.add_probes()
    finally:
        backend.close()
    branches = side.probes.branches
    return {
        name: {text for n in numbers for text in (branches[n].file, branches[n].condition)}
        for name, numbers in side.probes.reachable.items()
    }


def test_python(bundle):
    source = """
        import operator, sys
        def free(): pass
        class Post:
            def heavy(self): pass
            def op(self, n): return self.op
            def labelled(self, n): return "cost_", getattr(self, n)()
            def by_caller(self, n): return operator.methodcaller(n)(self)
            def by_table(self, n): return type(self).__dict__[n](self)
            def by_module(self, n): return getattr(sys.modules.get(__name__), n)()
    """
    others = ("labelled", "by_caller", "by_table", "by_module")
    more = "".join(f'[operations.{name}]\ncall = "post.py:Post().{name}"\n' for name in others)
    files = {"legacy/post.py": source, "modern/post.py": source}
    found = reachable(bundle.write({**files, "modernize.toml": manifest('call = "post.py:Post().op"', more=more)}))
    assert {name for name, texts in found.items() if "def heavy" in texts} == set(others)
    assert "def free" in found["by_module"] - found["op"]


def test_cobol(bundle):
    def program(name, data, using, body):
        lines = ["IDENTIFICATION DIVISION.", f"PROGRAM-ID. {name}.", "DATA DIVISION.", data, "01 N PIC X(8)."]
        return "".join(f"       {line}\n" for line in [*lines, f"PROCEDURE DIVISION{using}.", f"    {body}."]).encode()

    mains = {"op": "STRING 'RATE' '1' DELIMITED SIZE INTO N", "asked": "ACCEPT N"}
    files = {
        f"legacy/{name}.cbl": program(name, "WORKING-STORAGE SECTION.", "", f"{body} CALL N USING N")
        for name, body in mains.items()
    }
    for name in ("RATE1", "OTHER1"):
        files[f"legacy/{name}.cbl"] = program(name, "LINKAGE SECTION.", " USING N", "IF N = 'A' DISPLAY 1 END-IF")
    binding = 'legacy.program = "{}.cbl"\nmodern.program = "a.py"\n'
    text = manifest(binding.format("op"), legacy="gnucobol", more="[operations.asked]\n" + binding.format("asked"))
    found = reachable(bundle.write({**files, "modern/a.py": "", "modernize.toml": text}))
    assert "RATE1.cbl" in found["op"] and "OTHER1.cbl" not in found["op"]
    assert {"RATE1.cbl", "OTHER1.cbl"} <= found["asked"]
