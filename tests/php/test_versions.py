"""Which PHP a side is given. Each sample of PHP 5.2 is also read by the real one, and each later one is refused by it."""

import json
import subprocess
import sys

import pytest
from php.programs import run_php

from modernize.formats.entries import Entry
from modernize.languages.code import Root
from modernize.languages.php.interfaces.versions import doubt_about_php, php_keys

OLDEST = [
    "if ($y->match($x)) { return array(1 => 2); }",
    "function match($a) { return $a; } echo match(1); match(2);",
    "function fn($a) { return $a; } echo $b ? fn(1) : fn(2); $c = array(fn(1) => 2);",
    "class Enum { function fn() {} function readonly() {} } enum(1); A::match(1); $a->fn(2);",
    "function yield($a) {} function finally() {} class Trait {} yield(1); finally(); new Trait; echo namespace;",
    "$a->class = $a->list . $a->print;",
    "$gr\xf6\xdfe = gr\xfc\xdfe(0X1F, 09, 1E3, .5);",
    "echo 'a ?? b', \"fn($x) => [1] $a->_b ${c} {$d->{'e'}}\"; // $a <=> $b %> [1]",
    "#[not an attribute\n$a = 1;",
    "?><% a ?? b %><script>x = [a => b]</script><? if ($a): ?>b<?= $a, 1 ?><? elseif ($b): else: endif ?>",
    "switch ($a): ?>\n<?php case 1 ?>x<?php break; ?><?php default: endswitch;",
    "foreach ($a as $k => &$v): while (0): endwhile; for (;;): endfor; endforeach; declare(ticks=1): enddeclare;",
    "$a = <<<END\n$b[0] ?? {$c['d']}\n END\nEND;\n$e = `ls $f`;",
    "class A { var $a = \"b$\", $c = -1; const D = 'e'; static function &f(array $g = array(), B &$h = null) {} }",
    "$a =& new B; f(&$a); echo $a{0}, $$b, ${'c'}; list(, $d) = $e; global $$f; $a[0](); new $a->b; @list($a) = 1;",
    "if (!function_exists('str_contains')) { function str_contains($a, $b) {} } str_contains('a', 'b');",
    "$a = 1;\r$b = 2; // c\r$d = 3; __halt_compiler(); $a ?? \x00",
    "",
]
LATE_5 = [
    "namespace A; use B\\C as D; use function E\\f;",
    "$f = static function ($a) use (&$b) {};",
    "echo $a ?: 1;",
    "function f($a = [1]) {}",
    "class A { public $b = [1]; }",
    "trait A { use B, C { B::d insteadof C; } }",
    "function f() { $a = (yield $b => $c); yield; }",
    "try {} catch (A $b) {} finally {}",
    "a: goto a;",
    "echo 2 ** 3; $a **= 2;",
    "function f(...$a) { g(...$a); }",
    "const A = 1 + 2; function f($a = A * 2) { static $b = A ? 1 : 2; }",
    "echo f()[0], 'ab'[1], array(1)[0], A[0];",
    "(new A)->b();",
    "class A { function b() { return new static; } }",
    "echo A::class;",
    "echo $a::B;",
    "$a = <<<'END'\nb\nEND;\n",
]
PHP_7 = [
    "echo $a ?? 1;",
    "echo $a <=> 1;",
    "function f(): array {}",
    "function f(?A $a) {}",
    "$f = fn($a) => $a;",
    "$a = new class {};",
    "[$a, $b] = f();",
    "list('a' => $a) = f();",
    "try {} catch (A | B $c) {}",
    "class A { private const B = 1; }",
    "class A { public B $c; }",
    "class A { function list() {} }",
    "f(1,);",
    "f()();",
    "echo 1_000;",
    "use A\\{B, C};",
    "function f() { yield from g(); }",
    "$a = [...$b];",
    "$a = <<<END\n  b\n  END;\n",
]
PHP_8 = [
    "echo $a?->b;",
    "echo match ($a) { 1 => 2 };",
    "enum A { case B; }",
    "class A { function __construct(private $b) {} }",
    "class A { public readonly int $b; }",
    "function f(int|null $a) {}",
    "function f(): mixed {}",
    "f(a: 1);",
    "try {} catch (A) {}",
    "function f(#[A] $b) {}",
]
BY_MEANING = [
    ("echo __DIR__;", "5.6"),
    ("echo lcfirst('A');", "5.6"),
    ("$a = new DateTime('now'); $a->diff($a);", "5.6"),
    ("function f(DateTime $a, $b) { return $a->getTimestamp(); }", "5.6"),
    ("echo json_encode($a, JSON_PRETTY_PRINT);", "5.6"),
    ("echo round($a, 2, $b);", "5.6"),
    ("echo strtotime('last day of next month');", "5.6"),
    ("new SplFixedArray(1);", "5.6"),
    ("mysql_query(round($a, 2)); pg_query($a->diff());", "5.2"),
    ("mysql_query(random_int(1, 2));", "5.6"),
    ("function f() { yield(1); }", "5.6"),
    ("function f(int $a) {}", "7"),
    ("declare(strict_types=1);", "7"),
    ("echo intdiv(1, 2);", "7"),
    ("echo function_exists('random_int') ? random_int(1, 2) : 1;", "5.2"),
    ("echo str_contains('a', 'b');", "8"),
    ("?><?xml version='1.0'?><a><?php echo 1 ?></a>", "5.2"),
    ("if (", "5.2"),
]
"""PHP 5.2's parser does not tell these."""


