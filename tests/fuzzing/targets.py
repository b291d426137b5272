"""One function for each parser. It takes any bytes, and raises only if the parser broke its promise."""

import contextlib
import re
import warnings
from decimal import Decimal
from random import Random

from modernize.engine.values.patterns import alphabet_of, every_match, random_match, shortest_match
from modernize.formats.entries import Entry
from modernize.formats.errors import BundleError, Place
from modernize.formats.expressions import EvaluationError, Expression
from modernize.formats.manifest import Schema
from modernize.formats.pictures import PictureError, parse_picture
from modernize.formats.probes import Branch, Comparison, ProbeMap, Record
from modernize.formats.schemas import domain_of
from modernize.formats.values import dump_json
from modernize.languages.cobol.codec import decode, encode, initial
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.probes.instrumentation import OtherPrograms, instrument
from modernize.languages.cobol.probes.sites import Table
from modernize.languages.cobol.raw_source import embedded_statements, program_ids
from modernize.languages.cobol.schema import record_schema
from modernize.languages.cobol.syntax.items import LayoutError
from modernize.languages.cobol.syntax.procedure_division import ParseError
from modernize.languages.cobol.syntax.programs import parse_programs
from modernize.languages.php.probes.instrumenter import Instrumenter
from modernize.languages.php.syntax import lexer
from modernize.oracles.scalars import CompareOptions, Types
from modernize.oracles.values import ValueComparison
from modernize.sandboxes.bindings.tagged import load_reply
from modernize.sandboxes.databases.dumps import read_dump
from modernize.sandboxes.jobs import Job, Limits, ProtocolError, decode_results

PLACE = Place("fuzz")
DIALECTS = (Dialect(), Dialect.from_flags(["-std=ibm", "-fodoslide"], "cp037"))
DECLARATIONS = """PROGRAM-ID. P. SELECT F ASSIGN "F" INDEXED RECORD KEY K STATUS S. FILE SECTION. FD F. 01 K PIC X.
WORKING-STORAGE SECTION. 01 S PIC XX. 88 OK VALUE "00" THRU "09". 01 N PIC S9V9. 01 G. 5 T PIC 9 OCCURS 9 INDEXED I.
PROCEDURE DIVISION.
"""
SCOPE = {
    "n": 3,
    "d": Decimal("1.50"),
    "f": 0.1,
    "s": "ab",
    "b": b"\xff",
    "xs": [1, 2],
    "r": {"a": None, "b": [{"c": 1}]},
}
JOBS = [Job([], Limits(1, 1, 1), files={"f": Entry(b"kept")})] * 2
PROBES = ProbeMap([Branch("a", 1, "c", "true")] * 3, [Comparison("a", 1, "c")] * 3)


def cobol_data(data):
    text, dialect = data.decode("latin-1"), DIALECTS[len(data) % 2]
    program_ids(text), embedded_statements(text)
    for program in parse_programs(f"PROGRAM-ID. P. {text}", dialect):
        for file in program.files:
            with contextlib.suppress(LayoutError):
                assert file.min_length <= file.max_length
        for record in program.records.values():
            with contextlib.suppress(LayoutError, BundleError):
                if record.extent < 2000:
                    assert len(initial(record, dialect)) == record.extent
                    dump_json(decode(record, data, dialect, fillers=True))
                    encode(record, decode(record, initial(record, dialect), dialect), dialect)
                domain_of(Schema.model_validate(record_schema(record)), PLACE, None)


def cobol_procedure(data):
    text, table = DECLARATIONS + data.decode("latin-1"), Table()
    programs = parse_programs(text, DIALECTS[0])
    with contextlib.suppress(ParseError):
        probed = instrument(text, programs, table, OtherPrograms(False, False, True), with_comparisons=True)
        assert probed.count("\n") == text.count("\n")
        table.packed()


def pictures(data):
    text, _, value = data.decode(errors="replace").partition("=")
    with contextlib.suppress(PictureError):
        picture = parse_picture(text.replace(" ", ""), decimal_comma=text.startswith(" "))
        if picture.size < 2000:
            for each in (None, picture.minimum, picture.maximum, value):
                assert len(picture.store(each)) == picture.size


def expressions(data):
    with contextlib.suppress(BundleError, EvaluationError), warnings.catch_warnings(action="ignore"):
        dump_json(Expression(data.decode(errors="replace"), PLACE, SCOPE)(SCOPE))


def patterns(data):
    with warnings.catch_warnings(action="ignore"):
        try:
            domain = domain_of(Schema(pattern=data.decode(errors="replace").replace(" ", "")), PLACE, None)
        except (ValueError, BundleError):
            return
        pattern = domain.pattern
        alphabet_of(pattern), every_match(pattern, 50)
        for text in (shortest_match(pattern), random_match(pattern, Random(0)), random_match(pattern, Random(0), 1.5)):
            # With a back-reference, an anchor or a look-around, the last word is Python's own, which may be slow.
            if len(text) < (12 if re.search(rb"\\[1-9bBAZ]|[$^]|\(\?|[+*?}] *\+", data) else 200):
                domain.holds(text), domain.holds(text + "!")


def php(data):
    version = ((5, 2), (7, 4), (8, 2))[len(data) % 3]
    probed = Instrumenter(lexer.LexerSettings(version, short_tags=True), "/r.php").instrument("a.php", b"<?php " + data)
    assert probed.count(b"\n") == data.count(b"\n")


def runner_replies(data):
    with contextlib.suppress(ProtocolError):
        assert 0 < len(decode_results(data, JOBS)) <= len(JOBS)
    record = Record().read(data, PROBES)
    assert all(n < 3 for n in (*record.branches, *(each[0] for each in (*record.numbers, *record.texts))))


def host_replies(data):
    for value, again in ((load_reply(data), load_reply(data)), [read_dump(data, across_engines=True) for _ in "12"]):
        dump_json(value)
        comparison = ValueComparison(CompareOptions(), Types.STRICT, None)
        assert not list(comparison.mismatches(("result",), value, again))


TARGETS = {
    each.__name__: each
    for each in (cobol_data, cobol_procedure, pictures, expressions, patterns, php, runner_replies, host_replies)
}
