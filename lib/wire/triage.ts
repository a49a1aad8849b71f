import { z } from 'zod';
import { Difference } from '../changes/differences';
import { Finding, Status } from '../model/finding';
import { Headline, Meta, Time } from './common';

/** The smallest reversible step that lets requests pass while one target fails. */
export const WayOut = z.object({
  target: z.string(),
  /** What the command does, and why no less will do. */
  text: z.string(),
  command: z.string(),
  undo: z.string(),
  /** What goes unenforced or is at risk until the undo. */
  meanwhile: z.string(),
  revertedBy: z.string().optional(),
});
export type WayOut = z.infer<typeof WayOut>;

export const Change = z.object({
  at: Time,
  kind: z.enum(['configuration', 'bundle', 'certificate', 'service', 'workload']),
  text: z.string(),
  differences: z.array(Difference),
  manager: z.string().optional(),
  /** `found`: it happened while Hookline was away, before `at`. `reported`: only the object's metadata tells of it. */
  timing: z.enum(['seen', 'found', 'reported']),
});
export type Change = z.infer<typeof Change>;

/** A stretch in which a webhook's policy was not enforced. */
export const Unenforced = z.object({
  target: z.string(),
  start: Time,
  end: Time.nullable(),
  evidence: z.enum(['probes', 'counters', 'bypass']),
  /** The calls that the API server counted as let through. */
  failOpens: z.number(),
  /** Lists the objects created in it. Absent if the webhook sees no creations. */
  command: z.string().optional(),
});
export type Unenforced = z.infer<typeof Unenforced>;

export const TriageView = z.object({
  meta: Meta,
  /** For each target that fails now. */
  waysOut: z.array(WayOut),
  /** Both newest first. */
  unenforced: z.array(Unenforced),
  changes: z.array(Change),
});
export type TriageView = z.infer<typeof TriageView>;

export const Match = z.object({
  target: z.string(),
  /** A suspect is a guess at an error that names nothing, or that fits several targets. */
  kind: z.enum(['failure', 'denial', 'suspect']),
  quote: z.string(),
  /** How the text and Hookline's own evidence bear on each other. */
  reasoning: z.string(),
  /** The moment that the findings are of, if it is not the present. */
  at: Time.optional(),
  /** Its present status. Absent if it no longer exists. */
  status: Status.optional(),
  /** Whether calls are to be taken as failing still. */
  ongoing: z.boolean(),
  /** The cause first. */
  findings: z.array(Finding),
  wayOut: WayOut.optional(),
  /** The last few before that moment, newest first. */
  changes: z.array(Change),
});
export type Match = z.infer<typeof Match>;

export const ExplainView = z.object({
  meta: Meta,
  headline: Headline,
  /** Best first. */
  matches: z.array(Match),
  /** Errors that lead to no target. */
  unmatched: z.array(z.object({ quote: z.string(), reason: z.string() })),
  /** The text held more distinct errors than are read. */
  truncated: z.boolean(),
});
export type ExplainView = z.infer<typeof ExplainView>;
