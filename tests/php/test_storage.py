"""What a site writes in its own root goes to the folder of the case."""

import json

import pytest
from support import modernize

from modernize.formats.entries import FOLDER_MODE, Entry
from modernize.languages.php.written_paths import written_paths
from modernize.sandboxes.runtimes.php_storage import Storage

PAGE = """<?php
if ($_FILES) {
    move_uploaded_file($_FILES['f']['tmp_name'], dirname(__FILE__) . '/pictures/' . $_FILES['f']['name']);
    file_put_contents(dirname(__FILE__) . '/hits.log', "upload\\n", FILE_APPEND);
}
foreach (glob(dirname(__FILE__) . '/pictures/*.txt') as $file) {
    echo '<a href="pictures/', basename($file), '">', basename($file), '</a>';
}
?><form method="post" enctype="multipart/form-data"><input type="file" name="f"><button>Send</button></form>"""
MANIFEST = """
legacy.runtime = "php5.2"
modern = { runtime = "php7.4", docroot = "public" }
journeys.site = { start = "/", bookmarks = ["/pictures/old.txt"] }
"""
UPLOAD = {"name": "new.txt", "media_type": "text/plain", "content": {"$bytes": "ZnJlc2g="}}
STEPS = [
    {"offer": "button", "label": "Send", "fields": {"f": UPLOAD}},
    {"offer": "link", "label": "new.txt"},
    {"offer": "bookmark", "label": "/pictures/old.txt"},
]


def test_an_upload_is_stored_served_and_compared(bundle):
    for root in ("legacy", "modern/public"):
        bundle.write({f"{root}/index.php": PAGE, f"{root}/pictures/old.txt": "stale"})
    case = json.dumps({"journey": "site", "steps": STEPS})
    bundle.write({"modernize.toml": MANIFEST, "case.json": case})
    replay = ("replay", bundle.folder, bundle.folder / "case.json", "--sandbox", bundle.sandbox)
    status, output = modernize(*replay)
    assert status == 0 and "fresh" in output and "stale" in output and "hits.log" in output, output
    bundle.edit("modern/public/index.php", "'/pictures/' . $_FILES", "'/pictures/_' . $_FILES")
    status, output = modernize(*replay)
    assert status == 1 and "pictures/_new.txt" in output, output
    assert not (bundle.folder / "legacy/pictures/new.txt").exists()


@pytest.mark.parametrize(
    ("code", "links", "folders"),
    [
        ("copy($a, WWW_ROOT . 'img' . DS . 'users' . DS . $b);", {"app/webroot/img": "img"}, {"img", "img/users"}),
        ("copy($a, APP . 'files/' . $b);", {"app/files": "files"}, {"files"}),
        (
            "copy(APP . 'files/' . $a, WWW_ROOT . \"files/$a\");",
            {"app/webroot/files": "files", "app/files": "private/files"},
            {"files", "private", "private/files"},
        ),
        ("is_file(WWW_ROOT . 'closed') or touch($a);", {"app/webroot/closed": "closed"}, set()),
        ("touch(APP . 'controllers/' . $a); touch(ROOT . '/../out/' . $a); touch(WWW_ROOT . $a);", {}, set()),
        ("readfile(APP . 'files/' . $a);", {}, set()),
    ],
)
def test_the_paths_that_are_led_to_the_working_folder(code, links, folders):
    source = dict.fromkeys(("app", "app/webroot", "app/controllers"), Entry(b"", FOLDER_MODE))
    source |= {"app/controllers/a.php": Entry(code.encode()), "app/webroot/index.php": Entry(b"<?php")}
    written = written_paths(source, ["app/controllers/a.php"], "app/webroot", "app")
    storage = Storage(source, written, "app/webroot", "app")
    assert (storage.links, storage.copied.keys()) == (links, folders)
