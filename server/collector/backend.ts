import { BACKEND_FACTS, type BackendFacts, type Facts, SINGLE } from '@/lib/model/facts';
import { type Address, backendId, hostAndPort } from '@/lib/model/target';
import { progressOf } from '@/lib/rollout/progress';
import type { Journal } from '@/server/journal';
import type { Declared } from '@/server/objects/targets';
import { BackendProber } from '@/server/prober/backend-prober';
import type { Probing } from '@/server/prober/probing';
import { NOTHING_BEHIND, OBJECT_KINDS, type Objects, ServiceFollower } from './service-follower';
import { coalesced, type WatchPool } from './watch-pool';

/** Ends every fact of a backend. */
export function retire(
  journal: Journal,
  at: number,
  id: string,
  kinds = Object.keys(BACKEND_FACTS) as (keyof BackendFacts)[],
): void {
  for (const kind of kinds) journal.replace(at, id, kind, new Map());
}

/** Keeps one backend's facts current: its targets, the objects behind it, and the probes of what they lead to. */
export class Backend {
  readonly id: string;
  readonly prober: BackendProber;
  private readonly follower: ServiceFollower | undefined;
  private declared: Declared[] = [];
  private synced = false;
  private lagging = false;
  private stopped = false;

  constructor(
    private readonly address: Address,
    pool: WatchPool,
    private readonly probing: Probing,
  ) {
    this.id = backendId(address);
    const refresh = coalesced(() => this.refresh(probing.clock.now()));
    this.follower =
      address.type === 'service' ? new ServiceFollower(address, probing.settings.routing, pool, refresh) : undefined;
    this.prober = new BackendProber(address, probing, {
      onSurprise: () => this.follower?.recheck(),
      onRightsChange: refresh,
    });
  }

  /** Whether every probe that it calls for has had an answer. */
  get isSettled(): boolean {
    return this.synced && !this.lagging && this.prober.isSettled;
  }

  declare(at: number, declared: Declared[]): void {
    this.declared = declared;
    const changed = this.probing.journal.replace(
      at,
      this.id,
      'target',
      new Map(declared.map(({ target }) => [target.id, target])),
    );
    if (changed || !this.synced) this.refresh(at, changed);
  }

  refresh(at: number, redeclared = false): void {
    if (this.stopped) return;
    const objects = this.follower ? this.follower.read() : this.objectsOfUrl();
    if (!objects) return;
    this.lagging = objects.sight.lagging !== undefined;
    const { journal, vantage, settings } = this.probing;
    const changed = new Set(
      OBJECT_KINDS.filter((kind) => journal.replace<keyof Facts>(at, this.id, kind, objects[kind])),
    );
    const denied = [...objects.sight.denied, ...this.prober.denied];
    journal.put(at, this.id, 'sight', SINGLE, { ...objects.sight, ...vantage, denied, routing: settings.routing });

    const moved = redeclared || ['service', 'endpoint', 'pod', 'workload'].some((kind) => changed.has(kind as never));
    const changing = this.synced ? moved : !progressOf(objects).steady;
    if (this.synced && !redeclared && changed.size === 0) return;
    this.synced = true;
    this.prober.update(
      at,
      { declared: this.declared, objects },
      { changing, redeclared, policiesChanged: changed.has('policy') },
    );
  }

  stop(at: number): void {
    this.stopped = true;
    this.follower?.stop();
    this.prober.pause(at);
  }

  private objectsOfUrl(): Objects {
    const host = this.address.type === 'url' ? this.address.host : '';
    const { port } = this.address;
    const endpoint = new Map([[hostAndPort(host, port), { host, port, inRotation: true }]]);
    return { ...NOTHING_BEHIND, service: new Map(), endpoint, sight: { denied: [], elsewhere: [] } };
  }
}
