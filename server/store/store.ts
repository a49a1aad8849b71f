import { Fold } from '@/lib/fold/fold';
import { CLUSTER, type Observation } from '@/lib/model/facts';
import { TooMuch } from '@/lib/views/source';
import { MEMORY } from '@/server/memory';
import { type Database, openDatabase } from './database';
import { FactTable } from './fact-table';
import { IncidentTable } from './incident-table';
import { StatusTable } from './status-table';

/** History is complete from `since` to `alive`, and its summaries up to `summarised`. */
export interface Extent {
  since: number;
  summarised: number;
  alive: number;
}

export interface Load {
  from: number;
  to: number;
  backend?: string;
  /** The most observations to read. */
  most: number;
}

/** One cluster's database. */
export class Store {
  readonly facts: FactTable;
  readonly statuses: StatusTable;
  readonly incidents: IncidentTable;
  extent: Extent;

  private constructor(
    private readonly db: Database,
    begins: number,
  ) {
    this.facts = new FactTable(db);
    this.statuses = new StatusTable(db);
    this.incidents = new IncidentTable(db);
    db.prepare('INSERT INTO extent SELECT :begins, :begins, :begins - 1 WHERE NOT EXISTS (SELECT 1 FROM extent)').run({
      begins,
    });
    this.extent = db.prepare('SELECT * FROM extent').get() as Extent;
  }

  /** A new one's history `begins` at the given time. */
  static open(path: string, begins: number): Store {
    const db = openDatabase(path);
    try {
      return new Store(db, begins);
    } catch (error) {
      db.close();
      throw error;
    }
  }

  /** Does all of the work and moves the extent, or nothing. */
  write(moved: Partial<Extent>, work: () => void): void {
    const extent = { ...this.extent, ...moved };
    this.db.transaction(() => {
      work();
      this.db.prepare('UPDATE extent SET since = :since, summarised = :summarised, alive = :alive').run(extent);
    })();
    this.extent = extent;
  }

  /** A fold as the live one would be had it just forgotten all before `from`, with what was then under way whole. */
  load({ from, to, backend, most }: Load): Fold {
    const fold = new Fold(Math.max(from, this.extent.since));
    const floors = new Map<string, number>();
    for (const [id, start] of this.incidents.startsBefore(fold.floor)) {
      if (backend !== undefined && id !== backend) continue;
      const seen = this.statuses.lastSeen(id, start - 1) ?? start;
      floors.set(id, Math.max(seen - 1, fold.floor - MEMORY.atMostMs, this.extent.since));
    }
    const read = (first: number, last: number, scope?: string): Observation[] => {
      const observations = this.facts.between(first, last, most - fold.version, scope);
      if (!observations)
        throw new TooMuch(
          `This range holds more than ${most.toLocaleString('en')} observations. Ask for a shorter one.`,
        );
      return observations;
    };

    fold.apply(read(fold.floor, to, backend));
    if (backend !== undefined) fold.apply(read(fold.floor, to, CLUSTER));
    if (floors.size > 0) fold.apply(read(Math.min(...floors.values()), fold.floor, CLUSTER));
    for (const [id, floor] of floors) {
      const history = fold.apply(read(floor, fold.floor, id)).backends.get(id);
      if (history) history.floor = floor;
    }
    return fold;
  }

  get bytes(): number {
    const read = (name: string): number => Number(this.db.pragma(name, { simple: true }));
    return read('page_count') * read('page_size');
  }

  /** Drops all that had ended by a time, and gives the room back. */
  prune(since: number): void {
    this.write({ since }, () => {
      for (const table of [this.facts, this.statuses, this.incidents]) table.prune(since);
      this.db.exec('PRAGMA incremental_vacuum');
    });
  }

  close(): void {
    this.db.close();
  }
}
