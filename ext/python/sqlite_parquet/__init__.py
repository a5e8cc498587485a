"""Loads sqlite-parquet, which makes Parquet files ordinary SQL tables, into a connection."""
import sqlite3
from importlib.metadata import version
from pathlib import Path

__all__ = ["__version__", "load", "loadable_path"]
__version__: str = version("sqlite-parquet")


def loadable_path() -> str:
    """The path of the extension, for `.load` or any other way of loading one."""
    # The build backend puts native libraries here, which keeps the wheel free of a Python ABI.
    return str(Path(__file__).parent.parent / ".sqlite_parquet.mesonpy.libs" / "parquet.so")


def load(connection: sqlite3.Connection) -> None:
    """Loads the extension, and leaves the loading of further extensions switched off."""
    if not hasattr(connection, "enable_load_extension"):
        raise sqlite3.NotSupportedError(
            "This Python was built without SQLite extension loading. Use one that has it, such as "
            "Debian's, Homebrew's or conda-forge's, or build Python again with "
            "--enable-loadable-sqlite-extensions (for pyenv, put that in PYTHON_CONFIGURE_OPTS).")
    connection.enable_load_extension(True)
    try:
        connection.load_extension(loadable_path())
    finally:
        connection.enable_load_extension(False)
