"""`php5.6`, on a machine that has its base image. CI reaches no registry, so there these are skipped."""

import subprocess

import pytest
from support import Bundle, manifest

BASE = "php:5.6.40-cli"
SCHEMA = "CREATE TABLE notes (id INTEGER PRIMARY KEY, title VARCHAR(20)); INSERT INTO notes VALUES (1, 'first');"
OLD = {
    "mysql": """mysql_connect('localhost', 'shop', 'secret'); mysql_select_db('shop');
        $title = mysql_result(mysql_query('SELECT title FROM notes'), 0);
        $link = new mysqli('localhost', 'shop', 'secret', 'shop');
        $pdo = new PDO('mysql:host=localhost;dbname=shop', 'shop', 'secret');
        $link->query("INSERT INTO notes VALUES (2, 'second')");""",
    "postgresql": """$link = pg_connect('host=localhost dbname=shop user=shop password=secret');
        $title = pg_fetch_result(pg_query('SELECT title FROM notes'), 0, 0);
        $pdo = new PDO('pgsql:host=localhost;dbname=shop', 'shop', 'secret');
        pg_query("INSERT INTO notes VALUES (2, 'second')");""",
}
FACTS = """
    $image = imagecreatetruecolor(3, 2);
    $cipher = mcrypt_encrypt(MCRYPT_RIJNDAEL_128, str_repeat('k', 16), 'text', 'ecb');
    $noon = new DateTime('2023-01-15 12:00', new DateTimeZone('America/Sao_Paulo'));
    return [
        $title, (int) $pdo->query('SELECT COUNT(*) FROM notes')->fetchColumn(), PHP_INT_SIZE, is_numeric('0x1'),
        imagejpeg($image, '/tmp/a') ? getimagesize('/tmp/a')[0] : 0, function_exists('imagettftext'),
        strlen($cipher), mb_strlen('é', 'UTF-8'), $noon->format('P'),
    ];
"""


@pytest.mark.parametrize("engine", OLD)
def test_it_has_its_extensions_and_reaches_the_database(docker_bundle: Bundle, engine: str) -> None:
    if subprocess.run(["docker", "image", "inspect", BASE], capture_output=True, check=False).returncode:
        pytest.skip(f"{BASE} is not on this machine")
    code = f"<? function f() {{ {OLD[engine]} {FACTS} }}"
    database = f'[database]\nengine = "{engine}"\nschema = "schema.sql"'
    docker_bundle.write({"legacy/lib.php": code, "modern/lib.php": code, "schema.sql": SCHEMA})
    docker_bundle.write(
        {"modernize.toml": manifest('call = "lib.php:f"', legacy="php5.6", modern="php5.6", more=database)}
    )
    legacy, _ = docker_bundle.traces("op")
    assert legacy["result"] == ["first", 2, 8, True, 3, True, 16, 1, "-03:00"]
