"""How dumps are read and edited before a server sees them."""

import bz2
import gzip
import io
import lzma
import random
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from support import manifest

from modernize.formats.bundle import Bundle
from modernize.formats.database import DatabaseSetup, SetupScript
from modernize.formats.entries import Entry
from modernize.formats.errors import BundleError, Place
from modernize.formats.sql_files import read_script
from modernize.sandboxes.databases import mysql_scripts, postgresql_scripts
from modernize.sandboxes.databases.front_notes import split_notes
from modernize.sandboxes.databases.ports import ports_in

PLACE = Place("modernize.toml")
PIECES = [b"USE x;", b"shop.", b"`shop`.", b"TYPE=HEAP", b"DEFINER=a@b", b"utf8mb4_0900_bin", b"OWNER TO x;", b"GRANT"]
PIECES += [
    b"\\connect x",
    b"DELIMITER",
    b"/*!",
    b"/*",
    b"*/",
    b"-- ",
    b"#",
    b";",
    b"$$",
    b"\n",
    b" ",
    *(b"'", b'"', b"`", b"\\"),
]


def edited(dialect, content, name=None):
    script = SetupScript(Path("dump.sql"), content, PLACE)
    (result,) = dialect.loadable(DatabaseSetup("mysql", [script], datetime.now(UTC), "UTC", False, name))
    assert result.count(b"\n") == content.count(b"\n")
    return result


def words(content):
    return b" ".join(content.split()).decode()


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("use blog\nSELECT 1;", "SELECT 1;"),
        ("CREATE SCHEMA IF NOT EXISTS `a b`;\nCREATE TABLE `a b`.t (n int);", "DO 0; CREATE TABLE t (n int);"),
        (
            "CREATE DATABASE b COLLATE = 'utf8mb4_0900_as_cs';",
            "ALTER DATABASE COLLATE 'utf8mb4_uca1400_nopad_as_cs';",
        ),
        ("ALTER DATABASE `b` CHARACTER SET latin1 ;", "ALTER DATABASE CHARACTER SET latin1 ;"),
        ("INSERT INTO app.t SELECT app.n FROM u app;", "INSERT INTO t SELECT app.n FROM u app;"),
        (
            "USE b; CREATE TABLE b (n int); CREATE VIEW v AS SELECT b.n, b.b.n FROM b.b;",
            "CREATE TABLE b (n int);CREATE VIEW v AS SELECT b.n, b.n FROM b;",
        ),
        ("USE mysql; DROP TABLE user; SET @a = 1; USE b; DROP TABLE user;", "SET @a = 1;DROP TABLE user;"),
        ("CREATE TABLE t (type int, definer int) TYPE=ISAM;", "CREATE TABLE t (type int, definer int) ENGINE=MyISAM;"),
        ("CREATE VIEW v AS SELECT 1 FROM t WHERE definer = 3;", "CREATE VIEW v AS SELECT 1 FROM t WHERE definer = 3;"),
        (
            "CREATE TABLE t (n int auto_increment default '0' NOT NULL);",
            "CREATE TABLE t (n int auto_increment NOT NULL);",
        ),
        ("SET GLOBAL sql_mode = '';", "SET GLOBAL sql_mode = '';"),
    ],
)
def test_mysql_edits(script, expected):
    assert words(edited(mysql_scripts, script.encode())) == expected


def test_postgresql_keeps_the_roles_that_a_script_makes():
    kept = b"CREATE ROLE clerk;\nGRANT clerk TO app;\nCREATE TABLE t ();\nGRANT SELECT ON t TO clerk, PUBLIC;\nDROP TABLE t;"
    assert edited(postgresql_scripts, kept + b"GRANT ALL ON t TO gone;") == kept


@pytest.mark.parametrize(("dialect", "switch"), [(mysql_scripts, b"USE %s;"), (postgresql_scripts, b"\\connect %s")])
def test_name_picks_one_of_several_databases(dialect, switch):
    dump = b"".join(switch % name + b"\nCREATE TABLE in_%s (n int);\n" % name for name in (b"a", b"b"))
    assert words(edited(dialect, dump, "a")) == "CREATE TABLE in_a (n int);"
    with pytest.raises(BundleError, match=r"several databases \(a, b\)"):
        edited(dialect, dump)


def test_data_is_never_edited_and_any_script_keeps_its_lines():
    chance = random.Random(1)
    for _ in range(300):
        text = b"".join(chance.choices(PIECES, k=chance.randrange(12)))
        for statement in (b"INSERT INTO t VALUES ('%s');", b"UPDATE t SET a = '%s';"):
            row = statement % text.replace(b"\\", b"\\\\").replace(b"'", chance.choice([b"\\'", b"''"]))
            assert edited(mysql_scripts, b"USE shop;\n" + row + b"USE shop;") == b"\n" + row
            row = statement % text.replace(b"'", b"''")
            assert edited(postgresql_scripts, row + b"GRANT a TO b;") == row
        edited(mysql_scripts, text)
        edited(postgresql_scripts, text)


def zipped(content):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("blog.SQL", content)
    return packed.getvalue()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress, zipped])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_script_is_the_same_however_it_is_saved(tmp_path, pack, encoding):
    (file := tmp_path / "dump").write_bytes(pack("SELECT 'é';\r\n".encode(encoding)))
    assert read_script(file, PLACE) == "SELECT 'é';\n".encode()


def test_ports_are_found_beside_a_database_only():
    texts = {
        "database.php": "array('driver' => 'mysql', 'port' => '4401'); $redis = 'cache:6379';",
        ".env": "DATABASE_URL=mysql://a:b@db:4402/x",
        "a.php": "new mysqli($h, $u, $p, 'blog', 4403); define('DB_PORT', 4404);",
        "feed.php": "fsockopen('news:4405');",
        "vendor/a.php": "mysql port = 4406",
    }
    assert ports_in({name: Entry(text.encode()) for name, text in texts.items()}) == {4401, 4402, 4403, 4404}


def test_a_side_cannot_name_its_database_with_sql_or_as_the_servers_own():
    notes, rest = split_notes(b"#asked a'; DROP\n#asked MySQL\n#denied x to database 'blog'\n#all\n[1]\n")
    assert (notes.other_names, notes.is_whole, rest) == (["blog"], True, b"[1]\n")


@pytest.mark.parametrize(
    ("runtime", "engine", "expected"),
    [("php5.2", "mysql", True), ("php5.2", "sqlite", False), ("php7.4", "mysql", False)],
)
def test_only_the_port_of_php5_on_mysql_gets_its_defaults(tmp_path, runtime, engine, expected):
    database = f'[database]\nlegacy.engine = "{engine}"\nmodern.engine = "mysql"'
    (tmp_path / "modernize.toml").write_text(manifest('call = "a.php:f"', legacy=runtime, modern="php8", more=database))
    for side in ("legacy", "modern"):
        (tmp_path / side).mkdir()
    assert DatabaseSetup.of(Bundle(tmp_path), "modern").has_mysql5_defaults is expected
