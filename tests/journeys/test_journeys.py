"""Journeys on examples/php-journey, with faults planted in its port."""

import json
import shutil
import subprocess
import sys

import pytest
from support import modernize

SIGN_IN = [
    {"offer": "link", "label": "Sign in"},
    {"offer": "button", "label": "Enter", "fields": {"Name": "clerk", "Password": "secret"}},
]


@pytest.fixture
def board(bundle, example):
    """The old code runs on PHP 7.4 too, which starts far faster."""
    return example("php-journey", bundle).edit("modernize.toml", "php5.2", "php7.4")


@pytest.fixture
def guarded_board(board):
    """Both sides check a token."""
    shutil.copytree(board.folder / "modern", board.folder / "legacy", dirs_exist_ok=True)
    return board


def labels(finding):
    return [step["label"] for step in finding["case"]["steps"]]


def test_a_port_with_its_own_field_names_and_tokens_passes(bundle, example):
    [operation] = example("php-journey", bundle).verify("--cases", 150).passes()["operations"]
    assert operation["coverage"]["legacy"]["covered"] >= 32


@pytest.mark.parametrize(
    ("file", "old", "new", "last"),
    [
        ("place.php", "    <?= token() ?>\n", "", "Place it"),
        ("place.php", 'name="photo"', 'name="picture"', "Place it"),
        ("place.php", "<= 500", "< 500", "Place it"),
        ("advert.php", "DELETE FROM adverts WHERE id =", "DELETE FROM adverts WHERE id >=", "Remove"),
        ("index.php", "($page - 1) * PER_PAGE", "$page * $page - 1 ? 4 : 0", "Older"),
    ],
)
def test_a_fault_behind_a_form_is_found_in_few_steps(board, file, old, new, last):
    finding = board.edit(f"modern/{file}", old, new).verify("--fail-fast", "--cases", 500).finding
    assert labels(finding)[-1] == last
    assert len(labels(finding)) <= 5
    assert board.replay(finding["case"]).code == 1


def test_a_difference_in_the_layout_is_one_finding_and_hides_no_other(board):
    board.edit("modern/common.php", '<div id="menu">', '<div id="menu">Welcome. ')
    board.edit("modern/advert.php", "nl2br(h($advert['details']))", "nl2br($advert['details'])")
    layout, behind = sorted(board.verify("--cases", 150).findings, key=lambda each: len(labels(each)))
    assert labels(layout) == []
    assert "Place it" in labels(behind)
    assert not any("menu" in each["path"] for each in behind["differences"])


def test_two_crashes_behind_a_difference_in_the_layout_are_two_findings(board):
    board.edit("modern/common.php", '<div id="menu">', '<div id="menu">Welcome. ')
    for page in ("login", "advert"):
        board.edit(f"modern/{page}.php", "<?php\n", f"<?php no_{page}();\n")
    crashes = [each["crash"] for each in board.verify("--cases", 30).findings]
    assert {each["file"] for each in crashes if each} == {"login.php", "advert.php"}


def test_an_offer_that_the_port_lacks_differs_even_where_pages_are_ignored(board):
    board.edit("modernize.toml", 'start = "/"', 'start = "/"\ncompare.ignore = ["body"]')
    board.edit("modern/common.php", ' <a href="/login.php?out=1">Sign out</a>', "")
    [difference] = board.verify("--fail-fast").finding["differences"]
    assert difference["path"].startswith("offers")
    assert difference["legacy"] == 'link "Sign out"'


def test_a_saved_step_that_neither_side_offers_is_not_a_pass(board):
    case = {"journey": "board", "steps": [*SIGN_IN, {"offer": "link", "label": "Place one"}]}
    board.replay(case).refuses('does not offer link "Place one"', code=3)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('start = "/"', "", "nothing says where the journey starts"),
        ('start = "/"', 'start = "http://example.com/"', "is not a path on the site"),
        ("[journeys.board]", '[operations.board]\nhttp = "GET /"\n[journeys.board]', "Rename one"),
    ],
)
def test_a_wrong_journey_is_refused_with_its_mend(board, old, new, said):
    board.edit("modernize.toml", old, new).verify().refuses(said)


