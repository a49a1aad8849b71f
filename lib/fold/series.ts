export interface Entry<Value> {
  readonly at: number;
  readonly value: Value | null;
}

export interface Stretch<Value> {
  start: number;
  end: number;
  value: Value;
}

/** One key's values over time. Each holds until the next, and null means that there is none. */
export class Series<Value> {
  readonly entries: Entry<Value>[] = [];

  /** The index of the entry in force at a time, or -1. */
  indexAt(time: number): number {
    let low = 0;
    let high = this.entries.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.entries[middle]?.at ?? 0) <= time) low = middle + 1;
      else high = middle;
    }
    return low - 1;
  }

  entryAt(time: number): Entry<Value> | undefined {
    const index = this.indexAt(time);
    return index < 0 ? undefined : this.entries[index];
  }

  at(time: number): Value | undefined {
    return this.entryAt(time)?.value ?? undefined;
  }

  /** The latest value up to a time, even if it has since ended. */
  lastKnown(time: number): Value | undefined {
    return this.entries.findLast((entry) => entry.at <= time && entry.value !== null)?.value ?? undefined;
  }

  set(at: number, value: Value | null): void {
    const index = this.indexAt(at);
    if (index >= 0 && this.entries[index]?.at === at) this.entries[index] = { at, value };
    else this.entries.splice(index + 1, 0, { at, value });
  }

  /** The values that held between two times, cut to them. */
  between(from: number, to: number): Stretch<Value>[] {
    const stretches: Stretch<Value>[] = [];
    for (let index = Math.max(0, this.indexAt(from)); index < this.entries.length; index++) {
      const entry = this.entries[index];
      if (!entry || entry.at > to) break;
      if (entry.value === null) continue;
      const end = Math.min(to, this.entries[index + 1]?.at ?? to);
      stretches.push({ start: Math.max(from, entry.at), end, value: entry.value });
    }
    return stretches;
  }

  /** Each value set between two times, with the last one known before it. */
  changes(from: number, to: number): { at: number; before: Value; after: Value }[] {
    const changes = [];
    let before: Value | undefined;
    for (const { at, value } of this.entries) {
      if (at > to) break;
      if (value === null) continue;
      if (before !== undefined && at >= from) changes.push({ at, before, after: value });
      before = value;
    }
    return changes;
  }

  /** Drops the entries from a time on. */
  rewind(time: number): void {
    while ((this.entries.at(-1)?.at ?? -Infinity) >= time) this.entries.pop();
  }

  /** Drops the entries that had ended by a time. */
  forget(time: number): void {
    const index = this.indexAt(time);
    if (index >= 0) this.entries.splice(0, this.entries[index]?.value === null ? index + 1 : index);
  }
}

/** The series of one kind of fact, by key. */
export class Table<Value> extends Map<string, Series<Value>> {
  series(key: string): Series<Value> {
    const series = this.get(key) ?? new Series<Value>();
    this.set(key, series);
    return series;
  }

  /** Sorted by key, so that nothing downstream depends on the order in which observations came. */
  sorted(): [string, Series<Value>][] {
    return [...this].sort(([a], [b]) => (a < b ? -1 : 1));
  }

  at(time: number): Map<string, Value> {
    const values = new Map<string, Value>();
    for (const [key, series] of this.sorted()) {
      const value = series.at(time);
      if (value !== undefined) values.set(key, value);
    }
    return values;
  }

  /** The time of the latest entry up to a time. */
  latestAt(time: number): number {
    let latest = -Infinity;
    for (const series of this.values()) latest = Math.max(latest, series.entryAt(time)?.at ?? latest);
    return latest;
  }

  forget(time: number): void {
    for (const [key, series] of this) {
      series.forget(time);
      if (series.entries.length === 0) this.delete(key);
    }
  }
}

/** Joins neighbours that touch and say the same. */
export function joinStretches<Value>(
  stretches: Stretch<Value>[],
  same: (a: Value, b: Value) => boolean,
): Stretch<Value>[] {
  const joined: Stretch<Value>[] = [];
  for (const stretch of stretches) {
    const last = joined.at(-1);
    if (last?.end === stretch.start && same(last.value, stretch.value)) last.end = stretch.end;
    else joined.push({ ...stretch });
  }
  return joined;
}

export function lengthOf({ start, end }: { start: number; end: number }): number {
  return end - start;
}
