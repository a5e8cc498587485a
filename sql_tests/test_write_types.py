"""Which Parquet type a column is written as."""
import itertools

from support import FIXTURES
from support.writing import WritingCase, tree

STRING, MICROS, NANOS = "BYTE_ARRAY STRING", "INT64 TIMESTAMP(MICROS)", "INT64 TIMESTAMP(NANOS)"
UUID = "00112233-4455-6677-8899-aabbccddeeff"
NOON, FINE = "2024-01-05 12:00:00", "2024-01-05 12:00:00.000000001"

CHOICES = [
    ("", [1, -2**63, 2**63 - 1], "INT64"), ("", [-0.0, 1e308, float("inf")], "DOUBLE"),
    ("", ["", "a\0b", "é"], STRING), ("", [b"", b"\xff"], "BYTE_ARRAY"),
    ("", [1, 0.5, 2**62], "DOUBLE"), ("INTEGER", ["text"], STRING), ("TEXT", [b"a"], "BYTE_ARRAY"),
    ("BOOLEAN", [0, 1], "BOOLEAN"), ("BOOLEAN", [1, 2], "INT64"),
    ("BOOLEAN", [1, 2, 0.5], "DOUBLE"),
    ("BOOLEAN", ["true"], STRING),
    ("DATE", ["2024-02-29", "0001-01-01"], "INT32 DATE"),
    ("date text", ["1969-12-31"], "INT32 DATE"),
    ("DATE", ["2024-02-29", "2023-02-29"], STRING), ("DATE", ["2024-01-05", NOON], STRING),
    ("DATE", [20240105], "INT64"), ("TEXT", ["2024-01-05"], STRING),
    ("TIME", ["10:00:00", "23:59:59.500"], "INT64 TIME(MICROS)"), ("TIME", ["10:00"], STRING),
    ("TIME", ["10:00:00", "10:00:00.000000001"], "INT64 TIME(NANOS)"),
    ("DATETIME", [NOON, "9999-12-31 23:59:59.999999"], MICROS),
    ("TIMESTAMP(9)", [NOON, FINE], NANOS),
    ("TIMESTAMP", [NOON, FINE, "9999-12-31 00:00:00"], STRING),
    ("TIMESTAMP", [NOON, "2024-01-05T12:00:00"], STRING), ("TIMESTAMP", [NOON + ".5"], STRING),
    ("UUID", [UUID], "FIXED_LEN_BYTE_ARRAY(16) UUID"), ("UUID", [UUID, UUID.upper()], STRING),
    ("UUID", [bytes(16)], "BYTE_ARRAY"),
    ("JSON", ['{"a": [1]}', "null"], "BYTE_ARRAY JSON"), ("JSON", ["[]", "{a"], STRING),
    ("DECIMAL(9,2)", [5, -0.25], "INT32 DECIMAL(9,2)"), ("DECIMAL(9,2)", [5, 0.125], "DOUBLE"),
    ("DECIMAL(3,2)", [5, 10], "INT64"), ("DECIMAL(18, 0)", [10**18 - 1], "INT64 DECIMAL(18,0)"),
    ("DECIMAL(30,2)", [-1.25, 1e20], "FIXED_LEN_BYTE_ARRAY(13) DECIMAL(30,2)"),
    ("DECIMAL(30,2)", [5, 2**60 + 1], "INT64"),
    ("", [], "INT32 NULL"), ("BIGINT", [], "INT64"), ("VARCHAR(9)", [], STRING),
    ("FLOAT", [], "DOUBLE"), ("BLOB", [], "BYTE_ARRAY"), ("DATETIME", [], MICROS),
]


