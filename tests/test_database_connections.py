"""An application's own settings and dumps, on real servers."""

import gzip
import json

import pytest
from support import ROOT, Bundle, manifest
from test_databases import WARM, legacy_session

from modernize.sandboxes.bindings.driver import Step

MYSQL_DUMP = b"""\
/*M!999999\\- enable the sandbox mode */
-- MySQL dump
---------------------------------------------------------
SET @MYSQLDUMP_TEMP_LOG_BIN = @@SESSION.SQL_LOG_BIN;
SET @@SESSION.SQL_LOG_BIN= 0;
SET @@GLOBAL.GTID_PURGED=/*!80000 '+'*/ '3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5';
/*!40000 DROP DATABASE IF EXISTS `old_blog`*/;
CREATE DATABASE /*!32312 IF NOT EXISTS*/ `old_blog` /*!40100 DEFAULT CHARACTER SET latin1 */ /*!80016 DEFAULT ENCRYPTION='N' */;
USE `old_blog`;
GRANT ALL ON *.* TO 'app'@'localhost';
# It's from MySQL 4.
CREATE TABLE posts (
  id int(11) NOT NULL default '0' auto_increment, title varchar(40), born date NOT NULL default '0000-00-00',
  changed timestamp(14) NOT NULL, picture blob, PRIMARY KEY (id)
) TYPE=MyISAM;
INSERT INTO `old_blog`.`posts` VALUES (1,'caf\xe9; USE `old_blog`. TYPE=HEAP','0000-00-00',20040102030405,'\xff\\0\\'\xc3');
CREATE TABLE users (id int PRIMARY KEY, name varchar(9) COLLATE utf8mb4_0900_ai_ci) DEFAULT CHARSET=utf8mb4;
CREATE TABLE tags (owner int, FOREIGN KEY (owner) REFERENCES old_blog.users (id) ON DELETE CASCADE);
CREATE TABLE marks (n int);
INSERT INTO users VALUES (1, 'ada'); INSERT INTO tags VALUES (1); INSERT INTO marks VALUES (1);
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`gone`@`%` SQL SECURITY DEFINER */
/*!50001 VIEW `seen` AS select `old_blog`.`marks`.`n` AS `n` from `old_blog`.`marks` */;
SET @@SESSION.SQL_LOG_BIN = @MYSQLDUMP_TEMP_LOG_BIN;
"""
POST = {
    "id": 1,
    "title": "café; USE `old_blog`. TYPE=HEAP",
    "born": "0000-00-00",
    "changed": "2004-01-02 03:04:05",
    "picture": b"\xff\0'\xc3",
}
SEEDED = {"marks": [{"n": 1}], "posts": [POST], "tags": [{"owner": 1}], "users": [{"id": 1, "name": "ada"}]}
MYSQL_ROUTINES = b"""\
CREATE TABLE t (n int); CREATE TABLE log (n int);
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`gone`@`localhost`*/ /*!50003 TRIGGER logs AFTER INSERT ON t FOR EACH ROW BEGIN
  INSERT INTO log VALUES (NEW.n);
END */;;
CREATE DEFINER='gone'@'%' FUNCTION bump() RETURNS int BEGIN INSERT INTO log VALUES (9); RETURN 1; END ;;
DELIMITER ;
"""
POSTGRESQL_DUMP = b"""\
\\restrict abc123
SET transaction_timeout = 0;
DROP DATABASE old_blog;
CREATE DATABASE old_blog WITH TEMPLATE = template0 ENCODING = 'UTF8' LOCALE = 'en_US.UTF-8';
ALTER DATABASE old_blog OWNER TO gone;
ALTER DATABASE old_blog SET search_path TO 'site', 'public';
\\unrestrict abc123
\\connect old_blog
ALTER TABLE ONLY site.posts DROP CONSTRAINT posts_pkey;
DROP TABLE site.posts;
CREATE SCHEMA public;
CREATE SCHEMA site AUTHORIZATION gone;
CREATE FUNCTION site.one() RETURNS int LANGUAGE plpgsql AS $_$ BEGIN RETURN 1; END; $_$;
ALTER FUNCTION site.one() OWNER TO gone;
CREATE TABLE site.posts (title text);
ALTER TABLE site.posts OWNER TO "Gone Too";
COPY site.posts (title) FROM stdin;
it's caf\xe9;
GRANT ALL ON x TO y;
\\.
REVOKE ALL ON SCHEMA public FROM postgres;
GRANT SELECT ON TABLE site.posts TO reader;
"""
CLIENT = """
    import json, psycopg2, pymysql

    def run(request):
        engine, settings, statements = json.loads(request)
        connection = (pymysql if engine == "mysql" else psycopg2).connect(**settings)
        cursor = connection.cursor()
        for statement in statements:
            cursor.execute(statement)
        rows = [list(row) for row in cursor.fetchall()] if cursor.description else None
        connection.commit()
        return rows

    def page():
        try:
            return run('["mysql", {"host": "db"}, []]')
        except Exception:
            return "Sorry, the site is down."
"""
OWN = {"host": "db.example.com", "user": "blog_user", "password": "secret", "database": "blog_live"}


