"""The form that is worked out from samples, and reading samples back through a template."""

import ast
import json
import tomllib
from random import Random

import pytest

from modernize.engine.inference.inferring import infer
from modernize.engine.samples.nearest import nearest
from modernize.engine.samples.reading_back import MismatchError, read_text, read_words
from modernize.engine.samples.texts import clean_text
from modernize.engine.samples.variants import Variants
from modernize.engine.values.sampling import Sampler
from modernize.engine.values.shrinking import shrink
from modernize.engine.values.trees import OutsideDomainError
from modernize.formats.bundle import Bundle
from modernize.formats.domains import Objects
from modernize.formats.errors import Place
from modernize.formats.manifest import Schema
from modernize.formats.schemas import domain_of
from modernize.formats.templates import Template
from modernize.languages.python.interfaces.newer_library import needs_library_of_3

UNREAD_CODE = "class Main { public static void main(String[] words) {} }"


def guessed(bundle, *samples, code=None):
    """Without `code`, the samples are all that there is to go by."""
    program = {"legacy/main.py": "#!python3\n" + code} if code else {"legacy/Main.java": UNREAD_CODE}
    bundle.write(program | {f"samples/{number}.txt": text.encode() for number, text in enumerate(samples)})
    operation = Bundle(bundle.folder, manifest=infer(bundle.folder, modern=None).manifest()).operations["main"]
    return operation.bindings["legacy"].stdin, operation.inputs(None)


def variants_of(template, inputs, sample, count=150):
    """As texts. The sample itself has to come out exactly."""
    value, misfits = nearest(inputs, read_text(template, sample, inputs))
    assert (template(value), misfits) == (sample, 0)
    domain, texts = Objects({"inputs": inputs}), set()
    variants = Variants(domain, Sampler(Random(0)))
    for number in range(count):
        try:
            variant = variants.variant({"inputs": value}, number / count)
        except OutsideDomainError:
            continue
        assert domain.holds(variant)
        texts.add(template(variant["inputs"]))
    assert len(texts) > count // 4
    return texts


def counts_words(lines):
    return int(lines[0].split()[0]) == len(lines[1].split())


def counts_lines(lines):
    return int(lines[0]) == len(lines) - 1 and all(len(line.split()) == 2 for line in lines[1:])


def counts_letters(lines):
    return int(lines[0]) == len(lines[1]) and set(lines[1]) <= set("RGB")


def is_a_grid(lines):
    height, width = map(int, lines[0].split())
    return [len(line) for line in lines[1:]] == [width] * height and set("".join(lines[1:])) <= set(".#")


def is_square(lines):
    return [len(line.split()) for line in lines[1:]] == [int(lines[0])] * int(lines[0])


def has_counted_groups(lines):
    groups = list(zip(lines[1::2], lines[2::2], strict=True))
    return len(groups) == int(lines[0]) and all(map(counts_words, groups))


def has_two_lists(lines):
    return counts_words(lines) and len(lines[2].split()) == len(lines[1].split())


@pytest.mark.parametrize(
    ("sample", "holds"),
    [
        ("4 7\n10 20 30 5\n", counts_words),
        ("3\nbolt 5\nnut 12\nscrew 7\n", counts_lines),
        ("7\nRRGBRGG\n", counts_letters),
        ("3 4\n..#.\n#...\n..##\n", is_a_grid),
        ("3\n1 2 9\n4 5 6\n7 8 9\n", is_square),
        ("2\n3\n1 5 9\n4\n2 2 7 1\n", has_counted_groups),
        ("3\n5 6 7\n9 8 2\n", has_two_lists),
    ],
)
def test_a_count_stays_true_as_items_come_and_go(bundle, sample, holds):
    texts = variants_of(*guessed(bundle, sample), sample)
    assert [text for text in texts if not holds(text.splitlines())] == []
    assert len({text.split()[0] for text in texts}) > 3


def test_a_number_that_only_happens_to_be_a_length_is_left_free(bundle):
    code = "limit = int(input())\nlow, middle, high = map(int, input().split())\nprint(limit, low)"
    texts = variants_of(*guessed(bundle, "3\n4 5 6\n", code=code), "3\n4 5 6\n")
    assert {len(text.split()) for text in texts} == {4} and len({text.split()[0] for text in texts}) > 5