class Types(WritingCase):
    def fill(self, declaration, values):
        self.db.executescript(f"DROP TABLE IF EXISTS s; CREATE TABLE s(c {declaration})")
        self.db.executemany("INSERT INTO s VALUES (?)", [(value,) for value in values])

    def test_values_read_back_the_same_in_any_order(self):
        for declaration, values, stored in CHOICES:
            for order, group_rows in itertools.product(itertools.permutations(values), (1, 9)):
                with self.subTest(declaration, values=order, group_rows=group_rows):
                    self.fill(declaration, [None, *order, None] if group_rows == 1 else order)
                    self.write("s", f"row_group_rows={group_rows}", "overwrite=on")
                    self.assertEqual([stored], self.stored_types())
                    self.assertEqual(self.rows("SELECT * FROM s"), self.read())
        self.assertEqual(["out.parquet"], [*tree(self.tmp)])

    def test_other_mixes_name_the_column_and_the_row(self):
        for declaration, values in [("", [1, "a"]), ("", ["a", b"a"]), ("", [0.5, 2**53 + 1]),
                                    ("DATE", ["2024-01-05", 1]), ("BOOLEAN", [1, "yes"])]:
            for first, second in itertools.permutations(values):
                self.fill(declaration, [first, None, first, second])
                with self.subTest(values), self.fails("column 'c', row 4", "row 1", "types="):
                    self.write("s", "row_group_rows=2")
        with self.fails("column 'column1', row 2", "UTF-8", "types="):
            self.write("VALUES (CAST(x'c3a9' AS TEXT)), (CAST(x'c3' AS TEXT)), "
                       "(CAST(x'a9' AS TEXT))")
        self.assertEqual({}, tree(self.tmp))

    def test_types_converts_what_loses_nothing(self):
        for kind, values, shown, stored in [
                ("INTEGER", ["7", 7.0], [7, 7], "INT64"),
                ("REAL", ["2024.0", 1], [2024, 1], "DOUBLE"),
                ("TEXT", [1, 2.5, b"a", "b"], ["1", "2.5", "a", "b"], STRING),
                ("BLOB", ["a", b"\xff"], [b"a", b"\xff"], "BYTE_ARRAY"),
                ("BOOLEAN", ["true", 0], [1, 0], "BOOLEAN"), ("DATE", [None], [None], "INT32 DATE"),
                ("TIMESTAMP", ["2024-01-05T13:00+01:00", FINE], [NOON, FINE], NANOS),
                ("UUID", [UUID.upper()], [UUID], "FIXED_LEN_BYTE_ARRAY(16) UUID"),
                ("DECIMAL(18,2)", ["-1234567890123456.78", 0.1], ["-1234567890123456.78", "0.10"],
                 "INT64 DECIMAL(18,2)")]:
            self.fill("", values)
            self.write("s", f"types=C {kind}", "row_group_rows=1", "overwrite=on")
            self.assertEqual(([(value,) for value in shown], [stored]),
                             (self.read(None, "decimals=text"), self.stored_types()))

    def test_a_long_decimal_keeps_its_digits_when_another_column_changes_type(self):
        digits = "-123456789012345678901234567.891"
        self.write(f"VALUES ('{digits}', 1), ('1', 0.5)", "types=column1 DECIMAL(38,3)",
                   "row_group_rows=1")
        self.assertEqual([(digits, 1), ("1.000", 0.5)], self.read(None, "decimals=text"))

    def test_a_value_that_does_not_convert_is_an_error(self):
        for kind, value in [("INTEGER", 1.5), ("REAL", 2**53 + 1), ("BOOLEAN", 2), ("DATE", NOON),
                            ("TEXT", b"\xff"), ("JSON", "{"), ("DECIMAL(3,1)", 100),
                            ("DECIMAL(3,1)", 0.25), ("TIMESTAMP", "9999-01-01 00:00:00.000000001")]:
            self.fill("", [None, None, value])
            with self.subTest(kind), self.fails("cannot convert", "column 'c', row 3"):
                self.write("s", f"types=c {kind}", "row_group_rows=2")

    def test_a_parquet_table_is_copied_with_its_types(self):
        for name in ("types_zstd.parquet", "nested.parquet"):
            self.open(FIXTURES / name)
            declared = self.rows("SELECT name, type FROM pragma_table_info('t') WHERE type != ''")
            columns = ", ".join(f'"{column}"' for column, _ in declared)
            self.write(f"SELECT {columns} FROM t", "overwrite=on")
            self.assertEqual(self.rows(f"SELECT {columns} FROM t"), self.read())
            self.assertEqual(declared,
                             self.read(sql="SELECT name, type FROM pragma_table_info('r')"))
