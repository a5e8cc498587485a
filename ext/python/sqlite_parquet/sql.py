"""Names tables after paths, and writes the SQL that creates them."""
import os
import re
from collections.abc import Iterable
from pathlib import Path


def split_glob(path: str) -> tuple[Path, bool]:
    """The path up to its first wildcard, and whether it has one. A path that exists has none."""
    whole = Path(os.path.expanduser(path))
    if os.path.exists(whole):
        return whole, False
    for index, part in enumerate(whole.parts):
        if re.search(r"[*?\[]", part):
            return Path(*whole.parts[:index]), True
    return whole, False


def name_tables(paths: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """A name for each path, after its file or folder, that differs from all others."""
    used = {name.lower() for name in taken}
    tables = {}
    for path in paths:
        base = os.path.basename(os.path.abspath(split_glob(path)[0]))
        stem = re.sub(r"(\.(snappy|zstd|gz|gzip|lz4|br))?\.(parquet|parq|pq|hfile)$", "", base,
                      flags=re.IGNORECASE)
        stem = re.sub(r"\W+", "_", stem).strip("_") or "data"
        # SQLite keeps one prefix for itself, and a name that starts with a digit needs quotes.
        if stem[0].isdigit() or stem.lower().startswith("sqlite_"):
            stem = "t_" + stem
        name, number = stem, 1
        while name.lower() in used:
            number += 1
            name = f"{stem}_{number}"
        used.add(name.lower())
        tables[name] = path
    return tables


def _literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def create_table(schema: str, name: str, paths: list[str], options: dict[str, object]) -> str:
    module = "hfile" if paths[0].lower().endswith(".hfile") else "parquet"
    arguments = [*map(_literal, paths), *(f"{key}={_literal(v)}" for key, v in options.items())]
    quoted = '"' + name.replace('"', '""') + '"'
    return f"CREATE VIRTUAL TABLE {schema}.{quoted} USING {module}({', '.join(arguments)})"
