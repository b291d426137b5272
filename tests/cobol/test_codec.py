from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modernize.formats.pictures import parse_picture
from modernize.formats.values import FieldNumber, FieldText
from modernize.languages.cobol.codec import FieldError, decode, encode, initial
from modernize.languages.cobol.dialect import Dialect
from modernize.languages.cobol.schema import record_schema
from modernize.languages.cobol.syntax.items import LayoutError
from modernize.languages.cobol.syntax.programs import parse_programs

DEFAULT = Dialect()
DIALECTS = [DEFAULT, Dialect.from_flags(["-std", "mf", "-fsign=EBCDIC"]), Dialect.from_flags([], "cp037")]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)

ACCOUNT = """
05 ACCT-ID PIC 9(3).
05 FILLER PIC X.
05 OWNER. 10 FIRST-NAME PIC X(4). 10 BORN PIC 9(8).
05 RAW-OWNER REDEFINES OWNER PIC X(14).
05 FILLER. 10 BALANCE PIC S9(3)V99 COMP-3. 10 PIC X.
05 SHOWN PIC $$9.99-.
05 RATE PIC SV99 SIGN LEADING.
05 HITS BINARY-SHORT.
05 USED PIC 9.
05 LINE-ITEM OCCURS 0 TO 3 DEPENDING ON USED. 10 QTY PIC S99 COMP.
"""


def record(entries, dialect=DEFAULT):
    text = f'#line 1 "r.cbl"\nPROGRAM-ID. T. DATA DIVISION. WORKING-STORAGE SECTION. 01 R{entries}'
    return parse_programs(text, dialect)[0].records["R"]


def account(dialect=DEFAULT):
    return record(f".{ACCOUNT}", dialect)


def values_of(schema):
    if "pic" in schema:
        picture = parse_picture(schema["pic"])
        if picture.is_numeric:
            return st.decimals(picture.minimum, picture.maximum, places=picture.places)
        return st.text("ab Z9", max_size=picture.size).map(str.rstrip)
    if schema["type"] == "integer":
        return st.integers(schema["minimum"], schema["maximum"])
    if schema["type"] == "array":
        return st.lists(values_of(schema["items"]), min_size=schema["minItems"], max_size=schema["maxItems"])
    return st.fixed_dictionaries({key: values_of(each) for key, each in schema["properties"].items()})


@pytest.mark.parametrize("dialect", DIALECTS)
@seeded
@given(value=values_of(record_schema(account())), trim=st.booleans())
def test_every_value_of_the_schema_comes_back(dialect, value, trim):
    item = account(dialect)
    value = {**value, "used": len(value["line_item"])}
    assert decode(item, encode(item, value, dialect, trim=trim), dialect) == value


@seeded
@given(position=st.integers(0, 40), replacement=st.binary(max_size=3), cut=st.integers(0, 2))
def test_different_bytes_decode_differently(position, replacement, cut):
    item = account()
    data = encode(item, {"balance": 12, "shown": -3, "rate": "0.25", "line_item": [{"qty": 1}]}, DEFAULT)
    changed = data[:position] + replacement + data[position + cut :]
    same_meaning = {data, data.replace(b"\x20\x0c", b"\x20\x0f")}
    is_equal = decode(item, changed, DEFAULT, fillers=True) == decode(item, data, DEFAULT, fillers=True)
    assert is_equal == (changed in same_meaning)


def test_a_record_is_named_as_the_contract_says():
    item = account()
    data = encode(item, {"acct_id": "7", "owner": {"born": date(2024, 2, 29)}, "line_item": [{"qty": -2}]}, DEFAULT)
    value = decode(item, data + b"!", DEFAULT, fillers=True)
    assert value == {
        "acct_id": 7,
        "filler_1": "",
        "owner": {"first_name": "", "born": 20240229},
        "filler_2": "",
        "balance": 0,
        "filler_3": "",
        "shown": 0,
        "rate": 0,
        "hits": 0,
        "used": 1,
        "line_item": [{"qty": -2}],
        "line_item$unused": b"\0\0",
        "$surplus": b"!",
    }
    assert (type(value["balance"]), str(value["balance"]), type(value["filler_1"])) == (FieldNumber, "0.00", FieldText)
    assert record_schema(item)["properties"]["line_item"]["countedBy"] == ["used"]


