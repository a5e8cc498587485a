"""Opens the sqlite3 shell with a temporary table for each Parquet file, folder or glob."""
import argparse
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from sqlite_parquet import __version__, loadable_path
from sqlite_parquet.sql import create_table, name_tables


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="sqlite-parquet", description=__doc__)
    parser.add_argument("paths", nargs="*", metavar="FILE_OR_FOLDER")
    parser.add_argument("--db", help="a SQLite database to open, to join with")
    parser.add_argument("-c", dest="sql", metavar="SQL", help="run this and exit")
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    return parser.parse_intermixed_args()


def _names_in(database: str) -> list[str]:
    """A temporary table would hide a stored one of the same name."""
    if not os.path.exists(database):
        return []
    try:
        with closing(sqlite3.connect(Path(database).as_uri() + "?mode=ro", uri=True)) as db:
            return [name for name, in db.execute("SELECT name FROM sqlite_master")]
    except sqlite3.Error as error:
        sys.exit(f"sqlite-parquet: {database}: {error}")


def main() -> None:
    arguments = _parse_arguments()
    shell = shutil.which("sqlite3") or shutil.which("sqlite3", path=os.path.dirname(sys.executable))
    if shell is None:
        sys.exit("sqlite-parquet: the sqlite3 shell is not installed (on Debian: "
                 "apt install sqlite3)")
    database = os.path.abspath(arguments.db) if arguments.db else ":memory:"
    tables = name_tables(arguments.paths, _names_in(database) if arguments.db else [])
    module = loadable_path().replace("\\", "\\\\").replace('"', '\\"')
    setup = [f'.load "{module}"',
             *(create_table("temp", name, [path], {}) for name, path in tables.items())]
    if arguments.sql is not None:
        # The shell would take SQL that starts with a comment for an option.
        sql = arguments.sql if arguments.sql.startswith(".") else " " + arguments.sql
        os.execv(shell, [shell, "-bail", database, *setup, sql])
    # The shell would carry on to its prompt after a failed -cmd, so the tables are tried first.
    if subprocess.run([shell, "-bail", "-init", os.devnull, database, *setup]).returncode != 0:
        sys.exit(1)
    if sys.stdin.isatty():
        for name, path in tables.items():
            print(f"Table {name}: {path}", flush=True)
    os.execv(shell, [shell, *(part for step in setup for part in ("-cmd", step)), database])
