"""Library objects in a result, and what an error carries, from Python 2 to 3 and from PHP 5.2 to 7."""

import pytest
from comparing.judged import judged
from support import manifest

PYTHON = """
import functools, hashlib, io, logging, operator, re, subprocess, threading
import xml.etree.ElementTree as ET
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from xml.dom import minidom
try:
    from ConfigParser import SafeConfigParser as ConfigParser
    from Cookie import SimpleCookie
    from StringIO import StringIO
    from urllib2 import Request
    from xml.etree.cElementTree import fromstring
except ImportError:
    from configparser import ConfigParser
    from http.cookies import SimpleCookie
    from io import StringIO
    from urllib.request import Request
    from xml.etree.ElementTree import fromstring

class Settings(ConfigParser):
    pass

class Base(Exception):
    pass

def after(value, *steps):
    for step in steps:
        getattr(value, step[0])(*step[1:])
    return value

def throw(problem):
    raise problem

def refuse(base=Exception, *args, **fields):
    problem = type("Refused", (base,), {"__module__": __name__})(*args)
    vars(problem).update(fields)
    raise problem

def adder(n):
    return lambda m: n + m

def run(source):
    return eval(source)
"""
PHP = """<?php
class Base extends Exception {}
class Refused extends Exception { public $limit; function at($n) { $this->limit = $n; return $this; } }
class Late extends %s {}
function xml($text) { $document = new DOMDocument; $document->loadXML($text); return $document; }
function run($source) { return eval($source); }
"""
OPERATION = """
[operations.run]
call = "lib.{}:run"
legacy.args = ["old"]
modern.args = ["new"]
inputs = {{ old.type = "string", new.type = "string" }}
"""
OPTIONS = "('add_section', 's'), ('set', 's', 'k', '@')"


@pytest.fixture(scope="module")
def python(tmp_path_factory, any_sandbox):
    files, folder = {"legacy/lib.py": PYTHON, "modern/lib.py": PYTHON}, tmp_path_factory.mktemp("python")
    with judged(folder, any_sandbox, "python2.7", "python3.12", OPERATION.format("py"), files) as both:
        yield both


@pytest.fixture(scope="module")
def php(tmp_path_factory, any_sandbox):
    files = {"legacy/lib.php": PHP % "Base", "modern/lib.php": PHP % "Exception"}
    with judged(
        tmp_path_factory.mktemp("php"), any_sandbox, "php5.2", "php7.4", OPERATION.format("php"), files
    ) as both:
        yield both


def only_a_change_differs(sides, source, path):
    old, new = source.replace("@", "2"), source.replace("@", "3")
    assert sides.differences("run", old=old, new=old) == []
    assert path in sides.differences("run", old=old, new=new)


@pytest.mark.parametrize(
    ("source", "path"),
    [
        ("ET.Element('a', id='@')", "result.attrib.id"),
        ("ET.ElementTree(fromstring('<a><b/>@</a>'))", "result.root.children[0].tail"),
        ('minidom.parseString(\'<a z="1" b="@">x</a>\')', "result.childNodes[0].attributes.b"),
        ("MIMEText('@')", "result.body"),
        ("after(MIMEMultipart(), ('attach', MIMEText('@', 'plain', 'utf-8')), ('as_string',))", "result.parts[0].body"),
        (f"after(ConfigParser(), {OPTIONS})", "result.sections.s.k"),
        (f"after(Settings(), {OPTIONS})", "result.sections.s.k"),
        ("re.search('a(.)', 'xa@')", "result.groups[1]"),
        ("SimpleCookie('a=1; Path=/@')", "result.a.path"),
        ("Request('http://shop.example/', b'n=@')", "result.data"),
        ("functools.partial(operator.add, @)", "result.args[0]"),
        ("hashlib.md5(b'@')", "result.hexdigest"),
        ("after(StringIO(), ('write', '@'))", "result.content"),
        ("refuse(code=@)", "error.code"),
        ("refuse(Exception, 'E@', code='E@')", "error.code"),
        ("throw(IOError(@, 'gone'))", "error.errno"),
        ("throw(ValueError('too large', @))", 'error["args[1]"]'),
        ("throw(subprocess.CalledProcessError(@, 'job'))", "error.returncode"),
    ],
)
def test_python_is_compared_by_what_a_caller_sees(python, source, path):
    only_a_change_differs(python, source, path)


@pytest.mark.parametrize(
    ("source", "path"),
    [
        ("return xml('<a z=\"1\">@</a>');", "result.childNodes[0].childNodes[0].nodeValue"),
        ("return simplexml_load_string('<a><b id=\"@\">x</b></a>');", "result.asXML"),
        ("throw new Exception('no', @);", "error.code"),
        ("throw new RuntimeException('no', @);", "error.code"),
        ("$e = new Refused('no'); throw $e->at(@);", "error.limit"),
    ],
)
def test_php_is_compared_by_what_a_caller_sees(php, source, path):
    only_a_change_differs(php, source, path)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("refuse(Base)", "refuse()", ["error.__bases__"]),
        ("refuse(ValueError)", "refuse()", ["error.__bases__"]),
        ("refuse(code=1)", "refuse()", ["error.code"]),
        ("refuse()", "refuse(Base, code=1)", []),
        ("refuse(StandardError)", "refuse()", []),
        ("refuse(IOError, 2, 'gone')", "refuse(OSError, 2, 'lost')", []),
        ("refuse(message='no', reason='too low')", "refuse(reason='not enough')", []),
        ("refuse(Exception, 'too low', value='too low')", "refuse(Exception, 'too small', value='too small')", []),
        ("refuse(cause=IOError())", "refuse()", []),
        ("re.compile('(')", "re.compile('(')", []),
        ("ET.fromstring('<')", "ET.fromstring('<')", []),
        ("b'\\xff'.decode('utf-8')", "b'\\xff'.decode('utf-8')", []),
    ],
)
def test_an_error_keeps_its_bases_and_fields_but_not_its_words(python, old, new, expected):
    assert python.differences("run", old=old, new=new) == expected


def test_a_php_error_keeps_its_bases(php):
    assert php.differences("run", old="throw new Late;", new="throw new Late;") == ["error.__bases__"]


@pytest.mark.parametrize("source", ["threading.Lock()", "adder(1)", "operator.itemgetter(1)"])
def test_an_object_that_cannot_be_read_is_counted(python, source):
    assert python.hidden("run", old=f"[{source}]", new=f"[{source}]") == {"library-object"}
    assert python.hidden("run", old=source, new=source) == {"unread-result"}


def test_a_php_object_that_cannot_be_read_is_counted(php):
    source = "return new XMLWriter;"
    assert php.hidden("run", old=source, new=source) == {"unread-result"}


def test_a_run_whose_result_cannot_be_read_does_not_pass(bundle):
    operation = 'call = "lib.py:adder"\ninputs.n = { type = "integer", minimum = 0, maximum = 1 }'
    code = "def adder(n):\n    return lambda m: n + m\n"
    bundle.write({"modernize.toml": manifest(operation), "legacy/lib.py": code, "modern/lib.py": code})
    bundle.verify("--cases", "2").refuses("result-unread", code=3)
