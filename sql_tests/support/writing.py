"""What the tests of writing share."""
import os

from support import Case, connect, literal

TYPES = "types='id INTEGER, kind TEXT, at TIMESTAMP'"


def tree(folder):
    """Everything below a folder, hidden or not: each file's bytes, each link's target."""
    found = {}
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            path = os.path.join(parent, name)
            if os.path.islink(path):
                content = os.readlink(path)
            elif name in files:
                with open(path, "rb") as file:
                    content = file.read()
            else:
                content = None
            found[os.path.relpath(path, folder)] = content
    return found


def series(count):
    """A subquery whose column `n` counts from 1."""
    return (f"(WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < {count}) "
            "SELECT n FROM s)")


class WritingCase(Case):
    def setUp(self):
        super().setUp()
        self.out = self.tmp / "out.parquet"

    def write(self, source, *options, to=None):
        marks = ", ?" * len(options)
        return self.one(f"SELECT parquet_write(?, ?{marks})", str(to or self.out), source, *options)

    def read(self, path=None, *options, sql="SELECT * FROM r"):
        """Rows as another connection sees them."""
        db = connect()
        try:
            arguments = ", ".join([literal(path or self.out), *options])
            db.execute(f"CREATE VIRTUAL TABLE r USING parquet({arguments})")
            return db.execute(sql).fetchall()
        finally:
            db.close()

    def stored_types(self, path=None):
        return self.column("SELECT parquet_type FROM parquet_schema(?)", str(path or self.out))

    def reopen(self, path, **options):
        self.db.close()
        self.db = connect(path, **options)


class AppendCase(WritingCase):
    def setUp(self):
        super().setUp()
        self.out = self.tmp / "archive"

    def create(self, *options, name="a", path=None):
        arguments = ", ".join([literal(path or self.out), "append=on", *options])
        self.db.execute(f"CREATE VIRTUAL TABLE {name} USING parquet({arguments})")

    def insert(self, *ids, name="a"):
        for n in ids:
            self.db.execute(f"INSERT INTO {name}(id, kind) VALUES (?, ?)", (n, f"k{n % 2}"))

    def own(self, name="a"):
        return self.column(f"SELECT id FROM {name} ORDER BY id")

    def others(self):
        return [n for n, in self.read(None, TYPES, sql="SELECT id FROM r ORDER BY id")]

    def files(self):
        return sorted(name for name, content in tree(self.out).items() if content is not None)
