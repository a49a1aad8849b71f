import { expect, test } from 'vitest';
import { clusterWith } from '../match/testing/world';
import { CLUSTER } from '../model/facts';
import { admission, TARGET, World } from '../testing/world';
import { VIEWS } from '../wire/views';

function worldWith(changes = {}, broken = false) {
  const world = World.healthy().change('target', TARGET, { admission: admission(changes) });
  const cluster = clusterWith();
  for (const kind of ['api', 'namespace'])
    for (const [key, value] of cluster[kind]) world.put(kind, key, value, CLUSTER);
  return (broken ? world.put('service', '', null) : world).at(1000);
}

const selective = { objectSelector: { matchLabels: { app: 'web' } } };

test.each([
  [{}, false, {}, 'serving: Creating ConfigMaps in default calls 1 webhook. It is serving.'],
  [
    {},
    true,
    { resource: 'ConfigMap' },
    'down: Creating ConfigMaps in default is blocked: check.example.com is failing.',
  ],
  [
    { failurePolicy: 'Ignore' },
    true,
    {},
    'down: Creating ConfigMaps in default goes unchecked: check.example.com is failing.',
  ],
  [selective, true, {}, 'down: Creating ConfigMaps in default may be blocked: check.example.com is failing.'],
  [selective, true, { labels: 'app = db' }, 'inactive: Creating ConfigMaps in default calls no webhook.'],
  [
    {},
    true,
    { resource: 'deployments.apps/scale', operation: 'UPDATE' },
    'inactive: Updating deployments/scale in default calls no webhook.',
  ],
  [{}, true, { resource: 'configmapz' }, 'unknown: The cluster serves no resource configmapz.'],
  [{}, true, { namespace: 'typo' }, 'unknown: There is no namespace typo.'],
])('%j, broken %s, asked %j', (changes, broken, query, expected) => {
  const { headline } = worldWith(changes, broken).view(
    'request',
    VIEWS.request.query.parse({ resource: 'configmaps', ...query }),
  );
  expect(`${headline.status}: ${headline.text}`).toBe(expected);
});

test("a target's reach gives its namespaces, its share and only its own casualties", () => {
  const casualty = { kind: 'Job', name: 'a', webhook: 'check.example.com', denied: false, reportedAt: 0 };
  const world = worldWith({ namespaceSelector: { matchLabels: { team: 'a' } } })
    .put('calls', TARGET, {
      since: 0,
      total: 4,
      errors: 0,
      failOpens: 0,
      unavailable: 0,
      share: 0.25,
      explained: false,
      failingReads: 0,
    })
    .put('casualty', 'shop/Job/a', { ...casualty, namespace: 'shop' }, CLUSTER)
    .put('casualty', 'default/Job/a', { ...casualty, namespace: 'default' }, CLUSTER);
  expect(VIEWS.reach.reply.parse(world.view('reach', { target: TARGET }))).toMatchObject({
    summary: 'While it fails, creating ConfigMaps is blocked in namespace shop.',
    admission: { namespaces: { selector: 'team=a', taken: { first: ['shop'] }, spared: { total: 2 } } },
    share: 0.25,
    casualties: { total: 1, first: [{ namespace: 'shop' }] },
  });
});
