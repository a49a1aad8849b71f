import { compareText } from '../collections';
import { type Tally, tally } from '../health/uptime';
import { iso, MINUTE } from '../text';
import { type Availability, type AvailabilityView, type HistoryView, PERIOD_MS, type Period } from '../wire/history';
import type { ViewQuery } from '../wire/views';
import type { Moment } from './moment';
import { rangeOf } from './rollouts';
import type { Source } from './source';

const MOST_DISRUPTIONS = 500;
const MOST_ROLLOUTS = 100;

export function historyView(moment: Moment, query: ViewQuery<'history'>, source: Source): HistoryView {
  const { period = 'day', grade, search } = query;
  const from = query.from ?? Math.min(moment.at, query.to ?? Infinity) - PERIOD_MS[period];
  const selection = { ...rangeOf(moment, { from, to: query.to }), grade, search };
  const disruptions = source.disruptions({ ...selection, limit: MOST_DISRUPTIONS + 1 });
  const rollouts = source.rollouts({ ...selection, limit: MOST_ROLLOUTS + 1 });
  return {
    meta: moment.meta,
    disruptions: disruptions.slice(0, MOST_DISRUPTIONS),
    rollouts: rollouts.slice(0, MOST_ROLLOUTS),
    more: { disruptions: disruptions.length > MOST_DISRUPTIONS, rollouts: rollouts.length > MOST_ROLLOUTS },
  };
}

function availabilityOf(sums: Tally | undefined, periodMs: number): Availability {
  const { serving = 0, degraded = 0, down = 0, inactive = 0 } = sums?.ms ?? {};
  const callable = serving + degraded + down;
  return {
    availability: callable > 0 ? serving / callable : null,
    observed: (callable + inactive) / periodMs,
    servingMs: serving,
    degradedMs: degraded,
    downMs: down,
  };
}

export function availabilityView(
  { at, meta }: Moment,
  _query: ViewQuery<'availability'>,
  source: Source,
): AvailabilityView {
  // Periods begin on a whole minute, so that a source need not add up a month anew for each update.
  const startOf = (period: Period): number => at - (at % MINUTE) - PERIOD_MS[period];
  const over = (period: Period): Map<string, Tally> => tally(source.statusTimes(startOf(period), at));
  const tallies = { day: over('day'), week: over('week'), month: over('month') };
  const targets = [...tallies.month].map(([id, { backend }]) => {
    const of = (period: Period): Availability => availabilityOf(tallies[period].get(id), at - startOf(period));
    return { id, backend, day: of('day'), week: of('week'), month: of('month') };
  });
  return {
    meta,
    from: { day: iso(startOf('day')), week: iso(startOf('week')), month: iso(startOf('month')) },
    targets: targets.sort(
      (a, b) => (a.month.availability ?? 2) - (b.month.availability ?? 2) || compareText(a.id, b.id),
    ),
  };
}
