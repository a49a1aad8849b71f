import { maxBy } from '../collections';
import type { BackendHistory } from '../fold/backend-history';
import { WHOLE_BACKEND } from '../fold/derivation';
import { lengthOf, type Stretch } from '../fold/series';
import { isFailing } from '../model/finding';
import { iso } from '../text';
import type { Disruption } from '../wire/rollout';
import type { Health } from './judgement';

/** Unbroken runs of stretches that pass a test. Anything else between two, however short, keeps them apart. */
function runsOf(stretches: Stretch<Health>[], test: (health: Health) => boolean): Stretch<Stretch<Health>[]>[] {
  const runs: Stretch<Stretch<Health>[]>[] = [];
  for (const stretch of stretches.filter(({ value }) => test(value))) {
    const run = runs.at(-1);
    if (run?.end === stretch.start) {
      run.end = stretch.end;
      run.value.push(stretch);
    } else runs.push({ start: stretch.start, end: stretch.end, value: [stretch] });
  }
  return runs;
}

/** A backend's disruptions that touch a range, as they stood at `now`, oldest first for each target. */
export function disruptionsOf(history: BackendHistory, from: number, to: number, now: number): Disruption[] {
  const derived = history.derived();
  const disruptions: Disruption[] = [];
  for (const [target, series] of derived.health.sorted()) {
    if (target === WHOLE_BACKEND) continue;
    const failingNow = isFailing(series.at(now)?.status);
    for (const run of runsOf(series.between(-Infinity, now), ({ status }) => isFailing(status))) {
      if (run.end < from || run.start > to) continue;
      const ongoing = failingNow && run.end === now;
      const outageAfterMs = history.observer.at(run.start)?.outageAfterMs ?? Infinity;
      const confirmed = runsOf(run.value, ({ soft }) => !soft).some((hard) => {
        // Edges are the starts of attempts. The latest attempts of a hanging target have not failed yet.
        const undecidedMs = ongoing && hard.end === now ? (hard.value.at(-1)?.value.waitMs ?? 0) : 0;
        return lengthOf(hard) - undecidedMs >= outageAfterMs;
      });
      const main = maxBy(run.value, lengthOf)?.value;
      disruptions.push({
        target,
        backend: history.id,
        kind: confirmed ? 'outage' : 'blip',
        start: iso(run.start),
        end: ongoing ? null : iso(run.end),
        durationMs: lengthOf(run),
        slackMs: (derived.slackAt(run.start) ?? 0) + (ongoing ? 0 : (derived.slackAt(run.end) ?? 0)),
        status: run.value.some(({ value }) => value.status === 'down') ? 'down' : 'degraded',
        stall: run.value.every(({ value }) => value.soft === 'stall'),
        code: main?.code ?? '',
        detail: main?.detail ?? '',
      });
    }
  }
  return disruptions;
}
