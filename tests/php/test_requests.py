"""Requests from the manifest: sent as the served forms would send them, and with all that the old code reads."""

import pytest
from support import manifest

from modernize.languages.php.request_reads import request_reads
from modernize.languages.php.syntax.lexer import LexerSettings

SIDES = """
version = 1
legacy = { runtime = "php7.4", framework = "cakephp2" }
modern = { runtime = "php7.4", framework = "cakephp4" }
[operations.page]
http = "GET /"
[operations.add]
http = "POST /add"
legacy.form = "{'data': {'Memo': {'title': title}}}"
modern.form = "{'title': title}"
inputs.title = { enum = ["a"] }
[operations.other]
http = "POST /other"
"""
WORKFLOW = '[workflows.all]\noperations = ["page", "add", "other"]\nfixed = true\n'
FORMS = """
<form method=post action=/search><input type=hidden name=_csrfToken value=s><input name=q></form>
<form method=post action=/add><input type=hidden name=_method value=PUT><label>Title <input name="{}"></label></form>
"""
ECHO = "<?php if ($_SERVER['REQUEST_METHOD'] == 'POST') exit(urldecode(file_get_contents('php://input'))); ?>"
SAVES = "<?php if ($_SERVER['REQUEST_METHOD'] == 'POST') exit('Saved'); ?>"


def site(bundle, text, handler, field):
    frameworks = {"legacy/lib/Cake/bootstrap.php": "", "modern/vendor/autoload.php": ""}
    pages = {"legacy/app/webroot/index.php": "data[Memo][title]", "modern/webroot/index.php": field}
    pages = {file: handler + FORMS.format(name) for file, name in pages.items()}
    return bundle.write({"modernize.toml": text, **frameworks, **pages})


def test_a_post_has_the_names_and_the_hidden_fields_of_its_own_form(bundle):
    steps = [{"operation": "page"}, {"operation": "add", "inputs": {"title": "a"}}, {"operation": "other"}]
    site(bundle, SIDES.replace('"POST /add"', '"POST /add"\nresult = "status"') + WORKFLOW, ECHO, "Memo[title]")
    _, add, other = bundle.replay({"workflow": "all", "steps": steps}).replay["steps"]
    assert add["legacy"]["body"] == "data[Memo][title]=a&_method=PUT"
    assert add["modern"]["body"] == "Memo[title]=a&_method=PUT"
    assert other["modern"]["body"] == "_csrfToken=s"


def test_a_form_with_other_names_has_to_be_submitted(bundle):
    site(bundle, SIDES, SAVES, "Memo[title]").verify("--cases", 2).refuses("form-not-submitted", "Memo[title]", code=3)
    site(bundle, SIDES + WORKFLOW, SAVES, "Memo[title]").verify("--cases", 2).passes()


def test_a_part_that_the_old_code_reads_has_to_be_sent_or_declined(bundle):
    page = """<?php
    echo @$_POST['a'], @$_GET['sort'], @$_COOKIE['skin'], @$_SERVER['HTTP_X_KEY'], @$_FILES['cv']['size'];
    function unused() { return $_GET['never']; }
    """
    operation = """http = "POST /p.php"\nform = "{'a': 1}"\n"""
    text = manifest(operation, legacy="php7.4", modern="php7.4").replace("min_coverage = 0", "")
    run = bundle.write({"modernize.toml": text, "legacy/p.php": page, "modern/p.php": page}).verify()
    run.refuses("request-part-not-sent", code=3)
    messages = [each["message"] for each in run.report["problems"]]
    assert [each.split("`")[1] for each in messages] == ["sort", "skin", "X-Key", "cv"]
    assert '`inputs.cv = { type = "file" }`' in messages[-1]
    mended = """'cv': None}"\nquery = "{'sort': 1}"\nheaders = "{'Cookie': 'skin=', 'X-Key': None}"""
    bundle.edit("modernize.toml", "'a': 1}", f"'a': 1, {mended}").verify().passes()


def test_a_python_application_is_asked_the_same(bundle):
    app = """
    class request:
        args = {}

    def app(environ, start):
        start("200 OK", [])
        return [request.args.get("sort", "name").encode()]
    """
    text = manifest('http = "GET /"\napp = "m:app"').replace("min_coverage = 0", "")
    bundle.write({"modernize.toml": text, "legacy/m.py": app, "modern/m.py": app})
    bundle.verify().refuses("request-part-not-sent", "`sort`", code=3)


@pytest.mark.parametrize(
    ("code", "reads"),
    [
        ("echo \"a $_GET[id] {$_POST['b']}\";", [("query", "id", False), ("form", "b", False)]),
        ("$_GET['page'] = 1; // $_GET['old']", [("query", "page", True)]),
        ("setcookie('skin', $_REQUEST['s']);", [("cookie", "skin", True), ("field", "s", False)]),
        ("copy($this->data['Post']['photo']['tmp_name'], $to);", [("upload", "", False)]),
        (
            "$q = $this->params['url']['q'] . $this->request->getQuery('r');",
            [("query", "q", False), ("query", "r", False)],
        ),
        ("echo $_SERVER['HTTP_HOST'], $_SERVER['PHP_SELF'], $_GET[$key]; clean($_FILES); $a[] = 1;", []),
    ],
)
def test_reads_of_a_request_are_found(code, reads):
    found = request_reads(f"<?php {code}", LexerSettings((7, 4), False))
    assert [(each.part, each.name, each.is_written) for each in found] == reads
