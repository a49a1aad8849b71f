import { getOrCreate } from '@/lib/collections';
import type { Target, TargetKind } from '@/lib/model/target';
import { SECOND } from '@/lib/text';

/** What the API server counts under one webhook name, or one CRD. */
export interface Counts {
  total: number;
  errors: number;
  failOpens: number;
  unavailable: number;
  /** Requests that passed this kind of admission, whichever webhooks they matched. */
  admitted: number;
  /** By bound in milliseconds, the calls that took at most that long. */
  within: Map<number, number>;
}

const AMOUNTS = ['total', 'errors', 'failOpens', 'unavailable', 'admitted'] as const;

export function noCounts(): Counts {
  return { total: 0, errors: 0, failOpens: 0, unavailable: 0, admitted: 0, within: new Map() };
}

export function addCounts(a: Counts, b: Counts, sign = 1): Counts {
  const result = { ...a, within: new Map(a.within) };
  for (const amount of AMOUNTS) result[amount] += sign * b[amount];
  for (const [bound, calls] of b.within) result.within.set(bound, (result.within.get(bound) ?? 0) + sign * calls);
  return result;
}

/** The metrics do not name the configuration, so targets can share a key. */
export function counterKey({ kind, name }: Pick<Target, 'kind' | 'name'>): string {
  return `${kind} ${name}`;
}

const KINDS = new Map<string | undefined, TargetKind>([
  ['admit', 'mutating'],
  ['validating', 'validating'],
  ['validate', 'validating'],
]);
const WANTED = /^(?:apiserver_admission_(?:webhook|step)_|apiserver_crd_conversion_webhook_|process_start_time_)/;
const SAMPLE = /^(\w+)(?:\{(.*)\})? (\S+)/;
/** Names and codes hold no quotes, so no escapes need undoing. */
const LABEL = /(?:^|,)(\w+)="([^"]*)"/g;

/** One reading of one API server's /metrics, fed line by line (apiserver admission/metrics/metrics.go). */
export class Counters {
  /** When the process started. It tells one API server from another, and from its former self. */
  startedAt: number | undefined;
  private readonly byKey = new Map<string, Counts>();
  private readonly admitted = new Map<string, number>();

  take(line: string): void {
    if (!WANTED.test(line)) return;
    const [, metric, labelText = '', valueText] = SAMPLE.exec(line) ?? [];
    const value = Number(valueText);
    if (!Number.isFinite(value) || value < 0) return;
    const labels = new Map([...labelText.matchAll(LABEL)].map(([, name, text]) => [name, text]));
    const kind = KINDS.get(labels.get('type'));
    if (metric === 'process_start_time_seconds') this.startedAt = Math.round(value * SECOND);
    else if (metric === 'apiserver_crd_conversion_webhook_duration_seconds_count') {
      const counts = this.countsOf('conversion', labels.get('crd_name'));
      counts.total += value;
      if (labels.get('succeeded') === 'false') counts.errors += value;
    } else if (kind && metric === 'apiserver_admission_step_admission_duration_seconds_count') {
      this.admitted.set(kind, (this.admitted.get(kind) ?? 0) + value);
    } else if (kind && labels.has('name')) takeWebhook(this.countsOf(kind, labels.get('name')), metric, labels, value);
  }

  /**
   * What was counted since an earlier reading of the same process. A series appears on its first use, so a missing one
   * is zero. Undefined if any has fallen: then the two do not belong together.
   */
  since(earlier: Counters): Map<string, Counts> | undefined {
    const deltas = new Map<string, Counts>();
    for (const key of new Set([...this.byKey.keys(), ...earlier.byKey.keys()])) {
      const delta = addCounts(this.get(key), earlier.get(key), -1);
      if (AMOUNTS.some((amount) => delta[amount] < 0)) return undefined;
      deltas.set(key, delta);
    }
    return deltas;
  }

  private get(key: string): Counts {
    return { ...(this.byKey.get(key) ?? noCounts()), admitted: this.admitted.get(key.split(' ')[0] ?? '') ?? 0 };
  }

  private countsOf(kind: TargetKind, name = ''): Counts {
    // A slice of the line would keep the whole line alive.
    return getOrCreate(this.byKey, counterKey({ kind, name: structuredClone(name) }), noCounts);
  }
}

type Labels = ReadonlyMap<string | undefined, string | undefined>;

function takeWebhook(counts: Counts, metric: string | undefined, labels: Labels, value: number): void {
  if (metric === 'apiserver_admission_webhook_admission_duration_seconds_count') counts.total += value;
  else if (metric === 'apiserver_admission_webhook_fail_open_count') counts.failOpens += value;
  else if (metric === 'apiserver_admission_webhook_rejection_count') {
    if (labels.get('error_type') !== 'no_error') counts.errors += value;
    else if (labels.get('rejection_code') === '503') counts.unavailable += value;
  } else if (metric === 'apiserver_admission_webhook_admission_duration_seconds_bucket') {
    const bound = Number(labels.get('le')) * SECOND;
    if (Number.isFinite(bound)) counts.within.set(bound, (counts.within.get(bound) ?? 0) + value);
  }
}
