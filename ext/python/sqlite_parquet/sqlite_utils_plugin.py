"""Loads the extension into every connection that sqlite-utils opens."""
import sqlite3

from sqlite_utils import hookimpl

import sqlite_parquet


@hookimpl
def prepare_connection(conn: sqlite3.Connection) -> None:
    # Commands that have nothing to do with Parquet must work on any Python.
    if hasattr(conn, "enable_load_extension"):
        sqlite_parquet.load(conn)
