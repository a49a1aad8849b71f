import type { State } from '../model/facts';
import { Table } from './series';

/** The history of every fact in one scope. */
export class Ledger<Of> {
  readonly tables: { readonly [Kind in keyof Of]: Table<Of[Kind]> };
  readonly kinds: (keyof Of)[];
  /** The time of the latest entry. */
  latest = -Infinity;

  constructor(kinds: Record<keyof Of, unknown>) {
    this.kinds = Object.keys(kinds) as (keyof Of)[];
    this.tables = Object.fromEntries(this.kinds.map((kind) => [kind, new Table()])) as Ledger<Of>['tables'];
  }

  set<Kind extends keyof Of>(kind: Kind, key: string, at: number, value: Of[Kind] | null): void {
    this.tables[kind].series(key).set(at, value);
    this.latest = Math.max(this.latest, at);
  }

  at(time: number): State<Of> {
    const state: Partial<Record<keyof Of, unknown>> = {};
    for (const kind of this.kinds) state[kind] = this.tables[kind].at(time);
    return state as State<Of>;
  }

  /** The time of the latest entry up to a time. */
  latestAt(time: number): number {
    return time >= this.latest ? this.latest : Math.max(...this.kinds.map((kind) => this.tables[kind].latestAt(time)));
  }

  /** Calls back for each entry after a time, in no particular order. */
  each(after: number, visit: (kind: keyof Of, key: string, at: number, value: Of[keyof Of] | null) => void): void {
    for (const kind of this.kinds) {
      for (const [key, series] of this.tables[kind]) {
        for (const { at, value } of series.entries.slice(series.indexAt(after) + 1)) visit(kind, key, at, value);
      }
    }
  }

  forget(time: number): void {
    for (const kind of this.kinds) this.tables[kind].forget(time);
  }

  get isEmpty(): boolean {
    return this.kinds.every((kind) => this.tables[kind].size === 0);
  }
}
