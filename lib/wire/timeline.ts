import { z } from 'zod';
import { MILESTONES } from '../model/workload';
import { Meta, Span, StatusSpan, Time } from './common';

/** What Kubernetes says of a pod. */
export const Says = z.enum(['pending', 'scheduled', 'initialized', 'started', 'ready', 'terminating']);
export type Says = z.infer<typeof Says>;

/** What the probes found. `failing` is a failure while in rotation: Ready but not serving. `idle` is a harmless one. */
export const Does = z.enum(['serving', 'failing', 'idle', 'unknown']);
export type Does = z.infer<typeof Does>;

/** What the startup probe, or else the liveness probe, allows. The two differ when timeouts outlast the period. */
export const Budget = z.object({ probe: z.enum(['startup', 'liveness']), minMs: z.number(), maxMs: z.number() });
export type Budget = z.infer<typeof Budget>;

/** Counted from the pod's creation. `gapMs` is serving less Ready: above zero, it was Ready before it served. */
export const Startup = z.object({
  toReadyMs: z.number().optional(),
  toServingMs: z.number().optional(),
  gapMs: z.number().optional(),
  /** From the container's start until it was Ready: the time that the budget bounds. */
  usedMs: z.number().optional(),
  budget: Budget.optional(),
});
export type Startup = z.infer<typeof Startup>;

/** A pod, or an address with no pod behind it. */
export const Lane = z.object({
  key: z.string(),
  name: z.string(),
  /** Lanes come sorted by group, oldest first: "webhook rev 7". */
  group: z.string(),
  node: z.string().optional(),
  /** `reported` spans come from Kubernetes' own whole-second times, for the time before Hookline watched. */
  says: z.array(Span.extend({ says: Says, inRotation: z.boolean(), reported: z.boolean().optional() })),
  does: z.array(Span.extend({ does: Does })),
  milestones: z.array(
    z.object({
      at: Time,
      kind: z.enum(['created', ...MILESTONES, 'inRotation', 'serving', 'terminating', 'restart', 'gone']),
      reported: z.boolean().optional(),
    }),
  ),
  startup: Startup,
});
export type Lane = z.infer<typeof Lane>;

export const Marker = z.object({
  at: Time,
  kind: z.enum(['image', 'revision', 'bundle', 'certificate', 'crd', 'node', 'event']),
  text: z.string(),
  reported: z.boolean().optional(),
});
export type Marker = z.infer<typeof Marker>;

export const Timeline = z.object({
  backend: z.string(),
  from: Time,
  to: Time,
  availability: z.array(StatusSpan),
  /** Endpoints in rotation, and those of them that serve. */
  counts: z.array(z.object({ start: Time, end: Time, ready: z.number(), serving: z.number() })),
  lanes: z.array(Lane),
  markers: z.array(Marker),
  /** The API server's own counts of real calls. */
  calls: z.array(
    z.object({
      start: Time,
      end: Time,
      total: z.number(),
      failed: z.number(),
      failOpens: z.number(),
      slowAboveMs: z.number().optional(),
    }),
  ),
});
export type Timeline = z.infer<typeof Timeline>;

export const TimelineView = z.object({ meta: Meta, timeline: Timeline });
export type TimelineView = z.infer<typeof TimelineView>;
