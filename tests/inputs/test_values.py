"""Line breaks, bytes that are not UTF-8, binary data and uploads."""

import base64
import json
import subprocess
import sys
import textwrap
from email.parser import BytesParser
from random import Random

import pytest
from support import modernize, wide_manifest

from modernize.engine.values.shrinking import shrink
from modernize.engine.values.unusual import unusual_in
from modernize.formats.bundle import Bundle
from modernize.formats.domains import Arrays, Objects, Strings
from modernize.formats.errors import Place
from modernize.formats.raw_bytes import stored_inputs, with_raw_bytes
from modernize.formats.values import encoded
from modernize.formats.widening import widened
from modernize.sandboxes.bindings.multipart import multipart

ALL = {"tabs", "line-breaks", "not-utf8"}
TEXT = {"tabs", "line-breaks"}
LINE = {"tabs", "not-utf8"}
PROGRAM, PAGE = 'program = "a.py"\n', 'app = "a:app"\n'
ROWS = 'inputs.x = { items = { properties = { id = { type = "string" }, note = { type = "string" } } } }'


def stored(data):
    return {"$bytes": base64.b64encode(data).decode()}


@pytest.mark.parametrize(
    ("operation", "extras"),
    [
        ('call = "a.py:f"', TEXT),
        ('call = "a.py:f"\nnever = ["line-breaks"]', set()),
        (PROGRAM + 'argv = ["{{ x }}"]', TEXT),
        (PROGRAM + 'stdin = "{{ x }}"', ALL),
        (PROGRAM + 'stdin = "{{ x }}\\n"', LINE),
        (PROGRAM + 'stdin = "1\\t{{ x }}\\n"', {"not-utf8"}),
        (PROGRAM + 'stdin = "{{ x | tojson }}\\n"', TEXT),
        (PROGRAM + 'modern.stdin = "{{ x }}\\n"\nlegacy.argv = ["{{ x }}"]', {"tabs"}),
        (PROGRAM + 'files."a.txt".input = "x"', ALL),
        (PROGRAM + 'files."a.txt".input = "[x, x]"', LINE),
        (PROGRAM + 'files."a.json".input = "[x]"', TEXT),
        (PROGRAM + 'files."a.txt" = { template = "{{ x }}", encoding = "utf-8" }', TEXT),
        (PROGRAM + 'stdin = "{{ x }}"\nfiles.out.modern.organization = "jsonl"', TEXT),
        (PAGE + 'http = "POST /"\nform = "{\'x\': x}"', ALL),
        (PAGE + 'http = "POST /"\njson = "{\'x\': x}"', TEXT),
        (PAGE + 'http = "GET /?q={{ x }}"', ALL),
        (PAGE + 'http = "GET /{{ x }}"', set()),
        (PAGE + 'http = "GET /"\nquery = "{\'x\': x}"\nheaders = "{\'x\': x}"', set()),
        (PROGRAM + 'files."a.csv".input = "x"\n' + ROWS, ALL),
        (PROGRAM + 'stdin = "{% for r in x %}{{ r.note }}\\n{% endfor %}"\n' + ROWS, LINE),
        (PROGRAM + 'stdin = "{% for r in x %}{{ r.id }} {{ r.note | tojson }}\\n{% endfor %}"\n' + ROWS, TEXT),
        (PROGRAM + 'stdin = "{% for r in x %}{{ r | csv }}\\n{% endfor %}"\n' + ROWS, ALL),
    ],
)
def test_a_text_holds_what_the_bindings_of_both_sides_can_carry(bundle, operation, extras):
    inputs = "" if ROWS in operation else '\ninputs.x = { type = "string" }'
    bundle.write({"modernize.toml": wide_manifest(operation + inputs), "legacy/a.py": "", "modern/a.py": ""})
    checked = Bundle(bundle.folder).operations["op"]
    domain = widened(checked.plain_inputs, checked, checked.never).fields["x"]
    if isinstance(domain, Arrays):
        domain = domain.items.fields["note"]
    assert domain.extras == extras


