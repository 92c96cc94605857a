import sqlite3
import sys
from contextlib import closing

import psycopg
import pytest

from fidelity.evidence import collectors
from fidelity.model import limits
from observations import Collector

BOOKS = """
    CREATE TABLE books (title text, price numeric, lent boolean);
    INSERT INTO books VALUES ('Dune', 9.99, true), ('Emma', 5, false);
"""
COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture
def on_sqlite(scene):
    with closing(sqlite3.connect(scene.root / "shop #1.db")) as connection:
        connection.executescript(BOOKS)
    return Collector("db_query", scene, database="shop #1.db")


@pytest.fixture(scope="module")
def shop(postgres):
    name = postgres.new_database()
    emptying = "CREATE FUNCTION empty() RETURNS int LANGUAGE sql AS 'DELETE FROM books; SELECT 1'"
    postgres.execute(f"{BOOKS} CREATE SEQUENCE ids; {emptying}", name)
    return postgres.url(name)


@pytest.fixture
def on_postgres(scene, shop):
    return Collector("db_query", scene, database=shop)


@pytest.fixture(params=["on_sqlite", "on_postgres"])
def db(request):
    return request.getfixturevalue(request.param)


def files_in(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_rows_are_counted_and_by_default_one_is_needed(db):
    seen = db.passes(query="SELECT * FROM books WHERE title LIKE '%';", expect={"rows": 2})
    assert seen.data["rows"] == 2 and "Dune" not in repr(seen)
    seen = db.fails(query="SELECT * FROM books", expect={"rows": 1})
    assert seen.summary.endswith("gave 2 rows; expected 1 row")
    nothing = "SELECT * FROM books WHERE price < 0 -- none"
    assert db.fails(query=nothing).summary.endswith("gave 0 rows; expected at least 1 row")
    db.passes(query=nothing, expect={"rows": 0})


@pytest.mark.parametrize(
    ("column", "right", "wrong"),
    [('"title"', "Dune", "dune"), ("price", 9.99, "9.99"), ("lent", True, False), ("0", 0, 2**60)],
)
def test_the_first_value_is_compared(db, column, right, wrong):
    query = f"SELECT {column} FROM books ORDER BY title"
    db.passes(query=query, expect={"value": right})
    db.fails(query=query, expect={"value": wrong})


@pytest.mark.parametrize(
    ("literal", "right", "wrong"),
    [
        ("true", True, 1),
        ("date '2020-01-02'", "2020-01-02", "soon"),
        ("timestamptz '2020-01-02 03:00+01'", "2020-01-02T02:00Z", "2020-01-02T03:00Z"),
        ("""'{"a": [true, null]}'::jsonb""", {"a": [True, None]}, {"a": [1, None]}),
        ("inet '10.0.0.1'", "10.0.0.1", "10.0.0.2"),
    ],
)
def test_postgres_values_are_compared_by_their_type(on_postgres, literal, right, wrong):
    on_postgres.passes(query=f"SELECT {literal}", expect={"value": right})
    on_postgres.fails(query=f"SELECT {literal}", expect={"value": wrong})


def test_a_value_in_a_secret_column_is_not_shown(db):
    query = "SELECT title AS password FROM books ORDER BY 1"
    assert "Dune" not in repr(db.fails(query=query, expect={"value": "x"}))


@pytest.mark.parametrize("query", ["SELECT * FROM loans", 'SELECT books."isbn" FROM books'])
def test_a_missing_table_or_column_fails(db, query):
    assert "lacks what the query names" in db.fails(query=query).summary


def test_a_slip_in_the_query_is_not_taken_for_an_answer(on_sqlite, on_postgres):
    on_sqlite.cannot_run('"isbn" is no column', query='SELECT "isbn" FROM books')
    on_postgres.cannot_run("FROM-clause", query="SELECT b.title FROM books")


@pytest.mark.parametrize(
    "query",
    [
        "SELEC 1",
        "-- nothing",
        "SELECT 1\0",
        "DELETE FROM books RETURNING title",
        "WITH gone AS (DELETE FROM books RETURNING 1) SELECT * FROM gone",
        "COMMIT",
        "SELECT 1; COMMIT; DELETE FROM books",
        "DROP TABLE books",
        "CREATE TEMP TABLE t (a int)",
        "SELECT * INTO copy FROM books",
        "ATTACH '{folder}/new.db' AS new",
        "VACUUM INTO '{folder}/new.db'",
        "PRAGMA query_only = OFF",
        "PRAGMA journal_mode = WAL",
        "PRAGMA user_version = 3",
        "SET TRANSACTION READ WRITE",
        "COPY books TO '{folder}/new.csv'",
        "SELECT set_config('transaction_read_only', NULL, true), empty()",
        "SELECT lo_export(1, '{folder}/new.bin')",
        "SELECT empty()",
        "SELECT nextval('ids')",
    ],
)
def test_anything_but_one_reading_statement_is_not_run_and_changes_nothing(db, query):
    before = files_in(db.scene.root)
    db.cannot_run("refused|nothing|NUL|more than read", query=query.format(folder=db.scene.root))
    assert files_in(db.scene.root) == before
    db.passes(query="SELECT * FROM books", expect={"rows": 2})


def test_endless_rows_are_counted_to_the_limit_and_endless_work_times_out(db):
    endless = COUNTING + "SELECT i FROM n"
    assert db.passes(query=endless).data["rows"] == limits.QUERY_ROWS
    db.fails(query=endless, expect={"rows": limits.QUERY_ROWS})
    db.is_inconclusive(query=endless, expect={"rows": limits.QUERY_ROWS + 1})
    db.cannot_run("did not finish in 0.3 s", query=COUNTING + "SELECT max(i) FROM n", timeout=0.3)


def test_sqlite_can_describe_itself_and_read_virtual_tables(on_sqlite):
    with closing(sqlite3.connect(on_sqlite.scene.root / "shop #1.db")) as connection:
        connection.executescript("CREATE VIRTUAL TABLE s USING fts5(t); INSERT INTO s VALUES ('a')")
    on_sqlite.passes(query="PRAGMA table_info(books)", expect={"rows": 3})
    on_sqlite.passes(query="SELECT 1 FROM pragma_table_info('books'), json_each('[\"a\"]')")
    on_sqlite.passes(query="SELECT * FROM s WHERE s MATCH 'a'")


def test_a_write_ahead_log_is_read_and_never_created(on_sqlite):
    root, query = on_sqlite.scene.root, "SELECT * FROM books"
    with closing(sqlite3.connect(root / "shop #1.db")) as app:
        app.executescript("PRAGMA journal_mode = WAL; INSERT INTO books (title) VALUES ('Kim')")
        on_sqlite.passes(query=query, expect={"rows": 3})
    on_sqlite.passes(query=query, database=f"sqlite:///{root}/shop #1.db", expect={"rows": 3})
    assert list(files_in(root)) == ["shop #1.db"]
    (root / "shop #1.db-wal").touch()
    on_sqlite.cannot_run("without creating a file", query=query)


def test_a_database_that_cannot_be_reached_is_not_run(scene, project, shop, closed_port):
    project.write({"notes.txt": "words " * 99})
    db = Collector("db_query", scene, query="SELECT 1 FROM t")
    db.cannot_run("no database file absent.db", database="sqlite:///absent.db")
    db.cannot_run("not a database", database="notes.txt")
    assert list(files_in(scene.root)) == ["notes.txt"]
    server = f"127.0.0.1:{closed_port}"
    for problem, address in {
        "refused": f"postgres://ann:hunter2@{server}/shop",
        'role "ann" does not exist': shop.replace("owner", "ann:hunter2"),
        "not a PostgreSQL address": f"postgresql://ann:a@hunter3@{server}/shop",
        "mysql:// address cannot": f"mysql://ann:hunter4@{server}/shop",
    }.items():
        assert "hunter" not in db.cannot_run(problem, database=address).problem


def test_an_address_from_the_environment_gives_up_its_password(scene, shop):
    url = shop.replace("postgresql://owner", "postgresql+asyncpg://owner:hun%2Fter")
    scene.environment["DATABASE_URL"] = url
    seen = Collector("db_query", scene).passes(database="${DATABASE_URL}", query="SELECT 1")
    assert {"hun/ter", "hun%2Fter"} <= scene.secrets
    assert seen.data["database"] == shop.replace("owner@", "")


def test_a_query_that_waits_for_a_lock_times_out(on_postgres, shop):
    with psycopg.connect(shop) as app:
        app.execute("LOCK books")
        on_postgres.cannot_run("did not finish", query="SELECT * FROM books", timeout=0.3)


def test_a_query_that_outlasts_the_servers_timeout_is_cut_off(on_postgres, shop):
    with psycopg.connect(shop) as app:
        app.execute("""CREATE FUNCTION stubborn() RETURNS int LANGUAGE plpgsql AS 'BEGIN
            PERFORM pg_sleep(60); EXCEPTION WHEN query_canceled THEN PERFORM pg_sleep(60); RETURN 1;
        END'""")
    on_postgres.cannot_run("did not finish", query="SELECT stubborn()", timeout=0.3)


def test_without_the_extra_the_remedy_names_it(on_postgres, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, f"{collectors.__name__}.postgres_query", raising=False)
    monkeypatch.delattr(collectors, "postgres_query", raising=False)
    assert "`postgres` extra" in on_postgres.cannot_run("not installed", query="SELECT 1").remedy
