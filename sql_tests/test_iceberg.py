"""Iceberg tables, written manifest by manifest."""
import gzip
import json
import shutil

from support import Case
from support import parquet_writer as pw
from support.lakes import avro
from support.lakes.iceberg import Iceberg, field, record

ID = field(1, "id", "long")
KIND = field(2, "kind", "string")


class IcebergCase(Case):
    def create(self, *fields, **options):
        self.path = self.tmp / "i"
        shutil.rmtree(self.path, ignore_errors=True)
        return Iceberg(self.path, *(fields or [ID]), **options)

    def ids(self, *options, path=None):
        self.open(path or self.path, *options)
        return sorted(self.column("SELECT id FROM t"))


class Metadata(IcebergCase):
    def two_commits(self, **options):
        table = self.create(**options)
        return table, [table.commit(table.file(f"{n}.parquet", {"id": [n]})) for n in (1, 2)]

    def test_snapshots_and_metadata_files(self):
        table, (first, _) = self.two_commits()
        self.assertEqual([1, 2], self.ids())
        self.assertEqual([1], self.ids(f"version={first}"))
        self.assertEqual([1], self.ids(path=table.folder / "v2.metadata.json"))
        self.assertEqual([], self.ids(path=table.folder / "v1.metadata.json"))
        with self.fails("no version 5"):
            self.ids("version=5")

    def test_snapshot_id_past_63_bits(self):
        table, _ = self.two_commits()
        table.metadata["snapshots"][0]["snapshot-id"] = 2**63
        table.metadata["current-snapshot-id"] = 2**63
        table.save()
        self.assertEqual([1], self.ids())

    def test_finding_the_current_file(self):
        table, _ = self.two_commits()
        hint = table.folder / "version-hint.text"
        hint.write_text("2\n")
        self.assertEqual([1, 2], self.ids(), "a commit is the next file, and the hint may lag")
        newest = table.metadata_file()
        (table.folder / "00010-b.gz.metadata.json").write_bytes(gzip.compress(newest.read_bytes()))
        newest.unlink()
        (table.folder / "v2.metadata.json").rename(table.folder / "00009-a.metadata.json")
        for text in ("00009-a", "00009-a.metadata.json", "9"):
            hint.write_text(text)
            self.assertEqual([1], self.ids())
        hint.write_text("11")
        with self.fails("version-hint.text", "11"):
            self.ids()
        hint.unlink()
        self.assertEqual([1, 2], self.ids())
        (table.folder / "00010-c.metadata.json").touch()
        with self.fails("00010-b", "00010-c", "same version"):
            self.ids()

    def test_relative_path_starts_in_the_table(self):
        table = self.create()
        table.commit(table.file("a.parquet", {"id": [1]}, file_path="data/a.parquet"))
        self.assertEqual([1], self.ids())

    def test_codecs(self):
        for codec in ("null", "deflate", "snappy", "zstandard"):
            self.two_commits(codec=codec)
            self.assertEqual([1, 2], self.ids())
        self.two_commits(codec="xz")
        with self.fails("snap2.avro", "'xz'", "not supported"):
            self.ids()

    def test_file_cut_anywhere_is_named(self):
        table = self.create()
        table.commit(*(table.file(f"{n}.parquet", {"id": [n]}) for n in (1, 2)))
        for path in (table.folder / "m1.avro", table.folder / "snap1.avro"):
            whole = path.read_bytes()
            for length in (0, 3, *range(whole.index(avro.SYNC), len(whole))):
                path.write_bytes(whole[:length])
                with self.fails(path.name):
                    self.ids()
            path.write_bytes(whole)
        table.metadata_file().write_text("{")
        with self.fails("v2.metadata.json", "damaged"):
            self.ids()

    def test_avro_past_the_limits_is_refused(self):
        table, _ = self.two_commits()
        endless = {"type": "record", "name": "r", "fields": [{"name": "r", "type": "r"}]}
        for schema, raw in ((endless, b""), (avro.array("null"), avro.long(2**62))):
            (table.folder / "m1.avro").write_bytes(avro.header(schema) + avro.block(1, raw))
            with self.fails("m1.avro", "limit"):
                self.ids()

    def test_encryption_is_refused(self):
        table, _ = self.two_commits()
        for name in ("m1.avro", "snap2.avro"):
            (table.folder / name).write_bytes(b"AGS1" + bytes(40))
            with self.fails(name, "encrypted"):
                self.ids()

    def test_other_formats_are_refused(self):
        table = self.create()
        table.commit(table.entry("a.orc", 1, file_format="ORC"))
        with self.fails("a.orc", "not Parquet"):
            self.ids()
        table.metadata["format-version"] = 4
        table.save()
        with self.fails("format version 4"):
            self.ids()


