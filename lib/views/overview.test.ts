import { expect, test } from 'vitest';
import { CLUSTER, SINGLE } from '../model/facts';
import { backendId } from '../model/target';
import { ADDRESS, admission, target, World } from '../testing/world';

const creating = (resource, changes = {}) =>
  admission({
    rules: [{ operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: [resource], scope: '*' }],
    ...changes,
  });

test('of many failures, the one that blocks most leads the headline and the list', () => {
  const resources = ['pods', 'configmaps'].map((name) => ({ name, kind: name, namespaced: true, subresources: [] }));
  const world = new World()
    .observer('live')
    .put('namespace', 'default', { labels: {}, terminating: false }, CLUSTER)
    .put('api', '/v1', { stale: false, resources }, CLUSTER);
  const hooks = {
    'a-open': creating('pods', { failurePolicy: 'Ignore' }),
    'b-selective': creating('pods', { objectSelector: { matchLabels: { inject: 'yes' } } }),
    'c-configmaps': creating('configmaps'),
    'd-pods': creating('pods'),
  };
  for (const [name, admission] of Object.entries(hooks)) {
    const address = { ...ADDRESS, name };
    const sight = { via: 'direct', inside: true, routing: 'unknown', denied: [], elsewhere: [] };
    world.put('target', name, target({ id: name, name, address, admission }), backendId(address));
    world.put('sight', SINGLE, sight, backendId(address));
  }
  const { headline, backends } = world.at(1000).view('overview');
  expect(backends.map(({ name }) => name)).toEqual(['d-pods', 'c-configmaps', 'b-selective', 'a-open']);
  expect(headline.text).toMatch(/^Creating pods is blocked.*d-pods does not exist.* 3 more/);
});
