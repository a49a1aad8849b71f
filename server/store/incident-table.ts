import type { Statement } from 'better-sqlite3';
import { getOrCreate } from '@/lib/collections';
import { gradeOf, type Incident, type Selection, targetOf } from '@/lib/views/source';
import type { Database } from './database';
import { endOf, INCIDENT_TYPES, type Incidents, type IncidentType, startOf } from './incidents';
import { FOREVER } from './migrations';

/** Those that began by `to`, and whose end lies from `from` to `endsBy`. */
export type Search = Omit<Selection, 'now'> & { endsBy: number };

/** Disruptions and rollouts, as they were judged while their facts were in memory. */
export class IncidentTable {
  private readonly dropLater: Statement<[IncidentType, string, number]>;
  private readonly insert: Statement<[IncidentType, string, string, number, number, string, string]>;
  private readonly searches = new Map<string, Statement<object, string>>();

  constructor(private readonly db: Database) {
    this.dropLater = db.prepare('DELETE FROM incidents WHERE type = ? AND backend = ? AND end >= ?');
    this.insert = db.prepare('INSERT OR REPLACE INTO incidents VALUES (?, ?, ?, ?, ?, ?, ?)');
  }

  /** Makes these a backend's only incidents that last to a time or longer. */
  replace(type: IncidentType, backend: string, from: number, incidents: Incident[]): void {
    this.dropLater.run(type, backend, from);
    for (const each of incidents)
      this.insert.run(type, backend, targetOf(each), startOf(each), endOf(each), gradeOf(each), JSON.stringify(each));
  }

  /** In the order of `pick`. */
  find<Type extends IncidentType>(type: Type, search: Search): Incidents[Type][] {
    const ofOne = search.backend !== undefined;
    const statement = getOrCreate(this.searches, String(ofOne), () =>
      this.db
        .prepare<object, string>(`
          SELECT value FROM incidents INDEXED BY ${ofOne ? 'incidents_by_backend' : 'incidents_by_start'}
          WHERE type = :type ${ofOne ? 'AND backend = :backend' : ''} AND start <= :to AND end BETWEEN :from AND :endsBy
            AND (:grade IS NULL OR grade = :grade) AND instr(lower(backend || ' ' || target), :search)
          ORDER BY start DESC, backend, target LIMIT :limit`)
        .pluck(),
    );
    const { grade = null, limit = -1 } = search;
    return statement
      .all({ ...search, type, grade, limit, search: search.search ?? '' })
      .map((text) => JSON.parse(text));
  }

  lastingTo<Type extends IncidentType>(type: Type, time: number): Incidents[Type][] {
    return this.find(type, { from: time, to: FOREVER, endsBy: FOREVER });
  }

  /** By backend, the earliest start of what was under way at a time. */
  startsBefore(time: number): Map<string, number> {
    const starts = this.db.prepare<[number, number], [string, number]>(`
      SELECT backend, min(start) FROM incidents INDEXED BY incidents_by_end
      WHERE type IN ('${INCIDENT_TYPES.join("', '")}') AND end >= ? AND start <= ? GROUP BY backend`);
    return new Map(starts.raw().all(time, time));
  }

  prune(time: number): void {
    const drop = this.db.prepare('DELETE FROM incidents WHERE type = ? AND end <= ?');
    for (const type of INCIDENT_TYPES) drop.run(type, time);
  }
}