class Deletes(IcebergCase):
    def test_positions_and_vectors(self):
        table = self.create()
        a, b = (table.file(f"{n}.parquet", {"id": [n, n + 1, n + 2]}) for n in (10, 20))
        table.commit(a, b, table.position_deletes("same.parquet", [(a, 0)]))
        self.assertEqual([11, 12, 20, 21, 22], self.ids())
        both = table.commit(table.position_deletes("both.parquet", [(a, 2), (b, 1), (b, 1)]))
        self.assertEqual([11, 20, 22], self.ids())
        table.commit(table.vector("v.puffin", b, [0, 1]))
        self.assertEqual([11, 22], self.column("SELECT id FROM t"))
        self.assertEqual([11, 20, 22], self.ids(f"version={both}"))
        for name in ("both.parquet", "v.puffin"):
            (self.path / "data" / name).write_bytes(b"PAR1" * 30)
            with self.fails(name):
                self.open(self.path)
                self.rows(f"SELECT * FROM t WHERE id = {11 if name == 'both.parquet' else 22}")

    def test_equality_concerns_only_older_files(self):
        table = self.create(ID, KIND)
        table.commit(table.file("a.parquet", {"id": [1, 2, 3, 4], "kind": ["x", None, "x", "y"]}))
        table.commit(table.file("b.parquet", {"id": [1], "kind": ["new"]}),
                     table.equality_deletes("by_id.parquet", {"id": [1]}),
                     table.equality_deletes("by_both.parquet", {"id": [2, 3], "kind": [None, "y"]}))
        self.open(self.path)
        self.assertEqual([(1, "new"), (3, "x"), (4, "y")], self.rows("SELECT * FROM t ORDER BY 1"))
        table.commit(table.equality_deletes("by_kind.parquet", {"kind": ["x"]}))
        table.set_schema(ID)
        self.assertEqual([1, 4], self.ids(), "a dropped column still deletes")

    def test_equality_keeps_to_its_partition(self):
        table = self.create(ID, KIND, specs=((), [(2, "string")]))
        table.commit(*(table.file(f"{k}.parquet", {"id": [1, 2, 3]}, [k]) for k in "xy"), spec=1)
        table.commit(table.equality_deletes("local.parquet", {"id": [1]}, ["x"]), spec=1)
        table.commit(table.equality_deletes("global.parquet", {"id": [2, 3], "kind": ["y", "x"]}))
        self.open(self.path)
        self.assertEqual([(1, "y"), (2, "x"), (3, "y")], self.rows("SELECT * FROM t ORDER BY 1"))

    def test_partition_stays_the_same_when_its_decimal_is_widened(self):
        def spec(precision, size):
            return [(2, {"type": "fixed", "name": "d", "size": size, "logicalType": "decimal",
                         "precision": precision, "scale": 0})]
        table = self.create(ID, field(2, "p", "decimal(9,0)"), specs=[spec(9, 4)])
        files = {p: table.file(f"{p}.parquet", {"id": [1, 2, 3]}, [p]) for p in (-1, 255, 0)}
        table.commit(*files.values())
        table.set_schema(ID, field(2, "p", "decimal(18,0)"))
        table.specs = [spec(18, 8)]
        table.commit(table.equality_deletes("e.parquet", {"id": [1]}, [-1]),
                     {**table.position_deletes("p.parquet", [(files[255], 1)], [255]),
                      "lower_bounds": None})
        self.open(self.path)
        self.assertEqual([(-1, 5), (0, 6), (255, 4)],
                         self.rows("SELECT p, sum(id) FROM t GROUP BY p ORDER BY p"))


