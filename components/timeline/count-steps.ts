import { clamp, overlaps, type Range, spanOf } from './range';
import type { CountSegment } from './tracks';

/** Null breaks the line where nothing was observed. */
export type CountStep = { time: number; ready: number | null; serving: number | null };

const MOST_STEPS = 2000;

function shortfall({ ready, serving }: CountStep): number {
  return (ready ?? 0) - (serving ?? 0);
}

/** The counts as points of a step line. Of changes too brief to draw, the worst stands for its neighbours. */
export function countSteps(counts: CountSegment[], range: Range): CountStep[] {
  const grain = spanOf(range) / MOST_STEPS;
  const steps: CountStep[] = [];
  const shown = counts.filter((segment) => overlaps(segment, range));
  shown.forEach(({ start, end, ready = null, serving = null }, index) => {
    const time = clamp(start, range.from, range.to);
    const step = { time, ready, serving };
    const last = steps.at(-1);
    if (!last || end - last.time > grain) steps.push(step);
    else if (shortfall(step) > shortfall(last)) steps[steps.length - 1] = { ...step, time: last.time };
    const next = shown[index + 1];
    if (!next || (next.ready === undefined && next.end - next.start > grain)) {
      steps.push({ ...step, time: clamp(end, range.from, range.to) });
    }
  });
  return steps;
}
