import { expect, test } from 'vitest';
import { admission, target } from '../testing/world';
import { whyDormant } from './dormant';

const impossible = {
  matchExpressions: [
    { key: 'a', operator: 'Exists' },
    { key: 'a', operator: 'DoesNotExist' },
  ],
};
const onNodes = [{ operations: ['*'], apiGroups: [''], apiVersions: ['*'], resources: ['nodes'], scope: '*' }];
const conversion = (servedVersions, storedVersions) => ({
  admission: undefined,
  conversion: { servedVersions, storedVersions, storageVersion: 'v2' },
});

test.each([
  ['plain', {}, false],
  ['no rules', { admission: admission({ rules: [] }) }, true],
  ['a contradictory objectSelector', { admission: admission({ objectSelector: impossible }) }, true],
  [
    "Istio's parked selector",
    { admission: admission({ objectSelector: { matchLabels: { 'istio.io/deactivated': 'never-match' } } }) },
    true,
  ],
  [
    'a selector that nothing matches yet',
    { admission: admission({ objectSelector: { matchLabels: { a: 'b' } } }) },
    false,
  ],
  [
    'Exists with NotIn',
    {
      admission: admission({
        objectSelector: {
          matchExpressions: [
            { key: 'a', operator: 'Exists' },
            { key: 'a', operator: 'NotIn', values: ['x'] },
          ],
        },
      }),
    },
    false,
  ],
  ['a contradictory namespaceSelector', { admission: admission({ namespaceSelector: impossible }) }, true],
  [
    'the same on a cluster-scoped resource',
    { admission: admission({ namespaceSelector: impossible, rules: onNodes }) },
    false,
  ],
  ['one version', conversion(['v2'], ['v2']), true],
  ['an old version still stored', conversion(['v2'], ['v1', 'v2']), false],
])('%s', (_name, changes, dormant) => {
  expect(whyDormant(target(changes), (_group, resource) => resource === 'configmaps') !== undefined).toBe(dormant);
});
