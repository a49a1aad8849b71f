import { expect, test } from 'vitest';
import { ADDRESS, BACKEND, T0, TARGET, target, type World } from '../testing/world';
import { OWNER, replace, start } from './testing/acts';
import { isAtRest, judgeWatch } from './watched';

const SUBJECT = { namespace: 'policy', owner: OWNER };
const SPAN = { start: T0 + 9000, end: T0 + 20_000, installs: false, late: false };
const sound = () => replace(start(), 10_000, 'two');
const late = () => replace(start(), 10_000, 'two', { lateMs: 3000 });

/** The same pods behind a second port, where everything happens `shiftMs` later. */
function twice(world: World, shiftMs: number) {
  for (const each of world.observations.filter(({ scope }) => scope === BACKEND)) {
    const at = each.at > T0 ? each.at + shiftMs : each.at;
    const value = each.kind === 'target' ? target({ address: { ...ADDRESS, name: 'other' } }) : each.value;
    world.observations.push({ ...each, at, value, scope: 'service/policy/other/443' });
  }
  return world;
}

test.each([
  ['sound', sound(), {}, { verdict: 'clean', complete: true }],
  ['unfinished', sound(), { unfinished: 'it was stopped' }, { verdict: 'unknown', complete: false }],
  ['joined late', sound(), { late: true }, { verdict: 'unknown', complete: false }],
  ['disturbed', late(), {}, { verdict: 'disturbed', downMs: 3000, complete: true }],
  ['still failing', sound().at(19_000).refuses('c'), {}, { degradedMs: 1000, complete: false }],
  ['two backends overlap', twice(late(), 1000), {}, { downMs: 4000, degradedMs: 0 }],
  ['its webhook is removed on the way', sound().at(17_000).put('target', TARGET, null), {}, { verdict: 'clean' }],
  ['its webhook was removed before', sound().at(5000).put('target', TARGET, null), {}, { verdict: 'unknown' }],
])('%s', (_name, world, span, expected) => {
  expect(judgeWatch(world.fold(), SUBJECT, { ...SPAN, ...span })).toMatchObject(expected);
});

test('a namesake in another namespace is not watched', () => {
  expect(judgeWatch(late().fold(), { ...SUBJECT, namespace: 'other' }, SPAN)).toMatchObject({
    verdict: 'unknown',
    rollouts: [],
  });
});

test.each([
  ['old pods remain', sound(), 15_000, false],
  ['they have only just gone', sound(), 17_000, false],
  ['2 s later', sound(), 18_000, true],
  ['a new pod fails', sound().at(12_000).refuses('c'), 60_000, false],
  ['and has for 2 min', sound().at(12_000).refuses('c'), 136_000, true],
])('at rest: %s', (_name, world, now, expected) => {
  expect(isAtRest(world.fold().backends.get(BACKEND), SPAN.start, T0 + now)).toBe(expected);
});
