import { z } from 'zod';
import { DAY } from '../text';
import { Meta, Time } from './common';
import { Disruption, Rollout, Verdict } from './rollout';

/** How bad an incident was: a disruption's kind, or a rollout's verdict. */
export const Grade = z.enum([...Disruption.shape.kind.options, ...Verdict.options]);
export type Grade = z.infer<typeof Grade>;

export const HistoryView = z.object({
  meta: Meta,
  disruptions: z.array(Disruption),
  rollouts: z.array(Rollout),
  /** Which list has older entries than those given. */
  more: z.object({ disruptions: z.boolean(), rollouts: z.boolean() }),
});
export type HistoryView = z.infer<typeof HistoryView>;

export const Period = z.enum(['day', 'week', 'month']);
export type Period = z.infer<typeof Period>;
export const PERIOD_MS: Record<Period, number> = { day: DAY, week: 7 * DAY, month: 30 * DAY };

export const Availability = z.object({
  /** The share of time spent serving, out of that spent serving, degraded or down. Null if there was none. */
  availability: z.number().nullable(),
  /** The share of the period in which the status was known. */
  observed: z.number(),
  servingMs: z.number(),
  degradedMs: z.number(),
  downMs: z.number(),
});
export type Availability = z.infer<typeof Availability>;

export const AvailabilityView = z.object({
  meta: Meta,
  /** Where each period begins. All end at the moment shown. */
  from: z.object({ day: Time, week: Time, month: Time }),
  /** Every target seen in the month, the least available first. */
  targets: z.array(
    z.object({ id: z.string(), backend: z.string(), day: Availability, week: Availability, month: Availability }),
  ),
});
export type AvailabilityView = z.infer<typeof AvailabilityView>;
