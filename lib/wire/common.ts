import { z } from 'zod';
import { Right } from '../model/facts';
import { Status } from '../model/finding';

/** ISO 8601 with milliseconds. */
export const Time = z.iso.datetime({ precision: 3 });

/** A rollout in a recording, from the first moment at which it can be shown. */
export const Chapter = z.object({
  title: z.string(),
  about: z.string().optional(),
  from: Time,
  to: Time,
  rollout: z.string(),
});
export type Chapter = z.infer<typeof Chapter>;

export const RecordingInfo = z.object({
  title: z.string(),
  from: Time,
  to: Time,
  demo: z.boolean(),
  /** It holds some of the cluster's backends, and says nothing of the rest. */
  partial: z.boolean(),
  chapters: z.array(Chapter),
});
export type RecordingInfo = z.infer<typeof RecordingInfo>;

/** Comes with every view: which moment it shows, and how far to trust it. */
export const Meta = z.object({
  /** The moment shown. */
  at: Time,
  mode: z.enum(['live', 'past', 'recording']),
  /** The kubeconfig context, or "in-cluster". */
  cluster: z.string(),
  version: z.string().optional(),
  /** `stale`: the API server is away, and the view shows the last state, from `since`. `off`: nothing was observed. */
  freshness: z.object({
    state: z.enum(['starting', 'live', 'stale', 'off']),
    since: Time.optional(),
    message: z.string().optional(),
  }),
  /** The worst status of any target. `unknown` unless the view is fresh. */
  overall: Status,
  denied: z.array(Right),
  /** How far back history reaches, and why nothing is being recorded, if so. */
  history: z.object({ since: Time, problem: z.string().optional() }).optional(),
  recording: RecordingInfo.optional(),
});
export type Meta = z.infer<typeof Meta>;

/** The first line of a screen: the answer, in a sentence. */
export const Headline = z.object({ status: Status, text: z.string() });
export type Headline = z.infer<typeof Headline>;

/** Spans never overlap. Time that no span covers was not observed. */
export const Span = z.object({
  start: Time,
  end: Time,
  /** How much earlier than `start` it may really have begun. The next span's slack is that of this one's end. */
  slackMs: z.number().optional(),
  /** The finding's code and the observed value, where something is wrong. */
  code: z.string().optional(),
  detail: z.string().optional(),
});

export const StatusSpan = Span.extend({ status: Status });
export type StatusSpan = z.infer<typeof StatusSpan>;
