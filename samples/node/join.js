// Joins a Parquet file with a SQLite table. After `./dev dist`, run here:
//
//   npm install --no-save ../../dist/sqlite-parquet-*.tgz
//   node join.js
import { fileURLToPath } from "node:url";
import Database from "better-sqlite3";
import * as sqliteParquet from "sqlite-parquet";

const trips = fileURLToPath(new URL("../data/trips.parquet", import.meta.url));

const db = new Database(":memory:");
sqliteParquet.load(db);
db.exec(`
  CREATE TABLE zones(id INTEGER PRIMARY KEY, name TEXT);
  INSERT INTO zones VALUES (1, 'Harbour'), (2, 'Old Town'), (3, 'Airport');
  CREATE VIRTUAL TABLE temp.trips USING parquet('${trips.replaceAll("'", "''")}');
`);

const trip = db.prepare(
  "SELECT t.started_at, z.name FROM trips t JOIN zones z ON z.id = t.zone WHERE t.id = ?",
);
console.log(JSON.stringify(trip.get(5)));