def side(*sources, name="legacy", composer=None):
    entries = {f"{at}.php": Entry(f"<?php {each}".encode("latin-1")) for at, each in enumerate(sources)}
    files = list(entries)
    if composer is not None:
        entries["composer.json"] = Entry(json.dumps(composer).encode())
    return Root(name, entries, files, files, tools=None)


def version(root):
    return php_keys(root)["runtime"].removeprefix("php").replace("7.4", "7")


GROUPS = {"5.2": OLDEST, "5.6": LATE_5, "7": PHP_7, "8": PHP_8}


@pytest.mark.parametrize(("source", "expected"), [*((s, v) for v, each in GROUPS.items() for s in each), *BY_MEANING])
def test_the_version_that_source_needs(source, expected):
    others = ["$a = [];"] if expected == "7" else []
    assert version(side(source, *others)) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("echo PHP_VERSION_ID >= 70000 ? intdiv(4, 2) : 2;", "5.2"),
        ("if (PHP_MAJOR_VERSION < 7) { echo 2; } else { echo intdiv(4, 2); }", "5.2"),
        ("version_compare(phpversion(), '8', '>=') && str_contains('a', 'b');", "5.2"),
        ("function f() { if (version_compare(PHP_VERSION, '7') < 0) { return 2; } return intdiv(4, 2); }", "5.2"),
        ("$new = PHP_VERSION_ID >= 70000; if ($new) echo intdiv(4, 2);", "5.2"),
        ("define('IS_7', PHP_VERSION_ID >= 70000); if (IS_7) echo intdiv(4, 2);", "5.2"),
        ("function is7() { return PHP_MAJOR_VERSION > 5; } if (is7()) echo intdiv(4, 2);", "5.2"),
        ("if (PHP_VERSION_ID >= 70000) { echo intdiv(4, 2); } echo intdiv(6, 2);", "7"),
        ("if (PHP_VERSION_ID < 70000) { exit(1); } echo intdiv(4, 2);", "7"),
        ("if (version_compare($a, $b) > 0) echo intdiv(4, 2);", "7"),
        ("try { echo $a instanceof Stringable, array_first($a); } catch (ValueError $b) {}", "5.2"),
    ],
)
def test_old_code_that_is_only_ready_for_a_newer_php_does_not_need_it(source, expected):
    assert version(side(source)) == expected


@pytest.mark.parametrize(
    "source",
    [
        "echo 0o17;",
        "class A implements \\Stringable {}",
        "echo $a instanceof Stringable;",
        "try {} catch (ValueError $a) {}",
        "use Random\\Randomizer; new Randomizer;",
        "echo array_is_list($a);",
        "echo json_validate($a);",
        "echo \\DateTime::createFromInterface($a);",
        "filter_var($a, FILTER_VALIDATE_BOOL);",
        "class A { function fdiv() { return fdiv(1, 0); } }",
        "$a = $b ?? throw new A;",
        "$a = strlen(...);",
        "echo $a::class;",
        "new ($a . 'B');",
        'echo "{$a?->b}";',
        "function f($a = 1, // b\n) {}",
        "function f($a = new A) {}",
        "function f(): never {}",
        "class A { function f(): static {} }",
        "class A { final const B = 1; }",
        "trait A { const B = 1; }",
        "\n#[Pure]\nfunction f() {}",
    ],
)
def test_a_port_that_needs_php_8(source):
    assert php_keys(side(source, name="modern")) == {"runtime": "php8"}


