import { CLUSTER, type Observation, SINGLE } from '@/lib/model/facts';
import { backendId } from '@/lib/model/target';
import { ADDRESS, BACKEND, certificate, T0, target, World } from '@/lib/testing/world';
import { DAY, HOUR, MINUTE, SECOND } from '@/lib/text';
import { Run } from '@/server/store/testing/simulation';

export interface Shape {
  days: number;
  /** Each has two pods and two targets. */
  backends: number;
  rollouts: number;
  disruptions: number;
}

const WORKLOAD = 'Deployment/webhook';
/** What a collector ends when it starts, and then observes anew. */
const VOUCHED_FOR = ['sight', 'probe', 'pace', 'chain', 'trust'];

/** Each new pod passes through its milestones. In a disturbed rollout it is Ready three seconds before it listens. */
function rollOut(world: World, revision: string, old: string[], disturbed: boolean): string[] {
  const wait = (ms: number): World => world.at(world.time - T0 + ms);
  world.change('workload', WORKLOAD, { template: revision, updated: false });
  const pods = old.map((gone, index) => {
    const name = `webhook-${revision}-${index}`;
    const reached = {};
    wait(100)
      .addPod(name, { revision, createdAt: world.time, reached: {} }, false)
      .refuses(name, { inRotation: false });
    for (const milestone of ['scheduled', 'initialized', 'started', 'containersReady', 'ready']) {
      reached[milestone] = wait(400).time;
      world.change('pod', name, { reached: { ...reached } });
    }
    world.change('endpoint', name, { inRotation: true });
    if (disturbed) world.refuses(name);
    wait(disturbed ? 3 * SECOND : 0).serves(name);
    wait(100).change('pod', gone, { terminating: true }).change('endpoint', gone, { inRotation: false });
    wait(5 * SECOND).removePod(gone);
    return name;
  });
  world.change('workload', WORKLOAD, { updated: true });
  return pods;
}

function backendStory(index: number, shape: Shape, origin: number): Observation[] {
  const { days, backends, rollouts, disruptions } = shape;
  const world = World.healthy();
  world.observations.splice(
    0,
    Infinity,
    ...world.observations.filter(({ scope }) => scope === BACKEND).map((each) => ({ ...each, at: origin })),
  );
  const expiry = certificate({ notBefore: origin, notAfter: origin + 365 * DAY });
  world
    .at(origin - T0)
    .change('trust', 'chain bundle', { path: [expiry] })
    .put('chain', 'chain', [expiry]);
  for (const name of ['a', 'b']) world.addPod(name, { createdAt: origin - DAY, reached: { ready: origin - DAY } });
  world.change('workload', WORKLOAD, { createdAt: origin - DAY });

  const events = Math.round((rollouts + disruptions) / backends);
  let pods = ['a', 'b'];
  for (let event = 0; event < events; event++) {
    // Never in a day's first hour, which holds the restart.
    const share = ((event + (index + 0.5) / backends) / events) * days;
    const start = origin - T0 + Math.floor(share) * DAY + HOUR + Math.floor((share % 1) * 22.5 * HOUR);
    const rolloutsBy = (done: number): number => Math.floor((done * rollouts) / (rollouts + disruptions));
    world.at(start);
    if (rolloutsBy(event + 1) > rolloutsBy(event)) pods = rollOut(world, `r${event}`, pods, (event + index) % 5 === 0);
    else {
      const failing = pods.slice((event + index) % 2);
      for (const pod of failing) world.refuses(pod);
      world.at(start + ((event + index) % 3 === 0 ? 4 * MINUTE : 2 * SECOND));
      for (const pod of failing) world.serves(pod);
    }
  }

  const address = { ...ADDRESS, namespace: `team-${index}`, name: `webhook-${index}` };
  return world.observations.flatMap((each): Observation[] => {
    const moved = { ...each, scope: backendId(address) };
    if (each.kind !== 'target') return [moved];
    return ['check', 'limits'].map((part) => {
      const name = `${part}.team-${index}.example.com`;
      const id = `validating/team-${index}/${name}`;
      return { ...moved, key: id, value: target({ id, name, address, configuration: `team-${index}` }) };
    });
  });
}

/** Records a made-up past that ends at `end`, with the real recorder. Hookline is off for ten minutes a day. */
export function recordPast(path: string, end: number, shape: Shape): void {
  const origin = end - shape.days * DAY;
  const story = Array.from({ length: shape.backends }, (_, index) => backendStory(index, shape, origin))
    .flat()
    .sort((a, b) => a.at - b.at);
  const [observer] = new World().observer('live').observations;
  const run = new Run(path, origin, { retentionMs: Infinity });
  for (let day = origin; day < end; day += DAY) {
    const vouched = [...run.recorder.journal.fold.backends].flatMap(([scope, { facts }]) =>
      VOUCHED_FOR.flatMap((kind) =>
        [...facts.tables[kind].at(day)].map(([key, value]) => ({ scope, kind, key, value })),
      ),
    );
    const resumed = day === origin ? day : day + 10 * MINUTE;
    run.play(vouched.map((each) => ({ ...each, at: resumed - SECOND, value: null })));
    run.play([...vouched, observer].map((each) => ({ ...each, at: resumed })));
    run.play(story.filter(({ at }) => at >= day && at < day + DAY));
    run.play([
      { at: day + DAY, scope: CLUSTER, kind: 'observer', key: SINGLE, value: { ...observer.value, state: 'off' } },
    ]);
  }
  run.stop();
}