class Columns(IcebergCase):
    def test_partition_value_is_promoted_with_its_column(self):
        table = self.create(ID, field(2, "day", "date"), specs=([(2, "int")], ()))
        table.commit(table.file("a.parquet", {"id": [1]}, [-1]))
        table.set_schema(ID, field(2, "day", "timestamp"))
        self.open(self.path)
        self.assertEqual("1969-12-31 00:00:00", self.one("SELECT day FROM t"))

    def test_columns_go_by_id(self):
        table = self.create(ID, KIND, field(3, "day", "date"))
        old = table.commit(table.file("a.parquet", {"id": [1], "kind": ["x"], "day": [1]},
                                      logical={"day": pw.DATE}))
        table.set_schema(field(2, "id", "string"), field(1, "key", "long"),
                         field(3, "day", "timestamp"), field(4, "kind", "string"),
                         field(5, "price", "decimal(4,2)", "1.50"),
                         field(6, "raw", "binary", "0aFF"),
                         field(7, "tags", {"type": "map", "key": "int", "value": "date"},
                               {"keys": [1], "values": ["2024-01-05"]}))
        self.open(self.path)
        self.assertEqual([("x", 1, "1970-01-02 00:00:00", None, 1.5, b"\n\xff",
                           '{"1":"2024-01-05"}')],
                         self.rows("SELECT * FROM t WHERE id = 'x' AND kind IS NULL AND price > 1"))
        self.open(self.path, f"version={old}")
        self.assertEqual([(1, "x", "1970-01-02")], self.rows("SELECT * FROM t"))

    def test_nested_fields_go_by_id(self):
        table = self.create(field(1, "s", record(
            field(3, "a", "decimal(12,1)"), field(9, "new", "int", 7), field(4, "l", {
                "type": "list", "element": record(field(7, "z", "long"))}))),
            field(10, "point", record(field(11, "x", "int", 5)), {}),
            field(12, "none", record(field(13, "x", "int", 5))))
        element = pw.group("element", pw.leaf("x", pw.INT32, id=6), pw.leaf("y", pw.INT32, id=7),
                           repetition=pw.REQUIRED)
        items = pw.group("items", pw.group("list", element, repetition=pw.REPEATED), id=4,
                         logical=pw.LIST, repetition=pw.REQUIRED)
        pw.write(self.path / "data/a.parquet",
                 [pw.group("old", pw.leaf("a", pw.INT32, id=2), items, pw.leaf("b", pw.INT32, id=3),
                           id=1)],
                 [(2, [pw.chunk(pw.INT32, [1], [1, 0]),
                       pw.chunk(pw.INT32, [10, 20], [2, 2, 0], [0, 1, 0]),
                       pw.chunk(pw.INT32, [11, 21], [2, 2, 0], [0, 1, 0]),
                       pw.chunk(pw.INT32, [2], [1, 0])])])
        table.commit(table.entry("a.parquet", 2))
        self.open(self.path)
        self.assertEqual([('{"a":2.0,"new":7,"l":[{"z":11},{"z":21}]}', '{"x":5}', None),
                          (None, '{"x":5}', None)], self.rows("SELECT * FROM t"))
        self.open(self.path, "structs=columns")
        self.assertEqual([(2.0, '[{"z":11},{"z":21}]', 5, None), (None, None, 5, None)],
                         self.rows("SELECT [s.a], [s.l], [point.x], [none.x] FROM t"))
        with self.fails("s.new", "structs=json"):
            self.rows("SELECT [s.new] FROM t")

    def test_files_without_ids_need_a_name_mapping(self):
        table = self.create(ID, KIND)
        table.commit(table.file("a.parquet", {"key": [1], "kind": ["x"]}, ids={},
                                null_value_counts=[{"key": 2, "value": 0}]))
        with self.fails("a.parquet", "field ids"):
            self.ids()
        table.metadata["properties"]["schema.name-mapping.default"] = json.dumps(
            [{"field-id": 1, "names": ["id", "key"]}])
        table.save()
        self.open(self.path)
        self.assertEqual([(1, None)], self.rows("SELECT * FROM t WHERE kind IS NULL"))
