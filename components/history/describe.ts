import { groupBy, maxBy } from '@/lib/collections';
import { count, duration, list } from '@/lib/text';
import type { Grade, HistoryView, Period } from '@/lib/wire/history';
import type { Disruption } from '@/lib/wire/rollout';

export const PERIODS: Record<Period, string> = { day: '24 hours', week: '7 days', month: '30 days' };

/** A disruption, and the backend's other targets that went through the very same. */
export type SharedDisruption = Disruption & { others: string[] };

export function merge(disruptions: Disruption[]): SharedDisruption[] {
  const groups = groupBy(
    disruptions,
    ({ backend, start, end, kind, code }) => `${backend} ${start} ${end} ${kind} ${code}`,
  );
  return [...groups.values()].flatMap(([first, ...rest]) =>
    first ? [{ ...first, others: rest.map(({ target }) => target) }] : [],
  );
}

/** A target's id without its kind and configuration. */
export function shortName(target: string): string {
  return target.slice(target.lastIndexOf('/') + 1);
}

/** Rounded down, so that nothing short of the whole reads as 100%. */
export function percent(share: number, decimals: number): string {
  const step = 10 ** -decimals;
  if (share > 0 && share * 100 < step) return `<${step.toFixed(decimals)}%`;
  // The small addend undoes binary fractions such as 0.29 * 100 = 28.999…
  const steps = Math.floor(share * 100 * 10 ** decimals + (share < 0.999_999 ? 1e-9 : 0));
  return `${steps / 10 ** decimals}%`;
}

/** The page's first line, and the grade of the worst that it tells of. */
export function summarize(
  { disruptions, rollouts, more }: Omit<HistoryView, 'meta'>,
  { period, filtered }: { period: Period; filtered: boolean },
): { worst?: Grade; text: string } {
  const merged = merge(disruptions);
  const outages = merged.filter(({ kind }) => kind === 'outage');
  const disturbed = rollouts.filter(({ verdict }) => verdict === 'disturbed').length;
  const blips = merged.length - outages.length;
  const when = `in the last ${PERIODS[period]}`;
  if (merged.length + rollouts.length === 0)
    return { text: filtered ? `Nothing ${when} matches.` : `No disruption and no rollout was seen ${when}.` };

  const parts = [
    outages.length > 0 && count(outages.length, 'outage'),
    blips > 0 && count(blips, 'blip'),
    rollouts.length > 0 && `${count(rollouts.length, 'rollout')}${disturbed > 0 ? ` (${disturbed} disturbed)` : ''}`,
  ].filter((part) => part !== false);
  const partial = more.disruptions || more.rollouts;
  const longest = more.disruptions ? undefined : maxBy(outages, ({ durationMs }) => durationMs);
  const worstOne = longest
    ? ` Longest outage: ${shortName(longest.target)}, ${duration(longest.durationMs)}${longest.end === null ? ' so far' : ''}.`
    : '';
  return {
    worst: outages.length > 0 ? 'outage' : disturbed > 0 ? 'disturbed' : merged[0]?.kind,
    text: `${partial ? 'At least ' : ''}${list(parts)} ${when}${filtered ? ', as filtered' : ''}.${worstOne}`,
  };
}
