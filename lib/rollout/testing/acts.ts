import { BACKEND, pod, T0, World } from '../../testing/world';
import { rolloutsOf } from '../verdict';

export const OWNER = 'Deployment/webhook';

/** A backend whose Service's address answers too. */
export const start = () => World.healthy().probe('route', '', { outcome: 'ok' });

export const revise = (world: World, template: string, changes = {}) =>
  world.change('workload', OWNER, { template, updated: false, ...changes });

export const finish = (world: World) => world.change('workload', OWNER, { updated: true });

/** A pod that runs and is not Ready. */
export function create(world: World, name: string, revision = 'two') {
  const reached = { scheduled: world.time, initialized: world.time, started: world.time };
  return world.addPod(name, { revision, createdAt: world.time, reached }, false).refuses(name, { inRotation: false });
}

export function ready(world: World, name: string) {
  const reached = { ...pod(name).reached, ready: world.time };
  return world.change('pod', name, { reached }).change('endpoint', name, { inRotation: true });
}

export const terminate = (world: World, name: string) =>
  world.change('pod', name, { terminating: true }).change('endpoint', name, { inRotation: false });

interface Replacement {
  /** How long after Ready the new pods serve, and after leaving the endpoints the old ones do. */
  lateMs?: number;
  drainMs?: number;
  old?: string[];
  fresh?: string[];
}

/** Both pods are replaced at once: created at `at`, Ready a second later, with the old ones gone 5 s after that. */
export function replace(world: World, at: number, template: string, how: Replacement = {}) {
  const { lateMs = 0, drainMs = 4000, old = ['a', 'b'], fresh = ['c', 'd'] } = how;
  revise(world.at(at), template);
  for (const name of fresh) {
    create(world.at(at), name, template);
    ready(world.at(at + 1000), name).refuses(name);
    world.at(at + 1000 + lateMs).serves(name);
  }
  for (const name of old) {
    terminate(world.at(at + 1000), name);
    world.at(at + 1000 + drainMs).refuses(name, { inRotation: false });
    world.at(at + 6000).removePod(name);
  }
  return finish(world.at(at + 6000));
}

export function rollouts(world: World, now = 60_000) {
  const fold = world.fold();
  return rolloutsOf(fold, fold.backends.get(BACKEND), { from: 0, to: T0 + now, now: T0 + now });
}
