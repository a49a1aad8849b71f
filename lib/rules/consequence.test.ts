import fc from 'fast-check';
import { expect, test } from 'vitest';
import { namesIn, selectNamespaces } from '../match/namespaces';
import { clusterWith, rule, webhook } from '../match/testing/world';
import { selects } from '../model/selector';
import { impactOf } from './consequence';

const cluster = clusterWith({ default: {}, shop: { team: 'a' }, bank: { team: 'b' } });
const team = (...values) => ({ matchExpressions: [{ key: 'team', operator: 'In', values }] });
const rules = (...each) => ({ rules: each });

test.each([
  [{}, 'creating Pods is blocked in all 3 namespaces'],
  [{ namespaceSelector: team('a', 'b') }, 'creating Pods is blocked in 2 namespaces'],
  [{ namespaceSelector: team('a'), failurePolicy: 'Ignore' }, 'creating Pods goes unchecked in namespace shop'],
  [{ namespaceSelector: team('z') }, 'no request is blocked yet (it selects no namespace)'],
  [{ objectSelector: team('a') }, 'creating some Pods is blocked in all 3 namespaces'],
  [{ matchConditions: [{ name: 'c', expression: 'x' }] }, 'creating Pods may be blocked in up to 3 namespaces'],
  [rules(rule('*', '*')), 'writing anything is blocked in all 3 namespaces'],
  [{ ...rules(rule('*', '*')), objectSelector: team('a') }, 'writing some objects is blocked in all 3 namespaces'],
  [{ ...rules(rule('*', '*')), namespaceSelector: team('z') }, 'writing cluster-scoped objects is blocked'],
  [rules(rule('CREATE', '*', { apiGroups: ['apps'] })), 'creating anything of apps is blocked in all 3 namespaces'],
  [
    rules(rule('CREATE UPDATE', 'configmaps widgets deployments leases pods')),
    'creating and updating Pods, ConfigMaps and 3 more kinds is blocked in all 3 namespaces',
  ],
  [
    rules(rule('DELETE', 'widgets'), rule('CREATE', 'pods')),
    'creating Pods, among other requests, is blocked in all 3 namespaces',
  ],
  [{ ...rules(rule('CREATE', 'nodes')), namespaceSelector: team('a') }, 'creating Nodes is blocked'],
  [{ ...rules(rule('CREATE', 'namespaces')), namespaceSelector: team('a') }, 'creating some Namespaces is blocked'],
  [rules(rule('*', 'pods/exec')), 'connecting to pods/exec is blocked in all 3 namespaces'],
  [rules(rule('CREATE', 'pods', { scope: 'Cluster' })), 'no request is blocked yet (its rules take none)'],
  [rules(rule('*', 'validatingwebhookconfigurations')), 'no request is blocked yet (its rules take none)'],
  [rules(rule('CREATE', 'gadgets')), 'creating gadgets may be blocked in all 3 namespaces'],
  [
    { ...rules(rule('CREATE', 'widgets', { apiVersions: ['v2'] })), matchPolicy: 'Exact' },
    'creating Widgets through v2 is blocked in all 3 namespaces',
  ],
])('%j', (admission, expected) => expect(impactOf(webhook(admission), cluster, false)).toBe(expected));

test('a degraded webhook blocks partly, and unknown namespaces are not counted', () => {
  expect(impactOf(webhook({ namespaceSelector: team('a') }), clusterWith({}), true)).toBe(
    'creating Pods is partly blocked in the namespaces it selects',
  );
});

test('the index of namespaces selects what the selector does', () => {
  const [key, value] = [fc.constantFrom('a', 'b', 'c'), fc.constantFrom('x', 'y', '')];
  const requirement = fc.record({
    key,
    operator: fc.constantFrom('In', 'NotIn', 'Exists', 'DoesNotExist'),
    values: fc.array(value),
  });
  const selector = fc.record({
    matchLabels: fc.dictionary(key, value, { maxKeys: 1 }),
    matchExpressions: fc.array(requirement, { maxLength: 3 }),
  });
  fc.assert(
    fc.property(fc.array(fc.dictionary(key, value)), selector, (labels, selector) => {
      const selection = selectNamespaces(clusterWith({ ...labels }), selector);
      const expected = labels.flatMap((each, index) => (selects(selector, each) ? [String(index)] : []));
      expect([selection.count, namesIn(selection, 'taken', 99)]).toEqual([expected.length, expected]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