def test_members_of_fillers_stay_reachable():
    item = record(". 05 FILLER OCCURS 2. 10 A PIC X. 05 FILLER. 10 B PIC X. 05 FILLER. 10 B PIC X. 05 C. 10 PIC XX.")
    assert decode(item, b"uvwxyz", DEFAULT) == {"table": [{"a": "u"}, {"a": "v"}], "b": "w", "b_2": "x", "c": "yz"}


@pytest.mark.parametrize(
    ("field", "data", "value"),
    [
        ("PIC S99", b"1r", -12),
        ("PIC S99", b"1K", b"1K"),
        ("PIC 99", b"1K", b"1K"),
        ("PIC 99", b" 1", b" 1"),
        ("PIC 99", b"1", b"1"),
        ("PIC 99 COMP-3", b"\x11\x2f", b"\x11\x2f"),
        ("PIC 99 COMP-3", b"\x01\x2d", b"\x01\x2d"),
        ("PIC S99 COMP-3", b"\x01\xac", b"\x01\xac"),
        ("PIC XX", b"\xff\xff", b"\xff\xff"),
        ("PIC ZZ9.9-", b"  1.5-", Decimal("-1.5")),
        ("PIC ZZ9.9-", b"001.5-", "001.5-"),
        ("COMP-1", b"\xcd\xcc\xcc\x3d", 0.1),
        ("COMP-1", b"\xff\xff\xff\xff", b"\xff\xff\xff\xff"),
    ],
)
def test_decoding_a_field(field, data, value):
    assert decode(record(f" {field}."), data, DEFAULT) == value


def test_ebcdic_leaves_packed_and_binary_alone():
    item = record(". 05 A PIC XX. 05 B PIC S99. 05 C PIC S9 COMP-3. 05 D PIC 99 COMP. 05 E PIC S9 LEADING SEPARATE.")
    value = {"a": "A", "b": -12, "c": 3, "d": 48, "e": -5}
    assert encode(item, value, DEFAULT.with_encoding("cp037")).hex(" ") == "c1 40 f1 d2 3c 30 60 f5"


def test_a_group_takes_text_and_a_field_takes_raw_bytes():
    item = record(". 05 A. 10 B PIC 9. 10 C PIC XX. 05 D PIC 99. 05 E PIC X/X.")
    assert encode(item, {"a": "1x", "d": b"??", "e": "a/b"}, DEFAULT) == b"1x ??a/b"


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"acct_id": 1000}, r"r\.acct_id: cannot store 1000: the field holds 0 to 999"),
        ({"acct_id": -1}, "0 to 999"),
        ({"acct_id": Decimal("1E+999999999")}, "0 to 999"),
        ({"balance": 0.001}, "in steps of 0.01"),
        ({"balance": "none"}, "not a number"),
        ({"owner": {"first_name": "Renée"}}, r"r\.owner\.first_name: .* takes 6 bytes"),
        ({"line_item": [{}, {"qty": "x"}]}, r"r\.line_item\[1\]\.qty"),
        ({"line_item": [{}] * 4}, "at most 3"),
        ({"ACCT-ID": 1}, "The nearest is 'acct_id'"),
        (7, "an object of its fields"),
    ],
)
def test_a_misfit_names_its_field(value, message):
    with pytest.raises(FieldError, match=message):
        encode(account(), value, DEFAULT)


def test_notrunc_lets_a_binary_field_use_all_its_bits():
    dialect = Dialect.from_flags(["-fnotrunc"])
    assert encode(record(" PIC 99 COMP.", dialect), 255, dialect) == b"\xff"
    with pytest.raises(FieldError, match="0 to 99 "):
        encode(record(" PIC 99 COMP."), 255, DEFAULT)


@pytest.mark.parametrize(
    "entries",
    [
        ".\n05 A USAGE FLOAT-DECIMAL-16.",
        ".\n05 A PIC X(UNKNOWN).",
        ".\n05 A PIC X OCCURS 1 TO UNBOUNDED DEPENDING N.",
        ". 05 T OCCURS 2. \n10 B. 15 A PIC 9(9) COMP SYNC. 15 C PIC X.",
    ],
)
def test_a_record_with_no_layout_fails_when_it_is_used(entries):
    item = record(entries)
    with pytest.raises(LayoutError, match=r"r\.cbl:2: R cannot be laid out"):
        initial(item, DEFAULT)


@pytest.mark.parametrize("encoding", ["utf-16", "no-such-codec"])
def test_an_unusable_encoding_is_refused(encoding):
    with pytest.raises(ValueError, match="such as utf-8 or cp037"):
        Dialect.from_flags([], encoding)
