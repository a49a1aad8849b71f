import { DAY, HOUR, MINUTE, SECOND } from '@/lib/text';

/** Milliseconds since the epoch. */
export type Range = { from: number; to: number };

export const MIN_SPAN = 10;
export const MAX_SPAN = 7 * DAY;

export function spanOf({ from, to }: Range): number {
  return to - from;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function overlaps(item: { start: number; end: number }, range: Range): boolean {
  return item.end >= range.from && item.start <= range.to;
}

/** Multiplies the span by `factor`, and leaves `anchor` where it is on the screen. */
export function zoom(range: Range, factor: number, anchor: number): Range {
  const span = clamp(spanOf(range) * factor, MIN_SPAN, MAX_SPAN);
  const from = anchor - ((anchor - range.from) / spanOf(range)) * span;
  return { from, to: from + span };
}

export function pan(range: Range, ms: number): Range {
  return { from: range.from + ms, to: range.to + ms };
}

/** Gives a range a legal span, and keeps some of the past in it: there is nothing to see in the future. */
export function confine(range: Range, now: number): Range {
  const span = clamp(spanOf(range), MIN_SPAN, MAX_SPAN);
  const from = Math.min(range.from, now - span / 10);
  return { from, to: from + span };
}

/** Pans only if `time` is out of sight. */
export function reveal(range: Range, time: number): Range {
  return time >= range.from && time <= range.to ? range : pan(range, time - (range.from + range.to) / 2);
}

/** The latest `span`, with a margin so that the present is not on the chart's edge. */
export function latest(span: number, now: number): Range {
  return pan({ from: now - span, to: now }, span / 50);
}

/** What to fetch for a range: a screen more on each side, on a grid, so that a small pan needs no new request. */
export function surroundings(range: Range): Range {
  const grid = 2 ** Math.ceil(Math.log2(Math.max(spanOf(range), SECOND)));
  return { from: (Math.floor(range.from / grid) - 1) * grid, to: (Math.ceil(range.to / grid) + 1) * grid };
}

/** A whole episode. While it runs the axis grows in steps, so that the bars move and the axis stands still. */
export function frame(start: number, end: number | undefined, now: number): Range {
  if (end !== undefined) {
    const margin = Math.max((end - start) / 12, SECOND);
    return { from: Math.round(start - margin), to: Math.round(end + margin) };
  }
  const steps = Math.max(0, Math.ceil(Math.log(Math.max(now - start, 1) / (15 * SECOND)) / Math.log(1.5)));
  const span = 15 * SECOND * 1.5 ** steps;
  return { from: Math.round(start - span / 12), to: Math.round(start + span * 1.02) };
}

const STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12, 24, 48].map((hours) => hours * HOUR),
];

/** At most `most` round times, on a clock that is `offsetMs` ahead of UTC. */
export function ticks(range: Range, most: number, offsetMs: number): { step: number; times: number[] } {
  const step = STEPS.find((candidate) => spanOf(range) / candidate < most) ?? MAX_SPAN;
  const times: number[] = [];
  for (let time = Math.ceil((range.from + offsetMs) / step) * step - offsetMs; time <= range.to; time += step) {
    times.push(time);
  }
  return { step, times };
}
