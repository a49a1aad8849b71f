import { expect, test } from 'vitest';
import { BACKEND, target, World } from '@/lib/testing/world';
import { describeTargets } from './check';

test.each([
  [3, 3, 'validating/policy/check.example.com'],
  [50, 1, `50 targets on ${BACKEND}`],
])('%i targets with one answer take %i lines', (targets, lines, first) => {
  const world = World.healthy();
  for (let index = 1; index < targets; index++) world.put('target', `x${index}`, target({ id: `x${index}` }));
  const rows = describeTargets(world.at(1000).view('targets').targets).filter((line) => line.startsWith('serving'));
  expect(rows).toHaveLength(lines);
  expect(rows[0]).toContain(first);
});
