"""What a caller of PHP can observe, from PHP 5.2 to PHP 7."""

import pytest
from comparing.judged import judged

LEGACY = """<?php
class Shop_Line { var $n = 1; }
class Refused { var $n = 1; }
class Span { private $seconds = 60; }
class Till {
    var $total = 0;
    var $stream;
    function act($code, &$notes) { $this->stream = fopen('php://memory', 'r'); return eval($code); }
}
"""
MODERN = """<?php
namespace Shop { class Line { public $n = 1; } class Overdrawn extends \\RuntimeException {} }
namespace {
    class Approved { public $n = 1; }
    class Span { private $length = 60; private $cache = null; }
    class Refusal extends Exception {}
    class_alias('Refusal', 'OldRefusal');
    class Register {
        private $total = 0;
        private $stream;
        function act($code, &$notes) { $this->stream = new SplTempFileObject(); return eval($code); }
    }
}
"""
OPERATIONS = """
[operations.act]
legacy = { call = "lib.php:Till::act", args = ["old", "[]"] }
modern = { call = "lib.php:Register::act", args = ["new", "[]"] }
inputs = { old.type = "string", new.type = "string" }
"""


@pytest.fixture(scope="module")
def sides(tmp_path_factory, any_sandbox):
    files = {"legacy/lib.php": LEGACY + "class OldRefusal extends Exception {}", "modern/lib.php": MODERN}
    with judged(tmp_path_factory.mktemp("php"), any_sandbox, "php5.2", "php7.4", OPERATIONS, files) as both:
        yield both


THROW = "throw new Exception('no');"
NESTED = "$a = {}; for ($n = 0; $n < 60; $n++) $a = array($a); return $a;"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("return new Refused;", "return new Approved;", ["result.__class__"]),
        ("return new Refused;", "return ['n' => 1];", ["result.__class__"]),
        ("return new Shop_Line;", "return new Shop\\Line;", []),
        ("return new Span;", "return new Span;", []),
        ("return $this;", "return $this;", []),
        ("$this->total += 5;", "$this->total -= 5;", ["self.total"]),
        ("$this->total = 5; exit;", "exit;", ["self.total"]),
        (f"$notes[] = 1; {THROW}", THROW, ["args[1][0]"]),
        (THROW, "throw new Shop\\Overdrawn('other words');", []),
        ("throw new OldRefusal;", "throw new Refusal;", []),
        ("throw new RuntimeException;", THROW, ["error"]),
        ("trigger_error('no', E_USER_ERROR);", "misspelled();", ["error"]),
        ("trigger_error('no', E_USER_ERROR);", "intdiv(1, 0);", ["error"]),
        ("misspelled();", "misspelled();", []),
        (NESTED.format(1), NESTED.format(2), ["result" + "[0]" * 60]),
    ],
)
def test_objects_errors_and_state(sides, old, new, expected):
    assert sides.differences("act", old=old, new=new) == expected
