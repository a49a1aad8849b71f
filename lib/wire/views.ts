import { z } from 'zod';
import { Operation } from '../match/request';
import { Meta } from './common';
import { BackendView, CertificatesView, DiscoveryView, OverviewView, TargetsView } from './health';
import { AvailabilityView, Grade, HistoryView, Period } from './history';
import { ReachView, RequestView } from './reach';
import { DisruptionsView, RolloutsView, RolloutView, WallView } from './rollout';
import { TimelineView } from './timeline';
import { ExplainView, TriageView } from './triage';

const Instant = z.iso
  .datetime({ offset: true, error: 'it must be an ISO 8601 time, such as 2030-01-31T03:12:00Z' })
  .transform((text) => Date.parse(text));
const Name = z.string().min(1).max(1024);
const LabelList = z
  .string()
  .max(4096)
  .transform((text) =>
    text.split(',').flatMap((pair) => (pair.trim() ? [pair.split('=').map((part) => part.trim())] : [])),
  )
  .refine(
    (pairs) => pairs.every((pair) => pair.length === 2 && /^[\w./-]+$/.test(pair[0] ?? '')),
    'write them as key=value, with commas between',
  )
  .transform((pairs): Record<string, string> => Object.fromEntries(pairs));

/** Every view takes `at`, and then shows the cluster as it was at that moment. */
const Moment = z.object({ at: Instant.optional() });
const Range = Moment.extend({ from: Instant.optional(), to: Instant.optional() });

/** What a recording or a summary is of: a rollout, or else a range, which is the last hour by default. */
export const IncidentQuery = Range.extend({ rollout: Name.optional(), backend: Name.optional() });

/** All that the pages show. Each is `GET /api/v1/NAME`, and can be followed through `/api/v1/stream`. */
export const VIEWS = {
  meta: { about: 'The overall status, and how fresh it is', query: Moment, reply: z.object({ meta: Meta }) },
  overview: { about: 'Every backend, worst first', query: Moment, reply: OverviewView },
  targets: { about: 'Every target with its findings', query: Moment, reply: TargetsView },
  backend: {
    about: 'One backend, by its id or by one of its targets',
    query: Moment.extend({ id: Name.optional(), target: Name.optional() }),
    reply: BackendView,
  },
  timeline: {
    about: "A backend's timeline. Without `from`, the last `lastMs`, or five minutes. Without `to`, up to now",
    query: Range.extend({ backend: Name, target: Name.optional(), lastMs: z.coerce.number().positive().optional() }),
    reply: TimelineView,
  },
  reach: {
    about: 'What a target intercepts, and what it has stopped',
    query: Moment.extend({ target: Name }),
    reply: ReachView,
  },
  request: {
    about: 'The webhooks that a request is sent to, in order. Without `labels`, as a=b,c=d, they count as unknown',
    query: Moment.extend({
      operation: Operation.default('CREATE'),
      resource: Name.default('pods'),
      namespace: Name.default('default'),
      labels: LabelList.optional(),
      user: Name.optional(),
    }),
    reply: RequestView,
  },
  certificates: { about: 'Served chains and bundles', query: Moment, reply: CertificatesView },
  discovery: { about: 'Aggregated APIs', query: Moment, reply: DiscoveryView },
  disruptions: {
    about: 'Blips and outages, newest first. The last 24 hours by default',
    query: Range,
    reply: DisruptionsView,
  },
  rollouts: {
    about: 'Rollouts, newest first. The last 24 hours by default',
    query: Range.extend({ backend: Name.optional() }),
    reply: RolloutsView,
  },
  rollout: { about: 'One rollout, and the one before it', query: Moment.extend({ id: Name }), reply: RolloutView },
  explain: {
    about: 'From the text of an error to its target and cause',
    query: Moment.extend({ text: z.string() }),
    reply: ExplainView,
  },
  triage: {
    about: "A backend's ways out, and its changes and unenforced stretches in the last `lastMs`, or hour",
    query: Moment.extend({ backend: Name, target: Name.optional(), lastMs: z.coerce.number().positive().optional() }),
    reply: TriageView,
  },
  wall: { about: 'What the watch screen shows', query: Moment, reply: WallView },
  history: {
    about: 'Disruptions and rollouts, newest first. Without `from`, the last `period`, or 24 hours',
    query: Range.extend({
      period: Period.optional(),
      grade: Grade.optional(),
      search: Name.trim().toLowerCase().optional(),
    }),
    reply: HistoryView,
  },
  availability: { about: 'Each target over a day, a week and 30 days', query: Moment, reply: AvailabilityView },
  summary: {
    about: 'A rollout, or else a range, as Markdown for a postmortem. The last hour by default',
    query: IncidentQuery,
    reply: z.object({ meta: Meta, markdown: z.string() }),
  },
};

export type ViewName = keyof typeof VIEWS;
/** A view's query as a client writes it, and as the server has parsed it. */
export type ViewInput<Name extends ViewName> = z.input<(typeof VIEWS)[Name]['query']>;
export type ViewQuery<Name extends ViewName> = z.output<(typeof VIEWS)[Name]['query']>;
export type ViewReply<Name extends ViewName> = z.output<(typeof VIEWS)[Name]['reply']>;

export const ReviewRequest = z.object({ target: z.string() });

/** The body of every reply that is not a success. */
export const Problem = z.object({ error: z.string() });
export type Problem = z.infer<typeof Problem>;

/**
 * The data of one server-sent event. `view` repeats one of the request's `view` parameters, such as
 * `backend?id=...`. Each view is sent at once, whenever it changes, and at least every two seconds.
 */
export type StreamEvent = { view: string; reply: unknown } | { view: string; status: number; error: string };
