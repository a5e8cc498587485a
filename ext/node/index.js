// Loads sqlite-parquet into a connection. index.d.ts documents the functions.
// This one file serves `require` and `import`, since Node finds the names in `module.exports`.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

const BINARIES = path.join(__dirname, "binaries");
const MODULE_NAMES = { darwin: "parquet.dylib", win32: "parquet.dll" };

// `process.report` tells this too, but can take seconds, since it looks up every socket's peer.
function runsOnMusl() {
  try {
    return fs.readFileSync("/proc/self/maps", "latin1").includes("/ld-musl-");
  } catch {
    return false;
  }
}

function platformName() {
  const name = `${process.platform}-${process.arch}`;
  return process.platform === "linux" && runsOnMusl() ? `${name}-musl` : name;
}

function getLoadablePath() {
  const platform = platformName();
  const available = fs.readdirSync(BINARIES).sort();
  if (!available.includes(platform)) {
    throw new Error(
      `sqlite-parquet has no binary for ${platform}, only for ${available.join(", ")}. ` +
        "Build the extension from source, and give its path to db.loadExtension().",
    );
  }
  return path.join(BINARIES, platform, MODULE_NAMES[process.platform] ?? "parquet.so");
}

function load(db) {
  if (typeof db?.loadExtension !== "function") {
    throw new TypeError(
      "sqlite-parquet needs a database of better-sqlite3, or of node:sqlite in Node 22.13 or later",
    );
  }
  try {
    db.loadExtension(getLoadablePath());
  } catch (error) {
    if (error.code === "ERR_INVALID_STATE" && /not allowed/.test(error.message)) {
      error.message += "; open the database with { allowExtension: true }";
    }
    throw error;
  }
}

module.exports = { getLoadablePath, load };
