"""examples/cakephp-blog, and what it takes of the rules and the sandbox."""

import json
import os
import shutil
import tomllib
from collections import Counter

import pytest
from support import ROOT, manifest

from modernize.formats.entries import Entry
from modernize.languages.php.written_paths import written_paths
from modernize.oracles.documents import document_comparison
from modernize.oracles.html.used_ids import ids_used_by_both

BLOG = ROOT / "examples/cakephp-blog"
FAULTS = {fault["name"]: fault for fault in tomllib.loads((BLOG / "faults.toml").read_text())["fault"]}
FRAMEWORKS = {"legacy/cake": "CAKEPHP12", "modern/vendor": "CAKEPHP4_VENDOR"}


def test_each_fault_is_one_edit():
    assert [(BLOG / "modern" / each["file"]).read_text().count(each["old"]) for each in FAULTS.values()] == [1] * 5


@pytest.mark.skipif(not os.environ.keys() >= {*FRAMEWORKS.values()}, reason="CAKEPHP12 and CAKEPHP4_VENDOR are not set")
def test_a_post_is_edited_alike_until_a_field_is_misnamed(docker_bundle, example):
    blog, fault = example("cakephp-blog", docker_bundle), FAULTS["published-box-misnamed"]
    for folder, name in FRAMEWORKS.items():
        shutil.copytree(os.environ[name], blog.folder / folder, dirs_exist_ok=True)
    run = blog.replay(json.loads(fault["witness"]))
    assert run.code == 0 and "The post has been saved." in json.dumps(run.replay), run.output
    run = blog.edit(f"modern/{fault['file']}", fault["old"], fault["new"]).replay(json.loads(fault["witness"]))
    assert run.code == 1 and "db.posts[5].published" in run.output, run.output


def test_a_generated_id_counts_while_a_script_file_of_each_side_looks_for_it(tmp_path):
    scripts = {
        "old/js/site.js": "$('#PostTitle'); $('#PostBody');",
        "new/js/site.js": "getElementById('PostTitle'); $('#body');",
        "new/vendor/other.js": "$('#PostBody');",
    }
    for name, text in scripts.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    used = ids_used_by_both(tmp_path / "old", tmp_path / "new")
    compare = document_comparison(("cakephp1.2", "cakephp4"), {}, used_ids=used)

    def differs(name, new_id):
        old = f'<input name="data[Post][{name}]" id="Post{name.title()}">'
        return bool(list(compare(("body",), old, f'<input name="{name}" id="{new_id}">', Counter())))

    assert differs("title", "title")
    assert not differs("title", "PostTitle")
    assert not differs("body", "body")


@pytest.mark.parametrize(
    ("select", "differs"),
    [
        ("<select><option {}>a<option>b</select>", False),
        ("<select><option>a<option {}>b</select>", True),
        ("<select multiple><option {}>a<option>b</select>", True),
        ("<select><option disabled {}>a<option>b</select>", True),
    ],
)
def test_selected_counts_unless_the_browser_picks_that_option_anyway(select, differs):
    compare = document_comparison(("cakephp1.2", "cakephp4"), {})
    assert bool(list(compare(("body",), select.format(""), select.format("selected"), Counter()))) == differs


def test_a_folder_that_the_port_adds_to_its_paths_is_writable():
    files = {
        "config/paths.php": b"<?php define('TMP', ROOT . '/tmp/'); define('SCANS', WWW_ROOT . 'scans' . DS);",
        "src/Scans.php": b"<?php $upload->moveTo(SCANS . $name);",
    }
    entries = {name: Entry(content) for name, content in files.items()}
    assert written_paths(entries, list(files), "webroot", ".") == {"webroot/scans": True}


def test_the_embedded_php_lists_a_folder_with_its_dots(bundle):
    script = "<?php touch('a'); echo implode(' ', scandir('.'));"
    text = manifest('program = "p.php"', legacy="php5.2", modern="php7.4")
    legacy, modern = bundle.write({"modernize.toml": text, "legacy/p.php": script, "modern/p.php": script}).traces("op")
    assert legacy["stdout"] == modern["stdout"] == ". .. a"
