import { duration } from '@/lib/text';
import type { Row } from './rows';
import type { Point, Segment, Tone } from './tracks';

/** What the pointer or the keyboard is on. Anything within `reachMs` of `time` counts as under it. */
export type Cursor = { row: string; time: number; reachMs: number };

/** A failure too short to fill a pixel is drawn wider than it was, so it must be easy to point at too. */
export function segmentAt(segments: Segment[], time: number, reachMs: number): Segment | undefined {
  const exact = segments.find(({ start, end }) => start <= time && time < end);
  const near = segments.filter(({ start, end }) => start - reachMs <= time && time <= end + reachMs);
  const thin = near.filter(({ start, end }) => end - start < 2 * reachMs);
  // Down is painted over degraded, and both over all else.
  const topmost = (tone: Tone): Segment | undefined => [exact, ...thin].find((segment) => segment?.tone === tone);
  return topmost('down') ?? topmost('degraded') ?? exact ?? near[0];
}

export function pointsAt(points: Point[], time: number, reachMs: number): Point[] {
  return points.filter(({ at }) => Math.abs(at - time) <= reachMs);
}

/** The nearest moment before or after `time` at which something changes in a row. */
export function nextChange(row: Row, time: number, direction: 1 | -1): number | undefined {
  const times = [
    ...row.tracks.flatMap(({ segments }) =>
      segments.flatMap(({ start, end, openStart, openEnd }) => [
        ...(openStart ? [] : [start]),
        ...(openEnd ? [] : [end]),
      ]),
    ),
    ...row.points.map(({ at }) => at),
  ];
  return times.filter((other) => (other - time) * direction > 0).sort((a, b) => (a - b) * direction)[0];
}

/** To the millisecond below a minute, where the sentences of other pages round. */
export function exactDuration(ms: number): string {
  return ms >= 1000 && ms < 60_000 ? `${(ms / 1000).toFixed(3)} s` : duration(ms);
}

export function lengthOf(segment: Segment): string {
  const length = exactDuration(segment.end - segment.start);
  return segment.openStart || segment.openEnd ? `at least ${length}` : length;
}

export function stateOf(segment: Segment): string {
  if (segment.inRotation === undefined) return segment.label;
  return `${segment.label}, ${segment.inRotation ? 'in' : 'out of'} rotation`;
}

export const REPORTED = 'reported by Kubernetes, to the second';

export function uncertainty(slackMs: number | undefined): string | undefined {
  return slackMs ? `up to ${duration(slackMs)} earlier` : undefined;
}
