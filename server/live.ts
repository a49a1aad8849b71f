import { setTimeout as sleep } from 'node:timers/promises';
import { Fold } from '@/lib/fold/fold';
import type { Target } from '@/lib/model/target';
import { matchesPattern } from '@/lib/model/target-pattern';
import { DAY, HOUR, MINUTE } from '@/lib/text';
import { foldSource, type Source } from '@/lib/views/source';
import { Clock } from './clock';
import { Collector } from './collector/collector';
import { Journal } from './journal';
import { type Connection, connect } from './kube/connection';
import type { ProbingOptions } from './prober/probing';
import { readSample } from './sample/manifest';
import { Sampler } from './sample/sampler';
import type { Settings } from './settings';
import { UserError } from './user-error';

/** The strips' hour and a little more. A rollout or an outage that is still going is held for up to a day. */
const MEMORY = { keepMs: HOUR + 5 * MINUTE, atMostMs: DAY, sweepMs: MINUTE };
const POLL_MS = 10;

/** A running view of one cluster. */
export interface Live {
  connection: Connection;
  clock: Clock;
  journal: Journal;
  collector: Collector;
  source: Source;
  /** Present with --sample. */
  sampler?: Sampler;
  stop(): void;
}

/** `cadence` says how long reviews go on where they are on, and `byDefault` whether they are without a flag. */
export function reviewPolicy(
  settings: Settings,
  cadence: 'always' | 'until-answered',
  byDefault: boolean,
): ProbingOptions['reviews'] {
  const forAll = settings.review ?? (byDefault && settings.reviewTarget.length === 0);
  return (target: Target) =>
    forAll || settings.reviewTarget.some((pattern) => matchesPattern(pattern, target)) ? cadence : 'never';
}

/** The composition root for everything that looks at a cluster. Throws a UserError if it cannot be reached. */
export async function startLive(options: ProbingOptions): Promise<Live> {
  const sample = options.settings.sample === undefined ? undefined : await readSample(options.settings.sample);
  const connection = await connect(options.settings);
  const clock = new Clock();
  const journal = new Journal(new Fold());
  const collector = new Collector(connection, journal, clock, options);
  const sampler = sample && new Sampler(sample, collector.probing);
  const sweeper = setInterval(
    () => journal.fold.forget(clock.now() - MEMORY.keepMs, clock.now() - MEMORY.atMostMs),
    MEMORY.sweepMs,
  );
  const stop = (): void => {
    clearInterval(sweeper);
    sampler?.stop();
    collector.stop();
    clock.stop();
    connection.close();
  };

  // In a pod, an API server that is away is the very time at which the dashboard must stay up.
  const contact = await collector.firstContact;
  if (!contact.reachable && connection.podNamespace === undefined) {
    stop();
    throw new UserError(contact.message);
  }
  return { connection, clock, journal, collector, sampler, source: foldSource(journal.fold, () => clock.now()), stop };
}

/** Waits for the attempts that began before a time, since their results are dated from then. */
export function attemptsEnded({ collector, sampler }: Live, time: number, timeoutMs: number): Promise<boolean> {
  const isOut = (): boolean => [...collector.backends.values()].some(({ prober }) => prober.isOutSince(time));
  return until(() => !isOut() && !sampler?.isOutSince(time), timeoutMs);
}

/** Resolves with whether the condition came to hold in time. */
export async function until(condition: () => boolean, timeoutMs: number): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!condition()) {
    if (performance.now() >= deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}