def test_any_bytes_in_a_text_come_back_from_a_stored_case():
    random, domain = Random(0), Objects({"x": Arrays(Strings(0, None, extras=frozenset(ALL)), 0, None)})
    for _ in range(500):
        data = bytes(random.choices(b"a\n\t\xc3\xa9\xe2\x82\xac\xff\x90", k=random.randint(0, 6)))
        case = json.loads(json.dumps(stored_inputs({"x": [with_raw_bytes(data)]}), ensure_ascii=False).encode())
        if domain.holds({"x": [with_raw_bytes(data)]}):
            assert encoded(domain.read(case, Place("case"))["x"][0]) == data


def test_a_cobol_field_is_measured_in_bytes():
    field = Strings(0, 3, is_field=True, extras=frozenset(["not-utf8"]))
    assert field.holds(with_raw_bytes(b"\xc3\xa9\xe9"))
    assert not field.holds(with_raw_bytes(b"a\xc3\xa9\xe9"))


def test_shrinking_keeps_only_the_unusual_thing_that_is_needed():
    domain = Strings(0, None, extras=frozenset(ALL))
    start = with_raw_bytes(b"a\r\n\xff\x92 b\t" + b"x" * 60)
    assert shrink(domain, start, lambda text: not text.isascii() and "é" not in text) == with_raw_bytes(b"\xe9")
    smallest = shrink(domain, start.replace(" ", ""), lambda text: len(text.split()) > 1)
    assert smallest == "a a"
    assert not unusual_in(domain, smallest)


def test_a_multipart_body_gives_back_its_parts():
    random = Random(0)
    for _ in range(50):
        content = b"".join(random.choices([b"\r\n", b"--", b"----modernize-form-0", b"\0\xff"], k=6))
        upload = {"name": "a b.png", "media_type": "image/png", "content": content}
        media_type, body = multipart([(b"note", b"x"), (b"photo", upload)])
        note, photo = BytesParser().parsebytes(f"Content-Type: {media_type}\r\n\r\n".encode() + body).get_payload()
        assert (note.get_payload(), photo.get_filename()) == ("x", "a b.png")
        assert photo.get_payload(decode=True) == content


NOTES = """
    program = "count.py"
    inputs.note = { type = "string", maxLength = 9 }
    files."notes.txt".template = "{{ note }}\\n"
"""


def test_a_byte_that_is_not_utf8_is_found_replayed_exported_and_ruled_out(bundle):
    bundle.write(
        {
            "modernize.toml": wide_manifest(NOTES),
            "legacy/count.py": 'data = open("notes.txt", "rb").read()\nprint(data.hex() if 233 in data else data.hex())',
            "modern/count.py": 'print(open("notes.txt", errors="replace").read().encode().hex())',
        }
    )
    run = bundle.verify("--cases", "120", "--jobs", "1")
    case = run.finding["case"]
    assert case["inputs"] == {"note": stored(b"\xe9")}
    assert [need["line"] for need in run.finding["needs"]] == ['never = ["not-utf8"]']
    assert r'note = "\xe9"' in run.output

    bundle.write({"cases/latin.json": json.dumps(case)})
    code, output = modernize("export", bundle.folder, "--cases", "20", "--sandbox", bundle.sandbox)
    assert code == 0, output
    [module] = bundle.folder.glob("*/test_op.py")
    tests = subprocess.run([sys.executable, "-m", "pytest", "-x", module], capture_output=True, text=True)
    assert "e90a" in tests.stdout

    bundle.write({"modernize.toml": wide_manifest(NOTES + '    never = ["not-utf8"]')})
    assert bundle.replay(case).replay["steps"][0]["legacy"]["stdout"] == "e90a\n"
    (bundle.folder / "cases/latin.json").unlink()
    left_out = bundle.verify("--cases", "120", "--jobs", "1").passes()["left_out"]
    assert "whatever needs bytes that are not UTF-8" in [each["reason"] for each in left_out]


