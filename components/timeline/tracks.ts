import type { Status } from '@/lib/model/finding';
import { capitalize, count, duration } from '@/lib/text';
import type { Lane, Marker, Says, Startup, Timeline } from '@/lib/wire/timeline';

/** How a stretch of time is painted. */
export type Tone = Status | 'unobserved' | 'starting' | 'ready' | 'terminating' | 'idle' | 'calls';

export type Interval = { start: number; end: number };

/** A stretch of one track, in the words that the chart, its read-out and its table share. */
export type Segment = Interval & {
  tone: Tone;
  label: string;
  detail?: string;
  /** How much earlier each edge may really lie. */
  startSlackMs?: number;
  endSlackMs?: number;
  reported?: boolean;
  inRotation?: boolean;
  /** It reaches the edge of what was fetched, so its true start or end is not known here. */
  openStart?: boolean;
  openEnd?: boolean;
};

export type Point<Kind extends string = string> = { at: number; kind: Kind; label: string; reported?: boolean };
export type MilestoneKind = Lane['milestones'][number]['kind'];

export type Pod = Interval & {
  key: string;
  name: string;
  group: string;
  node?: string;
  says: Segment[];
  does: Segment[];
  milestones: Point<MilestoneKind>[];
  startup: Startup;
};

export type CountSegment = Segment & { ready?: number; serving?: number };
export type CallSegment = Segment & { perSecond: number; failedShare: number };

/** A timeline with its times as numbers, its states in words, and its holes named. */
export type Tracks = {
  availability: Segment[];
  counts: CountSegment[];
  calls: CallSegment[];
  markers: Point<Marker['kind']>[];
  pods: Pod[];
};

export function isFailure(tone: Tone): boolean {
  return tone === 'down' || tone === 'degraded';
}

const SAYS: Record<Says, [Tone, string]> = {
  pending: ['starting', 'Pending'],
  scheduled: ['starting', 'Scheduled'],
  initialized: ['starting', 'Initialized'],
  started: ['starting', 'Running, not Ready'],
  ready: ['ready', 'Ready'],
  terminating: ['terminating', 'Terminating'],
};

const MILESTONES: Record<MilestoneKind, string> = {
  created: 'Created',
  scheduled: 'PodScheduled',
  initialized: 'Initialized',
  started: 'Container started',
  containersReady: 'ContainersReady',
  ready: 'Ready',
  inRotation: 'In the endpoints',
  serving: 'First served',
  terminating: 'Terminating',
  restart: 'Restart',
  gone: 'Gone',
};

type WireSpan = { start: string; end: string; slackMs?: number; code?: string; detail?: string };

function timesOf(span: WireSpan): Interval & Pick<Segment, 'startSlackMs' | 'detail'> {
  return {
    start: Date.parse(span.start),
    end: Date.parse(span.end),
    startSlackMs: span.slackMs,
    detail: span.detail ?? span.code,
  };
}

/** Fills the time within `bounds` that no segment covers. */
function withHoles<Item extends Segment>(segments: Item[], bounds: Interval): (Item | Segment)[] {
  const all: (Item | Segment)[] = [];
  let reached = bounds.start;
  const holeUntil = (end: number): void => {
    if (end > reached) all.push({ start: reached, end, tone: 'unobserved', label: 'Not observed' });
  };
  for (const segment of segments) {
    holeUntil(segment.start);
    all.push(segment);
    reached = Math.max(reached, segment.end);
  }
  holeUntil(bounds.end);
  return all;
}

function withEdges<Item extends Segment>(segments: Item[], loaded: Interval): Item[] {
  return segments.map((segment, index) => {
    const next = segments[index + 1];
    return {
      ...segment,
      endSlackMs: next?.start === segment.end ? next.startSlackMs : undefined,
      openStart: segment.start <= loaded.start,
      openEnd: segment.end >= loaded.end,
    };
  });
}

function saysOf(span: Lane['says'][number]): Segment {
  const [tone, label] = SAYS[span.says];
  return { ...timesOf(span), tone, label, reported: span.reported, inRotation: span.inRotation };
}

function doesOf(span: Lane['does'][number], says: Segment[]): Segment {
  const times = timesOf(span);
  if (span.does === 'serving') return { ...times, tone: 'serving', label: 'Serving' };
  if (span.does === 'idle') return { ...times, tone: 'idle', label: 'Not serving' };
  if (span.does === 'unknown') return { ...times, tone: 'unknown', label: 'Could not tell' };
  // The endpoints can lag behind the pod, or publish it whatever it says.
  const claimed = says.some(({ tone, start, end }) => tone === 'ready' && start <= times.end && end > times.start);
  return { ...times, tone: 'down', label: claimed ? 'Ready but not serving' : 'In rotation but not serving' };
}

function podOf(lane: Lane, loaded: Interval): Pod {
  const says = lane.says.map(saysOf);
  const does = lane.does.map((span) => doesOf(span, says));
  const ends = [says[0], says.at(-1), does[0], does.at(-1)].filter((segment) => segment !== undefined);
  const life = { start: Math.min(...ends.map(({ start }) => start)), end: Math.max(...ends.map(({ end }) => end)) };
  // Until a pod runs there is nothing to probe, so nothing was missed.
  const running = says.find(({ tone, label }) => tone !== 'starting' || label === SAYS.started[1]);
  return {
    ...lane,
    ...life,
    says: withEdges(withHoles(says, life), loaded),
    does: withEdges(withHoles(does, { start: running?.start ?? life.end, end: life.end }), loaded),
    milestones: lane.milestones
      .map(({ at, kind, reported }) => ({ at: Date.parse(at), kind, label: MILESTONES[kind], reported }))
      .sort((a, b) => a.at - b.at),
  };
}

function countOf(span: Timeline['counts'][number]): CountSegment {
  const { ready, serving } = span;
  const tone = serving > 0 && serving >= ready ? 'serving' : 'idle';
  return { ...timesOf(span), tone, label: `${ready} ready, ${serving} serving`, ready, serving };
}

function callsOf(span: Timeline['calls'][number]): CallSegment {
  const times = timesOf(span);
  const words = [count(span.total, 'call')];
  if (span.failed > 0) words.push(`${span.failed} failed`);
  if (span.failOpens > 0) words.push(`${span.failOpens} let through unchecked`);
  const lost = Math.max(span.failed, span.failOpens);
  return {
    ...times,
    tone: lost > 0 ? 'down' : 'calls',
    label: words.join(', '),
    detail: span.slowAboveMs === undefined ? undefined : `some took over ${duration(span.slowAboveMs)}`,
    perSecond: (Math.max(span.total, lost) * 1000) / Math.max(times.end - times.start, 1),
    failedShare: lost / Math.max(span.total, lost, 1),
  };
}

export function tracksOf(timeline: Timeline, now: number): Tracks {
  const loaded = { start: Date.parse(timeline.from), end: Math.min(Date.parse(timeline.to), now) };
  const availability = timeline.availability.map(
    (span): Segment => ({ ...timesOf(span), tone: span.status, label: capitalize(span.status) }),
  );
  return {
    availability: withEdges(withHoles(availability, loaded), loaded),
    counts: withEdges(withHoles(timeline.counts.map(countOf), loaded), loaded),
    calls: timeline.calls.some((span) => span.total + span.failed + span.failOpens > 0)
      ? timeline.calls.map(callsOf)
      : [],
    markers: timeline.markers
      .map(({ at, kind, text, reported }) => ({ at: Date.parse(at), kind, label: text, reported }))
      .sort((a, b) => a.at - b.at),
    pods: timeline.lanes.map((lane) => podOf(lane, loaded)),
  };
}
