import { equal } from '../equal';
import { type Health, judgeBackend } from '../health/judgement';
import { type LaneState, lanesOf } from '../health/lanes';
import { type BackendState, SINGLE } from '../model/facts';
import { isFailing } from '../model/finding';
import { endpointOfProbe } from '../model/probe';
import { type Progress, progressOf } from '../rollout/progress';
import type { BackendHistory } from './backend-history';
import { Series, Table } from './series';

/** The key of the worst of a backend's targets. */
export const WHOLE_BACKEND = '';

interface Change {
  kind: keyof BackendState;
  key: string;
  value: unknown;
}

/**
 * Judges a backend at each moment at which one of its facts changed. A probe that hung reports late, dated from its
 * start, so the series are rewound to the earliest new fact and judged again from there.
 */
export class Derivation {
  /** By target id, and under WHOLE_BACKEND. Each series is null where nothing was observed. */
  readonly health = new Table<Health>();
  readonly lanes = new Table<LaneState>();
  readonly progress = new Series<Progress>();
  /** For each moment of change, how much earlier it may really have been: by endpoint, and under WHOLE_BACKEND. */
  private readonly slack = new Table<number>();
  private staleFrom = -Infinity;

  constructor(
    private readonly history: BackendHistory,
    private readonly target: string,
  ) {}

  invalidate(at: number): void {
    this.staleFrom = Math.min(this.staleFrom, at);
  }

  slackAt(time: number, endpoint = WHOLE_BACKEND): number | undefined {
    const entry = this.slack.get(endpoint)?.entryAt(time);
    return (entry?.at === time && entry.value) || undefined;
  }

  forget(time: number): void {
    for (const series of [this.health, this.lanes, this.progress, this.slack]) series.forget(time);
    for (const key of this.slack.keys()) if (key !== WHOLE_BACKEND && !this.lanes.has(key)) this.slack.delete(key);
  }

  catchUp(): this {
    if (this.staleFrom === Infinity) return this;
    const { facts, observer, floor } = this.history;
    const from = Math.max(this.staleFrom, floor);
    this.staleFrom = Infinity;
    for (const series of [...this.health.values(), ...this.lanes.values(), ...this.slack.values(), this.progress]) {
      series.rewind(from);
    }

    // Times are whole milliseconds.
    const state = facts.at(from - 1);
    const moments = new Map<number, Change[]>([[from, []]]);
    for (const { at } of observer.entries) if (at > from) moments.set(at, []);
    facts.each(from - 1, (kind, key, at, value) => {
      const changes = moments.get(at) ?? [];
      moments.set(at, changes);
      changes.push({ kind, key, value });
    });
    for (const [at, changes] of [...moments].sort(([a], [b]) => a - b)) this.step(at, state, changes);
    return this;
  }

  private step(at: number, state: BackendState, changes: Change[]): void {
    for (const { kind, key, value } of changes) {
      const values = state[kind] as Map<string, unknown>;
      if (value === null) values.delete(key);
      else values.set(key, value);
    }
    const seen = this.history.observer.at(at)?.state === 'live' && state.sight.has(SINGLE) && state.target.size > 0;
    const targets = [...state.target.values()].filter(({ id }) => this.target === WHOLE_BACKEND || id === this.target);
    const judged = seen && targets.length > 0 ? judgeBackend(state, targets) : undefined;

    const health = new Map<string, Health>();
    for (const [id, judgement] of judged?.targets ?? []) health.set(id, judgement.health);
    if (judged) health.set(WHOLE_BACKEND, judged.worst);
    record(this.health, at, health);
    record(this.lanes, at, judged ? lanesOf(state, [...judged.targets.values()]) : new Map());

    const before = this.progress.entries.at(-1)?.value ?? undefined;
    const rotatedAt = changes.some((change) => this.isRotation(change, at)) ? at : before?.rotatedAt;
    append(this.progress, at, judged && { ...progressOf(state), failing: isFailing(judged.worst.status), rotatedAt });

    for (const { kind, key } of changes) if (kind === 'probe') this.noteSlack(at, key);
  }

  private noteSlack(at: number, key: string): void {
    const series = this.history.facts.tables.probe.get(key);
    const [before, after] = [series?.at(at - 1), series?.at(at)];
    // The same result, seen again as its endpoint entered rotation, is no edge of the probe's.
    if (!after?.slackMs || (before?.outcome === after.outcome && before.chain === after.chain)) return;
    for (const holder of [WHOLE_BACKEND, endpointOfProbe(key)]) {
      this.slack.series(holder).set(at, Math.max(after.slackMs, this.slackAt(at, holder) ?? 0));
    }
  }

  /** Whether a bundle was replaced, or an endpoint began to serve another chain. */
  private isRotation({ kind, key }: Change, at: number): boolean {
    const { target, probe } = this.history.facts.tables;
    const differ = (before?: string, after?: string): boolean => Boolean(before && after && before !== after);
    if (kind === 'target') return differ(target.get(key)?.at(at - 1)?.bundle.id, target.get(key)?.at(at)?.bundle.id);
    return kind === 'probe' && differ(probe.get(key)?.at(at - 1)?.chain, probe.get(key)?.at(at)?.chain);
  }
}

function append<Value>(series: Series<Value>, at: number, value: Value | undefined): void {
  if (!equal(series.entries.at(-1)?.value ?? undefined, value)) series.entries.push({ at, value: value ?? null });
}

function record<Value>(table: Table<Value>, at: number, values: Map<string, Value>): void {
  for (const key of values.keys()) table.series(key);
  for (const [key, series] of table) append(series, at, values.get(key));
}
