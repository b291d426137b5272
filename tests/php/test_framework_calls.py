"""Calls that start CakePHP, and dates as its ORM gives them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from modernize.formats.orm_values import ORM_FUNCTIONS

FRAMEWORKS = {"legacy/cake": "CAKEPHP12", "modern/vendor": "CAKEPHP4_VENDOR"}
OPERATIONS = """
[workflows.calls]
operations = ["keep", "link", "greet", "when"]
[operations.keep]
legacy.call = "app/models/note.php:Note::keep"
modern.call = "src/Model/Table/NotesTable.php:App\\\\Model\\\\Table\\\\NotesTable::keep"
[operations.link]
legacy.call = "app/views/helpers/day.php:DayHelper::link"
modern.call = "src/View/Helper/DayHelper.php:App\\\\View\\\\Helper\\\\DayHelper::link"
args = ["date('2009-02-13')"]
[operations.greet]
legacy.call = "app/controllers/components/greeter.php:GreeterComponent::greet"
modern.call = "src/Controller/Component/GreeterComponent.php:App\\\\Controller\\\\Component\\\\GreeterComponent::greet"
[operations.when]
legacy.view = "notes/when"
modern.view = "Notes/when"
variables = "{'at': datetime('2009-02-13', '23:31'), 'none': date(None)}"
"""
FILES = {
    "legacy/app/views/helpers/day.php": """<?php class DayHelper extends AppHelper { var $helpers = array('Html');
        function link($day) { return $this->Html->link(date('j M', strtotime($day)), '/notes'); } }""",
    "modern/src/View/Helper/DayHelper.php": r"""<?php namespace App\View\Helper;
        class DayHelper extends \Cake\View\Helper { protected $helpers = ['Html'];
        function link(\Cake\I18n\FrozenDate $day) { return $this->Html->link($day->format('j M'), '/notes'); } }""",
    "legacy/app/controllers/components/greeter.php": """<?php class GreeterComponent extends Object {
        function initialize(&$controller) { $this->word = 'Hello'; } function greet() { return $this->word; } }""",
    "modern/src/Controller/Component/GreeterComponent.php": r"""<?php namespace App\Controller\Component;
        class GreeterComponent extends \Cake\Controller\Component {
        function initialize(array $config): void { $this->word = 'Hello'; } function greet() { return $this->word; } }""",
    "legacy/app/views/notes/when.ctp": "<?php echo $at, $none; ?>",
    "modern/templates/Notes/when.php": "<?= $at->i18nFormat('yyyy-MM-dd HH:mm:ss'), $none ?>",
}
OLD_KEEP = """function keep() { $this->save(array('title' => 'a', 'stars' => 2));
    return current($this->find('first', array('fields' => 'title'))); }"""
NEW_KEEP = """function keep() { $this->save($this->newEntity(['title' => 'a', 'stars' => 2]));
    return $this->find()->select('title')->first(); }"""


def test_models_helpers_and_components_are_made_by_each_framework(docker_bundle, example):
    if not all(name in os.environ for name in FRAMEWORKS.values()):
        pytest.skip("CAKEPHP12 and CAKEPHP4_VENDOR are not set")
    folder = example("cakephp-notes", docker_bundle).write(FILES).folder
    for place, name in FRAMEWORKS.items():
        shutil.copytree(os.environ[name], folder / place, dirs_exist_ok=True)
    for file, method in (("legacy/app/models/note.php", OLD_KEEP), ("modern/src/Model/Table/NotesTable.php", NEW_KEEP)):
        (folder / file).write_text((folder / file).read_text().rpartition("}")[0] + method + "}")
    docker_bundle.write(
        {"modernize.toml": (folder / "modernize.toml").read_text().split("[operations")[0] + OPERATIONS}
    )
    run = docker_bundle.replay(
        {"workflow": "calls", "steps": [{"operation": n} for n in ("keep", "link", "greet", "when")]}
    )
    assert run.code == 0, run.output
    keep, link, greet, when = (step["modern"] for step in run.replay["steps"])
    assert (keep["result"], len(keep["db"]["notes"])) == ({"title": "a"}, 1)
    assert (link["result"], greet["result"]) == ('<a href="/notes">13 Feb</a>', "Hello")
    assert when["body"] == "2009-02-13 23:31:00"


def test_a_helper_of_cakephp_2_has_its_own_helpers(docker_bundle):
    folder = shutil.copytree(Path(__file__).parent / "cakephp2", docker_bundle.folder)
    build = ["docker", "build", "--quiet", "--network", "host", "--tag", "modernize-test-cakephp2", str(folder)]
    subprocess.run(build, check=True, capture_output=True)
    helper = """<?php class DayHelper extends AppHelper { public $helpers = array('Html');
        function link($day) { return $this->Html->link($day, '/days'); } }"""
    operation = """[operations.link]\ncall = "app/View/Helper/DayHelper.php:DayHelper::link"\nargs = ["date(0)"]\n"""
    text = f"{(folder / 'modernize.toml').read_text()}\n{operation}"
    docker_bundle.write({"modernize.toml": text, "legacy/app/View/Helper/DayHelper.php": helper})
    shutil.copytree(folder / "legacy", folder / "modern")
    assert docker_bundle.traces("link")[0]["result"] == '<a href="/days">1970-01-01</a>'


def test_a_moment_is_a_text_a_day_with_a_time_or_seconds():
    moment = ORM_FUNCTIONS["datetime"]
    assert moment("2009-02-13T23:31:30") == moment("2009-02-13", 84690) == moment(1234567890)
    assert moment(1234567890) == {"@datetime": "2009-02-13 23:31:30"}
    with pytest.raises(ValueError, match="takes a date"):
        moment("soon")
