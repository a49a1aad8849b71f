import { setTimeout as sleep } from 'node:timers/promises';
import type { Target } from '@/lib/model/target';
import { matchesPattern } from '@/lib/model/target-pattern';
import { Collector } from './collector/collector';
import { type Connection, connect } from './kube/connection';
import { type Memory, shortMemory } from './memory';
import type { ProbingOptions } from './prober/probing';
import { readSample } from './sample/manifest';
import { Sampler } from './sample/sampler';
import type { Settings } from './settings';
import { UserError } from './user-error';

const POLL_MS = 10;

/** A running view of one cluster. */
export interface Live extends Memory {
  connection: Connection;
  collector: Collector;
  /** Present with --sample. */
  sampler?: Sampler;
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
export async function startLive(
  options: ProbingOptions,
  remember: (connection: Connection) => Memory | Promise<Memory> = shortMemory,
): Promise<Live> {
  const sample = options.settings.sample === undefined ? undefined : await readSample(options.settings.sample);
  const connection = await connect(options.settings);
  const memory = await remember(connection);
  const { clock, journal, source } = memory;
  const collector = new Collector(connection, journal, clock, options);
  const sampler = sample && new Sampler(sample, collector.probing);
  const stop = (): void => {
    sampler?.stop();
    collector.stop();
    memory.stop();
    connection.close();
  };

  // In a pod, an API server that is away is the very time at which the dashboard must stay up.
  const contact = await collector.firstContact;
  if (!contact.reachable && connection.podNamespace === undefined) {
    stop();
    throw new UserError(contact.message);
  }
  return { connection, clock, journal, collector, sampler, source, stop };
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
