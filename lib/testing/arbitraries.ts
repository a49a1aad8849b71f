import fc from 'fast-check';
import { CLUSTER, SINGLE } from '../model/facts';
import { Outcome } from '../model/probe';
import { BACKEND, T0, TARGET, target, World } from './world';

const name = fc.constantFrom('a', 'b', 'c');
const steps = (...makers: fc.Arbitrary<(world: World) => unknown>[]) => fc.oneof(...makers);

const step = steps(
  fc.tuple(name, fc.constantFrom(...Outcome.options), fc.boolean(), fc.nat(60)).map(
    ([pod, outcome, inRotation, slackMs]) =>
      (world: World) =>
        world.probe('tls', pod, { outcome, inRotation, slackMs, chain: outcome === 'ok' ? 'chain' : undefined }),
  ),
  name.map((pod) => (world: World) => world.serves(pod)),
  name.map((pod) => (world: World) => world.serves('a').serves('b').serves(pod)),
  name.map((pod) => (world: World) => world.refuses(pod)),
  name.map((pod) => (world: World) => world.removePod(pod)),
  fc.tuple(name, fc.constantFrom('one', 'two'), fc.boolean(), fc.boolean()).map(
    ([pod, revision, terminating, inRotation]) =>
      (world: World) =>
        world.addPod(pod, { revision, terminating, createdAt: world.time }, inRotation),
  ),
  fc.tuple(fc.constantFrom('one', 'two', 'three'), fc.boolean()).map(
    ([template, updated]) =>
      (world: World) =>
        world.change('workload', 'Deployment/webhook', { template, updated }),
  ),
  fc.constantFrom('live', 'live', 'live', 'stale', 'off').map((state) => (world: World) => world.observer(state)),
  fc
    .constantFrom('bundle', 'bundle', 'other')
    .map(
      (id) => (world: World) =>
        world.put('target', TARGET, target({ bundle: { id, state: 'present', certificates: [] } })),
    ),
  fc
    .boolean()
    .map((ready) => (world: World) => world.put('node', 'node-a', { ready, cordoned: false, bootId: SINGLE }, CLUSTER)),
);

/** A healthy backend, and then anything at all. No two observations share a key and a time. */
export const worlds = fc
  .array(fc.tuple(fc.oneof(fc.integer({ min: 1, max: 80 }), fc.integer({ min: 500, max: 9000 })), step), {
    maxLength: 40,
    size: 'max',
  })
  .map((story) => {
    const world = World.healthy();
    for (const [pause, act] of story) act(world.at(world.time - T0 + pause));
    const distinct = new Map(world.observations.map((each) => [`${each.at} ${each.kind} ${each.key}`, each]));
    world.observations.splice(0, Infinity, ...distinct.values());
    return world.at(world.time - T0 + 3000);
  });

/** Every view that needs no more than the World's own names, with its query. */
export const VIEW_QUERIES = [
  ['overview', {}],
  ['targets', {}],
  ['timeline', { backend: BACKEND, from: T0 }],
  ['certificates', {}],
  ['discovery', {}],
  ['disruptions', {}],
  ['rollouts', {}],
  ['wall', {}],
  ['request', { operation: 'CREATE', resource: 'pods', namespace: 'default' }],
  ['history', {}],
  ['availability', {}],
] as const;