@pytest.mark.parametrize(
    "source",
    [
        "interface Stringable {} class A implements Stringable {}",
        "use Text\\Stringable; class A implements Stringable {}",
        "if ($a) throw new A; switch ($a) { case 1: throw new B; }",
        "function f(?int $a = null, $b = [1,]): ?A { echo static::class, $a->fiber, $a->fdiv(1,), 017; }",
        "echo defined('FILTER_VALIDATE_BOOL') ? FILTER_VALIDATE_BOOL : 258;",
    ],
)
def test_a_port_that_only_looks_like_php_8(source):
    assert php_keys(side(source, name="modern")) == {"runtime": "php7.4"}


@pytest.mark.parametrize(
    ("platform", "source", "expected"),
    [("8.1.2", "", "8"), ("7.4", "fdiv(1, 2);", "7"), ("5.6.40", "", "5.6"), (False, "", "7")],
)
def test_composers_platform_decides(platform, source, expected):
    composer = {"require": {"php": ">=7.1"}, "config": {"platform": {"php": platform}}}
    assert version(side(source, composer=composer)) == expected


def test_the_real_php_5_2_reads_just_the_oldest_samples(bundle):
    samples = [source for group in GROUPS.values() for source in group]
    script = """<?php
        function run() {
            for ($at = 0; $at < %d; $at++) {
                $code = str_replace('__halt_compiler();', '#', file_get_contents(dirname(__FILE__) . "/$at.txt"));
                $read[] = @eval("return true; if (0) { $code\\n?><?php }") === true;
            }
            return $read;
        }"""
    files = {f"{at}.txt": source.encode("latin-1") for at, source in enumerate(samples)}
    read = run_php(bundle, script % len(samples), files)
    assert [source for source, is_read in zip(samples, read, strict=True) if is_read] == OLDEST


@pytest.mark.parametrize(("other", "expected"), [("echo 1;", "7"), ("mysql_query([]);", "5.6")])
def test_old_code_with_one_line_that_is_not_php_5_is_doubted(other, expected):
    root = side(other, "\n\nf(1,);")
    assert version(root) == expected
    assert "line 3 of 1.php is not PHP 5" in doubt_about_php(root)


@pytest.mark.parametrize(
    ("wanted", "source", "expected", "is_doubted"),
    [
        (">=5.2", "", "5.2", False),
        ("^5.4 || ^7.0", "", "5.6", False),
        (">=7.0", "namespace A; $f = function () {};", "7", False),
        ("~5.3", "random_int(1, 2);", "5.6", False),
        (">=5.3 <7", "random_int(1, 2);", "5.6", False),
        ("5.3 - 5.6", "random_int(1, 2);", "5.6", False),
        ("~7.4.0", "str_contains('a', 'b');", "7", False),
        ("^7.4|^8.0", "str_contains('a', 'b');", "8", False),
        ("5.4.*", "", "5.6", True),
        (">=7.0,<7.2", "", "7", True),
        (["not", "text"], "", "5.2", False),
    ],
)
def test_no_php_is_newer_than_composer_allows(wanted, source, expected, is_doubted):
    root = side(source, composer={"require": {"php": wanted}})
    assert (version(root), bool(doubt_about_php(root))) == (expected, is_doubted)


@pytest.mark.parametrize(
    "source",
    [
        "f(" + "1," * 5_000 + "1);",
        "$a = " + "1 . " * 5_000 + "1;",
        "/* " * 100_000,
        "$a = '" + "b" * 1_000_000 + "';",
        "(" * 50_000,
        "}]) \x00\xff",
    ],
    ids=range(6),
)
def test_huge_or_broken_source_does_not_hide_what_another_file_needs(source):
    assert version(side(source, "f([])();")) == "7"


def test_phply_is_loaded_when_needed_and_writes_and_prints_nothing(tmp_path):
    script = """if True:
        import sys
        from modernize.languages.php.interfaces import versions
        assert "phply.phpparse" not in sys.modules and "ply" not in sys.modules
        written = []
        sys.addaudithook(lambda event, args: event == "open" and "w" in str(args[1]) and written.append(args[0]))
        parsed = versions.parse("<?php\\n$a ?? 1;", versions.DIALECTS["php5.2"])
        assert (versions.line_beyond_php5(parsed), written) == (2, [])
    """
    done = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