def test_a_table_keeps_its_header_and_the_form_of_each_column(bundle):
    sample = 'id,name,due,amount\nA-001,"Ng, Li",2024-03-01,12.50\nB-017,Ode,2023-11-30,\nC-230,Pak,2024-01-05,7.25\n'
    template, inputs = guessed(bundle, sample)
    assert list(inputs.fields["lines"].items.fields) == ["id", "name", "due", "amount"]
    texts = variants_of(template, inputs, sample)
    assert {text.partition("\n")[0] for text in texts} == {"id,name,due,amount"}
    assert all(row[1] == "-" and row[2:5].isdigit() for text in texts for row in text.splitlines()[1:])


def test_json_keeps_its_keys_and_types(bundle):
    sample = '{"zip": "01234", "lines": [{"qty": 2, "price": 9.95}, {"qty": 1, "price": 0.50, "gift": true}]}\n'
    documents = list(map(json.loads, variants_of(*guessed(bundle, sample), sample)))
    assert all(isinstance(each["zip"], str) for each in documents)
    assert {tuple(line) for each in documents for line in each["lines"]} == {("qty", "price"), ("qty", "price", "gift")}


ORDER = '{\n "lines": [{"qty": 2}, {"qty": 15}]\n}\n'
TABLE = "sku,qty\nbolt,3\nnut,40\n"


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ([ORDER], ""),
        ([ORDER], ORDER[:20]),
        ([ORDER], "502 Bad Gateway\n"),
        ([ORDER], "\0\1\2"),
        (['{"a": 1}\n{"a": 2}\n'], '{"a": 7}\n{"a'),
        ([TABLE], " \r\n"),
        ([TABLE], "sku,q"),
        ([TABLE], "sku,qty\nwasher,5\nscr"),
        (["3\n10 20 30\n"], "4\n7 8"),
        (["3 4\n", "15 6\n"], "not found\n"),
    ],
)
def test_a_sample_unlike_the_rest_leaves_the_form_alone(bundle, usual, odd):
    guessed(bundle, *usual)
    before = infer(bundle.folder, modern=None).text()
    guessed(bundle, *usual, odd)
    assert infer(bundle.folder, modern=None).text() == before


def test_a_cr_ends_lines_unless_it_is_a_stray_one():
    assert clean_text(TABLE.replace("\n", "\r").encode()) == TABLE
    assert clean_text(b"a\rb\nc\nd\n") == "a\rb\nc\nd\n"


def test_a_header_alone_gets_rows_from_the_code_or_a_doubt(bundle):
    code = "import csv, sys\nprint(sum(int(row['qty']) for row in csv.DictReader(sys.stdin)))"
    template, inputs = guessed(bundle, "sku,qty\r\n", code=code)
    sampler = Sampler(Random(0))
    tables = [template(sampler.value(inputs)).splitlines() for _ in range(30)]
    assert {table[0] for table in tables} == {"sku,qty"}
    assert len({int(row.split(",")[1]) for table in tables for row in table[1:]}) > 5
    guessed(bundle, "sku,qty\n", code="import csv, sys\nfor row in csv.DictReader(sys.stdin):\n    print(row)")
    [doubt] = [each for each in infer(bundle.folder, modern=None).guesses if each.is_doubt]
    assert "a header and no row" in doubt.text


@pytest.mark.parametrize(
    ("code", "is_3"),
    [
        ("import sys\nprint(sys.stdin.buffer.read())", True),
        ("from math import gcd\nprint(gcd(4, 6))", True),
        ("print(open('a', encoding='utf-8').read())", True),
        ("from io import open\nprint(open('a', encoding='utf-8').read())", False),
        ("from fractions import gcd\nprint(gcd(4, 6))", False),
        ("import sys\nprint(sys.stdin.buffer if sys.version_info[0] > 2 else sys.stdin)", False),
    ],
)
def test_the_library_of_python_3_is_a_sign_of_it(code, is_3):
    assert needs_library_of_3({"main.py": ast.parse(code)}, code) == is_3


def test_records_of_fixed_fields_keep_their_width(bundle):
    sample = "000123SMITH     0004500\n000124JONES-ROSS0000075\n000977LI        0100000\n"
    texts = variants_of(*guessed(bundle, sample), sample)
    assert all(len(row) == 23 and row[16:].isdigit() for text in texts for row in text.splitlines())


