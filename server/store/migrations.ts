/** The end of whatever has not ended. Every real time is below it. */
export const FOREVER = Number.MAX_SAFE_INTEGER;

/** "HKLN", in the file's header. */
export const APPLICATION_ID = 0x484b4c4e;

/**
 * Format N is what the first N of these make. Never change one that was released: add one, also to rewrite stored
 * JSON, and run `npm run fixture:history`.
 */
export const MIGRATIONS = [
  `
  -- One row. History is complete from since to alive, and its summaries up to summarised.
  CREATE TABLE extent (since INTEGER NOT NULL, summarised INTEGER NOT NULL, alive INTEGER NOT NULL) STRICT;

  CREATE TABLE series (
    id INTEGER PRIMARY KEY, scope TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, UNIQUE (scope, kind, key)
  ) STRICT;

  -- A value holds until the next row of its series. A row with none ends the one before, and has no length.
  CREATE TABLE facts (
    series INTEGER NOT NULL, at INTEGER NOT NULL, until INTEGER NOT NULL, value TEXT,
    digits INTEGER NOT NULL AS (length(until - at)),
    UNIQUE (series, at)
  ) STRICT;
  CREATE INDEX facts_by_length ON facts (digits, at, until);

  CREATE TABLE statuses (
    backend TEXT NOT NULL, target TEXT NOT NULL, status TEXT NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL,
    PRIMARY KEY (backend, target, status, start)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE incidents (
    type TEXT NOT NULL, backend TEXT NOT NULL, target TEXT NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL,
    grade TEXT NOT NULL, value TEXT NOT NULL
  ) STRICT;
  CREATE INDEX incidents_by_start ON incidents (type, start DESC, backend, target, end, grade);
  CREATE INDEX incidents_by_end ON incidents (type, end, start);
  CREATE UNIQUE INDEX incidents_by_backend ON incidents (type, backend, start, target);
  `,
];
