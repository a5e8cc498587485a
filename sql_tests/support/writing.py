"""What the tests of writing share."""
import os

from support import Case, connect, literal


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
