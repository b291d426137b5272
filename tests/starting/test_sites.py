"""What `init` makes of whole sites. Nothing here runs PHP."""

import gzip
import hashlib
import json
import re
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modernize.engine.inference.inferring import infer
from modernize.engine.opening import open_bundle
from modernize.languages.php.cakephp.settings import without_comments
from modernize.languages.php.interfaces.logins import login_fields

CORE = "<?php Configure::write('Security.salt', 'pepper');"
DATABASE = """<?php class DATABASE_CONFIG {
    // var $default = array('driver' => 'sqlite');
    var $default = array('driver' => 'mysql', 'host' => 'localhost');
    var $test = array('driver' => 'postgres');
}"""
POSTS = """<?php class PostsController extends AppController {
    function index() {}
    function add() {}
    function view($id = null) {}
    function admin_drafts() {}
    private function secret() {}
}"""
TABLES = "CREATE TABLE users (id INT AUTO_INCREMENT PRIMARY KEY, username TEXT, password TEXT);"
CAKE_1 = {
    "webroot/index.php": "<?php",
    "config/core.php": CORE + "Configure::write('Routing.admin', 'admin');",
    "config/routes.php": "<?php Router::connect('/', array('controller' => 'pages', 'action' => 'display', 'home'));",
    "config/database.php.default": DATABASE,
    "config/sql/sessions.sql": "CREATE TABLE cake_sessions (id INT); CREATE TABLE more (id INT);",
    "config/sql/postgres.sql": "CREATE TABLE a (id SERIAL PRIMARY KEY); CREATE TABLE b (id INT);",
    "config/sql/blog.sql": TABLES,
    "controllers/posts_controller.php": POSTS,
    "controllers/users_controller.php": "<?php class UsersController extends AppController { function login() {} }",
    "views/posts/index.ctp": "<?php echo $html->link('New', array('action' => 'add'));",
    **dict.fromkeys((f"views/posts/{name}.ctp" for name in ("add", "view", "admin_drafts", "secret")), "<p>"),
    "views/users/login.ctp": "<?php echo $form->input('User.username');\necho $form->input('password');",
}


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def guessed(bundle, files):
    modern = bundle.write(files).folder / "modern"
    text = infer(bundle.folder, modern=modern if modern.is_dir() else None, sandbox=bundle.sandbox).text()
    return tomllib.loads(text), text


@pytest.mark.parametrize("folder", ["legacy/app", "legacy", "legacy/blog"])
def test_cakephp_gets_a_short_manifest_wherever_its_folder_lies(bundle, folder):
    found, text = guessed(bundle, under(folder, CAKE_1))
    assert found["legacy"]["framework"] == "cakephp1.2" and "operations" not in found
    assert found["legacy"].get("docroot") == ("blog/webroot" if "blog" in folder else None)
    assert found["database"] == {"engine": "mysql", "schema": f"{folder}/config/sql/blog.sql"}
    assert found["journeys"] == {"site": {"start": "/posts", "bookmarks": ["/admin/posts/drafts", "/users/login"]}}
    assert '# values = { username = "NAME", password = "PASSWORD" }' in text


@pytest.mark.parametrize(
    ("files", "framework"),
    [
        ({"cake/VERSION.txt": "// 1.2 is older\r\n1.3.21\r\n", "app/views/a/b.ctp": ""}, "cakephp1.3"),
        ({"app/views/a/b.ctp": "<?php echo $this->Html->link('a');"}, "cakephp1.3"),
        ({"lib/Cake/VERSION.txt": "2.10.24", "lib/Cake/View/a/b.ctp": "", "app/View/A/b.ctp": ""}, "cakephp2"),
        ({"composer.json": '{"require": {"cakephp/cakephp": "2.10.*"}}', "Config/core.php": CORE}, "cakephp2"),
        ({"composer.json": '{"require": {"cakephp/cakephp": "^4.5"}}'}, "cakephp4"),
        ({"config/core.php": "<?php $debug = 0;", "views/a/b.php": "<p>"}, None),
    ],
)
def test_the_version_of_cakephp(bundle, files, framework):
    found, _ = guessed(bundle, under("legacy", {**files, "lib.php": "<?php function rate($a) { return $a; }"}))
    assert found["legacy"].get("framework") == framework


