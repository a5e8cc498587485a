/** A `Database` of better-sqlite3, or a `DatabaseSync` of node:sqlite. */
export interface Database {
  loadExtension(path: string): unknown;
}

/**
 * The absolute path of the extension for this platform.
 * Throws if the package has none, as on Linux with musl.
 */
export function getLoadablePath(): string;

/**
 * Loads the extension into a connection.
 * A `DatabaseSync` must have been opened with `{ allowExtension: true }`.
 */
export function load(db: Database): void;
