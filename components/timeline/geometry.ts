import { clamp, overlaps, type Range, spanOf } from './range';
import { isFailure, type Segment, type Tone } from './tracks';

/** The time axis in pixels. */
export type Scale = { range: Range; left: number; right: number };

/** Held within the plot: at a millisecond's zoom, an hour would be more pixels than SVG can draw. */
export function xOf({ range, left, right }: Scale, time: number): number {
  return left + clamp((time - range.from) / spanOf(range), 0, 1) * (right - left);
}

export function timeOf({ range, left, right }: Scale, x: number): number {
  return range.from + ((x - left) / (right - left)) * spanOf(range);
}

export const MIN_FAILURE_PX = 3;

/** `segment` is absent where several too small to tell apart were joined. */
export type Box = { x: number; width: number; tone: Tone; reported: boolean; segment?: Segment };

/** The visible segments as boxes: no more than a few for each pixel, and no failure too thin to see. */
export function boxesOf(segments: Segment[], scale: Scale): Box[] {
  const boxes: Box[] = [];
  const lastOfTone = new Map<Tone, Box>();
  for (const segment of segments) {
    if (!overlaps(segment, scale.range)) continue;
    const { tone, reported = false } = segment;
    let x = xOf(scale, segment.start);
    let width = xOf(scale, segment.end) - x;
    const tiny = width < 1;
    if (isFailure(tone) && width < MIN_FAILURE_PX) {
      x = clamp(x + (width - MIN_FAILURE_PX) / 2, scale.left, scale.right - MIN_FAILURE_PX);
      width = MIN_FAILURE_PX;
    }
    const last = lastOfTone.get(tone);
    if (tiny && last && last.reported === reported && x - (last.x + last.width) < 0.5) {
      last.width = Math.max(last.width, x + width - last.x);
      last.segment = undefined;
    } else {
      const box = { x, width, tone, reported, segment };
      boxes.push(box);
      lastOfTone.set(tone, box);
    }
  }
  return boxes;
}

export function rectPath(x: number, y: number, width: number, height: number): string {
  return `M${x.toFixed(1)} ${y.toFixed(1)}h${width.toFixed(1)}v${height.toFixed(1)}h${(-width).toFixed(1)}z`;
}

/** A generous mean for the chart's 11 px text. Measuring each label would force a layout on every frame. */
export const CHAR_PX = 6.4;

export function fitText(text: string, width: number, cut: 'start' | 'end' = 'end'): string {
  const room = Math.floor(width / CHAR_PX);
  if (text.length <= room) return text;
  if (room < 6) return '';
  return cut === 'end' ? `${text.slice(0, room - 1).trimEnd()}…` : `…${text.slice(1 - room)}`;
}

function captionFor({ label, detail, tone }: Segment, room: number): string | undefined {
  if (detail && (label.length + 14) * CHAR_PX < room) return fitText(`${label}: ${detail}`, room);
  // Cut short, "Ready but not serving" would read as "Ready".
  const choices = tone === 'down' ? [label, 'Not serving', 'Fails'] : [label];
  return choices.find((text) => text.length * CHAR_PX <= room);
}

/** The words that fit on boxes. Neighbours that would say the same share one caption. */
export function captionsOf(boxes: Box[]): (Box & { text: string })[] {
  const runs: Box[] = [];
  for (const box of boxes) {
    const run = runs.at(-1);
    const joins = run?.segment?.label === box.segment?.label && run?.reported === box.reported;
    if (run && joins && box.x - (run.x + run.width) < 1) {
      if (box.width > run.width) run.segment = box.segment;
      run.width = box.x + box.width - run.x;
    } else runs.push({ ...box });
  }
  return runs.flatMap((run) => {
    const text = run.segment && captionFor(run.segment, run.width - 8);
    return text ? [{ ...run, x: run.x + 5, text }] : [];
  });
}

export type Flag = { x: number; text: string };
export type PlacedFlag = Flag & { anchor: 'start' | 'end' };

const FLAG_GAP = 7;

/** Labels for points on one line, left to right. Close points share one; each takes the side that has room. */
export function placeFlags(flags: Flag[], left: number, right: number): PlacedFlag[] {
  const clusters: { first: number; last: number; texts: Set<string> }[] = [];
  for (const { x, text } of flags) {
    const cluster = clusters.at(-1);
    if (cluster && x - cluster.first < 4 * FLAG_GAP) {
      cluster.last = x;
      cluster.texts.add(text);
    } else clusters.push({ first: x, last: x, texts: new Set([text]) });
  }
  let taken = left;
  return clusters.flatMap(({ first, last, texts }, index): PlacedFlag[] => {
    const whole = [...texts].join(', ');
    const within = (width: number): string =>
      width < 10 * CHAR_PX && whole.length * CHAR_PX > width ? '' : fitText(whole, width);
    const after = within((clusters[index + 1]?.first ?? right) - last - 2 * FLAG_GAP);
    const before = within(first - taken - 2 * FLAG_GAP);
    if (before.length > after.length) {
      taken = last;
      return [{ x: first - FLAG_GAP, text: before, anchor: 'end' }];
    }
    taken = last + FLAG_GAP + after.length * CHAR_PX;
    return after ? [{ x: last + FLAG_GAP, text: after, anchor: 'start' }] : [];
  });
}
