import { equal } from '@/lib/equal';
import type { Sight } from '@/lib/model/facts';
import type { Probe } from '@/lib/model/probe';
import type { Target } from '@/lib/model/target';
import { SECOND } from '@/lib/text';
import type { Clock } from '@/server/clock';
import type { Journal } from '@/server/journal';
import type { Connection } from '@/server/kube/connection';
import type { Settings } from '@/server/settings';
import { Budget } from './budget';

export interface ProbingOptions {
  settings: Settings;
  /** Whether to send a target reviews: for as long as we run, until each pod has answered one, or not at all. */
  reviews(target: Target): 'always' | 'until-answered' | 'never';
  /** The targets to probe. All by default. */
  wants?(target: Target): boolean;
  /** Holds every backend at one pace, for commands that look once or that must miss nothing. */
  pace?: 'rest' | 'fast';
  /** Tells the user what a sample cannot show. Standard error by default. */
  say?(text: string): void;
  /** Whether to read the API server's metrics. Counters tell nothing to a command that looks once. */
  countsCalls?: boolean;
  /** For a single look: a probe that has passed is not repeated, and one that met silence is, at once. */
  once?: boolean;
}

const DEFAULT_INTERVALS = {
  direct: { rest: 2 * SECOND, fast: 50 },
  forward: { rest: 10 * SECOND, fast: 200 },
};
/** Discovery and the pod proxy. Each costs the API server about a tenth of a port-forward. */
const API_REQUESTS_PER_SECOND = 200;

/** What the probers of all backends share. */
export class Probing {
  readonly settings: Settings;
  readonly budgets: Record<'direct' | 'forward' | 'api', Budget>;
  vantage: Pick<Sight, 'via' | 'inside' | 'home'> = { via: 'port-forward', inside: false };
  isPaused = true;
  /** Whether aggregated discovery calls a group's version stale. The collector, which follows it, sets this. */
  isStale: (groupVersion: string) => Promise<boolean> = async () => false;
  /** While set, a pod's refusal of our review is taken as how this webhook treats any such review. */
  takesBaseline = false;
  /** When a pod of each backend last answered us directly. It tells our own network's trouble from a pod's. */
  readonly answeredAt = new Map<string, number>();

  constructor(
    readonly connection: Connection,
    readonly journal: Journal,
    readonly clock: Clock,
    readonly options: ProbingOptions,
  ) {
    this.settings = options.settings;
    const { interval, fastInterval, maxRate, maxForwardRate } = this.settings;
    const paces = (defaults: { rest: number; fast: number }): { rest: number; fast: number } => {
      const rest = interval ?? defaults.rest;
      return { rest, fast: Math.min(rest, fastInterval ?? defaults.fast) };
    };
    this.budgets = {
      direct: new Budget(maxRate, paces(DEFAULT_INTERVALS.direct)),
      forward: new Budget(maxForwardRate, paces(DEFAULT_INTERVALS.forward)),
      api: new Budget(API_REQUESTS_PER_SECOND, paces(DEFAULT_INTERVALS.direct)),
    };
  }

  /** From anywhere else, a pod's address may belong to some unrelated machine, so `auto` does not dial it. */
  locate(onNode: boolean): void {
    const home = this.connection.podNamespace;
    const inside = home !== undefined || onNode || this.settings.via === 'direct';
    const via = this.settings.via === 'auto' ? (inside ? 'direct' : 'port-forward') : this.settings.via;
    this.vantage = { via, inside, home };
  }

  /** Writes a probe's result unless only its timing is new. Returns whether it was a change. */
  record(at: number, backend: string, key: string, probe: Probe): boolean {
    const standing = this.journal.table(backend, 'probe')?.get(key)?.at(at);
    if (standing && equal({ ...standing, slackMs: probe.slackMs }, probe)) return false;
    return this.journal.put(at, backend, 'probe', key, probe);
  }
}
