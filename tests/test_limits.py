"""The limits in docs/limits.md, each tried in a process with a cap on its memory and its CPU time."""

import json
import os
import subprocess
import sys
from decimal import Decimal

import pytest
from support import COMMAND, ROOT, manifest

from modernize.engine.triage.clipping import enough_of
from modernize.engine.values.shrinking import shrink
from modernize.formats.domains import Objects, Scale
from modernize.formats.paths import PathPattern
from modernize.formats.values import Deferred, RawRecords, Records
from modernize.oracles.scalars import CompareOptions, Types
from modernize.oracles.values import ValueComparison

CALL = 'call = "a.py:f"\n'


def capped(*command):
    """The exit code and the output. The cap on data leaves out what libraries map and never use."""
    shell = ["sh", "-c", 'ulimit -d 786432 && ulimit -t 40 && exec "$@"', "sh", *map(str, command)]
    done = subprocess.run(shell, capture_output=True, text=True, env={**os.environ, "PYTHONPATH": str(ROOT / "tests")})
    return done.returncode, done.stdout + done.stderr


def nested(opening, inner, closing, depth):
    return opening * depth + inner + closing * depth


def with_input(schema):
    return {"modernize.toml": manifest(f"{CALL}inputs.x = {schema}")}


def with_case(text):
    return {"cases/a.json": '{"operation": "op", "inputs": {"x": ' + text + "}}"}


def assuming(source):
    return {"modernize.toml": manifest(f"{CALL}assume = ['{source}']")}


REFUSED = {
    "is over 32 MB": {"modernize.toml": 10**10},
    "over 1 GB": {"legacy/dump.bin": 10**10},
    "key has more than 200 parts": {"modernize.toml": "a." * 100_000 + "a = 1"},
    "values are nested too deeply": {"modernize.toml": "a = " + nested("[", "", "]", 100_000)},
    "nested more than 150 deep": with_case(nested("[", "", "]", 151)),
    "this is not valid JSON": with_case(nested("[", "", "]", 1_000_000)),
    "nest at most 50 deep": with_input(nested("{ items = ", '{ type = "null" }', " }", 51)),
    "at most 1,000,000 values": with_input(nested("{ minItems = 1000, items = ", '{ type = "null" }', " }", 3)),
    "Keep it to 16,777,216": with_input('{ pic = "X(99999999999)" }'),
    "requires at most 100,000 characters": with_input('{ pattern = "((a{1000}){1000}){1000}" }'),
    "a pattern nests at most 50 deep": with_input('{ pattern = "' + nested("(", "a", ")", 51) + '" }'),
    "an expression has at most 100,000": assuming("1 or " * 20_000 + "1"),
    "an expression nests at most 100": assuming("not " * 101 + "1"),
    "template is nested too deeply": {
        "modernize.toml": manifest(
            'program = "a.py"\nstdin = "' + nested("{% for a in [] %}", "", "{% endfor %}", 30) + '"'
        )
    },
}


@pytest.mark.parametrize("phrase", REFUSED)
def test_a_bundle_past_a_limit_is_refused(bundle, phrase):
    bundle.write(
        {"modernize.toml": manifest(CALL), **{f"{side}/a.py": "def f(x=0): pass" for side in ("legacy", "modern")}}
    )
    for name, content in REFUSED[phrase].items():
        bundle.write({name: "" if isinstance(content, int) else content})
        if isinstance(content, int):
            os.truncate(bundle.folder / name, content)
    code, output = capped(COMMAND, "verify", bundle.folder, "--sandbox", bundle.sandbox, "--jobs", 1)
    assert (code, phrase in output, len(output) < 3000) == (2, True, True), output[-3000:]


