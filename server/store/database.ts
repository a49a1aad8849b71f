import { closeSync, mkdirSync, openSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type Sqlite from 'better-sqlite3';
import { errorCode } from '@/server/system-error';
import { APPLICATION_ID, MIGRATIONS } from './migrations';
import { Damaged, Unfit } from './trouble';

export type Database = Sqlite.Database;

/** Long enough for another process to finish a look at the file. Waiting blocks the event loop. */
const LOCK_WAIT_MS = 100;
/** The check reads every page. In a larger file, damage shows when a query meets it. */
const CHECKED_BYTES = 64 * 2 ** 20;

function connect(path: string, readonly: boolean): Database {
  // A native module: if it is missing or built for another Node, that must cost the history alone.
  const Driver: typeof Sqlite = createRequire(import.meta.url)('better-sqlite3');
  return new Driver(path, { readonly, timeout: LOCK_WAIT_MS });
}

/** The file's format. The connection cannot write, so a file that we refuse stays as it is, byte for byte. */
function inspect(path: string): number {
  const db = connect(path, true);
  try {
    const format = Number(db.pragma('user_version', { simple: true }));
    if (!db.prepare('SELECT 1 FROM sqlite_schema').get()) return 0;
    if (db.pragma('application_id', { simple: true }) !== APPLICATION_ID)
      throw new Unfit("is another program's database");
    if (format > MIGRATIONS.length)
      throw new Unfit(`was written by a newer Hookline (format ${format}; this one reads up to ${MIGRATIONS.length})`);
    if (statSync(path).size <= CHECKED_BYTES && db.pragma('quick_check(1)', { simple: true }) !== 'ok')
      throw new Damaged();
    return format;
  } finally {
    db.close();
  }
}

function createPrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    // SQLite gives its side files the same mode.
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if (errorCode(error) !== 'EEXIST') throw error;
  }
}

/** Opens or creates a database in the present format, and locks it until it is closed or the process dies. */
export function openDatabase(path: string): Database {
  createPrivately(path);
  const format = statSync(path).size > 0 ? inspect(path) : 0;
  const db = connect(path, false);
  try {
    db.pragma('locking_mode = EXCLUSIVE');
    if (format === 0) db.pragma('auto_vacuum = INCREMENTAL');
    // A commit then waits for no disk. It survives our death, and a power cut loses commits but not the file.
    db.pragma('journal_mode = WAL');
    db.pragma('synchronous = NORMAL');
    db.pragma('wal_autocheckpoint = 128');
    db.pragma(`journal_size_limit = ${2 ** 20}`);
    db.transaction(() => {
      if (format === MIGRATIONS.length) return;
      for (const migration of MIGRATIONS.slice(format)) db.exec(migration);
      db.pragma(`application_id = ${APPLICATION_ID}`);
      db.pragma(`user_version = ${MIGRATIONS.length}`);
    }).exclusive();
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}
