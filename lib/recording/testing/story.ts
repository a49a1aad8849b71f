import { T0, World } from '../../testing/world';
import { foldSource, type Source } from '../../views/source';

/** An upgrade whose new pod is Ready, from 61 s, three seconds before it listens. The old ones go at 62 s. */
export function disturbedUpgrade(world = World.healthy(), detail = 'connection refused'): World {
  world.at(60_000).change('workload', 'Deployment/webhook', { template: 'two', desired: 1, updated: false });
  world.at(61_000).addPod('c', { revision: 'two', createdAt: T0 + 60_000 });
  world.refuses('c', { detail });
  world.at(62_000).removePod('a').removePod('b').change('workload', 'Deployment/webhook', { updated: true });
  return world.at(64_000).serves('c').at(120_000);
}

export function liveSource(world: World): Source {
  return foldSource(world.fold(), () => world.time);
}