OUTCOMES = """
import json, sys
from random import Random
from fuzzing import targets as t
from modernize.formats.templates import Template

def expression(source): return t.Expression(source, t.PLACE, [])({})
def template(source): return Template(source, t.PLACE, [])({})
def pattern(source):
    domain = t.domain_of(t.Schema(pattern=source), t.PLACE, None)
    return len(t.random_match(domain.pattern, Random(0), 1.5)) < 100_000, domain.holds("word " * 200 + "!")
def cobol(source):
    text, table = t.DECLARATIONS + source, t.Table()
    t.instrument(text, t.parse_programs(text, t.Dialect()), table, t.OtherPrograms(False, False, True), with_comparisons=True)
    return len(table.branches)
def php(source):
    instrumenter = t.Instrumenter(t.lexer.LexerSettings((8, 2), False), "/r.php")
    instrumenter.instrument("a.php", b"<?php " + source.encode())
    return instrumenter.left_out or len(instrumenter.branches)
def reply(source): return t.load_reply(source.encode())

for kind, source in json.load(open(sys.argv[1])):
    try:
        print(repr(globals()[kind](source))[:200])
    except (t.BundleError, t.EvaluationError, t.ParseError) as problem:
        print(repr(str(problem)))
"""
STEPS = "more than 5,000,000 steps"
BOUNDED = [
    ("expression", "[range(1000000) for n in range(1000000)]", STEPS),
    ("expression", "str([[0] * 1000000] * 1000000)", STEPS),
    ("expression", "[n in a for a in [range(100000)] for n in a]", STEPS),
    ("expression", nested("[[a, a] for a in ", "[0]", "]", 40), STEPS),
    ("expression", nested("[a + a for a in ", "['a']", "]", 40), STEPS),
    ("expression", nested("[a * a for a in ", "[9]", "]", 40), "the product is too large"),
    ("expression", "len(sum([[1]] * 300000, []))", "300000"),
    ("expression", "'a'[10.0 ** 999999]", "the number is too large"),
    ("expression", "str(1e999999999)", "too many digits"),
    ("template", nested("{% for a in range(99999) %}", "{{ 'a' * 9999 }}", "{% endfor %}", 2), "more than 32,000,000"),
    ("template", "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "cannot be filled"),
    ("pattern", r"(\w+\s?)+", "(True, False)"),
    ("pattern", nested("(", "a", "+b)", 12), "(True, False)"),
    ("cobol", "IF N = 1 CONTINUE ELSE " * 200 + "CONTINUE.", "401"),
    ("cobol", "IF N = 1 CONTINUE ELSE " * 201 + "CONTINUE.", "statements nest more than 200 deep"),
    ("cobol", "IF " + nested("( ", "N = 1", " )", 5000) + " CONTINUE.", "3"),
    ("cobol", "COMPUTE N = " + "N + " * 5000 + "1.", "1"),
    ("php", nested("if ($a) {", "", "}", 100), "201"),
    ("php", nested("(", "1", ")", 50_000) + ";", "nested too deeply"),
    ("reply", '{"result": ' + nested("[", "", "]", 100_000) + "}", "{'calls': [], 'outside': []}"),
]


def test_short_sources_cannot_ask_for_endless_work(tmp_path):
    (tmp_path / "sources.json").write_text(json.dumps([each[:2] for each in BOUNDED]))
    code, output = capped(sys.executable, "-u", "-c", OUTCOMES, tmp_path / "sources.json")
    assert code == 0, output
    for line, (_, source, expected) in zip(output.splitlines(), BOUNDED, strict=True):
        assert line == expected if expected.isdigit() else expected in line, source[:80]


def test_a_wide_record_shrinks_in_far_fewer_runs_than_it_has_fields():
    domain, tried = Objects({f"f{n}": Scale("integer", 0, 999) for n in range(1000)}), []

    def fails(record):
        tried.append(record)
        return record["f3"] > 500 and record["f800"] > 0

    smallest = shrink(domain, dict.fromkeys(domain.fields, 999), fails)
    assert {name: value for name, value in smallest.items() if value} == {"f3": 501, "f800": 1}
    assert len(tried) < 150


def test_a_large_file_differs_as_a_small_one_would_and_little_of_it_is_decoded():
    decoded = []

    def record(line):
        decoded.append(line)
        return {"id": Decimal(int(line[:6])), "sum": line[6:12].decode(), "stamp": line[12:].decode()}

    def file(lines, *, is_lazy):
        split = (lambda data: RawRecords(data.split(), record, {})) if is_lazy else (lambda _: None)
        return Deferred(b"\n".join(lines), lambda data: Records(map(record, data.split())), "form", split)

    def mismatches(*, is_lazy):
        comparison = ValueComparison(
            CompareOptions(ignore=[PathPattern("stamp", ("files", "F", None, "stamp"))]), Types.IGNORED, None
        )
        found = comparison.mismatches(("files", "F"), file(old, is_lazy=is_lazy), file(new, is_lazy=is_lazy))
        return [(each.path, each.field, each.missing) for each in found], comparison.hidden

    old = [b"%06d%06d%s" % (n, n * 7, b"T" * 40) for n in range(10_000)]
    new = [*old[:10], *old[11:5000], old[5000].replace(b"035000", b"035001"), old[5001] + b"U", *old[5002:]]
    lazily = mismatches(is_lazy=True)
    assert len(decoded) < 20
    assert lazily == mismatches(is_lazy=False)
    assert [field for _, field, _ in lazily[0]] == ["record 11", "record 5001, sum"]
    assert 1000 < len(enough_of(file(old, is_lazy=True))) < 2000