@pytest.mark.parametrize(
    ("password", "ignored", "is_guessed"), [("secret", "", True), ("secret", "*.sql", False), ("x9!kq", "", False)]
)
def test_only_a_default_password_in_a_public_dump_is_guessed(bundle, password, ignored, is_guessed):
    stored = hashlib.sha1(f"pepper{password}".encode()).hexdigest()
    dump = f"{TABLES} INSERT INTO users VALUES (1, 'ann', '{stored}');"
    found, _ = guessed(bundle, {**under("legacy/app", CAKE_1), "db/dump.sql": dump, ".gitignore": ignored})
    assert found["database"]["schema"] == "db/dump.sql"
    assert found["journeys"]["site"].get("values") == (
        {"username": "ann", "password": password} if is_guessed else None
    )


def test_an_early_cakephp_2_gets_a_php_with_its_driver_and_random_ids_are_masked(bundle):
    files = {
        "lib/Cake/VERSION.txt": "2.1.1",
        "app/webroot/index.php": "<?php",
        "app/Config/database.php": "<?php class A { public $default = array('datasource' => 'Database/Mysql'); }",
        "app/Controller/BlogPostsController.php": POSTS,
        "app/View/BlogPosts/index.ctp": "<?php echo $this->Js->link('More', '/more');",
    }
    found, _ = guessed(bundle, under("legacy", files))
    assert found["legacy"] == {"runtime": "php5.6", "framework": "cakephp2"}
    [mask] = found["journeys"]["site"]["compare"]["mask"]
    assert found["journeys"]["site"]["start"] == "/blog_posts" and re.fullmatch(mask, "link-949544450")


def test_a_linked_action_that_may_refuse_is_also_opened_bare(bundle):
    controller = POSTS.replace("add() {}", "add() { if (!$this->params['named']) $this->cakeError('error404'); }")
    found, _ = guessed(bundle, under("legacy", {**CAKE_1, "controllers/posts_controller.php": controller}))
    assert found["journeys"]["site"]["bookmarks"][0] == "/posts/add"


def test_a_packed_dump_is_found(bundle):
    (bundle.write(under("legacy/app", CAKE_1)).folder / "Blog.SQL.gz").write_bytes(gzip.compress(TABLES.encode()))
    assert guessed(bundle, {})[0]["database"]["schema"] == "Blog.SQL.gz"


def test_a_port_on_another_engine_gets_its_own(bundle, example):
    example("cakephp-notes", bundle).write({"legacy/app/config/database.php": DATABASE, "db/schema.sql": TABLES})
    found, _ = guessed(bundle, {"db/sqlite.sql": "CREATE TABLE users (id INTEGER PRIMARY KEY AUTOINCREMENT);"})
    assert found["database"]["modern"] == {"engine": "sqlite", "schema": "db/sqlite.sql"}
    assert found["database"]["schema"] == "db/schema.sql" and found["journeys"]["site"] == {"start": "/"}


def test_views_are_guessed_for_what_names_them_and_cases_of_the_journey_are_kept(bundle, example):
    (example("cakephp-notes", bundle).folder / "modernize.toml").unlink()
    bundle.write({"cases/a.json": json.dumps({"journey": "site", "steps": [{"offer": "link", "label": "Add a note"}]})})
    opened = open_bundle(bundle.folder, None, bundle.sandbox, None)
    assert list(opened.operations) == ["site"] and len(opened.saved_case_files()) == 1
    assert "notes_index" in open_bundle(bundle.folder, None, bundle.sandbox, None, lambda: ["notes_index"]).operations


def test_plain_pages_get_a_journey_if_they_link_or_serve_forms(bundle):
    pages = {
        "index.php": "<?php mysql_connect('localhost'); echo '<a href=\"find.php?q=a\">Find</a>';",
        "find.php": "<?php echo '<form><input name=q></form>' . $_GET['q'];",
        "admin.php": "<?php echo '<form><input type=\"password\" name=\"pin\"></form>' . $_GET['pin'];",
        "lone.php": "<?php echo '<p>' . $_GET['q'];",
    }
    found, text = guessed(bundle, {**under("legacy", pages), **under("modern", pages), "tables.sql": TABLES})
    assert found["journeys"] == {"site": {"start": "/", "bookmarks": ["/admin.php"]}}
    assert found["operations"].keys() == {"index", "find", "admin", "lone"}
    assert found["database"]["engine"] == "mysql" and '# values = { pin = "PASSWORD" }' in text
    for name in ("index", "find", "admin"):
        (bundle.folder / f"legacy/{name}.php").unlink()
    assert "journeys" not in guessed(bundle, {})[0]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["<input ", "name=", "type=", "password", "'", '"', ">", "/*", "*/", "#", "\n", "\\"])))
def test_any_text_can_be_read(parts):
    text = "".join(parts)
    assert len(without_comments(text)) <= len(text)
    assert (login_fields([text]) or ("", "password"))[1] in f"{text} password"
