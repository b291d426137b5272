"""Uploads, as each runtime hands them to a page."""

from support import manifest, run_with_and_without_probes

from modernize.sandboxes.bindings.driver import Step

PAGE = """<?php
echo (int) is_uploaded_file($_FILES['kept']['tmp_name']), (int) is_uploaded_file(__FILE__);
echo (int) move_uploaded_file($_FILES['kept']['tmp_name'], 'kept.txt'), (int) move_uploaded_file(__FILE__, 'x');
"""
OPERATION = """
http = "POST /up.php"
form = "{'kept': file, 'left': file}"
inputs.file = { type = "file" }
"""


def test_an_upload_can_be_moved_and_one_that_is_not_leaves_nothing(bundle):
    text = manifest(OPERATION, legacy="php5.2", modern="php7.4")
    bundle.write({"modernize.toml": text, "legacy/up.php": PAGE, "modern/up.php": PAGE})
    step = Step("op", {"file": {"name": "a.txt", "media_type": "text/plain", "content": b"text"}})
    for side, times in (("legacy", 1), ("modern", 8)):
        for trace in sum(run_with_and_without_probes(bundle, side, [step] * times)[1], ()):
            assert trace.channels["body"] == "1010"
            assert {name: each.value for name, each in trace.channels["files"].items()} == {"kept.txt": "text"}
            assert not trace.temporary_files
