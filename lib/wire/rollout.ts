import { z } from 'zod';
import { Finding } from '../model/finding';
import { Headline, Meta, Time } from './common';
import { Timeline } from './timeline';

export const Verdict = z.enum(['clean', 'disturbed', 'unknown']);
export type Verdict = z.infer<typeof Verdict>;

export const RolloutKind = z.enum(['install', 'upgrade', 'restart', 'rollback', 'churn', 'certificate']);
export type RolloutKind = z.infer<typeof RolloutKind>;

export const Rollout = z.object({
  /** `BACKEND@START`, with START in milliseconds since the epoch. */
  id: z.string(),
  backend: z.string(),
  name: z.string(),
  namespace: z.string().optional(),
  /** Each as `Kind/name`. */
  workloads: z.array(z.string()),
  kind: RolloutKind,
  start: Time,
  /** Null while it runs. Until then the verdict is `disturbed` or `unknown`, never `clean`. */
  end: Time.nullable(),
  /** A newer revision took over before this one was done. */
  overtaken: z.boolean(),
  /** It was not seen to finish: at `end` it was overtaken, stuck or out of sight. */
  unfinished: z.boolean().optional(),
  verdict: Verdict,
  /** "Disturbed: nothing served for 3.6 s. Both new pods were Ready about 4 s before they listened." */
  sentence: z.string(),
  downMs: z.number(),
  degradedMs: z.number(),
  /** What the verdict rests on: which probes, from where, how often. */
  evidence: z.string(),
  /** The cause first. */
  findings: z.array(Finding),
});
export type Rollout = z.infer<typeof Rollout>;

export const RolloutsView = z.object({ meta: Meta, rollouts: z.array(Rollout) });
export type RolloutsView = z.infer<typeof RolloutsView>;

export const RolloutView = z.object({ meta: Meta, rollout: Rollout, previous: Rollout.optional() });
export type RolloutView = z.infer<typeof RolloutView>;

export const Disruption = z.object({
  target: z.string(),
  backend: z.string(),
  kind: z.enum(['blip', 'outage']),
  start: Time,
  end: Time.nullable(),
  durationMs: z.number(),
  /** The uncertainty of its two edges together. */
  slackMs: z.number(),
  status: z.enum(['down', 'degraded']),
  /** It answered, but late. */
  stall: z.boolean(),
  code: z.string(),
  detail: z.string(),
});
export type Disruption = z.infer<typeof Disruption>;

export const DisruptionsView = z.object({ meta: Meta, disruptions: z.array(Disruption) });
export type DisruptionsView = z.infer<typeof DisruptionsView>;

export const WallView = z.object({
  meta: Meta,
  headline: Headline,
  /** Running rollouts, and those that ended in the last half minute. Disturbed ones first. */
  following: z.array(z.object({ rollout: Rollout, timeline: Timeline })),
  /** How many more are running than fit. */
  more: z.number(),
  /** Backends that are not serving, the most harmful first. */
  troubled: z.array(Headline.extend({ name: z.string() })),
  recent: z.array(Rollout),
});
export type WallView = z.infer<typeof WallView>;