def with_client(bundle, database, files):
    requirements = (ROOT / "examples/workflow-database/modern/requirements.txt").read_bytes()
    for side in ("legacy", "modern"):
        bundle.write({f"{side}/client.py": CLIENT, f"{side}/requirements.txt": requirements})
        bundle.write({f"{side}/.env": "DB_PORT=4406\n"})
    operation = """
        call = "client.py:run"
        args = ["request"]
        inputs = { request.type = "string" }
    """
    return bundle.write({"modernize.toml": manifest(operation, more=database), **files})


def run(session, *statements, engine="mysql", settings=OWN):
    step = Step("op", {"request": json.dumps([engine, settings, statements])})
    ((trace,),) = session.run([[step]], WARM)
    return trace


@pytest.fixture(scope="module")
def blog(tmp_path_factory, any_sandbox):
    dump = gzip.compress(b"\xef\xbb\xbf" + MYSQL_DUMP.replace(b"\n", b"\r\n"))
    database = '[database]\nengine = "mysql"\nschema = "dump.sql.gz"\nsql_mode = ""'
    bundle = with_client(Bundle(tmp_path_factory.mktemp("blog"), any_sandbox), database, {"dump.sql.gz": dump})
    with legacy_session(bundle) as session:
        run(session, "DO 0")
        yield session


def test_a_dump_loads_as_it_was_made(blog):
    trace = run(blog, "SELECT n FROM seen")
    assert (trace.channels["result"], trace.channels["db"]) == ([[1]], SEEDED)


@pytest.mark.parametrize(
    "place",
    [
        {"host": "db"},
        {"host": "10.1.2.3", "port": 3307},
        {"host": "localhost", "port": 4406},
        {"unix_socket": "/var/run/mysqld/mysqld.sock"},
        {"user": "root", "password": "", "database": "blog_test"},
    ],
)
def test_any_address_and_account_lead_to_the_database(blog, place):
    assert run(blog, "SELECT name FROM users", settings=OWN | place).channels["result"] == [["ada"]]


def test_the_database_has_the_name_that_the_application_gives(blog):
    listed = "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = 'blog_live'"
    assert run(blog, "SHOW TABLES FROM `blog_live`", listed).channels["result"] == [[5]]
    assert run(blog, "UPDATE blog_live.marks SET n = 'x'").channels["db"]["marks"] == [{"n": 0}]


@pytest.mark.parametrize(
    "statement", ["SELECT * FROM mysql.user", "DELETE FROM modernize.reach", "SET GLOBAL sql_mode = ''"]
)
def test_even_root_has_rights_only_in_that_database(blog, statement):
    assert "denied" in run(blog, statement, settings=OWN | {"user": "root"}).failure.message


