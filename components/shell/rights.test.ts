import { expect, test } from 'vitest';
import { describeRights } from './rights';

test('a right is named once, with the namespaces that deny it', () => {
  const pods = ['a', 'b', 'c', 'd', 'e'].map((namespace) => ({ verb: 'list', resource: 'pods', namespace }));
  expect(
    describeRights([...pods, { verb: 'watch', resource: 'nodes' }, { verb: 'watch', resource: 'events' }]),
  ).toEqual(['list pods in a, b, c and 2 more', 'watch nodes and events']);
});
