"""Which files take probes, and what each operation can reach. Nothing is run."""

import pytest
from support import Bundle, manifest

from modernize.formats.bundle import Bundle as OpenedBundle
from modernize.sandboxes.side import Side

INPUTS = 'inputs = { n = { type = "integer" } }'
CAKE = 'runtime = "php5.2"\nframework = "cakephp1.2"'


@pytest.fixture
def probed(tmp_path):
    def build(binding, files, side="php5.2"):
        sources = {f"{root}/{name}": f"<?php {code}" for root in ("legacy", "modern") for name, code in files.items()}
        Bundle(tmp_path, None).write(
            sources | {"modernize.toml": manifest(f"{binding}\n{INPUTS}", legacy=side, modern=side)}
        )
        opened = OpenedBundle(tmp_path)
        runtime = Side(opened, "legacy", list(opened.operations.values())).runtime
        runtime.dependencies = lambda workshop: []
        runtime.build(None)
        return runtime.probed()

    return build


def starts(probed):
    reached = (probed.map.branches[branch] for branch in probed.map.reachable["op"])
    return {branch.condition.removeprefix("function ") for branch in reached if branch.kind == "entry"}


def test_a_page_reaches_what_it_includes_and_calls(probed):
    files = {
        "a.php": "require dirname(__FILE__) . '/inc/lib.inc'; $c = new Cart; $c->total(); usort($x, 'order'); head();"
        "function head() {}",
        "b.php": "function head() {} function order_b() {}",
        "inc/lib.inc": "function order() {} function unused() {} class Base { function total() {} }"
        "class Cart extends Base { function __construct() {} function clear() {} } class Tax { function rate() {} }",
    }
    assert starts(probed('http = "GET /a.php"', files)) == {
        "a.php",
        "inc/lib.inc",
        "head",
        "order",
        "total",
        "__construct",
    }


def test_computed_names_reach_what_the_strings_suggest(probed):
    files = {
        "a.php": 'function show($name) { include "parts/$name.phtml"; } show("day"); $f = "on_" . $n; $f();'
        "function on_save() {} function other() {}",
        "parts/day.phtml": "echo 1;",
        "parts/week.phtml": "echo 7;",
    }
    assert starts(probed('program = "a.php"', files)) == {"a.php", "show", "parts/day.phtml", "on_save"}


def test_a_front_controller_reaches_every_class_but_no_other_page(probed):
    files = {"index.php": "route();", "src/Orders.php": "class Orders { function show() {} }", "cron.php": "echo 1;"}
    assert starts(probed('http = "GET /orders/{{ n }}"', files)) == {"index.php", "src/Orders.php", "show"}


def test_a_view_reaches_its_elements_and_helpers(probed):
    files = {
        "cake/bootstrap.php": "function boot() {}",
        "app/views/posts/list.ctp": "echo $this->element('row'), $money->show(1);",
        "app/views/posts/row.ctp": "echo 1;",
        "app/views/elements/row.ctp": "echo 2;",
        "app/views/elements/menu.ctp": "echo 3;",
        "app/views/helpers/money.php": "class MoneyHelper { function show() {} function words() {} }",
    }
    assert starts(probed('view = "posts/list"', files, CAKE)) == {
        "app/views/posts/list.ctp",
        "app/views/elements/row.ctp",
        "app/views/helpers/money.php",
        "show",
    }


def test_vendored_and_unreadable_files_stay_as_they_are(probed):
    files = {"a.php": "echo 1;", "vendor/b.php": "if ($x) echo 2;", "broken.php": "\nif ($x; echo 3;"}
    built = probed('program = "a.php"', files)
    assert built.map.left_out == ["broken.php has no probes: at line 2, `;` is not expected."]
    assert {branch.file for branch in built.map.branches} == {"a.php"}
    for name in ("vendor/b.php", "broken.php"):
        assert (built.trees[-1].folder / name).read_text() == f"<?php {files[name]}"


@pytest.mark.parametrize(
    ("code", "arms"),
    [
        ("while (true) { break; }", []),
        ("foreach (range(1, $n) as $x) echo $x;", ["entered"]),
        ("foreach ([...$a] as $x) echo $x;", ["entered", "not entered"]),
        ("$a[] = 1; $b = 2; { $a[] = 2; } foreach ($a as $x) echo $x;", ["entered"]),
        ("$a = array(1); array_pop($a); foreach ($a as $x) echo $x;", ["entered", "not entered"]),
        ("if (!$a) { echo 0; return; } echo 1; foreach ($a as $x) echo $x;", ["true", "false", "entered"]),
        ("if (empty($a)) exit; foreach ($a as $x) echo $x;", ["true", "false", "entered"]),
        ("if (!count($a)) die('none'); foreach ($a as $x) echo $x;", ["true", "false", "entered"]),
        ("if ($a) return; foreach ($a as $x) echo $x;", ["true", "false", "entered", "not entered"]),
        ("if (!$a) echo 0; foreach ($a as $x) echo $x;", ["true", "false", "entered", "not entered"]),
        ("if (!$a) return; array_pop($a); foreach ($a as $x) echo $x;", ["true", "false", "entered", "not entered"]),
        ("if ($n) $a[] = 1; foreach ($a as $x) echo $x;", ["true", "false", "entered", "not entered"]),
    ],
)
def test_a_way_that_plainly_cannot_be_taken_is_no_branch(probed, code, arms):
    assert [branch.arm for branch in probed('program = "a.php"', {"a.php": code}).map.branches[1:]] == arms
