// Joins a Parquet file with a SQLite table. After `npm install` here:
//
//   node join.js ../../build/parquet.so
import { fileURLToPath } from "node:url";
import Database from "better-sqlite3";

const trips = fileURLToPath(new URL("../data/trips.parquet", import.meta.url));

const db = new Database(":memory:");
db.loadExtension(process.argv[2]);
db.exec(`
  CREATE TABLE zones(id INTEGER PRIMARY KEY, name TEXT);
  INSERT INTO zones VALUES (1, 'Harbour'), (2, 'Old Town'), (3, 'Airport');
  CREATE VIRTUAL TABLE temp.trips USING parquet('${trips.replaceAll("'", "''")}');
`);

const trip = db.prepare(
  "SELECT t.started_at, z.name FROM trips t JOIN zones z ON z.id = t.zone WHERE t.id = ?",
);
console.log(JSON.stringify(trip.get(5)));