def test_an_exported_suite_passes_the_port_and_fails_a_form_without_its_token(board):
    code, output = modernize("export", board.folder, "--cases", 30, "--sandbox", board.sandbox)
    assert code == 0, output
    run_suite = [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", board.folder / "exported_tests"]
    assert subprocess.run(run_suite, capture_output=True).returncode == 0
    board.edit("modern/login.php", "    <?= token() ?>\n", "")
    assert "status" in subprocess.run(run_suite, capture_output=True, text=True).stdout


def test_a_baseline_knows_the_layout_and_not_a_new_fault_behind_it(board):
    board.edit("modern/common.php", '<div id="menu">', '<div id="menu">Welcome. ')
    baseline = board.folder.parent / "baseline.json"
    baseline.write_text(json.dumps(board.verify("--cases", 30).report))
    board.edit("modernize.toml", "[database]", "[gate]\nmin_coverage = 0\n[database]")
    board.verify("--cases", 30, "--baseline", baseline).passes()
    board.edit("modern/login.php", "<label>Name", "<label>Your name")
    findings = board.verify("--cases", 30, "--baseline", baseline, "--fail-fast").findings
    assert [labels(each) for each in findings if not each["is_known"]] == [["Sign in"]]


def test_an_ignored_offer_may_be_lost_and_one_outside_only_may_not(board):
    board.edit("modern/common.php", ' <a href="/login.php?out=1">Sign out</a>', "")
    case = {"journey": "board", "steps": [*SIGN_IN, {"offer": "link", "label": "Sign out"}, SIGN_IN[0]]}
    board.edit("modernize.toml", 'start = "/"', 'start = "/"\ncompare.ignore = "#menu"')
    assert board.replay(case).code == 0
    run = board.edit("modernize.toml", 'ignore = "#menu"', 'only = "h1"').replay(case)
    assert run.code == 1
    assert "offers" in run.output


def test_a_page_that_goes_on_after_its_redirect_shows_to_a_stranger(board):
    guard = "if (!isset($_SESSION['member'])) { header('Location: %s'); %s }\n"
    board.edit("legacy/place.php", "$problem = '';\n", guard % ("/login.php", "exit;") + "$problem = '';\n")
    board.edit("modern/place.php", "function problem", guard % ("login.php", "") + "function problem")
    finding = board.verify("--fail-fast", "--cases", 100).finding
    assert finding["case"]["steps"] == [{"offer": "bookmark", "label": "/place.php"}]
    assert [each["path"] for each in finding["differences"]] == ["redirects[0].text"]


def test_what_no_step_can_try_is_compared_as_served(bundle):
    page = '<a href="%s">More</a><form action="https://pay.example/"><input type="hidden" name="sum" value="%s"></form>'
    sides = {"legacy/index.php": page % ("more.php", 10), "modern/index.php": page % ("./more.php", 1000)}
    runtimes = "".join(f'[{side}]\nruntime = "php7.4"\n' for side in ("legacy", "modern"))
    bundle.write({**sides, "modernize.toml": f'{runtimes}[journeys.site]\nstart = "/"'})
    [difference] = bundle.replay({"journey": "site", "steps": []}).replay["differences"]
    assert (difference["legacy"], difference["modern"]) == ("10", "1000")


def test_an_upload_limit_and_the_content_of_a_style_sheet_count(bundle):
    page = '<link rel="stylesheet" href="/a.css"><form><input type="hidden" name="MAX_FILE_SIZE" value="%s"></form>'
    runtimes = "".join(f'[{side}]\nruntime = "php7.4"\n' for side in ("legacy", "modern"))
    bundle.write({"legacy/index.php": page % 2000000, "legacy/a.css": "p { color: red }"})
    bundle.write({"modern/index.php": page % 20000, "modern/a.css": "p { }"})
    bundle.write({"modernize.toml": f'{runtimes}[journeys.site]\nstart = "/"'})
    replayed = bundle.replay({"journey": "site", "steps": [{"offer": "stylesheet", "label": "a.css"}]}).replay
    assert [(each["step"], each["modern"].strip()) for each in replayed["differences"]] == [(1, "20000"), (2, "p { }")]


@pytest.mark.parametrize(
    ("new", "forgery"),
    [("false", "missing"), ("posted('token') === ''", "wrong")],
)
def test_a_handler_that_no_longer_checks_its_token_differs(guarded_board, new, forgery):
    guarded_board.edit("modern/common.php", "!hash_equals($_SESSION['token'], posted('token'))", new)
    finding = guarded_board.verify("--fail-fast", "--cases", 100).finding
    assert finding["case"]["steps"][-1]["fields"]["(token)"] == forgery


def test_a_port_may_check_a_token_that_the_old_code_only_served(guarded_board):
    guarded_board.edit("legacy/common.php", "== 'POST' &&", "== 'never' &&")
    forged = {**SIGN_IN[1], "fields": {**SIGN_IN[1]["fields"], "(token)": "wrong"}}
    assert guarded_board.replay({"journey": "board", "steps": [SIGN_IN[0], forged]}).code == 0


def test_a_browser_can_spoil_a_token_too(guarded_board):
    guarded_board.edit("modernize.toml", 'start = "/"', 'start = "/"\nbrowser = true')
    guarded_board.edit("modern/common.php", "== 'POST' &&", "== 'never' &&")
    forged = {**SIGN_IN[1], "fields": {**SIGN_IN[1]["fields"], "(token)": "wrong"}}
    assert guarded_board.replay({"journey": "board", "steps": [SIGN_IN[0], forged]}).code == 1


def test_a_header_that_a_redirect_loses_differs(board):
    board.edit("legacy/login.php", "<?php", "<?php if ($_POST) header('X-Signed-In: yes');")
    replayed = board.replay({"journey": "board", "steps": SIGN_IN})
    assert replayed.code == 1
    assert "x-signed-in" in replayed.output


def test_a_value_for_no_field_is_pointed_out(board):
    board.edit("modernize.toml", "values = { ", 'values = { nickname = "al", ')
    warnings = board.verify("--cases", 30).report["warnings"]
    assert ["`nickname`" in each["message"] for each in warnings if each["name"] == "unused-value"] == [True]