def test_a_carriage_return_in_a_csv_cell_reaches_the_code_as_one_value(bundle):
    reader = 'import csv\nprint([row["note"] for row in csv.DictReader(open("a.csv"{}))])'
    operation = PROGRAM + 'files."a.csv".input = "x"\nnever = ["not-utf8"]\n' + ROWS
    sides = {"legacy/a.py": reader.format(', newline=""'), "modern/a.py": reader.format("")}
    finding = bundle.write({"modernize.toml": wide_manifest(operation), **sides}).verify("--fail-fast").finding
    assert finding["case"]["inputs"] == {"x": [{"id": "", "note": "\r"}]}
    assert [need["kind"] for need in finding["needs"]] == ["line-breaks"]


def test_bytes_reach_a_python_2_call_and_its_port(bundle):
    operation = 'call = "a.py:body"\ninputs.data = { type = "bytes", maxLength = 20 }'
    code = "def body(data):\n    return data[4:] if data[:4] == b'RIFF' else data[::-1]\n"
    files = {"modernize.toml": wide_manifest(operation, legacy="python2.7"), "legacy/a.py": code, "modern/a.py": code}
    bundle.write(files).verify("--cases", "150", "--jobs", "1").passes()
    bundle.edit("modern/a.py", "data[4:]", "data[3:]")
    assert bundle.verify("--fail-fast").finding["case"]["inputs"] == {"data": stored(b"RIFFa")}


@pytest.mark.parametrize("legacy", ["php5.2", "php7.4"])
def test_bytes_reach_a_program_by_every_way(bundle, legacy):
    operation = """
        legacy.program = "a.php"
        modern.program = "a.py"
        argv = ["{{ word }}"]
        env.WORD = "{{ word }}"
        stdin = "{{ data }}"
        files."a.bin".input = "data"
        inputs = { word = { type = "bytes" }, data = { type = "bytes" } }
    """
    php = """<?php
        $given = array($argv[1], getenv('WORD'), file_get_contents('php://stdin'), file_get_contents('a.bin'));
        echo implode(' ', array_map('bin2hex', $given));
    """
    python = """
        import os, sys
        given = os.fsencode(sys.argv[1]), os.environb[b"WORD"], sys.stdin.buffer.read(), open("a.bin", "rb").read()
        print(*(each.hex() for each in given), end="")
    """
    bundle.write(
        {"modernize.toml": wide_manifest(operation, legacy=legacy), "legacy/a.php": php, "modern/a.py": python}
    )
    traces = bundle.traces("op", word=stored(b"\xff\n\xc3\xa9"), data=stored(b"\0\xe9\r"))
    assert [trace["stdout"] for trace in traces] == ["ff0ac3a9 ff0ac3a9 00e90d 00e90d"] * 2


UPLOAD = """
    http = "POST /a.php"
    form = "{'note': note, 'photo': photo}"
    inputs = { note = { type = "string", maxLength = 5 }, photo = { type = "file" } }
"""
PHP_UPLOAD = """<?php
    header('Content-Type: text/plain');
    $file = $_FILES['photo'];
    $content = is_uploaded_file($file['tmp_name']) ? file_get_contents($file['tmp_name']) : 'lost';
    echo $_POST['note'], ' ', $file['name'], ' ', $file['type'], ' ', bin2hex($content);
"""
WSGI_UPLOAD = """
    from email.parser import BytesParser

    def app(environ, start):
        head = f"Content-Type: {environ['CONTENT_TYPE']}\\r\\n\\r\\n".encode()
        body = environ["wsgi.input"].read(int(environ["CONTENT_LENGTH"]))
        note, photo = BytesParser().parsebytes(head + body).get_payload()
        start("200 OK", [("Content-Type", "text/plain")])
        parts = note.get_payload(), photo.get_filename(), photo.get_content_type(), photo.get_payload(decode=True).hex()
        return [" ".join(parts).encode()]

    if __name__ == "__main__":
        import os, wsgiref.simple_server
        wsgiref.simple_server.make_server("127.0.0.1", int(os.environ["PORT"]), app).serve_forever()
"""