def test_commands_keep_their_arguments_and_the_line_that_ends_them(bundle):
    code = (
        "while True:\n    words = input().split()\n    if words[0] == 'END':\n        break\n"
        "    print({'ADD': 1, 'MOVE': 2}[words[0]])"
    )
    sample = "ADD 5\nMOVE 1 2\nADD 70\nEND\n"
    texts = variants_of(*guessed(bundle, sample, code=code), sample)
    assert all(text.endswith("END\n") for text in texts)
    rows = [line.split() for text in texts for line in text.splitlines()]
    assert {(row[0], len(row)) for row in rows} == {("ADD", 2), ("MOVE", 3), ("END", 1)}


def test_a_finding_shrinks_by_the_structure(bundle):
    sample = "5\n8 300 41 9 77\n"
    template, inputs = guessed(bundle, sample)
    value = nearest(inputs, read_text(template, sample, inputs)).value
    assert template(shrink(inputs, value, lambda each: "41" in template(each).split())) == "1\n41\n"


def test_no_value_of_a_sample_gets_into_the_manifest(bundle):
    guessed(bundle, "name;iban\nZoltanQuux;DE44500105175407324931\nZoltanQuux;DE44500105175407324931\n")
    text = infer(bundle.folder, modern=None).text()
    assert "name;iban" in text and "Zoltan" not in text and "4450" not in text


def test_a_command_line_keeps_its_files_and_gains_the_codes_other_options(bundle):
    code = """
        #!python3
        import argparse, csv
        parser = argparse.ArgumentParser()
        parser.add_argument("--rate", type=int)
        parser.add_argument("--quiet", action="store_true")
        parser.add_argument("file")
        options = parser.parse_args()
        print([int(row["qty"]) * options.rate for row in csv.DictReader(open(options.file))])
        """
    bundle.write({"legacy/main.py": code, "samples/a/argv": "--rate 5 in.csv", "samples/a/in.csv": "sku,qty\nab,3\n"})
    operation = tomllib.loads(infer(bundle.folder, modern=None).text())["operations"]["main"]
    assert operation["argv"] == ["{% if quiet %}--quiet{% endif %}", "--rate", "{{ rate }}", "in.csv"]
    assert list(operation["files"]) == ["in.csv"] and set(operation["inputs"]) == {"quiet", "rate", "in_value"}


def declared(**schemas):
    place = Place("test")
    return Objects({name: domain_of(Schema.model_validate(each), place, None) for name, each in schemas.items()})


INPUTS = declared(
    code={"pic": "X(4)"},
    amount={"pic": "S9(3)V99"},
    rush={"type": "boolean"},
    kind={"enum": ["A", "B B"]},
    tags={"type": "array", "items": {"pattern": "[a-z]{1,5}"}},
    rows={"type": "array", "items": {"properties": {"n": {"type": "integer"}, "day": {"type": "date"}}}},
)
SOURCE = (
    '{{ code | pic("X(4)") }}{{ amount | pic("S9(3)V99") }}\n{% if rush %}rush {% endif %}{{ kind }};'
    '{{ tags | join(",") }}\n{{ rows | length }}\n{% for row in rows %}{{ row.n }} {{ row.day }}\n{% endfor %}end\n'
)


def test_whatever_a_template_prints_is_read_back_however_it_is_saved():
    template, sampler = Template(SOURCE, Place("test"), INPUTS.fields), Sampler(Random(1))
    for _ in range(150):
        value = sampler.value(INPUTS)
        text = template(value)
        for saved in (text.encode(), b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() + b"\r\n\r\n"):
            read = read_text(template, clean_text(saved), INPUTS)
            assert nearest(INPUTS, {"rush": False, **read}) == (value, 0)


def test_a_text_that_does_not_fit_names_its_line():
    template = Template(SOURCE, Place("test"), INPUTS.fields)
    with pytest.raises(MismatchError, match="line 5"):
        read_text(template, "ab  00100\nA;x\n2\n1 2024-01-01\nmany 2024-01-02\nend\n", INPUTS)
    with pytest.raises(MismatchError, match="argument 2"):
        read_words([Template(each, Place("test"), INPUTS.fields) for each in ("-a", "-b")], ["-a", "-c"], INPUTS)


def test_a_text_that_could_be_split_in_countless_ways_is_given_up():
    inputs = declared(**{f"part{number}": {"type": "string"} for number in range(12)})
    template = Template("".join(f"{{{{ {name} }}}}" for name in inputs.fields) + "!\n", Place("test"), inputs.fields)
    with pytest.raises(MismatchError):
        read_text(template, "a" * 150 + "\n", inputs)
