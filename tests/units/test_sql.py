"""What is read from SQL scripts, and from the queries in source code."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modernize.languages.sql import Column, SqlScript, columns_of, query_in

SCRIPTS = {
    "sqlite": """CREATE TABLE IF NOT EXISTS main.Items (id INTEGER PRIMARY KEY AUTOINCREMENT, "name", due date) WITHOUT ROWID;
        CREATE TRIGGER t AFTER INSERT ON items BEGIN UPDATE items SET name = 'x'; END;
        INSERT OR REPLACE INTO items VALUES (-1, 'it''s; ok', NULL); REPLACE INTO items (name, id) VALUES ('b', 2);""",
    "mysql": """/*!40101 SET NAMES utf8 */;\r\n# A comment's quote\r
        CREATE TABLE `items` (`id` int(11) unsigned NOT NULL auto_increment, `name` varchar(50) default NULL, `due` date,
        PRIMARY KEY  (`id`), KEY `n` (`name`)) ENGINE=MyISAM DEFAULT CHARSET=latin1; LOCK TABLES `items` WRITE;
        INSERT IGNORE INTO `items` VALUES (-1,'it\\'s; ok',NULL),(2,'b',NULL); UNLOCK TABLES;""",
    "postgresql": """CREATE FUNCTION f() RETURNS int AS $$ BEGIN RETURN 1; END $$ LANGUAGE plpgsql;
        CREATE TABLE public.items (id serial, name text, due date, CONSTRAINT pk PRIMARY KEY (id));
        INSERT INTO items (id, name) VALUES (-1, 'it''s; ok'), (2, 'b') ON CONFLICT DO NOTHING;""",
}


@pytest.mark.parametrize("engine", SCRIPTS)
def test_each_engine_s_script_gives_the_same_columns(engine, capfd):
    assert columns_of([SqlScript(SCRIPTS[engine], engine)]) == {
        "items.id": Column(is_integer=True, is_key=True, values=[-1, 2]),
        "items.name": Column(values=["it's; ok", "b"]),
        "items.due": Column(is_date=True),
    }
    assert capfd.readouterr() == ("", "")


def test_the_rows_of_a_pg_dump_are_read():
    dump = (
        "\\restrict abc\nCREATE TABLE public.items (id integer, name text);\n"
        "COPY public.items (id, name) FROM stdin;\n4711\tO'Neil\n9313\t\\N\n\\.\n\n"
        "COPY public.items (id, name) FROM stdin;\n\\.\nINSERT INTO items VALUES (1, 'b');\n\\unrestrict abc\n"
    )
    columns = columns_of([SqlScript(dump, "postgresql")])
    assert [each.values for each in columns.values()] == [[4711, 9313, 1], ["O'Neil", "b"]]


def test_a_script_that_cannot_be_read_is_still_a_schema():
    assert SqlScript("CREATE TABLE a (b text DEFAULT 'open", "sqlite").is_schema


@pytest.mark.parametrize(
    ("text", "tables", "holes"),
    [
        ("SELECT * FROM a JOIN b ON a.x = b.x WHERE a.id = ", [("a", "read"), ("b", "read")], []),
        ("select 1 from `a` where name = '", [("a", "read")], []),
        (
            "UPDATE a SET n = %d WHERE name LIKE '%?%' AND ? < day",
            [("a", "update")],
            [("%d", "n"), ("?", "name"), ("?", "day")],
        ),
        (
            "DELETE FROM a WHERE id IN (SELECT id FROM b WHERE k = :key)",
            [("a", "delete"), ("b", "read")],
            [(":key", "k")],
        ),
        ("INSERT INTO a (x, y, z) VALUES (?, 1, lower('%s'))", [("a", "write")], [("?", "x"), ("%s", "z")]),
        ("REPLACE INTO a (x) VALUES (?) ON DUPLICATE KEY UPDATE x = 1", [("a", "write")], [("?", "x")]),
        ("INSERT INTO a (x, y) VALUES (", [("a", "write")], []),
    ],
)
def test_a_query_or_its_start_gives_tables_and_columns(text, tables, holes):
    query = query_in(text)
    assert (query.tables, query.holes) == (tables, holes)


@pytest.mark.parametrize("text", ["Select one", "Update failed", "Delete this post?", "Insert coin", "selected", ""])
def test_a_message_is_not_a_query(text):
    assert query_in(text) is None


WORDS = (
    "SELECT INSERT INTO UPDATE DELETE FROM SET WHERE VALUES CREATE TABLE PRIMARY KEY a b int ( ) , ; ' ` ? = * 1 - ."
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.sampled_from(["SELECT", "INSERT INTO", "UPDATE", "CREATE TABLE a ("]),
    st.lists(st.sampled_from(WORDS.split()), max_size=14),
)
def test_broken_sql_gives_only_names_that_it_holds(start, words):
    text = " ".join([start, *words])
    query = query_in(text)
    assert all(name in text or name.startswith("p") for name, _ in (query.tables if query else ()))
    assert all("." in name for name in columns_of([SqlScript(text, None)]))