@pytest.mark.parametrize(
    ("legacy", "modern", "server"),
    [
        ("php5.2", "php8", ""),
        ("php7.4", "python3.12", 'modern.app = "a:app"'),
        ("php7.4", "python3.12", 'modern.serve = "python a.py"'),
    ],
)
def test_an_upload_arrives_with_its_name_media_type_and_content(bundle, legacy, modern, server):
    port = {"modern/a.py": WSGI_UPLOAD} if server else {"modern/a.php": PHP_UPLOAD}
    bundle.write({"modernize.toml": wide_manifest(UPLOAD + f"    {server}", legacy=legacy, modern=modern), **port})
    bundle.write({"legacy/a.php": PHP_UPLOAD})
    photo = {"name": "a b.png", "media_type": "image/png", "content": stored(b"\x89\0\xff")}
    assert [trace["body"] for trace in bundle.traces("op", note="x", photo=photo)] == ["x a b.png image/png 8900ff"] * 2


def test_a_guess_sends_an_upload_and_the_search_varies_it(bundle):
    port = PHP_UPLOAD.replace("bin2hex($content)", "bin2hex(rtrim($content, chr(0)))")
    bundle.write({"modern/a.php": port})
    finding = bundle.write({"legacy/a.php": PHP_UPLOAD}).verify("--fail-fast").finding
    photo = finding["case"]["inputs"]["photo"]
    assert (photo["name"], photo["media_type"]) == ("a", "text/plain")
    assert photo["content"] in (stored(b"\0"), stored(b"a\0"))


COPIER = """
    IDENTIFICATION DIVISION.
    PROGRAM-ID. COPIER.
    ENVIRONMENT DIVISION.
    INPUT-OUTPUT SECTION.
    FILE-CONTROL.
        SELECT OLD-FILE ASSIGN TO "OLD".
        SELECT NEW-FILE ASSIGN TO "NEW".
    DATA DIVISION.
    FILE SECTION.
    FD OLD-FILE.
    01 OLD-REC.
       05 OLD-NAME PIC X(6).
    FD NEW-FILE.
    01 NEW-REC.
       05 NEW-NAME PIC X(6).
    PROCEDURE DIVISION.
        OPEN INPUT OLD-FILE OUTPUT NEW-FILE
        READ OLD-FILE
        WRITE NEW-REC FROM FUNCTION UPPER-CASE(OLD-REC)
        CLOSE OLD-FILE NEW-FILE
        STOP RUN.
"""


def test_a_cobol_record_holds_bytes_that_are_not_utf8(bundle):
    operation = """
        legacy.program = "COPIER.cbl"
        modern.program = "a.py"
        inputs.old = { record = "OLD-REC" }
        files.OLD.input = "[old]"
    """
    port = 'open("NEW", "w", encoding="latin-1").write(open("OLD", encoding="latin-1").read().upper())'
    source = textwrap.indent(textwrap.dedent(COPIER), " " * 7).encode()
    bundle.write({"modernize.toml": wide_manifest(operation, legacy="gnucobol"), "legacy/COPIER.cbl": source})
    finding = bundle.write({"modern/a.py": port}).verify("--fail-fast").finding
    assert finding["case"]["inputs"] == {"old": {"old_name": stored(b"\xe9")}}
    bundle.write({"modern/a.py": 'open("NEW", "wb").write(open("OLD", "rb").read().upper())'})
    bundle.verify("--cases", "150", "--jobs", "1").passes()