def test_a_second_database_with_tables_of_its_own_is_noted(blog):
    assert not run(blog, "SELECT * FROM lost").warnings
    trace = run(blog, "SELECT * FROM lost", settings=OWN | {"database": "archive"})
    assert "`archive` beside `blog_live`" in trace.warnings[-1]


def test_another_service_stays_out_of_reach(blog):
    assert run(blog, "DO 0", settings=OWN | {"port": 6379}).failure


@pytest.mark.parametrize(
    ("statements", "changed"),
    [
        (["DELETE FROM users"], {"users": [], "tags": []}),
        (["DELETE FROM posts"], {"posts": []}),
        (["TRUNCATE marks"], {"marks": []}),
        (["UPDATE seen SET n = 2"], {"marks": [{"n": 2}]}),
        (["SET STATEMENT max_statement_time = 0 FOR DELETE FROM marks"], {"marks": []}),
        (["BEGIN NOT ATOMIC DELETE FROM marks; END"], {"marks": []}),
        (["SET @q = CONCAT('DELETE FROM ma', 'rks')", "PREPARE q FROM @q", "EXECUTE q"], {"marks": []}),
        (["/*!50000CREATE*/ TABLE more (n int)"], {"more": []}),
        (["SET PASSWORD = PASSWORD('other')"], {}),
    ],
)
def test_a_change_is_seen_and_put_back_however_it_is_made(blog, statements, changed):
    assert run(blog, *statements).channels["db"] == SEEDED | changed
    # The word CALL makes the host read every table.
    after = run(blog, "DO 'CALL'")
    assert (after.failure, after.channels["db"]) == (None, SEEDED)


def test_what_triggers_and_functions_write_is_seen(bundle):
    database = '[database]\nengine = "mysql"\nschema = "dump.sql"\nname = "blog_live"'
    with legacy_session(with_client(bundle, database, {"dump.sql": MYSQL_ROUTINES})) as session:
        assert run(session, "INSERT INTO t VALUES (1)").channels["db"] == {"log": [{"n": 1}], "t": [{"n": 1}]}
        assert run(session, "SELECT bump()").channels["db"] == {"log": [{"n": 9}], "t": []}
        assert "Incorrect integer" in run(session, "INSERT INTO t VALUES ('x')").failure.message
        assert "`archive` beside `blog_live`" in run(session, "SELECT * FROM archive.t").warnings[-1]


def test_postgresql_takes_a_whole_dump_and_any_account(bundle):
    database = '[database]\nengine = "postgresql"\nschema = "dump.sql"'
    with legacy_session(with_client(bundle, database, {"dump.sql": POSTGRESQL_DUMP})) as session:
        own = OWN | {"user": "postgres", "database": "postgres"}
        by_socket = own | {"host": "/var/run/postgresql"}
        listed = "SELECT table_catalog::text FROM information_schema.tables WHERE table_name = 'posts'"
        trace = run(session, "DELETE FROM posts", listed, engine="postgresql", settings=own)
        assert (trace.channels["result"], trace.channels["db"]) == ([["postgres"]], {"site.posts": []})
        trace = run(session, "SELECT * FROM pg_authid", engine="postgresql", settings=by_socket)
        assert "permission denied" in trace.failure.message
        assert trace.channels["db"] == {"site.posts": [{"title": "GRANT ALL ON x TO y;"}, {"title": "it's café;"}]}


def test_two_sides_that_cannot_connect_are_no_agreement(bundle):
    with_client(bundle, "", {})
    bundle.write({"modernize.toml": manifest('call = "client.py:page"')})
    bundle.replay({"operation": "op", "inputs": {}}).refuses("legacy side", "no MySQL server", "[database]", code=3)
    bundle.write({"legacy/client.py": "def page():\n    return 'Welcome'\n"})
    bundle.replay({"operation": "op", "inputs": {}}).refuses("modern side", "no MySQL server", code=3)
