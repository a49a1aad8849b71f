import type { Statement } from 'better-sqlite3';
import type { StatusStretch, StatusTime } from '@/lib/health/uptime';
import type { Database } from './database';

type Cut = { backend: string; from: number };
type Row = StatusStretch & { backend: string };

/** Each target's statuses over time, from which availability is added up. */
export class StatusTable {
  private readonly dropLater: Statement<Cut>;
  private readonly shorten: Statement<Cut>;
  private readonly extend: Statement<Row>;
  private readonly insert: Statement<Row>;
  private readonly sums: Statement<{ from: number; to: number }, StatusTime>;
  private readonly latest: Statement<{ backend: string; time: number }, number | null>;

  constructor(private readonly db: Database) {
    this.dropLater = db.prepare('DELETE FROM statuses WHERE backend = :backend AND start >= :from');
    this.shorten = db.prepare('UPDATE statuses SET end = :from WHERE backend = :backend AND end > :from');
    this.extend = db.prepare(`
      UPDATE statuses SET end = :end WHERE backend = :backend AND target = :target AND status = :status AND end = :start`);
    this.insert = db.prepare('INSERT INTO statuses VALUES (:backend, :target, :status, :start, :end)');
    this.latest = db
      .prepare<{ backend: string; time: number }, number | null>(
        'SELECT min(max(end), :time) FROM statuses WHERE backend = :backend AND start <= :time',
      )
      .pluck();
    this.sums = db.prepare(`
      SELECT backend, target, status, sum(min(end, :to) - max(start, :from)) AS ms, min(max(end), :to) AS end
      FROM statuses WHERE end > :from AND start < :to GROUP BY backend, target, status`);
  }

  /** Makes these a backend's only stretches from a time on. */
  replace(backend: string, from: number, stretches: StatusStretch[]): void {
    this.dropLater.run({ backend, from });
    this.shorten.run({ backend, from });
    for (const stretch of stretches) {
      const row = { ...stretch, backend };
      if (stretch.start > from || this.extend.run(row).changes === 0) this.insert.run(row);
    }
  }

  between(from: number, to: number): StatusTime[] {
    return from < to ? this.sums.all({ from, to }) : [];
  }

  /** The last moment, up to a time, at which a backend was observed. */
  lastSeen(backend: string, time: number): number | undefined {
    return this.latest.get({ backend, time }) ?? undefined;
  }

  prune(time: number): void {
    this.db.prepare('DELETE FROM statuses WHERE end <= ?').run(time);
  }
}
