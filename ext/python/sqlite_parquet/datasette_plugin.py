"""Serves the configured paths as tables in Datasette, and confines reads to them."""
import atexit
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from datasette import hookimpl
from datasette.database import Database
from datasette.utils import StartupError

import sqlite_parquet
from sqlite_parquet.sql import create_table, identifier, is_url, local_path, name_tables, place_of
from sqlite_parquet.views import create_view

# A restriction needs a path that exists, even to allow nothing. This file is empty.
_NOTHING = os.path.join(os.path.dirname(__file__), "py.typed")


@dataclass
class _Table:
    paths: list[str]
    options: dict[str, object]


def _config(datasette: Any) -> dict[str, Any]:
    return datasette.plugin_config("sqlite-parquet") or {}


def _tables(datasette: Any) -> dict[str, _Table]:
    config = _config(datasette)
    named = config.get("tables", {})
    tables = {}
    for name, entry in {**name_tables(config.get("paths", []), named), **named}.items():
        options = dict(entry) if isinstance(entry, dict) else {"path": entry}
        paths = options.pop("path", None)
        if not paths:
            raise StartupError(f"sqlite-parquet: table {name} needs a path")
        tables[name] = _Table([path if is_url(path) else os.path.abspath(local_path(path))
                               for path in ([paths] if isinstance(paths, str) else paths)], options)
    return tables


def _call(db: sqlite3.Connection, function: str, arguments: list[str]) -> None:
    db.execute(f"SELECT {function}({', '.join('?' * len(arguments))})", arguments)


def _load(db: sqlite3.Connection, datasette: Any) -> None:
    sqlite_parquet.load(db)
    for prefix, settings in _config(datasette).get("secrets", {}).items():
        pairs = [f"{name}={_setting(prefix, value)}" for name, value in settings.items()]
        _call(db, "parquet_secret", [prefix, *pairs])


def _setting(prefix: str, value: object) -> object:
    # Datasette has put None for a variable that is not set.
    if value is None:
        raise StartupError(f"sqlite-parquet: a secret of {prefix} has no value")
    return value


def _views(datasette: Any) -> dict[str, str]:
    views = _config(datasette).get("views", {})
    if not isinstance(views, dict) or not all(isinstance(select, str) for select in views.values()):
        raise StartupError("sqlite-parquet: views must give a SELECT for each name")
    return views


def _database_name(datasette: Any) -> str:
    return str(_config(datasette).get("database", "parquet"))


@hookimpl
def startup(datasette: Any) -> None:
    tables = _tables(datasette)
    views = _views(datasette)
    if views and not tables:
        raise StartupError("sqlite-parquet: views need paths or tables to read")
    if not tables:
        return
    name = _database_name(datasette)
    if name in datasette.databases:
        raise StartupError(f"sqlite-parquet: there is a database {name} already; choose another "
                           "name with the plugin's database setting")
    # Datasette lists stored tables only, so they get a database of their own.
    folder = tempfile.mkdtemp(prefix="sqlite-parquet-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    path = os.path.join(folder, "tables.db")
    try:
        with closing(sqlite3.connect(path)) as db:
            _load(db, datasette)
            for table_name, table in tables.items():
                db.execute(create_table("main", table_name, table.paths, table.options))
                # The paths are absolute, so the shadow table would only clutter the list.
                db.execute(f"DROP TABLE IF EXISTS {identifier(table_name + '_parquetinfo')}")
            # A stored view gets each listed. A temporary one of the same name then stands for it.
            for view_name, select in views.items():
                db.execute(create_view(view_name, select))
                db.execute(f"CREATE VIEW main.{identifier(view_name)} AS {select}")
    except sqlite3.Error as error:
        raise StartupError(f"sqlite-parquet: {error}") from error
    datasette.add_database(Database(datasette, path=path, is_mutable=True), name=name)


@hookimpl
def prepare_connection(conn: sqlite3.Connection, database: str, datasette: Any) -> None:
    allowed = [place_of(path) for table in _tables(datasette).values()
               for path in table.paths] + _config(datasette).get("allow", [])
    # With nothing configured, visitors get no way to read files.
    if not allowed:
        return
    _load(conn, datasette)
    urls = [path for path in allowed if is_url(path)]
    # Every table here is found in a database file. The restriction bounds what trust lets it reach.
    if urls:
        _call(conn, "parquet_trust", [])
    # A file that has gone should fail its own table, not every page.
    existing = [path for path in allowed if not is_url(path) and os.path.exists(local_path(path))]
    _call(conn, "parquet_restrict", urls + existing or [_NOTHING])
    # Otherwise one visitor could narrow the restriction for all who follow.
    conn.create_function("parquet_restrict", -1, _refuse)
    if database == _database_name(datasette):
        for name, select in _views(datasette).items():
            # If a file has gone, the stored view remains, and its page says so.
            with suppress(sqlite3.Error):
                conn.execute(create_view(name, select))


def _refuse(*_arguments: object) -> None:
    raise PermissionError
