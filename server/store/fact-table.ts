import type { Statement } from 'better-sqlite3';
import { CLUSTER, type Observation, SINGLE } from '@/lib/model/facts';
import type { Database } from './database';
import { FOREVER } from './migrations';

type Name = [scope: string, kind: string, key: string];
type Row = [...Name, at: number, value: string | null];
type Range = { from: number; to: number; limit: number };

/**
 * A fact whose length has N digits and that reaches `from` began less than 10^N before it. So one short index range
 * for each N finds all that touch a time, however many came and went since the oldest of them began.
 */
const LENGTHS = `lengths (digits, reach) AS (VALUES ${Array.from(
  String(FOREVER),
  (_, index) => `(${index + 1}, ${10n ** BigInt(index + 1)})`,
).join(', ')})`;
const OBSERVER = `(SELECT id FROM series WHERE scope = '${CLUSTER}' AND kind = 'observer' AND key = '${SINGLE}')`;

function observationOf([scope, kind, key, at, value]: Row): Observation {
  // We wrote it, and migrations keep it in the present shape.
  return { at, scope, kind, key, value: value === null ? null : JSON.parse(value) } as Observation;
}

/** Observations, each with the time until which it held. */
export class FactTable {
  private readonly findSeries: Statement<Name, number>;
  private readonly addSeries: Statement<Name>;
  private readonly insert: Statement<{ series: number; at: number; value: string | null }>;
  private readonly endPrevious: Statement<{ series: number; at: number }>;
  private readonly inRange: Statement<Range, Row>;
  private readonly inScope: Statement<Range & { scope: string }, Row>;

  constructor(private readonly db: Database) {
    this.findSeries = db
      .prepare<Name, number>('SELECT id FROM series WHERE scope = ? AND kind = ? AND key = ?')
      .pluck();
    this.addSeries = db.prepare('INSERT INTO series (scope, kind, key) VALUES (?, ?, ?)');
    this.insert = db.prepare(`
      INSERT OR REPLACE INTO facts (series, at, value, until) VALUES (:series, :at, :value, iif(
        :value IS NULL, :at, coalesce((SELECT min(at) FROM facts WHERE series = :series AND at > :at), ${FOREVER})))`);
    this.endPrevious = db.prepare(`
      UPDATE facts SET until = :at
      WHERE series = :series AND at = (SELECT max(at) FROM facts WHERE series = :series AND at < :at) AND until > :at`);
    this.inRange = db
      .prepare<Range, Row>(`
        WITH ${LENGTHS} SELECT scope, kind, key, at, value
        FROM lengths CROSS JOIN facts INDEXED BY facts_by_length CROSS JOIN series ON id = series
        WHERE facts.digits = lengths.digits AND at BETWEEN :from - reach AND :to AND until >= :from LIMIT :limit`)
      .raw();
    this.inScope = db
      .prepare<Range & { scope: string }, Row>(`
        SELECT scope, kind, key, at, value FROM series CROSS JOIN facts ON series = id
        WHERE scope = :scope AND until >= :from
          AND at BETWEEN coalesce((SELECT max(at) FROM facts WHERE series = id AND at < :from), :from) AND :to
        LIMIT :limit`)
      .raw();
  }

  /** In any order. One for the same key and time replaces the earlier. */
  add({ scope, kind, key, at, value }: Observation): void {
    const series =
      this.findSeries.get(scope, kind, key) ?? Number(this.addSeries.run(scope, kind, key).lastInsertRowid);
    this.insert.run({ series, at, value: value === null ? null : JSON.stringify(value) });
    this.endPrevious.run({ series, at });
  }

  /** Those that held just before `from`, and those made from then up to `to`. Undefined if there are over `most`. */
  between(from: number, to: number, most: number, scope?: string): Observation[] | undefined {
    const range = { from, to, limit: most + 1 };
    const rows = scope === undefined ? this.inRange.all(range) : this.inScope.all({ ...range, scope });
    return rows.length > most ? undefined : rows.map(observationOf);
  }

  /** The last moment, up to a time, at which the observer was live. */
  lastLive(time: number): number | undefined {
    return this.db
      .prepare<{ time: number }, number>(`
        SELECT min(until, :time) FROM facts WHERE series = ${OBSERVER} AND at <= :time AND instr(value, '"state":"live"')
        ORDER BY at DESC LIMIT 1`)
      .pluck()
      .get({ time });
  }

  /** Drops what had ended by a time. */
  prune(time: number): void {
    const thinned = this.db
      .prepare<{ time: number }, number>(`
        WITH ${LENGTHS} DELETE FROM facts INDEXED BY facts_by_length
        WHERE digits IN (SELECT digits FROM lengths) AND at <= :time AND until <= :time RETURNING series`)
      .pluck()
      .all({ time });
    const dropIfEmpty = this.db.prepare(
      'DELETE FROM series WHERE id = ? AND NOT EXISTS (SELECT 1 FROM facts WHERE series = id)',
    );
    for (const id of new Set(thinned)) dropIfEmpty.run(id);
    // The facts that remain of earlier times are not the whole truth, so those times must read as unobserved.
    this.db.prepare(`UPDATE facts SET at = :time WHERE series = ${OBSERVER} AND at < :time`).run({ time });
  }
}
