import { expect, test } from 'vitest';
import { BACKEND, TARGET, World } from '../testing/world';
import { DAY, HOUR, MINUTE } from '../text';

/** Down for a minute, degraded for a second, unobserved for an hour, then unknown for an hour. */
function story() {
  const world = World.healthy();
  world.at(HOUR).refuses('a').refuses('b');
  world
    .at(HOUR + MINUTE)
    .serves('a')
    .serves('b');
  world.at(2 * HOUR).refuses('a');
  world.at(2 * HOUR + 1000).serves('a');
  world.at(3 * HOUR).observer('off');
  world
    .at(4 * HOUR)
    .observer('live')
    .probe('tls', 'a', { outcome: 'blind' });
  return world.at(5 * HOUR).serves('a');
}

test('time that was unobserved or unknown counts neither for nor against a target', () => {
  const [row] = story()
    .at(6 * HOUR)
    .view('availability').targets;
  const servingMs = 4 * HOUR - MINUTE - 1000;
  const times = { servingMs, downMs: MINUTE, degradedMs: 1000, availability: servingMs / (4 * HOUR) };
  expect(row).toEqual({
    id: TARGET,
    backend: BACKEND,
    day: { ...times, observed: 4 / 24 },
    week: { ...times, observed: 4 / (7 * 24) },
    month: { ...times, observed: 4 / (30 * 24) },
  });
});

test('a period in which nothing was observed has no availability', () => {
  const [row] = story()
    .at(6 * HOUR)
    .observer('off')
    .at(3 * DAY)
    .view('availability').targets;
  expect(row.day).toMatchObject({ availability: null, observed: 0 });
  expect(row.week.downMs).toBe(MINUTE);
});

test.each([
  [{}, []],
  [{ period: 'week' }, ['blip', 'outage']],
  [{ period: 'week', grade: 'outage' }, ['outage']],
  [{ period: 'week', grade: 'disturbed' }, []],
  [{ period: 'week', search: 'check.example' }, ['blip', 'outage']],
  [{ period: 'week', search: 'policy/webhook' }, ['blip', 'outage']],
  [{ period: 'week', search: 'other' }, []],
])('history with %o lists %o', (query, kinds) => {
  const { disruptions } = story()
    .at(2 * DAY)
    .view('history', query);
  expect(disruptions.map(({ kind }) => kind)).toEqual(kinds);
});
