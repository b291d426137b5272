"""`modernize verify` on whole PHP bundles."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from support import Bundle, modernize

FRAMEWORKS = {"legacy/cake": "CAKEPHP12", "modern/vendor": "CAKEPHP4_VENDOR"}
LIST = "modern/templates/Notes/index.php"

Example = Callable[[str, Bundle], Bundle]


@pytest.fixture
def library(bundle: Bundle, example: Example) -> Bundle:
    return example("php-library", bundle)


@pytest.fixture
def notes(docker_bundle: Bundle, example: Example) -> Bundle:
    if not all(name in os.environ for name in FRAMEWORKS.values()):
        pytest.skip("CAKEPHP12 and CAKEPHP4_VENDOR are not set")
    example("cakephp-notes", docker_bundle)
    for folder, name in FRAMEWORKS.items():
        shutil.copytree(os.environ[name], docker_bundle.folder / folder, dirs_exist_ok=True)
    return docker_bundle


def test_a_faithful_port_passes_and_its_own_warnings_are_listed(library: Bundle) -> None:
    library.edit("modern/src/Fines.php", "$pence = ", "$pence = (int) $unset + ")
    report = library.verify("--cases", "60").passes()
    assert "32-bit" in report["sides"]["legacy"]["notes"][0]
    assert any("Undefined variable: unset in src/Fines.php" in each["message"] for each in report["warnings"])


def test_lost_escaping_names_its_element(library: Bundle) -> None:
    library.edit(
        "modern/public/notice.php", "htmlspecialchars($_GET['name'], ENT_QUOTES, 'ISO-8859-1')", "$_GET['name']"
    )
    finding = library.verify("--operation", "notice", "--fail-fast").finding
    assert finding["category"] == "content"
    assert "h1" in finding["differences"][0]["path"]


def _cakephp_2(docker_bundle: Bundle) -> Path:
    folder: Path = shutil.copytree(Path(__file__).parent / "cakephp2", docker_bundle.folder)
    build = ["docker", "build", "--quiet", "--network", "host", "--tag", "modernize-test-cakephp2", str(folder)]
    subprocess.run(build, check=True, capture_output=True)
    shutil.copytree(folder / "legacy", folder / "modern")
    return folder


def test_cakephp_2_in_an_image_of_the_users_own(docker_bundle: Bundle) -> None:
    _cakephp_2(docker_bundle)
    docker_bundle.verify("--cases", "6").passes()
    # The name reaches the page only if the POST brought its tokens.
    finding = (
        docker_bundle.edit("modern/app/View/Guests/sign.ctp", "h(implode", "(implode").verify("--fail-fast").finding
    )
    assert finding["case"]["steps"][-1]["inputs"] == {"name": "<b>"}
    assert finding["differences"][0]["legacy"] == "<b>"


def test_a_guessed_journey_on_cakephp_2_reaches_a_page_with_no_link(docker_bundle: Bundle) -> None:
    folder = _cakephp_2(docker_bundle)
    for side in ("legacy", "modern"):
        # A second page, and settings that are checked in only as an example.
        controller = f"{side}/app/Controller/GuestsController.php"
        docker_bundle.edit(
            controller, "    public function sign", "    public function hours() {}\n    public function sign"
        )
        docker_bundle.write({f"{side}/app/View/Guests/hours.ctp": "<p>9 to 5</p>"})
        (folder / side / "app/Config/routes.php").rename(folder / side / "app/Config/routes.php.default")
    assert modernize("init", folder, "--force")[0] == 0
    manifest_file = folder / "modernize.toml"
    assert len(manifest_file.read_text().splitlines()) < 30
    image = 'framework = "cakephp2"\nimage = "modernize-test-cakephp2"'
    manifest_file.write_text(manifest_file.read_text().replace('framework = "cakephp2"', image))
    docker_bundle.edit("modern/app/View/Guests/sign.ctp", "h(implode", "(implode")
    steps = docker_bundle.verify("--fail-fast").finding["case"]["steps"]
    assert [step["label"] for step in steps] == ["/guests/sign", "Sign"]


def test_a_cakephp_application_passes_and_the_rules_are_counted(notes: Bundle) -> None:
    report = notes.verify("--cases", "25").passes()
    hidden = {use["value"]: use["cases"] for each in report["operations"] for use in each["hidden"]}
    assert all(hidden[rule] > 0 for rule in ("token-fields", "field-names", "generated-ids", "cookie-names"))


def test_a_dropped_validation_rule_fails(notes: Bundle) -> None:
    notes.edit("modern/src/Model/Table/NotesTable.php", "->maxLength('title', 12, 'That title is too long.')", "")
    finding = notes.verify("--fail-fast").finding
    assert len(finding["case"]["steps"][-1]["inputs"]["title"]) == 13


@pytest.mark.parametrize(
    ("old", "new", "category"),
    [
        ("Html->link(", "Html->anchor(", "fatal"),
        ("$notes as", "$notes[0] as", "runtime"),
        ("'add'", "'edit'", "content"),
        ("<ul>", "<hr><ul>", "feature"),
    ],
)
def test_a_view_has_four_kinds_of_fault(notes: Bundle, old: str, new: str, category: str) -> None:
    finding = notes.edit(LIST, old, new).verify("--operation", "list_view", "--fail-fast").finding
    assert finding["category"] == category


def test_a_template_that_lacks_a_function_on_both_sides_is_not_judged(notes: Bundle) -> None:
    for template in ("legacy/app/views/notes/index.ctp", LIST):
        notes.edit(template, "<ul>", "<?php if (count($notes) == 2) { no_such_function(); } ?><ul>")
    run = notes.replay({"operation": "list_view", "inputs": {"notes": [{"title": "a", "stars": 1}] * 2}})
    run.refuses("sandbox-lacks", "no_such_function", code=3)
    [step] = run.replay["steps"]
    assert step["legacy"]["error"] == step["modern"]["error"] == "Error"
